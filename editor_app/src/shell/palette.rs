//! The command palette: every action by name, with its keys.

use egui::{
    Align, Align2, Color32, Context, Frame, Id, Key, Layout, Modal, Modifiers, RichText, ScrollArea, TextEdit, vec2,
};
use maquette_session::EditorSession;

use super::action::Action;
use super::dialog::Outcome;
use super::{Settings, menus, search};
use crate::theme;
use crate::widgets::{Icon, glyph};

#[derive(Default)]
pub(super) struct Palette {
    query: String,
    chosen: usize,
}

impl Palette {
    pub fn show(&mut self, context: &Context, session: &EditorSession, settings: &Settings) -> Outcome<Action> {
        let pressed = |key| context.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key));
        let (down, up, entered) = (pressed(Key::ArrowDown), pressed(Key::ArrowUp), pressed(Key::Enter) > 0);
        let id = Id::unique("palette");
        let modal = Modal::new(id).area(Modal::default_area(id).anchor(Align2::CENTER_TOP, vec2(0.0, 84.0)));
        let modal = modal
            .frame(Frame::window(&context.global_style()).inner_margin(8))
            .backdrop_color(Color32::from_black_alpha(90));
        let shown = modal.show(context, |ui| {
            ui.set_width(520.0_f32.min(context.content_rect().width() - 40.0));
            let field = TextEdit::singleline(&mut self.query).prefix(glyph(Icon::Search).color(theme::TEXT_WEAK));
            let field = ui.add(field.hint_text("Type a command").margin(vec2(8.0, 8.0)).desired_width(f32::INFINITY));
            let field = field.accessible_name("Command");
            if !field.has_focus() {
                field.request_focus();
            }

            let matches = matching(&self.query, session, settings);
            let usable = matches.iter().take_while(|action| action.is_enabled(session)).count().max(1);
            self.chosen = (if field.changed() { 0 } else { self.chosen } + down + up * (usable - 1)) % usable;
            let mut picked = entered.then_some(self.chosen);
            ui.spacing_mut().interact_size.y = 26.0;
            ui.spacing_mut().item_spacing.y = 0.0;
            let height = (context.content_rect().height() - 168.0).min(338.0);
            ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
                ui.with_layout(Layout::top_down_justified(Align::Min), |ui| {
                    for (index, action) in matches.iter().enumerate() {
                        let (shortcut, is_enabled) =
                            (action.shortcut(session).unwrap_or_default(), action.is_enabled(session));
                        let is_chosen = index == self.chosen && is_enabled;
                        let row = ui.add_enabled_ui(is_enabled, |ui| {
                            menus::row(ui, action.icon(), &action.full_label(), &shortcut, is_chosen)
                        });
                        if is_chosen && (down + up > 0 || field.changed()) {
                            row.inner.scroll_to_me(None);
                        }
                        picked = row.inner.clicked().then_some(index).or(picked);
                    }
                    if matches.is_empty() {
                        ui.add_sized(
                            [ui.available_width(), 30.0],
                            egui::Label::new(RichText::new("No such command").weak()),
                        );
                    }
                });
            });
            matches.get(picked?).filter(|action| action.is_enabled(session)).cloned()
        });
        match shown.inner {
            Some(action) => Outcome::Chosen(action),
            None if shown.should_close() => Outcome::Cancelled,
            None => Outcome::Pending,
        }
    }
}

/// The best match first, and those that don't apply now last.
fn matching(query: &str, session: &EditorSession, settings: &Settings) -> Vec<Action> {
    let ranked = Action::all(settings).filter_map(|action| Some((search::rank(query, &action.full_label())?, action)));
    let mut ranked: Vec<_> = ranked.collect();
    ranked.sort_by_cached_key(|(rank, action)| (!action.is_enabled(session), *rank));
    ranked.into_iter().map(|(_, action)| action).collect()
}
