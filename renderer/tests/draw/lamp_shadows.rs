//! Where the shadows of point and spot lights fall.

use glam::{Affine3A, Vec3};
use maquette_assets::{AlphaMode, Material, Primitive};
use maquette_snapshot::{Light, LightKind, Quality, ViewMode};

use crate::culling::with_levers;
use crate::deformation::{posed, rigged};
use crate::shadows::{flat_at, yard};
use crate::studio::*;

/// It is so bright that whatever it lights is white.
pub fn lamp(x: f32, y: f32, z: f32, range: f32) -> Light {
    light(LightKind::Point { range }, Vec3::new(x, y, z), Vec3::Y, 2000.0).with_shadows(true)
}

fn aimed(mut lamp: Light, direction: Vec3, outer_angle: f32) -> Light {
    let LightKind::Point { range } = lamp.kind else { panic!("it is aimed already") };
    lamp.kind = LightKind::Spot { range, inner_angle: outer_angle, outer_angle };
    lamp.direction = direction.normalize();
    lamp
}

/// Whether each of some points of the floor is in shadow. None may be partly so.
#[track_caller]
fn shade_at<const N: usize>(studio: &mut Studio, points: [(f32, f32); N]) -> [bool; N] {
    let shot = studio.shoot();
    let colors = points.map(|(x, z)| shot.at(x, 0.0, z));
    assert!(colors.iter().all(|color| [BLACK, WHITE].contains(color)), "{colors:?}");
    colors.map(|color| color == BLACK)
}

#[test]
fn a_shadow_lies_where_geometry_puts_it_for_points_and_spots_on_both_paths() {
    for is_computed in [false, true] {
        let mut studio = with_levers(false, is_computed);
        studio.shading().mode = ViewMode::Lit;
        studio.look(Vec3::Y * 12.0, Vec3::ZERO, perspective());
        studio.add(Primitive::Plane.id(), lit([1.0; 3], 0.0, 1.0), scaled(900.0, 1.0, 900.0));
        // Half way up to the lamp, so its shadow lies from 1.5 to 2.5 along X, across an edge of the cube.
        let quad = studio.asset(mesh(quad()));
        studio.add(quad, Material::default(), flat_at(1.0, 1.0, 0.0) * scaled(0.25, 0.25, 0.25));
        let (point, towards) = (lamp(0.0, 2.0, 0.0, 20.0), Vec3::new(1.0, -1.0, 0.0));
        let points = [(1.65, 0.0), (2.0, 0.35), (2.35, -0.35), (1.35, 0.0), (2.65, 0.0), (2.0, 0.65)];
        for source in [point, aimed(point, towards, 0.5), aimed(point, Vec3::NEG_Y, 1.4)] {
            studio.lights = vec![source];
            assert_eq!(shade_at(&mut studio, points), [true, true, true, false, false, false], "{source:?}");
        }
        studio.lights = vec![point.with_shadows(false)];
        assert_eq!(shade_at(&mut studio, points), [false; 6]);
    }
}

#[test]
fn a_bare_floor_never_shadows_itself_at_any_scale_slant_or_resolution() {
    let mut studio = yard(1.0);
    let floor = shape(Primitive::Plane.id(), studio.asset(lit([1.0; 3], 0.0, 1.0)));
    for (scale, resolution) in [(0.05, 1024), (1.0, 128), (1.0, 1024), (300.0, 512)] {
        let mut quality = Quality::FAST;
        quality.shadow_resolution = resolution;
        studio.shading().quality = Some(quality);
        studio.look(Vec3::new(3.0, 8.0, 6.0) * scale, Vec3::ZERO, perspective());
        for (tilt, height) in [(0.0, 0.2), (0.0, 2.0), (0.6, 1.0)] {
            let slant = Affine3A::from_axis_angle(Vec3::new(0.6, 0.0, -0.8), tilt);
            studio.set(0, Some((floor, slant * scaled(90.0 * scale, 1.0, 90.0 * scale))));
            let mut point = lamp(0.0, height * scale, 0.0, 15.0 * scale);
            point.intensity = 20.0 * scale * scale;
            for source in [point, aimed(point, Vec3::new(1.0, -0.5, -1.0), 0.8)] {
                let [with, without] = [true, false].map(|casts| {
                    studio.lights = vec![source.with_shadows(casts)];
                    studio.shoot()
                });
                let worst = with.pixels().zip(without.pixels()).map(|(a, b)| a[1].abs_diff(b[1])).max();
                assert!(worst <= Some(2), "{worst:?} at scale {scale}, {resolution} texels, tilt {tilt}: {source:?}");
            }
        }
    }
}

#[test]
fn no_light_gets_under_a_wall_of_one_plane_whichever_way_it_faces() {
    let mut studio = yard(1.0);
    studio.resize(512, 384);
    studio.look(Vec3::Y * 30.0, Vec3::ZERO, orthographic(6.0));
    studio.add(Primitive::Plane.id(), Material::default(), upright(60.0));
    for (distance, range) in [(0.3, 8.0), (3.0, 15.0), (-3.0, 15.0), (12.0, 350.0), (-12.0, 1e5)] {
        studio.lights = vec![lamp(0.7, 1.5, distance, range)];
        studio.lights[0].intensity = 1e4;
        let (shot, side) = (studio.shoot(), f32::signum(distance));
        for step in -30..30 {
            let x = step as f32 * 0.1;
            // A hand's breadth past the wall. The filter blurs its edge, like any other, by two texels.
            assert_eq!(shot.at(x, 0.0, -0.06 * side), BLACK, "at {x}, from {distance} m");
            assert_eq!(shot.at(x, 0.0, 1.5 * side), WHITE, "at {x}, from {distance} m");
        }
    }
}

#[test]
fn masks_let_light_through_and_a_posed_mesh_casts_where_it_is_posed() {
    let mut studio = yard(10.0);
    studio.lights = vec![lamp(0.0, 24.0, 0.0, 100.0)];
    studio.lights[0].intensity = 1e4;
    // Both are above the camera and half way to the lamp, so their shadows are twice their size.
    let (texture, quad) = (studio.half_masked(), studio.asset(mesh(quad())));
    let fence = Material { base_color_texture: Some(texture), alpha_mode: AlphaMode::Mask, ..Material::default() };
    studio.add(quad, fence, flat_at(-1.25, 12.0, 0.0));
    let rigged = studio.asset(mesh(rigged()));
    let dancer = studio.add(rigged, Material::default(), flat_at(40.0, 12.0, 0.0));
    let points = [(-3.5, 0.0), (-1.5, 0.0), (3.0, 0.0)];
    assert_eq!(shade_at(&mut studio, points), [false, true, false]);
    studio.poses = vec![posed(dancer, &[at(-38.5, 0.0, 0.0); 2], &[0.0, 0.0], Vec3::X * -38.5)];
    assert_eq!(shade_at(&mut studio, points), [false, true, true]);
    studio.poses.clear();
    assert_eq!(shade_at(&mut studio, points), [false, true, false]);
}

#[test]
fn a_bulb_or_a_lamps_own_mesh_lets_its_light_out_but_a_room_does_not() {
    let mut studio = yard(12.0);
    studio.lights = vec![lamp(0.0, 2.0, 0.0, 20.0)];
    let two_sided = studio.asset(Material { double_sided: true, ..Material::default() });
    let globe = shape(Primitive::Sphere.id(), two_sided);
    let slot = studio.add_shape(globe, at(0.0, 2.1, 0.0));
    assert_eq!(shade_at(&mut studio, [(4.0, 0.0)]), [false]);
    studio.set(slot, Some((globe, at(0.0, 2.1, 0.0) * scaled(3.0, 3.0, 3.0))));
    assert_eq!(shade_at(&mut studio, [(4.0, 0.0)]), [true]);
    studio.lights[0].own_slot = Some(slot);
    assert_eq!(shade_at(&mut studio, [(4.0, 0.0)]), [false]);
}

#[test]
fn a_resolution_of_zero_turns_them_off_and_without_them_no_pass_runs() {
    let mut studio = yard(12.0);
    studio.add(Primitive::Cube.id(), Material::default(), at(1.0, 0.5, 0.0));
    let runs_lamp_passes = |studio: &mut Studio| studio.passes().iter().any(|name| name.contains("lamp"));
    studio.lights = vec![lamp(0.0, 0.8, 0.0, 20.0).with_shadows(false)];
    assert!(!runs_lamp_passes(&mut studio));
    // The cube came before the shadows were asked for.
    studio.lights[0].cast_shadows = true;
    assert!(runs_lamp_passes(&mut studio));
    assert_eq!(shade_at(&mut studio, [(3.0, 0.0)]), [true]);

    studio.shading().quality.as_mut().unwrap().shadow_resolution = 0;
    assert!(!runs_lamp_passes(&mut studio));
    assert_eq!(shade_at(&mut studio, [(3.0, 0.0)]), [false]);
}
