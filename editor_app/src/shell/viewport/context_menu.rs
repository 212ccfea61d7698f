//! The menu of a right click in a view, which starts with what lies under that spot.

use egui::containers::menu::menu_style;
use egui::{Align, Context, Id, LayerId, Layout, Popup, PopupKind, Pos2, Ui, UiKind, UiStackInfo};
use glam::Vec2;
use maquette_scene::{EntityId, SceneRead, Uuid};
use maquette_session::commands::{Site, menu};
use maquette_session::{Depth, EditorSession, ProbeId};

use crate::menus;
use crate::panels::layer_submenu;
use crate::widgets::{Icon, fitted};

const STACK_SHOWN: usize = 8;

pub(super) struct ContextMenu {
    at: Pos2,
    /// Until it is answered.
    probe: Option<ProbeId>,
    /// What a click could select there, front to back.
    stack: Vec<Uuid>,
    is_new: bool,
}

impl ContextMenu {
    pub fn open(session: &mut EditorSession, at: Pos2) -> Self {
        let probe = session.probe(Vec2::new(at.x, at.y), Depth::Stack).ok();
        Self { at, probe, stack: Vec::new(), is_new: true }
    }

    /// Returns whether it stays open.
    pub fn show(&mut self, context: &Context, session: &mut EditorSession) -> bool {
        // It appears once it knows what it is about, so that its rows don't shift under the pointer.
        if let Some(probe) = self.probe {
            let Some(answer) = session.take_probe(probe) else { return true };
            let hits = Vec::from_iter(answer.unwrap_or_default().iter().filter_map(|hit| hit.target.entity()));
            self.probe = None;
            self.learn(session, &hits);
            context.request_repaint();
        }
        let mut is_open = true;
        Popup::new(Id::unique("viewport menu"), context.clone(), self.at, LayerId::background())
            .kind(PopupKind::Menu)
            .layout(Layout::top_down_justified(Align::Min))
            .style(menu_style)
            .info(UiStackInfo::new(UiKind::Menu))
            .open_bool(&mut is_open)
            .show(fitted(|ui| self.rows(ui, session)));
        // In its first frame, the click that opened it is still in the input.
        std::mem::take(&mut self.is_new) || is_open
    }

    fn rows(&self, ui: &mut Ui, session: &mut EditorSession) {
        for &uuid in &self.stack {
            let Some(id) = session.scene().find(uuid) else { continue };
            let icon = if session.selection().contains(id) { Icon::Check } else { Icon::MousePointer2 };
            let name: String = session.scene().name(id).chars().take(40).collect();
            if menus::row(ui, Some(icon), &name, "", false).clicked() {
                session.select([id]);
            }
        }
        if !self.stack.is_empty() {
            ui.separator();
        }
        let path = if session.selection().is_empty() { menu::VIEWPORT_BACKGROUND } else { menu::VIEWPORT };
        menus::items(ui, session, path, Site::Viewport(Vec2::new(self.at.x, self.at.y)));
        layer_submenu(ui, session);
    }

    /// Lists what a click would select for each hit. The nearest is selected, unless it is in the selection.
    fn learn(&mut self, session: &mut EditorSession, hits: &[EntityId]) {
        let Some(&nearest) = hits.first() else { return };
        let (scene, selection) = (session.scene(), session.selection());
        for &id in hits {
            let target = scene.uuid(selection.click_target(scene, id));
            if !self.stack.contains(&target) && self.stack.len() < STACK_SHOWN {
                self.stack.push(target);
            }
        }
        let is_on_selection = scene.ancestors(nearest).chain([nearest]).any(|id| selection.contains(id));
        if !is_on_selection {
            let target = selection.click_target(scene, nearest);
            session.select([target]);
        }
    }
}
