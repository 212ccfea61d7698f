//! An id and its scene in one handle, known to be alive.

use glam::Affine3A;
use uuid::Uuid;

use super::Scene;
use crate::{Component, EntityId, Flags, SceneError, SceneRead, Transform};

/// A living entity, to read.
#[derive(Clone, Copy, Debug)]
pub struct Entity<'a> {
    pub(super) scene: &'a Scene,
    pub(super) id: EntityId,
}

/// A living entity, to change.
#[derive(Debug)]
pub struct EntityMut<'a> {
    pub(super) scene: &'a mut Scene,
    pub(super) id: EntityId,
}

impl Scene {
    /// The entity, if it is alive.
    pub fn entity(&self, id: EntityId) -> Option<Entity<'_>> {
        self.is_alive(id).then_some(Entity { scene: self, id })
    }

    /// The entity, if it is alive.
    pub fn entity_mut(&mut self, id: EntityId) -> Option<EntityMut<'_>> {
        self.is_alive(id).then_some(EntityMut { scene: self, id })
    }
}

impl<'a> Entity<'a> {
    /// The scene that it is in.
    pub fn scene(self) -> &'a Scene {
        self.scene
    }

    /// Its id.
    pub fn id(self) -> EntityId {
        self.id
    }

    /// Its lasting identity.
    pub fn uuid(self) -> Uuid {
        self.scene.uuid(self.id)
    }

    /// Its name.
    pub fn name(self) -> &'a str {
        self.scene.name(self.id)
    }

    /// Its own flags.
    pub fn flags(self) -> Flags {
        self.scene.flags(self.id)
    }

    /// Its transform relative to its parent.
    pub fn transform(self) -> Transform {
        self.scene.transform(self.id)
    }

    /// Its world matrix as of the last propagation.
    pub fn world(self) -> Affine3A {
        self.scene.world(self.id)
    }

    /// Its `T`.
    pub fn get<T: Component>(self) -> Option<&'a T> {
        self.scene.get(self.id)
    }

    /// Whether it has a `T`.
    pub fn has<T: Component>(self) -> bool {
        self.scene.has::<T>(self.id)
    }

    /// Its parent.
    pub fn parent(self) -> Option<Self> {
        self.scene.parent(self.id).map(|id| Self { id, ..self })
    }

    /// Its children, in order.
    pub fn children(self) -> impl Iterator<Item = Self> {
        self.scene.children(self.id).map(move |id| Self { id, ..self })
    }

    /// Whether it lies somewhere below `other`.
    pub fn is_descendant_of(self, other: Self) -> bool {
        self.scene.is_descendant_of(self.id, other.id)
    }

    /// Whether it lies somewhere above `other`.
    pub fn is_ancestor_of(self, other: Self) -> bool {
        other.is_descendant_of(self)
    }
}

impl EntityMut<'_> {
    /// The entity, to read.
    pub fn read(&self) -> Entity<'_> {
        Entity { scene: self.scene, id: self.id }
    }

    /// See [`Scene::set_name`].
    pub fn set_name(&mut self, name: &str) -> Result<(), SceneError> {
        self.scene.set_name(self.id, name)
    }

    /// See [`Scene::set_flags`].
    pub fn set_flags(&mut self, flags: Flags) {
        self.scene.set_flags(self.id, flags).expect("the entity is alive");
    }

    /// See [`Scene::set_transform`].
    pub fn set_transform(&mut self, transform: Transform) -> Result<(), SceneError> {
        self.scene.set_transform(self.id, transform)
    }

    /// See [`Scene::set_parent`].
    pub fn set_parent(&mut self, parent: Option<EntityId>) -> Result<(), SceneError> {
        self.scene.set_parent(self.id, parent)
    }

    /// See [`Scene::insert`].
    pub fn insert<T: Component>(&mut self, component: T) -> Result<(), SceneError> {
        self.scene.insert(self.id, component)
    }

    /// See [`Scene::update`].
    pub fn update<T: Component>(&mut self, change: impl FnOnce(&mut T)) -> Result<(), SceneError> {
        self.scene.update(self.id, change)
    }

    /// See [`Scene::remove`].
    pub fn remove<T: Component>(&mut self) -> Option<T> {
        self.scene.remove(self.id)
    }
}
