//! The extensions' fields and material variants by script: edited, undone, saved, recovered, merged and exported.

use std::fs;
use std::path::{Path, PathBuf};

use maquette_assets::Material;
use maquette_scene::SceneRead;
use maquette_scene::components::MeshRenderer;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::driver::{Driver, op};
use crate::files::crashes::kill_after;
use crate::workplace::Workplace;

/// Writes a model whose one mesh has two parts, of the materials Cloth and Wood. The variant Red changes the first,
/// and Gold both.
pub fn write_chair(path: &Path) {
    let part = |material: u8, mappings: Value| {
        let extensions = json!({"KHR_materials_variants": {"mappings": mappings}});
        json!({"attributes": {"POSITION": 0}, "material": material, "extensions": extensions})
    };
    let seat = part(0, json!([{"material": 2, "variants": [0]}, {"material": 3, "variants": [1]}]));
    let legs = part(1, json!([{"material": 3, "variants": [1]}]));
    let red = json!({"name": "Red", "extensions": {"KHR_materials_sheen": {"sheenColorFactor": [1, 0, 0]}}});
    let file = json!({
        "asset": {"version": "2.0"},
        "extensionsUsed": ["KHR_materials_variants", "KHR_materials_sheen"],
        "extensions": {"KHR_materials_variants": {"variants": [{"name": "Red"}, {"name": "Gold"}]}},
        "nodes": [{"name": "Body", "mesh": 0}],
        "meshes": [{"name": "Body", "primitives": [seat, legs]}],
        "materials": [{"name": "Cloth"}, {"name": "Wood"}, red, {"name": "Gold"}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"byteLength": 36, "uri": "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"}],
    });
    fs::write(path, file.to_string()).unwrap();
}

/// A level with a linked chair, a plain copy of it, and a cube with a material of its own.
struct Room {
    folder: TempDir,
    paint: Value,
}

impl Workplace for Room {
    fn folder(&self) -> &Path {
        self.folder.path()
    }
}

impl Room {
    fn new() -> Self {
        let (folder, mut editor) = (tempfile::tempdir().unwrap(), Driver::new());
        let chair = folder.path().join("chair.gltf");
        write_chair(&chair);
        op!(editor, "instantiate", "path": chair, "name": "Linked");
        let copy = op!(editor, "import", "path": chair)["root"].take();
        op!(editor, "set", "entities": [copy], "field": "name", "value": "Copy");
        editor.cube("Cube", [0.0; 3]);
        let paint = op!(editor, "create_material", "entities": ["Cube"], "name": "Paint")["material"].take();
        op!(editor, "save", "path": folder.path().join("level.scene.ron"));
        Self { folder, paint }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder().join(name)
    }

    fn open(&self, name: &str) -> Driver {
        let mut editor = Driver::new();
        op!(editor, "open", "path": self.path(name));
        editor
    }

    fn set_paint(&self, field: &str, value: impl Into<Value>) -> Value {
        json!({"op": "set_material", "material": self.paint, "field": field, "value": value.into()})
    }

    fn paint_in(&self, editor: &mut Driver) -> Material {
        let id = serde_json::from_value(self.paint.clone()).unwrap();
        Material::clone(editor.editor().session.scene().assets().material(id).unwrap())
    }
}

fn choose(entity: &str, name: impl Into<Value>) -> Value {
    json!({"op": "material_variant", "entities": [entity], "name": name.into()})
}

/// The names of the materials of each chair's parts.
fn chairs(editor: &mut Driver) -> String {
    let scene = editor.editor().session.scene();
    let assets = scene.assets();
    let bodies = scene.entities().filter(|&id| scene.name(id) == "Body");
    let parts = bodies.flat_map(|id| &assets.mesh(scene.get::<MeshRenderer>(id).unwrap().mesh).unwrap().parts);
    Vec::from_iter(parts.map(|part| assets.name(part.material.unwrap()).unwrap())).join(" ")
}

#[test]
fn an_extension_is_set_refused_and_undone_and_leaves_no_trace_at_its_default() {
    let room = Room::new();
    let mut editor = room.open("level.scene.ron");
    let plain = editor.text();
    assert!(!plain.contains("ior") && !plain.contains("clearcoat"));
    editor.ok(room.set_paint("specular_color.g", 0.5));
    editor.ok(room.set_paint("attenuation_distance", 2));
    let expected = Material { specular_color: [1.0, 0.5, 1.0], attenuation_distance: Some(2.0), ..Material::default() };
    assert_eq!(room.paint_in(&mut editor), expected);

    for (field, value) in [("ior", 0.5), ("clearcoat", 1.5), ("attenuation_distance", 0.0), ("sheen_color.r", -1.0)] {
        assert!(editor.error(room.set_paint(field, value)).contains("must be"), "{field}");
    }
    op!(editor, "undo");
    editor.ok(room.set_paint("specular_color.g", 1));
    assert_eq!(editor.text(), plain);
}

#[test]
fn a_variant_is_chosen_undone_saved_and_chosen_again_after_opening() {
    let room = Room::new();
    let mut editor = room.open("level.scene.ron");
    assert!(editor.error(choose("Linked", "Green")).contains("Gold"));
    editor.ok(choose("Linked", "Gold"));
    let reply = editor.ok(choose("Copy", "Red"));
    assert_eq!((&reply["variants"], &reply["shown"]), (&json!(["Gold", "Red"]), &json!(["Red"])));
    // Released scenes name a variant's mesh like this.
    assert!(editor.text().contains(r#" [variant Red]")"#), "{}", editor.text());
    assert_eq!(chairs(&mut editor), "Gold Gold Red Wood");
    op!(editor, "undo");
    assert_eq!(chairs(&mut editor), "Gold Gold Cloth Wood");
    op!(editor, "redo");
    op!(editor, "save");

    let mut editor = room.open("level.scene.ron");
    assert_eq!(chairs(&mut editor), "Gold Gold Red Wood");
    editor.ok(choose("Linked", "Red"));
    assert_eq!(chairs(&mut editor), "Red Wood Red Wood");
    editor.ok(choose("Linked", Value::Null));
    editor.ok(choose("Copy", Value::Null));
    assert_eq!(chairs(&mut editor), "Cloth Wood Cloth Wood");
    assert!(!editor.text().contains("variant"));
}

#[test]
fn a_chosen_variant_follows_its_model_and_outlives_its_own_removal() {
    let room = Room::new();
    let mut editor = room.open("level.scene.ron");
    editor.ok(choose("Linked", "Red"));
    op!(editor, "save");
    let model = fs::read_to_string(room.path("chair.gltf")).unwrap();
    for (old, new, expected) in [("Wood", "Oak", "Red Oak Cloth Oak"), ("Red", "Pink", "Cloth Wood Cloth Wood")] {
        fs::write(room.path("chair.gltf"), model.replace(old, new)).unwrap();
        assert_eq!(chairs(&mut room.open("level.scene.ron")), expected);
    }
}

#[test]
fn variants_and_extensions_come_back_after_a_crash() {
    let room = Room::new();
    let open = json!({"op": "open", "path": "level.scene.ron"});
    kill_after(room.folder(), &[open, choose("Linked", "Red"), choose("Copy", "Gold"), room.set_paint("ior", 2)]);
    let recover = [json!({"op": "open", "path": "level.scene.ron", "recover": true}), json!({"op": "save"})];
    crate::driver::run_script(crate::driver::program(room.folder()), &recover);
    let mut editor = room.open("level.scene.ron");
    assert_eq!((&*chairs(&mut editor), room.paint_in(&mut editor).ior), ("Red Wood Gold Gold", 2.0));
}

#[test]
fn two_sides_choices_and_fields_are_shown_by_diff_and_merge() {
    let room = Room::new();
    for (side, edits) in [
        ("ours.scene.ron", [choose("Linked", "Red"), room.set_paint("clearcoat", 1)]),
        ("theirs.scene.ron", [choose("Copy", "Red"), room.set_paint("sheen_roughness", 0.5)]),
    ] {
        let mut editor = room.open("level.scene.ron");
        for edit in edits {
            editor.ok(edit);
        }
        op!(editor, "save", "path": room.path(side));
    }
    let (_, differences) = room.run(&["diff", "level.scene.ron", "ours.scene.ron"]);
    assert!(differences.contains("clearcoat") && differences.contains("variant Red"), "{differences}");
    let (status, said) = room.run(&["merge", "level.scene.ron", "ours.scene.ron", "theirs.scene.ron"]);
    assert_eq!(status, 0, "{said}");
    let mut editor = room.open("ours.scene.ron");
    assert_eq!(chairs(&mut editor), "Red Wood Red Wood");
    assert_eq!(room.paint_in(&mut editor), Material { clearcoat: 1.0, sheen_roughness: 0.5, ..Material::default() });
}

#[test]
fn a_variant_chosen_inside_a_prefab_shows_in_its_instances() {
    let room = Room::new();
    let mut editor = Driver::new();
    op!(editor, "instantiate", "path": room.path("level.scene.ron"), "name": "Room");
    op!(editor, "save", "path": room.path("house.scene.ron"));
    op!(editor, "edit_prefab", "entity": "Room");
    editor.ok(choose("Linked", "Gold"));
    op!(editor, "save");
    let mut editor = room.open("house.scene.ron");
    editor.ok(choose("Copy", "Red"));
    assert_eq!(chairs(&mut editor), "Gold Gold Red Wood");
}

#[test]
fn an_export_has_the_chosen_variant_and_warns_of_what_an_engine_passes_over() {
    let room = Room::new();
    let mut editor = room.open("level.scene.ron");
    editor.ok(choose("Linked", "Red"));
    editor.ok(room.set_paint("clearcoat", 1));
    op!(editor, "save", "path": room.path("out.glb"));
    assert_eq!(chairs(&mut room.open("out.glb")), "Red Wood Cloth Wood");

    for (engine, loses_coat) in [("godot", true), ("bevy", false)] {
        let warnings = op!(editor, "save", "path": room.path("out.glb"), "for": engine)["warnings"].to_string();
        assert!(warnings.contains("a material's sheen"), "{warnings}");
        assert_eq!(warnings.contains("a material's clear coat"), loses_coat, "{warnings}");
    }
}
