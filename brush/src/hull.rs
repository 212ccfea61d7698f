//! The planes of a convex hull.
//!
//! Points are rounded to a fine grid of integers, on which it is known exactly what side of a triangle a point is on. The
//! hull grows a point at a time: the triangles that the point sees are replaced by a cone. Then triangles that lie in one
//! plane, within the tolerance, are taken as one.

use std::collections::BTreeSet;

use glam::DVec3;

use crate::solid::bounds_of;
use crate::{BrushError, MAX_FACES, MAX_REACH, Plane, TOLERANCE};

/// Coordinates have this many bits, so that a product of three fits an `i128`.
const BITS: i32 = 39;

/// A hull with more triangles than this has far too many faces, and is given up.
const MAX_TRIANGLES: usize = 32 * MAX_FACES;

type GridPoint = [i128; 3];

struct Triangle {
    /// Anticlockwise from outside.
    corners: [usize; 3],
    /// As long as twice its area.
    normal: GridPoint,
    distance: i128,
}

impl Triangle {
    fn new(grid: &[GridPoint], corners: [usize; 3]) -> Triangle {
        let [a, b, c] = corners.map(|corner| grid[corner]);
        let [u, v] = [b, c].map(|end| [end[0] - a[0], end[1] - a[1], end[2] - a[2]]);
        let normal = [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]];
        Triangle { corners, normal, distance: dot(normal, a) }
    }

    /// Positive in front, and 0 in its plane.
    fn side_of(&self, point: GridPoint) -> i128 {
        dot(self.normal, point) - self.distance
    }

    fn direction(&self) -> DVec3 {
        DVec3::from_array(self.normal.map(|part| part as f64))
    }
}

fn dot(a: GridPoint, b: GridPoint) -> i128 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// The planes that bound `points`, that of the biggest triangle first. Where one of `known` will do, it is used as it
/// is, so a face that has not moved keeps its numbers.
pub(crate) fn planes_around(points: &[DVec3], known: &[Plane]) -> Result<Vec<Plane>, BrushError> {
    if !points.iter().all(|point| point.is_finite()) {
        return Err(BrushError::NotFinite);
    }
    if points.iter().any(|point| point.abs().max_element() > MAX_REACH) {
        return Err(BrushError::Open);
    }
    let mut triangles = triangles_around(points)?;
    // A big triangle's plane is better known than a thin one's.
    triangles.sort_by(|a, b| b.direction().length_squared().total_cmp(&a.direction().length_squared()));

    let mut planes: Vec<Plane> = Vec::new();
    for triangle in triangles {
        let corners = triangle.corners.map(|corner| points[corner]);
        let holds_it = |plane: &&Plane| corners.iter().all(|&corner| plane.height_of(corner).abs() <= TOLERANCE);
        if let Some(plane) = planes.iter().find(holds_it) {
            if plane.span_of(points).0 >= -2.0 * TOLERANCE {
                return Err(BrushError::Sliver);
            }
            continue;
        }
        if planes.len() == MAX_FACES {
            return Err(BrushError::TooManyFaces);
        }
        let kept = known.iter().filter(holds_it).find(|plane| plane.span_of(points).1 <= TOLERANCE);
        planes.push(kept.copied().unwrap_or_else(|| Plane::through(corners[0], triangle.direction())));
    }
    Ok(planes)
}

fn triangles_around(points: &[DVec3]) -> Result<Vec<Triangle>, BrushError> {
    let [min, max] = bounds_of(points);
    // A power of two, so that points on a level's grid are not moved at all.
    let scale = 2f64.powi(BITS - (max - min).max_element().max(1.0).log2().ceil() as i32);
    let grid: Vec<GridPoint> =
        points.iter().map(|&point| ((point - min) * scale).round().to_array().map(|part| part as i128)).collect();

    // Outermost first, so that most of the rest are inside by the time that they come.
    let from_center = |index: usize| points[index].distance_squared(min.midpoint(max));
    let mut order: Vec<usize> = (0..points.len()).collect();
    order.sort_by(|&a, &b| from_center(b).total_cmp(&from_center(a)));

    let mut triangles = first_tetrahedron(&grid, &order).ok_or(BrushError::Empty)?;
    for point in order {
        let seen = triangles.extract_if(.., |triangle| triangle.side_of(grid[point]) > 0);
        let edges: BTreeSet<[usize; 2]> =
            seen.flat_map(|Triangle { corners: [a, b, c], .. }| [[a, b], [b, c], [c, a]]).collect();
        let horizon = edges.iter().filter(|&&[from, to]| !edges.contains(&[to, from]));
        triangles.extend(horizon.map(|&[from, to]| Triangle::new(&grid, [from, to, point])));
        if triangles.len() > MAX_TRIANGLES {
            return Err(BrushError::TooManyFaces);
        }
    }
    Ok(triangles)
}

/// The faces of a tetrahedron among the points, unless they are all in one plane.
fn first_tetrahedron(grid: &[GridPoint], order: &[usize]) -> Option<Vec<Triangle>> {
    let a = *order.first()?;
    let b = *order.iter().find(|&&b| grid[b] != grid[a])?;
    let c = *order.iter().find(|&&c| Triangle::new(grid, [a, b, c]).normal != [0; 3])?;
    let base = Triangle::new(grid, [a, b, c]);
    let d = *order.iter().find(|&&d| base.side_of(grid[d]) != 0)?;
    let [b, c] = if base.side_of(grid[d]) < 0 { [b, c] } else { [c, b] };
    Some([[a, b, c], [b, a, d], [c, b, d], [a, c, d]].map(|corners| Triangle::new(grid, corners)).into())
}
