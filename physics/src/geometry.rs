//! Turns a collider, with the scale that it inherits, into a shape for rapier, whose bodies have no scale.

use std::sync::Arc;

use foldhash::HashMap;
use glam::{Affine3A, Mat3A, Vec3};
use maquette_assets::{AssetId, Mesh};
use maquette_runtime::WorldPose;
use maquette_scene::components::{Collider, MeshRenderer, Shape};
use maquette_scene::{EntityId, Scene, SceneRead, Transform};
use rapier3d::prelude::{Pose, SharedShape, TriMeshFlags};

use crate::hull::convex_hull;

/// Sizes and places beyond this many metres are refused: `f32` can't resolve a contact there.
pub(crate) const MAX_METRES: f32 = 1e6;
const MIN_METRES: f32 = 1e-5;
/// Matrices that differ by less than this share of their size differ by rounding.
const ROUNDING: f32 = 1e-4;
const CACHED_SHAPES: usize = 1024;

/// A mesh that is part of an entity's shape.
#[derive(Clone)]
pub(crate) struct Part {
    pub entity: EntityId,
    pub id: AssetId,
    pub mesh: Arc<Mesh>,
    pub entity_from_mesh: Affine3A,
}

impl Part {
    pub fn points(&self) -> impl Iterator<Item = Vec3> {
        self.mesh.drawn_vertices().map(|vertex| self.entity_from_mesh.transform_point3(self.mesh.positions[vertex]))
    }
}

/// The meshes that an entity and its active descendants draw, less the branches that `is_separate` picks out. `visit`
/// is told of each entity looked at.
pub(crate) fn drawn_parts(
    scene: &Scene,
    root: EntityId,
    is_separate: impl Fn(EntityId) -> bool,
    mut visit: impl FnMut(EntityId),
) -> Vec<Part> {
    let (mut parts, mut pending) = (Vec::new(), vec![(root, Affine3A::IDENTITY)]);
    while let Some((id, entity_from_mesh)) = pending.pop() {
        visit(id);
        if id != root && (!scene.flags(id).active || is_separate(id)) {
            continue;
        }
        if let Some(&MeshRenderer { mesh, .. }) = scene.get(id) {
            parts.push(Part {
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

/// All that a body's shape is made from. While it stays the same, the body is tuned and not rebuilt.
#[derive(Clone)]
pub(crate) struct Fingerprint {
    pub shape: Shape,
    pub body_from_shape: Affine3A,
    parts: Vec<Part>,
}

impl Fingerprint {
    /// `visit` is told of each entity whose change could alter the result.
    pub fn of(scene: &Scene, id: EntityId, collider: Collider, body: WorldPose, visit: impl FnMut(EntityId)) -> Self {
        let body_from_entity = Mat3A::from_quat(body.rotation.inverse()) * scene.world(id).matrix3;
        let entity_from_shape = Transform::at(collider.offset).with_rotation(collider.rotation).matrix();
        let parts = match collider.shape {
            Shape::Hull { mesh: Some(named) } | Shape::Mesh { mesh: Some(named) } => {
                let part = |mesh: &Arc<Mesh>| Part {
                    entity: id,
                    id: named,
                    mesh: Arc::clone(mesh),
                    entity_from_mesh: Affine3A::IDENTITY,
                };
                scene.assets().mesh(named).map(part).into_iter().collect()
            }
            Shape::Hull { .. } | Shape::Mesh { .. } => {
                drawn_parts(scene, id, |below| scene.has::<Collider>(below), visit)
            }
            _ => Vec::new(),
        };
        let body_from_shape = Affine3A::from_mat3(body_from_entity.into()) * entity_from_shape;
        Self { shape: collider.shape, body_from_shape, parts }
    }

    pub fn matches(&self, other: &Self) -> bool {
        let is_same =
            |(a, b): (&Part, &Part)| Arc::ptr_eq(&a.mesh, &b.mesh) && a.entity_from_mesh == b.entity_from_mesh;
        self.shape == other.shape
            && self.body_from_shape.abs_diff_eq(other.body_from_shape, ROUNDING * size_of_matrix(self.body_from_shape))
            && self.parts.len() == other.parts.len()
            && self.parts.iter().zip(&other.parts).all(is_same)
    }

    pub fn uses_meshes(&self) -> bool {
        matches!(self.shape, Shape::Hull { .. } | Shape::Mesh { .. })
    }
}

fn size_of_matrix(matrix: Affine3A) -> f32 {
    matrix.to_cols_array().into_iter().map(f32::abs).fold(0.0, f32::max)
}

/// The shapes made from meshes, which props with one mesh and one scale share.
#[derive(Default)]
pub(crate) struct Shapes(HashMap<ShapeKey, SharedShape>);

/// Whether it is a hull, and each part's mesh with its rounded matrix.
type ShapeKey = (bool, Vec<(AssetId, i32, [i32; 12])>);

impl Shapes {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// The shape and its pose in the body, or what is wrong with the collider.
    pub fn build(&mut self, fingerprint: &Fingerprint) -> Result<(SharedShape, Pose), &'static str> {
        let axes = fingerprint.body_from_shape.matrix3;
        let scale = Vec3::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length());
        let sized = |size: Vec3| match size {
            _ if !size.is_finite() || size.max_element() > MAX_METRES => Err("is larger than 1,000 km"),
            _ if size.min_element() < MIN_METRES => Err("has a size of zero"),
            _ => Ok(size),
        };
        sized(Vec3::from(fingerprint.body_from_shape.translation).abs() + 1.0)?;
        let shape = match fingerprint.shape {
            Shape::Box { half_extents } => {
                sized(half_extents * scale).map(|half| SharedShape::cuboid(half.x, half.y, half.z))?
            }
            Shape::Sphere { radius } => SharedShape::ball(sized(Vec3::splat(radius * scale.max_element()))?.x),
            Shape::Capsule { radius, half_height } => {
                // Stretching can't flatten the caps, so the whole length is what follows the scale.
                let (half_length, radius) = ((half_height + radius) * scale.y, radius * scale.x.max(scale.z));
                sized(Vec3::new(radius, half_length, radius))?;
                SharedShape::capsule_y((half_length - radius).max(0.0), radius)
            }
            _ => return Ok((self.of_meshes(fingerprint)?, Pose::IDENTITY)),
        };
        Ok((shape, to_rapier(WorldPose::of_matrix(fingerprint.body_from_shape))))
    }

    fn of_meshes(
        &mut self,
        Fingerprint { shape, body_from_shape, parts }: &Fingerprint,
    ) -> Result<SharedShape, &'static str> {
        let is_hull = matches!(shape, Shape::Hull { .. });
        let in_body = |part: &Part| Part { entity_from_mesh: *body_from_shape * part.entity_from_mesh, ..part.clone() };
        let parts: Vec<Part> = parts.iter().map(in_body).collect();
        let rounded = |part: &Part| {
            let exponent = (size_of_matrix(part.entity_from_mesh) * ROUNDING).log2().floor();
            (
                part.id,
                exponent as i32,
                part.entity_from_mesh.to_cols_array().map(|x| (x / exponent.exp2()).round() as i32),
            )
        };
        let key = (is_hull, parts.iter().map(rounded).collect());
        if let Some(known) = self.0.get(&key) {
            return Ok(known.clone());
        }

        let points: Vec<Vec3> = parts.iter().flat_map(Part::points).collect();
        if points.is_empty() {
            return Err("has no mesh to take its shape from");
        }
        if !points.iter().all(|point| point.abs().cmplt(Vec3::splat(MAX_METRES)).all()) {
            return Err("is larger than 1,000 km");
        }
        let shape = if is_hull { convex_hull(&points) } else { triangles(&parts) };
        let shape = shape.ok_or("has a size of zero")?;
        if self.0.len() == CACHED_SHAPES {
            self.0.clear();
        }
        self.0.insert(key, shape.clone());
        Ok(shape)
    }
}

fn triangles(parts: &[Part]) -> Option<SharedShape> {
    let (mut vertices, mut indices) = (Vec::new(), Vec::new());
    for Part { mesh, entity_from_mesh, .. } in parts {
        let first = vertices.len() as u32;
        vertices.extend(mesh.positions.iter().map(|&position| entity_from_mesh.transform_point3(position)));
        let has_area = |corners: &[u32; 3]| {
            let [a, b, c] = corners.map(|corner| vertices[corner as usize]);
            (b - a).cross(c - a).length() > MIN_METRES * MIN_METRES
        };
        indices.extend(mesh.triangles().map(|corners| corners.map(|corner| first + corner)).filter(has_area));
    }
    // Or things that slide over a flat floor would catch on the edges between its triangles.
    SharedShape::trimesh_with_flags(vertices, indices, TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED).ok()
}

pub(crate) fn to_rapier(pose: WorldPose) -> Pose {
    Pose::from_parts(pose.position, pose.rotation)
}
