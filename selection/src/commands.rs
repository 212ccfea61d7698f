//! The Select menu. Each command lists entities in document order, and is one step of back and forward.

use maquette_scene::{EntityId, SceneRead};

use crate::{SelectMode, SelectionModel};

impl SelectionModel {
    /// Selects every entity that is neither hidden nor locked. The active entity stays so.
    pub fn select_all(&mut self, scene: &impl SceneRead) {
        self.select_all_where(scene, |_| true);
    }

    /// [`select_all`](Self::select_all), among the entities that `is_offered` lets through.
    pub fn select_all_where(&mut self, scene: &impl SceneRead, is_offered: impl Fn(EntityId) -> bool) {
        let active = self.active(scene);
        let all: Vec<_> = within_reach(scene).filter(|&id| is_offered(id)).collect();
        self.select(scene, all, SelectMode::Replace);
        if let Some(active) = active {
            self.set_active(scene, active);
        }
    }

    /// Selects every entity that is not selected, hidden or locked.
    pub fn invert(&mut self, scene: &impl SceneRead) {
        self.invert_where(scene, |_| true);
    }

    /// [`invert`](Self::invert), among the entities that `is_offered` lets through.
    pub fn invert_where(&mut self, scene: &impl SceneRead, is_offered: impl Fn(EntityId) -> bool) {
        let mut selected = vec![false; scene.slot_count() as usize];
        self.entities(scene).for_each(|id| selected[id.index()] = true);
        let others = within_reach(scene).filter(|&id| !selected[id.index()] && is_offered(id));
        self.select(scene, others, SelectMode::Replace);
    }

    /// Replaces each selected entity with its parent. One that has none stays.
    pub fn select_parents(&mut self, scene: &impl SceneRead) {
        let parents = self.entities(scene).map(|id| scene.parent(id).unwrap_or(id)).collect();
        self.select_relatives(scene, parents);
    }

    /// Replaces each selected entity with its children. One that has none stays.
    pub fn select_children(&mut self, scene: &impl SceneRead) {
        let childless = |id: &EntityId| scene.first_child(Some(*id)).is_none();
        let children = self.entities(scene).flat_map(|id| scene.children(id).chain(Some(id).filter(childless)));
        let children = children.collect();
        self.select_relatives(scene, children);
    }

    /// Adds everything below the selected entities.
    pub fn select_descendants(&mut self, scene: &impl SceneRead) {
        let subtrees = self.roots(scene).iter().flat_map(|&root| scene.subtree(root)).collect();
        self.select_relatives(scene, subtrees);
    }

    fn select_relatives(&mut self, scene: &impl SceneRead, mut ids: Vec<EntityId>) {
        if !ids.is_empty() {
            scene.sort_document_order(&mut ids);
            self.select(scene, ids, SelectMode::Replace);
        }
    }
}

/// The entities that are neither hidden nor locked, themselves or through an ancestor.
fn within_reach(scene: &impl SceneRead) -> impl Iterator<Item = EntityId> {
    scene.entities().filter(|&id| {
        let flags = scene.inherited_flags(id);
        flags.active && !flags.locked
    })
}
