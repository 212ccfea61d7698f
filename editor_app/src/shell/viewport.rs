//! The viewport panel: the renderer's picture, what floats over it, and its context menu.

use egui::emath::GuiRounding;
use egui::{
    Align2, Area, Button, Color32, Context, EventFilter, Id, LayerId, Order, Popup, PopupKind, Pos2, Rect, Sense, Ui,
    pos2, vec2,
};
use glam::Vec2;
use maquette_scene::{EntityId, SceneRead, Uuid};
use maquette_session::commands::{Site, menu};
use maquette_session::{Command, Depth, EditorSession, ProbeId};
use maquette_snapshot::Quality;
use maquette_viewport::{AxisView, Placement};

use super::keyboard::KeyOwner;
use super::navigation::{Navigation, Surroundings};
use super::settings::Settings;
use super::{shading, view_axes};
use crate::widgets::{Icon, fitted, glyph};
use crate::{menus, theme};

/// The texture under which the painter finds the renderer's picture.
pub(crate) const VIEWPORT_TEXTURE: egui::TextureId = egui::TextureId::User(0);

const STACK_SHOWN: usize = 8;

/// The context menu, with what lies under the spot where it was opened.
struct ContextMenu {
    at: Pos2,
    probe: Option<ProbeId>,
    stack: Vec<Uuid>,
    is_new: bool,
}

#[derive(Default)]
pub(super) struct ViewportPanel {
    navigation: Navigation,
    menu: Option<ContextMenu>,
    was_covered: bool,
    pub default_quality: Quality,
}

impl ViewportPanel {
    pub fn is_flying(&self) -> bool {
        self.navigation.is_flying()
    }

    pub fn is_looking(&self) -> bool {
        self.navigation.is_looking()
    }

    /// The viewport has the keys unless a panel has the focus and the pointer is elsewhere.
    pub fn key_owner(&self, context: &Context, area: Rect) -> KeyOwner {
        let is_pointed_at = context.pointer_latest_pos().is_some_and(|at| area.contains(at));
        if self.menu.is_some() || self.navigation.has_camera() {
            KeyOwner::Interaction
        } else if is_pointed_at || self.navigation.is_held() || context.memory(|memory| memory.focused().is_none()) {
            KeyOwner::Viewport
        } else {
            KeyOwner::Panel
        }
    }

    pub fn take_input(
        &mut self,
        ui: &Ui,
        area: Rect,
        session: &mut EditorSession,
        settings: &mut Settings,
        seconds: f32,
    ) {
        let (context, scale_factor) = (ui.ctx(), ui.pixels_per_point());
        let area = area.round_to_pixels(scale_factor);
        let size = area.size().max(egui::Vec2::ZERO);
        let placed = session.place_viewport(Placement {
            origin: Vec2::new(area.min.x, area.min.y),
            size: Vec2::new(size.x, size.y),
            scale_factor,
            ..Placement::default()
        });
        session.report(placed);

        // The press that dismisses a menu does nothing else, and the panels' edges can be grabbed from inside.
        let is_covered = self.was_covered || Popup::is_any_open(context);
        let inside = area.shrink(ui.style().interaction.resize_grab_radius_side);
        let is_open_at = |at| {
            !is_covered && inside.contains(at) && context.layer_id_at(at).is_none_or(|layer| layer == ui.layer_id())
        };
        self.navigation.update(&mut Surroundings { context, session, settings, is_open_at: &is_open_at }, seconds);

        let response = ui.interact(area, Id::unique("viewport"), Sense::focusable_noninteractive());
        response.widget_info(|| egui::WidgetInfo::labeled(egui::accesskit::Role::Canvas, true, "Viewport"));
        if self.navigation.is_held() {
            // Holding the focus keeps Tab, typed during a drag, from wandering into a text field.
            if !response.has_focus() {
                response.request_focus();
            }
            let filter = EventFilter { tab: true, horizontal_arrows: true, vertical_arrows: true, escape: true };
            ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, filter));
        } else {
            response.surrender_focus();
        }
        if let Some(at) = self.navigation.menu_request.take() {
            let probe = session.probe(Vec2::new(at.x, at.y), Depth::Stack).ok();
            self.menu = Some(ContextMenu { at, probe, stack: Vec::new(), is_new: true });
        }
    }

    pub fn paint(&mut self, ui: &Ui, area: Rect, session: &mut EditorSession) {
        let (context, painter, image) = (ui.ctx(), ui.painter_at(area.expand(1.0)), session.viewport().image_rect());
        let image = Rect::from_min_max(pos2(image.min.x, image.min.y), pos2(image.max.x, image.max.y));
        if session.looking_through().is_some() {
            painter.rect_filled(area, 0, Color32::BLACK);
        }
        painter.image(VIEWPORT_TEXTURE, image, Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)), Color32::WHITE);

        for label in session.tool_labels() {
            let text = painter.layout_no_wrap(label.text, theme::strong(13.0), theme::TEXT_STRONG);
            let corner = pos2(label.at.x, label.at.y)
                .min(area.max - text.size() - vec2(12.0, 8.0))
                .max(area.min + vec2(12.0, 8.0));
            painter.rect_filled(
                Rect::from_min_size(corner, text.size()).expand2(vec2(8.0, 4.0)),
                theme::RADIUS,
                Color32::from_black_alpha(200),
            );
            painter.galley(corner, text, theme::TEXT_STRONG);
        }
        let is_offered_files = context.input(|input| !input.raw.hovered_files.is_empty());
        if is_offered_files {
            painter.rect(area, 0, theme::ACCENT.gamma_multiply(0.12), (2.0, theme::ACCENT), egui::StrokeKind::Inside);
        }
        if is_offered_files || session.scene().is_empty() && session.placing().is_none() && session.task().is_none() {
            let hint = match is_offered_files {
                true => "Drop a model to import it, a scene to open it, or a folder to list its models",
                false => "Drag a model in from Assets, or right-click to add a shape",
            };
            let text = painter.layout(hint.to_owned(), theme::body(), theme::TEXT, area.width() - 48.0);
            let place = Align2::CENTER_CENTER.anchor_size(area.center().lerp(area.center_top(), 0.4), text.size());
            painter.rect_filled(place.expand2(vec2(12.0, 6.0)), 12, Color32::from_black_alpha(150));
            painter.galley(place.min, text, theme::TEXT);
        }
        if area.width() > 300.0 && area.height() > 120.0 {
            chips(context, area, session, self.default_quality);
            if !session.is_player_view() {
                axes(context, area, session);
            }
        }
        self.context_menu(context, session);
        self.was_covered = self.menu.is_some() || Popup::is_any_open(context);
    }

    fn context_menu(&mut self, context: &Context, session: &mut EditorSession) {
        let Some(menu) = &mut self.menu else { return };
        // It opens once it knows what it is about, so that its rows don't shift under the pointer.
        if let Some(probe) = menu.probe {
            let Some(answer) = session.take_probe(probe) else { return };
            menu.learn(session, answer.unwrap_or_default().iter().filter_map(|hit| hit.target.entity()));
            context.request_repaint();
        }
        let (id, mut is_open, mut chosen) = (Id::unique("viewport menu"), true, None);
        let popup = Popup::new(id, context.clone(), menu.at, LayerId::background()).kind(PopupKind::Menu);
        let popup =
            popup.layout(egui::Layout::top_down_justified(egui::Align::Min)).style(egui::containers::menu::menu_style);
        let info = egui::UiStackInfo::new(egui::UiKind::Menu);
        popup.info(info).open_bool(&mut is_open).show(fitted(|ui| {
            let scene = session.scene();
            for id in menu.stack.iter().filter_map(|&uuid| scene.find(uuid)) {
                let icon = if session.selection().contains(id) { Icon::Check } else { Icon::MousePointer2 };
                let name: String = scene.name(id).chars().take(40).collect();
                if menus::row(ui, Some(icon), &name, "", false).clicked() {
                    chosen = Some(id);
                }
            }
            if !menu.stack.is_empty() {
                ui.separator();
            }
            let path = if session.selection().is_empty() { menu::VIEWPORT_BACKGROUND } else { menu::VIEWPORT };
            menus::items(ui, session, path, Site::Viewport(Vec2::new(menu.at.x, menu.at.y)));
        }));
        if chosen.is_some() {
            session.select(chosen);
        }
        // In its first frame, the click that opened it is still in the input.
        if !std::mem::take(&mut menu.is_new) && !is_open {
            self.menu = None;
        }
    }
}

impl ContextMenu {
    /// Lists what a click would select for each hit. The nearest is selected, unless it is in the selection.
    fn learn(&mut self, session: &mut EditorSession, hits: impl Iterator<Item = EntityId>) {
        let (scene, selection, mut targets) = (session.scene(), session.selection(), Vec::new());
        let mut hits = hits.peekable();
        let is_on_selection =
            hits.peek().is_some_and(|&id| scene.ancestors(id).chain([id]).any(|id| selection.contains(id)));
        for id in hits {
            let target = selection.click_target(scene, id);
            if !targets.contains(&target) && targets.len() < STACK_SHOWN {
                targets.push(target);
            }
        }
        (self.probe, self.stack) = (None, targets.iter().map(|&id| scene.uuid(id)).collect());
        if !targets.is_empty() && !is_on_selection {
            session.select([targets[0]]);
        }
    }
}

fn floating(name: &str, at: Pos2) -> Area {
    Area::new(Id::unique(name)).order(Order::Middle).fixed_pos(at).constrain(false).fade_in(false)
}

/// The row of labels at the top left: the view's name, its shading, and each mode that is on with a way out of it.
fn chips(context: &Context, area: Rect, session: &mut EditorSession, quality: Quality) {
    floating("viewport chips", area.min + vec2(8.0, 8.0)).show(context, |ui| {
        // They stop short of the axes, and go on in another row.
        ui.set_max_width(area.width() - view_axes::RADIUS * 2.0 - 24.0);
        ui.horizontal_wrapped(|ui| {
            let chip = |icon, text: String| {
                Button::new((glyph(icon), text))
                    .fill(Color32::from_black_alpha(150))
                    .corner_radius(11)
                    .wrap_mode(egui::TextWrapMode::Extend)
            };
            let view = ui.add(chip(Icon::Eye, view_name(session))).accessible_name("View options");
            Popup::menu(&view).show(|ui| menus::items(ui, session, menu::VIEW_LABEL, Site::Anywhere));
            let look = ui.add(chip(Icon::Contrast, shading::mode_name(session).to_owned())).accessible_name("Shading");
            shading::menu(&look, session, quality);
            let mode = |icon, text| chip(icon, text).fill(theme::SELECTED).right_text(glyph(Icon::X));
            if session.is_isolating() && ui.add(mode(Icon::ScanEye, "Isolated".to_owned())).clicked() {
                menus::run(ui, session, Command::ToggleIsolation.id());
            }
            let placing = session.placing().and_then(|path| path.file_name()).map(|name| name.to_string_lossy());
            let placing =
                placing.map(|name| format!("Placing {}", super::library::without_endings(&name, session.formats())));
            if placing.is_some_and(|text| ui.add(mode(Icon::Stamp, text)).accessible_name("Stop placing").clicked()) {
                session.stop_placing();
            }
        });
    });
}

fn axes(context: &Context, area: Rect, session: &mut EditorSession) {
    let side = view_axes::RADIUS * 2.0;
    let shown = floating("view axes", area.right_top() + vec2(-side - 10.0, 10.0)).show(context, |ui| {
        let (place, _) = ui.allocate_exact_size(vec2(side, side), Sense::hover());
        view_axes::show(ui, place.center(), session.viewport().camera())
    });
    match shown.inner {
        Some(view_axes::Action::Orbit(drag)) => {
            session.move_camera(|camera, _| camera.orbit(Vec2::new(drag.x, drag.y) * 2.0))
        }
        Some(view_axes::Action::ViewFrom(side)) => session.move_camera(|camera, _| camera.view_from(side)),
        None => {}
    }
}

fn view_name(session: &EditorSession) -> String {
    if let Some(camera) = session.looking_through() {
        return session.scene().name(camera).chars().take(40).collect();
    }
    let camera = session.viewport().camera();
    let lens = if camera.is_orthographic() { "Orthographic" } else { "Perspective" };
    let side = AxisView::ALL.into_iter().find(|side| side.direction().dot(-camera.forward()) > 0.99999);
    side.map_or_else(|| lens.to_owned(), |side| format!("{side:?} · {lens}"))
}
