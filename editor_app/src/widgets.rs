//! Small pieces that several panels share.

use egui::{Align, Button, Color32, Frame, Key, Layout, Margin, Response, RichText, ScrollArea, TextEdit, Ui, vec2};
pub use lucide_icons::Icon;

use crate::theme;

/// An icon as text, to be coloured, sized or set beside a label: `ui.button((glyph(Icon::Plus), "Add"))`.
pub fn glyph(icon: Icon) -> RichText {
    RichText::new(icon.unicode())
}

/// The icon with a name such as `folder-open`. A name that Lucide lacks gets a stand-in.
pub(crate) fn icon_named(name: &str) -> Icon {
    Icon::try_from(name).unwrap_or(Icon::Puzzle)
}

/// A square button that shows only an icon. `name` is its tooltip and its accessible name.
pub fn icon_button(ui: &mut Ui, icon: Icon, name: &str) -> Response {
    icon_toggle(ui, icon, name, false)
}

/// An [`icon_button`] that is lit while `on`.
pub fn icon_toggle(ui: &mut Ui, icon: Icon, name: &str, on: bool) -> Response {
    let side = ui.spacing().interact_size.y;
    let (rect, response) = ui.allocate_exact_size(vec2(side, side), egui::Sense::click());
    let (fill, color) = match (on, response.hovered() || response.has_focus()) {
        (true, _) => (theme::SELECTED, theme::TEXT_STRONG),
        (false, true) => (theme::HOVER, theme::TEXT_STRONG),
        (false, false) => (Color32::TRANSPARENT, theme::TEXT),
    };
    ui.painter().rect_filled(rect, theme::RADIUS, fill);
    paint_icon(ui.painter(), rect.center(), icon, (side * 0.58).round(), color);
    response.widget_info(|| egui::WidgetInfo::selected(egui::accesskit::Role::Button, ui.is_enabled(), on, name));
    response.on_hover_text(name).on_disabled_hover_text(name)
}

/// Paints an icon of about `size` points, centred on its ink rather than on its line of text.
pub fn paint_icon(painter: &egui::Painter, centre: egui::Pos2, icon: Icon, size: f32, color: Color32) {
    let galley = painter.layout_no_wrap(icon.unicode().into(), egui::FontId::proportional(size), Color32::PLACEHOLDER);
    painter.galley(centre - galley.mesh_bounds.center().to_vec2(), galley, color);
}

/// The button that a dialog recommends.
pub fn primary_button(ui: &mut Ui, text: &str) -> Response {
    ui.add(Button::new(RichText::new(text).color(Color32::WHITE)).fill(theme::ACCENT.gamma_multiply(0.85)))
}

/// A search field as wide as there is room for. Escape empties it.
pub fn search_field(ui: &mut Ui, text: &mut String, hint: &str) -> Response {
    let field = TextEdit::singleline(text)
        .prefix(glyph(Icon::Search).color(theme::TEXT_WEAK))
        .hint_text(hint.to_owned())
        .margin(Margin::symmetric(6, 4))
        .desired_width(f32::INFINITY);
    let mut response = ui.add(field).accessible_name(hint);
    if response.lost_focus() && ui.input(|input| input.key_pressed(Key::Escape)) && !text.is_empty() {
        text.clear();
        response.mark_changed();
    }
    response
}

/// A panel's title, with `actions` laid out from its right end.
pub fn panel_header(ui: &mut Ui, icon: Icon, title: &str, actions: impl FnOnce(&mut Ui)) {
    Frame::new().inner_margin(Margin { left: 2, right: 0, top: 0, bottom: 2 }).show(ui, |ui| {
        ui.horizontal(|ui| {
            ui.label(glyph(icon).color(theme::TEXT_WEAK));
            ui.label(RichText::new(title).font(theme::strong(12.5)).color(theme::TEXT_STRONG));
            ui.with_layout(Layout::right_to_left(Align::Center), actions);
        });
    });
}

/// What a panel shows when it has nothing to show: an icon, and what to do about it.
pub fn empty_state(ui: &mut Ui, icon: Icon, text: &str) {
    ui.vertical_centered(|ui| {
        ui.add_space((ui.available_height() * 0.5 - 40.0).clamp(4.0, 60.0));
        ui.label(glyph(icon).size(24.0).color(theme::HOVER));
        ui.label(RichText::new(text).color(theme::TEXT_WEAK));
    });
}

/// A menu's items, in a form that scrolls if the window is too low for them.
pub(crate) fn fitted(items: impl FnOnce(&mut Ui)) -> impl FnOnce(&mut Ui) {
    /// For the menu bar above, and the menu's own frame.
    const MARGIN: f32 = 52.0;
    |ui| {
        let height = ui.ctx().content_rect().height() - MARGIN;
        // The menu grows by its scroll bar, which would otherwise cover the keys or make a label wrap.
        ui.spacing_mut().scroll.floating_allocated_width = 6.0;
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, items);
    }
}

/// A count with its thousands set apart, as in 1,000,000.
pub fn thousands(count: usize) -> String {
    let digits = count.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// A count with its noun, as in `1 entity` or `2,000 entities`.
pub(crate) fn count(number: usize, one: &str, many: &str) -> String {
    format!("{} {}", thousands(number), if number == 1 { one } else { many })
}
