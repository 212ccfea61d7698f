//! Flat shapes over the viewport, such as the gizmo and the marquee, as one list of triangles.
//!
//! Lines get smooth edges from a rim, one pixel wide, that fades to nothing, so they need no multisampling.

use glam::Vec2;

use crate::OverlayVertex;

/// Triangles drawn in order over the finished image, with no depth test or culling.
///
/// Positions are physical pixels from the top left of the viewport image; colours are sRGB with straight alpha.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Overlay {
    /// Three for each triangle.
    pub vertices: Vec<OverlayVertex>,
}

impl Overlay {
    /// Removes every shape.
    pub fn clear(&mut self) {
        self.vertices.clear();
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
            for band in 0..3 {
                self.vertices.extend([from[band], to[band], to[band + 1], from[band], to[band + 1], from[band + 1]]);
            }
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
    fn a_border_is_solid_in_the_middle_and_fades_out_with_square_corners() {
        let mut overlay = Overlay::default();
        overlay.rectangle([Vec2::splat(10.0), Vec2::splat(20.0)], [0; 4], 3.0, [255; 4]);
        let has =
            |position, alpha| overlay.vertices.contains(&OverlayVertex { position, color: [255, 255, 255, alpha] });
        assert!(has([9.0, 9.0], 255) && has([11.0, 11.0], 255));
        assert!(has([8.0, 8.0], 0) && has([22.0, 22.0], 0));
    }
}
