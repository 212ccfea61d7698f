//! Editing a prefab in place, by script.

use std::fs;
use std::path::{Path, PathBuf};

use glam::{Vec2, Vec3};
use maquette_history::Operation;
use maquette_scene::Uuid;
use maquette_scene::file::real_path;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::crashes::kill_after;
use super::{open, run};
use crate::driver::{Driver, assert_near, op, write_box_model};

const LEVEL: &str = "level.scene.ron";
const STOOL: &str = "stool.scene.ron";

/// A floor whose top is at 1, and two stools with a seat each. The left one is turned by 90° and twice the size.
fn level() -> (TempDir, Driver) {
    let (folder, mut editor) = (tempfile::tempdir().unwrap(), Driver::new());
    op!(editor, "create", "name": "Floor", "kind": "cube", "position": [0, 0.5, 0], "scale": [30, 1, 30]);
    let stool: Uuid = serde_json::from_value(op!(editor, "create", "name": "Stool")["uuid"].take()).unwrap();
    op!(editor, "create", "name": "Seat", "kind": "cube", "parent": "Stool", "position": [0, 1, 0]);
    op!(editor, "set", "entities": [stool], "field": "group", "value": true);
    editor.editor().session.apply(Operation::make_prefab(None, [stool], path(&folder, STOOL))).unwrap();
    let copy = op!(editor, "duplicate", "entities": [stool])["roots"][0].take();
    let left = [("name", json!("Left")), ("position", json!([-3, 1, 0])), ("rotation.y", json!(90))];
    for (field, value) in left.into_iter().chain([("scale", json!([2, 2, 2]))]) {
        op!(editor, "set", "entities": [stool], "field": field, "value": value);
    }
    op!(editor, "set", "entities": [copy], "field": "position", "value": [3, 1, 0]);
    op!(editor, "rename", "entity": copy, "name": "Right");
    op!(editor, "select", "entities": []);
    op!(editor, "save", "path": path(&folder, LEVEL));
    op!(editor, "camera", "eye": [0, 9, 14], "target": [0, 1, 0]);
    (folder, editor)
}

fn path(folder: &TempDir, name: &str) -> PathBuf {
    real_path(folder.path()).join(name)
}

fn bounds(editor: &mut Driver, entity: impl Into<Value>) -> [Vec3; 2] {
    let mut reply = op!(editor, "bounds", "entity": entity.into());
    ["min", "max"].map(|corner| serde_json::from_value(reply[corner].take()).unwrap())
}

fn replace_in(file: &Path, old: &str, new: &str) {
    fs::write(file, fs::read_to_string(file).unwrap().replace(old, new)).unwrap();
}

fn screenshot(editor: &mut Driver, folder: &TempDir) -> image::RgbImage {
    op!(editor, "screenshot", "path": path(folder, "shot.png"));
    image::open(path(folder, "shot.png")).unwrap().into_rgb8()
}

#[test]
fn the_rest_of_the_level_is_dimmed_and_not_picked_and_comes_back_to_the_pixel() {
    let (folder, mut editor) = level();
    op!(editor, "view", "grid": false);
    let (left, right) = (editor.project([-3.0, 3.0, 1.0]), editor.project([3.0, 2.0, 0.5]));
    let brightness = |image: &image::RgbImage, at: Vec2| u32::from(image.get_pixel(at.x as u32, at.y as u32).0[1]);
    let before = screenshot(&mut editor, &folder);
    op!(editor, "edit_prefab", "entity": "Left");
    let during = screenshot(&mut editor, &folder);
    assert!(brightness(&during, left).abs_diff(brightness(&before, left)) <= 1);
    assert!((1..brightness(&before, right) * 2 / 3).contains(&brightness(&during, right)));

    assert!(op!(editor, "pick", "at": right)["entity"].is_null());
    editor.pointer("down", left, &[]);
    editor.pointer("up", left, &[]);
    assert_eq!(editor.selected(), ["Seat"], "the root is a group, which is open here");
    assert!(editor.error(json!({"op": "delete", "entities": ["Floor"]})).contains("Floor"));

    op!(editor, "close_prefab");
    op!(editor, "select", "entities": []);
    editor.pointer("move", Vec2::ONE, &[]);
    assert!(screenshot(&mut editor, &folder) == before);
}

#[test]
fn a_drag_is_in_the_levels_space_and_the_other_instance_follows_before_it_ends() {
    let (folder, mut editor) = level();
    op!(editor, "edit_prefab", "entity": "Left");
    assert_near(bounds(&mut editor, "Seat")[0], [-4.0, 2.0, -1.0]);
    op!(editor, "select", "entities": ["Seat"]);
    let other = editor.project([3.0, 2.0, 0.5]);
    let before = screenshot(&mut editor, &folder);

    let mut grip = op!(editor, "gizmo")["handles"]["z"].take();
    let grabbed: Vec3 = serde_json::from_value(grip["world"].take()).unwrap();
    let (from, to) = (editor.project(grabbed), editor.project(grabbed + Vec3::Z * 4.0));
    editor.pointer("down", from, &[]);
    editor.pointer("move", to, &[]);
    let pixel = |image: &image::RgbImage| *image.get_pixel(other.x as u32, other.y as u32);
    assert_ne!(pixel(&screenshot(&mut editor, &folder)), pixel(&before));
    editor.pointer("up", to, &[]);

    assert_near(editor.vector("Seat", "position"), [-2.0, 1.0, 0.0]);
    op!(editor, "close_prefab");
    assert_near(bounds(&mut editor, "Right")[0], [0.5, 1.5, -0.5]);
    assert_eq!(op!(editor, "status")["dirty"], false);
}

#[test]
fn things_are_placed_pasted_dropped_and_settled_on_the_levels_floor() {
    let (folder, mut editor) = level();
    write_box_model(&path(&folder, "box.glb"), [1.0; 3]);
    op!(editor, "edit_prefab", "entity": "Left");
    let at = editor.project([0.0, 1.0, 4.0]);
    let placed = op!(editor, "place", "path": path(&folder, "box.glb"), "at": at)["root"].take();
    let [min, max] = bounds(&mut editor, placed.clone());
    assert_near(min, [-0.5, 1.0, 3.5]);
    assert_near(max, [0.5, 2.0, 4.5]);

    op!(editor, "copy", "entities": [placed]);
    let at = editor.project([-2.0, 1.0, 6.0]);
    let pasted = op!(editor, "paste", "at": at)["roots"][0].take();
    assert_near(bounds(&mut editor, pasted)[0], [-2.5, 1.0, 5.5]);

    op!(editor, "select", "entities": ["Seat"]);
    for command in ["drop_to_floor", "settle"] {
        op!(editor, "set", "field": "position.y", "value": 1);
        op!(editor, "command", "name": command);
        assert!((bounds(&mut editor, "Seat")[0].y - 1.0).abs() < 0.02, "{command}");
    }

    let whole = bounds(&mut editor, "Stool");
    assert!(op!(editor, "close_prefab")["warnings"].is_null());
    assert_near(bounds(&mut editor, "Left")[1], whole[1].into());
    assert_eq!(op!(editor, "problems")["problems"], json!([]));
}

#[test]
fn what_is_only_for_a_level_or_a_scene_file_is_refused_by_name() {
    let (folder, mut editor) = level();
    assert!(editor.error(json!({"op": "close_prefab"})).contains("no prefab"));
    assert!(editor.error(json!({"op": "edit_prefab", "entity": "Floor"})).contains("not an instance"));
    op!(editor, "play");
    assert!(editor.error(json!({"op": "edit_prefab", "entity": "Left"})).contains("stop Play"));
    op!(editor, "stop");

    op!(editor, "edit_prefab", "entity": "Left");
    assert!(editor.error(json!({"op": "play"})).contains("close the prefab"));
    assert!(editor.error(json!({"op": "save", "path": path(&folder, LEVEL)})).contains("close the prefab"));
    assert_eq!(op!(editor, "status")["open_prefabs"], json!([path(&folder, STOOL)]));
    op!(editor, "close_prefab");

    replace_in(&path(&folder, LEVEL), STOOL, "box.glb");
    op!(editor, "open", "path": path(&folder, LEVEL));
    assert!(editor.error(json!({"op": "edit_prefab", "entity": "Left"})).contains("missing"));
    write_box_model(&path(&folder, "box.glb"), [1.0; 3]);
    op!(editor, "open", "path": path(&folder, LEVEL));
    assert!(editor.error(json!({"op": "edit_prefab", "entity": "Left"})).contains("variant"));
}

#[test]
fn a_prefab_takes_in_neither_itself_nor_its_level_and_is_not_written_over_that() {
    let (folder, mut editor) = level();
    let saved = fs::read_to_string(path(&folder, LEVEL)).unwrap();
    let copied = op!(editor, "copy", "entities": ["Right"])["text"].take();
    op!(editor, "edit_prefab", "entity": "Left");
    for (request, named) in [
        (json!({"op": "paste", "text": copied}), STOOL),
        (json!({"op": "instantiate", "path": path(&folder, LEVEL)}), LEVEL),
        (json!({"op": "make_prefab", "entity": "Seat", "path": path(&folder, LEVEL)}), LEVEL),
    ] {
        let error = editor.error(request);
        assert!(error.contains("cycle") && error.contains(named), "{error}");
    }
    assert_eq!((editor.undo_depth(), fs::read_to_string(path(&folder, LEVEL)).unwrap()), (0, saved));
}

#[test]
fn changes_to_either_file_are_merged_with_its_unsaved_edits() {
    let (folder, mut editor) = level();
    editor.cube("Crate", [0.0; 3]);
    op!(editor, "edit_prefab", "entity": "Left");
    op!(editor, "set", "entities": ["Seat"], "field": "position.x", "value": 1);
    let stood_at = bounds(&mut editor, "Seat");
    replace_in(&path(&folder, STOOL), "Seat", "Cushion");
    replace_in(&path(&folder, LEVEL), "Floor", "Ground");

    assert!(editor.error(json!({"op": "close_prefab"})).contains("changed"));
    op!(editor, "reload");
    assert_eq!(bounds(&mut editor, "Cushion"), stood_at);
    op!(editor, "close_prefab");
    let entities = op!(editor, "list")["entities"].take();
    let names = Vec::from_iter(entities.as_array().unwrap().iter().map(|entity| entity["name"].as_str().unwrap()));
    assert_eq!(names, ["Ground", "Left", "Cushion", "Right", "Cushion", "Crate"]);
    assert_near(bounds(&mut editor, "Left")[0], stood_at[0].into());
}

#[test]
fn opening_the_level_after_a_kill_recovers_it_and_the_prefab() {
    let (folder, _) = level();
    let rename = |entity, name| json!({"op": "rename", "entity": entity, "name": name});
    let enter = json!({"op": "edit_prefab", "entity": "Left"});
    kill_after(folder.path(), &[open(LEVEL), rename("Floor", "Ground"), enter.clone(), rename("Seat", "Cushion")]);

    // Declining, and leaving for another scene, lose nothing.
    let replies = run(folder.path(), &[open(LEVEL), json!({"op": "new"})]);
    assert_eq!(replies[0]["recoverable"], 2);
    let recover = json!({"op": "open", "path": LEVEL, "recover": true});
    run(folder.path(), std::slice::from_ref(&recover));

    run(folder.path(), &[recover, json!({"op": "close_prefab"}), json!({"op": "save"})]);
    assert!(fs::read_to_string(path(&folder, STOOL)).unwrap().contains("Cushion"));
    assert!(fs::read_to_string(path(&folder, LEVEL)).unwrap().contains("Ground"));
    let replies = run(folder.path(), &[open(LEVEL), enter]);
    assert!(replies.iter().all(|reply| reply["recoverable"] == 0));
}
