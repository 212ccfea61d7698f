//! Scenes that use FBX and OBJ files: saved, linked, reloaded, exported, and Luth's.

use std::collections::BTreeSet;

use maquette_assets::Asset;
use maquette_interchange::{AssetFile, FileRequest, Formats, Opened, Progress, faults};
use maquette_scene::components::{Animation, Skeleton};
use maquette_scene::{Place, Scene, SceneRead, Transform};
use serde_json::json;

use crate::fbx_files::*;
use crate::support::*;

/// The fixture has a copy and an instance of each model. It is never to be changed, nor are they.
#[test]
fn a_saved_scene_finds_its_assets_and_nodes_by_the_same_names_for_ever() {
    let folder = Folder::with_wood();
    folder.put("workshop.fbx", WORKSHOP);
    folder.put("shed.obj", SHED);
    let Opened { scene, warnings, .. } =
        open(&folder.put("a.scene.ron", include_bytes!("fixtures/workshop.scene.ron")));
    assert_eq!((warnings, faults(&scene), scene.assets().missing().count()), (vec![], vec![], 0));
    // The instances' overrides.
    let locked = scene.entities().filter(|&id| scene.flags(id).locked).map(|id| scene.name(id));
    assert_eq!(Vec::from_iter(locked), ["Spare", "Door", "Back"]);

    let assets = scene.assets();
    let items = BTreeSet::from_iter(assets.ids().filter_map(|id| Some(assets.source(id)?.item.as_str())));
    for item in ["material/Wood", "material/Planks", "texture/Wood.PNG", "texture/wood.png", "skin/Arm", "clip/Wave"] {
        assert!(items.contains(item), "{items:?} lacks {item}");
    }
}

#[test]
fn an_instance_follows_its_model_and_the_files_that_that_names() {
    let (folder, mut scene) = (Folder::with_wood(), Scene::new());
    for path in [folder.put("workshop.fbx", WORKSHOP), folder.put("shed.obj", SHED)] {
        let (prefab, _) = Formats::new().load_prefab(&mut scene, &path, &Progress::new()).unwrap();
        scene.instantiate(prefab.id(), Place::ROOT, Transform::IDENTITY).unwrap();
    }
    let mut level = folder.through("level.scene.ron", &scene);
    let follow = |Opened { scene, watcher, .. }: &mut Opened| {
        let request = FileRequest::again(scene, watcher.changed(scene.assets()));
        assert_eq!(Formats::new().load_files(&request, &Progress::new()).unwrap().put_into(scene, watcher), []);
    };

    folder.put_workshop("300.0, 0.0, 0.0", "1200.0, 0.0, 0.0");
    folder.put("shed.mtl", SHED_MATERIALS.replace("Ns 250", "Ns 1000"));
    follow(&mut level);
    assert_eq!(level.scene.transform(named(&level.scene, "Twin")).position.x, 12.0);
    assert_eq!(material(&level.scene, "Front").roughness, 0.0);

    folder.put("maps/wood.png", picture([7, 7, 7, 255], image::ImageFormat::Bmp));
    follow(&mut level);
    for name in ["Wall", "Front"] {
        let texture = material(&level.scene, name).base_color_texture.unwrap().texture;
        assert_eq!(level.scene.assets().texture(texture).unwrap().image.pixels()[..4], [7, 7, 7, 255]);
    }
}

#[test]
fn tga_and_bmp_images_are_textures() {
    for (name, format) in [("a.TGA", image::ImageFormat::Tga), ("a.bmp", image::ImageFormat::Bmp)] {
        let file = AssetFile::load(&Folder::new().put(name, picture(WOOD, format)), &Progress::new()).unwrap();
        let mut scene = Scene::new();
        let id = file.add_to(scene.assets_mut())[0];
        assert!(matches!(scene.assets().get(id), Some(Asset::Texture(texture)) if texture.image.pixels()[..4] == WOOD));
    }
}

#[test]
fn a_model_keeps_its_rig_through_gltf() {
    let folder = Folder::with_wood();
    let before = open(&folder.put("workshop.fbx", WORKSHOP)).scene;
    let after = folder.through("out.glb", &before).scene;
    assert_eq!(mesh(&after, "Arm").morph_targets[0].positions, mesh(&before, "Arm").morph_targets[0].positions);
    assert_eq!(after.get::<Skeleton>(named(&after, "Arm")).unwrap().joints.len(), 2);
}

#[test]
fn a_luth_scene_draws_and_animates_them() {
    let folder = Folder::new();
    folder.put_asset(1, "assets/workshop.fbx", WORKSHOP);
    folder.put_asset(2, "assets/shed.obj", SHED);
    let entities = json!([
        {"uuid": id(10), "tag": "Robot", "animation": {"modelUUID": id(1), "animationIndex": 0}},
        {"uuid": id(11), "tag": "Arm", "parent": id(10), "meshRenderer": {"modelUUID": id(1), "meshIndex": 3, "isSkinned": true}},
        {"uuid": id(12), "tag": "Gable", "meshRenderer": {"modelUUID": id(2), "meshIndex": 1}},
    ]);
    let opened = open(&folder.put("assets/a.luth", luth_text(&entities)));
    let resized = Vec::from_iter(opened.warnings.iter().filter(|it| it.contains("of their size in Luth")));
    assert!(matches!(resized[..], [it] if it.contains("workshop.fbx") && it.contains("0.01")), "{resized:?}");
    let saved = folder.through("assets/a.scene.ron", &opened.scene);
    for Opened { scene, .. } in [&opened, &saved] {
        assert_eq!(
            (mesh(scene, "Gable").triangle_count(), mesh(scene, "Arm").joint_count(), faults(scene)),
            (1, 2, vec![])
        );
        assert!(scene.has::<Skeleton>(named(scene, "Arm")));
        assert_eq!(
            scene.assets().name(scene.get::<Animation>(named(scene, "Robot")).unwrap().clip.unwrap()),
            Some("Wave")
        );
    }
    let (written, _) = folder.export_luth("assets/b.luth", &saved.scene);
    assert_eq!(written[1]["meshRenderer"]["modelUUID"], id(1));
}
