//! The batches, joined with their assets: one draw for each part of each batch's mesh. It is rebuilt when a batch or
//! an asset changes, at a cost that follows the batches and not their instances.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use bytemuck::Zeroable;
use maquette_assets::{AssetId, Topology};
use maquette_render_graph::{BindGroup, Gpu, RenderGraph, Result};
use maquette_snapshot::{Batch, Icon, Shape, ViewOptions};
use vulkano::pipeline::graphics::rasterization::{CullMode, FrontFace};

use crate::Culling;
use crate::pipelines::Variant;
use crate::records::{CullBatch, DrawCommand};
use crate::resident::{GpuMaterial, GpuMesh, Layer, Resident};

/// Sifting a part costs two dispatches and two draws, so it is kept for batches that have at least one part in this
/// many of the triangles that make a scene heavy.
const SIFTED_SHARE: u64 = 64;
/// An instance is sifted where its box covers fewer pixels than this for each of its triangles. Above it, a good share
/// of the triangles would be kept anyway.
const FINE_PIXELS_PER_TRIANGLE: f32 = 8.0;

pub(crate) struct Draw {
    pub layer: Layer,
    pub variant: Variant,
    pub icon: Option<Icon>,
    pub mesh: Rc<GpuMesh>,
    pub group: Arc<BindGroup>,
    pub indices: Range<u32>,
    pub cull_mode: CullMode,
    pub front_face: FrontFace,
}

/// A draw whose fine instances can be sifted.
pub(crate) struct SiftedPart {
    pub draw: u32,
    /// Of all its instances.
    pub triangles: u64,
}

#[derive(Default)]
pub(crate) struct Draws {
    /// By batch index.
    pub batches: Vec<CullBatch>,
    /// Those of a batch are adjacent.
    pub draws: Vec<Draw>,
    /// For each draw, its indirect command with no instances yet.
    pub commands: Vec<DrawCommand>,
    /// The draws by layer and then by pipeline.
    pub order: Vec<u32>,
    /// The instances of every batch that is drawn.
    pub instance_count: u32,
    /// Their triangles.
    pub triangles: u64,
    /// By pipeline.
    pub sifted: Vec<SiftedPart>,
}

impl Draws {
    pub fn build(
        graph: &mut RenderGraph,
        resident: &mut Resident,
        batches: &[Batch],
        options: &ViewOptions,
        culling: Culling,
    ) -> Result<Self> {
        let mut built = Self::default();
        for batch in batches {
            built.batches.push(CullBatch::zeroed());
            match batch.shape {
                shape if batch.instances == 0 || !options.shows(shape) => {}
                Shape::Icon(icon) => {
                    let (quad, material) = resident.icon(graph, icon)?;
                    built.add_batch(graph.gpu(), batch, &quad, &[material], culling)?;
                }
                Shape::Mesh { mesh, material } => {
                    let Some(mesh) = resident.mesh(graph, AssetId::from_uuid(mesh))? else { continue };
                    let material = material.map(AssetId::from_uuid);
                    let ids = mesh.source.parts.iter().map(|part| material.or(part.material));
                    let materials = ids.map(|id| resident.material(graph, id)).collect::<Result<Vec<_>>>()?;
                    built.add_batch(graph.gpu(), batch, &mesh, &materials, culling)?;
                }
                _ => {}
            }
        }
        built.order = (0..built.draws.len() as u32).collect();
        built.order.sort_by_key(|&index| (built.draws[index as usize].layer, built.draws[index as usize].variant));
        built.sifted.sort_by_key(|part| built.draws[part.draw as usize].variant);
        Ok(built)
    }

    pub fn of_batch(&self, batch: u32) -> &[Draw] {
        self.batches
            .get(batch as usize)
            .map_or(&[], |batch| &self.draws[batch.first_draw as usize..(batch.first_draw + batch.draw_count) as usize])
    }

    /// The index of the command that holds a part's fine instances.
    pub fn fine_command(&self, part: &SiftedPart) -> u32 {
        self.draws.len() as u32 + part.draw
    }

    pub fn has(&self, layer: Layer) -> bool {
        self.order.binary_search_by_key(&layer, |&index| self.draws[index as usize].layer).is_ok()
    }

    /// Fills in the last of `batches`. `materials` has one for each part.
    fn add_batch(
        &mut self,
        gpu: &Gpu,
        batch: &Batch,
        mesh: &Rc<GpuMesh>,
        materials: &[Rc<GpuMaterial>],
        culling: Culling,
    ) -> Result {
        let icon = if let Shape::Icon(icon) = batch.shape { Some(icon) } else { None };
        let (bounds, is_deformed) = (mesh.source.bounds(), mesh.deformation.is_some());
        let parts = || mesh.source.parts.iter().zip(materials);
        let triangles = mesh.source.parts.iter().map(|part| part.indices.len() as u64 / 3).sum::<u64>();
        let all_triangles = triangles * u64::from(batch.instances);
        let is_sifted = culling.sifting
            && all_triangles >= culling.least_triangles / SIFTED_SHARE
            && parts().all(|(part, material)| {
                part.topology == Topology::Triangles && !part.indices.is_empty() && material.layer == Layer::Opaque
            });
        let arrays = is_sifted.then(|| mesh.arrays(gpu)).flatten();

        *self.batches.last_mut().expect("the batch has its place") = CullBatch {
            center: bounds.center().into(),
            first_visible: self.instance_count,
            // An icon's box holds its wire shape.
            half_size: if icon.is_some() { [1.0; 3] } else { bounds.half_extents().into() },
            icon_size: icon.map_or(0.0, Icon::size),
            first_draw: self.draws.len() as u32,
            draw_count: mesh.source.parts.len() as u32,
            deformed: is_deformed.into(),
            capacity: batch.instances,
            fine_area: if arrays.is_some() { triangles as f32 * FINE_PIXELS_PER_TRIANGLE } else { 0.0 },
            ..Zeroable::zeroed()
        };
        for (part, material) in parts() {
            let GpuMaterial { layer, has_alpha, double_sided, textures, .. } = **material;
            let (is_icon, topology) = (icon.is_some(), part.topology);
            if arrays.is_some() {
                let triangles = part.indices.len() as u64 / 3 * u64::from(batch.instances);
                self.sifted.push(SiftedPart { draw: self.draws.len() as u32, triangles });
            }
            self.draws.push(Draw {
                layer,
                variant: Variant { is_sifted: false, is_icon, has_alpha, is_deformed, textures, topology },
                icon,
                mesh: mesh.clone(),
                group: material.group_for(mesh, arrays.as_ref().map_or(&[], |arrays| arrays))?,
                indices: part.indices.clone(),
                cull_mode: if double_sided { CullMode::None } else { CullMode::Back },
                front_face: if batch.mirrored { FrontFace::Clockwise } else { FrontFace::CounterClockwise },
            });
            self.commands.push(DrawCommand {
                index_count: part.indices.len() as u32,
                first_index: part.indices.start,
                first_instance: self.instance_count,
                ..Zeroable::zeroed()
            });
        }
        self.instance_count += batch.instances;
        self.triangles += all_triangles;
        Ok(())
    }
}
