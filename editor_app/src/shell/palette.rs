//! The command palette: every command by name with its keys, and the recent files.

use std::path::PathBuf;

use egui::{
    Align, Align2, Color32, Context, Frame, Id, Key, Label, Layout, Modal, Modifiers, RichText, ScrollArea, TextEdit,
    Ui, vec2,
};
use maquette_session::{Command, EditorSession};

use super::dialog::DialogOutcome;
use super::search;
use super::settings::UserSettings;
use crate::widgets::{Icon, glyph};
use crate::{menus, theme};

/// What the user can ask for here.
#[derive(Clone)]
pub(super) enum PaletteChoice {
    Command(String),
    OpenRecent(PathBuf),
}

/// A row that matches the query.
struct PaletteRow {
    choice: PaletteChoice,
    label: String,
    summary: String,
    icon: Option<Icon>,
    shortcut: String,
    is_enabled: bool,
    rank: usize,
}

#[derive(Default)]
pub(super) struct Palette {
    query: String,
    /// The row that Enter takes.
    chosen: usize,
}

impl Palette {
    pub fn show(
        &mut self,
        context: &Context,
        session: &EditorSession,
        settings: &UserSettings,
    ) -> DialogOutcome<PaletteChoice> {
        // Before the text field can take them.
        let pressed = |key| context.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key));
        let steps_down = pressed(Key::ArrowDown) as isize - pressed(Key::ArrowUp) as isize;
        let is_entered = pressed(Key::Enter) > 0;

        let id = Id::unique("palette");
        let modal = Modal::new(id)
            .area(Modal::default_area(id).anchor(Align2::CENTER_TOP, vec2(0.0, 84.0)))
            .frame(Frame::window(&context.global_style()).inner_margin(8))
            .backdrop_color(Color32::from_black_alpha(90));
        let shown = modal.show(context, |ui| {
            ui.set_width(520.0_f32.min(context.content_rect().width() - 40.0));
            let is_new_query = self.field(ui);
            if is_new_query {
                self.chosen = 0;
            }
            let offers = offers(&self.query, session, settings);
            // The arrows go round the rows that apply, which come first.
            let usable = offers.iter().take_while(|offer| offer.is_enabled).count().max(1);
            self.chosen = (self.chosen as isize + steps_down).rem_euclid(usable as isize) as usize;

            let clicked = self.list(ui, &offers, is_new_query || steps_down != 0);
            let taken = offers.get(clicked.or(is_entered.then_some(self.chosen))?)?;
            taken.is_enabled.then(|| taken.choice.clone())
        });
        match shown.inner {
            Some(choice) => DialogOutcome::Chosen(choice),
            None if shown.should_close() => DialogOutcome::Cancelled,
            None => DialogOutcome::Pending,
        }
    }

    /// Returns whether the query has changed.
    fn field(&mut self, ui: &mut Ui) -> bool {
        let field = TextEdit::singleline(&mut self.query).prefix(glyph(Icon::Search).color(theme::TEXT_WEAK));
        let field = ui.add(field.hint_text("Type a command").margin(vec2(8.0, 8.0)).desired_width(f32::INFINITY));
        let field = field.accessible_name("Command");
        if !field.has_focus() {
            field.request_focus();
        }
        field.changed()
    }

    /// Returns the row that was clicked.
    fn list(&self, ui: &mut Ui, offers: &[PaletteRow], reveals_chosen: bool) -> Option<usize> {
        ui.spacing_mut().interact_size.y = 26.0;
        ui.spacing_mut().item_spacing.y = 0.0;
        let height = (ui.ctx().content_rect().height() - 168.0).min(338.0);
        let mut clicked = None;
        let rows = |ui: &mut Ui| {
            for (index, offer) in offers.iter().enumerate() {
                let is_chosen = index == self.chosen && offer.is_enabled;
                let add_row = |ui: &mut Ui| menus::row(ui, offer.icon, &offer.label, &offer.shortcut, is_chosen);
                let mut row = ui.add_enabled_ui(offer.is_enabled, add_row).inner;
                if !offer.summary.is_empty() {
                    row = row.on_hover_text(&offer.summary);
                }
                if is_chosen && reveals_chosen {
                    row.scroll_to_me(None);
                }
                if row.clicked() {
                    clicked = Some(index);
                }
            }
            if offers.is_empty() {
                ui.add_sized([ui.available_width(), 30.0], Label::new(RichText::new("No such command").weak()));
            }
        };
        let area = ScrollArea::vertical().max_height(height).min_scrolled_height(height);
        area.show(ui, |ui| ui.with_layout(Layout::top_down_justified(Align::Min), rows));
        clicked
    }
}

/// The best match first, and those that don't apply now last.
fn offers(query: &str, session: &EditorSession, settings: &UserSettings) -> Vec<PaletteRow> {
    let mut offers = Vec::new();
    for entry in session.commands().commands().filter(|entry| entry.name != Command::Palette.id()) {
        let Some(rank) = search::rank(query, entry.title()) else { continue };
        offers.push(PaletteRow {
            choice: PaletteChoice::Command(entry.name.clone()),
            label: entry.title().to_owned(),
            summary: entry.summary.clone(),
            icon: menus::icon_of(entry),
            shortcut: menus::shortcut(session, &entry.name).unwrap_or_default(),
            is_enabled: entry.is_enabled(session),
            rank,
        });
    }
    for scene in &settings.recent {
        let label = format!("Open Recent: {}", scene.file_name());
        let Some(rank) = search::rank(query, &label) else { continue };
        offers.push(PaletteRow {
            choice: PaletteChoice::OpenRecent(scene.path.clone()),
            label,
            summary: scene.path.display().to_string(),
            icon: None,
            shortcut: String::new(),
            is_enabled: true,
            rank,
        });
    }
    offers.sort_by_key(|offer| (!offer.is_enabled, offer.rank));
    offers
}
