//! The demo level, and the kit that goes along when it is saved.

use std::fs;

use serde_json::json;

use super::crashes::kill_after;
use super::{create, run};
use crate::driver::{Driver, op};

#[test]
fn the_demo_has_brushes_and_prefabs_and_no_faults() {
    let mut editor = Driver::new();
    assert_eq!(op!(editor, "demo").get("warnings"), None);
    assert_eq!(op!(editor, "problems")["problems"], json!([]));
    assert_eq!(op!(editor, "get", "entity": "Lantern 1")["instance"]["missing"], false);
    assert_eq!(op!(editor, "faces", "entity": "Podium")["size"], json!([9.0, 1.2, 8.0]));
    assert_eq!(op!(editor, "status")["dirty"], false);
}

#[test]
fn a_saved_demo_opens_whole_in_a_clone_and_keeps_its_undo_steps() {
    let folder = tempfile::tempdir().unwrap();
    let (game, clone) = (folder.path().join("game"), folder.path().join("clone"));
    fs::create_dir_all(game.join("levels")).unwrap();
    let mut editor = Driver::new();
    op!(editor, "create_project", "folder": game);
    op!(editor, "demo");
    op!(editor, "delete", "entities": ["Fountain"]);
    op!(editor, "save", "path": game.join("levels/garden.scene.ron"));
    assert_eq!(editor.undo_depth(), 1);
    op!(editor, "undo");
    op!(editor, "save");
    let entities = op!(editor, "status")["entities"].take();
    // The shelf goes with it.
    drop(editor);

    fs::rename(game, &clone).unwrap();
    assert!(clone.join("starter_kit/floor_tile.scene.ron").is_file());
    let mut colleague = Driver::new();
    assert_eq!(op!(colleague, "open", "path": clone.join("levels/garden.scene.ron")).get("warnings"), None);
    assert_eq!(op!(colleague, "status")["entities"], entities);
}

#[test]
fn a_projects_own_version_of_a_piece_is_kept_and_used() {
    let folder = tempfile::tempdir().unwrap();
    let mut editor = Driver::new();
    op!(editor, "save", "path": folder.path().join("empty.scene.ron"));
    op!(editor, "command", "name": "add_starter_kit");
    op!(editor, "open", "path": folder.path().join("starter_kit/fountain.scene.ron"));
    op!(editor, "rename", "entity": "Orb", "name": "Statue");
    op!(editor, "save");

    op!(editor, "demo");
    op!(editor, "save", "path": folder.path().join("garden.scene.ron"));
    op!(editor, "get", "entity": "Statue");
}

#[test]
fn edits_to_the_demo_come_back_after_a_kill() {
    let folder = tempfile::tempdir().unwrap();
    kill_after(folder.path(), &[json!({"op": "demo"}), create("Mine")]);
    let get = |name| json!({"op": "get", "entity": name});
    let replies = run(folder.path(), &[json!({"op": "open", "recover": true}), get("Mine"), get("Orb")]);
    assert_eq!(
        [&replies[0]["recoverable"], &replies[1]["ok"], &replies[2]["ok"]],
        [&json!(1), &json!(true), &json!(true)]
    );
}
