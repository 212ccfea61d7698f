//! The viewport panel: the picture of each view, and what floats over them.

mod context_menu;
mod dividers;
mod labels;
mod navigation;
mod shading;
pub(super) mod tool_settings;
mod view_axes;

use egui::emath::GuiRounding;
use egui::{Align2, Color32, Context, EventFilter, Id, Painter, Popup, Pos2, Rect, Sense, StrokeKind, TextureId, Ui};
use egui::{pos2, vec2};
use glam::Vec2;
use maquette_session::EditorSession;
use maquette_snapshot::Quality;
use maquette_viewport::Placement;

use self::context_menu::ContextMenu;
use self::navigation::{CameraNavigation, Surroundings};
use super::keyboard::KeyOwner;
use super::settings::UserSettings;
use crate::theme;

#[derive(Default)]
pub(super) struct ViewportPanel {
    navigation: CameraNavigation,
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
        settings: &mut UserSettings,
        seconds: f32,
    ) {
        let context = ui.ctx();
        let area = area.round_to_pixels(ui.pixels_per_point());
        let size = area.size().max(egui::Vec2::ZERO);
        let placed = session.place_viewport(Placement {
            origin: Vec2::new(area.min.x, area.min.y),
            size: Vec2::new(size.x, size.y),
            scale_factor: ui.pixels_per_point(),
            ..Placement::default()
        });
        session.report(placed);

        // A drag that crosses a divider is not the divider's.
        let grips = if self.navigation.is_held() { Vec::new() } else { dividers::drag(ui, session) };

        // The press that dismisses a menu does nothing else, and the panels' edges can be grabbed from inside.
        let is_covered = self.was_covered || Popup::is_any_open(context);
        let inside = area.shrink(ui.style().interaction.resize_grab_radius_side);
        let is_open_at = |at| {
            let is_on_picture = inside.contains(at) && !grips.iter().any(|grip| grip.contains(at));
            !is_covered && is_on_picture && context.layer_id_at(at).is_none_or(|layer| layer == ui.layer_id())
        };
        self.navigation.update(&mut Surroundings { context, session, settings, is_open_at: &is_open_at }, seconds);
        self.hold_focus(ui, area, session.is_tool_busy());
        if let Some(at) = self.navigation.menu_request.take() {
            self.menu = Some(ContextMenu::open(session, at));
        }
    }

    /// Holding the focus keeps Tab, typed during a drag, from wandering into a text field.
    fn hold_focus(&self, ui: &Ui, area: Rect, is_tool_busy: bool) {
        let response = ui.interact(area, Id::unique("viewport"), Sense::focusable_noninteractive());
        response.widget_info(|| egui::WidgetInfo::labeled(egui::accesskit::Role::Canvas, true, "Viewport"));
        // A tool can be busy with no button down, and a field that is clicked meanwhile keeps the focus.
        let is_focus_free = ui.memory(|memory| memory.focused().is_none_or(|id| id == response.id));
        if self.navigation.is_held() || is_tool_busy && is_focus_free {
            if !response.has_focus() {
                response.request_focus();
            }
            let filter = EventFilter { tab: true, horizontal_arrows: true, vertical_arrows: true, escape: true };
            ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, filter));
        } else {
            response.surrender_focus();
        }
    }

    pub fn paint(&mut self, ui: &Ui, area: Rect, session: &mut EditorSession) {
        let context = ui.ctx();
        let painter = ui.painter_at(area.expand(1.0));
        let views = session.views();
        for (index, view) in views.iter().enumerate() {
            if view.looking_through.is_some() {
                // The letterbox.
                painter.rect_filled(dividers::rect_of(view.viewport.placement()), 0, Color32::BLACK);
            }
            let image = view.viewport.image_rect();
            let image = Rect::from_min_max(pos2(image.min.x, image.min.y), pos2(image.max.x, image.max.y));
            let whole_texture = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
            painter.image(TextureId::User(index as u64), image, whole_texture, Color32::WHITE);
        }
        dividers::paint(&painter, session);
        paint_tool_labels(&painter, area, session);
        paint_invitation(&painter, area, session);
        for (index, view) in views.iter().enumerate() {
            labels::show(context, session, index, view, self.default_quality);
        }
        tool_settings::show(context, area, session);

        if self.menu.as_mut().is_some_and(|menu| !menu.show(context, session)) {
            self.menu = None;
        }
        self.was_covered = self.menu.is_some() || Popup::is_any_open(context);
    }
}

/// The view whose picture a texture stands for. The window's painter gets those from the renderer.
pub(crate) fn view_of_texture(texture: TextureId) -> Option<usize> {
    match texture {
        TextureId::User(view) => Some(view as usize),
        TextureId::Managed(_) => None,
    }
}

fn paint_tool_labels(painter: &Painter, area: Rect, session: &mut EditorSession) {
    let room = area.shrink2(vec2(12.0, 8.0));
    for label in session.tool_labels() {
        let text = painter.layout_no_wrap(label.text, theme::strong(13.0), theme::TEXT_STRONG);
        let corner = pos2(label.at.x, label.at.y).min(room.max - text.size()).max(room.min);
        let backing = Rect::from_min_size(corner, text.size()).expand2(vec2(8.0, 4.0));
        painter.rect_filled(backing, theme::RADIUS, Color32::from_black_alpha(200));
        painter.galley(corner, text, theme::TEXT_STRONG);
    }
}

/// Says what to do with files that are held over the window, or with an empty scene.
fn paint_invitation(painter: &Painter, area: Rect, session: &EditorSession) {
    let is_offered_files = painter.ctx().input(|input| !input.raw.hovered_files.is_empty());
    let hint = if is_offered_files {
        painter.rect(area, 0, theme::ACCENT.gamma_multiply(0.12), (2.0, theme::ACCENT), StrokeKind::Inside);
        "Drop a model to import it, a scene to open it, or a folder to list its models"
    } else if session.scene().is_empty()
        && session.placing().is_none()
        && session.task().is_none()
        && session.tool().controls().is_empty()
    {
        "Drag a model in from Assets, right-click to add a shape, or draw one from the Brush menu"
    } else {
        return;
    };
    let text = painter.layout(hint.to_owned(), theme::body(), theme::TEXT, area.width() - 48.0);
    let place = Align2::CENTER_CENTER.anchor_size(area.center().lerp(area.center_top(), 0.4), text.size());
    painter.rect_filled(place.expand2(vec2(12.0, 6.0)), 12, Color32::from_black_alpha(150));
    painter.galley(place.min, text, theme::TEXT);
}
