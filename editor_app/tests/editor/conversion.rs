//! `convert` and `validate`, and models that change or break under an open scene.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::driver::{Driver, op, program};

/// The exit status, and all that was printed.
fn run(folder: &Path, arguments: &[&str]) -> (i32, String) {
    let output = program(folder).args(arguments).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

fn write_kit(path: &Path, kind: &str) {
    let mut artist = Driver::new();
    op!(artist, "create", "name": "Prop", "kind": kind, "position": [1, 2, 3]);
    op!(artist, "save", "path": path);
}

#[test]
fn a_model_converts_through_every_format_and_validates_until_its_file_goes() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    // An export of primitives would open as those, and need no file.
    write_kit(&folder.join("source.glb"), "capsule");
    let mut artist = Driver::new();
    op!(artist, "import", "path": folder.join("source.glb"));
    op!(artist, "save", "path": folder.join("kit.glb"));
    for pair in ["kit.glb", "a.scene.ron", "b.luth", "text.gltf", "c.GLB"].windows(2) {
        assert_eq!(run(folder, &["convert", pair[0], pair[1]]), (0, String::new()));
        assert_eq!(run(folder, &["validate", pair[1]]).0, 0);
    }
    let mut editor = Driver::new();
    op!(editor, "open", "path": folder.join("c.GLB"));
    assert_eq!(op!(editor, "bounds", "entity": "Prop")["max"], json!([1.5, 3.0, 3.5]));

    fs::remove_file(folder.join("kit.glb")).unwrap();
    let (status, text) = run(folder, &["validate", "a.scene.ron"]);
    assert!(status == 1 && text.contains("\"Prop\"") && text.contains("kit.glb is missing"), "{text}");
}

#[test]
fn a_broken_model_is_a_fault_to_validate_and_leaves_the_output_and_the_open_scene_alone() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    fs::write(folder.join("bad.gltf"), r#"{"asset": {"version": "2.0"}, "nodes": [{"children": [0]}]}"#).unwrap();
    fs::write(folder.join("out.glb"), "precious").unwrap();
    for (arguments, expected) in [(&["validate", "bad.gltf"][..], 1), (&["convert", "bad.gltf", "out.glb"], 2)] {
        let (status, text) = run(folder, arguments);
        assert!(status == expected && text.contains("bad.gltf: nodes[0]") && text.contains("cycle"), "{text}");
    }
    assert_eq!(fs::read(folder.join("out.glb")).unwrap(), b"precious");

    let mut editor = Driver::new();
    editor.cube("Kept", [0.0; 3]);
    let before = editor.text();
    for op in ["open", "import"] {
        assert!(editor.error(json!({"op": op, "path": folder.join("bad.gltf")})).contains("cycle"));
    }
    assert_eq!((editor.text(), editor.undo_depth()), (before, 1));
}

#[test]
fn a_model_that_changes_on_disk_reloads_in_place_and_is_freed_with_its_last_use() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("kit.gltf");
    let write = |top: u8| {
        let mut positions = [0; 9];
        positions[3] = 1;
        positions[7] = top;
        fs::write(folder.path().join("kit.bin"), &[positions, [0; 9]].as_flattened()[..9 + usize::from(top)]).unwrap();
    };
    let kit = json!({
        "asset": {"version": "2.0"},
        "nodes": [{"name": "Sail", "mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5121, "type": "VEC3", "count": 3}],
        "bufferViews": [{"buffer": 0, "byteLength": 9}],
        "buffers": [{"uri": "kit.bin", "byteLength": 9}],
    });
    fs::write(&path, kit.to_string()).unwrap();
    write(1);
    let mut editor = Driver::new();
    let built_in = op!(editor, "assets");
    op!(editor, "import", "path": path);
    op!(editor, "set", "entities": ["Sail"], "field": "position.x", "value": 10);
    write(5);
    assert_eq!(op!(editor, "bounds", "entity": "Sail")["max"], json!([11.0, 5.0, 0.0]));

    op!(editor, "undo");
    op!(editor, "undo");
    assert_ne!(op!(editor, "assets"), built_in, "redo may need them");
    editor.cube("Other", [0.0; 3]);
    assert_eq!(op!(editor, "assets"), built_in);
}

#[test]
fn a_parent_that_is_gone_or_a_refused_value_is_a_fault_though_the_scene_opens() {
    let folder = tempfile::tempdir().unwrap();
    let (id, gone) = ("a0000000-0000-4000-8000-000000000001", "a0000000-0000-4000-8000-000000000009");
    let ours = |more: &str| format!("(version: 1, entities: [(uuid: \"{id}\", name: \"Stray\", {more})])");
    let luth = |key: &str, value| json!({"entities": [{"tag": "Stray", key: value}]}).to_string();
    let cases = [
        ("a.scene.ron", ours(&format!("parent: \"{gone}\"")), 1, gone),
        ("a.scene.ron", ours("fog: ()"), 0, "fog"),
        ("a.luth", luth("parent", json!(gone)), 1, gone),
        ("a.luth", luth("boneAttachment", json!({"targetUUID": gone})), 1, gone),
        ("a.luth", luth("rigidBody", json!({"motion": "static"})), 1, "is taken as Dynamic"),
        ("a.luth", luth("pointLight", json!({"range": -1})), 1, "range"),
    ];
    for (name, text, expected, word) in cases {
        fs::write(folder.path().join(name), &text).unwrap();
        let (status, printed) = run(folder.path(), &["validate", name]);
        assert!(status == expected && printed.matches(word).count() == 1, "{text}: {printed}");
    }
}

#[test]
fn validate_names_once_each_body_that_play_would_leave_out() {
    let (mut editor, folder) = (Driver::new(), tempfile::tempdir().unwrap());
    let cases = [
        ("Flat", "scale.y", json!(0), "size of zero"),
        ("Far", "position.x", json!(2e6), "1,000 km"),
        ("Airy", "rigid_body.material.density", json!(0), "a mass or a density"),
        ("Meshy", "collider.shape", json!("mesh"), "use a hull"),
    ];
    for name in cases.iter().map(|case| case.0).chain(["Sound", "Bare", "Idle"]) {
        editor.cube(name, [0.0; 3]);
        op!(editor, "fit_collider", "entities": [name], "shape": "box", "motion": "dynamic");
    }
    op!(editor, "remove_component", "entities": ["Idle"], "component": "rigid_body");
    op!(editor, "save", "path": folder.path().join("a.scene.ron"));
    let (status, printed) = run(folder.path(), &["validate", "a.scene.ron"]);
    assert!(status == 0 && printed.contains("\"Idle\" is not simulated"), "{printed}");

    for (name, field, value, _) in &cases {
        op!(editor, "set", "entities": [name], "field": field, "value": value);
    }
    op!(editor, "set", "entities": ["Flat"], "field": "active", "value": false);
    op!(editor, "remove_component", "entities": ["Bare"], "component": "collider");
    op!(editor, "save");
    let (status, printed) = run(folder.path(), &["validate", "a.scene.ron"]);
    assert!(status == 1 && !printed.contains("Sound"), "{printed}");
    for (name, cause) in cases.iter().map(|case| (case.0, case.3)).chain([("Bare", "needs a collider")]) {
        let lines: Vec<_> = printed.lines().filter(|line| line.contains(name)).collect();
        assert!(lines.len() == 1 && lines[0].contains(cause), "{name}: {printed}");
    }
}
