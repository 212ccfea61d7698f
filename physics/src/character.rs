//! Walks a capsule through the level, and lets it push, weigh on and ride other bodies.
//!
//! The capsule is put in its new place rather than driven there. A moving kinematic body would shove any mass aside; as
//! it is, the only force that a character exerts is the one worked out here.

use glam::Vec3;
use maquette_runtime::{CharacterMotion, Characters, Ground, STEP};
use maquette_scene::Scene;
use maquette_scene::components::CharacterController;
use rapier3d::prelude::{ColliderHandle, Pose, QueryFilter, RigidBody, RigidBodyHandle, RigidBodyType};

use crate::bodies::PhysicsRole;
use crate::geometry::MAX_METRES;
use crate::sweep::{GROUND_REACH, GroundContact, Obstacle, Sweep};
use crate::sync::{LOST, body_warning};
use crate::{GRAVITY, Physics};

/// What a character carries from step to step.
#[derive(Default)]
pub(crate) struct Walker {
    vertical_speed: f32,
}

impl Physics {
    pub(crate) fn move_characters(&mut self, scene: &Scene, motions: &mut Characters) {
        let mut characters = std::mem::take(&mut self.characters);
        characters.retain(|&id, walker| {
            let (Some(body), Some(capsule)) = (self.tracker.body(id), self.tracker.piece(id)) else { return false };
            let PhysicsRole::Character(settings) = body.role else { return false };
            let moved = self.walk(body.handle, capsule.handle, settings, walker, motions.get_mut(id));
            if moved.is_none() {
                self.warnings.push(body_warning(scene, id, LOST));
            }
            moved.is_some()
        });
        motions.retain(|id| characters.contains_key(&id));
        self.characters = characters;
    }

    /// One step of one character, unless it would go out of bounds.
    fn walk(
        &mut self,
        body: RigidBodyHandle,
        handle: ColliderHandle,
        settings: CharacterController,
        walker: &mut Walker,
        motion: &mut CharacterMotion,
    ) -> Option<()> {
        let collider = &self.world.colliders[handle];
        let filter = QueryFilter::new().exclude_sensors().exclude_rigid_body(body).groups(collider.collision_groups());
        let (queries, start) = (self.world.query_pipeline_with_filter(filter), *collider.position());
        let sweep = Sweep { queries, shape: collider.shape(), start, settings };
        let is_firm = |footing: &GroundContact| footing.ground == Ground::OnGround;

        let recovery = sweep.way_out(Vec3::ZERO) * settings.penetration_recovery_speed.min(1.0);
        let pull = GRAVITY * settings.gravity_factor * STEP;
        let mut floor =
            sweep.footing(recovery, GROUND_REACH).filter(|floor| is_firm(floor) && walker.vertical_speed <= 0.0);
        let wants_to_jump = std::mem::take(&mut motion.jump_queued);
        if floor.is_some() {
            walker.vertical_speed = if wants_to_jump { settings.jump_speed } else { 0.0 };
        }
        let (stride, rise) = (motion.desired_velocity.with_y(0.0) * STEP, (walker.vertical_speed - pull / 2.0) * STEP);
        if !(start.translation + stride.with_y(rise)).abs().cmplt(Vec3::splat(MAX_METRES)).all() {
            return None;
        }
        floor.take_if(|_| rise > 0.0);

        let mut obstacles = Vec::new();
        let mut at = sweep.walk(recovery, stride, floor, &mut obstacles);
        if recovery == Vec3::ZERO && settings.penetration_recovery_speed > 0.0 {
            // A cast that grazes a large shape can miss it.
            at = sweep.way_out(at);
        }
        let mut footing = floor.and_then(|floor| sweep.ground_to_keep(at, stride, floor));
        if footing.is_none() {
            let fallen = sweep.fall(at, rise);
            // Whatever stopped a rise or a fall took that speed away.
            let is_stopped = (fallen.y - at.y) * rise.signum() < rise.abs() * 0.02;
            walker.vertical_speed = if is_stopped { 0.0 } else { walker.vertical_speed - pull };
            (at, footing) = (fallen, sweep.footing(fallen, GROUND_REACH).filter(|_| rise <= 0.0));
        }
        if let Some(footing) = footing.filter(is_firm) {
            at += self.carriage(footing.collider, footing.point) - Vec3::Y * footing.drop;
        }
        at = sweep.give_way(at, |collider, point| self.carriage(collider, point));
        let at = Some(at).filter(|at| at.is_finite())?;
        motion.velocity = (at - recovery) / STEP;
        motion.ground = footing.map_or(Ground::InAir, |footing| footing.ground);

        self.push_bodies(&obstacles, motion.desired_velocity, &settings);
        if let Some(footing) = footing
            && let Some(body) = self.dynamic_body(footing.collider)
        {
            // More than the body can take in a step would shoot a light one out from underfoot.
            let weight = (settings.mass * pull).min(body.mass() * 0.5);
            body.apply_impulse_at_point(Vec3::NEG_Y * weight, footing.point, true);
        }
        if at != Vec3::ZERO {
            self.teleport(body, Pose::from_translation(at) * *self.world.bodies[body].position());
        }
        Some(())
    }

    /// How far a point of a collider will move in the coming step, if that is part of a kinematic body.
    fn carriage(&self, collider: ColliderHandle, point: Vec3) -> Vec3 {
        let Some(body) = self.world.colliders[collider].parent().map(|body| &self.world.bodies[body]) else {
            return Vec3::ZERO;
        };
        match body.body_type() {
            RigidBodyType::KinematicVelocityBased => body.velocity_at_point(point) * STEP,
            RigidBodyType::KinematicPositionBased if body.next_position() != body.position() => {
                body.next_position().transform_point(body.position().inverse_transform_point(point)) - point
            }
            _ => Vec3::ZERO,
        }
    }

    /// Brings what is in the way up to the character's speed, as far as its mass and its strength allow.
    fn push_bodies(&mut self, obstacles: &[Obstacle], velocity: Vec3, settings: &CharacterController) {
        let mut impulse_left = settings.max_strength * STEP;
        for &(collider, normal) in obstacles {
            let Some(body) = self.dynamic_body(collider) else { continue };
            let direction = -normal.with_y(0.0).normalize_or_zero();
            let closing_speed = (velocity - body.linvel()).dot(direction).max(0.0);
            let reduced_mass = body.mass() * settings.mass / (body.mass() + settings.mass).max(f32::MIN_POSITIVE);
            let impulse = (closing_speed * reduced_mass).min(impulse_left);
            impulse_left -= impulse;
            body.apply_impulse(direction * impulse, true);
        }
    }

    fn dynamic_body(&mut self, collider: ColliderHandle) -> Option<&mut RigidBody> {
        let body = self.world.colliders[collider].parent().filter(|&body| self.world.bodies[body].is_dynamic())?;
        Some(&mut self.world.bodies[body])
    }
}
