//! Scenes that refer to model files, while those files move, change and go missing.

use std::fs;

use maquette_interchange::{AssetFile, Opened, Progress, faults, write};
use maquette_scene::components::{CharacterController, MeshRenderer};
use maquette_scene::{Scene, SceneRead};

use crate::support::*;

/// A saved level that places every piece of a kit.
fn level(folder: &Folder, pieces: &[(&str, f32)]) -> Opened {
    folder.through("level.scene.ron", &open(&folder.put("kit/kit.glb", kit(pieces))).scene)
}

#[test]
fn a_kit_exported_again_in_another_order_keeps_every_placement() {
    for names in [["Wall", "Door", "Roof"], ["Piece"; 3], [""; 3]] {
        let folder = Folder::new();
        let [a, b, c] = [0, 1, 2].map(|index| (names[index], index as f32 + 1.0));
        level(&folder, &[a, b, c]);
        folder.put("kit/kit.glb", kit(&[c, (names[0].trim_end_matches("all"), 9.0), a, b]));
        let opened = open(&folder.path("level.scene.ron"));
        assert_eq!((widths(&opened.scene), opened.warnings), (vec![1.0, 2.0, 3.0], vec![]), "{names:?}");
    }
}

#[test]
fn a_model_that_changes_on_disk_is_noticed_once_and_reloads_under_the_same_ids() {
    let folder = Folder::new();
    let Opened { mut scene, mut watcher, .. } =
        level(&folder, &[("Wall", 1.0), ("Door", 2.0), ("Step", 3.0), ("Step", 4.0)]);
    let ids = mesh_ids(&scene);
    assert!(watcher.changed(scene.assets()).is_empty());
    scene.assets_mut().take_changes();

    let path = folder.put("kit/kit.glb", kit(&[("Step", 3.0), ("Step", 6.0), ("Wall", 1.0)]));
    assert_eq!(watcher.changed(scene.assets()), [path.as_path()]);
    assert!(watcher.changed(scene.assets()).is_empty());
    let warnings = AssetFile::load(&path, &Progress::new()).unwrap().refresh(scene.assets_mut());
    assert_eq!((mesh_ids(&scene), widths(&scene)), (ids.clone(), vec![1.0, 0.5, 3.0, 6.0]));
    assert_mentions(warnings.concat(), &["the mesh \"Door\" is no longer", "matched by its place"]);
    let changes = scene.assets_mut().take_changes();
    assert!(changes.contains(&ids[3]) && !changes.contains(&ids[0]), "only what changed is uploaded again");
}

#[test]
fn an_image_that_appears_beside_a_model_is_noticed() {
    let folder = Folder::new();
    let path = folder.put("a.gltf", Gltf::textured("paint.png").text());
    let Opened { mut scene, mut watcher, .. } = open(&path);
    folder.put("paint.png", picture([1, 2, 3, 255], image::ImageFormat::Png));
    assert_eq!(watcher.changed(scene.assets()), [path.as_path()]);
    AssetFile::load(&path, &Progress::new()).unwrap().refresh(scene.assets_mut());
    assert!(scene.assets().texture(material(&scene, "A").base_color_texture.unwrap().texture).is_some());
}

#[test]
fn a_project_that_has_moved_opens_and_imports_to_the_same_ids() {
    let folder = Folder::new();
    let scene = open(&folder.put("old/leg.glb", Gltf::everything().glb())).scene;
    write(&scene, &folder.path("old/level.scene.ron")).unwrap();
    fs::rename(folder.path("old"), folder.path("new")).unwrap();

    let Opened { mut scene, warnings, .. } = open(&folder.path("new/level.scene.ron"));
    assert_eq!((warnings, faults(&scene)), (vec![], vec![]));
    let count = scene.assets().ids().count();
    import(&mut scene, &folder.path("new/leg.glb"));
    scene.assets_mut().collect();
    let ids = mesh_ids(&scene);
    assert_eq!((ids[1], scene.assets().ids().count()), (ids[0], count));
}

#[test]
fn models_with_one_name_in_folders_with_one_name_stay_apart() {
    let (folder, mut scene) = (Folder::new(), Scene::new());
    for (project, shade) in [("a", 10), ("b", 20)] {
        let file = Gltf::textured(&data_uri(&picture([shade; 4], image::ImageFormat::Png)));
        import(&mut scene, &folder.put(&format!("{project}/gltf/scene.glb"), file.glb()));
    }
    for scene in [&scene, &folder.through("level.scene.ron", &scene).scene] {
        let shade = |mesh| {
            let texture = *scene.assets().with_dependencies([mesh]).last().unwrap();
            scene.assets().texture(texture).unwrap().image.pixels()[0]
        };
        assert_eq!(mesh_ids(scene).into_iter().map(shade).collect::<Vec<_>>(), [10, 20]);
    }
}

#[test]
fn a_missing_model_is_one_warning_and_saves_to_the_same_bytes() {
    let folder = Folder::new();
    level(&folder, &[("Wall", 1.0), ("Door", 2.0)]);
    fs::remove_file(folder.path("kit/kit.glb")).unwrap();
    let opened = open(&folder.path("level.scene.ron"));
    assert!(matches!(&opened.warnings[..], [only] if only.contains("kit.glb")), "{:?}", opened.warnings);
    assert_eq!((widths(&opened.scene), faults(&opened.scene).len()), (vec![0.5; 2], 2));
    write(&opened.scene, &folder.path("again.scene.ron")).unwrap();
    assert_eq!(fs::read(folder.path("again.scene.ron")).unwrap(), fs::read(folder.path("level.scene.ron")).unwrap());
}

#[test]
fn faults_name_dangling_references_wrong_kinds_and_components_that_cannot_work() {
    let mut scene = Gltf::everything().open().scene;
    assert_eq!(faults(&scene), []);
    let (body, knee) = (named(&scene, "A"), scene.uuid(named(&scene, "Knee")));
    scene.destroy(named(&scene, "Knee")).unwrap();
    scene.update(body, |renderer: &mut MeshRenderer| renderer.material = Some(renderer.mesh)).unwrap();
    scene.insert(body, CharacterController::default()).unwrap();
    let found: Vec<_> = faults(&scene).into_iter().map(|fault| format!("{}: {}", fault.name, fault.message)).collect();
    let expected = [
        format!("model: animation refers to the entity {knee}, which is not in the scene"),
        format!("A: skeleton refers to the entity {knee}, which is not in the scene"),
        "A: mesh.material is a mesh, not a material".into(),
        "A: character_controller needs a capsule collider".into(),
    ];
    assert_eq!(found, expected);
}
