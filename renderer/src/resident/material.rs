//! A material as a uniform buffer and five textures in a descriptor set of its own, so any number of textures work with
//! no descriptor indexing.

use std::sync::Arc;

use bytemuck::Zeroable;
use glam::Vec3;
use maquette_assets::{AlphaMode, Material};
use maquette_render_graph::{Access, BindGroup, Binding, RenderGraph, Result};
use maquette_snapshot::Icon;

use super::GpuMesh;
use crate::records;

/// A blended surface is there, for picks and outlines, where it is at least this opaque.
const FAINTEST_SEEN: f32 = 0.1;

const DEFORMATION_BINDING: u32 = 6;

/// When a surface is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Layer {
    Opaque,
    Icon,
    Blended,
}

pub(crate) struct GpuMaterial {
    bindings: Vec<(u32, Binding)>,
    group: Arc<BindGroup>,
    pub layer: Layer,
    pub has_alpha: bool,
    pub double_sided: bool,
    /// A bit for each texture that it has.
    pub textures: u32,
}

impl GpuMaterial {
    pub fn upload(
        graph: &mut RenderGraph,
        source: &Material,
        textures: [Option<Binding>; 5],
        white: &Binding,
    ) -> Result<Self> {
        let blended = source.alpha_mode == AlphaMode::Blend;
        let mut record = records::Material {
            base_color: source.base_color,
            emissive: (Vec3::from(source.emissive_color) * source.emissive_strength).into(),
            alpha_cutoff: if blended { FAINTEST_SEEN } else { source.alpha_cutoff },
            metallic: source.metallic.clamp(0.0, 1.0),
            roughness: source.roughness.clamp(0.0, 1.0),
            normal_scale: source.normal_scale,
            occlusion_strength: source.occlusion_strength,
            unlit: source.unlit.into(),
            blended: blended.into(),
            ..Zeroable::zeroed()
        };
        for (rows, slot) in record.texture_from_mesh.as_chunks_mut().0.iter_mut().zip(source.slots()) {
            let slot = slot.unwrap_or_default();
            let [a, b, c, d, x, y] = slot.texture_from_mesh().to_cols_array();
            *rows = [[a, c, x, slot.uv_set.into()], [b, d, y, 0.0]];
        }
        Ok(Self {
            layer: if blended { Layer::Blended } else { Layer::Opaque },
            has_alpha: source.alpha_mode != AlphaMode::Opaque,
            double_sided: source.double_sided,
            ..Self::new(graph, &record, textures, white)?
        })
    }

    pub fn for_icon(graph: &mut RenderGraph, icon: Icon, white: &Binding) -> Result<Self> {
        // Where `shade.glsl` ends the rim too, or the picture would have its depth there and the token of what is behind.
        let record = records::Material {
            icon: icon as u32,
            icon_size: icon.size(),
            alpha_cutoff: FAINTEST_SEEN,
            ..Zeroable::zeroed()
        };
        let plain = Self::new(graph, &record, Default::default(), white)?;
        Ok(Self { layer: Layer::Icon, has_alpha: true, double_sided: true, ..plain })
    }

    /// Descriptor set 1 for drawing a mesh with this material, with the mesh's `arrays` if it is to be sifted.
    pub fn group_for(&self, mesh: &GpuMesh, arrays: &[(u32, Binding)]) -> Result<Arc<BindGroup>> {
        match (&mesh.deformation, arrays.first()) {
            (Some(deformation), _) => group(&self.bindings, deformation.clone().into()),
            (None, Some((_, any_buffer))) => group(&[&self.bindings, arrays].concat(), any_buffer.clone()),
            (None, None) => Ok(self.group.clone()),
        }
    }

    fn new(
        graph: &mut RenderGraph,
        record: &records::Material,
        textures: [Option<Binding>; 5],
        white: &Binding,
    ) -> Result<Self> {
        let buffer = graph.gpu().create_buffer(size_of_val(record) as u64)?;
        let mut frame = graph.begin()?;
        let handle = frame.import_buffer("material", &buffer);
        let handle = frame.upload_buffer(handle, 0, std::slice::from_ref(record))?;
        frame.settle(handle, Access::GraphicsRead);
        frame.submit()?;

        let bits = textures.iter().enumerate().map(|(bit, texture)| u32::from(texture.is_some()) << bit).sum();
        let mut bindings = vec![(0, buffer.clone().into())];
        bindings.extend((1..).zip(textures.map(|texture| texture.unwrap_or_else(|| white.clone()))));
        // A pipeline that doesn't deform never reads the binding, but must still have a buffer there.
        let group = group(&bindings, buffer.into())?;
        Ok(Self { bindings, group, layer: Layer::Opaque, has_alpha: false, double_sided: false, textures: bits })
    }
}

fn group(bindings: &[(u32, Binding)], deformation: Binding) -> Result<Arc<BindGroup>> {
    BindGroup::new(&[bindings, &[(DEFORMATION_BINDING, deformation)]].concat())
}
