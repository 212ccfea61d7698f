//! Rigid bodies: each field's effect, and how they follow the scene.

use glam::Vec3;
use maquette_assets::{AssetId, Primitive};
use maquette_physics::{Filter, GRAVITY};
use maquette_runtime::Mode;
use maquette_scene::components::{CharacterController, Collider, Motion, MotionQuality, RigidBody, Shape};
use maquette_scene::{Flags, Place, SceneRead, Transform};

use crate::{BALL, CUBE, Level, assert_near, at};

#[test]
fn free_flight_follows_velocity_gravity_and_damping() {
    let mut level = Level::empty();
    let plain = level.body(at(0.0, 0.0, 0.0), BALL, |_| {});
    let thrown = level.body(at(0.0, 0.0, 5.0), BALL, |body| {
        (body.gravity_factor, body.linear_velocity, body.angular_velocity) = (0.5, Vec3::X * 3.0, Vec3::Y)
    });
    let damped = level.body(at(0.0, 0.0, 10.0), BALL, |body| {
        (body.gravity_factor, body.linear_velocity, body.angular_velocity) = (0.0, Vec3::X * 3.0, Vec3::Y * 3.0);
        (body.linear_damping, body.angular_damping) = (1.0, 2.0);
    });
    level.step(60);
    assert_near(level.position(plain).y, -GRAVITY / 2.0, 0.03);
    assert!(level.position(thrown).abs_diff_eq(Vec3::new(3.0, -GRAVITY / 4.0, 5.0), 0.02));
    assert_near(level.scene.transform(thrown).rotation.y, 1_f32.to_degrees(), 0.1);
    let (velocity, spin) = level.physics().velocities(damped).unwrap();
    assert_near(velocity.x, 3.0 * (-1_f32).exp(), 0.02);
    assert_near(spin.y, 3.0 * (-2_f32).exp(), 0.02);
}

#[test]
fn each_shape_rests_at_the_height_that_its_scale_offset_and_rotation_give() {
    let cube = Some(Primitive::Cube.id());
    let capsule = Shape::Capsule { radius: 0.25, half_height: 0.5 };
    let cases = [
        (CUBE, Vec3::new(3.0, 2.0, -3.0), Vec3::ZERO, Vec3::ZERO, 1.0),
        (CUBE, Vec3::splat(2.0), Vec3::Y * 0.25, Vec3::ZERO, 0.5),
        (
            Shape::Box { half_extents: Vec3::new(0.2, 1.0, 1.0) },
            Vec3::new(1.0, 2.0, 1.0),
            Vec3::ZERO,
            Vec3::Z * 90.0,
            0.4,
        ),
        (BALL, Vec3::splat(3.0), Vec3::ZERO, Vec3::ZERO, 1.5),
        (capsule, Vec3::splat(2.0), Vec3::ZERO, Vec3::X * 90.0, 0.5),
        (Shape::Hull { mesh: cube }, Vec3::new(-2.0, 0.5, 2.0), Vec3::ZERO, Vec3::ZERO, 0.25),
    ];
    let mut level = Level::empty();
    let floor = Shape::Mesh { mesh: Some(Primitive::Plane.id()) };
    level.body(Transform::IDENTITY.with_scale(Vec3::splat(100.0)), floor, |body| body.motion = Motion::Static);
    let mut x = -20.0;
    let bodies = cases.map(|(shape, scale, offset, rotation, height)| {
        x += 6.0;
        let id = level.body(at(x, 3.0, 1.0).with_scale(scale), shape, |_| {});
        level
            .scene
            .update(id, |collider: &mut Collider| (collider.offset, collider.rotation) = (offset, rotation))
            .unwrap();
        (id, scale, height)
    });
    level.step(150);
    for (id, scale, height) in bodies {
        assert_near(level.position(id).y, height, 0.01);
        assert_eq!(level.scene.transform(id).scale, scale);
    }
    assert_eq!(level.warnings, [""; 0]);
}

#[test]
fn friction_restitution_mass_and_density_have_their_effects() {
    let mut level = Level::with_floor();
    let slid = [0.5, 0.125].map(|friction| {
        level.body(at(0.0, 0.5, friction * 20.0), CUBE, |body| {
            (body.linear_velocity, body.material.friction) = (Vec3::X * 4.0, friction)
        })
    });
    let bouncy = level.body(at(-5.0, 4.5, 0.0), BALL, |body| body.material.restitution = 0.5);
    let weighed = [(4.0, 1000.0), (0.0, 8.0)].map(|(mass, density)| {
        level.body(at(mass * 5.0, 9.0, -9.0), CUBE, |body| {
            (body.mass, body.material.density, body.gravity_factor) = (mass, density, 0.0)
        })
    });
    level.step(60);
    let highest = (0..60).map(|_| (level.step(1), level.position(bouncy).y).1).fold(0.0, f32::max);
    assert_near(highest - 0.5, 4.0 * 0.25, 0.15);
    // They stop after v² / 2μg, where μ is the geometric mean with the floor's 0.5.
    assert_near(level.position(slid[0]).x, 16.0 / (2.0 * 0.5 * GRAVITY), 0.1);
    assert_near(level.position(slid[1]).x, 16.0 / (2.0 * 0.25 * GRAVITY), 0.1);
    for (id, speed) in weighed.into_iter().zip([2.0, 1.0]) {
        level.physics().apply_impulse(id, Vec3::Z * 8.0);
        assert_near(level.physics().velocities(id).unwrap().0.z, speed, 1e-3);
    }
}

#[test]
fn only_a_continuous_bullet_is_stopped_by_a_thin_moving_body() {
    let end = |quality| {
        let mut level = Level::empty();
        level.body(at(7.3, 0.0, 0.0).with_scale(Vec3::new(0.05, 4.0, 4.0)), CUBE, |body| {
            body.motion = Motion::Kinematic
        });
        let bullet = level.body(Transform::IDENTITY.with_scale(Vec3::splat(0.1)), BALL, |body| {
            (body.linear_velocity, body.gravity_factor, body.motion_quality) = (Vec3::X * 300.0, 0.0, quality)
        });
        level.step(10);
        level.position(bullet).x
    };
    assert!(end(MotionQuality::Discrete) > 20.0 && end(MotionQuality::Continuous) < 7.3);
}

#[test]
fn different_high_layers_pass_through_each_other_until_told_to_meet() {
    let mut level = Level::with_floor();
    level.body(at(0.0, 1.0, 0.0).with_scale(Vec3::new(20.0, 0.2, 20.0)), CUBE, |body| {
        (body.motion, body.layer) = (Motion::Static, 3)
    });
    let bodies = [1, 3, 4].map(|layer| {
        level.body(at(f32::from(layer) * 2.0, 2.0, 0.0), Shape::Sphere { radius: 0.3 }, |body| body.layer = layer)
    });
    level.step(90);
    assert_eq!(bodies.map(|id| level.position(id).y > 1.0), [true, true, false]);
    level.physics().set_layers_meet(3, 1, false);
    level.step(90);
    assert_eq!(bodies.map(|id| level.position(id).y > 1.0), [false, true, false]);
}

#[test]
fn a_sensor_reports_entering_and_leaving_and_blocks_nothing() {
    let mut level = Level::with_floor();
    let ball = level.body(at(0.0, 6.0, 0.0), BALL, |_| {});
    let sensor = level.body(at(0.0, 3.0, 0.0), CUBE, |body| (body.motion, body.is_sensor) = (Motion::Static, true));
    level.step(90);
    assert_near(level.position(ball).y, 0.5, 0.01);
    level.scene.destroy(ball).unwrap();
    level.step(1);
    let story: Vec<_> = level.contacts.iter().map(|contact| (contact.is_trigger, contact.began)).collect();
    assert_eq!(story, [(true, true), (true, false), (false, true), (false, false)]);
    assert!(level.contacts[1].entities == [sensor, ball] && level.contacts[3].entities.contains(&ball));
}

#[test]
fn a_kinematic_body_follows_its_transform_or_its_velocity_and_carries_its_load() {
    let mut level = Level::empty();
    let lift = level.body(at(0.0, 0.0, 0.0), CUBE, |body| body.motion = Motion::Kinematic);
    let belt = level
        .body(at(0.0, 0.0, 5.0), CUBE, |body| (body.motion, body.linear_velocity) = (Motion::Kinematic, Vec3::X * 0.5));
    let loads = [0.0, 5.0].map(|z| level.body(at(0.0, 1.0, z), CUBE, |_| {}));
    for step in 1..=120 {
        level.scene.set_transform(lift, at(0.0, step as f32 / 60.0, 0.0)).unwrap();
        level.step(1);
    }
    assert_near(level.position(loads[0]).y, 3.0, 0.02);
    assert_near(level.position(belt).x, 1.0, 1e-3);
    assert_near(level.position(loads[1]).x, 1.0, 0.05);
}

#[test]
fn a_body_moves_the_same_under_any_parent() {
    let run = |parent: Option<Transform>, parent_falls: bool| {
        let mut level = Level::with_floor();
        let id = level.body(at(0.0, 2.0, 0.0), CUBE, |body| {
            (body.linear_velocity, body.material.friction) = (Vec3::X * 2.0, 0.0)
        });
        if let Some(transform) = parent {
            let parent = level.body(transform, BALL, |body| {
                (body.motion, body.angular_velocity) =
                    (if parent_falls { Motion::Dynamic } else { Motion::Static }, Vec3::ONE)
            });
            level.scene.set_parent(id, Some(parent)).unwrap();
            let local = Transform::IDENTITY.split(transform.matrix().inverse() * at(0.0, 2.0, 0.0).matrix());
            level.scene.set_transform(id, local.transform).unwrap();
        }
        level.step(240);
        assert_eq!(level.physics().statistics().bodies_built, 2 + u64::from(parent.is_some()));
        level.position(id)
    };
    let turned = at(9.0, 200.0, 9.0).with_rotation(Vec3::new(30.0, 40.0, 0.0));
    let expected = run(None, false);
    for (parent, falls) in [
        (turned.with_scale(Vec3::splat(3.0)), false),
        (turned.with_scale(Vec3::new(1.0, -1.0, 1.0)), false),
        (at(9.0, 9.0, 9.0).with_scale(Vec3::new(0.5, 2.0, 4.0)), false),
        (turned, true),
    ] {
        let found = run(Some(parent), falls);
        assert!(found.abs_diff_eq(expected, 0.02), "{found} is not {expected} under {parent:?}");
    }
}

#[test]
fn tuning_keeps_a_body_and_resizing_rebuilds_it_at_the_same_speed() {
    let mut level = Level::empty();
    let id = level.body(at(0.0, 0.0, 0.0), BALL, |_| {});
    level.step(60);
    level.tune(id, |body| (body.gravity_factor, body.mass) = (0.0, 3.0));
    level.scene.set_transform(id, at(7.0, 0.0, 0.0)).unwrap();
    level.step(30);
    assert_eq!(level.physics().statistics().bodies_built, 1);
    level.scene.update(id, |collider: &mut Collider| collider.shape = CUBE).unwrap();
    level.step(30);
    assert_eq!(level.physics().statistics().bodies_built, 2);
    assert!(level.position(id).abs_diff_eq(Vec3::new(7.0, -GRAVITY, 0.0), 0.01), "{}", level.position(id));
}

#[test]
fn what_rests_on_a_body_falls_when_that_is_hidden_moved_or_loses_its_collider() {
    let mut level = Level::empty();
    let supports = [0.0, 5.0, 10.0].map(|x| level.block(at(x, 0.0, 0.0)));
    let loads = [0.0, 5.0, 10.0].map(|x| level.body(at(x, 1.0, 0.0), CUBE, |_| {}));
    level.step(180);
    assert_eq!(level.physics().awake_bodies(), 0);
    level.scene.set_flags(supports[0], Flags::DEFAULT.with_active(false)).unwrap();
    level.scene.set_transform(supports[1], at(5.0, 0.0, 9.0)).unwrap();
    level.scene.remove::<Collider>(supports[2]);
    level.step(60);
    assert_eq!(loads.map(|id| level.position(id).y < -3.0), [true; 3]);
}

#[test]
fn sleeping_bodies_and_editing_cost_no_work_for_each_body() {
    let mut level = Level::with_floor();
    let bodies: Vec<_> = (0..50).map(|index| level.body(at(index as f32 * 1.5, 0.6, 0.0), CUBE, |_| {})).collect();
    (0..5).for_each(|_| level.tick(Mode::Edit));
    let synced = level.physics().statistics().entities_synced + 1;
    level.scene.set_transform(bodies[0], at(0.0, 0.6, 8.0)).unwrap();
    (0..5).for_each(|_| level.tick(Mode::Edit));
    let work = level.physics().statistics();
    assert_eq!((work.steps, work.entities_synced, work.bodies_built, work.poses_written), (0, synced, 51, 0));
    let hit = level.physics().cast_ray(Vec3::new(0.0, 5.0, 8.0), Vec3::NEG_Y, 10.0, Filter::default()).unwrap();
    assert_eq!(hit.entity, bodies[0]);

    level.step(180);
    let asleep = level.physics().statistics();
    level.step(10);
    let later = level.physics().statistics();
    assert_eq!((later.entities_synced, later.poses_written), (synced, asleep.poses_written));
}

#[test]
fn two_runs_give_the_same_bits() {
    let run = || {
        let mut level = Level::with_floor();
        let tumbling = |index: usize| {
            at(index as f32 % 3.0 * 0.4, 1.0 + index as f32 * 1.5, 0.0).with_rotation(Vec3::splat(index as f32 * 17.0))
        };
        let bodies: Vec<_> =
            (0..20).map(|index| level.body(tumbling(index), [CUBE, BALL][index % 2], |_| {})).collect();
        level.step(200);
        (bodies.iter().map(|&id| level.scene.transform(id)).collect::<Vec<_>>(), level.contacts)
    };
    assert_eq!(run(), run());
}

#[test]
fn a_bad_body_gets_a_warning_with_its_name_and_the_rest_play_on() {
    let mut level = Level::with_floor();
    let sound = level.body(at(0.0, 2.0, 0.0), BALL, |_| {});
    let far = |index: u8| at(f32::from(index) * 4.0, 2.0, 9.0);
    let with_mesh = level.body(far(0), Shape::Mesh { mesh: Some(Primitive::Cube.id()) }, |_| {});
    let (boxy, bare) = (level.shape("Boxy", far(1), CUBE), level.scene.create_at(Place::ROOT, "Bare", far(2)).unwrap());
    level.scene.insert(boxy, CharacterController::default()).unwrap();
    level.scene.insert(bare, RigidBody::default()).unwrap();
    let cases = [
        (with_mesh, "convex hull"),
        (boxy, "needs a capsule"),
        (bare, "needs a collider"),
        (level.shape("Lone", far(3), CUBE), "needs a rigid body"),
        (level.body(far(4), Shape::Sphere { radius: 0.0 }, |_| {}), "size of zero"),
        (level.body(far(5).with_scale(Vec3::new(1.0, 0.0, 1.0)), CUBE, |_| {}), "size of zero"),
        (level.body(far(6).with_scale(Vec3::splat(1e30)), CUBE, |_| {}), "larger than"),
        (level.body(at(1e20, 0.0, 0.0), CUBE, |_| {}), "from the origin"),
        (level.body(far(7), Shape::Hull { mesh: Some(AssetId::random()) }, |_| {}), "no mesh"),
        (level.body(far(8), Shape::Hull { mesh: Some(Primitive::Plane.id()) }, |_| {}), "not simulated"),
        (level.body(far(9), CUBE, |body| body.material.density = 0.0), "a mass or a density"),
        (level.body(far(10), CUBE, |body| body.gravity_factor = f32::MAX), "not finite"),
    ];
    for (index, (id, _)) in cases.iter().enumerate() {
        level.scene.set_name(*id, &format!("Case {index}")).unwrap();
    }
    level.step(120);
    for (index, (_, words)) in cases.iter().enumerate() {
        let is_it = |warning: &String| warning.starts_with(&format!("\"Case {index}\"")) && warning.contains(words);
        assert!(level.warnings.iter().any(is_it), "{words}: {:#?}", level.warnings);
    }
    assert_eq!(level.warnings.len(), cases.len(), "{:#?}", level.warnings);
    [sound, with_mesh].into_iter().for_each(|id| assert_near(level.position(id).y, 0.5, 0.01));
}

#[test]
fn a_coin_rests_on_a_mesh_the_same_way_whichever_comes_first_in_the_scene() {
    let run = |floor_index: usize| {
        let mut level = Level::empty();
        let ids = [0, 1].map(|index| {
            if index == floor_index {
                let tiles = Shape::Mesh { mesh: Some(Primitive::Cube.id()) };
                level.body(at(0.0, -0.1, 0.0).with_scale(Vec3::new(4.0, 0.2, 4.0)), tiles, |body| {
                    body.motion = Motion::Static
                })
            } else {
                let disc = Shape::Hull { mesh: Some(Primitive::Cylinder.id()) };
                level.body(at(0.3, 2.0, 0.2).with_scale(Vec3::new(0.36, 0.12, 0.36)), disc, |_| {})
            }
        });
        level.step(200);
        level.position(ids[1 - floor_index])
    };
    assert_eq!(run(0), run(1));
    assert_near(run(1).y, 0.06, 0.005);
}

#[test]
fn a_platform_with_default_values_keeps_its_speed_and_its_spin() {
    let mut level = Level::empty();
    let platform = level.body(Transform::IDENTITY, CUBE, |body| {
        *body = RigidBody::default();
        (body.motion, body.linear_velocity, body.angular_velocity) = (Motion::Kinematic, Vec3::X * 2.0, Vec3::Y);
    });
    level.step(3600);
    assert_eq!(level.physics().velocities(platform), Some((Vec3::X * 2.0, Vec3::Y)));
    assert_near(level.position(platform).x, 120.0, 0.05);
}

#[test]
fn very_fast_and_very_slow_bodies_move_as_asked_or_get_a_warning() {
    let mut level = Level::empty();
    let mut z = 0.0;
    let mut weightless = |level: &mut Level, speed: f32, spin: f32| {
        z += 5.0;
        level.body(at(0.0, 0.0, z), CUBE, |body| {
            (body.gravity_factor, body.linear_velocity, body.angular_velocity) = (0.0, Vec3::X * speed, Vec3::Y * spin)
        })
    };
    let cases = [(900.0, 0.0), (0.08, 0.0), (0.005, 0.0), (0.0, 100.0), (0.0, 0.02)];
    let bodies = cases.map(|(speed, spin)| weightless(&mut level, speed, spin));
    let feather = level.body(at(0.0, 0.0, -5.0), BALL, |body| body.gravity_factor = 0.005);
    level.step(300);
    for (id, (speed, spin)) in bodies.into_iter().zip(cases) {
        assert_near(level.position(id).x, speed * 5.0, speed * 0.01);
        assert_near(level.physics().velocities(id).unwrap().1.y, spin, spin * 0.01);
    }
    assert_near(level.position(feather).y, -GRAVITY * 0.005 * 12.5, 0.01);
    assert_eq!(level.warnings, [""; 0]);

    weightless(&mut level, 1e6, 0.0);
    weightless(&mut level, 0.0, 1000.0);
    level.step(1);
    assert!(level.warnings[0].contains("100 km/s") && level.warnings[1].contains("200 rad/s"), "{:?}", level.warnings);
}

#[test]
fn a_bullet_at_900_metres_a_second_is_stopped_by_a_wall() {
    let mut level = Level::empty();
    level.block(at(100.0, 0.0, 0.0).with_scale(Vec3::new(0.1, 4.0, 4.0)));
    let bullet = level.body(Transform::IDENTITY.with_scale(Vec3::splat(0.05)), BALL, |body| {
        (body.linear_velocity, body.gravity_factor) = (Vec3::X * 900.0, 0.0)
    });
    level.step(20);
    assert_near(level.position(bullet).x, 99.9, 0.1);
}
