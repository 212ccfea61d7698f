//! Gives a level its actors. They are never saved, so each kind is tied to a component, which is.

use std::collections::BTreeMap;

use maquette_scene::{Actor, Change, Changes, Component, EntityId, Epoch, Scene, SceneRead};

type Make = dyn Fn(&Scene, EntityId) -> Option<Box<dyn Actor>> + Send + Sync;

/// One component's tie to one kind of actor.
struct ActorRole {
    find_all: fn(&Scene, &mut Vec<EntityId>),
    fits: fn(&Scene, EntityId) -> bool,
    make: Box<Make>,
}

#[derive(Default)]
pub(crate) struct Cast {
    roles: Vec<ActorRole>,
    /// The index of the role that each entity was given.
    given: BTreeMap<EntityId, usize>,
    /// The entities whose components have changed since the last step.
    changed: Vec<EntityId>,
    epoch: Option<Epoch>,
}

impl Cast {
    pub fn add<C: Component, A: Actor>(&mut self, make: impl Fn(&C) -> A + Send + Sync + 'static) {
        self.roles.push(ActorRole {
            find_all: |scene, found| scene.for_each::<C>(|id, _| found.push(id)),
            fits: Scene::has::<C>,
            make: Box::new(move |scene, id| Some(Box::new(make(scene.get(id)?)))),
        });
    }

    pub fn observe(&mut self, scene: &Scene, changes: &Changes) {
        if self.epoch == Some(scene.epoch()) {
            self.changed.extend(changes.matching(Change::COMPONENTS).filter_map(|(slot, _)| scene.entity_at(slot)));
            if changes.kinds().contains(Change::DESTROYED) {
                self.given.retain(|&id, _| scene.is_alive(id));
            }
        }
    }

    /// Attaches the actors that are due, and detaches those whose component has gone.
    pub fn update(&mut self, scene: &mut Scene) {
        if self.roles.is_empty() {
            return;
        }
        let pending = scene.pending_changes();
        self.observe(scene, &pending);
        if self.epoch.replace(scene.epoch()) != Some(scene.epoch()) {
            self.given.retain(|&id, _| scene.has_actor(id));
            self.roles.iter().for_each(|role| (role.find_all)(scene, &mut self.changed));
        }
        // In a fixed order, so that two runs create their actors alike.
        self.changed.retain(|&id| scene.is_alive(id));
        scene.sort_document_order(&mut self.changed);
        for id in self.changed.drain(..) {
            if self.given.get(&id).is_some_and(|&role| !(self.roles[role].fits)(scene, id)) {
                self.given.remove(&id);
                scene.detach_actor(id);
            }
            if scene.has_actor(id) {
                continue;
            }
            let made = self.roles.iter().enumerate().find_map(|(index, role)| Some((index, (role.make)(scene, id)?)));
            if let Some((role, actor)) = made {
                scene.attach_actor(id, actor).expect("an entity with a component is alive");
                self.given.insert(id, role);
            }
        }
    }
}
