//! The order of blended surfaces at each pixel, and the tokens that picks and outlines take from them.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Affine3A, EulerRot, Quat, Vec2, Vec3, Vec4};
use maquette_assets::{AlphaMode, Material, MeshData, Part, Primitive, Topology};
use maquette_snapshot::{Quality, ViewMode, ViewSnapshot};
use maquette_viewport::{Camera, Placement};

use crate::culling::with_levers;
use crate::studio::*;

const FOUR_SAMPLES: [[f32; 2]; 4] = [[0.375, 0.125], [0.875, 0.375], [0.125, 0.625], [0.625, 0.875]];

pub fn film(color: Vec3, alpha: f32) -> Material {
    let base_color = color.extend(alpha).into();
    Material { base_color, alpha_mode: AlphaMode::Blend, double_sided: true, ..unlit(0.0, 0.0, 0.0) }
}

pub fn set_anti_aliasing(studio: &mut Studio, anti_aliasing: bool) {
    let mut quality = Quality::FAST;
    quality.anti_aliasing = anti_aliasing;
    studio.shading().quality = Some(quality);
}

pub fn srgb(linear: Vec3) -> [u8; 3] {
    let encode = |value: f32| if value <= 0.003_130_8 { value * 12.92 } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 };
    linear.to_array().map(|value| (encode(value) * 255.0).round() as u8)
}

/// What colours and alphas come to over black, nearest first.
fn over(front_to_back: impl DoubleEndedIterator<Item = Vec4>) -> Vec3 {
    front_to_back.rev().fold(Vec3::ZERO, |behind, film| behind.lerp(film.truncate(), film.w))
}

/// The draw slot at each pixel, row by row. The frame debugger shows a token as the first three bytes of its hash.
pub fn slots_seen(studio: &mut Studio) -> Vec<Option<u32>> {
    let preview = studio.inspect(Some("tokens")).preview.unwrap();
    let has_color = |slot: u32, color: &[u8]| (slot + 1).wrapping_mul(0x9E37_79B1).to_be_bytes()[..3] == color[..3];
    preview.rgba.chunks(4).map(|color| (0..64).find(|&slot| has_color(slot, color))).collect()
}

/// The square from −1 to 1, somewhere.
struct Pane {
    world_from_local: Affine3A,
    color: Vec4,
}

/// The panes that show along a ray, nearest first; or none, if it passes so near an edge or a crossing that a GPU may
/// round either way.
fn panes_along(panes: &[Pane], origin: Vec3, direction: Vec3) -> Option<Vec<usize>> {
    let mut hits = Vec::new();
    for (index, pane) in panes.iter().enumerate() {
        let local_from_world = pane.world_from_local.inverse();
        let (origin, direction) =
            (local_from_world.transform_point3(origin), local_from_world.transform_vector3(direction));
        let distance = -origin.z / direction.z;
        let reach = (origin + direction * distance).abs().max_element();
        if (reach - 1.0).abs() < 0.002 {
            return None;
        } else if reach < 1.0 {
            hits.push((distance, index));
        }
    }
    hits.sort_by(|a, b| a.0.total_cmp(&b.0));
    let is_clear_cut = hits.windows(2).all(|pair| pair[1].0 - pair[0].0 > 0.01);
    is_clear_cut.then(|| hits.into_iter().map(|(_, index)| index).collect())
}

#[test]
fn random_crossing_panes_and_their_tokens_match_a_ray_caster() {
    for (seed, is_heavy, anti_aliasing) in [(1, false, false), (2, false, true), (3, true, false), (4, true, true)] {
        let mut studio = if is_heavy { with_levers(true, true) } else { Studio::new() };
        studio.shading().mode = Default::default();
        // Not a whole number of tiles.
        studio.resize(100, 75);
        studio.look(Vec3::Z * 10.0, Vec3::ZERO, perspective());
        set_anti_aliasing(&mut studio, anti_aliasing);
        let (square, mut random) = (studio.asset(mesh(quad())), fastrand::Rng::with_seed(seed));
        let mut panes = Vec::new();
        for index in 0..14 {
            let mut vector = || Vec3::new(random.f32(), random.f32(), random.f32());
            let (place, turn, color) = (vector() * 4.0 - 2.0, vector() - 0.5, vector());
            let rotation = Quat::from_euler(EulerRot::XYZ, turn.x * 1.6, turn.y * 1.6, turn.z * TAU);
            let size = Vec3::new(if index % 3 == 0 { -2.5 } else { 2.5 }, 1.5, 1.0);
            let world_from_local = Affine3A::from_scale_rotation_translation(size, rotation, place);
            // One is opaque, and one is too faint to be picked.
            let alpha = [1.0, 0.05].get(index).copied().unwrap_or(0.2 + 0.6 * random.f32());
            let alpha_mode = if index == 0 { AlphaMode::Opaque } else { AlphaMode::Blend };
            studio.add(square, Material { alpha_mode, ..film(color, alpha) }, world_from_local);
            panes.push(Pane { world_from_local, color: color.extend(alpha) });
        }

        let (shot, slots) = (studio.shoot(), slots_seen(&mut studio));
        let places: &[[f32; 2]] = if anti_aliasing { &FOUR_SAMPLES } else { &[[0.5; 2]] };
        let mut compared = 0;
        for (x, y) in (0..75).flat_map(|y| (0..100).map(move |x| (x, y))) {
            let hits_at = |place: &[f32; 2]| {
                let from_middle = Vec2::new(x as f32 - 50.0, y as f32 - 37.5) + Vec2::from(*place);
                let across = from_middle / 37.5 * 22.5_f32.to_radians().tan();
                panes_along(&panes, Vec3::Z * 10.0, Vec3::new(across.x, -across.y, -1.0))
            };
            let samples: Option<Vec<_>> = places.iter().map(hits_at).collect();
            let (Some(samples), Some(at_centre)) = (samples, hits_at(&[0.5; 2])) else { continue };
            let total: Vec3 = samples.iter().map(|hits| over(hits.iter().map(|&hit| panes[hit].color))).sum();
            let (actual, expected) = (shot[[x, y]], srgb(total / places.len() as f32));
            let is_near = actual.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 2);
            assert!(is_near, "seed {seed} at {x}, {y}: {actual:?} is not {expected:?}");
            let picked = at_centre.into_iter().find(|&hit| panes[hit].color.w >= 0.1).map(|hit| hit as u32);
            assert_eq!(slots[(y * 100 + x) as usize], picked, "seed {seed} at {x}, {y}");
            compared += usize::from(samples[0].len() > 2);
        }
        assert!(compared > 500, "seed {seed} has only {compared} pixels with several panes");
    }
}

#[test]
fn a_pane_on_a_wide_lake_is_in_front_of_it_in_every_view() {
    let mut studio = Studio::new();
    let plane = Primitive::Plane.id();
    // The lake's centre is nearer to the first camera than the pane's is, and farther from the second.
    studio.add(plane, film(Vec3::Z, 0.5), scaled(100.0, 1.0, 100.0));
    studio.add(plane, film(Vec3::X, 0.5), at(0.0, 0.0, -5.0) * upright(4.0));
    studio.look(Vec3::new(0.0, 4.0, 2.0), Vec3::Z * -5.0, perspective());
    let mut behind = ViewSnapshot::default();
    behind.options = studio.snapshot.options;
    behind.viewport.set_placement(Placement::sized(96.0, 64.0)).unwrap();
    let camera = Camera::looking_at(Vec3::new(0.0, 4.0, -12.0), Vec3::Z * -5.0, Vec3::Y, perspective());
    behind.viewport.set_camera(camera.unwrap());
    studio.snapshot.other_views.push(behind);
    for shot in studio.shoot_views() {
        assert_color(shot.at(0.0, 1.0, -5.0), [188, 0, 137]);
        assert_color(shot.at(0.0, -1.0, -5.0), [137, 0, 188]);
    }
}

#[test]
fn the_triangles_of_one_double_sided_mesh_are_ordered_from_either_side() {
    let mut studio = Studio::new();
    let mut sheets = MeshData { parts: vec![Part::new(Topology::Triangles, 0..18, None)], ..MeshData::default() };
    for (z, color) in [(0.0, Vec3::Y), (1.0, Vec3::X), (-1.0, Vec3::Z)] {
        let first = sheets.positions.len() as u32;
        sheets.indices.extend(quad().indices.iter().map(|index| first + index));
        sheets.positions.extend(quad().positions.iter().map(|corner| corner.with_z(z)));
        sheets.normals.extend(quad().normals);
        sheets.colors.extend([color.extend(1.0); 4]);
    }
    let sheets = studio.asset(mesh(sheets));
    studio.add(sheets, film(Vec3::ONE, 0.5), Affine3A::IDENTITY);
    assert_color(studio.shoot().at(0.3, 0.0, 0.0), [188, 137, 99]);
    studio.look(Vec3::Z * -10.0, Vec3::ZERO, orthographic(6.0));
    assert_color(studio.shoot().at(0.3, 0.0, 0.0), [99, 137, 188]);
}

#[test]
fn of_panes_in_one_plane_the_later_is_on_top_everywhere_and_has_the_token() {
    for anti_aliasing in [false, true] {
        let mut studio = Studio::new();
        set_anti_aliasing(&mut studio, anti_aliasing);
        studio.look(Vec3::new(2.0, 3.0, 4.0), Vec3::ZERO, perspective());
        let square = studio.asset(mesh(quad()));
        // The second and third are copies. The first has other corners, so its depths are rounded otherwise.
        studio.add(square, film(Vec3::X, 0.5), scaled(7.0, 3.0, 1.0) * Affine3A::from_rotation_z(FRAC_PI_2));
        let [blue, green] = [Vec3::Z, Vec3::Y].map(|color| studio.asset(film(color, 0.5)));
        for material in [green, blue] {
            studio.add_shape(shape(square, material), scaled(2.0, 2.0, 1.0));
        }
        let (shot, slots) = (studio.shoot(), slots_seen(&mut studio));
        for (x, y) in (38..58).flat_map(|y| (54..74).map(move |x| (x, y))) {
            assert_color(shot[[x, y]], [99, 137, 188]);
            assert_eq!(slots[(y * 128 + x) as usize], Some(2), "at {x}, {y}");
        }
    }
}

/// Sixty faint sheets, of which the nearest `exact` are of all colours and the rest are of one.
fn assert_deep_pile_is_right(side: f32, exact: usize) {
    let mut studio = Studio::new();
    let mut random = fastrand::Rng::with_seed(5);
    let colors = Vec::from_iter((0..60).map(|rank| if rank < exact { Vec3::AXES[rank % 3] } else { Vec3::splat(0.5) }));
    let mut ranks = Vec::from_iter(0..60);
    random.shuffle(&mut ranks);
    for rank in ranks {
        studio.add(Primitive::Plane.id(), film(colors[rank], 0.06), at(0.0, 0.0, -0.1 * rank as f32) * upright(side));
    }
    let expected = srgb(over(colors.iter().map(|color| color.extend(0.06))));
    for anti_aliasing in [false, true] {
        set_anti_aliasing(&mut studio, anti_aliasing);
        let shot = studio.shoot();
        assert_color(shot.at(0.3, 0.1, 0.0), expected);
        // The grid is off, but changing its step has the picture drawn anew.
        studio.snapshot.options.grid_step = Some(random.f32());
        assert!(shot.pixels().eq(studio.shoot().pixels()));
    }
}

#[test]
fn past_the_depth_of_a_pile_the_nearest_films_stay_exact_and_the_rest_still_show() {
    assert_deep_pile_is_right(1.0, 30);
}

#[test]
fn past_the_size_of_the_pool_the_nearest_films_stay_exact_and_the_rest_still_show() {
    assert_deep_pile_is_right(10.0, 14);
}

#[test]
fn the_wireframe_shows_even_a_surface_that_is_quite_clear() {
    let mut studio = Studio::new();
    studio.add(Primitive::Plane.id(), film(Vec3::X, 0.0), upright(2.0));
    assert!(studio.shoot().pixels().all(|pixel| pixel == BLACK));
    studio.shading().mode = ViewMode::Wireframe;
    assert!(studio.shoot().pixels().filter(|pixel| pixel[1] > 200).count() > 4 * 30);
}

#[test]
fn a_picture_of_several_strips_has_no_seam() {
    let mut studio = Studio::new();
    studio.resize(2100, 1100);
    for (z, color) in [(1.0, Vec3::X), (0.0, Vec3::Z)] {
        studio.add(Primitive::Plane.id(), film(color, 0.5), at(0.0, 0.0, z) * scaled(0.2, 9.0, 1.0) * upright(1.0));
    }
    let shot = studio.shoot();
    (0..1100).for_each(|y| assert_color(shot[[1050, y]], [188, 0, 137]));
}
