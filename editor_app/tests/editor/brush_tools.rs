//! The brush tools, worked by a script's pointer and keys.

use glam::Vec3;
use maquette_scene::SceneRead;
use serde_json::json;

use crate::driver::{Driver, op};

fn drag(editor: &mut Driver, from: [f32; 3], to: [f32; 3]) {
    let [from, to] = [from, to].map(|point| editor.project(point));
    editor.pointer("down", from, &[]);
    editor.pointer("move", to, &[]);
    editor.pointer("up", to, &[]);
}

fn keys(editor: &mut Driver, keys: &str) {
    for key in keys.split(' ') {
        op!(editor, "key", "key": key);
    }
}

/// Where a player who walks from Z = 3 towards −Z has got to after 2.5 seconds.
fn walk(editor: &mut Driver) -> Vec3 {
    op!(editor, "play");
    op!(editor, "controls", "walk": [0, 1]);
    op!(editor, "step", "count": 150);
    let end = editor.vector("Player", "position");
    op!(editor, "stop");
    end
}

#[test]
fn a_player_walks_through_a_drawn_doorway_and_up_drawn_stairs() {
    let mut editor = Driver::new();
    op!(editor, "viewport", "size": [640, 480]);
    op!(editor, "camera", "eye": [9, 9, 12], "target": [0, 0, -2]);
    op!(editor, "tool", "name": "draw_brush");
    drag(&mut editor, [-4.0, 0.0, 4.0], [4.0, 0.0, -4.0]);
    keys(&mut editor, "- . 2 Tab 8 Tab 3 0 Enter");
    op!(editor, "tool", "settings": { "shape": "stairs" });
    drag(&mut editor, [-1.0, 0.0, -1.0], [1.0, 0.0, -4.0]);
    keys(&mut editor, "1 Tab 2 Tab 3 Enter");
    op!(editor, "brush", "name": "Landing", "min": [-1, 0, -25], "max": [1, 1, -4]);
    op!(editor, "brush", "name": "Wall", "min": [-4, 0, 0.75], "max": [4, 3, 1]);
    op!(editor, "create", "name": "Player", "kind": "player", "position": [0, 1, 3]);
    let before_the_wall = walk(&mut editor);
    assert!(before_the_wall.z > 1.0, "{before_the_wall}");

    op!(editor, "tool", "settings": { "shape": "box" });
    let depth = editor.undo_depth();
    drag(&mut editor, [-0.6, 0.03, 1.0], [0.6, 2.2, 1.0]);
    drag(&mut editor, [0.0, 1.0, 1.0], [0.0, 1.0, 0.0]);
    assert_eq!(editor.undo_depth(), depth + 1);
    let on_the_landing = walk(&mut editor);
    assert!(on_the_landing.z < -4.0 && (on_the_landing.y - before_the_wall.y - 1.0).abs() < 0.1, "{on_the_landing}");
}

#[test]
fn keys_take_up_the_tools_and_a_wrong_setting_is_named() {
    let mut editor = Driver::new();
    for (key, modifiers, name) in
        [("b", &[][..], "draw_brush"), ("b", &["shift"], "edit_brush"), ("c", &["shift"], "clip_brush")]
    {
        op!(editor, "key", "key": key, "modifiers": modifiers);
        assert_eq!(op!(editor, "tool")["name"], name);
    }
    let error =
        editor.error(json!({ "op": "tool", "name": "draw_brush", "settings": { "shape": "arch", "sides": 2 } }));
    assert_eq!(error, "the tool's setting \"sides\": it must be a whole number from 3 to 64");
    assert_eq!(op!(editor, "tool")["name"], "clip_brush");
}

#[test]
fn brushes_are_drawn_and_reshaped_where_they_are_seen_in_a_prefab_that_is_edited_in_place() {
    let folder = tempfile::tempdir().unwrap();
    let mut editor = Driver::new();
    op!(editor, "viewport", "size": [640, 480]);
    op!(editor, "brush", "name": "Block", "min": [0, 0, 0], "max": [2, 2, 2]);
    let root =
        op!(editor, "make_prefab", "entity": "Block", "path": folder.path().join("block.scene.ron"))["root"].take();
    op!(editor, "set", "entities": [root], "field": "position", "value": [10, 0, 0]);
    op!(editor, "set", "entities": [root], "field": "rotation", "value": [0, 90, 0]);
    op!(editor, "edit_prefab", "entity": root);
    op!(editor, "camera", "eye": [18, 7, 8], "target": [11, 1, -1]);

    op!(editor, "tool", "name": "edit_brush");
    drag(&mut editor, [12.0, 1.4, -0.6], [13.0, 1.4, -0.6]);
    op!(editor, "tool", "name": "draw_brush");
    drag(&mut editor, [11.0, 2.0, -1.5], [12.0, 2.0, -0.5]);
    keys(&mut editor, "1 Enter");
    op!(editor, "close_prefab");

    let scene = editor.editor().session.scene();
    let bounds: Vec<_> =
        scene.entities().filter_map(|id| scene.brush_in_world(id)).map(|solid| solid.bounds()).collect();
    let expected = [[[10.0, 0.0, -2.0], [13.0, 2.0, 0.0]], [[11.0, 2.0, -1.5], [12.0, 3.0, -0.5]]];
    assert_eq!(bounds.len(), 2);
    for (actual, expected) in bounds.into_iter().flatten().zip(expected.into_iter().flatten()) {
        crate::driver::assert_near(actual.as_vec3(), expected);
    }
}

#[test]
fn a_brush_on_a_locked_layer_is_neither_reshaped_nor_cut() {
    let mut editor = Driver::new();
    op!(editor, "viewport", "size": [640, 480]);
    op!(editor, "camera", "eye": [6, 5, 9], "target": [0, 1, 0]);
    op!(editor, "brush", "name": "Wall", "min": [-3, 0, -0.5], "max": [3, 3, 0]);
    op!(editor, "move_to_layer", "entities": ["Wall"], "layer": "Walls");
    op!(editor, "set_layer", "layer": "Walls", "locked": true);
    let faces = op!(editor, "faces", "entity": "Wall")["faces"].take();

    op!(editor, "tool", "name": "edit_brush");
    drag(&mut editor, [1.0, 1.0, 0.0], [1.0, 1.0, 2.0]);
    op!(editor, "tool", "name": "draw_brush");
    drag(&mut editor, [-1.0, 1.0, 0.0], [1.0, 2.0, 0.0]);
    keys(&mut editor, "- 1 Enter");
    assert_eq!(op!(editor, "faces", "entity": "Wall")["faces"], faces);
}
