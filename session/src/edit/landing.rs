//! Where things come to rest: on a surface, or on the grid.

use glam::{Affine3A, Vec2, Vec3};
use maquette_gizmo::{Mode, SnapTo};
use maquette_history::Operation;
use maquette_scene::{EntityId, SceneRead, Transform};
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
    /// Whose mesh it is; `None` on the grid, in mid-air, or on the level round a prefab that is being edited.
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
        if let to @ (SnapTo::Vertex | SnapTo::Edge) = self.tools.snap().to
            && let Some(snapped) = self.snap_point(at, to)
        {
            return Some(snapped.point);
        }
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
    pub(crate) fn view_plane_along(&self, ray: Ray) -> Option<SurfacePoint> {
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
        let own = self.followers.surface_along(self.document.scene(), ray, is_skipped);
        // What is set down in a prefab can also stand on the level round it.
        let outer = self.in_place.outer.iter_mut().filter_map(|outer| outer.surface_along(ray));
        let distance = |surface: &SurfacePoint| (surface.point - ray.origin).dot(ray.direction);
        own.into_iter().chain(outer).min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    /// The transform that puts a child of `parent`, or a root, at a pose in the world. For a root the two differ only
    /// while a prefab is [edited in place](Self::edit_prefab).
    pub fn local_transform(&self, parent: Option<EntityId>, in_world: Transform) -> Transform {
        let world_from_parent = parent.map_or(self.scene().world_from_scene(), |parent| self.scene().world(parent));
        let parent_from_local = world_from_parent.as_daffine3().inverse() * in_world.matrix().as_daffine3();
        if world_from_parent == Affine3A::IDENTITY || !parent_from_local.is_finite() {
            return in_world;
        }
        let local = Transform::IDENTITY.split(parent_from_local.as_affine3a()).transform;
        Transform { position: tidy(local.position), rotation: tidy(local.rotation), ..local }
    }

    /// Takes the transforms of the roots that an operation makes for poses in the world.
    pub(crate) fn localize(&self, operation: &mut Operation) {
        if self.scene().world_from_scene() == Affine3A::IDENTITY {
            return;
        }
        match operation {
            Operation::Create { at, transform, .. } if at.parent.is_none() => {
                *transform = self.local_transform(None, *transform);
            }
            Operation::Instantiate { prefab, at, transform, .. } if at.parent.is_none() => {
                let of_prefab = || self.scene().new_instance(*prefab).ok().map(|record| record.row(0).transform);
                *transform = transform.or_else(of_prefab).map(|pose| self.local_transform(None, pose));
            }
            Operation::Add(record) => {
                for (row, _) in Vec::from_iter(record.roots().filter(|(_, at)| at.parent.is_none())) {
                    // A result that is out of range leaves the transform as it was.
                    record.set_transform(row, self.local_transform(None, record.row(row).transform)).ok();
                }
            }
            Operation::Batch { operations, .. } => {
                for operation in operations {
                    self.localize(operation);
                }
            }
            _ => {}
        }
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
