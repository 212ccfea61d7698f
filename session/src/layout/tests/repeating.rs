use maquette_gizmo::{Handle, Mode, Space};

use super::*;

/// Grabs a handle of the gizmo, and types the amount.
fn work_gizmo(shop: &mut Workshop, mode: Mode, handle: Handle, amount: &str, modifiers: Modifiers) {
    let mut settings = shop.session.gizmo_settings();
    settings.mode = mode;
    shop.session.set_gizmo_settings(settings);
    let at = shop.session.gizmo().unwrap().grip(shop.session.viewport(), handle).unwrap().at;
    shop.send(Input::PointerDown(Pointer::new(at, modifiers)));
    shop.send(Input::PointerMove(Pointer::new(at + 9.0, modifiers)));
    shop.keys(amount);
    shop.send(Input::PointerUp(Pointer::new(at + 9.0, modifiers)));
}

#[test]
fn a_move_a_turn_and_a_resize_are_done_again_about_the_next_selection() {
    let mut shop = Workshop::new();
    let [first, second] = [0.0, 10.0].map(|x| shop.cube("Cube", [x, 0.0, 0.0], [1.0; 3]));
    assert!(shop.refusal("repeat", json!({})).contains("nothing to repeat"));
    for (mode, handle, amount) in
        [(Mode::Translate, Handle::Z, "3"), (Mode::Rotate, Handle::Y, "9 0"), (Mode::Scale, Handle::Y, "2")]
    {
        shop.select(&[first]);
        work_gizmo(&mut shop, mode, handle, amount, Modifiers::NONE);
        shop.select(&[second]);
        shop.keys("Shift+R");
    }
    let expected = Transform::at(Vec3::new(10.0, 0.0, 3.0)).with_rotation(Vec3::Y * 90.0);
    assert_eq!(shop.local(second), expected.with_scale(Vec3::new(1.0, 2.0, 1.0)));
}

#[test]
fn a_move_in_local_space_follows_the_next_selections_own_axes() {
    let mut shop = Workshop::new();
    let first = shop.cube("Cube", [0.0; 3], [1.0; 3]);
    let turned = shop.add(Kind::Empty, "Turned", None, Transform::IDENTITY.with_rotation(Vec3::Y * 90.0));
    let mut settings = shop.session.gizmo_settings();
    settings.space = Space::Local;
    shop.session.set_gizmo_settings(settings);
    shop.select(&[first]);
    work_gizmo(&mut shop, Mode::Translate, Handle::X, "2", Modifiers::NONE);
    shop.select(&[turned]);
    shop.op("repeat", json!({}));
    assert_near(shop.position(turned), [0.0, 0.0, -2.0]);
}

#[test]
fn a_duplicate_and_its_move_are_repeated_together_as_one_step() {
    for is_by_alt_drag in [false, true] {
        let mut shop = Workshop::new();
        let post = shop.cube("Post", [0.0; 3], [1.0; 3]);
        shop.select(&[post]);
        if !is_by_alt_drag {
            shop.keys("Ctrl+D");
        }
        work_gizmo(&mut shop, Mode::Translate, Handle::X, "2", Modifiers::new(false, false, is_by_alt_drag));
        let depth = shop.undo_depth();
        shop.keys("Shift+R");
        let last = shop.op("repeat", json!({}))[0];
        assert_eq!((shop.name(last), shop.position(last)), ("Post 4", Vec3::X * 6.0));
        assert_eq!((shop.session.selected(), shop.undo_depth()), (vec![last], depth + 2));

        // A later move is an action of its own.
        work_gizmo(&mut shop, Mode::Translate, Handle::Z, "1", Modifiers::NONE);
        shop.keys("Shift+R");
        assert_eq!((shop.session.scene().len(), shop.position(last)), (4, Vec3::new(6.0, 0.0, 2.0)));
    }
}

#[test]
fn a_layout_action_is_worked_out_afresh_for_the_next_selection() {
    let mut shop = Workshop::new();
    let [small, large] = [1.0, 3.0].map(|size| shop.cube("Cube", [0.0, 0.0, size * 4.0], [size; 3]));
    shop.op("array", json!({ "entities": [small], "count": [2, 1, 1] }));
    shop.select(&[large]);
    let copies = shop.op("repeat", json!({}));
    assert_eq!(shop.positions(&copies), [Vec3::new(3.0, 0.0, 12.0)]);

    shop.op("randomize", json!({ "entities": [small], "seed": 1 }));
    shop.op("repeat", json!({}));
    assert!(![0.0, shop.local(small).rotation.y].contains(&shop.local(large).rotation.y));

    let rock = shop.prefab("Rock", [0.1; 3]);
    shop.op("scatter", json!({ "paths": [rock], "on": [small], "count": 4, "seed": 1 }));
    let rocks = shop.op("repeat", json!({}));
    assert_eq!(Vec::from_iter(shop.positions(&rocks).iter().map(|point| point.y)), [1.5; 4]);
}
