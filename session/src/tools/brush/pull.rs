//! Dragging along a line, such as a face's normal.

use glam::{DVec3, Vec2};
use maquette_viewport::Viewport;

use super::aim::{Sight, metres_per_pixel};

/// The cosine of 10°. A line that is seen more nearly from its end is too short on screen to be followed.
const END_ON: f64 = 0.985;

/// A line that the pointer has taken hold of.
#[derive(Clone, Copy)]
pub(super) struct Pull {
    origin: DVec3,
    axis: DVec3,
    grabbed_at: Vec2,
    /// The corner of the view in which it was grabbed.
    view: Vec2,
}

impl Pull {
    /// `origin` is what lies under the window position `at`, and `axis` has a length of one.
    pub fn new(origin: DVec3, axis: DVec3, at: Vec2, viewport: &Viewport) -> Self {
        Self { origin, axis, grabbed_at: at, view: viewport.placement().origin }
    }

    /// How far along the line a window position is, in any view that can tell.
    pub fn distance(&self, at: Vec2, viewport: &Viewport) -> Option<f64> {
        let start = viewport.project(self.origin.as_vec3())?;
        let pixel = metres_per_pixel(self.origin, viewport);
        let facing = Sight::through(start, viewport).direction.dot(self.axis);
        if facing.abs() > END_ON {
            // Up the screen then stands for up in the world, or for away from the eye if the line is level.
            let sign = if self.axis.y.abs() > 0.5 { self.axis.y.signum() } else { facing.signum() };
            let pixels = f64::from(self.grabbed_at.y - at.y);
            return (viewport.placement().origin == self.view).then_some(pixels * pixel * sign);
        }

        // The pointer is first put on the line as it is shown, so that straying to the side changes nothing.
        let further = viewport.project((self.origin + self.axis * pixel * 50.0).as_vec3())?;
        let shown = (further - start).try_normalize()?;
        let sight = Sight::through(start + (at - start).project_onto_normalized(shown), viewport);
        let across = sight.direction.reject_from_normalized(self.axis);
        // Past the line's vanishing point the two would meet behind the eye.
        let meeting = sight.at((self.origin - sight.origin).dot(across) / across.length_squared())?;
        Some((meeting - self.origin).dot(self.axis))
    }
}
