//! Playing from the toolbar, and who has the keys meanwhile.

use egui::{Event, Key, PointerButton, vec2};
use glam::Vec3;
use maquette_history::Operation;
use maquette_scene::SceneRead;
use maquette_scene::components::{Motion, RigidBody};
use maquette_session::{Command, PlayState};

use super::{App, Project};

impl App {
    fn player_after(&mut self, key: Key, frames: usize) -> Vec3 {
        self.0.key_down(key);
        self.0.run_steps(frames);
        self.0.key_up(key);
        self.0.step();
        let player = self.session().player().unwrap().character;
        self.session().scene().world(player).translation.into()
    }
}

#[test]
fn the_player_has_the_keys_and_the_mouse_from_play_until_escape_and_again_after_a_click() {
    let project = Project::new();
    let mut app = project.open();
    app.run_command("Open Demo Level");
    let tool = app.session().gizmo_settings().mode;
    app.click("Play (F5)");
    assert!(app.shell().holds_pointer() && app.session().is_player_view());

    assert!(app.player_after(Key::S, 12).z > 9.3 && app.session().gizmo_settings().mode == tool);
    app.0.event(Event::MouseMoved(vec2(750.0, 0.0)));
    assert!(app.player_after(Key::W, 6).x > 0.4);
    let jumped = app.player_after(Key::Space, 20);
    assert!(jumped.y > 2.0 && app.session().play_state() == PlayState::Playing);

    app.press("Escape");
    assert!(!app.shell().holds_pointer() && (app.player_after(Key::W, 6).x - jumped.x).abs() < 0.01);
    let middle = app.find("Viewport");
    app.click_at(middle);
    assert!(app.shell().holds_pointer() && !app.session().is_selecting());
    app.press("F6");
    assert!(!app.shell().holds_pointer() && app.shows("Paused"));
    app.click("Stop (F8)");
    assert_eq!((app.session().play_state(), app.session().looking_through()), (PlayState::Editing, None));
}

#[test]
fn a_settle_shows_in_the_status_bar_where_it_can_be_cancelled() {
    let project = Project::new();
    let mut app = project.open();
    let table = app.session().find_by_name("Table")[0];
    app.session().select([table]);
    app.session().run(Command::Settle).unwrap();
    // No task is taken in while a transaction is open, so this one shows however quick it is.
    let uuid = app.session().scene().uuid(table);
    app.session().preview(Operation::set([uuid], "scale.x", 2)).unwrap();
    app.0.run_steps(2);
    assert!(app.shows("Settling"));
    let cancel = app.find("Cancel");
    app.button(cancel, PointerButton::Primary, true);
    app.button(cancel, PointerButton::Primary, false);
    app.session().cancel();
    app.settle();
    assert!(!app.shows("Settling") && !app.shows("nothing to land on") && !app.session().is_dirty());
}

#[test]
fn the_palette_fits_a_collider_to_the_selection() {
    let project = Project::new();
    let mut app = project.open();
    let table = app.session().find_by_name("Table")[0];
    app.session().select([table]);
    app.run_command("Fit Kinematic Box Collider");
    assert_eq!(app.session().scene().get::<RigidBody>(table).map(|body| body.motion), Some(Motion::Kinematic));
}

#[test]
fn the_list_of_changes_keeps_those_that_are_ticked() {
    let project = Project::new();
    let mut app = project.open();
    let table = app.session().find_by_name("Table")[0];
    let uuid = app.session().scene().uuid(table);
    app.session().play().unwrap();
    app.session().apply(Operation::set([uuid], "scale.x", 3)).unwrap();
    app.session().apply(Operation::set([uuid], "locked", true)).unwrap();
    app.press("Ctrl+F8");
    assert_eq!(app.session().play_state(), PlayState::Paused);
    app.click("Table: scale");
    app.click("Stop and Keep 1 Change");
    let scene = app.session().scene();
    assert_eq!((scene.transform(table).scale.x, scene.flags(table).locked), (3.0, false));
    assert_eq!(app.session().play_state(), PlayState::Editing);
}
