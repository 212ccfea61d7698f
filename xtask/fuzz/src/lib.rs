//! What the fuzzer does with an input. A parser may refuse it, but must not panic; and a scene that it does accept
//! must save, and read back to the same bytes.

mod small;

use std::fs;
use std::path::{Path, PathBuf};

use maquette_game_types::GameTypes;
use maquette_history::{History, Operation, Recovered, Recovery};
use maquette_interchange::{Formats, Progress};
use maquette_scene::file::{Document, mend_sources};
use maquette_scene::{Anchor, Scene};

const SHED: &[u8] = include_bytes!("../../../interchange/tests/interchange/fixtures/shed.obj");
const ROOM: &[u8] = include_bytes!("../seeds/room.map");

/// Gives `input` to a parser, most of which are named for the ending of their files, and says whether that accepted it.
pub fn feed(parser: &str, input: &[u8]) -> bool {
    let folder = tempfile::tempdir().expect("there is a folder for temporary files");
    let (folder, text) = (folder.path(), String::from_utf8_lossy(input));
    let scene = match parser {
        "types.json" => return GameTypes::parse(&text, "Untitled").is_ok(),
        "http" => return small::bevy_reply(&text),
        "project.json" => return small::project_file(input, folder),
        "script" => return small::script(input),
        "shortcut" => return small::shortcut(&text),
        "sum" => return small::sum(&text),
        "mat" => return Formats::new().load_assets(&put(input, &folder.join("a.mat")), &Progress::new()).is_ok(),
        "mtl" => open_beside(input, "shed.mtl", SHED, &folder.join("shed.obj")),
        "wad" => open_beside(input, "room.wad", ROOM, &folder.join("room.map")),
        "merge" => merge(&text),
        "clipboard.ron" => paste(&text),
        "log.jsonl" => recover(&text, folder),
        ending => open(input, &folder.join(format!("input.{ending}"))),
    };
    if parser == "scene.ron" {
        let places = [Path::new("/a/level.scene.ron"), Path::new("/b/level.scene.ron")];
        _ = mend_sources(&text, places, &|path| Some(path.with_extension("moved")));
    }
    scene.map(|scene| assert_saves_whole(scene, folder)).is_some()
}

fn put(input: &[u8], path: &Path) -> PathBuf {
    fs::write(path, input).expect("the input can be written");
    path.to_owned()
}

fn open(input: &[u8], path: &Path) -> Option<Scene> {
    Some(Formats::new().open(&put(input, path), Scene::new().registry(), &Progress::new()).ok()?.scene)
}

/// Opens a sound model that refers to the input by `name`.
fn open_beside(input: &[u8], name: &str, model: &[u8], path: &Path) -> Option<Scene> {
    put(input, &path.with_file_name(name));
    open(model, path)
}

/// Merges the input as our side of a fixture, and then takes theirs in each conflict, be it new or the input's own.
fn merge(ours: &str) -> Option<Scene> {
    let base = include_str!("../../../scene/tests/fixtures/version1.scene.ron");
    let theirs = base.replace("1.0", "0.5").replace("name: \"", "name: \"Their ");
    let registry = Scene::new().registry().clone();
    let read = |text: &str| Document::parse_detached(text, Path::new("side"), &registry, &Progress::new()).ok();
    let ours = read(ours)?;
    let [base, theirs] = [base, &theirs].map(|text| read(text).expect("it is sound"));

    let merged = maquette_merge::merge(&base, &ours, &theirs, &registry).expect("sound scenes merge");
    let mut scene = merged.document.into_scene(&registry).expect("a merge gives a valid scene");
    for conflict in Vec::from_iter(scene.conflicts().cloned()) {
        for edit in maquette_merge::their_edits(&scene, &conflict, None).unwrap_or_default() {
            edit.apply(&mut scene).ok()?;
        }
    }
    maquette_merge::diff(&base.into_scene(&registry).ok()?, &scene).expect("sound scenes can be compared");
    Some(scene)
}

fn paste(text: &str) -> Option<Scene> {
    let mut scene = Scene::new();
    History::new().apply(&mut scene, Operation::paste(text, Anchor::default())).ok()?;
    Some(scene)
}

/// Each line becomes a record with a sound checksum, which the fuzzer would never find by itself.
fn recover(records: &str, folder: &Path) -> Option<Scene> {
    let mut log = Vec::new();
    for record in records.lines() {
        let length = (record.len() as u32).to_le_bytes();
        let checksum = crc32fast::hash(&[&length, record.as_bytes()].concat()).to_le_bytes();
        log.extend([&length, &checksum, record.as_bytes()].concat());
    }
    fs::write(folder.join("untitled-1.log"), log).expect("the log can be written");
    let Recovered { scene, .. } = Recovery::new(folder).find(None).pop()?.recover(Scene::new()).ok()?;
    Some(scene)
}

fn assert_saves_whole(mut scene: Scene, folder: &Path) {
    let path = folder.join("saved.scene.ron");
    let text_of = |scene: &Scene| Document::of(scene).to_text(Some(&path), &Progress::new()).expect("it can be saved");
    scene.propagate();
    let saved = text_of(&scene);
    let reopened = open(saved.as_bytes(), &path).unwrap_or_else(|| panic!("what was saved does not open:\n{saved}"));
    assert_eq!(text_of(&reopened), saved);
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn the_seeds_get_past_the_parsers_and_half_of_one_does_not() {
        let seeds = [
            ("scene.ron", &include_bytes!("../../../scene/tests/fixtures/brushes.scene.ron")[..]),
            ("clipboard.ron", include_bytes!("../../../history/tests/fixtures/version1.clipboard.ron")),
            ("gltf", include_bytes!("../../../interchange/tests/interchange/fixtures/export.gltf")),
            ("luth", include_bytes!("../seeds/level.luth")),
            ("types.json", include_bytes!("../seeds/schema.types.json")),
            ("merge", include_bytes!("../../../merge/tests/fixtures/version1-conflicts.scene.ron")),
            ("project.json", include_bytes!("../../../project/fixtures/types-and-export.project.json")),
            ("mat", include_bytes!("../seeds/brick.mat")),
            ("http", include_bytes!("../seeds/registry.http")),
            ("script", include_bytes!("../seeds/crate.script")),
            ("shortcut", include_bytes!("../seeds/redo.shortcut")),
            ("sum", include_bytes!("../seeds/offset.sum")),
        ];
        for (parser, seed) in seeds {
            assert!(feed(parser, seed) && !feed(parser, &seed[..seed.len() / 2]), "{parser}");
        }
        assert!(feed("log.jsonl", include_bytes!("../../../history/tests/fixtures/version1.log.jsonl")));
        assert!(feed("map", ROOM));
    }

    #[test]
    fn the_seeds_that_lie_beside_a_model_are_read() {
        let folder = tempfile::tempdir().unwrap();
        let list = include_bytes!("../../../interchange/tests/interchange/fixtures/shed.mtl");
        let cases = [
            ("shed.mtl", &list[..], "shed.obj", SHED),
            ("room.wad", include_bytes!("../seeds/room.wad"), "room.map", ROOM),
        ];
        for (name, seed, model_name, model) in cases {
            let [with, without] = [seed, b""].map(|input| {
                let scene = open_beside(input, name, model, &folder.path().join(model_name)).unwrap();
                let used = scene.assets().with_dependencies(scene.used_assets());
                let materials = used.into_iter().filter_map(|id| scene.assets().material(id));
                BTreeSet::from_iter(materials.map(|material| material.base_color.map(f32::to_bits)))
            });
            assert_ne!(with, without, "{name}");
        }
    }
}
