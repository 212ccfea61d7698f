//! The surface that a drag is drawn on, and where it began there.
//!
//! A press at the foot of a wall is as much on the wall as on the floor. So each surface that meets at the press is kept,
//! and where the drag goes says which was meant.

use glam::DVec2;

use super::aim::{Spot, is_same_plane};
use super::canvas::Canvas;
use super::steps::Steps;
use crate::{Pointer, ToolContext};

pub(super) struct DragStart {
    /// Each with the point where the drag began on it. The first is the one that is drawn on.
    candidates: Vec<(Canvas, DVec2)>,
    /// In metres: how far a hand may stray from a surface and still mean it.
    leeway: f64,
}

impl DragStart {
    pub fn under(pointer: Pointer, context: &mut ToolContext<'_>) -> Option<Self> {
        let mut spots = Spot::around(pointer.at, context);
        let first = spots.first()?.clone();
        let leeway = 2.0 * Steps::near(first.point, pointer.modifiers, context).reach();
        // Where a floor is level with the grid, a press just off its edge means the floor, which has edges to follow.
        spots.sort_by_key(|spot| spot.face.is_none());
        let mut candidates: Vec<(Canvas, DVec2)> = Vec::new();
        for spot in spots {
            // What lies far behind an outline is beside the pointer on screen only.
            let gap = spot.plane.height_of(first.point).abs().min(first.plane.height_of(spot.point).abs());
            let is_known = candidates.iter().any(|(canvas, _)| is_same_plane(spot.plane, canvas.plane, spot.point));
            if gap < leeway && !is_known {
                let canvas = Canvas::at(spot, context);
                candidates.extend(canvas.point_under(pointer, context).map(|start| (canvas, start)));
            }
        }
        // A drag that stays along the join is most likely the base of a wall, so floors come first.
        candidates.sort_by_key(|(canvas, _)| canvas.is_wall());
        (!candidates.is_empty()).then_some(Self { candidates, leeway })
    }

    /// For a drag whose surface is settled.
    pub fn on(canvas: Canvas, point: DVec2) -> Self {
        Self { candidates: vec![(canvas, point)], leeway: 0.0 }
    }

    pub fn canvas(&self) -> &Canvas {
        &self.candidates[0].0
    }

    pub fn point(&self) -> DVec2 {
        self.candidates[0].1
    }

    /// Goes over to another surface if the pointer is well onto it, and gives the pointer's place on the canvas.
    pub fn follow(&mut self, pointer: Pointer, context: &mut ToolContext<'_>) -> Option<DVec2> {
        if self.candidates.len() > 1
            && let Some(spot) = Spot::under(pointer.at, context)
            && self.canvas().plane.height_of(spot.point).abs() > self.leeway
        {
            let is_pointed_at = |(canvas, _): &(Canvas, DVec2)| is_same_plane(spot.plane, canvas.plane, spot.point);
            let meant = self.candidates.iter().position(is_pointed_at).unwrap_or(0);
            self.candidates.swap(0, meant);
        }
        self.canvas().point_under(pointer, context)
    }
}
