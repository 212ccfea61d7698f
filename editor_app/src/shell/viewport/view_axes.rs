//! The little tripod in a view's corner. It shows which way the world's axes point; a click on one of its six
//! ends looks from that side, and a drag orbits.

use egui::{Align2, Color32, Pos2, Rect, Sense, Stroke, Ui, Vec2, WidgetInfo, vec2};
use maquette_viewport::{AxisView, Camera};

use crate::theme;

pub(super) const RADIUS: f32 = 42.0;
const END_RADIUS: f32 = 8.5;

pub(super) enum AxesGesture {
    Orbit(Vec2),
    ViewFrom(AxisView),
}

pub(super) fn show(ui: &mut Ui, centre: Pos2, camera: &Camera) -> Option<AxesGesture> {
    let area = Rect::from_center_size(centre, Vec2::splat(RADIUS * 2.0));
    let response = ui.interact(area, ui.scope_id().with("view axes"), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| WidgetInfo::labeled(egui::accesskit::Role::Button, true, "View axes"));

    let mut ends = AxisView::ALL.map(|side| {
        let seen = camera.rotation.inverse() * side.direction();
        (side, centre + vec2(seen.x, -seen.y) * (RADIUS - END_RADIUS - 2.0), seen.z)
    });
    // Back to front.
    ends.sort_by(|a, b| a.2.total_cmp(&b.2));
    let pointer = response.hover_pos().filter(|_| !response.dragged());
    let hovered =
        ends.iter().rev().find(|(_, at, _)| pointer.is_some_and(|pointer| pointer.distance(*at) <= END_RADIUS + 2.0));

    let painter = ui.painter();
    let backing = if response.hovered() || response.dragged() { 130 } else { 60 };
    painter.circle_filled(centre, RADIUS, Color32::from_black_alpha(backing));
    for &(side, at, nearness) in &ends {
        let axis = side.direction().abs().max_position();
        let is_positive = side.direction().max_element() > 0.0;
        let color = theme::AXES[axis].lerp_to_gamma(theme::PANEL, 0.18 - nearness * 0.18);
        let is_hovered = hovered.is_some_and(|end| end.0 == side);
        let name = ["X", "Y", "Z"][axis];
        if is_positive {
            painter.line_segment([centre, at], Stroke::new(2.0, color));
            painter.circle_filled(at, END_RADIUS, color);
            let ink = if is_hovered { Color32::WHITE } else { theme::BACKDROP };
            painter.text(at, Align2::CENTER_CENTER, name, theme::strong(10.5), ink);
        } else {
            painter.circle(at, END_RADIUS - 1.5, color.lerp_to_gamma(theme::PANEL, 0.7), Stroke::new(1.5, color));
            if is_hovered {
                painter.text(at, Align2::CENTER_CENTER, format!("−{name}"), theme::strong(8.5), Color32::WHITE);
            }
        }
    }

    if response.dragged() {
        return Some(AxesGesture::Orbit(response.drag_delta()));
    }
    let &(side, _, nearness) = hovered.filter(|_| response.clicked())?;
    // The end that faces the user hides the opposite one, so clicking it again turns round.
    let opposite = AxisView::ALL.into_iter().find(|other| other.direction() == -side.direction())?;
    Some(AxesGesture::ViewFrom(if nearness > 0.999 { opposite } else { side }))
}
