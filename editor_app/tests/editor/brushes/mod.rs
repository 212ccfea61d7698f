//! Brushes by script: what is drawn, walked on, recovered, instanced, exported and merged.

mod export;
mod merging;
mod prefabs;

use glam::{Vec2, Vec3};
use maquette_session::EditorSession;
use serde_json::{Value, json};

use crate::driver::{Driver, assert_near, op};

/// The faces of a box.
const RIGHT: u32 = 1;
const TOP: u32 = 3;
const FRONT: u32 = 5;

impl Driver {
    fn box_brush(&mut self, name: &str, min: [f64; 3], max: [f64; 3]) -> Value {
        op!(self, "brush", "name": name, "min": min, "max": max)["uuid"].take()
    }

    fn face(&mut self, entity: impl Into<Value>, id: u32) -> Value {
        let faces = op!(self, "faces", "entity": entity.into())["faces"].take();
        faces.as_array().unwrap().iter().find(|face| face["id"] == id).unwrap().clone()
    }

    /// The greatest corner of what an entity draws.
    fn drawn_max(&mut self, entity: impl Into<Value>) -> Vec3 {
        serde_json::from_value(op!(self, "bounds", "entity": entity.into())["max"].take()).unwrap()
    }
}

#[test]
fn a_doorway_is_cut_and_then_seen_and_picked_through() {
    let mut editor = Driver::new();
    let wall = editor.box_brush("Wall", [-3.0, 0.0, 0.0], [3.0, 3.0, 0.25]);
    let face = editor.face("Wall", FRONT);
    assert_eq!([&face["normal"], &face["center"]], [&json!([0.0, 0.0, 1.0]), &json!([0.0, 1.5, 0.25])]);
    assert_eq!(face["area"], 18.0);
    assert_eq!(op!(editor, "filter", "text": "Brush")["rows"], json!([wall]));
    op!(editor, "filter", "text": "");
    op!(editor, "view", "grid": false, "gizmo": false, "icons": false);
    op!(editor, "camera", "eye": [0, 1.5, 9], "target": [0, 1.5, 0]);
    let [in_door, above] = [1.0, 2.5].map(|height| editor.project([0.0, height, 0.25]));
    let picked = |editor: &mut Driver, at: Vec2| op!(editor, "pick", "at": at)["entity"].take();
    assert_eq!(picked(&mut editor, in_door), wall);

    editor.box_brush("Door", [-0.5, 0.0, -1.0], [0.5, 2.0, 1.0]);
    assert_eq!(op!(editor, "subtract", "entities": ["Wall"], "cutter": "Door")["roots"], json!([wall]));
    assert_eq!(picked(&mut editor, in_door), Value::Null);
    let lintel = picked(&mut editor, above);
    assert_eq!(op!(editor, "get", "entity": lintel)["parent"], wall);
    assert_eq!(op!(editor, "problems")["problems"], json!([]));
    assert!(editor.error(json!({"op": "faces", "entity": "Wall"})).contains("group of 3 brushes"));

    op!(editor, "history", "position": 1);
    assert_eq!(picked(&mut editor, in_door), wall);
}

#[test]
fn the_menu_subtracts_from_all_that_is_overlapped_and_not_locked() {
    let mut editor = Driver::new();
    for (name, z) in [("Near", 0.0), ("Far", 1.0), ("Locked", 2.0), ("Apart", 9.0)] {
        editor.box_brush(name, [-3.0, 0.0, z], [3.0, 3.0, z + 0.25]);
    }
    op!(editor, "set", "entities": ["Locked"], "field": "locked", "value": true);
    editor.box_brush("Door", [-0.5, 0.0, -1.0], [0.5, 2.0, 3.0]);
    op!(editor, "select", "entities": ["Door"]);
    op!(editor, "command", "name": "subtract_brushes");
    assert_eq!(editor.selected(), ["Near", "Far"]);
    assert_eq!(op!(editor, "status")["entities"], 4 + 2 * 3);
}

#[test]
fn a_player_walks_through_a_doorway_and_up_stairs_with_no_further_step() {
    let mut editor = Driver::new();
    editor.box_brush("Floor", [-5.0, -0.5, -20.0], [5.0, 0.0, 8.0]);
    editor.box_brush("Wall", [-5.0, 0.0, 2.0], [5.0, 3.0, 2.25]);
    editor.box_brush("Door", [-0.6, 0.0, 1.0], [0.6, 2.1, 3.0]);
    op!(editor, "subtract", "entities": ["Wall"], "cutter": "Door");
    op!(editor, "brush", "name": "Stairs", "shape": "stairs", "min": [-1, 0, -4], "max": [1, 2, 0]);
    op!(editor, "brush", "name": "Ramp", "shape": "wedge", "min": [-1, 2, -8], "max": [1, 3, -4]);
    editor.box_brush("Landing", [-1.0, 0.0, -12.0], [1.0, 3.0, -8.0]);
    editor.box_brush("End", [-1.0, 0.0, -13.0], [1.0, 9.0, -12.0]);
    op!(editor, "create", "name": "Player", "kind": "player", "position": [0, 1, 6]);

    assert_eq!(op!(editor, "play").get("warnings"), None);
    op!(editor, "controls", "walk": [0, 1]);
    op!(editor, "step", "count": 420);
    let player = editor.vector("Player", "position");
    assert!((3.8..4.0).contains(&player.y) && (-12.0..-11.0).contains(&player.z), "{player}");
}

#[test]
fn props_settle_on_brushes_and_a_group_of_them_falls_as_one_body() {
    let mut editor = Driver::new();
    editor.box_brush("Floor", [-9.0, 0.0, -9.0], [9.0, 1.0, 9.0]);
    op!(editor, "create", "name": "Crate", "kind": "cube", "position": [4, 4, 4], "parent": "Floor");
    op!(editor, "settle", "entities": ["Crate"]);
    assert!((editor.drawn_max("Crate").y - 2.0).abs() < 0.02);

    op!(editor, "brush", "name": "Arch", "shape": "arch", "min": [0, 3, 0], "max": [3, 5, 1]);
    op!(editor, "add_component", "entities": ["Arch"], "component": "rigid_body");
    assert_eq!(op!(editor, "problems")["problems"], json!([]));
    op!(editor, "play");
    op!(editor, "step", "count": 120);
    assert!((editor.drawn_max("Arch").y - 3.0).abs() < 0.02, "{}", editor.drawn_max("Arch"));
}

#[test]
fn editing_builds_no_bodies_for_brushes_until_their_colliders_are_asked_for() {
    let mut editor = Driver::new();
    editor.box_brush("Floor", [0.0; 3], [1.0; 3]);
    let colliders = |editor: &mut Driver| {
        let session = &mut editor.editor().session;
        session.update(0.0);
        session.runtime().get::<maquette_physics::Physics>().unwrap().collider_count()
    };
    assert_eq!(colliders(&mut editor), 0);
    op!(editor, "view", "colliders": true);
    assert_eq!(colliders(&mut editor), 1);
    op!(editor, "view", "colliders": false);
    assert_eq!(colliders(&mut editor), 0);
}

#[test]
fn a_painted_brush_comes_back_after_a_crash_and_is_pasted_with_its_image() {
    let folder = tempfile::tempdir().unwrap();
    let (path, image) = (folder.path().join("level.scene.ron"), folder.path().join("brick.png"));
    image::RgbaImage::from_pixel(4, 4, image::Rgba([200, 40, 40, 255])).save(&image).unwrap();
    let start = || {
        let mut session = EditorSession::default();
        session.keep_recovery_logs(folder.path().join("logs"));
        session.new_scene();
        Driver::of(session)
    };
    let mut editor = start();
    op!(editor, "save", "path": path);
    editor.box_brush("Wall", [0.0; 3], [4.0, 3.0, 0.25]);
    op!(editor, "move_face", "entity": "Wall", "face": TOP, "distance": 0.5);
    op!(editor, "set_face", "entity": "Wall", "face": FRONT, "image": image, "scale": 2);
    op!(editor, "set_face", "entity": "Wall", "face": RIGHT, "image": image);
    let brick = editor.face("Wall", FRONT)["material"].take();
    assert_eq!((editor.undo_depth(), &editor.face("Wall", RIGHT)["material"]), (4, &brick));
    let text = editor.text();
    drop(editor);

    let mut editor = start();
    op!(editor, "open", "path": path, "recover": true);
    assert_eq!(editor.text(), text);
    assert_near(editor.drawn_max("Wall"), [4.0, 3.5, 0.25]);

    op!(editor, "copy", "entities": ["Wall"]);
    op!(editor, "new");
    let copy = op!(editor, "paste")["roots"][0].take();
    assert_near(editor.drawn_max(copy.clone()), [4.0, 3.5, 0.25]);
    assert_eq!(editor.face(copy, FRONT)["material"], brick);
    assert_eq!(op!(editor, "problems")["problems"], json!([]));
}

#[test]
fn a_damaged_brush_is_a_problem_and_fails_validation() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("level.scene.ron");
    let mut editor = Driver::new();
    let wall = editor.box_brush("Wall", [0.0; 3], [4.0, 3.0, 0.25]);
    std::fs::write(&path, editor.text().replace("(0.0, 1.0, 0.0, 3.0)", "(0.0, 1.0, 0.0, -3.0)")).unwrap();

    op!(editor, "open", "path": path);
    let problems = op!(editor, "problems")["problems"].take();
    assert_eq!((problems.as_array().unwrap().len(), &problems[0]["entity"]), (1, &wall), "{problems}");
    assert!(problems[0].to_string().contains("no volume"), "{problems}");
    let validated = crate::driver::program(folder.path()).arg("validate").arg(&path).output().unwrap();
    assert_eq!(validated.status.code(), Some(1));
}

#[test]
fn the_add_menu_stands_things_on_the_floor_of_brushes_that_is_in_view() {
    let mut editor = Driver::new();
    op!(editor, "brush", "name": "Upper storey", "min": [-4, 3, -4], "max": [4, 3.25, 4]);
    op!(editor, "camera", "eye": [1, 8, 6], "target": [1, 3.25, 2]);
    op!(editor, "command", "name": "add_sphere");
    assert_eq!(editor.vector("Sphere", "position").to_array(), [1.0, 3.75, 2.0]);
}
