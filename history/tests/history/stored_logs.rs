//! Recovery logs that this program did not write: those of other releases, and nonsense with sound checksums.

use std::fs;

use glam::Vec3;
use maquette_history::{Recovered, Recovery, Unsaved};
use maquette_scene::components::MeshRenderer;
use maquette_scene::file::Document;
use maquette_scene::{Scene, SceneRead};

use crate::{Editor, text_of};

/// The records of a log, one a line. Every later release must recover it as it is.
const VERSION_1: &str = include_str!("../fixtures/version1.log.jsonl");

/// Frames each line as the first release did, and looks for unsaved edits.
fn find(folder: &tempfile::TempDir, records: &str) -> Option<Unsaved> {
    let frame = |record: &str| {
        let length = (record.len() as u32).to_le_bytes();
        let checksum = crc32fast::hash(&[&length, record.as_bytes()].concat()).to_le_bytes();
        [&length, &checksum, record.as_bytes()].concat()
    };
    fs::write(folder.path().join("untitled-1.log"), records.lines().flat_map(frame).collect::<Vec<_>>()).unwrap();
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
fn a_newer_log_is_neither_applied_nor_deleted() {
    let folder = tempfile::tempdir().unwrap();
    assert!(find(&folder, &VERSION_1.replace("\"format\":1", "\"format\":2")).is_none());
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
