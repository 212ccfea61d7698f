//! The editor's look: cool, nearly neutral greys that leave colour to the level, one blue for what is chosen, and
//! the three axis colours. Panels take their colours and sizes from here.

mod fonts;

use egui::style::{Selection, WidgetVisuals, Widgets};
use egui::{Color32, Context, CornerRadius, FontFamily, FontId, Margin, Shadow, Stroke, Style, TextStyle, Theme, vec2};

/// Behind everything: the gaps between panels, the menu bar and the status bar.
pub const BACKDROP: Color32 = Color32::from_rgb(0x14, 0x15, 0x19);
/// A panel's body.
pub const PANEL: Color32 = Color32::from_rgb(0x1e, 0x20, 0x26);
/// Section headers, cards, menus and dialogs.
pub const RAISED: Color32 = Color32::from_rgb(0x27, 0x2a, 0x32);
/// Text fields and other wells.
pub const WELL: Color32 = Color32::from_rgb(0x16, 0x17, 0x1c);
/// A button at rest.
pub const CONTROL: Color32 = Color32::from_rgb(0x30, 0x34, 0x3e);
/// A row or button under the pointer.
pub const HOVER: Color32 = Color32::from_rgb(0x3a, 0x3f, 0x4b);
/// Hairlines.
pub const BORDER: Color32 = Color32::from_rgb(0x35, 0x39, 0x44);
/// Ordinary text.
pub const TEXT: Color32 = Color32::from_rgb(0xd4, 0xd7, 0xde);
/// Titles, and text on a chosen row.
pub const TEXT_STRONG: Color32 = Color32::from_rgb(0xf4, 0xf5, 0xf8);
/// Labels, hints and shortcuts.
pub const TEXT_WEAK: Color32 = Color32::from_rgb(0x8d, 0x93, 0xa1);
/// Focus rings, drop indicators and the main button of a dialog.
pub const ACCENT: Color32 = Color32::from_rgb(0x4c, 0x8d, 0xff);
/// Behind a chosen row or a tool that is on.
pub const SELECTED: Color32 = Color32::from_rgb(0x2b, 0x4c, 0x85);
/// Something to look at.
pub const WARNING: Color32 = Color32::from_rgb(0xf2, 0xb8, 0x4b);
/// Something that failed.
pub const ERROR: Color32 = Color32::from_rgb(0xf4, 0x6a, 0x6a);
/// Something that went well, and Play.
pub const SUCCESS: Color32 = Color32::from_rgb(0x5f, 0xcf, 0x8a);
/// X, Y and Z.
pub const AXES: [Color32; 3] =
    [Color32::from_rgb(0xf0, 0x5a, 0x62), Color32::from_rgb(0x8b, 0xd0, 0x4c), Color32::from_rgb(0x4f, 0x95, 0xf7)];

/// The height of a list row, a field or a button, in points.
pub const ROW_HEIGHT: f32 = 22.0;
/// The corner radius of controls, in points.
pub const RADIUS: u8 = 4;

/// The font of ordinary text. Icons are characters of it too.
pub fn body() -> FontId {
    FontId::proportional(12.5)
}

/// The font of titles.
pub fn strong(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name(fonts::STRONG.into()))
}

/// Gives a context the fonts and the style. The fonts take effect from its next pass.
pub fn install(context: &Context) {
    fonts::install(context);
    context.set_theme(Theme::Dark);
    context.style_mut_of(Theme::Dark, restyle);
}

fn restyle(style: &mut Style) {
    style.text_styles.extend([
        (TextStyle::Small, FontId::proportional(11.0)),
        (TextStyle::Body, body()),
        (TextStyle::Button, body()),
        (TextStyle::Monospace, body()),
        (TextStyle::Heading, FontId::proportional(16.0)),
    ]);
    style.interaction.selectable_labels = false;
    style.interaction.tooltip_delay = 0.4;

    let spacing = &mut style.spacing;
    spacing.item_spacing = vec2(6.0, 4.0);
    spacing.button_padding = vec2(8.0, 3.0);
    spacing.interact_size = vec2(ROW_HEIGHT, ROW_HEIGHT);
    spacing.menu_margin = Margin::same(5);
    spacing.window_margin = Margin::same(14);
    spacing.icon_spacing = 6.0;
    spacing.indent = 14.0;
    spacing.slider_rail_height = 4.0;
    spacing.scroll.bar_width = 8.0;
    spacing.scroll.floating_width = 4.0;
    spacing.scroll.dormant_handle_opacity = 0.25;

    let widget = |fill, outline, text| WidgetVisuals {
        bg_fill: fill,
        weak_bg_fill: fill,
        bg_stroke: outline,
        corner_radius: CornerRadius::same(RADIUS),
        fg_stroke: Stroke::new(1.0, text),
        expansion: 0.0,
    };
    let visuals = &mut style.visuals;
    visuals.widgets = Widgets {
        noninteractive: widget(PANEL, Stroke::new(1.0, BORDER), TEXT),
        inactive: widget(CONTROL, Stroke::NONE, TEXT),
        hovered: widget(HOVER, Stroke::NONE, TEXT_STRONG),
        active: widget(SELECTED, Stroke::new(1.0, ACCENT), TEXT_STRONG),
        open: widget(HOVER, Stroke::NONE, TEXT_STRONG),
    };
    visuals.selection = Selection { bg_fill: SELECTED, stroke: Stroke::new(1.0, Color32::from_rgb(0xd6, 0xe5, 0xff)) };
    visuals.weak_text_color = Some(TEXT_WEAK);
    visuals.hyperlink_color = ACCENT;
    visuals.warn_fg_color = WARNING;
    visuals.error_fg_color = ERROR;
    visuals.panel_fill = PANEL;
    visuals.faint_bg_color = RAISED;
    visuals.extreme_bg_color = WELL;
    visuals.window_fill = RAISED;
    visuals.window_stroke = Stroke::new(1.0, BORDER);
    visuals.window_corner_radius = CornerRadius::same(8);
    visuals.menu_corner_radius = CornerRadius::same(6);
    visuals.window_shadow = Shadow { offset: [0, 10], blur: 32, spread: 0, color: Color32::from_black_alpha(120) };
    visuals.popup_shadow = Shadow { offset: [0, 4], blur: 14, spread: 0, color: Color32::from_black_alpha(100) };
    visuals.slider_trailing_fill = true;
    visuals.indent_has_left_vline = false;
    // A blinking cursor would wake the editor twice a second.
    visuals.text_cursor.blink = false;
    visuals.text_cursor.stroke = Stroke::new(1.5, ACCENT);
}
