//! What an engine's importer passes over is named in a warning, and is there as data for the game to apply.

use maquette_assets::{AssetId, Material, Primitive};
use maquette_interchange::{Engine, ExportOptions, Formats, Progress};
use maquette_scene::components::{Animation, Camera, Layer, MeshRenderer, Morph, PointLight};
use maquette_scene::{Scene, SceneRead};
use serde_json::{Value, json};

use crate::support::*;

/// The `components` in the extras of each node that has any, and the warnings.
fn export(scene: &mut Scene, engine: Engine) -> (Vec<Value>, String) {
    let folder = Folder::new();
    let mut options = ExportOptions::default();
    options.engine = Some(engine);
    scene.propagate();
    let warnings = Formats::new().export(scene, &folder.path("a.gltf"), &options, &Progress::new()).unwrap();
    let file: Value = serde_json::from_slice(&std::fs::read(folder.path("a.gltf")).unwrap()).unwrap();
    let nodes = file["nodes"].as_array().unwrap().iter();
    (nodes.filter_map(|node| node["extras"].get("components").cloned()).collect(), format!("{warnings:?}"))
}

#[test]
fn a_playing_clip_morph_weights_a_layer_and_a_fixed_aspect_are_not_lost_in_silence() {
    let mut scene = Gltf::everything().open().scene;
    let player = scene.entities().find(|&id| scene.has::<Animation>(id)).unwrap();
    let face = scene.entities().find(|&id| scene.has::<Morph>(id)).unwrap();
    let camera = scene.entities().find(|&id| scene.has::<Camera>(id)).unwrap();
    scene.update::<Animation>(player, |animation| animation.playing = true).unwrap();
    scene.update::<Morph>(face, |morph| morph.weights = vec![0.125]).unwrap();
    scene.update::<Camera>(camera, |camera| camera.aspect = Some(2.0)).unwrap();
    scene.insert(player, Layer::new("Cast")).unwrap();
    let clip = scene.assets().name(scene.get::<Animation>(player).unwrap().clip.unwrap()).unwrap().to_owned();

    for &engine in Engine::ALL {
        let (data, warnings) = export(&mut scene, engine);
        assert_mentions(warnings, &["starts no clip", "morph weights", "aspect"]);
        let animation = json!({"clip": clip, "looping": true, "speed": 1.0});
        assert_eq!(data[0], json!({"_layer": {"name": "Cast"}, "animation": animation}));
        assert_eq!(data[1]["morph"]["weights"][0], 0.125);
    }
}

#[test]
fn a_lamps_shadows_and_the_features_of_materials_that_an_engine_lacks_are_named() {
    let mut scene = Scene::new();
    let (lamp, id) = (scene.create("Lamp").unwrap(), AssetId::random());
    let coated = Material { clearcoat: 1.0, transmission: 0.5, sheen_color: [0.5; 3], ..Material::default() };
    scene.assets_mut().insert(id, "Shade", None, coated);
    let mut shade = MeshRenderer::new(Primitive::Cone.id());
    shade.material = Some(id);
    scene.insert(lamp, shade).unwrap();
    let mut light = PointLight::default();
    light.cast_shadows = true;
    scene.insert(lamp, light).unwrap();

    let [bevy, godot] = [Engine::Bevy, Engine::Godot].map(|engine| export(&mut scene, engine).1);
    assert_mentions(&godot, &["casts shadows", "sheen", "clear coat", "transmission", "Shade"]);
    assert_mentions(&bevy, &["casts shadows", "sheen"]);
    assert!(!bevy.contains("clear coat") && !bevy.contains("transmission") && !godot.contains("texture"));
}

#[test]
fn the_parts_of_the_environment_that_are_set_are_named() {
    let mut scene = Scene::new();
    scene.create("Empty").unwrap();
    assert_eq!(export(&mut scene, Engine::Godot).1, "[]");
    let mut environment = *scene.environment();
    environment.exposure = -2.0;
    environment.sky_intensity = 3.0;
    scene.set_environment(environment).unwrap();
    assert_mentions(export(&mut scene, Engine::Godot).1, &["set up the exposure, sky\""]);
}
