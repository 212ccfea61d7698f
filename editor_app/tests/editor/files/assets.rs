//! Assets that change, go missing, move and fall out of use.

use std::fs;
use std::time::{Duration, Instant};

use image::{Rgb, RgbImage};
use maquette_renderer::Inspection;
use serde_json::{Value, json};

use super::{open, run, write_kit};
use crate::driver::{Driver, op};

/// An unlit quad that faces +Z and shows `paint.png`.
fn write_poster(folder: &std::path::Path) {
    let numbers: [f32; 20] = [-1., -1., 0., 1., -1., 0., -1., 1., 0., 1., 1., 0., 0., 1., 1., 1., 0., 0., 1., 0.];
    fs::write(folder.join("poster.bin"), numbers.map(f32::to_le_bytes).as_flattened()).unwrap();
    let poster = json!({
        "asset": {"version": "2.0"},
        "nodes": [{"name": "Poster", "mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "mode": 5, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}, "extensions": {"KHR_materials_unlit": {}}}],
        "textures": [{"source": 0}],
        "images": [{"uri": "paint.png"}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 4},
            {"bufferView": 0, "byteOffset": 48, "componentType": 5126, "type": "VEC2", "count": 4},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": 80}],
        "buffers": [{"uri": "poster.bin", "byteLength": 80}],
    });
    fs::write(folder.join("poster.gltf"), poster.to_string()).unwrap();
}

/// The strongest channel in the middle of the picture, and how many meshes and textures are on the GPU.
fn look(editor: &mut Driver, folder: &std::path::Path) -> (usize, [usize; 2]) {
    op!(editor, "screenshot", "path": folder.join("seen.png"));
    let middle = image::open(folder.join("seen.png")).unwrap().into_rgb8()[(16, 16)].0;
    let (editor, deadline) = (editor.editor(), Instant::now() + Duration::from_secs(60));
    loop {
        if let Some(capture) = editor.take_capture() {
            return ((0..3).max_by_key(|&channel| middle[channel]).unwrap(), [capture.meshes, capture.textures]);
        }
        assert!(Instant::now() < deadline, "no frame was captured");
        std::thread::sleep(Duration::from_millis(1));
        editor.update(0.0);
    }
}

/// Sets up the small, inspected view that [`look`] reads.
fn watch_the_origin(editor: &mut Driver) {
    op!(editor, "viewport", "size": [32, 32]);
    op!(editor, "view", "grid": false, "icons": false);
    op!(editor, "camera", "eye": [0, 0, 3], "target": [0, 0, 0]);
    editor.editor().start_renderer().unwrap();
    editor.editor().renderer().unwrap().inspect(Some(Inspection::default()));
}

#[test]
fn a_repainted_texture_shows_at_once_and_what_nothing_can_restore_leaves_the_gpu() {
    let (mut editor, folder) = (Driver::new(), tempfile::tempdir().unwrap());
    let folder = folder.path();
    let paint = |side, color| RgbImage::from_pixel(side, side, Rgb(color)).save(folder.join("paint.png")).unwrap();
    write_poster(folder);
    paint(1, [255, 0, 0]);
    watch_the_origin(&mut editor);

    op!(editor, "import", "path": folder.join("poster.gltf"));
    let (channel, [meshes, textures]) = look(&mut editor, folder);
    assert_eq!((channel, textures), (0, 1));
    paint(64, [0, 255, 0]);
    assert_eq!(look(&mut editor, folder), (1, [meshes, 1]));

    op!(editor, "undo");
    op!(editor, "create", "name": "Ends the chance to redo");
    assert_eq!(look(&mut editor, folder).1, [meshes - 1, 0]);
    op!(editor, "import", "path": folder.join("poster.gltf"));
    assert_eq!(look(&mut editor, folder), (1, [meshes, 1]));
    op!(editor, "new");
    assert_eq!(look(&mut editor, folder).1, [meshes - 1, 0]);
}

#[test]
fn an_image_file_becomes_a_texture_that_is_drawn_reloaded_undone_and_saved_by_its_relative_path() {
    let (mut editor, folder) = (Driver::new(), tempfile::tempdir().unwrap());
    let (folder, image) = (folder.path(), folder.path().join("paint.png"));
    let paint = |side, color| RgbImage::from_pixel(side, side, Rgb(color)).save(&image).unwrap();
    paint(1, [255, 0, 0]);
    watch_the_origin(&mut editor);
    editor.cube("Wall", [0.0; 3]);
    let material = op!(editor, "create_material", "entities": ["Wall"], "name": "Paint")["material"].take();
    let set = |field, image| json!({"op": "set_material", "material": material, "field": field, "image": image});
    let bare = editor.text();

    fs::write(folder.join("cut.png"), &fs::read(&image).unwrap()[..20]).unwrap();
    for name in ["gone.png", "cut.png", "kit.glb"] {
        assert!(editor.error(set("base_color_texture", folder.join(name))).contains(name));
    }
    assert!(editor.error(set("metallic", image.clone())).contains("base_color_texture"));
    assert_eq!(editor.text(), bare);

    editor.ok(set("base_color_texture", image.clone()));
    assert_eq!(look(&mut editor, folder).0, 0);
    paint(64, [0, 255, 0]);
    assert_eq!(look(&mut editor, folder).0, 1);
    op!(editor, "undo");
    assert_eq!(editor.text(), bare);
    op!(editor, "redo");
    op!(editor, "save", "path": folder.join("a.scene.ron"));
    assert!(fs::read_to_string(folder.join("a.scene.ron")).unwrap().contains("path: \"paint.png\""));

    // The second texture is never saved, and comes back from the recovery log.
    run(folder, &[open("a.scene.ron"), set("normal_texture", "paint.png".into())]);
    let recover = json!({"op": "open", "path": "a.scene.ron", "recover": true});
    let assets = run(folder, &[recover, json!({"op": "assets"})])[1]["assets"].take();
    let textures = assets.as_array().unwrap().iter().filter(|asset| asset["kind"] == "texture");
    let mut names: Vec<_> = textures.map(|asset| asset["name"].as_str().unwrap()).collect();
    names.sort_unstable();
    assert_eq!(names, ["paint", "paint (data)"]);
}

#[test]
fn a_moved_project_opens_and_a_missing_model_keeps_its_place_until_it_is_back() {
    let top = tempfile::tempdir().unwrap();
    let (old, new) = (top.path().join("old"), top.path().join("новый home"));
    for name in ["kit", "levels"] {
        fs::create_dir_all(old.join(name)).unwrap();
    }
    write_kit(&old.join("kit/props.glb"), &[("Pill", "capsule"), ("Tile", "plane")]);
    let import = json!({"op": "import", "path": "kit/props.glb"});
    run(&old, &[import, json!({"op": "save", "path": "levels/a.scene.ron"})]);
    fs::rename(&old, &new).unwrap();
    let (level, kit) = (new.join("levels/a.scene.ron"), new.join("kit/props.glb"));
    let saved = fs::read(&level).unwrap();
    assert!(run(&new, &[open("levels/a.scene.ron")])[0]["warnings"].is_null());

    fs::remove_file(&kit).unwrap();
    let mut editor = Driver::new();
    let warnings = op!(editor, "open", "path": level)["warnings"].take();
    assert!(warnings.as_array().unwrap().len() == 1 && warnings.to_string().contains("props.glb"), "{warnings}");
    let heights = |editor: &mut Driver| -> [Value; 2] {
        ["Pill", "Tile"].map(|name| op!(editor, "bounds", "entity": name)["max"][1].take())
    };
    assert_eq!(heights(&mut editor), [0.5, 0.5], "placeholders");
    op!(editor, "save");
    assert_eq!(fs::read(&level).unwrap(), saved);

    write_kit(&kit, &[("Tile", "plane"), ("Pill", "capsule")]);
    assert_eq!(heights(&mut editor), [1.0, 0.0]);
    assert_eq!(op!(editor, "status")["dirty"], false);
}

#[cfg(unix)]
#[test]
fn a_backslash_in_a_files_name_lasts_through_saving_and_merging_and_one_typed_on_windows_is_a_slash() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    fs::create_dir(path("kit")).unwrap();
    write_kit(&path(r"kit\wall.glb"), &[("Wall", "cube")]);
    write_kit(&path("kit/wall.glb"), &[("Wall", "cube")]);
    let source = |scene: &str| {
        let reply = run(folder.path(), &[open(scene), json!({"op": "assets"})]).remove(1);
        let mesh = reply["assets"]
            .as_array()
            .unwrap()
            .iter()
            .find(|asset| asset["kind"] == "mesh" && asset["path"].is_string());
        std::path::PathBuf::from(mesh.expect("the mesh is loaded")["path"].as_str().unwrap())
    };

    let save = |name: &str| json!({"op": "save", "path": name});
    let import = json!({"op": "import", "path": r"kit\wall.glb"});
    let [one, other] = ["One", "Other"].map(super::create);
    run(folder.path(), &[import, save("base.ron"), one, save("ours.ron"), open("base.ron"), other, save("theirs.ron")]);
    let merge = crate::driver::program(folder.path()).args(["merge", "base.ron", "ours.ron", "theirs.ron"]).status();
    assert!(merge.unwrap().success());
    assert!(source("base.ron").ends_with(r"kit\wall.glb") && source("ours.ron").ends_with(r"kit\wall.glb"));

    let text = fs::read_to_string(path("base.ron")).unwrap();
    for typed in [r#""kit\\wall.glb""#, r#"r"kit\wall.glb""#] {
        fs::write(path("typed.ron"), text.replace(r#""kit\u{5c}wall.glb""#, typed)).unwrap();
        assert!(source("typed.ron").ends_with("kit/wall.glb"));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_models_buffer_may_have_a_backslash_in_its_name_and_a_name_that_is_not_utf_8_gets_a_warning() {
    use std::os::unix::ffi::OsStrExt;
    let folder = tempfile::tempdir().unwrap();
    write_poster(folder.path());
    fs::rename(folder.path().join("poster.bin"), folder.path().join(r"old\poster.bin")).unwrap();
    let text = fs::read_to_string(folder.path().join("poster.gltf")).unwrap();
    let path = folder.path().join(std::ffi::OsStr::from_bytes(b"caf\xE9.gltf"));
    fs::write(&path, text.replace("poster.bin", "old%5Cposter.bin")).unwrap();
    let model = maquette_interchange::Model::load(&path, &Default::default()).unwrap();
    assert!(model.file().warnings().iter().any(|warning| warning.contains("not UTF-8")));
}
