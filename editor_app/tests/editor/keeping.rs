//! Keeping chosen changes from Play.

use serde_json::json;

use crate::driver::{Driver, op, write_box_model};

/// Each change as `name kind field`.
fn changes(editor: &mut Driver) -> Vec<String> {
    let describe = |change: &serde_json::Value| {
        ["name", "kind", "field"].map(|key| change[key].as_str().unwrap()).join(" ").trim().to_owned()
    };
    op!(editor, "play_changes")["changes"].as_array().unwrap().iter().map(describe).collect()
}

fn playing_a_room() -> Driver {
    let mut editor = Driver::new();
    for name in ["Crate", "Barrel", "Rubble"] {
        editor.cube(name, [0.0; 3]);
    }
    op!(editor, "create", "name": "Lamp", "kind": "point_light");
    op!(editor, "play");
    editor
}

#[test]
fn only_the_chosen_changes_stay_as_one_undo_step() {
    let mut editor = playing_a_room();
    let before = editor.text();
    op!(editor, "set", "entities": ["Lamp"], "field": "point_light.range", "value": 3);
    op!(editor, "set", "entities": ["Lamp"], "field": "point_light.intensity", "value": 7);
    op!(editor, "set", "entities": ["Crate"], "field": "position.x", "value": 2);
    op!(editor, "add_component", "entities": ["Crate"], "component": "collider");
    op!(editor, "delete", "entities": ["Rubble"]);
    editor.cube("Step", [1.0, 0.0, 0.0]);
    let expected = [
        "Crate field position",
        "Crate added_component collider",
        "Lamp field point_light.intensity",
        "Lamp field point_light.range",
        "Step created",
        "Rubble deleted",
    ];
    let mut listed = changes(&mut editor);
    listed[2..4].sort();
    assert_eq!(listed, expected);

    assert!(editor.error(json!({"op": "stop", "changes": [{"entity": "Barrel"}]})).contains("not changed"));
    let chosen =
        json!([{"field": "point_light.range"}, {"entity": "Crate", "field": "collider"}, {"entity": "Rubble"}]);
    op!(editor, "stop", "changes": chosen);
    let light = op!(editor, "get", "entity": "Lamp")["components"]["point_light"].take();
    assert_eq!((&light["range"], &light["intensity"]), (&json!(3.0), &json!(30.0)));
    let kept = op!(editor, "get", "entity": "Crate");
    assert!(kept["components"]["collider"].is_object() && kept["position"][0] == 0.0);
    assert_eq!(op!(editor, "status")["entities"], 3);
    op!(editor, "undo");
    assert_eq!(editor.text(), before);
}

#[test]
fn keeping_everything_after_random_edits_gives_the_level_that_was_played() {
    for seed in 0..40 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut editor = playing_a_room();
        for step in 0..10 {
            let listed = op!(editor, "list")["entities"].take();
            let Some(entities) = listed.as_array().filter(|entities| !entities.is_empty()) else { break };
            let [one, other] = [(); 2].map(|()| &entities[rng.usize(..entities.len())]["uuid"]);
            // Some are refused, as a cycle of parents is.
            editor.execute(match rng.u8(..11) {
                0 => json!({"op": "delete", "entities": [one]}),
                1 => json!({"op": "duplicate", "entities": [one]}),
                2 => json!({"op": "group", "entities": [one, other]}),
                3 => json!({"op": "ungroup", "entities": [one]}),
                4 | 5 => json!({"op": "reparent", "entities": [one], "parent": other}),
                6 => json!({"op": "set", "entities": [one], "field": "name", "value": format!("Thing {step}")}),
                7 => json!({"op": "set", "entities": [one], "field": "position.y", "value": rng.f32()}),
                8 => json!({"op": "remove_component", "entities": [one], "component": "mesh"}),
                9 => json!({"op": "create_material", "name": "Red", "entities": [one]}),
                _ => json!({"op": "add_component", "entities": [one], "component": "spot_light"}),
            });
        }
        let played = editor.text();
        op!(editor, "stop", "changes": [{}]);
        assert_eq!(editor.text(), played, "seed {seed}");
    }
}

#[test]
fn a_change_to_an_instance_becomes_an_override_and_a_material_keeps_its_chosen_field() {
    let folder = tempfile::tempdir().unwrap();
    let mut editor = playing_a_room();
    op!(editor, "stop");
    op!(editor, "reparent", "entities": ["Lamp"], "parent": "Crate");
    op!(editor, "make_prefab", "entity": "Crate", "path": folder.path().join("crate.scene.ron"));
    let material = op!(editor, "create_material", "name": "Paint", "entities": ["Barrel"])["material"].take();
    op!(editor, "play");
    op!(editor, "set", "entities": ["Lamp"], "field": "point_light.range", "value": 3);
    op!(editor, "set_material", "material": material, "field": "roughness", "value": 0.25);
    op!(editor, "set_material", "material": material, "field": "metallic", "value": 0.75);
    op!(editor, "stop", "changes": [{"entity": "Lamp"}, {"entity": "Paint", "field": "roughness"}]);
    assert_eq!(op!(editor, "overrides", "entity": "Crate")["overrides"][0]["field"], "point_light.range");
    let text = editor.text();
    assert!(text.contains("roughness: 0.25") && text.contains("metallic: 0.0"), "{text}");
}

#[test]
fn a_choice_that_cannot_be_kept_leaves_play_running() {
    let mut editor = Driver::new();
    op!(editor, "create", "name": "Eye", "kind": "camera");
    op!(editor, "play");
    op!(editor, "set", "entities": ["Eye"], "field": "camera.far", "value": 5000);
    op!(editor, "set", "entities": ["Eye"], "field": "camera.near", "value": 2000);
    assert!(editor.error(json!({"op": "stop", "changes": [{"field": "camera.near"}]})).contains("beyond near"));
    assert_eq!((op!(editor, "status")["mode"].take(), changes(&mut editor).len()), (json!("play"), 2));
}

#[test]
fn brushes_properties_layers_and_a_prefab_that_was_first_placed_in_play_are_kept() {
    let folder = tempfile::tempdir().unwrap();
    let model = folder.path().join("box.glb");
    write_box_model(&model, [1.0, 2.0, 3.0]);
    let mut editor = Driver::new();
    op!(editor, "brush", "name": "Wall", "min": [0, 0, 0], "max": [4, 3, 1]);
    op!(editor, "brush", "name": "Room", "min": [8, 0, 0], "max": [12, 3, 4]);
    op!(editor, "play");
    op!(editor, "move_face", "entity": "Wall", "face": 0, "distance": 0.3);
    op!(editor, "hollow", "entities": ["Room"], "thickness": 0.25);
    op!(editor, "set", "entities": ["Wall"], "field": "properties.team", "value": "red");
    op!(editor, "move_to_layer", "entities": ["Wall"], "layer": "Walls");
    let root = op!(editor, "instantiate", "path": model)["root"].take();
    let played = editor.text();
    op!(editor, "stop", "changes": [{}]);
    assert_eq!(editor.text(), played);
    assert_eq!(op!(editor, "bounds", "entity": root)["max"], json!([0.5, 1.0, 1.5]));
}
