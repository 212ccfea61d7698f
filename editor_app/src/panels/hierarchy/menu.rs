//! The tree's menus. The context menu acts on the selection, which a right click has made include its row.

use egui::{Button, Popup, Response, SetOpenCommand, Ui};
use maquette_session::{Command, EditorSession, Kind};

use super::HierarchyPanel;
use crate::shell::action::{command_icon, kind_icon};
use crate::shell::menus::{row, submenu};
use crate::widgets::fitted;

const ROW_COMMANDS: [&[Command]; 5] = [
    &[Command::Rename, Command::Cut, Command::Copy, Command::Paste, Command::Duplicate],
    &[Command::Group, Command::Ungroup],
    &[Command::ToggleHidden, Command::ToggleLocked, Command::ToggleIsolation, Command::Frame],
    &[Command::SelectParent, Command::SelectChildren, Command::SelectSameMesh],
    &[Command::Delete, Command::DeleteKeepingChildren],
];
const BACKGROUND_COMMANDS: [&[Command]; 2] =
    [&[Command::Paste, Command::Import], &[Command::SelectAll, Command::ShowAll]];

impl HierarchyPanel {
    pub(super) fn context_menu(list: &Response, open: bool, session: &mut EditorSession) {
        let popup = Popup::context_menu(list).open_memory(open.then_some(SetOpenCommand::Bool(true)));
        popup.show(fitted(|ui| {
            let on_row = !session.selection().is_empty();
            submenu(ui, if on_row { "Add Child" } else { "Add" }, |ui| {
                for kind in Kind::all() {
                    if row(ui, Some(kind_icon(kind)), kind.label(), "", false).clicked() {
                        add(session, kind);
                    }
                }
            });

            for group in if on_row { &ROW_COMMANDS[..] } else { &BACKGROUND_COMMANDS } {
                ui.separator();
                for &command in *group {
                    if item(ui, session, command) {
                        let result = session.run(command);
                        session.report(result);
                    }
                }
            }
        }));
    }

    pub(super) fn folding_items(&mut self, ui: &mut Ui, session: &mut EditorSession) {
        for (label, expanded) in [("Expand All", true), ("Collapse All", false)] {
            if ui.add_enabled(!session.hierarchy().is_filtered(), Button::new(label)).clicked() {
                session.with_rows(|rows, _, scene| rows.set_all_expanded(scene, expanded));
            }
        }
        if ui.add_enabled(!session.selection().is_empty(), Button::new("Reveal Selection")).clicked() {
            session.filter_rows("");
            self.revealed = None;
        }
    }
}

/// A command's menu item, with its keys. True if it was chosen.
fn item(ui: &mut Ui, session: &EditorSession, command: Command) -> bool {
    let keys = session.keymap().chords(command).first().map(ToString::to_string).unwrap_or_default();
    ui.add_enabled_ui(session.can_run(command), |ui| row(ui, command_icon(command), command.label(), &keys, false))
        .inner
        .clicked()
}

/// Adds an entity under the active one, or where the camera looks if there is none.
fn add(session: &mut EditorSession, kind: Kind) {
    let result = match session.selection().active(session.scene()) {
        None => session.create(kind, None),
        Some(parent) => session.create_child(kind, parent),
    };
    session.report(result);
}
