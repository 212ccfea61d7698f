//! From a box that has been dragged out on a canvas to the operation that adds a shape there, or cuts one out.

use std::f64::consts::PI;

use glam::{DAffine3, DMat3, DVec2, DVec3};
use maquette_assets::{Aabb, AssetId};
use maquette_history::{BrushEdit, Operation};
use maquette_scene::brush::{BrushError, BrushShape, BrushSolid};
use maquette_scene::{Anchor, Uuid};
use serde::{Deserialize, Serialize};

use super::aim::{BrushFace, WorldBrush};
use super::canvas::Canvas;
use super::steps::tidy;
use crate::{ToolContext, ToolControl};

/// About the shape's Y, with no rounding.
const QUARTER_TURN: DMat3 = DMat3::from_cols(DVec3::NEG_Z, DVec3::Y, DVec3::X);
/// In metres. A brush that reaches further out of a wall than this stands before it.
const PROUD: f64 = 1e-3;
/// In metres. What sticks out less far behind a wall is its plinth, and no floor.
const LEAST_FLOOR: f64 = 0.5;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum DrawnShape {
    Box,
    Wedge,
    Cylinder,
    Stairs,
    Arch,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct DrawSettings {
    pub shape: DrawnShape,
    sides: u32,
    step_height: f64,
    thickness: f64,
}

impl Default for DrawSettings {
    fn default() -> Self {
        Self { shape: DrawnShape::Box, sides: 16, step_height: 0.2, thickness: 0.25 }
    }
}

impl DrawSettings {
    pub fn controls(&self) -> Vec<ToolControl> {
        let shapes =
            &[("box", "Box"), ("wedge", "Wedge"), ("cylinder", "Cylinder"), ("stairs", "Stairs"), ("arch", "Arch")];
        vec![
            ToolControl::choice("shape", "Shape", shapes),
            ToolControl::whole("sides", "Sides", 3..=64)
                .help("How many flat pieces make the curve")
                .shown(matches!(self.shape, DrawnShape::Cylinder | DrawnShape::Arch)),
            ToolControl::number("step_height", "Step", 0.01..=10.0)
                .unit(" m")
                .help("The most that one step rises")
                .shown(self.shape == DrawnShape::Stairs),
            ToolControl::number("thickness", "Thickness", 0.01..=100.0)
                .unit(" m")
                .shown(self.shape == DrawnShape::Arch),
        ]
    }

    /// Whether the shape has a low end and a high one.
    pub fn rises(&self) -> bool {
        matches!(self.shape, DrawnShape::Wedge | DrawnShape::Stairs)
    }

    fn name(&self) -> &'static str {
        match self.shape {
            DrawnShape::Box => "Brush",
            DrawnShape::Wedge => "Wedge",
            DrawnShape::Cylinder => "Cylinder",
            DrawnShape::Stairs => "Stairs",
            DrawnShape::Arch => "Arch",
        }
    }

    fn shape_for(&self, size: DVec3) -> BrushShape {
        match self.shape {
            DrawnShape::Box => BrushShape::Box,
            DrawnShape::Wedge => BrushShape::Wedge,
            DrawnShape::Cylinder => BrushShape::Cylinder { sides: self.sides },
            DrawnShape::Stairs => BrushShape::Stairs { steps: tidy(size.y / self.step_height).ceil() as u32 },
            DrawnShape::Arch => BrushShape::Arch { sides: self.sides, thickness: self.thickness },
        }
    }
}

/// All that decides what is made on a canvas.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Draft {
    pub settings: DrawSettings,
    /// The corner where the drag began.
    pub start: DVec2,
    /// From there to the opposite corner, along the canvas's axes, so any of it may be below zero.
    pub size: DVec3,
    /// How many quarter turns the user has added.
    pub turns: u8,
}

/// A shape's box, in the space where its Y is up and it rises towards −Z.
struct ShapeBox {
    world_from_shape: DAffine3,
    min: DVec3,
    max: DVec3,
}

impl Draft {
    /// The face that it is pushed into, if it is.
    pub fn cut_face<'a>(&self, canvas: &'a Canvas) -> Option<&'a BrushFace> {
        canvas.face.as_ref().filter(|face| self.size.z < 0.0 && !face.brush.is_locked)
    }

    /// The corners of its base, raised by `height`.
    pub fn rectangle(&self, canvas: &Canvas, height: f64) -> [DVec3; 4] {
        let shares = [DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y];
        shares.map(|share| canvas.raise(self.start + share * self.size.truncate(), height))
    }

    /// `None` while it is flat.
    pub fn operation(&self, canvas: &Canvas, context: &mut ToolContext<'_>) -> Result<Option<Operation>, BrushError> {
        if self.size.abs().min_element() == 0.0 {
            return Ok(None);
        }
        // The name, and what is in the way, are those of the level as it was before the last preview.
        context.discard();
        let edit = match self.cut_face(canvas) {
            Some(face) => {
                let material = face.brush.solid.polygon(face.id)?.face().material;
                let cutters = self.cutters(canvas, material)?;
                BrushEdit::Carve { entities: in_the_way(&cutters, canvas, context), cutters }
            }
            None => {
                let ShapeBox { world_from_shape, min, max } = self.shape_box(canvas);
                BrushEdit::Create {
                    name: context.numbered(None, self.settings.name()),
                    at: Anchor::default(),
                    shape: self.settings.shape_for(max - min),
                    min,
                    max,
                    world_from_shape,
                    material: AssetId::GRID_MATERIAL,
                }
            }
        };
        Ok(Some(edit.into()))
    }

    fn cutters(&self, canvas: &Canvas, material: AssetId) -> Result<Vec<BrushSolid>, BrushError> {
        if self.settings.shape == DrawnShape::Arch {
            let outline: Vec<DVec3> = self.archway().into_iter().map(|point| canvas.raise(point, 0.0)).collect();
            return Ok(vec![BrushSolid::prism(&outline, canvas.plane.normal * self.size.z, material)?]);
        }
        let ShapeBox { world_from_shape, min, max } = self.shape_box(canvas);
        let solids = self.settings.shape_for(max - min).solids(min, max, material)?;
        solids.iter().map(|solid| solid.transformed(world_from_shape, false)).collect()
    }

    /// Whoever cuts with an arch wants its opening: the base, with a round top.
    fn archway(&self) -> Vec<DVec2> {
        let end = self.start + self.size.truncate();
        let (min, max) = (self.start.min(end), self.start.max(end));
        let radii = DVec2::new((max.x - min.x) / 2.0, ((max.x - min.x) / 2.0).min(max.y - min.y));
        let center = DVec2::new(min.x.midpoint(max.x), max.y - radii.y);
        let sides = self.settings.sides;
        let on_curve =
            |side: u32| (center + DVec2::from_angle(PI * f64::from(side) / f64::from(sides)) * radii).map(tidy);
        let mut outline: Vec<DVec2> = (0..=sides).map(on_curve).collect();
        if center.y - min.y > PROUD {
            outline.extend([min, min.with_x(max.x)]);
        }
        outline
    }

    fn shape_box(&self, canvas: &Canvas) -> ShapeBox {
        let canvas_from_shape = self.canvas_from_shape(canvas);
        let start = self.start.extend(canvas.level);
        let [first, second] =
            [start, (start + self.size).map(tidy)].map(|corner| canvas_from_shape.transpose() * corner);
        let world_from_shape = canvas.world_from_canvas * DAffine3::from_mat3(canvas_from_shape);
        ShapeBox { world_from_shape, min: first.min(second), max: first.max(second) }
    }

    fn canvas_from_shape(&self, canvas: &Canvas) -> DMat3 {
        // A box that is square to the world needs no turn, whichever way its canvas faces.
        let world_from_canvas = canvas.world_from_canvas.matrix3;
        let is_square = world_from_canvas.to_cols_array().iter().all(|part| [0.0, 1.0].contains(&part.abs()));
        if self.settings.shape == DrawnShape::Box && is_square {
            return world_from_canvas.transpose();
        }
        // On a wall a shape stands upright and rises towards the wall, but a cylinder sticks out like a pipe.
        let hangs = canvas.is_wall() && self.settings.shape != DrawnShape::Cylinder;
        let up = if canvas.upness < -0.5 { DVec3::NEG_Z } else { DVec3::Z };
        let mut axes = if hangs { DMat3::IDENTITY } else { DMat3::from_cols(DVec3::X, up, DVec3::X.cross(up)) };
        if !self.settings.rises() {
            return axes;
        }
        if !hangs {
            // It rises the way that it was dragged, along its longer side.
            let is_along_x = self.size.x.abs() > self.size.y.abs();
            let rise = if is_along_x { DVec3::X * self.size.x.signum() } else { DVec3::Y * self.size.y.signum() };
            axes = DMat3::from_cols(rise.cross(up), up, -rise);
        }
        for _ in 0..self.turns {
            axes *= QUARTER_TURN;
        }
        axes
    }
}

/// The brushes that a cut may go through, such as both of two walls that stand back to back. It spares those that reach
/// out in front of the canvas, as the floor does from under a wall, and the floor of a room that is behind the canvas.
fn in_the_way(cutters: &[BrushSolid], canvas: &Canvas, context: &mut ToolContext<'_>) -> Vec<Uuid> {
    let bounds = Aabb::around(cutters.iter().flat_map(BrushSolid::bounds).map(DVec3::as_vec3));
    let near = context.meshes_overlapping(bounds);
    let editable = near.into_iter().filter(|&id| context.is_editable(id));
    let brushes = editable.filter_map(|id| WorldBrush::of(id, context));
    let is_behind = |brush: &WorldBrush| brush.solid.vertices().iter().all(|&at| canvas.plane.height_of(at) < PROUD);
    let mut brushes = Vec::from_iter(brushes.filter(is_behind));
    if canvas.is_wall() {
        spare_floors(&mut brushes, cutters, canvas);
    }
    brushes.into_iter().map(|brush| brush.uuid).collect()
}

/// From outside a room the edge of its floor is flush with the wall, so a doorway that is drawn from the ground takes it
/// in. A floor ends in the lower half of the cut, and goes on behind the wall. With no wall, the floor itself was meant.
fn spare_floors(brushes: &mut Vec<WorldBrush>, cutters: &[BrushSolid], canvas: &Canvas) {
    let heights = || cutters.iter().flat_map(BrushSolid::vertices).map(|&at| canvas.flatten(at).y);
    let middle = heights().fold(f64::MAX, f64::min).midpoint(heights().fold(f64::MIN, f64::max));
    let is_low = |brush: &WorldBrush| brush.solid.vertices().iter().all(|&at| canvas.flatten(at).y < middle);
    let depth_of =
        |brush: &WorldBrush| brush.solid.vertices().iter().map(|&at| -canvas.plane.height_of(at)).fold(0.0, f64::max);
    let walls = brushes.iter().filter(|brush| !is_low(brush));
    let Some(wall_depth) = walls.map(depth_of).reduce(f64::min) else { return };
    brushes.retain(|brush| !is_low(brush) || depth_of(brush) < wall_depth + LEAST_FLOOR);
}
