use serde_json::json;

use super::{Exported, set, table_in_a_room};
use crate::driver::{Driver, op, program};

#[test]
fn a_selection_is_written_alone_where_it_stands() {
    let mut editor = table_in_a_room();
    let whole = Exported::of(&mut editor, json!({}));
    op!(editor, "select", "entities": ["Table", "Leg"]);
    let part = Exported::of(&mut editor, json!({"selection_only": true}));
    assert_eq!(part.nodes().len(), 2);
    assert!(part.world("Leg").abs_diff_eq(whole.world("Leg"), 1e-5));
}

#[test]
fn static_brushes_are_merged_up_to_whatever_a_game_may_move() {
    let mut editor = Driver::new();
    for (name, x) in [("West", 0), ("East", 4), ("Door", 8), ("Water", 12)] {
        op!(editor, "brush", "name": name, "min": [x, 0, 0], "max": [x + 1, 2, 1]);
    }
    set(&mut editor, "Door", "properties.speed", json!(2));
    set(&mut editor, "Water", "_brush.collides", json!(false));
    let before = editor.text();
    let options = json!({"for": "godot", "merge_brushes": true});
    let merged = Exported::of(&mut editor, options.clone());
    assert_eq!(editor.text(), before);

    let drawn = merged.nodes().iter().filter(|node| node["mesh"].is_number());
    assert_eq!(Vec::from_iter(drawn.map(|node| &node["name"])), ["Door mesh", "Brushes mesh"]);
    let mesh = &merged.file["meshes"][merged.node("Brushes mesh")["mesh"].as_u64().unwrap() as usize];
    let positions =
        &merged.file["accessors"][mesh["primitives"][0]["attributes"]["POSITION"].as_u64().unwrap() as usize];
    assert_eq!((&positions["count"], &positions["max"]), (&json!(72), &json!([13.0, 2.0, 1.0])));
    assert_eq!(merged.parent("East collider"), Some("Brushes"));
    assert_eq!(merged.world("East collider").translation.to_array(), [4.5, 1.0, 0.5]);
    assert!(merged.find("Water collider").is_none());
    assert_eq!(Exported::of(&mut editor, options).file, merged.file);
}

#[test]
fn a_gltf_can_have_its_files_beside_it() {
    let folder = tempfile::tempdir().unwrap();
    let mut editor = Driver::new();
    op!(editor, "brush", "name": "Wall", "min": [0, 0, 0], "max": [1, 2, 1]);
    op!(editor, "save", "path": folder.path().join("in.scene.ron"));
    let arguments = ["convert", "in.scene.ron", "my 城.gltf", "--for", "godot", "--separate-files"];
    assert!(program(folder.path()).args(arguments).current_dir(folder.path()).status().unwrap().success());

    let path = folder.path().join("my 城.gltf");
    let exported = Exported::at(&path);
    assert_eq!(exported.file["buffers"][0]["uri"], "my%20%E5%9F%8E.bin");
    assert!(exported.find("Wall mesh").is_some());
    assert_eq!(folder.path().join("my 城_images").read_dir().unwrap().count(), 1);
    op!(editor, "open", "path": path);
    assert_eq!(op!(editor, "problems")["problems"], json!([]));
}

#[test]
fn options_that_do_not_suit_the_file_are_refused_and_nothing_is_written() {
    let folder = tempfile::tempdir().unwrap();
    let mut editor = Driver::new();
    for (name, key, value, cause) in [
        ("a.luth", "for", json!("bevy"), "must be a .glb"),
        ("a.scene.ron", "for", json!("godot"), "must be a .glb"),
        ("a.glb", "for", json!("unity"), "godot"),
        ("a.glb", "separate_files", json!(true), "only a .gltf"),
        ("a.scene.ron", "merge_brushes", json!(true), "for exports"),
        ("a.glb", "selection_only", json!(true), "nothing is selected"),
    ] {
        let error = editor.error(json!({"op": "save", "path": folder.path().join(name), key: value}));
        assert!(error.contains(cause), "{error}");
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}
