//! What is known of each entity with a physics component, and which of them the journal says may have changed.

use foldhash::{HashMap, HashSet};
use glam::Affine3A;
use maquette_scene::components::{CharacterController, Collider, RigidBody};
use maquette_scene::{Change, Changes, EntityId, Scene, SceneRead};

use crate::bodies::SimulatedBody;
use crate::colliders::Piece;
use crate::membership::{body_of, has_physics, is_plain_brush};

/// An entity with any physics component, whether or not that makes a body.
pub(crate) struct Tracked {
    pub id: EntityId,
    /// The entity whose body its collider is part of. A collider that joins none has a body to itself, which meets nothing.
    pub head: EntityId,
    /// Whether it had a rigid body or a character controller.
    pub was_head: bool,
    pub body: Option<SimulatedBody>,
    pub piece: Option<Piece>,
    /// The world matrix that rapier agrees with. Any other means that something else has moved the entity.
    pub seen_world: Affine3A,
    pub was_active: bool,
    /// Why it has no body, as a sentence.
    pub body_fault: Option<&'static str>,
    /// Why its collider has no shape, as the rest of a sentence that starts with "its collider".
    pub collider_fault: Option<&'static str>,
    /// What is wrong with it, as the rest of a sentence that starts with its name.
    pub warning: Option<String>,
    /// Its two faults when they were last news; none before the first time.
    pub told: Option<[Option<&'static str>; 2]>,
}

impl Tracked {
    pub fn new(scene: &Scene, id: EntityId) -> Self {
        Self {
            id,
            head: id,
            was_head: false,
            body: None,
            piece: None,
            seen_world: scene.world(id),
            was_active: false,
            body_fault: None,
            collider_fault: None,
            warning: None,
            told: None,
        }
    }

    /// Why it, or its own collider, is not simulated.
    pub fn fault(&self) -> Option<String> {
        match self.collider_fault {
            Some(fault) => Some(format!("its collider {fault}")),
            None => self.body_fault.map(str::to_owned),
        }
    }
}

#[derive(Default)]
pub(crate) struct Tracker {
    by_slot: Vec<Option<Box<Tracked>>>,
    /// For the slots whose meshes may be part of a shape, the slot that has the collider.
    pub shape_owners: HashMap<u32, u32>,
    pub queue: Vec<u32>,
    /// For [`Physics::take_news`](crate::Physics::take_news).
    pub news: HashSet<u32>,
    /// See [`Physics::leave_out_plain_brushes`](crate::Physics::leave_out_plain_brushes).
    pub leaves_out_plain_brushes: bool,
}

impl Tracker {
    fn at(&self, slot: u32) -> Option<&Tracked> {
        self.by_slot.get(slot as usize)?.as_deref()
    }

    pub fn get(&self, id: EntityId) -> Option<&Tracked> {
        self.at(id.slot()).filter(|tracked| tracked.id == id)
    }

    pub fn get_mut(&mut self, id: EntityId) -> Option<&mut Tracked> {
        self.by_slot.get_mut(id.index())?.as_deref_mut().filter(|tracked| tracked.id == id)
    }

    /// The body that the entity heads.
    pub fn body(&self, id: EntityId) -> Option<SimulatedBody> {
        self.get(id)?.body
    }

    /// The body that the entity heads, or that its collider is part of.
    pub fn whole_body(&self, id: EntityId) -> Option<SimulatedBody> {
        self.body(self.get(id)?.head)
    }

    /// The entity's own collider.
    pub fn piece(&self, id: EntityId) -> Option<&Piece> {
        self.get(id)?.piece.as_ref()
    }

    pub fn insert(&mut self, tracked: Tracked) {
        let index = tracked.id.index();
        if self.by_slot.len() <= index {
            self.by_slot.resize_with(index + 1, || None);
        }
        self.by_slot[index] = Some(Box::new(tracked));
    }

    /// Forgets whoever was in a slot, unless that is its `tenant`.
    pub fn evict(&mut self, slot: u32, tenant: Option<EntityId>) -> Option<Box<Tracked>> {
        self.by_slot.get_mut(slot as usize)?.take_if(|tracked| Some(tracked.id) != tenant)
    }

    /// Whether an entity is one to track.
    pub fn wants(&self, scene: &Scene, id: EntityId) -> bool {
        has_physics(scene, id) && !(self.leaves_out_plain_brushes && is_plain_brush(scene, id))
    }

    pub fn queue_all(&mut self, scene: &Scene) {
        scene.for_each::<Collider>(|id, _| {
            if self.wants(scene, id) {
                self.queue.push(id.slot());
            }
        });
        scene.for_each::<RigidBody>(|id, _| self.queue.push(id.slot()));
        scene.for_each::<CharacterController>(|id, _| self.queue.push(id.slot()));
    }

    pub fn queue_where(&mut self, wanted: impl Fn(&Tracked) -> bool) {
        for tracked in self.by_slot.iter().flatten() {
            if wanted(tracked) {
                self.queue.push(tracked.id.slot());
            }
        }
    }

    pub fn queue_changed(&mut self, scene: &Scene, changes: &Changes) {
        if self.by_slot.is_empty() {
            if !changes.kinds().contains(Change::COMPONENTS) {
                return;
            }
            // Any physics component is new, and asking for those costs nothing where there are none. It does cost the
            // brushes that are left out, so a small edit goes the other way.
            if changes.len() > scene.len() / 8 {
                self.queue.clear();
                self.queue_all(scene);
                return;
            }
        }
        let may_have_new_head = changes.kinds().contains(Change::PLACE);
        for (slot, change) in changes.matching(Change::all()) {
            let is_stale = match self.at(slot) {
                Some(_) if change.intersects(Change::COMPONENTS | Change::DESTROYED) => true,
                // Several edits can come between two drains, so the slot may have passed to another entity.
                Some(tracked) if !scene.is_alive(tracked.id) => true,
                Some(&Tracked { id, head, seen_world, was_active, .. }) => {
                    scene.world(id) != seen_world
                        || scene.inherited_flags(id).active != was_active
                        || may_have_new_head && body_of(scene, id).unwrap_or(id) != head
                }
                None => {
                    // A brush that was left out may have been put into a body.
                    let may_join = may_have_new_head && self.leaves_out_plain_brushes;
                    (change.contains(Change::COMPONENTS) || may_join)
                        && scene.entity_at(slot).is_some_and(|id| self.wants(scene, id))
                }
            };
            if is_stale {
                self.queue.push(slot);
            }
            if !self.shape_owners.is_empty() && change != Change::WORLD {
                // A new child may add to a shape, and so may one that has lost its own collider.
                let parent = scene
                    .entity_at(slot)
                    .filter(|_| change.intersects(Change::STRUCTURE | Change::COMPONENTS))
                    .and_then(|id| scene.parent(id));
                let owner = |part: u32| self.shape_owners.get(&part).copied().filter(|&owner| owner != slot);
                // A descendant with a collider of its own is no part of the shape, however it moves.
                let is_part = self.at(slot).is_none() || is_stale;
                let owners = [owner(slot).filter(|_| is_part), parent.and_then(|parent| owner(parent.slot()))];
                self.queue.extend(owners.into_iter().flatten());
            }
        }
    }
}
