//! Light against closed forms.

use std::f32::consts::PI;

use glam::Vec3;
use maquette_assets::Primitive;
use maquette_snapshot::{Light, LightKind, Sky};

use crate::studio::*;

/// What a fully rough white dielectric sends to an eye straight ahead, for each lux from straight ahead: 96% is
/// scattered evenly, and 4% goes into a lobe that is a quarter as bright.
const MATT: f32 = (0.96 + 0.04 / 4.0) / PI;

fn wall() -> Studio {
    let mut studio = Studio::new();
    studio.add(Primitive::Plane.id(), lit([1.0; 3], 0.0, 1.0), upright(400.0));
    studio
}

fn lamp(position: Vec3, intensity: f32, range: f32) -> Light {
    light(LightKind::Point { range }, position, Vec3::Y, intensity)
}

#[test]
fn white_spheres_vanish_in_a_white_furnace() {
    let mut studio = Studio::new();
    studio.shading().sky = Sky::uniform(Vec3::splat(0.5));
    for (y, metallic) in [(-2.0, 0.0), (0.0, 0.5), (2.0, 1.0)] {
        for (x, roughness) in [(-3.0, 0.0), (-1.0, 0.3), (1.0, 0.7), (3.0, 1.0)] {
            studio.add(
                Primitive::Sphere.id(),
                lit([1.0; 3], metallic, roughness),
                at(x, y, 0.0) * scaled(1.8, 1.8, 1.8),
            );
        }
    }
    studio.shoot().pixels().for_each(|pixel| assert_color(pixel, [188; 3]));

    studio.add(Primitive::Plane.id(), lit([0.5; 3], 1.0, 0.0), at(0.0, 0.0, 2.0) * upright(1.0));
    assert_near(studio.shoot().light_at(0.0, 0.0, 0.0), 0.25);
}

#[test]
fn a_mirror_shows_a_dark_sky_above_and_bright_ground_below() {
    let mut studio = Studio::new();
    studio.shading().sky = Sky::uniform(Vec3::ZERO);
    studio.shading().sky.ground = Vec3::Y;
    studio.add(Primitive::Sphere.id(), lit([1.0; 3], 1.0, 0.0), scaled(4.0, 4.0, 4.0));
    let shot = studio.shoot();
    assert!(shot.light_at(0.0, 1.0, 0.0) < 0.03 && shot.light_at(0.0, -1.0, 0.0) > 0.97);
}

#[test]
fn directional_lights_add_up_by_the_cosine() {
    let mut studio = wall();
    studio.lights = vec![sun(Vec3::NEG_Z, 1.0, false)];
    assert_near(studio.shoot().light_at(0.0, 0.0, 0.0), MATT);
    studio.lights.push(sun(Vec3::new(3_f32.sqrt(), 0.0, -1.0), 2.0, false));
    assert_near(studio.shoot().light_at(0.0, 0.0, 0.0), 2.0 * MATT);
}

#[test]
fn a_point_light_falls_with_the_square_of_distance_and_ends_at_its_range() {
    let mut studio = wall();
    for distance in [1.0, 2.0, 4.0] {
        studio.lights = vec![lamp(Vec3::Z * distance, 3.0, 100.0)];
        assert_near(studio.shoot().light_at(0.0, 0.0, 0.0), 3.0 * MATT / (distance * distance));
    }
    studio.lights = vec![lamp(Vec3::Z, 100.0, 2.0)];
    let shot = studio.shoot();
    assert!(shot.light_at(1.5, 0.0, 0.0) > 0.1);
    assert_eq!(shot.at(1.8, 0.0, 0.0), BLACK);
}

#[test]
fn a_spot_light_is_full_inside_its_inner_cone_and_dark_outside_its_outer() {
    let mut studio = wall();
    studio.lights = vec![lamp(Vec3::Z * 2.0, 8.0, 100.0)];
    let point = studio.shoot();
    let cone = LightKind::Spot { range: 100.0, inner_angle: 0.5_f32.atan(), outer_angle: 1_f32.atan() };
    studio.lights = vec![light(cone, Vec3::Z * 2.0, Vec3::NEG_Z, 8.0)];
    let spot = studio.shoot();
    assert_color(spot.at(0.9, 0.0, 0.0), point.at(0.9, 0.0, 0.0));
    assert!((0.1..0.6).contains(&(spot.light_at(1.5, 0.0, 0.0) / point.light_at(1.5, 0.0, 0.0))));
    assert_eq!(spot.at(2.1, 0.0, 0.0), BLACK);
}

#[test]
fn a_thousand_clustered_lights_give_what_a_plain_sum_gives() {
    const RANGE: f32 = 1.5;
    let (mut studio, mut random) = (wall(), fastrand::Rng::with_seed(3));
    let mut number = |most: f32| (random.f32() * 2.0 - 1.0) * most;
    let lamps = Vec::from_iter((0..1000).map(|_| lamp(Vec3::new(number(12.0), number(12.0), 0.9), 0.4, RANGE)));
    // Few lights get coarser clusters.
    for (projection, count) in [(perspective(), 1000), (orthographic(14.0), 1000), (perspective(), 200)] {
        studio.lights = lamps[..count].to_vec();
        studio.look(Vec3::new(5.0, 3.0, 14.0), Vec3::ZERO, projection);
        let shot = studio.shoot();
        for pixel in (0..128 * 96).step_by(37).map(|index| [index % 128, index / 128]) {
            let ray = studio.snapshot.viewport.ray(glam::UVec2::from(pixel).as_vec2() + 0.5);
            let point = ray.at(ray.hit_plane(Vec3::ZERO, Vec3::Z).unwrap());
            let lux = studio.lights.iter().map(|light| {
                let distance = light.position.distance(point);
                let window = (1.0 - (distance / RANGE).powi(4)).max(0.0).powi(2);
                light.intensity * window * light.position.z / distance.powi(3)
            });
            assert_near(shot.light_at(point.x, point.y, 0.0), (lux.sum::<f32>() * MATT).min(1.0));
        }
    }
}

#[test]
fn only_a_scene_with_no_light_at_all_gets_the_default_one() {
    let mut studio = wall();
    studio.lights.clear();
    assert!(studio.shoot().light_at(0.0, 0.0, 0.0) > 0.3);
    studio.lights.push(lamp(Vec3::Z * 50.0, 1.0, 1.0));
    assert_eq!(studio.shoot().at(0.0, 0.0, 0.0), BLACK);
}
