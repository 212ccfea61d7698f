//! The status bar: what the mouse does now, or the progress of a task; then counts and the device.

use egui::{Align, Button, Label, Layout, ProgressBar, RichText, TextStyle, Ui};
use maquette_scene::SceneRead;
use maquette_session::{EditorSession, SelectionSize, Task, TaskKind};

use super::play::PlayerInput;
use super::settings::UserSettings;
use super::viewport::ViewportPanel;
use crate::widgets::{Icon, count, glyph, thousands};
use crate::{menus, theme};

/// What the bar tells of, besides the session.
pub(super) struct StatusBar<'a> {
    pub settings: &'a UserSettings,
    pub player: &'a PlayerInput,
    pub viewport: &'a ViewportPanel,
    pub device_name: &'a str,
    pub loading_assets: usize,
    /// How many warnings and errors the log holds, but for those of earlier levels.
    pub logged: usize,
}

impl StatusBar<'_> {
    pub fn show(&self, ui: &mut Ui, session: &mut EditorSession) {
        ui.style_mut().override_text_style = Some(TextStyle::Small);
        ui.visuals_mut().override_text_color = Some(theme::TEXT_WEAK);
        ui.horizontal(|ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                ui.spacing_mut().item_spacing.x = 16.0;
                // A driver's name for itself can run to a line of version numbers.
                ui.label(self.device_name.split(" (").next().unwrap_or_default()).on_hover_text(self.device_name);
                ui.label(count(session.scene().len(), "entity", "entities"));
                if let Some(measured) = session.selection_size() {
                    ui.label(describe_size(measured)).on_hover_text("The selection's size along X, Y and Z");
                }
                if let Some(selected) = describe_selection(session) {
                    ui.label(RichText::new(selected).color(theme::TEXT));
                }
                self.badges(ui, session);
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    ui.shrink_clip_rect(ui.max_rect());
                    match session.task().filter(|task| task.kind() != TaskKind::Open) {
                        Some(task) => progress(ui, task, 140.0),
                        None if self.loading_assets > 0 => {
                            let assets = count(self.loading_assets, "asset", "assets");
                            ui.label(RichText::new(format!("Preparing {assets} to be drawn…")).color(theme::TEXT));
                        }
                        None => self.show_hints(ui, session),
                    }
                });
            });
        });
    }

    /// How much the Log and Problems tabs hold. A click shows the tab.
    fn badges(&self, ui: &mut Ui, session: &mut EditorSession) {
        let badge = |icon, color, text: &str| Button::new((glyph(icon).color(color), text.to_owned())).frame(false);
        if self.logged > 0 {
            let response = ui.add(badge(Icon::TriangleAlert, theme::WARNING, &self.logged.to_string()));
            if response.on_hover_text("Show the log").clicked() {
                menus::run(ui, session, "panel_log");
            }
        }
        if session.problem_count() > 0 {
            let text = count(session.problem_count(), "problem", "problems");
            let response = ui.add(badge(Icon::CircleAlert, theme::ERROR, &text)).accessible_name(&text);
            if response.on_hover_text("List the scene's problems").clicked() {
                menus::run(ui, session, "panel_problems");
            }
        }
    }

    fn show_hints(&self, ui: &mut Ui, session: &EditorSession) {
        let level_keys = self.settings.key_caps.level();
        let vertical_keys = self.settings.key_caps.vertical();
        let flying = format!("Right-drag + {}", level_keys.replace(' ', ""));
        let (orbit, pan) = if self.settings.middle_button_pans {
            ("Shift+middle-drag", "Middle-drag")
        } else {
            ("Middle-drag", "Shift+middle-drag")
        };
        let shown = if self.player.has_control {
            vec![(level_keys.as_str(), "walk"), ("Space", "jump"), ("Mouse", "look"), ("Esc", "free the mouse")]
        } else if session.is_player_view() {
            vec![("Click", "take control"), (orbit, "watch from the editor's camera")]
        } else if self.viewport.is_flying() {
            vec![
                (level_keys.as_str(), "fly"),
                (vertical_keys.as_str(), "down, up"),
                ("Shift", "faster"),
                ("Wheel", "speed"),
            ]
        } else if session.is_tool_busy() {
            session.tool_hint().to_vec()
        } else {
            let camera = [
                (orbit, "orbit"),
                (pan, "pan"),
                (flying.as_str(), "fly"),
                ("Wheel", "zoom"),
                ("Alt or Space+drag", "orbit"),
            ];
            [session.tool_hint(), &camera].concat()
        };
        hints(ui, &shown);
    }
}

/// What this keyboard calls the key that tools and keymaps call Ctrl.
pub(crate) const CTRL_KEY: &str = if cfg!(target_os = "macos") { "Cmd" } else { "Ctrl" };

fn hints(ui: &mut Ui, hints: &[(&str, &str)]) {
    ui.spacing_mut().item_spacing.x = 4.0;
    for &(input, effect) in hints {
        let input = input.replace("Ctrl", CTRL_KEY);
        let whole = ui.painter().layout_no_wrap(
            format!("{input}  {effect}"),
            TextStyle::Small.resolve(ui.style()),
            theme::TEXT,
        );
        if whole.size().x > ui.available_width() {
            return;
        }
        ui.label(RichText::new(input).color(theme::TEXT));
        ui.label(effect);
        ui.add_space(10.0);
    }
}

/// A task's bar and name, with a way to cancel it if it can be.
pub(super) fn progress(ui: &mut Ui, task: &Task, width: f32) {
    ui.spacing_mut().item_spacing.x = 8.0;
    ui.add(ProgressBar::new(task.fraction()).desired_width(width).desired_height(6.0).fill(theme::ACCENT));
    if task.kind() != TaskKind::Write && ui.small_button("Cancel").clicked() {
        task.cancel();
    }
    ui.add(Label::new(task.label()).truncate());
}

fn describe_size(measured: SelectionSize) -> String {
    let [x, y, z] = measured.size.to_array().map(|length| (f64::from(length) * 1e3).round() / 1e3);
    format!("{}{x} × {y} × {z} m", if measured.is_exact { "" } else { "at most " })
}

fn describe_selection(session: &EditorSession) -> Option<String> {
    let (selection, scene) = (session.selection(), session.scene());
    match selection.len() {
        0 => selection.is_grid_selected().then(|| "Grid".to_owned()),
        1 => selection.active(scene).map(|id| scene.name(id).chars().take(40).collect()),
        many => Some(format!("{} selected", thousands(many))),
    }
}
