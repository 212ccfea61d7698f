//! Two files are never one asset, and one file is the same asset in every clone and by every path.

use std::path::Path;

use maquette_assets::{AssetId, Assets, Source};
use maquette_interchange::{AssetFile, Formats, Progress};
use maquette_scene::components::Foreign;
use maquette_scene::file::Document;
use maquette_scene::{Registry, Scene, SceneRead};

use crate::support::*;

fn body(width: f32) -> Vec<u8> {
    kit(&[("Body", width)])
}

/// The id that the file's mesh takes in a scene that has not seen it.
fn fresh_id(path: &Path) -> AssetId {
    let mut scene = Scene::new();
    import(&mut scene, path);
    mesh_ids(&scene)[0]
}

/// Adds clipboard text as pasting does, and loads what is then missing.
fn paste(scene: &mut Scene, text: &str) {
    let (document, _) = Document::parse(text, Path::new("clipboard"), &Registry::new(), &Progress::new()).unwrap();
    let Document { mut entities, assets, .. } = document;
    entities.renew_uuids();
    assets.adopt(scene.assets_mut(), &mut entities);
    scene.restore(&entities).unwrap();
    for file in Formats::new().load_all_assets(&scene.assets().missing_files(), &Progress::new()) {
        file.unwrap().refresh(scene.assets_mut());
    }
}

/// A scene of one entity that draws the body in a file under this id, and names it in an unknown component too.
fn level(id: AssetId, model: &Path) -> String {
    let (path, entity) = (model.to_str().unwrap(), crate::support::id(1));
    format!(
        r#"(version: 1, assets: {{"{id}": (path: {path:?}, item: "mesh/Body")}},
            entities: [(uuid: "{entity}", mesh: (mesh: "{id}"), wreck: (mesh: "{id}"))])"#
    )
}

/// The id that release 0.1.0 gave the body in a file.
fn id_by_names(model: &Path) -> AssetId {
    Assets::new().id_for(&Source::new(model, "mesh/Body"))
}

#[test]
fn in_a_repository_an_id_follows_from_the_path_alone() {
    let folder = Folder::new();
    let [ours, theirs] = [("ann", 1.0), ("bo/work", 2.0)].map(|(clone, width)| {
        folder.put(&format!("{clone}/.git/HEAD"), "");
        ["tree/export/model.glb", "rock/export/model.glb", "model.glb"]
            .map(|name| fresh_id(&folder.put(&format!("{clone}/{name}"), body(width))))
    });
    assert_eq!(ours, theirs);
    assert!(ours[0] != ours[1] && ours[1] != ours[2]);
    assert_eq!(
        ours[0].to_string(),
        "6115190d-b678-5075-b9ed-e22bfcf55d77",
        "teammates on different releases must agree too"
    );
}

#[test]
fn outside_any_repository_copies_agree_and_namesakes_differ() {
    let folder = Folder::new();
    let [ours, theirs] = ["game", "game (copy)"].map(|copy| {
        [("tree/export/model.glb", 1.0), ("rock/export/model.glb", 2.0), ("model.glb", 3.0)]
            .map(|(name, width)| fresh_id(&folder.put(&format!("{copy}/{name}"), body(width))))
    });
    assert_eq!(ours, theirs);
    assert_ne!(ours[0], ours[1]);

    // Where nothing tells two files apart, a scene that has both still does.
    let mut scene = Scene::new();
    ["game", "game (copy)"].iter().for_each(|copy| import(&mut scene, &folder.path(&format!("{copy}/model.glb"))));
    assert_ne!(mesh_ids(&scene)[0], mesh_ids(&scene)[1]);
}

#[test]
fn a_saved_scene_keeps_its_id_for_a_file_that_is_imported_again() {
    let folder = Folder::new();
    folder.put(".git/HEAD", "");
    let tree = folder.put("tree/export/model.glb", body(1.0));
    let stored = id_by_names(&tree);
    assert_eq!(stored.to_string(), "190a3ca5-d62b-5735-9d61-599967649d64");
    let mut scene = open(&folder.put("level.scene.ron", level(stored, &tree))).scene;
    import(&mut scene, &tree);
    import(&mut scene, &folder.put("rock/export/model.glb", body(2.0)));
    assert_eq!((&mesh_ids(&scene)[..2], widths(&scene)), (&[stored; 2][..], vec![1.0, 1.0, 2.0]));
}

#[test]
fn pasting_from_a_scene_that_uses_our_id_for_another_file_keeps_both_models() {
    for marker in [".git/HEAD", "README"] {
        let folder = Folder::new();
        folder.put(marker, "");
        let (tree, rock) =
            (folder.put("tree/export/model.glb", body(1.0)), folder.put("rock/export/model.glb", body(2.0)));
        let shared = id_by_names(&tree);
        assert_eq!(shared, id_by_names(&rock));
        let mut scene = open(&folder.put("level.scene.ron", level(shared, &tree))).scene;
        paste(&mut scene, &level(shared, &rock));
        assert_eq!(widths(&scene), [1.0, 2.0]);

        let (pasted, rock_id) = (scene.roots().last().unwrap(), mesh_ids(&scene)[1]);
        assert_mentions(&scene.get::<Foreign>(pasted).unwrap().entries[0].1, &[&rock_id.to_string()]);
        assert_eq!(rock_id == fresh_id(&rock), marker == ".git/HEAD");
    }
}

#[cfg(unix)]
#[test]
fn a_file_is_one_asset_through_any_link() {
    let folder = Folder::new();
    folder.put("game/.git/HEAD", "");
    let real = folder.put("game/kit/wall.glb", body(1.0));
    folder.link("game/pieces", "game/kit");
    let ways =
        [real, folder.link("desk/latest.glb", "game/kit/wall.glb"), folder.path("game/pieces/../pieces/wall.glb")];
    for first in &ways {
        let mut scene = Scene::new();
        import(&mut scene, first);
        for way in &ways {
            import(&mut scene, way);
            paste(&mut scene, &level(AssetId::random(), way));
        }
        assert_eq!((mesh_ids(&scene), widths(&scene)), (vec![fresh_id(&ways[0]); 7], vec![1.0; 7]));
    }
}

#[cfg(unix)]
#[test]
fn an_image_is_one_texture_under_any_name() {
    let (folder, mut assets) = (Folder::new(), Assets::new());
    let real = folder.put("paint.png", picture([7; 4], image::ImageFormat::Png));
    let ways = [folder.link("latest.png", "paint.png"), real];
    let [first, second] = ways.map(|path| AssetFile::load(&path, &Progress::new()).unwrap().add_to(&mut assets));
    assert_eq!((first, assets.textures().count()), (second, 2));
}
