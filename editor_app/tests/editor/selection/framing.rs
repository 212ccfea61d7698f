//! What Frame Selection and Frame All take in.

use super::*;

fn is_in_view(editor: &mut Driver, point: [f32; 3]) -> bool {
    let session = &editor.editor().session;
    session.viewport().project(point.into()).is_some_and(|at| session.viewport().pixel_at(at).is_ok())
}

/// Frames a selection in perspective, and gives how far the camera then is from what it looks at.
fn frame(editor: &mut Driver, entities: &[&str]) -> f32 {
    op!(editor, "camera", "eye": [0, 0, 5], "target": [0, 0, 0]);
    op!(editor, "select", "entities": entities);
    op!(editor, "key", "key": "f");
    editor.editor().session.camera().distance()
}

#[test]
fn a_light_a_camera_or_a_marker_is_framed_along_with_a_mesh() {
    for kind in ["point_light", "camera", "empty"] {
        let mut editor = three_cubes();
        op!(editor, "create", "name": "Far", "kind": kind, "position": [30, 0, 0]);
        for entities in [&["B", "Far"][..], &[]] {
            frame(&mut editor, entities);
            assert!(is_in_view(&mut editor, [30.0, 0.0, 0.0]) && is_in_view(&mut editor, [-0.5; 3]), "{kind}");
        }
    }
}

#[test]
fn what_is_hidden_is_left_out_unless_there_is_nothing_else() {
    let mut editor = three_cubes();
    let alone = frame(&mut editor, &["B"]);
    editor.set("C", "position.x", 500);
    op!(editor, "group", "entities": ["B", "C"], "name": "Pair", "position": [250, 0, 0]);
    editor.set("C", "active", false);
    assert_eq!(frame(&mut editor, &["Pair"]), alone);
    assert_eq!(frame(&mut editor, &["B", "C"]), alone);

    frame(&mut editor, &["C"]);
    assert!(is_in_view(&mut editor, [500.0, 0.0, 0.0]));
}

#[test]
fn what_isolation_leaves_out_is_not_framed() {
    let mut editor = three_cubes();
    let alone = frame(&mut editor, &["B"]);
    op!(editor, "command", "name": "toggle_isolation");
    assert_eq!(frame(&mut editor, &["A", "B"]), alone);
}
