//! Decides which entities there are, and under which parents.
//!
//! A deletion is judged a subtree at a time. If the other side did nothing there, it goes ahead. Otherwise the whole
//! subtree is one conflict, in which ours stands: it stays if they deleted it, and is kept in the conflict if we did.
//! A reparent of theirs is refused, with the transform that came with it, if we reparented too, if the new parent is
//! gone, or if it closes a cycle. What is [tied](super::ties) stays as we have it.

use maquette_scene::file::Conflict;

use super::regrouping::Regroupings;
use super::ties::Ties;
use super::versions::{Node, TOP, Versions, listing};
use crate::entity::TRANSFORM;
use crate::{BASE, MergeError, OURS, THEIRS, agreed};

pub(super) struct Structure {
    /// Each node's parent, if it is in the result.
    pub parents: Vec<Option<Node>>,
    /// The nodes whose parent and transform stay ours, and are in a conflict.
    pub pinned: Vec<bool>,
}

/// A subtree of one side that the other deleted.
#[derive(Default)]
struct Loss {
    /// Parents first. It includes what the side added there.
    members: Vec<Node>,
    /// What the side moved into it from outside.
    arrivals: Vec<Node>,
    /// What the side did that the deletion would undo.
    objections: Vec<String>,
}

struct Losses {
    side: usize,
    list: Vec<Loss>,
    of_node: Vec<Option<usize>>,
}

/// Adds the conflicts in an order in which theirs can be taken for all: what comes back, then what moves. Returns
/// those about their deletions apart, since they must come after all others.
pub(super) fn merge(
    versions: &Versions<'_>,
    regroupings: &Regroupings,
    ties: &Ties,
    conflicts: &mut Vec<Conflict>,
) -> Result<(Structure, Vec<Conflict>), MergeError> {
    let [mut our_losses, mut their_losses] = [OURS, THEIRS].map(|side| Losses::find(versions, regroupings, ties, side));
    let mut structure = Structure { parents: vec![None; versions.len()], pinned: vec![false; versions.len()] };
    let mut moves = structure.choose_parents(versions, regroupings, ties, &mut their_losses)?;
    structure.break_cycles(versions, &mut moves)?;

    for &node in &versions.nodes[OURS] {
        let parent = structure.parents[node].expect("all of ours has a parent so far");
        if versions.has(THEIRS, node) {
            our_losses.note_arrival(versions, node, parent);
        }
    }
    for loss in our_losses.list.iter().filter(|loss| loss.objections.is_empty()) {
        loss.members.iter().for_each(|&node| structure.parents[node] = None);
    }
    conflicts.append(&mut their_losses.into_conflicts(versions)?);
    conflicts.append(&mut moves);
    conflicts.extend(ties.conflicts(versions)?);
    Ok((structure, our_losses.into_conflicts(versions)?))
}

impl Structure {
    fn choose_parents(
        &mut self,
        versions: &Versions<'_>,
        regroupings: &Regroupings,
        ties: &Ties,
        lost: &mut Losses,
    ) -> Result<Vec<Conflict>, MergeError> {
        let mut conflicts = Vec::new();
        versions.nodes[OURS].iter().for_each(|&node| self.parents[node] = versions.parent(OURS, node));
        for &node in versions.nodes[THEIRS].iter().filter(|&&node| lost.of_node[node].is_none()).collect::<Vec<_>>() {
            let [base, ours, theirs] = [BASE, OURS, THEIRS].map(|side| versions.parent(side, node));
            let (Some(ours), Some(theirs)) = (ours, theirs) else {
                self.parents[node] = theirs.filter(|_| !ties.holds_entity(node));
                continue;
            };
            if ties.holds_placement(node) {
                self.pinned[node] = true;
                lost.note_arrival(versions, node, theirs);
                continue;
            }
            if ours == theirs {
                continue;
            }
            let chosen = agreed(base.filter(|_| versions.has_base(node, "parent")), ours, theirs);
            // Going to another member of an instance is a move too, although the parent stays.
            let is_moved = |side| {
                versions.parent(side, node) != base
                    || versions.attachment(side, node) != versions.attachment(BASE, node)
            };
            let chosen = chosen.filter(|_| !is_moved(OURS) || !is_moved(THEIRS));
            let chosen = chosen.filter(|_| match regroupings.transforms.get(&node) {
                Some(carried) => carried.is_some(),
                None => !transforms_clash(versions, node),
            });
            self.pinned[node] = chosen.is_none() || chosen.is_some_and(|parent| lost.of_node[parent].is_some());
            if !self.pinned[node] {
                self.parents[node] = chosen;
            } else if !lost.note_arrival(versions, node, theirs) {
                let (ours, theirs) = (versions.place_name(ours), versions.place_name(theirs));
                let cause = format!("both sides moved it: ours has it in {ours}, and theirs in {theirs}");
                conflicts.push(Conflict::new(versions.name(node), cause, versions.dispute_placement(node)?));
            }
        }
        Ok(conflicts)
    }

    /// Climbs from each node to one that is known to reach the top. Neither side has a cycle, so any cycle on the way
    /// has a reparent of theirs in it, which is taken back.
    fn break_cycles(&mut self, versions: &Versions<'_>, conflicts: &mut Vec<Conflict>) -> Result<(), MergeError> {
        #[derive(Clone, Copy, PartialEq)]
        enum Visit {
            NotYet,
            OnPath(usize),
            Rooted,
        }
        let mut visits = vec![Visit::NotYet; versions.len()];
        visits[TOP] = Visit::Rooted;
        // The climb, and those places in it at which theirs has another parent.
        let (mut path, mut contested) = (Vec::new(), Vec::new());
        for &start in &versions.nodes[OURS] {
            let mut node = start;
            while visits[node] != Visit::Rooted {
                if let Visit::OnPath(first) = visits[node] {
                    let is_theirs =
                        |&node: &Node| versions.has(OURS, node) && self.parents[node] != versions.parent(OURS, node);
                    let last = path.iter().rposition(is_theirs).expect("ours has no cycle");
                    node = path[last];
                    let mut values = versions.dispute_placement(node)?;
                    for place in contested.split_off(contested.partition_point(|&place| place < first)) {
                        self.pinned[path[place]] = true;
                        values.extend(versions.dispute_placement(path[place])?);
                    }
                    let parent = versions.place_name(self.parents[node].unwrap_or(TOP));
                    let cause = format!("theirs moved it into {parent}, which ours moved below it");
                    conflicts.push(Conflict::new(versions.name(node), cause, values));
                    (self.parents[node], self.pinned[node]) = (versions.parent(OURS, node), true);
                    path.drain(last..).for_each(|node| visits[node] = Visit::NotYet);
                }
                if !self.pinned[node]
                    && versions.has(THEIRS, node)
                    && self.parents[node] != versions.parent(THEIRS, node)
                {
                    contested.push(path.len());
                }
                visits[node] = Visit::OnPath(path.len());
                path.push(node);
                node = self.parents[node].expect("a parent is in the result");
            }
            path.drain(..).for_each(|node| visits[node] = Visit::Rooted);
            contested.clear();
        }
        Ok(())
    }
}

/// Under different parents, two transforms can't be mixed or compared.
fn transforms_clash(versions: &Versions<'_>, node: Node) -> bool {
    let parts = |side| {
        versions.row(side, node).map(|row| [row.transform.position, row.transform.rotation, row.transform.scale])
    };
    let (base, Some(ours), Some(theirs)) = (parts(BASE), parts(OURS), parts(THEIRS)) else { return false };
    (0..3).any(|part| {
        let base = base.filter(|_| versions.has_base(node, TRANSFORM[part]));
        agreed(base.map(|base| base[part]), ours[part], theirs[part]).is_none()
    })
}

impl Losses {
    fn find(versions: &Versions<'_>, regroupings: &Regroupings, ties: &Ties, side: usize) -> Self {
        let other = if side == OURS { THEIRS } else { OURS };
        let mut losses = Self { side, list: Vec::new(), of_node: vec![None; versions.len()] };
        for &node in versions.nodes[side].iter().filter(|&&node| !versions.has(other, node)) {
            let above = versions.parent(side, node).and_then(|parent| losses.of_node[parent]);
            let base = versions.entity(BASE, node);
            // The base holds one answer to an earlier deletion, and the sides have each given their own.
            let was_disputed = !versions.has_base(node, "");
            let is_deleted = (base.is_some() || was_disputed) && !ties.holds_entity(node);
            if above.is_none() && !is_deleted {
                continue;
            }
            let index = above.unwrap_or(losses.list.len());
            losses.list.resize_with(losses.list.len().max(index + 1), Loss::default);
            losses.of_node[node] = Some(index);
            let loss = &mut losses.list[index];
            loss.members.push(node);
            let what = || if above.is_none() { "it".to_owned() } else { format!("\"{}\"", versions.name(node)) };
            match base.zip(versions.entity(side, node)) {
                _ if was_disputed && loss.objections.is_empty() => loss.objections.push(format!("kept {}", what())),
                None if was_disputed => {}
                None => loss.objections.push(format!("added {}", what())),
                Some(_) if regroupings.dissolved.contains(&node) => {}
                Some((base, now)) if now.clone().bare().differs_from(&base.clone().bare()) => {
                    loss.objections.push(format!("changed {}", what()))
                }
                Some(_) => {}
            }
        }
        if !losses.list.is_empty() {
            losses.note_new_references(versions);
        }
        losses
    }

    fn note_new_references(&mut self, versions: &Versions<'_>) {
        for &node in &versions.nodes[self.side] {
            let (Some(now), base) = (versions.entity(self.side, node), versions.entity(BASE, node)) else { continue };
            if base.as_ref().is_some_and(|base| base.components == now.components) {
                continue;
            }
            let mut known: foldhash::HashSet<_> = base.iter().flat_map(|base| base.references()).collect();
            for target in now.references().into_iter().filter(|&uuid| known.insert(uuid)) {
                let Some(target) = versions.find(target) else { continue };
                if let Some(index) = self.of_node[target].filter(|&index| self.of_node[node] != Some(index)) {
                    let objection = format!("made \"{}\" refer to \"{}\"", now.row.name, versions.name(target));
                    self.list[index].objections.push(objection);
                }
            }
        }
    }

    /// Notes that `node`, which both sides have, is to go under `parent`. Says whether that parent is lost.
    fn note_arrival(&mut self, versions: &Versions<'_>, node: Node, parent: Node) -> bool {
        let Some(index) = self.of_node[parent] else { return false };
        self.list[index].arrivals.push(node);
        self.list[index].objections.push(format!("placed \"{}\" in it", versions.name(node)));
        true
    }

    fn into_conflicts(self, versions: &Versions<'_>) -> Result<Vec<Conflict>, MergeError> {
        let (deleter, objector) = if self.side == OURS { ("theirs", "ours") } else { ("ours", "theirs") };
        let conflict = |Loss { members, arrivals, objections }| {
            let mut values: Vec<_> =
                members.iter().map(|&node| versions.dispute_whole(node)).collect::<Result<_, _>>()?;
            values.push(versions.dispute_place(members[0]));
            for node in arrivals {
                values.extend(versions.dispute_placement(node)?);
            }
            let cause = format!("{deleter} deleted it, but {objector} {}", listing(objections.into_iter()));
            Ok(Conflict::new(versions.name(members[0]), cause, values))
        };
        self.list.into_iter().filter(|loss| !loss.objections.is_empty()).map(conflict).collect()
    }
}
