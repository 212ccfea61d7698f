//! The gizmo as one viewport sees it.
//!
//! The camera is moved so that the gizmo sits at zero. Every position here is an offset from the gizmo, and so as exact
//! a hundred kilometres out as at the world's origin.

use glam::{Vec2, Vec3};
use maquette_viewport::{Camera, Viewport};

use crate::{Gizmo, Handle};

/// The length of an axis handle, in points.
pub(crate) const SIZE: f32 = 96.0;
/// How many times further away than the gizmo a drag can take it. This bounds a drag past a vanishing point or the
/// horizon.
const MOST_DEPTHS: f32 = 25.0;

pub(crate) struct GizmoStage {
    pub gizmo: Gizmo,
    pub viewport: Viewport,
    /// The gizmo's distance before the eye.
    depth: f32,
    /// [`SIZE`] in metres.
    pub length: f32,
    /// The gizmo in window space.
    pub center: Vec2,
    /// From the gizmo to the eye, of length one.
    pub to_eye: Vec3,
}

impl GizmoStage {
    /// `None` if the gizmo is behind the camera, or there is no image.
    pub fn new(gizmo: &Gizmo, viewport: &Viewport) -> Option<Self> {
        let camera = Camera { position: viewport.camera().position - gizmo.origin, ..*viewport.camera() };
        let mut viewport = *viewport;
        viewport.set_camera(camera);
        let depth = camera.depth(Vec3::ZERO);
        let center = viewport.project(Vec3::ZERO)?;
        let length = viewport.meters_per_point(depth) * SIZE;
        let to_eye = -camera.direction_to(Vec3::ZERO);
        (!viewport.is_empty() && depth >= camera.projection.near()).then_some(Self {
            gizmo: *gizmo,
            viewport,
            depth,
            length,
            center,
            to_eye,
        })
    }

    pub fn camera(&self) -> &Camera {
        self.viewport.camera()
    }

    /// The window position of an offset, given in handle lengths.
    pub fn project(&self, offset: Vec3) -> Vec2 {
        // Only in a very wide view of a tiny image can a handle reach behind the eye.
        self.viewport.project(offset * self.length).unwrap_or(self.center)
    }

    /// A handle's own direction: along an axis, or across a plane or the view.
    pub fn direction(&self, handle: Handle) -> Vec3 {
        handle.axis().or(handle.normal()).map_or(-self.camera().forward(), |axis| self.gizmo.axes.col(axis))
    }

    /// Two directions across a handle's own.
    pub fn across(&self, handle: Handle) -> [Vec3; 2] {
        match handle.axis().or(handle.normal()) {
            Some(axis) => others(axis).map(|other| self.gizmo.axes.col(other)),
            None => [self.camera().right(), self.camera().up()],
        }
    }

    /// How a point moves on screen as it leaves the gizmo in `direction`, in points for each metre.
    pub fn velocity(&self, direction: Vec3) -> Vec2 {
        let camera = self.camera();
        let flat = direction + camera.position * self.recession(direction);
        Vec2::new(flat.dot(camera.right()), -flat.dot(camera.up())) * SIZE / self.length
    }

    /// The share by which a metre in `direction` increases the gizmo's depth, where that shrinks things.
    fn recession(&self, direction: Vec3) -> f32 {
        if self.camera().is_orthographic() { 0.0 } else { direction.dot(self.camera().forward()) / self.depth }
    }

    /// The metres along `axis` of the point that is nearest on screen to `pointer`.
    ///
    /// A point `t` metres along shows `t·v / (1 + t·r)` points along, for velocity `v` and recession `r`. Solving that
    /// for `t`, rather than meeting the pointer's ray, gives an answer that never turns back.
    pub fn along_axis(&self, axis: Vec3, pointer: Vec2) -> f32 {
        let velocity = self.velocity(axis);
        let flat = (pointer - self.center).dot(velocity) / velocity.length_squared();
        let recession = self.recession(axis);
        let shrinkage = 1.0 - flat * recession;
        if shrinkage > 1.0 / MOST_DEPTHS { flat / shrinkage } else { (MOST_DEPTHS - 1.0) / recession }
    }

    /// The offset, in metres, of the point under `pointer` in the plane across `normal`.
    pub fn on_plane(&self, normal: Vec3, pointer: Vec2) -> Vec3 {
        let camera = self.camera();
        let from_eye = self.viewport.offset_from_eye(pointer, self.depth);
        let level = camera.position + from_eye;
        let ray = if camera.is_orthographic() { camera.forward() } else { from_eye };
        let mut further = -level.dot(normal) / ray.dot(normal);
        if !camera.is_orthographic() && !(-1.0..MOST_DEPTHS - 1.0).contains(&further) {
            further = MOST_DEPTHS - 1.0;
        }
        (level + ray * further).reject_from_normalized(normal)
    }
}

/// The two axes that are not `axis`, in order.
pub(crate) fn others(axis: usize) -> [usize; 2] {
    [[1, 2], [0, 2], [0, 1]][axis]
}
