//! Quake maps, and the free properties that their entities bring, by script.

use std::fs;

use serde_json::json;

use super::{kill_after, run};
use crate::driver::{Driver, op};

/// A door of 64 units each way.
const MAP: &str = r#"{
"classname" "func_door"
"speed" "100"
{
( 0 0 0 ) ( 0 1 0 ) ( 0 0 1 ) wood 0 0 0 1 1
( 64 0 0 ) ( 64 0 1 ) ( 64 1 0 ) wood 0 0 0 1 1
( 0 0 0 ) ( 0 0 1 ) ( 1 0 0 ) wood 0 0 0 1 1
( 0 64 0 ) ( 1 64 0 ) ( 0 64 1 ) wood 0 0 0 1 1
( 0 0 0 ) ( 1 0 0 ) ( 0 1 0 ) wood 0 0 0 1 1
( 0 0 64 ) ( 0 1 64 ) ( 1 0 64 ) wood 0 0 0 1 1
}
}
"#;

fn height(editor: &mut Driver) -> f64 {
    op!(editor, "bounds", "entity": "func_door")["max"][1].as_f64().unwrap()
}

#[test]
fn a_map_is_opened_reloaded_and_imported_at_the_scale_that_was_asked_for() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("door.map");
    fs::write(&path, MAP).unwrap();
    let mut editor = Driver::new();
    op!(editor, "open", "path": path, "units_per_metre": 16);
    assert_eq!(height(&mut editor), 4.0);
    fs::write(&path, MAP.replace(" 64 )", " 128 )")).unwrap();
    op!(editor, "reload");
    assert_eq!(height(&mut editor), 8.0);
    op!(editor, "open", "path": path);
    assert_eq!(height(&mut editor), 4.0);

    op!(editor, "new");
    op!(editor, "import", "path": path, "units_per_metre": 64);
    assert_eq!(height(&mut editor), 2.0);
    op!(editor, "undo");
    assert!(editor.error(json!({"op": "import", "path": path, "units_per_metre": 0})).contains("units_per_metre"));
    assert!(editor.error(json!({"op": "open", "path": "a.glb", "units_per_metre": 1})).contains("units_per_metre"));
    assert_eq!(op!(editor, "status")["entities"], 0);
}

#[test]
fn edits_to_a_map_are_recovered_at_its_scale() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("door.map"), MAP).unwrap();
    let set = json!({"op": "set", "entities": ["func_door"], "field": "properties.speed", "value": 5});
    kill_after(folder.path(), &[json!({"op": "open", "path": "door.map", "units_per_metre": 16}), set]);
    let ask = |op: &str| json!({"op": op, "entity": "func_door"});
    let replies =
        run(folder.path(), &[json!({"op": "open", "path": "door.map", "recover": true}), ask("get"), ask("bounds")]);
    assert_eq!(replies[1]["properties"], json!({"classname": "func_door", "speed": 5}));
    assert_eq!(replies[2]["max"][1], 4.0);
}

#[test]
fn properties_are_set_removed_undone_and_saved_on_any_entity_and_in_an_instance() {
    let folder = tempfile::tempdir().unwrap();
    let [map, level] = ["door.map", "level.scene.ron"].map(|name| folder.path().join(name));
    fs::write(&map, MAP).unwrap();
    let mut editor = Driver::new();
    op!(editor, "place", "path": map, "at": [160, 120], "link": true);
    op!(editor, "create", "name": "Chest");
    assert_eq!(op!(editor, "get", "entity": "Chest")["properties"], json!({}));

    let both = ["Chest", "func_door"];
    op!(editor, "set", "entities": both, "field": "properties.loot.table", "value": {"gold": [1, 2.5]});
    op!(editor, "set", "entities": both, "field": "properties.health", "value": 10);
    op!(editor, "set", "entities": ["Chest"], "field": "properties.health", "multiply": 3);
    op!(editor, "set", "entities": both, "field": "properties.speed", "value": null);
    op!(editor, "set", "entities": both, "field": "properties", "value": {"all": "gone"});
    op!(editor, "undo");
    assert!(editor.error(json!({"op": "set", "entities": both, "field": "properties.", "value": 1})).contains("name"));

    op!(editor, "save", "path": level);
    op!(editor, "open", "path": level);
    let loot = json!({"gold": [1, 2.5]});
    assert_eq!(op!(editor, "get", "entity": "Chest")["properties"], json!({"health": 30, "loot.table": loot}));
    let door = json!({"classname": "func_door", "health": 10, "loot.table": loot});
    assert_eq!(op!(editor, "get", "entity": "func_door")["properties"], door);
}
