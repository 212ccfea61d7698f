use glam::{Vec2, Vec3, vec3};
use maquette_gizmo::{Handle, Mode, Shape};
use maquette_scene::Transform;
use maquette_viewport::Placement;

use crate::{Bench, EYE, ORTHOGRAPHIC, PERSPECTIVE, random_transform};

fn names(bench: &mut Bench) -> String {
    let grips = bench.locate().unwrap().grips(&bench.viewport);
    grips.iter().map(|grip| grip.handle.name()).collect::<Vec<_>>().join(" ")
}

fn points(shapes: &[Shape]) -> impl Iterator<Item = Vec2> {
    shapes
        .iter()
        .flat_map(|shape| match shape {
            Shape::Line { points, .. } | Shape::Polygon { corners: points, .. } => points,
            other => panic!("{other:?}"),
        })
        .copied()
}

#[test]
fn each_mode_has_its_handles() {
    for (mode, expected) in
        [(Mode::Translate, "x y z xy yz xz view"), (Mode::Rotate, "x y z view"), (Mode::Scale, "x y z uniform")]
    {
        let mut bench = Bench::new(mode);
        bench.add(Transform::IDENTITY);
        assert_eq!(names(&mut bench), expected);
    }
}

#[test]
fn an_axis_that_points_at_the_eye_cannot_be_grabbed() {
    for lens in [PERSPECTIVE, ORTHOGRAPHIC] {
        let mut bench = Bench::new(Mode::Translate);
        bench.look(vec3(1f32.to_radians().tan(), 0.0, 1.0) * 10.0, Vec3::ZERO, lens);
        bench.add(Transform::IDENTITY);
        assert_eq!(names(&mut bench), "x y xy view");
        let gizmo = bench.locate().unwrap();
        assert_eq!(gizmo.hit(&bench.viewport, bench.on_screen(Vec3::Z)), Some(Handle::View));
    }
}

#[test]
fn the_size_in_points_is_the_same_at_any_distance_and_density() {
    let reach = |distance: f32, scale_factor: f32| {
        let mut bench = Bench::new(Mode::Rotate);
        bench.viewport.set_placement(Placement { scale_factor, ..Placement::default() }).unwrap();
        bench.look(EYE * distance, Vec3::ZERO, PERSPECTIVE);
        bench.add(Transform::IDENTITY);
        let shapes = bench.locate().unwrap().shapes(&bench.viewport, None);
        points(&shapes).map(|point| point.x / scale_factor - 640.0).fold(0.0, f32::max)
    };
    assert!((reach(0.01, 1.0) - reach(1000.0, 1.75)).abs() < 0.1 && reach(1.0, 1.0) > 80.0);
}

#[test]
fn behind_the_camera_or_off_the_image_there_is_nothing_to_grab() {
    let mut bench = Bench::new(Mode::Translate);
    bench.add(Transform::IDENTITY);
    bench.look(Vec3::Z, Vec3::Z * 2.0, PERSPECTIVE);
    assert!(names(&mut bench).is_empty() && bench.locate().unwrap().shapes(&bench.viewport, None).is_empty());
    bench.look(vec3(50.0, 0.0, 5.0), Vec3::X * 50.0, PERSPECTIVE);
    assert_eq!(names(&mut bench), "");
}

#[test]
fn hovering_changes_how_the_gizmo_looks() {
    let mut bench = Bench::new(Mode::Translate);
    bench.add(Transform::IDENTITY);
    let gizmo = bench.locate().unwrap();
    assert_ne!(gizmo.shapes(&bench.viewport, Some(Handle::Xz)), gizmo.shapes(&bench.viewport, None));
}

#[test]
fn any_drag_from_any_view_gives_finite_transforms_and_shapes() {
    let mut rng = fastrand::Rng::with_seed(7);
    for round in 0..90 {
        let mut bench = Bench::new([Mode::Translate, Mode::Rotate, Mode::Scale][round % 3]);
        let eye = if round < 12 { Vec3::Y * 9.0 } else { random_transform(&mut rng).position * 20.0 };
        bench.look(eye, Vec3::ZERO, if round % 2 == 0 { PERSPECTIVE } else { ORTHOGRAPHIC });
        bench.add(Transform::IDENTITY);
        let gizmo = bench.locate().unwrap();
        assert!(points(&gizmo.shapes(&bench.viewport, None)).all(Vec2::is_finite));
        let grips = gizmo.grips(&bench.viewport);
        assert!(grips.len() >= 3);
        for grip in grips {
            let (mut drag, _) = bench.grab(grip.handle);
            for at in [bench.on_screen(Vec3::ZERO), Vec2::NAN, (Vec2::new(rng.f32(), rng.f32()) - 0.5) * 8000.0] {
                drag.move_to(&bench.viewport, at);
                assert!(drag.transforms().all(|(_, transform)| transform.position.length() < 1e4));
                assert!(points(&drag.shapes(&bench.viewport)).all(Vec2::is_finite));
            }
        }
    }
}
