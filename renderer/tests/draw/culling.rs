//! Occlusion culling and sifting: they draw less, and change nothing.

use std::f32::consts::TAU;

use glam::{Affine3A, EulerRot, Quat, Vec3};
use maquette_assets::{AlphaMode, Material, Primitive};
use maquette_renderer::Options;
use maquette_snapshot::{Icon, Quality, Shape, Sky, ViewMode};

use crate::studio::*;

fn with_levers(occlusion: bool, sifting: bool) -> Studio {
    let mut options = Options::default();
    (options.culling.occlusion, options.culling.sifting, options.culling.least_triangles) = (occlusion, sifting, 0);
    let mut studio = Studio::with(options);
    studio.resize(200, 150);
    studio.shading().mode = ViewMode::Ids;
    studio
}

fn point(random: &mut fastrand::Rng) -> Vec3 {
    Vec3::new(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0
}

/// A cloud of things of all sizes and kinds: mirrored, flat, two-sided, masked, blended, and icons.
fn add_clutter(studio: &mut Studio, center: Vec3) {
    let mut random = fastrand::Rng::with_seed(8);
    let plain = lit([0.8, 0.5, 0.3], 0.0, 0.7);
    let two_sided = Material { double_sided: true, ..plain.clone() };
    let masked =
        Material { alpha_mode: AlphaMode::Mask, base_color_texture: Some(studio.half_masked()), ..two_sided.clone() };
    let glass = Material { alpha_mode: AlphaMode::Blend, base_color: [0.2, 0.4, 1.0, 0.3], ..plain.clone() };
    let kinds = [
        (Primitive::Cube, plain.clone(), 2500),
        (Primitive::Sphere, plain.clone(), 40),
        (Primitive::Plane, plain, 500),
        (Primitive::Plane, two_sided, 500),
        (Primitive::Plane, masked, 500),
        (Primitive::Plane, glass, 100),
    ];
    for (primitive, material, count) in kinds {
        let shape = shape(primitive.id(), studio.asset(material));
        for index in 0..count {
            let size = if index < 4 { 25.0 } else { 2.0 };
            let Vec3 { x, y, z } = point(&mut random) * TAU;
            let (scale, turn) = (point(&mut random) * size, Quat::from_euler(EulerRot::XYZ, x, y, z));
            let position = center + point(&mut random) * 20.0;
            studio.add_shape(shape, Affine3A::from_scale_rotation_translation(scale, turn, position));
        }
    }
    for _ in 0..6 {
        studio.add_shape(Shape::Icon(Icon::Empty), Affine3A::from_translation(center + point(&mut random) * 20.0));
    }
}

/// Looks at the clutter from within, from near by and from afar.
fn tour(studio: &mut Studio, center: Vec3, views: u32) -> Vec<Shot> {
    let mut random = fastrand::Rng::with_seed(9);
    Vec::from_iter((0..views).map(|view| {
        let distance = [60.0, 8.0, 30.0, 200.0][view as usize % 4];
        let projection = if view % 3 == 2 { orthographic(distance) } else { perspective() };
        studio.look(center + point(&mut random).normalize() * distance, center, projection);
        studio.shoot()
    }))
}

fn differences(a: &Shot, b: &Shot, tolerance: u8) -> usize {
    let differs = |(a, b): &([u8; 3], [u8; 3])| a.iter().zip(b).any(|(a, &b)| a.abs_diff(b) > tolerance);
    a.pixels().zip(b.pixels()).filter(differs).count()
}

#[test]
fn the_same_instance_shows_at_every_pixel_with_each_lever_on_and_off() {
    let center = Vec3::new(3000.0, 0.0, -500.0);
    let tour_with = |occlusion, sifting| {
        let mut studio = with_levers(occlusion, sifting);
        add_clutter(&mut studio, center);
        (tour(&mut studio, center, 12), studio.inspect(None).visible_triangles)
    };
    let (expected, all_triangles) = tour_with(false, false);
    for (occlusion, sifting) in [(true, false), (false, true), (true, true)] {
        let (shots, triangles) = tour_with(occlusion, sifting);
        let wrong = Vec::from_iter(shots.iter().zip(&expected).map(|(shot, plain)| differences(shot, plain, 0)));
        assert_eq!(wrong, [0; 12], "occlusion {occlusion}, sifting {sifting}");
        assert!(!sifting || triangles < all_triangles / 4, "{triangles} of {all_triangles}");
    }
}

#[test]
fn anti_aliasing_and_shadows_look_the_same_with_the_levers_on() {
    let [plain, culled] = [false, true].map(|is_on| {
        let mut studio = with_levers(is_on, is_on);
        let mut quality = Quality::BEST;
        (quality.ambient_occlusion, quality.shadow_resolution) = (false, 256);
        let shading = studio.shading();
        (shading.mode, shading.sky, shading.quality) = (ViewMode::Lit, Sky::default(), Some(quality));
        studio.lights = vec![sun(Vec3::new(0.3, -1.0, 0.2), 3.0, true)];
        add_clutter(&mut studio, Vec3::ZERO);
        tour(&mut studio, Vec3::ZERO, 3)
    });
    assert_eq!(Vec::from_iter(plain.iter().zip(&culled).map(|(a, b)| differences(a, b, 2))), [0; 3]);
}

#[test]
fn what_a_wall_hides_is_not_drawn_and_shows_in_the_very_frame_that_the_wall_goes() {
    let mut studio = with_levers(true, false);
    studio.shading().mode = ViewMode::Lit;
    let wall = studio.add(Primitive::Plane.id(), unlit(1.0, 0.0, 0.0), at(0.0, 0.0, 2.0) * upright(20.0));
    let cube = shape(Primitive::Cube.id(), studio.asset(unlit(0.0, 1.0, 0.0)));
    (0..50).for_each(|index| _ = studio.add_shape(cube, at(0.0, 0.0, -2.0 * index as f32)));
    assert_eq!(studio.inspect(None).visible_instances, 1);
    assert_eq!(studio.shoot().at(0.0, 0.0, 0.0), RED);
    studio.set(wall, None);
    assert_eq!(studio.shoot().at(0.0, 0.0, 0.0), GREEN);
}

#[test]
fn triangles_that_outgrow_their_room_are_all_drawn() {
    let [plain, sifted] = [false, true].map(|sifting| {
        let mut studio = with_levers(false, sifting);
        studio.resize(16, 12);
        let material = studio.asset(unlit(1.0, 1.0, 1.0));
        // The spheres are out of view, but their many triangles claim nearly all the room.
        (0..50).for_each(|_| _ = studio.add_shape(shape(Primitive::Sphere.id(), material), at(100.0, 0.0, 0.0)));
        for index in 0..12 {
            let place = at((index % 4) as f32 * 2.0 - 3.0, (index / 4) as f32 * 2.0 - 2.0, 0.0);
            studio.add_shape(shape(Primitive::Cube.id(), material), place);
        }
        (studio.shoot(), studio.inspect(None).visible_triangles)
    });
    assert_eq!((differences(&plain.0, &sifted.0, 0), sifted.1), (0, 12 * 12));
}
