//! What the fuzzer does with an input. A parser may refuse it, but must not panic; and a scene that it does accept
//! must save, and read back to the same lines.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use maquette_game_types::GameTypes;
use maquette_history::{History, Operation, Recovered, Recovery};
use maquette_interchange::{Formats, Progress};
use maquette_scene::file::{Document, mend_sources};
use maquette_scene::{Anchor, Scene};

/// Gives `input` to the parser of the files that end in `parser`, and says whether that accepted it.
pub fn feed(parser: &str, input: &[u8]) -> bool {
    let folder = tempfile::tempdir().expect("there is a folder for temporary files");
    let (folder, text) = (folder.path(), String::from_utf8_lossy(input));
    let scene = match parser {
        "types.json" => return GameTypes::parse(&text, "Untitled").is_ok(),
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

fn open(input: &[u8], path: &Path) -> Option<Scene> {
    fs::write(path, input).expect("the input can be written");
    Some(Formats::new().open(path, Scene::new().registry(), &Progress::new()).ok()?.scene)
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
    // A field that this release does not know may find another place among the rest.
    let lines_of = |text: &str| BTreeSet::from_iter(text.lines().map(str::to_owned));
    assert_eq!(lines_of(&text_of(&reopened)), lines_of(&saved));
}

#[cfg(test)]
mod tests {
    use super::feed;

    #[test]
    fn the_seeds_get_past_the_parsers_and_half_of_one_does_not() {
        let seeds = [
            ("scene.ron", &include_bytes!("../../../scene/tests/fixtures/brushes.scene.ron")[..]),
            ("clipboard.ron", include_bytes!("../../../history/tests/fixtures/version1.clipboard.ron")),
            ("gltf", include_bytes!("../../../interchange/tests/interchange/fixtures/export.gltf")),
            ("luth", include_bytes!("../seeds/level.luth")),
            ("types.json", include_bytes!("../seeds/schema.types.json")),
        ];
        for (parser, seed) in seeds {
            assert!(feed(parser, seed) && !feed(parser, &seed[..seed.len() / 2]), "{parser}");
        }
        assert!(feed("log.jsonl", include_bytes!("../../../history/tests/fixtures/version1.log.jsonl")));
        assert!(feed("map", include_bytes!("../seeds/room.map")));
    }
}
