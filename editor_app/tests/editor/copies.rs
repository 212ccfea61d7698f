//! The names and places of copies.

use glam::Vec2;
use serde_json::json;

use crate::driver::{Driver, assert_near, op};

fn names(editor: &mut Driver) -> String {
    let list = op!(editor, "list");
    let names = list["entities"].as_array().unwrap().iter().map(|entity| entity["name"].as_str().unwrap());
    names.collect::<Vec<_>>().join(", ")
}

fn torch() -> Driver {
    let mut editor = Driver::new();
    editor.cube("Torch", [0.0, 0.5, 0.0]);
    op!(editor, "select", "entities": ["Torch"]);
    op!(editor, "camera", "eye": [6, 7, 8], "target": [0, 0, 0]);
    editor
}

#[test]
fn duplicating_pasting_and_dragging_number_the_copy_in_one_undo_step() {
    let mut editor = torch();
    let before = editor.text();
    for key in ["d", "d", "c", "v"] {
        op!(editor, "key", "key": key, "modifiers": ["ctrl"]);
    }
    let handle: Vec2 = serde_json::from_value(op!(editor, "gizmo")["handles"]["x"]["at"].take()).unwrap();
    for (action, by) in [("down", 0.0), ("move", 30.0), ("up", 30.0)] {
        editor.pointer(action, handle + Vec2::X * by, &["alt"]);
    }
    op!(editor, "duplicate", "entities": ["Torch", "Torch 2"], "numbered": true);
    assert_eq!(names(&mut editor), "Torch, Torch 6, Torch 2, Torch 7, Torch 3, Torch 4, Torch 5");
    assert_eq!((editor.selected(), editor.undo_depth()), (vec!["Torch 6".into(), "Torch 7".into()], 6));

    op!(editor, "history", "position": 1);
    assert_eq!(editor.text(), before);
    op!(editor, "redo");
    assert_eq!(editor.selected(), ["Torch 2"]);
}

#[test]
fn the_ops_keep_names_and_places_unless_asked() {
    let mut editor = torch();
    op!(editor, "copy");
    op!(editor, "duplicate");
    let pasted = op!(editor, "paste")["roots"][0].take();
    assert_eq!(names(&mut editor), "Torch, Torch, Torch");
    assert_near(editor.vector(pasted.as_str().unwrap(), "position"), [0.0, 0.5, 0.0]);
}

#[test]
fn only_a_root_whose_name_is_taken_is_numbered() {
    let mut editor = torch();
    op!(editor, "create", "name": "Flame", "parent": "Torch");
    op!(editor, "cut");
    op!(editor, "paste", "numbered": true);
    op!(editor, "paste", "numbered": true);
    assert_eq!(names(&mut editor), "Torch, Flame, Torch 2, Flame");

    let longest = "x".repeat(256);
    op!(editor, "rename", "entity": "Torch 2", "name": longest);
    op!(editor, "duplicate", "numbered": true);
    assert_eq!(editor.selected(), [longest]);
}

#[test]
fn what_is_pasted_at_a_position_rests_there_together_and_follows_snapping() {
    let mut editor = torch();
    editor.cube("Twin", [2.0, 0.5, 0.0]);
    op!(editor, "create", "name": "Table", "kind": "cube", "position": [0, 0.5, -4], "scale": [6, 1, 3]);
    op!(editor, "copy", "entities": ["Torch", "Twin"]);
    let (before, at) = (editor.text(), editor.project([0.3, 1.0, -4.2]));
    for (snap, [x, z]) in [(None, [-0.7, -4.2]), (Some(1), [-1.0, -4.0])] {
        op!(editor, "gizmo", "snap": snap);
        op!(editor, "paste", "at": at, "numbered": true);
        assert_near(editor.vector("Torch 2", "position"), [x, 1.5, z]);
        assert_near(editor.vector("Twin 2", "position"), [x + 2.0, 1.5, z]);
        op!(editor, "undo");
        assert_eq!(editor.text(), before);
    }
    editor.error(json!({"op": "paste", "at": [-5, -5]}));
    editor.error(json!({"op": "paste", "at": at, "text": "no scene"}));
    assert_eq!(editor.text(), before);
    op!(editor, "redo");
}
