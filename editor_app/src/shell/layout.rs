//! Where things go: bars above and below, the hierarchy on the left, the inspector on the right, a dock of tabs under
//! the viewport, and the viewport in what is left.

use std::ops::RangeInclusive;

use egui::{Align, Button, Context, Frame, Margin, Panel, PanelState, Rect, RichText, Ui, Vec2, vec2};
use maquette_session::EditorSession;
use serde::{Deserialize, Serialize};

use super::{Shell, menus, toolbar};
use crate::panels::ComparePanel;
use crate::theme;
use crate::widgets::{Icon, glyph, icon_button, panel_header};

/// Half the space between two panels.
const GAP: i8 = 2;
/// The size in points that the bars, panels and dialogs are made to fit.
pub(crate) const LEAST_WINDOW: Vec2 = vec2(840.0, 480.0);
/// What the panels must leave for the viewport, in points. The dock is as wide.
const LEAST_VIEWPORT: Vec2 = vec2(340.0, 160.0);
/// A dock that is narrower names only the tab that is showing.
const ROOMY_DOCK: f32 = 780.0;
/// In a dock that is narrower, the controls of a tab get a row of their own.
const ONE_ROW_DOCK: f32 = 520.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Pane {
    pub is_open: bool,
    pub size: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Tab {
    Assets,
    History,
    Compare,
    Log,
    Frame,
}

impl Tab {
    pub const ALL: [Self; 5] = [Self::Assets, Self::History, Self::Compare, Self::Log, Self::Frame];

    pub fn face(self) -> (Icon, &'static str) {
        match self {
            Self::Assets => (Icon::Package, "Assets"),
            Self::History => (Icon::RotateCcw, "History"),
            Self::Compare => (Icon::GitCompare, "Compare"),
            Self::Log => (Icon::ScrollText, "Log"),
            Self::Frame => (Icon::Activity, "Frame Debugger"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Layout {
    pub hierarchy: Pane,
    pub inspector: Pane,
    pub dock: Pane,
    pub tab: Tab,
}

impl Default for Layout {
    fn default() -> Self {
        let open = |size| Pane { is_open: true, size };
        Self { hierarchy: open(260.0), inspector: open(320.0), dock: open(176.0), tab: Tab::Assets }
    }
}

impl Layout {
    pub fn shows(&self, tab: Tab) -> bool {
        self.dock.is_open && self.tab == tab
    }
}

/// The largest scale of the interface that leaves the window [`LEAST_WINDOW`] to lay out in.
pub(super) fn largest_scale(context: &Context) -> f32 {
    let window = context.content_rect().size() * context.zoom_factor();
    // In twentieths, so that text is not set again at each step of a resize. The point spare is for rounding.
    let twentieths = ((window + Vec2::splat(1.0)) / LEAST_WINDOW * 20.0).min_elem().floor();
    (twentieths / 20.0).max(0.5)
}

impl Shell {
    /// Shows the bars and panels, and returns the viewport's place.
    pub(super) fn lay_out(&mut self, ui: &mut Ui, session: &mut EditorSession) -> Rect {
        ui.painter().rect_filled(ui.max_rect(), 0, theme::BACKDROP);
        let bar = |panel: Panel, top, bottom| {
            panel.resizable(false).show_separator_line(false).frame(Frame::new().inner_margin(Margin {
                left: 8,
                right: 8,
                top,
                bottom,
            }))
        };
        let name = self.files.name(session);
        bar(Panel::top("menus"), 4, 2).show(ui, |ui| menus::bar(ui, session, &self.settings, &name, &mut self.actions));
        bar(Panel::top("tools"), 0, 3).show(ui, |ui| toolbar::show(ui, session, &mut self.actions));
        bar(Panel::bottom("status"), 0, 2).show(ui, |ui| self.status_bar(ui, session));

        let mut layout = self.settings.layout.clone();
        if self.compare.has_news(session) {
            (layout.dock.is_open, layout.tab) = (true, Tab::Compare);
        }
        let widest = (ui.available_width() - LEAST_VIEWPORT.x) / 2.0;
        pane(ui, (Panel::left, "hierarchy"), &mut layout.hierarchy, 170.0..=widest, |ui| {
            panel_header(ui, Icon::ListTree, "Hierarchy", |_| {});
            self.compare.removed_rows(ui, session);
            self.hierarchy.ui(ui, session);
        });
        pane(ui, (Panel::right, "inspector"), &mut layout.inspector, 240.0..=widest, |ui| {
            panel_header(ui, Icon::SlidersHorizontal, "Inspector", |_| {});
            self.inspector.ui(ui, session);
        });
        let (tallest, mut stays_open) = (ui.available_height() - LEAST_VIEWPORT.y, true);
        pane(ui, (Panel::bottom, "dock"), &mut layout.dock, 100.0..=tallest, |ui| {
            stays_open = self.dock(ui, session, &mut layout.tab);
        });
        layout.dock.is_open &= stays_open;
        self.settings.layout = layout;
        ui.available_rect_before_wrap().shrink(GAP.into())
    }

    /// Returns false if the user closes it.
    fn dock(&mut self, ui: &mut Ui, session: &mut EditorSession, shown: &mut Tab) -> bool {
        let mut stays_open = true;
        let is_one_row = ui.available_width() >= ONE_ROW_DOCK;
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            let has_room = ui.available_width() > ROOMY_DOCK;
            for tab in Tab::ALL {
                let ((icon, name), is_shown) = (tab.face(), tab == *shown);
                let color = if is_shown { theme::TEXT_STRONG } else { theme::TEXT_WEAK };
                let button = Button::new((glyph(icon).color(color), RichText::new(name).color(color)));
                let button = match has_room || is_shown {
                    true => ui.add(button.frame_when_inactive(is_shown)).accessible_name(name),
                    false => icon_button(ui, icon, name),
                };
                if button.clicked() {
                    *shown = tab;
                }
            }
            ui.with_layout(egui::Layout::right_to_left(Align::Center), |ui| {
                stays_open = !icon_button(ui, Icon::X, "Close the dock").clicked();
                match shown {
                    Tab::Assets if is_one_row => self.assets.header(ui, session, &mut self.actions),
                    Tab::Compare if is_one_row => ComparePanel::header(ui, session),
                    Tab::Log if icon_button(ui, Icon::Eraser, "Clear the log").clicked() => self.notices.clear(),
                    _ => {}
                }
            });
        });
        if !is_one_row && matches!(shown, Tab::Assets | Tab::Compare) {
            let row = vec2(ui.available_width(), theme::ROW_HEIGHT);
            ui.allocate_ui_with_layout(row, egui::Layout::right_to_left(Align::Center), |ui| {
                ui.spacing_mut().item_spacing.x = 2.0;
                match shown {
                    Tab::Assets => self.assets.header(ui, session, &mut self.actions),
                    _ => ComparePanel::header(ui, session),
                }
            });
        }
        match shown {
            Tab::Assets => self.assets.ui(ui, session, &mut self.actions),
            Tab::History => self.history.ui(ui, session),
            Tab::Compare => self.compare.ui(ui, session),
            Tab::Log => self.notices.show_log(ui),
            Tab::Frame => self.debugger.ui(ui),
        }
        stays_open
    }
}

/// A window that is too small squeezes the panel, but only dragging its edge changes the size that it wants.
fn pane(
    ui: &mut Ui,
    (side, name): (fn(&'static str) -> Panel, &'static str),
    pane: &mut Pane,
    sizes: RangeInclusive<f32>,
    body: impl FnOnce(&mut Ui),
) {
    if !pane.is_open {
        return;
    }
    let (least, most) = (*sizes.start(), sizes.end().max(*sizes.start()));
    let (fitted, before) = (pane.size.clamp(least, most), ui.available_size());
    ui.data_mut(|data| data.remove::<PanelState>(ui.scope_id().with(name)));
    let frame = Frame::new().fill(theme::PANEL).corner_radius(6).inner_margin(6).outer_margin(GAP);
    let panel = side(name).resizable(true).show_separator_line(false).frame(frame);
    panel.default_size(fitted).size_range(least..=most).show(ui, |ui| {
        // A child that is too wide is clipped; it must not push the panel's edge about.
        let area = ui.available_rect_before_wrap();
        body(&mut ui.new_child(egui::UiBuilder::new().max_rect(area)));
        ui.advance_cursor_after_rect(area);
    });
    let size = (before - ui.available_size()).max_elem();
    if size >= least && (size - fitted).abs() >= 1.0 {
        pane.size = size;
    }
}
