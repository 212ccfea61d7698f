//! Pipelines, each built when it is first needed. A software driver compiles for a good part of a second, so a frame
//! pays only for the shaders, and the features within them, that it uses.

use std::cell::RefCell;
use std::collections::hash_map::Entry;
use std::hash::Hash;
use std::sync::Arc;

use foldhash::HashMap;
use maquette_assets::Topology;
use maquette_render_graph::{Blend, Commands, Depth, Format, GraphicsDesc, Result, VertexLayout};
use vulkano::pipeline::graphics::input_assembly::PrimitiveTopology;
use vulkano::pipeline::graphics::rasterization::{PolygonMode, RasterizationState};
use vulkano::pipeline::{ComputePipeline, DynamicState, GraphicsPipeline};

use crate::resident::ATTRIBUTES;

/// A fragment shader over the renderer's vertex path, and the attachments that it draws to.
///
/// The shader includes `surface.glsl`. Descriptor sets 2 and 3, push constants, and specialisation constants from 8
/// up are its own.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SurfaceShader {
    /// The SPIR-V. Pipelines are cached by its address, so keep it in a `static`.
    pub fragment: &'static [u8],
    /// The colour attachments.
    pub colors: Vec<(Format, Blend)>,
    /// The depth attachment. Nearer is greater.
    pub depth: Option<Depth>,
    /// Specialisation constants 8, 9, 10…
    pub constants: Vec<u32>,
    /// Whether a mesh's triangles are filled, or drawn as their edges or vertices. Icons are always filled.
    pub polygon_mode: PolygonMode,
    pub(crate) vertex: &'static [u8],
    pub(crate) samples: u32,
    pub(crate) reads_material: bool,
}

impl SurfaceShader {
    /// A shader with no constants of its own.
    pub fn new(fragment: &'static [u8], colors: &[(Format, Blend)], depth: Option<Depth>) -> Self {
        Self {
            fragment,
            colors: colors.to_vec(),
            depth,
            constants: Vec::new(),
            vertex: spirv!("surface.vert"),
            samples: 1,
            polygon_mode: PolygonMode::Fill,
            reads_material: true,
        }
    }

    /// The same, for a shader that asks nothing of the material but `discard_if_unseen`. Opaque surfaces then take a
    /// few draws in all, and not one for each material.
    pub fn shapes_only(self) -> Self {
        Self { reads_material: false, ..self }
    }
}

/// What a draw needs of its pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Variant {
    pub is_icon: bool,
    pub has_alpha: bool,
    pub is_deformed: bool,
    pub textures: u32,
    pub extensions: u32,
    pub topology: Topology,
}

pub(crate) const FIRST_PASS_CONSTANT: usize = 8;

const SLOTS: VertexLayout<'static> =
    VertexLayout { stride: 4, per_instance: true, attributes: &[(Format::R32_UINT, 0)] };
const POSITIONS: VertexLayout<'static> =
    VertexLayout { stride: 12, per_instance: false, attributes: &[(Format::R32G32B32_SFLOAT, 0)] };

/// What tells two of this crate's pipelines apart. A vertex shader always has the same buffers.
#[derive(PartialEq, Eq, Hash)]
struct PipelineKey {
    shaders: (usize, Option<usize>),
    constants: Vec<u32>,
    colors: Vec<(Format, Blend)>,
    depth: Option<Depth>,
    samples: u32,
    topology: PrimitiveTopology,
    polygon_mode: PolygonMode,
}

/// A compute shader's address, and its constants.
type ComputeKey = (usize, Vec<u32>);

#[derive(Default)]
pub(crate) struct Pipelines {
    graphics: RefCell<HashMap<PipelineKey, Arc<GraphicsPipeline>>>,
    compute: RefCell<HashMap<ComputeKey, Arc<ComputePipeline>>>,
}

impl Pipelines {
    pub fn bind_compute(&self, commands: &mut Commands<'_>, spirv: &'static [u8]) -> Result {
        self.bind_compute_with(commands, spirv, &[])
    }

    /// With specialisation constants 0, 1, 2…
    pub fn bind_compute_with(&self, commands: &mut Commands<'_>, spirv: &'static [u8], constants: &[u32]) -> Result {
        let key = (spirv.as_ptr().addr(), constants.to_vec());
        let pipeline = cached(&self.compute, key, || commands.gpu().compute_pipeline_with(spirv, constants))?;
        commands.bind_compute(&pipeline)
    }

    pub fn bind_graphics(&self, commands: &mut Commands<'_>, desc: &GraphicsDesc<'_>) -> Result {
        let key = PipelineKey {
            shaders: (desc.vertex.as_ptr().addr(), desc.fragment.map(|code| code.as_ptr().addr())),
            constants: desc.constants.to_vec(),
            colors: desc.colors.to_vec(),
            depth: desc.depth,
            samples: desc.samples,
            topology: desc.topology,
            polygon_mode: desc.raster.polygon_mode,
        };
        let pipeline = cached(&self.graphics, key, || commands.gpu().graphics_pipeline(desc))?;
        commands.bind_graphics(&pipeline)
    }

    /// Runs `desc`'s fragment shader on every pixel.
    pub fn draw_fullscreen(&self, commands: &mut Commands<'_>, desc: GraphicsDesc<'_>) -> Result {
        self.bind_graphics(commands, &GraphicsDesc { vertex: crate::shaders::fullscreen(), ..desc })?;
        commands.draw(0..3, 0..1)
    }

    pub fn bind_surface(&self, commands: &mut Commands<'_>, shader: &SurfaceShader, variant: Variant) -> Result {
        let Variant { is_icon, has_alpha, is_deformed, textures, extensions, topology } = variant;
        let mut constants = vec![is_icon.into(), is_deformed.into(), has_alpha.into(), textures, extensions];
        constants.resize(FIRST_PASS_CONSTANT, 0);
        constants.extend(&shader.constants);
        let polygon_mode = if is_icon { PolygonMode::Fill } else { shader.polygon_mode };
        let desc = GraphicsDesc {
            vertex: shader.vertex,
            fragment: Some(shader.fragment),
            constants: &constants,
            vertex_buffers: &[SLOTS, POSITIONS, ATTRIBUTES],
            topology: match topology {
                Topology::Triangles => PrimitiveTopology::TriangleList,
                Topology::Lines => PrimitiveTopology::LineList,
                Topology::Points => PrimitiveTopology::PointList,
            },
            raster: RasterizationState { polygon_mode, ..Default::default() },
            colors: &shader.colors,
            depth: shader.depth,
            samples: shader.samples,
            dynamic: &[DynamicState::CullMode, DynamicState::FrontFace],
            ..Default::default()
        };
        self.bind_graphics(commands, &desc)
    }
}

fn cached<K: Eq + Hash, V: Clone>(
    cache: &RefCell<HashMap<K, V>>,
    key: K,
    build: impl FnOnce() -> Result<V>,
) -> Result<V> {
    Ok(match cache.borrow_mut().entry(key) {
        Entry::Occupied(known) => known.get().clone(),
        Entry::Vacant(place) => place.insert(build()?).clone(),
    })
}
