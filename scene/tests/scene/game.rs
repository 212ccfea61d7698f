//! A game's components, with no type loaded.

use std::path::Path;
use std::sync::Arc;

use maquette_scene::components::{Foreign, PointLight};
use maquette_scene::file::{Document, Progress};
use maquette_scene::{ComponentValue, Place, Registry, Scene, SceneRead, Transform};
use serde_json::json;

/// What is written stays readable for ever.
const WRITTEN: &str =
    r#"_game: {"game::Health": {"hp": 10, "regen": (), "tags": ["a", 0.1]}, "game::Team<u8>": "Red"}"#;

fn text_of(scene: &Scene) -> String {
    Document::of(scene).to_text(None, &Progress::new()).unwrap()
}

fn parse(text: &str) -> Result<Scene, String> {
    let registry = Arc::new(Registry::new());
    let parsed = Document::parse(text, Path::new("level"), &registry, &Progress::new());
    Ok(parsed.map_err(|error| error.to_string())?.0.into_scene(&registry).unwrap())
}

#[test]
fn a_game_s_components_come_back_from_a_file_and_go_with_their_entity() {
    let mut scene = Scene::new();
    let id = scene.create_at(Place::ROOT, "Foe", Transform::IDENTITY).unwrap();
    let team = ComponentValue::game("game::Team<u8>", json!("Red")).unwrap();
    let health = ComponentValue::game("game::Health", json!({"tags": ["a", 0.1], "hp": 10, "regen": null})).unwrap();
    scene.insert_value(id, &team).unwrap();
    scene.insert_value(id, &health).unwrap();
    scene.insert(id, PointLight::default()).unwrap();
    let text = text_of(&scene);
    assert!(text.contains(WRITTEN), "{text}");

    let mut read = parse(&text).unwrap();
    let id = read.entities().next().unwrap();
    assert_eq!(Vec::from_iter(read.game_components(id)), [health.clone(), team.clone()]);
    assert!(read.has::<PointLight>(id));
    assert_eq!(text_of(&read), text);

    read.remove_named(id, team.name()).unwrap();
    assert_eq!(Vec::from_iter(read.game_components(id)), [health]);
    read.destroy(id).unwrap();
    assert_eq!(read.game_component_owners().count(), 0);
}

#[test]
fn a_copy_s_references_follow_what_is_copied_with_it() {
    let mut scene = Scene::new();
    let door = scene.create_at(Place::ROOT, "Door", Transform::IDENTITY).unwrap();
    let lever = scene.create_at(Place::under(door), "Lever", Transform::IDENTITY).unwrap();
    scene.insert_value(door, &ComponentValue::game("Door", json!({"lever": scene.uuid(lever)})).unwrap()).unwrap();
    let copies = scene.capture_copies(&[door]).unwrap();
    assert_eq!(copies.components(0).next().unwrap().to_json(), json!({"lever": copies.row(1).uuid}));
}

#[test]
fn names_that_a_file_or_a_path_could_not_hold_are_refused() {
    for name in ["", "a.b", "a\nb", "a\"b", "_brush", "position", "properties", &"x".repeat(513)] {
        assert!(ComponentValue::game(name, json!({})).is_err(), "{name}");
    }
    assert!(ComponentValue::game("Deep", (0..25).fold(json!(0), |inner, _| json!([inner]))).is_err());

    let mut scene = Scene::new();
    let id = scene.create_at(Place::ROOT, "Foe", Transform::IDENTITY).unwrap();
    assert!(scene.insert_value(id, &ComponentValue::game("camera", json!({})).unwrap()).is_err());

    // A type that has been compiled in since must not lock people out of the level.
    let level = |game| format!("(version: 1, entities: [(uuid: \"{}\", _game: {game})])", scene.uuid(id));
    let kept = parse(&level(r#"{"camera": 1}"#)).unwrap();
    assert!(kept.has::<Foreign>(kept.entities().next().unwrap()) && text_of(&kept).contains(r#"_game: {"camera": 1}"#));
    assert!(parse(&level(r#"{"A": 1, "A": 2}"#)).err().unwrap().contains("twice"));
}
