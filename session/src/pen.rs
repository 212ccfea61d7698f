//! From the world to a view's image, for what is drawn in the overlay.

use glam::{Mat4, Vec2, Vec3, Vec4};
use maquette_snapshot::Overlay;
use maquette_viewport::Viewport;

/// How many logical pixels' worth a wire is brought towards the eye, so that the surface which it lies on can't hide it.
const LIFT: f32 = 3.0;

/// Projects lines of the world into the image.
pub(crate) struct Pen<'a> {
    viewport: &'a Viewport,
    clip_from_world: Mat4,
    clip_from_view: Mat4,
}

impl<'a> Pen<'a> {
    pub fn new(viewport: &'a Viewport) -> Self {
        let clip_from_view = viewport.camera().clip_from_view(viewport.aspect());
        Self { viewport, clip_from_world: viewport.clip_from_world(), clip_from_view }
    }

    /// The ends, in the image, of the part of a segment that is in view.
    pub fn project(&self, from: Vec3, to: Vec3) -> Option<[Vec2; 2]> {
        self.in_image(self.part_in_view(from, to)?)
    }

    /// Like [`project`](Self::project), with each end's value in the depth buffer as its z.
    pub fn project_with_depth(&self, from: Vec3, to: Vec3) -> Option<[Vec3; 2]> {
        let ends = self.part_in_view(from, to)?;
        let [first, last] = self.in_image(ends)?;
        Some([first.extend(self.lifted_depth(ends[0])), last.extend(self.lifted_depth(ends[1]))])
    }

    /// Where a point is in the image, unless it is behind the camera.
    pub fn point(&self, point: Vec3) -> Option<Vec2> {
        Some(self.viewport.image_from_window(self.viewport.project(point)?))
    }

    /// The corners, in the image, of the part of a convex polygon that is beyond the near plane.
    pub fn polygon(&self, corners: &[Vec3]) -> Vec<Vec2> {
        let mut clipped = Vec::new();
        for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            let (a, b) = (self.beyond_near(from), self.beyond_near(to));
            if a >= 0.0 {
                clipped.extend(self.point(from));
            }
            if (a < 0.0) != (b < 0.0) {
                clipped.extend(self.point(from.lerp(to, a / (a - b))));
            }
        }
        clipped
    }

    fn beyond_near(&self, point: Vec3) -> f32 {
        let camera = self.viewport.camera();
        camera.depth(point) - camera.projection.near()
    }

    fn lifted_depth(&self, point: Vec3) -> f32 {
        let (camera, viewport) = (self.viewport.camera(), self.viewport);
        let metres = camera.depth(point);
        let logical_height = viewport.extent().y as f32 / viewport.scale_factor();
        let lifted = metres - LIFT * camera.projection.height_at(metres) / logical_height;
        let clip = self.clip_from_view * Vec4::new(0.0, 0.0, -lifted.max(camera.projection.near()), 1.0);
        (clip.z / clip.w).clamp(0.0, Overlay::IN_FRONT)
    }

    fn in_image(&self, [from, to]: [Vec3; 2]) -> Option<[Vec2; 2]> {
        let (first, last) = (self.point(from)?, self.point(to)?);
        (first != last).then_some([first, last])
    }

    fn part_in_view(&self, from: Vec3, to: Vec3) -> Option<[Vec3; 2]> {
        // How far inside each of the five planes that bound the view a point is. There is no far one.
        let inside = |point: Vec3| {
            let clip = self.clip_from_world * point.extend(1.0);
            [self.beyond_near(point), clip.w - clip.x, clip.w + clip.x, clip.w - clip.y, clip.w + clip.y]
        };
        let (mut start, mut end) = (0.0_f32, 1.0_f32);
        for (a, b) in inside(from).into_iter().zip(inside(to)) {
            match (a < 0.0, b < 0.0) {
                (true, true) => return None,
                (true, false) => start = start.max(a / (a - b)),
                (false, true) => end = end.min(a / (a - b)),
                (false, false) => {}
            }
        }
        (start < end).then(|| [from.lerp(to, start), from.lerp(to, end)])
    }
}

#[cfg(test)]
mod tests {
    use maquette_viewport::Placement;

    use super::*;

    #[test]
    fn a_polygon_that_reaches_behind_the_camera_is_cut_off_and_not_turned_over() {
        let mut viewport = Viewport::default();
        viewport.set_placement(Placement::sized(200.0, 200.0)).unwrap();
        let camera = viewport.camera();
        let below_eye =
            |right: f32, ahead: f32| camera.position - camera.up() + camera.right() * right + camera.forward() * ahead;

        let corners = Pen::new(&viewport).polygon(&[below_eye(0.0, -5.0), below_eye(1.0, 5.0), below_eye(-1.0, 5.0)]);
        assert_eq!(corners.len(), 4);
        assert!(corners.iter().all(|corner| corner.y > 100.0), "{corners:?}");
    }
}
