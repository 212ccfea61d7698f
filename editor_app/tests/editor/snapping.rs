//! Snapping and measuring, through the pointer and by script.

use glam::{Quat, Vec2, Vec3};
use serde_json::{Value, json};

use crate::driver::{Driver, assert_near, op};

/// The top left corner of the block's front.
const CORNER: Vec3 = Vec3::new(2.3, 2.1, 1.2);

/// A selected crate at the origin, and a block of 2 m to its right that is on no grid.
fn crate_and_block(snap_to: &str) -> Driver {
    let mut editor = Driver::new();
    op!(editor, "viewport", "size": [1280, 720]);
    editor.cube("Crate", [0.0; 3]);
    op!(editor, "create", "name": "Block", "kind": "cube", "position": [3.3, 1.1, 0.2], "scale": [2, 2, 2]);
    op!(editor, "camera", "eye": [-1, 4, 6], "target": [1.5, 0.5, 0]);
    op!(editor, "select", "entities": ["Crate"]);
    op!(editor, "gizmo", "snap_to": snap_to);
    editor
}

fn handle(editor: &mut Driver, name: &str) -> Vec2 {
    serde_json::from_value(op!(editor, "gizmo")["handles"][name]["at"].take()).unwrap()
}

fn drag(editor: &mut Driver, from: Vec2, to: Vec2, keys: &[Value]) {
    editor.pointer("down", from, &[]);
    editor.pointer("move", from.lerp(to, 0.4), &[]);
    for key in keys {
        editor.ok(key.clone());
    }
    editor.pointer("move", to, &[]);
    editor.pointer("up", to, &[]);
}

fn point(value: &Value) -> Vec3 {
    serde_json::from_value(value.clone()).unwrap()
}

#[test]
fn a_handle_brings_the_nearest_vertex_as_near_to_the_target_as_it_allows() {
    for (name, expected) in [("view", [1.8, 1.6, 0.7]), ("x", [1.8, 0.0, 0.0]), ("xz", [1.8, 0.0, 0.7])] {
        let mut editor = crate_and_block("vertex");
        let (from, to) = (handle(&mut editor, name), editor.project(CORNER) + Vec2::new(-5.0, 4.0));
        drag(&mut editor, from, to, &[]);
        assert_near(editor.vector("Crate", "position"), expected);
        assert_eq!(editor.undo_depth(), 3);
    }
}

#[test]
fn the_vertex_that_is_grabbed_goes_to_the_target_and_keys_hold_it_to_an_axis_or_a_plane() {
    let keys = [
        (vec![], [2.8, 2.6, 0.7]),
        (vec![json!({"op": "key", "key": "y"})], [0.0, 2.6, 0.0]),
        (vec![json!({"op": "key", "key": "y", "modifiers": ["shift"]})], [2.8, 0.0, 0.7]),
    ];
    for (keys, expected) in keys {
        let mut editor = crate_and_block("vertex");
        let (from, to) = (editor.project([-0.5, -0.5, 0.5]) + 3.0, editor.project(CORNER) - 3.0);
        drag(&mut editor, from, to, &keys);
        assert_near(editor.vector("Crate", "position"), expected);
    }
}

#[test]
fn snapping_can_begin_in_the_middle_of_a_drag_and_escape_takes_it_all_back() {
    let mut editor = crate_and_block("grid");
    let (before, from, to) = (editor.text(), handle(&mut editor, "view"), editor.project(CORNER));
    editor.pointer("down", from, &[]);
    editor.pointer("move", to + 5.0, &[]);
    op!(editor, "key", "key": "v");
    assert_near(editor.vector("Crate", "position"), [1.8, 1.6, 0.7]);
    op!(editor, "key", "key": "Escape");
    assert_eq!(editor.text(), before);
}

#[test]
fn an_edge_meets_an_edge() {
    let mut editor = crate_and_block("edge");
    let (from, to) = (handle(&mut editor, "view"), editor.project([2.3, 2.1, 0.1]));
    drag(&mut editor, from, to, &[]);
    assert_near(editor.vector("Crate", "position"), [1.8, 1.6, 0.0]);
}

#[test]
fn what_slides_rests_on_the_surface_and_turns_to_it_if_asked() {
    let mut editor = crate_and_block("surface");
    let (from, on_top) = (handle(&mut editor, "view"), editor.project([3.0, 2.1, 0.4]));
    drag(&mut editor, from, on_top, &[]);
    assert_near(editor.vector("Crate", "position"), [3.0, 2.6, 0.4]);

    op!(editor, "undo");
    let (from, on_side) = (handle(&mut editor, "x"), editor.project([2.3, 1.5, 0.4]));
    drag(&mut editor, from, on_side, &[]);
    assert_near(editor.vector("Crate", "position"), [1.8, 0.0, 0.0]);

    op!(editor, "undo");
    op!(editor, "gizmo", "turn": true);
    op!(editor, "set", "entities": ["Crate"], "field": "scale.y", "value": 2);
    let from = handle(&mut editor, "view");
    drag(&mut editor, from, on_side, &[]);
    assert_near(editor.vector("Crate", "position"), [1.3, 1.5, 0.4]);
    assert_eq!(editor.vector("Crate", "rotation"), Vec3::new(0.0, 0.0, 90.0));
}

#[test]
fn the_face_that_is_grabbed_comes_to_lie_on_the_target() {
    let mut editor = crate_and_block("face");
    op!(editor, "set", "entities": ["Block"], "field": "rotation.y", "value": 30);
    let turn = Quat::from_rotation_y(30f32.to_radians());
    let on_side = Vec3::new(3.3, 1.1, 0.2) + turn * Vec3::new(-1.0, 0.4, 0.0);
    let (from, to) = (editor.project([-0.3, -0.3, 0.5]), editor.project(on_side));
    drag(&mut editor, from, to, &[]);
    let world: glam::Mat4 = serde_json::from_value(op!(editor, "get", "entity": "Crate")["world"].take()).unwrap();
    assert_near(world.transform_vector3(Vec3::Z), (turn * Vec3::X).into());
    assert_near(world.transform_point3(Vec3::new(-0.3, -0.3, 0.5)), on_side.into());
}

#[test]
fn a_script_snaps_and_measures_and_never_to_what_is_hidden() {
    let mut editor = crate_and_block("grid");
    let (at, sky) = (editor.project(CORNER) + 4.0, Vec2::new(5.0, 5.0));
    let snapped = op!(editor, "snap_point", "at": at, "to": "vertex");
    assert_near(point(&snapped["point"]), CORNER.into());
    assert_eq!(editor.names(&json!([snapped["entity"]])), ["Block"]);
    assert!(op!(editor, "snap_point", "at": sky, "to": "surface")["point"].is_null());
    assert!(editor.error(json!({"op": "snap_point", "at": at, "to": "grid"})).contains("vertex, edge, surface"));

    let from = editor.project([-0.5, 0.5, 0.5]) - 4.0;
    let measured = op!(editor, "measure", "from": from, "to": at);
    assert_near(point(&measured["delta"]), [2.8, 1.6, 0.7]);
    assert!((measured["distance"].as_f64().unwrap() - 3.3).abs() < 1e-4);
    assert_eq!(op!(editor, "selection_size")["size"], json!([1.0, 1.0, 1.0]));

    op!(editor, "hide", "entities": ["Block"]);
    assert!(op!(editor, "snap_point", "at": at, "to": "vertex")["point"].is_null());
}

#[test]
fn the_measure_tool_shows_the_distance_and_its_parts_and_edits_nothing() {
    let mut editor = crate_and_block("grid");
    op!(editor, "tool", "name": "measure");
    let (from, to) = (editor.project([-0.5, 0.5, 0.5]) - 4.0, editor.project(CORNER) + 4.0);
    drag(&mut editor, from, to, &[]);
    let labels = editor.editor().session.tool_labels();
    assert_eq!(labels[0].text, "3.3 m    X 2.8 m    Y 1.6 m    Z 0.7 m");
    assert_eq!((editor.undo_depth(), editor.selected()), (2, vec!["Crate".to_owned()]));
}

#[test]
fn a_corner_that_lies_under_a_handle_can_be_grabbed() {
    let mut editor = crate_and_block("vertex");
    // From straight ahead, the X arrow runs along the bottom of a brush, whose origin is at a corner.
    op!(editor, "brush", "name": "Brush", "min": [0, 0, 0], "max": [0.8, 1, 1]);
    op!(editor, "select", "entities": ["Brush"]);
    op!(editor, "hide", "entities": ["Crate"]);
    op!(editor, "camera", "eye": [1, 0, 9], "target": [1, 0, 0], "ortho_height": 14);
    let (from, to) = (editor.project([0.8, 0.0, 1.0]), editor.project(CORNER));
    drag(&mut editor, from, to, &[]);
    assert_near(editor.vector("Brush", "position"), [1.5, 2.1, 0.2]);
}

#[test]
fn a_brush_has_corners_and_edges_but_no_diagonals() {
    let mut editor = crate_and_block("grid");
    op!(editor, "brush", "name": "Ramp", "shape": "wedge", "min": [-1, -1, 1], "max": [1, 0, 2.5]);
    let mut snapped = |near: [f32; 3], to| {
        let at = editor.project(near) + 0.2;
        op!(editor, "snap_point", "at": at, "to": to)["point"].take()
    };
    assert_eq!(point(&snapped([1.0, 0.0, 1.0], "vertex")), Vec3::new(1.0, 0.0, 1.0));
    assert!(point(&snapped([1.0, -0.5, 1.75], "edge")).abs_diff_eq(Vec3::new(1.0, -0.5, 1.75), 0.01));
    assert!(snapped([0.0, -0.5, 1.75], "edge").is_null());
}
