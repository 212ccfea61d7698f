//! Pipelines from SPIR-V. Descriptor layouts come from reflection, and every pipeline has the same 128 bytes of push
//! constants, so that there is nothing to keep in step by hand.

use std::sync::Arc;

use vulkano::format::Format;
use vulkano::pipeline::compute::ComputePipelineCreateInfo;
use vulkano::pipeline::graphics::GraphicsPipelineCreateInfo;
use vulkano::pipeline::graphics::color_blend::{
    AttachmentBlend, BlendFactor, BlendOp, ColorBlendAttachmentState, ColorBlendState,
};
use vulkano::pipeline::graphics::depth_stencil::{CompareOp, DepthState, DepthStencilState};
use vulkano::pipeline::graphics::input_assembly::{InputAssemblyState, PrimitiveTopology};
use vulkano::pipeline::graphics::multisample::MultisampleState;
use vulkano::pipeline::graphics::rasterization::RasterizationState;
use vulkano::pipeline::graphics::subpass::PipelineRenderingCreateInfo;
use vulkano::pipeline::graphics::vertex_input::{
    VertexInputAttributeDescription, VertexInputBindingDescription, VertexInputRate, VertexInputState,
};
use vulkano::pipeline::layout::{PipelineDescriptorSetLayoutCreateInfo, PushConstantRange};
use vulkano::pipeline::{
    ComputePipeline, DynamicState, GraphicsPipeline, PipelineLayout, PipelineShaderStageCreateInfo,
};
use vulkano::shader::spirv::{BuiltIn, Decoration, Instruction, Spirv};
use vulkano::shader::{ShaderModule, ShaderModuleCreateInfo, ShaderStages, SpecializationConstant, spirv};

use crate::gpu::sample_count;
use crate::{Gpu, GraphError, Result};

/// The most that every Vulkan device allows.
pub(crate) const PUSH_BYTES: usize = 128;

/// How a fragment meets the colour that is already there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Blend {
    /// Replaces it.
    #[default]
    Replace,
    /// Covers it by the fragment's alpha.
    Alpha,
    /// Covers it, the fragment's colour being already multiplied by its alpha.
    Premultiplied,
    /// Adds to it.
    Add,
}

/// A pipeline's depth attachment and test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Depth {
    /// The attachment's format.
    pub format: Format,
    /// The test that a fragment must pass.
    pub compare: CompareOp,
    /// Whether a passing fragment's depth is stored.
    pub write: bool,
}

impl Depth {
    /// An attachment of this format, which is tested and perhaps written.
    pub const fn new(format: Format, compare: CompareOp, write: bool) -> Self {
        Self { format, compare, write }
    }
}

/// One vertex buffer. Locations are numbered in order, across all of a pipeline's buffers.
#[derive(Clone, Copy, Debug)]
pub struct VertexLayout<'a> {
    /// Bytes from one vertex to the next.
    pub stride: u32,
    /// Whether the buffer steps with each instance rather than each vertex.
    pub per_instance: bool,
    /// The format and byte offset of each attribute.
    pub attributes: &'a [(Format, u32)],
}

/// A graphics pipeline. Viewport and scissor are always dynamic.
#[derive(Clone, Debug, Default)]
pub struct GraphicsDesc<'a> {
    /// The vertex shader's SPIR-V.
    pub vertex: &'a [u8],
    /// The fragment shader's SPIR-V; none for depth alone.
    pub fragment: Option<&'a [u8]>,
    /// Values of specialisation constants 0, 1, 2…, which must be declared `uint` or `bool`.
    pub constants: &'a [u32],
    /// The vertex buffers.
    pub vertex_buffers: &'a [VertexLayout<'a>],
    /// Triangle lists by default.
    pub topology: PrimitiveTopology,
    /// Culling, winding, polygon mode, depth clamp and bias. Nothing is culled by default.
    pub raster: RasterizationState,
    /// The colour attachments.
    pub colors: &'a [(Format, Blend)],
    /// The depth attachment.
    pub depth: Option<Depth>,
    /// Samples per pixel; 0 means 1.
    pub samples: u32,
    /// Further states that passes will set, such as the cull mode and the front face.
    pub dynamic: &'a [DynamicState],
    /// More fields may come, so end a literal with `..Default::default()`.
    #[doc(hidden)]
    pub _non_exhaustive: (),
}

impl Gpu {
    /// Builds a compute pipeline from SPIR-V that a shader compiler made.
    pub fn compute_pipeline(&self, spirv: &[u8]) -> Result<Arc<ComputePipeline>> {
        self.compute_pipeline_with(spirv, &[])
    }

    /// The same, with values for specialisation constants 0, 1, 2…, which must be declared `uint` or `bool`.
    pub fn compute_pipeline_with(&self, spirv: &[u8], constants: &[u32]) -> Result<Arc<ComputePipeline>> {
        let stage = self.stage(spirv, constants)?;
        let layout = self.layout(std::slice::from_ref(&stage))?;
        Ok(ComputePipeline::new(self.device().clone(), None, ComputePipelineCreateInfo::stage_layout(stage, layout))?)
    }

    /// Builds a graphics pipeline from SPIR-V that a shader compiler made.
    pub fn graphics_pipeline(&self, desc: &GraphicsDesc<'_>) -> Result<Arc<GraphicsPipeline>> {
        let code = std::iter::once(desc.vertex).chain(desc.fragment);
        let stages = code.map(|spirv| self.stage(spirv, desc.constants)).collect::<Result<Vec<_>>>()?;
        let layout = self.layout(&stages)?;
        let blends = desc.colors.iter().map(|&(_, blend)| blend_state(blend)).collect();
        let rendering = PipelineRenderingCreateInfo {
            color_attachment_formats: desc.colors.iter().map(|&(format, _)| Some(format)).collect(),
            depth_attachment_format: desc.depth.map(|depth| depth.format),
            ..Default::default()
        };
        let info = GraphicsPipelineCreateInfo {
            stages: stages.into(),
            vertex_input_state: Some(vertex_input(desc.vertex_buffers)),
            input_assembly_state: Some(InputAssemblyState { topology: desc.topology, ..Default::default() }),
            viewport_state: Some(Default::default()),
            rasterization_state: Some(desc.raster.clone()),
            multisample_state: Some(MultisampleState {
                rasterization_samples: sample_count(desc.samples.max(1))?,
                ..Default::default()
            }),
            depth_stencil_state: desc.depth.map(|depth| DepthStencilState {
                depth: Some(DepthState { write_enable: depth.write, compare_op: depth.compare }),
                ..Default::default()
            }),
            color_blend_state: (!desc.colors.is_empty())
                .then(|| ColorBlendState { attachments: blends, ..Default::default() }),
            dynamic_state: [DynamicState::Viewport, DynamicState::Scissor]
                .iter()
                .chain(desc.dynamic)
                .copied()
                .collect(),
            subpass: Some(rendering.into()),
            ..GraphicsPipelineCreateInfo::layout(layout)
        };
        if desc.fragment.is_some_and(has_sample_mask) {
            // vulkano 0.35 takes that built-in's pointer type for an array type, and panics while checking its length.
            // SAFETY: the description must be valid. It is made above just as those that vulkano does check are, from
            // the program's own shaders, and the validation layers check it in the tests that draw with it.
            return Ok(unsafe { GraphicsPipeline::new_unchecked(self.device().clone(), None, info) }?);
        }
        Ok(GraphicsPipeline::new(self.device().clone(), None, info)?)
    }

    fn stage(&self, spirv: &[u8], constants: &[u32]) -> Result<PipelineShaderStageCreateInfo> {
        let words = spirv::bytes_to_words(spirv).map_err(|error| GraphError::Misuse(error.to_string()))?;
        // SAFETY: the code must be valid SPIR-V. It is a shader compiler's output, built into the program; vulkano
        // parses it and checks what it needs against the device.
        let module = unsafe { ShaderModule::new(self.device().clone(), ShaderModuleCreateInfo::new(&words)) }?;
        // vulkano lists them in a random order, and a driver's disk cache takes each order for a new shader. So only
        // those that differ from the shader's own are given.
        let changed = |(id, &value): (u32, &u32)| {
            let own = module.specialization_constants().get(&id)?;
            let wanted: SpecializationConstant =
                if matches!(own, SpecializationConstant::Bool(_)) { (value != 0).into() } else { value.into() };
            (wanted != *own).then_some((id, wanted))
        };
        let specialized = module.specialize((0..).zip(constants).filter_map(changed).collect())?;
        let entry = specialized.entry_point("main").ok_or_else(|| GraphError::Misuse("a shader has no main".into()))?;
        Ok(PipelineShaderStageCreateInfo::new(entry))
    }

    fn layout(&self, stages: &[PipelineShaderStageCreateInfo]) -> Result<Arc<PipelineLayout>> {
        let mut info = PipelineDescriptorSetLayoutCreateInfo::from_stages(stages);
        let stages = ShaderStages::VERTEX | ShaderStages::FRAGMENT | ShaderStages::COMPUTE;
        info.push_constant_ranges = vec![PushConstantRange { stages, offset: 0, size: PUSH_BYTES as u32 }];
        let info = info.into_pipeline_layout_create_info(self.device().clone()).map_err(|failure| failure.error)?;
        Ok(PipelineLayout::new(self.device().clone(), info)?)
    }
}

/// Whether a shader has `gl_SampleMask` or `gl_SampleMaskIn`.
fn has_sample_mask(code: &[u8]) -> bool {
    let mask = Decoration::BuiltIn { built_in: BuiltIn::SampleMask };
    let is_mask = |line: &Instruction| matches!(line, Instruction::Decorate { decoration, .. } if *decoration == mask);
    let parsed = spirv::bytes_to_words(code).ok().and_then(|words| Spirv::new(&words).ok());
    parsed.is_some_and(|parsed| parsed.decorations().iter().any(is_mask))
}

fn vertex_input(buffers: &[VertexLayout<'_>]) -> VertexInputState {
    let mut state = VertexInputState::new();
    for (binding, buffer) in (0..).zip(buffers) {
        let input_rate =
            if buffer.per_instance { VertexInputRate::Instance { divisor: 1 } } else { VertexInputRate::Vertex };
        state
            .bindings
            .insert(binding, VertexInputBindingDescription { stride: buffer.stride, input_rate, ..Default::default() });
        for &(format, offset) in buffer.attributes {
            let location = state.attributes.len() as u32;
            let attribute = VertexInputAttributeDescription { binding, format, offset, ..Default::default() };
            state.attributes.insert(location, attribute);
        }
    }
    state
}

fn blend_state(blend: Blend) -> ColorBlendAttachmentState {
    let factors = match blend {
        Blend::Replace => None,
        Blend::Alpha => Some((BlendFactor::SrcAlpha, BlendFactor::OneMinusSrcAlpha)),
        Blend::Premultiplied => Some((BlendFactor::One, BlendFactor::OneMinusSrcAlpha)),
        Blend::Add => Some((BlendFactor::One, BlendFactor::One)),
    };
    let blend = factors.map(|(source, destination)| AttachmentBlend {
        src_color_blend_factor: source,
        dst_color_blend_factor: destination,
        color_blend_op: BlendOp::Add,
        src_alpha_blend_factor: BlendFactor::One,
        dst_alpha_blend_factor: destination,
        alpha_blend_op: BlendOp::Add,
    });
    ColorBlendAttachmentState { blend, ..Default::default() }
}
