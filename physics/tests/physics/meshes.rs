//! Mesh colliders as floors: they hold what lands on them, and are smooth to slide over.

use glam::Vec3;
use maquette_assets::{AssetId, Mesh, MeshData, Part, Primitive, Topology};
use maquette_physics::settle;
use maquette_scene::components::{Motion, Shape};
use maquette_scene::{Place, Transform};

use crate::{BALL, CUBE, Level, assert_near, at};

const COIN: Vec3 = Vec3::new(0.36, 0.06, 0.36);
/// Its top is at height 0 for a plane and for a cube, give or take 5 mm.
const FLOOR: Vec3 = Vec3::new(40.0, 0.01, 40.0);

fn add_floor(level: &mut Level, mesh: AssetId, scale: Vec3) {
    let shape = Shape::Mesh { mesh: Some(mesh) };
    level.body(Transform::IDENTITY.with_scale(scale), shape, |body| body.motion = Motion::Static);
}

fn hull(primitive: Primitive) -> Shape {
    Shape::Hull { mesh: Some(primitive.id()) }
}

/// Coins in the air, well apart, and turned every way by a fixed seed.
fn tosses() -> impl Iterator<Item = Transform> {
    let mut state = 7_u32;
    let mut angle = move || {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        state as f32 / u32::MAX as f32 * 360.0
    };
    (0..36_u8).map(move |index| {
        let place = at(f32::from(index % 6) * 4.0 - 10.0, 2.0, f32::from(index / 6) * 4.0 - 9.0);
        place.with_rotation(Vec3::new(angle(), angle(), angle())).with_scale(COIN)
    })
}

#[test]
fn tossed_hulls_stay_on_a_mesh_that_was_built_before_or_after_them() {
    for primitive in [Primitive::Plane, Primitive::Cube] {
        for head_start in [0, 1] {
            let mut level = Level::empty();
            let coins = Vec::from_iter(tosses().map(|toss| level.body(toss, hull(Primitive::Cylinder), |_| {})));
            level.step(head_start);
            add_floor(&mut level, primitive.id(), FLOOR);
            level.step(120);
            let fallen = coins.iter().filter(|&&coin| level.position(coin).y < 0.02).count();
            assert_eq!(fallen, 0, "through a {primitive:?}, with a head start of {head_start}");
        }
    }
}

#[test]
fn tossed_hulls_settle_on_a_mesh() {
    let mut level = Level::empty();
    level.mesh(Place::ROOT, Primitive::Plane, Transform::IDENTITY.with_scale(FLOOR));
    let coins = Vec::from_iter(tosses().map(|toss| level.mesh(Place::ROOT, Primitive::Cylinder, toss)));
    level.scene.propagate();
    let settled = settle(&level.scene, &coins, |_, _| None).unwrap();
    assert_eq!(settled.warnings, [""; 0]);
    assert_eq!(settled.transforms.iter().filter(|(_, rest)| rest.position.y > 0.02).count(), coins.len());
}

#[test]
fn a_fast_body_stops_at_a_mesh_from_any_distance() {
    let mut level = Level::empty();
    add_floor(&mut level, Primitive::Plane.id(), FLOOR);
    // Each falls half a metre in a step, and starts 2 mm above the last.
    let cubes = Vec::from_iter((0..250_u8).map(|index| {
        let start =
            at(f32::from(index % 16) * 2.0 - 15.0, 1.5 + f32::from(index) * 0.002, f32::from(index / 16) * 2.0 - 15.0);
        level.body(start, CUBE, |body| body.linear_velocity = Vec3::NEG_Y * 30.0)
    }));
    for _ in 0..6 {
        level.step(1);
        let lowest = cubes.iter().map(|&cube| level.position(cube).y - 0.5).fold(0.0, f32::min);
        assert_near(lowest, 0.0, 0.05);
    }
}

#[test]
fn bodies_slide_over_the_edges_between_level_triangles() {
    let square = [(0, 0), (0, 1), (1, 0), (1, 0), (0, 1), (1, 1)];
    let corners = |tile: i16| square.map(|(x, z)| Vec3::new(f32::from(tile % 12 + x), 0.0, f32::from(tile / 12 + z)));
    let positions = Vec::from_iter((0..144).flat_map(corners));
    let count = positions.len() as u32;
    let tiles = MeshData {
        normals: vec![Vec3::Y; positions.len()],
        positions,
        indices: (0..count).collect(),
        parts: vec![Part::new(Topology::Triangles, 0..count, None)],
        ..Default::default()
    };
    for (shape, scale) in
        [(hull(Primitive::Cylinder), COIN), (hull(Primitive::Cube), Vec3::ONE), (CUBE, Vec3::ONE), (BALL, Vec3::ONE)]
    {
        let (mut level, mesh, velocity) = (Level::empty(), AssetId::random(), Vec3::new(4.0, 0.0, 3.0));
        level.scene.assets_mut().insert(mesh, "Tiles", None, Mesh::new(tiles.clone()).unwrap());
        add_floor(&mut level, mesh, Vec3::ONE);
        let id = level.body(at(1.3, scale.y / 2.0, 1.6).with_scale(scale), shape, |body| {
            (body.material.friction, body.linear_velocity) = (0.0, velocity);
        });
        for _ in 0..120 {
            level.step(1);
            assert_near(level.physics().velocities(id).unwrap().0.distance(velocity), 0.0, 0.05);
        }
    }
}
