//! The level's environment by script: from the op to the picture, the file and the project.

use std::fs;
use std::path::{Path, PathBuf};

use image::{Rgb, Rgb32FImage};
use maquette_scene::environment::Environment;
use maquette_snapshot::Sky;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::driver::{Driver, op};

pub fn write_sky(path: &Path, color: [f32; 3]) {
    Rgb32FImage::from_pixel(8, 4, Rgb(color)).save(path).unwrap();
}

/// A floor below a view that has sky at its top, and a folder with a red sky in it.
fn level() -> (Driver, impl Fn(&str) -> PathBuf) {
    let folder = TempDir::new().unwrap();
    let path = move |name: &str| folder.path().canonicalize().unwrap().join(name);
    write_sky(&path("red.hdr"), [0.5, 0.0, 0.0]);
    let mut editor = Driver::new();
    op!(editor, "viewport", "size": [48, 48]);
    op!(editor, "view", "icons": false, "grid": false);
    op!(editor, "camera", "eye": [0, 1, 8], "target": [0, 0, 0]);
    op!(editor, "create", "name": "Floor", "kind": "plane", "scale": [20, 1, 20]);
    (editor, path)
}

fn sky_and_floor(editor: &mut Driver) -> [[u8; 3]; 2] {
    let screenshot = editor.editor().screenshot().unwrap();
    [0, 26].map(|row| *screenshot.rgba[(row * 48 + 24) * 4..].first_chunk().unwrap())
}

fn warning_kinds(reply: &Value) -> Vec<&str> {
    let warnings = reply["typed_warnings"].as_array().into_iter().flatten();
    warnings.map(|warning| warning["kind"].as_str().unwrap()).collect()
}

#[test]
fn a_level_with_no_environment_has_the_renderers_own_sky() {
    let (none, sky) = (Environment::default(), Sky::default());
    assert_eq!([none.zenith, none.horizon, none.ground], [sky.zenith, sky.horizon, sky.ground]);
}

#[test]
fn the_op_is_one_step_that_is_saved_and_undone_to_the_byte() {
    let (mut editor, path) = level();
    op!(editor, "save", "path": path("level.scene.ron"));
    let (text, depth) = (editor.text(), editor.undo_depth());
    let fog = json!({"color": [0.5, 0.25, 0.0], "density": 0.1});
    let mut reply =
        op!(editor, "environment", "exposure": -1, "tone_mapping": "filmic", "sky_image": path("red.hdr"), "fog": fog);
    assert_eq!((&reply["fog"], &reply["sky_image"]), (&fog, &json!(path("red.hdr"))));
    assert_eq!((editor.undo_depth(), &op!(editor, "status")["dirty"]), (depth + 1, &json!(true)));
    op!(editor, "undo");
    assert_eq!((editor.text(), &op!(editor, "status")["dirty"]), (text, &json!(false)));

    op!(editor, "redo");
    op!(editor, "save");
    op!(editor, "open", "path": path("level.scene.ron"));
    assert_eq!(op!(editor, "environment"), reply);
    // Its reply is a request that changes nothing.
    reply.as_object_mut().unwrap().remove("ok");
    reply["op"] = "environment".into();
    editor.ok(reply);
    assert_eq!((editor.undo_depth(), &op!(editor, "status")["entities"]), (0, &json!(1)));
    op!(editor, "environment", "preset": "none");
    assert!(!editor.text().contains("environment") && !editor.text().contains("red.hdr"));
}

#[test]
fn a_bad_argument_changes_none_of_the_others() {
    let (mut editor, path) = level();
    fs::write(path("bad.exr"), "no image").unwrap();
    let text = editor.text();
    for (name, value, cause) in [
        ("exposure", json!(99), "exposure must be at most 16"),
        ("sky_intensity", json!(1e39), "finite"),
        ("fog", json!({"density": -1}), "density"),
        ("fog", json!({"colour": [1, 1, 1]}), "colour"),
        ("tone_mapping", json!("sepia"), "Filmic"),
        ("sky_image", json!(path("gone.hdr")), "gone.hdr"),
        ("sky_image", json!(path("bad.exr")), "OpenEXR"),
        ("sky_image", json!(path("a.png")), ".hdr or .exr"),
    ] {
        let error = editor.error(json!({"op": "environment", "bloom": 0.5, name: value}));
        assert!(error.contains(cause), "{error}");
        assert_eq!(editor.text(), text);
    }
}

#[test]
fn the_users_shading_acts_on_top_of_the_levels() {
    let (mut editor, _) = level();
    let plain = sky_and_floor(&mut editor);
    op!(editor, "environment", "exposure": -2, "sky_intensity": 0.5);
    assert!(sky_and_floor(&mut editor)[1][0] + 40 < plain[1][0]);
    op!(editor, "shading", "exposure": 2, "sky_intensity": 2);
    assert_eq!(sky_and_floor(&mut editor), plain);
}

#[test]
fn a_sky_image_shows_and_follows_its_file_until_that_is_gone() {
    let (mut editor, path) = level();
    let plain = sky_and_floor(&mut editor);
    op!(editor, "environment", "sky_image": path("red.hdr"));
    let [[red, green, _], _] = sky_and_floor(&mut editor);
    assert!(red > 150 && green < 30, "{red} {green}");

    op!(editor, "save", "path": path("level.scene.ron"));
    assert_eq!(op!(editor, "uses", "path": path("red.hdr"))["files"][0]["path"], json!(path("level.scene.ron")));
    op!(editor, "move_file", "from": path("red.hdr"), "to": path("sky.hdr"));
    assert!(fs::read_to_string(path("level.scene.ron")).unwrap().contains("path: \"sky.hdr\""));
    Rgb32FImage::from_pixel(16, 8, Rgb([0.0, 0.5, 0.0])).save(path("sky.hdr")).unwrap();
    op!(editor, "reload");
    let [[red, green, _], _] = sky_and_floor(&mut editor);
    assert!(red < 30 && green > 150, "{red} {green}");

    op!(editor, "save");
    fs::remove_file(path("sky.hdr")).unwrap();
    assert_eq!(warning_kinds(&op!(editor, "open", "path": path("level.scene.ron"))), ["missing_asset"]);
    assert_eq!(op!(editor, "problems")["problems"][0]["file"], json!(path("sky.hdr")));
    assert_eq!(sky_and_floor(&mut editor), plain);
}

#[test]
fn unsaved_edits_merge_with_another_field_that_changed_on_disk() {
    let (mut editor, path) = level();
    op!(editor, "save", "path": path("level.scene.ron"));
    op!(editor, "environment", "sky_image": path("red.hdr"));
    let text = fs::read_to_string(path("level.scene.ron")).unwrap();
    fs::write(path("level.scene.ron"), text.replace("    assets:", "environment: (bloom: 0.5), assets:")).unwrap();
    op!(editor, "reload");
    let merged = op!(editor, "environment");
    assert_eq!((&merged["bloom"], &merged["sky_image"]), (&json!(0.5), &json!(path("red.hdr"))));
    assert_eq!(op!(editor, "problems")["problems"], json!([]));
}

#[test]
fn edits_in_play_go_at_stop_unless_they_are_kept() {
    let (mut editor, path) = level();
    let text = editor.text();
    op!(editor, "play");
    op!(editor, "environment", "preset": "night");
    op!(editor, "stop");
    assert_eq!(editor.text(), text);

    op!(editor, "play");
    let played = op!(editor, "environment", "preset": "night", "sky_image": path("red.hdr"));
    op!(editor, "create_layer", "name": "Lamps");
    op!(editor, "stop", "changes": [{}]);
    assert_eq!(op!(editor, "environment"), played);
    assert!(editor.text().contains("Lamps"));
}

#[test]
fn a_prefabs_environment_is_neither_shown_nor_lost() {
    let (mut editor, path) = level();
    op!(editor, "environment", "preset": "dungeon", "sky_image": path("red.hdr"));
    op!(editor, "save", "path": path("room.scene.ron"));
    op!(editor, "new");
    let level = op!(editor, "environment", "preset": "day");
    let room = op!(editor, "instantiate", "path": path("room.scene.ron"))["root"].take();
    assert!(!editor.text().contains("red.hdr"));
    let [sky, _] = sky_and_floor(&mut editor);

    op!(editor, "edit_prefab", "entity": room);
    assert_eq!((op!(editor, "environment"), sky_and_floor(&mut editor)[0]), (level, sky));
    assert!(editor.error(json!({"op": "environment", "bloom": 1})).contains("close the prefab"));
    editor.cube("Crate", [0.0; 3]);
    op!(editor, "close_prefab");
    assert!(fs::read_to_string(path("room.scene.ron")).unwrap().contains("red.hdr"));
}

#[test]
fn physical_lights_that_come_into_a_dim_level_warn_and_either_remedy_mends_the_picture() {
    let (mut editor, path) = level();
    op!(editor, "create", "name": "Lamp", "kind": "point_light", "position": [0, 4, 0]);
    op!(editor, "set", "entities": ["Lamp"], "field": "point_light.intensity", "value": 10_870);
    op!(editor, "select", "entities": ["Lamp"]);
    op!(editor, "save", "path": path("lamp.glb"), "selection_only": true);
    op!(editor, "delete", "entities": ["Lamp"]);

    assert_eq!(warning_kinds(&op!(editor, "import", "path": path("lamp.glb"))), ["exposure"]);
    for remedy in ["dim_lights", "fit_exposure"] {
        assert!(sky_and_floor(&mut editor)[1][0] > 250);
        op!(editor, "command", "name": remedy);
        let [_, [floor, ..]] = sky_and_floor(&mut editor);
        assert!((90..240).contains(&floor), "{remedy}: {floor}");
        op!(editor, "undo");
    }
}

#[test]
fn a_lamp_from_the_menu_looks_the_same_in_a_level_of_physical_lights() {
    let floors = [(0, 1), (-10, 1024)].map(|(exposure, sky)| {
        let (mut editor, _) = level();
        op!(editor, "environment", "exposure": exposure, "sky_intensity": sky);
        assert_eq!(warning_kinds(&op!(editor, "command", "name": "add_point_light")), ["default_sun"]);
        sky_and_floor(&mut editor)[1][0]
    });
    assert!(floors[0].abs_diff(floors[1]) < 3, "{floors:?}");
}

#[test]
fn the_first_lamp_says_that_the_sun_is_out_and_that_can_be_kept() {
    let (mut editor, _) = level();
    let [_, sunlit] = sky_and_floor(&mut editor);
    let lamp = json!({"op": "create", "name": "Lamp", "kind": "point_light", "position": [0, 99, 0]});
    assert_eq!(warning_kinds(&editor.ok(lamp.clone())), ["default_sun"]);
    assert!(warning_kinds(&editor.ok(lamp)).is_empty());
    op!(editor, "command", "name": "keep_default_sun");
    let [_, kept] = sky_and_floor(&mut editor);
    assert!(kept[0].abs_diff(sunlit[0]) < 3, "{kept:?} {sunlit:?}");
}

#[test]
fn the_default_sun_fades_at_night_and_a_real_one_does_not() {
    let (mut editor, _) = level();
    let floor_under = |editor: &mut Driver, preset: &str| {
        op!(editor, "environment", "preset": preset);
        sky_and_floor(editor)[1][0]
    };
    let [day, night] = ["day", "night"].map(|preset| floor_under(&mut editor, preset));
    assert!(night < day / 2, "{night} {day}");
    op!(editor, "command", "name": "keep_default_sun");
    assert!(floor_under(&mut editor, "night").abs_diff(night) < 3, "the sun that is kept is as faint");

    op!(editor, "undo");
    op!(editor, "environment", "preset": "none");
    op!(editor, "command", "name": "keep_default_sun");
    assert!(floor_under(&mut editor, "night") > day / 4 * 3);
}
