//! Finds room for props that start inside something, as a duplicate does inside its original.
//!
//! The solver only undoes a shallow overlap. From deep in a mesh, which has no inside, it pushes a prop every way at
//! once and never comes to rest; and of two props in one place it drives one through the floor.

use foldhash::HashSet;
use glam::Vec3;
use maquette_scene::EntityId;
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::query;
use rapier3d::prelude::{Aabb, Collider, ColliderHandle, Pose, QueryFilter, Ray, Shape};

use crate::Physics;
use crate::membership::Owners;

/// A prop's *core* is this share of it. An overlap that does not reach the core is left to the solver.
const CORE: f32 = 0.96;
/// Room is looked for in strides of this share of the prop's size.
const STRIDE: f32 = 1.0 / 16.0;
const MAX_STRIDES: u16 = 256;
/// Upwards is the safest way out, so it is searched this many times as fast.
const UPWARD_BIAS: f32 = 2.0;

struct Core {
    shape: Box<dyn Shape>,
    pose: Pose,
}

impl Core {
    fn of(collider: &Collider) -> Option<Self> {
        let middle = collider.shape().mass_properties(1.0).local_com;
        let shape = collider.shape().scale_dyn(Vec3::splat(CORE), 8)?;
        Some(Self { shape, pose: *collider.position() * Pose::from_translation(middle * (1.0 - CORE)) })
    }
}

impl Physics {
    /// The bounds of all the colliders of the body that an entity heads.
    pub(crate) fn body_bounds(&self, id: EntityId) -> Option<Aabb> {
        let colliders = self.world.bodies[self.tracker.body(id)?.handle].colliders().iter();
        colliders.map(|&handle| self.world.colliders[handle].compute_aabb()).reduce(|all, one| all.merged(&one))
    }

    /// A short move that takes a body out of all but the `ignored` ones, if it is deep in any and there is room.
    pub(crate) fn way_into_the_open(&self, id: EntityId, ignored: &HashSet<EntityId>) -> Option<Vec3> {
        let (body, bounds) = (self.tracker.body(id)?.handle, self.body_bounds(id)?);
        let own = Vec::from_iter(self.world.bodies[body].colliders().iter().map(|&it| &self.world.colliders[it]));
        let cores: Vec<Core> = own.iter().filter_map(|collider| Core::of(collider)).collect();
        let counts = |_, other: &Collider| !ignored.contains(&Owners::of(other).body);
        let filter = QueryFilter::new().exclude_rigid_body(body).predicate(&counts);
        let queries = self.world.query_pipeline_with_filter(filter);

        // A core fits inside the mesh that it was copied from without meeting a triangle.
        let mut twins = Vec::new();
        for (handle, other) in queries.intersect_aabb_conservative(bounds) {
            if own.iter().any(|collider| are_twins(collider, other)) {
                twins.push((handle, other.compute_aabb()));
            }
        }
        let obstacles_at = |offset: Vec3| {
            let moved = Aabb::from_half_extents(bounds.center() + offset, bounds.half_extents() * CORE);
            let mut found: Vec<ColliderHandle> = Vec::new();
            found.extend(twins.iter().filter(|(_, twin)| twin.intersects(&moved)).map(|&(handle, _)| handle));
            for core in &cores {
                let pose = Pose::from_translation(offset) * core.pose;
                found.extend(queries.intersect_shape(pose, &*core.shape).map(|(handle, _)| handle));
            }
            found
        };
        let enclosing = obstacles_at(Vec3::ZERO);
        if enclosing.is_empty() {
            return None;
        }

        // It may leave what it is in, and pass other props, but not go through a wall or a ceiling.
        let is_barrier = |handle, _: &Collider| !enclosing.contains(&handle);
        let barriers = self.world.query_pipeline_with_filter(QueryFilter::only_fixed().predicate(&is_barrier));
        for count in 1..=MAX_STRIDES {
            for way in [Vec3::Y * UPWARD_BIAS, Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z] {
                let offset = way * bounds.extents() * STRIDE * f32::from(count);
                let is_barred = barriers.cast_ray(&Ray::new(bounds.center(), offset), 1.0, true).is_some();
                if !is_barred && obstacles_at(offset).is_empty() {
                    // What is outside the core must get clear too.
                    return Some(offset + way.normalize() * bounds.extents() * (1.0 - CORE) / 2.0);
                }
            }
        }
        None
    }
}

/// Whether two colliders touch, and take up much the same room.
fn are_twins(first: &Collider, second: &Collider) -> bool {
    let bounds = [first.compute_aabb(), second.compute_aabb()];
    let shared = bounds[0].intersection(&bounds[1]).map_or(0.0, |shared| shared.volume());
    shared > 0.5 * bounds[0].volume().max(bounds[1].volume())
        && query::distance(first.position(), first.shape(), second.position(), second.shape())
            .is_ok_and(|gap| gap.distance < 1e-3)
}
