//! Picks that the GPU has really answered, but whose answers are held back while the editor goes on.

use maquette_assets::Primitive;
use maquette_history::{DeletePolicy, Operation};
use maquette_scene::SceneRead;
use maquette_session::{Command, Input, Kind, Modifiers, Pointer};
use maquette_viewport::Placement;

use super::*;

/// Runs frames in which the session is handed no answer. The next line that waits for picks lets them all through.
fn hold_back(driver: &mut Driver, frames: usize, during_first: impl FnOnce(&mut EditorSession)) {
    let editor = driver.editor();
    during_first(&mut editor.session);
    for _ in 0..frames {
        editor.session.update(1.0 / 60.0);
        editor.publish(|()| {}).unwrap();
        let mailbox = editor.renderer().unwrap().mailbox();
        mailbox.wait_acknowledged(mailbox.next_sequence() - 1, None);
    }
}

fn click(session: &mut EditorSession, x: f32, modifiers: Modifiers) {
    let pointer = Pointer::new(spot(x, 0.0), modifiers);
    for event in [Input::PointerDown, Input::PointerUp] {
        session.input(event(pointer));
    }
}

/// With A selected, clicks C, and has `meanwhile` happen before the answer comes.
fn click_c_while(meanwhile: impl FnOnce(&mut EditorSession)) -> Driver {
    let mut editor = three_cubes();
    op!(editor, "select", "entities": ["A"]);
    hold_back(&mut editor, 30, |session| click(session, 3.0, Modifiers::NONE));
    assert!(editor.editor().session.is_selecting());
    hold_back(&mut editor, 30, meanwhile);
    editor
}

/// Deletes C and leaves the selection as it is, as a game's script might.
fn undo_creating_c(session: &mut EditorSession) {
    session.undo().unwrap();
    assert_eq!(session.scene().len(), 2);
}

#[test]
fn a_pick_held_back_for_sixty_frames_still_selects() {
    assert_eq!(click_c_while(|session| assert_eq!(session.selection().len(), 1)).selected(), ["C"]);
}

#[test]
fn a_late_click_keeps_its_own_position_and_modifiers_and_its_turn() {
    let mut editor = three_cubes();
    op!(editor, "select", "entities": ["A"]);
    hold_back(&mut editor, 1, |session| click(session, 0.0, Modifiers::CTRL));
    hold_back(&mut editor, 3, |session| session.input(Input::PointerMove(spot(3.0, 0.0).into())));
    assert_eq!(editor.selected(), ["A", "B"]);

    hold_back(&mut editor, 1, |session| click(session, 3.0, Modifiers::NONE));
    hold_back(&mut editor, 3, |session| click(session, -3.0, Modifiers::CTRL));
    assert_eq!(editor.selected(), ["C", "A"]);
}

#[test]
fn a_pick_is_dropped_when_the_camera_or_the_viewport_changes() {
    let mut moved = click_c_while(|session| session.move_camera(|camera, _| camera.fly([0.01, 0.0, 0.0].into())));
    assert_eq!(moved.selected(), ["A"]);
    let mut resized = click_c_while(|session| session.place_viewport(Placement::sized(321.0, 240.0)).unwrap());
    assert_eq!(resized.selected(), ["A"]);
}

#[test]
fn a_pick_never_selects_what_took_its_entitys_place() {
    assert_eq!(click_c_while(undo_creating_c).selected(), ["A"]);

    let mut recycled = click_c_while(|session| {
        undo_creating_c(session);
        let transform = Transform::at([3.0, 0.0, 0.0].into());
        session.apply(Kind::Mesh(Primitive::Cube).operation("Impostor", Default::default(), transform)).unwrap();
        assert_eq!(session.scene().slot_count(), 3);
        assert!(session.is_selecting());
    });
    assert_eq!(recycled.selected(), ["A"]);

    let mut replaced = click_c_while(|session| {
        let mut scene = Scene::new();
        for _ in 0..3 {
            scene.create("Impostor").unwrap();
        }
        session.open_untitled(scene);
    });
    assert_eq!(replaced.selected(), NONE);
}

#[test]
fn a_later_choice_overtakes_a_click_in_flight() {
    let mut by_row = click_c_while(|session| {
        let b = session.scene().roots().nth(1).unwrap();
        session.click_row(b, Modifiers::NONE);
    });
    assert_eq!(by_row.selected(), ["B"]);
    let same_row = |session: &mut EditorSession| {
        let a = session.scene().roots().next().unwrap();
        session.click_row(a, Modifiers::NONE);
    };
    assert_eq!(click_c_while(same_row).selected(), ["A"]);
    assert_eq!(click_c_while(|session| session.run(Command::Cancel).unwrap()).selected(), NONE);
    let delete = |session: &mut EditorSession| {
        session.apply(Operation::Delete { entities: session.selected(), policy: DeletePolicy::Subtree }).unwrap();
    };
    assert!(!click_c_while(delete).selected().contains(&"A".to_owned()));
}

#[test]
fn a_key_pressed_after_a_click_acts_on_what_the_click_selects() {
    let mut editor = click_c_while(|session| session.input(Input::Key("Delete".parse().unwrap())));
    assert_eq!(editor.after("select_all"), ["A", "B"]);
}

#[test]
fn minimising_with_a_pick_pending_drops_it_and_recovers() {
    let mut editor = three_cubes();
    op!(editor, "select", "entities": ["A"]);
    hold_back(&mut editor, 1, |session| click(session, 3.0, Modifiers::NONE));
    for [width, height] in [[0.0, 0.0], [320.0, 0.0], [320.0, 240.0]] {
        hold_back(&mut editor, 2, |session| {
            session.place_viewport(Placement::sized(width, height)).unwrap();
            let transform = Transform::at([0.0, 4.0, width / 100.0 + height / 100.0].into());
            session
                .apply(Kind::Mesh(Primitive::Cube).operation(
                    format!("{width} by {height}"),
                    Default::default(),
                    transform,
                ))
                .unwrap();
        });
    }
    assert_eq!(editor.selected(), ["A"]);
    let stack = op!(editor, "pick", "at": spot(0.0, 4.0), "all": true);
    assert_eq!(stack["all"].as_array().unwrap().len(), 3, "edits made while minimised have arrived");
}

#[test]
fn lines_that_do_not_wait_still_apply_in_order() {
    let mut editor = three_cubes();
    for x in [0.0, 3.0, -3.0, 0.0, 3.0, 3.0] {
        op!(editor, "click", "at": spot(x, 0.0), "modifiers": ["ctrl"], "wait": false);
    }
    assert_eq!(editor.selected(), ["A", "C"]);
}

#[test]
fn a_click_that_is_not_waited_for_means_what_was_there_however_quick_its_answer() {
    let mut editor = three_cubes();
    op!(editor, "select", "entities": ["A"]);
    for frames in [0, 5] {
        op!(editor, "click", "at": spot(3.0, 0.0), "wait": false);
        hold_back(&mut editor, frames, |_| {});
        op!(editor, "delete", "entities": ["C"]);
        editor.cube("C", [3.0, 0.0, 0.0]);
        assert_eq!(editor.selected(), ["A"]);
    }
    op!(editor, "click", "at": spot(0.0, 0.0), "wait": false);
    op!(editor, "delete");
    assert_eq!(editor.after("select_all"), ["A", "C"]);
}

#[test]
fn a_pick_that_lands_during_a_gizmo_drag_does_not_replace_the_selection() {
    let mut editor = click_c_while(|session| {
        session.preferences_mut().gizmo = true;
        session.input(Input::PointerDown(spot(-3.0, 0.0).into()));
        session.input(Input::PointerMove(spot(-3.0, 2.0).into()));
    });
    assert_eq!(editor.selected(), ["A"]);
    editor.pointer("up", spot(-3.0, 2.0), &[]);
    assert_eq!((editor.selected(), editor.vector("A", "position").y.round()), (vec!["A".to_owned()], 2.0));
}
