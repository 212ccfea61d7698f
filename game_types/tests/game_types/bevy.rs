use maquette_scene::{Schema, Uuid};
use serde_json::{Value, json};

use crate::{assert_refused, component, load, names, parsed};

fn of(path: &str) -> Value {
    json!({"type": {"$ref": format!("#/$defs/{path}")}})
}

/// A small game, as Bevy describes it.
pub fn registry() -> Value {
    let option = |inner| {
        let some = json!({"shortPath": "Some", "kind": "Tuple", "prefixItems": [of(inner)]});
        json!({"kind": "Enum", "oneOf": [{"shortPath": "None"}, some]})
    };
    let mut registry = json!({
        "f32": {"kind": "Value", "type": "float"},
        "u8": {"kind": "Value", "type": "uint"},
        "glam::Quat": {"kind": "Struct", "properties": {"w": of("f32"), "x": of("f32"), "y": of("f32"), "z": of("f32")}},
        "bevy_ecs::entity::Entity": {"kind": "Value"},
        "core::option::Option<bevy_ecs::entity::Entity>": option("bevy_ecs::entity::Entity"),
        "[u8; 2]": {"kind": "Array", "items": of("u8")},
        "game::Marker": {"kind": "Struct", "reflectTypes": ["Default", "Component"]},
        "game::Speed": {"kind": "TupleStruct", "prefixItems": [of("f32")], "reflectTypes": ["Component"]},
        "game::Team": {"kind": "Enum", "oneOf": ["Red", "Blue"]},
        "game::Attack": {"kind": "Enum", "oneOf": [
            {"shortPath": "None"},
            {"shortPath": "Spin", "kind": "Tuple", "prefixItems": [of("glam::Quat")]},
            {"shortPath": "Burst", "kind": "Struct", "properties": {"shots": of("core::num::NonZeroU8")}},
        ]},
        "game::Foe": {"kind": "Struct", "reflectTypes": ["Component"], "required": ["team", "hp", "attack", "cell"],
            "properties": {
                "attack": of("game::Attack"), "cell": of("[u8; 2]"), "hp": of("u8"),
                "target": of("core::option::Option<bevy_ecs::entity::Entity>"), "team": of("game::Team"),
            },
        },
    });
    for (path, described) in registry.as_object_mut().unwrap() {
        described["typePath"] = path.as_str().into();
    }
    registry
}

#[test]
fn only_components_are_offered_with_or_without_the_envelope() {
    assert_eq!(names(&registry()), ["game::Foe", "game::Marker", "game::Speed"]);
    let reply = load(&json!({"jsonrpc": "2.0", "id": 1, "result": registry()})).unwrap();
    assert_eq!((reply.components.len(), reply.type_count), (3, 11));
    let error = load(&json!({"jsonrpc": "2.0", "error": {"message": "no such method"}})).err().unwrap();
    assert!(error.contains("no such method"), "{error}");
}

#[test]
fn values_are_as_bevy_writes_them_and_not_as_it_describes_them() {
    let foe = component(&registry(), "game::Foe");
    let plain = json!({"team": "Red", "hp": 0, "attack": "None", "cell": [0, 0], "target": null});
    assert_eq!(foe.default_value().to_json(), plain);
    let Schema::Struct(fields) = foe.schema() else { panic!("a struct has fields") };
    assert_eq!(Vec::from_iter(fields.iter().map(|field| field.name)), ["team", "hp", "attack", "cell", "target"]);

    let attack = |value| parsed(&foe, json!({"attack": value})).unwrap()["attack"].take();
    assert_eq!(attack(json!("Spin")), json!({"Spin": [0.0, 0.0, 0.0, 1.0]}));
    assert_eq!(attack(json!({"Burst": {}})), json!({"Burst": {"shots": 1}}));
    assert_eq!(parsed(&foe, json!({"hp": 7.0})).unwrap()["hp"], json!(7));
    assert_eq!(parsed(&component(&registry(), "game::Speed"), json!(3)), Ok(json!(3)));
    assert_eq!(component(&registry(), "game::Marker").default_value().to_json(), json!({}));

    let (target, mut found) = (Uuid::from_u128(7), Vec::new());
    foe.parse_json(json!({"target": target})).unwrap().for_each_entity(|uuid| found.push(uuid));
    assert_eq!(found, [target]);
}

#[test]
fn a_value_that_bevy_would_refuse_is_refused_with_its_path() {
    let foe = component(&registry(), "game::Foe");
    assert_refused(&foe, json!({"hp": 256}), "hp must be at most 255, not 256");
    assert_refused(&foe, json!({"hp": 1.5}), "hp must be a whole number");
    assert_refused(&foe, json!({"team": "Green"}), "team must be one of Red, Blue");
    assert_refused(&foe, json!({"cell": [1]}), "cell must have at least 2 items");
    assert_refused(&foe, json!({"attack": {"Burst": {"shots": 0}}}), "attack.Burst.shots must be at least 1");
    assert_refused(&foe, json!({"attack": {"Spin": {"x": 0}}}), "attack.Spin must be a list");
    assert_refused(&foe, json!({"target": "Door"}), "the UUID of an entity");
    assert_refused(&foe, json!({"hq": 1}), "unknown field \"hq\"; the fields are team, hp");
    assert_refused(&component(&registry(), "game::Speed"), json!(1e39), "at most");
}
