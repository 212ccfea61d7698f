//! Brushes inside prefabs.

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{FRONT, RIGHT, TOP};
use crate::driver::{Driver, assert_near, op};

/// Two instances of a wall: Left at the origin, and Right, which is 10 m along X and turned a quarter.
fn two_walls() -> (Driver, TempDir) {
    let (mut editor, folder) = (Driver::new(), tempfile::tempdir().unwrap());
    let path = folder.path().join("wall.scene.ron");
    op!(editor, "save", "path": folder.path().join("level.scene.ron"));
    editor.box_brush("Left", [0.0; 3], [4.0, 3.0, 0.25]);
    op!(editor, "make_prefab", "entity": "Left", "path": path);
    op!(editor, "instantiate", "path": path, "name": "Right", "position": [10, 0, 0], "rotation": [0, 90, 0]);
    (editor, folder)
}

fn overridden(editor: &mut Driver, entity: &str) -> Vec<Value> {
    let overrides = op!(editor, "overrides", "entity": entity)["overrides"].take();
    overrides.as_array().unwrap().iter().map(|found| found["field"].clone()).collect()
}

#[test]
fn an_instance_overrides_one_field_of_one_face_and_follows_its_prefab_in_the_rest() {
    let (mut editor, folder) = two_walls();
    op!(editor, "set_face", "entity": "Left", "face": TOP, "rotation": 45);
    op!(editor, "move_face", "entity": "Left", "face": RIGHT, "distance": 1);
    assert_eq!(overridden(&mut editor, "Left"), ["_brush.faces.1.plane", "_brush.faces.3.rotation"]);

    op!(editor, "edit_prefab", "entity": "Right");
    let root = op!(editor, "list")["entities"][0]["uuid"].take();
    assert_eq!(editor.face(root.clone(), FRONT)["normal"][0].as_f64().unwrap().round(), 1.0);
    op!(editor, "move_face", "entity": root, "face": TOP, "distance": 2);
    op!(editor, "close_prefab");
    op!(editor, "save");
    op!(editor, "open", "path": folder.path().join("level.scene.ron"));
    assert_near(editor.drawn_max("Left"), [5.0, 5.0, 0.25]);
    assert_near(editor.drawn_max("Right"), [10.25, 5.0, 0.0]);
    assert_eq!([editor.face("Left", TOP), editor.face("Right", TOP)].map(|face| face["rotation"].clone()), [45.0, 0.0]);

    op!(editor, "apply", "entities": ["Left"], "field": "_brush.faces.3.rotation");
    assert_eq!(editor.face("Right", TOP)["rotation"], 45.0);
    // Back at its default, the turn is not in the brush's text, and must still win over the prefab's.
    op!(editor, "set_face", "entity": "Right", "face": TOP, "rotation": 0);
    assert_eq!(editor.face("Right", TOP)["rotation"], 0.0);
    op!(editor, "revert", "entities": ["Left"]);
    assert_near(editor.drawn_max("Left"), [4.0, 5.0, 0.25]);
}

#[test]
fn an_instance_is_clipped_and_cut_by_overrides_that_revert() {
    let (mut editor, folder) = two_walls();
    op!(editor, "clip", "entities": ["Left"], "point": [3, 0, 0], "normal": [1, 0, 0]);
    editor.box_brush("Door", [9.0, 0.0, -2.0], [11.0, 2.0, -1.0]);
    op!(editor, "subtract", "entities": ["Right"], "cutter": "Door");
    op!(editor, "save");
    op!(editor, "open", "path": folder.path().join("level.scene.ron"));
    assert_near(editor.drawn_max("Left"), [3.0, 3.0, 0.25]);
    assert_near(editor.drawn_max("Right"), [10.25, 3.0, 0.0]);
    assert_eq!(
        (op!(editor, "status")["entities"].take(), op!(editor, "problems")["problems"].take()),
        (json!(5), json!([]))
    );

    op!(editor, "revert", "entities": ["Left", "Right"]);
    assert_eq!(op!(editor, "status")["entities"], 2);
    assert_eq!(["Left", "Right"].map(|name| op!(editor, "faces", "entity": name)["volume"].take()), [3.0; 2]);
}

#[test]
fn a_door_that_is_cut_in_place_is_in_every_instance() {
    let (mut editor, folder) = two_walls();
    op!(editor, "edit_prefab", "entity": "Right");
    let root = op!(editor, "list")["entities"][0]["uuid"].take();
    op!(editor, "brush", "name": "Door", "min": [9, 0, -2], "max": [11, 2, -1]);
    op!(editor, "subtract", "entities": [root], "cutter": "Door");
    op!(editor, "close_prefab");

    let pieces = op!(editor, "get", "entity": "Left")["children"].take();
    let volume = |piece: &Value| op!(editor, "faces", "entity": piece)["volume"].as_f64().unwrap();
    let volume: f64 = pieces.as_array().unwrap().iter().map(volume).sum();
    assert_eq!(volume, 2.5);
    // The instance's quarter turn has left no noise in the planes.
    let text = std::fs::read_to_string(folder.path().join("wall.scene.ron")).unwrap();
    assert!(text.contains("(plane: (-1.0, 0.0, 0.0, -2.0)") && text.contains("(plane: (1.0, 0.0, 0.0, 1.0)"), "{text}");
}
