//! Makes, tunes and moves rapier's bodies.

use glam::Vec3;
use maquette_runtime::{STEP, WorldPose};
use maquette_scene::components::{CharacterController, Collider, Motion, MotionQuality, RigidBody, Shape};
use maquette_scene::{EntityId, Scene, SceneRead};
use rapier3d::prelude::{Pose, RigidBodyActivation, RigidBodyBuilder, RigidBodyHandle, RigidBodyType};

use crate::Physics;
use crate::geometry::{is_within_bounds, to_rapier};
use crate::membership::{Owners, body_of, child_colliders, heads_a_body, is_lone_brush, pack};

/// In metres a second. Some limit must keep a runaway body's sweep within the level.
pub(crate) const MAX_SPEED: f32 = 100_000.0;
/// The spin that rapier holds a body to, so that a thin one can't turn through a wall, in radians a second.
const SAFE_SPIN: f32 = std::f32::consts::FRAC_PI_4 / STEP;
/// Beyond this many radians a second, rapier turns a body over 5% less than its spin says.
const MAX_TRUE_SPIN: f32 = 200.0;
/// Even a weightless body falls asleep at twice this many metres a second.
const LEAST_SLEEP_THRESHOLD: f32 = 1e-4;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum PhysicsRole {
    Body(RigidBody),
    Character(CharacterController),
    /// A collider by itself. It meets nothing, and is built only so that its wireframe can be drawn.
    Outline,
}

impl PhysicsRole {
    pub fn body_type(&self) -> RigidBodyType {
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

    /// Where the scene has the body of an entity in this role.
    pub fn pose(&self, scene: &Scene, id: EntityId) -> WorldPose {
        // An animation moves an entity's matrix and leaves its transform alone.
        if self.is_simulated() { WorldPose::of(scene, id) } else { WorldPose::of_matrix(scene.world(id)) }
    }

    /// What it asks for and can't have, as the rest of a sentence that starts with the entity's name.
    pub fn excess(&self) -> Option<&'static str> {
        match self {
            Self::Body(body) if body.motion == Motion::Static => None,
            Self::Body(body) if body.linear_velocity.length() > MAX_SPEED => Some("is held to a speed of 100 km/s"),
            Self::Body(body) if body.angular_velocity.length() > MAX_TRUE_SPIN => {
                Some("spins at over 200 rad/s, so it turns more slowly than asked")
            }
            _ => None,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct SimulatedBody {
    pub handle: RigidBodyHandle,
    pub role: PhysicsRole,
}

/// The body that an entity heads; none if it is only a collider of another's.
pub(crate) fn role_of(scene: &Scene, id: EntityId) -> Result<Option<PhysicsRole>, &'static str> {
    if let Some(&character) = scene.get::<CharacterController>(id) {
        return match scene.get::<Collider>(id) {
            Some(Collider { shape: Shape::Capsule { .. }, .. }) => Ok(Some(PhysicsRole::Character(character))),
            _ => Err("a character needs a capsule collider"),
        };
    }
    if let Some(&body) = scene.get::<RigidBody>(id) {
        return Ok(Some(PhysicsRole::Body(body)));
    }
    if scene.has::<Collider>(id) && is_lone_brush(scene, id) {
        let mut body = RigidBody::default();
        body.motion = Motion::Static;
        return Ok(Some(PhysicsRole::Body(body)));
    }
    let is_alone = scene.has::<Collider>(id) && body_of(scene, id).is_none();
    Ok(is_alone.then_some(PhysicsRole::Outline))
}

impl Physics {
    /// Gives a tracked entity the body that it should head, if any, and returns the head of the one that it is part of.
    pub(crate) fn sync_body(&mut self, scene: &Scene, id: EntityId, is_stepping: bool) -> EntityId {
        let tracked = self.tracker.get_mut(id).expect("it is tracked");
        let was_moved = tracked.seen_world != scene.world(id);
        let head = body_of(scene, id).unwrap_or(id);
        let old_head = std::mem::replace(&mut tracked.head, head);
        tracked.was_head = heads_a_body(scene, id);
        tracked.seen_world = scene.world(id);
        tracked.was_active = scene.inherited_flags(id).active;

        let wanted = match role_of(scene, id) {
            _ if !tracked.was_active && !self.builds_hidden => Ok(None),
            Ok(_) if !is_within_bounds(scene.world(id)) => Err("it is more than 1,000 km from the origin"),
            role => role,
        };
        tracked.body_fault = wanted.err();
        let role = wanted.unwrap_or(None);
        let kind = |role: PhysicsRole| (role.body_type(), role.is_simulated());
        let kept = tracked.body.take_if(|body| role.map(kind) == Some(kind(body.role)));
        if let Some(outdated) = tracked.body.take() {
            self.remove_body(outdated);
        }
        if old_head != head {
            self.tracker.news.extend([id, old_head, head].map(EntityId::slot));
        }
        let Some(role) = role else { return head };

        let pose = to_rapier(role.pose(scene, id));
        let handle = match kept {
            Some(kept) => kept.handle,
            None => self.world.insert_body(RigidBodyBuilder::new(role.body_type()).pose(pose).user_data(pack(id))),
        };
        let body = SimulatedBody { handle, role };
        if was_moved && kept.is_some() {
            self.place(body, pose, is_stepping);
        }
        let earlier = kept.map(|kept| kept.role);
        if earlier != Some(role) || self.layers_changed {
            self.tune_body(body, earlier);
        }
        if let PhysicsRole::Character(_) = role {
            self.characters.entry(id).or_default();
        }
        self.tracker.get_mut(id).expect("it is tracked").body = Some(body);
        head
    }

    /// Gives a body the values of its role. Velocities are only set where they differ from the `earlier` ones.
    fn tune_body(&mut self, SimulatedBody { handle, role }: SimulatedBody, earlier: Option<PhysicsRole>) {
        let PhysicsRole::Body(values) = role else { return };
        let body = &mut self.world.bodies[handle];
        body.enable_ccd(values.motion_quality == MotionQuality::Continuous);
        body.set_gravity_scale(values.gravity_factor, true);
        // Rapier would damp a kinematic body too, and a platform would run down.
        if values.motion == Motion::Dynamic {
            body.set_linear_damping(values.linear_damping);
            body.set_angular_damping(values.angular_damping);
            body.activation_mut().normalized_linear_threshold = sleep_threshold(&values);
        }
        let earlier = if let Some(PhysicsRole::Body(earlier)) = earlier { Some(earlier) } else { None };
        if earlier.is_none_or(|earlier| earlier.linear_velocity != values.linear_velocity) {
            body.set_linvel(values.linear_velocity, true);
        }
        if earlier.is_none_or(|earlier| earlier.angular_velocity != values.angular_velocity) {
            body.set_angvel(values.angular_velocity, true);
        }
        body.wake_up(true);
    }

    /// Sets what depends on all the colliders of a body, or takes the body away if they can't make one.
    pub(crate) fn complete_body(&mut self, scene: &Scene, head: EntityId) {
        let Some(body) = self.tracker.body(head) else { return };
        let fault = if self.world.bodies[body.handle].colliders().is_empty() {
            // Where there are colliders, each says for itself what is wrong with it.
            let counts = |id| self.builds_hidden || scene.inherited_flags(id).active;
            let has_collider = scene.has::<Collider>(head) || child_colliders(scene, head).into_iter().any(counts);
            (!has_collider).then_some("its rigid body needs a collider")
        } else if self.weigh(body) {
            return;
        } else {
            Some("a dynamic body needs a volume, and a mass or a density")
        };
        self.remove_body(body);
        let tracked = self.tracker.get_mut(head).expect("it had a body");
        tracked.body = None;
        tracked.body_fault = fault;
    }

    /// Spreads a body's mass over its colliders, and says whether it has the mass that it needs.
    fn weigh(&mut self, SimulatedBody { handle, role }: SimulatedBody) -> bool {
        // The rest stay massless, which spares measuring every triangle of the level.
        let (PhysicsRole::Body(values), true) = (role, role.is_simulated()) else { return true };
        let colliders = &mut self.world.colliders;
        let body = &mut self.world.bodies[handle];

        let mut density = values.material.density;
        if body.is_dynamic() {
            let volume: f32 = body.colliders().iter().map(|&collider| colliders[collider].volume()).sum();
            if values.mass > 0.0 {
                density = values.mass / volume;
            }
            if !(volume > 1e-15 && (density * volume).is_normal()) {
                return false;
            }
        }
        for &collider in body.colliders() {
            colliders[collider].set_density(density);
        }
        // Or an impulse before the next step would meet the mass that the body had before.
        body.recompute_mass_properties_from_colliders(colliders);

        // A small ball must spin fast to roll at all, and no turn takes it through anything.
        let is_round = body.colliders().iter().all(|&collider| colliders[collider].shape().as_ball().is_some());
        body.set_allow_fast_rotation(is_round || values.angular_velocity.length() > SAFE_SPIN);
        true
    }

    /// Follows an entity that something else has moved. A kinematic body sweeps there, pushing what is in the way.
    fn place(&mut self, body: SimulatedBody, pose: Pose, is_stepping: bool) {
        if is_stepping && !body.role.is_simulated() && body.role.body_type().is_kinematic() {
            self.world.bodies[body.handle].set_next_kinematic_position(pose);
        } else {
            self.teleport(body.handle, pose);
        }
    }

    pub(crate) fn teleport(&mut self, body: RigidBodyHandle, pose: Pose) {
        self.world.bodies[body].set_position(pose, true);
        for collider in self.world.bodies[body].colliders().to_vec() {
            self.follow_body(collider);
        }
    }

    /// Its colliders go with it.
    pub(crate) fn remove_body(&mut self, body: SimulatedBody) {
        for &handle in self.world.bodies[body.handle].colliders() {
            self.seams.note(handle);
            if let Some(tracked) = self.tracker.get_mut(Owners::of(&self.world.colliders[handle]).collider) {
                tracked.piece = None;
            }
        }
        self.world.remove_body(body.handle);
    }
}

/// Rapier puts a body to sleep once it has moved at less than twice this for half a second. Its own threshold takes
/// that to mean at rest, which holds only for a body that full gravity would have sped up by then.
fn sleep_threshold(body: &RigidBody) -> f32 {
    /// With more damping than this, a body falls at under half a metre a second.
    const HEAVY_DAMPING: f32 = 20.0;
    let pull = body.gravity_factor.abs() * (HEAVY_DAMPING / body.linear_damping).min(1.0);
    let mut threshold = RigidBodyActivation::default_normalized_linear_threshold() * pull.min(1.0);
    if body.linear_velocity != Vec3::ZERO {
        // It was asked to move this slowly.
        threshold = threshold.min(body.linear_velocity.length() / 8.0);
    }
    threshold.max(LEAST_SLEEP_THRESHOLD)
}
