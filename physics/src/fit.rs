//! A collider that matches what an entity draws.

use glam::Vec3;
use maquette_assets::Aabb;
use maquette_scene::components::{Collider, Shape};
use maquette_scene::{EntityId, Scene, SceneRead};

use crate::geometry::{MeshPart, drawn_parts};

/// Half the thickness that a flat thing is given, in metres.
const MIN_HALF_EXTENT: f32 = 0.002;

/// The kind of collider to fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FitShape {
    /// The bounds, along the entity's own axes.
    Box,
    /// A ball as wide as the bounds' longest side.
    Sphere,
    /// A capsule along the bounds' longest side.
    Capsule,
    /// The convex hull.
    Hull,
    /// The triangles themselves.
    Mesh,
}

/// A collider round what the entity and its descendants draw, less the branches that `is_separate` picks out. There is
/// none if they draw nothing, or the entity is not alive.
pub fn fit_collider(
    scene: &Scene,
    id: EntityId,
    shape: FitShape,
    is_separate: impl Fn(EntityId) -> bool,
) -> Option<Collider> {
    scene.entity(id)?;
    let bounds =
        drawn_parts(scene, id, is_separate, |_| {}).iter().map(MeshPart::bounds).fold(Aabb::EMPTY, Aabb::union);
    if bounds.is_empty() {
        return None;
    }
    // Which side is the longest, and how thin is too thin, depend on the scale that the collider will inherit.
    let axes = scene.world(id).matrix3;
    let scale = Vec3::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length()).max(Vec3::splat(1e-6));
    let half = (bounds.half_extents() * scale).max(Vec3::splat(MIN_HALF_EXTENT));

    let mut collider = Collider::default();
    collider.offset = bounds.center();
    collider.shape = match shape {
        FitShape::Box => Shape::Box { half_extents: bounds.half_extents().max(MIN_HALF_EXTENT / scale) },
        FitShape::Sphere => Shape::Sphere { radius: half.max_element() / scale.max_element() },
        FitShape::Capsule => {
            let along = if half.y >= half.max_element() * 0.999 { 1 } else { half.max_position() };
            let widest = |sizes: Vec3| sizes[(along + 1) % 3].max(sizes[(along + 2) % 3]);
            collider.rotation = [Vec3::Z * 90.0, Vec3::ZERO, Vec3::X * 90.0][along];
            let radius = widest(half) / widest(scale);
            Shape::Capsule { radius, half_height: (half[along] / scale[along] - radius).max(0.0) }
        }
        FitShape::Hull => Shape::Hull { mesh: None },
        FitShape::Mesh => Shape::Mesh { mesh: None },
    };
    if matches!(shape, FitShape::Hull | FitShape::Mesh) {
        collider.offset = Vec3::ZERO;
    }
    Some(collider)
}
