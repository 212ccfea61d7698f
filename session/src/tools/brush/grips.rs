//! Which face, edge or vertex of a brush a press would take hold of.
//!
//! Each has a handle: a dot at its middle. The nearest dot within reach wins. Failing that, the pointer holds an edge of
//! a selected brush anywhere along it, or else the face that it is on.

use std::collections::BTreeSet;

use glam::{DVec3, Vec2};
use maquette_scene::SceneRead;
use maquette_scene::brush::{BrushSolid, FaceId};
use maquette_scene::components::Brush;
use maquette_viewport::Viewport;

use super::aim::{REACH, SQUARE, Sight, Spot, WorldBrush};
use super::corners_of;
use crate::{Sketch, ToolContext};

/// With more brushes selected their handles would be a blizzard, so only the one under the pointer shows its own.
const MOST_WITH_HANDLES: usize = 4;
/// How many selected entities are looked through for those, in each frame.
const MOST_SEARCHED: usize = 64;
/// In logical pixels. It is less than a dot's, so that a narrow face can still be held.
const LINE_REACH: f32 = 4.0;
const VERTEX_COLOR: [u8; 4] = [245, 246, 250, 255];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Part {
    Face(FaceId),
    Edge([usize; 2]),
    Vertex(usize),
}

#[derive(Clone)]
pub(super) struct Grip {
    pub brush: WorldBrush,
    pub part: Part,
    /// Where it is held.
    pub point: DVec3,
}

impl Part {
    pub fn vertices(&self) -> &[usize] {
        match self {
            Self::Face(_) => &[],
            Self::Edge(ends) => ends,
            Self::Vertex(vertex) => std::slice::from_ref(vertex),
        }
    }

    /// In logical pixels. In a plan, a wall's side hides behind its edge and an upright edge behind its vertex. It is
    /// the larger part that the user means.
    fn handicap(self) -> f32 {
        match self {
            Self::Face(_) => 0.0,
            Self::Edge(_) => 0.5,
            Self::Vertex(_) => 1.0,
        }
    }
}

impl Grip {
    pub fn under(at: Vec2, context: &mut ToolContext<'_>) -> Option<Self> {
        let pointed = Spot::under(at, context);
        let beside = Spot::around(at, context).into_iter().filter_map(|spot| spot.face);
        let mut near: Vec<WorldBrush> = beside.map(|face| face.brush).filter(|brush| !brush.is_locked).collect();
        near.dedup_by_key(|brush| brush.uuid);
        let selected = with_handles(context);
        let viewport = context.viewport();

        let on_handle = Self::on_handle(at, selected.iter().chain(&near), viewport);
        let on_line = || {
            let is_selected = |brush: &WorldBrush| selected.iter().any(|other| other.uuid == brush.uuid);
            near.iter().find_map(|brush| Self::on_line(at, brush, is_selected(brush), viewport))
        };
        let on_face = || {
            let spot = pointed?;
            let face = spot.face.filter(|face| !face.brush.is_locked)?;
            Some(Self { brush: face.brush, part: Part::Face(face.id), point: spot.point })
        };
        on_handle.or_else(on_line).or_else(on_face)
    }

    fn on_handle<'a>(at: Vec2, brushes: impl Iterator<Item = &'a WorldBrush>, viewport: &Viewport) -> Option<Self> {
        let mut nearest = None;
        let mut least = REACH;
        for brush in brushes {
            for (part, point) in handles(&brush.solid, viewport) {
                let Some(shown_at) = viewport.project(point.as_vec3()) else { continue };
                let distance = shown_at.distance(at) + part.handicap();
                if distance < least {
                    least = distance;
                    nearest = Some((brush, part, point));
                }
            }
        }
        nearest.map(|(brush, part, point)| Self { brush: brush.clone(), part, point })
    }

    /// On a face that is seen as a line, as the walls are in a plan, or else on an edge if the brush `is_selected`.
    fn on_line(at: Vec2, brush: &WorldBrush, is_selected: bool, viewport: &Viewport) -> Option<Self> {
        let solid = &brush.solid;
        let mut edge = None;
        for polygon in solid.polygons() {
            let facing = facing(polygon.face().plane.normal, polygon.center(), viewport);
            for ends in sides(polygon.indices()).filter(|_| facing > -SQUARE) {
                let Some(point) = point_on_line(at, ends.map(|end| solid.vertices()[end]), viewport) else { continue };
                if facing < SQUARE {
                    return Some(Self { brush: brush.clone(), part: Part::Face(polygon.face().id), point });
                }
                edge = Some((Part::Edge(ends), point));
            }
        }
        edge.filter(|_| is_selected).map(|(part, point)| Self { brush: brush.clone(), part, point })
    }

    pub fn sketch(&self, sketch: &mut Sketch<'_>) {
        let solid = &self.brush.solid;
        match self.part {
            Part::Face(face) => sketch.face(&corners_of(solid, face), Sketch::HOVERED),
            Part::Edge(ends) => sketch.line(&ends.map(|end| solid.vertices()[end].as_vec3()), Sketch::GUIDE),
            Part::Vertex(_) => {}
        }
        if !matches!(self.part, Part::Face(_)) {
            sketch.handle(self.point.as_vec3(), Sketch::GUIDE, true);
        }
    }
}

/// The selected brushes, if they are few enough to show their handles wherever the pointer is.
pub(super) fn with_handles(context: &ToolContext<'_>) -> Vec<WorldBrush> {
    let (scene, selection) = (context.scene(), context.selection());
    if selection.len() > MOST_SEARCHED {
        return Vec::new();
    }
    let roots = selection.roots(scene);
    let selected = roots.iter().flat_map(|&root| scene.subtree(root)).take(MOST_SEARCHED);
    let brushes: Vec<_> = selected.filter(|&id| scene.has::<Brush>(id) && context.is_editable(id)).collect();
    if brushes.len() > MOST_WITH_HANDLES {
        return Vec::new();
    }
    brushes.into_iter().filter_map(|id| WorldBrush::of(id, context)).collect()
}

pub(super) fn sketch_handles(solid: &BrushSolid, sketch: &mut Sketch<'_>) {
    for (part, point) in handles(solid, sketch.viewport()) {
        match part {
            Part::Face(_) => {}
            Part::Edge(_) => sketch.handle(point.as_vec3(), Sketch::HOVERED, false),
            Part::Vertex(_) => sketch.handle(point.as_vec3(), VERTEX_COLOR, false),
        }
    }
}

/// The parts that the solid itself does not hide, each with its middle.
fn handles(solid: &BrushSolid, viewport: &Viewport) -> Vec<(Part, DVec3)> {
    let mut handles = Vec::new();
    let mut shared = BTreeSet::new();
    for polygon in solid.polygons() {
        if facing(polygon.face().plane.normal, polygon.center(), viewport) > -SQUARE {
            handles.push((Part::Face(polygon.face().id), polygon.center()));
            shared.extend(sides(polygon.indices()).map(Part::Edge));
            shared.extend(polygon.indices().iter().copied().map(Part::Vertex));
        }
    }
    for part in shared {
        let sum: DVec3 = part.vertices().iter().map(|&vertex| solid.vertices()[vertex]).sum();
        handles.push((part, sum / part.vertices().len() as f64));
    }
    handles
}

/// The edges round a face, each with its lesser vertex first.
fn sides(vertices: &[usize]) -> impl Iterator<Item = [usize; 2]> {
    vertices.iter().zip(vertices.iter().cycle().skip(1)).map(|(&from, &to)| [from.min(to), from.max(to)])
}

/// Above zero for a face that is turned to the eye, and zero for one that is seen as a line.
fn facing(normal: DVec3, point: DVec3, viewport: &Viewport) -> f64 {
    -normal.dot(viewport.camera().direction_to(point.as_vec3()).as_dvec3())
}

/// The point of a line that is at a window position, if it passes near enough.
fn point_on_line(at: Vec2, [from, to]: [DVec3; 2], viewport: &Viewport) -> Option<DVec3> {
    let sight = Sight::through(at, viewport);
    let [start, span] = [from - sight.origin, to - from].map(|vector| vector.reject_from_normalized(sight.direction));
    let share = (-start.dot(span) / span.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
    let point = from.lerp(to, share);
    (viewport.project(point.as_vec3())?.distance(at) <= LINE_REACH).then_some(point)
}
