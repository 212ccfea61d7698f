//! The GPU's copy of the scene, and its culling.

use glam::{Affine3A, Vec3};
use maquette_assets::{AlphaMode, ColorSpace, Material, MeshData, Part, Primitive, Topology};
use maquette_snapshot::{Icon, Shape};

use crate::studio::*;

#[test]
fn the_picture_follows_random_edits_through_dropped_snapshots() {
    const COLUMNS: usize = 32;
    let (mut studio, mut random) = (Studio::new(), fastrand::Rng::with_seed(5));
    let glass = Material { alpha_mode: AlphaMode::Blend, ..unlit(1.0, 1.0, 1.0) };
    let paints = [(unlit(1.0, 0.0, 0.0), RED), (unlit(0.0, 1.0, 0.0), GREEN), (glass, WHITE)];
    let paints = paints.map(|(material, color)| (shape(Primitive::Plane.id(), studio.asset(material)), color));
    let place = |slot: usize| Vec3::new((slot % COLUMNS) as f32 - 15.5, (slot / COLUMNS) as f32 - 11.5, 0.0) / 4.0;

    let mut model = Vec::new();
    for round in 0..12 {
        for _ in 0..random.usize(1..4) {
            for _ in 0..random.usize(..60).min(COLUMNS * 24 - model.len()) {
                studio.add_shape(paints[0].0, Affine3A::from_translation(place(model.len())) * upright(0.2));
                model.push(RED);
            }
            // Few edits are copied, some dozens are scattered, and more are sent densely.
            for _ in 0..[3, 50, 400][round % 3].min(model.len()) {
                let (slot, paint) = (random.usize(..model.len()), paints.get(random.usize(..4)));
                let mirror = scaled(if random.bool() { -1.0 } else { 1.0 }, 1.0, 1.0);
                let world = Affine3A::from_translation(place(slot)) * mirror * upright(0.2);
                studio.set(slot as u32, paint.map(|&(shape, _)| (shape, world)));
                model[slot] = paint.map_or(BLACK, |&(_, color)| color);
            }
            studio.publish();
        }
        let shot = studio.shoot();
        for (slot, &color) in model.iter().enumerate() {
            assert_eq!(shot.at(place(slot).x, place(slot).y, 0.0), color, "slot {slot} in round {round}");
        }
    }
}

#[test]
fn scattered_moves_send_only_what_moved() {
    let mut studio = Studio::new();
    let tile = shape(Primitive::Plane.id(), studio.asset(unlit(1.0, 1.0, 1.0)));
    (0..5000).for_each(|_| _ = studio.add_shape(tile, at(100.0, 0.0, 0.0)));
    studio.shoot();
    let x = |index: u32| index as f32 / 8.0 - 3.9;
    (0..60).for_each(|index| studio.set(index * 80, Some((tile, at(x(index), 0.0, 0.0) * upright(0.13)))));
    let capture = studio.inspect(None);
    let update = capture.report.passes.iter().find(|pass| pass.name == "update instances").unwrap();
    assert_eq!((update.dispatches, capture.visible_instances), (1, 60));
    let shot = studio.shoot();
    assert!((0..60).all(|index| shot.at(x(index), 0.0, 0.0) == WHITE));
}

#[test]
fn culling_keeps_what_is_in_view_and_little_else_in_one_draw() {
    let (mut studio, mut random) = (Studio::new(), fastrand::Rng::with_seed(6));
    studio.look(Vec3::new(3.0, 2.0, 1.0), Vec3::new(-5.0, 0.0, -9.0), perspective());
    let (cube, camera) =
        (shape(Primitive::Cube.id(), studio.asset(unlit(1.0, 1.0, 1.0))), *studio.snapshot.viewport.camera());
    let centers =
        Vec::from_iter((0..4000).map(|_| (Vec3::new(random.f32(), random.f32(), random.f32()) - 0.5) * 100.0));
    centers.iter().for_each(|&center| _ = studio.add_shape(cube, Affine3A::from_translation(center)));
    let within = |step_back: f32| {
        let seen =
            centers.iter().filter_map(|&center| camera.project(center + camera.forward() * step_back, 4.0 / 3.0));
        seen.filter(|at| at.truncate().abs().max_element() <= 1.0).count() as u64
    };
    let capture = studio.inspect(None);
    assert!((within(0.0)..within(8.0)).contains(&capture.visible_instances), "{}", capture.visible_instances);
    assert_eq!((capture.instances, capture.visible_triangles), (4000, capture.visible_instances * 12));
    assert_eq!(capture.report.passes.iter().find(|pass| pass.name == "opaque").unwrap().draws, 1);
}

#[test]
fn what_only_reaches_into_the_view_is_drawn() {
    let mut studio = Studio::new();
    studio.add(Primitive::Cube.id(), unlit(1.0, 0.0, 0.0), at(-30.0, 0.0, 0.0) * scaled(53.0, 1.0, 1.0));
    studio.add_shape(Shape::Icon(Icon::PointLight), at(4.3, 0.0, 0.0) * scaled(0.01, 0.01, 0.01));
    let shot = studio.shoot();
    assert_eq!(shot.at(-3.8, 0.0, 0.0), RED);
    assert_ne!(shot.at(3.95, 0.0, 0.0), BLACK);
}

#[test]
fn each_part_has_its_own_material_unless_the_instance_overrides_them() {
    let mut studio = Studio::new();
    let [red, green] = [unlit(1.0, 0.0, 0.0), unlit(0.0, 1.0, 0.0)].map(|material| Some(studio.asset(material)));
    let part = |indices, material| Part::new(Topology::Triangles, indices, material);
    let halves = studio.asset(mesh(MeshData { parts: vec![part(0..3, red), part(3..6, green)], ..quad() }));
    for x in [-2.5, 0.0] {
        studio.add_shape(Shape::Mesh { mesh: halves.uuid(), material: None }, at(x, 0.0, 0.0));
    }
    studio.add(halves, unlit(1.0, 1.0, 1.0), at(2.5, 0.0, 0.0));
    let shot = studio.shoot();
    let colors = [-2.5, 0.0, 2.5].map(|x| [shot.at(x + 0.5, -0.5, 0.0), shot.at(x - 0.5, 0.5, 0.0)]);
    assert_eq!(colors, [[RED, GREEN], [RED, GREEN], [WHITE; 2]]);
}

#[test]
fn depth_tells_a_millimetre_a_kilometre_away_and_far_from_the_origin() {
    let mut studio = Studio::new();
    studio.look(Vec3::new(1e6, 0.0, 1000.0), Vec3::X * 1e6, perspective());
    studio.add(Primitive::Plane.id(), unlit(0.0, 1.0, 0.0), at(1e6, 0.0, 0.002) * upright(4000.0));
    studio.add(Primitive::Plane.id(), unlit(1.0, 0.0, 0.0), at(1e6, 0.0, 0.0) * upright(4000.0));
    assert!(studio.shoot().pixels().all(|pixel| pixel == GREEN));
}

#[test]
fn assets_are_uploaded_on_first_use_and_freed_on_request() {
    let mut studio = Studio::new();
    let (slot, quad) = (studio.texture(1, &[[255; 4]], ColorSpace::Srgb, nearest()), studio.asset(mesh(quad())));
    let counts = |studio: &mut Studio| {
        let capture = studio.inspect(None);
        (capture.meshes, capture.textures)
    };
    assert_eq!(counts(&mut studio), (0, 0));
    studio.add(quad, Material { base_color_texture: Some(slot), ..unlit(1.0, 1.0, 1.0) }, Affine3A::IDENTITY);
    assert_eq!(counts(&mut studio), (1, 1));

    // Even while a frame may still be using them.
    studio.publish();
    studio.renderer.send_assets(vec![(quad, None), (slot.texture, None)]);
    assert_eq!(counts(&mut studio), (0, 0));
    assert_eq!(studio.shoot().at(0.0, 0.0, 0.0), BLACK);
}
