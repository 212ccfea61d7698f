//! The scene as tools see it.

use glam::Affine3A;
use uuid::Uuid;

use super::Scene;
use super::forest::{Links, NONE};
use crate::{EntityId, Epoch, Flags, SceneRead, Transform};

impl Scene {
    #[inline]
    #[track_caller]
    fn slot_of(&self, id: EntityId) -> u32 {
        assert!(self.is_alive(id), "entity {id:?} is not alive");
        id.slot()
    }

    #[inline]
    #[track_caller]
    fn links(&self, id: EntityId) -> &Links {
        self.forest.links(self.slot_of(id))
    }

    /// The last child of `parent`, or the last root for `None`.
    pub fn last_child(&self, parent: Option<EntityId>) -> Option<EntityId> {
        self.entity_at(self.forest.links(parent.map_or(NONE, |parent| self.slot_of(parent))).last_child)
    }
}

impl SceneRead for Scene {
    fn epoch(&self) -> Epoch {
        self.epoch
    }

    fn continues(&self, epoch: Epoch) -> bool {
        self.epoch == epoch || self.continued == Some(epoch)
    }

    fn hierarchy_version(&self) -> u64 {
        self.hierarchy_version
    }

    #[inline]
    fn slot_count(&self) -> u32 {
        self.identity.slot_count()
    }

    #[inline]
    fn entity_at(&self, slot: u32) -> Option<EntityId> {
        self.identity.at(slot)
    }

    fn find(&self, uuid: Uuid) -> Option<EntityId> {
        self.identity.find(uuid)
    }

    #[inline]
    fn uuid(&self, id: EntityId) -> Uuid {
        self.identity.uuid(self.slot_of(id))
    }

    #[inline]
    fn name(&self, id: EntityId) -> &str {
        &self.names[self.slot_of(id) as usize]
    }

    #[inline]
    fn flags(&self, id: EntityId) -> Flags {
        self.placements.flags(self.slot_of(id))
    }

    #[inline]
    fn inherited_flags(&self, id: EntityId) -> Flags {
        self.placements.inherited_flags(self.slot_of(id))
    }

    #[inline]
    fn parent(&self, id: EntityId) -> Option<EntityId> {
        self.entity_at(self.links(id).parent)
    }

    #[inline]
    fn first_child(&self, parent: Option<EntityId>) -> Option<EntityId> {
        self.entity_at(self.forest.links(parent.map_or(NONE, |parent| self.slot_of(parent))).first_child)
    }

    #[inline]
    fn next_sibling(&self, id: EntityId) -> Option<EntityId> {
        self.entity_at(self.links(id).next)
    }

    #[inline]
    fn previous_sibling(&self, id: EntityId) -> Option<EntityId> {
        self.entity_at(self.links(id).previous)
    }

    #[inline]
    fn sibling_key(&self, id: EntityId) -> u64 {
        self.forest.key(self.slot_of(id))
    }

    #[inline]
    fn transform(&self, id: EntityId) -> Transform {
        self.placements.transform(self.slot_of(id))
    }

    #[inline]
    fn world(&self, id: EntityId) -> Affine3A {
        self.placements.world(self.slot_of(id))
    }

    #[inline]
    fn parent_world(&self, id: EntityId) -> Affine3A {
        self.parent(id).map_or(self.world_from_scene(), |parent| self.world(parent))
    }

    fn fixed_root(&self) -> Option<EntityId> {
        self.prefab_name.as_ref()?;
        self.first_child(None).filter(|&root| self.next_sibling(root).is_none())
    }
}
