//! The whole interface, driven by pointer and keyboard with no window.

mod assets;
mod compare;
mod context_menu;
mod export;
mod files;
mod fitting;
mod in_place;
mod keys;
mod layers;
mod menus;
mod play;
mod prefabs;
mod problems;
mod settings;
mod shading;
mod tool_settings;
mod views;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use editor_app::Builder;
use editor_app::shell::{Folders, Shell};
use egui::{Event, Key, Modifiers, PointerButton, Pos2, pos2, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use glam::Vec3;
use maquette_scene::SceneRead;
use maquette_scene::file::real_path;
use maquette_session::EditorSession;
use tempfile::TempDir;

use crate::driver::{Driver, op};

const LEVEL: &str = "level.scene.ron";

/// A project folder, which also holds the user's settings.
struct Project(TempDir);

impl Project {
    /// Its level has a Table, with a Lamp as its child.
    fn new() -> Self {
        let (project, mut editor) = (Self(tempfile::tempdir().unwrap()), Driver::new());
        editor.cube("Table", [0.0, 0.5, 0.0]);
        op!(editor, "create", "name": "Lamp", "kind": "point_light", "parent": "Table", "position": [0, 2, 0]);
        op!(editor, "save", "path": project.path(LEVEL));
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        real_path(self.0.path()).join(name)
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Starts the editor on the level.
    fn open(&self) -> App {
        self.open_built(Builder::new())
    }

    /// Starts a game's editor on the level.
    fn open_built(&self, editor: Builder) -> App {
        let mut folders = Folders::default();
        folders.settings = Some(self.path(".settings"));
        folders.thumbnails = Some(self.path(".thumbnails"));
        let (mut shell, mut session) = editor.into_shell(folders).unwrap();
        session.keep_recovery_logs(self.path(".recovery"));
        shell.start(&mut session, Some(&self.path(LEVEL)));
        let builder = Harness::builder().with_size(vec2(1280.0, 800.0)).with_step_dt(1.0 / 60.0);
        let builder = builder.with_context_setup(editor_app::theme::install);
        let mut app = App(builder.build_ui_state(|ui, (shell, session)| shell.ui(ui, session), (shell, session)));
        app.settle();
        app
    }
}

struct App(Harness<'static, (Shell, EditorSession)>);

impl App {
    fn shell(&mut self) -> &mut Shell {
        &mut self.0.state_mut().0
    }

    fn session(&mut self) -> &mut EditorSession {
        &mut self.0.state_mut().1
    }

    /// Runs frames until file work and the camera have come to an end.
    fn settle(&mut self) {
        for _ in 0..2 {
            self.0.run_steps(3);
            self.run_until(|app| app.session().task().is_none() && !app.session().camera().is_easing());
        }
    }

    #[track_caller]
    fn run_until(&mut self, mut is_done: impl FnMut(&mut Self) -> bool) {
        let start = Instant::now();
        while !is_done(self) {
            assert!(start.elapsed() < Duration::from_secs(300), "it never happened");
            std::thread::sleep(Duration::from_millis(5));
            self.0.step();
        }
    }

    /// Leaves as the window does when it closes.
    fn close(self) {
        let (mut shell, session) = self.0.into_state();
        shell.save_settings(&session);
    }

    fn title(&self) -> String {
        let (shell, session) = self.0.state();
        shell.title(session).replace(" - Maquette", "")
    }

    fn names(&mut self) -> String {
        let scene = self.session().scene();
        scene.entities().map(|id| scene.name(id)).collect::<Vec<_>>().join(" ")
    }

    fn shows(&self, text: &str) -> bool {
        self.0.query_all_by_label_contains(text).next().is_some()
    }

    /// The middle of the last widget with this label, which is the one on top.
    #[track_caller]
    fn find(&self, label: &str) -> Pos2 {
        self.0.get_all_by_label(label).last().unwrap().rect().center()
    }

    #[track_caller]
    fn find_containing(&self, text: &str) -> Pos2 {
        self.0.get_by_label_contains(text).rect().center()
    }

    fn project(&mut self, point: Vec3) -> Pos2 {
        let at = self.session().viewport().project(point).unwrap();
        pos2(at.x, at.y)
    }

    fn button(&mut self, pos: Pos2, button: PointerButton, pressed: bool) {
        self.0.event(Event::PointerMoved(pos));
        self.0.event(Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE });
        self.0.step();
    }

    fn drag(&mut self, button: PointerButton, from: Pos2, to: Pos2) {
        self.button(from, button, true);
        self.0.event(Event::PointerMoved(from.lerp(to, 0.5)));
        self.button(to, button, false);
        self.settle();
    }

    fn click_at(&mut self, at: Pos2) {
        self.drag(PointerButton::Primary, at, at);
    }

    #[track_caller]
    fn click(&mut self, label: &str) {
        self.click_at(self.find(label));
    }

    /// Presses a chord, such as `Ctrl+Shift+Z`.
    fn press(&mut self, chord: &str) {
        let mut modifiers =
            if chord.contains("Ctrl+") { Modifiers::CTRL | Modifiers::COMMAND } else { Modifiers::NONE };
        modifiers.shift = chord.contains("Shift+");
        modifiers.alt = chord.contains("Alt+");
        self.0.key_press_modifiers(modifiers, Key::from_name(chord.rsplit('+').next().unwrap()).unwrap());
        self.settle();
    }

    /// Types as a keyboard does: each character is a key as well as text.
    fn write(&mut self, text: &str) {
        for character in text.chars().map(String::from) {
            if let Some(key) = Key::from_name(&character) {
                self.0.key_press(key);
            }
            self.0.event(Event::Text(character));
        }
        self.settle();
    }

    fn enter(&mut self, text: &str) {
        self.0.event(Event::Text(text.into()));
        self.settle();
        self.press("Enter");
    }

    fn run_command(&mut self, name: &str) {
        self.press("Ctrl+P");
        self.enter(name);
    }
}
