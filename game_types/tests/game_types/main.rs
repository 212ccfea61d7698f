//! Types from both kinds of file, and from a running game.

mod bevy;
mod damage;
mod json_schema;
mod mock_game;
mod remote;

use maquette_game_types::GameTypes;
use maquette_scene::ComponentType;
use serde_json::Value;

fn load(file: &Value) -> Result<GameTypes, String> {
    GameTypes::parse(&file.to_string(), "Untitled").map_err(|error| error.to_string())
}

fn names(file: &Value) -> Vec<&'static str> {
    load(file).unwrap().components.iter().map(ComponentType::name).collect()
}

fn component(file: &Value, name: &str) -> ComponentType {
    load(file).unwrap().components.into_iter().find(|kind| kind.name() == name).unwrap()
}

/// What a type makes of a value, or why it refuses it.
fn parsed(kind: &ComponentType, value: Value) -> Result<Value, String> {
    kind.parse_json(value).map(|value| value.to_json()).map_err(|error| error.to_string())
}

#[track_caller]
fn assert_refused(kind: &ComponentType, value: Value, words: &str) {
    let error = parsed(kind, value).unwrap_err();
    assert!(error.contains(words), "{error}");
}
