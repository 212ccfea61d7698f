//! Keeping props out of walls, furniture and each other.
//!
//! Whatever is in the scene counts as the box round its mesh, turned as it is turned.

use glam::{Vec3, Vec3Swizzles};
use maquette_assets::Aabb;
use maquette_scene::components::MeshRenderer;
use maquette_scene::{EntityId, Scene, SceneRead};

use super::Spot;
use crate::surfaces::Surfaces;

/// What rises less above a prop's foot is more floor.
const STEP_METRES: f32 = 0.3;
/// A mesh that is wider both ways may be a landscape or a whole room, whose box says nothing of where it is solid.
const WIDEST_METRES: f32 = 4.5;
/// A mesh with no more indices than a cube has is about as solid as its box, whatever its size.
const CUBE_INDICES: usize = 36;
/// On a steeper surface nothing stands, so nothing is in the way.
const LEAST_UP: f64 = 0.5;

/// Whether nothing reaches into an upright cylinder on a spot. The surfaces must have caught up with the scene.
pub(super) fn is_clear(scene: &Scene, surfaces: &Surfaces, spot: Spot, radius: f32, height: f32) -> bool {
    if spot.normal.y < LEAST_UP {
        return true;
    }
    let reach = Vec3::new(radius, 0.0, radius);
    let room = Aabb { min: spot.point - reach, max: spot.point + reach.with_y(height) };
    let heights = spot.point.y + STEP_METRES.min(height / 3.0)..room.max.y;
    let near = surfaces.slots_measured_within(room).into_iter().filter_map(|slot| scene.entity_at(slot));
    // What the user has hidden only for themselves is still in the level, and in the way.
    let others = near.filter(|&id| Some(id) != spot.entity && scene.inherited_flags(id).active);
    let mut nearest_points = others.filter_map(|id| nearest_point(scene, id, room.center()));
    !nearest_points.any(|point| heights.contains(&point.y) && point.xz().distance(spot.point.xz()) < radius)
}

/// The point of an entity's box that is nearest to another, if the box can stand for its mesh.
fn nearest_point(scene: &Scene, id: EntityId, point: Vec3) -> Option<Vec3> {
    let mesh = scene.assets().mesh_or_placeholder(scene.get::<MeshRenderer>(id)?.mesh);
    let (bounds, world_from_mesh) = (mesh.bounds(), scene.world(id));
    // Its own sides, since a long wall that stands at an angle is wide along both of the world's axes.
    let sides = [0, 1, 2].map(|axis| world_from_mesh.matrix3.col(axis) * (bounds.max - bounds.min)[axis]);
    let wide_sides = sides.iter().filter(|side| side.xz().length() > WIDEST_METRES).count();
    if bounds.is_empty() || wide_sides > 1 && mesh.indices.len() > CUBE_INDICES {
        return None;
    }
    let local = world_from_mesh.inverse().transform_point3(point);
    local.is_finite().then(|| world_from_mesh.transform_point3(local.clamp(bounds.min, bounds.max)))
}
