//! What the importers have left in the scene files of the first release. The fixtures are never to be changed.

use std::fs;

use maquette_interchange::{Opened, Progress, faults, write};
use maquette_scene::file::Document;
use serde_json::{Value, json};

use crate::support::*;

/// Each asset of the model has a namesake, so the scene knows it by a hash of its contents.
#[test]
fn a_version_1_scene_finds_every_kind_of_asset_by_its_name_and_contents() {
    let folder = Folder::new();
    folder.put("twins.gltf", include_bytes!("fixtures/twins.gltf"));
    let path = folder.put("level.scene.ron", include_bytes!("fixtures/version1-twins.scene.ron"));
    let Opened { scene, warnings, .. } = open(&path);
    assert_eq!((warnings, faults(&scene), scene.assets().missing().count()), (vec![], vec![], 0));
    assert_eq!(["A", "B"].map(|name| material(&scene, name).roughness), [0.25, 0.75]);
}

#[test]
fn a_version_1_scene_gives_back_what_its_luth_file_held() {
    let folder = Folder::new();
    let Opened { scene, warnings, .. } =
        open(&folder.put("level.scene.ron", include_bytes!("fixtures/version1-luth.scene.ron")));
    assert_eq!(warnings, [""; 0]);
    write(&scene, &folder.path("out.luth")).unwrap();
    let file: Value = serde_json::from_slice(&fs::read(folder.path("out.luth")).unwrap()).unwrap();
    let sun = &file["entities"][0];
    assert_eq!((&file["sky"], &sun["wind"]), (&json!("dusk"), &json!({"speed": 3})));
    assert_eq!(sun["directionalLight"]["shadowBias"], json!([0.001, 0.002]));
}

#[test]
fn the_first_export_with_a_record_opens_as_the_scene_that_it_was() {
    let folder = Folder::new();
    let Opened { scene, warnings, .. } = open(&folder.put("export.gltf", include_bytes!("fixtures/export.gltf")));
    let original = open(&folder.put("export.scene.ron", include_bytes!("fixtures/export.scene.ron"))).scene;
    assert_eq!(warnings, [""; 0]);
    let [text, wanted] = [scene, original].map(|scene| Document::of(&scene).to_text(None, &Progress::new()).unwrap());
    assert_eq!(text, wanted);
}
