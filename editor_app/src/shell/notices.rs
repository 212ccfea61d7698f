//! Notices: cards in the viewport's corner that go away by themselves, and the log that keeps them. Errors stay until
//! they are dismissed. A repeated notice is counted, not stacked. One that is about an entity goes there on a click.
//! When another level is opened, those about the last one are left in the log alone.

use std::collections::VecDeque;

use egui::{
    Align, Align2, Area, Context, CursorIcon, Frame, Id, Label, Layout, Order, Rect, RichText, ScrollArea, Sense, Ui,
    vec2,
};
use maquette_scene::{Uuid, WarningKind};
use maquette_session::{EditorSession, Notice, Severity};

use crate::panels::Panel;
use crate::widgets::{Icon, empty_state, glyph, icon_button};
use crate::{menus, theme};

const MOST_KEPT: usize = 500;
const MOST_SHOWN: usize = 3;

/// A command that a notice suggests.
#[derive(Clone, Copy)]
pub(super) struct Suggestion {
    pub label: &'static str,
    pub command: &'static str,
}

const RELINK: Suggestion = Suggestion { label: "Relink…", command: "relink_missing_files" };
const EDIT_ENVIRONMENT: Suggestion = Suggestion { label: "Edit the environment", command: "edit_environment" };
const DIM_LIGHTS: Suggestion = Suggestion { label: "Dim the lights", command: "dim_lights" };
const FIT_EXPOSURE: Suggestion = Suggestion { label: "Fit the exposure", command: "fit_exposure" };
const KEEP_SUN: Suggestion = Suggestion { label: "Keep the sun", command: "keep_default_sun" };

fn suggestions_for(Notice { kind, entity, file, .. }: &Notice) -> Vec<Suggestion> {
    match kind {
        Some(WarningKind::MissingAsset) if file.as_ref().is_some_and(|file| !file.exists()) => vec![RELINK],
        Some(WarningKind::Exposure) if entity.is_some() => vec![DIM_LIGHTS, FIT_EXPOSURE],
        Some(WarningKind::Exposure) => vec![EDIT_ENVIRONMENT],
        Some(WarningKind::DefaultSun) => vec![KEEP_SUN],
        _ => Vec::new(),
    }
}

/// What a notice is about, which says how long it matters.
#[derive(Clone, Copy, PartialEq)]
enum NoticeScope {
    Editor,
    Level,
    /// It stays if the next one can't be opened.
    DepartingLevel,
    FormerLevel,
}

struct LogEntry {
    scope: NoticeScope,
    severity: Severity,
    text: String,
    entity: Option<Uuid>,
    suggestions: Vec<Suggestion>,
    count: usize,
    /// When its card goes; not set until the card is first laid out.
    expires: Option<f64>,
}

impl LogEntry {
    fn icon(&self) -> RichText {
        match self.severity {
            Severity::Info if !self.suggestions.is_empty() => glyph(Icon::Info).color(theme::ACCENT),
            Severity::Info => glyph(Icon::CircleCheck).color(theme::SUCCESS),
            Severity::Warning => glyph(Icon::TriangleAlert).color(theme::WARNING),
            Severity::Error => glyph(Icon::CircleX).color(theme::ERROR),
        }
    }

    fn seconds(&self) -> f64 {
        match self.severity {
            Severity::Info if !self.suggestions.is_empty() => 60.0,
            Severity::Info => 3.0,
            Severity::Warning if !self.suggestions.is_empty() => 20.0,
            Severity::Warning => 8.0,
            Severity::Error => f64::INFINITY,
        }
    }

    fn show_text(&mut self, ui: &mut Ui, session: &mut EditorSession) {
        ui.vertical(|ui| {
            self.show_sentence(ui, session);
            for &Suggestion { label, command } in &self.suggestions {
                if ui.link(label).clicked() {
                    menus::run(ui, session, command);
                    // It has been answered, so its card goes.
                    self.expires = Some(0.0);
                }
            }
        });
    }

    fn show_sentence(&self, ui: &mut Ui, session: &mut EditorSession) {
        let text = if self.count > 1 { format!("{} (×{})", self.text, self.count) } else { self.text.clone() };
        let label = Label::new(text).wrap().selectable(true);
        // The entity may have been deleted since, or have been a prefab's.
        let Some(entity) = self.entity.filter(|&uuid| session.scene().require(uuid).is_ok()) else {
            ui.add(label);
            return;
        };
        let response = ui.add(label.sense(Sense::click())).on_hover_cursor(CursorIcon::PointingHand);
        if response.on_hover_text("Go to the entity").clicked() {
            session.show_entity(entity);
        }
    }
}

#[derive(Default)]
pub(super) struct Notices(VecDeque<LogEntry>);

impl Notices {
    /// Tells of something that is about the editor itself, whichever level is open.
    pub(super) fn push(&mut self, severity: Severity, text: impl Into<String>) {
        self.log(NoticeScope::Editor, Notice::new(severity, text.into()));
    }

    /// Tells of something that is about the open level.
    pub(super) fn add(&mut self, notice: Notice) {
        self.log(NoticeScope::Level, notice);
    }

    fn log(&mut self, scope: NoticeScope, notice: Notice) {
        let suggestions = suggestions_for(&notice);
        let Notice { severity, text, entity, .. } = notice;
        match severity {
            Severity::Info => tracing::info!("{text}"),
            Severity::Warning => tracing::warn!("{text}"),
            Severity::Error => tracing::error!("{text}"),
        }
        let repeated = self.0.pop_back_if(|last| last.text == text && last.scope != NoticeScope::FormerLevel);
        let earlier = repeated.map_or(0, |last| last.count);
        self.0.push_back(LogEntry { scope, severity, text, entity, suggestions, count: earlier + 1, expires: None });
        if self.0.len() > MOST_KEPT {
            self.0.pop_front();
        }
    }

    /// Shows a card with a link that runs a command.
    pub(super) fn suggest(&mut self, text: &str, suggestion: Suggestion) {
        self.add(Notice::new(Severity::Info, text));
        self.0.back_mut().expect("it was just pushed").suggestions = vec![suggestion];
    }

    /// Marks what has been said of the open level. The next one's warnings may come before it has [arrived](Self::arrive).
    pub(super) fn depart(&mut self) {
        for notice in self.0.iter_mut().filter(|notice| notice.scope == NoticeScope::Level) {
            notice.scope = NoticeScope::DepartingLevel;
        }
    }

    /// Takes down the last level's cards, and their links, which would act on the wrong level.
    pub(super) fn arrive(&mut self) {
        for notice in self.0.iter_mut().filter(|notice| notice.scope == NoticeScope::DepartingLevel) {
            notice.scope = NoticeScope::FormerLevel;
            notice.expires = Some(0.0);
            notice.entity = None;
            notice.suggestions.clear();
        }
    }

    /// How many warnings and errors the log holds, but for those of earlier levels.
    pub(super) fn warnings_and_errors(&self) -> usize {
        let present = self.0.iter().filter(|notice| notice.scope != NoticeScope::FormerLevel);
        present.filter(|notice| notice.severity != Severity::Info).count()
    }

    pub(super) fn show_cards(&mut self, context: &Context, session: &mut EditorSession, within: Rect) {
        let now = context.time();
        let mut live: Vec<_> = self.0.iter_mut().collect();
        live.retain_mut(|notice| {
            let seconds = notice.seconds();
            *notice.expires.get_or_insert(now + seconds) > now
        });
        let Some(soonest) = live.iter().filter_map(|notice| notice.expires).reduce(f64::min) else { return };
        if soonest.is_finite() {
            context.request_repaint_after_secs((soonest - now) as f32);
        }
        let area = Area::new(Id::unique("notices")).order(Order::Foreground).pivot(Align2::RIGHT_BOTTOM);
        area.fixed_pos(within.right_bottom() - vec2(10.0, 10.0)).show(context, |ui| {
            ui.set_width((within.width() - 20.0).clamp(160.0, 360.0));
            let card = Frame::popup(ui.style()).inner_margin(vec2(10.0, 6.0));
            let hidden = live.len().saturating_sub(MOST_SHOWN);
            if hidden > 0 {
                let (_, dismissed) = card
                    .show(ui, |ui| {
                        row(ui, glyph(Icon::Ellipsis), |ui| {
                            ui.label(format!("{hidden} more in the Log"));
                        })
                    })
                    .inner;
                if dismissed {
                    for notice in &mut live[..hidden] {
                        notice.expires = Some(now);
                    }
                }
            }
            for notice in &mut live[hidden..] {
                let (is_hovered, dismissed) =
                    card.show(ui, |ui| row(ui, notice.icon(), |ui| notice.show_text(ui, session))).inner;
                if dismissed {
                    notice.expires = Some(now);
                } else if is_hovered && notice.expires > Some(now) {
                    notice.expires = notice.expires.map(|expires| expires.max(now + 2.0));
                }
            }
        });
    }
}

impl Panel for Notices {
    fn name(&self) -> &'static str {
        "log"
    }

    fn label(&self) -> &'static str {
        "Log"
    }

    fn icon(&self) -> &'static str {
        "scroll-text"
    }

    fn header(&mut self, ui: &mut Ui, _: &mut EditorSession) {
        if icon_button(ui, Icon::Eraser, "Clear the log").clicked() {
            self.0.clear();
        }
    }

    fn show(&mut self, ui: &mut Ui, session: &mut EditorSession) {
        if self.0.is_empty() {
            return empty_state(ui, Icon::ScrollText, "Warnings and errors are kept here");
        }
        ScrollArea::vertical().auto_shrink(false).stick_to_bottom(true).show(ui, |ui| {
            for notice in &mut self.0 {
                ui.horizontal_top(|ui| {
                    ui.label(notice.icon());
                    notice.show_text(ui, session);
                });
            }
        });
    }
}

/// Returns whether the row is hovered, and whether it was dismissed.
fn row(ui: &mut Ui, icon: RichText, show_text: impl FnOnce(&mut Ui)) -> (bool, bool) {
    let dismissed = ui.horizontal_top(|ui| {
        let text = Frame::new().inner_margin(vec2(0.0, 3.0));
        text.show(ui, |ui| ui.label(icon));
        let width = ui.available_width() - theme::ROW_HEIGHT - ui.spacing().item_spacing.x;
        ui.allocate_ui_with_layout(vec2(width, 0.0), Layout::top_down(Align::Min), |ui| {
            ui.set_width(width);
            text.show(ui, show_text);
        });
        icon_button(ui, Icon::X, "Dismiss").clicked()
    });
    (dismissed.response.contains_pointer(), dismissed.inner)
}
