//! The batches, joined with their assets: one draw for each part of each batch's mesh. It is rebuilt when a batch or
//! an asset changes, at a cost that follows the batches and not their instances.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use bytemuck::Zeroable;
use maquette_assets::{AssetId, Part};
use maquette_render_graph::{BindGroup, RenderGraph, Result};
use maquette_snapshot::{Batch, Icon, Shape, ViewOptions};
use vulkano::pipeline::graphics::rasterization::{CullMode, FrontFace};

use crate::pipelines::Variant;
use crate::records::{CullBatch, DrawCommand};
use crate::resident::{GpuMaterial, GpuMesh, Layer, Resident};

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
}

impl Draws {
    pub fn build(
        graph: &mut RenderGraph,
        resident: &mut Resident,
        batches: &[Batch],
        options: &ViewOptions,
    ) -> Result<Self> {
        let mut built = Self::default();
        for batch in batches {
            built.batches.push(CullBatch::zeroed());
            match batch.shape {
                shape if batch.instances == 0 || !options.shows(shape) => {}
                Shape::Icon(icon) => {
                    let (quad, material) = resident.icon(graph, icon)?;
                    built.add_batch(batch, &quad, |_| Ok(material.clone()))?;
                }
                Shape::Mesh { mesh, material } => {
                    let Some(mesh) = resident.mesh(graph, AssetId::from_uuid(mesh))? else { continue };
                    let material = material.map(AssetId::from_uuid);
                    built.add_batch(batch, &mesh, |part| resident.material(graph, material.or(part.material)))?;
                }
            }
        }
        built.order = (0..built.draws.len() as u32).collect();
        built.order.sort_by_key(|&index| (built.draws[index as usize].layer, built.draws[index as usize].variant));
        Ok(built)
    }

    pub fn of_batch(&self, batch: u32) -> &[Draw] {
        self.batches
            .get(batch as usize)
            .map_or(&[], |batch| &self.draws[batch.first_draw as usize..(batch.first_draw + batch.draw_count) as usize])
    }

    pub fn has(&self, layer: Layer) -> bool {
        self.order.binary_search_by_key(&layer, |&index| self.draws[index as usize].layer).is_ok()
    }

    /// Fills in the last of `batches`.
    fn add_batch(
        &mut self,
        batch: &Batch,
        mesh: &Rc<GpuMesh>,
        mut material_of: impl FnMut(&Part) -> Result<Rc<GpuMaterial>>,
    ) -> Result {
        let icon = if let Shape::Icon(icon) = batch.shape { Some(icon) } else { None };
        let (bounds, is_deformed) = (mesh.source.bounds(), mesh.deformation.is_some());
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
        };
        for part in &mesh.source.parts {
            let material = material_of(part)?;
            let GpuMaterial { layer, has_alpha, double_sided, textures, .. } = *material;
            self.draws.push(Draw {
                layer,
                variant: Variant { is_icon: icon.is_some(), has_alpha, is_deformed, textures, topology: part.topology },
                icon,
                mesh: mesh.clone(),
                group: material.group_for(mesh)?,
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
        Ok(())
    }
}
