//! The dialog that lists what Play has changed, for the user to tick what is to stay.

use egui::{Align2, Checkbox, Context, Key, Modifiers, Rect, ScrollArea, Ui, UiBuilder, vec2};
use maquette_scene::{SceneRead, Uuid};
use maquette_session::{EditorSession, PlayChange, PlayChangeKind, PlayState};
use serde_json::Value;

use super::dialog::{self, DialogOutcome};
use crate::panels::paint_text;
use crate::theme;
use crate::widgets::{self, count, primary_button};

/// The shares of a row's width at which its name and its field end.
const COLUMNS: [f32; 2] = [0.3, 0.56];
const MOST_ROWS_IN_VIEW: usize = 14;
/// What the rest of the dialog takes of the window's height.
const FRAME_HEIGHT: f32 = 230.0;

pub(super) struct KeepDialog {
    changes: Vec<PlayChange>,
    is_ticked: Vec<bool>,
    ticked_count: usize,
    search: String,
    /// The indices of the changes that the search leaves.
    listed: Vec<usize>,
    was_running: bool,
    /// Why the last choice could not be kept.
    refusal: Option<String>,
}

impl KeepDialog {
    /// Pauses, so that the list stays true. The changes to the selection start ticked.
    pub fn open(session: &mut EditorSession) -> Option<Self> {
        let was_running = session.play_state() == PlayState::Playing;
        session.pause();
        let changes = session.play_changes();
        let changes = session.report(changes)?;
        let is_ticked = Vec::from_iter(changes.iter().map(|change| is_selected(session, change.subject)));
        Some(Self {
            ticked_count: is_ticked.iter().filter(|&&is_ticked| is_ticked).count(),
            listed: (0..changes.len()).collect(),
            search: String::new(),
            refusal: None,
            changes,
            is_ticked,
            was_running,
        })
    }

    /// Returns whether it stays open.
    pub fn show(&mut self, context: &Context, session: &mut EditorSession) -> bool {
        match dialog::show(context, "Keep changes from Play", 680.0, |ui| self.contents(ui)) {
            DialogOutcome::Pending => true,
            DialogOutcome::Cancelled => {
                if self.was_running {
                    let result = session.play();
                    session.report(result);
                }
                false
            }
            DialogOutcome::Chosen(()) => {
                let ticked = self.changes.iter().zip(&self.is_ticked).filter(|(_, is_ticked)| **is_ticked);
                let kept = Vec::from_iter(ticked.map(|(change, _)| change.clone()));
                self.refusal = session.stop_keeping_changes(&kept).err().map(|error| error.to_string());
                self.refusal.is_some()
            }
        }
    }

    fn contents(&mut self, ui: &mut Ui) -> DialogOutcome<()> {
        if self.changes.is_empty() {
            ui.label("Nothing has changed since Play began.");
        } else {
            self.search_bar(ui);
            self.rows(ui);
        }
        if let Some(refusal) = &self.refusal {
            ui.colored_label(theme::ERROR, format!("These can't be kept: {refusal}."));
        }
        let mut outcome = DialogOutcome::Pending;
        let label = match self.ticked_count {
            0 => "Stop and Keep Nothing".to_owned(),
            ticked => format!("Stop and Keep {}", count(ticked, "Change", "Changes")),
        };
        dialog::buttons(ui, |ui| {
            if primary_button(ui, &label).clicked() {
                outcome = DialogOutcome::Chosen(());
            }
            if ui.button("Cancel").clicked() {
                outcome = DialogOutcome::Cancelled;
            }
        });
        // Not in the dialog's first pass, where Enter may be what opened it; and never to throw everything away.
        let may_enter = !ui.is_sizing_pass() && self.ticked_count > 0;
        if may_enter && ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Enter)) {
            outcome = DialogOutcome::Chosen(());
        }
        outcome
    }

    fn search_bar(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            for (label, is_ticked) in [("Tick All", true), ("Tick None", false)] {
                if ui.button(label).on_hover_text("Of those that are listed").clicked() {
                    for index in self.listed.clone() {
                        self.tick(index, is_ticked);
                    }
                }
            }
            if widgets::search_field(ui, &mut self.search, "Search the changes").changed() {
                let wanted = self.search.trim().to_lowercase();
                let matches =
                    |change: &PlayChange| format!("{} {}", change.name, what(change)).to_lowercase().contains(&wanted);
                self.listed = (0..self.changes.len()).filter(|&index| matches(&self.changes[index])).collect();
            }
        });
    }

    fn rows(&mut self, ui: &mut Ui) {
        let room = (ui.ctx().content_rect().height() - FRAME_HEIGHT).max(theme::ROW_HEIGHT * 2.0);
        // By all the changes, so that the dialog keeps its size during a search.
        let height = (self.changes.len().min(MOST_ROWS_IN_VIEW) as f32 * theme::ROW_HEIGHT).min(room);
        ui.add_space(4.0);
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            let area = ScrollArea::vertical().max_height(height).min_scrolled_height(height).auto_shrink(false);
            area.show_rows(ui, theme::ROW_HEIGHT, self.listed.len(), |ui, in_view| {
                for position in in_view {
                    self.row(ui, self.listed[position]);
                }
            });
        });
    }

    fn row(&mut self, ui: &mut Ui, index: usize) {
        let (rect, response) =
            ui.allocate_exact_size(vec2(ui.available_width(), theme::ROW_HEIGHT), egui::Sense::CLICK);
        if response.contains_pointer() {
            ui.painter().rect_filled(rect, theme::RADIUS, theme::HOVER);
        }
        let change = &self.changes[index];
        let mut is_ticked = self.is_ticked[index];
        let mut corner = ui.new_child(UiBuilder::new().id_salt(index).max_rect(rect.with_min_x(rect.left() + 4.0)));
        corner.add(Checkbox::without_text(&mut is_ticked)).accessible_name(format!(
            "{}: {}",
            change.name,
            what(change)
        ));

        let [name_end, field_end] = COLUMNS.map(|share| rect.left() + rect.width() * share);
        let column = |left: f32, right: f32| Rect::from_x_y_ranges(left..=right - 8.0, rect.y_range());
        paint_text(ui, column(rect.left() + 28.0, name_end), Align2::LEFT_CENTER, &change.name, theme::TEXT_STRONG);
        paint_text(ui, column(name_end, field_end), Align2::LEFT_CENTER, &what(change), theme::TEXT);
        let values = values(change);
        let is_cut = paint_text(ui, column(field_end, rect.right()), Align2::LEFT_CENTER, &values, theme::TEXT_WEAK);
        self.tick(index, is_ticked ^ response.clicked());
        if is_cut {
            response.on_hover_text(values);
        }
    }

    fn tick(&mut self, index: usize, is_ticked: bool) {
        self.ticked_count -= usize::from(std::mem::replace(&mut self.is_ticked[index], is_ticked));
        self.ticked_count += usize::from(is_ticked);
    }
}

fn is_selected(session: &EditorSession, entity: Uuid) -> bool {
    let scene = session.scene();
    scene.find(entity).is_some_and(|id| scene.ancestors(id).chain([id]).any(|id| session.selection().contains(id)))
}

fn what(change: &PlayChange) -> String {
    let field = change.field.trim_start_matches('_');
    match change.kind {
        PlayChangeKind::Created => "new".to_owned(),
        PlayChangeKind::Deleted => "deleted".to_owned(),
        PlayChangeKind::AddedComponent => format!("{field} added"),
        PlayChangeKind::RemovedComponent => format!("{field} removed"),
        PlayChangeKind::Material => format!("material's {field}"),
        _ => field.to_owned(),
    }
}

fn values(change: &PlayChange) -> String {
    let is_whole = matches!(change.kind, PlayChangeKind::AddedComponent | PlayChangeKind::RemovedComponent);
    if is_whole || change.before == change.after {
        return String::new();
    }
    format!("{}  →  {}", brief(&change.before), brief(&change.after))
}

/// A value on one short line. Only its top level is spelled out.
fn brief(value: &Value) -> String {
    let plain = |value: &Value| match value {
        Value::Null => "none".to_owned(),
        Value::Number(number) => format!("{}", (number.as_f64().unwrap_or_default() * 1e3).round() / 1e3 + 0.0),
        Value::String(text) => text.chars().take(60).collect(),
        Value::Bool(is_on) => if *is_on { "on" } else { "off" }.to_owned(),
        Value::Array(_) | Value::Object(_) => "…".to_owned(),
    };
    match value {
        Value::Array(items) if items.len() <= 4 => Vec::from_iter(items.iter().map(plain)).join(", "),
        Value::Object(fields) => Vec::from_iter(fields.keys().take(4).map(String::as_str)).join(", "),
        _ => plain(value),
    }
}
