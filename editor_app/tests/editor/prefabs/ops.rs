//! The ops that are about prefabs.

use std::fs;
use std::sync::Arc;

use serde_json::{Value, json};

use super::{EVERY_KIND, LEVEL, Studio, TORCH, on};
use crate::driver::{assert_near, op};

#[test]
fn get_tells_roots_from_members_and_from_what_was_added() {
    let mut studio = Studio::new();
    studio.override_everything();
    let (root, path) = (studio.uuid("A"), studio.path(TORCH));
    let part = |member| json!({"root": root, "path": path, "member": member, "missing": false});
    assert_eq!(studio.get("A")["instance"], part(false));
    assert_eq!(studio.get("A/Flame")["instance"], part(true));
    assert_eq!(studio.get("Smoke")["instance"], Value::Null);
    assert!(studio.editor.error(json!({"op": "overrides", "entity": "Smoke"})).contains("Smoke"));
}

#[test]
fn an_instance_is_positioned_in_the_world() {
    let mut studio = Studio::new();
    let request =
        json!({"op": "instantiate", "path": studio.path(TORCH), "name": "C", "parent": "B", "position": [5, 0, 0]});
    assert_eq!(studio.one_step(request)["root"], studio.uuid("B/C"));
    assert_near(studio.editor.vector("C", "position"), [2.0, 0.0, 0.0]);
}

#[test]
fn an_instance_is_turned_and_scaled_in_the_world_and_otherwise_goes_with_its_parent() {
    let mut studio = Studio::new();
    let path = studio.path(TORCH);
    let editor = &mut studio.editor;
    op!(editor, "create", "name": "P", "rotation": [0, 60, 0], "scale": [2, 2, 2]);
    op!(editor, "instantiate", "path": path, "name": "Turned", "parent": "P", "rotation": [0, 10, 0]);
    assert_near(editor.vector("Turned", "rotation"), [0.0, -50.0, 0.0]);
    assert_near(editor.vector("Turned", "scale"), [1.0; 3]);
    op!(editor, "instantiate", "path": path, "name": "Scaled", "parent": "P", "scale": [1, 4, 1]);
    assert_near(editor.vector("Scaled", "rotation"), [0.0; 3]);
    assert_near(editor.vector("Scaled", "scale"), [0.5, 2.0, 0.5]);
    let sheared = op!(editor, "instantiate", "path": path, "parent": "Scaled", "rotation": [45, 0, 0]);
    assert_eq!(sheared["typed_warnings"][0]["kind"], "inexact");
}

#[test]
fn properties_and_layers_are_listed_reverted_and_applied_by_their_plain_names() {
    let mut studio = Studio::new();
    let at = |op: &str, field: &str| json!({"op": op, "entities": ["A"], "field": field});
    studio.set("A/Flame", "properties", json!({"a": 1, "b": 2, "c.d": 3}));
    assert_eq!(studio.overrides("A"), ["Flame properties"]);
    studio.one_step(at("revert", "properties.b"));
    studio.one_step(at("apply", "properties.a"));
    assert_eq!(studio.get("A/Flame")["properties"], json!({"a": 1, "c.d": 3}));
    assert_eq!(studio.get("B/Flame")["properties"], json!({"a": 1}));
    assert!(studio.editor.ok(at("revert", "properties.a"))["warnings"].to_string().contains("no such override"));
    studio.one_step(at("apply", "properties.c.d"));
    assert_eq!(studio.overrides("A"), [""; 0]);

    for field in ["properties", "_properties", "properties.a"] {
        studio.set("A/Flame", "properties.a", Value::Null);
        studio.one_step(at("revert", field));
        assert_eq!(studio.overrides("A"), [""; 0], "{field}");
    }
    op!(studio.editor, "move_to_layer", "entities": [studio.uuid("A/Flame")], "layer": "Lights");
    assert_eq!(studio.overrides("A"), ["Flame layer"]);
    studio.one_step(at("revert", "layer"));
}

#[test]
fn overrides_are_reverted_by_field_by_entity_and_all_at_once() {
    let mut studio = Studio::new();
    let (untouched, stick) = (studio.editor.text(), studio.uuid("A/Stick"));
    studio.override_everything();
    assert_eq!(studio.overrides("A"), EVERY_KIND);
    studio.one_step(json!({"op": "revert", "entities": ["A"], "field": "point_light.range"}));
    assert_eq!(studio.range("A"), 5.0);
    let misspelt = op!(studio.editor, "revert", "entities": ["A"], "field": "colider");
    assert!(misspelt["warnings"].to_string().contains("no such override"));
    studio.one_step(on("revert", stick));
    assert_eq!(studio.overrides("A"), ["Flame collider", "Smoke added_child"]);
    op!(studio.editor, "select", "entities": ["A"]);
    studio.one_step(json!({"op": "command", "name": "revert_overrides"}));
    assert_eq!(studio.editor.text(), untouched);
}

#[test]
fn applying_reaches_every_instance_and_undoing_puts_the_file_back() {
    let mut studio = Studio::new();
    studio.override_everything();
    studio.one_step(json!({"op": "apply", "entities": ["A"], "field": "point_light.range"}));
    assert_eq!((studio.range("B"), studio.overrides("A").len()), (9.0, 3));
    // The editor hears of its own writing like any other change to the file.
    op!(studio.editor, "reload");
    studio.one_step(on("apply", "A"));
    assert_eq!((studio.children("B"), studio.children("B/Flame")), (vec!["Flame".into()], vec!["Smoke".into()]));
    assert!(studio.overrides("A").is_empty());
}

#[test]
fn a_new_prefab_takes_its_entitys_place_and_is_followed_from_the_first_change() {
    let mut studio = Studio::new();
    op!(studio.editor, "create", "name": "Post", "kind": "cube", "position": [0, 0, 4]);
    op!(studio.editor, "reparent", "entities": ["A"], "parent": "Post");
    let (bounds, path) = (op!(studio.editor, "bounds", "entity": "Post"), studio.path("props/post.scene.ron"));
    let reply = studio.one_step(json!({"op": "make_prefab", "entity": "Post", "path": path}));
    assert_eq!(reply["root"], studio.get("Post/A/Flame")["instance"]["root"]);

    fs::write(&path, studio.read("props/post.scene.ron").replace("\"A\"", "\"Light\"")).unwrap();
    op!(studio.editor, "reload");
    assert_eq!(studio.children("Post"), ["Light"]);
    assert_eq!(op!(studio.editor, "bounds", "entity": "Post"), bounds);
}

#[test]
fn a_variant_follows_its_base_and_unpacks_a_level_at_a_time() {
    let mut studio = Studio::new();
    studio.set("A/Flame", "point_light.range", 9);
    op!(studio.editor, "make_prefab", "entity": "A", "path": studio.path("bright.scene.ron"));
    studio.set("B/Stick", "name", "Pole");
    op!(studio.editor, "apply", "entities": ["B"]);
    assert_eq!((studio.children("A"), studio.range("A")), (vec!["Pole".into(), "Flame".into()], 9.0));

    let entities = op!(studio.editor, "list");
    studio.one_step(on("unpack", "A"));
    assert_eq!(studio.overrides("A"), ["Flame point_light.range"]);
    op!(studio.editor, "undo");
    studio.one_step(json!({"op": "unpack", "entities": ["A"], "all": true}));
    assert_eq!((studio.get("A")["instance"].take(), op!(studio.editor, "list")), (Value::Null, entities));
}

#[test]
fn replacing_keeps_the_places_and_what_was_added() {
    let mut studio = Studio::new();
    let barrel = studio.export_model("barrel.glb", &[("Body", "cylinder", 0.0)]);
    studio.editor.cube("Block", [0.0, 0.0, 4.0]);
    op!(studio.editor, "create", "name": "Tag", "parent": "B");
    let roots = json!([studio.uuid("B"), studio.uuid("Block")]);
    assert_eq!(studio.one_step(json!({"op": "replace", "entities": ["B", "Block"], "path": barrel}))["roots"], roots);
    assert_eq!(studio.children("B"), ["Body", "Tag"]);
    assert_near(studio.editor.vector("barrel", "position"), [0.0, 0.0, 4.0]);
    assert_eq!(studio.get("barrel")["group"], true);

    studio.set("A", "name", "Torch 7");
    op!(studio.editor, "replace", "entities": ["Torch 7"], "path": barrel);
    assert_eq!(studio.children("barrel 7"), ["Body"]);
}

#[test]
fn a_placed_scene_file_keeps_its_roots_turn_and_size_and_is_linked_if_asked() {
    let mut studio = Studio::new();
    let plank = studio.path("plank.scene.ron");
    op!(studio.editor, "create", "name": "P", "kind": "cube", "position": [9, 9, 9], "rotation": [0, 0, 90], "scale": [2, 1, 1]);
    op!(studio.editor, "make_prefab", "entity": "P", "path": plank);
    for (link, x) in [(true, -2.0), (false, 1.0)] {
        let at = studio.editor.project([x, 0.0, 3.0]);
        let root =
            studio.one_step(json!({"op": "place", "path": plank, "at": at, "link": link, "yaw": 90}))["root"].take();
        assert_eq!(op!(studio.editor, "get", "entity": root)["instance"].is_object(), link);
        let bounds = op!(studio.editor, "bounds", "entity": root);
        assert_near(serde_json::from_value(bounds["min"].clone()).unwrap(), [x - 0.5, 0.0, 2.5]);
        assert_near(serde_json::from_value(bounds["max"].clone()).unwrap(), [x + 0.5, 2.0, 3.5]);
    }
}

#[test]
fn with_shift_the_place_tool_replaces_a_prop_or_the_whole_selection() {
    let mut studio = Studio::new();
    let barrel = studio.export_model("barrel.glb", &[("Body", "cylinder", 0.0)]);
    for (selected, replaced) in [(vec![], [true, false]), (vec!["A", "B"], [true, true])] {
        op!(studio.editor, "select", "entities": selected);
        let at = studio.editor.project([0.0, 0.5, 0.5]);
        let session = &mut studio.editor.editor().session;
        session.start_placing_linked(&barrel);
        session.finish_tasks().unwrap();
        op!(studio.editor, "click", "at": at, "modifiers": ["shift"]);
        op!(studio.editor, "key", "key": "Escape");
        assert_eq!(["A", "B"].map(|root| studio.children(root) == ["Body"]), replaced);
        op!(studio.editor, "undo");
        assert_eq!(op!(studio.editor, "status")["dirty"], false);
    }
}

#[test]
fn what_would_write_a_file_in_play_or_make_a_cycle_is_refused() {
    let mut studio = Studio::new();
    studio.set("A/Flame", "point_light.range", 9);
    let (torch, text) = (studio.read(TORCH), studio.editor.text());
    op!(studio.editor, "play");
    let making = json!({"op": "make_prefab", "entity": "A", "path": studio.path("new.scene.ron")});
    for request in [on("apply", "A"), making] {
        assert!(studio.editor.error(request).contains("during Play"));
    }
    op!(studio.editor, "stop");

    let level = studio.path(LEVEL);
    for (request, named) in [
        (json!({"op": "instantiate", "path": level}), LEVEL),
        (json!({"op": "place", "path": level, "at": [160, 120], "link": true}), LEVEL),
        (json!({"op": "replace", "entities": ["A"], "path": level}), LEVEL),
        (json!({"op": "make_prefab", "entity": "A", "path": studio.path(TORCH)}), TORCH),
        (json!({"op": "save", "path": studio.path(TORCH), "overwrite": true}), TORCH),
        (json!({"op": "instantiate", "path": studio.path("absent.glb")}), "absent.glb"),
    ] {
        assert!(studio.editor.error(request.clone()).contains(named), "{request}");
    }
    assert_eq!((studio.read(TORCH), studio.editor.text()), (torch, text));
    assert!(!studio.path("new.scene.ron").exists());

    op!(studio.editor, "open", "path": studio.path(TORCH));
    assert!(studio.editor.error(json!({"op": "instantiate", "path": level})).contains(TORCH));
}

#[test]
fn a_prefab_that_was_made_on_one_wall_faces_out_from_another() {
    let mut studio = Studio::new();
    let sconce = studio.path("sconce.scene.ron");
    studio.set("A", "rotation.y", 90);
    op!(studio.editor, "make_prefab", "entity": "A", "path": sconce);
    op!(studio.editor, "create", "name": "Wall", "kind": "cube", "position": [0, 0, -3], "scale": [9, 9, 1]);
    op!(studio.editor, "place", "path": sconce, "at": studio.editor.project([1.5, 2.0, -2.5]), "link": true);
    assert_near(studio.editor.vector("A 2", "rotation"), [0.0; 3]);
}

#[test]
fn placing_a_prefab_again_reads_it_only_if_it_has_changed() {
    let mut studio = Studio::new();
    let loaded = |studio: &mut Studio| {
        let scene = studio.editor.editor().session.scene();
        let prefab = scene.prefab_of(scene.instances().next().unwrap()).unwrap();
        Arc::clone(scene.assets().prefab(prefab).unwrap())
    };
    let first = loaded(&mut studio);
    op!(studio.editor, "instantiate", "path": studio.path(TORCH));
    assert!(Arc::ptr_eq(&first, &loaded(&mut studio)));

    fs::write(studio.path(TORCH), studio.read(TORCH).replace("Stick", "Handle")).unwrap();
    op!(studio.editor, "instantiate", "path": studio.path(TORCH), "name": "C");
    assert_eq!(studio.children("C"), ["Handle", "Flame"]);
}
