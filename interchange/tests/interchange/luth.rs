//! Luth scenes, in and out.

use std::fs;

use glam::Vec3;
use maquette_assets::{AlphaMode, AssetId, Material, Primitive};
use maquette_interchange::{Opened, faults, write};
use maquette_scene::components::{
    Camera, Collider, DirectionalLight, MeshRenderer, Motion, PointLight, RigidBody, Shape, SpotLight,
};
use maquette_scene::{Flags, Scene, SceneRead};
use serde_json::{Value, json};

use crate::support::*;

const CUBE: &str = "fd7f6b5d-9d15-4112-9a9f-b682bf62ca40";
const PLANE: &str = "d9399440-9110-4ed9-af43-d9ea2f98fdd3";

fn read(entities: &Value) -> Opened {
    open_bytes("scene.luth", luth_text(entities)).unwrap()
}

fn written(scene: &Scene) -> Value {
    Folder::new().export_luth("out.luth", scene).0
}

/// A child before its parent, with much that we don't model.
pub fn sample() -> Value {
    json!([
        {
            "uuid": id(2), "tag": "Crate", "parent": id(1), "bone": true,
            "transform": {"position": [0, 1, 0], "rotation": [10, 20, 30], "scale": [1, 3, 1]},
            "meshRenderer": {"modelUUID": CUBE, "meshIndex": 0, "materialUUID": "b6587418-9ae9-4f0b-9b64-cefa4e84e92c"},
            "collider": {"type": "Box", "box": {"halfExtents": [1, 3, 0.7]}, "localOffset": [0, 6, 0], "localRotation": [2, 0, 0, 0]},
            "rigidBody": {"motion": "Kinematic", "mass": -1, "startActive": false, "materialUUID": id(77)},
            "wind": {}, "boneAttachment": {"targetUUID": id(1), "boneName": "手 \"R\"\n"},
        },
        {
            "uuid": id(1), "tag": "Sun", "active": false, "transform": {"scale": [2, 2, 2]},
            "directionalLight": {"intensity": 2, "shadowBias": [0.001, 0.002], "shadowing": 0},
            "camera": {"projection": 1, "nearClip": 0.5}, "pointLight": {},
        },
    ])
}

#[test]
fn entities_take_luths_defaults_and_colliders_keep_their_size_in_the_world() {
    let Opened { scene, warnings, .. } = read(&sample());
    assert_eq!(warnings, [""; 0]);
    let (sun, cube) = (named(&scene, "Sun"), named(&scene, "Crate"));
    assert_eq!((scene.parent(cube), scene.uuid(cube).to_string(), scene.flags(sun).active), (Some(sun), id(2), false));
    assert_eq!(scene.transform(cube).rotation, Vec3::new(10.0, 20.0, 30.0));
    assert_eq!(scene.get(cube), Some(&MeshRenderer::new(Primitive::Cube.id())));
    let collider = scene.get::<Collider>(cube).unwrap();
    let Shape::Box { half_extents } = collider.shape else { panic!("{collider:?}") };
    assert!(half_extents.abs_diff_eq(Vec3::new(0.5, 0.5, 0.35), 1e-6) && collider.offset.abs_diff_eq(Vec3::Y, 1e-6));
    assert_eq!(scene.get::<RigidBody>(cube).map(|body| (body.motion, body.mass)), Some((Motion::Kinematic, 0.0)));
    assert_eq!(scene.get::<DirectionalLight>(sun).map(|sun| (sun.intensity, sun.shadow_bias)), Some((2.0, 0.001)));
    assert_eq!(scene.get::<Camera>(sun).map(|camera| (camera.near, camera.far)), Some((-1.0, 1.0)));
    assert_eq!(scene.get::<PointLight>(sun).unwrap().range, 350.0);
}

#[test]
fn what_we_do_not_model_survives_our_own_file_and_edits_win_over_it() {
    let Opened { mut scene, warnings, .. } = Folder::new().through("level.scene.ron", &read(&sample()).scene);
    assert_eq!(warnings, [""; 0]);
    let (before, after) = (sample(), written(&scene));
    for pointer in [
        "/bone",
        "/wind",
        "/boneAttachment",
        "/meshRenderer/materialUUID",
        "/collider/localRotation",
        "/rigidBody/mass",
        "/rigidBody/startActive",
        "/rigidBody/materialUUID",
    ] {
        assert_eq!(after[1].pointer(pointer), before[0].pointer(pointer), "{pointer}");
    }
    for pointer in ["/directionalLight/shadowBias", "/directionalLight/shadowing", "/camera/nearClip"] {
        assert_eq!(after[0].pointer(pointer), before[1].pointer(pointer), "{pointer}");
    }

    let (sun, cube) = (named(&scene, "Sun"), named(&scene, "Crate"));
    scene.update(sun, |sun: &mut DirectionalLight| sun.shadow_bias = 0.25).unwrap();
    scene.set_transform(sun, scene.transform(sun).with_scale(Vec3::splat(4.0))).unwrap();
    scene.remove::<RigidBody>(cube);
    let after = written(&scene);
    assert_eq!(
        (&after[0]["directionalLight"]["shadowBias"], &after[0]["directionalLight"]["shadowing"]),
        (&json!(0.25), &json!(0))
    );
    assert!((after[1]["collider"]["box"]["halfExtents"][1].as_f64().unwrap() - 6.0).abs() < 1e-5);
    assert!(after[1]["rigidBody"].is_null());
}

#[test]
fn luths_plane_is_upright_and_its_old_models_are_a_hundred_times_the_size() {
    let plane = json!({"tag": "Floor", "meshRenderer": {"modelUUID": PLANE}});
    let scene = Folder::new().through("level.scene.ron", &read(&json!([plane])).scene).scene;
    assert_eq!(
        (mesh(&scene, "Floor").bounds().max, mesh(&scene, "Floor").normals[0]),
        (Vec3::new(1.0, 1.0, 0.0), Vec3::Z)
    );

    let old = json!({"tag": "Box", "meshRenderer": {"modelUUID": CUBE}, "transform": {"scale": [0.01, 0.01, 0.01]}, "collider": {"box": {"halfExtents": [0.5, 0.5, 0.5]}}});
    let scene = read(&json!([plane, old])).scene;
    assert_eq!(
        (mesh(&scene, "Floor").bounds().max, mesh(&scene, "Box").bounds().max),
        (Vec3::new(100.0, 0.0, 100.0), Vec3::splat(50.0))
    );
    assert_eq!(written(&scene)[1]["meshRenderer"]["modelUUID"], CUBE);
}

#[test]
fn models_materials_and_textures_are_found_through_their_meta_files() {
    let folder = Folder::new();
    let mut model = Gltf::triangle();
    model.json["meshes"][0]["primitives"] =
        json!([{"attributes": {"POSITION": 0}}, {"attributes": {"POSITION": 0}, "mode": 0}]);
    let material_file = json!({"uniforms": {"u_Roughness": 0.25}, "render_mode": 1, "textures": [{"type": 7, "uuid": id(12), "useTexture": true}]});
    for (number, name, bytes) in [
        (10, "models/prop.glb", model.glb()),
        (11, "materials/glow.mat", material_file.to_string().into()),
        (12, "textures/glow.png", picture([5; 4], image::ImageFormat::Png)),
    ] {
        folder.put_asset(number, &format!("game/assets/{name}"), bytes);
    }
    let renderer = json!({"modelUUID": id(10), "meshIndex": 1, "materialUUID": id(11), "isSkinned": false});
    let opened =
        open(&folder.put("game/assets/scenes/a.luth", luth_text(&json!([{"tag": "Prop", "meshRenderer": renderer}]))));
    let saved = folder.through("level.scene.ron", &opened.scene);
    fs::create_dir(folder.path("elsewhere")).unwrap();
    let copies = ["game/assets/scenes/b.luth", "elsewhere/c.luth"].map(|name| folder.through(name, &saved.scene));
    for Opened { scene, warnings, .. } in [&opened, &saved].into_iter().chain(&copies) {
        assert_eq!((warnings, faults(scene)), (&vec![], vec![]));
        assert_eq!((mesh(scene, "Prop").parts.len(), mesh(scene, "Prop").triangle_count()), (1, 0));
        let material = material(scene, "Prop");
        assert_eq!(
            (material.roughness, material.alpha_mode, material.emissive_color),
            (0.25, AlphaMode::Mask, [1.0; 3])
        );
        assert_eq!(scene.assets().texture(material.emissive_texture.unwrap().texture).unwrap().image.pixels()[0], 5);
    }
    let beside: Value = serde_json::from_slice(&fs::read(folder.path("game/assets/scenes/b.luth")).unwrap()).unwrap();
    assert_eq!(beside["entities"][0]["meshRenderer"], renderer);
    assert!(!folder.path("game/assets/scenes/b_assets").exists(), "the project's own assets are not copied");
}

#[test]
fn a_scene_of_ours_comes_back_with_its_meshes_materials_and_flags() {
    let mut model = Gltf::triangle();
    model.json["meshes"][0]["primitives"] =
        json!([{"attributes": {"POSITION": 0}}, {"attributes": {"POSITION": 0}, "mode": 3}]);
    let mut scene = model.open().scene;
    let red = AssetId::random();
    scene.assets_mut().insert(
        red,
        "../Red",
        None,
        Material { base_color: [1.0, 0.0, 0.0, 1.0], ..Material::default() },
    );
    for &primitive in Primitive::ALL {
        let entity = scene.create(primitive.name()).unwrap();
        scene.insert(entity, MeshRenderer::new(primitive.id()).with_material(red)).unwrap();
        scene.set_flags(entity, Flags::DEFAULT.with_locked(true)).unwrap();
    }
    let folder = Folder::new();
    let Opened { scene: back, warnings, .. } = folder.through("out.luth", &scene);
    assert_eq!(warnings, [""; 0]);
    for &primitive in Primitive::ALL {
        let entity = named(&back, primitive.name());
        assert_eq!(back.get(entity), Some(&MeshRenderer::new(primitive.id()).with_material(red)));
        assert!(back.flags(entity).locked);
    }
    assert_eq!(material(&back, "Cube").base_color, [1.0, 0.0, 0.0, 1.0]);
    assert_eq!((mesh(&back, "A").triangle_count(), mesh(&back, "A part 2").indices.len()), (1, 4));
    assert!(folder.path("out.luth.meta").exists());
}

#[test]
fn what_luth_tolerates_is_a_warning_and_is_written_back() {
    let entities = json!([
        {"tag": "Stray", "parent": id(9), "meshRenderer": {"modelUUID": id(8), "meshIndex": 3, "materialUUID": id(7)}},
        {"tag": "Both", "uuid": "", "rigidBody": {}, "characterController": {"mass": 80}, "transform": {"scale": [2]}},
    ]);
    let Opened { scene, warnings, .. } = read(&entities);
    assert_eq!((warnings.len(), scene.roots().count()), (4, 2));
    assert_mentions(warnings.concat(), &[&id(9), &id(8), &id(7), "character_controller"]);
    assert_eq!(scene.transform(named(&scene, "Both")).scale, Vec3::ONE);
    let after = written(&Folder::new().through("level.scene.ron", &scene).scene);
    assert_eq!(
        (&after[0]["meshRenderer"]["modelUUID"], &after[0]["meshRenderer"]["meshIndex"]),
        (&json!(id(8)), &json!(3))
    );
    assert_eq!(after[1]["characterController"], entities[1]["characterController"]);
}

#[test]
fn broken_scenes_are_refused_with_their_place_and_cause() {
    for (file, words) in [
        (luth_text(&json!([{"uuid": id(1)}, {"uuid": id(1)}])), ["entities[1]", "duplicate UUID"]),
        (luth_text(&json!([{}, {"uuid": id(1), "parent": id(1)}])), ["entities[1]", "cycle"]),
        (luth_text(&json!([{"pointLight": {"range": "far"}}])), ["entities[0] > pointLight > range", "\"far\""]),
        (luth_text(&json!([{"transform": {"position": [0, 1e39, 0]}}])), ["transform > position", "not finite"]),
        ("{\"entities\": [{\"x\": NaN}]}".into(), ["line 1", "not finite"]),
        ("{\"entities\": [{\"x\": -Infinity}]}".into(), ["line 1", "not finite"]),
        ("{\"entities\": [\n{\"x\": nan}]}".into(), ["line 2", "not finite"]),
        ("// Level 1\n{}".into(), ["line 1", "no comments"]),
        (luth_text(&json!([7])), ["entities[0]", "object"]),
        (r#"{"version": 1}"#.into(), ["line 1", "entities"]),
        ("{\"entities\": [\n{\"tag\"".into(), ["line 2", "cut short"]),
        ("LUTH\0\0".into(), ["binary", "cache"]),
    ] {
        assert_mentions(open_bytes("bad.luth", file).unwrap_err(), &[&["bad.luth"], &words[..]].concat());
    }
}

#[test]
fn keys_beside_the_entities_and_values_that_luth_clamps_survive_our_own_file() {
    let lamp = json!({"tag": "Lamp", "spotLight": {"outerCone": 120}, "directionalLight": {"splitLambda": 1.5}});
    let file = json!({"version": 2, "entities": [lamp], "sky \"box\"": {"stars": [1, 2], "name": "夜"}});
    let folder = Folder::new();
    let first = open_bytes("later.luth", file.to_string()).unwrap();
    let Opened { scene, warnings, .. } = folder.through("level.scene.ron", &first.scene);
    assert_eq!((first.warnings, warnings), (vec![], vec![]));
    assert_eq!(scene.get::<SpotLight>(named(&scene, "Lamp")).unwrap().outer_angle, 90.0);
    assert_eq!(scene.get::<DirectionalLight>(named(&scene, "Lamp")).unwrap().split_lambda, 1.0);

    write(&scene, &folder.path("out.luth")).unwrap();
    let back: Value = serde_json::from_slice(&fs::read(folder.path("out.luth")).unwrap()).unwrap();
    for pointer in ["/version", "/sky \"box\"", "/entities/0/spotLight/outerCone"] {
        assert_eq!(back.pointer(pointer), file.pointer(pointer), "{pointer}");
    }
}
