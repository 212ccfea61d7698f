//! Bloom moves light about, and makes none.

use glam::Vec3;
use maquette_assets::{Material, Primitive};
use maquette_snapshot::{Icon, Quality, Shape};

use crate::studio::*;

fn emitting(radiance: f32) -> Material {
    Material { emissive_color: [1.0; 3], emissive_strength: radiance, ..lit([0.0; 3], 1.0, 1.0) }
}

/// The light of the pixels that are not clipped, summed over square metres of the studio's view.
fn halo(shot: &Shot) -> f32 {
    let total: f32 = shot.pixels().filter(|pixel| pixel[1] < 255).map(|pixel| linear(pixel[1])).sum();
    total * (6.0 / shot.screenshot.extent[1] as f32).powi(2)
}

#[test]
fn all_the_light_that_a_lamp_loses_is_in_its_halo() {
    for mut studio in Studio::on_both_paths() {
        // One row of pixels, with 16 above white. All of that is spread, and none of the halo is bright enough to clip.
        let pixel = 6.0 / 768.0;
        studio.resize(96, 768);
        studio.add(Primitive::Cube.id(), emitting(17.0), at(0.0, pixel / 2.0, 0.0) * scaled(9.0, pixel, 1.0));
        studio.snapshot.atmosphere.bloom = 1.0;
        for quality in [Quality::FAST, Quality::BEST] {
            studio.shading().quality = Some(quality);
            // The lamp's own pixels hide a little of it.
            let share = halo(&studio.shoot()) / (16.0 * 96.0 * pixel * pixel);
            assert!((0.92..1.0).contains(&share), "{share}");
        }
    }
}

#[test]
fn a_bright_wall_is_as_bright_with_bloom() {
    let mut studio = Studio::new();
    studio.shading().tone_mapping = maquette_snapshot::ToneMapping::Filmic;
    studio.add(Primitive::Plane.id(), emitting(2.0), upright(400.0));
    let plain = studio.shoot()[[0, 0]];
    studio.snapshot.atmosphere.bloom = 0.7;
    for pixel in studio.shoot().pixels() {
        assert_color(pixel, plain);
    }
}

#[test]
fn the_glow_is_the_same_at_any_size() {
    let mut studio = Studio::new();
    studio.add(Primitive::Plane.id(), emitting(30.0), upright(0.5));
    studio.snapshot.atmosphere.bloom = 0.3;
    let [small, large] = [1, 9].map(|scale| {
        studio.resize(96 * scale, 72 * scale);
        let shot = studio.shoot();
        // The middles of pixels in both.
        [6.5, 10.5, 18.5].map(|pixels| shot.light_at(pixels / 12.0, 0.5 / 12.0, 0.0))
    });
    assert!(small[0] > small[1] && small[1] > small[2] && small[2] > 0.002, "{small:?}");
    for (small, large) in small.into_iter().zip(large) {
        assert!((small / large - 1.0).abs() < 0.1, "{small} and {large}");
    }
}

#[test]
fn the_glow_of_one_very_bright_pixel_is_steady_as_it_moves() {
    let mut studio = Studio::new();
    studio.resize(800, 600);
    studio.snapshot.atmosphere.bloom = 1.0;
    let slot = studio.add(Primitive::Plane.id(), emitting(0.0), upright(1.0));
    let mut halos = Vec::new();
    for (step, radiance) in [(0.5, 100.0), (1.5, 50_000.0), (2.5, 1000.0), (3.5, 100.0)] {
        let glint = shape(Primitive::Plane.id(), studio.asset(emitting(radiance)));
        studio.set(slot, Some((glint, at(step * 0.01, 0.005, 0.0) * upright(0.01))));
        halos.push(halo(&studio.shoot()));
    }
    assert!(halos.iter().all(|halo| (halo / halos[0] - 1.0).abs() < 0.05), "{halos:?}");
}

#[test]
fn icons_the_grid_and_white_do_not_glow_and_no_bloom_costs_no_pass() {
    let mut studio = Studio::new();
    studio.look(Vec3::new(2.0, 3.0, 6.0), Vec3::ZERO, perspective());
    studio.snapshot.options.grid = true;
    studio.add(Primitive::Cube.id(), unlit(1.0, 1.0, 1.0), at(2.0, 0.0, 0.0));
    studio.add_shape(Shape::Icon(Icon::Camera), at(-2.0, 0.0, 0.0));
    let plain = studio.shoot();
    assert!(!studio.passes().contains("bloom"));
    studio.snapshot.atmosphere.bloom = 1.0;
    assert!(studio.shoot().pixels().eq(plain.pixels()));
    assert!(studio.passes().contains("bloom"));
}
