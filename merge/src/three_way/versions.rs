//! The three versions side by side. Each UUID becomes a *node*, a small number that indexes the merge's tables.

use std::cell::OnceCell;

use foldhash::{HashMap, HashMapExt, HashSet};
use maquette_scene::file::{Dispute, Document};
use maquette_scene::prefab::{Attachment, Link, MemberKey};
use maquette_scene::{ComponentValue, Row, Subtrees, Uuid};

use crate::entity::{Entity, NEXT_SIBLINGS, TRANSFORM, brief, quoted};
use crate::fields::{Fields, Unagreed};
use crate::{BASE, MergeError, OURS, THEIRS};

pub(super) type Node = usize;
/// The node that stands for the top level, and is the parent of every root.
pub(super) const TOP: Node = 0;

pub(super) struct Versions<'a> {
    records: [&'a Subtrees; 3],
    by_uuid: HashMap<u128, Node>,
    /// Each node's row in each version.
    rows: Vec<[Option<u32>; 3]>,
    /// Each version's nodes, parents first.
    pub nodes: [Vec<Node>; 3],
    /// Each version's children of each node.
    pub children: [Vec<Vec<Node>>; 3],
    /// Each version's next sibling of each node, and the next that both sides have under that parent.
    following: OnceCell<[Vec<[Option<Node>; 2]>; 3]>,
    /// The fields whose conflict in the base both sides have [settled](settled_disputes).
    settled: HashMap<Node, Unagreed<'a>>,
}

impl<'a> Versions<'a> {
    pub fn new(documents: [&'a Document; 3]) -> Self {
        let records = documents.map(|document| &document.entities);
        let (mut by_uuid, mut rows) = (HashMap::with_capacity(records[OURS].len()), vec![[None; 3]]);
        let nodes = [BASE, OURS, THEIRS].map(|side| {
            let node_of = |row: usize| {
                let node = *by_uuid.entry(records[side].row(row).uuid.as_u128()).or_insert(rows.len());
                rows.resize(rows.len().max(node + 1), [None; 3]);
                rows[node][side] = Some(row as u32);
                node
            };
            (0..records[side].len()).map(node_of).collect::<Vec<_>>()
        });
        let children = [BASE, OURS, THEIRS].map(|side| {
            let mut children = vec![Vec::new(); rows.len()];
            for (row, &node) in nodes[side].iter().enumerate() {
                children[records[side].row(row).parent.map_or(TOP, |parent| nodes[side][parent])].push(node);
            }
            children
        });

        let mut settled = HashMap::<_, Unagreed<'_>>::new();
        for dispute in settled_disputes(documents) {
            if let Some(&node) = dispute.entity.and_then(|uuid| by_uuid.get(&uuid.as_u128())) {
                settled.entry(node).or_default().insert(&dispute.field);
            }
        }
        Self { records, by_uuid, rows, nodes, children, following: OnceCell::new(), settled }
    }

    /// How many nodes there are, with [`TOP`].
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn find(&self, uuid: Uuid) -> Option<Node> {
        self.by_uuid.get(&uuid.as_u128()).copied()
    }

    pub fn has(&self, side: usize, node: Node) -> bool {
        self.rows[node][side].is_some()
    }

    /// Whether both sides have it.
    pub fn is_shared(&self, node: Node) -> bool {
        self.has(OURS, node) && self.has(THEIRS, node)
    }

    /// Where it comes among all the entities of a version that has it.
    pub fn rank(&self, side: usize, node: Node) -> Option<u32> {
        self.rows[node][side]
    }

    pub fn row(&self, side: usize, node: Node) -> Option<Row<'a>> {
        Some(self.records[side].row(self.rows[node][side]? as usize))
    }

    pub fn entity(&self, side: usize, node: Node) -> Option<Entity<'a>> {
        Some(Entity::in_record(self.records[side], self.rows[node][side]? as usize))
    }

    /// There are none in a version that lacks the node.
    pub fn components(&self, side: usize, node: Node) -> impl Iterator<Item = &'a ComponentValue> + use<'a> {
        let record = self.records[side];
        self.rows[node][side].into_iter().flat_map(move |row| record.components(row as usize))
    }

    /// The node's parent in a version that has it.
    pub fn parent(&self, side: usize, node: Node) -> Option<Node> {
        Some(self.row(side, node)?.parent.map_or(TOP, |parent| self.nodes[side][parent]))
    }

    /// The member of its parent's instance that the node hangs from.
    pub fn attachment(&self, side: usize, node: Node) -> Option<&'a MemberKey> {
        self.records[side].attachment(self.rows[node][side]? as usize)
    }

    /// Its link, in a version where it is an instance.
    pub fn link(&self, side: usize, node: Node) -> Option<&'a Link> {
        self.records[side].link(self.rows[node][side]? as usize)
    }

    fn any_row(&self, node: Node) -> Row<'a> {
        [OURS, THEIRS, BASE].into_iter().find_map(|side| self.row(side, node)).expect("a node is in some version")
    }

    pub fn uuid(&self, node: Node) -> Uuid {
        self.any_row(node).uuid
    }

    pub fn name(&self, node: Node) -> &'a str {
        self.any_row(node).name
    }

    /// A parent's name, for a sentence.
    pub fn place_name(&self, parent: Node) -> String {
        if parent == TOP { "the top level".to_owned() } else { format!("\"{}\"", self.name(parent)) }
    }

    /// Whether a field can be merged against the base. The empty one stands for whether the entity is there.
    pub fn has_base(&self, node: Node, field: &str) -> bool {
        !self.settled.get(&node).is_some_and(|fields| fields.contains(field))
    }

    /// The fields that can't, if there are any.
    pub fn unagreed(&self, node: Node) -> Option<&Unagreed<'a>> {
        self.settled.get(&node)
    }

    pub fn fields(&self, node: Node) -> Result<[Option<Fields>; 3], MergeError> {
        let [base, ours, theirs] =
            [BASE, OURS, THEIRS].map(|side| self.entity(side, node).map(|entity| entity.fields()));
        Ok([base.transpose()?, ours.transpose()?, theirs.transpose()?])
    }

    /// Each version's whole entity.
    pub fn dispute_whole(&self, node: Node) -> Result<Dispute, MergeError> {
        Ok(Dispute::new(Some(self.uuid(node)), "", self.fields(node)?.map(|fields| fields.map(brief))))
    }

    /// Each version's place among its siblings.
    pub fn dispute_place(&self, node: Node) -> Dispute {
        let following = self.following.get_or_init(|| [BASE, OURS, THEIRS].map(|side| self.find_following(side)));
        let places = [BASE, OURS, THEIRS].map(|side| {
            let [next, common] = following[side][node];
            self.has(side, node).then(|| self.list(next.into_iter().chain(common.filter(|_| common != next))))
        });
        Dispute::new(Some(self.uuid(node)), NEXT_SIBLINGS, places)
    }

    /// Each version's parent and place, and the transform with them, since it is relative to the parent.
    pub fn dispute_placement(&self, node: Node) -> Result<Vec<Dispute>, MergeError> {
        let (uuid, fields) = (self.uuid(node), self.fields(node)?);
        let all =
            ["parent", Attachment::NAME].into_iter().chain(TRANSFORM).map(|path| dispute(Some(uuid), path, &fields));
        Ok(all.filter(|dispute| dispute.ours != dispute.theirs).chain([self.dispute_place(node)]).collect())
    }

    /// The text of a list of entities.
    pub fn list(&self, nodes: impl IntoIterator<Item = Node>) -> String {
        format!("[{}]", nodes.into_iter().map(|node| quoted(self.uuid(node))).collect::<Vec<_>>().join(", "))
    }

    fn find_following(&self, side: usize) -> Vec<[Option<Node>; 2]> {
        let mut following = vec![[None; 2]; self.len()];
        for siblings in &self.children[side] {
            let mut after = [None; 2];
            for &node in siblings.iter().rev() {
                following[node] = after;
                let is_common = self.parent(OURS, node) == self.parent(THEIRS, node);
                after = [Some(node), if is_common { Some(node) } else { after[1] }];
            }
        }
        following
    }
}

/// The values of the base's conflicts that neither side has any longer.
///
/// This is how a criss-cross merge shows: git merges the two ancestors, and gives the result as the base. It holds one
/// ancestor's value, so the side that chose that value seems to have changed nothing.
pub(super) fn settled_disputes(documents: [&Document; 3]) -> impl Iterator<Item = &Dispute> {
    let open: HashSet<_> = documents[OURS].conflicts.iter().chain(&documents[THEIRS].conflicts).collect();
    let settled = documents[BASE].conflicts.iter().filter(move |conflict| !open.contains(conflict));
    settled.flat_map(|conflict| &conflict.values)
}

/// Each version's value at `path`.
pub(super) fn dispute(entity: Option<Uuid>, path: &str, versions: &[Option<Fields>; 3]) -> Dispute {
    Dispute::new(entity, path, versions.each_ref().map(|fields| fields.as_ref()?.get(path)))
}

/// `a`, `a and b`, or `a, b and c`. A long list is cut short.
pub(super) fn listing(words: impl ExactSizeIterator<Item = String>) -> String {
    const MOST: usize = 5;
    let more = words.len().saturating_sub(MOST);
    let mut words: Vec<String> = words.take(MOST).chain((more > 0).then(|| format!("{more} more"))).collect();
    let last = words.pop().unwrap_or_default();
    if words.is_empty() { last } else { format!("{} and {last}", words.join(", ")) }
}
