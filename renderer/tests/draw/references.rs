//! Whole pictures against small reference images. Run with `MAQUETTE_BLESS=1` to write them anew, and look at them.

use std::path::Path;

use glam::{Affine3A, Vec3};
use maquette_assets::{AlphaMode, Material, Primitive};
use maquette_snapshot::{Icon, LightKind, Quality, Shading, Shape};

use crate::studio::*;

/// Drivers differ along edges and in rounding, so a few pixels may be far off and all of them a little.
#[track_caller]
fn assert_matches(name: &str, shot: &Shot) {
    let [width, height] = shot.screenshot.extent;
    let actual = image::RgbImage::from_vec(width, height, shot.pixels().flatten().collect()).unwrap();
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/draw/references/{name}.png"));
    if std::env::var_os("MAQUETTE_BLESS").is_some() {
        actual.save(&path).unwrap();
    }
    let expected = image::open(&path).unwrap().into_rgb8();
    assert_eq!(expected.dimensions(), actual.dimensions());
    let is_off = |(a, b): &(&image::Rgb<u8>, &image::Rgb<u8>)| a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > 12);
    let off = actual.pixels().zip(expected.pixels()).filter(is_off).count();
    if off * 100 > (width * height) as usize {
        let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.png"));
        actual.save(&kept).unwrap();
        panic!("{off} pixels of {} differ from {}", kept.display(), path.display());
    }
}

fn still_life() -> Studio {
    let mut studio = Studio::new();
    studio.resize(320, 180);
    studio.look(Vec3::new(3.2, 2.3, 6.2), Vec3::new(0.0, 0.6, 0.0), perspective());
    *studio.shading() = Shading::default();
    studio.shading().quality = Some(Quality::BEST);
    let glass = Material { base_color: [0.2, 0.7, 0.9, 0.4], alpha_mode: AlphaMode::Blend, ..lit([0.0; 3], 0.0, 0.1) };
    let leaning = at(-2.2, 0.6, 0.6) * Affine3A::from_rotation_x(1.0);
    for (primitive, material, place) in [
        (Primitive::Cube, lit([0.45; 3], 0.0, 0.9), at(0.0, -0.05, 0.0) * scaled(7.0, 0.1, 5.0)),
        (Primitive::Cube, lit([0.6, 0.55, 0.48], 0.0, 0.8), at(-1.0, 1.0, -1.6) * scaled(4.0, 2.0, 0.3)),
        (Primitive::Sphere, lit([0.95; 3], 1.0, 0.05), at(-0.8, 0.5, 1.2)),
        (Primitive::Sphere, lit([1.0, 0.7, 0.3], 1.0, 0.35), at(0.5, 0.5, 1.2)),
        (Primitive::Sphere, lit([0.7, 0.06, 0.04], 0.0, 0.25), at(1.8, 0.5, 1.2)),
        (Primitive::Cube, lit([0.1, 0.4, 0.15], 0.0, 0.6), at(-0.6, 0.5, -0.9)),
        (Primitive::Torus, lit([0.9, 0.5, 0.4], 1.0, 0.2), leaning),
        (Primitive::Cylinder, glass, at(2.2, 0.51, -0.5)),
    ] {
        studio.add(primitive.id(), material, place);
    }
    studio
}

#[test]
fn daylight_with_shadows_the_grid_and_an_icon() {
    let mut studio = still_life();
    studio.snapshot.options.grid = true;
    studio.lights = vec![sun(Vec3::new(0.6, -0.7, -0.4), 3.0, true)];
    studio.add_shape(Shape::Icon(Icon::DirectionalLight), at(2.0, 2.2, 0.0));
    assert_matches("daylight", &studio.shoot());
}

#[test]
fn night_with_a_point_and_a_spot_light() {
    let mut studio = still_life();
    studio.shading().sky.intensity = 0.04;
    let cone = LightKind::Spot { range: 10.0, inner_angle: 0.3, outer_angle: 0.5 };
    let lamp = light(LightKind::Point { range: 6.0 }, Vec3::new(-1.6, 1.5, -0.2), Vec3::Y, 5.0);
    studio.lights = vec![lamp, light(cone, Vec3::new(2.0, 3.0, 2.5), Vec3::new(-0.2, -1.0, -0.5), 40.0)];
    studio.lights[0].color = Vec3::new(1.0, 0.55, 0.2);
    studio.lights[1].color = Vec3::new(0.5, 0.7, 1.0);
    assert_matches("night", &studio.shoot());
}
