//! Walks a capsule through the level, with rapier's sweep-and-slide for slopes and steps.
//!
//! The capsule is put in its new place rather than driven there. A moving kinematic body would shove any mass aside; as
//! it is, the only force that a character exerts is the one worked out here.

use glam::Vec3;
use maquette_runtime::{CharacterMotion, Characters, Ground, STEP};
use maquette_scene::components::CharacterController;
use maquette_scene::{Scene, SceneRead};
use rapier3d::control::{CharacterAutostep, CharacterCollision, CharacterLength, KinematicCharacterController};
use rapier3d::parry::query::{self, ShapeCastOptions};
use rapier3d::prelude::{ColliderHandle, Pose, QueryFilter, QueryPipeline, Ray, RigidBodyHandle, Shape};

use crate::bodies::Role;
use crate::geometry::MAX_METRES;
use crate::{GRAVITY, Physics};

/// The sweep needs some gap to be stable, in metres.
const MIN_PADDING: f32 = 0.002;
/// How far beyond its padding the ground may be for a character to stand on it, in metres.
const GROUND_REACH: f32 = 0.03;
/// The narrowest tread that a character steps up onto, in metres.
const MIN_TREAD: f32 = 0.05;
/// So that a slope exactly at the limit can be walked, in radians.
const SLOPE_SLACK: f32 = 2e-3;

/// What a character carries from step to step.
#[derive(Default)]
pub(crate) struct Walker {
    vertical_speed: f32,
}

/// What is under a character's feet.
struct Footing {
    ground: Ground,
    collider: ColliderHandle,
    point: Vec3,
}

/// One character against everything that can block it.
struct Sweep<'a> {
    queries: QueryPipeline<'a>,
    shape: &'a dyn Shape,
    settings: CharacterController,
}

impl Physics {
    pub(crate) fn move_characters(&mut self, scene: &Scene, motions: &mut Characters) {
        let mut characters = std::mem::take(&mut self.characters);
        characters.retain(|&id, walker| {
            let Some(body) = self.bodies.of(id) else { return false };
            let Role::Character(settings) = body.role else { return false };
            let moved = self.walk(body.handle, body.collider, settings, walker, motions.get_mut(id));
            if moved.is_none() {
                self.warnings.push(format!("\"{}\" is no longer simulated: its motion is not finite", scene.name(id)));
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
        let sweep = Sweep { queries: self.world.query_pipeline_with_filter(filter), shape: collider.shape(), settings };

        let is_standing = motion.ground == Ground::OnGround;
        let wants_to_jump = std::mem::take(&mut motion.jump_queued);
        if is_standing {
            walker.vertical_speed = if wants_to_jump { settings.jump_speed } else { 0.0 };
        }
        let pull = GRAVITY * settings.gravity_factor * STEP;
        let wanted = motion.desired_velocity.with_y(walker.vertical_speed - pull / 2.0) * STEP;
        walker.vertical_speed -= pull;
        if !(collider.translation() + wanted).abs().cmplt(Vec3::splat(MAX_METRES)).all() {
            return None;
        }

        let recovery = sweep.way_out(collider.position()) * settings.penetration_recovery_speed.min(1.0);
        let start = Pose::from_translation(recovery) * *collider.position();
        let mut collisions = Vec::new();
        let controller = sweep.controller(is_standing);
        let moved =
            controller.move_shape(STEP, &sweep.queries, sweep.shape, &start, wanted, |hit| collisions.push(hit));
        let moved = Some(moved.translation).filter(|moved| moved.is_finite())?;
        let footing = sweep.footing(&(Pose::from_translation(moved) * start)).filter(|_| wanted.y <= 0.0);

        // Whatever stopped a rise or a fall took that speed away.
        if !collisions.is_empty() && moved.y.abs() < wanted.y.abs() / 2.0 {
            walker.vertical_speed = 0.0;
        }
        motion.velocity = moved / STEP;
        motion.ground = footing.as_ref().map_or(Ground::InAir, |footing| footing.ground);

        self.push_bodies(&collisions, motion.desired_velocity, &settings);
        if let Some(footing) = footing {
            self.weigh_on(&footing, settings.mass * pull);
        }
        if recovery + moved != Vec3::ZERO {
            self.teleport(body, handle, Pose::from_translation(recovery + moved) * *self.world.bodies[body].position());
        }
        Some(())
    }

    /// Brings what is in the way up to the character's speed, as far as its mass and its strength allow.
    fn push_bodies(&mut self, collisions: &[CharacterCollision], velocity: Vec3, settings: &CharacterController) {
        let mut impulse_left = settings.max_strength * STEP;
        for CharacterCollision { handle, hit, .. } in
            collisions.iter().filter(|collision| collision.hit.normal1.y.abs() < 0.7)
        {
            let Some(body) =
                self.world.colliders[*handle].parent().filter(|&body| self.world.bodies[body].is_dynamic())
            else {
                continue;
            };
            let body = &mut self.world.bodies[body];
            let direction = -hit.normal1.with_y(0.0).normalize_or_zero();
            let closing_speed = (velocity - body.linvel()).dot(direction).max(0.0);
            let reduced_mass = body.mass() * settings.mass / (body.mass() + settings.mass).max(f32::MIN_POSITIVE);
            let impulse = (closing_speed * reduced_mass).min(impulse_left);
            impulse_left -= impulse;
            body.apply_impulse(direction * impulse, true);
        }
    }

    fn weigh_on(&mut self, footing: &Footing, impulse: f32) {
        if let Some(body) =
            self.world.colliders[footing.collider].parent().filter(|&body| self.world.bodies[body].is_dynamic())
        {
            let body = &mut self.world.bodies[body];
            // More than the body can take in a step would shoot a light one out from underfoot.
            body.apply_impulse_at_point(Vec3::NEG_Y * impulse.min(body.mass() * 0.5), footing.point, true);
        }
    }
}

impl Sweep<'_> {
    fn padding(&self) -> f32 {
        self.settings.padding.max(MIN_PADDING)
    }

    fn max_slope(&self) -> f32 {
        self.settings.max_slope_angle.to_radians() + SLOPE_SLACK
    }

    fn controller(&self, is_standing: bool) -> KinematicCharacterController {
        let autostep = CharacterAutostep {
            max_height: CharacterLength::Absolute(self.settings.step_height),
            min_width: CharacterLength::Absolute(MIN_TREAD),
            include_dynamic_bodies: false,
        };
        KinematicCharacterController {
            offset: CharacterLength::Absolute(self.padding()),
            autostep: (is_standing && self.settings.step_height > 0.0).then_some(autostep),
            max_slope_climb_angle: self.max_slope(),
            min_slope_slide_angle: self.max_slope(),
            snap_to_ground: is_standing.then_some(CharacterLength::Absolute(self.settings.predictive_contact_distance)),
            ..KinematicCharacterController::default()
        }
    }

    /// The move that ends the character's overlaps.
    fn way_out(&self, pose: &Pose) -> Vec3 {
        self.queries.intersect_aabb_conservative(self.shape.compute_aabb(pose)).fold(Vec3::ZERO, |way, (_, other)| {
            let moved = Pose::from_translation(way) * *pose;
            match query::contact(&moved, self.shape, other.position(), other.shape(), 0.0) {
                Ok(Some(contact)) if contact.dist < 0.0 => way + contact.normal1 * (contact.dist - self.padding()),
                _ => way,
            }
        })
    }

    fn footing(&self, pose: &Pose) -> Option<Footing> {
        let options = ShapeCastOptions {
            max_time_of_impact: GROUND_REACH,
            target_distance: self.padding(),
            stop_at_penetration: false,
            compute_impact_geometry_on_penetration: true,
        };
        let (collider, hit) = self.queries.cast_shape(pose, Vec3::NEG_Y, self.shape, options)?;
        let is_walkable = |normal: Vec3| normal.y >= self.max_slope().cos();
        // On the edge of a step the contact is slanted, but the surface just beyond it is not.
        let beyond = hit.witness1 - hit.normal1.with_y(0.0).normalize_or_zero() * 0.01 + Vec3::Y * 0.1;
        let is_on_a_ledge = || {
            let surface = self.queries.cast_ray_and_get_normal(&Ray::new(beyond, Vec3::NEG_Y), 0.15, true);
            surface.is_some_and(|(_, surface)| surface.time_of_impact > 0.0 && is_walkable(surface.normal))
        };
        let ground = if is_walkable(hit.normal1) || is_on_a_ledge() { Ground::OnGround } else { Ground::OnSteepGround };
        (hit.normal1.y > 0.01).then_some(Footing { ground, collider, point: hit.witness1 })
    }
}
