//! `KHR_draco_mesh_compression`: a primitive whose indices and attributes come from one compressed view.

use draco_core::{DecodeLimits, DecoderBuffer, MeshDecoder};

use super::accessor::{Accessor, full_scale};
use super::buffers::GltfBuffers;
use super::codes::TYPES;
use super::schema;
use crate::error::{Flaw, Read, refuse};
use crate::picture::contain;

pub struct Draco<'a> {
    mesh: draco_core::Mesh,
    ids: &'a schema::Attributes,
}

impl<'a> Draco<'a> {
    pub fn decode(described: &'a schema::Draco, buffers: &GltfBuffers) -> Read<Self> {
        let bytes = buffers.view(described.buffer_view)?.0;
        let left = buffers.budget.left();
        let limits =
            DecodeLimits::default().with_max_points(left / 64).with_max_faces(left / 64).with_max_decoded_bytes(left);
        let mut mesh = draco_core::Mesh::new();
        let mut input = DecoderBuffer::new(bytes).with_limits(limits);
        contain(|| MeshDecoder::new().decode(&mut input, &mut mesh).map_err(|error| error.to_string()))
            .map_err(Flaw::new)?;
        buffers.budget.spend(mesh.num_faces(), 12)?;
        Ok(Self { mesh, ids: &described.attributes })
    }

    pub fn indices(&self) -> Vec<u32> {
        self.mesh.faces().iter().flatten().map(|point| point.0).collect()
    }

    /// The attribute with this name, if it is one of the compressed ones. Its accessor says what the numbers mean.
    pub fn attribute(
        &self,
        name: &str,
        described: &schema::Accessor,
        widths: &[usize],
        buffers: &GltfBuffers,
    ) -> Read<Option<Accessor<'static>>> {
        let Some(id) = self.ids.get(name) else { return Ok(None) };
        let Some(attribute) = self.mesh.attribute_by_unique_id(id.get() as u32) else {
            refuse!("the Draco data has no attribute {}", id.get());
        };
        let width = usize::from(attribute.num_components());
        if !widths.contains(&width) {
            refuse!("the Draco attribute has {width} components, where {} is needed", TYPES.code(widths[0]));
        }
        buffers.budget.spend(self.mesh.num_points(), width * 8)?;
        let mut numbers = attribute.read_f32s(self.mesh.num_points(), width);
        if described.normalized == Some(true) && attribute.data_type() != draco_core::DataType::Float32 {
            let scale = full_scale(described.component_type.get());
            for number in &mut numbers {
                *number = (*number / scale).max(-1.0);
            }
        }
        Ok(Some(Accessor::from_numbers(&numbers, width)))
    }
}
