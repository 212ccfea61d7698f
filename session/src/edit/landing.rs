//! Where things come to rest: on a surface, or on the grid.

use glam::{Vec2, Vec3};
use maquette_gizmo::Mode;
use maquette_scene::EntityId;
use maquette_viewport::Ray;

use crate::EditorSession;

/// A surface that is steeper than about 60° is a wall: things hang on it rather than stand.
const LEAST_FLOOR_NORMAL: f32 = 0.5;
/// With snapping on, a height this near a step goes to it. Kits sink their floor tiles and stand their walls that way.
const HEIGHT_SNAP_METRES: f32 = 0.15;
/// Directions that differ by fewer radians are the same but for rounding.
const PARALLEL: f32 = 1e-5;

/// Where a ray meets a surface.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SurfacePoint {
    /// In world space.
    pub point: Vec3,
    /// Of length one. That of a mesh is on the side that the ray came from.
    pub normal: Vec3,
    /// Whose mesh it is; `None` on the grid or in mid-air.
    pub entity: Option<EntityId>,
}

impl SurfacePoint {
    /// A level floor that belongs to nothing.
    pub(crate) fn level(point: Vec3) -> Self {
        Self { point, normal: Vec3::Y, entity: None }
    }

    pub(crate) fn is_wall(self) -> bool {
        self.normal.y.abs() < LEAST_FLOOR_NORMAL
    }

    /// The way in which things stand off the surface: level from a wall, and straight up or down from the rest.
    pub(crate) fn outwards(self) -> Vec3 {
        if self.is_wall() { self.normal.with_y(0.0).normalize() } else { Vec3::Y * self.normal.y.signum() }
    }
}

impl EditorSession {
    /// The point of the surface at a window position, locked or not; or else of the grid's plane, if it is there.
    /// In an orthographic view from the side it is level with the view's target. It follows the gizmo's snapping.
    pub fn spot_at(&mut self, at: Vec2) -> Option<Vec3> {
        let ray = self.viewport_at(at).ray(at);
        self.lift_tool_preview();
        let surface = self.surface_along(ray, |_| false);
        let surface = surface.or_else(|| self.grid_along(ray)).or_else(|| self.view_plane_along(ray))?;
        Some(tidy(self.snapped_along(surface, surface.point)))
    }

    /// Where something lands that is set down along a ray: on a surface, on the grid, or failing both in mid-air.
    pub(crate) fn landing(&mut self, ray: Ray, is_skipped: impl Fn(EntityId) -> bool) -> SurfacePoint {
        let in_the_air = SurfacePoint::level(ray.at(self.camera().distance()));
        let surface = self.surface_along(ray, is_skipped);
        surface.or_else(|| self.grid_along(ray)).or_else(|| self.view_plane_along(ray)).unwrap_or(in_the_air)
    }

    /// Where a ray of an orthographic view passes that view's target. Such a ray starts far behind the camera, so no
    /// distance along it would do.
    fn view_plane_along(&self, ray: Ray) -> Option<SurfacePoint> {
        let is_source = |&view: &usize| {
            let camera = self.views.viewport(view).camera();
            camera.is_orthographic() && camera.forward().abs_diff_eq(ray.direction, PARALLEL)
        };
        let target = self.views.controller((0..self.views.count()).find(is_source)?).target();
        let aside = (ray.origin - target).reject_from_normalized(ray.direction);
        // Once more, since taking off that kilometre leaves a rounding error that would show in the inspector.
        Some(SurfacePoint::level(target + aside.reject_from_normalized(ray.direction)))
    }

    /// The first surface that is shown along a ray, apart from the subtrees that are skipped.
    pub(crate) fn surface_along(&mut self, ray: Ray, is_skipped: impl Fn(EntityId) -> bool) -> Option<SurfacePoint> {
        self.followers.surface_along(self.document.scene(), ray, is_skipped)
    }

    pub(crate) fn grid_along(&self, ray: Ray) -> Option<SurfacePoint> {
        let world_from_grid = self.scene().grid().world_from_grid();
        let normal = Vec3::from(world_from_grid.y_axis);
        // Seen from the side, rounding alone would have the ray meet it, somewhere vastly far off.
        if ray.direction.dot(normal).abs() < PARALLEL {
            return None;
        }
        let distance = ray.hit_plane(world_from_grid.translation.into(), normal)?;
        Some(SurfacePoint { point: ray.at(distance), normal, entity: None })
    }

    /// With snapping on, slides a position along a surface to the nearest step of the grid.
    pub(crate) fn snapped_along(&self, surface: SurfacePoint, position: Vec3) -> Vec3 {
        let Some(step) = self.tools.snap().step(Mode::Translate) else { return position };
        let world_from_grid = self.scene().grid().world_from_grid();
        let free = world_from_grid.inverse().transform_point3(position);
        let mut snapped = (free / step).round() * step;
        if surface.is_wall() {
            let slide = world_from_grid.transform_point3(snapped) - position;
            return position + slide.reject_from_normalized(surface.outwards());
        }
        if (snapped.y - free.y).abs() > HEIGHT_SNAP_METRES {
            snapped.y = free.y;
        }
        world_from_grid.transform_point3(snapped)
    }
}

/// To a tenth of a millimetre, so that the inspector and the file show 2 rather than 1.9999998.
pub(crate) fn tidy(value: Vec3) -> Vec3 {
    // Adding zero turns a negative zero into a plain one.
    ((value.as_dvec3() * 1e4).round() / 1e4).as_vec3() + 0.0
}
