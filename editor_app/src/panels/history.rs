//! The undo steps as a list. Clicking one goes back or forward to just after it.

use egui::accesskit::Role;
use egui::{Align2, Sense, Ui, WidgetInfo, vec2};
use maquette_session::EditorSession;

use super::list::List;
use super::paint_text;
use super::panel::Panel;
use crate::theme;
use crate::widgets::{self, Icon};

/// The list of undo steps.
#[derive(Default)]
pub struct HistoryPanel {
    list: List,
    /// The undo and redo depths that were last shown.
    shown: (usize, usize),
}

impl Panel for HistoryPanel {
    fn name(&self) -> &'static str {
        "history"
    }

    fn label(&self) -> &'static str {
        "History"
    }

    fn icon(&self) -> &'static str {
        "rotate-ccw"
    }

    fn show(&mut self, ui: &mut Ui, session: &mut EditorSession) {
        let history = session.history();
        let (done, undone) = (history.undo_depth(), history.redo_depth());
        if done + undone == 0 {
            return widgets::empty_state(ui, Icon::History, "Your edits will be listed here");
        }
        if std::mem::replace(&mut self.shown, (done, undone)) != (done, undone) {
            self.list.bring_into_view(done);
        }
        let id = ui.scope_id().with("history");
        let (ui, positions) = self.list.show(ui, id, done + undone + 1);
        let mut chosen = None;
        for position in positions {
            let label = position.checked_sub(1).and_then(|entry| history.label(entry)).unwrap_or("Start");
            let rect = self.list.row_rect(position);
            let response = ui.interact(rect, id.with(position), Sense::click());
            response.widget_info(|| WidgetInfo::selected(Role::ListItem, true, position == done, label));
            if position == done || response.hovered() || response.has_focus() {
                ui.painter().rect_filled(
                    rect,
                    theme::RADIUS,
                    if position == done { theme::SELECTED } else { theme::RAISED },
                );
            }
            let color = match position.cmp(&done) {
                std::cmp::Ordering::Less => theme::TEXT,
                std::cmp::Ordering::Equal => theme::TEXT_STRONG,
                std::cmp::Ordering::Greater => theme::TEXT_WEAK.gamma_multiply(0.7),
            };

            // A thread through the steps, with a bead for each: solid if it is done, hollow if it can be redone.
            let bead = rect.left_center() + vec2(14.0, 0.0);
            for (towards, goes_on) in [(-1.0, position > 0), (1.0, position < done + undone)] {
                let reach = vec2(0.0, towards * rect.height() / 2.0);
                if goes_on {
                    ui.painter().line_segment([bead + reach * 0.45, bead + reach], (1.0, theme::HOVER));
                }
            }
            if position <= done {
                ui.painter().circle_filled(bead, 3.0, if position == done { color } else { theme::TEXT_WEAK });
            } else {
                ui.painter().circle_stroke(bead, 2.5, (1.0, color));
            }
            paint_text(&ui, rect.with_min_x(rect.left() + 28.0), Align2::LEFT_CENTER, label, color);
            chosen = chosen.or(response.clicked().then_some(position));
        }
        if let Some(position) = chosen {
            let result = session.jump_to(position);
            session.report(result);
            ui.ctx().request_repaint();
        }
    }
}
