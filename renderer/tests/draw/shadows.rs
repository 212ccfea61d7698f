//! Where shadows fall. The sun comes from the left at 45°, so a caster at height h shades the floor h metres to its right.

use std::f32::consts::FRAC_PI_2;

use glam::{Affine3A, Vec3};
use maquette_assets::{AlphaMode, Assets, Material, MeshData, Primitive};
use maquette_snapshot::{LightKind, ViewMode};

use crate::culling::with_levers;
use crate::studio::*;

/// A floor, seen from above at this distance.
pub fn yard(distance: f32) -> Studio {
    let mut studio = Studio::new();
    studio.lights = vec![sun(Vec3::new(1.0, -1.0, 0.0), 3.0, true)];
    studio.look(Vec3::Y * distance, Vec3::ZERO, perspective());
    studio.add(Primitive::Plane.id(), lit([1.0; 3], 0.0, 1.0), scaled(900.0, 1.0, 900.0));
    studio
}

/// Lays [`quad`] flat, facing up.
pub fn flat_at(x: f32, y: f32, z: f32) -> Affine3A {
    at(x, y, z) * Affine3A::from_rotation_x(-FRAC_PI_2)
}

#[track_caller]
pub fn is_shaded(shot: &Shot, x: f32, z: f32) -> bool {
    let light = shot.light_at(x, 0.0, z);
    assert!(!(0.02..0.6).contains(&light), "({x}, {z}) is half lit: {light}");
    light < 0.02
}

#[test]
fn a_shadow_lies_where_geometry_puts_it_in_every_cascade() {
    let mut studio = yard(1.0);
    let square = shape(studio.asset(mesh(quad())), studio.asset(Material::default()));
    let caster = studio.add_shape(square, Affine3A::IDENTITY);
    // The third is where one cascade fades into the next.
    for (distance, tint) in
        [(10.0, [1, 0, 0]), (40.0, [0, 1, 0]), (50.0, [0, 1, 0]), (70.0, [0, 0, 1]), (150.0, [1, 1, 0])]
    {
        let unit = distance / 10.0;
        studio.look(Vec3::Y * distance, Vec3::ZERO, perspective());
        studio.set(caster, Some((square, scaled(unit, unit, unit) * flat_at(-2.0, 3.0, 0.0))));
        studio.shading().mode = ViewMode::Lit;
        let shot = studio.shoot();
        for (x, z, shaded) in
            [(0.2, 0.0, true), (1.8, 0.8, true), (-0.3, 0.0, false), (2.2, 0.0, false), (1.0, -1.2, false)]
        {
            assert_eq!(is_shaded(&shot, x * unit, z * unit), shaded, "({x}, {z}) from {distance} m");
        }
        studio.shading().mode = ViewMode::Cascades;
        assert_eq!(studio.shoot().at(3.0 * unit, 0.0, 0.0).map(|channel| u8::from(channel > 150)), tint);
    }
}

#[test]
fn a_bare_floor_never_shadows_itself() {
    let mut studio = yard(1.0);
    studio.look(Vec3::new(0.0, 3.0, 0.0), Vec3::new(10.0, -2.0, -10.0), perspective());
    for slope in [0.1, 0.5, 1.0, 20.0] {
        let [with, without] = [true, false].map(|casts| {
            studio.lights = vec![sun(Vec3::new(1.0, -slope, 0.3), 3.0, casts)];
            studio.shoot()
        });
        with.pixels().zip(without.pixels()).for_each(|(with, without)| assert_color(with, without));
    }
}

#[test]
fn a_caster_far_outside_the_view_still_casts() {
    let mut studio = yard(10.0);
    studio.add(Primitive::Sphere.id(), Material::default(), at(-900.0, 900.0, 0.0) * scaled(2.0, 2.0, 2.0));
    let shot = studio.shoot();
    assert!(is_shaded(&shot, 0.0, 0.0) && !is_shaded(&shot, 2.0, 0.0));
}

#[test]
fn light_passes_through_a_mask_and_mirroring_keeps_the_casting_side() {
    let mut studio = yard(10.0);
    let (slot, quad) = (studio.half_masked(), studio.asset(mesh(quad())));
    let fence = Material { base_color_texture: Some(slot), alpha_mode: AlphaMode::Mask, ..Material::default() };
    studio.add(quad, fence.clone(), flat_at(-20.0, 20.0, -2.0));
    studio.add(quad, fence, flat_at(-20.0, 20.0, 2.0) * scaled(-1.0, 1.0, 1.0));
    let shot = studio.shoot();
    assert!(!is_shaded(&shot, -0.5, -2.0) && is_shaded(&shot, 0.5, -2.0));
    assert!(is_shaded(&shot, -0.5, 2.0) && !is_shaded(&shot, 0.5, 2.0));
}

#[test]
fn one_sided_ceilings_and_inside_out_rooms_give_shade_on_both_paths() {
    for is_computed in [false, true] {
        let mut studio = with_levers(true, is_computed);
        studio.shading().mode = ViewMode::Lit;
        studio.look(Vec3::Y * 10.0, Vec3::ZERO, perspective());
        studio.add(Primitive::Plane.id(), lit([1.0; 3], 0.0, 1.0), scaled(900.0, 1.0, 900.0));
        let ceiling = studio.asset(mesh(quad()));
        studio.add(ceiling, Material::default(), at(-2.0, 2.0, 0.0) * Affine3A::from_rotation_x(FRAC_PI_2));
        // Its own floor is under the ground, so only its roof and walls can give the shade.
        let mut room = MeshData::clone(Assets::new().mesh_or_placeholder(Primitive::Cube.id()));
        room.indices.reverse();
        let room = studio.asset(mesh(room));
        studio.add(room, Material::default(), at(3.0, 0.0, 0.0) * scaled(2.0, 0.4, 2.0));

        // A lamp that is far off stands in for the sun.
        let lamp = light(LightKind::Point { range: 1000.0 }, Vec3::new(-20.0, 20.0, 0.0), Vec3::Y, 3000.0);
        for source in [sun(Vec3::new(1.0, -1.0, 0.0), 3.0, true), lamp.with_shadows(true)] {
            studio.lights = vec![source];
            let shot = studio.shoot();
            assert!(is_shaded(&shot, 0.0, 0.0) && !is_shaded(&shot, -2.0, 0.0), "{source:?}");
            assert!(source.cast_shadows || is_shaded(&shot, 3.0, 0.0));
        }
        assert_eq!(studio.passes().contains("shade samples"), is_computed);
    }
}

#[test]
fn the_lights_own_settings_decide_whether_there_is_a_shadow() {
    let mut studio = yard(10.0);
    let quad = studio.asset(mesh(quad()));
    studio.add(quad, Material::default(), flat_at(-3.0, 3.0, 0.0));
    for (cast_shadows, shadow_bias, shadow_distance, shaded) in
        [(true, 4.0, 200.0, true), (true, 4.5, 200.0, false), (false, 0.0, 200.0, false), (true, 0.0, 9.0, false)]
    {
        studio.lights[0].kind =
            LightKind::Directional { cast_shadows, shadow_bias, shadow_distance, split_lambda: 0.5 };
        assert_eq!(is_shaded(&studio.shoot(), 0.0, 0.0), shaded, "{:?}", studio.lights[0].kind);
    }
}
