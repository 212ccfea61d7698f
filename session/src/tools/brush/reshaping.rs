//! One drag of a brush's face, edge or vertex.
//!
//! The same part of the other selected brushes comes along: their faces in the same plane, and their vertices at the
//! same place. So a flight of stairs is widened in one drag, and a wall of several pieces stays in one plane.

use glam::{DVec3, Vec2};
use maquette_history::{BrushEdit, FaceOf};
use maquette_scene::brush::{BrushSolid, Plane};
use maquette_scene::{SceneRead, Uuid};

use super::aim::{Sight, WorldBrush, grid_frame, is_same_plane};
use super::grips::{Grip, Part};
use super::live::LivePreview;
use super::pull::Pull;
use super::slide::Slide;
use super::steps::{Steps, tidy};
use super::{corners_of, sketch_edges};
use crate::{Pointer, Press, Sketch, ToolContext, TypedNumbers};

/// In metres. Vertices that are nearer to each other are at the same place.
const SAME_PLACE: f64 = 1e-4;
/// The most brushes that are outlined while they are dragged.
const MOST_OUTLINED: usize = 64;

pub(super) struct Reshaping {
    grip: Grip,
    motion: Motion,
    /// What the pointer says: an offset along the grid's axes, or for faces a distance in X.
    amount: DVec3,
    at: Vec2,
    pub typed: TypedNumbers,
    pub preview: LivePreview<DVec3>,
    /// The brushes that the preview has added.
    created: Vec<Uuid>,
}

enum Motion {
    Faces { faces: Vec<FaceOf>, plane: Plane, pull: Pull, extrudes: bool },
    Vertices { vertices: Vec<(Uuid, Vec<usize>)>, slide: Slide },
}

impl Reshaping {
    pub fn begin(grip: Grip, press: Press, context: &ToolContext<'_>) -> Self {
        let mut together = WorldBrush::selected(context);
        if together.iter().all(|brush| brush.uuid != grip.brush.uuid) {
            together = vec![grip.brush.clone()];
        }
        let solid = &grip.brush.solid;
        let (motion, numbers) = if let Part::Face(face) = grip.part {
            let plane = solid.polygon(face).expect("the grip is of this solid").face().plane;
            let mut faces = context.chosen_faces();
            if faces.len() < 2 || !faces.contains(&(grip.brush.uuid, face)) {
                faces = faces_in(plane, grip.point, &together);
            }
            let grabbed = Sight::through(press.at, context.viewport()).beside(grip.point);
            let pull = Pull::new(grabbed, plane.normal, press.at, context.viewport());
            (Motion::Faces { faces, plane, pull, extrudes: press.modifiers.shift }, 1)
        } else {
            let places: Vec<DVec3> = grip.part.vertices().iter().map(|&vertex| solid.vertices()[vertex]).collect();
            let slide = Slide::new(grip.point, places[0], press.at, context);
            (Motion::Vertices { vertices: vertices_at(&places, &together), slide }, 3)
        };
        let typed = TypedNumbers::new(numbers);
        Self {
            grip,
            motion,
            amount: DVec3::ZERO,
            at: press.at,
            typed,
            preview: LivePreview::default(),
            created: Vec::new(),
        }
    }

    pub fn is_of_faces(&self) -> bool {
        matches!(self.motion, Motion::Faces { .. })
    }

    fn brushes(&self) -> Vec<Uuid> {
        match &self.motion {
            Motion::Faces { extrudes: true, .. } => self.created.clone(),
            Motion::Faces { faces, .. } => faces.iter().map(|(brush, _)| *brush).collect(),
            Motion::Vertices { vertices, .. } => vertices.iter().map(|(brush, _)| *brush).collect(),
        }
    }

    pub fn follow(&mut self, pointer: Pointer, context: &mut ToolContext<'_>) {
        self.at = pointer.at;
        let target = context.vertex_or_edge_under(pointer, &self.brushes());
        match &mut self.motion {
            Motion::Faces { plane, pull, .. } => {
                let steps = Steps::near(self.grip.point, pointer.modifiers, context);
                let start = -plane.height_of(grid_frame(context.scene()).translation);
                let pulled =
                    pull.distance(pointer.at, context.viewport()).map(|distance| steps.travel(distance, start));
                if let Some(distance) = target.map(|target| plane.height_of(target)).or(pulled) {
                    self.amount.x = distance;
                }
            }
            Motion::Vertices { slide, .. } => {
                let slid = slide.follow(pointer, context);
                self.amount = target.map_or(slid, |target| slide.along_grid(target - self.grip.point));
            }
        }
    }

    /// Once typing has begun the pointer has no say, and a number that is left out is zero.
    fn typed_amount(&self) -> DVec3 {
        if self.typed.is_active() {
            [0, 1, 2].map(|axis| self.typed.get(axis).unwrap_or(0.0)).into()
        } else {
            self.amount
        }
    }

    pub fn show(&mut self, context: &mut ToolContext<'_>) {
        let amount = self.typed_amount();
        let edit = || match &self.motion {
            Motion::Faces { faces, extrudes: true, .. } => {
                BrushEdit::Extrude { faces: faces.clone(), distance: amount.x }
            }
            Motion::Faces { faces, .. } => BrushEdit::MoveFaces { faces: faces.clone(), distance: amount.x },
            Motion::Vertices { vertices, slide } => {
                BrushEdit::MoveVertices { vertices: vertices.clone(), by: slide.in_world(amount) }
            }
        };
        let operation = |_: &mut ToolContext<'_>| {
            // The new brush would lie unseen inside the old one.
            if matches!(self.motion, Motion::Faces { extrudes: true, .. }) && amount.x < 0.0 {
                return Err("a face can only be extruded outwards".to_owned());
            }
            Ok((amount != DVec3::ZERO).then(|| edit().into()))
        };
        if let Some(outcome) = self.preview.show(amount, context, operation) {
            self.created = outcome.created;
        }
    }

    pub fn sketch(&self, context: &ToolContext<'_>, sketch: &mut Sketch<'_>) {
        let scene = context.scene();
        let as_it_is_now = |brush: Uuid| scene.brush_in_world(scene.find(brush)?);
        let color = self.preview.color();
        for solid in self.brushes().into_iter().take(MOST_OUTLINED).filter_map(as_it_is_now) {
            sketch_edges(&solid, color, sketch);
        }

        let (asked, shown) = (self.typed_amount(), self.preview.shown().unwrap_or_default());
        let (moved, numbers) = match &self.motion {
            Motion::Faces { plane, extrudes, .. } => {
                let mut numbers = self.typed.readout(&[(if *extrudes { "Extrude" } else { "Move" }, asked.x)], " m");
                if let (Part::Face(face), Some(solid), false) =
                    (self.grip.part, as_it_is_now(self.grip.brush.uuid), extrudes)
                {
                    sketch.face(&corners_of(&solid, face), color);
                    numbers += &format!("   Size {}", Sketch::metres(size_along(plane.normal, &solid) as f32));
                }
                (plane.normal * shown.x, numbers)
            }
            Motion::Vertices { slide, .. } => {
                let numbers = self.typed.readout(&[("X", asked.x), ("Y", asked.y), ("Z", asked.z)], " m");
                (slide.in_world(shown), numbers)
            }
        };
        let [from, to] = [self.grip.point, self.grip.point + moved].map(DVec3::as_vec3);
        sketch.line(&[from, to], Sketch::HOVERED);
        sketch.handle(to, color, true);
        self.preview.sketch_readout(self.at, numbers, sketch);
    }
}

fn faces_in(plane: Plane, point: DVec3, brushes: &[WorldBrush]) -> Vec<FaceOf> {
    let face_of = |brush: &WorldBrush| {
        let face = brush.solid.faces().iter().find(|face| is_same_plane(plane, face.plane, point))?;
        Some((brush.uuid, face.id))
    };
    brushes.iter().filter_map(face_of).collect()
}

/// Each brush that has a vertex at all of `places`, with those vertices.
fn vertices_at(places: &[DVec3], brushes: &[WorldBrush]) -> Vec<(Uuid, Vec<usize>)> {
    let vertices_of = |brush: &WorldBrush| {
        let vertex_at = |place: &DVec3| brush.solid.vertices().iter().position(|at| at.distance(*place) < SAME_PLACE);
        Some((brush.uuid, places.iter().map(vertex_at).collect::<Option<_>>()?))
    };
    brushes.iter().filter_map(vertices_of).collect()
}

fn size_along(direction: DVec3, solid: &BrushSolid) -> f64 {
    let heights = || solid.vertices().iter().map(|vertex| vertex.dot(direction));
    tidy(heights().fold(f64::MIN, f64::max) - heights().fold(f64::MAX, f64::min))
}
