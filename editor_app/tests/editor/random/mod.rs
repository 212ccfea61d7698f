//! Seeded random sequences over every op. `MAQUETTE_SEEDS=100..200` runs other seeds, and more of them.

mod kills;
mod requests;

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use maquette_scene::file::Document;
use serde_json::{Value, json};
use tempfile::TempDir;

use self::requests::{Ask, RequestMaker, items};
use crate::animation::editor_with_rig;
use crate::driver::{Driver, op, write_box_model};

const LEVEL: &str = "level.scene.ron";
/// How often an op is tried with other arguments, until it is not refused.
const TRIES: usize = 12;

fn seeds(usual: Range<u64>) -> Range<u64> {
    let Ok(text) = std::env::var("MAQUETTE_SEEDS") else { return usual };
    let (first, end) = text.split_once("..").expect("MAQUETTE_SEEDS is a range");
    first.parse().unwrap()..end.parse().unwrap()
}

/// Every op but `fetch_types`, which needs a game to ask.
fn all_ops(ask: Ask) -> Vec<Value> {
    let mut ops = items(&ask(json!({"op": "ops"}))["ops"]);
    ops.retain(|op| op["name"] != "fetch_types");
    ops
}

/// A project whose level has a little of everything.
fn project() -> (TempDir, PathBuf) {
    let scratch = tempfile::tempdir().unwrap();
    let folder = maquette_scene::file::real_path(scratch.path());
    let health = json!({"title": "Health", "type": "object", "properties": {"hp": {"type": "number", "default": 1.5}}});
    std::fs::write(folder.join("types.json"), health.to_string()).unwrap();
    image::RgbImage::new(2, 2).save(folder.join("picture.png")).unwrap();
    image::Rgb32FImage::from_pixel(4, 2, [0.5; 3].into()).save(folder.join("sky.hdr")).unwrap();
    write_box_model(&folder.join("box.glb"), [1.0, 2.0, 1.0]);
    std::fs::copy(editor_with_rig().2.path().join("model.glb"), folder.join("rig.glb")).unwrap();

    let mut editor = Driver::new();
    op!(editor, "create_project", "folder": folder);
    op!(editor, "create", "name": "Torch", "kind": "cone");
    op!(editor, "create", "name": "Flame", "kind": "point_light", "parent": "Torch", "position": [0, 1, 0]);
    op!(editor, "make_prefab", "entity": "Torch", "path": folder.join("torch.scene.ron"));
    op!(editor, "instantiate", "path": folder.join("torch.scene.ron"), "name": "Second", "position": [2, 0, 0]);
    op!(editor, "instantiate", "path": folder.join("box.glb"), "position": [-2, 0, 0]);
    op!(editor, "import", "path": folder.join("rig.glb"));
    op!(editor, "brush", "name": "Floor", "min": [-4, -0.5, -4], "max": [4, 0, 4]);
    op!(editor, "brush", "name": "Wall", "min": [-4, -0.2, -2], "max": [4, 3, -1]);
    op!(editor, "brush", "name": "Steps", "shape": "stairs", "min": [0, 0, -2], "max": [2, 0.6, 2]);
    op!(editor, "create", "name": "Player", "kind": "player", "position": [0, 1, 3]);
    editor.cube("Crate", [1.0, 2.0, 1.0]);
    op!(editor, "create_material", "entities": ["Crate"], "name": "Wood");
    op!(editor, "add_component", "entities": ["Crate"], "component": "collider");
    op!(editor, "add_component", "entities": ["Crate"], "component": "rigid_body");
    op!(editor, "create_layer", "name": "Props");
    op!(editor, "save", "path": folder.join(LEVEL));
    op!(editor, "load_types", "path": folder.join("types.json"));
    (scratch, folder)
}

/// What a line may change in the scene and its history.
#[derive(PartialEq)]
struct State {
    text: String,
    status: Value,
    /// A drag or a tool is showing what is not yet an edit.
    is_previewing: bool,
}

impl State {
    fn of(editor: &mut Driver) -> Self {
        let is_previewing = editor.editor().session.history().in_transaction();
        Self { text: editor.text(), status: op!(editor, "status"), is_previewing }
    }

    fn depth(&self) -> u64 {
        self.status["undo_depth"].as_u64().unwrap()
    }

    /// Whether only one edit lies between the two.
    fn is_one_edit_after(&self, before: &Self) -> bool {
        let is_still = |state: &Self| !state.is_previewing && state.status["mode"] == "edit";
        let is_same_scene = self.status["epoch"] == before.status["epoch"];
        is_still(self) && is_still(before) && is_same_scene && self.depth() == before.depth() + 1
    }
}

#[track_caller]
fn assert_same_text(found: &str, expected: &str, what: &str) {
    let only_in = |one: &str, other: &str| Vec::from_iter(one.lines().filter(|line| !other.contains(line))).join("\n");
    assert!(found == expected, "{what}\nfound:\n{}\nexpected:\n{}", only_in(found, expected), only_in(expected, found));
}

/// Runs one request and checks what must hold of any. Returns whether it was carried out.
fn run_checked(editor: &mut Driver, request: Value) -> bool {
    let before = State::of(editor);
    // Shown if the test fails.
    println!("{request}");
    let reply = editor.execute(request);
    assert!(!reply.to_string().contains("a fault in the editor"), "{reply}");
    let after = State::of(editor);
    if reply["ok"] == false {
        if !before.is_previewing {
            assert_same_text(&after.text, &before.text, &format!("a refusal changed the scene: {reply}"));
            assert_eq!(after.depth(), before.depth(), "{reply}");
        }
        return false;
    }
    if after.is_one_edit_after(&before) {
        op!(editor, "undo");
        assert_same_text(&editor.text(), &before.text, "undo did not give the scene back");
        op!(editor, "redo");
        assert_same_text(&editor.text(), &after.text, "redo did not give the edit back");
    }
    true
}

/// The scene reads back from its own text, to the byte.
fn check_round_trip(editor: &mut Driver, folder: &Path) {
    let (scene, path) = (editor.editor().session.scene(), folder.join("round trip.scene.ron"));
    let text = Document::of(scene).to_text(Some(&path), &Default::default()).unwrap();
    std::fs::write(&path, &text).unwrap();
    let mut other = Driver::new();
    op!(other, "open", "path": path);
    op!(other, "save");
    assert_same_text(&std::fs::read_to_string(path).unwrap(), &text, "the saved scene reads back differently");
}

/// Whether the op was carried out, with any of the arguments that were tried.
fn try_op(editor: &mut Driver, maker: &mut RequestMaker, op: &Value) -> bool {
    (0..TRIES).any(|_| {
        let request = maker.request(op, &mut |request| editor.execute(request));
        run_checked(editor, request)
    })
}

/// Opens the level as it was at first, and renames something that a colleague then renames too.
fn open_with_a_conflict(editor: &mut Driver, path: &Path, level: &[u8]) {
    println!("the level is opened afresh");
    // An op may have made a folder of that name.
    std::fs::remove_dir_all(path).ok();
    std::fs::write(path, level).unwrap();
    op!(editor, "open", "path": path);
    op!(editor, "rename", "entity": "Crate", "name": "Ours");
    std::fs::write(path, String::from_utf8_lossy(level).replace("\"Crate\"", "\"Theirs\"")).unwrap();
    op!(editor, "reload");
}

#[test]
fn no_sequence_of_ops_crashes_and_each_edit_is_undone_to_the_byte() {
    const FILES: &[&str] = &[
        LEVEL,
        "torch.scene.ron",
        "new.scene.ron",
        "box.glb",
        "moved.glb",
        "out.gltf",
        "out.luth",
        "types.json",
        "picture.png",
        "sky.hdr",
        "folder",
    ];

    let ops = all_ops(&mut |request| Driver::new().execute(request));
    let named = |name: &str| ops.iter().find(|op| op["name"] == name).unwrap();
    let mut never_done = BTreeSet::from_iter(ops.iter().map(|op| op["name"].as_str().unwrap()));
    for seed in seeds(0..4) {
        println!("seed {seed}");
        let (_scratch, folder) = project();
        let (mut editor, mut maker) = (Driver::new(), RequestMaker::new(seed, &folder, FILES));
        editor.editor().session.keep_recovery_logs(folder.join(".recovery"));
        op!(editor, "shading", "anti_aliasing": false, "ambient_occlusion": false, "shadow_resolution": 0);
        let level = std::fs::read(folder.join(LEVEL)).unwrap();

        let mut turns = Vec::from_iter(ops.iter().chain(&ops));
        maker.random.shuffle(&mut turns);
        for (turn, op) in turns.into_iter().enumerate() {
            let name = op["name"].as_str().unwrap();
            // An empty level has little to try, and a large one is slow.
            if name == "resolve" || !(12..200).contains(&op!(editor, "status")["entities"].as_u64().unwrap()) {
                open_with_a_conflict(&mut editor, &folder.join(LEVEL), &level);
            }
            match name {
                "close_prefab" => _ = try_op(&mut editor, &mut maker, named("edit_prefab")),
                "controls" | "motion" | "step" | "pause" | "stop" => _ = try_op(&mut editor, &mut maker, named("play")),
                _ => {}
            }
            if try_op(&mut editor, &mut maker, op) {
                never_done.remove(name);
            }
            // Or most of a run would be spent in Play.
            if maker.random.u8(..5) == 0 {
                run_checked(&mut editor, json!({"op": "stop"}));
            }
            if turn % 25 == 24 {
                check_round_trip(&mut editor, &folder);
            }
        }
    }
    assert!(never_done.is_empty(), "these were always refused, so they were hardly tried: {never_done:?}");
}
