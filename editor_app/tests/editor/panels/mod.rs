//! The hierarchy, the inspector and the history, driven by pointer and keyboard over a real session.

mod brush;
mod environment;
mod game_types;
mod hierarchy;
mod history;
mod inspector;
mod preview;
mod properties;

use std::sync::Arc;

use editor_app::panels::{HierarchyPanel, HistoryPanel, InspectorPanel, Panel};
use egui::accesskit::Role;
use egui::{Event, Key, Modifiers, PointerButton, Pos2, Rect, UiBuilder, pos2, vec2};
use egui_kittest::kittest::Queryable;
use egui_kittest::{Harness, Node};
use maquette_history::{Operation, read_field};
use maquette_scene::{Component, EntityId, EntityRef, Place, Registry, Scene, SceneRead, Transform};
use maquette_session::EditorSession;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A game's own component, of which the panels know nothing.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Door {
    hinge: Option<EntityRef>,
    switch: Option<EntityRef>,
    password: String,
    codes: Vec<u8>,
}

impl Component for Door {
    const NAME: &'static str = "door";
}

#[derive(Default)]
struct Panels {
    session: EditorSession,
    hierarchy: HierarchyPanel,
    inspector: InspectorPanel,
    history: HistoryPanel,
    has_fonts: bool,
    /// The keys that the panels left for the keymap.
    shortcuts: Vec<Key>,
}

impl Panels {
    fn ui(&mut self, ui: &mut egui::Ui) {
        if !std::mem::replace(&mut self.has_fonts, true) {
            return editor_app::theme::install(ui.ctx());
        }
        let mut column = |index: u8, height: f32| {
            let rect = Rect::from_min_size(pos2(10.0 + 340.0 * f32::from(index), 10.0), vec2(320.0, height));
            ui.new_child(UiBuilder::new().id_salt(index).max_rect(rect))
        };
        self.hierarchy.ui(&mut column(0, 400.0), &mut self.session);
        self.inspector.ui(&mut column(1, 1000.0), &mut self.session);
        self.history.show(&mut column(2, 200.0), &mut self.session);
        if !ui.ctx().text_edit_focused() {
            let pressed =
                |event: &Event| if let Event::Key { key, pressed: true, .. } = event { Some(*key) } else { None };
            ui.input(|input| self.shortcuts.extend(input.events.iter().filter_map(pressed)));
        }
        self.session.update(0.0);
    }
}

struct Desk(Harness<'static, Panels>);

impl Desk {
    /// A scene from names with a dash before them for each level of depth.
    fn new(outline: &str) -> Self {
        let mut registry = Registry::new();
        registry.register::<Door>().unwrap();
        let mut scene = Scene::with_registry(Arc::new(registry));
        let mut path = Vec::new();
        for word in outline.split_whitespace() {
            let name = word.trim_start_matches('-');
            path.truncate(word.len() - name.len());
            path.push(
                scene
                    .create_at(Place { parent: path.last().copied(), before: None }, name, Transform::IDENTITY)
                    .unwrap(),
            );
        }
        let panels = Panels { session: EditorSession::new(scene), ..Panels::default() };
        let builder = Harness::builder().with_size(vec2(1040.0, 1020.0)).with_step_dt(1.0 / 60.0);
        let mut desk = Self(builder.build_ui_state(|ui, panels| panels.ui(ui), panels));
        desk.settle();
        desk
    }

    fn settle(&mut self) {
        self.0.run_steps(4);
    }

    fn session(&self) -> &EditorSession {
        &self.0.state().session
    }

    fn act<T>(&mut self, action: impl FnOnce(&mut EditorSession) -> T) -> T {
        let result = action(&mut self.0.state_mut().session);
        self.settle();
        result
    }

    fn id(&self, name: &str) -> EntityId {
        let scene = self.session().scene();
        scene.entities().find(|&id| scene.name(id) == name).unwrap_or_else(|| panic!("there is no {name}"))
    }

    fn select(&mut self, names: &str) {
        let ids: Vec<_> = names.split(' ').map(|name| self.id(name)).collect();
        self.act(|session| session.select(ids));
    }

    fn get(&self, name: &str, path: &str) -> Value {
        read_field(self.session().scene(), self.id(name), path).unwrap()
    }

    fn set(&mut self, name: &str, path: &str, value: impl Into<Value>) {
        let operation = Operation::set([self.session().scene().uuid(self.id(name))], path, value);
        self.act(|session| session.apply(operation).unwrap());
    }

    fn add(&mut self, name: &str, component: &str) {
        let entities = vec![self.session().scene().uuid(self.id(name))];
        let operation = Operation::AddComponent { entities, component: component.into(), value: None };
        self.act(|session| session.apply(operation).unwrap());
    }

    fn outline(&self) -> String {
        let scene = self.session().scene();
        scene
            .entities()
            .map(|id| "-".repeat(scene.ancestors(id).count()) + scene.name(id))
            .collect::<Vec<_>>()
            .join(" ")
    }

    fn selected(&self) -> String {
        let scene = self.session().scene();
        self.session().selection().entities(scene).map(|id| scene.name(id)).collect::<Vec<_>>().join(" ")
    }

    fn undo_depth(&self) -> usize {
        self.session().history().undo_depth()
    }

    fn notices(&mut self) -> String {
        self.act(EditorSession::take_notices).into_iter().map(|notice| notice.text).collect()
    }

    fn node<'a>(&'a self, label: &'a str) -> Node<'a> {
        self.0.get_by_label(label)
    }

    fn has(&self, label: &str) -> bool {
        self.0.query_all_by_label(label).next().is_some()
    }

    fn row(&self, name: &str) -> Rect {
        self.0.get_by_role_and_label(Role::TreeItem, name).rect()
    }

    fn shown(&self, label: &str) -> String {
        self.node(label).value().unwrap()
    }

    fn point(&mut self, at: Pos2) {
        self.0.event(Event::PointerMoved(at));
        self.0.step();
    }

    fn button(&mut self, pos: Pos2, button: PointerButton, pressed: bool, modifiers: Modifiers) {
        self.0.event_modifiers(Event::PointerButton { pos, button, pressed, modifiers }, modifiers);
        self.0.step();
    }

    /// A click that is too late to make a double click with the last.
    fn click_at(&mut self, at: Pos2, button: PointerButton, modifiers: Modifiers) {
        let last = self.0.ctx.input(|input| input.time);
        self.0.input_mut().time = Some(last + 1.0);
        self.point(at);
        self.0.input_mut().time = None;
        for pressed in [true, false] {
            self.button(at, button, pressed, modifiers);
        }
        self.settle();
    }

    fn click(&mut self, label: &str) {
        self.click_at(self.node(label).rect().center(), PointerButton::Primary, Modifiers::NONE);
    }

    fn click_row(&mut self, name: &str, modifiers: Modifiers) {
        self.click_at(self.row(name).center(), PointerButton::Primary, modifiers);
    }

    /// Presses at `from` and moves to `to` over some frames, without letting go.
    fn carry(&mut self, from: Pos2, to: Pos2, frames: u8) {
        self.point(from);
        self.button(from, PointerButton::Primary, true, Modifiers::NONE);
        for frame in 1..=frames {
            self.point(from.lerp(to, f32::from(frame) / f32::from(frames)));
        }
    }

    fn release(&mut self, at: Pos2) {
        self.button(at, PointerButton::Primary, false, Modifiers::NONE);
        self.settle();
    }

    fn drag(&mut self, from: Pos2, to: Pos2) {
        self.carry(from, to, 6);
        self.release(to);
    }

    fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.0.key_press_modifiers(modifiers, key);
        self.settle();
    }

    fn write(&mut self, text: &str) {
        self.0.event(Event::Text(text.into()));
        self.settle();
    }

    /// Types over a field and presses Enter.
    fn enter(&mut self, label: &str, text: &str) {
        self.click(label);
        self.write(text);
        self.press(Modifiers::NONE, Key::Enter);
    }
}
