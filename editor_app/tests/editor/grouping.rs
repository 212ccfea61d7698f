//! Groups and other selections of several things keep to the grid, and move as one.

use glam::Vec3;
use serde_json::json;

use crate::driver::{Driver, assert_near, op};

const WALLS: [(&str, [f32; 3]); 3] = [("A", [0.0, 1.5, 0.0]), ("B", [2.0, 1.5, 0.0]), ("C", [6.0, 1.5, 2.0])];

/// Walls on a grid of 2 m, all selected.
fn walls() -> Driver {
    let mut editor = Driver::new();
    for (name, position) in WALLS {
        editor.cube(name, position);
    }
    op!(editor, "select", "entities": ["A", "B", "C"]);
    op!(editor, "camera", "eye": [3, 12, 20], "target": [3, 0, 0]);
    editor
}

/// Drags the selection 2.3 m along X with absolute snapping, and checks that each wall has gone exactly 2 m.
#[track_caller]
fn assert_dragged_on_grid(editor: &mut Driver) {
    let gizmo = op!(editor, "gizmo", "snap": 2, "absolute": true);
    let grip: Vec3 = serde_json::from_value(gizmo["handles"]["x"]["world"].clone()).unwrap();
    for (action, by) in [("down", 0.0), ("move", 2.3), ("up", 2.3)] {
        let at = editor.project(grip + Vec3::X * by);
        editor.pointer(action, at, &[]);
    }
    for (name, [x, y, z]) in WALLS {
        let world = op!(editor, "get", "entity": name)["world"].take();
        assert_eq!(json!(world.as_array().unwrap()[12..15]), json!([x + 2.0, y, z]), "{name}");
        let own = editor.vector(name, "position") * 2.0;
        assert_eq!(own, own.round(), "{name}");
    }
}

#[test]
fn grouped_walls_stay_on_their_grid() {
    for request in [json!({"op": "group"}), json!({"op": "key", "key": "g", "modifiers": ["ctrl"]})] {
        let mut editor = walls();
        editor.ok(request);
        assert_eq!(editor.vector("Group", "position"), Vec3::new(2.0, 1.5, 0.0));
        assert_dragged_on_grid(&mut editor);
    }
}

#[test]
fn a_prop_in_the_group_does_not_take_the_walls_off_the_grid() {
    let mut editor = walls();
    editor.cube("Torch", [5.37, 1.5, 0.21]);
    op!(editor, "gizmo", "snap": 2);
    op!(editor, "group", "entities": ["A", "B", "C", "Torch"]);
    assert_dragged_on_grid(&mut editor);
}

#[test]
fn walls_that_are_dragged_by_their_centre_stay_on_their_grid() {
    let mut editor = walls();
    op!(editor, "gizmo", "pivot": "center");
    assert_dragged_on_grid(&mut editor);
}

#[test]
fn things_on_no_grid_are_grouped_at_their_centre_and_the_command_numbers_its_groups() {
    let mut editor = Driver::new();
    editor.cube("A", [0.313, 0.0, 1.7]);
    editor.cube("B", [4.101, 0.0, 2.303]);
    op!(editor, "select", "entities": ["A", "B"]);
    op!(editor, "command", "name": "group");
    assert_near(editor.vector("Group", "position"), [2.207, 0.0, 2.0015]);
    op!(editor, "command", "name": "group");
    assert_eq!(editor.selected(), ["Group 2"]);
}

#[test]
fn a_relative_change_moves_a_child_once_with_its_parent_and_reaches_every_component() {
    let mut editor = Driver::new();
    op!(editor, "create", "name": "Root", "kind": "point_light");
    op!(editor, "create", "name": "Child", "kind": "point_light", "parent": "Root", "position": [0, 3, 0]);
    op!(editor, "select", "entities": ["Root", "Child"]);
    op!(editor, "set", "field": "position.y", "add": 1);
    op!(editor, "set", "field": "scale.x", "multiply": 2);
    assert_eq!((editor.vector("Root", "position").y, editor.vector("Child", "position").y), (1.0, 3.0));
    assert_eq!((editor.vector("Root", "scale").x, editor.vector("Child", "scale").x), (2.0, 1.0));

    op!(editor, "set", "field": "point_light.range", "value": 4);
    op!(editor, "set", "field": "point_light.range", "multiply": 2, "add": 1);
    assert_eq!(op!(editor, "get", "entity": "Child")["components"]["point_light"]["range"], 9.0);

    let before = editor.text();
    assert!(editor.error(json!({"op": "set", "field": "name", "add": 1})).contains("not one number"));
    editor.error(json!({"op": "set", "field": "position.y", "add": 1, "value": 2}));
    editor.error(json!({"op": "set", "field": "position.y", "add": 1e300}));
    assert_eq!(editor.text(), before);
}
