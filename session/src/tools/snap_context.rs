//! What a tool can snap to.

use glam::{Vec2, Vec3};
use maquette_gizmo::SnapTo;
use maquette_scene::EntityId;

use super::ToolContext;
use crate::snapping::{Among, MovingShape};
use crate::{SnapPoint, SurfacePoint};

impl ToolContext<'_> {
    /// What the toolbar snaps to.
    pub fn snap_to(&self) -> SnapTo {
        self.snap().to
    }

    /// Like [`EditorSession::snap_point`](crate::EditorSession::snap_point), as if the entities for which `is_skipped`
    /// holds were not there, nor any below them. Skip what the tool is previewing.
    pub fn snap_point(&mut self, at: Vec2, to: SnapTo, is_skipped: impl Fn(EntityId) -> bool) -> Option<SnapPoint> {
        self.snap_among(at, to, Among::AllBut(&is_skipped))
    }

    pub(super) fn snap_among(&mut self, at: Vec2, to: SnapTo, among: Among<'_>) -> Option<SnapPoint> {
        let viewport = *self.viewport();
        self.session.snap_among(viewport, at, to, among)
    }

    /// The point that a measurement takes at a window position.
    pub(super) fn measuring_point(&mut self, at: Vec2, snaps: bool) -> Option<SnapPoint> {
        if snaps { self.session.measuring_point(at) } else { self.session.unsnapped_point(at) }
    }

    /// Has another thread get a large scene ready for snapping, and says whether it is.
    pub(super) fn is_ready_to_snap(&mut self) -> bool {
        self.session.measure_surfaces_ahead();
        !self.is_measuring_surfaces()
    }

    pub(super) fn grid_at(&self, at: Vec2) -> Option<SurfacePoint> {
        self.session.grid_along(self.viewport().ray(at))
    }

    pub(super) fn moving_shape(&self) -> MovingShape {
        MovingShape::of_selection(self.session)
    }

    pub(super) fn nearest_of(&self, shape: &MovingShape, to: SnapTo, target: Vec3) -> Option<Vec3> {
        shape.nearest(self.session, to, target)
    }

    pub(super) fn furthest_of(&self, shape: &MovingShape, direction: Vec3) -> Option<Vec3> {
        shape.furthest(self.session, direction)
    }
}
