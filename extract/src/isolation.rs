//! Shows only some subtrees, without touching the scene.
//!
//! What is left out is fixed when isolation starts. Nothing that the user works on afterwards can vanish: an entity
//! that is created, or moved below one that is shown, is shown too.

use maquette_scene::{Change, Changes, EntityId, SceneRead};

#[derive(Debug)]
pub(crate) struct Isolation {
    /// By the scene's slot. A later tenant of the slot is shown.
    left_out: Vec<Option<EntityId>>,
}

impl Isolation {
    pub fn new(scene: &impl SceneRead, roots: impl IntoIterator<Item = EntityId>) -> Self {
        let mut isolation = Self { left_out: (0..scene.slot_count()).map(|slot| scene.entity_at(slot)).collect() };
        isolation.let_in(scene, roots.into_iter().filter(|&root| scene.is_alive(root)).collect());
        isolation
    }

    #[inline]
    pub fn shows(&self, id: EntityId) -> bool {
        self.left_out.get(id.index()) != Some(&Some(id))
    }

    /// Lets in what `changes` moved below something shown, and returns those slots.
    pub fn follow(&mut self, scene: &impl SceneRead, changes: &Changes) -> Vec<u32> {
        let placed = changes.matching(Change::PLACE).filter_map(|(slot, _)| scene.entity_at(slot));
        let moved_in = placed.filter(|&id| scene.parent(id).is_some_and(|parent| self.shows(parent))).collect();
        self.let_in(scene, moved_in)
    }

    fn let_in(&mut self, scene: &impl SceneRead, mut stack: Vec<EntityId>) -> Vec<u32> {
        let mut slots = Vec::new();
        while let Some(id) = stack.pop() {
            if !self.shows(id) {
                self.left_out[id.index()] = None;
                slots.push(id.slot());
                stack.extend(scene.children(id));
            }
        }
        slots
    }
}
