//! A plane to draw on, with axes of its own and the lines that a point on it is drawn to.
//!
//! Its X is level, its Y runs up the slope, and its Z is the normal. Its origin is the grid's, so on a floor or a square
//! wall, round coordinates lie on the grid's lines.

use glam::{DAffine3, DMat3, DVec2, DVec3, Vec3Swizzles};
use maquette_scene::brush::Plane;
use maquette_viewport::Ray;

use super::aim::{BrushFace, SQUARE, Sight, Spot, grid_frame};
use super::steps::{SLIVER, Steps};
use crate::{Pointer, ToolContext};

/// In metres: how far from the plane the rays run that look for the walls and the floor round it.
const LIFT: f64 = 0.01;
/// In metres. However far away the view is, a sill that is higher was meant.
const HIGHEST_SLIP: f64 = 0.25;

#[derive(Clone)]
pub(super) struct Canvas {
    pub world_from_canvas: DAffine3,
    pub plane: Plane,
    /// The Z of all its points.
    pub level: f64,
    /// How far it faces up: 1 for a floor, 0 for a wall and −1 for a ceiling.
    pub upness: f64,
    pub face: Option<BrushFace>,
    /// Along X and along Y, the coordinates of the face's corners and of the surfaces that meet it.
    guides: [Vec<f64>; 2],
    /// For a wall, the Y of the floor in front of it.
    floor: Option<f64>,
    /// For a wall, the Y of that floor, or of the face's lower edge if that is higher.
    foot: Option<f64>,
}

impl Canvas {
    pub fn at(spot: Spot, context: &mut ToolContext<'_>) -> Self {
        let grid = grid_frame(context.scene());
        let (normal, up) = (spot.plane.normal, grid.matrix3.y_axis);
        let level_axis = up.cross(normal);
        let is_level = level_axis.length() < SQUARE;
        let x = if is_level { grid.matrix3.x_axis.reject_from_normalized(normal) } else { level_axis }.normalize();
        let mut canvas = Self {
            world_from_canvas: DAffine3::from_mat3_translation(
                DMat3::from_cols(x, normal.cross(x), normal),
                grid.translation,
            ),
            plane: spot.plane,
            level: -spot.plane.height_of(grid.translation),
            upness: normal.dot(up),
            face: spot.face,
            guides: Default::default(),
            floor: None,
            foot: None,
        };
        canvas.find_guides(spot.point, context);
        canvas
    }

    /// Whether it is steeper than 60°, so that things hang on it rather than stand.
    pub fn is_wall(&self) -> bool {
        self.upness.abs() < 0.5
    }

    fn find_guides(&mut self, point: DVec3, context: &mut ToolContext<'_>) {
        let polygon = self.face.as_ref().and_then(|face| face.brush.solid.polygon(face.id).ok());
        let corners: Vec<DVec2> =
            polygon.iter().flat_map(|polygon| polygon.corners()).map(|at| self.flatten(at)).collect();
        self.guides = [0, 1].map(|axis| corners.iter().map(|corner| corner[axis]).collect());

        for (axis, sign) in [(0, -1.0), (0, 1.0), (1, -1.0), (1, 1.0)] {
            let direction = self.world_from_canvas.matrix3.col(axis) * sign;
            let ray = Ray { origin: (point + self.plane.normal * LIFT).as_vec3(), direction: direction.as_vec3() };
            let Some(surface) = context.surface_along(ray, |_| false) else { continue };
            let met = Spot::on(surface, context);
            // One that is askew meets the plane in no line of constant X or Y.
            if met.plane.normal.dot(direction) < SQUARE - 1.0 {
                let guide = self.flatten(met.point)[axis];
                self.guides[axis].push(guide);
                if self.is_wall() && (axis, sign) == (1, -1.0) {
                    self.floor = Some(guide);
                }
            }
        }
        if self.is_wall() {
            let lower_edge = corners.iter().map(|corner| corner.y).reduce(f64::min);
            self.foot = lower_edge.into_iter().chain(self.floor).reduce(f64::max);
        }
    }

    /// The X and Y of a point of the world.
    pub fn flatten(&self, point: DVec3) -> DVec2 {
        (self.world_from_canvas.matrix3.transpose() * (point - self.world_from_canvas.translation)).xy()
    }

    /// The point of the world that is `height` above a point of the canvas.
    pub fn raise(&self, point: DVec2, height: f64) -> DVec3 {
        self.world_from_canvas.transform_point3(point.extend(self.level + height))
    }

    /// The snapped point that the pointer means, unless it points away from the plane.
    pub fn point_under(&self, pointer: Pointer, context: &mut ToolContext<'_>) -> Option<DVec2> {
        if let Some(snapped) = context.vertex_or_edge_under(pointer, &[]) {
            return Some(self.flatten(snapped));
        }
        let in_world = Sight::through(pointer.at, context.viewport()).meets(self.plane)?;
        let steps = Steps::near(in_world, pointer.modifiers, context);
        let free = self.flatten(in_world);
        let mut point =
            DVec2::from([0, 1].map(|axis| steps.guided(free[axis], steps.round(free[axis]), &self.guides[axis])));

        // A doorway must leave no strip to trip on, and must not dig into the floor.
        let slip = (2.0 * steps.reach()).clamp(SLIVER, HIGHEST_SLIP);
        if let Some(foot) = self.foot.filter(|foot| (free.y - foot).abs() < slip || (point.y - foot).abs() < SLIVER) {
            point.y = foot;
        }
        point.y = point.y.max(self.floor.unwrap_or(f64::MIN));
        Some(point)
    }
}
