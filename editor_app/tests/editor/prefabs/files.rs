//! Instances in files: recovered, compared, merged and exported, and with prefabs that change or go.

use std::fs;

use serde_json::{Value, json};

use super::{EVERY_KIND, LEVEL, Studio, TORCH, on};
use crate::driver::{Driver, op, program, run_script};
use crate::files::kill_after;
use crate::workplace::Workplace;

#[test]
fn overrides_new_prefabs_and_applied_changes_outlive_a_kill() {
    let mut studio = Studio::new();
    let (flame, stick) = (studio.uuid("A/Flame"), studio.uuid("B/Stick"));
    studio.export_model("barrel.glb", &[("Body", "cylinder", 0.0)]);
    let edits = [
        json!({"op": "open", "path": LEVEL}),
        json!({"op": "set", "entities": [flame], "field": "point_light.range", "value": 9}),
        on("apply", "A"),
        on("delete", stick),
        json!({"op": "import", "path": "barrel.glb"}),
        json!({"op": "link_copies"}),
        json!({"op": "create", "name": "Tag", "parent": "Body"}),
        json!({"op": "make_prefab", "entity": "barrel", "path": "tagged.scene.ron"}),
    ];
    kill_after(studio.folder(), &edits);
    let recovering = [json!({"op": "open", "path": LEVEL, "recover": true}), json!({"op": "save"})];
    let (replies, _) = run_script(program(studio.folder()), &recovering);
    assert_eq!(replies[0]["recoverable"], 7, "{replies:?}");

    op!(studio.editor, "open", "path": studio.path(LEVEL));
    assert_eq!((studio.range("B"), studio.overrides("B")), (9.0, vec!["Stick deleted_child".into()]));
    assert_eq!(studio.get("barrel/Body/Tag")["instance"]["path"], json!(studio.path("tagged.scene.ron")));
}

#[test]
fn two_peoples_overrides_of_one_instance_are_listed_and_merge_in_git() {
    let mut studio = Studio::new();
    studio.git("init -b main");
    assert_eq!(studio.run(&["git-setup"]).0, 0);
    studio.git("add .gitattributes *.ron");
    studio.git("commit -m start");
    let mut commit = |branch: &str, field: &str, value: f32| {
        studio.git(&format!("checkout -b {branch} main"));
        op!(studio.editor, "reload");
        studio.set("A/Flame", field, value);
        let changes = op!(studio.editor, "compare", "commit": "HEAD")["changes"].to_string();
        assert!(changes.contains("Flame") && changes.contains(field), "{changes}");
        op!(studio.editor, "save");
        let listed = studio.git("diff");
        assert!(listed.contains("Flame") && listed.contains(field), "{listed}");
        studio.git("commit -am edit");
    };
    commit("clashing", "point_light.range", 2.0);
    commit("theirs", "point_light.intensity", 77.0);
    commit("ours", "point_light.range", 9.0);

    studio.git("merge --no-edit theirs");
    op!(studio.editor, "reload");
    assert_eq!(studio.overrides("A"), ["Flame point_light.intensity", "Flame point_light.range"]);
    assert_eq!(studio.run(&["validate", LEVEL]).0, 0);

    assert_ne!(studio.try_git("merge --no-edit clashing").0, 0);
    op!(studio.editor, "reload");
    assert_eq!(op!(studio.editor, "resolve", "side": "theirs")["remaining"], 0);
    assert_eq!((studio.range("A"), studio.overrides("A").len()), (2.0, 2));
}

#[test]
fn every_export_has_the_entities_that_instances_come_to() {
    let mut studio = Studio::new();
    studio.override_everything();
    let bounds = ["A", "B"].map(|root| op!(studio.editor, "bounds", "entity": root));
    for name in ["out.glb", "out.gltf", "out.luth"] {
        op!(studio.editor, "open", "path": studio.path(LEVEL));
        studio.override_everything();
        op!(studio.editor, "save", "path": studio.path(name));
        op!(studio.editor, "open", "path": studio.path(name));
        assert_eq!((studio.range("A"), studio.range("B")), (9.0, 5.0), "{name}");
        assert_eq!(studio.children("A/Flame"), ["Smoke"], "{name}");
        assert_eq!(
            ["A", "B"].map(|root| op!(studio.editor, "bounds", "entity": root)["max"].take()),
            bounds.clone().map(|mut it| it["max"].take()),
            "{name}"
        );
    }
}

#[test]
fn members_come_back_from_our_own_export_with_their_uuids_components_and_properties() {
    let mut studio = Studio::new();
    studio.override_everything();
    studio.set("A/Flame", "properties.fuel", 3);
    let members = |studio: &mut Studio| {
        ["A", "A/Flame", "B/Flame", "B/Stick"].map(|path| {
            let mut got = op!(studio.editor, "get", "entity": studio.uuid(path));
            ["uuid", "parent", "components", "properties"].map(|key| got[key].take())
        })
    };
    let before = members(&mut studio);
    assert_eq!(before[1][3], json!({"fuel": 3}));
    op!(studio.editor, "save", "path": studio.path("out.glb"));
    op!(studio.editor, "open", "path": studio.path("out.glb"));
    assert_eq!(members(&mut studio), before);
}

#[test]
fn instances_follow_a_model_that_is_exported_again_and_keep_what_was_done_to_them() {
    let mut studio = Studio::new();
    let door =
        studio.export_model("door.glb", &[("Leaf", "cube", 0.0), ("Knob", "sphere", 1.0), ("Sign", "plane", 2.0)]);
    op!(studio.editor, "instantiate", "path": door);
    op!(studio.editor, "create", "name": "Bell", "parent": "Knob");
    studio.set("Leaf", "scale.y", 2);
    studio.set("Sign", "active", false);

    studio.export_model("door.glb", &[("Leaf", "cube", 0.5), ("Handle", "sphere", 1.0), ("Hinge", "cone", 3.0)]);
    op!(studio.editor, "reload");
    for _ in 0..2 {
        assert_eq!(studio.children("door"), ["Leaf", "Handle", "Hinge"]);
        assert_eq!(studio.children("Handle"), ["Bell"]);
        assert_eq!(studio.editor.vector("Leaf", "position").x, 0.5);
        assert_eq!(studio.overrides("door"), ["Leaf scale", "Sign active!", "Bell added_child"]);
        assert_eq!(op!(studio.editor, "problems")["problems"][0]["entity"], studio.uuid("door"));
        studio.reopen();
    }
    assert!(studio.editor.error(on("apply", "door")).contains("variant"));

    let model = fs::read(&door).unwrap();
    let error = studio.editor.error(json!({"op": "save", "path": door, "overwrite": true}));
    assert!(error.contains("cycle (door.glb > door.glb)"), "{error}");
    assert_eq!(fs::read(&door).unwrap(), model);
}

#[test]
fn a_missing_broken_newer_or_circular_prefab_loses_nothing() {
    let mut studio = Studio::new();
    studio.override_everything();
    op!(studio.editor, "save");
    let (level, torch) = (studio.read(LEVEL), studio.read(TORCH));
    let newer = torch.replacen("version: 1", "version: 99", 1);
    for text in [None, Some("(version: 1, entities: ["), Some(&newer), Some(&level)] {
        match text {
            Some(text) => fs::write(studio.path(TORCH), text).unwrap(),
            None => fs::remove_file(studio.path(TORCH)).unwrap(),
        }
        studio.editor = Driver::new();
        let reply = op!(studio.editor, "open", "path": studio.path(LEVEL));
        assert!(reply["warnings"].to_string().contains(TORCH), "{reply}");
        assert_eq!(studio.get("A")["instance"]["missing"], Value::Bool(true));
        let problem = op!(studio.editor, "problems")["problems"][0].take();
        assert_eq!((&problem["entity"], &problem["file"]), (&studio.uuid("A"), &json!(studio.path(TORCH))));
        let (status, report) = studio.run(&["validate", LEVEL]);
        assert!(status != 0 && report.contains(TORCH), "{report}");
        op!(studio.editor, "save");
        assert_eq!(studio.read(LEVEL), level);

        fs::write(studio.path(TORCH), &torch).unwrap();
        op!(studio.editor, "reload");
        assert_eq!(studio.overrides("A"), EVERY_KIND);
        assert!(!op!(studio.editor, "problems").to_string().contains(TORCH));
    }
}

#[test]
fn a_relink_to_another_prefab_is_undone_to_the_byte_and_one_to_the_level_is_refused() {
    let mut studio = Studio::new();
    op!(studio.editor, "add_component", "entities": ["A"], "component": "collider");
    op!(studio.editor, "create", "name": "Lamp", "kind": "cube");
    op!(studio.editor, "make_prefab", "entity": "Lamp", "path": studio.path("lamp.scene.ron"));
    studio.one_step(json!({"op": "relink", "from": studio.path(TORCH), "to": studio.path("lamp.scene.ron")}));

    let request = json!({"op": "relink", "from": studio.path("lamp.scene.ron"), "to": studio.path(LEVEL)});
    assert!(studio.editor.error(request).contains("can't contain itself"));
}

#[test]
fn a_refused_cycle_changes_no_instance_of_a_file_that_has_two_ids() {
    let mut studio = Studio::new();
    op!(studio.editor, "create", "name": "Lamp", "kind": "cube");
    op!(studio.editor, "make_prefab", "entity": "Lamp", "path": studio.path("lamp.scene.ron"));
    op!(studio.editor, "relink", "from": studio.path("lamp.scene.ron"), "to": studio.path(TORCH));
    op!(studio.editor, "group", "entities": ["A"], "name": "Holder");
    let before = op!(studio.editor, "list");
    let error = studio.editor.error(json!({"op": "make_prefab", "entity": "Holder", "path": studio.path(TORCH)}));
    assert!(error.contains("cycle"), "{error}");
    assert_eq!(op!(studio.editor, "list"), before);
}

#[test]
fn an_instance_of_a_variant_whose_base_is_missing_is_a_placeholder_too() {
    let mut studio = Studio::new();
    op!(studio.editor, "make_prefab", "entity": "A", "path": studio.path("variant.scene.ron"));
    op!(studio.editor, "delete", "entities": ["B"]);
    op!(studio.editor, "save");
    fs::rename(studio.path(TORCH), studio.path("moved.scene.ron")).unwrap();
    op!(studio.editor, "open", "path": studio.path(LEVEL));
    assert_eq!(op!(studio.editor, "problems")["problems"][0]["file"], json!(studio.path(TORCH)));
    assert_ne!(studio.run(&["validate", LEVEL]).0, 0);
    // That would keep the placeholder for good.
    assert!(studio.editor.error(json!({"op": "unpack", "entities": ["A"], "all": true})).contains("missing"));

    op!(studio.editor, "relink", "from": studio.path(TORCH), "to": studio.path("moved.scene.ron"));
    assert_eq!((studio.range("A"), op!(studio.editor, "problems")["problems"].take()), (5.0, json!([])));
}

#[test]
fn what_relies_on_a_renamed_node_outlasts_a_kill_and_the_undoing_of_a_deletion() {
    let mut studio = Studio::new();
    let door = studio.export_model("door.glb", &[("Leaf", "cube", 0.0), ("Knob", "sphere", 1.0)]);
    op!(studio.editor, "instantiate", "path": door);
    op!(studio.editor, "save");
    let leaf = studio.uuid("door/Leaf");
    let edits = [
        json!({"op": "open", "path": LEVEL}),
        json!({"op": "create", "name": "Bell", "parent": "Knob"}),
        json!({"op": "add_component", "entities": ["Bell"], "component": "sensor_switch", "value": {"target": leaf}}),
    ];
    kill_after(studio.folder(), &edits);
    studio.export_model("door.glb", &[("Panel", "cube", 0.0), ("Handle", "sphere", 1.0)]);
    let recovering = [
        json!({"op": "open", "path": LEVEL, "recover": true}),
        json!({"op": "get", "entity": "Handle"}),
        json!({"op": "reparent", "entities": ["Bell"], "parent": null}),
        on("delete", "door"),
        json!({"op": "undo"}),
        json!({"op": "get", "entity": "Panel"}),
    ];
    let (replies, _) = run_script(program(studio.folder()), &recovering);
    assert_eq!(replies[1]["children"].as_array().unwrap().len(), 1, "{replies:?}");
    assert_eq!(replies[5]["uuid"], leaf);
}

#[test]
fn no_export_has_the_mesh_that_stands_in_for_a_missing_prefab() {
    let mut studio = Studio::new();
    op!(studio.editor, "create", "name": "Kid", "parent": "A");
    fs::remove_file(studio.path(TORCH)).unwrap();
    studio.reopen();
    for engine in [Value::Null, json!("godot"), json!("bevy")] {
        let reply = op!(studio.editor, "save", "path": studio.path("game.gltf"), "for": engine);
        assert!(reply["warnings"].to_string().contains("is missing, and was left out"), "{reply}");
        let written: Value = serde_json::from_str(&studio.read("game.gltf")).unwrap();
        assert_eq!(written.get("meshes"), None, "{engine}");
        assert!(written["nodes"].to_string().contains("Kid"));
    }
    op!(studio.editor, "save", "path": studio.path("game.luth"));
    assert!(!studio.read("game.luth").contains("modelUUID"));
    assert_eq!(studio.run(&["convert", LEVEL, "copy.scene.ron"]).0, 0);
    assert!(studio.read("copy.scene.ron").contains(TORCH));
}

#[test]
fn an_export_over_a_model_that_the_scene_has_copies_of_is_warned_of() {
    let mut studio = Studio::new();
    let model = studio.export_model("barrel.glb", &[("Body", "cylinder", 0.0)]);
    let warns = |reply: Value| reply["warnings"].to_string().contains("a model that the scene uses");
    op!(studio.editor, "import", "path": model);
    op!(studio.editor, "save");
    assert!(warns(op!(studio.editor, "save", "path": model)));
    assert!(!warns(op!(studio.editor, "save", "path": model, "overwrite": true)));
    assert!(studio.run(&["convert", LEVEL, "barrel.glb"]).1.contains("a model that the scene uses"));
    op!(studio.editor, "open", "path": model);
    assert!(!warns(op!(studio.editor, "save", "path": model)));
}
