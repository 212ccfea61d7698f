//! A game's own component, and the manual's list of ours.

use std::sync::Arc;

use maquette_scene::{Component, EntityRef, Registry, Scene, Schema};
use maquette_session::EditorSession;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::driver::{Driver, op};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Door {
    hinge: Option<EntityRef>,
    speed: f32,
}

impl Component for Door {
    const NAME: &'static str = "door";
}

#[test]
fn one_registration_gives_scripts_undo_duplicates_recovery_and_saving() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("level.scene.ron");
    let start = || {
        let mut registry = Registry::new();
        registry.register::<Door>().unwrap();
        let mut session = EditorSession::new(Scene::with_registry(Arc::new(registry)));
        session.keep_recovery_logs(folder.path().join("logs"));
        session.new_scene();
        Driver::of(session)
    };
    let mut editor = start();
    op!(editor, "save", "path": path);
    op!(editor, "create", "name": "Door");
    let hinge = op!(editor, "create", "name": "Hinge", "parent": "Door")["uuid"].take();
    op!(editor, "add_component", "entities": ["Door"], "component": "door", "value": {"hinge": hinge, "speed": 2});
    op!(editor, "set", "entities": ["Door"], "field": "door.speed", "value": 9);
    op!(editor, "undo");
    let copy = op!(editor, "duplicate", "entities": ["Door"])["roots"][0].take();
    drop(editor);

    let mut editor = start();
    op!(editor, "open", "path": path, "recover": true);
    op!(editor, "save");
    op!(editor, "open", "path": path);
    let copy = op!(editor, "get", "entity": copy);
    assert_eq!(copy["components"]["door"], json!({"hinge": copy["children"][0], "speed": 2.0}));
}

#[test]
fn a_script_may_name_a_variant_alone_and_write_a_whole_number_with_a_point() {
    let mut editor = Driver::new();
    editor.cube("Ball", [0.0; 3]);
    op!(editor, "add_component", "entities": ["Ball"], "component": "collider", "value": {"shape": "sphere"});
    op!(editor, "add_component", "entities": ["Ball"], "component": "rigid_body", "value": {"layer": 2.0});
    editor.error(json!({"op": "set", "entities": ["Ball"], "field": "rigid_body.layer", "value": 2.5}));
    let components = op!(editor, "get", "entity": "Ball")["components"].take();
    assert_eq!(components["collider"]["shape"], json!({"sphere": {"radius": 0.5}}));
    assert_eq!(components["rigid_body"]["layer"], 2);
}

#[test]
fn the_manual_lists_every_component_and_field() {
    fn fields(schema: &Schema) -> Vec<&'static str> {
        match schema {
            Schema::Struct(all) | Schema::Enum(all) => {
                all.iter().flat_map(|field| [field.name].into_iter().chain(fields(&field.schema))).collect()
            }
            Schema::Optional(inner) | Schema::List(inner) => fields(inner),
            _ => Vec::new(),
        }
    }
    let manual = include_str!("../../../../docs/components.md");
    for kind in Registry::new().types().iter().filter(|kind| !kind.is_internal()) {
        let heading = format!("`{}`", kind.name());
        let section = manual.split("\n### ").find(|section| section.lines().next().unwrap().contains(&heading));
        let section = section.unwrap_or_else(|| panic!("docs/components.md has no {heading}"));
        for field in fields(kind.schema()) {
            assert!(section.contains(&format!("`{field}`")), "{heading} lacks `{field}`");
        }
    }
}
