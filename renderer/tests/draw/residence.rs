//! Many meshes and materials: what a frame and a change cost, and that the pool keeps them apart.

use glam::Vec3;
use maquette_assets::{AssetId, MeshData};
use maquette_snapshot::ViewMode;

use crate::culling::with_levers;
use crate::studio::*;

fn spot(index: usize) -> Vec3 {
    Vec3::new((index % 20) as f32 * 0.36 - 3.4, (index / 20) as f32 * 0.36 - 2.6, 0.0)
}

/// A small quad at one of the spots, with vertices that nothing uses so that meshes differ in size.
fn tile(index: usize, spare_vertices: usize) -> MeshData {
    let mut data = quad();
    let side = data.positions.iter().map(|position| position.x).fold(0.0, f32::max);
    data.positions.iter_mut().for_each(|position| *position = *position / side * 0.15 + spot(index));
    let count = data.positions.len() + spare_vertices;
    data.positions.resize(count, spot(index));
    data.normals.resize(count, Vec3::Z);
    (data.uvs, data.tangents) = Default::default();
    data
}

/// Each tile has a mesh and a material of its own.
fn gallery(studio: &mut Studio, count: usize) -> Vec<(AssetId, AssetId)> {
    studio.shading().mode = ViewMode::Lit;
    Vec::from_iter((0..count).map(|index| {
        let (mesh, material) = (studio.asset(mesh(tile(index, 0))), studio.asset(unlit(1.0, 0.0, 0.0)));
        studio.add_shape(shape(mesh, material), at(0.0, 0.0, 0.0));
        (mesh, material)
    }))
}

#[test]
fn a_computed_frame_records_the_same_calls_for_any_number_of_meshes_and_materials() {
    let [few, many] = [3, 300].map(|count| {
        let mut studio = with_levers(true, true);
        studio.lights = vec![sun(Vec3::NEG_Z, 1.0, true)];
        gallery(&mut studio, count);
        studio.shoot();
        let capture = studio.inspect(None);
        assert_eq!(capture.visible_instances, count as u64);
        capture.report.passes.iter().map(|pass| pass.draws + pass.dispatches).sum::<u32>()
    });
    assert_eq!(few, many);
}

#[test]
fn changing_one_material_one_mesh_or_one_instance_joins_only_its_own_batch() {
    let mut studio = Studio::new();
    let assets = gallery(&mut studio, 200);
    let mut joined = studio.inspect(None).batch_updates;
    let mut joins_since = |studio: &mut Studio| {
        let total = studio.inspect(None).batch_updates;
        total - std::mem::replace(&mut joined, total)
    };
    studio.renderer.send_assets(vec![(assets[7].1, Some(unlit(0.0, 1.0, 0.0).into()))]);
    assert_eq!(joins_since(&mut studio), 1);
    studio.renderer.send_assets(vec![(assets[8].0, Some(mesh(tile(250, 0)).into()))]);
    assert_eq!(joins_since(&mut studio), 1);
    studio.add_shape(shape(assets[9].0, assets[9].1), at(0.0, 0.0, -1.0));
    assert_eq!(joins_since(&mut studio), 0);

    let shot = studio.shoot();
    let colors = [7, 8, 250].map(|index| shot.at(spot(index).x, spot(index).y, 0.0));
    assert_eq!(colors, [GREEN, BLACK, RED]);
}

#[test]
fn random_changes_show_what_a_plain_list_says_while_the_pool_grows_and_is_reused() {
    for sifting in [false, true] {
        let (mut studio, mut random) = (with_levers(false, sifting), fastrand::Rng::with_seed(6));
        let assets = gallery(&mut studio, 40);
        // For each tile: its colour, whether its mesh is there, and whether its instance is.
        let mut model = [(RED, true, true); 40];
        for round in 0..25 {
            for _ in 0..6 {
                let index = random.usize(..assets.len());
                let ((mesh_id, material), (color, has_mesh, has_instance)) = (assets[index], &mut model[index]);
                match random.u8(..4) {
                    0 => {
                        *color = if random.bool() { GREEN } else { WHITE };
                        let [red, green, blue] = color.map(|channel| f32::from(channel) / 255.0);
                        let mut changed = unlit(red, green, blue);
                        changed.double_sided = random.bool();
                        studio.renderer.send_assets(vec![(material, Some(changed.into()))]);
                    }
                    1 | 2 => {
                        *has_mesh = random.u8(..4) > 0;
                        let changed = has_mesh.then(|| mesh(tile(index, random.usize(..6000))).into());
                        studio.renderer.send_assets(vec![(mesh_id, changed)]);
                    }
                    _ => {
                        *has_instance ^= true;
                        studio.set(index as u32, has_instance.then(|| (shape(mesh_id, material), at(0.0, 0.0, 0.0))));
                    }
                }
            }
            let shot = studio.shoot();
            for (index, &(color, has_mesh, has_instance)) in model.iter().enumerate() {
                let expected = if has_mesh && has_instance { color } else { BLACK };
                assert_eq!(shot.at(spot(index).x, spot(index).y, 0.0), expected, "tile {index} in round {round}");
            }
        }
    }
}
