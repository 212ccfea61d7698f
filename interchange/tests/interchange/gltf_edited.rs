//! Our own exports, after somebody has changed them in another program.

use glam::Vec3;
use maquette_assets::{AssetId, Primitive};
use maquette_interchange::Opened;
use maquette_scene::components::*;
use maquette_scene::{Scene, SceneRead};
use serde_json::{Value, json};

use crate::gltf_round_trip::level;
use crate::support::*;

/// The level, and its export as `edit` leaves that.
fn edited(edit: impl FnOnce(&mut Value)) -> (Scene, Opened) {
    let scene = level(&Folder::new());
    let mut file = gltf_json(&scene);
    file["asset"]["generator"] = "Khronos glTF Blender I/O".into();
    edit(&mut file);
    (scene, open_bytes("level.gltf", file.to_string()).unwrap())
}

fn place(file: &Value, list: &str, name: &str) -> usize {
    file[list].as_array().unwrap().iter().position(|object| object["name"] == name).unwrap()
}

fn item<'a>(file: &'a mut Value, list: &str, name: &str) -> &'a mut Value {
    let index = place(file, list, name);
    &mut file[list][index]
}

fn remove(object: &mut Value, key: &str) {
    object.as_object_mut().unwrap().remove(key).unwrap();
}

fn add_root(file: &mut Value, node: Value) {
    let index = file["nodes"].as_array().unwrap().len();
    file["nodes"].as_array_mut().unwrap().push(node);
    file["scenes"][0]["nodes"].as_array_mut().unwrap().insert(0, index.into());
}

#[test]
fn new_names_places_and_properties_win() {
    let (before, Opened { scene, .. }) = edited(|file| {
        let door = item(file, "nodes", "Door");
        door["name"] = "Gate".into();
        door["translation"] = json!([5, 0, 0]);
        door["rotation"] = json!([0, 1, 0, 0]);
        door["extras"]["hp"] = 3.into();
        remove(&mut door["extras"], "key");
    });
    let gate = named(&scene, "Gate");
    assert_eq!(scene.uuid(gate), before.uuid(named(&before, "Door")));
    assert_eq!(scene.transform(gate).position, Vec3::X * 5.0);
    assert!((scene.transform(gate).quat() * Vec3::X).abs_diff_eq(Vec3::NEG_X, 1e-5));
    assert_eq!(scene.get(gate), Some(&Properties::from_iter([("hp", 3)])));
    assert!(scene.has::<RigidBody>(gate));
}

#[test]
fn a_changed_field_of_a_light_wins_and_a_removed_camera_stays_so() {
    let (_, Opened { scene, .. }) = edited(|file| {
        for light in file["extensions"]["KHR_lights_punctual"]["lights"].as_array_mut().unwrap() {
            light["intensity"] = 7.into();
            light.as_object_mut().unwrap().remove("range");
        }
        remove(item(file, "nodes", "Sun"), "camera");
    });
    let sun = named(&scene, "Sun");
    let (light, spot) = (scene.get::<DirectionalLight>(sun).unwrap(), scene.get::<SpotLight>(sun).unwrap());
    assert_eq!((light.intensity, light.shadow_distance, spot.intensity, spot.range), (7.0, 33.0, 7.0, 20.0));
    assert!(!scene.has::<Camera>(sun));
    let lamp = scene.get::<PointLight>(named(&scene, "Fog")).unwrap();
    assert_eq!((lamp.color, lamp.intensity), (Vec3::new(1.0, 0.5, 0.25), 7.0));
}

#[test]
fn another_mesh_wins_over_a_brush_or_a_primitive() {
    let (_, Opened { scene, warnings, .. }) = edited(|file| {
        let rock = item(file, "nodes", "Rock")["mesh"].clone();
        item(file, "nodes", "Wall")["mesh"] = rock.clone();
        item(file, "nodes", "Door")["mesh"] = rock;
        remove(item(file, "nodes", "Lever"), "mesh");
    });
    assert_mentions(warnings.concat(), &["\"Wall\" is no longer a brush"]);
    let wall = named(&scene, "Wall");
    assert!(!scene.has::<Brush>(wall) && matches!(scene.get::<Collider>(wall).unwrap().shape, Shape::Mesh { .. }));
    assert_eq!(["Wall", "Door"].map(|name| mesh(&scene, name).triangle_count()), [1, 1]);
    assert!(!scene.has::<MeshRenderer>(named(&scene, "Lever")) && scene.has::<Brush>(named(&scene, "Ramp")));
}

#[test]
fn edited_materials_win_and_leave_brushes_and_primitives_what_they_were() {
    let (_, Opened { scene, .. }) = edited(|file| {
        for name in ["Gold", "Grid"] {
            item(file, "materials", name)["pbrMetallicRoughness"]["roughnessFactor"] = 0.125.into();
        }
    });
    assert_eq!(["Door", "Wall", "Ramp"].map(|name| material(&scene, name).roughness), [0.125; 3]);
    assert_eq!(scene.get::<MeshRenderer>(named(&scene, "Door")).unwrap().mesh, Primitive::Sphere.id());
    assert_ne!(scene.get::<Brush>(named(&scene, "Wall")).unwrap().faces()[0].material, AssetId::GRID_MATERIAL);
}

#[test]
fn another_material_wins_over_the_recorded_one() {
    let (_, Opened { scene, .. }) = edited(|file| {
        let mesh = item(file, "nodes", "Door")["mesh"].as_u64().unwrap() as usize;
        file["meshes"][mesh]["primitives"][0]["material"] = place(file, "materials", "Unseen").into();
    });
    assert_eq!(material(&scene, "Door").roughness, 0.25);
}

#[test]
fn a_duplicate_gets_a_new_uuid_and_a_new_node_is_a_new_entity() {
    let (before, Opened { scene, .. }) = edited(|file| {
        let mut copy = item(file, "nodes", "Door").clone();
        copy["name"] = "Door.001".into();
        add_root(file, copy);
        add_root(file, json!({"name": "New"}));
    });
    assert_eq!((scene.len(), scene.parent(named(&scene, "New"))), (before.len() + 2, None));
    assert_eq!(scene.uuid(named(&scene, "Door")), before.uuid(named(&before, "Door")));
    assert!(scene.has::<RigidBody>(named(&scene, "Door.001")));
}

#[test]
fn an_entity_stays_hidden_through_a_program_that_drops_visibility() {
    let is_active = |generator: &str| {
        let (_, Opened { scene, .. }) = edited(|file| {
            file["asset"]["generator"] = generator.into();
            remove(item(file, "nodes", "Lever"), "extensions");
        });
        scene.flags(named(&scene, "Lever")).active
    };
    assert!(!is_active("Blender") && is_active("Maquette 0.2.0"));
}

#[test]
fn a_clip_that_has_lost_its_record_stays_with_the_model_that_it_moves() {
    let (folder, mut scene) = (Folder::new(), Scene::new());
    for name in ["hero.glb", "villain.glb"] {
        import(&mut scene, &folder.put(name, Gltf::everything().glb()));
    }
    let mut file = gltf_json(&scene);
    for clip in file["animations"].as_array_mut().unwrap() {
        remove(clip, "extras");
    }
    let scene = open_bytes("level.gltf", file.to_string()).unwrap().scene;
    let clips = ["hero", "villain"].map(|name| scene.get::<Animation>(named(&scene, name)).unwrap().clips.len());
    assert_eq!(clips, [1, 1]);
}

#[test]
fn a_damaged_record_costs_only_itself() {
    let (before, Opened { scene, warnings, .. }) = edited(|file| {
        item(file, "nodes", "Door")["extras"]["maquette"]["entity"] = "(uuid: 7".into();
        file["scenes"][0]["extras"]["maquette"]["settings"] = "(version: 99)".into();
    });
    assert_mentions(warnings.concat(), &["without its UUID", "without its grid"]);
    assert_eq!(scene.len(), before.len());
    assert!(scene.has::<MeshRenderer>(named(&scene, "Door")) && scene.has::<Brush>(named(&scene, "Wall")));
}

#[test]
fn no_slip_in_a_record_stops_the_file_from_opening() {
    let file = gltf_json(&level(&Folder::new()));
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..25 {
        let mut file = file.clone();
        for node in file["nodes"].as_array_mut().unwrap() {
            let Some(Value::String(text)) = node.pointer_mut("/extras/maquette/entity") else { continue };
            let at = random.usize(..text.len());
            text.replace_range(at..=at, ["", "0", "9", "-", "\"", ")", "e"][random.usize(..7)]);
        }
        open_bytes("level.gltf", file.to_string()).unwrap();
    }
}
