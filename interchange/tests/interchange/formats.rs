//! A format from outside the crate goes wherever ours do.

use std::path::Path;

use glam::Vec3;
use maquette_assets::{Material, Mesh, MeshData, Part, Topology};
use maquette_interchange::{
    Abilities, FileFormat, Formats, InterchangeError, Model, ModelBuilder, Opened, Progress, Reading, Writing,
};
use maquette_scene::components::{MeshRenderer, PointLight};
use maquette_scene::{Component, Row, Scene, SceneRead, Warning, WarningKind};
use serde_json::json;

use crate::support::{Folder, assert_mentions, id, kit, luth_text, material, named, widths};

/// A name and a width on each line. `roughness.txt` beside the file holds the roughness of them all.
struct Shards;

impl FileFormat for Shards {
    fn name(&self) -> &'static str {
        "Shards"
    }

    fn endings(&self) -> &'static [&'static str] {
        &[".shards"]
    }

    fn abilities(&self) -> Abilities {
        Abilities::MODEL | Abilities::WRITE
    }

    fn read_model(&self, reading: &Reading) -> Result<Model, InterchangeError> {
        let mut model = ModelBuilder::new(reading);
        let mut surface = Material::default();
        match reading.bytes_beside("roughness.txt") {
            Ok(bytes) => surface.roughness = String::from_utf8_lossy(&bytes).parse().unwrap(),
            Err(error) => model.warn(error),
        }
        let surface = model.add_asset("Stone", surface)?;
        for (number, line) in (1..).zip(reading.text()?.lines()) {
            let (name, width) = line.split_once(' ').unwrap_or((line, ""));
            let width: f32 = width.parse().map_err(|error| reading.error(format_args!("line {number}"), error))?;
            let data = MeshData {
                positions: vec![Vec3::ZERO, Vec3::X * width, Vec3::Y],
                normals: vec![Vec3::Z; 3],
                indices: vec![0, 1, 2],
                parts: vec![Part::new(Topology::Triangles, 0..3, Some(surface))],
                ..Default::default()
            };
            let mesh = model.add_asset(name, Mesh::new(data).unwrap())?;
            let row = model.add_entity(Row::new(name))?;
            model.insert(row, MeshRenderer::new(mesh))?;
        }
        Ok(model.finish())
    }

    fn write(&self, scene: &Scene, writing: &Writing) -> Result<Vec<Warning>, InterchangeError> {
        let lines: String = widths(scene).iter().map(|width| format!("Shard {width}\n")).collect();
        writing.save(lines.as_bytes())?;
        Ok(writing.components_left_out(scene, &[MeshRenderer::NAME]))
    }
}

/// Claims an ending, and does nothing with it.
struct Claim(&'static [&'static str], Abilities);

impl FileFormat for Claim {
    fn name(&self) -> &'static str {
        "Claim"
    }

    fn endings(&self) -> &'static [&'static str] {
        self.0
    }

    fn abilities(&self) -> Abilities {
        self.1
    }
}

fn formats() -> Formats {
    let mut formats = Formats::new();
    formats.add(Shards);
    formats
}

fn open(path: &Path) -> Result<Opened, InterchangeError> {
    formats().open(path, &Default::default(), &Progress::new())
}

#[test]
fn its_assets_are_found_again_by_a_saved_scene_and_reload_with_the_files_beside_them() {
    let folder = Folder::new();
    folder.put("ROUGHNESS.txt", "0.25");
    let wide: Vec<u8> = "\u{feff}Wall 2\r\nDoor 3".encode_utf16().flat_map(u16::to_be_bytes).collect();
    let model = folder.put("Kit.SHARDS", wide);
    let level = folder.path("level.scene.ron");
    formats().write(&open(&model).unwrap().scene, &level, &Progress::new()).unwrap();

    folder.put("Kit.SHARDS", "Door 5\nWall 4");
    let mut opened = open(&level).unwrap();
    assert_eq!(opened.warnings, [""; 0]);
    assert_eq!(widths(&opened.scene), [4.0, 5.0]);
    assert_eq!(material(&opened.scene, "Wall").roughness, 0.25);

    folder.put("ROUGHNESS.txt", "1");
    assert_eq!(opened.watcher.changed(opened.scene.assets()), std::slice::from_ref(&model));
    formats().load_assets(&model, &Progress::new()).unwrap().refresh(opened.scene.assets_mut());
    assert_eq!(material(&opened.scene, "Wall").roughness, 1.0);

    // A program without the format keeps the references, and says which file it can't read.
    let without = crate::support::open(&level);
    assert_eq!(without.typed_warnings[0].kind, WarningKind::MissingAsset);
    assert_eq!(without.typed_warnings[0].file, Some(model));
    assert_eq!(Warning::texts(&without.typed_warnings), without.warnings);
}

#[test]
fn a_luth_scene_can_use_its_models() {
    let folder = Folder::new();
    folder.put_asset(1, "kit.shards", "Wall 2\nDoor 3");
    let entities = json!([{"uuid": id(2), "tag": "Door", "meshRenderer": {"modelUUID": id(1), "meshIndex": 1}}]);
    assert_eq!(widths(&open(&folder.put("level.luth", luth_text(&entities))).unwrap().scene), [3.0]);
}

#[test]
fn an_export_names_the_first_entity_that_loses_a_component() {
    let folder = Folder::new();
    let mut scene = open(&folder.put("kit.glb", kit(&[("Wall", 2.0)]))).unwrap().scene;
    let wall = named(&scene, "Wall");
    scene.insert(wall, PointLight::default()).unwrap();
    let path = folder.path("out.shards");
    let lost = Warning::new(WarningKind::LeftOut, "Shards has no point_light component; 1 left out");
    let warnings = formats().write(&scene, &path, &Progress::new()).unwrap();
    assert_eq!(warnings, [lost.about(scene.uuid(wall)).in_file(&path)]);
    assert_eq!(widths(&open(&path).unwrap().scene), [2.0]);
}

#[test]
fn errors_name_the_place_in_its_file_and_list_its_ending() {
    let folder = Folder::new();
    assert_mentions(open(&folder.put("kit.shards", "Wall 2\nDoor wide")).unwrap_err(), &["kit.shards: line 2: "]);
    assert_mentions(open(&folder.put("kit.shards", b"Wall 2\nT\xfcr 1")).unwrap_err(), &["line 2", "UTF-8"]);
    assert_mentions(
        open(&folder.put("kit.txt", "")).unwrap_err(),
        &[".scene.ron, .glb, .gltf, .fbx, .obj, .blend, .luth, .map or .shards"],
    );
    let error = formats().load_model(&folder.put("kit.luth", ""), &Progress::new()).unwrap_err();
    assert_mentions(error, &["end in .glb, .gltf, .fbx, .obj, .blend, .map or .shards"]);
}

#[test]
fn the_longest_ending_wins_and_then_the_latest_format_that_is_able() {
    let mut formats = Formats::new();
    formats.add(Claim(&[".level.ron"], Abilities::OPEN)).add(Claim(&[".glb"], Abilities::WRITE));
    let name = |path: &str, abilities| formats.find(Path::new(path), abilities).ok().map(FileFormat::name);
    assert_eq!(name("a.glb", Abilities::WRITE), Some("Claim"));
    assert_eq!(name("a.glb", Abilities::OPEN), Some("glTF"));
    assert_eq!(name("a.Level.ron", Abilities::OPEN), Some("Claim"));
    assert_eq!(name("a.level.ron", Abilities::WRITE), None);
    assert_eq!(name("a.scene.ron", Abilities::OPEN), Some("Maquette scene"));
    assert_eq!(name("a.ron", Abilities::OPEN), Some("Maquette scene"));
    assert!(formats.is_scene_file(Path::new("a.ron")) && !formats.is_scene_file(Path::new("a.level.ron")));
}
