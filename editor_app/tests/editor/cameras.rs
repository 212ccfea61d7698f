//! A scene's own cameras: looking through one, and aligning one to the view.

use glam::vec2;

use crate::driver::{Driver, assert_near, op};

#[test]
fn the_viewport_follows_the_camera_that_it_looks_through_and_is_letterboxed_to_it() {
    let mut editor = Driver::new();
    op!(editor, "create", "name": "Shot", "kind": "camera", "position": [0, 0, 5]);
    let own_view = editor.project([1.0, 0.0, 0.0]);
    op!(editor, "command", "name": "look_through_camera");
    op!(editor, "set", "entities": ["Shot"], "field": "camera.fov", "value": 90);
    assert!(editor.project([1.0, 0.0, 0.0]).abs_diff_eq(vec2(184.0, 120.0), 0.01));

    op!(editor, "set", "entities": ["Shot"], "field": "camera.projection", "value": "orthographic");
    op!(editor, "set", "entities": ["Shot"], "field": "camera.aspect", "value": 2);
    assert_eq!(editor.editor().session.viewport().extent().to_array(), [320, 160]);
    assert!(editor.project([1.0, 5.0, -50.0]).abs_diff_eq(vec2(176.0, 40.0), 0.01));

    op!(editor, "select", "entities": ["Shot"]);
    op!(editor, "command", "name": "delete");
    assert_eq!(editor.project([1.0, 0.0, 0.0]), own_view);
}

#[test]
fn a_camera_under_any_parent_is_aligned_to_the_view_in_one_step() {
    let mut editor = Driver::new();
    op!(editor, "create", "name": "Crane", "kind": "empty", "position": [1, 2, 3], "rotation": [10, 70, 0], "scale": [2, 2, 2]);
    op!(editor, "create", "name": "Shot", "kind": "camera", "parent": "Crane", "position": [0, 0, 5]);
    op!(editor, "camera", "eye": [7, 4, -6], "target": [0, 1, 0]);
    let seen = editor.project([1.0, 2.0, 0.5]);
    op!(editor, "command", "name": "align_camera_to_view");
    op!(editor, "command", "name": "look_through_camera");
    assert!(editor.project([1.0, 2.0, 0.5]).abs_diff_eq(seen, 0.01));
    op!(editor, "undo");
    assert_near(editor.vector("Shot", "position"), [0.0, 0.0, 5.0]);
}
