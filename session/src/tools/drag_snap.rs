//! Takes a gizmo's move onto the vertex, the edge or the surface under the pointer.
//!
//! A snap has two ends. The *target* is found on what is not selected. The *contact* is the point of the selection that
//! goes there: the one that the user took hold of, or else the nearest.

use glam::{Quat, Vec2, Vec3};
use maquette_gizmo::{Drag, Handle, SnapTo};
use maquette_scene::SceneRead;

use crate::snapping::{Among, MovingShape};
use crate::{Sketch, SnapPoint, SurfacePoint, ToolContext};

/// A move that is held to an axis or a plane goes to a surface only if it can approach that at least this directly, as
/// a cosine. Otherwise a slight slope would send it far away.
const LEAST_APPROACH: f64 = 0.3;

pub(super) struct DragSnap {
    /// The point of the selection that the drag was begun on, unless it was begun on a handle.
    held: Option<SnapPoint>,
    shape: MovingShape,
    /// The active entity's own up, at the start.
    up: Vec3,
    /// The target, and where the contact is now.
    snapped: Option<(SnapPoint, Vec3)>,
}

impl DragSnap {
    /// The selection must be where the drag began.
    pub fn begin(context: &ToolContext<'_>, held: Option<SnapPoint>) -> Self {
        let scene = context.scene();
        let up = context.selection().active(scene).and_then(|id| Vec3::from(scene.world(id).y_axis).try_normalize());
        Self { held, shape: context.moving_shape(), up: up.unwrap_or(Vec3::Y), snapped: None }
    }

    /// Places the drag on what is at a window position, or leaves it to the pointer if nothing is.
    pub fn follow(&mut self, drag: &mut Drag, at: Vec2, to: SnapTo, context: &mut ToolContext<'_>) {
        drag.unplace();
        self.snapped = match to {
            _ if !drag.follows_pointer() => None,
            SnapTo::Vertex | SnapTo::Edge => self.go_to_point(drag, at, to, context),
            SnapTo::Face | SnapTo::Surface => self.go_to_surface(drag, at, to, context),
            _ => None,
        };
    }

    fn go_to_point(
        &self,
        drag: &mut Drag,
        at: Vec2,
        to: SnapTo,
        context: &mut ToolContext<'_>,
    ) -> Option<(SnapPoint, Vec3)> {
        let target = context.snap_among(at, to, Among::Unselected)?;
        let contact = self.held.map(|held| held.point).or_else(|| context.nearest_of(&self.shape, to, target.point));
        // A light or a marker has only its origin.
        let contact = contact.unwrap_or(drag.origin());
        let offset = drag.allowed_part(target.point.as_dvec3() - contact.as_dvec3());
        drag.place(offset, Quat::IDENTITY);
        Some((target, contact + offset.as_vec3()))
    }

    fn go_to_surface(
        &self,
        drag: &mut Drag,
        at: Vec2,
        to: SnapTo,
        context: &mut ToolContext<'_>,
    ) -> Option<(SnapPoint, Vec3)> {
        let is_free = drag.handle() == Handle::View;
        let on_grid = context.grid_at(at).filter(|_| is_free && to == SnapTo::Surface).map(SnapPoint::on_surface);
        let target = context.snap_among(at, to, Among::Unselected).or(on_grid)?;
        let surface = SurfacePoint { point: target.point, normal: target.normal, entity: target.entity };
        let normal = target.normal.as_dvec3();
        let approach = drag.allowed_part(normal);
        if approach.length() < LEAST_APPROACH {
            return None;
        }

        let rotation = if is_free { self.rotation_onto(target.normal, to, context) } else { Quat::IDENTITY };
        let origin = drag.origin().as_dvec3();
        // The part of the selection that would sink deepest, once it is turned.
        let lowest = context.furthest_of(&self.shape, rotation.inverse() * -target.normal);
        let lowest = lowest.map_or(origin, |point| origin + rotation.as_dquat() * (point.as_dvec3() - origin));

        // The origin goes over the pointer's point, and then the selection moves in or out until it just touches.
        let over = context.snapped_along(surface, target.point);
        let slide = drag.allowed_part(over.as_dvec3() - origin);
        let gap = (target.point.as_dvec3() - lowest - slide).dot(normal);
        let offset = slide + approach * gap / approach.length_squared();
        drag.place(offset, rotation);
        Some((target, (origin + offset).as_vec3()))
    }

    fn rotation_onto(&self, normal: Vec3, to: SnapTo, context: &ToolContext<'_>) -> Quat {
        // The direction in the selection that is to point away from the surface.
        let outwards = match (to, self.held) {
            (SnapTo::Face, Some(held)) => -held.normal,
            (SnapTo::Face, None) => self.up,
            _ if context.snap().turns_to_surface => self.up,
            _ => return Quat::IDENTITY,
        };
        // Any axis would do for half a turn. The upright one keeps a wall from going upside down.
        if outwards.dot(normal) < -0.999_999
            && let Some(upright) = self.up.reject_from_normalized(normal).try_normalize()
            && self.up.dot(normal).abs() < 0.999
        {
            return Quat::from_axis_angle(upright, std::f32::consts::PI);
        }
        Quat::from_rotation_arc(outwards, normal)
    }

    pub fn draw(&self, sketch: &mut Sketch<'_>) {
        let Some((target, contact)) = &self.snapped else { return };
        // A move that is held to an axis or a plane only comes level with its target.
        if matches!(target.to, SnapTo::Vertex | SnapTo::Edge) {
            sketch.line(&[*contact, target.point], [255, 255, 255, 150]);
            sketch.handle(*contact, Sketch::GUIDE, false);
        }
        sketch.snap_marker(target);
    }
}
