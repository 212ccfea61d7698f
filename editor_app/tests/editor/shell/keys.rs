//! Shortcuts, the palette, remapping, and the camera's buttons.

use egui::{Event, Key, PointerButton, vec2};
use glam::Vec3;
use maquette_gizmo::Mode;
use maquette_session::Keymap;

use super::Project;

#[test]
fn the_palette_finds_a_command_by_its_initials_and_runs_only_what_applies() {
    let project = Project::new();
    let mut app = project.open();
    app.run_command("duplicate");
    assert!(app.shows("Duplicate") && app.names() == "Table Lamp");
    app.press("Escape");
    app.run_command("add sph");
    app.run_command("dakc");
    assert_eq!((app.names(), app.session().history().undo_depth()), ("Table Lamp".into(), 2));
}

#[test]
fn keys_typed_into_a_field_or_a_dialog_are_no_shortcuts() {
    let project = Project::new();
    let mut app = project.open();
    app.click("Lamp");
    let open_field: [&dyn Fn(&mut super::App); 5] = [
        &|app| app.click("Filter"),
        &|app| app.click("Search assets"),
        &|app| app.press("F2"),
        &|app| app.press("Ctrl+P"),
        &|app| app.press("Ctrl+O"),
    ];
    for open in open_field {
        open(&mut app);
        app.write("rhk");
        for chord in ["Backspace", "Delete", "Ctrl+D", "Escape"] {
            app.press(chord);
        }
        let session = app.session();
        assert!(!session.is_dirty() && session.selection().len() == 1);
        assert_eq!(session.gizmo_settings().mode, Mode::Translate);
    }
    app.write("r");
    app.press("Escape");
    assert_eq!((app.session().gizmo_settings().mode, app.session().selection().len()), (Mode::Rotate, 0));
}

#[test]
fn the_gizmos_keys_wait_while_the_hierarchy_has_the_focus_and_the_pointer() {
    let project = Project::new();
    let mut app = project.open();
    app.click("Lamp");
    let before = app.session().gizmo_settings();
    for chord in ["R", "S", "L", "P", "Shift+S"] {
        app.press(chord);
        assert_eq!(app.session().gizmo_settings(), before, "{chord}");
    }
    app.press("Ctrl+D");
    assert_eq!(app.names(), "Table Lamp Lamp 2");

    app.0.event(Event::PointerMoved(app.find("Viewport")));
    app.press("R");
    assert_eq!(app.session().gizmo_settings().mode, Mode::Rotate);
}

#[test]
fn nothing_is_deleted_or_undone_beneath_a_dragged_row_a_marquee_or_an_orbit() {
    let project = Project::new();
    let mut app = project.open();
    app.click("Lamp");
    app.press("Ctrl+D");
    let (row, sky) = (app.find("Table"), app.find("Viewport") + vec2(-200.0, -100.0));
    for (button, from) in [(PointerButton::Primary, row), (PointerButton::Primary, sky), (PointerButton::Middle, sky)] {
        let to = from + vec2(30.0, 0.0);
        app.button(from, button, true);
        app.0.event(Event::PointerMoved(to));
        app.settle();
        for chord in ["Ctrl+Z", "Delete"] {
            app.press(chord);
            assert_eq!(app.names(), "Table Lamp Lamp 2", "{chord}");
        }
        app.button(to, button, false);
        app.session().cancel_picks();
        app.settle();
    }
}

#[test]
fn flying_goes_by_where_a_key_is_and_not_by_its_letter() {
    let project = Project::new();
    let mut app = project.open();
    let (at, start) = (app.find("Viewport"), app.session().camera().camera());
    // On an AZERTY keyboard.
    for (key, place, way) in [(Key::Z, Key::W, start.forward()), (Key::A, Key::Q, Vec3::NEG_Y)] {
        let event = |pressed| Event::Key {
            key,
            physical_key: Some(place),
            pressed,
            repeat: false,
            modifiers: Default::default(),
        };
        let from = app.session().camera().camera().position;
        app.0.event(event(true));
        app.button(at, PointerButton::Secondary, true);
        app.settle();
        app.0.event(event(false));
        app.button(at, PointerButton::Secondary, false);
        app.settle();
        let flown = app.session().camera().camera().position - from;
        assert!(flown.normalize().dot(way) > 0.8, "{key:?} flew {flown}");
    }
}

#[test]
fn space_stands_in_for_alt_to_orbit_and_to_drag_a_copy() {
    let project = Project::new();
    let mut app = project.open();
    app.click("Table");
    let (handle, start) = (app.project(Vec3::Y * 0.5), *app.session().camera());
    app.0.key_down(Key::Space);
    app.drag(PointerButton::Primary, handle, handle + vec2(60.0, 0.0));
    assert_eq!(app.names(), "Table Lamp Table 2 Lamp");

    let sky = app.find("Viewport") + vec2(-200.0, -100.0);
    app.drag(PointerButton::Primary, sky, sky + vec2(60.0, 0.0));
    let orbited = *app.session().camera();
    assert!(orbited.target().abs_diff_eq(start.target(), 1e-4) && orbited.camera() != start.camera());
}

#[test]
fn a_remapped_key_is_taken_from_its_command_shown_in_tooltips_and_kept() {
    let project = Project::new();
    let mut app = project.open();
    app.run_command("keyboard short");
    app.click("Search commands and keys");
    app.write("rotate");
    app.click("Key for Rotate Tool");
    app.press("G");
    assert!(app.shows("G was taken from Grid"));
    app.click("Done");
    drop(app);

    let mut app = project.open();
    assert!(app.shows("Rotate Tool (G)"));
    app.press("R");
    assert_eq!(app.session().gizmo_settings().mode, Mode::Translate);
    app.press("G");
    assert!(app.session().gizmo_settings().mode == Mode::Rotate && app.session().preferences().grid);

    app.run_command("keyboard short");
    app.click("Reset All");
    app.click("Done");
    assert_eq!(*project.open().session().keymap(), Keymap::default());
}

#[test]
fn deleting_a_parent_asks_first_and_a_leaf_does_not() {
    let project = Project::new();
    let mut app = project.open();
    app.click("Table");
    app.press("Delete");
    assert!(app.shows("Delete 2 entities?"));
    app.press("Escape");
    assert_eq!((app.names(), app.session().selection().len()), ("Table Lamp".into(), 1));
    for chord in ["Backspace", "Enter"] {
        app.press(chord);
    }
    assert_eq!(app.names(), "");

    app.press("Ctrl+Z");
    app.click("Lamp");
    app.press("Delete");
    assert_eq!(app.names(), "Table");
}

#[test]
fn the_mouse_orbits_and_zooms_and_letters_fly_only_while_the_right_button_is_held() {
    let project = Project::new();
    let mut app = project.open();
    let (at, start) = (app.find("Viewport"), *app.session().camera());
    app.drag(PointerButton::Middle, at, at + vec2(80.0, 0.0));
    let orbited = *app.session().camera();
    assert!(orbited.target().abs_diff_eq(start.target(), 1e-4) && orbited.camera() != start.camera());

    app.0.event(Event::Zoom(2.0));
    app.settle();
    let zoomed = *app.session().camera();
    assert!(zoomed.distance() < orbited.distance() * 0.9);

    app.button(at, PointerButton::Secondary, true);
    app.0.key_down(Key::S);
    app.settle();
    app.0.key_up(Key::S);
    app.button(at, PointerButton::Secondary, false);
    app.settle();
    let flown = app.session().camera().camera().position - zoomed.camera().position;
    assert!(flown.normalize().abs_diff_eq(-zoomed.camera().forward(), 1e-3));
    assert!(app.session().gizmo_settings().mode == Mode::Translate && !app.shows("Add Here"));
}

#[test]
fn axis_views_come_from_keys_and_from_the_widget_and_f_frames_the_selection() {
    let project = Project::new();
    let mut app = project.open();
    for chord in ["7", "5"] {
        app.press(chord);
    }
    let camera = *app.session().viewport().camera();
    assert!(camera.is_orthographic() && camera.forward().abs_diff_eq(Vec3::NEG_Y, 1e-4));

    app.click_at(app.find("View axes") + vec2(31.0, 0.0));
    assert!(app.session().viewport().camera().forward().abs_diff_eq(Vec3::NEG_X, 1e-4));

    app.click("Lamp");
    app.press("F");
    assert!(app.session().camera().target().abs_diff_eq(Vec3::Y * 2.5, 1e-3));
}

#[test]
fn the_right_button_or_a_lost_focus_takes_back_a_gizmo_drag() {
    let project = Project::new();
    let mut app = project.open();
    app.click("Table");
    let from = app.project(Vec3::Y * 0.5);
    let to = from + vec2(60.0, 0.0);
    let right_button = Event::PointerButton {
        pos: to,
        button: PointerButton::Secondary,
        pressed: true,
        modifiers: Default::default(),
    };
    for interruption in [right_button, Event::WindowFocused(false)] {
        app.button(from, PointerButton::Primary, true);
        app.0.event(Event::PointerMoved(to));
        app.settle();
        assert!(app.session().drag_readout().is_some());
        app.0.event(interruption);
        for button in [PointerButton::Secondary, PointerButton::Primary] {
            app.button(to, button, false);
        }
        app.settle();
        assert!(!app.session().is_dirty() && app.session().drag_readout().is_none());
    }
}

#[test]
fn with_nothing_happening_no_frame_is_asked_for() {
    let project = Project::new();
    let mut app = project.open();
    app.click("Table");
    app.0.remove_cursor();
    app.run_until(|app| !app.shows("Looking for models"));
    app.0.run_steps(60);
    assert!(!app.0.ctx.has_requested_repaint(), "{:?}", app.0.ctx.repaint_causes());
}
