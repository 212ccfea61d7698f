//! The triangles that a collider takes its shape from.
//!
//! A collider of Luth's has one mesh with one part. One of ours can have many, or all that a group draws, and then they
//! are baked into one.

use glam::{Affine3A, Vec3};
use maquette_assets::{AssetId, Mesh, MeshData, Part, Topology};
use maquette_scene::components::{Collider, MeshRenderer, RigidBody, Shape};
use maquette_scene::{EntityId, Scene, SceneRead};

use crate::checks::head_of_child_collider;

pub enum CollisionMesh {
    /// The collider names no mesh, or one that Luth can use as it is.
    Plain,
    /// In the entity's own space.
    Baked(Box<Mesh>),
    /// There are no triangles to be had.
    Empty,
}

pub fn collision_mesh(scene: &Scene, id: EntityId) -> CollisionMesh {
    let pieces = match scene.get::<Collider>(id).map(|collider| collider.shape) {
        Some(Shape::Hull { mesh: Some(mesh) } | Shape::Mesh { mesh: Some(mesh) }) => {
            vec![(id, mesh, Affine3A::IDENTITY)]
        }
        Some(Shape::Hull { mesh: None } | Shape::Mesh { mesh: None }) => drawn_meshes(scene, id),
        _ => return CollisionMesh::Plain,
    };
    // One that is missing keeps its reference, since Luth may well have it.
    if let [(owner, mesh, _)] = pieces[..]
        && owner == id
        && scene.assets().mesh(mesh).is_none_or(|mesh| mesh.parts.len() == 1)
    {
        return CollisionMesh::Plain;
    }
    let mut data = MeshData::default();
    for (_, mesh, entity_from_mesh) in pieces {
        let Some(mesh) = scene.assets().mesh(mesh) else { return CollisionMesh::Empty };
        append(&mut data, mesh, entity_from_mesh);
    }
    data.normals = vec![Vec3::ZERO; data.positions.len()];
    data.parts = vec![Part::new(Topology::Triangles, 0..data.indices.len() as u32, None)];
    Mesh::new(data).map_or(CollisionMesh::Empty, |mesh| CollisionMesh::Baked(mesh.into()))
}

/// What an entity and its shown descendants draw, less the branches that have colliders of their own.
pub fn drawn_meshes(scene: &Scene, root: EntityId) -> Vec<(EntityId, AssetId, Affine3A)> {
    let (mut found, mut pending) = (Vec::new(), vec![(root, Affine3A::IDENTITY)]);
    while let Some((id, root_from_entity)) = pending.pop() {
        if let Some(renderer) = scene.get::<MeshRenderer>(id) {
            found.push((id, renderer.mesh, root_from_entity));
        }
        for child in scene.children(id).filter(|&child| scene.flags(child).active && !has_own_shape(scene, child)) {
            pending.push((child, root_from_entity * scene.transform(child).matrix()));
        }
    }
    found
}

fn has_own_shape(scene: &Scene, id: EntityId) -> bool {
    let is_made_of_children = || scene.descendants(id).any(|below| head_of_child_collider(scene, below) == Some(id));
    scene.has::<Collider>(id) || scene.has::<RigidBody>(id) && is_made_of_children()
}

pub fn append(data: &mut MeshData, mesh: &Mesh, entity_from_mesh: Affine3A) {
    let first = data.positions.len() as u32;
    data.positions.extend(mesh.positions.iter().map(|&position| entity_from_mesh.transform_point3(position)));
    // A mirror would turn the faces inwards.
    let is_mirrored = entity_from_mesh.matrix3.determinant() < 0.0;
    for [a, b, c] in mesh.triangles() {
        let corners = if is_mirrored { [a, c, b] } else { [a, b, c] };
        data.indices.extend(corners.map(|corner| first + corner));
    }
}
