use glam::{Affine3A, Vec2, Vec3, vec3};
use maquette_gizmo::{Handle, Mode, Pivot, Space};
use maquette_scene::{SceneRead, Transform};

use crate::{Bench, ORTHOGRAPHIC, assert_near, random_transform};

#[test]
fn two_objects_swing_round_their_centre() {
    let mut bench = Bench::new(Mode::Rotate);
    let ids = [Vec3::X, Vec3::NEG_X].map(|position| bench.add(Transform::at(position)));
    bench.settings.pivot = Pivot::Center;
    bench.settings.snap.set_step(Mode::Rotate, Some(15.0));
    bench.turn(Handle::Y, Vec3::Y, 88.0);
    let expected = [Vec3::NEG_Z, Vec3::Z].map(|position| Transform::at(position).with_rotation(Vec3::Y * 90.0));
    assert_eq!(ids.map(|id| bench.scene.transform(id)), expected);
}

#[test]
fn the_centre_follows_the_selection_as_it_moves() {
    let mut bench = Bench::new(Mode::Translate);
    bench.settings.pivot = Pivot::Center;
    [Vec3::X, Vec3::Y].into_iter().for_each(|position| _ = bench.add(Transform::at(position)));
    bench.type_amount(Handle::Z, "3");
    assert_eq!(bench.locate().unwrap().origin(), vec3(0.5, 0.5, 3.0));
}

#[test]
fn with_each_origin_nothing_moves_and_local_axes_are_each_ones_own() {
    let mut bench = Bench::new(Mode::Rotate);
    let ids = [0.0, 90.0].map(|yaw| bench.add(Transform::at(Vec3::X * yaw / 90.0).with_rotation(Vec3::Y * yaw)));
    (bench.settings.pivot, bench.settings.space) = (Pivot::EachOrigin, Space::Local);
    bench.type_amount(Handle::X, "20");
    let expected = [0.0, 90.0].map(|yaw| Transform::at(Vec3::X * yaw / 90.0).with_rotation(vec3(20.0, yaw, 0.0)));
    assert_eq!(ids.map(|id| bench.scene.transform(id)), expected);
}

#[test]
fn whole_turns_add_up_in_one_angle_and_leave_the_rest_alone() {
    let mut bench = Bench::new(Mode::Rotate);
    let base =
        Transform { position: vec3(0.1, 0.2, 0.3), rotation: vec3(90.0, 30.0, 0.0), scale: vec3(-1.0, 0.0, 2.0) };
    let id = bench.add(base);
    assert_eq!(bench.turn(Handle::Y, Vec3::Y, -400.0).readout().text, "Y -400°");
    let turned = bench.scene.transform(id);
    assert_near(turned.rotation, vec3(90.0, -370.0, 0.0));
    assert_eq!(turned.with_rotation(turned.rotation.with_y(30.0)), base);
}

#[test]
fn the_world_turns_as_the_pointer_does_under_turned_and_mirrored_parents() {
    let mut rng = fastrand::Rng::with_seed(5);
    for _ in 0..40 {
        let mut bench = Bench::new(Mode::Rotate);
        let parent = random_transform(&mut rng);
        let id = bench.add_under(Some(parent.with_scale(parent.scale.signum() * 1.5)), random_transform(&mut rng));
        let to_eye = -bench.viewport.camera().forward();
        for (handle, axis) in [(Handle::Z, Vec3::Z), (Handle::View, to_eye)] {
            let before = bench.scene.world(id);
            bench.turn(handle, axis, 70.0);
            let turned = Affine3A::from_axis_angle(axis, 70f32.to_radians()) * before;
            assert!(bench.scene.world(id).abs_diff_eq(Affine3A { translation: before.translation, ..turned }, 2e-3));
        }
    }
}

#[test]
fn a_stretched_parent_never_leaks_into_its_childs_scale() {
    let mut bench = Bench::new(Mode::Rotate);
    let id = bench.add_under(Some(Transform::IDENTITY.with_scale(vec3(2.0, 1.0, 1.0))), Transform::at(Vec3::X));
    bench.type_amount(Handle::Z, "45");
    assert_eq!(bench.scene.transform(id), Transform::at(Vec3::X).with_rotation(Vec3::Z * 45.0));
}

#[test]
fn a_ring_seen_edge_on_turns_like_a_wheel() {
    let mut bench = Bench::new(Mode::Rotate);
    bench.look(Vec3::Z * 10.0, Vec3::ZERO, ORTHOGRAPHIC);
    bench.add(Transform::IDENTITY);
    let (mut drag, grip) = bench.grab(Handle::Y);
    drag.move_to(&bench.viewport, grip.at + Vec2::X * 60.0);
    let rotation = drag.transforms().next().unwrap().1.rotation;
    assert!((30.0..50.0).contains(&rotation.y) && rotation.with_y(0.0) == Vec3::ZERO, "{rotation}");
}

#[test]
fn absolute_snapping_lands_on_a_whole_step() {
    let mut bench = Bench::new(Mode::Rotate);
    let id = bench.add(Transform::IDENTITY.with_rotation(Vec3::Y * 7.0));
    bench.settings.snap.set_step(Mode::Rotate, Some(45.0));
    bench.settings.snap.absolute = true;
    bench.turn(Handle::Y, Vec3::Y, 50.0);
    assert_eq!(bench.scene.transform(id).rotation, Vec3::Y * 45.0);
}
