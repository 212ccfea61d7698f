//! Bodies that are made of the colliders below them.

use glam::Vec3;
use maquette_assets::{Aabb, Primitive};
use maquette_physics::{Filter, bad_bodies, settle};
use maquette_runtime::Mode;
use maquette_scene::components::{CharacterController, Collider, Motion, RigidBody, Shape};
use maquette_scene::{EntityId, Flags, Place, SceneRead, Transform};

use crate::{BALL, CUBE, Level, assert_near, at};

impl Level {
    fn part(&mut self, parent: EntityId, transform: Transform, shape: Shape) -> EntityId {
        let id = self.shape("Part", transform, shape);
        self.scene.set_parent(id, Some(parent)).unwrap();
        id
    }

    /// A thin top with four legs, which reach 1 m below its origin.
    fn table(&mut self, transform: Transform) -> (EntityId, [EntityId; 4]) {
        let table = self.body(transform, Shape::Box { half_extents: Vec3::new(1.0, 0.05, 1.0) }, |_| {});
        let corners = [(-0.9, -0.9), (-0.9, 0.9), (0.9, -0.9), (0.9, 0.9)];
        let leg = |(x, z)| self.part(table, at(x, -0.5, z).with_scale(Vec3::new(0.1, 1.0, 0.1)), CUBE);
        (table, corners.map(leg))
    }
}

#[test]
fn a_table_stands_on_its_legs_and_falls_asleep_at_no_cost_for_each_step() {
    let mut level = Level::with_floor();
    let (table, legs) = level.table(at(0.0, 2.0, 0.0).with_rotation(Vec3::new(4.0, 30.0, 0.0)));
    level.step(2);
    let synced = level.physics().statistics().entities_synced;
    level.step(240);
    assert_near(level.position(table).y, 1.0, 0.01);
    assert_near(level.position(legs[0]).y, 0.5, 0.01);
    let work = level.physics().statistics();
    assert_eq!((work.bodies_built, work.entities_synced, level.physics().awake_bodies()), (6, synced, 0));
    assert_eq!(level.warnings, [""; 0]);
    assert_eq!(bad_bodies(&level.scene), []);
}

#[test]
fn a_body_needs_no_collider_of_its_own_and_its_mass_is_that_of_all_its_parts() {
    for (mass, speed) in [(0.0, 1.0), (4.0, 4.0)] {
        let mut level = Level::empty();
        let dumbbell = level.body(Transform::IDENTITY, CUBE, |body| {
            (body.mass, body.material.density, body.gravity_factor) = (mass, 8.0, 0.0)
        });
        level.scene.remove::<Collider>(dumbbell);
        level.step(1);
        assert!(level.physics().warning(dumbbell).unwrap().contains("needs a collider"));

        let ends = [-2.0, 2.0].map(|x| level.part(dumbbell, at(x, 0.0, 0.0), CUBE));
        level.step(1);
        assert_eq!(level.physics().warning(dumbbell), None);
        level.physics().apply_impulse(ends[0], Vec3::Z * 16.0);
        assert_near(level.physics().velocities(dumbbell).unwrap().0.z, speed, 1e-3);
    }
}

#[test]
fn a_body_enters_and_leaves_a_sensor_once_however_many_colliders_each_has() {
    let mut level = Level::empty();
    let gate = level.body(at(-1.0, -4.0, 0.0).with_scale(Vec3::new(1.0, 0.2, 4.0)), CUBE, |body| {
        (body.motion, body.is_sensor) = (Motion::Static, true)
    });
    level.part(gate, at(2.0, -2.0, 0.0), CUBE);
    let (table, _) = level.table(Transform::IDENTITY);
    level.step(120);
    let story: Vec<_> = level.contacts.iter().map(|it| (it.entities, it.is_trigger, it.began)).collect();
    assert_eq!(story, [([gate, table], true, true), ([gate, table], true, false)]);
}

#[test]
fn queries_name_the_body_once_and_a_ray_names_the_collider_too() {
    let mut level = Level::empty();
    let (table, legs) = level.table(Transform::IDENTITY);
    level.tick(Mode::Edit);
    let physics = level.physics();
    let first = |filter| physics.cast_ray(Vec3::new(-5.0, -0.5, -0.9), Vec3::X, 10.0, filter);
    let hit = first(Filter::default()).unwrap();
    assert_eq!((hit.entity, hit.collider), (table, legs[0]));
    let (other_body, other_leg) = (|id| id != table, |id| id != legs[0]);
    assert_eq!(first(Filter::default().only(&other_body)), None);
    assert_eq!(first(Filter::default().only_colliders(&other_leg)).unwrap().collider, legs[2]);
    assert_eq!(physics.overlap_sphere(Vec3::ZERO, 5.0, Filter::default()), [table]);
    assert_eq!(physics.nearest(Vec3::ZERO, 10).len(), 5);
}

#[test]
fn legs_that_are_moved_hidden_or_taken_away_in_play_change_the_body_at_once() {
    let mut level = Level::with_floor();
    let (table, legs) = level.table(at(0.0, 1.0, 0.0));
    level.step(90);
    for leg in legs {
        let mut transform = level.scene.transform(leg);
        transform.position.y = 0.0;
        level.scene.set_transform(leg, transform).unwrap();
    }
    level.step(90);
    assert_near(level.position(table).y, 0.5, 0.01);
    assert_eq!(level.physics().statistics().bodies_built, 6);

    level.scene.destroy(legs[0]).unwrap();
    level.scene.set_flags(legs[1], Flags::DEFAULT.with_active(false)).unwrap();
    level.scene.remove::<Collider>(legs[2]);
    level.scene.set_parent(legs[3], None).unwrap();
    level.step(90);
    assert_near(level.position(table).y, 0.05, 0.01);
    assert!(level.physics().warning(legs[3]).unwrap().contains("needs a rigid body"));
}

#[test]
fn a_platform_carries_a_load_on_its_child_collider() {
    let mut level = Level::empty();
    let lift = level.body(at(9.0, 0.0, 0.0), BALL, |body| body.motion = Motion::Kinematic);
    level.part(lift, at(-9.0, 0.0, 0.0), Shape::Hull { mesh: Some(Primitive::Cube.id()) });
    let load = level.body(at(0.0, 1.0, 0.0), CUBE, |_| {});
    for step in 1..=120 {
        level.scene.set_transform(lift, at(9.0 + step as f32 / 120.0, step as f32 / 60.0, 0.0)).unwrap();
        level.step(1);
    }
    assert!(level.position(load).abs_diff_eq(Vec3::new(1.0, 3.0, 0.0), 0.05), "{}", level.position(load));
    assert_eq!(level.physics().statistics().bodies_built, 3);
}

#[test]
fn a_faulty_child_is_named_and_one_that_a_character_carries_joins_nothing() {
    let mut level = Level::with_floor();
    let (table, _) = level.table(at(0.0, 1.0, 0.0));
    let flat = level.part(table, Transform::IDENTITY, Shape::Sphere { radius: 0.0 });
    let walker = level.shape("Walker", at(5.0, 1.0, 0.0), Shape::Capsule { radius: 0.4, half_height: 0.5 });
    level.scene.insert(walker, CharacterController::default()).unwrap();
    let shield = level.part(walker, at(0.0, 0.0, -1.0), CUBE);
    level.step(60);
    assert_near(level.position(table).y, 1.0, 0.01);
    assert!(level.physics().warning(shield).unwrap().contains("only its capsule"));
    let bad = bad_bodies(&level.scene);
    assert_eq!((bad.len(), bad[0].entity, bad[0].reason.as_str()), (1, flat, "its collider has a size of zero"));
}

#[test]
fn settling_stands_a_prop_on_its_child_colliders_and_passes_those_of_a_sensor() {
    let mut level = Level::with_floor();
    let zone = level.body(at(9.0, 2.0, 0.0), CUBE, |body| (body.motion, body.is_sensor) = (Motion::Static, true));
    level.part(zone, at(-9.0, 0.0, 0.0), CUBE);
    let (table, _) = level.table(at(0.0, 5.0, 0.0));
    level.scene.propagate();
    let settled = settle(&level.scene, &[table], |_, _| None).unwrap();
    assert_eq!(settled.warnings, [""; 0]);
    assert_near(settled.transforms[0].1.position.y, 1.0, 0.01);
}

#[test]
fn through_random_edits_the_colliders_are_those_that_a_fresh_system_builds() {
    /// For each entity: its warning, the bounds of its wireframe, and the body that a ray finds it in.
    fn survey(level: &mut Level) -> Vec<(Option<String>, Aabb, Option<EntityId>)> {
        level.tick(Mode::Edit);
        let ids: Vec<EntityId> = level.scene.entities().collect();
        let physics = level.physics();
        let describe = |id: EntityId| {
            let mut points = Vec::new();
            physics.wireframe(id, |line| points.extend_from_slice(line));
            let (bounds, is_it) = (Aabb::around(points), |found| found == id);
            let hit = physics.cast_ray(bounds.center(), Vec3::Y, 99.0, Filter::default().only_colliders(&is_it));
            (physics.warning(id).map(str::to_owned), bounds, hit.map(|hit| hit.entity))
        };
        ids.into_iter().map(describe).collect()
    }

    let mut state = 5_u32;
    let mut below = move |limit: usize| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (state >> 16) as usize % limit
    };
    let (mut level, mut joined) = (Level::empty(), 0);
    for round in 0..400 {
        for _ in 0..=below(3) {
            let ids: Vec<EntityId> = level.scene.entities().collect();
            let [id, other] = [(); 2].map(|()| ids.get(below(ids.len() + 1)).copied());
            let spot = at(below(5) as f32, below(5) as f32, 0.0).with_rotation(Vec3::Y * below(3) as f32 * 40.0);
            let mut body = RigidBody::default();
            body.motion = [Motion::Static, Motion::Kinematic, Motion::Dynamic][below(3)];
            let scene = &mut level.scene;
            match (below(12), id) {
                (0, Some(id)) => scene.destroy(id).unwrap(),
                (1, Some(id)) => _ = scene.remove::<Collider>(id),
                (2, Some(id)) => _ = scene.remove::<RigidBody>(id),
                (3 | 4, Some(id)) => scene.insert(id, body).unwrap(),
                (5, Some(id)) => scene.set_flags(id, Flags::DEFAULT.with_active(below(3) > 0)).unwrap(),
                (6, Some(id)) => _ = scene.set_parent(id, other),
                (7, Some(id)) => scene.set_transform(id, spot).unwrap(),
                (8, Some(id)) => scene.insert(id, Collider::default()).unwrap(),
                (_, parent) => {
                    let id = scene.create_at(Place { parent, before: None }, "Part", spot).unwrap();
                    scene.insert(id, Collider::default()).unwrap();
                }
            }
            level.observe();
        }
        let kept = survey(&mut level);
        let mut fresh = Level::empty();
        std::mem::swap(&mut fresh.scene, &mut level.scene);
        let expected = survey(&mut fresh);
        std::mem::swap(&mut fresh.scene, &mut level.scene);
        for ((kept, expected), id) in kept.iter().zip(&expected).zip(level.scene.entities()) {
            let is_in_place = kept.1 == expected.1 || kept.1.min.abs_diff_eq(expected.1.min, 1e-3);
            assert!(is_in_place && (&kept.0, kept.2) == (&expected.0, expected.2), "{kept:?} {expected:?} in {round}");
            joined += usize::from(kept.2.is_some_and(|head| head != id));
        }
    }
    assert!(joined > 300, "{joined}");
}
