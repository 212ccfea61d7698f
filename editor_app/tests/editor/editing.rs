//! The ops that edit and read a scene.

use serde_json::json;

use crate::driver::{Driver, assert_near, op};

fn room() -> Driver {
    let mut editor = Driver::new();
    op!(editor, "create", "name": "Table", "kind": "cube", "position": [1, 0, 0], "rotation": [0, 90, 0]);
    op!(editor, "create", "name": "Lamp", "kind": "point_light", "parent": "Table", "position": [0, 1, 2]);
    editor.cube("Chair", [-2.0, 0.0, 0.0]);
    editor
}

fn document_order(editor: &mut Driver) -> Vec<String> {
    let rows = op!(editor, "filter", "text": "")["rows"].take();
    editor.names(&rows)
}

#[test]
fn get_gives_values_as_they_were_typed_and_the_world_matrix_by_column() {
    let mut editor = room();
    op!(editor, "set", "entities": ["Lamp"], "field": "rotation", "value": [90, 30.1, 0]);
    op!(editor, "set", "entities": ["Lamp"], "field": "point_light.range", "value": 0.7);
    let lamp = op!(editor, "get", "entity": "Lamp");
    assert_eq!(
        (&lamp["rotation"], &lamp["components"]["point_light"]["range"]),
        (&json!([90.0, 30.1, 0.0]), &json!(0.7))
    );
    assert_near(serde_json::from_value(lamp["world"].as_array().unwrap()[12..15].into()).unwrap(), [3.0, 1.0, 0.0]);
    assert_eq!(op!(editor, "get", "entity": "Table")["children"], json!([lamp["uuid"]]));
    assert_eq!(op!(editor, "bounds", "entity": "Lamp"), json!({"ok": true, "min": null, "max": null}));
}

#[test]
fn every_edit_is_one_step_that_undoes_and_redoes_to_the_byte() {
    let edits = [
        json!({"op": "create", "name": "Torus", "kind": "torus"}),
        json!({"op": "set", "field": "scale.y", "value": -2}),
        json!({"op": "add_component", "component": "collider", "value": {"shape": {"sphere": {"radius": 2}}}}),
        json!({"op": "remove_component", "component": "mesh"}),
        json!({"op": "rename", "entity": "Chair", "name": "Стул \"A\""}),
        json!({"op": "reparent", "entities": ["Chair"], "parent": "Table", "before": "Lamp"}),
        json!({"op": "duplicate"}),
        json!({"op": "delete"}),
        json!({"op": "delete", "policy": "reparent_children"}),
        json!({"op": "group"}),
        json!({"op": "ungroup"}),
        json!({"op": "cut"}),
        json!({"op": "grid", "origin": [0, 2, 0]}),
        json!({"op": "create_material", "name": "Oak", "value": {"roughness": 0.3}}),
        json!({"op": "key", "key": "Delete"}),
        json!({"op": "key", "key": "d", "modifiers": ["ctrl"]}),
        json!({"op": "command", "name": "toggle_hidden"}),
    ];
    for edit in edits {
        let mut editor = room();
        op!(editor, "select", "entities": ["Chair", "Table"]);
        let before = editor.text();
        editor.ok(edit.clone());
        let after = editor.text();
        assert!(after != before && editor.undo_depth() == 4, "{edit}");
        op!(editor, "undo");
        assert_eq!(editor.text(), before, "{edit}");
        op!(editor, "key", "key": "z", "modifiers": ["ctrl", "shift"]);
        assert_eq!(editor.text(), after, "{edit}");
    }
}

#[test]
fn a_refused_line_says_why_and_changes_nothing() {
    let mut editor = room();
    editor.cube("Chair", [0.0; 3]);
    op!(editor, "select", "entities": ["Table"]);
    let before = (editor.text(), op!(editor, "status"), op!(editor, "selection"));
    let refusals = [
        (json!({"op": "explode"}), "unknown op"),
        (json!({"op": "delete", "entites": ["Lamp"]}), "entites"),
        (json!({"op": "delete", "entities": ["Lamp", "Sofa"]}), "Sofa"),
        (json!({"op": "select", "entities": ["Chair"]}), "ambiguous"),
        (json!({"op": "create", "name": "A", "kind": "teapot"}), "point_light"),
        (json!({"op": "create", "name": "A", "position": [1, 2]}), "position"),
        (json!({"op": "create", "name": "A", "scale": [1, 1e39, 1]}), "finite"),
        (json!({"op": "rename", "entity": "Lamp", "name": " "}), "name"),
        (json!({"op": "reparent", "parent": "Lamp"}), "cycle"),
        (json!({"op": "reparent"}), "parent"),
        (json!({"op": "set", "field": "position.w", "value": 1}), "position.w"),
        (json!({"op": "set", "entities": ["Lamp", "Table"], "field": "point_light.range", "value": 1}), "Table"),
        (json!({"op": "add_component", "component": "fog"}), "fog"),
        (json!({"op": "camera", "eye": [0, 0, 0], "target": [0, 0, 0]}), "target"),
        (json!({"op": "gizmo", "snap": 0}), "snap"),
        (json!({"op": "key", "key": "Hyper"}), "Hyper"),
        (json!({"op": "open", "path": "gone.scene.ron"}), "gone.scene.ron"),
        (json!({"op": "import", "path": "gone.glb"}), "gone.glb"),
        (json!({"op": "save"}), "path"),
    ];
    for (request, cause) in refusals {
        let error = editor.error(request);
        assert!(error.contains(cause), "{error}");
        assert_eq!((editor.text(), op!(editor, "status"), op!(editor, "selection")), before, "{error}");
    }
}

#[test]
fn dirty_means_differing_from_the_saved_state() {
    let (mut editor, folder) = (room(), tempfile::tempdir().unwrap());
    op!(editor, "save", "path": folder.path().join("room.scene.ron"));
    let mut dirty_after = |request| {
        editor.ok(request);
        op!(editor, "status")["dirty"] == true
    };
    assert!(!dirty_after(json!({"op": "select", "entities": ["Chair"]})));
    assert!(dirty_after(json!({"op": "set", "field": "position.y", "value": 1})));
    assert!(!dirty_after(json!({"op": "undo"})));
    assert!(dirty_after(json!({"op": "history", "position": 0})));
    assert!(!dirty_after(json!({"op": "save"})));
}

#[test]
fn a_file_that_someone_else_changed_is_not_overwritten_unasked() {
    let (mut editor, folder) = (room(), tempfile::tempdir().unwrap());
    let path = folder.path().join("room.scene.ron");
    op!(editor, "save", "path": path);
    let theirs = std::fs::read_to_string(&path).unwrap().replace("Chair", "Stool");
    std::fs::write(&path, &theirs).unwrap();

    op!(editor, "rename", "entity": "Table", "name": "Desk");
    assert!(editor.error(json!({"op": "save"})).contains("changed"));
    assert_eq!((std::fs::read_to_string(&path).unwrap(), &op!(editor, "status")["dirty"]), (theirs, &json!(true)));
    op!(editor, "save", "overwrite": true);
    assert!(std::fs::read_to_string(&path).unwrap().contains("Desk"));
}

#[test]
fn copies_follow_their_sources_and_become_the_selection() {
    let mut editor = room();
    let roots = op!(editor, "duplicate", "entities": ["Chair", "Lamp", "Table"])["roots"].take();
    assert_eq!(op!(editor, "selection")["entities"], roots);
    assert_eq!(document_order(&mut editor), ["Table", "Lamp", "Table", "Lamp", "Chair", "Chair"]);
}

#[test]
fn entities_are_copied_as_text_into_another_scene_where_they_stood() {
    let mut editor = room();
    op!(editor, "select", "entities": ["Lamp"]);
    op!(editor, "key", "key": "c", "modifiers": ["ctrl"]);
    let text = op!(editor, "copy")["text"].take();
    op!(editor, "new");
    op!(editor, "key", "key": "v", "modifiers": ["ctrl"]);
    assert_near(editor.vector("Lamp", "position"), [3.0, 1.0, 0.0]);

    let mut other = Driver::new();
    op!(other, "paste", "text": text);
    assert_eq!(other.selected(), ["Lamp"]);
}

#[test]
fn rows_are_filtered_by_name_or_component_and_hidden_by_collapsing() {
    let mut editor = room();
    for (text, expected) in
        [("CHA", &["Chair"][..]), ("point_light", &["Table", "Lamp"]), ("has:me", &["Table", "Chair"])]
    {
        let rows = op!(editor, "filter", "text": text)["rows"].take();
        assert_eq!(editor.names(&rows), expected);
    }
    op!(editor, "expand", "entity": "Table", "expanded": false);
    assert_eq!(document_order(&mut editor), ["Table", "Chair"]);
}
