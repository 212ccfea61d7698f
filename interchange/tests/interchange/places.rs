//! Files that are behind links, are spelled otherwise than they are named, or were left unusable by git.

use std::fs;

use image::ImageFormat;
use maquette_assets::{AssetId, Material, TextureSlot};
use maquette_interchange::{AssetFile, Opened, Progress, faults, write};
use maquette_scene::components::MeshRenderer;
use serde_json::json;

use crate::support::*;

const POINTER: &str = "version https://git-lfs.github.com/spec/v1\n\
    oid sha256:4d7a214614ab2935c943f9e0ff69d22eadbb8f32b1258daaa5e2ca24d17e2393\nsize 12345\n";
const CONFLICT: &str = "{\r\n<<<<<<< HEAD\r\n\"a\": 1\r\n=======\r\n\"a\": 2\r\n>>>>>>> theirs\r\n}";

/// A Luth project with a model, a material, its texture and a physics material, and its scene.
fn luth_project(folder: &Folder) -> std::path::PathBuf {
    folder.put_asset(1, "game/assets/models/prop.glb", Gltf::triangle().glb());
    folder.put_asset(2, "game/assets/paint.mat", json!({"textures": [{"type": 0, "uuid": id(3)}]}).to_string());
    folder.put_asset(3, "game/assets/paint.png", picture([5; 4], ImageFormat::Png));
    folder.put_asset(4, "game/assets/ice.physmat", "{}");
    let prop = json!({"meshRenderer": {"modelUUID": id(1), "materialUUID": id(2)}, "collider": {}, "rigidBody": {"materialUUID": id(4)}});
    folder.put("game/assets/scenes/a.luth", luth_text(&json!([prop])))
}

/// To macOS, both spellings are one file.
#[cfg(not(target_os = "macos"))]
#[test]
fn a_file_in_another_case_or_with_other_accents_is_found_with_a_warning_and_saved_as_it_was_named() {
    let folder = Folder::new();
    let mut scene = open(&folder.put("Caf\u{e9}/Wall.glb", kit(&[("Wall", 2.0)]))).scene;
    let image =
        AssetFile::load(&folder.put("Caf\u{e9}/Paint.png", picture([5; 4], ImageFormat::Png)), &Progress::new());
    let (texture, paint) = (image.unwrap().add_to(scene.assets_mut())[0], AssetId::random());
    let base_color_texture = Some(TextureSlot::new(texture));
    scene.assets_mut().insert(paint, "Paint", None, Material { base_color_texture, ..Material::default() });
    let block = scene.create("Block").unwrap();
    scene.insert(block, MeshRenderer::default().with_material(paint)).unwrap();
    write(&scene, &folder.path("level.scene.ron")).unwrap();

    // The folder that is spelled right stays, without the files.
    let wall = folder.put("cafe\u{301}/wall.GLB", kit(&[("Wall", 2.0)]));
    fs::rename(folder.path("Caf\u{e9}/Paint.png"), folder.path("cafe\u{301}/paint.png")).unwrap();
    fs::remove_file(folder.path("Caf\u{e9}/Wall.glb")).unwrap();
    let Opened { mut scene, warnings, .. } = open(&folder.path("level.scene.ron"));
    assert_eq!((faults(&scene), widths(&scene)[0], warnings.len()), (vec![], 2.0, 2));
    assert_mentions(&warnings[1], &["Caf\u{e9}/Wall.glb", "cafe\u{301}/wall.GLB", "letter case"]);

    write(&scene, &folder.path("again.scene.ron")).unwrap();
    assert_eq!(fs::read(folder.path("again.scene.ron")).unwrap(), fs::read(folder.path("level.scene.ron")).unwrap());
    import(&mut scene, &wall);
    assert_eq!(mesh_ids(&scene)[2], mesh_ids(&scene)[0]);
}

#[cfg(unix)]
#[test]
fn a_models_uris_count_from_the_real_file_or_else_from_the_link() {
    let (folder, file) = (Folder::new(), Gltf::textured("../maps/paint.png"));
    folder.put("kit/maps/paint.png", picture([5; 4], ImageFormat::Png));
    folder.put("kit/models/a.bin", &file.buffer);
    folder.put("kit/models/a.gltf", file.text_with("a.bin"));
    folder.put("store/3f9a", file.text_with("a.bin"));
    folder.link("desk/models", "kit/models");
    let stored = folder.link("kit/models/b.gltf", "store/3f9a");
    for path in [folder.link("desk/a.gltf", "kit/models/a.gltf"), folder.path("desk/models/a.gltf"), stored] {
        let Opened { scene, warnings, .. } = open(&path);
        assert_eq!((scene.assets().textures().count(), warnings), (1, vec![]), "{path:?}");
    }
}

#[cfg(unix)]
#[test]
fn a_luth_scene_behind_a_link_belongs_to_the_project_of_the_real_file() {
    let folder = Folder::new();
    luth_project(&folder);
    fs::rename(folder.path("game/assets/models"), folder.path("drive")).unwrap();
    folder.link("game/assets/models", "drive");
    folder.link("game/assets/scenes/loop", "game/assets");
    let link = folder.link("desk/latest.luth", "game/assets/scenes/a.luth");
    let Opened { mut scene, warnings, .. } = open(&link);
    assert_eq!((warnings, widths(&scene)), (vec![], vec![1.0]));

    import(&mut scene, &folder.put("other.glb", kit(&[("Other", 3.0)])));
    write(&scene, &link).unwrap();
    assert_eq!(fs::read_dir(folder.path("desk")).unwrap().count(), 1);
    assert_eq!(widths(&open(&folder.path("game/assets/scenes/a.luth")).scene), [1.0, 3.0]);
}

#[test]
fn what_git_leaves_in_place_of_a_file_that_is_opened_is_named() {
    for name in ["a.scene.ron", "a.gltf", "a.glb", "a.luth"] {
        assert_mentions(open_bytes(name, POINTER).unwrap_err(), &[name, "Git LFS pointer"]);
        assert_mentions(open_bytes(name, CONFLICT).unwrap_err(), &[name, "2", "conflict marker"]);
    }
}

#[test]
fn a_pointer_in_place_of_a_buffer_or_an_image_is_named() {
    let (folder, file) = (Folder::new(), Gltf::textured("paint.png"));
    let image = folder.put("paint.png", POINTER);
    assert_mentions(open(&folder.put("a.gltf", file.text())).warnings.concat(), &["paint.png", "Git LFS pointer"]);
    assert_mentions(AssetFile::load(&image, &Progress::new()).unwrap_err(), &["paint.png", "Git LFS pointer"]);
    // The pointer is longer than the buffer, and would pass for it.
    folder.put("a.bin", POINTER);
    assert_mentions(
        try_open(&folder.put("a.gltf", file.text_with("a.bin"))).unwrap_err(),
        &["a.bin", "Git LFS pointer"],
    );
}

#[test]
fn what_git_leaves_in_place_of_any_file_of_a_luth_project_is_named() {
    let texts = ["models/prop.glb.meta", "paint.mat", "paint.mat.meta", "paint.png.meta", "ice.physmat"];
    let conflicts = texts.map(|name| (name, CONFLICT, "conflict marker"));
    let pointers =
        texts.into_iter().chain(["models/prop.glb", "paint.png"]).map(|name| (name, POINTER, "Git LFS pointer"));
    for (name, debris, cause) in pointers.chain(conflicts) {
        let folder = Folder::new();
        let scene = luth_project(&folder);
        folder.put(&format!("game/assets/{name}"), debris);
        assert_mentions(open(&scene).warnings.concat(), &[name, cause]);
    }
}

#[test]
fn two_meta_files_with_one_uuid_are_a_warning() {
    let folder = Folder::new();
    let scene = luth_project(&folder);
    folder.put_asset(1, "game/assets/models/z copy.glb", kit(&[("Other", 3.0)]));
    assert_mentions(open(&scene).warnings.concat(), &["prop.glb and", "z copy.glb", "the first is used"]);
}
