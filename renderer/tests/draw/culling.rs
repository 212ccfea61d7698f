//! Occlusion culling and the compute rasteriser: they draw less, and change nothing but the rounding at an edge.

use std::f32::consts::TAU;

use glam::{Affine3A, EulerRot, Quat, Vec3};
use maquette_assets::{AlphaMode, ColorSpace, Material, Primitive, Sampler};
use maquette_renderer::Options;
use maquette_snapshot::{Icon, LightKind, Quality, Shape, Sky, ViewMode};
use maquette_viewport::Camera;

use crate::studio::*;

pub fn with_levers(occlusion: bool, sifting: bool) -> Studio {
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

pub fn differences(a: &Shot, b: &Shot, tolerance: u8) -> usize {
    let differs = |(a, b): &([u8; 3], [u8; 3])| a.iter().zip(b).any(|(a, &b)| a.abs_diff(b) > tolerance);
    a.pixels().zip(b.pixels()).filter(differs).count()
}

#[test]
fn the_same_instance_shows_at_every_pixel_with_each_lever_on_and_off() {
    let center = Vec3::new(3000.0, 0.0, -500.0);
    let tour_with = |occlusion, sifting| {
        let mut studio = with_levers(occlusion, sifting);
        add_clutter(&mut studio, center);
        (tour(&mut studio, center, 12), studio.passes().contains("rasterise: triangles"))
    };
    // A colour may round either way on its way to a half float.
    let wrong = |a: &[Shot], b: &[Shot]| Vec::from_iter(a.iter().zip(b).map(|(a, b)| differences(a, b, 1)));
    let [plain, occluded, computed, both] =
        [(false, false), (true, false), (false, true), (true, true)].map(|(occlusion, sifting)| {
            let (shots, is_computed) = tour_with(occlusion, sifting);
            assert_eq!(is_computed, sifting);
            shots
        });
    assert_eq!((wrong(&occluded, &plain), wrong(&both, &computed)), (vec![0; 12], vec![0; 12]));
    // A rasteriser moves each corner to a grid of 256 to the pixel, and compute shaders don't.
    let at_edges = wrong(&computed, &plain);
    assert!(at_edges.iter().all(|&count| count < 200 * 150 / 200), "{at_edges:?}");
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
    let wrong = Vec::from_iter(plain.iter().zip(&culled).map(|(a, b)| differences(a, b, 24)));
    assert!(wrong.iter().all(|&count| count < 200 * 150 / 50), "{wrong:?}");
}

#[test]
fn what_a_wall_hides_is_not_drawn_and_shows_in_the_very_frame_that_the_wall_goes() {
    for sifting in [false, true] {
        let mut studio = with_levers(true, sifting);
        studio.shading().mode = ViewMode::Lit;
        let wall = studio.add(Primitive::Plane.id(), unlit(1.0, 0.0, 0.0), at(0.0, 0.0, 2.0) * upright(20.0));
        let cube = shape(Primitive::Cube.id(), studio.asset(unlit(0.0, 1.0, 0.0)));
        (0..50).for_each(|index| _ = studio.add_shape(cube, at(0.0, 0.0, -2.0 * index as f32) * scaled(0.1, 0.1, 0.1)));
        assert_eq!(studio.inspect(None).visible_instances, 1);
        assert_eq!(studio.shoot().at(0.0, 0.0, 0.0), RED);
        studio.set(wall, None);
        assert_eq!(studio.shoot().at(0.0, 0.0, 0.0), GREEN);
    }
}

#[test]
fn no_sample_falls_between_the_computed_triangles_of_a_room_round_the_eye() {
    let mut studio = with_levers(false, true);
    let shading = studio.shading();
    (shading.mode, shading.sky, shading.quality) = (ViewMode::Lit, Sky::uniform(Vec3::ONE), Some(Quality::BEST));
    let black = Material { double_sided: true, ..unlit(0.0, 0.0, 0.0) };
    let room = studio.add(Primitive::Cube.id(), black.clone(), at(0.0, 0.0, 0.0));
    let material = studio.asset(black);
    let mut random = fastrand::Rng::with_seed(3);
    // Large, long and thin, and small triangles, many of which reach behind the eye.
    for (primitive, size) in [(Primitive::Cube, [9.0, 3.0, 900.0]), (Primitive::Sphere, [8.0, 300.0, 8.0])] {
        studio.set(room, Some((shape(primitive.id(), material), scaled(size[0], size[1], size[2]))));
        for _ in 0..8 {
            let eye = point(&mut random) * 0.5;
            let sideways = Vec3::new(point(&mut random).x, 0.2 * point(&mut random).y, 0.3);
            studio.look(eye, eye + sideways.normalize(), Camera::default().projection);
            assert!(studio.shoot().pixels().all(|pixel| pixel == BLACK), "{primitive:?} from {eye}");
        }
    }
}

#[test]
fn computed_surfaces_are_textured_bent_and_lit_as_drawn_ones_are() {
    let [drawn, computed] = [false, true].map(|sifting| {
        let mut studio = with_levers(false, sifting);
        (studio.shading().mode, studio.shading().sky) = (ViewMode::Lit, Sky::default());
        let checks = [[255, 40, 40, 255], [40, 255, 40, 255], [40, 40, 255, 255], [255; 4]];
        let bumps = [[200, 128, 220, 255], [128, 200, 220, 255], [60, 128, 220, 255], [128, 60, 220, 255]];
        let textured = Material {
            base_color_texture: Some(studio.texture(2, &checks, ColorSpace::Srgb, Sampler::default())),
            normal_texture: Some(studio.texture(2, &bumps, ColorSpace::Linear, Sampler::default())),
            ..lit([1.0; 3], 0.0, 0.6)
        };
        studio.add(Primitive::Sphere.id(), textured.clone(), at(-2.0, 0.0, 0.0) * scaled(3.0, 3.0, 3.0));
        studio.add(Primitive::Cube.id(), textured, at(2.0, 1.5, 0.0) * scaled(-2.0, 2.0, 2.0));
        studio.add(Primitive::Torus.id(), lit([0.9, 0.6, 0.2], 1.0, 0.4), at(2.0, -1.5, 0.0) * scaled(3.0, 3.0, 3.0));
        let lamp = light(LightKind::Point { range: 20.0 }, Vec3::new(0.0, 0.0, 4.0), Vec3::NEG_Z, 20.0);
        studio.lights = vec![sun(Vec3::new(0.3, -1.0, -0.4), 2.0, false), lamp];
        studio.look(Vec3::new(1.0, 3.0, 9.0), Vec3::ZERO, perspective());
        studio.shoot()
    });
    let wrong = differences(&drawn, &computed, 4);
    assert!(wrong < 200 * 150 / 200, "{wrong}");
}
