//! Recovery logs and clipboards that this program did not write: those of other releases, and nonsense with sound
//! checksums.

use std::fs;

use glam::Vec3;
use maquette_history::{FileVersion, HistoryError, Operation, Rebase, Recovered, Recovery, Unsaved};
use maquette_scene::components::MeshRenderer;
use maquette_scene::file::{self, Document};
use maquette_scene::{Anchor, Scene, SceneRead};
use xxhash_rust::xxh3::xxh3_64;

use crate::{Editor, text_of};

/// The records of a log, one a line. Every later release must recover it as it is.
const VERSION_1: &str = include_str!("../fixtures/version1.log.jsonl");

/// Another, with the kinds of record that the first lacks. It applies to a file that holds [`LEVEL`].
const VERSION_1_OF_FILE: &str = include_str!("../fixtures/version1-of-file.log.jsonl");
/// One that says where that file was, and whose one edit stands for many.
const SHORTENED_AND_MOVED: &str = include_str!("../fixtures/version1-with-home.log.jsonl");
const LEVEL: &str = concat!(
    r#"(version: 1, entities: [(uuid: "a0000000-0000-4000-8000-000000000001", name: "Lamp", point_light: ())], "#,
    r#"conflicts: [(name: "Wall", cause: "", values: []), (name: "Lamp", cause: "", values: [])])"#,
);

/// Frames each line as the first release did.
fn framed(records: &str) -> Vec<u8> {
    let frame = |record: &str| {
        let length = (record.len() as u32).to_le_bytes();
        let checksum = crc32fast::hash(&[&length, record.as_bytes()].concat()).to_le_bytes();
        [&length, &checksum, record.as_bytes()].concat()
    };
    records.lines().flat_map(frame).collect()
}

fn find(folder: &tempfile::TempDir, records: &str) -> Option<Unsaved> {
    fs::write(folder.path().join("untitled-1.log"), framed(records)).unwrap();
    Recovery::new(folder.path()).find(None).pop()
}

#[test]
fn a_version_1_log_gives_back_every_kind_of_edit() {
    let folder = tempfile::tempdir().unwrap();
    let unsaved = find(&folder, VERSION_1).unwrap();
    assert_eq!(unsaved.edits(), 9);
    let Recovered { scene, history, warnings, .. } = unsaved.recover(Scene::new()).unwrap();
    let mut editor = Editor { scene, history };
    assert_eq!((editor.outline().as_str(), warnings), ("Room .दीपक .Wall", vec![]));

    let (scene, ids) = (&editor.scene, editor.scene.entities().collect::<Vec<_>>());
    assert_eq!((scene.transform(ids[1]).position, scene.grid().rotation.y), (Vec3::new(1.0, 2.0, 3.0), 45.0));
    let wall = scene.get::<MeshRenderer>(ids[2]).unwrap();
    assert!(scene.flags(ids[2]).locked && scene.assets().source(wall.mesh).unwrap().item == "mesh/Wall");
    assert_eq!(scene.assets().material(wall.material.unwrap()).unwrap().roughness, 0.25);

    editor.history.jump_to(&mut editor.scene, 0).unwrap();
    assert_eq!((editor.outline().as_str(), editor.history.redo_depth()), ("Room Doomed", 7));
}

#[test]
fn a_stored_log_gives_back_the_environment_with_its_sky_image() {
    let folder = tempfile::tempdir().unwrap();
    let unsaved = find(&folder, include_str!("../fixtures/environment.log.jsonl")).unwrap();
    let Recovered { mut scene, mut history, .. } = unsaved.recover(Scene::new()).unwrap();
    let recovered = text_of(&scene);
    assert!(scene.environment().exposure == -2.0 && recovered.contains("dusk.hdr"), "{recovered}");

    history.undo(&mut scene).unwrap();
    scene.assets_mut().collect();
    assert_eq!(text_of(&scene), text_of(&Scene::new()));
    history.redo(&mut scene).unwrap();
    assert_eq!(text_of(&scene), recovered);
}

#[test]
fn a_section_that_no_file_could_hold_is_not_recovered() {
    let stored = include_str!("../fixtures/environment.log.jsonl");
    for (from, to) in [("(exposure", "exposure"), ("-2.0", "-2.0)"), (r#"[["env"#, r#"[["a","1"],["a","2"],["env"#)] {
        let folder = tempfile::tempdir().unwrap();
        let unsaved = find(&folder, &stored.replace(from, to)).unwrap();
        let Recovered { scene, warnings, .. } = unsaved.recover(Scene::new()).unwrap();
        assert_eq!((text_of(&scene), warnings.len()), (text_of(&Scene::new()), 1), "{to}: {warnings:?}");
    }
}

#[test]
fn a_version_1_log_is_found_for_its_file_and_gives_back_assets_and_conflicts() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().canonicalize().unwrap().join("level.scene.ron");
    fs::write(&path, LEVEL).unwrap();
    let name = format!("{:016x}-1.log", xxh3_64(path.as_os_str().as_encoded_bytes()));
    fs::write(folder.path().join(name), framed(VERSION_1_OF_FILE)).unwrap();

    let loaded = file::load(&path, &Default::default(), &Default::default()).unwrap();
    let version = FileVersion { path, fingerprint: loaded.fingerprint };
    let unsaved = Recovery::new(folder.path()).find(Some(&version)).pop().unwrap();
    assert_eq!(unsaved.edits(), 7);
    let Recovered { mut scene, mut history, warnings, .. } = unsaved.recover(loaded.scene).unwrap();
    assert_eq!(warnings, [""; 0]);
    let text = text_of(&scene);
    for kept in ["new.glb", "glass.png", "alpha_mode: blend", "uv_set: 1", "weather: (rain: 2)", "theirs: \"Bulb\""] {
        assert!(text.contains(kept), "{kept} is not in {text}");
    }
    assert!(!text.contains("point_light") && scene.conflicts().len() == 1, "{text}");

    history.jump_to(&mut scene, 0).unwrap();
    assert!(text_of(&scene).contains("point_light") && scene.conflicts().len() == 2);
}

#[test]
fn a_version_1_log_is_applied_on_top_of_a_file_that_has_changed_and_says_so() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().canonicalize().unwrap().join("level.scene.ron");
    fs::write(&path, LEVEL.replace("\"Lamp\", point", "\"Lantern\", point")).unwrap();
    let name = format!("{:016x}-1.log", xxh3_64(path.as_os_str().as_encoded_bytes()));
    fs::write(folder.path().join(name), framed(VERSION_1_OF_FILE)).unwrap();

    let loaded = file::load(&path, &Default::default(), &Default::default()).unwrap();
    let version = FileVersion { path, fingerprint: loaded.fingerprint };
    let mut found = Recovery::new(folder.path()).search(Some(&version), &Document::of(&loaded.scene));
    let no_merge = |_: &Rebase, _: &Document| Err(HistoryError::NeverSaved);
    let recovered = found.unsaved.remove(0).recover_merging(loaded.scene, &version, &Default::default(), no_merge);
    let Recovered { scene, warnings, .. } = recovered.unwrap();
    assert!(warnings.len() == 1 && warnings[0].contains("applied on top"), "{warnings:?}");
    assert!(text_of(&scene).contains("Lantern") && text_of(&scene).contains("new.glb"));
}

#[test]
fn a_shortened_log_of_a_file_that_has_moved_gives_its_edits_with_their_paths() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().canonicalize().unwrap().join("level.scene.ron");
    fs::write(&path, LEVEL).unwrap();
    fs::write(folder.path().join("0123456789abcdef-1.log"), framed(SHORTENED_AND_MOVED)).unwrap();

    let loaded = file::load(&path, &Default::default(), &Default::default()).unwrap();
    let version = FileVersion { path: path.clone(), fingerprint: loaded.fingerprint };
    let unsaved = Recovery::new(folder.path()).search(Some(&version), &Document::of(&loaded.scene)).unsaved.remove(0);
    assert_eq!(unsaved.edits(), 1500);
    let scene = unsaved.recover(loaded.scene).unwrap().scene;
    let mesh = scene.get::<MeshRenderer>(scene.entities().next().unwrap()).unwrap().mesh;
    assert_eq!(scene.assets().source(mesh).unwrap().path, file::real_path(&path).with_file_name("kit/lamp.glb"));
}

#[test]
fn the_version_1_clipboard_pastes_with_its_assets_and_references() {
    let mut editor = Editor::default();
    let outcome = editor.apply(Operation::paste(include_str!("../fixtures/version1.clipboard.ron"), Anchor::default()));
    assert_eq!((editor.outline().as_str(), outcome.warnings), ("Door .Mat", vec![]));

    let (scene, ids) = (&editor.scene, editor.scene.entities().collect::<Vec<_>>());
    assert_eq!(scene.world(ids[1]).translation, Vec3::new(4.0, 0.0, -1.0).into());
    assert_eq!(editor.field(scene.uuid(ids[1]), "sensor_switch.target"), scene.uuid(ids[0]).to_string());
    let door = scene.get::<MeshRenderer>(ids[0]).unwrap();
    assert!(scene.assets().source(door.mesh).unwrap().path.ends_with("game/kit.glb"));
    assert_eq!(scene.assets().material(door.material.unwrap()).unwrap().roughness, 0.25);
}

#[test]
fn a_newer_log_is_announced_and_neither_applied_nor_deleted() {
    let folder = tempfile::tempdir().unwrap();
    assert!(find(&folder, &VERSION_1.replace("\"format\":1", "\"format\":2")).is_none());
    let warnings = Recovery::new(folder.path()).search(None, &Document::default()).warnings;
    assert!(warnings[0].contains("newer release") && warnings[0].contains("untitled-1.log"), "{warnings:?}");
    assert!(folder.path().join("untitled-1.log").exists());
}

#[test]
fn whatever_a_mangled_log_recovers_can_be_saved_undone_and_redone() {
    let (folder, mut random, mut stopped) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(2), 0);
    let swaps = [("0001", "0003"), ("0003", "0004"), ("0004", "0001"), ("0002", "0001"), ("1.0", "1e39")];
    let swaps = [&swaps[..], &[("\"Do\"", "\"Undo\""), ("\"Do\"", "\"Redo\""), ("0.25", "-7"), ("दीपक", "")]].concat();
    for _ in 0..400 {
        let mut lines: Vec<String> = VERSION_1.lines().map(Into::into).collect();
        for _ in 0..random.usize(1..4) {
            let (at, other) = (random.usize(1..lines.len()), random.usize(1..lines.len()));
            let (from, to) = random.choice(&swaps).unwrap();
            match random.u8(..6) {
                0 => lines.swap(at, other),
                1 => lines[at] = lines[other].clone(),
                _ => lines[at] = lines[at].replacen(from, to, random.usize(1..3)),
            }
        }
        let log = lines.join("\n");
        let Some(unsaved) = find(&folder, &log) else { continue };
        let Recovered { mut scene, mut history, warnings, .. } = unsaved.recover(Scene::new()).unwrap();
        stopped += warnings.len();
        history.discard_log();
        for position in [history.undo_depth(), 0, usize::MAX] {
            // Steps that never belonged together may be refused, but must leave a sound scene.
            history.jump_to(&mut scene, position).ok();
            let text = text_of(&scene);
            let parsed = Document::parse(&text, "log".as_ref(), scene.registry(), &Default::default());
            assert!(parsed.is_ok(), "{parsed:?}\n{log}");
        }
    }
    assert!((50..350).contains(&stopped), "{stopped} of 400 stopped early");
}
