//! The inspector's cards for types that are loaded from a file.

use serde_json::{Value, json};

use super::Desk;

fn load(desk: &mut Desk, folder: &tempfile::TempDir, fields: Value) {
    let path = folder.path().join("types.json");
    std::fs::write(&path, json!({"title": "game::Foe", "properties": fields}).to_string()).unwrap();
    desk.act(|session| session.load_types(&path).unwrap());
}

#[test]
fn a_long_type_path_does_not_stretch_the_menu() {
    let (mut desk, folder) = (Desk::new("a"), tempfile::tempdir().unwrap());
    let path = folder.path().join("types.json");
    let name = format!("game::Pool<{}>", "game::Item, ".repeat(20));
    std::fs::write(&path, json!({"title": name, "type": "number"}).to_string()).unwrap();
    desk.act(|session| session.load_types(&path).unwrap());
    desk.select("a");
    desk.click("Add Component");
    assert!(desk.node("Point Light").rect().width() < 400.0);
}

#[test]
fn the_games_own_types_are_offered_before_those_of_its_engine() {
    let (mut desk, folder) = (Desk::new("a"), tempfile::tempdir().unwrap());
    let path = folder.path().join("types.json");
    let types = ["avian3d::Sensor", "bevy_ui::Node", "game::Foe"].map(|name| (name, json!({"type": "number"})));
    std::fs::write(&path, json!({"$defs": Value::from_iter(types)}).to_string()).unwrap();
    desk.act(|session| session.load_types(&path).unwrap());
    desk.select("a");
    desk.click("Add Component");
    let [ours, avian, bevy] = ["Foe (game)", "Sensor (avian3d)", "Node (bevy_ui)"].map(|it| desk.node(it).rect().top());
    assert!(ours < avian && ours < bevy);
}

#[test]
fn a_loaded_type_is_added_edited_and_fitted_when_it_changes() {
    let (mut desk, folder) = (Desk::new("a b"), tempfile::tempdir().unwrap());
    let chance = json!({"type": "number", "minimum": 0, "maximum": 0.1});
    let spin = json!({"properties": {"spin": {"type": "array", "items": {"type": "integer"}, "default": [1, 2]}}});
    load(&mut desk, &folder, json!({"chance": chance, "attack": {"oneOf": [{"const": "none"}, spin]}}));
    desk.select("a b");
    desk.click("Add Component");
    desk.click("Foe (game)");
    desk.enter("Chance", "5");
    desk.click("Attack");
    desk.click("Spin");
    assert_eq!(desk.get("a", "game::Foe"), json!({"chance": 0.1, "attack": {"spin": [1, 2]}}));
    assert!(!desk.has("Fit to Type"));

    load(&mut desk, &folder, json!({"chance": chance}));
    desk.click("Fit to Type");
    assert_eq!(["a", "b"].map(|name| desk.get(name, "game::Foe")), [json!({"chance": 0.1}), json!({"chance": 0.1})]);

    desk.act(|session| session.unload_types(&folder.path().join("types.json")).unwrap());
    assert_eq!(desk.shown("Value"), r#"{"chance":0.1}"#);
}
