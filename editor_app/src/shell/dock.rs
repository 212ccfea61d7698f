//! The dock under the viewport: a row of tabs, and the [`Panel`] of the one in front.

use std::any::Any;

use egui::{Align, Button, Layout, RichText, Ui, vec2};
use maquette_session::EditorSession;

use super::arrangement::Arrangement;
use super::assets::AssetPanel;
use super::debugger::Debugger;
use super::notices::Notices;
use super::settings::Folders;
use crate::panels::{ComparePanel, HistoryPanel, LayersPanel, Panel, ProblemsPanel};
use crate::theme;
use crate::widgets::{Icon, glyph, icon_button, icon_named};

/// About what a tab takes with its label. A dock that lacks this much for each names only the one in front.
const LABELED_TAB_WIDTH: f32 = 100.0;
/// What is kept for the controls of the tab in front.
const HEADER_WIDTH: f32 = 280.0;
/// In a dock that is narrower, wide controls get a row of their own.
const ONE_ROW_DOCK: f32 = 520.0;

/// The editor's own tabs, in order.
pub(super) fn built_in_panels(folders: &Folders) -> Vec<Box<dyn Panel>> {
    vec![
        Box::new(AssetPanel::new(folders.thumbnails.clone())),
        Box::new(LayersPanel::default()),
        Box::new(HistoryPanel::default()),
        Box::new(ComparePanel::default()),
        Box::new(ProblemsPanel::default()),
        Box::new(Notices::default()),
        Box::new(Debugger::default()),
    ]
}

pub(super) struct Dock {
    panels: Vec<Box<dyn Panel>>,
}

impl Dock {
    pub fn new(folders: &Folders, added: Vec<Box<dyn Panel>>) -> Self {
        let mut panels = built_in_panels(folders);
        panels.extend(added);
        Self { panels }
    }

    pub fn has(&self, name: &str) -> bool {
        self.panels.iter().any(|panel| panel.name() == name)
    }

    /// One of the built-in panels.
    pub fn get<P: Panel>(&self) -> &P {
        self.panels.iter().find_map(|panel| (&**panel as &dyn Any).downcast_ref()).expect("the panel is built in")
    }

    pub fn get_mut<P: Panel>(&mut self) -> &mut P {
        let mut panels = self.panels.iter_mut();
        panels.find_map(|panel| (&mut **panel as &mut dyn Any).downcast_mut()).expect("the panel is built in")
    }

    /// Brings forward a panel that has news, even if the dock is closed.
    pub fn follow_news(&mut self, session: &EditorSession, arrangement: &mut Arrangement) {
        for panel in &mut self.panels {
            if panel.has_news(session) {
                arrangement.show_tab(panel.name());
            }
        }
    }

    /// Shows the tab that `front` names, and changes that if another is clicked. False if the user closes the dock.
    pub fn show(&mut self, ui: &mut Ui, session: &mut EditorSession, front: &mut String) -> bool {
        let is_narrow = ui.available_width() < ONE_ROW_DOCK;
        let mut stays_open = true;
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            self.tabs(ui, front);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                stays_open = !icon_button(ui, Icon::X, "Close the dock").clicked();
                let panel = self.named(front);
                if !(is_narrow && panel.has_wide_header()) {
                    panel.header(ui, session);
                }
            });
        });

        let panel = self.named(front);
        if is_narrow && panel.has_wide_header() {
            let row = vec2(ui.available_width(), theme::ROW_HEIGHT);
            ui.allocate_ui_with_layout(row, Layout::right_to_left(Align::Center), |ui| {
                ui.spacing_mut().item_spacing.x = 2.0;
                panel.header(ui, session);
            });
        }
        panel.show(ui, session);
        stays_open
    }

    fn tabs(&self, ui: &mut Ui, front: &mut String) {
        let has_room = ui.available_width() > self.panels.len() as f32 * LABELED_TAB_WIDTH + HEADER_WIDTH;
        for panel in &self.panels {
            let icon = icon_named(panel.icon());
            let is_in_front = panel.name() == front;
            let tab = if has_room || is_in_front {
                let color = if is_in_front { theme::TEXT_STRONG } else { theme::TEXT_WEAK };
                let button = Button::new((glyph(icon).color(color), RichText::new(panel.label()).color(color)));
                ui.add(button.frame_when_inactive(is_in_front)).accessible_name(panel.label())
            } else {
                icon_button(ui, icon, panel.label())
            };
            if tab.clicked() {
                panel.name().clone_into(front);
            }
        }
    }

    fn named(&mut self, name: &str) -> &mut dyn Panel {
        let index = self.panels.iter().position(|panel| panel.name() == name).unwrap_or(0);
        &mut *self.panels[index]
    }
}
