//! The character controller.

use glam::Vec3;
use maquette_physics::GRAVITY;
use maquette_runtime::{CharacterMotion, Characters, Ground};
use maquette_scene::EntityId;
use maquette_scene::components::{CharacterController, Motion, Shape};

use crate::{CUBE, Level, assert_near, at};

/// The height of the capsule's centre when it stands on the floor, padding included.
const STANDING: f32 = 0.92;

impl Level {
    fn character(&mut self, set_up: impl FnOnce(&mut CharacterController)) -> EntityId {
        let id = self.shape("Walker", at(0.0, STANDING, 0.0), Shape::Capsule { radius: 0.4, half_height: 0.5 });
        let mut settings = CharacterController::default();
        set_up(&mut settings);
        self.scene.insert(id, settings).unwrap();
        id
    }

    fn motion(&mut self, id: EntityId) -> &mut CharacterMotion {
        self.runtime.get_mut::<Characters>().unwrap().get_mut(id)
    }

    fn walk(&mut self, id: EntityId, speed: f32, steps: usize) -> Vec3 {
        self.motion(id).desired_velocity = Vec3::X * speed;
        self.step(steps);
        self.position(id)
    }

    /// A ramp that rises along X from x = 2.
    fn ramp(&mut self, degrees: f32) {
        let (sin, cos) = degrees.to_radians().sin_cos();
        let centre = at(2.0 + 20.0 * cos + 0.5 * sin, 20.0 * sin - 0.5 * cos, 0.0);
        self.block(centre.with_rotation(Vec3::Z * degrees).with_scale(Vec3::new(40.0, 1.0, 10.0)));
    }
}

#[test]
fn it_falls_lands_walks_at_its_speed_and_stops_at_a_wall() {
    let mut level = Level::with_floor();
    level.block(at(8.5, 2.0, 0.0).with_scale(Vec3::new(1.0, 4.0, 10.0)));
    let id = level.character(|_| {});
    level.scene.set_transform(id, at(0.0, 9.0, 0.0)).unwrap();
    level.step(60);
    assert_near(level.position(id).y, 9.0 - GRAVITY / 2.0, 0.01);
    assert_eq!(level.motion(id).ground, Ground::InAir);
    level.step(60);
    assert_near(level.position(id).y, STANDING, 0.01);

    assert_near(level.walk(id, 5.0, 60).x, 5.0, 0.02);
    let motion = *level.motion(id);
    assert!(motion.ground == Ground::OnGround && motion.velocity.abs_diff_eq(Vec3::X * 5.0, 0.1), "{motion:?}");
    assert_near(level.walk(id, 5.0, 60).x, 8.0 - 0.42, 0.01);
    assert!(level.motion(id).velocity.length() < 0.1);
}

#[test]
fn a_jump_reaches_its_closed_form_height_and_only_starts_from_the_ground() {
    for (jump_speed, gravity_factor) in [(6.0, 1.0), (3.0, 0.5)] {
        let mut level = Level::with_floor();
        let id =
            level.character(|settings| (settings.jump_speed, settings.gravity_factor) = (jump_speed, gravity_factor));
        level.step(5);
        let heights = (0..120).map(|step| {
            level.motion(id).jump_queued = step < 30;
            level.step(1);
            level.position(id).y - STANDING
        });
        assert_near(heights.fold(0.0, f32::max), jump_speed * jump_speed / (2.0 * GRAVITY * gravity_factor), 0.02);
        assert_eq!(level.motion(id).ground, Ground::OnGround);
    }
}

#[test]
fn it_climbs_and_stands_on_slopes_up_to_its_limit_and_no_others() {
    for (limit, slope) in [(45.0, 20.0), (45.0, 42.0), (45.0, 48.0), (45.0, 70.0), (20.0, 25.0), (60.0, 55.0)] {
        let mut level = Level::with_floor();
        level.ramp(slope);
        let id = level.character(|settings| settings.max_slope_angle = limit);
        let reached = level.walk(id, 5.0, 180);
        assert_eq!(reached.y > 2.5, slope < limit, "{reached} on {slope}° with a limit of {limit}°");
        assert!(slope < limit || reached.y < STANDING + 0.4, "{reached} on {slope}°");
        assert!(slope > limit || level.walk(id, 0.0, 60).abs_diff_eq(reached, 0.03), "it slid on {slope}°");
    }
}

#[test]
fn it_slides_down_a_slope_beyond_its_limit() {
    let mut level = Level::with_floor();
    level.ramp(60.0);
    let id = level.character(|_| {});
    level.scene.set_transform(id, at(5.0, 7.0, 0.0)).unwrap();
    level.step(40);
    assert_eq!(level.motion(id).ground, Ground::OnSteepGround);
    level.step(120);
    assert_near(level.position(id).y, STANDING, 0.05);
}

#[test]
fn it_walks_up_stairs_no_higher_than_its_step_height() {
    for (step_height, rise, speed) in [(0.35, 0.2, 5.0), (0.35, 0.3, 1.5), (0.35, 0.6, 5.0), (0.7, 0.6, 5.0)] {
        let mut level = Level::with_floor();
        for stair in 1..=4 {
            level.block(
                at(21.0 + stair as f32 * 0.5, rise * (stair as f32 - 0.5), 0.0).with_scale(Vec3::new(40.0, rise, 4.0)),
            );
        }
        let id = level.character(|settings| settings.step_height = step_height);
        let expected = STANDING + if rise < step_height { 4.0 * rise } else { 0.0 };
        let reached = level.walk(id, speed, 200);
        assert!((reached.y - expected).abs() < 0.02, "{reached} on stairs of {rise} with {step_height}");
    }
}

#[test]
fn it_keeps_to_the_ground_down_any_slope_or_step_that_it_could_climb() {
    let steps_in_air = |step_height: f32, build: fn(&mut Level)| {
        let mut level = Level::with_floor();
        build(&mut level);
        let id = level.character(|it| (it.step_height, it.predictive_contact_distance) = (step_height, 0.0));
        level.scene.set_transform(id, at(6.0, 5.0, 0.0)).unwrap();
        level.step(90);
        (0..80).filter(|_| (level.walk(id, -5.0, 1), level.motion(id).ground).1 == Ground::InAir).count()
    };
    let ledge: fn(&mut Level) = |level| _ = level.block(at(7.0, 0.0, 0.0).with_scale(Vec3::new(8.0, 1.2, 4.0)));
    assert_eq!([steps_in_air(0.0, |level| level.ramp(35.0)), steps_in_air(0.7, ledge)], [0, 0]);
    assert!(steps_in_air(0.35, ledge) > 5);
}

#[test]
fn it_gives_way_to_a_moving_wall_that_is_within_its_predictive_contact_distance() {
    let least_gap = |distance: f32| {
        let mut level = Level::with_floor();
        let wall = level.body(at(-2.0, 1.0, 0.0).with_scale(Vec3::new(1.0, 2.0, 4.0)), CUBE, |body| {
            (body.motion, body.linear_velocity) = (Motion::Kinematic, Vec3::X * 4.5)
        });
        let id = level.character(|settings| settings.predictive_contact_distance = distance);
        let gaps = (0..60).map(|_| (level.step(1), level.position(id).x - level.position(wall).x - 0.9).1);
        gaps.fold(f32::MAX, f32::min)
    };
    assert_near(least_gap(0.1), 0.02, 0.003);
    assert!(least_gap(0.0) < -0.01, "{}", least_gap(0.0));
}

#[test]
fn it_pushes_what_its_strength_can_move() {
    let pushed = |crate_mass: f32, strength: f32| {
        let mut level = Level::with_floor();
        let load = level.body(at(2.0, 0.5, 0.0), CUBE, |body| body.mass = crate_mass);
        let id = level.character(|settings| settings.max_strength = strength);
        level.walk(id, 2.0, 180);
        level.position(load).x - 2.0
    };
    // Friction holds 4.9 N for each kilogram.
    let distances = [pushed(10.0, 100.0), pushed(40.0, 100.0), pushed(40.0, 1000.0)];
    assert!(distances[0] > 2.0 && distances[1] < 0.1 && distances[2] > 2.0, "{distances:?}");
}

#[test]
fn its_weight_bears_on_what_it_stands_on() {
    let sunk = |mass: f32| {
        let mut level = Level::empty();
        let raft = level.body(at(0.0, -0.5, 0.0), CUBE, |body| (body.mass, body.gravity_factor) = (1000.0, 0.0));
        level.character(|settings| settings.mass = mass);
        level.step(30);
        -0.5 - level.position(raft).y
    };
    assert_near(sunk(100.0), GRAVITY * 0.1 * 0.25 / 2.0, 0.03);
    assert_near(sunk(0.0), 0.0, 1e-3);
}

#[test]
fn it_backs_out_of_an_overlap_at_its_recovery_speed_and_keeps_its_padding() {
    let heights = [1.0, 0.1].map(|speed| {
        let mut level = Level::with_floor();
        let id = level.character(|settings| (settings.penetration_recovery_speed, settings.padding) = (speed, 0.1));
        level.scene.set_transform(id, at(0.0, 0.7, 0.0)).unwrap();
        level.step(2);
        level.position(id).y
    });
    assert_near(heights[0], 1.0, 0.01);
    assert!((0.72..0.8).contains(&heights[1]), "{heights:?}");
}

#[test]
fn it_trips_triggers_passes_other_layers_and_rides_platforms() {
    let mut level = Level::with_floor();
    let trigger = level.body(at(2.0, 1.0, 0.0), CUBE, |body| (body.motion, body.is_sensor) = (Motion::Static, true));
    level.body(at(4.0, 1.0, 0.0), CUBE, |body| (body.motion, body.layer) = (Motion::Static, 5));
    let id = level.character(|settings| settings.layer = 4);
    assert_near(level.walk(id, 6.0, 60).x, 6.0, 0.05);
    let tripped: Vec<_> = level
        .contacts
        .iter()
        .filter(|contact| contact.is_trigger)
        .map(|contact| (contact.entities, contact.began))
        .collect();
    assert_eq!(tripped, [([trigger, id], true), ([trigger, id], false)]);

    let mut level = Level::empty();
    let deck = at(0.0, -0.5, 0.0).with_scale(Vec3::new(4.0, 1.0, 4.0));
    level.body(deck, CUBE, |body| (body.motion, body.linear_velocity) = (Motion::Kinematic, Vec3::new(1.0, 0.5, 0.0)));
    let id = level.character(|_| {});
    let carried = level.walk(id, 0.0, 120);
    assert!(carried.abs_diff_eq(Vec3::new(2.0, STANDING + 1.0, 0.0), 0.1), "{carried}");
}

#[test]
fn it_keeps_its_speed_in_every_step_on_a_wide_floor_and_along_a_wall() {
    let mut level = Level::with_floor();
    level.block(at(0.0, 2.0, -1.5).with_scale(Vec3::new(180.0, 4.0, 1.0)));
    let id = level.character(|_| {});
    level.motion(id).desired_velocity = Vec3::new(4.0, 0.0, -3.0);
    for step in 0..900 {
        level.step(1);
        let motion = *level.motion(id);
        assert!(
            motion.ground == Ground::OnGround && (motion.velocity.x - 4.0).abs() < 0.2,
            "{motion:?} in step {step}"
        );
    }
    assert!(level.position(id).abs_diff_eq(Vec3::new(60.0, STANDING, -0.58), 0.05), "{}", level.position(id));
}

#[test]
fn it_rides_a_platform_that_is_moved_by_its_transform() {
    let mut level = Level::empty();
    let deck = |seconds: f32| at(seconds, -0.5 - seconds, 0.0).with_scale(Vec3::new(4.0, 1.0, 4.0));
    let lift = level.body(deck(0.0), CUBE, |body| body.motion = Motion::Kinematic);
    let id = level.character(|_| {});
    for step in 0..=120 {
        level.scene.set_transform(lift, deck(step as f32 / 60.0)).unwrap();
        level.step(1);
        assert_eq!(level.motion(id).ground, Ground::OnGround);
    }
    assert!(level.position(id).abs_diff_eq(Vec3::new(2.0, STANDING - 2.0, 0.0), 0.02), "{}", level.position(id));
}

#[test]
fn it_walks_over_a_floor_of_triangles_and_stops_in_a_corner() {
    let mut level = Level::empty();
    let tiles = Shape::Mesh { mesh: Some(maquette_assets::Primitive::Plane.id()) };
    for index in 0..8 {
        level.body(at(index as f32 * 2.0, 0.0, 0.0).with_scale(Vec3::new(2.0, 1.0, 8.0)), tiles, |body| {
            body.motion = Motion::Static
        });
    }
    for yaw in [-30.0, 30.0] {
        level.block(at(12.0, 1.0, 0.0).with_rotation(Vec3::Y * yaw).with_scale(Vec3::new(8.0, 2.0, 0.2)));
    }
    let id = level.character(|_| {});
    assert_near(level.walk(id, 5.0, 60).x, 5.0, 0.02);
    let cornered = level.walk(id, 5.0, 120);
    assert!(cornered.abs_diff_eq(Vec3::new(12.0 - 0.52 * 2.0, STANDING, 0.0), 0.02), "{cornered}");
    assert!(level.walk(id, 5.0, 30).abs_diff_eq(cornered, 0.005));
}

#[test]
fn it_stands_at_its_padding_wherever_it_walks_on_a_wide_floor() {
    let mut level = Level::with_floor();
    let id = level.character(|_| {});
    for step in 0..300 {
        level.motion(id).desired_velocity = glam::Quat::from_rotation_y(step as f32 * 0.02) * Vec3::X * 5.0;
        level.step(1);
        assert_near(level.position(id).y, STANDING, 1e-3);
    }
}
