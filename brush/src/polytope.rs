//! Turns planes into vertices and the loops that join them.
//!
//! It starts with a box bigger than any solid, and slices a piece off for each plane. A slice decides once for each vertex
//! which side it is on, and splits each edge once for both its faces. So the surface stays closed however the numbers
//! round, which is not so if each face is clipped by itself. Slicing is all but exact, and `weld` tidies up afterwards.

use std::mem;
use std::ops::Range;

use glam::{DVec3, dvec3};

use crate::{BrushError, Plane, TOLERANCE};

/// Half the size of the box that slicing starts from. It is beyond `MAX_REACH`, and a power of two.
const START: f64 = 131_072.0;

/// How near a plane a vertex counts as on it. A slice whose rim is no simple loop is tried again with the next.
const SLACKS: [f64; 3] = [1e-8, 1e-9, 1e-6];

const NONE: usize = usize::MAX;

/// A closed convex surface.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Polytope {
    pub vertices: Vec<DVec3>,
    /// Indices of vertices, for one loop after another.
    corners: Vec<usize>,
    /// In the order of their planes.
    pub loops: Vec<Loop>,
}

/// The outline of one face, anticlockwise from outside.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Loop {
    /// The index of its plane.
    pub plane: usize,
    corners: Range<usize>,
}

/// Each corner with the one after it.
pub(crate) fn sides(corners: &[usize]) -> impl Iterator<Item = [usize; 2]> {
    let following = corners.iter().skip(1).chain(corners.first());
    corners.iter().zip(following).map(|(&from, &to)| [from, to])
}

impl Polytope {
    /// What lies behind all the planes. One that bounds nothing gets no loop.
    pub fn behind(planes: impl Iterator<Item = Plane>) -> Result<Polytope, BrushError> {
        let mut polytope = Polytope::starting_box();
        let mut slicer = Slicer::default();
        for (index, plane) in planes.enumerate() {
            slicer.slice(&mut polytope, plane, index)?;
        }
        if polytope.loops.iter().any(|outline| outline.plane == NONE) {
            return Err(BrushError::Open);
        }
        // Coming down from so big a box leaves errors of 1e-11. Whole nanometres make round numbers round again.
        for vertex in &mut polytope.vertices {
            *vertex = (*vertex * 1e9).round() / 1e9 + 0.0;
        }
        Ok(polytope)
    }

    fn starting_box() -> Polytope {
        let along = |index: usize, bit: usize| if index & bit == 0 { -START } else { START };
        Polytope {
            vertices: (0..8).map(|index| dvec3(along(index, 1), along(index, 2), along(index, 4))).collect(),
            corners: [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]].concat(),
            loops: (0..6).map(|index| Loop { plane: NONE, corners: 4 * index..4 * index + 4 }).collect(),
        }
    }

    pub fn corners_of(&self, outline: &Loop) -> &[usize] {
        &self.corners[outline.corners.clone()]
    }

    /// Each edge twice, once in each direction.
    pub fn half_edges(&self) -> impl Iterator<Item = [usize; 2]> {
        self.loops.iter().flat_map(|outline| sides(self.corners_of(outline)))
    }

    /// Whether the counts are those of a closed surface with no holes, by Euler's formula.
    pub fn is_sphere(&self) -> bool {
        2 * (self.vertices.len() + self.loops.len()) == self.corners.len() + 4
    }

    /// Shrinks each edge shorter than the tolerance to a point. Four planes that should meet in one vertex miss each other
    /// by a rounding, and leave such an edge. This may leave a loop with fewer than three corners.
    pub fn weld(&mut self) {
        let mut stands_for: Vec<usize> = (0..self.vertices.len()).collect();
        for [from, to] in self.half_edges() {
            if self.vertices[from].distance_squared(self.vertices[to]) < TOLERANCE * TOLERANCE {
                let (kept, lost) = (stands_for[from].min(stands_for[to]), stands_for[from].max(stands_for[to]));
                for vertex in stands_for.iter_mut().filter(|vertex| **vertex == lost) {
                    *vertex = kept;
                }
            }
        }
        self.rewrite_loops(|[from, to]| (stands_for[from] != stands_for[to]).then_some(stands_for[from]));

        // A vertex of only two faces is no corner, but a point along their edge.
        let mut uses = vec![0; self.vertices.len()];
        for &corner in &self.corners {
            uses[corner] += 1;
        }
        self.rewrite_loops(|[from, _]| (uses[from] > 2).then_some(from));
        self.drop_unused_vertices(&mut stands_for);
    }

    /// Replaces the corner at the start of each side, or leaves it out.
    fn rewrite_loops(&mut self, corner_for: impl Fn([usize; 2]) -> Option<usize>) {
        let mut corners = Vec::with_capacity(self.corners.len());
        for outline in &mut self.loops {
            let start = corners.len();
            corners.extend(sides(&self.corners[outline.corners.clone()]).filter_map(&corner_for));
            outline.corners = start..corners.len();
        }
        self.corners = corners;
    }

    /// `new_index` is only room to work in.
    fn drop_unused_vertices(&mut self, new_index: &mut Vec<usize>) {
        new_index.clear();
        new_index.resize(self.vertices.len(), NONE);
        for &corner in &self.corners {
            new_index[corner] = 0;
        }
        let mut count = 0;
        for (old, new) in new_index.iter_mut().enumerate().filter(|(_, new)| **new != NONE) {
            self.vertices[count] = self.vertices[old];
            *new = count;
            count += 1;
        }
        self.vertices.truncate(count);
        for corner in &mut self.corners {
            *corner = new_index[*corner];
        }
    }

    /// Ends the loop whose corners were pushed since `start`.
    fn close_loop(&mut self, plane: usize, start: usize) {
        self.loops.push(Loop { plane, corners: start..self.corners.len() });
    }
}

/// The buffers that one slice after another works in.
#[derive(Default)]
struct Slicer {
    result: Polytope,
    /// Of each vertex over the plane; exactly 0 for those that are on it.
    heights: Vec<f64>,
    /// The edges that have been split, from the end behind the plane, with their new vertices.
    splits: Vec<([usize; 2], usize)>,
    /// The edges of the hole, in the direction in which its lid runs.
    rim: Vec<[usize; 2]>,
    new_index: Vec<usize>,
}

impl Slicer {
    /// Takes off what is in front of `plane`.
    fn slice(&mut self, polytope: &mut Polytope, plane: Plane, index: usize) -> Result<(), BrushError> {
        for slack in SLACKS {
            let heights = polytope.vertices.iter().map(|&vertex| plane.height_of(vertex));
            self.heights.clear();
            self.heights.extend(heights.map(|height| if height.abs() <= slack { 0.0 } else { height }));
            if self.heights.iter().all(|&height| height <= 0.0) {
                return Ok(());
            }
            if self.heights.iter().all(|&height| height >= 0.0) {
                return Err(BrushError::Empty);
            }
            self.keep_behind(polytope);
            if self.add_lid(index) {
                self.result.drop_unused_vertices(&mut self.new_index);
                mem::swap(polytope, &mut self.result);
                return Ok(());
            }
        }
        Err(BrushError::Degenerate)
    }

    /// Makes the result the part of each loop that is behind the plane, and finds the rim of the hole that this leaves.
    fn keep_behind(&mut self, polytope: &Polytope) {
        self.result.vertices.clone_from(&polytope.vertices);
        self.result.corners.clear();
        self.result.loops.clear();
        self.splits.clear();
        self.rim.clear();

        for outline in &polytope.loops {
            let corners = polytope.corners_of(outline);
            if corners.iter().all(|&corner| self.heights[corner] >= 0.0) {
                continue;
            }
            let start = self.result.corners.len();
            for [from, to] in sides(corners) {
                if self.heights[from] <= 0.0 {
                    self.result.corners.push(from);
                }
                if self.heights[from] * self.heights[to] < 0.0 {
                    let crossing = self.split(if self.heights[from] < 0.0 { [from, to] } else { [to, from] });
                    self.result.corners.push(crossing);
                }
            }
            self.result.close_loop(outline.plane, start);
        }

        for [from, to] in self.result.half_edges() {
            if self.heights[from] != 0.0 || self.heights[to] != 0.0 {
                continue;
            }
            // An edge in the plane that still has both its faces is no part of the hole.
            match self.rim.iter().position(|&edge| edge == [from, to]) {
                Some(twin) => _ = self.rim.swap_remove(twin),
                None => self.rim.push([to, from]),
            }
        }
    }

    /// The vertex at which an edge crosses the plane.
    fn split(&mut self, edge: [usize; 2]) -> usize {
        if let Some(&(_, crossing)) = self.splits.iter().find(|(split, _)| *split == edge) {
            return crossing;
        }
        let [behind, front] = edge.map(|end| self.result.vertices[end]);
        let share = self.heights[edge[0]] / (self.heights[edge[0]] - self.heights[edge[1]]);
        let crossing = self.result.vertices.len();
        self.result.vertices.push(behind + (front - behind) * share);
        self.heights.push(0.0);
        self.splits.push((edge, crossing));
        crossing
    }

    /// Closes the hole with a new loop. Returns false if the rim is not one simple loop.
    fn add_lid(&mut self, plane: usize) -> bool {
        if self.rim.len() < 3 {
            return false;
        }
        let start = self.result.corners.len();
        let first = self.rim[0][0];
        let mut at = first;
        while let Some(edge) = self.rim.iter().position(|&[from, _]| from == at) {
            if self.result.corners[start..].contains(&at) {
                return false;
            }
            self.result.corners.push(at);
            at = self.rim.swap_remove(edge)[1];
        }
        self.result.close_loop(plane, start);
        self.rim.is_empty() && at == first
    }
}
