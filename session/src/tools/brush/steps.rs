//! Snapping a coordinate or a distance: to the toolbar's step, to guides, and failing those to a round number.

use glam::DVec3;
use maquette_gizmo::Mode;

use super::aim::{REACH, metres_per_pixel};
use crate::{Modifiers, ToolContext};

/// In metres. Nobody means to leave a strip that is narrower.
pub(super) const SLIVER: f64 = 0.05;

/// How numbers are snapped at one place in one view.
#[derive(Clone, Copy)]
pub(super) struct Steps {
    /// The toolbar's, if snapping is on.
    grid_step: Option<f64>,
    is_absolute: bool,
    metres_per_pixel: f64,
}

impl Steps {
    pub fn near(point: DVec3, modifiers: Modifiers, context: &ToolContext<'_>) -> Self {
        let mut snap = context.snap();
        // As with the gizmo, Ctrl snaps for as long as it is held, or stops snapping if that is on.
        snap.enabled ^= modifiers.ctrl;
        // The step is an `f32`, in which a tenth is 0.10000000149.
        let step = snap.step(Mode::Translate).map(|step| ((f64::from(step) * 1e6).round() / 1e6).max(1e-6));
        Self {
            grid_step: step,
            is_absolute: snap.absolute,
            metres_per_pixel: metres_per_pixel(point, context.viewport()),
        }
    }

    pub fn grid_step(self) -> Option<f64> {
        self.grid_step
    }

    /// How many metres away a guide still draws the pointer to it.
    pub fn reach(self) -> f64 {
        self.metres_per_pixel * f64::from(REACH)
    }

    /// With snapping off it goes to a centimetre, or to a millimetre in a view that is close enough to show one.
    pub fn round(self, value: f64) -> f64 {
        let step = self.grid_step.unwrap_or(if self.metres_per_pixel < 0.002 { 0.001 } else { 0.01 });
        tidy((value / step).round() * step)
    }

    /// Snaps how far something has come from the coordinate `start`, or if the toolbar says so, where it ends up.
    pub fn travel(self, distance: f64, start: f64) -> f64 {
        if self.is_absolute && self.grid_step.is_some() {
            return tidy(self.round(start + distance) - start);
        }
        self.round(distance)
    }

    /// The guide that wins over `rounded`, which is what the steps alone have made of `value`, or else that.
    pub fn guided(self, value: f64, rounded: f64, guides: &[f64]) -> f64 {
        let distance = |guide: f64| (guide - value).abs();
        let Some(guide) = guides.iter().copied().min_by(|a, b| distance(*a).total_cmp(&distance(*b))) else {
            return rounded;
        };
        // A line of the grid that is nearer wins, unless it would leave a sliver beside the guide.
        let is_grid_better =
            self.grid_step.is_some() && distance(rounded) < distance(guide) && (rounded - guide).abs() >= SLIVER;
        if distance(guide) <= self.reach() && !is_grid_better { guide } else { rounded }
    }
}

/// Takes off the rounding of a sum or a product, so that the file holds 0.3 rather than 0.30000000000000004.
pub(super) fn tidy(value: f64) -> f64 {
    let short = (value * 1e6).round() / 1e6;
    // Adding zero turns a negative zero into a plain one.
    if (short - value).abs() < 1e-9 { short + 0.0 } else { value }
}
