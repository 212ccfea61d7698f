//! The world matrices that are drawn: the scene's, but for a few entities that are shown elsewhere.

use foldhash::HashMap;
use glam::Affine3A;
use maquette_scene::{EntityId, Scene, SceneRead};

#[derive(Debug, Default)]
pub(crate) struct Worlds {
    pub shown_at: HashMap<EntityId, Affine3A>,
}

impl Worlds {
    #[inline]
    pub fn of(&self, scene: &Scene, id: EntityId) -> Affine3A {
        self.shown_at.get(&id).copied().unwrap_or_else(|| scene.world(id))
    }
}
