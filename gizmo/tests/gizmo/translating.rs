use glam::{Vec2, Vec3, vec3};
use maquette_gizmo::{Handle, Mode, Space};
use maquette_scene::{Grid, SceneRead, Transform};
use maquette_selection::SelectMode;

use crate::{Bench, EYE, ORTHOGRAPHIC, PERSPECTIVE, assert_near, random_transform};

#[test]
fn the_grabbed_point_stays_under_the_pointer_under_any_parent() {
    let mut rng = fastrand::Rng::with_seed(4);
    for round in 0..60 {
        let mut bench = Bench::new(Mode::Translate);
        bench.look(EYE, Vec3::ZERO, if round % 2 == 0 { PERSPECTIVE } else { ORTHOGRAPHIC });
        let base = random_transform(&mut rng);
        let id = bench.add_under(Some(random_transform(&mut rng)), base);
        let across_view = bench.viewport.camera().up() - bench.viewport.camera().right();
        for (handle, by) in
            [(Handle::Y, Vec3::Y * -1.5), (Handle::Xz, vec3(1.0, 0.0, -2.0)), (Handle::View, across_view)]
        {
            let before = bench.world_position(id);
            bench.slide(handle, by);
            assert_near(bench.world_position(id), before + by);
        }
        assert_eq!(Transform { position: base.position, ..bench.scene.transform(id) }, base);
    }
}

#[test]
fn an_axis_dragged_past_its_vanishing_point_stays_bounded_and_never_reverses() {
    let mut bench = Bench::new(Mode::Translate);
    let (sin, cos) = 10f32.to_radians().sin_cos();
    bench.look(vec3(-cos, 0.0, sin) * 10.0, Vec3::ZERO, PERSPECTIVE);
    bench.add(Transform::IDENTITY);
    let (mut drag, grip) = bench.grab(Handle::X);
    let outward = (grip.at - bench.on_screen(Vec3::ZERO)).normalize();
    let positions = (-300..300).map(|step| {
        drag.move_to(&bench.viewport, grip.at + outward * (step as f32 * 10.0 + 1.0));
        drag.transforms().next().unwrap().1.position.x
    });
    let positions: Vec<_> = positions.collect();
    assert!(positions.is_sorted() && positions[0] > -12.0 && (100.0..300.0).contains(&positions[599]));
}

#[test]
fn a_plane_dragged_past_the_horizon_stays_bounded_and_ahead() {
    let mut bench = Bench::new(Mode::Translate);
    bench.add(Transform::IDENTITY);
    let (mut drag, _) = bench.grab(Handle::Xz);
    drag.move_to(&bench.viewport, Vec2::new(640.0, -400.0));
    let position = drag.transforms().next().unwrap().1.position;
    assert!(position.y == 0.0 && position.length() < 1000.0 && position.dot(EYE) < 0.0);
}

#[test]
fn a_local_snap_is_in_world_metres_whatever_the_scale() {
    let mut bench = Bench::new(Mode::Translate);
    let id = bench.add(Transform::IDENTITY.with_rotation(Vec3::Y * 45.0).with_scale(Vec3::splat(0.25)));
    bench.settings.space = Space::Local;
    bench.settings.snap.set_step(Mode::Translate, Some(3.0));
    bench.slide(Handle::X, vec3(1.8, 0.0, -1.8));
    assert_near(bench.world_position(id), vec3(2.121, 0.0, -2.121));
}

#[test]
fn relative_snapping_steps_the_distance_and_absolute_the_active_position() {
    for (absolute, expected) in [(false, [1.3, 2.7]), (true, [1.0, 2.4])] {
        let mut bench = Bench::new(Mode::Translate);
        let [other, active] = [1.7, 0.3].map(|x| bench.add(Transform::at(vec3(x, 0.2, 0.0))));
        bench.settings.snap.set_step(Mode::Translate, Some(1.0));
        bench.settings.snap.absolute = absolute;
        let (mut click, grip) = bench.grab(Handle::X);
        click.move_to(&bench.viewport, grip.at);
        assert_eq!(click.transforms().next().unwrap().1.position.x, 1.7, "a click alone snaps nothing");
        bench.slide(Handle::X, Vec3::X * 0.9);
        assert_eq!([active, other].map(|id| bench.world_position(id)), expected.map(|x| vec3(x, 0.2, 0.0)));
    }
}

#[test]
fn a_selected_child_of_a_selected_parent_moves_once() {
    let mut bench = Bench::new(Mode::Translate);
    let child = bench.add_under(Some(Transform::IDENTITY), Transform::at(Vec3::Y));
    bench.selection.select(&bench.scene, bench.scene.parent(child), SelectMode::Add);
    assert_eq!(bench.slide(Handle::X, Vec3::X).transforms().len(), 1);
    assert_near(bench.world_position(child), vec3(1.0, 1.0, 0.0));
}

#[test]
fn a_flattened_parent_lets_its_child_move_where_it_can() {
    for (scale, expected) in [(vec3(2.0, 0.0, 1.0), vec3(0.5, 0.0, 0.0)), (Vec3::ZERO, Vec3::ZERO)] {
        let mut bench = Bench::new(Mode::Translate);
        let id = bench.add_under(Some(Transform::IDENTITY.with_scale(scale)), Transform::IDENTITY);
        bench.slide(Handle::Xy, vec3(1.0, 1.0, 0.0));
        assert_near(bench.scene.transform(id).position, expected);
    }
}

#[test]
fn far_from_the_origin_a_drag_is_exact_and_leaves_the_other_axes_alone() {
    let mut bench = Bench::new(Mode::Translate);
    let far = vec3(100_000.0, 0.1, -250_000.3);
    let id = bench.add(Transform::at(far));
    bench.look(far + EYE, far, PERSPECTIVE);
    bench.slide(Handle::X, Vec3::X * 2.0);
    assert_eq!(bench.scene.transform(id).position, far + Vec3::X * 2.0);
}

#[test]
fn a_typed_amount_overrides_the_pointer_until_it_is_erased() {
    let mut bench = Bench::new(Mode::Translate);
    let id = bench.add(Transform::IDENTITY);
    let mut drag = bench.slide(Handle::Xz, Vec3::X);
    assert!("2,5-\t.25".chars().all(|character| drag.type_character(character)) && !drag.type_character('q'));
    bench.apply(&drag);
    assert_eq!(bench.world_position(id), vec3(-2.5, 0.0, 0.25));
    assert_eq!(drag.readout().text, "X -2.5 m   Z .25| m");
    (0..8).for_each(|_| drag.backspace());
    assert_eq!(drag.readout().text, "X 1 m   Z 0 m");
}

#[test]
fn the_grid_moves_and_turns_but_is_never_scaled() {
    let mut bench = Bench::new(Mode::Translate);
    bench.selection.select_grid(SelectMode::Replace);
    bench.type_amount(Handle::Y, "2");
    bench.settings.mode = Mode::Rotate;
    bench.type_amount(Handle::Y, "30");
    assert_eq!(bench.scene.grid(), Grid::new(Vec3::Y * 2.0, Vec3::Y * 30.0));
    bench.settings.mode = Mode::Scale;
    assert_eq!(bench.locate(), None);
}

#[test]
fn a_drag_is_void_once_a_target_dies_or_the_epoch_changes() {
    let mut bench = Bench::new(Mode::Translate);
    let [first, _] = [(); 2].map(|()| bench.add(Transform::IDENTITY));
    let (drag, _) = bench.grab(Handle::X);
    bench.scene.create("bystander").unwrap();
    assert!(drag.is_valid(&bench.scene));
    bench.scene.destroy(first).unwrap();
    assert!(!drag.is_valid(&bench.scene));
    let (drag, _) = bench.grab(Handle::X);
    bench.scene.raise_epoch();
    assert!(!drag.is_valid(&bench.scene));
}
