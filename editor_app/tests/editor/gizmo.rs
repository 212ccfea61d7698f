//! Gizmo drags as transactions, through the pointer.

use glam::{Vec2, Vec3};
use serde_json::json;

use crate::driver::{Driver, assert_near, op};

fn selected_crate() -> Driver {
    let mut editor = Driver::new();
    editor.cube("Crate", [0.0; 3]);
    op!(editor, "camera", "eye": [5, 6, 9], "target": [0, 0, 0]);
    op!(editor, "select", "entities": ["Crate"]);
    editor
}

/// Grabs a handle and moves the grabbed point to where `target` puts it. Returns where the pointer is.
fn drag(editor: &mut Driver, handle: &str, modifiers: &[&str], target: impl Fn(Vec3) -> Vec3) -> Vec2 {
    let mut grip = op!(editor, "gizmo")["handles"][handle].take();
    let from: Vec2 = serde_json::from_value(grip["at"].take()).unwrap();
    let to = editor.project(target(serde_json::from_value(grip["world"].take()).unwrap()));
    editor.pointer("down", from, modifiers);
    for share in [0.3, 1.4, 1.0] {
        editor.pointer("move", from.lerp(to, share), modifiers);
    }
    to
}

#[test]
fn moving_turning_and_scaling_are_one_step_each() {
    let mut editor = selected_crate();
    let turn = |point| glam::Quat::from_rotation_y(30f32.to_radians()) * point;
    let drags: [(_, _, &dyn Fn(Vec3) -> Vec3, _, _); 3] = [
        ("s", "x", &|point| point * 2.0, "scale", [2.0, 1.0, 1.0]),
        ("r", "y", &turn, "rotation", [0.0, 30.0, 0.0]),
        ("t", "xz", &|point| point + Vec3::new(1.0, 0.0, -2.0), "position", [1.0, 0.0, -2.0]),
    ];
    for (step, (key, handle, target, field, expected)) in drags.into_iter().enumerate() {
        op!(editor, "key", "key": key);
        let at = drag(&mut editor, handle, &[], target);
        editor.pointer("up", at, &[]);
        assert_near(editor.vector("Crate", field), expected);
        assert_eq!(editor.undo_depth(), 2 + step as u64);
    }
    assert_eq!(editor.selected(), ["Crate"]);
}

#[test]
fn escape_lost_focus_and_a_change_of_mode_restore_and_record_nothing() {
    let interruptions = [
        json!({"op": "key", "key": "Escape"}),
        json!({"op": "focus", "focused": false}),
        json!({"op": "key", "key": "r"}),
        json!({"op": "gizmo", "space": "local"}),
    ];
    let mut editor = selected_crate();
    let before = editor.text();
    for interruption in interruptions {
        op!(editor, "gizmo", "mode": "translate");
        let at = drag(&mut editor, "x", &[], |point| point + Vec3::X);
        assert_near(editor.vector("Crate", "position"), [1.0, 0.0, 0.0]);
        editor.ok(interruption);
        editor.pointer("up", at, &[]);
        assert_eq!((editor.text(), editor.undo_depth(), editor.selected()), (before.clone(), 1, vec!["Crate".into()]));
    }
}

#[test]
fn deleting_the_target_ends_the_drag_and_undo_finds_it_unmoved() {
    let mut editor = selected_crate();
    let at = drag(&mut editor, "y", &[], |point| point + Vec3::Y);
    op!(editor, "delete");
    editor.pointer("up", at, &[]);
    assert_eq!(editor.undo_depth(), 2);
    op!(editor, "undo");
    assert_eq!(editor.vector("Crate", "position"), Vec3::ZERO);
}

#[test]
fn a_drag_owns_the_edit_shortcuts_and_takes_a_typed_amount() {
    let mut editor = selected_crate();
    drag(&mut editor, "z", &[], |point| point + Vec3::Z);
    op!(editor, "key", "key": "z", "modifiers": ["ctrl"]);
    for key in ["Delete", "-", "1", ".", "7", "Backspace", "5", "Enter"] {
        op!(editor, "key", "key": key);
    }
    assert_eq!((editor.vector("Crate", "position"), editor.undo_depth()), (Vec3::Z * -1.5, 2));
}

#[test]
fn a_drag_that_ends_where_it_began_records_nothing() {
    let mut editor = selected_crate();
    op!(editor, "gizmo", "snap": 1);
    let at = drag(&mut editor, "x", &[], |point| point + Vec3::X * 0.45);
    editor.pointer("up", at, &[]);
    assert_eq!((editor.vector("Crate", "position"), editor.undo_depth()), (Vec3::ZERO, 1));
}

#[test]
fn an_alt_drag_leaves_a_moved_copy_as_one_step_or_nothing_if_cancelled() {
    let mut editor = selected_crate();
    let original = op!(editor, "selection")["entities"].take();
    let at = drag(&mut editor, "x", &["alt"], |point| point + Vec3::X * 2.0);
    op!(editor, "key", "key": "Escape");
    editor.pointer("up", at, &[]);
    assert_eq!((&op!(editor, "status")["entities"], &op!(editor, "selection")["entities"]), (&json!(1), &original));

    let at = drag(&mut editor, "x", &["alt"], |point| point + Vec3::X * 2.0);
    editor.pointer("up", at, &["alt"]);
    let copy = op!(editor, "selection")["active"].take();
    assert_near(editor.vector(copy.as_str().unwrap(), "position"), [2.0, 0.0, 0.0]);
    assert_eq!((editor.vector(original[0].as_str().unwrap(), "position"), editor.undo_depth()), (Vec3::ZERO, 2));
}

#[test]
fn the_grid_moves_with_the_gizmo_and_can_not_be_scaled() {
    let mut editor = selected_crate();
    op!(editor, "select", "grid": true);
    let at = drag(&mut editor, "y", &[], |point| point + Vec3::Y);
    editor.pointer("up", at, &[]);
    assert_near(serde_json::from_value(op!(editor, "grid")["origin"].take()).unwrap(), [0.0, 1.0, 0.0]);
    assert_eq!((editor.undo_depth(), &op!(editor, "gizmo", "mode": "scale")["handles"]), (2, &json!({})));
}
