//! Saving, when all goes well and when it doesn't.

use std::fs;
use std::path::Path;

use glam::Vec3;
use maquette_renderer::graph::{Frame, GraphError, Result};
use maquette_renderer::{Extension, Options, Picture, SceneFrame};
use maquette_scene::components::MeshRenderer;
use maquette_scene::{Place, Scene, Transform, file};
use maquette_session::{EditorSession, Request, TaskKind};
use serde_json::json;

use super::{open, run, write_kit};
use crate::driver::{Driver, op};

/// Saves rows of cubes, and returns the file's text.
fn write_props(path: &Path, count: usize) -> String {
    let mut scene = Scene::new();
    for index in 0..count {
        let place = Transform::at(Vec3::new((index % 20) as f32, 0.0, (index / 20) as f32) * 1.1);
        let id = scene.create_at(Place::ROOT, &format!("Prop {index}"), place).unwrap();
        scene.insert(id, MeshRenderer::default()).unwrap();
    }
    file::save(&scene, path).unwrap();
    fs::read_to_string(path).unwrap()
}

#[test]
fn clicking_about_changes_no_byte_and_moving_a_prop_changes_one_line() {
    let folder = tempfile::tempdir().unwrap();
    let before = write_props(&folder.path().join("props.scene.ron"), 200);
    let replies = run(
        folder.path(),
        &[
            open("props.scene.ron"),
            json!({"op": "viewport", "size": [100, 100]}),
            json!({"op": "camera", "eye": [5.5, 9, 5.6], "target": [5.5, 0, 5.5]}),
            json!({"op": "click", "at": [10, 10]}),
            json!({"op": "click", "at": [50, 50]}),
            json!({"op": "key", "key": "f"}),
            json!({"op": "save"}),
            json!({"op": "set", "field": "position.y", "value": 2}),
            json!({"op": "save", "path": "moved.scene.ron"}),
        ],
    );
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    assert_eq!(read("props.scene.ron"), before);
    let moved = read("moved.scene.ron");
    let changed = moved.lines().zip(before.lines()).filter(|(new, old)| new != old).count();
    assert_eq!((changed, moved.lines().count()), (1, before.lines().count()), "{replies:?}");
}

#[test]
fn an_unknown_component_an_unknown_field_and_a_missing_mesh_give_a_warning_each_and_are_kept() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("props.scene.ron");
    let cube = MeshRenderer::default().mesh.to_string();
    let text = write_props(&path, 50)
        .replacen(&cube, "c0000000-0000-4000-8000-000000000001", 1)
        .replacen(&format!("{cube}\", material: None"), &format!("{cube}\", material: None, lod: 2"), 1)
        .replacen("mesh: (", "fog: (density: 0.5), mesh: (", 1);
    fs::write(&path, &text).unwrap();
    let mut editor = Driver::new();
    let warnings = op!(editor, "open", "path": path)["warnings"].take();
    assert_eq!(warnings.as_array().unwrap().len(), 3, "{warnings}");
    op!(editor, "rename", "entity": "Prop 49", "name": "Keg");
    op!(editor, "save");
    assert_eq!(fs::read_to_string(&path).unwrap(), text.replace("Prop 49", "Keg"));

    let warnings = op!(editor, "save", "path": folder.path().join("props.luth"))["warnings"].to_string();
    assert!(warnings.contains("unknown components and fields; 2 entities"), "{warnings}");
}

#[cfg(unix)]
#[test]
fn a_save_that_fails_after_four_kilobytes_leaves_the_old_file_an_error_and_a_dirty_scene() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("props.scene.ron");
    let before = write_props(&path, 6000);
    assert!(before.len() > 1_000_000);
    let mut limited = std::process::Command::new("sh");
    limited.args(["-c", "ulimit -f 8 && exec \"$0\" \"$@\"", env!("CARGO_BIN_EXE_editor_app")]);
    limited.current_dir(&folder).env("MAQUETTE_STATE_DIR", folder.path().join("state"));
    let lines = [
        open("props.scene.ron"),
        json!({"op": "rename", "entity": "Prop 7", "name": "Keg"}),
        json!({"op": "save"}),
        json!({"op": "status"}),
    ];
    let (replies, output) = crate::driver::run_script(limited, &lines);
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    assert!(replies[2]["error"].as_str().unwrap().contains("can't save"), "{}", replies[2]);
    assert_eq!(replies[3]["dirty"], true);
    assert!(fs::read_to_string(&path).unwrap() == before);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2, "only the scene and the state folder");
    assert_eq!(run(folder.path(), &[open("props.scene.ron")])[0]["recoverable"], 1);
}

#[test]
fn the_scene_can_be_edited_and_saved_after_a_lost_device_or_a_panic_and_drawn_again_after_a_restart() {
    struct Saboteur(fn() -> Result);
    impl Extension for Saboteur {
        fn add_passes<'a>(&'a mut self, _: &mut Frame<'a>, _: &SceneFrame<'a>, _: Option<&mut Picture>) -> Result {
            self.0()
        }
    }
    for (saboteur, cause) in
        [(Saboteur(|| Err(GraphError::DeviceLost)), "lost"), (Saboteur(|| panic!("on purpose")), "on purpose")]
    {
        let (folder, mut options) = (tempfile::tempdir().unwrap(), Options::default());
        options.extensions.push(Box::new(saboteur));
        let mut editor = Driver::with(EditorSession::default(), options);
        editor.cube("Before", [0.0; 3]);
        op!(editor, "camera", "eye": [0, 0, 4], "target": [0, 0, 0]);
        assert!(editor.error(json!({"op": "click", "at": [160, 120]})).contains(cause));
        editor.cube("After", [3.0; 3]);
        op!(editor, "save", "path": folder.path().join("level.scene.ron"));
        assert_eq!(run(folder.path(), &[open("level.scene.ron"), json!({"op": "status"})])[1]["entities"], 2);

        editor.editor().restart_renderer(Options::default()).unwrap();
        op!(editor, "click", "at": [160, 120]);
        assert_eq!(editor.selected(), ["Before"]);
    }
}

#[test]
fn an_opened_file_of_another_format_that_someone_else_changed_is_not_overwritten_unasked() {
    let (mut editor, folder) = (Driver::new(), tempfile::tempdir().unwrap());
    let path = folder.path().join("level.luth");
    write_kit(&path, &[("Ours", "cube")]);
    op!(editor, "open", "path": path);
    for name in ["First", "Second"] {
        editor.cube(name, [0.0; 3]);
        op!(editor, "save", "path": path);
    }
    write_kit(&path, &[("Theirs", "cube")]);
    assert!(editor.error(json!({"op": "save", "path": path})).contains("changed by another program"));
    assert!(fs::read_to_string(&path).unwrap().contains("Theirs"));
    op!(editor, "save", "path": path, "overwrite": true);
    assert!(fs::read_to_string(&path).unwrap().contains("Second"));
}

/// Runs frames, as the window does, until no task is left.
fn run_frames(session: &mut EditorSession) {
    while session.task().is_some() {
        session.update(0.0);
        std::thread::yield_now();
    }
}

#[test]
fn opening_waits_in_the_background_and_a_cancelled_one_changes_nothing() {
    let (mut editor, folder) = (Driver::new(), tempfile::tempdir().unwrap());
    let path = folder.path().join("props.scene.ron");
    write_props(&path, 500);
    editor.cube("Kept", [0.0; 3]);
    let session = &mut editor.editor().session;
    session.open(&path);
    let task = session.task().unwrap();
    assert_eq!((task.kind(), task.label()), (TaskKind::Open, "Opening props.scene.ron"));
    task.cancel();
    run_frames(session);
    assert_eq!((session.take_notices(), session.path(), session.is_dirty()), (vec![], None, true));

    session.open(&path);
    run_frames(session);
    assert_eq!((session.path(), session.is_dirty()), (Some(&*path), false));
    fs::write(&path, "theirs").unwrap();
    session.save(None).unwrap();
    run_frames(session);
    assert_eq!(session.take_requests(), [Request::ConfirmOverwrite(path)]);
}

#[test]
fn a_name_that_windows_reserves_is_refused_there_with_the_reason() {
    let (mut editor, folder) = (Driver::new(), tempfile::tempdir().unwrap());
    for name in ["nul.scene.ron", "door:1.scene.ron", "what?.glb"] {
        let reply = editor.execute(json!({"op": "save", "path": folder.path().join(name)}));
        let is_refused = reply["error"].as_str().is_some_and(|error| error.contains("Windows"));
        assert!(if cfg!(windows) { is_refused } else { reply["ok"] == true }, "{reply}");
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), if cfg!(windows) { 0 } else { 3 });
}
