//! Component types that are loaded from files, by script and on the command line.

#[path = "../../../game_types/tests/game_types/mock_game.rs"]
mod mock_game;

use std::fs;
use std::path::{Path, PathBuf};

use maquette_scene::file::PROJECT_FILE;
use maquette_session::EditorSession;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::driver::{Driver, op};
use crate::workplace::Workplace;

const LEVEL: &str = "level.scene.ron";
const TYPES: &str = "types.json";

/// A project whose level has a foe that guards its child.
struct Game(TempDir);

impl Workplace for Game {
    fn folder(&self) -> &Path {
        self.0.path()
    }
}

impl Game {
    fn new() -> (Self, Driver) {
        let game = Self(tempfile::tempdir().unwrap());
        game.describe_foe(json!({
            "hp": {"type": "integer", "minimum": 0, "default": 100},
            "team": {"enum": ["Red", "Blue"]},
            "guards": {"type": ["string", "null"], "format": "entity"},
        }));
        let mut editor = game.editor();
        op!(editor, "create_project", "folder": game.folder());
        assert_eq!(op!(editor, "load_types", "path": game.at(TYPES))["components"], json!(["game::Foe"]));
        editor.cube("Ogre", [0.0; 3]);
        let chest = op!(editor, "create", "name": "Chest", "parent": "Ogre")["uuid"].take();
        op!(editor, "add_component", "entities": ["Ogre"], "component": "game::Foe", "value": {"guards": chest});
        op!(editor, "save", "path": game.at(LEVEL));
        (game, editor)
    }

    fn at(&self, name: &str) -> PathBuf {
        self.folder().join(name)
    }

    fn describe_foe(&self, fields: Value) {
        let required = Vec::from_iter(fields.as_object().unwrap().keys());
        let foe = json!({"properties": fields, "required": required});
        fs::write(self.at(TYPES), json!({"$defs": {"game::Foe": foe}}).to_string()).unwrap();
    }

    fn editor(&self) -> Driver {
        let mut session = EditorSession::default();
        session.keep_recovery_logs(self.at("recovery"));
        session.new_scene();
        Driver::of(session)
    }

    fn open(&self) -> Driver {
        let mut editor = self.editor();
        op!(editor, "open", "path": self.at(LEVEL));
        editor
    }

    fn listed(&self) -> Value {
        serde_json::from_str::<Value>(&fs::read_to_string(self.at(PROJECT_FILE)).unwrap()).unwrap()["types"].take()
    }
}

fn foe(editor: &mut Driver, entity: impl Into<Value>) -> Value {
    op!(editor, "get", "entity": entity.into())["components"]["game::Foe"].take()
}

fn set(editor: &mut Driver, field: &str, value: impl Into<Value>) {
    op!(editor, "set", "entities": ["Ogre"], "field": format!("game::Foe.{field}"), "value": value.into());
}

fn problems(editor: &mut Driver) -> String {
    op!(editor, "problems")["problems"].as_array().unwrap().iter().map(|it| it["text"].as_str().unwrap()).collect()
}

#[test]
fn a_loaded_component_is_checked_undone_filtered_copied_and_recovered() {
    let (game, mut editor) = Game::new();
    let error = editor.error(json!({"op": "set", "entities": ["Ogre"], "field": "game::Foe.hp", "value": -1}));
    assert!(error.contains("hp must be at least 0"), "{error}");
    op!(editor, "set", "entities": ["Ogre"], "field": "game::Foe.hp", "multiply": 0.5);
    op!(editor, "remove_component", "entities": ["Ogre"], "component": "game::Foe");
    op!(editor, "undo");
    assert_eq!(foe(&mut editor, "Ogre")["hp"], 50);

    for text in ["foe", "has:game::f"] {
        assert_eq!(op!(editor, "filter", "text": text)["rows"].as_array().unwrap().len(), 1, "{text}");
    }
    op!(editor, "filter", "text": "");
    let copy = op!(editor, "duplicate", "entities": ["Ogre"])["roots"][0].take();
    assert_eq!(foe(&mut editor, copy.clone())["guards"], op!(editor, "get", "entity": copy)["children"][0]);
    let guarded = foe(&mut editor, copy)["guards"].take();
    op!(editor, "delete", "entities": [guarded]);
    assert!(problems(&mut editor).contains("game::Foe refers to the entity"));

    let unsaved = editor.text();
    drop(editor);
    let mut editor = game.editor();
    op!(editor, "open", "path": game.at(LEVEL), "recover": true);
    assert_eq!(editor.text(), unsaved);
}

#[test]
fn the_project_remembers_its_types_and_follows_their_file() {
    let (game, mut editor) = Game::new();
    assert_eq!(game.listed(), json!([TYPES]));
    op!(editor, "move_file", "from": game.at(TYPES), "to": game.at("data/foes.json"));
    assert_eq!(game.listed(), json!(["data/foes.json"]));
    let add = json!({"op": "add_component", "entities": ["Chest"], "component": "game::Foe"});
    game.open().ok(add.clone());

    // Another project has other types, and gets those that were loaded before its first level was saved.
    let other = tempfile::tempdir().unwrap();
    let mut newcomer = game.editor();
    fs::write(other.path().join("key.schema.json"), r#"{"properties": {"opens": {"type": "string"}}}"#).unwrap();
    assert_eq!(op!(newcomer, "load_types", "path": other.path().join("key.schema.json"))["components"], json!(["key"]));
    op!(newcomer, "create_project", "folder": other.path());
    op!(newcomer, "create", "name": "Chest");
    op!(newcomer, "save", "path": other.path().join(LEVEL));
    op!(editor, "open", "path": other.path().join(LEVEL));
    assert!(editor.error(add).contains("unknown component"));
    op!(editor, "add_component", "entities": ["Chest"], "component": "key");
    assert_eq!(game.listed(), json!(["data/foes.json"]));
}

#[test]
fn fitting_mends_an_instances_own_data_and_leaves_the_rest_to_its_prefab() {
    let (game, mut editor) = Game::new();
    op!(editor, "make_prefab", "entity": "Ogre", "path": game.at("ogre.scene.ron"));
    set(&mut editor, "team", "Blue");
    set(&mut editor, "guards", Value::Null);
    game.describe_foe(json!({"hp": {"type": "integer"}, "team": {"enum": ["Red", "Green"]}}));
    op!(editor, "load_types", "path": game.at(TYPES));

    let reply = op!(editor, "fit_to_types");
    assert!(reply["changed"] == 1 && reply["warnings"].to_string().contains("ogre.scene.ron"), "{reply}");
    let overrides = op!(editor, "overrides", "entity": "Ogre")["overrides"].take();
    assert!(overrides.as_array().unwrap().len() == 1 && overrides[0]["field"] == "game::Foe.team", "{overrides}");
    assert_eq!(op!(editor, "fit_to_types")["changed"], 0);

    op!(editor, "edit_prefab", "entity": "Ogre");
    assert_eq!(op!(editor, "fit_to_types")["changed"], 1);
    set(&mut editor, "hp", 50);
    op!(editor, "close_prefab");
    assert_eq!(foe(&mut editor, "Ogre"), json!({"hp": 50, "team": "Red"}));
}

#[test]
fn data_outlives_its_type_and_is_reported() {
    let (game, mut editor) = Game::new();
    set(&mut editor, "team", "Blue");
    let (before, depth) = (editor.text(), editor.undo_depth());
    fs::write(game.at(TYPES), "{").unwrap();
    assert!(editor.error(json!({"op": "load_types", "path": game.at(TYPES)})).contains("JSON"));
    assert_eq!(problems(&mut editor), "");

    game.describe_foe(json!({"hp": {"type": "integer"}, "team": {"enum": ["Green"]}, "mana": {"type": "integer"}}));
    let reply = op!(editor, "load_types", "path": game.at(TYPES));
    assert!(reply["warnings"].to_string().contains("does not fit"), "{reply}");
    assert_eq!((editor.text(), editor.undo_depth()), (before.clone(), depth));
    let found = problems(&mut editor);
    assert!(["\"guards\"", "\"Blue\"", "\"mana\""].iter().all(|part| found.contains(part)), "{found}");
    let (status, said) = game.run(&["validate", LEVEL]);
    assert!(status == 1 && said.contains("\"guards\""), "{said}");

    set(&mut editor, "hp", 7);
    assert_eq!(foe(&mut editor, "Ogre")["team"], "Blue");
    assert_eq!(op!(editor, "fit_to_types")["changed"], 1);
    assert_eq!(foe(&mut editor, "Ogre"), json!({"hp": 7, "team": "Green", "mana": 0}));
    assert_eq!(problems(&mut editor), "");

    // In Play, so that the scene which comes back has to catch up.
    op!(editor, "play");
    op!(editor, "unload_types", "path": game.at(TYPES));
    op!(editor, "stop");
    op!(editor, "undo");
    op!(editor, "undo");
    assert_eq!((editor.text(), game.listed()), (before, Value::Null));
    assert!(problems(&mut editor).contains("the type game::Foe is not loaded"));
    assert_eq!(game.run(&["validate", LEVEL]).0, 0);
    set(&mut editor, "hp", 8);
    op!(editor, "remove_component", "entities": ["Ogre", "Chest"], "component": "game::Foe");
    assert_eq!(problems(&mut editor), "");
}

#[test]
fn an_instance_overrides_one_field_and_follows_its_prefab_in_the_others() {
    let (game, mut editor) = Game::new();
    op!(editor, "make_prefab", "entity": "Ogre", "path": game.at("ogre.scene.ron"));
    set(&mut editor, "hp", 5);
    let overrides = op!(editor, "overrides", "entity": "Ogre")["overrides"].take();
    assert_eq!((overrides.as_array().unwrap().len(), &overrides[0]["field"]), (1, &json!("game::Foe.hp")));

    op!(editor, "edit_prefab", "entity": "Ogre");
    set(&mut editor, "team", "Blue");
    op!(editor, "close_prefab");
    op!(editor, "add_component", "entities": ["Chest"], "component": "game::Foe");
    op!(editor, "save");
    let expected = json!({"hp": 5, "team": "Blue", "guards": op!(editor, "get", "entity": "Chest")["uuid"]});
    assert_eq!(foe(&mut editor, "Ogre"), expected);

    op!(editor, "unload_types", "path": game.at(TYPES));
    drop(editor);
    let mut without_types = game.open();
    assert_eq!(foe(&mut without_types, "Ogre"), expected);
    assert_eq!(foe(&mut without_types, "Chest")["hp"], 100);
    op!(without_types, "revert", "entities": ["Ogre"]);
    assert_eq!(
        (foe(&mut without_types, "Ogre")["hp"].take(), foe(&mut without_types, "Chest")),
        (json!(100), Value::Null)
    );
}

#[test]
fn git_merges_and_diffs_field_by_field() {
    let (game, editor) = Game::new();
    drop(editor);
    let commit = |changes: &[(&str, Value)]| {
        let mut editor = game.open();
        changes.iter().for_each(|(field, value)| set(&mut editor, field, value.clone()));
        op!(editor, "save");
        game.git("commit -qam edit");
    };
    game.git("init -qb main");
    assert_eq!(game.run(&["git-setup"]).0, 0);
    game.git(&format!("add .gitattributes {LEVEL} {TYPES} {PROJECT_FILE}"));
    game.git("commit -qm start");
    game.git("checkout -qb other");
    commit(&[("team", json!("Blue")), ("hp", json!(1))]);
    let diff = game.git("diff main other");
    assert!(diff.contains("game::Foe.hp 100 -> 1") && !diff.contains("_game"), "{diff}");
    game.git("checkout -q main");
    commit(&[("hp", json!(2))]);
    assert_eq!(game.try_git("merge other").0, 1);

    let mut editor = game.open();
    let conflicts = op!(editor, "conflicts")["conflicts"].take();
    assert_eq!(
        (conflicts.as_array().unwrap().len(), &conflicts[0]["cause"]),
        (1, &json!("both sides changed game::Foe.hp"))
    );
    op!(editor, "resolve", "side": "theirs");
    let merged = foe(&mut editor, "Ogre");
    assert_eq!((&merged["hp"], &merged["team"]), (&json!(1), &json!("Blue")));
}

/// A mock of a game, on a port of its own, that gives this result to every request. Returns its address.
fn running_game(result: Value) -> String {
    mock_game::mock(move |_| mock_game::ok(json!({"result": result})))
}

#[test]
fn a_fetch_is_saved_in_the_project_and_replaces_only_an_earlier_fetch() {
    let (game, mut editor) = Game::new();
    let address = running_game(
        json!({"game::Boss": {"typePath": "game::Boss", "kind": "Struct", "reflectTypes": ["Component"]}}),
    );
    assert_eq!(op!(editor, "fetch_types", "address": address)["components"], json!(["game::Boss"]));
    op!(editor, "load_types", "path": game.at(TYPES));
    assert_eq!(game.listed(), json!([TYPES, "bevy.types.json"]), "a file that is loaded again keeps its place");

    let files = || [LEVEL, "bevy.types.json"].map(|name| fs::read(game.at(name)).unwrap());
    let before = files();
    editor.error(json!({"op": "fetch_types", "address": running_game(json!({}))}));
    editor.error(json!({"op": "fetch_types", "address": address, "path": game.at(LEVEL)}));
    assert!(files() == before);
    op!(editor, "add_component", "entities": ["Ogre"], "component": "game::Boss");
}
