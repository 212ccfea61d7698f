//! What a drag shows: the held handle alone, guides for where it can go, and the amount so far.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Vec2, Vec3};
use maquette_viewport::Viewport;

use crate::handles::{HandleOutline, OUTER_RADIUS, RING_RADIUS, arc};
use crate::paint::{Ink, NEUTRAL, ShapePainter};
use crate::stage::others;
use crate::track::Track;
use crate::{Drag, Gizmo, Handle, Mode, Shape};

/// From the pointer to the readout, in points.
const READOUT_OFFSET: Vec2 = Vec2::new(18.0, 18.0);
/// Snap ticks closer than this would run together.
const LEAST_TICK_DEGREES: f32 = 3.0;

/// The live amount of a drag, for the caller to letter.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Readout {
    /// Such as `X 1.25 m`, `Y 45°` or `×2`.
    pub text: String,
    /// A good place for its top left corner, in window space.
    pub at: Vec2,
}

impl Drag {
    /// The amount so far.
    pub fn readout(&self) -> Readout {
        const AXES: [&str; 3] = ["X ", "Y ", "Z "];
        if let Some(placing) = self.placed() {
            let amounts = AXES.into_iter().zip(placing.offset.to_array().map(|amount| brief(amount, 3)));
            let parts = amounts.filter(|(_, amount)| amount != "0").map(|(axis, amount)| format!("{axis}{amount} m"));
            let text = Vec::from_iter(parts).join("   ");
            return Readout {
                text: if text.is_empty() { "0 m".to_owned() } else { text },
                at: self.pointer + READOUT_OFFSET,
            };
        }
        let labels = match (self.handle.axis(), self.handle.normal()) {
            (Some(axis), _) => vec![AXES[axis]],
            (_, Some(normal)) => others(normal).map(|axis| AXES[axis]).to_vec(),
            _ if self.is_planar() => vec!["Right ", "Up "],
            _ => vec![""],
        };
        let (before, decimals, after) = match self.mode() {
            Mode::Translate => ("", 3, " m"),
            Mode::Rotate => ("", 1, "°"),
            Mode::Scale => ("×", 3, ""),
        };
        let part = |(index, label): (usize, &str)| {
            let number = self.typed.text(index).unwrap_or_else(|| brief(self.amount()[index], decimals));
            format!("{label}{before}{number}{after}")
        };
        let parts: Vec<_> = labels.into_iter().enumerate().map(part).collect();
        Readout { text: parts.join("   "), at: self.pointer + READOUT_OFFSET }
    }

    /// What to draw in place of the gizmo, back to front.
    pub fn shapes(&self, viewport: &Viewport) -> Vec<Shape> {
        let travel = self.manipulation().displacement(glam::DVec3::ZERO).as_vec3();
        let gizmo = Gizmo { origin: self.gizmo.origin + travel, ..self.gizmo };
        let Some(mut painter) = ShapePainter::new(&gizmo, viewport) else { return Vec::new() };
        let guided =
            self.handle.normal().map(|normal| others(normal).to_vec()).or(self.handle.axis().map(|axis| vec![axis]));
        for axis in guided.unwrap_or_default() {
            guide(&mut painter, [Handle::X, Handle::Y, Handle::Z][axis]);
        }
        match self.mode() {
            Mode::Translate => self.paint_move(&mut painter, travel),
            Mode::Rotate => self.paint_turn(&mut painter),
            Mode::Scale => self.paint_resize(&mut painter),
        }
        painter.dot(Vec3::ZERO, Ink::new(NEUTRAL));
        painter.shapes
    }

    fn paint_move(&self, painter: &mut ShapePainter, travel: Vec3) {
        let start = -travel / painter.stage.length;
        painter.stroke(&[start, Vec3::ZERO], 1.5, Ink::new(NEUTRAL).faded(0.7));
        painter.dot(start, Ink::new(NEUTRAL).faded(0.6));
        for figure in painter.stage.figures().iter().filter(|figure| figure.handle == self.handle) {
            painter.figure(figure, true);
        }
    }

    fn paint_turn(&self, painter: &mut ShapePainter) {
        let ink = Ink::of(self.handle);
        let radius = if self.handle == Handle::View { OUTER_RADIUS } else { RING_RADIUS };
        let grabbed = if let Track::Turn { start, .. } = self.track { start } else { painter.stage.to_eye };
        let from = grabbed.reject_from_normalized(self.axis).normalize_or(self.across[0]);
        let plane = [from, self.axis.cross(from)];
        let spoke = |angle: f32| plane[0] * angle.cos() + plane[1] * angle.sin();
        let angle = self.amount().x.to_radians() as f32;

        // Quarters, because a wider sector would not be convex.
        let swept = angle.abs().min(TAU);
        for quarter in 0..(swept / FRAC_PI_2).ceil() as usize {
            let start = quarter as f32 * FRAC_PI_2;
            let sweep = (swept - start).min(FRAC_PI_2);
            let mut sector = arc(plane, radius, start.copysign(angle), sweep.copysign(angle));
            sector.insert(0, Vec3::ZERO);
            painter.fill(&sector, ink.faded(0.28));
        }
        let snap = self.gizmo.settings.snap;
        if let Some(step) = snap.step(Mode::Rotate).filter(|&step| step >= LEAST_TICK_DEGREES) {
            let first = if self.typed.is_active() { 0.0 } else { angle };
            for tick in 0..(360.0 / step).round() as usize {
                let outward = spoke(first + (tick as f32 * step).to_radians()) * radius;
                painter.stroke(&[outward * 1.05, outward * 1.13], 1.25, Ink::new(NEUTRAL).faded(0.75));
            }
        }
        painter.rimmed(&arc(plane, radius, 0.0, TAU), 3.0, ink);
        painter.stroke(&[Vec3::ZERO, from * radius], 1.25, Ink::new(NEUTRAL).faded(0.6));
        painter.rimmed(&[Vec3::ZERO, spoke(angle) * radius], 1.75, Ink::new(NEUTRAL));
        painter.dot(spoke(angle) * radius, Ink::new(NEUTRAL));
    }

    fn paint_resize(&self, painter: &mut ShapePainter) {
        let factor = (self.amount().x as f32).clamp(-50.0, 50.0);
        for figure in painter.stage.figures() {
            let ink = Ink::of(figure.handle);
            match figure.outline {
                HandleOutline::Shaft([_, tip]) if [figure.handle, Handle::Uniform].contains(&self.handle) => {
                    painter.dot(tip, ink.faded(0.6));
                    painter.shaft(figure.handle, Vec3::ZERO, tip * factor, 3.0, ink);
                }
                HandleOutline::Arc(points) if self.handle == Handle::Uniform => {
                    painter.stroke(&points, 1.0, ink.faded(0.3));
                    painter.rimmed(&points.iter().map(|point| point * factor).collect::<Vec<_>>(), 1.75, ink);
                }
                _ => {}
            }
        }
    }
}

/// A thin line along a handle's axis, right across the image.
fn guide(painter: &mut ShapePainter, handle: Handle) {
    let stage = &painter.stage;
    let velocity = stage.velocity(stage.direction(handle)) * stage.length;
    // An axis that points at the eye has no direction on screen.
    if velocity.length() > 1.0 {
        let center = stage.viewport.image_from_window(stage.center);
        let reach = velocity.normalize() * (center.length() + stage.viewport.extent().as_vec2().length());
        painter.stroke_pixels(vec![center - reach, center + reach], 1.0, Ink::of(handle).faded(0.7));
    }
}

/// `value` to at most `decimals` places.
pub(crate) fn brief(value: f64, decimals: i32) -> String {
    let unit = 10f64.powi(decimals);
    // Adding zero turns a negative zero into a plain one.
    ((value * unit).round() / unit + 0.0).to_string()
}
