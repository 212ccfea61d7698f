//! The scene as a tree of rows.
//!
//! Only the rows in view are laid out. They are drawn from the session as it stands, and what the user did to them is
//! applied afterwards, so that no row is drawn from a scene that changed halfway down the list.

mod drag;
mod instance_mark;
mod menu;
mod row;

use std::collections::BTreeSet;

use egui::accesskit::Role;
use egui::{Align, EventFilter, Id, Key, Layout, Modifiers, PointerButton, Popup, Response, Sense, Ui, WidgetInfo};
use maquette_hierarchy::{Navigation, Row};
use maquette_history::Operation;
use maquette_scene::{EntityId, Scene, SceneRead, Uuid};
use maquette_selection::Target;
use maquette_session::EditorSession;

pub(super) use self::drag::DraggedRows;
use self::row::{Indentation, RowEvent, RowView};
use super::component_item;
use super::entry::Drafts;
use super::list::List;
use crate::widgets::{self, Icon};

/// The scene's tree, with its search field.
#[derive(Default)]
pub struct HierarchyPanel {
    list: List,
    filter: String,
    drafts: Drafts,
    /// The entity whose name is about to be typed over.
    to_rename: Option<Uuid>,
    /// The active entity when the list last scrolled to it.
    revealed: Option<Uuid>,
    /// The row under the pointer.
    hovered: Option<Target>,
    /// A collapsed row that dragged rows rest on, and since when.
    resting: Option<(EntityId, f64)>,
    rows_laid_out: usize,
}

impl HierarchyPanel {
    /// Starts renaming the active entity in its row.
    pub fn begin_rename(&mut self, session: &EditorSession) {
        self.to_rename = active_uuid(session);
        self.revealed = None;
    }

    /// How many rows the last frame laid out: a measure of work, for tests and profiles.
    pub fn rows_laid_out(&self) -> usize {
        self.rows_laid_out
    }

    /// Fills the rest of `ui`.
    pub fn ui(&mut self, ui: &mut Ui, session: &mut EditorSession) {
        let id = ui.scope_id().with("hierarchy");
        self.search_bar(ui, session);
        self.reveal(session);
        self.keys(ui, id, session);

        let (mut ui, in_view) = self.list.show(ui, id, session.hierarchy().len());
        let background = ui.interact(self.list.rect(), id, Sense::click());
        background.widget_info(|| WidgetInfo::labeled(Role::Tree, true, "Hierarchy"));
        if session.hierarchy().is_empty() {
            let (icon, text) = match session.scene().is_empty() {
                true => (Icon::Boxes, "The scene is empty.\nRight-click to add something."),
                false => (Icon::SearchX, "Nothing matches"),
            };
            widgets::empty_state(&mut ui, icon, text);
        }

        let rows: Vec<Row> = session.hierarchy().rows(in_view.clone()).collect();
        let indentation = Indentation::fitting(&rows, self.list.rect());
        let (to_rename, mut events) = (self.to_rename.take(), Vec::new());
        for (index, &row) in in_view.zip(&rows) {
            let view = RowView { session, row, index, rect: self.list.row_rect(index), indentation, list_id: id };
            view.show(&mut ui, &mut self.drafts, to_rename, &mut |event| events.push((row.entity, event)));
        }
        self.rows_laid_out = rows.len();
        self.drafts.sweep();

        self.hover(session, events.iter().find(|(_, event)| matches!(event, RowEvent::Hovered)).map(|(row, _)| *row));
        let wants_menu = events.iter().any(|(_, event)| matches!(event, RowEvent::Menu));
        for (entity, event) in events {
            self.handle(&ui, &background, session, entity, event);
        }
        // Only by the pointer: to egui, Space or Enter is a click on whatever has the focus.
        let is_plain_click = background.clicked_by(PointerButton::Primary) && click_modifiers(&ui).is_none();
        if background.secondary_clicked() || is_plain_click {
            session.select(None);
            background.request_focus();
        }
        self.drag_and_drop(&ui, session, indentation);
        Self::context_menu(&background, wants_menu || background.secondary_clicked(), session);
    }

    fn search_bar(&mut self, ui: &mut Ui, session: &mut EditorSession) {
        // The session's filter also ends when a scene is opened, or to reveal a row.
        if !session.hierarchy().is_filtered() && !session.is_filtering_rows() && !self.filter.trim().is_empty() {
            self.filter.clear();
        }
        let before = self.filter.clone();
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let more = widgets::icon_button(ui, Icon::ChevronsDownUp, "Expand or collapse");
                Popup::menu(&more).show(|ui| self.folding_items(ui, session));
                if self.filter.is_empty() {
                    let by_component = widgets::icon_button(ui, Icon::ListFilter, "Filter by component");
                    Popup::menu(&by_component).show(widgets::fitted(|ui| {
                        for name in filtered_components(session.scene()) {
                            if component_item(ui, name, true).clicked() {
                                self.filter = format!("has:{name}");
                            }
                        }
                    }));
                } else if widgets::icon_toggle(ui, Icon::X, "Clear the filter", true).clicked() {
                    self.filter.clear();
                }
                widgets::search_field(ui, &mut self.filter, "Filter");
            });
        });
        if self.filter != before {
            session.start_filtering_rows(&self.filter);
            self.list.bring_into_view(0);
            self.revealed = None;
        }
    }

    /// Scrolls to the active entity when something else has chosen it.
    fn reveal(&mut self, session: &mut EditorSession) {
        // The rows are about to be replaced.
        if session.is_filtering_rows() {
            return;
        }
        let active = active_uuid(session);
        if std::mem::replace(&mut self.revealed, active) == active {
            return;
        }
        let find = |session: &mut EditorSession| {
            session.with_rows(|rows, selection, scene| rows.reveal(scene, selection.active(scene)?))
        };
        let mut index = find(session);
        if index.is_none() && self.to_rename.is_some() {
            session.filter_rows("");
            index = find(session);
        }
        if let Some(index) = index {
            self.list.bring_into_view(index);
        }
    }

    fn keys(&mut self, ui: &Ui, id: Id, session: &mut EditorSession) {
        if !ui.memory(|memory| memory.has_focus(id)) || Popup::is_any_open(ui.ctx()) {
            return;
        }
        let arrows = EventFilter { horizontal_arrows: true, vertical_arrows: true, ..EventFilter::default() };
        ui.memory_mut(|memory| memory.set_focus_lock_filter(id, arrows));
        let page = self.list.page();
        // Over the viewport these two keep their other meanings.
        let is_pointed_at = ui.rect_contains_pointer(self.list.rect());
        let meaning = |key| match key {
            Key::ArrowUp => Some(Navigation::Up(1)),
            Key::ArrowDown => Some(Navigation::Down(1)),
            Key::ArrowLeft => Some(Navigation::Out),
            Key::ArrowRight => Some(Navigation::In),
            Key::PageUp => Some(Navigation::Up(page)),
            Key::PageDown => Some(Navigation::Down(page)),
            Key::Home if is_pointed_at => Some(Navigation::First),
            Key::End if is_pointed_at => Some(Navigation::Last),
            _ => None,
        };
        let mut moves = Vec::new();
        ui.input_mut(|input| {
            input.events.retain(|event| match *event {
                egui::Event::Key { key, pressed: true, modifiers, .. }
                    if modifiers.is_none() || modifiers.shift_only() =>
                {
                    meaning(key).map(|navigation| moves.push((navigation, modifiers.shift))).is_none()
                }
                _ => true,
            });
        });
        for (navigation, extend) in moves {
            if let Some(index) =
                session.with_rows(|rows, selection, scene| rows.navigate(scene, selection, navigation, extend))
            {
                self.list.bring_into_view(index);
            }
        }
        if is_pointed_at && ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Enter)) {
            self.begin_rename(session);
        }
    }

    /// Lights the hovered row's entity in the viewport, without disturbing a hover that the viewport has set.
    fn hover(&mut self, session: &mut EditorSession, row: Option<EntityId>) {
        let target = row.and_then(|id| Target::entity(session.scene(), id));
        let was_ours = std::mem::replace(&mut self.hovered, target) == session.selection().hovered();
        if target.is_some() || was_ours {
            session.select_with(|selection, _| selection.set_hovered(target));
        }
    }

    fn handle(&mut self, ui: &Ui, list: &Response, session: &mut EditorSession, id: EntityId, event: RowEvent) {
        let (uuid, is_selected) = (session.scene().uuid(id), session.selection().contains(id));
        let modifiers = click_modifiers(ui);
        let operation = match event {
            RowEvent::Hovered => return,
            RowEvent::Clicked => {
                let (ctrl, shift, alt) = (modifiers.command, modifiers.shift, modifiers.alt);
                session.click_row(id, maquette_session::Modifiers::new(ctrl, shift, alt));
                list.request_focus();
                None
            }
            RowEvent::Menu if is_selected => None,
            RowEvent::Menu => {
                session.select([id]);
                None
            }
            RowEvent::DoubleClicked => {
                self.to_rename = Some(uuid);
                None
            }
            RowEvent::Grabbed => {
                egui::DragAndDrop::set_payload(ui.ctx(), DraggedRows { grabbed: uuid, with_selection: is_selected });
                None
            }
            RowEvent::Folded { expanded } => {
                session.with_rows(|rows, _, scene| match modifiers.alt || modifiers.shift {
                    true => rows.set_subtree_expanded(scene, id, expanded),
                    false => rows.set_expanded(scene, id, expanded),
                });
                None
            }
            RowEvent::Hide(is_hidden) => {
                session.set_hidden(&if is_selected { session.selected() } else { vec![uuid] }, is_hidden);
                None
            }
            RowEvent::Lock(is_locked) => {
                Some(Operation::set(if is_selected { session.selected() } else { vec![uuid] }, "locked", is_locked))
            }
            RowEvent::RenameEnded(name) => {
                if ui.memory(|memory| memory.focused().is_none())
                    && !ui.input(|input| input.pointer.any_click() || input.pointer.any_down())
                {
                    list.request_focus();
                }
                name.map(|name| Operation::Rename { entity: uuid, name })
            }
        };
        if let Some(operation) = operation {
            let result = session.apply(operation);
            session.report(result);
        }
        ui.ctx().request_repaint();
    }
}

/// The keys that were held at this frame's click. In a slow frame they may have been let go since.
fn click_modifiers(ui: &Ui) -> Modifiers {
    let held = |event: &egui::Event| match event {
        egui::Event::PointerButton { modifiers, .. } => Some(*modifiers),
        _ => None,
    };
    ui.input(|input| input.events.iter().rev().find_map(held).unwrap_or(input.modifiers))
}

fn active_uuid(session: &EditorSession) -> Option<Uuid> {
    session.selection().active(session.scene()).map(|id| session.scene().uuid(id))
}

/// The components to filter by. Of a game's hundreds, only those that the scene has.
fn filtered_components(scene: &Scene) -> Vec<&'static str> {
    let compiled = scene.registry().types().iter().filter(|kind| !kind.is_internal()).map(|kind| kind.name());
    let in_use = scene.game_component_owners().flat_map(|id| scene.component_types(id)).filter(|kind| kind.is_game());
    compiled.chain(BTreeSet::from_iter(in_use.map(|kind| kind.name()))).collect()
}
