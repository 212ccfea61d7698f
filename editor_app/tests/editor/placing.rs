//! Setting models down on surfaces, and dropping things to the floor.

use std::path::{Path, PathBuf};

use glam::Vec3;
use maquette_assets::Primitive;
use maquette_session::Kind;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::driver::{Driver, assert_near, op, write_box_model};

/// A table whose top is at y = 1, a wall that faces +X at x = −3, and a model of a 1 × 0.5 × 0.2 m box.
fn room() -> (Driver, PathBuf, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let model = folder.path().join("book.glb");
    write_box_model(&model, [1.0, 0.5, 0.2]);
    let mut editor = Driver::new();
    op!(editor, "create", "name": "Table", "kind": "cube", "position": [0, 0.5, 0], "scale": [2, 1, 2]);
    op!(editor, "create", "name": "Wall", "kind": "cube", "position": [-3.5, 2, 0], "scale": [1, 4, 6]);
    op!(editor, "camera", "eye": [6, 7, 8], "target": [0, 0, 0]);
    (editor, model, folder)
}

fn place(editor: &mut Driver, model: &Path, on: [f32; 3]) -> String {
    op!(editor, "place", "path": model, "at": editor.project(on))["root"].as_str().unwrap().to_owned()
}

fn entities(editor: &mut Driver) -> Value {
    op!(editor, "status")["entities"].take()
}

#[test]
fn a_model_stands_on_what_is_under_the_pointer_or_else_on_the_grid_as_one_group() {
    let (mut editor, model, _folder) = room();
    op!(editor, "set", "entities": ["Table"], "field": "locked", "value": true);
    let before = editor.text();
    for (on, expected) in [([0.3, 1.0, 0.4], [0.3, 1.25, 0.4]), ([3.0, 0.0, 1.0], [3.0, 0.25, 1.0])] {
        let root = place(&mut editor, &model, on);
        assert_near(editor.vector(&root, "position"), expected);
        assert_eq!(
            (&op!(editor, "get", "entity": root)["group"], editor.selected()),
            (&json!(true), vec!["book".into()])
        );
        op!(editor, "undo");
        assert_eq!(editor.text(), before);
    }
}

#[test]
fn a_model_hangs_on_a_wall_facing_out_and_passes_through_what_is_hidden() {
    let (mut editor, model, _folder) = room();
    let root = place(&mut editor, &model, [-3.0, 2.0, 1.0]);
    assert_near(editor.vector(&root, "position"), [-2.9, 2.0, 1.0]);
    assert_near(editor.vector(&root, "rotation"), [0.0, 90.0, 0.0]);

    op!(editor, "set", "entities": ["Table"], "field": "active", "value": false);
    let root = place(&mut editor, &model, [0.0; 3]);
    assert_near(editor.vector(&root, "position"), [0.0, 0.25, 0.0]);
}

#[test]
fn a_placed_model_follows_the_snap_step() {
    let (mut editor, model, _folder) = room();
    op!(editor, "gizmo", "snap": 2);
    let root = place(&mut editor, &model, [3.4, 0.0, 1.3]);
    assert_near(editor.vector(&root, "position"), [4.0, 0.25, 2.0]);
}

#[test]
fn on_a_wall_things_snap_along_its_face_and_stay_against_it() {
    let (mut editor, model, _folder) = room();
    op!(editor, "gizmo", "snap": 2);
    let at = editor.project([-3.0, 2.6, -1.3]);
    assert_eq!(editor.editor().session.spot_at(at), Some(Vec3::new(-3.0, 2.0, -2.0)));
    let root = place(&mut editor, &model, [-3.0, 2.6, -1.3]);
    assert_eq!(editor.vector(&root, "position"), Vec3::new(-2.9, 2.0, -2.0));
}

#[test]
fn a_double_click_never_hides_one_copy_inside_another() {
    let (mut editor, model, _folder) = room();
    op!(editor, "gizmo", "snap": 2);
    editor.editor().session.start_placing(&model);
    editor.editor().session.finish_tasks().unwrap();
    op!(editor, "double_click", "at": editor.project([3.4, 0.0, 2.8]));
    op!(editor, "key", "key": "Escape");
    assert_eq!((entities(&mut editor), editor.selected()), (json!(4), vec!["book".into()]));
}

#[test]
fn what_a_menu_adds_stands_on_a_locked_surface_and_is_numbered() {
    let (mut editor, ..) = room();
    op!(editor, "set", "entities": ["Table"], "field": "locked", "value": true);
    for x in [-0.8, 0.8] {
        let (at, session) = (editor.project([x, 1.0, 0.8]), &mut editor.editor().session);
        let spot = session.spot_at(at);
        session.create(Kind::Mesh(Primitive::Cube), spot).unwrap();
    }
    assert_near(editor.vector("Cube", "position"), [-0.8, 1.5, 0.8]);
    assert_near(editor.vector("Cube 2", "position"), [0.8, 1.5, 0.8]);
}

#[test]
fn each_click_places_a_copy_on_the_last_and_the_ghost_is_never_kept() {
    let (mut editor, model, _folder) = room();
    let (depth, at) = (editor.undo_depth(), editor.project([3.0, 0.0, 1.0]));
    editor.editor().session.start_placing(&model);
    editor.editor().session.finish_tasks().unwrap();
    editor.pointer("move", at, &[]);
    assert_eq!((entities(&mut editor), editor.undo_depth()), (json!(4), depth));

    op!(editor, "click", "at": at);
    op!(editor, "key", "key": "r");
    op!(editor, "click", "at": editor.project([3.0, 0.5, 1.0]));
    op!(editor, "key", "key": "Escape");
    assert_eq!((entities(&mut editor), editor.undo_depth()), (json!(6), depth + 2));
    let last = op!(editor, "selection")["active"].take();
    assert_near(editor.vector(last.as_str().unwrap(), "position"), [3.0, 0.75, 1.0]);
    assert_near(editor.vector(last.as_str().unwrap(), "rotation"), [0.0, 90.0, 0.0]);
}

#[test]
fn random_yaw_turns_each_copy_its_own_way() {
    let (mut editor, model, _folder) = room();
    editor.editor().session.preferences_mut().random_yaw = true;
    let turns = [(); 8].map(|()| {
        let root = place(&mut editor, &model, [3.0, 0.0, 1.0]);
        let rotation = editor.vector(&root, "rotation");
        op!(editor, "undo");
        rotation
    });
    assert!(turns.iter().all(|turn| turn.with_y(0.0) == Vec3::ZERO) && turns.iter().any(|turn| *turn != turns[0]));
}

#[test]
fn things_drop_to_what_is_below_them_in_one_step_and_what_is_sunk_comes_up() {
    let (mut editor, ..) = room();
    let falls = [("Above", [0.2, 5.0, 0.0], 1.5), ("Beside", [1.5, 5.0, 0.0], 0.5), ("Sunk", [4.0, 0.1, 0.0], 0.5)];
    for &(name, position, _) in falls.iter() {
        editor.cube(name, position);
    }
    op!(editor, "select", "entities": ["Above", "Beside", "Sunk"]);
    let depth = editor.undo_depth();
    op!(editor, "key", "key": "End");
    op!(editor, "key", "key": "End");
    for (name, [x, _, z], y) in falls {
        assert_eq!(editor.vector(name, "position"), Vec3::new(x, y, z), "{name}");
    }
    assert_eq!(editor.undo_depth(), depth + 1);
}

#[test]
fn a_model_that_can_not_be_read_places_nothing() {
    let (mut editor, model, _folder) = room();
    std::fs::write(&model, b"glTF").unwrap();
    assert!(editor.error(json!({"op": "place", "path": model, "at": [160, 120]})).contains("book.glb"));
    assert_eq!((entities(&mut editor), editor.editor().session.placing()), (json!(2), None));
}

#[test]
fn a_group_has_no_icon_of_its_own() {
    let mut editor = Driver::new();
    let marker = op!(editor, "create", "name": "Marker", "position": [1, 1, 0])["uuid"].take();
    op!(editor, "create", "name": "Part", "kind": "cube", "parent": "Marker", "position": [0, -3, 0]);
    let at = editor.project([1.0, 1.0, 0.0]);
    for (is_group, picked) in [(false, &marker), (true, &Value::Null), (false, &marker)] {
        op!(editor, "set", "entities": ["Marker"], "field": "group", "value": is_group);
        assert_eq!(&op!(editor, "pick", "at": at)["entity"], picked);
    }
}

#[test]
fn select_same_mesh_finds_the_other_copies_of_a_placed_model() {
    let (mut editor, model, _folder) = room();
    for z in [-2.0, 0.0, 2.0] {
        place(&mut editor, &model, [3.0, 0.0, z]);
    }
    op!(editor, "command", "name": "select_same_mesh");
    assert_eq!(editor.selected(), ["book 3", "book", "book 2"]);
}
