//! Keeps rapier's bodies in step with the scene's entities.
//!
//! The journal queues the slots that may have changed, and nothing is built or destroyed until the queue is drained
//! before a step. A body whose shape and kind are as they were is tuned in place, and keeps its contacts and its speed.

use foldhash::HashMap;
use glam::{Affine3A, Vec3};
use maquette_runtime::WorldPose;
use maquette_scene::components::{CharacterController, Collider, Motion, MotionQuality, RigidBody, Shape};
use maquette_scene::{Change, Changes, EntityId, Scene, SceneRead};
use rapier3d::prelude::{
    ActiveCollisionTypes, ActiveEvents, CoefficientCombineRule, ColliderBuilder, ColliderHandle, Group,
    InteractionGroups, InteractionTestMode, RigidBodyBuilder, RigidBodyHandle, RigidBodyType,
};

use crate::Physics;
use crate::events::Party;
use crate::geometry::{Fingerprint, MAX_METRES, to_rapier};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Body(RigidBody),
    Character(CharacterController),
    /// A collider by itself. It meets nothing, and is built only so that its wireframe can be drawn.
    Outline,
}

impl Role {
    fn body_type(&self) -> RigidBodyType {
        let body = match self {
            Self::Body(body) => body,
            Self::Character(_) => return RigidBodyType::KinematicPositionBased,
            Self::Outline => return RigidBodyType::Fixed,
        };
        match body.motion {
            Motion::Static => RigidBodyType::Fixed,
            Motion::Dynamic => RigidBodyType::Dynamic,
            Motion::Kinematic if body.linear_velocity == Vec3::ZERO && body.angular_velocity == Vec3::ZERO => {
                RigidBodyType::KinematicPositionBased
            }
            Motion::Kinematic => RigidBodyType::KinematicVelocityBased,
        }
    }

    /// Whether the simulation moves the entity, and not the other way round.
    pub fn is_simulated(&self) -> bool {
        matches!(self, Self::Character(_))
            || matches!(self.body_type(), RigidBodyType::Dynamic | RigidBodyType::KinematicVelocityBased)
    }
}

pub(crate) struct Body {
    pub handle: RigidBodyHandle,
    pub collider: ColliderHandle,
    pub role: Role,
    pub fingerprint: Fingerprint,
}

/// An entity with any physics component, whether or not that makes a body.
pub(crate) struct Tracked {
    pub id: EntityId,
    pub body: Option<Body>,
    /// The world matrix that the body agrees with. Any other means that something else has moved the entity.
    pub seen_world: Affine3A,
    was_active: bool,
    /// What is wrong with it, as the rest of a sentence that starts with its name.
    warning: Option<String>,
}

#[derive(Default)]
pub(crate) struct Bodies {
    by_slot: Vec<Option<Box<Tracked>>>,
    /// For the slots whose meshes may be part of a shape, the slot that has the collider.
    shape_owners: HashMap<u32, u32>,
    pub queue: Vec<u32>,
}

impl Bodies {
    pub fn at(&self, slot: u32) -> Option<&Tracked> {
        self.by_slot.get(slot as usize)?.as_deref()
    }

    pub fn at_mut(&mut self, slot: u32) -> Option<&mut Tracked> {
        self.by_slot.get_mut(slot as usize)?.as_deref_mut()
    }

    pub fn of(&self, id: EntityId) -> Option<&Body> {
        self.at(id.slot()).filter(|tracked| tracked.id == id)?.body.as_ref()
    }

    pub fn queue_all(&mut self, scene: &Scene) {
        scene.for_each::<Collider>(|id, _| self.queue.push(id.slot()));
        scene.for_each::<RigidBody>(|id, _| self.queue.push(id.slot()));
        scene.for_each::<CharacterController>(|id, _| self.queue.push(id.slot()));
    }

    pub fn queue_where(&mut self, wanted: impl Fn(&Tracked) -> bool) {
        self.queue
            .extend(self.by_slot.iter().flatten().filter(|tracked| wanted(tracked)).map(|tracked| tracked.id.slot()));
    }

    pub fn queue_changed(&mut self, scene: &Scene, changes: &Changes) {
        if self.by_slot.is_empty() {
            // Any physics component is new, and asking for those costs nothing where there are none.
            if changes.kinds().contains(Change::COMPONENTS) {
                self.queue.clear();
                self.queue_all(scene);
            }
            return;
        }
        for (slot, change) in changes.matching(Change::all()) {
            let is_stale = match self.at(slot) {
                Some(_) if change.intersects(Change::COMPONENTS | Change::DESTROYED) => true,
                // Several edits can come between two drains, so the slot may have passed to another entity.
                Some(tracked) if !scene.is_alive(tracked.id) => true,
                Some(&Tracked { id, seen_world, was_active, .. }) => {
                    scene.world(id) != seen_world || scene.inherited_flags(id).active != was_active
                }
                None => {
                    change.contains(Change::COMPONENTS)
                        && scene.entity_at(slot).is_some_and(|id| has_physics(scene, id))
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

fn has_physics(scene: &Scene, id: EntityId) -> bool {
    scene.has::<Collider>(id) || scene.has::<RigidBody>(id) || scene.has::<CharacterController>(id)
}

/// Packs an id into rapier's user data.
fn pack(id: EntityId) -> u128 {
    u128::from(id.generation()) << 32 | u128::from(id.slot())
}

pub(crate) fn unpack(user_data: u128) -> EntityId {
    EntityId::new(user_data as u32, (user_data >> 32) as u32)
}

fn role_of(scene: &Scene, id: EntityId) -> Result<(Role, Collider), String> {
    let collider = scene.get::<Collider>(id).copied();
    match (scene.get::<CharacterController>(id), scene.get::<RigidBody>(id), collider) {
        (Some(&character), _, Some(collider @ Collider { shape: Shape::Capsule { .. }, .. })) => {
            Ok((Role::Character(character), collider))
        }
        (Some(_), ..) => Err("a character needs a capsule collider".into()),
        (None, Some(&body), Some(collider)) => Ok((Role::Body(body), collider)),
        (None, None, Some(collider)) => Ok((Role::Outline, collider)),
        (None, _, None) => Err("its rigid body needs a collider".into()),
    }
}

/// How a body that could be built falls short of what its components ask for.
fn shortcoming(scene: &Scene, id: EntityId, body: &Body) -> Option<&'static str> {
    if body.role == Role::Outline {
        return Some("is not simulated: its collider needs a rigid body; a static one will do");
    }
    let is_replaced = scene.get::<Collider>(id)?.shape != body.fingerprint.shape;
    is_replaced.then_some("is dynamic, so its mesh collider is replaced by its convex hull")
}

/// An entity whose physics components make no body.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BadBody {
    /// The entity.
    pub entity: EntityId,
    /// What is wrong, in words.
    pub reason: String,
}

/// The entities, hidden ones too, that can't be simulated. `scene` must be propagated. It builds every shape.
pub fn bad_bodies(scene: &Scene) -> Vec<BadBody> {
    let mut physics = Physics::new();
    let ids = scene.entities().filter(|&id| has_physics(scene, id));
    ids.filter_map(|entity| {
        Some(BadBody { entity, reason: physics.sync(scene, entity, &mut None, false, false).err()? })
    })
    .collect()
}

impl Physics {
    /// What was wrong with an entity's body at the last tick, as the rest of a sentence that starts with its name.
    pub fn warning(&self, id: EntityId) -> Option<&str> {
        self.bodies.at(id.slot()).filter(|tracked| tracked.id == id)?.warning.as_deref()
    }

    /// Builds, tunes, moves and destroys what is queued.
    pub(crate) fn drain_queue(&mut self, scene: &Scene, is_stepping: bool) {
        let mut queue = std::mem::take(&mut self.bodies.queue);
        // In a fixed order, so that two runs solve their contacts alike. Dynamic bodies come last, so that one
        // lands the same way whether it is before or after its floor in the scene.
        let is_dynamic = |id| scene.get::<RigidBody>(id).is_some_and(|body| body.motion == Motion::Dynamic);
        queue.sort_by_cached_key(|&slot| (scene.entity_at(slot).is_some_and(is_dynamic), slot));
        queue.dedup();
        for slot in queue {
            self.statistics.entities_synced += 1;
            let id = scene.entity_at(slot).filter(|&id| has_physics(scene, id));
            let tracked = self.bodies.by_slot.get_mut(slot as usize).and_then(Option::take);
            let was_moved = tracked.as_ref().zip(id).is_some_and(|(tracked, id)| tracked.seen_world != scene.world(id));
            let (mut old, mut body) = (None, None);
            if let Some(Tracked { id: old_id, body: Some(old_body), .. }) = tracked.map(|tracked| *tracked) {
                if Some(old_id) == id { old = Some(old_body) } else { self.destroy(old_body) }
            }
            let Some(id) = id else { continue };

            let was_active = scene.inherited_flags(id).active;
            let mut warning = None;
            if was_active {
                match self.sync(scene, id, &mut old, was_moved, is_stepping) {
                    Ok(synced) => (warning, body) = (shortcoming(scene, id, &synced).map(Into::into), Some(synced)),
                    Err(reason) => warning = Some(format!("is not simulated: {reason}")),
                }
            }
            self.warnings.extend(warning.iter().map(|warning| format!("\"{}\" {warning}", scene.name(id))));
            old.into_iter().for_each(|old| self.destroy(old));
            if let Some(Body { role: Role::Character(_), .. }) = body {
                self.characters.entry(id).or_default();
            }
            let by_slot = &mut self.bodies.by_slot;
            by_slot.resize_with(by_slot.len().max(id.index() + 1), || None);
            by_slot[id.index()] =
                Some(Box::new(Tracked { id, body, seen_world: scene.world(id), was_active, warning }));
        }
    }

    /// The body that the entity should have. It takes `old` if that will do.
    fn sync(
        &mut self,
        scene: &Scene,
        id: EntityId,
        old: &mut Option<Body>,
        was_moved: bool,
        is_stepping: bool,
    ) -> Result<Body, String> {
        let (role, mut collider) = role_of(scene, id)?;
        if let (RigidBodyType::Dynamic, Shape::Mesh { mesh }) = (role.body_type(), collider.shape) {
            collider.shape = Shape::Hull { mesh };
        }
        let world = scene.world(id);
        if !world.is_finite() || world.translation.abs().max_element() > MAX_METRES {
            return Err("it is more than 1,000 km from the origin".into());
        }
        // An animation moves an entity's matrix and leaves its transform alone.
        let pose = if role.is_simulated() { WorldPose::of(scene, id) } else { WorldPose::of_matrix(world) };
        let owners = &mut self.bodies.shape_owners;
        let fingerprint = Fingerprint::of(scene, id, collider, pose, |part| {
            if part == id || !scene.has::<Collider>(part) {
                owners.insert(part.slot(), id.slot());
            }
        });

        let is_same_kind =
            |old: &Body| old.role.body_type() == role.body_type() && old.role.is_simulated() == role.is_simulated();
        let body = match old.take_if(|old| is_same_kind(old) && old.fingerprint.matches(&fingerprint)) {
            Some(body) => {
                if was_moved {
                    self.place(&body, pose, is_stepping);
                }
                if body.role != role || self.layers_changed {
                    self.tune(&body, role, Some(body.role));
                }
                Body { role, ..body }
            }
            None => {
                let body = self.build(id, role, fingerprint, pose)?;
                let earlier = old.as_ref().filter(|old| is_same_kind(old));
                if let Some(earlier) = earlier {
                    let velocities = *self.world.bodies[earlier.handle].vels();
                    self.world.bodies[body.handle].set_vels(velocities, true);
                }
                self.tune(&body, role, earlier.map(|earlier| earlier.role));
                body
            }
        };
        let collider = &self.world.colliders[body.collider];
        if role.body_type() == RigidBodyType::Dynamic && !(collider.mass().is_normal() && collider.volume() > 1e-15) {
            self.destroy(body);
            return Err("a dynamic body needs a volume, and a mass or a density".into());
        }
        // Or an impulse before the next step would meet the mass that the body had before it was tuned.
        self.world.bodies[body.handle].recompute_mass_properties_from_colliders(&self.world.colliders);
        Ok(body)
    }

    fn build(&mut self, id: EntityId, role: Role, fingerprint: Fingerprint, pose: WorldPose) -> Result<Body, String> {
        let (shape, body_from_shape) =
            self.shapes.build(&fingerprint).map_err(|fault| format!("its collider {fault}"))?;
        let (handle, collider) = self.world.insert(
            RigidBodyBuilder::new(role.body_type()).pose(to_rapier(pose)).user_data(pack(id)),
            ColliderBuilder::new(shape)
                .position(body_from_shape)
                .user_data(pack(id))
                .active_events(ActiveEvents::COLLISION_EVENTS)
                .friction_combine_rule(CoefficientCombineRule::GeometricMean)
                .restitution_combine_rule(CoefficientCombineRule::Max),
        );
        self.statistics.bodies_built += 1;
        self.show_to_queries(collider);
        Ok(Body { handle, collider, role, fingerprint })
    }

    /// Gives a body the values of `role`. Velocities are only set where they differ from the `earlier` ones.
    fn tune(&mut self, Body { handle, collider, .. }: &Body, role: Role, earlier: Option<Role>) {
        let (body, collider) = (&mut self.world.bodies[*handle], &mut self.world.colliders[*collider]);
        let (Role::Body(RigidBody { layer, .. }) | Role::Character(CharacterController { layer, .. })) = role else {
            return collider.set_collision_groups(InteractionGroups::none());
        };
        let layer = usize::from(layer).min(self.layers.len() - 1);
        let groups = [1 << layer, self.layers[layer]].map(Group::from_bits_retain);
        collider.set_collision_groups(InteractionGroups::new(groups[0], groups[1], InteractionTestMode::And));

        // Characters are kinematic, and rapier pairs those with nothing but dynamic bodies unless it is asked to.
        let mut pairs = ActiveCollisionTypes::default();
        if !matches!(role, Role::Body(RigidBody { is_sensor: false, .. })) {
            pairs |= ActiveCollisionTypes::KINEMATIC_FIXED | ActiveCollisionTypes::KINEMATIC_KINEMATIC;
        }
        collider.set_active_collision_types(pairs);

        let Role::Body(values) = role else { return };
        collider.set_sensor(values.is_sensor);
        collider.set_friction(values.material.friction);
        collider.set_restitution(values.material.restitution);
        if values.mass > 0.0 {
            collider.set_mass(values.mass)
        } else {
            collider.set_density(values.material.density)
        }
        body.enable_ccd(values.motion_quality == MotionQuality::Continuous);
        body.set_gravity_scale(values.gravity_factor, true);
        body.set_linear_damping(values.linear_damping);
        body.set_angular_damping(values.angular_damping);
        let earlier = if let Some(Role::Body(earlier)) = earlier { Some(earlier) } else { None };
        if earlier.is_none_or(|earlier| earlier.linear_velocity != values.linear_velocity) {
            body.set_linvel(values.linear_velocity, true);
        }
        if earlier.is_none_or(|earlier| earlier.angular_velocity != values.angular_velocity) {
            body.set_angvel(values.angular_velocity, true);
        }
        body.wake_up(true);
    }

    /// Follows an entity that something else has moved. A kinematic body sweeps there, pushing what is in the way.
    fn place(&mut self, body: &Body, pose: WorldPose, is_stepping: bool) {
        if is_stepping && !body.role.is_simulated() && body.role.body_type().is_kinematic() {
            self.world.bodies[body.handle].set_next_kinematic_position(to_rapier(pose));
        } else {
            self.teleport(body.handle, body.collider, to_rapier(pose));
        }
    }

    pub(crate) fn teleport(&mut self, body: RigidBodyHandle, handle: ColliderHandle, pose: rapier3d::prelude::Pose) {
        self.world.bodies[body].set_position(pose, true);
        let collider = &mut self.world.colliders[handle];
        collider.set_position(collider.position_wrt_parent().map_or(pose, |body_from_shape| pose * *body_from_shape));
        self.show_to_queries(handle);
    }

    /// Queries would otherwise not find a collider in its new place until after the next step.
    fn show_to_queries(&mut self, handle: ColliderHandle) {
        let world = &mut self.world;
        let bounds = world.colliders[handle].compute_broad_phase_aabb(&world.integration_parameters, &world.bodies);
        world.broad_phase.set_aabb(&world.integration_parameters, handle, bounds);
    }

    fn destroy(&mut self, body: Body) {
        if self.statistics.steps > 0 {
            self.departed.insert(body.collider, Party::of(&self.world.colliders[body.collider]));
        }
        self.world.remove_body(body.handle);
    }
}
