//! Turning the plain copies of models into instances.

use serde_json::{Value, json};

use super::Studio;
use crate::animation::editor_with_rig;
use crate::driver::{assert_near, op};

const DOOR: [(&str, &str, f32); 3] = [("Leaf", "cube", 0.0), ("Knob", "sphere", 1.0), ("Sign", "plane", 2.0)];

/// Each entity's name, world matrix and components, in no order.
fn look(studio: &mut Studio) -> Vec<String> {
    let mut rows = Vec::new();
    for row in op!(studio.editor, "list")["entities"].as_array().unwrap() {
        let entity = op!(studio.editor, "get", "entity": row["uuid"]);
        rows.push(json!([entity["name"], entity["world"], entity["active"], entity["components"]]).to_string());
    }
    rows.sort();
    rows
}

#[test]
fn what_was_changed_in_a_copy_becomes_overrides_and_the_look_stays() {
    let mut studio = Studio::new();
    let door = studio.export_model("door.glb", &DOOR);
    for _ in 0..3 {
        op!(studio.editor, "import", "path": door, "numbered": true);
    }
    studio.set("door 2", "name", "Gate");
    studio.set("door 3/Knob", "name", "Handle");
    studio.set("door 3/Leaf", "position.y", 2);
    op!(studio.editor, "delete", "entities": [studio.uuid("door 3/Sign")]);
    op!(studio.editor, "add_component", "entities": ["door 3"], "component": "collider");
    op!(studio.editor, "import", "path": studio.export_model("bell.glb", &[("Cup", "cone", 0.0)]), "parent": "Handle");
    let before = look(&mut studio);

    assert_eq!(studio.one_step(json!({"op": "link_copies"}))["roots"].as_array().unwrap().len(), 4);
    studio.reopen();
    assert_eq!(look(&mut studio), before);
    for untouched in ["door", "Gate", "bell"] {
        assert_eq!(studio.overrides(untouched), [""; 0]);
    }
    let expected = ["door 3 collider", "Leaf position", "Handle name", "Sign deleted_child", "bell added_child"];
    assert_eq!(studio.overrides("door 3"), expected);
    assert_eq!(op!(studio.editor, "link_copies")["roots"], json!([]));

    studio.export_model("door.glb", &[DOOR[0], ("Knob", "sphere", 5.0), DOOR[2]]);
    op!(studio.editor, "reload");
    assert_eq!(op!(studio.editor, "get", "entity": "Cup")["world"][12], 5.0);
}

#[test]
fn a_room_that_holds_the_loose_nodes_of_models_is_no_copy() {
    let mut studio = Studio::new();
    let wall = studio.export_model("wall.glb", &[("Bricks", "cube", 0.0)]);
    op!(studio.editor, "create", "name": "Room");
    for _ in 0..2 {
        let root = op!(studio.editor, "import", "path": wall, "parent": "Room")["root"].take();
        op!(studio.editor, "ungroup", "entities": [root]);
    }
    assert_eq!(op!(studio.editor, "link_copies")["roots"], json!([]));
    assert_eq!(studio.get("Room")["instance"], Value::Null);
}

#[test]
fn references_into_a_copy_and_within_it_are_kept() {
    let (mut editor, root, _folder) = editor_with_rig();
    let bone = op!(editor, "get", "entity": "Bone")["uuid"].take();
    op!(editor, "create", "name": "Watcher");
    op!(editor, "add_component", "entities": ["Watcher"], "component": "animation", "value": {"targets": [{"node": "Bone", "entity": bone}]});
    op!(editor, "command", "name": "link_copies");

    assert_eq!(op!(editor, "overrides", "entity": root)["overrides"], json!([]));
    let target = op!(editor, "get", "entity": "Watcher")["components"]["animation"]["targets"][0]["entity"].take();
    assert_eq!(target, op!(editor, "get", "entity": "Bone")["uuid"]);
    op!(editor, "preview", "entity": root, "clip": "Slide", "time": 0.5);
    assert_near(serde_json::from_value(op!(editor, "bounds", "entity": root)["max"].take()).unwrap(), [2.0, 0.5, 0.5]);
}

#[test]
fn an_instance_that_was_unpacked_is_linked_again_unless_a_node_has_left_it() {
    let mut studio = Studio::new();
    let door = studio.export_model("door.glb", &DOOR);
    for name in ["Whole", "Robbed"] {
        op!(studio.editor, "instantiate", "path": door, "name": name);
        op!(studio.editor, "unpack", "entities": [name]);
    }
    op!(studio.editor, "create", "name": "Bell", "parent": studio.uuid("Whole/Knob"));
    op!(studio.editor, "reparent", "entities": [studio.uuid("Robbed/Sign")], "parent": Value::Null);
    let (before, knob) = (look(&mut studio), studio.uuid("Whole/Knob"));

    assert_eq!(studio.one_step(json!({"op": "link_copies"}))["roots"], json!([studio.uuid("Whole")]));
    assert_eq!((look(&mut studio), studio.uuid("Whole/Knob")), (before, knob));
    assert_eq!(studio.overrides("Whole"), ["Bell added_child"]);
}
