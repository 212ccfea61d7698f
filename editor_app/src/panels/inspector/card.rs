//! A titled section of the inspector that can be folded away.

use std::collections::HashSet;

use egui::accesskit::Role;
use egui::{Align2, Color32, Popup, Sense, Ui, WidgetInfo, vec2};

use super::form::within;
use super::marks::paint_mark;
use crate::panels::{PREFAB, paint_chevron, paint_text, paint_text_in};
use crate::theme;
use crate::widgets::{self, Icon};

const HEIGHT: f32 = 26.0;

/// Which sections are folded, by title, whatever is selected.
#[derive(Default)]
pub(super) struct Cards {
    folded: HashSet<String>,
}

impl Cards {
    /// Shows a section's header, and says whether its rows should follow.
    pub fn header(&mut self, ui: &mut Ui, emblem: (Icon, Color32), title: &str, menu: impl FnOnce(&mut Ui)) -> bool {
        self.marked_header(ui, emblem, title, None, menu)
    }

    /// The same, with a word for how an instance has overridden the whole component.
    pub fn marked_header(
        &mut self,
        ui: &mut Ui,
        (icon, color): (Icon, Color32),
        title: &str,
        mark: Option<&str>,
        menu: impl FnOnce(&mut Ui),
    ) -> bool {
        ui.add_space(5.0);
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), HEIGHT));
        let id = ui.scope_id().with(("card", title));
        let response = ui.interact(rect, id, Sense::click());
        if response.clicked() && !self.folded.remove(title) {
            self.folded.insert(title.into());
        }
        let open = !self.folded.contains(title);
        response.widget_info(|| WidgetInfo::selected(Role::DisclosureTriangle, true, open, title));

        let is_lit = response.hovered() || response.has_focus();
        ui.painter().rect_filled(rect, theme::RADIUS, if is_lit { theme::CONTROL } else { theme::RAISED });
        paint_chevron(ui, rect.left_center() + vec2(11.0, 0.0), open, theme::TEXT_WEAK);
        widgets::paint_icon(ui.painter(), rect.left_center() + vec2(29.0, 0.0), icon, 13.0, color);
        let (text, corner) = rect.split_left_right_at_x(rect.right() - HEIGHT + 2.0);
        let text = text.with_min_x(rect.left() + 42.0);
        paint_text_in(ui, text, Align2::LEFT_CENTER, title, theme::strong(12.5), theme::TEXT_STRONG);
        if let Some(word) = mark {
            paint_mark(ui, rect);
            paint_text(ui, text, Align2::RIGHT_CENTER, word, PREFAB);
        }

        let more = widgets::icon_button(&mut within(ui, corner, id), Icon::Ellipsis, &format!("{title} options"));
        if response.secondary_clicked() {
            Popup::open_id(ui.ctx(), Popup::default_response_id(&more));
        }
        Popup::menu(&more).show(menu);
        if open {
            ui.add_space(1.0);
        }
        open
    }
}
