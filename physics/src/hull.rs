//! Convex hulls that can be relied on.
//!
//! Where points are almost in one plane, rounding now and then makes rapier's hull fail, or folds a face inwards. So
//! each hull is checked, and tried again with nudged points.

use glam::Vec3;
use maquette_assets::Aabb;
use rapier3d::prelude::SharedShape;

/// The most that each try moves a point, as a share of its distance from the middle.
const NUDGES: [f32; 6] = [0.0, 1e-5, 3e-5, 1e-4, 3e-4, 1e-3];
/// How far the hull may reach past one of its own faces, as a share of its size. Faces that are nearly level are merged.
const BULGE: f32 = 0.05;
/// How many corners each face is checked against. A folded face of a larger hull has a good share of them beyond it.
const CHECKED_CORNERS: usize = 512;

/// `None` if the points span no area.
pub(crate) fn convex_hull(points: &[Vec3]) -> Option<SharedShape> {
    let middle = points.iter().sum::<Vec3>() / points.len() as f32;
    let mut first = None;
    for nudge in NUDGES {
        // Towards the middle, so that what is flat stays flat.
        let nudged = |(index, &point): (u32, &Vec3)| {
            let share = index.wrapping_mul(0x9E37_79B9) as f32 / u32::MAX as f32;
            point + (middle - point) * nudge * share
        };
        match SharedShape::convex_hull(&Vec::from_iter((0..).zip(points).map(nudged))) {
            Some(hull) if is_sound(&hull) => return Some(hull),
            hull => first = first.or(hull),
        }
    }
    first
}

fn is_sound(hull: &SharedShape) -> bool {
    let hull = hull.as_convex_polyhedron().expect("a hull is one");
    let (points, size) = (hull.points(), Aabb::around(hull.points().iter().copied()).half_extents().length());
    hull.faces().iter().all(|face| {
        let corner = points[hull.vertices_adj_to_face()[face.first_vertex_or_edge as usize] as usize];
        let mut checked = points.iter().step_by(points.len().div_ceil(CHECKED_CORNERS));
        checked.all(|&point| face.normal.dot(point - corner) <= BULGE * size)
    })
}

#[cfg(test)]
mod tests {
    use glam::Quat;

    use super::*;

    #[test]
    fn points_that_are_doubled_but_for_rounding_have_a_sound_hull() {
        for step in 0..200_u8 {
            let turn = Quat::from_scaled_axis(Vec3::new(0.3, 0.7, 0.11) * f32::from(step));
            let point = |index: u16| {
                let (sin, cos) = (f32::from(index % 12) * 30.0).to_radians().sin_cos();
                let on_tube = Vec3::new(0.1 * cos, f32::from(index / 12 % 5) * 0.4, 0.3 * sin);
                turn * on_tube * (1.0 + f32::from(index % 7) * 1e-6)
            };
            let points = Vec::from_iter((0..180).map(point));
            assert!(convex_hull(&points).is_some_and(|hull| is_sound(&hull)), "at step {step}");
        }
    }
}
