//! Sky images against closed forms, on the rasteriser and in compute shaders.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Affine3A, Quat, UVec2, Vec3};
use maquette_assets::Primitive;
use maquette_snapshot::{SkyImage, ViewSnapshot};

use crate::studio::*;

/// An image of the radiance from each direction, laid out as Blender does.
fn image(width: u32, height: u32, radiance: impl Fn(Vec3) -> Vec3) -> Option<SkyImage> {
    let mut rgb = Vec::new();
    for row in 0..height {
        for column in 0..width {
            let (around, down) =
                (((column as f32 + 0.5) / width as f32 - 0.5) * TAU, (row as f32 + 0.5) / height as f32 * PI);
            let in_blender = Vec3::new(around.cos() * down.sin(), -around.sin() * down.sin(), down.cos());
            rgb.extend(radiance(Vec3::new(in_blender.x, in_blender.z, -in_blender.y)).to_array());
        }
    }
    SkyImage::new(UVec2::new(width, height), rgb)
}

/// Black but for one pixel, which gives `lux` to a surface that faces it. Also returns the direction towards it.
fn tiny_sun(column: usize, row: usize, lux: f32) -> (Option<SkyImage>, Vec3) {
    let (around, down) = (((column as f32 + 0.5) / 512.0 - 0.5) * TAU, (row as f32 + 0.5) / 256.0 * PI);
    let solid_angle = TAU / 512.0 * PI / 256.0 * down.sin();
    let mut rgb = vec![0.0; 512 * 256 * 3];
    rgb[(row * 512 + column) * 3..][..3].fill(lux / solid_angle);
    let direction = Vec3::new(around.cos() * down.sin(), down.cos(), around.sin() * down.sin());
    (SkyImage::new(UVec2::new(512, 256), rgb), direction)
}

fn look_along(studio: &mut Studio, direction: Vec3) -> [u8; 3] {
    studio.look(Vec3::ZERO, direction, perspective());
    studio.shoot()[[64, 48]]
}

/// Looks straight at a plane that faces along `normal`, and returns its light.
fn light_facing(studio: &mut Studio, slot: u32, material: maquette_assets::Material, normal: Vec3) -> f32 {
    let plane = shape(Primitive::Plane.id(), studio.asset(material));
    studio.set(slot, Some((plane, Affine3A::from_quat(Quat::from_rotation_arc(Vec3::Y, normal)))));
    studio.look(normal * 10.0, Vec3::ZERO, orthographic(6.0));
    studio.shoot().light_at(0.0, 0.0, 0.0)
}

#[test]
fn the_background_is_laid_out_as_in_blender_and_turns_anticlockwise() {
    let mut studio = Studio::new();
    studio.snapshot.atmosphere.sky_image = image(128, 64, |direction| direction * 0.4 + 0.5);
    // The seam is at −X.
    for direction in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z, Vec3::new(0.01, 1.0, 0.0), Vec3::new(0.01, -1.0, 0.0)]
    {
        let seen = look_along(&mut studio, direction).map(linear);
        assert!(Vec3::from(seen).abs_diff_eq(direction * 0.4 + 0.5, 0.02), "{seen:?} along {direction}");
    }
    let along_x = look_along(&mut studio, Vec3::X);
    studio.snapshot.atmosphere.sky_turn = FRAC_PI_2;
    assert_color(look_along(&mut studio, Vec3::NEG_Z), along_x);

    studio.snapshot.atmosphere.sky_image = None;
    assert_eq!(look_along(&mut studio, Vec3::X), BLACK);
}

#[test]
fn white_spheres_vanish_under_a_uniform_image_of_daylight() {
    for mut studio in Studio::on_both_paths() {
        studio.snapshot.atmosphere.sky_image = image(3, 1, |_| Vec3::splat(8192.0));
        (studio.shading().exposure, studio.shading().sky.intensity) = (-15.0, 2.0);
        for (y, metallic) in [(-2.0, 0.0), (0.0, 0.5), (2.0, 1.0)] {
            for (x, roughness) in [(-3.0, 0.0), (-1.0, 0.12), (1.0, 0.5), (3.0, 1.0)] {
                studio.add(
                    Primitive::Sphere.id(),
                    lit([1.0; 3], metallic, roughness),
                    at(x, y, 0.0) * scaled(1.8, 1.8, 1.8),
                );
            }
        }
        for pixel in studio.shoot().pixels() {
            assert_color(pixel, [188; 3]);
        }
    }
}

#[test]
fn a_matt_surface_gets_the_cosine_of_a_tiny_sun_wherever_that_is() {
    let mut studio = Studio::new();
    let slot = studio.add(Primitive::Plane.id(), unlit(0.0, 0.0, 0.0), at(0.0, 0.0, 0.0));
    studio.shading().exposure = -15.0;
    // In the open, on the seam, and at the pole, where its pixel has a hundred billion nits.
    for (column, row) in [(300, 90), (0, 128), (77, 0)] {
        let (image, to_sun) = tiny_sun(column, row, 0.8 * PI * 32_768.0);
        studio.snapshot.atmosphere.sky_image = image;
        for degrees in [10.0_f32, 60.0, 80.0, 100.0, 170.0] {
            let normal = Quat::from_axis_angle(to_sun.any_orthonormal_vector(), degrees.to_radians()) * to_sun;
            let seen = light_facing(&mut studio, slot, lit([1.0; 3], 0.0, 1.0), normal);
            let expected = 0.8 * degrees.to_radians().cos().max(0.0);
            assert!((seen - expected).abs() < 0.012, "{seen} is not {expected}, {degrees}° from row {row}");
        }
    }
}

#[test]
fn a_metal_reflects_a_tiny_sun_by_its_lobe() {
    // GGX's distribution times the cosine, for light that comes from this far off the normal.
    let lobe = |alpha: f32, angle: f32| {
        let cosine2 = (angle / 2.0).cos().powi(2);
        angle.cos() / (cosine2 * (alpha * alpha - 1.0) + 1.0).powi(2)
    };
    for mut studio in Studio::on_both_paths() {
        let slot = studio.add(Primitive::Plane.id(), unlit(0.0, 0.0, 0.0), at(0.0, 0.0, 0.0));
        let (image, to_sun) = tiny_sun(300, 90, 1.0);
        studio.snapshot.atmosphere.sky_image = image;
        for (roughness, angle) in [(0.25_f32, 0.0), (0.25, 0.3), (0.36, 0.1), (0.36, 0.7)] {
            let alpha = roughness * roughness;
            let ring = |step: u16| (f32::from(step) + 0.5) / 2000.0 * FRAC_PI_2;
            let whole: f32 = (0..2000).map(ring).map(|at| lobe(alpha, at) * TAU * at.sin() * FRAC_PI_2 / 2000.0).sum();
            studio.shading().sky.intensity = 0.5 * whole / lobe(alpha, angle);
            let normal = Quat::from_axis_angle(to_sun.any_orthonormal_vector(), angle) * to_sun;
            let seen = light_facing(&mut studio, slot, lit([1.0; 3], 1.0, roughness), normal);
            // Up to a fifth of the light bounces again, and leaves as from a matt surface.
            let with_matt = 0.4 + 0.2 * studio.shading().sky.intensity * angle.cos() / PI;
            let expected = with_matt.min(0.5) * 0.92..with_matt.max(0.5) * 1.08;
            assert!(expected.contains(&seen), "{seen} is not in {expected:?}: roughness {roughness}, {angle} radians");
        }
    }
}

#[test]
fn a_mirror_shows_the_image_sharply() {
    let mut studio = Studio::new();
    let slot = studio.add(Primitive::Plane.id(), unlit(0.0, 0.0, 0.0), at(0.0, 0.0, 0.0));
    studio.snapshot.atmosphere.sky_image =
        image(512, 256, |direction| Vec3::splat(if direction.y > 0.0 { 0.8 } else { 0.1 }));
    for (height, expected) in [(0.01, 0.8), (-0.01, 0.1)] {
        let normal = Vec3::new(1.0, height, 0.0).normalize();
        let seen = light_facing(&mut studio, slot, lit([1.0; 3], 1.0, 0.0), normal);
        assert!((seen - expected).abs() < 0.02, "{seen} is not {expected}");
    }
}

#[test]
fn an_image_that_is_too_wide_and_has_values_that_are_no_light_is_drawn_in_every_view() {
    let mut studio = Studio::new();
    let mut view = ViewSnapshot::default();
    (view.viewport, view.options) = (studio.snapshot.viewport, studio.snapshot.options);
    studio.snapshot.other_views.push(view);
    assert_eq!(studio.shoot_views()[1][[64, 48]], BLACK);

    studio.snapshot.atmosphere.sky_image = image(40_000, 2, |_| Vec3::new(f32::NAN, 0.5, -3.0));
    studio.look(Vec3::ZERO, Vec3::X, perspective());
    for shot in studio.shoot_views() {
        assert_color(shot[[64, 48]], [0, 188, 0]);
    }
    assert_eq!(studio.warnings, [""; 0]);
}
