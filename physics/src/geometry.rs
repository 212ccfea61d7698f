//! What a collider's shape is made from: its component, the scale that it inherits, and the meshes below it.

use std::sync::Arc;

use glam::{Affine3A, Mat3A, Vec3};
use maquette_assets::{Aabb, AssetId, Mesh};
use maquette_runtime::WorldPose;
use maquette_scene::components::{Brush, Collider, MeshRenderer, Shape};
use maquette_scene::{EntityId, Scene, SceneRead, Transform};
use rapier3d::prelude::Pose;

use crate::membership::has_own_shape;

/// Sizes and places beyond this many metres are refused: `f32` can't resolve a contact there.
pub(crate) const MAX_METRES: f32 = 1e6;
/// Matrices that differ by less than this share of their size differ by rounding.
pub(crate) const ROUNDING: f32 = 1e-4;

/// A mesh that is part of an entity's shape.
#[derive(Clone)]
pub(crate) struct MeshPart {
    pub entity: EntityId,
    pub id: AssetId,
    pub mesh: Arc<Mesh>,
    pub entity_from_mesh: Affine3A,
}

impl MeshPart {
    pub fn points(&self) -> impl Iterator<Item = Vec3> {
        self.mesh.drawn_vertices().map(|vertex| self.entity_from_mesh.transform_point3(self.mesh.positions[vertex]))
    }

    /// The bounds of its [points](Self::points).
    pub fn bounds(&self) -> Aabb {
        let axes = self.entity_from_mesh.matrix3;
        let is_only_scaled = axes == Mat3A::from_diagonal(Vec3::new(axes.x_axis.x, axes.y_axis.y, axes.z_axis.z));
        let own = self.mesh.bounds();
        if is_only_scaled && !own.is_empty() {
            return Aabb::around([own.min, own.max].map(|corner| self.entity_from_mesh.transform_point3(corner)));
        }
        Aabb::around(self.points())
    }
}

/// The meshes that an entity and its active descendants draw, less the branches that `is_separate` picks out. `visit`
/// is told of each entity looked at.
pub(crate) fn drawn_parts(
    scene: &Scene,
    root: EntityId,
    is_separate: impl Fn(EntityId) -> bool,
    mut visit: impl FnMut(EntityId),
) -> Vec<MeshPart> {
    let (mut parts, mut pending) = (Vec::new(), vec![(root, Affine3A::IDENTITY)]);
    while let Some((id, entity_from_mesh)) = pending.pop() {
        visit(id);
        if id != root && (!scene.flags(id).active || is_separate(id)) {
            continue;
        }
        if let Some(&MeshRenderer { mesh, .. }) = scene.get(id) {
            parts.push(MeshPart {
                entity: id,
                id: mesh,
                mesh: Arc::clone(scene.assets().mesh_or_placeholder(mesh)),
                entity_from_mesh,
            });
        }
        pending.extend(scene.children(id).map(|child| (child, entity_from_mesh * scene.transform(child).matrix())));
    }
    parts
}

/// All that a collider's shape is made from. While it stays the same, the collider is tuned and not rebuilt.
#[derive(Clone)]
pub(crate) struct ShapeFingerprint {
    pub shape: Shape,
    pub frame_from_shape: Affine3A,
    parts: Vec<MeshPart>,
}

impl ShapeFingerprint {
    /// The shape is made in `frame`, which is the entity's pose. `visit` is told of each entity whose change could alter the result.
    pub fn of(scene: &Scene, id: EntityId, collider: Collider, frame: WorldPose, visit: impl FnMut(EntityId)) -> Self {
        let collider = hull_of_sheared_brush(scene, id).unwrap_or(collider);
        let frame_from_entity = Mat3A::from_quat(frame.rotation.inverse()) * scene.world(id).matrix3;
        let entity_from_shape = Transform::at(collider.offset).with_rotation(collider.rotation).matrix();
        let parts = match collider.shape {
            Shape::Hull { mesh: Some(named) } | Shape::Mesh { mesh: Some(named) } => {
                let part = |mesh: &Arc<Mesh>| MeshPart {
                    entity: id,
                    id: named,
                    mesh: Arc::clone(mesh),
                    entity_from_mesh: Affine3A::IDENTITY,
                };
                scene.assets().mesh(named).map(part).into_iter().collect()
            }
            Shape::Hull { .. } | Shape::Mesh { .. } => {
                drawn_parts(scene, id, |below| has_own_shape(scene, below), visit)
            }
            _ => Vec::new(),
        };
        let frame_from_shape = Affine3A::from_mat3(frame_from_entity.into()) * entity_from_shape;
        Self { shape: collider.shape, frame_from_shape, parts }
    }

    pub fn matches(&self, other: &Self) -> bool {
        let is_same =
            |(a, b): (&MeshPart, &MeshPart)| Arc::ptr_eq(&a.mesh, &b.mesh) && a.entity_from_mesh == b.entity_from_mesh;
        self.shape == other.shape
            && self
                .frame_from_shape
                .abs_diff_eq(other.frame_from_shape, ROUNDING * size_of_matrix(self.frame_from_shape))
            && self.parts.len() == other.parts.len()
            && self.parts.iter().zip(&other.parts).all(is_same)
    }

    /// Its meshes, with matrices that lead to its frame.
    pub fn parts_in_frame(&self) -> Vec<MeshPart> {
        let mut parts = self.parts.clone();
        for part in &mut parts {
            part.entity_from_mesh = self.frame_from_shape * part.entity_from_mesh;
        }
        parts
    }

    pub fn uses_meshes(&self) -> bool {
        matches!(self.shape, Shape::Hull { .. } | Shape::Mesh { .. })
    }
}

/// A brush collides just as it is drawn, and a box can't be sheared.
fn hull_of_sheared_brush(scene: &Scene, id: EntityId) -> Option<Collider> {
    if !scene.has::<Brush>(id) || scene.get_stored::<Collider>(id).is_some() {
        return None;
    }
    let mut hull = Collider::default();
    hull.shape = Shape::Hull { mesh: Some(scene.get::<MeshRenderer>(id)?.mesh) };
    let Mat3A { x_axis, y_axis, z_axis } = scene.world(id).matrix3;
    let [x, y, z] = [x_axis, y_axis, z_axis].map(|axis| axis.normalize_or_zero());
    [x.dot(y), y.dot(z), z.dot(x)].iter().any(|cosine| cosine.abs() > ROUNDING).then_some(hull)
}

pub(crate) fn size_of_matrix(matrix: Affine3A) -> f32 {
    matrix.to_cols_array().into_iter().map(f32::abs).fold(0.0, f32::max)
}

/// World bounds that hold an entity's collider, found without making its shape.
pub(crate) fn rough_bounds(scene: &Scene, id: EntityId, collider: Collider) -> Aabb {
    let frame = WorldPose::of_matrix(scene.world(id));
    let fingerprint = ShapeFingerprint::of(scene, id, collider, frame, |_| {});
    let world_from_shape = frame.matrix() * fingerprint.frame_from_shape;
    let radius = match collider.shape {
        Shape::Box { half_extents } => {
            return Aabb::around([-half_extents, half_extents]).transformed(&world_from_shape);
        }
        Shape::Sphere { radius } => radius,
        Shape::Capsule { radius, half_height } => radius + half_height,
        _ => {
            let in_world =
                |part: &MeshPart| part.mesh.bounds().transformed(&(world_from_shape * part.entity_from_mesh));
            return fingerprint.parts.iter().map(in_world).fold(Aabb::EMPTY, Aabb::union);
        }
    };
    let axes = world_from_shape.matrix3;
    let reach = radius * axes.x_axis.length().max(axes.y_axis.length()).max(axes.z_axis.length());
    let center = Vec3::from(world_from_shape.translation);
    Aabb::around([center - reach, center + reach])
}

pub(crate) fn is_within_bounds(world_from_local: Affine3A) -> bool {
    world_from_local.is_finite() && world_from_local.translation.abs().max_element() <= MAX_METRES
}

pub(crate) fn to_rapier(pose: WorldPose) -> Pose {
    Pose::from_parts(pose.position, pose.rotation)
}
