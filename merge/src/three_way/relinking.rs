//! Finds where one side has plain entities and the other an instance, as after Unpack or Make Prefab.
//!
//! The same things are then stored in two ways: as entities, and as the lines of a link. Work that was done on the one
//! can't be carried over to the other without the prefab, so it [ties](super::ties) the two forms into one conflict.

use foldhash::{HashMap, HashSet};
use maquette_scene::Uuid;
use maquette_scene::file::uuids_in;
use maquette_scene::prefab::{Attachment, Link};

use super::ties::Tie;
use super::versions::{Node, Versions};
use crate::entity::{Components, Entity, OWN_FIELDS};
use crate::{BASE, MergeError, OURS, THEIRS};

const SIDE_NAMES: [&str; 3] = ["the base", "ours", "theirs"];

pub(super) fn find_ties(versions: &Versions<'_>) -> Result<Vec<Tie>, MergeError> {
    let (mut ties, mut relinkings) = (Vec::new(), Vec::new());
    for root in (1..versions.len()).filter(|&node| (0..3).any(|side| versions.link(side, node).is_some())) {
        if !versions.is_shared(root) {
            ties.extend(dissolved(versions, root));
        } else if let Some(relinking) = Relinking::of(versions, root) {
            relinkings.push(relinking);
        } else if versions.link(OURS, root).is_none() {
            ties.extend(unpacked_apart(versions, root));
        }
    }
    note_references(versions, &mut relinkings)?;
    for relinking in relinkings.into_iter().filter(|relinking| relinking.is_disputed(versions)) {
        ties.push(relinking.into_tie(versions)?);
    }
    Ok(ties)
}

/// An entity that one side has unpacked or made an instance of.
struct Relinking {
    root: Node,
    /// The side that did so, and the one that kept the base's form.
    relinker: usize,
    keeper: usize,
    /// What any version has below the root, down to the entities that both sides have.
    parts: Vec<Node>,
    /// Those entities.
    guests: Vec<Node>,
    /// The fields that refer to a part in one form, and not so on the other side.
    references: Vec<(Node, String)>,
    /// Whether the keeper has made one of those.
    has_new_reference: bool,
}

impl Relinking {
    fn of(versions: &Versions<'_>, root: Node) -> Option<Self> {
        let [base, ours, theirs] = [BASE, OURS, THEIRS].map(|side| versions.link(side, root).map(|link| link.prefab));
        if ours == theirs {
            return None;
        }
        let (relinker, keeper) = if ours == base { (THEIRS, OURS) } else { (OURS, THEIRS) };
        let (parts, guests) = below(versions, root);
        // A variant that is made takes in the added children, and one that is unpacked sets its own entities free. If
        // neither happened, the instance only has another prefab, and that is a field like any other.
        let has_changed_form = |&part: &Node| match [BASE, relinker].map(|side| versions.has(side, part)) {
            [false, true] => could_be_a_member(versions.uuid(part)),
            [was_there, is_there] => was_there && !is_there,
        };
        if ours.is_some() && theirs.is_some() && !parts.iter().any(has_changed_form) {
            return None;
        }
        Some(Self { root, relinker, keeper, parts, guests, references: Vec::new(), has_new_reference: false })
    }

    /// Whether the keeper has done anything that the other form would lose.
    fn is_disputed(&self, versions: &Versions<'_>) -> bool {
        let Self { root, keeper, .. } = *self;
        let [base, kept] = [BASE, keeper].map(|side| versions.entity(side, root).map(own_components));
        let is_changed = |&part: &Node| match [BASE, keeper].map(|side| versions.entity(side, part)) {
            [Some(base), Some(kept)] => kept.bare().differs_from(&base.bare()),
            _ => false,
        };
        self.has_new_reference
            || !versions.has_base(root, Link::NAME)
            || base != kept
            || self.parts.iter().any(is_changed)
            || self.parts.iter().chain(&self.guests).any(|&node| self.has_arrived(versions, node))
            || self.parts.iter().chain([&root]).any(|&node| self.has_other_children(versions, node))
    }

    /// Whether the keeper has hung an entity from a member, or from a part. Directly below the root, it suits both forms.
    fn has_arrived(&self, versions: &Versions<'_>, node: Node) -> bool {
        let [before, now] =
            [BASE, self.keeper].map(|side| (versions.parent(side, node), versions.attachment(side, node)));
        match now {
            _ if now == before => false,
            (Some(parent), attachment) if parent == self.root => attachment.is_some(),
            (Some(parent), _) => versions.has(BASE, parent) && !versions.has(self.relinker, parent),
            (None, _) => false,
        }
    }

    /// Whether the keeper has deleted or reordered children that the relinker no longer stores.
    fn has_other_children(&self, versions: &Versions<'_>, parent: Node) -> bool {
        let is_absorbed = |&&child: &&Node| versions.has(BASE, child) && !versions.has(self.relinker, child);
        let [before, now] = [BASE, self.keeper].map(|side| versions.children[side][parent].iter().filter(is_absorbed));
        versions.link(self.relinker, self.root).is_some() && !before.eq(now)
    }

    /// The members that either side has a line for.
    fn known_members(&self, versions: &Versions<'_>) -> Vec<Uuid> {
        [OURS, THEIRS].into_iter().flat_map(|side| known_members(versions, side, self.root)).collect()
    }

    /// The UUIDs that only mean something in one of the forms. Entities get new ones when they become members, and
    /// keep those when they are unpacked.
    fn unstable_uuids(&self, versions: &Versions<'_>) -> Vec<Uuid> {
        let is_absorbed = |&&part: &&Node| versions.has(BASE, part) && !versions.has(self.relinker, part);
        let mut uuids = Vec::from_iter(self.parts.iter().filter(is_absorbed).map(|&part| versions.uuid(part)));
        if versions.link(self.keeper, self.root).is_none() {
            uuids.extend(self.known_members(versions));
        }
        uuids
    }

    fn into_tie(self, versions: &Versions<'_>) -> Result<Tie, MergeError> {
        let Self { root, relinker, keeper, .. } = self;
        let [one, other] = [relinker, keeper].map(|side| SIDE_NAMES[side]);
        let cause = match [relinker, keeper].map(|side| versions.link(side, root).is_some()) {
            [false, _] => format!("{one} unpacked it, but {other} changed the instance"),
            [true, false] => format!("{one} made it an instance of a prefab, but {other} changed what it was made of"),
            [true, true] => format!("{one} made it an instance of another prefab, but {other} changed the instance"),
        };
        // A member may have left the subtree since it was unpacked.
        let strays = self.known_members(versions).into_iter().filter_map(|uuid| versions.find(uuid));
        let strays = strays.filter(|&node| !versions.is_shared(node));
        let mut tie = Tie::new(root, cause, self.parts.iter().copied().chain(strays).collect());

        let is_attached = |&guest: &Node| [OURS, THEIRS].iter().any(|&side| versions.attachment(side, guest).is_some());
        tie.placements.extend(self.guests.into_iter().filter(is_attached));
        let [_, ours, theirs] = versions.fields(root)?.map(Option::unwrap_or_default);
        let is_component = |name: &&String| *name != Attachment::NAME && !OWN_FIELDS.contains(&name.as_str());
        let differing = ours.names(&theirs).filter(is_component).filter(|name| ours.field(name) != theirs.field(name));
        tie.fields.extend(differing.map(|name| (root, name.clone())));
        tie.fields.extend(self.references);
        Ok(tie)
    }
}

/// Finds the references for all the relinkings in one pass, since linking the copies of models makes thousands.
fn note_references(versions: &Versions<'_>, relinkings: &mut [Relinking]) -> Result<(), MergeError> {
    let mut owners = HashMap::default();
    for (index, relinking) in relinkings.iter().enumerate() {
        owners.extend(relinking.unstable_uuids(versions).into_iter().map(|uuid| (uuid, index)));
    }
    if owners.is_empty() {
        return Ok(());
    }
    for &node in &versions.nodes[OURS] {
        let [Some(ours), Some(theirs)] = [OURS, THEIRS].map(|side| versions.entity(side, node)) else { continue };
        let refers_to_a_part = |entity: &Entity<'_>| entity.references().iter().any(|uuid| owners.contains_key(uuid));
        if ours.components == theirs.components || !(refers_to_a_part(&ours) || refers_to_a_part(&theirs)) {
            continue;
        }
        let fields = versions.fields(node)?.map(Option::unwrap_or_default);
        for (path, ..) in fields[OURS].differences(&fields[THEIRS]) {
            let targets = fields.each_ref().map(|side| Vec::from_iter(uuids_in(&side.get(&path).unwrap_or_default())));
            for side in [OURS, THEIRS].into_iter().filter(|_| !OWN_FIELDS.contains(&path.as_str())) {
                for target in &targets[side] {
                    // The root's own components are tied as a whole.
                    let owner = owners.get(target).map(|&index| &mut relinkings[index]);
                    let Some(owner) = owner.filter(|owner| owner.root != node) else { continue };
                    owner.has_new_reference |= side == owner.keeper && !targets[BASE].contains(target);
                    owner.references.push((node, path.clone()));
                }
            }
        }
    }
    Ok(())
}

/// An instance that one side changed, and the other unpacked and then did away with the root of, as by ungrouping.
fn dissolved(versions: &Versions<'_>, root: Node) -> Option<Tie> {
    let (keeper, unpacker) = if versions.has(OURS, root) { (OURS, THEIRS) } else { (THEIRS, OURS) };
    if !versions.entity(keeper, root)?.bare().differs_from(&versions.entity(BASE, root)?.bare()) {
        return None;
    }
    let members = known_members(versions, keeper, root).filter_map(|uuid| versions.find(uuid));
    let mut entities =
        Vec::from_iter(members.filter(|&node| versions.has(unpacker, node) && !versions.is_shared(node)));
    if entities.is_empty() {
        return None;
    }
    entities.push(root);
    let [one, other] = [unpacker, keeper].map(|side| SIDE_NAMES[side]);
    Some(Tie::new(root, format!("{one} unpacked it and took it apart, but {other} changed the instance"), entities))
}

/// What only one side has of an instance that both have unpacked. With no base, that would pass for an addition, and
/// the other side's deletion would be lost.
fn unpacked_apart(versions: &Versions<'_>, root: Node) -> Vec<Tie> {
    let was_a_member = |&&node: &&Node| !versions.has(BASE, node) && could_be_a_member(versions.uuid(node));
    let (mut ties, mut pending, mut seen) = (Vec::new(), vec![root], HashSet::default());
    while let Some(node) = pending.pop() {
        let [ours, theirs] = [OURS, THEIRS].map(|side| versions.entity(side, node));
        let difference = match (ours, theirs) {
            (Some(ours), Some(theirs)) => {
                let children = [OURS, THEIRS].iter().flat_map(|&side| &versions.children[side][node]);
                pending.extend(children.filter(was_a_member).filter(|&&child| seen.insert(child)));
                // Where only one side has a link, that is a relinking.
                let is_plain = [OURS, THEIRS].iter().all(|&side| versions.link(side, node).is_none());
                if !is_plain || component_names(ours) == component_names(theirs) {
                    continue;
                }
                "they gave this different components"
            }
            (Some(_), None) => "only ours has this",
            (None, _) => "only theirs has this",
        };
        let cause = format!("both sides unpacked \"{}\", and {difference}", versions.name(root));
        ties.push(Tie::new(node, cause, vec![node]));
    }
    ties
}

/// What any version has below `root`: those that a side lacks, and the topmost of those that both have.
fn below(versions: &Versions<'_>, root: Node) -> (Vec<Node>, Vec<Node>) {
    let (mut parts, mut guests) = (Vec::new(), Vec::new());
    let (mut pending, mut seen) = (vec![root], HashSet::from_iter([root]));
    while let Some(node) = pending.pop() {
        for &child in versions.children.iter().flat_map(|children| &children[node]) {
            if !seen.insert(child) {
                continue;
            }
            if versions.is_shared(child) {
                guests.push(child);
            } else {
                parts.push(child);
                pending.push(child);
            }
        }
    }
    (parts, guests)
}

/// The UUIDs of the members for which one side's link has a line.
fn known_members<'a>(versions: &Versions<'a>, side: usize, root: Node) -> impl Iterator<Item = Uuid> + use<'a> {
    let instance = versions.uuid(root);
    let keys = versions.link(side, root).into_iter().flat_map(|link| link.patches.keys());
    keys.filter(|key| !key.is_root()).map(move |key| key.uuid_in(instance))
}

/// A member's UUID is a hash, where that of an entity made by hand is random.
fn could_be_a_member(uuid: Uuid) -> bool {
    uuid.get_version_num() == 5
}

/// An entity's link or components, without where it hangs and what only describes its members.
fn own_components(entity: Entity<'_>) -> Components {
    let mut components = entity.bare().components;
    components.0.retain(|value| value.attachment().is_none());
    components
}

fn component_names(entity: Entity<'_>) -> HashSet<&'static str> {
    own_components(entity).0.iter().map(|value| value.name()).collect()
}
