//! Flush tiles are as smooth as one floor, and real edges stay real.

use glam::Vec3;
use maquette_assets::Primitive;
use maquette_runtime::{Characters, Ground};
use maquette_scene::components::{CharacterController, Collider, Motion, Shape};
use maquette_scene::{EntityId, Place, Transform};

use crate::{BALL, CUBE, Level, assert_near, at};

#[derive(Clone, Copy, Debug)]
enum Tiles {
    Boxes,
    Hulls,
    CubeMeshes,
    PlaneMeshes,
    OneMeshOfCubes,
    ChildrenOfAPlatform,
}

const ALL: [Tiles; 6] = [
    Tiles::Boxes,
    Tiles::Hulls,
    Tiles::CubeMeshes,
    Tiles::PlaneMeshes,
    Tiles::OneMeshOfCubes,
    Tiles::ChildrenOfAPlatform,
];

/// Tiles of 1 m with their tops at height 0, from −0.5 to 11.5 in X and to 4.5 in Z.
fn tiled(tiles: Tiles) -> (Level, EntityId) {
    let mut level = Level::empty();
    let motion = if matches!(tiles, Tiles::ChildrenOfAPlatform) { Motion::Kinematic } else { Motion::Static };
    let floor = level.body(Transform::IDENTITY, Shape::Mesh { mesh: None }, |body| body.motion = motion);
    if !matches!(tiles, Tiles::OneMeshOfCubes) {
        level.scene.remove::<Collider>(floor);
    }
    for index in 0..60_u8 {
        let spot = at(f32::from(index % 12), -0.1, f32::from(index / 12)).with_scale(Vec3::new(1.0, 0.2, 1.0));
        let (cube, plane) = (Some(Primitive::Cube.id()), Some(Primitive::Plane.id()));
        let mut fixed = |spot, shape| level.body(spot, shape, |body| body.motion = Motion::Static);
        match tiles {
            Tiles::Boxes => _ = fixed(spot, CUBE),
            Tiles::Hulls => _ = fixed(spot, Shape::Hull { mesh: cube }),
            Tiles::CubeMeshes => _ = fixed(spot, Shape::Mesh { mesh: cube }),
            Tiles::PlaneMeshes => _ = fixed(Transform::at(spot.position.with_y(0.0)), Shape::Mesh { mesh: plane }),
            Tiles::OneMeshOfCubes => _ = level.mesh(Place::under(floor), Primitive::Cube, spot),
            Tiles::ChildrenOfAPlatform => {
                let tile = level.shape("Tile", spot, CUBE);
                level.scene.set_parent(tile, Some(floor)).unwrap();
            }
        }
    }
    (level, floor)
}

/// Starts and velocities: through the middles of tiles, along a seam, and across corners.
const RUNS: [(f32, Vec3); 4] = [
    (1.0, Vec3::new(5.0, 0.0, 0.0)),
    (1.5, Vec3::new(5.0, 0.0, 0.0)),
    (0.0, Vec3::new(4.0, 0.0, 4.0 / 3.0)),
    (2.0, Vec3::new(0.7, 0.0, 0.3)),
];

#[test]
fn balls_roll_and_boxes_slide_over_flush_tiles_without_a_hop_or_a_pause() {
    let hull = Shape::Hull { mesh: Some(Primitive::Cylinder.id()) };
    let mut failures = Vec::new();
    for tiles in ALL {
        for (shape, size) in [(BALL, 0.2), (BALL, 1.0), (CUBE, 0.2), (CUBE, 0.9), (hull, 0.5)] {
            for (z, velocity) in RUNS {
                let (mut level, _) = tiled(tiles);
                let start = at(0.03, size / 2.0, z).with_scale(Vec3::splat(size));
                let id = level.body(start, shape, |body| {
                    body.linear_velocity = velocity;
                    match shape {
                        BALL => body.angular_velocity = Vec3::Y.cross(velocity) / (size / 2.0),
                        _ => body.material.friction = 0.0,
                    }
                });
                let mut hop = 0.0_f32;
                for _ in 0..120 {
                    level.step(1);
                    hop = hop.max(level.position(id).y - size / 2.0);
                }
                let error = level.position(id).distance(start.position + velocity * 2.0);
                if hop > 0.002 || error > 0.15 {
                    failures.push(format!("{shape:?} of {size} on {tiles:?} from {z}: hops {hop}, and is {error} off"));
                }
            }
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn a_bouncing_ball_is_not_deflected_by_the_seams_that_it_lands_near() {
    for start in 0..20_u8 {
        let (mut level, _) = tiled(Tiles::Boxes);
        let id = level.body(at(f32::from(start) * 0.05, 0.6, 1.0).with_scale(Vec3::splat(0.4)), BALL, |body| {
            (body.linear_velocity, body.material.friction, body.material.restitution) = (Vec3::X * 3.0, 0.0, 0.7)
        });
        level.step(150);
        assert_near(level.physics().velocities(id).unwrap().0.x, 3.0, 0.03);
    }
}

#[test]
fn a_character_keeps_its_speed_and_its_height_over_flush_tiles() {
    for tiles in ALL {
        for (z, velocity) in RUNS {
            let (mut level, _) = tiled(tiles);
            let id = level.shape("Walker", at(0.03, 0.92, z), Shape::Capsule { radius: 0.3, half_height: 0.6 });
            level.scene.insert(id, CharacterController::default()).unwrap();
            level.runtime.get_mut::<Characters>().unwrap().get_mut(id).desired_velocity = velocity;
            for step in 0..120 {
                level.step(1);
                let motion = level.runtime.get::<Characters>().unwrap().get(id);
                let is_smooth = motion.ground == Ground::OnGround && motion.velocity.abs_diff_eq(velocity, 0.1);
                assert!(is_smooth, "{motion:?} on {tiles:?} from {z} in step {step}");
                assert_near(level.position(id).y, 0.92, 0.002);
            }
        }
    }
}

#[test]
fn a_kerb_on_the_tiles_stops_a_coin_and_a_ball_drops_off_their_end() {
    for tiles in ALL {
        let (mut level, floor) = tiled(tiles);
        let kerb = at(3.0, 0.01, 1.0).with_scale(Vec3::new(1.0, 0.02, 1.0));
        match tiles {
            Tiles::OneMeshOfCubes => level.mesh(Place::under(floor), Primitive::Cube, kerb),
            _ => level.block(kerb),
        };
        let coin = level.body(at(0.0, 0.01, 1.0).with_scale(Vec3::new(0.3, 0.02, 0.3)), CUBE, |body| {
            (body.linear_velocity, body.material.friction) = (Vec3::X, 0.0)
        });
        let ball =
            level.body(at(10.0, 0.1, 3.0).with_scale(Vec3::splat(0.2)), BALL, |body| body.linear_velocity = Vec3::X);
        level.step(200);
        assert!(level.position(coin).x < 2.4 && level.position(ball).y < -1.0, "on {tiles:?}");
    }
}
