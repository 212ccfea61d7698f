//! A mesh as one buffer: the indices; positions alone, which is all that most shadow casters fetch; the other
//! attributes, packed; and the skin and morphs, laid out as `deform.glsl` describes.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};
use maquette_assets::{Mesh, MeshData, Part, Topology};
use maquette_render_graph::{Access, Binding, Commands, Format, Gpu, RenderGraph, Result, VertexLayout};
use vulkano::buffer::Subbuffer;
use vulkano::half::f16;

use crate::event::Outbox;

/// The greatest alignment that any device asks of a storage buffer.
const ALIGNMENT: u64 = 256;

#[repr(C)]
#[derive(Clone, Copy, bytemuck::NoUninit)]
struct Attributes {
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

pub(crate) struct GpuMesh {
    pub source: Arc<Mesh>,
    positions: Subbuffer<[u8]>,
    attributes: Subbuffer<[u8]>,
    indices: Subbuffer<[u8]>,
    pub deformation: Option<Subbuffer<[u8]>>,
}

impl GpuMesh {
    pub fn upload(graph: &mut RenderGraph, source: &Arc<Mesh>, outbox: &Outbox) -> Result<Self> {
        let attributes: Vec<_> = (0..source.positions.len()).map(|vertex| attributes(source, vertex)).collect();
        let mut deformation = deformation(source);
        let limit = graph.gpu().device().physical_device().properties().max_storage_buffer_range;
        if size_of_val(&deformation[..]) > limit as usize {
            let count = source.morph_targets.len();
            outbox.warn(format!("a mesh with {count} morph targets is too large for this GPU to deform"));
            deformation.clear();
        }
        let sections: [&[u8]; 4] = [
            // First, because Mesa 22's lavapipe ignores an index buffer's offset in indirect draws.
            bytemuck::cast_slice(&source.indices),
            bytemuck::cast_slice(&source.positions),
            bytemuck::cast_slice(&attributes),
            bytemuck::cast_slice(&deformation),
        ];
        let mut end = 0_u64;
        let ranges = sections.map(|bytes| {
            let start = end.next_multiple_of(ALIGNMENT);
            end = start + bytes.len() as u64;
            start..end
        });

        let buffer = graph.gpu().create_buffer(end)?;
        let mut frame = graph.begin()?;
        let mut handle = frame.import_buffer("mesh", &buffer);
        for (bytes, range) in sections.iter().zip(&ranges) {
            handle = frame.upload_buffer(handle, range.start, bytes)?;
        }
        frame.settle(handle, Access::VertexInput);
        frame.settle(handle, Access::GraphicsRead);
        frame.submit()?;

        let section = |index: usize| Subbuffer::new(buffer.clone()).slice(ranges[index].clone());
        Ok(Self {
            source: source.clone(),
            indices: section(0),
            positions: section(1),
            attributes: section(2),
            deformation: (!deformation.is_empty()).then(|| section(3)),
        })
    }

    /// Its arrays as `mesh.glsl` declares them, unless they are too long for that or deform.
    pub fn arrays(&self, gpu: &Gpu) -> Option<[(u32, Binding); 3]> {
        let limit = gpu.device().physical_device().properties().max_storage_buffer_range;
        let arrays = [(7, &self.indices), (8, &self.positions), (9, &self.attributes)];
        let fits = arrays.iter().all(|(_, array)| array.size() <= limit.into());
        (fits && self.deformation.is_none()).then(|| arrays.map(|(number, array)| (number, array.clone().into())))
    }

    pub fn bind(&self, commands: &mut Commands<'_>) -> Result {
        commands.bind_vertices(1, self.positions.clone())?;
        commands.bind_vertices(2, self.attributes.clone())?;
        commands.bind_indices(self.indices.clone())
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
    let mut words = vec![mesh.positions.len() as u32, mesh.joints.len() as u32 * 6];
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
