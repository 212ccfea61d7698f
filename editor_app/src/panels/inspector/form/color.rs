//! A swatch that opens a colour picker, beside its hex code. Fields hold linear colours; all that is shown is sRGB.

use egui::ecolor::{gamma_from_linear, hsv_from_rgb, linear_from_gamma, rgb_from_hsv};
use egui::{Align2, Color32, Id, Mesh, Popup, PopupCloseBehavior, Rect, Sense, Ui, Vec2, vec2};
use serde_json::Value;

use super::{FieldChange, FieldSlot, Form, MIXED, describe, item_path, well};
use crate::panels::paint_text;
use crate::theme;

const SQUARE: Vec2 = vec2(220.0, 150.0);
const BAR: Vec2 = vec2(220.0, 14.0);
const HEX_WIDTH: f32 = 82.0;
/// A gradient is this many cells a side: a multiple of six, so that the hues turn on cell edges.
const CELLS: u32 = 12;

/// Red, green and blue in sRGB, and alpha, each from 0 to 1.
type Srgba = [f32; 4];

/// The picker's own hue, saturation and value. It keeps a hue even when the field is grey or black.
pub(crate) struct OpenColor {
    id: Id,
    hsv: (f32, f32, f32),
}

impl Form<'_> {
    pub fn color(&mut self, ui: &mut Ui, rect: Rect, slot: &FieldSlot) {
        let channels = slot.value.as_array().map_or(3, Vec::len);
        let [r, g, b, a] = [0, 1, 2, 3].map(|channel| slot.value[channel].as_f64().unwrap_or(1.0).min(1.0) as f32);
        let current = with_alpha([r, g, b].map(gamma_from_linear), a);
        let mixed = (0..channels).any(|channel| self.mixed.contains(&item_path(&slot.path, slot.value, channel)));
        let hex = if mixed { MIXED.into() } else { hex_code(current) };
        let (swatch, code) = rect.split_left_right_at_x(rect.right() - HEX_WIDTH.min(rect.width() * 0.7));
        let swatch = swatch.with_max_x(swatch.right() - 3.0);

        let response = well(ui, swatch, self.id_of(slot), Sense::click(), theme::WELL);
        describe(&response, egui::accesskit::Role::ColorWell, &slot.label, &hex);
        if mixed {
            paint_text(ui, swatch.shrink2(vec2(7.0, 0.0)), Align2::LEFT_CENTER, MIXED, theme::TEXT);
        } else if a < 1.0 {
            egui::color_picker::show_color_at(ui.painter(), paint(current), swatch.shrink(2.0));
        } else {
            ui.painter().rect_filled(swatch.shrink(1.0), theme::RADIUS, paint(current));
        }
        Popup::menu(&response).close_behavior(PopupCloseBehavior::CloseOnClickOutside).gap(3.0).show(|ui| {
            if let Some(picked) = self.color_picker(ui, response.id, current, channels == 4) {
                self.act(slot, FieldChange::Set(to_field(picked, channels)), true);
            }
        });

        let field = FieldSlot { path: format!("{}#", slot.path), label: format!("{} Hex", slot.label), ..*slot };
        if let Some(text) = self.text(ui, code, &field, &hex, |text| from_hex(text, a).is_some()) {
            let refusal = || FieldChange::Refuse(format!("\"{text}\" is not a colour such as #FFAA00"));
            self.act(
                slot,
                from_hex(&text, a).map_or_else(refusal, |typed| FieldChange::Set(to_field(typed, channels))),
                false,
            );
        }
    }

    /// Gives a colour while the pointer is down on it.
    fn color_picker(&mut self, ui: &mut Ui, id: Id, current: Srgba, has_alpha: bool) -> Option<Srgba> {
        let [r, g, b, mut alpha] = current;
        self.state
            .color
            .take_if(|open| open.id != id || bytes(with_alpha(rgb_from_hsv(open.hsv), alpha)) != bytes(current));
        let open = self.state.color.get_or_insert(OpenColor { id, hsv: hsv_from_rgb([r, g, b]) });
        let (hue, saturation, value) = open.hsv;
        let opaque = |hsv| with_alpha(rgb_from_hsv(hsv), 1.0);

        ui.spacing_mut().item_spacing.y = 8.0;
        let shade = gradient(ui, "Shade", SQUARE, vec2(saturation, 1.0 - value), |at| opaque((hue, at.x, 1.0 - at.y)));
        let tint = gradient(ui, "Hue", BAR, vec2(hue, 0.5), |at| opaque((at.x, 1.0, 1.0)));
        let clarity = has_alpha.then(|| gradient(ui, "Alpha", BAR, vec2(alpha, 0.5), |at| [r, g, b, at.x])).flatten();
        match (shade, tint, clarity) {
            (Some(at), ..) => open.hsv = (hue, at.x, 1.0 - at.y),
            (_, Some(at), _) => open.hsv.0 = at.x,
            (.., Some(at)) => alpha = at.x,
            _ => return None,
        }
        Some(with_alpha(rgb_from_hsv(open.hsv), alpha))
    }
}

/// An area of colours with a ring at `mark`. Positions run from 0 to 1. Gives the pointer's while it is down.
fn gradient(ui: &mut Ui, name: &str, size: Vec2, mark: Vec2, color_at: impl Fn(Vec2) -> Srgba) -> Option<Vec2> {
    let (_, rect) = ui.allocate_space(size);
    let response = ui.interact(rect, ui.scope_id().with(name), Sense::DRAG);
    response.widget_info(|| egui::WidgetInfo::labeled(egui::accesskit::Role::Slider, true, name));
    let mut mesh = Mesh::default();
    for (row, column) in (0..=CELLS).flat_map(|row| (0..=CELLS).map(move |column| (row, column))) {
        let at = vec2(column as f32, row as f32) / CELLS as f32;
        mesh.colored_vertex(rect.lerp_inside(at), paint(color_at(at)));
        if row > 0 && column > 0 {
            let (corner, above) = (row * (CELLS + 1) + column, (row - 1) * (CELLS + 1) + column);
            mesh.add_triangle(corner, corner - 1, above - 1);
            mesh.add_triangle(corner, above - 1, above);
        }
    }
    ui.painter().add(mesh);
    ui.painter().circle_stroke(rect.lerp_inside(mark), 5.5, (1.5, Color32::from_black_alpha(140)));
    ui.painter().circle_stroke(rect.lerp_inside(mark), 4.0, (2.0, Color32::WHITE));
    let pointer = response.interact_pointer_pos().filter(|_| response.dragged() || response.drag_stopped())?;
    Some((rect.clamp(pointer) - rect.min) / rect.size())
}

fn with_alpha([r, g, b]: [f32; 3], alpha: f32) -> Srgba {
    [r, g, b, alpha]
}

fn bytes(color: Srgba) -> [u8; 4] {
    color.map(|channel| (channel * 255.0).round() as u8)
}

fn paint(color: Srgba) -> Color32 {
    let [r, g, b, a] = bytes(color);
    Color32::from_rgba_unmultiplied(r, g, b, a)
}

fn hex_code(color: Srgba) -> String {
    let bytes = bytes(color);
    bytes[..if bytes[3] == u8::MAX { 3 } else { 4 }].iter().fold("#".into(), |code, byte| format!("{code}{byte:02X}"))
}

/// Reads three, six or eight digits. A code with no alpha keeps `alpha`.
fn from_hex(text: &str, alpha: f32) -> Option<Srgba> {
    let digits: Vec<_> =
        text.trim().trim_start_matches('#').chars().map(|digit| digit.to_digit(16)).collect::<Option<_>>()?;
    let mut color = [alpha; 4];
    let width = [(3, 1), (6, 2), (8, 2)].into_iter().find(|&(count, _)| count == digits.len())?.1;
    for (channel, pair) in color.iter_mut().zip(digits.chunks(width)) {
        *channel = (pair[0] * 16 + pair[width - 1]) as f32 / 255.0;
    }
    Some(color)
}

/// Five decimals tell every sRGB byte apart, and keep a scene file readable.
fn to_field([r, g, b, alpha]: Srgba, channels: usize) -> Value {
    let linear = with_alpha([r, g, b].map(linear_from_gamma), alpha);
    linear[..channels].iter().map(|&channel| (f64::from(channel) * 1e5).round() / 1e5).collect()
}
