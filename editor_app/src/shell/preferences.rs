//! The preferences dialog, with the list of keys. A change takes effect at once.

use egui::{Align, Button, ComboBox, Context, DragValue, Event, Grid, Key, Layout, RichText, ScrollArea, Ui, vec2};
use maquette_session::commands::CommandEntry;
use maquette_session::{ConfirmDelete, EditorSession, Keymap};

use super::dialog::{self, DialogOutcome};
use super::file_dialog::SystemDialogs;
use super::settings::UserSettings;
use super::{keyboard, search};
use crate::theme;
use crate::widgets::{Icon, icon_button, primary_button, search_field};

/// What this machine offers to choose from. With no window, that is nothing.
#[derive(Default)]
pub(super) struct Machine {
    /// The name of the GPU that draws.
    pub gpu: String,
    pub usable_gpus: Vec<String>,
    pub dialogs: Option<SystemDialogs>,
}

#[derive(Default)]
pub(super) struct PreferencesDialog {
    shows_keys: bool,
    query: String,
    /// The command whose new key is being waited for.
    listening: Option<String>,
    remark: Option<String>,
}

impl PreferencesDialog {
    pub fn at_keys() -> Self {
        Self { shows_keys: true, ..Self::default() }
    }

    pub fn show(
        &mut self,
        context: &Context,
        session: &mut EditorSession,
        settings: &mut UserSettings,
        machine: &Machine,
    ) -> DialogOutcome<()> {
        self.listen(context, session);
        dialog::show(context, "Preferences", 520.0, |ui| {
            ui.horizontal(|ui| {
                ui.selectable_value(&mut self.shows_keys, false, "General");
                ui.selectable_value(&mut self.shows_keys, true, "Keys");
            });
            ui.separator();
            let height = (context.content_rect().height() - 220.0).clamp(100.0, 380.0);
            ui.allocate_ui(vec2(ui.available_width(), height), |ui| {
                ui.set_min_height(height);
                if self.shows_keys { self.keys(ui, session) } else { general(ui, session, settings, machine) }
            });
            let mut outcome = DialogOutcome::Pending;
            dialog::buttons(ui, |ui| {
                if primary_button(ui, "Done").clicked() {
                    outcome = DialogOutcome::Chosen(());
                }
                if self.shows_keys
                    && ui.add_enabled(*session.keymap() != Keymap::default(), Button::new("Reset All")).clicked()
                {
                    *session.keymap_mut() = Keymap::default();
                    self.remark = None;
                }
                if let Some(remark) = self.remark.as_ref().filter(|_| self.shows_keys) {
                    ui.add(egui::Label::new(RichText::new(remark).color(theme::WARNING)).truncate());
                }
            });
            outcome
        })
    }

    /// Takes the next key press as the binding, before any widget sees it. Escape leaves the binding as it was.
    fn listen(&mut self, context: &Context, session: &mut EditorSession) {
        let Some(name) = &self.listening else { return };
        let is_typed = |event: &mut Event| matches!(event, Event::Key { .. } | Event::Text(_));
        for event in context.input_mut(|input| input.events.extract_if(.., is_typed).collect::<Vec<_>>()) {
            let Event::Key { key, pressed: true, modifiers, .. } = event else { continue };
            let Some(chord) = keyboard::chord(key, modifiers) else { continue };
            if key != Key::Escape {
                let loser = session.command_for(&chord).filter(|other| other.name != *name);
                self.remark = loser.map(|other| format!("{chord} was taken from {}.", other.title()));
                session.bind_keys(name, vec![chord]);
            }
            self.listening = None;
            return;
        }
    }

    fn keys(&mut self, ui: &mut Ui, session: &mut EditorSession) {
        search_field(ui, &mut self.query, "Search commands and keys");
        let entries: Vec<_> = session.commands().commands().cloned().collect();
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            for entry in &entries {
                let chords: Vec<_> = session.keys_of(&entry.name).iter().map(ToString::to_string).collect();
                let chords = chords.join(", ");
                if search::rank(&self.query, &format!("{} {chords}", entry.title())).is_some() {
                    ui.push_id(&entry.name, |ui| ui.horizontal(|ui| self.key_row(ui, session, entry, &chords)));
                }
            }
        });
    }

    fn key_row(&mut self, ui: &mut Ui, session: &mut EditorSession, entry: &CommandEntry, chords: &str) {
        let name = &entry.name;
        ui.label(entry.title());
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.add_space(10.0);
            let mut is_clicked = |is_enabled, icon, tooltip| {
                ui.add_enabled_ui(is_enabled, |ui| icon_button(ui, icon, tooltip)).inner.clicked()
            };
            if is_clicked(session.has_rebound_keys(name), Icon::RotateCcw, "Restore the default") {
                session.reset_keys(name);
            }
            if is_clicked(!chords.is_empty(), Icon::X, "Remove the key") {
                session.bind_keys(name, Vec::new());
            }
            let is_listening = self.listening.as_ref() == Some(name);
            let text = match chords {
                _ if is_listening => RichText::new("Press a key…"),
                "" => RichText::new("None").weak(),
                _ => RichText::new(chords),
            };
            let button = ui.add_sized([170.0, theme::ROW_HEIGHT], Button::new(text).selected(is_listening));
            if button.accessible_name(format!("Key for {}", entry.title())).clicked() {
                self.listening = if is_listening { None } else { Some(name.clone()) };
            }
        });
    }
}

fn general(ui: &mut Ui, session: &mut EditorSession, settings: &mut UserSettings, machine: &Machine) {
    let mut editing = session.preferences().clone();
    Grid::new("general").num_columns(2).min_col_width(190.0).spacing([12.0, 10.0]).show(ui, |ui| {
        let scales = [0.75, 0.9, 1.0, 1.1, 1.25, 1.5, 2.0].map(|scale: f32| (scale, format!("{:.0}%", scale * 100.0)));
        choice(ui, "Interface size", &mut settings.interface_scale, &scales);
        choice(
            ui,
            "Dragging with the middle button",
            &mut settings.middle_button_pans,
            &[(false, "Orbits"), (true, "Pans")],
        );
        let policies = [
            (ConfirmDelete::Never, "Never"),
            (ConfirmDelete::WithChildren, "When children would go too"),
            (ConfirmDelete::Always, "Always"),
        ];
        choice(ui, "Ask before deleting", &mut editing.confirm_delete, &policies);

        ui.label("Flying speed");
        ui.add(
            DragValue::new(&mut settings.fly_speed)
                .range(UserSettings::FLY_SPEEDS)
                .speed(0.1)
                .max_decimals(1)
                .suffix(" m/s"),
        );
        ui.end_row();
        ui.label("Click tolerance").on_hover_text("How far a click may be off something thin. 0 is exact.");
        ui.add(DragValue::new(&mut editing.pick_tolerance).range(0.0..=8.0).speed(0.05).max_decimals(0).suffix(" px"));
        ui.end_row();

        if machine.dialogs.is_some() {
            let dialogs = [(true, "The system's"), (false, "Maquette's own")];
            choice(ui, "File dialogs", &mut settings.system_dialogs, &dialogs);
        }
        if !machine.usable_gpus.is_empty() {
            gpu_choice(ui, &mut settings.gpu, machine);
        }
    });
    if editing != *session.preferences() {
        *session.preferences_mut() = editing;
    }
}

fn gpu_choice(ui: &mut Ui, preferred: &mut Option<String>, machine: &Machine) {
    let mut gpus = vec![(None, "Automatic")];
    gpus.extend(machine.usable_gpus.iter().map(|name| (Some(name.clone()), name.as_str())));
    // One that has been unplugged stays the preference.
    let absent = preferred.clone().filter(|name| !machine.usable_gpus.contains(name));
    gpus.extend(absent.as_deref().map(|name| (absent.clone(), name)));
    choice(ui, "GPU", preferred, &gpus);
    ui.label("");
    ui.add(egui::Label::new(RichText::new(format!("Drawing with {}", machine.gpu)).weak()).truncate());
    ui.end_row();
}

fn choice<T: Clone + PartialEq>(ui: &mut Ui, label: &str, value: &mut T, choices: &[(T, impl AsRef<str>)]) {
    ui.label(label);
    let present = choices.iter().find(|(choice, _)| choice == value).map_or("Custom", |(_, name)| name.as_ref());
    ComboBox::from_id_salt(label).width(220.0).truncate().selected_text(present).show_ui(ui, |ui| {
        for (choice, name) in choices {
            ui.selectable_value(value, choice.clone(), name.as_ref());
        }
    });
    ui.end_row();
}
