use maquette_game_types::GameTypes;
use maquette_scene::{ComponentValue, Schema};
use serde_json::{Value, json};

use crate::{assert_refused, component, names, parsed};

pub fn door() -> Value {
    json!({
        "title": "Door",
        "allOf": [{"$ref": "#/$defs/Named"}],
        "required": ["speed"],
        "properties": {
            "speed": {"type": "number", "exclusiveMinimum": 0, "maximum": 10, "default": 2, "description": "How fast"},
            "keys": {"type": "integer", "format": "uint8", "minimum": 1},
            "lever": {"type": ["string", "null"], "format": "entity"},
            "side": {"enum": ["left", "right"], "default": "right"},
            "motion": {"$ref": "#/$defs/Motion%3Cf32%3E"},
            "tags": {"type": "array", "items": {"type": "string"}, "uniqueItems": true},
            "size": {"type": "array", "prefixItems": [{"type": "number"}, {"const": 1}]},
            "loot": {"type": "object", "additionalProperties": {"anyOf": [{"type": "integer"}, {"type": "boolean"}]}},
        },
        "$defs": {
            "Named": {"properties": {"label": {"type": "string", "maxLength": 4}}},
            "Motion<f32>": {"oneOf": [
                {"const": "still"},
                {"properties": {"slide": {"properties": {"by": {"type": "number", "default": 0.1}}}}},
            ]},
        },
    })
}

#[test]
fn a_schema_gives_defaults_choices_limits_and_help() {
    let door = component(&door(), "Door");
    let default = json!({
        "label": "", "speed": 2, "keys": 1, "lever": null, "side": "right", "motion": "still", "tags": [],
        "size": [0.0, 1], "loot": {},
    });
    assert_eq!(door.default_value().to_json(), default);
    let slide = json!({"speed": 2, "side": "right", "motion": {"slide": {"by": 0.1}}});
    assert_eq!(parsed(&door, json!({"motion": "slide"})), Ok(slide));

    let field = |name| door.schema().field(name).unwrap();
    assert_eq!((field("speed").hint.max, field("speed").hint.help), (10.0, "How fast"));
    assert_eq!(field("keys").schema, Schema::Integer { min: 1, max: 255 });
    assert_eq!(field("lever").schema, Schema::Optional(Box::new(Schema::Entity)));

    assert_refused(&door, json!({"speed": 0}), "speed must be more than 0");
    assert_refused(&door, json!({"label": "front"}), "label must have at most 4 characters");
    assert_refused(&door, json!({"tags": ["a", "a"]}), "twice");
    assert_refused(&door, json!({"size": [1, 2]}), "size.1 must be one of 1");
    assert_refused(&door, json!({"loot": {"gold": 3, "gem": "red"}}), "loot.gem must be");
    assert_refused(&door, json!({"colour": 1}), "unknown field");
}

#[test]
fn the_components_are_the_root_or_else_what_it_lists() {
    let object = json!({"type": "object", "properties": {"team": {"$ref": "#/$defs/Team"}}});
    let definitions = json!({"A": object, "B": {"properties": {"a": {"$ref": "#/$defs/A"}}}, "Team": {"enum": ["x"]}});
    assert_eq!(names(&door()), ["Door"]);
    assert_eq!(names(&json!({"title": "My Game", "$defs": definitions})), ["A", "B"]);
    assert_eq!(names(&json!({"definitions": {"Speed": {"type": "number"}}})), ["Speed"]);
    assert_eq!(names(&json!({"properties": {"hp": {"type": "integer"}}})), ["Untitled"]);
    assert_eq!(names(&json!({"properties": {"Foe": {"$ref": "#/$defs/B"}}, "$defs": definitions})), ["Foe"]);
    assert_eq!(
        GameTypes::parse(&format!("\u{FEFF}{:#}", door()).replace('\n', "\r\n"), "").unwrap().components.len(),
        1
    );
}

#[test]
fn a_tree_is_checked_all_the_way_down() {
    let children = json!({"type": "array", "items": {"$ref": "#"}});
    let file = json!({"title": "Talk", "properties": {"line": {"type": "string"}, "next": {"$ref": "#"}, "replies": children}});
    let talk = component(&file, "Talk");
    assert_eq!(talk.default_value().to_json(), json!({"line": "", "replies": []}));
    assert_refused(&talk, json!({"replies": [{"next": {"line": 1}}]}), "replies.0.next.line must be text");
}

#[test]
fn data_from_an_older_type_can_be_mended_a_field_at_a_time() {
    let door = component(&door(), "Door");
    let old = ComponentValue::game("Door", json!({"speed": 99, "side": "up"})).unwrap();
    assert_eq!(door.misfits(&old).len(), 2);
    let better = door.parse_edited(json!({"speed": 9, "side": "up"}), &old).unwrap();
    assert_eq!(door.misfits(&better), ["side must be one of left, right, not \"up\""]);
    assert!(door.parse_edited(json!({"speed": 98, "side": "up"}), &old).is_err());
}
