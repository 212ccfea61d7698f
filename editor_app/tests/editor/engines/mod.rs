//! Exports for Bevy and Godot, the options of an export, and exporting on every save.
//! `cargo xtask clients` checks the same files in the engines themselves.

mod bevy;
mod godot;
mod on_save;
mod options;

use std::path::Path;

use glam::{Affine3A, Quat, Vec3};
use serde_json::{Value, json};

use crate::driver::{Driver, op};

struct Exported {
    file: Value,
    warnings: String,
}

impl Exported {
    /// `options` are further arguments of the op `save`.
    fn of(editor: &mut Driver, mut options: Value) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("level.gltf");
        options["op"] = "save".into();
        options["path"] = json!(path);
        let warnings = editor.ok(options)["warnings"].to_string();
        Self { warnings, ..Self::at(&path) }
    }

    fn at(path: &Path) -> Self {
        Self { file: serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap(), warnings: String::new() }
    }

    fn nodes(&self) -> &[Value] {
        self.file["nodes"].as_array().unwrap()
    }

    fn find(&self, name: &str) -> Option<&Value> {
        self.nodes().iter().find(|node| node["name"] == name)
    }

    fn node(&self, name: &str) -> &Value {
        self.find(name).unwrap_or_else(|| panic!("there is no node {name}"))
    }

    fn parent(&self, name: &str) -> Option<&str> {
        let index = json!(self.nodes().iter().position(|node| node["name"] == name).unwrap());
        let has_it = |node: &&Value| node["children"].as_array().is_some_and(|children| children.contains(&index));
        self.nodes().iter().find(has_it).map(|node| node["name"].as_str().unwrap())
    }

    fn world(&self, name: &str) -> Affine3A {
        let node = self.node(name);
        let vector = |key: &str| serde_json::from_value::<Vec3>(node[key].clone());
        let local = Affine3A::from_scale_rotation_translation(
            vector("scale").unwrap_or(Vec3::ONE),
            serde_json::from_value(node["rotation"].clone()).unwrap_or(Quat::IDENTITY),
            vector("translation").unwrap_or(Vec3::ZERO),
        );
        self.parent(name).map_or(local, |parent| self.world(parent) * local)
    }

    fn assert_warns(&self, text: &str) {
        assert!(self.warnings.contains(text), "{}", self.warnings);
    }
}

fn set(editor: &mut Driver, entity: &str, field: &str, value: Value) {
    op!(editor, "set", "entities": [entity], "field": field, "value": value);
}

fn add(editor: &mut Driver, entity: &str, component: &str) {
    op!(editor, "add_component", "entities": [entity], "component": component);
}

/// A dynamic Table that is scaled, with a Leg as a child collider, in a Room that is scaled too.
fn table_in_a_room() -> Driver {
    let mut editor = Driver::new();
    for (name, position) in [("Room", [0.0; 3]), ("Table", [1.0, 0.0, 0.0]), ("Leg", [1.0, -1.0, 0.0])] {
        editor.cube(name, position);
    }
    op!(editor, "reparent", "entities": ["Table"], "parent": "Room");
    op!(editor, "reparent", "entities": ["Leg"], "parent": "Table");
    set(&mut editor, "Room", "scale", json!([2, 2, 2]));
    set(&mut editor, "Table", "scale", json!([2, 0.5, 1]));
    set(&mut editor, "Table", "rotation", json!([0, 90, 0]));
    for (entity, component) in [("Table", "collider"), ("Table", "rigid_body"), ("Leg", "collider")] {
        add(&mut editor, entity, component);
    }
    editor
}

#[test]
fn a_body_loses_its_scale_and_all_that_is_drawn_stays_where_it_was() {
    let mut editor = table_in_a_room();
    // Turned under an uneven scale, so that it can't take that on itself.
    editor.cube("Vase", [2.0, 1.0, 0.0]);
    op!(editor, "reparent", "entities": ["Vase"], "parent": "Table");
    set(&mut editor, "Vase", "rotation", json!([0, 0, 30]));
    let plain = Exported::of(&mut editor, json!({}));
    for engine in ["bevy", "godot"] {
        let shaped = Exported::of(&mut editor, json!({"for": engine}));
        for (entity, node) in [("Room", "Room mesh"), ("Table", "Table mesh"), ("Leg", "Leg"), ("Vase", "Vase")] {
            assert!(shaped.node(node)["mesh"].is_number());
            assert!(shaped.world(node).abs_diff_eq(plain.world(entity), 1e-5), "{entity} in {engine}");
        }
        for node in ["Table", "Table collider", "Leg collider"] {
            assert!(shaped.world(node).to_scale_rotation_translation().0.abs_diff_eq(Vec3::ONE, 1e-5));
        }
        assert_eq!(shaped.parent("Leg collider"), Some("Table"));
        assert!(shaped.world("Leg collider").translation.abs_diff_eq(plain.world("Leg").translation, 1e-5));
    }
}

#[test]
fn a_mirrored_camera_keeps_its_aim_and_its_picture_is_not_flipped() {
    for holder in ["Lens", "Stand"] {
        let mut editor = Driver::new();
        editor.cube("Stand", [0.0; 3]);
        op!(editor, "create", "name": "Lens", "kind": "camera", "parent": "Stand");
        set(&mut editor, "Lens", "rotation", json!([-20, 30, 0]));
        set(&mut editor, holder, "scale", json!([1, 1, -1]));
        let here = Exported::of(&mut editor, json!({})).world("Lens");
        for component in [None, Some("rigid_body")] {
            if let Some(component) = component {
                add(&mut editor, "Lens", "collider");
                add(&mut editor, "Lens", component);
            }
            let shaped = Exported::of(&mut editor, json!({"for": "bevy"}));
            let camera = shaped.nodes().iter().find(|node| node["camera"].is_number()).unwrap();
            let there = shaped.world(camera["name"].as_str().unwrap()).matrix3;
            assert!(there.z_axis.abs_diff_eq(here.z_axis, 1e-4) && there.y_axis.abs_diff_eq(here.y_axis, 1e-4));
            assert!(there.determinant() > 0.0);
        }
    }
}
