//! The toolbar: the commands that ask for a place in it, and the gizmo's settings.

use std::sync::Arc;

use egui::scroll_area::ScrollBarVisibility;
use egui::{Align, Button, DragValue, Layout, RichText, ScrollArea, Ui, vec2};
use maquette_gizmo::{Mode, Pivot, SnapTo, Space};
use maquette_session::commands::{CommandEntry, Site, menu};
use maquette_session::{Command, EditorSession};
use maquette_viewport::ViewLayout;

use crate::menus::{self, Menu, MenuItem};
use crate::theme;
use crate::widgets::{Icon, fitted, glyph, icon_toggle};

const HEIGHT: f32 = 28.0;
/// A bar that is narrower shows Add, the axes and the pivot by their icons alone.
const ROOMY_BAR: f32 = 980.0;
/// A button and the gap after it.
const BUTTON_PITCH: f32 = HEIGHT + 2.0;
/// How many buttons the tools have in the smallest window.
const LEAST_TOOL_BUTTONS: usize = 5;
/// A bar that is wider has room for the switches at its right end, and gives the rest to more tools.
const FULL_BAR: f32 = 1190.0;

pub(super) fn show(ui: &mut Ui, session: &mut EditorSession) {
    ui.spacing_mut().interact_size = vec2(HEIGHT, HEIGHT);
    ui.spacing_mut().item_spacing.x = 2.0;
    ui.horizontal(|ui| {
        // A game's buttons may be more than a narrow window has room for. The wheel then reaches the rest.
        let area = ScrollArea::horizontal().scroll_bar_visibility(ScrollBarVisibility::AlwaysHidden);
        ui.style_mut().always_scroll_the_only_direction = true;
        area.show(ui, |ui| left_end(ui, session));
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| right_end(ui, session));
    });
}

fn left_end(ui: &mut Ui, session: &mut EditorSession) {
    let items = menus::contents(session.commands(), menu::TOOLBAR);
    for (index, group) in items.chunk_by(|a, b| a.0 == b.0).enumerate() {
        if index > 0 {
            divider(ui);
        }
        // The controls that are more than a command stand on both sides of the tools.
        if group[0].0 == menu::TOOLBAR_TOOLS {
            add_menu(ui, session);
            divider(ui);
            tools(ui, session, group);
            divider(ui);
            gizmo_settings(ui, session);
        } else {
            buttons(ui, session, group.iter());
        }
    }
}

/// Those that don't fit share a menu, so that no number of tools pushes Play and Stop out of the window.
fn tools(ui: &mut Ui, session: &mut EditorSession, tools: &[(u8, MenuItem)]) {
    let spare_width = (ui.ctx().content_rect().width() - FULL_BAR).max(0.0);
    let room = LEAST_TOOL_BUTTONS + (spare_width / BUTTON_PITCH) as usize;
    if tools.len() <= room {
        return buttons(ui, session, tools.iter());
    }
    let (shown, folded) = tools.split_at(room - 1);
    buttons(ui, session, shown.iter());
    let has_active_tool =
        folded.iter().any(|(_, item)| matches!(item, MenuItem::Command(entry) if entry.is_on(session) == Some(true)));
    let more = icon_toggle(ui, Icon::Ellipsis, "More tools", has_active_tool);
    let list = Menu { site: Site::Anywhere, is_on_in_window: &|_| None };
    egui::Popup::menu(&more).show(fitted(|ui| list.show(ui, session, menu::TOOLBAR, folded)));
}

/// The search and the switches, each if there is room.
fn right_end(ui: &mut Ui, session: &mut EditorSession) {
    let switches = menus::contents(session.commands(), menu::TOOLBAR_SWITCHES);
    let switches_width = switches.len() as f32 * BUTTON_PITCH;
    if ui.available_width() > switches_width + HEIGHT + 270.0 {
        let chord = menus::shortcut(session, Command::Palette.id()).unwrap_or_default();
        let weak = |text: RichText| text.color(theme::TEXT_WEAK);
        let search = Button::new((weak(glyph(Icon::Search)), weak("Search commands".into()))).shortcut_text(chord);
        if ui.add(search.fill(theme::PANEL).min_size(vec2(220.0, 0.0))).clicked() {
            menus::run(ui, session, Command::Palette.id());
        }
        divider(ui);
    }
    if ui.available_width() > HEIGHT {
        layout_menu(ui, session);
    }
    if ui.available_width() > switches_width {
        buttons(ui, session, switches.iter().rev());
    }
}

/// One button for all the layouts, which is lit while the viewport is split.
fn layout_menu(ui: &mut Ui, session: &mut EditorSession) {
    let layout = session.split().layout;
    let icon = if layout == ViewLayout::SideBySide { Icon::Columns2 } else { Icon::LayoutGrid };
    let button = icon_toggle(ui, icon, "Layout of the views", layout != ViewLayout::Single);
    egui::Popup::menu(&button).show(|ui| menus::items(ui, session, "View/Layout", Site::Anywhere));
}

fn add_menu(ui: &mut Ui, session: &mut EditorSession) {
    let add = ui.add(flat(Icon::Plus, if_roomy(ui, "Add"))).accessible_name("Add an entity");
    egui::Popup::menu(&add).show(fitted(|ui| menus::items(ui, session, "Add", Site::Anywhere)));
}

fn gizmo_settings(ui: &mut Ui, session: &mut EditorSession) {
    let is_local = session.gizmo_settings().space == Space::Local;
    let (icon, name) = if is_local { (Icon::Box, "Local") } else { (Icon::Globe, "World") };
    // Both words get the same room, so that the buttons after them stay put.
    let label = if_roomy(ui, name);
    let least_width = if label.is_empty() { 0.0 } else { 72.0 };
    let space = ui.add(flat(icon, label).min_size(vec2(least_width, 0.0))).accessible_name(name);
    if space.on_hover_text(menus::tooltip(session, &entry(session, Command::ToggleSpace))).clicked() {
        menus::run(ui, session, Command::ToggleSpace.id());
    }
    pivot_menu(ui, session);
    divider(ui);
    menus::button(ui, session, &entry(session, Command::ToggleSnap));
    snap_step(ui, session);
    snap_target_menu(ui, session);
}

/// It is lit while moves snap to other things, and its icon says to what.
fn snap_target_menu(ui: &mut Ui, session: &mut EditorSession) {
    let to = session.gizmo_settings().snap.to;
    let icon = match to {
        SnapTo::Edge => Icon::Slash,
        SnapTo::Face => Icon::Square,
        SnapTo::Surface => Icon::Mountain,
        _ => Icon::SquareDot,
    };
    let button = icon_toggle(ui, icon, "Snap to vertices, edges, faces or surfaces", to != SnapTo::Grid);
    egui::Popup::menu(&button).show(|ui| menus::items(ui, session, "Edit/Snap", Site::Anywhere));
}

fn pivot_menu(ui: &mut Ui, session: &mut EditorSession) {
    let mut settings = session.gizmo_settings();
    let pivots = [
        (Pivot::Active, Icon::CircleDot, "Active"),
        (Pivot::Center, Icon::Crosshair, "Centre"),
        (Pivot::EachOrigin, Icon::Grip, "Each origin"),
    ];
    let (_, icon, name) = pivots.into_iter().find(|(pivot, ..)| *pivot == settings.pivot).unwrap_or(pivots[0]);
    let name = if_roomy(ui, name);
    let pivot =
        ui.add(flat(icon, name)).accessible_name("Pivot").on_hover_text("What the selection turns and scales about");
    egui::Popup::menu(&pivot).show(|ui| {
        for (pivot, icon, name) in pivots {
            if menus::row(ui, Some(icon), name, "", pivot == settings.pivot).clicked() {
                settings.pivot = pivot;
                session.set_gizmo_settings(settings);
            }
        }
    });
}

fn snap_step(ui: &mut Ui, session: &mut EditorSession) {
    let mut settings = session.gizmo_settings();
    let (unit, speed, most) = match settings.mode {
        Mode::Rotate => ("°", 0.5, 180.0),
        Mode::Scale => ("×", 0.005, 100.0),
        _ => (" m", 0.01, 1000.0),
    };
    let step = DragValue::new(settings.snap.step_mut(settings.mode)).range(0.001..=most).speed(speed).suffix(unit);
    let step =
        step.custom_formatter(|value, _| format!("{}", (value * 1000.0).round() / 1000.0)).update_while_editing(false);
    ui.scope(|ui| {
        ui.visuals_mut().widgets.inactive.weak_bg_fill = theme::PANEL;
        ui.spacing_mut().interact_size = vec2(56.0, 24.0);
        ui.add(step).accessible_name("Snap step").on_hover_text("The snapping step of this tool");
    });
    let absolute = "Snap to the grid's own lines, rather than by steps from where a drag began";
    settings.snap.absolute ^= icon_toggle(ui, Icon::Grid2x2Check, absolute, settings.snap.absolute).clicked();
    if settings != session.gizmo_settings() {
        session.set_gizmo_settings(settings);
    }
}

fn buttons<'a>(ui: &mut Ui, session: &mut EditorSession, items: impl Iterator<Item = &'a (u8, MenuItem)>) {
    for (_, item) in items {
        if let MenuItem::Command(entry) = item {
            menus::button(ui, session, entry);
        }
    }
}

fn entry(session: &EditorSession, command: Command) -> Arc<CommandEntry> {
    session.commands().command(command.id()).expect("each variant has an entry").clone()
}

fn if_roomy<'a>(ui: &Ui, label: &'a str) -> &'a str {
    if ui.ctx().content_rect().width() < ROOMY_BAR { "" } else { label }
}

fn flat(icon: Icon, text: &str) -> Button<'_> {
    Button::new((glyph(icon), text)).frame_when_inactive(false)
}

fn divider(ui: &mut Ui) {
    let (rect, _) = ui.allocate_exact_size(vec2(11.0, 16.0), egui::Sense::hover());
    ui.painter().vline(rect.center().x, rect.y_range(), (1.0, theme::BORDER));
}
