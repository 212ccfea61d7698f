//! The three-way merge: which assets are the same, the settings, which entities there are and where, then their order and their values.

mod cuts;
mod identity;
mod lineage;
mod regrouping;
mod relinking;
mod rename;
mod settings;
mod structure;
mod ties;
mod values;
mod versions;

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use maquette_scene::file::{Conflict, Dispute, Document};
use maquette_scene::{Registry, Subtrees};

use self::identity::Identities;
use self::regrouping::Regroupings;
use self::settings::MergedSettings;
use self::structure::Structure;
use self::ties::Ties;
use self::values::ValueMerger;
use self::versions::{Node, TOP, Versions, listing};
use crate::entity::NEXT_SIBLINGS;
use crate::sources::{Finder, is_on_disk};
use crate::{BASE, MergeError, OURS, THEIRS, order};

/// What a merge gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Merged {
    /// The scene, which is valid whatever conflicts it holds.
    pub document: Document,
    /// How many of its conflicts were there before: an earlier merge left them, and neither side has resolved them.
    pub inherited: usize,
}

impl Merged {
    /// The conflicts that this merge found.
    pub fn conflicts(&self) -> &[Arc<Conflict>] {
        &self.document.conflicts[self.inherited..]
    }
}

/// Merges two scenes that were both edited from `base`. The registry decides which merged values are valid.
///
/// It does not recurse on the depth of the forest, and takes linear time but for sorting lists of siblings that were
/// reordered. It fails only if a component or a setting can't be written and read back.
///
/// Assets are matched by their sources, so the three must spell their paths alike: all absolute, or all from one
/// folder. Where a side has given an asset's id another absolute path, it looks at which of the two files exist, to
/// tell a file that was moved from another model.
pub fn merge(base: &Document, ours: &Document, theirs: &Document, registry: &Registry) -> Result<Merged, MergeError> {
    merge_among([base, ours, theirs], registry, &|_, path| is_on_disk(path))
}

/// Like [`merge`], where `finder` knows which files each side has.
pub(crate) fn merge_among(
    documents: [&Document; 3],
    registry: &Registry,
    finder: Finder<'_>,
) -> Result<Merged, MergeError> {
    let identities = Identities::find(documents, finder);
    let [base, ours, theirs] = [BASE, OURS, THEIRS].map(|side| identities.align(side, documents[side]));
    let mut merged = merge_aligned([&*base?, &*ours?, &*theirs?], registry)?;
    identities.finish(&mut merged.document)?;
    Ok(merged)
}

/// Merges versions in which an id means the same asset throughout.
fn merge_aligned(documents: [&Document; 3], registry: &Registry) -> Result<Merged, MergeError> {
    let mut found = Vec::new();
    let settings = MergedSettings::merge(documents, &mut found)?;
    let versions = Versions::new(documents);
    let regroupings = Regroupings::find(&versions);
    let mut ties = relinking::find_ties(&versions)?;
    ties.extend(cuts::find_ties(&versions));
    let ties = Ties::new(&versions, ties);
    let (structure, deletions) = structure::merge(&versions, &regroupings, &ties, &mut found)?;
    let values = ValueMerger { versions: &versions, ties: &ties, registry, assets: &settings.assets() };

    let mut entities = Subtrees::new();
    let mut pending = vec![(TOP, None)];
    while let Some((node, parent)) = pending.pop() {
        let mut row = None;
        if node != TOP {
            let is_pinned = structure.pinned[node];
            let carried = if is_pinned { None } else { regroupings.transforms.get(&node).copied().flatten() };
            let mut entity = values.merge(node, is_pinned || carried.is_some(), is_pinned, &mut found)?;
            if let Some(transform) = carried {
                entity.row.transform = transform;
            }
            row = Some(entity.push(&mut entities, parent)?);
        }
        pending.extend(
            children(&versions, &structure, &ties, node, &mut found).into_iter().rev().map(|child| (child, row)),
        );
    }

    let mut conflicts = unresolved(documents);
    let inherited = conflicts.len();
    conflicts.extend(found.into_iter().chain(deletions).map(Arc::new));
    Ok(Merged { document: settings.into_document(entities, conflicts, registry)?, inherited })
}

/// The conflicts of earlier merges that neither side has resolved.
fn unresolved(documents: [&Document; 3]) -> Vec<Arc<Conflict>> {
    let lists = documents.map(|document| &document.conflicts);
    if let Some(list) = crate::agreed(Some(lists[BASE]), lists[OURS], lists[THEIRS]) {
        return list.clone();
    }
    let [base, ours, theirs] = lists.map(|list| list.iter().collect::<HashSet<_>>());
    let kept = lists[OURS].iter().filter(|conflict| theirs.contains(conflict) || !base.contains(conflict));
    let added = lists[THEIRS].iter().filter(|conflict| !ours.contains(conflict) && !base.contains(conflict));
    kept.chain(added).cloned().collect()
}

/// The children of `parent`, in their merged order.
fn children(
    versions: &Versions<'_>,
    structure: &Structure,
    ties: &Ties,
    parent: Node,
    conflicts: &mut Vec<Conflict>,
) -> Vec<Node> {
    let mut lists = versions.children.each_ref().map(|children| {
        children[parent].iter().copied().filter(|&child| structure.parents[child] == Some(parent)).collect::<Vec<_>>()
    });
    lists[BASE].retain(|&child| versions.has_base(child, NEXT_SIBLINGS));
    // Their place for what both sides added is in its tie, if it has one.
    lists[THEIRS].retain(|&child| versions.has(BASE, child) || !ties.holds_entity(child));
    let lists = lists.each_ref().map(Vec::as_slice);
    let (ours, is_disputed) = order::merge(lists, OURS);
    if is_disputed {
        conflicts.extend(order_conflict(versions, [lists[BASE], &ours, &order::merge(lists, THEIRS).0]));
    }
    ours
}

/// The fewest moves that turn the order in which ours wins into the one in which theirs does.
fn order_conflict(versions: &Versions<'_>, orders: [&[Node]; 3]) -> Option<Conflict> {
    let ranks = orders.map(|order| order.iter().copied().zip(0..).collect::<HashMap<Node, usize>>());
    let stays = order::longest_rising(&orders[THEIRS].iter().map(|node| ranks[OURS][node]).collect::<Vec<_>>());
    let moved: Vec<Node> =
        orders[THEIRS].iter().zip(stays).filter(|(_, stays)| !stays).map(|(&node, _)| node).collect();
    let dispute = |node: &Node| {
        let next = |side: usize| Some(versions.list(orders[side].get(ranks[side].get(node)? + 1).copied()));
        Dispute::new(Some(versions.uuid(*node)), NEXT_SIBLINGS, [BASE, OURS, THEIRS].map(next))
    };
    let names = listing(moved.iter().map(|&node| format!("\"{}\"", versions.name(node))));
    let cause = format!("both sides reordered the siblings, and put {names} in different places");
    Some(Conflict::new(versions.name(*moved.first()?), cause, moved.iter().map(dispute).collect()))
}
