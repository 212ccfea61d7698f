//! Brushes as other programs get them.

use std::path::Path;

use serde_json::{Value, json};

use super::FRONT;
use crate::driver::{Driver, assert_near, op};

/// Exports a Wall with a painted face, a Ramp that is scaled, and Water, which does not collide.
fn export(path: &Path) -> Value {
    let mut editor = Driver::new();
    editor.box_brush("Wall", [1.0, 0.0, 0.0], [5.0, 3.0, 0.5]);
    op!(editor, "create_material", "name": "Brick", "entities": []);
    op!(editor, "set_face", "entity": "Wall", "face": FRONT, "material": "Brick");
    op!(editor, "brush", "name": "Ramp", "shape": "wedge", "min": [0, 0, 2], "max": [1, 1, 4]);
    op!(editor, "set", "entities": ["Ramp"], "field": "scale", "value": [2, 1, 1]);
    editor.box_brush("Water", [0.0, -1.0, 0.0], [9.0, 0.0, 9.0]);
    op!(editor, "set", "entities": ["Water"], "field": "_brush.collides", "value": false);
    assert_eq!(op!(editor, "save", "path": path).get("warnings"), None);

    op!(editor, "open", "path": path);
    assert_near(editor.drawn_max("Wall"), [5.0, 3.0, 0.5]);
    assert_near(editor.drawn_max("Ramp"), [2.0, 1.0, 4.0]);
    assert_eq!(op!(editor, "problems")["problems"], json!([]));
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

fn find<'a>(list: &'a Value, key: &str, name: &str) -> Option<&'a Value> {
    list.as_array().unwrap().iter().find(|item| item[key] == name)
}

fn at<'a>(list: &'a Value, index: &Value) -> &'a Value {
    &list[index.as_u64().unwrap() as usize]
}

#[test]
fn gltf_gets_a_mesh_with_its_materials_and_a_static_collider_below_it() {
    let folder = tempfile::tempdir().unwrap();
    let file = export(&folder.path().join("level.gltf"));
    let node = |name| find(&file["nodes"], "name", name);
    let primitives = &at(&file["meshes"], &node("Wall").unwrap()["mesh"])["primitives"];
    assert_eq!([0, 1].map(|part| &at(&file["materials"], &primitives[part]["material"])["name"]), ["Grid", "Brick"]);

    let shape_of = |name| {
        let body = &node(name).unwrap()["extensions"]["OMI_physics_body"];
        assert_eq!(body["motion"]["type"], "static");
        at(&file["extensions"]["OMI_physics_shape"]["shapes"], &body["collider"]["shape"])
    };
    assert_eq!(shape_of("Wall collider")["box"]["size"], json!([4.0, 3.0, 0.5]));
    assert_eq!(node("Wall collider").unwrap()["translation"], json!([2.0, 1.5, 0.25]));
    let hull = at(&file["meshes"], &shape_of("Ramp collider")["convex"]["mesh"]);
    assert_eq!(at(&file["accessors"], &hull["primitives"][0]["attributes"]["POSITION"])["max"], json!([2.0, 1.0, 2.0]));
    assert_eq!(node("Ramp collider").unwrap()["scale"], json!([0.5, 1.0, 1.0]));
    assert!(node("Water collider").is_none());
}

#[test]
fn luth_gets_a_mesh_a_collider_and_a_static_body() {
    let folder = tempfile::tempdir().unwrap();
    let file = export(&folder.path().join("level.luth"));
    let physics_of = |name| {
        let entity = find(&file["entities"], "tag", name).unwrap();
        json!([entity["collider"]["type"], entity["rigidBody"]["motion"]])
    };
    assert_eq!(physics_of("Wall"), json!(["Box", "Static"]));
    assert_eq!(physics_of("Ramp"), json!(["ConvexHullRef", "Static"]));
    assert_eq!(physics_of("Water"), json!([null, null]));
}
