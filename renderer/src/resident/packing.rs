//! A mesh as the GPU takes it: the indices of all its levels; positions alone, which is all that most shadow casters
//! fetch; the other attributes, packed; and the skin and morphs, laid out as `deform.glsl` describes.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};
use maquette_assets::{Mesh, MeshData, Part, Topology};
use maquette_cache::Cache;
use maquette_render_graph::{Format, VertexLayout};
use vulkano::half::f16;

use super::Enclosure;
use super::cached_levels::{self, Derived};
use super::detail::{self, Level};

#[repr(C)]
#[derive(Clone, Copy, bytemuck::NoUninit)]
pub(super) struct Attributes {
    normal: [i16; 4],
    tangent: [i16; 4],
    uvs: [Vec2; 2],
    color: [u16; 4],
}

pub(crate) const ATTRIBUTES: VertexLayout<'static> = VertexLayout {
    stride: size_of::<Attributes>() as u32,
    per_instance: false,
    attributes: &[
        (Format::R16G16B16A16_SNORM, 0),
        (Format::R16G16B16A16_SNORM, 8),
        (Format::R32G32B32A32_SFLOAT, 16),
        (Format::R16G16B16A16_UNORM, 32),
    ],
};

pub(super) struct Packed {
    pub source: Arc<Mesh>,
    pub indices: Vec<u32>,
    pub levels: Vec<Level>,
    pub enclosures: Vec<Enclosure>,
    pub positions: Vec<Vec3>,
    pub attributes: Vec<Attributes>,
    /// Empty for a mesh with no skin and no morphs.
    pub deformation: Vec<u32>,
}

impl Packed {
    /// Packs a mesh without its `skipped` finest levels, if it has more. This is slow, and can run on any thread.
    pub fn of(source: Arc<Mesh>, skipped: u32, cache: Option<&Cache>) -> Self {
        let mut derived = match cache {
            Some(cache) if detail::may_have_levels(&source) => cached_levels::fetch_or_build(&source, cache),
            _ => cached_levels::build(&source),
        };
        let vertices = match (skipped as usize).min(derived.levels.len() - 1) {
            0 => Vec::from_iter(0..source.positions.len() as u32),
            skipped => detail::drop_finest(skipped, &mut derived.indices, &mut derived.levels),
        };
        Self::of_vertices(source, &vertices, derived)
    }

    /// Packs a mesh with no coarser levels, which is quick and leaves nothing in the cache.
    pub fn whole(source: Arc<Mesh>) -> Self {
        let level = Level { error: 0.0, parts: source.parts.iter().map(|part| part.indices.clone()).collect() };
        let vertices = Vec::from_iter(0..source.positions.len() as u32);
        let enclosures = Enclosure::of_parts(&source);
        let derived = Derived { indices: source.indices.clone(), levels: vec![level], enclosures };
        Self::of_vertices(source, &vertices, derived)
    }

    fn of_vertices(source: Arc<Mesh>, vertices: &[u32], Derived { indices, levels, enclosures }: Derived) -> Self {
        let positions = vertices.iter().map(|&vertex| source.positions[vertex as usize]).collect();
        let attributes = vertices.iter().map(|&vertex| attributes(&source, vertex as usize)).collect();
        Self { indices, levels, enclosures, positions, attributes, deformation: deformation(&source), source }
    }

    /// About what a mesh takes with all its levels, which add half to its indices.
    pub fn expected_bytes(source: &Mesh) -> u64 {
        let vertices = source.positions.len() * (size_of::<Vec3>() + size_of::<Attributes>());
        (vertices + size_of_val(&source.indices[..]) * 3 / 2) as u64
    }

    pub fn size_in_bytes(&self) -> usize {
        let vertices = size_of_val(&self.positions[..]) + size_of_val(&self.attributes[..]);
        vertices + size_of_val(&self.indices[..]) + size_of_val(&self.deformation[..])
    }

    /// Makes all that counts vertices or indices count from the pool's start, given where the mesh's own start.
    pub fn move_to(&mut self, first_vertex: u32, first_index: u32) {
        for index in &mut self.indices {
            *index += first_vertex;
        }
        for range in self.levels.iter_mut().flat_map(|level| &mut level.parts) {
            *range = range.start + first_index..range.end + first_index;
        }
        if let Some(word) = self.deformation.first_mut() {
            *word = first_vertex;
        }
    }
}

/// The square from −1 to 1.
pub(super) fn icon_quad() -> Mesh {
    let data = MeshData {
        positions: [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(|(x, y)| Vec3::new(x, y, 0.0)).into(),
        normals: vec![Vec3::Z; 4],
        indices: vec![0, 1, 2, 0, 2, 3],
        parts: vec![Part::new(Topology::Triangles, 0..6, None)],
        ..MeshData::default()
    };
    Mesh::new(data).expect("a quad is a mesh")
}

fn attributes(mesh: &Mesh, vertex: usize) -> Attributes {
    // The casts saturate.
    let signed = |value: Vec4| (value * 32767.0).round().to_array().map(|part| part as i16);
    let unsigned = |value: Vec4| (value * 65535.0).round().to_array().map(|part| part as u16);
    Attributes {
        normal: signed(mesh.normals[vertex].extend(0.0)),
        tangent: mesh.tangents.get(vertex).map_or([0; 4], |&tangent| signed(tangent)),
        uvs: [0, 1].map(|set| mesh.uvs[set].get(vertex).copied().unwrap_or_default()),
        color: mesh.colors.get(vertex).map_or([u16::MAX; 4], |&color| unsigned(color)),
    }
}

fn deformation(mesh: &Mesh) -> Vec<u32> {
    if mesh.joints.is_empty() && mesh.morph_targets.is_empty() {
        return Vec::new();
    }
    let pair = |low: u16, high: u16| u32::from(low) | u32::from(high) << 16;
    let halves = |low: f32, high: f32| pair(f16::from_f32(low).to_bits(), f16::from_f32(high).to_bits());
    let mut words = vec![0, mesh.positions.len() as u32, mesh.joints.len() as u32 * 6];
    for (&[a, b, c, d], weights) in mesh.joints.iter().zip(&mesh.weights) {
        words.extend([pair(a, b), pair(c, d)]);
        words.extend(weights.to_array().map(f32::to_bits));
    }
    for target in &mesh.morph_targets {
        for vertex in 0..mesh.positions.len() {
            let [position, normal, tangent] = [&target.positions, &target.normals, &target.tangents]
                .map(|offsets| offsets.get(vertex).copied().unwrap_or_default());
            words.extend(position.to_array().map(f32::to_bits));
            words.extend([halves(normal.x, normal.y), halves(normal.z, tangent.x), halves(tangent.y, tangent.z)]);
        }
    }
    words
}
