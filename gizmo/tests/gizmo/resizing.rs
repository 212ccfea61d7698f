use glam::{Vec3, vec3};
use maquette_gizmo::{Handle, Mode, Space};
use maquette_scene::{SceneRead, Transform};

use crate::{Bench, assert_near, random_transform};

#[test]
fn a_snapped_scale_stops_short_of_zero_and_can_come_back() {
    let mut bench = Bench::new(Mode::Scale);
    let id = bench.add(Transform::IDENTITY);
    bench.settings.snap.set_step(Mode::Scale, Some(0.25));
    bench.resize(Handle::X, 0.05);
    assert_eq!(bench.scene.transform(id).scale, vec3(0.25, 1.0, 1.0));
    bench.resize(Handle::X, 4.0);
    assert_eq!(bench.scene.transform(id).scale, Vec3::ONE);
}

#[test]
fn a_world_axis_scales_the_local_axis_that_lies_along_it() {
    let mut bench = Bench::new(Mode::Scale);
    let base = Transform::IDENTITY.with_rotation(Vec3::Y * 90.0);
    let id = bench.add(base);
    bench.type_amount(Handle::X, "2");
    assert_eq!(bench.scene.transform(id), base.with_scale(vec3(1.0, 1.0, 2.0)));
}

#[test]
fn a_local_handle_changes_its_own_scale_alone_under_any_parent() {
    let mut rng = fastrand::Rng::with_seed(6);
    for _ in 0..100 {
        let mut bench = Bench::new(Mode::Scale);
        bench.settings.space = Space::Local;
        let base = random_transform(&mut rng);
        let id = bench.add_under(Some(random_transform(&mut rng)), base);
        let handle = bench.locate().unwrap().grips(&bench.viewport)[0].handle;
        bench.type_amount(handle, "-2");
        let mut expected = base;
        expected.scale[handle as usize] *= -2.0;
        assert_eq!(bench.scene.transform(id), expected);
    }
}

#[test]
fn uniform_scale_spreads_the_others_from_the_active_one() {
    let mut bench = Bench::new(Mode::Scale);
    let other = bench.add(Transform::at(Vec3::X * 3.0).with_scale(vec3(-1.0, 0.0, 2.0)));
    let active = bench.add(Transform::at(Vec3::X));
    assert_eq!(bench.resize(Handle::Uniform, 2.0).readout().text, "×2");
    assert_eq!(bench.scene.transform(active).position, Vec3::X);
    assert_near(bench.scene.transform(other).position, Vec3::X * 5.0);
    assert_near(bench.scene.transform(other).scale, vec3(-2.0, 0.0, 4.0));
}

#[test]
fn dragging_through_the_pivot_never_flips_or_flattens() {
    let mut bench = Bench::new(Mode::Scale);
    let id = bench.add(Transform::IDENTITY);
    bench.resize(Handle::Y, -2.0);
    assert_eq!(bench.scene.transform(id).scale, vec3(1.0, 0.01, 1.0));
}

#[test]
fn a_flattened_axis_can_be_grown_again() {
    let mut bench = Bench::new(Mode::Scale);
    let id = bench.add(Transform::IDENTITY.with_scale(vec3(0.0, 0.0, 1.0)));
    bench.resize(Handle::Y, 2.0);
    assert_near(bench.scene.transform(id).scale, vec3(0.0, 1.0, 1.0));
}

#[test]
fn absolute_snapping_lands_the_scale_on_a_whole_step() {
    let mut bench = Bench::new(Mode::Scale);
    let id = bench.add(Transform::IDENTITY.with_scale(vec3(0.6, 1.0, 1.0)));
    bench.settings.snap.set_step(Mode::Scale, Some(0.5));
    bench.settings.snap.absolute = true;
    bench.resize(Handle::X, 1.5);
    assert_eq!(bench.scene.transform(id).scale, Vec3::ONE);
}
