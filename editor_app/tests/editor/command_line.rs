//! The real program, from the outside.

use std::fs;

use serde_json::json;

use crate::driver::{program, run_script};

#[test]
fn a_level_is_imported_clicked_moved_saved_and_found_again_by_another_process() {
    let folder = tempfile::tempdir().unwrap();
    let (replies, output) = run_script(
        program(folder.path()),
        &[
            json!({"op": "create", "name": "Barrel", "kind": "cylinder"}),
            json!({"op": "save", "path": "kit.glb"}),
            json!({"op": "new"}),
            json!({"op": "import", "path": "kit.glb", "group": true}),
            json!({"op": "viewport", "size": [200, 200]}),
            json!({"op": "camera", "eye": [0, 0, 4], "target": [0, 0, 0]}),
            json!({"op": "click", "at": [110, 110]}),
            json!({"op": "set", "field": "position", "value": [2, 0.1, 0]}),
            json!({"op": "save", "path": "level.scene.ron"}),
            json!({"op": "list"}),
        ],
    );
    assert!(output.status.success(), "{replies:#?}");

    let lines = [
        json!({"op": "open", "path": "level.scene.ron"}),
        json!({"op": "list"}),
        json!({"op": "bounds", "entity": replies[3]["root"]}),
    ];
    let (again, _) = run_script(program(folder.path()), &lines);
    assert_eq!(again[0], json!({"ok": true, "recoverable": 0}));
    assert_eq!(again[1], replies[9]);
    assert_eq!(again[2]["max"], json!([2.5, 0.6, 0.5]));
}

#[test]
fn a_failed_line_is_answered_and_the_script_goes_on_to_exit_with_one() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(
        folder.path().join("s.jsonl"),
        "\u{feff}{\"op\": \"undo\"}\r\n\r\n{\"op\":\r\n[]\r\n{\"op\": \"status\"}",
    )
    .unwrap();
    let output = program(folder.path()).args(["script", "s.jsonl"]).output().unwrap();
    let replies = String::from_utf8(output.stdout).unwrap();
    assert_eq!(
        replies.lines().map(|line| line.starts_with("{\"ok\":true")).collect::<Vec<_>>(),
        [true, false, false, true]
    );
    assert_eq!(output.status.code(), Some(1));
}

#[test]
fn what_can_not_run_exits_with_two_and_names_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("cut.glb"), b"glTF\x02\0\0\0\xff\0\0\0").unwrap();
    let cases: [(&[&str], &str); 5] = [
        (&["script", "gone.jsonl"], "gone.jsonl"),
        (&["render", "cut.glb", "-o", "out.png"], "cut.glb"),
        (&["render", "cut.glb", "-o", "out.png", "--size", "0x9"], "1920x1080"),
        (&["convert", "cut.glb", "out.obj"], ".scene.ron"),
        (&["validate", "gone.scene.ron"], "gone.scene.ron"),
    ];
    for (arguments, cause) in cases {
        let output = program(folder.path()).args(arguments).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && message.contains(cause), "{arguments:?}: {message}");
    }
    assert!(!folder.path().join("out.png").exists());
}

#[test]
fn without_a_vulkan_driver_only_drawing_fails_and_the_scene_can_be_saved() {
    let folder = tempfile::tempdir().unwrap();
    let mut program = program(folder.path());
    program.env("VK_DRIVER_FILES", "none.json").env("VK_ICD_FILENAMES", "none.json");
    let (replies, _) = run_script(
        program,
        &[
            json!({"op": "create", "name": "Crate", "kind": "cube"}),
            json!({"op": "pointer", "action": "move", "at": [640, 360]}),
            json!({"op": "click", "at": [640, 360]}),
            json!({"op": "screenshot", "path": "out.png"}),
            json!({"op": "save", "path": "level.scene.ron"}),
        ],
    );
    assert_eq!(replies.iter().map(|reply| reply["ok"] == true).collect::<Vec<_>>(), [true, true, false, false, true]);
    assert!(replies[2..4].iter().all(|reply| reply["error"].as_str().unwrap().contains("Vulkan")), "{replies:?}");
}

#[test]
fn render_frames_the_whole_scene_or_letterboxes_to_its_camera() {
    let folder = tempfile::tempdir().unwrap();
    let (_, output) = run_script(
        program(folder.path()),
        &[
            json!({"op": "create", "name": "Ball", "kind": "sphere", "position": [50, 0, 0]}),
            json!({"op": "create_material", "entities": ["Ball"], "name": "Red", "value": {"base_color": [1, 0, 0, 1]}}),
            json!({"op": "save", "path": "framed.scene.ron"}),
            json!({"op": "create", "name": "Eye", "kind": "camera", "position": [50, 0, 3]}),
            json!({"op": "set", "entities": ["Eye"], "field": "camera.aspect", "value": 1}),
            json!({"op": "save", "path": "seen.scene.ron"}),
        ],
    );
    assert!(output.status.success(), "{output:?}");
    for (file, has_bars) in [("framed.scene.ron", false), ("seen.scene.ron", true)] {
        assert!(
            program(folder.path())
                .args(["render", file, "-o", "out.png", "--size", "96x48"])
                .status()
                .unwrap()
                .success()
        );
        let picture = image::open(folder.path().join("out.png")).unwrap().into_rgb8();
        let [red, green, _] = picture[(48, 24)].0;
        assert!(picture.dimensions() == (96, 48) && red / 2 > green, "{file}");
        assert_eq!(picture[(10, 24)].0 == [0; 3], has_bars, "{file}");
    }
}
