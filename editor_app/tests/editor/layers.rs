//! Layers, and hiding that is the user's own.

use std::path::Path;

use maquette_session::EditorSession;
use serde_json::{Value, json};

use crate::driver::{Driver, op};

/// A wall in front of a crate, both in the middle of the view.
fn wall_and_crate(mut editor: Driver) -> Driver {
    editor.cube("Wall", [0.0, 0.0, 2.0]);
    editor.cube("Crate", [0.0; 3]);
    op!(editor, "camera", "eye": [0, 0, 9], "target": [0, 0, 0]);
    editor
}

fn remembering_in(folder: &Path) -> Driver {
    let mut session = EditorSession::default();
    session.remember_hiding_in(folder.join("hidden"));
    Driver::of(session)
}

fn picked(editor: &mut Driver) -> String {
    let entity = op!(editor, "pick", "at": [163, 117])["entity"].take();
    editor.names(&json!([entity])).remove(0)
}

fn field(editor: &mut Driver, entity: &str, field: &str) -> Value {
    op!(editor, "get", "entity": entity)[field].take()
}

#[test]
fn hiding_is_no_edit_and_what_is_hidden_is_not_picked_or_selected_but_is_played() {
    let mut editor = wall_and_crate(Driver::new());
    let before = (editor.text(), editor.undo_depth());
    op!(editor, "select", "entities": ["Wall"]);
    op!(editor, "key", "key": "h");
    assert_eq!(picked(&mut editor), "Crate");
    op!(editor, "command", "name": "select_all");
    assert_eq!(editor.selected(), ["Crate"]);
    assert_eq!((editor.text(), editor.undo_depth()), before);

    op!(editor, "play");
    assert_eq!(picked(&mut editor), "Wall");
    op!(editor, "stop");
    assert_eq!(picked(&mut editor), "Crate");

    op!(editor, "delete", "entities": ["Wall"]);
    assert_eq!(op!(editor, "hidden")["count"], 0);
    op!(editor, "undo");
    assert_eq!(picked(&mut editor), "Crate");
    op!(editor, "key", "key": "h", "modifiers": ["alt"]);
    assert_eq!(picked(&mut editor), "Wall");
}

#[test]
fn a_layer_is_hidden_and_locked_as_a_whole_and_the_active_one_gets_what_is_new() {
    let mut editor = wall_and_crate(Driver::new());
    op!(editor, "move_to_layer", "entities": ["Wall"], "layer": "Walls");
    let before = editor.text();
    for switch in ["hidden", "locked"] {
        op!(editor, "select_layer", "layer": "Walls");
        assert_eq!(editor.selected(), ["Wall"]);
        op!(editor, "set_layer", "layer": "Walls", switch: true);
        assert_eq!((picked(&mut editor), editor.selected().len()), ("Crate".to_owned(), 0));
        op!(editor, "set_layer", "layer": "Walls", switch: false, "active": true);
        assert_eq!(picked(&mut editor), "Wall");
    }
    assert_eq!(editor.text(), before);

    op!(editor, "rename_layer", "layer": "Walls", "name": "Rooms");
    editor.cube("Door", [5.0, 0.0, 0.0]);
    op!(editor, "duplicate", "entities": ["Crate"]);
    let rooms = json!({"name": "Rooms", "entities": 2, "hidden": false, "locked": false, "active": true});
    assert_eq!((field(&mut editor, "Door", "layer"), &op!(editor, "layers")["layers"][1]), (json!("Rooms"), &rooms));

    op!(editor, "delete_layer", "layer": "Rooms");
    editor.cube("Lid", [7.0, 0.0, 0.0]);
    assert_eq!(op!(editor, "layers")["layers"].as_array().unwrap().len(), 1);
    assert!(editor.error(json!({"op": "set_layer", "layer": "Rooms", "hidden": true})).contains("no layer"));
}

#[test]
fn what_is_hidden_or_isolated_outlasts_a_reload_and_a_restart_and_stays_with_its_level() {
    let folder = tempfile::tempdir().unwrap();
    let [level, other] = ["level", "other"].map(|name| folder.path().join(format!("{name}.scene.ron")));
    let mut editor = wall_and_crate(remembering_in(folder.path()));
    editor.cube("Lamp", [4.0, 0.0, 0.0]);
    op!(editor, "hide", "entities": ["Wall"]);
    op!(editor, "save", "path": level);
    std::fs::copy(&level, &other).unwrap();
    op!(editor, "isolate", "entities": ["Wall", "Crate"]);
    assert_eq!(op!(editor, "status")["dirty"], false);
    editor.cube("New", [8.0, 0.0, 0.0]);
    op!(editor, "save");

    let shown = |editor: &mut Driver| ["Wall", "Crate", "Lamp", "New"].map(|name| field(editor, name, "shown") == true);
    std::fs::write(&level, std::fs::read_to_string(&level).unwrap().replace("(4.0,", "(4.25,")).unwrap();
    op!(editor, "reload");
    assert_eq!((editor.vector("Lamp", "position").x, shown(&mut editor)), (4.25, [false, true, false, true]));

    let mut editor = remembering_in(folder.path());
    op!(editor, "open", "path": level);
    assert_eq!(shown(&mut editor), [false, true, false, true]);
    op!(editor, "open", "path": other);
    assert_eq!((op!(editor, "hidden")["count"].take(), field(&mut editor, "Lamp", "shown")), (json!(0), json!(true)));
}

#[test]
fn a_prefab_that_is_edited_in_place_has_its_own_hiding_and_the_level_keeps_its() {
    let folder = tempfile::tempdir().unwrap();
    let mut editor = wall_and_crate(Driver::new());
    op!(editor, "make_prefab", "entity": "Crate", "path": folder.path().join("crate.scene.ron"));
    op!(editor, "hide", "entities": ["Wall"]);
    op!(editor, "edit_prefab", "entity": "Crate");
    let snapped = op!(editor, "snap_point", "at": [163, 117], "to": "surface");
    assert_eq!(snapped["point"][2].as_f64().map(|z| (z * 100.0).round()), Some(50.0));
    op!(editor, "hide", "entities": ["Crate"]);
    assert_eq!(op!(editor, "status")["dirty"], false);
    op!(editor, "close_prefab");
    assert_eq!(picked(&mut editor), "Crate");
}

#[test]
fn a_new_brush_goes_to_the_active_layer_and_the_pieces_of_an_old_one_do_not() {
    let mut editor = Driver::new();
    op!(editor, "brush", "name": "Old", "min": [0, 0, 0], "max": [4, 3, 4]);
    op!(editor, "create_layer", "name": "Detail");
    op!(editor, "set_layer", "layer": "Detail", "active": true);
    op!(editor, "brush", "name": "New", "min": [8, 0, 0], "max": [9, 1, 1]);
    op!(editor, "hollow", "entities": ["Old"], "thickness": 0.25);
    assert_eq!(field(&mut editor, "New", "layer"), "Detail");
    assert_eq!(op!(editor, "layers")["layers"][1]["entities"], 1);
}

#[test]
fn what_is_hidden_leaves_no_trace_in_the_picture_not_even_a_shadow_and_is_still_exported() {
    let folder = tempfile::tempdir().unwrap();
    let written = |editor: &mut Driver, op: &str, name: &str| {
        editor.ok(json!({"op": op, "path": folder.path().join(name)}));
        std::fs::read(folder.path().join(name)).unwrap()
    };
    let mut editor = Driver::new();
    op!(editor, "create", "name": "Floor", "kind": "cube", "scale": [10, 0.2, 8]);
    op!(editor, "create", "name": "Sun", "kind": "directional_light", "rotation": [-50, 30, 0], "position": [0, 50, 0]);
    op!(editor, "camera", "eye": [4, 5, 6], "target": [0, 0, 0]);
    let empty = written(&mut editor, "screenshot", "view.png");
    editor.cube("Crate", [0.0, 1.0, 0.0]);
    assert!(written(&mut editor, "screenshot", "view.png") != empty);
    let exported = written(&mut editor, "save", "level.glb");

    op!(editor, "hide", "entities": ["Crate"]);
    assert!(written(&mut editor, "screenshot", "view.png") == empty);
    assert!(written(&mut editor, "save", "level.glb") == exported);
}
