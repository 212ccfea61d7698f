//! Dragging a point about: across a level plane, or with Shift up and down.

use glam::{DAffine3, DVec3, Vec2};
use maquette_scene::brush::Plane;
use maquette_viewport::Viewport;

use super::aim::{Sight, grid_frame};
use super::pull::Pull;
use super::steps::Steps;
use crate::{Pointer, ToolContext};

/// The sine of 9°. A level plane that is seen at a smaller angle would send the point off to the horizon.
const GRAZING: f64 = 0.15;

pub(super) struct Slide {
    world_from_grid: DAffine3,
    /// Where the point was at first.
    start: DVec3,
    /// A vertex that moves with it. This is what goes to the grid's lines, since the point may be anywhere on an edge.
    vertex: DVec3,
    /// How far it has come, before snapping.
    offset: DVec3,
    /// The part of that from before the way last changed.
    earlier_offset: DVec3,
    way: Way,
    at: Vec2,
}

enum Way {
    Across { plane: Plane, grabbed: DVec3 },
    Upright(Pull),
}

impl Slide {
    pub fn new(start: DVec3, vertex: DVec3, at: Vec2, context: &ToolContext<'_>) -> Self {
        let world_from_grid = grid_frame(context.scene());
        let way = Way::new(false, start, at, world_from_grid, context.viewport());
        Self { world_from_grid, start, vertex, offset: DVec3::ZERO, earlier_offset: DVec3::ZERO, way, at }
    }

    /// Follows the pointer, and gives the snapped offset along the grid's axes.
    pub fn follow(&mut self, pointer: Pointer, context: &ToolContext<'_>) -> DVec3 {
        let viewport = context.viewport();
        let is_upright = pointer.modifiers.shift;
        if is_upright != matches!(self.way, Way::Upright(_)) {
            self.earlier_offset = self.offset;
            self.way = Way::new(is_upright, self.start + self.offset, self.at, self.world_from_grid, viewport);
        }
        self.at = pointer.at;
        let moved = match self.way {
            Way::Across { plane, grabbed } => {
                Sight::through(self.at, viewport).meets(plane).map(|point| point - grabbed)
            }
            Way::Upright(pull) => pull.distance(self.at, viewport).map(|up| self.world_from_grid.matrix3.y_axis * up),
        };
        if let Some(moved) = moved {
            self.offset = self.earlier_offset + moved;
        }

        let steps = Steps::near(self.start, pointer.modifiers, context);
        let start = self.world_from_grid.inverse().transform_point3(self.vertex);
        let offset = self.along_grid(self.offset);
        // An axis that has not been dragged along is left alone, even if the point lies between the grid's lines.
        let snapped =
            |axis: usize| if offset[axis].abs() < 1e-6 { 0.0 } else { steps.travel(offset[axis], start[axis]) };
        DVec3::new(snapped(0), snapped(1), snapped(2))
    }

    pub fn along_grid(&self, in_world: DVec3) -> DVec3 {
        self.world_from_grid.matrix3.transpose() * in_world
    }

    pub fn in_world(&self, along_grid: DVec3) -> DVec3 {
        self.world_from_grid.matrix3 * along_grid
    }
}

impl Way {
    fn new(is_upright: bool, point: DVec3, at: Vec2, world_from_grid: DAffine3, viewport: &Viewport) -> Self {
        let sight = Sight::through(at, viewport);
        let axes = world_from_grid.matrix3;
        if is_upright {
            return Self::Upright(Pull::new(sight.beside(point), axes.y_axis, at, viewport));
        }
        let facing = (axes.transpose() * sight.direction).abs();
        let normal = if facing.y > GRAZING { axes.y_axis } else { axes.col(facing.max_position()) };
        let plane = Plane::through(point, normal);
        Self::Across { plane, grabbed: sight.meets(plane).unwrap_or(point) }
    }
}
