//! A brush as triangles, and as a collider, in its entity's space.

use bytemuck::cast_slice;
use glam::{Affine3A, DAffine3, DVec2};
use maquette_assets::{AssetId, Mesh, MeshData, Part, Topology};
use xxhash_rust::xxh3::Xxh3Default;

use crate::brush::BrushSolid;
use crate::components::{Brush, Collider, Shape};

impl Brush {
    /// Its triangles in its entity's space. A scene makes these by itself, so this is for a brush that is in none.
    pub fn mesh(&self) -> Mesh {
        checked(mesh_data(self, &self.solid(), Affine3A::IDENTITY))
    }

    /// Whether it is a box along its own axes.
    #[doc(hidden)]
    pub fn is_box(&self) -> bool {
        self.faces().iter().all(|face| face.plane.normal.abs().element_sum() == face.plane.normal.abs().max_element())
    }
}

pub(super) fn checked(data: MeshData) -> Mesh {
    Mesh::new(data).expect("a solid has triangles, and its numbers are finite")
}

/// One part for each material. Faces share no vertices, since each has its own normal and mapping.
pub(super) fn mesh_data(brush: &Brush, solid: &BrushSolid, world_from_local: Affine3A) -> MeshData {
    let mapped_from_solid = match brush.texture_lock {
        true => DAffine3::IDENTITY,
        false => world_from_local.as_daffine3() * DAffine3::from_translation(-brush.origin()),
    };
    let mut polygons = Vec::from_iter(solid.polygons());
    polygons.sort_by_key(|polygon| polygon.face().material);

    let corner_count = polygons.iter().map(|polygon| polygon.indices().len()).sum();
    let mut data = MeshData::default();
    data.positions.reserve_exact(corner_count);
    data.normals.reserve_exact(corner_count);
    data.uvs[0].reserve_exact(corner_count);
    data.indices.reserve_exact(3 * (corner_count - 2 * polygons.len()));

    for alike in polygons.chunk_by(|a, b| a.face().material == b.face().material) {
        let first_index = data.indices.len() as u32;
        for polygon in alike {
            let first_vertex = data.positions.len();
            data.positions.extend(polygon.corners().map(|corner| (corner - brush.origin()).as_vec3()));
            data.normals.resize(data.positions.len(), polygon.face().plane.normal.as_vec3());
            data.uvs[0].extend(polygon.uvs(mapped_from_solid).into_iter().map(narrow));
            data.indices.extend(polygon.triangles().flatten().map(|corner| (first_vertex + corner) as u32));
        }
        let indices = first_index..data.indices.len() as u32;
        data.parts.push(Part::new(Topology::Triangles, indices, Some(alike[0].face().material)));
    }
    data
}

/// A scale of zero or a vast one, on the entity or on the texture, can leave coordinates that mean nothing.
fn narrow(uv: DVec2) -> glam::Vec2 {
    let narrowed = uv.as_vec2();
    if narrowed.is_finite() { narrowed } else { glam::Vec2::ZERO }
}

/// The same for equal meshes.
pub(super) fn id_of(data: &MeshData) -> AssetId {
    let mut hasher = Xxh3Default::new();
    hasher.update(cast_slice(&data.positions));
    hasher.update(cast_slice(&data.normals));
    hasher.update(cast_slice(&data.uvs[0]));
    hasher.update(cast_slice(&data.indices));
    for part in &data.parts {
        hasher.update(&part.indices.end.to_le_bytes());
        hasher.update(part.material.unwrap_or_default().uuid().as_bytes());
    }
    AssetId::derived(hasher.digest128())
}

/// A box where one will do, since that is quicker than a hull in every engine.
pub(super) fn collider(brush: &Brush, solid: &BrushSolid, mesh: AssetId) -> Collider {
    if !brush.is_box() {
        return Collider { shape: Shape::Hull { mesh: Some(mesh) }, ..Collider::default() };
    }
    let [min, max] = solid.bounds();
    Collider {
        shape: Shape::Box { half_extents: ((max - min) / 2.0).as_vec3() },
        offset: ((min + max) / 2.0 - brush.origin()).as_vec3(),
        ..Collider::default()
    }
}
