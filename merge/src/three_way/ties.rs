//! Ties several entities into one conflict.
//!
//! Some edits rewrite many entities at once, as unpacking an instance does. Half of such an edit, mixed with the other
//! side's work, is a level that nobody made. So ours stands in all that is tied, and one conflict holds both sides of it.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use maquette_scene::file::Conflict;

use super::versions::{Node, Versions, dispute};
use crate::{MergeError, OURS, THEIRS};

/// What can only be taken from one side as a whole.
pub(super) struct Tie {
    /// The entity that the conflict is named after.
    subject: Node,
    cause: String,
    /// Whether each of these is there, where, and with what values.
    entities: Vec<Node>,
    /// The parent and transform of each of these, which both sides have.
    pub placements: Vec<Node>,
    /// Paths into the components of entities that both sides have, or their flag `group`.
    pub fields: Vec<(Node, String)>,
}

impl Tie {
    pub fn new(subject: Node, cause: String, entities: Vec<Node>) -> Self {
        Self { subject, cause, entities, placements: Vec::new(), fields: Vec::new() }
    }

    /// Takes in what hangs from an entity that only one side has, since that could not stay without it.
    fn include_dependants(&mut self, versions: &Versions<'_>) {
        let mut seen = HashSet::default();
        let mut pending = std::mem::take(&mut self.entities);
        while let Some(node) = pending.pop() {
            let is_on_a_side = versions.has(OURS, node) || versions.has(THEIRS, node);
            if !is_on_a_side || !seen.insert(node) {
                continue;
            }
            self.entities.push(node);
            if versions.is_shared(node) {
                continue;
            }
            for &child in [OURS, THEIRS].iter().flat_map(|&side| &versions.children[side][node]) {
                if versions.is_shared(child) { self.placements.push(child) } else { pending.push(child) }
            }
        }
    }

    fn absorb(&mut self, other: Self) {
        self.entities.extend(other.entities);
        self.placements.extend(other.placements);
        self.fields.extend(other.fields);
    }

    fn conflict(&self, versions: &Versions<'_>) -> Result<Conflict, MergeError> {
        let whole = HashSet::from_iter(self.entities.iter().copied());
        let mut values = Vec::new();
        // The subject comes first, since the editor shows the entity of a conflict's first value.
        let fields = BTreeSet::from_iter(self.fields.iter().map(|(node, path)| (*node != self.subject, *node, path)));
        for (_, node, path) in fields.into_iter().filter(|(_, node, _)| !whole.contains(node)) {
            values.push(dispute(Some(versions.uuid(node)), path, &versions.fields(node)?));
        }

        // In their order, so that a parent comes back before its children. What only we have goes last.
        let mut nodes = [&self.entities[..], &self.placements].concat();
        nodes.sort_by_key(|&node| [THEIRS, OURS].map(|side| versions.rank(side, node).unwrap_or(u32::MAX)));
        nodes.dedup();
        for node in nodes {
            if !whole.contains(&node) {
                values.extend(versions.dispute_placement(node)?);
                continue;
            }
            values.push(versions.dispute_whole(node)?);
            if versions.has(THEIRS, node) {
                values.push(versions.dispute_place(node));
            }
        }
        Ok(Conflict::new(versions.name(self.subject), &self.cause, values))
    }
}

/// All the ties of a merge. No entity is whole in two of them.
#[derive(Default)]
pub(super) struct Ties {
    list: Vec<Tie>,
    entities: HashSet<Node>,
    placements: HashSet<Node>,
    fields: HashMap<Node, Vec<String>>,
}

impl Ties {
    pub fn new(versions: &Versions<'_>, found: Vec<Tie>) -> Self {
        let mut joined: Vec<Option<Tie>> = Vec::new();
        let mut owners = HashMap::<Node, usize>::default();
        for mut tie in found {
            tie.include_dependants(versions);
            // Those that share an entity become one, under the name and the cause of the first.
            let overlapped = BTreeSet::from_iter(tie.entities.iter().filter_map(|node| owners.get(node).copied()));
            let index = overlapped.first().copied().unwrap_or(joined.len());
            joined.push(None);
            let mut parts = Vec::from_iter(overlapped.iter().filter_map(|&other| joined[other].take()));
            parts.push(tie);
            let mut first = parts.remove(0);
            parts.into_iter().for_each(|part| first.absorb(part));
            owners.extend(first.entities.iter().map(|&node| (node, index)));
            joined[index] = Some(first);
        }

        let mut ties = Self { entities: owners.into_keys().collect(), ..Self::default() };
        for tie in joined.into_iter().flatten() {
            ties.placements.extend(&tie.placements);
            for (node, path) in &tie.fields {
                ties.fields.entry(*node).or_default().push(path.clone());
            }
            ties.list.push(tie);
        }
        ties
    }

    /// Whether ours stands for all of an entity, and for whether it is there.
    pub fn holds_entity(&self, node: Node) -> bool {
        self.entities.contains(&node)
    }

    /// Whether an entity stays where we have it.
    pub fn holds_placement(&self, node: Node) -> bool {
        self.holds_entity(node) || self.placements.contains(&node)
    }

    /// The paths into an entity's components at which ours stands.
    pub fn held_fields(&self, node: Node) -> &[String] {
        self.fields.get(&node).map_or(&[], Vec::as_slice)
    }

    pub fn conflicts(&self, versions: &Versions<'_>) -> Result<Vec<Conflict>, MergeError> {
        self.list.iter().map(|tie| tie.conflict(versions)).collect()
    }
}
