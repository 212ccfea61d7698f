//! Scenes made in the editor, written as `.glb`.

use glam::Vec3;
use maquette_assets::{AssetId, Material, Primitive};
use maquette_interchange::{Model, Progress, write};
use maquette_scene::components::{Animation, Camera, Collider, MeshRenderer, PointLight, Projection, SpotLight};
use maquette_scene::{Flags, Place, Scene, SceneRead, Transform};
use serde_json::Value;

use crate::support::*;

fn exported_json(scene: &Scene) -> (Value, Vec<String>) {
    let folder = Folder::new();
    let warnings = write(scene, &folder.path("out.glb")).unwrap();
    let bytes = std::fs::read(folder.path("out.glb")).unwrap();
    let length = u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
    (serde_json::from_slice(&bytes[20..20 + length]).unwrap(), warnings)
}

#[test]
fn hierarchy_primitives_materials_lights_and_hiding_come_back() {
    let mut scene = Scene::new();
    let placed =
        Transform::at(Vec3::X).with_rotation(Vec3::new(10.0, 20.0, 30.0)).with_scale(Vec3::new(-1.0, 2.0, 1.0));
    let table = scene.create_at(Place::ROOT, "Tisch \"桌\"", placed).unwrap();
    let lamp = scene.create_at(Place::under(table), "Lamp", Transform::at(Vec3::Y)).unwrap();
    let gold = AssetId::random();
    scene.assets_mut().insert(
        gold,
        "Gold",
        None,
        Material { metallic: 1.0, emissive_color: [4.0, 2.0, 0.0], ..Material::default() },
    );
    scene.insert(lamp, MeshRenderer::new(Primitive::Torus.id()).with_material(gold)).unwrap();
    scene.insert(lamp, PointLight::default()).unwrap();
    scene.insert(lamp, SpotLight::default()).unwrap();
    let mut camera = Camera::default();
    (camera.projection, camera.aspect) = (Projection::Orthographic, Some(2.0));
    scene.insert(table, camera).unwrap();
    scene.set_flags(table, Flags::DEFAULT.with_active(false)).unwrap();
    scene.propagate();

    let back = Folder::new().through("out.glb", &scene).scene;
    let (table_back, lamp_back) = (named(&back, "Tisch \"桌\""), named(&back, "Lamp"));
    assert!(back.world(lamp_back).abs_diff_eq(scene.world(lamp), 1e-5) && !back.flags(table_back).active);
    assert_eq!(mesh(&back, "Lamp").triangle_count(), mesh(&scene, "Lamp").triangle_count());
    let material = material(&back, "Lamp");
    assert_eq!((material.metallic, material.emissive_color, material.emissive_strength), (1.0, [1.0, 0.5, 0.0], 4.0));
    assert_eq!((back.get(table_back), back.get(lamp_back)), (Some(&camera), Some(&PointLight::default())));
    assert_eq!((back.get(lamp_back), back.len()), (Some(&SpotLight::default()), 2));
}

#[test]
fn copies_of_a_model_share_their_data_and_keep_their_own_joints_and_clips() {
    let folder = Folder::new();
    let model = Model::load(&folder.put("leg.glb", Gltf::everything().glb()), &Progress::new()).unwrap();
    let mut scene = Scene::new();
    let mut add_copy = || {
        let entities = model.instantiate(scene.assets_mut());
        let root = scene.restore(&entities).unwrap()[0];
        assert!(scene.has::<Animation>(root));
        exported_json(&scene).0
    };
    let (one, two) = (add_copy(), add_copy());
    assert_eq!(one["buffers"], two["buffers"]);
    assert_eq!([&two["skins"][0]["joints"], &two["skins"][1]["joints"]].map(Value::to_string), ["[2,3]", "[6,7]"]);
    assert_eq!(two["animations"][1]["channels"][0]["target"]["node"], 7);
}

#[test]
fn what_gltf_cannot_hold_is_left_out_with_a_warning() {
    let mut scene = Gltf::everything().open().scene;
    scene.destroy(named(&scene, "Knee")).unwrap();
    let ghost = scene.create("Ghost").unwrap();
    scene.insert(ghost, MeshRenderer::new(AssetId::random())).unwrap();
    scene.insert(ghost, Collider::default()).unwrap();
    let (json, warnings) = exported_json(&scene);
    assert_eq!(warnings.len(), 2);
    assert_mentions(warnings.concat(), &["is missing", "\"A\" is written unskinned"]);
    assert!(json["skins"].is_null() && json["meshes"][0]["primitives"][0]["attributes"]["JOINTS_0"].is_null());
    assert_eq!(json["animations"][0]["channels"].as_array().unwrap().len(), 1);
}

#[test]
fn an_empty_scene_has_no_empty_lists_and_other_extensions_are_refused() {
    let (json, _) = exported_json(&Scene::new());
    assert_eq!(json.as_object().unwrap().keys().collect::<Vec<_>>(), ["asset", "scene", "scenes"]);
    assert_mentions(write(&Scene::new(), &Folder::new().path("a.fbx")).unwrap_err(), &["a.fbx", ".glb"]);
}
