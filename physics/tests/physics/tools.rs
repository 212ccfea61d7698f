//! Queries, wireframes, fitting and settling.

use glam::{Quat, Vec3};
use maquette_assets::{Aabb, Primitive};
use maquette_physics::{Filter, FitShape, Physics, Settling, fit_collider, settle};
use maquette_runtime::{Mode, WorldPose};
use maquette_scene::components::{Collider, Motion, RigidBody};
use maquette_scene::file::Progress;
use maquette_scene::{EntityId, Place, SceneRead, Transform};

use crate::{BALL, Level, assert_near, at};

impl Level {
    fn wireframe_bounds(&mut self, id: EntityId) -> Aabb {
        self.tick(Mode::Edit);
        let mut points = Vec::new();
        self.physics().wireframe(id, |line| points.extend_from_slice(line));
        Aabb::around(points)
    }

    fn fit(&mut self, id: EntityId, shape: FitShape) {
        self.scene.propagate();
        let (collider, mut body) = (fit_collider(&self.scene, id, shape, |_| false).unwrap(), RigidBody::default());
        body.motion = Motion::Static;
        self.scene.insert(id, collider).unwrap();
        self.scene.insert(id, body).unwrap();
    }
}

#[test]
fn nonsense_and_dead_entities_meet_nothing_and_move_nothing() {
    let mut level = Level::with_floor();
    let (ball, dead) = (level.body(at(0.0, 2.0, 0.0), BALL, |_| {}), level.block(at(9.0, 0.0, 0.0)));
    level.scene.destroy(dead).unwrap();
    level.tick(Mode::Edit);
    assert!(fit_collider(&level.scene, dead, FitShape::Box, |_| false).is_none());
    assert!(settle(&level.scene, &[dead], |_, _| None).is_err());

    let (physics, all) = (level.runtime.get_mut::<Physics>().unwrap(), Filter::default());
    let (position, rotation) = (Vec3::ZERO, Quat::IDENTITY);
    for size in [f32::NAN, -1.0] {
        assert_eq!(physics.overlap_sphere(position, size, all), []);
        assert_eq!(physics.overlap_box(WorldPose { position, rotation }, Vec3::new(1.0, size, 1.0), all), []);
        assert_eq!(physics.cast_ray(Vec3::Y * 5.0, Vec3::NEG_Y, size, all), None);
    }
    for nowhere in [Vec3::NAN, Vec3::INFINITY] {
        assert_eq!((physics.overlap_sphere(nowhere, 1.0, all), physics.nearest(nowhere, 5)), (vec![], vec![]));
        physics.apply_impulse(ball, nowhere);
    }
    assert_eq!(physics.overlap_sphere(position, f32::INFINITY, all).len(), 2);
    assert_eq!(physics.nearest(position, usize::MAX).len(), 2);
    assert_eq!(physics.velocities(ball), Some((Vec3::ZERO, Vec3::ZERO)));
}

#[test]
fn rays_and_overlaps_see_what_their_filter_lets_through() {
    let mut level = Level::empty();
    let sensor = level.body(at(2.0, 0.0, 0.0), BALL, |body| body.is_sensor = true);
    let near = level.body(at(4.0, 0.0, 0.0), BALL, |_| {});
    let far = level.body(at(6.0, 0.0, 0.0), BALL, |body| body.layer = 5);
    level.tick(Mode::Edit);
    let physics = level.physics();
    let first = |distance, filter| physics.cast_ray(Vec3::ZERO, Vec3::X * 9.0, distance, filter);
    let hit = first(10.0, Filter::default()).unwrap();
    assert_eq!((hit.entity, hit.distance, hit.point.x, hit.normal), (near, 3.5, 3.5, Vec3::NEG_X));
    let not_near = |id| id != near;
    let filters =
        [Filter::default().with_sensors(), Filter::default().with_layers(1 << 5), Filter::default().only(&not_near)];
    assert_eq!(filters.map(|filter| first(10.0, filter).unwrap().entity), [sensor, far, far]);
    assert!(first(3.0, Filter::default()).is_none());

    assert_eq!(physics.overlap_sphere(Vec3::X * 3.0, 1.0, Filter::default()), [near]);
    let turned = WorldPose { position: Vec3::X * 9.0, rotation: Quat::from_rotation_y(90_f32.to_radians()) };
    assert_eq!(physics.overlap_box(turned, Vec3::new(0.1, 0.1, 3.0), Filter::default()), [far]);
    level.scene.destroy(near).unwrap();
    level.tick(Mode::Edit);
    assert_eq!(level.physics().cast_ray(Vec3::ZERO, Vec3::X, 10.0, Filter::default()).unwrap().entity, far);
}

#[test]
fn a_fitted_collider_has_the_bounds_of_what_is_drawn_below_the_entity() {
    let cases = [
        (FitShape::Box, Vec3::new(1.0, 2.0, 3.0)),
        (FitShape::Hull, Vec3::new(1.0, 2.0, 3.0)),
        (FitShape::Mesh, Vec3::new(1.0, 2.0, 3.0)),
        (FitShape::Sphere, Vec3::splat(2.0)),
        (FitShape::Capsule, Vec3::new(1.0, 1.0, 3.0)),
        (FitShape::Capsule, Vec3::new(3.0, 1.0, 1.0)),
    ];
    for (shape, size) in cases {
        let mut level = Level::empty();
        let group = level.scene.create_at(Place::ROOT, "Group", at(5.0, 0.0, 0.0).with_scale(size)).unwrap();
        let part = level.mesh(Place::under(group), Primitive::Cube, at(0.0, 0.5, 0.0));
        level.fit(group, shape);
        let bounds = level.wireframe_bounds(group);
        let expected = level
            .scene
            .assets()
            .mesh_or_placeholder(Primitive::Cube.id())
            .bounds()
            .transformed(&level.scene.world(part));
        assert!(
            bounds.min.abs_diff_eq(expected.min, 1e-3) && bounds.max.abs_diff_eq(expected.max, 1e-3),
            "{shape:?}: {bounds:?}"
        );
    }
}

#[test]
fn a_hull_follows_the_meshes_below_it() {
    let mut level = Level::empty();
    let table = level.mesh(Place::ROOT, Primitive::Cube, Transform::IDENTITY);
    level.fit(table, FitShape::Hull);
    assert_near(level.wireframe_bounds(table).max.y, 0.5, 1e-4);
    let vase = level.mesh(Place::under(table), Primitive::Cube, at(0.0, 1.0, 0.0));
    assert_near(level.wireframe_bounds(table).max.y, 1.5, 1e-4);
    level.scene.set_transform(vase, at(0.0, 2.0, 0.0)).unwrap();
    assert_near(level.wireframe_bounds(table).max.y, 2.5, 1e-4);
    level.fit(vase, FitShape::Box);
    assert_near(level.wireframe_bounds(table).max.y, 0.5, 1e-4);
}

#[test]
fn hulls_within_hulls_each_follow_their_own_meshes() {
    let mut level = Level::empty();
    let table = level.mesh(Place::ROOT, Primitive::Cube, Transform::IDENTITY);
    let vase = level.mesh(Place::under(table), Primitive::Cube, at(0.0, 1.0, 0.0));
    level.fit(vase, FitShape::Hull);
    level.tick(Mode::Edit);
    level.fit(table, FitShape::Hull);
    assert_near(level.wireframe_bounds(table).max.y, 0.5, 1e-4);
    level.mesh(Place::under(vase), Primitive::Cube, at(0.0, 1.0, 0.0));
    assert_near(level.wireframe_bounds(vase).max.y, 2.5, 1e-4);
    level.scene.remove::<Collider>(vase).unwrap();
    assert_near(level.wireframe_bounds(table).max.y, 2.5, 1e-4);
}

#[test]
fn a_body_goes_even_if_its_slot_is_used_again_before_the_next_tick() {
    let mut level = Level::empty();
    let block = level.block(Transform::IDENTITY);
    level.tick(Mode::Edit);
    level.scene.destroy(block).unwrap();
    level.observe();
    let successor = level.scene.create_at(Place::ROOT, "Successor", Transform::IDENTITY).unwrap();
    assert_eq!(successor.slot(), block.slot());
    level.observe();
    level.tick(Mode::Edit);
    assert!(level.physics().is_empty());
}

#[test]
fn props_with_no_colliders_settle_on_meshes_and_on_each_other() {
    let mut level = Level::empty();
    level.mesh(Place::ROOT, Primitive::Plane, at(0.0, -1.0, 0.0).with_scale(Vec3::splat(20.0)));
    let shelf = level.scene.create_at(Place::ROOT, "Shelf", at(1.0, 1.0, 0.0).with_scale(Vec3::splat(2.0))).unwrap();
    let low = level.mesh(Place::under(shelf), Primitive::Cube, at(0.0, 0.0, 0.0));
    let high = level.mesh(Place::ROOT, Primitive::Cube, at(1.0, 3.0, 0.0));
    let tilted = level.mesh(Place::ROOT, Primitive::Cube, at(-4.0, 1.0, 0.0).with_rotation(Vec3::Z * 20.0));
    let resting = level.mesh(Place::ROOT, Primitive::Cube, at(6.0, -0.5, 0.0));
    let lost = level.mesh(Place::ROOT, Primitive::Sphere, at(15.0, 0.0, 0.0));
    level.scene.propagate();

    let settled = settle(&level.scene, &[low, high, tilted, resting, lost], |_, _| None).unwrap();
    assert_eq!((settled.transforms.len(), settled.warnings.len()), (3, 1), "{settled:?}");
    assert!(settled.warnings[0].contains("nothing to land on"));
    settled.transforms.into_iter().for_each(|(id, transform)| level.scene.set_transform(id, transform).unwrap());
    level.scene.propagate();
    for (id, height) in [(low, 0.0), (high, 1.5), (tilted, -0.5)] {
        assert_near(level.position(id).y, height, 0.01);
    }
    assert_near(level.scene.transform(tilted).rotation.z, 0.0, 0.5);
}

#[test]
fn a_prop_that_topples_under_a_stretched_parent_ends_on_the_floor() {
    for (scale, tilt) in [[1.0, 2.0, 0.5], [3.0, 1.0, 1.0], [-1.0, 0.4, 1.0]].into_iter().zip([25.0, 40.0, 60.0]) {
        let mut level = Level::empty();
        level.mesh(Place::ROOT, Primitive::Cube, at(0.0, -0.5, 0.0).with_scale(Vec3::new(40.0, 1.0, 40.0)));
        let shelf = level.scene.create_at(Place::ROOT, "Shelf", at(0.0, 4.0, 0.0).with_scale(scale.into())).unwrap();
        let tall = at(0.0, 0.0, 0.0).with_scale(Vec3::new(1.0, 2.0, 1.0)).with_rotation(Vec3::new(tilt, 10.0, tilt));
        let prop = level.scene.create_at(Place::under(shelf), "Prop", tall).unwrap();
        let part = level.mesh(Place::under(prop), Primitive::Cube, at(0.0, 0.0, 0.0).with_rotation(Vec3::X * 30.0));
        level.scene.propagate();

        let settled = settle(&level.scene, &[prop], |_, _| None).unwrap();
        level.scene.set_transform(prop, settled.transforms[0].1).unwrap();
        level.scene.propagate();
        let bounds = Aabb::around([Vec3::splat(-0.5), Vec3::splat(0.5)]).transformed(&level.scene.world(part));
        assert_near(bounds.min.y, 0.0, 0.01);
    }
}

#[test]
fn a_collider_with_no_rigid_body_is_drawn_and_meets_nothing_until_it_has_one() {
    let mut level = Level::empty();
    let shelf = level.shape("Shelf", at(0.0, 0.0, 0.0), crate::CUBE);
    let [first, second] = [1.1, 9.0].map(|height| level.body(at(0.0, height, 0.0), BALL, |_| {}));
    assert_near(level.wireframe_bounds(shelf).max.y, 0.5, 1e-4);
    level.step(50);
    assert!(level.position(first).y < -2.0 && level.warnings[0].contains("needs a rigid body"));
    level.scene.insert(shelf, RigidBody::default()).unwrap();
    level.tune(shelf, |body| body.motion = Motion::Static);
    level.step(120);
    assert_near(level.position(second).y, 1.0, 0.02);
}

#[test]
fn the_nearest_bodies_are_found_without_the_rest() {
    let mut level = Level::empty();
    let row: Vec<_> = (0..200).map(|index| level.block(at(index as f32 * 2.0, 0.0, 0.0))).collect();
    level.tick(Mode::Edit);
    let mut nearest = level.physics().nearest(Vec3::ZERO, 20);
    nearest.sort();
    assert!((10..=20).contains(&nearest.len()) && row.starts_with(&nearest), "{nearest:?}");
    assert_eq!(level.physics().nearest(Vec3::ZERO, 500).len(), 200);
}

#[test]
fn a_prop_that_is_duplicated_in_place_soon_rests_on_its_original() {
    for primitive in [Primitive::Cylinder, Primitive::Cube] {
        for (falling, has_colliders) in [(1, false), (2, false), (1, true), (2, true)] {
            let mut level = Level::empty();
            level.mesh(Place::ROOT, Primitive::Cube, at(0.0, -0.05, 0.0).with_scale(Vec3::new(20.0, 0.1, 20.0)));
            let barrels = [(); 2].map(|()| level.mesh(Place::ROOT, primitive, at(0.0, 0.5, 0.0)));
            if has_colliders {
                barrels.into_iter().for_each(|barrel| level.fit(barrel, FitShape::Hull));
            }
            level.scene.propagate();
            let settled = settle(&level.scene, &barrels[2 - falling..], |_, _| None).unwrap();
            assert!(settled.steps < 200 && settled.warnings.is_empty(), "{settled:?}");
            for (id, transform) in settled.transforms {
                level.scene.set_transform(id, transform).unwrap();
            }
            level.scene.propagate();
            assert_near(level.position(barrels[0]).y, 0.5, 0.01);
            assert!(level.position(barrels[1]).abs_diff_eq(Vec3::Y * 1.5, 0.03), "{}", level.position(barrels[1]));
        }
    }
}

#[test]
fn a_prop_comes_up_out_of_a_floor_and_sideways_out_of_a_wall() {
    let mut level = Level::empty();
    level.mesh(Place::ROOT, Primitive::Cube, at(0.0, -0.05, 0.0).with_scale(Vec3::new(20.0, 0.1, 20.0)));
    level.mesh(Place::ROOT, Primitive::Cube, at(5.0, 2.0, 0.0).with_scale(Vec3::new(0.2, 4.0, 8.0)));
    let props = [at(0.0, -0.2, 0.0), at(4.7, 1.0, 0.0)].map(|spot| level.mesh(Place::ROOT, Primitive::Cube, spot));
    level.scene.propagate();
    let settled = settle(&level.scene, &props, |_, _| None).unwrap();
    for ((_, rest), x) in settled.transforms.iter().zip([0.0, 4.35]) {
        assert!(rest.position.abs_diff_eq(Vec3::new(x, 0.5, 0.0), 0.06), "{rest:?}");
    }
    assert_eq!(settled.transforms.len(), 2);
}

#[test]
fn a_cancelled_settling_moves_nothing() {
    let mut level = Level::with_floor();
    let prop = level.mesh(Place::ROOT, Primitive::Cube, at(0.0, 3.0, 0.0));
    level.scene.propagate();
    let settling = || Settling::new(&level.scene, &[prop], |_, _| None).unwrap();
    let progress = Progress::new();
    assert_eq!(settling().run(&progress).unwrap().transforms.len(), 1);
    assert!(progress.fraction() > 0.5);
    progress.cancel();
    assert_eq!(settling().run(&progress).unwrap().transforms, []);
}
