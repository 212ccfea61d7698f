//! What the pointer is on: a brush's face, a mesh or the grid.
//!
//! The tree of boxes that all tools share finds the entity, so the number of brushes hardly matters. That works in
//! `f32`, so the point is then put on the brush's own plane, and what is drawn there lies flush with it.

use glam::{DAffine3, DMat3, DVec3, Vec2};
use maquette_scene::brush::{BrushSolid, FaceId, Plane};
use maquette_scene::{EntityId, Scene, SceneRead, Uuid};
use maquette_viewport::Viewport;

use crate::{SurfacePoint, ToolContext};

/// How many logical pixels from the pointer something still counts as being under it.
pub(super) const REACH: f32 = 8.0;
/// In metres. Beyond this a pixel near the horizon would span a whole level.
const FARTHEST: f64 = 10_000.0;
/// A direction is taken for square to another if their cosine is less.
pub(super) const SQUARE: f64 = 1e-4;

/// The line of sight through a window position.
#[derive(Clone, Copy)]
pub(super) struct Sight {
    pub origin: DVec3,
    pub direction: DVec3,
}

impl Sight {
    pub fn through(at: Vec2, viewport: &Viewport) -> Self {
        let ray = viewport.ray(at);
        Self { origin: ray.origin.as_dvec3(), direction: squared_up(ray.direction.as_dvec3()) }
    }

    /// The point so many metres along, unless that is behind the eye or out of all reason.
    pub fn at(self, distance: f64) -> Option<DVec3> {
        (0.0..FARTHEST).contains(&distance).then(|| self.origin + self.direction * distance)
    }

    pub fn meets(self, plane: Plane) -> Option<DVec3> {
        let cosine = self.direction.dot(plane.normal);
        self.at(-plane.height_of(self.origin) / cosine).filter(|_| cosine.abs() > SQUARE)
    }

    /// Its point that is level with `point`, as seen from the eye.
    pub fn beside(self, point: DVec3) -> DVec3 {
        self.origin + self.direction * (point - self.origin).dot(self.direction)
    }
}

/// A point on something flat.
#[derive(Clone)]
pub(super) struct Spot {
    pub point: DVec3,
    pub plane: Plane,
    /// If it is on a brush.
    pub face: Option<BrushFace>,
}

#[derive(Clone)]
pub(super) struct BrushFace {
    pub brush: WorldBrush,
    pub id: FaceId,
}

/// A brush as it stands in the world.
#[derive(Clone)]
pub(super) struct WorldBrush {
    pub uuid: Uuid,
    pub solid: BrushSolid,
    pub is_locked: bool,
}

impl WorldBrush {
    pub fn of(id: EntityId, context: &ToolContext<'_>) -> Option<Self> {
        let solid = context.scene().brush_in_world(id)?;
        Some(Self { uuid: context.scene().uuid(id), solid, is_locked: !context.is_editable(id) })
    }

    /// Those that are selected, themselves or through an ancestor, and that can be edited.
    pub fn selected(context: &ToolContext<'_>) -> Vec<Self> {
        let scene = context.scene();
        let brushes = scene.brushes_in(&context.selection().roots(scene));
        brushes.into_iter().filter(|&id| context.is_editable(id)).filter_map(|id| Self::of(id, context)).collect()
    }
}

impl Spot {
    /// On the surface at a window position, or else on the grid. A view from the side sees only the grid's edge, so
    /// there it is on the plane that faces the view.
    pub fn under(at: Vec2, context: &mut ToolContext<'_>) -> Option<Self> {
        if let Some(surface) = context.surface_at(at) {
            return Some(Self::on(surface, context));
        }
        let sight = Sight::through(at, context.viewport());
        let grid = grid_frame(context.scene());
        let mut plane = Plane::through(grid.translation, grid.matrix3.y_axis);
        if context.viewport().camera().is_orthographic() && sight.direction.dot(plane.normal).abs() <= SQUARE {
            plane = Plane::through(grid.translation, -sight.direction);
        }
        Some(Self { point: sight.meets(plane)?, plane, face: None })
    }

    /// The spot under a window position, and then those just beside it. A pointer at an edge may mean either side.
    pub fn around(at: Vec2, context: &mut ToolContext<'_>) -> Vec<Self> {
        let offsets = [Vec2::ZERO, Vec2::NEG_Y, Vec2::Y, Vec2::NEG_X, Vec2::X];
        offsets.into_iter().filter_map(|offset| Self::under(at + offset * REACH, context)).collect()
    }

    pub fn on(surface: SurfacePoint, context: &ToolContext<'_>) -> Self {
        let (point, normal) = (surface.point.as_dvec3(), squared_up(surface.normal.as_dvec3()));
        let mut plane = Plane::through(point, normal);
        // A mesh is known no better than this, and a floor should be at 2 m rather than 1.9999998.
        if normal.abs().max_element() == 1.0 {
            plane.distance = (plane.distance * 1e4).round() / 1e4;
        }
        let mut face = None;
        if let Some(brush) = surface.entity.and_then(|id| WorldBrush::of(id, context)) {
            // No two faces of a convex solid face the same way.
            let faces = brush.solid.faces().iter();
            let hit = faces.max_by(|a, b| a.plane.normal.dot(normal).total_cmp(&b.plane.normal.dot(normal)));
            let hit = hit.expect("a solid has faces");
            plane = hit.plane;
            face = Some(BrushFace { id: hit.id, brush });
        }
        Self { point: point - plane.normal * plane.height_of(point), plane, face }
    }
}

/// Whether two planes are one, as far as anyone could see, about a point that is on the first.
pub(super) fn is_same_plane(first: Plane, second: Plane, point: DVec3) -> bool {
    first.normal.abs_diff_eq(second.normal, 1e-3) && second.height_of(point).abs() < 1e-3
}

/// The grid's origin and axes.
pub(super) fn grid_frame(scene: &Scene) -> DAffine3 {
    let world_from_grid = scene.grid().world_from_grid().as_daffine3();
    let up = squared_up(world_from_grid.matrix3.y_axis);
    let right = squared_up(world_from_grid.matrix3.x_axis).reject_from_normalized(up).normalize();
    DAffine3::from_mat3_translation(DMat3::from_cols(right, up, right.cross(up)), world_from_grid.translation)
}

/// A direction of length one, without the rounding that `f32` leaves where there should be zeros.
fn squared_up(direction: DVec3) -> DVec3 {
    DVec3::select(direction.abs().cmplt(DVec3::splat(1e-6)), DVec3::ZERO, direction).normalize()
}

/// How many metres a logical pixel spans at a point.
pub(super) fn metres_per_pixel(point: DVec3, viewport: &Viewport) -> f64 {
    viewport.meters_per_point(viewport.camera().depth(point.as_vec3())).abs().into()
}
