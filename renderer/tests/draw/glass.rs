//! Transmission and volume. Most of this glass mirrors nothing, so that what comes through can be worked out by hand.

use glam::{Affine3A, Vec3};
use maquette_assets::{AlphaMode, AssetId, ColorSpace, Material, Primitive};
use maquette_snapshot::{Fog, LightKind, Sky, ViewMode};

use crate::blending::{film, set_anti_aliasing, slots_seen, srgb};
use crate::studio::*;

const PLANE: AssetId = Primitive::Plane.id();

fn glass(color: [f32; 3], roughness: f32) -> Material {
    Material { transmission: 1.0, specular: 0.0, ..lit(color, 0.0, roughness) }
}

fn add_white_wall(studio: &mut Studio) {
    studio.add(PLANE, unlit(1.0, 1.0, 1.0), at(0.0, 0.0, -3.0) * upright(20.0));
}

/// White from x = 0 to the right, at this z.
fn add_half_wall(studio: &mut Studio, z: f32) {
    studio.add(PLANE, unlit(1.0, 1.0, 1.0), at(10.0, 0.0, z) * upright(20.0));
}

/// How many metres of the middle row are brighter than `least` and darker than `most`.
fn metres_between(shot: &Shot, least: f32, most: f32) -> f32 {
    let lights = (0..128).map(|pixel| shot.light_at((pixel as f32 - 63.5) / 16.0, 0.0, 0.0));
    lights.filter(|light| (least..most).contains(light)).count() as f32 / 16.0
}

#[test]
fn glass_passes_its_colour_less_what_fresnel_mirrors() {
    let mut studio = Studio::new();
    add_white_wall(&mut studio);
    // Straight on, ((n − 1) / (n + 1))² is mirrored.
    let cases = [(-3.0, 1.5, 0.04), (-1.0, 3.0, 0.25)];
    for (x, ior, _) in cases {
        studio.add(
            PLANE,
            Material { ior, specular: 1.0, ..glass([1.0, 0.5, 0.0], 0.0) },
            at(x, 0.0, 0.0) * upright(1.0),
        );
    }
    studio.add(PLANE, Material { transmission: 0.3, ..glass([1.0; 3], 0.0) }, at(1.0, 0.0, 0.0) * upright(1.0));
    studio.add(PLANE, Material { metallic: 1.0, ..glass([1.0; 3], 0.0) }, at(3.0, 0.0, 0.0) * upright(1.0));
    for anti_aliasing in [false, true] {
        set_anti_aliasing(&mut studio, anti_aliasing);
        let shot = studio.shoot();
        for (x, _, mirrored) in cases {
            assert_color(shot.at(x, 0.2, 0.0), srgb(Vec3::new(1.0, 0.5, 0.0) * (1.0 - mirrored)));
        }
        assert_near(shot.light_at(1.0, 0.2, 0.0), 0.3);
        assert_eq!(shot.at(3.0, 0.2, 0.0), BLACK);
    }
}

#[test]
fn clear_glass_vanishes_under_an_even_sky_however_rough_it_is() {
    let mut studio = Studio::new();
    studio.shading().sky = Sky::uniform(Vec3::splat(0.5));
    for (x, roughness) in [(-2.5, 0.0), (0.0, 0.4), (2.5, 1.0)] {
        let solid = Material { specular: 1.0, thickness: 0.5, ..glass([1.0; 3], roughness) };
        studio.add(Primitive::Sphere.id(), solid, at(x, 0.0, 0.0) * scaled(2.0, 2.0, 2.0));
    }
    studio.shoot().pixels().for_each(|pixel| assert_color(pixel, [188; 3]));
}

#[test]
fn a_volume_absorbs_by_its_thickness_as_the_instance_and_a_texture_scale_that() {
    let mut studio = Studio::new();
    add_white_wall(&mut studio);
    let tinted = Material {
        thickness: 1.0,
        attenuation_color: [1.0, 0.5, 0.25],
        attenuation_distance: Some(0.5),
        double_sided: true,
        ..glass([1.0; 3], 0.0)
    };
    let quarter = studio.texture(1, &[[255, 64, 255, 255]], ColorSpace::Linear, nearest());
    let turned = Affine3A::from_rotation_y(std::f32::consts::FRAC_PI_2);
    let cube = Primitive::Cube.id();
    studio.add(cube, tinted.clone(), at(-3.0, 0.0, 0.0));
    studio.add(cube, tinted.clone(), at(-1.0, 0.0, 0.0) * turned * scaled(0.5, 3.0, 1.0));
    studio.add(cube, Material { thickness_texture: Some(quarter), ..tinted.clone() }, at(1.0, 0.0, 0.0));
    studio.add(PLANE, Material { thickness: 0.0, ..tinted }, at(3.0, 0.0, 0.0) * upright(1.0));
    let shot = studio.shoot();
    for (x, metres) in [(-3.0, 1.0), (-1.0, 0.5), (1.0, 0.25), (3.0, 0.0)] {
        assert_color(shot.at(x, 0.2, 0.0), srgb(Vec3::new(1.0, 0.5, 0.25).powf(metres / 0.5)));
    }
}

#[test]
fn a_volume_bends_by_snells_law_and_shows_nothing_that_is_in_front_of_it() {
    let mut studio = Studio::new();
    add_half_wall(&mut studio, -8.0);
    let square = studio.asset(mesh(quad()));
    let prism = Material { thickness: 1.0, ior: 2.0, ..glass([1.0; 3], 0.0) };
    studio.add(square, prism, Affine3A::from_rotation_y(45_f32.to_radians()) * scaled(4.0, 4.0, 4.0));
    // The ray comes in at 45°, and goes on at asin(sin 45° / 2) = 20.7° for 4 m: 1.65 m to the left.
    for anti_aliasing in [false, true] {
        set_anti_aliasing(&mut studio, anti_aliasing);
        let shot = studio.shoot();
        assert_eq!([shot.at(1.55, 0.0, 0.0), shot.at(1.75, 0.0, 0.0)], [BLACK, WHITE]);
    }
    studio.add(PLANE, unlit(1.0, 0.0, 0.0), at(0.5, 0.0, 5.0) * upright(0.5));
    let shot = studio.shoot();
    assert_eq!([shot.at(0.5, 0.0, 0.0), shot.at(2.15, 0.0, 0.0)], [RED, WHITE]);
}

#[test]
fn rough_glass_blurs_what_is_far_behind_it_more_and_leaves_out_what_is_in_front() {
    let mut studio = Studio::new();
    let material = studio.asset(glass([1.0; 3], 0.0));
    studio.add_shape(shape(PLANE, material), upright(20.0));
    let [black, white] = [unlit(0.0, 0.0, 0.0), unlit(1.0, 1.0, 1.0)].map(|paint| studio.asset(paint));
    let walls = [black, white].map(|paint| studio.add_shape(shape(PLANE, paint), Affine3A::IDENTITY));
    studio.add(PLANE, unlit(1.0, 0.0, 0.0), at(0.0, 1.0, 1.0) * upright(1.0));
    let mut blur = |roughness: f32, distance: f32| {
        studio.renderer.send_assets(vec![(material, Some(glass([1.0; 3], roughness).into()))]);
        for (slot, paint, x) in [(walls[0], black, -10.0), (walls[1], white, 10.0)] {
            studio.set(slot, Some((shape(PLANE, paint), at(x, 0.0, -distance) * upright(20.0))));
        }
        let shot = studio.shoot();
        assert!(shot.pixels().all(|[red, green, _]| red == green || [red, green] == [255, 0]), "red has bled");
        metres_between(&shot, 0.25, 0.75)
    };
    assert_eq!(blur(0.0, 4.0), 0.0);
    // The half of the light that is scattered least stays within about α times the distance, and α is the roughness squared.
    for (roughness, distance) in [(0.5, 4.0), (0.5, 1.5), (0.3, 4.0)] {
        let ratio = blur(roughness, distance) / (roughness * roughness * distance);
        assert!((0.6..1.3).contains(&ratio), "{ratio} at a roughness of {roughness} and {distance} m");
    }
}

#[test]
fn glass_and_blended_surfaces_show_through_each_other() {
    for (anti_aliasing, roughness, thickness) in [(false, 0.0, 0.0), (true, 0.5, 0.0), (true, 0.0, 0.2)] {
        let mut studio = Studio::new();
        set_anti_aliasing(&mut studio, anti_aliasing);
        add_white_wall(&mut studio);
        let [far, near] = [Vec3::new(1.0, 0.5, 0.8), Vec3::new(0.6, 1.0, 0.5)];
        let [far_glass, near_glass] = [far, near].map(|tint| Material { thickness, ..glass(tint.into(), roughness) });
        let half_there = Material { alpha_mode: AlphaMode::Blend, base_color: near.extend(0.5).into(), ..near_glass };
        for (z, material) in
            [(1.0, half_there), (-1.0, far_glass), (2.0, film(Vec3::X, 0.25)), (-2.0, film(Vec3::Y, 0.5))]
        {
            studio.add(PLANE, material, at(0.0, 0.0, z) * upright(3.0));
        }
        let behind_both = Vec3::ONE.lerp(Vec3::Y, 0.5) * far * Vec3::ONE.lerp(near, 0.5);
        assert_color(studio.shoot().at(0.4, 0.1, 0.0), srgb(behind_both.lerp(Vec3::X, 0.25)));
    }
}

#[test]
fn the_fog_before_and_behind_glass_counts_once() {
    let mut studio = Studio::new();
    studio.look(Vec3::Z * 10.0, Vec3::ZERO, perspective());
    studio.snapshot.atmosphere.fog = Some(Fog::even(Vec3::splat(0.8), 0.1));
    studio.add(PLANE, unlit(0.1, 0.1, 0.1), at(0.0, 0.0, -5.0) * upright(20.0));
    studio.add(PLANE, glass([0.5; 3], 0.0), upright(2.0));
    let fogged = |light: f32, metres: f32| 0.8 + (light - 0.8) * (-0.1 * metres).exp();
    assert_near(studio.shoot().light_at(0.0, 0.0, 0.0), fogged(0.5 * fogged(0.1, 5.0), 10.0));
}

#[test]
fn clear_glass_casts_no_shadow_but_its_frame_does() {
    let mut studio = Studio::new();
    studio.lights = vec![sun(Vec3::new(0.0, -1.0, -1.0), 2.0, true)];
    studio.add(PLANE, lit([1.0; 3], 0.0, 1.0), upright(20.0));
    let square = studio.asset(mesh(quad()));
    let right_half = studio.texture(2, &[[0, 255, 255, 255], [255; 4]], ColorSpace::Linear, nearest());
    studio.add(square, Material { transmission_texture: Some(right_half), ..glass([1.0; 3], 0.0) }, at(-2.0, 1.5, 3.0));
    studio.add(square, glass([0.1; 3], 0.0), at(2.0, 1.5, 3.0));
    let shot = studio.shoot();
    let sunlit = shot.at(0.0, -1.5, 0.0);
    assert!(sunlit[1] > 150);
    assert_eq!([-2.5, -1.5, 2.0].map(|x| shot.at(x, -1.5, 0.0)), [BLACK, sunlit, BLACK]);
}

#[test]
fn a_lamp_shines_through_clear_glass_and_not_through_dark_glass() {
    let mut studio = Studio::new();
    let lamp = light(LightKind::Point { range: 50.0 }, Vec3::new(0.0, 4.0, 4.0), Vec3::Y, 60.0).with_shadows(true);

    studio.lights = vec![lamp];
    studio.add(PLANE, lit([1.0; 3], 0.0, 1.0), upright(20.0));
    for (x, color) in [(-1.0, 1.0), (1.0, 0.1)] {
        studio.add(PLANE, glass([color; 3], 0.0), at(x, 2.0, 2.0) * upright(1.0));
    }
    let shot = studio.shoot();
    assert!(shot.light_at(-2.0, 0.0, 0.0) > 0.2);
    assert_eq!(shot.at(2.0, 0.0, 0.0), BLACK);
}

#[test]
fn a_light_behind_rough_glass_makes_it_glow() {
    let mut studio = Studio::new();
    studio.lights = vec![sun(Vec3::Z, 1.0, false)];
    studio.add(PLANE, glass([1.0; 3], 0.8), at(-2.0, 0.0, 0.0) * upright(1.0));
    studio.add(PLANE, glass([1.0; 3], 0.0), at(2.0, 0.0, 0.0) * upright(1.0));
    let shot = studio.shoot();
    // The peak of the GGX lobe is 1 / (4π α²).
    assert_near(shot.light_at(-2.0, 0.0, 0.0), 1.0 / (4.0 * std::f32::consts::PI * 0.64 * 0.64));
    assert_eq!(shot.at(2.0, 0.0, 0.0), BLACK);
}

#[test]
fn clear_glass_has_the_token_and_is_solid_in_the_unlit_views() {
    let mut studio = Studio::new();
    add_white_wall(&mut studio);
    let pane = studio.add(PLANE, glass([1.0; 3], 0.0), upright(2.0));
    assert_eq!(studio.shoot().at(0.0, 0.0, 0.0), WHITE);
    assert_eq!(slots_seen(&mut studio)[48 * 128 + 64], Some(pane));
    studio.shading().mode = ViewMode::Normals;
    studio.set(0, None);
    assert_color(studio.shoot().at(0.0, 0.0, 0.0), [128, 128, 255]);
}
