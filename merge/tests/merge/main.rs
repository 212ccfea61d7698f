//! Diff and merge, on scenes written by hand and on random ones.

mod assets;
mod comparing;
mod conflicts;
mod cuts;
mod environment;
mod files;
mod free_properties;
mod histories;
mod instances;
mod layers;
mod properties;
mod random;
mod regrouping;
mod relinking;
mod team;

use std::path::Path;
use std::sync::Arc;

use maquette_merge::their_edits;
use maquette_scene::file::{Document, Progress};
use maquette_scene::{EntityId, Registry, Scene, SceneRead};

const PATH: &str = "/game/levels/room.scene.ron";

/// A UUID that is easy to write: `#7` in a scene's text stands for it.
fn uuid(number: u8) -> String {
    format!("a0000000-0000-4000-8000-{number:012}")
}

fn expand(text: &str) -> String {
    (0..10).fold(text.to_owned(), |text, number| text.replace(&format!("#{number}"), &format!("\"{}\"", uuid(number))))
}

fn parse(text: &str) -> Document {
    let text = expand(text);
    let parsed = Document::parse(&text, Path::new(PATH), &Registry::new(), &Progress::new());
    parsed.unwrap_or_else(|error| panic!("{error}\n{text}")).0
}

fn open(text: &str) -> Scene {
    let mut scene = parse(text).into_scene(&Arc::default()).unwrap();
    scene.assets_mut().collect();
    scene
}

fn text_of(scene: &Scene) -> String {
    Document::of(scene).to_text(Some(Path::new(PATH)), &Progress::new()).unwrap()
}

fn named(scene: &Scene, name: &str) -> EntityId {
    scene.entities().find(|&id| scene.name(id) == name).unwrap_or_else(|| panic!("no entity is called {name}"))
}

fn edited(text: &str, edits: &[(&str, &str)]) -> String {
    edits.iter().fold(text.to_owned(), |text, (from, to)| {
        assert!(text.contains(from), "{from} is not in {text}");
        text.replacen(from, to, 1)
    })
}

/// The text of the merged file, which must load and save to the same bytes.
fn merged(texts: [&str; 3]) -> String {
    let [base, ours, theirs] = texts.map(parse);
    let merged = maquette_merge::merge(&base, &ours, &theirs, &Registry::new()).unwrap();
    let text = merged.document.to_text(Some(Path::new(PATH)), &Progress::new()).unwrap();
    let saved = text_of(&open(&text));
    assert!(saved == text, "{:#?}", saved.lines().zip(text.lines()).find(|(saved, merged)| saved != merged));
    text
}

/// Takes their side of the first conflict.
fn take_theirs(scene: &mut Scene) -> Result<(), Box<dyn std::error::Error>> {
    let edits = their_edits(scene, scene.conflict(0).unwrap(), Some(Path::new(PATH)))?;
    edits.into_iter().try_for_each(|edit| edit.apply(scene))?;
    scene.remove_conflict(0);
    Ok(())
}
