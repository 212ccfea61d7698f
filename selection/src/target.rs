//! What can be selected or hovered.

use maquette_scene::{EntityId, Epoch, SceneRead, Uuid};

/// An entity by its UUID, with its id cached for as long as the scene's epoch lasts.
#[derive(Clone, Copy, Debug)]
pub struct EntityTarget {
    pub(crate) uuid: Uuid,
    pub(crate) id: EntityId,
    pub(crate) epoch: Epoch,
}

impl EntityTarget {
    /// The target for `id`, if that is alive.
    pub fn new(scene: &impl SceneRead, id: EntityId) -> Option<Self> {
        scene.is_alive(id).then(|| Self { uuid: scene.uuid(id), id, epoch: scene.epoch() })
    }

    /// The entity's lasting identity.
    pub fn uuid(&self) -> Uuid {
        self.uuid
    }

    /// The entity's present id, if the scene still has it.
    pub fn resolve(&self, scene: &impl SceneRead) -> Option<EntityId> {
        if self.epoch == scene.epoch() && scene.is_alive(self.id) { Some(self.id) } else { scene.find(self.uuid) }
    }

    /// This target with a fresh cache, if the scene still has it.
    pub(crate) fn refreshed(&self, scene: &impl SceneRead) -> Option<Self> {
        self.resolve(scene).map(|id| Self { uuid: self.uuid, id, epoch: scene.epoch() })
    }
}

impl PartialEq for EntityTarget {
    fn eq(&self, other: &Self) -> bool {
        self.uuid == other.uuid
    }
}

impl Eq for EntityTarget {}

/// Anything that the pointer can be over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// An entity.
    Entity(EntityTarget),
    /// The construction grid, by its origin marker.
    Grid,
}

impl Target {
    /// The target for `id`, if that is alive.
    pub fn entity(scene: &impl SceneRead, id: EntityId) -> Option<Self> {
        EntityTarget::new(scene, id).map(Self::Entity)
    }
}
