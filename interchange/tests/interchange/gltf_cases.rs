//! What glTF files hold that is easily lost or misread.

use glam::{EulerRot, Quat, Vec3};
use maquette_interchange::{Opened, Progress};
use maquette_scene::components::{Camera, PointLight, Properties, Skeleton};
use maquette_scene::{Scene, SceneRead};
use serde_json::{Value, json};

use crate::support::*;

fn annotated() -> Gltf {
    let mut file = Gltf::everything();
    file.json["asset"]["copyright"] = "© 2026 Åsa\nCC BY".into();
    file.json["asset"]["extras"] = json!({"author": "Åsa"});
    file.json["extras"] = json!({"tool": 3});
    file.json["scenes"][0]["extras"] = json!({"gravity": -9.5});
    file.json["nodes"][0]["extras"] = json!({"health": 50, "loot": ["gem", null], "door": {"open": true}});
    file.json["meshes"][0]["extras"]["lod"] = 2.into();
    file.json["materials"][0]["extras"] = json!({"footstep": "wood"});
    file.json["animations"][0]["extras"] = json!({"events": [0.5]});
    file
}

/// An object's `extras` without our record.
fn extras(object: &Value) -> Value {
    let mut extras = object["extras"].clone();
    extras.as_object_mut().unwrap().remove("maquette");
    extras
}

fn properties(scene: &Scene, name: &str) -> Value {
    serde_json::to_value(scene.get::<Properties>(named(scene, name))).unwrap()
}

#[test]
fn extras_and_the_copyright_last_through_a_scene_file_and_any_number_of_exports() {
    let (folder, file) = (Folder::new(), annotated());
    let mut opened = open(&folder.put("hero.glb", file.glb()));
    for round in 0..3 {
        assert_eq!(opened.warnings, [""; 0]);
        assert_eq!(properties(&opened.scene, "A"), file.json["nodes"][0]["extras"]);
        let saved = folder.through(&format!("{round}.scene.ron"), &opened.scene).scene;
        let out = gltf_json(&saved);
        assert_eq!(extras(&out["nodes"][1]), file.json["nodes"][0]["extras"]);
        for list in ["scenes", "meshes", "materials", "animations"] {
            assert_eq!(extras(&out[list][0]), file.json[list][0]["extras"], "{list}");
        }
        for place in ["/asset/copyright", "/asset/extras", "/extras"] {
            assert_eq!(out.pointer(place), file.json.pointer(place));
        }
        opened = folder.through(&format!("{round}.glb"), &saved);
    }
}

#[test]
fn an_imported_model_brings_its_credit_and_has_its_scenes_extras_on_its_root() {
    let (folder, mut scene, mut other) = (Folder::new(), Scene::new(), Gltf::triangle());
    other.json["asset"]["copyright"] = "Bo".into();
    let paths = [folder.put("hero.glb", annotated().glb()), folder.put("rock.glb", other.glb())];
    for path in paths.iter().chain(&paths) {
        import(&mut scene, path);
    }
    assert_eq!(properties(&scene, "hero"), json!({"author": "Åsa", "tool": 3, "gravity": -9.5}));
    let out = gltf_json(&folder.through("level.scene.ron", &scene).scene);
    let mut lines = Vec::from_iter(out["asset"]["copyright"].as_str().unwrap().lines());
    lines.sort_unstable();
    assert_eq!(lines, ["Bo", "CC BY", "© 2026 Åsa"]);
}

#[test]
fn a_reloaded_model_gives_its_new_extras() {
    let (folder, mut file) = (Folder::new(), annotated());
    let path = folder.put("hero.glb", file.glb());
    let mut scene = open(&path).scene;
    file.json["materials"][0]["extras"] = json!({"footstep": "stone"});
    folder.put("hero.glb", file.glb());
    maquette_interchange::AssetFile::load(&path, &Progress::new()).unwrap().refresh(scene.assets_mut());
    assert_eq!(extras(&gltf_json(&scene)["materials"][0]), json!({"footstep": "stone"}));
}

#[test]
fn extras_that_are_no_plain_properties_are_kept_or_named() {
    let mut file = Gltf::everything();
    let deep = (0..20).fold(json!(0), |inner, _| json!([inner]));
    file.json["nodes"][0]["extras"] = json!({"two\nlines": 1, "deep": deep, "maquette": "mine"});
    file.json["nodes"][1]["extras"] = json!([1, 2]);
    file.json["extensions"]["KHR_lights_punctual"]["lights"][0]["extras"] = json!({"flicker": 2});
    let Opened { scene, warnings, .. } = file.open();
    assert_mentions(warnings.concat(), &["renamed", "\"deep\""]);
    for scene in [&scene, &Folder::new().through("out.glb", &scene).scene] {
        assert_eq!(properties(scene, "A"), json!({"two lines": 1, "maquette": "mine"}));
        assert_eq!(properties(scene, "Hip"), json!({"extras": [1, 2]}));
        assert_eq!(properties(scene, "Knee"), json!({"flicker": 2}));
    }
}

#[test]
fn each_attribute_that_is_left_out_is_named() {
    let mut file = Gltf::triangle();
    for name in ["COLOR_0", "COLOR_1", "TEXCOORD_2", "_HEAT"] {
        file.primitive()["attributes"][name] = 0.into();
    }
    file.primitive()["targets"] = json!([{"POSITION": 0, "COLOR_0": 0}]);
    let warnings = file.open().warnings;
    assert_eq!(warnings.len(), 4);
    assert_mentions(warnings.concat(), &["attribute COLOR_1", "TEXCOORD_2", "_HEAT", "morphing of COLOR_0"]);
}

#[test]
fn opening_and_exporting_again_gives_the_same_nodes() {
    let folder = Folder::new();
    let mut scene = Gltf::everything().open().scene;
    let first = gltf_json(&scene);
    for round in 0..3 {
        scene = folder.through(&format!("{round}.glb"), &scene).scene;
        assert_eq!(gltf_json(&scene), first);
    }
}

#[test]
fn the_scale_of_a_skinned_meshs_node_does_not_flatten_it() {
    let nodes = [
        json!([{"name": "A", "mesh": 0, "skin": 0, "scale": [0, 0, 0]}, {"children": [2]}, {}, {"children": [0]}]),
        json!([{"name": "A", "mesh": 0, "skin": 0}, {"children": [2]}, {}, {"children": [0], "scale": [1, 0, 1]}]),
    ];
    for nodes in nodes {
        let mut file = Gltf::everything();
        file.json["nodes"] = nodes;
        file.json["scenes"][0]["nodes"] = json!([1, 3]);
        let scene = file.open().scene;
        let skinned = Vec::from_iter(scene.entities().filter(|&id| scene.has::<Skeleton>(id)));
        assert_eq!((skinned.len(), scene.world(skinned[0]).matrix3.determinant()), (1, 1.0));
    }
}

#[test]
fn the_scale_of_a_cameras_node_does_not_turn_it_round() {
    let mut file = Gltf::new();
    file.add("cameras", json!({"type": "perspective", "perspective": {"yfov": 1.0, "znear": 0.5}}));
    file.json["nodes"] = json!([
        {"name": "Alone", "camera": 0, "scale": [1, 1, -1]},
        {"camera": 0, "scale": [1, -2, -2], "children": [2]},
        {"name": "Child", "translation": [0, 0, 1]},
    ]);
    let scene = open_bytes("a.gltf", file.json.to_string()).unwrap().scene;
    let cameras = Vec::from_iter(scene.entities().filter(|&id| scene.has::<Camera>(id)));
    assert_eq!((cameras.len(), cameras[0]), (2, named(&scene, "Alone")));
    for world in cameras.into_iter().map(|id| scene.world(id)) {
        assert_eq!(
            [Vec3::NEG_Z, Vec3::Y].map(|axis| world.transform_vector3(axis).normalize()),
            [Vec3::NEG_Z, Vec3::Y]
        );
    }
    assert_eq!(scene.world(named(&scene, "Child")).translation.z, -2.0);
}

#[test]
fn mirrors_above_a_camera_do_not_turn_it_either() {
    let (outer, inner) = (Quat::from_rotation_y(0.7), Quat::from_euler(EulerRot::YXZ, 1.1, -0.4, 0.2));
    for scale in [[-1, 1, 1], [1, -1, 1], [2, 2, -2], [-1, -1, 1]] {
        let mut file = Gltf::new();
        file.add("cameras", json!({"type": "perspective", "perspective": {"yfov": 1.0, "znear": 0.5}}));
        file.json["nodes"] = json!([
            {"rotation": outer.to_array(), "scale": scale, "children": [1]},
            {"children": [2]},
            {"camera": 0, "rotation": inner.to_array()},
        ]);
        let opened = open_bytes("a.gltf", file.json.to_string()).unwrap().scene;
        let reopened = Folder::new().through("b.glb", &opened).scene;
        for scene in [opened, reopened] {
            let world = scene.world(scene.entities().find(|&id| scene.has::<Camera>(id)).unwrap());
            for axis in [Vec3::NEG_Z, Vec3::Y] {
                assert!(world.transform_vector3(axis).normalize().abs_diff_eq(outer * inner * axis, 1e-4), "{scale:?}");
            }
        }
    }
}

#[test]
fn a_light_with_no_range_and_a_camera_with_no_far_plane_are_written_so() {
    let (folder, mut file) = (Folder::new(), Gltf::everything());
    file.json["extensions"]["KHR_lights_punctual"]["lights"][0] = json!({"type": "point", "intensity": 54.3});
    let mut scene = folder.through("level.scene.ron", &open(&folder.put("a.glb", file.glb())).scene).scene;
    let range = |scene: &Scene| gltf_json(scene)["extensions"]["KHR_lights_punctual"]["lights"][0]["range"].clone();
    assert_eq!((range(&scene), gltf_json(&scene)["cameras"][0]["perspective"].get("zfar")), (Value::Null, None));
    scene.update::<PointLight>(named(&scene, "Knee"), |light| light.range = 8.0).unwrap();
    assert_eq!(range(&scene), 8.0);
}

#[test]
fn the_last_value_of_a_repeated_key_counts() {
    let text = r#"{"asset": {"version": "1.0", "version": "2.0"}, "nodes": [],
        "nodes": [{"name": "First", "name": "Last", "extras": {"a": 1, "a": 2}}]}"#;
    assert_eq!(properties(&open_bytes("a.gltf", text).unwrap().scene, "Last"), json!({"a": 2}));
    assert_mentions(open_bytes("a.gltf", text.replace("\"Last\"", "7")).unwrap_err(), &["a.gltf", "expected a string"]);
}
