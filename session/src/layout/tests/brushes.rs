use glam::DAffine3;
use maquette_assets::AssetId;
use maquette_history::BrushEdit;
use maquette_scene::brush::BrushShape;

use super::*;

fn brush(shop: &mut Workshop, shape: BrushShape, min: [f64; 3], max: [f64; 3]) -> Uuid {
    let edit = BrushEdit::Create {
        name: "Brush".to_owned(),
        at: Anchor::default(),
        shape,
        min: min.into(),
        max: max.into(),
        world_from_shape: DAffine3::IDENTITY,
        material: AssetId::GRID_MATERIAL,
    };
    shop.session.apply(edit.into()).unwrap().created[0]
}

#[test]
fn brushes_are_scattered_on_as_meshes_are() {
    let mut shop = Workshop::new();
    let rock = shop.prefab("Rock", [0.2; 3]);
    let ramp = brush(&mut shop, BrushShape::Wedge, [-5.0, 0.0, -10.0], [5.0, 5.0, 0.0]);
    let rocks = shop.op("scatter", json!({ "paths": [rock], "on": [ramp], "count": 30, "seed": 1 }));
    assert_eq!(rocks.len(), 30);
    // The order of a brush's triangles is part of what a seed promises.
    let pinned = [[-4.1194, 4.0965, -8.193], [-4.9774, 0.0182, -0.0364], [1.7354, 2.2352, -4.4704]];
    assert_eq!(shop.positions(&rocks[..3]), pinned.map(Vec3::from));

    shop.tool("scatter", json!({ "props": [rock], "density": 3 }));
    shop.drag([0.0, 2.5, -5.0], [1.0, 2.5, -5.0], Modifiers::NONE);
    let points = shop.positions(&shop.instances());
    assert!(points.len() > 40 && points.iter().all(|point| (point.y + point.z / 2.0).abs() < 1e-3), "{points:?}");
}

#[test]
fn brushes_are_copied_mirrored_and_painted_as_pieces() {
    let mut shop = Workshop::new();
    let stairs = brush(&mut shop, BrushShape::Stairs { steps: 3 }, [0.0; 3], [2.0, 1.0, 3.0]);
    let row = shop.op("array", json!({ "entities": [stairs], "count": [2, 1, 1] }));
    let mirrored = shop.op("mirror", json!({ "entities": row, "axis": "z", "at": -1, "copy": true }))[0];
    assert_eq!(shop.bounds(mirrored), Aabb { min: Vec3::new(2.0, 0.0, -5.0), max: Vec3::new(4.0, 1.0, -2.0) });

    let path = shop.folder.path().join("Stairs.scene.ron");
    shop.session.make_prefab(vec![stairs], &path, None).unwrap();
    shop.tool("paint", json!({ "path": path }));
    shop.drag([-5.0, 0.0, 1.0], [1.0, 0.0, 1.0], Modifiers::NONE);
    let corners = Vec::from_iter(shop.instances().into_iter().map(|piece| shop.bounds(piece).min));
    assert_eq!(corners, [0.0, -6.0, -4.0, -2.0].map(|x| Vec3::X * x));
}
