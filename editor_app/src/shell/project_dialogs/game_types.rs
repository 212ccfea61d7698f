//! Lists the files of the game's types, and loads, fetches and removes them.

use egui::{Align, Context, Key, Label, Layout, TextEdit};
use maquette_game_types::BEVY_ADDRESS;
use maquette_session::EditorSession;

use super::background::weak_label;
use crate::shell::dialog::{self, DialogOutcome};
use crate::shell::file_names::name_of;
use crate::theme;
use crate::widgets::{self, Icon, count, primary_button};

pub(crate) struct GameTypesDialog {
    address: String,
}

impl GameTypesDialog {
    pub fn new() -> Self {
        Self { address: BEVY_ADDRESS.to_owned() }
    }

    /// It is chosen if the user wants to choose a file to load.
    pub fn show(&mut self, context: &Context, session: &mut EditorSession) -> DialogOutcome<()> {
        dialog::show(context, "The game's types", 460.0, |ui| {
            list_files(ui, session);
            ui.add_space(8.0);
            self.fetch_row(ui, session);
            let mut outcome = DialogOutcome::Pending;
            dialog::buttons(ui, |ui| {
                if primary_button(ui, "Load a File…").clicked() {
                    outcome = DialogOutcome::Chosen(());
                }
                if ui.button("Close").clicked() {
                    outcome = DialogOutcome::Cancelled;
                }
            });
            outcome
        })
    }

    fn fetch_row(&mut self, ui: &mut egui::Ui, session: &mut EditorSession) {
        let is_busy = session.task().is_some();
        ui.horizontal(|ui| {
            ui.label("Running Bevy game");
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let is_clicked = ui.add_enabled(!is_busy, egui::Button::new("Fetch")).clicked();
                let field = TextEdit::singleline(&mut self.address).desired_width(ui.available_width());
                let field = ui.add(field).accessible_name("Address");
                let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
                if is_clicked || (is_entered && !is_busy) {
                    let started = session.fetch_types(&self.address, None);
                    session.report(started);
                }
            });
        });
    }
}

fn list_files(ui: &mut egui::Ui, session: &mut EditorSession) {
    if session.type_files().next().is_none() {
        weak_label(ui, "Load a JSON Schema or Bevy's type registry, and Add Component will offer its types.");
    }
    let mut removed = None;
    egui::ScrollArea::vertical().max_height(240.0).show(ui, |ui| {
        for (path, components) in session.type_files() {
            ui.horizontal(|ui| {
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    if widgets::icon_button(ui, Icon::X, &format!("Remove {}", name_of(path))).clicked() {
                        removed = Some(path.to_owned());
                    }
                    match components.len() {
                        0 => ui.colored_label(theme::WARNING, "can't be read"),
                        number => ui.colored_label(theme::TEXT_WEAK, count(number, "component", "components")),
                    };
                    ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                        ui.add(Label::new(name_of(path)).truncate()).on_hover_text(path.display().to_string());
                    });
                });
            });
        }
    });
    if let Some(path) = removed {
        let result = session.unload_types(&path);
        session.report(result);
    }
}
