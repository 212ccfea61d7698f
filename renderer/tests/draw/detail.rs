//! Levels of detail: fewer triangles, and the same picture.

use glam::{Vec2, Vec3};
use maquette_assets::{AlphaMode, ColorSpace, Material, MeshData, Part, Primitive, Sampler, Topology};
use maquette_snapshot::{Sky, ViewMode};

use crate::culling::{differences, with_levers};
use crate::studio::*;

/// Rolling ground of 2 by 2 metres that faces +Z, as two parts that meet along its middle. Tiles of it meet too.
pub fn hills(cells: u32) -> MeshData {
    let mut data = MeshData::default();
    let height = |at: Vec2| 0.1 * (at.x * std::f32::consts::TAU).sin() * (at.y * std::f32::consts::PI).cos();
    for row in 0..=cells {
        for column in 0..=cells {
            let at = Vec2::new(column as f32, row as f32) / cells as f32 * 2.0 - 1.0;
            let slope = Vec2::new(height(at + Vec2::X * 1e-3), height(at + Vec2::Y * 1e-3)) - height(at);
            data.positions.push(at.extend(height(at)));
            data.normals.push((-slope).extend(1e-3).normalize());
        }
    }
    for corner in (0..cells).flat_map(|row| (0..cells).map(move |column| row * (cells + 1) + column)) {
        data.indices.extend([0, 1, cells + 2, 0, cells + 2, cells + 1].map(|step| corner + step));
    }
    let (middle, end) = (data.indices.len() as u32 / 2, data.indices.len() as u32);
    data.parts =
        vec![Part::new(Topology::Triangles, 0..middle, None), Part::new(Topology::Triangles, middle..end, None)];
    data
}

#[test]
fn a_far_mesh_is_drawn_with_fewer_triangles_and_looks_the_same_until_that_is_turned_off() {
    for sifting in [false, true] {
        let mut studio = with_levers(false, sifting);
        (studio.shading().mode, studio.lights) = (ViewMode::Lit, vec![sun(Vec3::new(1.0, -0.5, -1.0), 2.5, false)]);
        let ground = studio.asset(mesh(hills(80)));
        studio.add(ground, lit([0.8; 3], 0.0, 0.8), at(0.0, 0.0, 0.0));
        let mut counts = Vec::new();
        for distance in [3.0, 10.0, 40.0] {
            studio.look(Vec3::new(0.0, -0.5, 1.0) * distance, Vec3::ZERO, perspective());
            let [reduced, full] = [false, true].map(|full_detail| {
                studio.shading().full_detail = full_detail;
                (studio.shoot(), studio.inspect(None).visible_triangles)
            });
            assert_eq!(full.1, 80 * 80 * 2);
            let covered = full.0.pixels().filter(|&pixel| pixel != BLACK).count();
            assert!(differences(&reduced.0, &full.0, 32) <= covered / 20, "at {distance} m");
            counts.push(reduced.1);
        }
        assert!(counts.is_sorted_by(|near, far| near >= far) && counts[2] < 80 * 80 * 2 / 8, "{counts:?}");
    }
}

#[test]
fn parts_and_tiles_that_meet_leave_no_crack_at_any_levels() {
    for sifting in [false, true] {
        let mut studio = with_levers(false, sifting);
        (studio.shading().mode, studio.shading().sky) = (ViewMode::Lit, Sky::uniform(Vec3::ONE));
        let (ground, black) = (studio.asset(mesh(hills(40))), studio.asset(unlit(0.0, 0.0, 0.0)));
        for (column, row) in (-12..=12).flat_map(|column| (-2..=20).map(move |row| (column, row))) {
            studio.add_shape(shape(ground, black), at(column as f32 * 2.0, row as f32 * 2.0, 0.0));
        }
        studio.look(Vec3::new(0.3, 0.0, 5.0), Vec3::new(0.0, 6.0, 0.0), perspective());
        assert!(studio.shoot().pixels().all(|pixel| pixel == BLACK));
        let capture = studio.inspect(None);
        assert!(capture.visible_triangles < capture.visible_instances * 40 * 40, "no tile was simplified");
    }
}

#[test]
fn a_mask_covers_as_much_from_afar_as_from_near() {
    for sifting in [false, true] {
        let mut studio = with_levers(false, sifting);
        studio.shading().mode = ViewMode::Lit;
        // A third of it is there, so its smallest mipmaps are all below the cutoff.
        let mut random = fastrand::Rng::with_seed(1);
        let texels = Vec::from_iter((0..256 * 256).map(|_| [255, 255, 255, if random.u8(..3) == 0 { 255 } else { 0 }]));
        let sampler = Sampler { magnify: maquette_assets::Filter::Nearest, ..Sampler::default() };
        let base_color_texture = Some(studio.texture(256, &texels, ColorSpace::Srgb, sampler));
        let leaves = Material { alpha_mode: AlphaMode::Mask, base_color_texture, ..unlit(1.0, 1.0, 1.0) };
        studio.add(Primitive::Plane.id(), leaves, upright(1.6));
        let covered = studio.shoot().pixels().filter(|&pixel| pixel != BLACK).count();
        assert!((40 * 40 / 4..40 * 40 / 2).contains(&covered), "{covered}");
    }
}
