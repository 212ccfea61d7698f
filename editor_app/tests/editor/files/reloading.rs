//! The open level follows its file.

use std::fs;
use std::path::PathBuf;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use maquette_history::Operation;
use maquette_scene::SceneRead;
use maquette_scene::file::{PROJECT_FILE, real_path};
use maquette_session::EditorSession;
use serde_json::json;

use super::{replace_in, write_kit};
use crate::driver::{Driver, op};

/// A project with a kit and a level of a Table, a Lamp and a model, open in an editor.
struct Project {
    top: tempfile::TempDir,
    editor: Driver,
}

impl Project {
    fn new() -> Self {
        let mut project = Self { top: tempfile::tempdir().unwrap(), editor: Driver::new() };
        for name in ["game/kit", "game/levels"] {
            fs::create_dir_all(project.path(name)).unwrap();
        }
        let (kit, level, logs) = (project.path("game/kit/props.glb"), project.level(), project.path("logs"));
        write_kit(&kit, &[("Pill", "capsule")]);
        let editor = &mut project.editor;
        editor.editor().session.keep_recovery_logs(logs);
        editor.cube("Table", [0.0; 3]);
        editor.cube("Lamp", [0.0, 2.0, 0.0]);
        op!(editor, "import", "path": kit);
        op!(editor, "save", "path": level);
        op!(editor, "open", "path": level);
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        real_path(self.top.path()).join(name)
    }

    fn level(&self) -> PathBuf {
        self.path("game/levels/a.scene.ron")
    }

    /// Changes the level in another editor.
    fn colleague(&self, edit: impl FnOnce(&mut Driver)) {
        let mut colleague = Driver::new();
        op!(colleague, "open", "path": self.level());
        edit(&mut colleague);
        op!(colleague, "save");
    }
}

fn names(editor: &mut Driver) -> String {
    let scene = editor.editor().session.scene();
    scene.roots().map(|id| scene.name(id)).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_clean_level_reloads_with_its_camera_its_selection_and_its_loaded_models() {
    let mut project = Project::new();
    op!(project.editor, "camera", "eye": [3, 4, 5], "target": [0, 0, 0]);
    op!(project.editor, "select", "entities": ["Lamp", "Table", "Pill"]);
    let seen = project.editor.project([1.0, 0.0, 0.0]);
    let mesh = |editor: &mut Driver| {
        let assets = editor.editor().session.scene().assets();
        assets.meshes().find(|(id, _)| !id.is_built_in()).unwrap().1.clone()
    };
    let loaded = mesh(&mut project.editor);
    project.colleague(|colleague| {
        op!(colleague, "rename", "entity": "Lamp", "name": "Torch");
        op!(colleague, "delete", "entities": ["Table"]);
    });

    let editor = &mut project.editor;
    assert!(op!(editor, "reload")["warnings"].is_null());
    assert_eq!((names(editor), editor.selected()), ("Torch props".into(), vec!["Torch".into(), "Pill".into()]));
    assert_eq!(editor.project([1.0, 0.0, 0.0]), seen);
    assert_eq!((op!(editor, "status")["dirty"].take(), editor.undo_depth()), (json!(false), 0));
    assert!(std::sync::Arc::ptr_eq(&mesh(editor), &loaded), "the model was read again");
    op!(editor, "save");
}

#[test]
fn unsaved_edits_are_merged_and_undoing_them_never_undoes_the_colleagues() {
    let mut project = Project::new();
    project.editor.cube("Ours", [0.0; 3]);
    op!(project.editor, "set", "entities": ["Table"], "field": "position.x", "value": 4);
    project.colleague(|colleague| {
        colleague.cube("Theirs", [0.0; 3]);
        op!(colleague, "rename", "entity": "Table", "name": "Desk");
    });
    let (theirs, level) = (fs::read_to_string(project.level()).unwrap(), project.level());

    let editor = &mut project.editor;
    assert!(op!(editor, "reload")["warnings"].is_null());
    assert_eq!((names(editor).as_str(), editor.vector("Desk", "position").x), ("Desk Lamp props Ours Theirs", 4.0));
    assert_eq!((op!(editor, "status")["dirty"].take(), editor.undo_depth()), (json!(true), 2));
    op!(editor, "history", "position": 0);
    assert_eq!(op!(editor, "status")["dirty"], false);
    op!(editor, "save");
    assert_eq!(fs::read_to_string(level).unwrap(), theirs);
}

#[test]
fn a_clash_becomes_a_conflict_and_the_merged_scene_is_in_the_recovery_log() {
    let mut project = Project::new();
    op!(project.editor, "set", "entities": ["Table"], "field": "position.x", "value": 4);
    project.colleague(|colleague| {
        op!(colleague, "set", "entities": ["Table"], "field": "position.x", "value": 7);
        op!(colleague, "set", "entities": ["Table"], "field": "scale.y", "value": 3);
    });
    assert!(op!(project.editor, "reload")["warnings"][0].as_str().unwrap().contains("One edit clashes"));
    let merged = project.editor.text();

    let (level, editor) = (project.level(), &mut project.editor);
    assert_eq!(op!(editor, "open", "path": level, "recover": true)["recoverable"], 1);
    assert_eq!(editor.text(), merged);
    assert_eq!((editor.vector("Table", "position").x, editor.vector("Table", "scale").y), (4.0, 3.0));
    op!(editor, "resolve", "side": "theirs");
    assert_eq!(editor.vector("Table", "position").x, 7.0);
}

#[test]
fn other_line_endings_keep_the_whole_history_and_let_the_next_save_through() {
    let mut project = Project::new();
    project.editor.cube("Saved", [0.0; 3]);
    op!(project.editor, "save");
    project.editor.cube("Unsaved", [0.0; 3]);
    replace_in(&project.level(), "\n", "\r\n");
    op!(project.editor, "reload");
    assert_eq!(project.editor.undo_depth(), 2);
    op!(project.editor, "save");
}

#[test]
fn a_file_that_breaks_or_goes_leaves_the_scene_and_is_followed_again_when_it_is_mended() {
    let mut project = Project::new();
    project.editor.cube("Ours", [0.0; 3]);
    let (level, editor) = (project.level(), &mut project.editor);
    let sound = fs::read_to_string(&level).unwrap();
    replace_in(&level, "    entities: [\n", "    entities: [\n<<<<<<< HEAD\n");
    assert!(editor.error(json!({"op": "reload"})).contains("conflict marker"));
    fs::remove_file(&level).unwrap();
    assert!(op!(editor, "reload")["warnings"][0].as_str().unwrap().contains("is gone"));
    assert_eq!(names(editor), "Table Lamp props Ours");

    fs::write(&level, sound.replace("Lamp", "Torch")).unwrap();
    op!(editor, "reload");
    assert_eq!(names(editor), "Table Torch props Ours");
}

#[test]
fn a_change_made_during_play_arrives_after_stop() {
    let mut project = Project::new();
    op!(project.editor, "play");
    replace_in(&project.level(), "Lamp", "Torch");
    assert!(op!(project.editor, "reload")["warnings"].is_array());
    assert_eq!(names(&mut project.editor), "Table Lamp props");
    op!(project.editor, "stop");
    op!(project.editor, "get", "entity": "Torch");
}

#[test]
fn an_edit_made_while_the_merge_runs_is_kept() {
    let mut project = Project::new();
    project.editor.cube("Before", [0.0; 3]);
    replace_in(&project.level(), "Lamp", "Torch");
    let session = &mut project.editor.editor().session;
    session.reload();
    while !session.task().unwrap().label().starts_with("Merging") {
        // One poll could also take in a merge that has ended by then, so this may have to ask again.
        session.update(0.0);
        if session.task().is_none() {
            replace_in(session.path().unwrap(), "Table", "Table.");
            session.reload();
        }
    }
    session.apply(Operation::create("During")).unwrap();
    session.finish_tasks().unwrap();
    assert!(names(&mut project.editor).ends_with("Torch props Before During"));
    // Windows may list the log that was replaced until the thread that syncs has closed it.
    #[cfg(unix)]
    assert_eq!(fs::read_dir(project.path("logs")).unwrap().count(), 2, "one log and its copy of the file");
}

#[test]
fn reverting_takes_the_file_as_it_is_now_and_can_be_undone() {
    let mut project = Project::new();
    op!(project.editor, "delete", "entities": ["props"]);
    replace_in(&project.level(), "Lamp", "Torch");
    let editor = &mut project.editor;
    op!(editor, "command", "name": "revert_to_saved");
    assert_eq!((names(editor).as_str(), op!(editor, "status")["dirty"].take()), ("Table Torch props", json!(false)));
    assert_eq!(op!(editor, "bounds", "entity": "Pill")["max"][1], 1.0);
    op!(editor, "undo");
    assert_eq!((names(editor).as_str(), op!(editor, "status")["dirty"].take()), ("Table Torch", json!(true)));
}

#[cfg(unix)]
#[test]
fn a_project_that_is_renamed_while_open_is_saved_with_paths_that_lead_into_it() {
    for save_as in [None, Some("renamed/levels/b.scene.ron")] {
        let mut project = Project::new();
        write_kit(&project.path("game/kit/more.glb"), &[("Tile", "plane")]);
        let more = project.path("game/kit/more.glb");
        op!(project.editor, "import", "path": more);
        fs::rename(project.path("game"), project.path("renamed")).unwrap();

        let target = save_as.map(|name| project.path(name));
        assert!(op!(project.editor, "save", "path": target)["warnings"].is_null());
        let text = fs::read_to_string(target.unwrap_or(project.path("renamed/levels/a.scene.ron"))).unwrap();
        assert!(text.contains("\"../kit/props.glb\"") && text.contains("\"../kit/more.glb\""), "{text}");
        assert!(!project.path("game").exists());
    }
}

#[test]
fn saving_a_scene_whose_models_have_gone_from_under_it_warns() {
    let mut project = Project::new();
    fs::rename(project.path("game/kit"), project.path("game/art")).unwrap();
    assert!(op!(project.editor, "save")["warnings"][0].as_str().unwrap().contains("props.glb"));
}

#[test]
fn an_opened_luth_scene_merges_and_an_opened_model_reloads_or_warns() {
    let (mut editor, folder) = (Driver::new(), tempfile::tempdir().unwrap());
    let (luth, model) = (folder.path().join("a.luth"), folder.path().join("a.glb"));
    write_kit(&luth, &[("Floor", "cube")]);
    op!(editor, "open", "path": luth);
    editor.cube("Ours", [0.0; 3]);
    replace_in(&luth, "Floor", "Ground");
    op!(editor, "reload");
    assert_eq!(names(&mut editor), "Ground Ours");

    write_kit(&model, &[("One", "cube")]);
    op!(editor, "open", "path": model);
    write_kit(&model, &[("One", "cube"), ("Two", "cone")]);
    op!(editor, "reload");
    op!(editor, "rename", "entity": "Two", "name": "Ours");
    write_kit(&model, &[("Two", "cone"), ("One", "cube"), ("Three", "cube")]);
    assert!(op!(editor, "reload")["warnings"].to_string().contains("can't be merged"));
    op!(editor, "get", "entity": "Ours");
}

/// Runs frames as a window that sleeps does: when it is woken, and while there is work.
fn run_until(session: &mut EditorSession, wakes: &mpsc::Receiver<()>, is_done: impl Fn(&EditorSession) -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    loop {
        session.update(0.0);
        session.finish_tasks().unwrap();
        session.update(0.0);
        if is_done(session) {
            return;
        }
        if !session.is_animating() && session.task().is_none() {
            wakes.recv_timeout(deadline.saturating_duration_since(Instant::now())).expect("it was never woken");
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_watched_level_follows_its_file_its_models_and_its_folder_with_nobody_asking() {
    let mut project = Project::new();
    let [old, new] = ["game", "renamed"].map(|name| project.path(name));
    let (session, (wake, wakes)) = (&mut project.editor.editor().session, mpsc::channel());
    session.watch_files(move || _ = wake.send(()));
    session.update(0.0);
    // The first report says that the watches are set.
    wakes.recv().unwrap();
    session.update(0.0);
    let has = |name: &'static str| {
        move |session: &EditorSession| session.scene().entities().any(|id| session.scene().name(id) == name)
    };
    let height = |session: &EditorSession| {
        let mut meshes = session.scene().assets().meshes().filter(|(id, _)| !id.is_built_in());
        meshes.next().map(|(_, mesh)| mesh.positions.iter().map(|position| position.y).fold(0.0, f32::max))
    };

    replace_in(&old.join("levels/a.scene.ron"), "Lamp", "Torch");
    run_until(session, &wakes, has("Torch"));
    fs::rename(&old, &new).unwrap();
    run_until(session, &wakes, |session| session.path() == Some(&new.join("levels/a.scene.ron")));
    replace_in(&new.join("levels/a.scene.ron"), "Torch", "Candle");
    run_until(session, &wakes, has("Candle"));

    // As a checkout does: the whole folder goes, and comes back.
    assert_eq!(height(session), Some(1.0));
    let gltf = new.join("flat.gltf");
    write_kit(&gltf, &[("Pill", "plane")]);
    fs::remove_dir_all(new.join("kit")).unwrap();
    fs::create_dir(new.join("kit")).unwrap();
    fs::write(new.join("kit/props.glb"), fs::read_to_string(gltf).unwrap().replace("\"Plane\"", "\"Capsule\""))
        .unwrap();
    run_until(session, &wakes, |session| height(session) == Some(0.0));
}

#[test]
fn a_watched_levels_folders_can_be_moved_and_it_still_follows_its_file() {
    let mut project = Project::new();
    fs::write(project.path("game").join(PROJECT_FILE), r#"{"version": 1}"#).unwrap();
    let [level, model, moved_model, art, moved_art] =
        ["game/levels/a.scene.ron", "game/kit/props.glb", "game/art/deep/props.glb", "game/art", "game/models"]
            .map(|name| project.path(name));
    let editor = &mut project.editor;
    op!(editor, "open", "path": level);
    op!(editor, "move_file", "from": model, "to": moved_model);
    let (wake, wakes) = mpsc::channel();
    editor.editor().session.watch_files(move || _ = wake.send(()));
    editor.editor().session.update(0.0);
    wakes.recv().unwrap();

    // Windows would refuse this if the model's own folder were watched.
    op!(editor, "move_file", "from": art, "to": moved_art);
    let session = &mut editor.editor().session;
    replace_in(&level, "Lamp", "Torch");
    run_until(session, &wakes, |session| session.scene().entities().any(|id| session.scene().name(id) == "Torch"));
    assert!(session.scene().assets().missing_files().is_empty());
}

#[cfg(unix)]
#[test]
fn a_level_opened_through_a_link_follows_the_file_that_it_leads_to() {
    let mut project = Project::new();
    let [real, link] = ["game/levels/a.scene.ron", "shortcut.scene.ron"].map(|name| project.path(name));
    std::os::unix::fs::symlink(&real, &link).unwrap();
    op!(project.editor, "open", "path": link);
    let (session, (wake, wakes)) = (&mut project.editor.editor().session, mpsc::channel());
    session.watch_files(move || _ = wake.send(()));
    session.update(0.0);
    wakes.recv().unwrap();

    replace_in(&real, "Lamp", "Torch");
    run_until(session, &wakes, |session| session.scene().entities().any(|id| session.scene().name(id) == "Torch"));
    assert!(session.scene().assets().missing_files().is_empty());
}

#[test]
fn an_edit_that_a_passing_version_holds_is_unsaved_again_when_the_file_changes_back() {
    for edits_meanwhile in [false, true] {
        let mut project = Project::new();
        let saved = fs::read(project.level()).unwrap();
        op!(project.editor, "delete", "entities": ["Lamp"]);
        project.colleague(|stash| _ = op!(stash, "delete", "entities": ["Lamp"]));
        op!(project.editor, "reload");
        assert_eq!(op!(project.editor, "status")["dirty"], false);
        if edits_meanwhile {
            op!(project.editor, "rename", "entity": "Table", "name": "Desk");
        }

        fs::write(project.level(), &saved).unwrap();
        op!(project.editor, "reload");
        assert_eq!(names(&mut project.editor), if edits_meanwhile { "Desk props" } else { "Table props" });
        assert_eq!(op!(project.editor, "status")["dirty"], true);

        // Once they are given up, the file alone counts.
        op!(project.editor, "command", "name": "revert_to_saved");
        project.colleague(|colleague| _ = op!(colleague, "rename", "entity": "Lamp", "name": "Torch"));
        op!(project.editor, "reload");
        assert_eq!(names(&mut project.editor), "Table Torch props");
    }
}

#[test]
fn conflicts_are_those_with_the_file_as_it_is_and_one_that_was_resolved_stays_so() {
    let mut project = Project::new();
    let saved = fs::read(project.level()).unwrap();
    let conflicts_after_reload = |project: &mut Project| {
        op!(project.editor, "reload");
        op!(project.editor, "conflicts")["conflicts"].as_array().unwrap().len()
    };
    let move_table =
        |editor: &mut Driver, x: i32| _ = op!(editor, "set", "entities": ["Table"], "field": "position.x", "value": x);
    move_table(&mut project.editor, 4);
    project.colleague(|branch| _ = op!(branch, "delete", "entities": ["Table"]));
    assert_eq!(conflicts_after_reload(&mut project), 1);
    fs::write(project.level(), &saved).unwrap();
    assert_eq!(conflicts_after_reload(&mut project), 0);

    for (x, conflicts) in [(2, 1), (4, 0), (3, 1)] {
        project.colleague(|colleague| move_table(colleague, x));
        assert_eq!(conflicts_after_reload(&mut project), conflicts, "with {x}");
        assert_eq!(project.editor.vector("Table", "position").x, 4.0);
    }
    op!(project.editor, "resolve", "side": "theirs");
    project.colleague(|colleague| _ = op!(colleague, "rename", "entity": "Lamp", "name": "Torch"));
    assert_eq!(conflicts_after_reload(&mut project), 0);
    assert_eq!(
        (project.editor.vector("Table", "position").x, names(&mut project.editor).as_str()),
        (3.0, "Table Torch props")
    );
}
