//! Sky images, physical lights, and the environment in other formats.

use std::fs;
use std::path::PathBuf;

use glam::Vec3;
use image::{Rgb, Rgb32FImage};
use maquette_assets::Primitive;
use maquette_interchange::{AssetFile, Opened, Progress};
use maquette_scene::components::{DirectionalLight, MeshRenderer, PointLight};
use maquette_scene::environment::{Environment, Preset};
use maquette_scene::{Place, Scene, Transform};
use serde_json::{Value, json};

use crate::support::{Folder, Gltf, assert_mentions, id, luth_text, open};

fn put_sky(folder: &Folder, name: &str, color: [f32; 3]) -> PathBuf {
    let path = folder.put(name, "");
    Rgb32FImage::from_pixel(4, 2, Rgb(color)).save(&path).unwrap();
    path
}

fn dusk(folder: &Folder) -> Scene {
    let mut scene = Scene::new();
    let sky = AssetFile::load(&put_sky(folder, "skies/dusk.hdr", [2.0, 1.0, 0.5]), &Progress::new()).unwrap();
    let mut environment = Environment::default().exposed_at(-2.0).with_preset(Preset::Sunset);
    environment.sky_image = sky.add_to(scene.assets_mut()).pop();
    scene.set_environment(environment).unwrap();
    scene
}

fn first_pixel(scene: &Scene) -> Option<Vec3> {
    Some(Vec3::from_slice(scene.assets().panorama(scene.environment().sky_image?)?.rgb()))
}

#[test]
fn the_environment_comes_back_from_each_format_with_its_image_by_a_relative_path() {
    let folder = Folder::new();
    let original = dusk(&folder);
    for name in ["level.scene.ron", "level.gltf", "level.luth"] {
        let Opened { scene, warnings, .. } = folder.through(name, &original);
        assert_eq!((scene.environment(), scene.len(), warnings), (original.environment(), 0, vec![]), "{name}");
        assert_eq!(first_pixel(&scene), Some(Vec3::new(2.0, 1.0, 0.5)));
        assert_mentions(fs::read_to_string(folder.path(name)).unwrap(), &["\"skies/dusk.hdr"]);
    }
}

#[test]
fn a_sky_that_is_gone_damaged_or_vast_is_one_warning() {
    let folder = Folder::new();
    let original = dusk(&folder);
    let sound = fs::read(folder.path("skies/dusk.hdr")).unwrap();
    let vast = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 60000 +X 60000\n";
    let cases = [(Some(&sound[..sound.len() - 9]), "damaged"), (Some(&vast[..]), "16384×8192"), (None, "dusk.hdr")];
    for (bytes, cause) in cases {
        match bytes {
            Some(bytes) => _ = folder.put("skies/dusk.hdr", bytes),
            None => fs::remove_file(folder.path("skies/dusk.hdr")).unwrap(),
        }
        for name in ["level.scene.ron", "level.glb", "level.luth"] {
            let Opened { scene, warnings, .. } = folder.through(name, &original);
            assert_eq!((warnings.len(), first_pixel(&scene)), (1, None), "{warnings:?}");
            assert_mentions(&warnings[0], &[cause]);
            assert_eq!(scene.environment(), original.environment());
        }
    }
}

#[test]
fn a_mangled_sky_is_refused_or_harmless() {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(7));
    for (name, color) in [("a.EXR", [f32::NAN, -1.0, f32::INFINITY]), ("a.hdr", [1.0; 3])] {
        let sound = fs::read(put_sky(&folder, name, color)).unwrap();
        for round in 0..100 {
            let mut bytes = sound.clone();
            if round > 0 {
                bytes[random.usize(..sound.len())] = random.u8(..);
            }
            let read = AssetFile::load(&folder.put(name, bytes), &Progress::new());
            assert!(round > 0 || read.is_ok(), "{read:?}");
            let mut scene = Scene::new();
            for id in read.map(|file| file.add_to(scene.assets_mut())).unwrap_or_default() {
                assert!(scene.assets().panorama(id).unwrap().rgb().iter().all(|it| (0.0..=65_504.0).contains(it)));
            }
        }
    }
}

/// A floor that is `side` metres across, under a lamp at 4 m.
fn lit_floor(side: f32, candela: f32) -> Vec<u8> {
    let mut file = Gltf::new();
    let corners = [[-1, 0, -1], [-1, 0, 1], [1, 0, 1], [-1, 0, -1], [1, 0, 1], [1, 0, -1]];
    let positions = Vec::from_iter(corners.as_flattened().iter().map(|&sign| sign as f32 * side / 2.0));
    let positions = file.floats("VEC3", &positions);
    file.show("Floor", json!({"attributes": {"POSITION": positions}}));
    file.json["extensions"] = json!({"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": candela}]}});
    file.add("nodes", json!({"translation": [0, 4, 0], "extensions": {"KHR_lights_punctual": {"light": 0}}}));
    file.glb()
}

#[test]
fn a_model_with_physical_lights_opens_at_their_exposure_whatever_its_size() {
    let folder = Folder::new();
    for side in [4.0, 20.0, 2000.0] {
        // There are 680 lux under it.
        let Opened { scene, warnings, .. } = open(&folder.put("lit.glb", lit_floor(side, 10_870.0)));
        let &Environment { exposure, sky_intensity, .. } = scene.environment();
        assert!((-8.0..=-6.5).contains(&exposure), "{exposure} for {side} m");
        assert!((sky_intensity * exposure.exp2() - 1.0).abs() < 1e-3);
        assert_mentions(warnings.concat(), &["lit.glb", "exposure", "sky"]);
    }
    for candela in [30.0, 300.0] {
        let Opened { scene, warnings, .. } = open(&folder.put("lit.glb", lit_floor(20.0, candela)));
        assert_eq!((*scene.environment(), warnings), (Environment::default(), vec![]));
    }
}

#[test]
fn our_own_files_open_as_they_were_however_bright() {
    let mut scene = Scene::new();
    let id = scene.create_at(Place::ROOT, "All", Transform::IDENTITY).unwrap();
    let (mut sun, mut lamp) = (DirectionalLight::default(), PointLight::default());
    (sun.intensity, lamp.intensity) = (1e5, 1e5);
    scene.insert(id, sun).unwrap();
    scene.insert(id, lamp).unwrap();
    scene.insert(id, MeshRenderer::new(Primitive::Cube.id())).unwrap();
    for name in ["level.scene.ron", "level.glb"] {
        assert_eq!(*Folder::new().through(name, &scene).scene.environment(), Environment::default());
    }
}

fn fog_of(scene: &Scene) -> Option<(Vec3, f32)> {
    scene.environment().fog.map(|fog| (fog.color, fog.density))
}

fn volumes(entities: &Value) -> Vec<&Value> {
    Vec::from_iter(entities.as_array().unwrap().iter().filter_map(|entity| entity.get("fogVolume")))
}

#[test]
fn a_luth_volume_round_the_level_is_its_fog_and_a_small_one_is_left_alone() {
    let folder = Folder::new();
    let smoke = json!({"type": "Sphere", "density": 2});
    let haze = json!({"color": [0.5, 0.25, 1], "density": 0.03, "falloffStart": 0.4});
    let entities = json!([
        {"uuid": id(1), "fogVolume": smoke},
        {"uuid": id(2), "fogVolume": haze, "transform": {"scale": [50, 5, 50]}},
    ]);
    let opened = open(&folder.put("in.luth", luth_text(&entities)));
    let mut scene = folder.through("level.scene.ron", &opened.scene).scene;
    assert_eq!(fog_of(&scene), Some((Vec3::new(0.5, 0.25, 1.0), 0.03)));
    let (written, warnings) = folder.export_luth("out.luth", &scene);
    assert_eq!((volumes(&written), warnings), (vec![&smoke, &haze], vec![]));

    let mut environment = *scene.environment();
    environment.fog.as_mut().unwrap().density = 0.5;
    scene.set_environment(environment).unwrap();
    let thick = json!({"color": [0.5, 0.25, 1], "density": 0.5, "falloffStart": 0.4});
    assert_eq!(volumes(&folder.export_luth("out.luth", &scene).0), [&smoke, &thick]);
    scene.set_environment(Environment::default()).unwrap();
    assert_eq!(volumes(&folder.export_luth("out.luth", &scene).0), [&smoke]);
}

#[test]
fn our_fog_is_a_volume_in_luth_and_follows_an_edit_made_there() {
    let folder = Folder::new();
    let scene = dusk(&folder);
    let (mut written, warnings) = folder.export_luth("out.luth", &scene);
    assert_mentions(warnings.concat(), &["environment", "fog"]);
    assert_eq!(written[0]["fogVolume"]["density"], 0.005);

    written[0]["fogVolume"]["density"] = json!(0.25);
    let back = open(&folder.put("out.luth", luth_text(&written))).scene;
    assert_eq!((back.len(), fog_of(&back)), (0, Some((fog_of(&scene).unwrap().0, 0.25))));
}
