//! Edits that a killed editor left, when their file is no longer as it was or where it was.

use std::fs;
use std::path::PathBuf;

use maquette_scene::file::real_path;
use serde_json::{Value, json};

use super::crashes::kill_after;
use super::{create, open, replace_in, run, write_kit};

const LEVEL: &str = "game/levels/a.scene.ron";

fn recover(path: &str) -> Value {
    json!({"op": "open", "path": path, "recover": true})
}

fn save() -> Value {
    json!({"op": "save"})
}

fn move_table(x: f32) -> Value {
    json!({"op": "set", "entities": ["Table"], "field": "position.x", "value": x})
}

/// A project whose editor was killed after it had moved the Table and imported a second model.
fn crashed() -> (tempfile::TempDir, PathBuf) {
    let top = tempfile::tempdir().unwrap();
    let folder = real_path(top.path());
    for name in ["game/kit", "game/levels"] {
        fs::create_dir_all(folder.join(name)).unwrap();
    }
    write_kit(&folder.join("game/kit/old.glb"), &[("Pill", "capsule")]);
    write_kit(&folder.join("game/kit/new.glb"), &[("Tile", "plane")]);
    let import = |name: &str| json!({"op": "import", "path": format!("game/kit/{name}.glb")});
    run(&folder, &[create("Table"), create("Lamp"), import("old"), json!({"op": "save", "path": LEVEL})]);
    kill_after(&folder, &[open(LEVEL), move_table(4.0), import("new")]);
    (top, folder)
}

#[test]
fn edits_come_back_after_a_pull_other_line_endings_a_move_or_all_three() {
    for changes in 1..8 {
        let ((_top, folder), mut level) = (crashed(), LEVEL);
        if changes & 1 != 0 {
            replace_in(&folder.join(LEVEL), "Lamp", "Torch");
        }
        if changes & 2 != 0 {
            replace_in(&folder.join(LEVEL), "\n", "\r\n");
        }
        if changes & 4 != 0 {
            fs::rename(folder.join("game"), folder.join("игра")).unwrap();
            level = "игра/levels/a.scene.ron";
        }
        let replies = run(&folder, &[recover(level), json!({"op": "status"}), save(), open(level)]);
        assert_eq!([&replies[0]["recoverable"], &replies[1]["undo_depth"], &replies[3]["recoverable"]], [2, 2, 0]);
        assert!(replies.iter().all(|reply| reply["warnings"].is_null()), "{changes}: {replies:#?}");

        let text = fs::read_to_string(folder.join(level)).unwrap();
        let lamp = if changes & 1 != 0 { "Torch" } else { "Lamp" };
        for kept in [lamp, "position: (4.0, 0.0, 0.0)", "\"../kit/old.glb\"", "\"../kit/new.glb\""] {
            assert!(text.contains(kept), "{changes}: {kept} is not in {text}");
        }
        assert_eq!(fs::read_dir(folder.join("state/recovery")).unwrap().count(), 0);
    }
}

#[test]
fn an_edit_that_clashes_with_the_pull_is_a_conflict_and_outlasts_another_kill_and_another_pull() {
    let (_top, folder) = crashed();
    run(&folder, &[open(LEVEL), move_table(7.0), save()]);
    kill_after(&folder, &[recover(LEVEL), create("Later")]);
    replace_in(&folder.join(LEVEL), "Lamp", "Torch");

    let get = |name| json!({"op": "get", "entity": name});
    let lines = [recover(LEVEL), json!({"op": "conflicts"}), get("Table"), get("Torch"), get("Later"), get("Tile")];
    let replies = run(&folder, &lines);
    let value = &replies[1]["conflicts"][0]["values"][0];
    assert_eq!([&value["ours"][0], &value["theirs"][0], &replies[2]["position"][0]], [4.0, 7.0, 4.0]);
}

#[test]
fn edits_are_not_offered_to_a_copy_a_namesake_or_a_level_from_the_same_template() {
    let (_top, folder) = crashed();
    fs::create_dir_all(folder.join("copy/levels")).unwrap();
    fs::copy(folder.join(LEVEL), folder.join("copy/levels/a.scene.ron")).unwrap();
    assert_eq!(run(&folder, &[open("copy/levels/a.scene.ron")])[0]["recoverable"], 0);
    fs::remove_dir_all(folder.join("copy")).unwrap();

    fs::copy(folder.join(LEVEL), folder.join("game/levels/b.scene.ron")).unwrap();
    fs::rename(folder.join("game"), folder.join("moved")).unwrap();
    run(&folder, &[create("Unrelated"), json!({"op": "save", "path": "a.scene.ron"})]);
    let replies = run(&folder, &["a.scene.ron", "moved/levels/b.scene.ron", "moved/levels/a.scene.ron"].map(open));
    assert_eq!(replies.iter().map(|reply| reply["recoverable"].clone()).collect::<Vec<_>>(), [0, 0, 2]);
}

#[test]
fn edits_follow_a_level_that_was_renamed_within_its_project() {
    let (_top, folder) = crashed();
    let moved = "game/dungeon.scene.ron";
    fs::rename(folder.join(LEVEL), folder.join(moved)).unwrap();
    replace_in(&folder.join(moved), "../kit", "kit");
    let replies = run(&folder, &[recover(moved), save()]);
    assert_eq!(replies[0]["recoverable"], 2);
    assert!(replies[0]["warnings"][0].as_str().unwrap().contains("were made to"), "{replies:#?}");
    assert!(fs::read_to_string(folder.join(moved)).unwrap().contains("\"kit/new.glb\""));
}

#[test]
fn a_log_that_is_of_no_use_is_announced_once_and_kept() {
    let (_top, folder) = crashed();
    let logs = || fs::read_dir(folder.join("state").join("recovery")).unwrap().map(|entry| entry.unwrap().path());
    let log = logs().find(|path| path.extension().unwrap() == "log").unwrap();
    fs::write(&log, "not a log at all").unwrap();
    let replies = run(&folder, &[open(LEVEL), open(LEVEL)]);
    let warning = replies[0]["warnings"][0].as_str().unwrap();
    assert!(warning.contains("damaged") && replies[1]["warnings"].is_null(), "{replies:#?}");
    assert!(logs().any(|path| warning.ends_with(path.to_str().unwrap())));
}

#[cfg(unix)]
#[test]
fn a_log_that_meets_a_full_disk_warns_and_catches_up_when_there_is_room() {
    let top = tempfile::tempdir().unwrap();
    let folder = top.path();
    run(folder, &[create("Table"), json!({"op": "save", "path": "a.scene.ron"})]);
    let mut limited = std::process::Command::new("sh");
    limited.args(["-c", "ulimit -f 16 && exec \"$0\" \"$@\"", env!("CARGO_BIN_EXE_editor_app")]);
    limited.current_dir(folder).env("MAQUETTE_STATE_DIR", folder.join("state"));
    // The copies don't fit, and once they are gone the net effect of all the edits does.
    let mut lines = vec![open("a.scene.ron"), create("Prop")];
    for _ in 0..7 {
        lines.extend([json!({"op": "command", "name": "select_all"}), json!({"op": "duplicate"})]);
    }
    lines.extend([json!({"op": "history", "position": 1}), create("Last")]);
    let (replies, _) = crate::driver::run_script(limited, &lines);
    assert!(replies.iter().any(|reply| reply["warnings"].to_string().contains("can't write the recovery log")));

    let replies = run(folder, &[recover("a.scene.ron"), json!({"op": "list"})]);
    let names: Vec<_> = replies[1]["entities"].as_array().unwrap().iter().map(|row| row["name"].clone()).collect();
    assert_eq!(names, ["Table", "Prop", "Last"]);
}

#[test]
fn a_level_that_is_gone_keeps_its_edits_from_its_neighbour_and_says_how_to_get_them() {
    let top = tempfile::tempdir().unwrap();
    let folder = real_path(top.path());
    run(&folder, &[create("Table"), json!({"op": "save", "path": "day.scene.ron"})]);
    fs::copy(folder.join("day.scene.ron"), folder.join("night.scene.ron")).unwrap();
    kill_after(&folder, &[open("night.scene.ron"), create("Moon")]);
    fs::remove_file(folder.join("night.scene.ron")).unwrap();
    assert_eq!(run(&folder, &[recover("day.scene.ron")])[0]["recoverable"], 0);

    let reply = run(&folder, &[json!({"op": "open", "recover": true})]).remove(0);
    let warning = reply["warnings"][0].as_str().unwrap();
    assert!(warning.contains("night.scene.ron is gone"), "{warning}");
    let copy = warning.rsplit(". ").next().unwrap().split(" is a copy").next().unwrap();
    fs::copy(copy, folder.join("night.scene.ron")).unwrap();
    let replies = run(&folder, &[recover("night.scene.ron"), json!({"op": "status"})]);
    assert_eq!([&replies[0]["recoverable"], &replies[1]["entities"]], [1, 2]);
}

#[test]
fn edits_to_a_model_that_has_changed_since_the_crash_are_not_saved_over_it() {
    let top = tempfile::tempdir().unwrap();
    let (folder, export) = (top.path(), json!({"op": "save", "path": "x.glb"}));
    run(folder, &[create("Table"), export.clone()]);
    kill_after(folder, &[open("x.glb"), move_table(4.0)]);
    run(folder, &[create("Theirs"), export.clone()]);
    let theirs = fs::read(folder.join("x.glb")).unwrap();

    // The second round recovers what the first one did.
    for _ in 0..2 {
        let mut session = maquette_session::EditorSession::default();
        session.keep_recovery_logs(folder.join("state/recovery"));
        session.open(&folder.join("x.glb"));
        session.finish_tasks().unwrap();
        assert_eq!(session.recoverable().unwrap().edits(), 1);
        session.recover();
        session.finish_tasks().unwrap();
        session.save(Some(&folder.join("x.glb"))).unwrap();
        assert!(session.finish_tasks().is_err());
        assert_eq!(fs::read(folder.join("x.glb")).unwrap(), theirs);
    }
}
