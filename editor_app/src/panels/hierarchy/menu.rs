//! The tree's menus. The context menu acts on the selection, which a right click has made include its row.

use egui::{Button, Popup, Response, SetOpenCommand, Ui};
use maquette_session::EditorSession;
use maquette_session::commands::{Site, menu};

use super::HierarchyPanel;
use crate::menus;
use crate::panels::layer_submenu;
use crate::widgets::fitted;

impl HierarchyPanel {
    pub(super) fn context_menu(list: &Response, open: bool, session: &mut EditorSession) {
        let popup = Popup::context_menu(list).open_memory(open.then_some(SetOpenCommand::Bool(true)));
        popup.show(fitted(|ui| {
            let path = if session.selection().is_empty() { menu::HIERARCHY_BACKGROUND } else { menu::HIERARCHY };
            let site = session.selection().active(session.scene()).map_or(Site::Anywhere, Site::Row);
            menus::items(ui, session, path, site);
            layer_submenu(ui, session);
        }));
    }

    pub(super) fn folding_items(&mut self, ui: &mut Ui, session: &mut EditorSession) {
        for (label, expanded) in [("Expand All", true), ("Collapse All", false)] {
            if ui.add_enabled(!session.hierarchy().is_filtered(), Button::new(label)).clicked() {
                session.with_rows(|rows, _, scene| rows.set_all_expanded(scene, expanded));
            }
        }
        if ui.add_enabled(!session.selection().is_empty(), Button::new("Reveal Selection")).clicked() {
            session.filter_rows("");
            self.revealed = None;
        }
    }
}
