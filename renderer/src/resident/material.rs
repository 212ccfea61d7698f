//! The table of materials.
//!
//! Compute shaders read it whole, with an array of every texture. A draw on the rasteriser has a descriptor set of its
//! material's own: that one entry as a uniform buffer, its textures and its extensions. So it needs no descriptor indexing.

use std::sync::Arc;

use bytemuck::Zeroable;
use glam::Vec3;
use maquette_assets::{AlphaMode, Material};
use maquette_render_graph::{Access, BindGroup, Binding, Gpu, RenderGraph, Result};
use maquette_snapshot::Icon;
use vulkano::buffer::{Buffer, Subbuffer};

use super::GpuMesh;
use super::material_extensions::{self, write_transforms};
use super::textures::GpuTexture;
use crate::records::{self, MaterialExtensions, TableMaterial};

/// The table never moves, since every material's descriptor set points into it. This many take 16 MiB.
pub(super) const MOST_MATERIALS: u32 = 1 << 16;
/// It is also the greatest alignment that any device asks of a uniform buffer.
const ENTRY_BYTES: u64 = size_of::<TableMaterial>() as u64;
/// A blended surface is there, for picks and outlines, where it is at least this opaque.
const FAINTEST_SEEN: f32 = 0.1;
const DEFORMATION_BINDING: u32 = 6;
/// As in `material_extensions.glsl`. The extensions' images follow their sampler.
const EXTENSIONS_BINDING: u32 = 7;
const EXTENSION_SAMPLER_BINDING: u32 = 8;

/// Those of a material's textures that are on the GPU, in the order of its slots.
pub(super) type SlotTextures = [Option<GpuTexture>; 14];

/// When a surface is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Layer {
    Opaque,
    Icon,
    /// Glass too.
    Blended,
}

pub(crate) struct GpuMaterial {
    /// Its place in the table, which a later material may take.
    pub index: u32,
    /// What no other material ever has.
    pub serial: u64,
    pub layer: Layer,
    pub has_alpha: bool,
    pub double_sided: bool,
    /// A bit for each texture that it has.
    pub textures: u32,
    /// A bit for each extension that it uses.
    pub extensions: u32,
    /// Whether the table and the array of textures hold all of it.
    pub is_indexed: bool,
    bindings: Vec<(u32, Binding)>,
    group: Arc<BindGroup>,
}

impl GpuMaterial {
    /// Descriptor set 1 for drawing a mesh with this material.
    pub fn group_for(&self, mesh: &GpuMesh) -> Result<Arc<BindGroup>> {
        match &mesh.deformation {
            Some(deformation) => group(&self.bindings, deformation.clone().into()),
            None => Ok(self.group.clone()),
        }
    }
}

pub(super) struct MaterialTable {
    gpu: Arc<Gpu>,
    buffer: Arc<Buffer>,
    free: Vec<u32>,
    len: u32,
    serials: u64,
    /// The entries that the buffer lacks, in the order in which they were made.
    unwritten: Vec<(u32, TableMaterial)>,
    unwritten_extensions: Vec<(Arc<Buffer>, MaterialExtensions)>,
}

impl MaterialTable {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        let buffer = gpu.create_buffer(u64::from(MOST_MATERIALS) * ENTRY_BYTES)?;
        Ok(Self {
            gpu: gpu.clone(),
            buffer,
            free: Vec::new(),
            len: 0,
            serials: 0,
            unwritten: Vec::new(),
            unwritten_extensions: Vec::new(),
        })
    }

    pub fn binding(&self) -> Binding {
        self.buffer.clone().into()
    }

    pub fn is_full(&self) -> bool {
        self.len == MOST_MATERIALS && self.free.is_empty()
    }

    pub fn add(&mut self, source: &Material, textures: SlotTextures, white: &GpuTexture) -> Result<GpuMaterial> {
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
        write_transforms(&mut record.texture_from_mesh, &source.slots());
        let extensions = material_extensions::in_use(source);
        let extended = (extensions != 0).then(|| self.add_extensions(source)).transpose()?;
        let reflectance = material_extensions::packed_reflectance(source);
        let plain = self.add_record(
            TableMaterial { surface: record, reflectance, ..Zeroable::zeroed() },
            extended,
            textures,
            white,
        )?;
        Ok(GpuMaterial {
            layer: if blended || extensions & material_extensions::TRANSMISSION != 0 {
                Layer::Blended
            } else {
                Layer::Opaque
            },
            has_alpha: source.alpha_mode != AlphaMode::Opaque,
            // A volume is drawn from its outside alone, which stands for the whole way through.
            double_sided: source.double_sided && extensions & material_extensions::VOLUME == 0,
            extensions,
            is_indexed: plain.is_indexed && material_extensions::fit_the_table(source),
            ..plain
        })
    }

    fn add_extensions(&mut self, source: &Material) -> Result<Arc<Buffer>> {
        let buffer = self.gpu.create_buffer(size_of::<MaterialExtensions>() as u64)?;
        self.unwritten_extensions.push((buffer.clone(), material_extensions::record(source)));
        Ok(buffer)
    }

    pub fn add_icon(&mut self, icon: Icon, white: &GpuTexture) -> Result<GpuMaterial> {
        // Where `shade.glsl` ends the rim too, or the picture would have its depth there and the token of what is behind.
        let record = records::Material {
            icon: icon as u32,
            icon_size: icon.size(),
            alpha_cutoff: FAINTEST_SEEN,
            ..Zeroable::zeroed()
        };
        let plain =
            self.add_record(TableMaterial { surface: record, ..Zeroable::zeroed() }, None, Default::default(), white)?;
        Ok(GpuMaterial { layer: Layer::Icon, has_alpha: true, double_sided: true, ..plain })
    }

    pub fn remove(&mut self, material: &GpuMaterial) {
        self.free.push(material.index);
    }

    /// Writes the new entries, in one submission.
    pub fn flush(&mut self, graph: &mut RenderGraph) -> Result {
        if self.unwritten.is_empty() {
            return Ok(());
        }
        // One copy must not write a place twice, so only the last entry that was made for each is kept.
        let latest: std::collections::BTreeMap<u32, TableMaterial> = self.unwritten.iter().copied().collect();
        let mut frame = graph.begin()?;
        let staged = frame.stage(&Vec::from_iter(latest.values().copied()))?;
        let table = frame.import_buffer("materials", &self.buffer);
        let mut pass = frame.pass("upload materials");
        let table = pass.write(table, Access::TransferWrite);
        let region = |(at, index): (u64, u32)| (at * ENTRY_BYTES, u64::from(index) * ENTRY_BYTES, ENTRY_BYTES);
        pass.execute(move |commands| commands.copy_buffer(staged, table, (0..).zip(latest.into_keys()).map(region)));
        frame.settle(table, Access::ShaderRead);
        for (buffer, record) in &self.unwritten_extensions {
            let staged = frame.stage(&[*record])?;
            let buffer = frame.import_buffer("material extensions", buffer);
            let mut pass = frame.pass("upload material extensions");
            let buffer = pass.write(buffer, Access::TransferWrite);
            let whole = (0, 0, size_of::<MaterialExtensions>() as u64);
            pass.execute(move |commands| commands.copy_buffer(staged, buffer, [whole]));
            frame.settle(buffer, Access::ShaderRead);
        }
        frame.submit()?;
        self.unwritten.clear();
        self.unwritten_extensions.clear();
        Ok(())
    }

    fn add_record(
        &mut self,
        mut entry: TableMaterial,
        extensions: Option<Arc<Buffer>>,
        textures: SlotTextures,
        white: &GpuTexture,
    ) -> Result<GpuMaterial> {
        let index = self.free.pop().unwrap_or(self.len);
        self.len = self.len.max(index + 1);
        self.serials += 1;
        let start = u64::from(index) * ENTRY_BYTES;
        let uniform = Subbuffer::new(self.buffer.clone()).slice(start..start + ENTRY_BYTES);

        let (mut bindings, mut is_indexed) = (vec![(0, uniform.clone().into())], true);
        let (core, further) = textures.split_at(Material::CORE_SLOTS);
        for (which, texture) in (0..).zip(core) {
            bindings.push((which + 1, texture.as_ref().unwrap_or(white).binding()));
            if let Some(texture) = texture {
                entry.present |= 1 << which;
                entry.places[which as usize] = texture.place.unwrap_or(0);
                is_indexed &= texture.place.is_some();
            }
        }
        self.unwritten.push((index, entry));

        // A pipeline without extensions never reads their bindings, but must still have something there.
        bindings.push((EXTENSIONS_BINDING, extensions.map_or_else(|| uniform.clone().into(), Binding::from)));
        bindings.push((EXTENSION_SAMPLER_BINDING, further.iter().flatten().next().unwrap_or(white).sampler_alone()));
        let mut present = entry.present;
        for (which, texture) in (0..).zip(further) {
            bindings.push((EXTENSION_SAMPLER_BINDING + 1 + which, texture.as_ref().unwrap_or(white).image_alone()));
            present |= u32::from(texture.is_some()) << (Material::CORE_SLOTS as u32 + which);
        }
        Ok(GpuMaterial {
            index,
            serial: self.serials,
            layer: Layer::Opaque,
            has_alpha: false,
            double_sided: false,
            textures: present,
            extensions: 0,
            is_indexed,
            // A pipeline that doesn't deform never reads the binding, but must still have a buffer there.
            group: group(&bindings, uniform.into())?,
            bindings,
        })
    }
}

fn group(bindings: &[(u32, Binding)], deformation: Binding) -> Result<Arc<BindGroup>> {
    BindGroup::new(&[bindings, &[(DEFORMATION_BINDING, deformation)]].concat())
}
