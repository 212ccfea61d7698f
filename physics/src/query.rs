//! Rays and overlaps, against the bodies as of the last tick. A query that makes no sense meets nothing.

use glam::Vec3;
use maquette_runtime::WorldPose;
use maquette_scene::EntityId;
use rapier3d::prelude::{Aabb, Ball, Collider, Cuboid, Pose, QueryFilter, QueryPipeline, Ray, Shape};

use crate::Physics;
use crate::geometry::{MAX_METRES, to_rapier};
use crate::membership::Owners;

/// Which bodies a query sees. The default is the solid ones on every layer.
#[derive(Clone, Copy)]
pub struct Filter<'a> {
    layers: u32,
    sensors: bool,
    accepts: Option<&'a dyn Fn(EntityId) -> bool>,
    accepts_collider: Option<&'a dyn Fn(EntityId) -> bool>,
}

impl Default for Filter<'_> {
    fn default() -> Self {
        Self { layers: u32::MAX, sensors: false, accepts: None, accepts_collider: None }
    }
}

impl std::fmt::Debug for Filter<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Filter").field("layers", &self.layers).field("sensors", &self.sensors).finish_non_exhaustive()
    }
}

impl<'a> Filter<'a> {
    /// Only the layers whose bits are set.
    pub fn with_layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }

    /// Sensors too.
    pub fn with_sensors(self) -> Self {
        Self { sensors: true, ..self }
    }

    /// Only the bodies whose entities `accepts` is true of.
    pub fn only(self, accepts: &'a dyn Fn(EntityId) -> bool) -> Self {
        Self { accepts: Some(accepts), ..self }
    }

    /// Only the colliders whose own entities `accepts` is true of, whichever bodies they are part of.
    pub fn only_colliders(self, accepts: &'a dyn Fn(EntityId) -> bool) -> Self {
        Self { accepts_collider: Some(accepts), ..self }
    }

    fn sees(&self, collider: &Collider) -> bool {
        collider.is_enabled()
            && (self.sensors || !collider.is_sensor())
            && collider.collision_groups().memberships.bits() & self.layers != 0
            && self.accepts.is_none_or(|accepts| accepts(Owners::of(collider).body))
            && self.accepts_collider.is_none_or(|accepts| accepts(Owners::of(collider).collider))
    }
}

/// Where a ray met a body.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// Whose body it is.
    pub entity: EntityId,
    /// Whose collider it is: that entity, or one below it.
    pub collider: EntityId,
    /// Metres along the ray.
    pub distance: f32,
    /// The point, in the world.
    pub point: Vec3,
    /// The surface's normal there.
    pub normal: Vec3,
}

impl Physics {
    /// The first surface within `max_distance` along a ray. One that starts inside a body meets it on the way out.
    pub fn cast_ray(&self, origin: Vec3, direction: Vec3, max_distance: f32, filter: Filter<'_>) -> Option<RayHit> {
        let max_distance = Some(max_distance).filter(|distance| *distance >= 0.0)?;
        let ray = Ray::new(Some(origin).filter(|origin| origin.is_finite())?, direction.try_normalize()?);
        let (handle, hit) = self.query(filter, |queries| queries.cast_ray_and_get_normal(&ray, max_distance, false))?;
        let Owners { body, collider } = Owners::of(&self.world.colliders[handle]);
        let distance = hit.time_of_impact;
        Some(RayHit { entity: body, collider, distance, point: ray.point_at(distance), normal: hit.normal })
    }

    /// The bodies that reach into a ball, in no promised order.
    pub fn overlap_sphere(&self, center: Vec3, radius: f32, filter: Filter<'_>) -> Vec<EntityId> {
        self.overlap(Pose::from_translation(center), Vec3::splat(radius), |size| Ball::new(size.x), filter)
    }

    /// The bodies that reach into a box, in no promised order.
    pub fn overlap_box(&self, pose: WorldPose, half_extents: Vec3, filter: Filter<'_>) -> Vec<EntityId> {
        self.overlap(
            to_rapier(WorldPose { rotation: pose.rotation.normalize(), ..pose }),
            half_extents,
            Cuboid::new,
            filter,
        )
    }

    /// Up to `limit` entities with colliders from round a point: all within the largest of some cubes about it that holds no more. Its
    /// cost follows `limit`, and not the number of bodies.
    pub fn nearest(&self, center: Vec3, limit: usize) -> Vec<EntityId> {
        if !center.is_finite() {
            return Vec::new();
        }
        let (queries, mut nearest, mut reach) = (self.world.query_pipeline(), Vec::new(), 2.0);
        while reach < 4.0 * MAX_METRES && nearest.len() < self.world.colliders.len() {
            let within = queries.intersect_aabb_conservative(Aabb::from_half_extents(center, Vec3::splat(reach)));
            let within: Vec<_> =
                within.take(limit.saturating_add(1)).map(|(_, found)| Owners::of(found).collider).collect();
            if within.len() > limit {
                return if nearest.is_empty() { within[..limit].to_vec() } else { nearest };
            }
            (nearest, reach) = (within, reach * 1.5);
        }
        nearest
    }

    fn overlap<S: Shape>(&self, pose: Pose, size: Vec3, shape: fn(Vec3) -> S, filter: Filter<'_>) -> Vec<EntityId> {
        if !(pose.translation.is_finite() && pose.rotation.is_finite() && size.cmpge(Vec3::ZERO).all()) {
            return Vec::new();
        }
        // This reaches every body, and its square is finite.
        let shape = &shape(size.min(Vec3::splat(8.0 * MAX_METRES)));
        let mut bodies: Vec<EntityId> = self.query(filter, |queries| {
            queries.intersect_shape(pose, shape).map(|(_, found)| Owners::of(found).body).collect()
        });
        bodies.sort_unstable();
        bodies.dedup();
        bodies
    }

    fn query<T>(&self, filter: Filter<'_>, ask: impl FnOnce(QueryPipeline<'_>) -> T) -> T {
        ask(self.world.query_pipeline_with_filter(QueryFilter::new().predicate(&|_, collider| filter.sees(collider))))
    }
}
