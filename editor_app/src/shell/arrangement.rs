//! Where things go: bars above and below, the hierarchy on the left, the inspector on the right, a dock of tabs under
//! the viewport, and the viewport in what is left.

use std::ops::RangeInclusive;

use egui::{Context, Frame, Margin, Panel, PanelState, Ui, Vec2, vec2};
use serde::{Deserialize, Serialize};

use crate::theme;

/// Half the space between two panels.
pub(super) const GAP: i8 = 2;
/// The size in points that the bars, panels and dialogs are made to fit.
pub(crate) const LEAST_WINDOW: Vec2 = vec2(840.0, 480.0);
/// What the panels must leave for the viewport, in points. The dock is as wide.
pub(super) const LEAST_VIEWPORT: Vec2 = vec2(340.0, 160.0);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Pane {
    pub is_open: bool,
    pub size: f32,
}

/// Which panes are open, and how large. It is kept with the settings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Arrangement {
    pub hierarchy: Pane,
    pub inspector: Pane,
    pub dock: Pane,
    /// The name of the panel in front of the dock.
    pub tab: String,
}

impl Default for Arrangement {
    fn default() -> Self {
        let open = |size| Pane { is_open: true, size };
        Self { hierarchy: open(260.0), inspector: open(320.0), dock: open(176.0), tab: "assets".to_owned() }
    }
}

impl Arrangement {
    pub fn shows_tab(&self, name: &str) -> bool {
        self.dock.is_open && self.tab == name
    }

    pub fn show_tab(&mut self, name: &str) {
        self.dock.is_open = true;
        name.clone_into(&mut self.tab);
    }

    /// Brings a tab to the front, or closes the dock if it is there already.
    pub fn toggle_tab(&mut self, name: &str) {
        if self.shows_tab(name) {
            self.dock.is_open = false;
        } else {
            self.show_tab(name);
        }
    }
}

/// The largest scale of the interface that leaves the window [`LEAST_WINDOW`] to lay out in.
pub(super) fn largest_scale(context: &Context) -> f32 {
    let window = context.content_rect().size() * context.zoom_factor();
    // In twentieths, so that text is not set again at each step of a resize. The point spare is for rounding.
    let twentieths = ((window + Vec2::splat(1.0)) / LEAST_WINDOW * 20.0).min_elem().floor();
    (twentieths / 20.0).max(0.5)
}

/// A bar across the window, with these margins above and below.
pub(super) fn bar(panel: Panel, top: i8, bottom: i8) -> Panel {
    let frame = Frame::new().inner_margin(Margin { left: 8, right: 8, top, bottom });
    panel.resizable(false).show_separator_line(false).frame(frame)
}

/// A window that is too small squeezes the panel, but only dragging its edge changes the size that it wants.
pub(super) fn pane(
    ui: &mut Ui,
    (side, name): (fn(&'static str) -> Panel, &'static str),
    pane: &mut Pane,
    sizes: RangeInclusive<f32>,
    body: impl FnOnce(&mut Ui),
) {
    if !pane.is_open {
        return;
    }
    let least = *sizes.start();
    let most = sizes.end().max(least);
    let fitted = pane.size.clamp(least, most);
    let before = ui.available_size();
    // egui would remember a size of its own, and prefer it to ours.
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
