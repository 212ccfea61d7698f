use std::fs;

use serde_json::{Value, json};

use super::Exported;
use crate::driver::{Driver, op};

#[test]
fn the_project_remembers_an_export_and_each_save_renews_it() {
    let folder = tempfile::tempdir().unwrap();
    let [level, target, project] =
        ["a.scene.ron", "game/a.gltf", "maquette.project.json"].map(|name| folder.path().join(name));
    let mut editor = Driver::new();
    editor.cube("Crate", [0.0; 3]);
    assert!(editor.error(json!({"op": "export_on_save", "path": target})).contains("save it"));
    op!(editor, "save", "path": level);
    op!(editor, "export_on_save", "path": target, "for": "godot");
    let stored: Value = serde_json::from_slice(&fs::read(&project).unwrap()).unwrap();
    assert_eq!(stored["export_on_save"], json!({"a.scene.ron": {"path": "game/a.gltf", "for": "godot"}}));

    let mut editor = Driver::new();
    op!(editor, "open", "path": level);
    editor.cube("cart_wheel", [1.0; 3]);
    assert!(op!(editor, "save")["warnings"].to_string().contains("for an order"));
    assert!(Exported::at(&target).find("cart wheel").is_some());
    assert_eq!(op!(editor, "save").get("warnings"), None);

    op!(editor, "export_on_save");
    fs::remove_file(&target).unwrap();
    op!(editor, "save");
    assert!(!target.exists() && !fs::read_to_string(&project).unwrap().contains("export"));
}

#[test]
fn saving_a_prefab_in_place_exports_the_level_that_it_is_in() {
    let folder = tempfile::tempdir().unwrap();
    let target = folder.path().join("a.gltf");
    let mut editor = Driver::new();
    editor.cube("Crate", [0.0; 3]);
    let root =
        op!(editor, "make_prefab", "entity": "Crate", "path": folder.path().join("crate.scene.ron"))["root"].take();
    op!(editor, "save", "path": folder.path().join("a.scene.ron"));
    op!(editor, "export_on_save", "path": target, "merge_brushes": true);
    op!(editor, "edit_prefab", "entity": root);
    editor.cube("Lid", [0.0; 3]);
    op!(editor, "close_prefab");
    assert!(Exported::at(&target).find("Lid").is_some());
}

#[test]
fn an_export_that_fails_or_may_not_be_made_leaves_the_save_whole() {
    let folder = tempfile::tempdir().unwrap();
    let level = folder.path().join("a.scene.ron");
    fs::write(folder.path().join("notes.txt"), "mine").unwrap();
    let mut editor = Driver::new();
    for (entry, cause) in [
        (json!({"path": "notes.txt"}), "only a .glb"),
        (json!({"path": "notes.txt/a.glb"}), "a.glb"),
        (json!({"path": "a.glb", "for": "unity"}), "unity"),
    ] {
        let settings = json!({"version": 1, "export_on_save": {"a.scene.ron": entry}});
        fs::write(folder.path().join("maquette.project.json"), settings.to_string()).unwrap();
        editor.cube("Crate", [0.0; 3]);
        let warnings = op!(editor, "save", "path": level)["warnings"].to_string();
        assert!(warnings.contains("was not exported") && warnings.contains(cause), "{warnings}");
        assert!(!editor.editor().session.is_dirty());
    }
    assert_eq!(fs::read_to_string(folder.path().join("notes.txt")).unwrap(), "mine");
}

#[test]
fn an_option_that_is_not_known_is_named_once_and_the_export_is_still_written() {
    let folder = tempfile::tempdir().unwrap();
    let settings = json!({"version": 1, "export_on_save": {"./a.scene.ron": {"path": "a.glb", "merge_brush": true}}});
    fs::write(folder.path().join("maquette.project.json"), settings.to_string()).unwrap();
    let mut editor = Driver::new();
    for is_named in [true, false] {
        editor.cube("Crate", [0.0; 3]);
        let warnings = op!(editor, "save", "path": folder.path().join("a.scene.ron"))["warnings"].to_string();
        assert_eq!(warnings.contains(r#"\"merge_brush\" is not used"#), is_named, "{warnings}");
        fs::remove_file(folder.path().join("a.glb")).unwrap();
    }
}

#[test]
fn the_export_follows_a_scene_or_a_folder_that_is_moved() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    let stored = || serde_json::from_slice::<Value>(&fs::read(at("maquette.project.json")).unwrap()).unwrap();
    fs::create_dir(at("levels")).unwrap();
    let mut editor = Driver::new();
    op!(editor, "create_project", "folder": folder.path());
    op!(editor, "save", "path": at("levels/a.scene.ron"));
    op!(editor, "export_on_save", "path": at("levels/a.gltf"), "for": "bevy");

    editor.editor().session.move_file(&at("levels/a.scene.ron"), &at("levels/b.scene.ron")).unwrap();
    assert_eq!(stored()["export_on_save"], json!({"levels/b.scene.ron": {"path": "levels/a.gltf", "for": "bevy"}}));
    editor.editor().session.move_file(&at("levels"), &at("maps")).unwrap();
    editor.cube("Crate", [0.0; 3]);
    op!(editor, "save");
    assert!(Exported::at(&at("maps/a.gltf")).find("Crate").is_some() && !at("levels").exists());
}

#[test]
fn a_damaged_project_file_is_reported_once_for_each_time_that_it_breaks() {
    let folder = tempfile::tempdir().unwrap();
    let mut editor = Driver::new();
    op!(editor, "save", "path": folder.path().join("a.scene.ron"));
    for (text, is_reported) in [("{", true), ("{", false), (r#"{"version": 1}"#, false), ("{", true)] {
        fs::write(folder.path().join("maquette.project.json"), text).unwrap();
        editor.cube("Crate", [0.0; 3]);
        assert_eq!(op!(editor, "save")["warnings"].to_string().contains("was not exported"), is_reported);
    }
}
