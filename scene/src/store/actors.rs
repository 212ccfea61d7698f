//! Actors: objects with behaviour that each front one entity.
//!
//! An actor holds no component data and is never saved. Editors address entities only, so an entity with an actor is
//! selected, moved and deleted like any other.

use std::collections::BTreeMap;

use super::{Entity, EntityMut, Scene};
use crate::{EntityId, SceneError, SceneRead};

/// Behaviour that fronts one entity.
pub trait Actor: Send + Sync + 'static {
    /// Called when the actor is attached.
    fn create(&mut self, _entity: EntityMut<'_>) {}

    /// Called by [`Scene::tick_actors`] while the entity is active, with the seconds that have passed.
    fn tick(&mut self, _entity: EntityMut<'_>, _seconds: f32) {}

    /// Called when the actor is detached, or just before its entity is destroyed.
    fn destroy(&mut self, _entity: Entity<'_>) {}
}

/// Ordered, so that two runs tick alike.
pub(super) type Actors = BTreeMap<EntityId, Box<dyn Actor>>;

impl Scene {
    /// Makes `actor` the entity's façade, in place of any other.
    pub fn attach_actor(&mut self, id: EntityId, mut actor: Box<dyn Actor>) -> Result<(), SceneError> {
        self.living(id)?;
        self.detach_actor(id);
        actor.create(EntityMut { scene: self, id });
        self.actors.insert(id, actor);
        Ok(())
    }

    /// Ends the entity's actor, if it has one. The entity stays.
    pub fn detach_actor(&mut self, id: EntityId) {
        if let Some(mut actor) = self.actors.remove(&id) {
            actor.destroy(Entity { scene: self, id });
        }
    }

    /// Ends every actor, as when a level stops.
    pub fn detach_actors(&mut self) {
        for (id, mut actor) in std::mem::take(&mut self.actors) {
            actor.destroy(Entity { scene: self, id });
        }
    }

    /// Whether an actor fronts the entity.
    pub fn has_actor(&self, id: EntityId) -> bool {
        self.actors.contains_key(&id)
    }

    /// Ticks the actor of each active entity.
    pub fn tick_actors(&mut self, seconds: f32) {
        self.propagate();
        // A hook can't reach the actors or destroy entities, so nothing misses them meanwhile.
        let mut actors = std::mem::take(&mut self.actors);
        let mut order = Vec::from_iter(actors.keys().copied());
        // A fork's slots tell how the level was edited, and it must play as it would fresh from its file.
        if self.strayed.is_some() {
            self.sort_document_order(&mut order);
        }
        for id in order {
            if let Some(actor) = actors.get_mut(&id).filter(|_| self.inherited_flags(id).active) {
                actor.tick(EntityMut { scene: self, id }, seconds);
            }
        }
        self.actors = actors;
    }

    pub(super) fn retire_actors(&mut self, doomed: &[EntityId]) {
        if !self.actors.is_empty() {
            doomed.iter().for_each(|&id| self.detach_actor(id));
        }
    }
}
