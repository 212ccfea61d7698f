//! Flat shapes over the viewport, such as the gizmo and the marquee, as one list of triangles.
//!
//! Lines get smooth edges from a rim, one pixel wide, that fades to nothing, so they need no multisampling.

use glam::{Vec2, Vec3};

use crate::OverlayVertex;

/// A line's core, and a rim on either side.
const BANDS: usize = 3;

/// Triangles drawn in order over the finished image, with no culling. The scene hides only those that have a depth.
///
/// Positions are physical pixels from the top left of the viewport image; colours are sRGB with straight alpha.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Overlay {
    /// Three for each triangle.
    pub vertices: Vec<OverlayVertex>,
    /// The depth buffer's value at each of the first vertices. Whatever is nearer in the scene hides them, unless x-ray
    /// is on. The vertices past the end have the depth [`IN_FRONT`](Self::IN_FRONT).
    pub depths: Vec<f32>,
}

impl Overlay {
    /// The depth that nothing is nearer than.
    pub const IN_FRONT: f32 = 1.0;

    /// Removes every shape.
    pub fn clear(&mut self) {
        self.vertices.clear();
        self.depths.clear();
    }

    /// Fills a convex polygon.
    pub fn polygon(&mut self, corners: &[Vec2], color: [u8; 4]) {
        for edge in corners.windows(2).skip(1) {
            self.vertices.extend([corners[0], edge[0], edge[1]].map(|at| OverlayVertex { position: at.into(), color }));
        }
    }

    /// Draws a line through `points`, which is closed if the last equals the first.
    pub fn line(&mut self, points: &[Vec2], width: f32, color: [u8; 4]) {
        let clear = [color[0], color[1], color[2], 0];
        let core = (width - 1.0).max(0.0) / 2.0;
        let profile = [(-core - 1.0, clear), (-core, color), (core, color), (core + 1.0, clear)];
        let section = |index: usize| {
            let across = mitre(points, index);
            profile.map(|(offset, color)| OverlayVertex { position: (points[index] + across * offset).into(), color })
        };
        for index in 1..points.len() {
            let (from, to) = (section(index - 1), section(index));
            for band in 0..BANDS {
                self.vertices.extend([from[band], to[band], to[band + 1], from[band], to[band + 1], from[band + 1]]);
            }
        }
    }

    /// Draws a segment that the scene can hide. The z of each end is its value in the depth buffer.
    pub fn segment_in_scene(&mut self, [from, to]: [Vec3; 2], width: f32, color: [u8; 4]) {
        self.depths.resize(self.vertices.len(), Self::IN_FRONT);
        self.line(&[from.truncate(), to.truncate()], width, color);
        // In the order in which `line` lists the corners of each band.
        for _ in 0..BANDS {
            self.depths.extend([from.z, to.z, to.z, from.z, to.z, from.z]);
        }
    }

    /// Fills the rectangle between two opposite corners and draws its border.
    pub fn rectangle(&mut self, [a, b]: [Vec2; 2], fill: [u8; 4], border_width: f32, border: [u8; 4]) {
        let corners = [a, Vec2::new(b.x, a.y), b, Vec2::new(a.x, b.y), a];
        self.polygon(&corners[..4], fill);
        self.line(&corners, border_width, border);
    }
}

/// The offset from a line's point that keeps both segments at it one unit wide, up to a right angle.
fn mitre(points: &[Vec2], index: usize) -> Vec2 {
    let last = points.len() - 1;
    let closed = points[0] == points[last];
    let normal = |segment: usize| (points[segment + 1] - points[segment]).normalize_or_zero().perp();
    let before = normal(index.checked_sub(1).unwrap_or(if closed { last - 1 } else { 0 }));
    let after = normal(if index < last {
        index
    } else if closed {
        0
    } else {
        last - 1
    });
    let mean = (before + after) / 2.0;
    mean / mean.length_squared().max(0.5)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_corner_of_a_segment_has_the_depth_of_its_end_and_flat_shapes_stay_in_front() {
        let mut overlay = Overlay::default();
        overlay.polygon(&[Vec2::ZERO, Vec2::X, Vec2::Y], [255; 4]);
        overlay.segment_in_scene([Vec3::new(10.0, 0.0, 0.1), Vec3::new(20.0, 0.0, 0.2)], 1.0, [255; 4]);
        assert_eq!(overlay.depths.len(), overlay.vertices.len());
        assert_eq!(overlay.depths[..3], [Overlay::IN_FRONT; 3]);
        for (vertex, depth) in overlay.vertices.iter().zip(&overlay.depths).skip(3) {
            assert_eq!(vertex.position[0] / 100.0, *depth);
        }
    }

    #[test]
    fn a_border_is_solid_in_the_middle_and_fades_out_with_square_corners() {
        let mut overlay = Overlay::default();
        overlay.rectangle([Vec2::splat(10.0), Vec2::splat(20.0)], [0; 4], 3.0, [255; 4]);
        let has =
            |position, alpha| overlay.vertices.contains(&OverlayVertex { position, color: [255, 255, 255, alpha] });
        assert!(has([9.0, 9.0], 255) && has([11.0, 11.0], 255));
        assert!(has([8.0, 8.0], 0) && has([22.0, 22.0], 0));
    }
}
