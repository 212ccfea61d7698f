//! Finding entities by name without reading every name.
//!
//! The index is built when it is first asked, so a session that never asks pays nothing. Entries are only ever added;
//! a lookup checks them against the scene, and the index is dropped once most of it is out of date.

use std::hash::BuildHasher;

use foldhash::HashMap;
use maquette_scene::{Change, Changes, EntityId, Epoch, Scene, SceneRead};

use crate::EditorSession;

#[derive(Default)]
pub(crate) struct NameIndex {
    /// The scene instance that it is built for, if any.
    epoch: Option<Epoch>,
    by_hash: HashMap<u64, Vec<EntityId>>,
    entries: usize,
}

impl NameIndex {
    pub fn update(&mut self, scene: &Scene, changes: &Changes) {
        if self.epoch.is_some_and(|epoch| scene.continues(epoch)) && self.entries < 2 * scene.len() + 1024 {
            self.epoch = Some(scene.epoch());
            let named = changes.matching(Change::CREATED | Change::NAME).filter_map(|(slot, _)| scene.entity_at(slot));
            for id in named {
                self.add(scene, id);
            }
        } else if self.epoch.is_some() {
            // The next lookup builds it again.
            *self = Self::default();
        }
    }

    pub fn find(&mut self, scene: &Scene, name: &str) -> Vec<EntityId> {
        let is_built = self.epoch.replace(scene.epoch()).is_some();
        if !is_built {
            for id in scene.entities() {
                self.add(scene, id);
            }
        }
        let candidates = self.by_hash.get(&self.by_hash.hasher().hash_one(name)).into_iter().flatten();
        // An entry stays when its entity is renamed or deleted.
        let mut found = candidates.copied().filter(|&id| scene.is_alive(id) && scene.name(id) == name).collect();
        scene.sort_document_order(&mut found);
        found
    }

    fn add(&mut self, scene: &Scene, id: EntityId) {
        self.by_hash.entry(self.by_hash.hasher().hash_one(scene.name(id))).or_default().push(id);
        self.entries += 1;
    }
}

impl EditorSession {
    /// The entities that have exactly this name, in document order.
    pub fn find_by_name(&mut self, name: &str) -> Vec<EntityId> {
        self.followers.names.find(self.document.scene(), name)
    }
}

#[cfg(test)]
mod tests {
    use maquette_history::{DeletePolicy, Operation};

    use super::*;

    #[test]
    fn lookups_match_a_scan_through_random_edits() {
        let (mut session, mut rng) = (EditorSession::default(), fastrand::Rng::with_seed(1));
        for _ in 0..3000 {
            let name = ["a", "b", "c", "d"][rng.usize(..4)];
            let scene = session.scene();
            let uuids: Vec<_> = scene.entities().map(|id| scene.uuid(id)).collect();
            let result = match (rng.u8(..200), rng.choice(uuids)) {
                (0, _) => {
                    session.new_scene();
                    continue;
                }
                (1..30, _) => session.undo(),
                (30..70, Some(uuid)) => {
                    session.apply(Operation::Delete { entities: vec![uuid], policy: DeletePolicy::Subtree })
                }
                (70..150, Some(uuid)) => session.apply(Operation::set([uuid], "name", name)),
                _ => session.apply(Operation::create(name)),
            };
            result.unwrap();
            let scanned: Vec<_> = session.scene().entities().filter(|&id| session.scene().name(id) == name).collect();
            assert_eq!(session.find_by_name(name), scanned);
        }
    }
}
