//! From the pointer's position to how far a handle has been taken, before any snapping.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};

use crate::handles::{DISC_RADIUS, RING_RADIUS};
use crate::stage::{GizmoStage, SIZE};
use crate::{Handle, Mode};

/// A ring whose plane is within about 6° of the line of sight is dragged like a slider.
const EDGE_ON: f32 = 0.1;

/// How the pointer is followed, with where the handle was grabbed.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Track {
    /// Metres along an axis.
    Slide { axis: Vec3, start: f32 },
    /// Metres along two directions.
    Glide { across: [Vec3; 2], start: Vec3 },
    /// Radians about an axis, by the point under the pointer in the ring's plane.
    Turn { axis: Vec3, start: Vec3 },
    /// Radians about an axis, by the pointer's travel along a ring that is seen edge-on.
    Roll { start: Vec2, radians_per_point: Vec2 },
    /// A factor, by the distance along an axis.
    Stretch { axis: Vec3, start: f32 },
    /// A factor, by the distance from the gizmo on screen.
    Swell { start: f32 },
    /// A factor, by the pointer's travel up and right from the middle, where there is no distance to compare with.
    Pump { start: Vec2 },
}

impl Track {
    pub fn new(stage: &GizmoStage, handle: Handle, at: Vec2) -> Self {
        let axis = stage.direction(handle);
        let from_center = at.distance(stage.center);
        match (stage.gizmo.settings.mode, handle.axis()) {
            (Mode::Translate, Some(_)) => Self::Slide { axis, start: stage.along_axis(axis, at) },
            (Mode::Translate, None) => Self::Glide { across: stage.across(handle), start: stage.on_plane(axis, at) },
            (Mode::Rotate, Some(_)) if axis.dot(stage.to_eye).abs() < EDGE_ON => {
                let tangent = stage.velocity(axis.cross(stage.to_eye)).normalize_or_zero();
                Self::Roll { start: at, radians_per_point: tangent / (RING_RADIUS * SIZE) }
            }
            (Mode::Rotate, _) => Self::Turn { axis, start: stage.on_plane(axis, at) },
            (Mode::Scale, Some(_)) => Self::Stretch { axis, start: stage.along_axis(axis, at) },
            (Mode::Scale, None) if from_center < 2.0 * DISC_RADIUS * SIZE => Self::Pump { start: at },
            (Mode::Scale, None) => Self::Swell { start: from_center },
        }
    }

    /// The amount for a pointer at `at`; only a plane has a second. The `previous` one lets whole turns add up.
    pub fn measure(&self, stage: &GizmoStage, at: Vec2, previous: Vec2) -> Vec2 {
        let single = match *self {
            Self::Glide { across: [u, v], start } => {
                let moved = stage.on_plane(u.cross(v), at) - start;
                return Vec2::new(moved.dot(u), moved.dot(v));
            }
            Self::Slide { axis, start } => stage.along_axis(axis, at) - start,
            Self::Turn { axis, start } => {
                let now = stage.on_plane(axis, at);
                let angle = start.cross(now).dot(axis).atan2(start.dot(now));
                angle + ((previous.x - angle + PI) / TAU).floor() * TAU
            }
            Self::Roll { start, radians_per_point } => (at - start).dot(radians_per_point),
            Self::Stretch { axis, start } => stage.along_axis(axis, at) / start,
            Self::Swell { start } => at.distance(stage.center) / start,
            Self::Pump { start } => ((at - start).dot(Vec2::new(1.0, -1.0)) / SIZE).clamp(-16.0, 16.0).exp2(),
        };
        Vec2::new(single, 0.0)
    }
}
