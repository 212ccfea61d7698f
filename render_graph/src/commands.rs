//! What a pass records with. Bindings and push constants stay in force until they are replaced, whichever pipeline
//! is bound, and are sent just before the draw or dispatch that needs them.
//!
//! A raw command buffer asks three things of its caller, and each `SAFETY` comment here rests on them:
//! - *Lifetime*: all that a command names goes into `retained`, or is one of the frame's resources; the executor
//!   holds both until the timeline has passed the frame.
//! - *Synchronisation*: a handle resolves only if the pass declared it, so its barrier and layout are in place.
//! - *State*: `flush` refuses a draw or dispatch in the wrong kind of pass, or with a pipeline or descriptor missing.

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

use bytemuck::NoUninit;
use vulkano::buffer::{BufferContents, IndexBuffer, Subbuffer};
use vulkano::command_buffer::{
    BufferCopy, CopyBufferInfo, DispatchIndirectCommand, DrawIndexedIndirectCommand, DrawIndirectCommand,
    RecordingCommandBuffer,
};
use vulkano::image::Image;
use vulkano::image::view::ImageView;
use vulkano::pipeline::graphics::rasterization::{CullMode, FrontFace};
use vulkano::pipeline::graphics::viewport::{Scissor, Viewport};
use vulkano::pipeline::{ComputePipeline, GraphicsPipeline, Pipeline, PipelineBindPoint, PipelineLayout};

use crate::pipeline::PUSH_BYTES;
use crate::plan::{Graph, PassId, Versioned};
use crate::resources::FrameResources;
use crate::staging::Staging;
use crate::{BindGroup, Binding, BufferHandle, BufferRef, Gpu, GraphError, ImageHandle, Result};

pub(crate) type Retained = Vec<Box<dyn Any + Send>>;

/// Every device allows four descriptor sets.
const SETS: usize = 4;

#[derive(Default)]
pub(crate) struct BoundState {
    pipeline: Option<(PipelineBindPoint, Arc<PipelineLayout>)>,
    groups: [Option<Arc<BindGroup>>; SETS],
    group_is_sent: [bool; SETS],
    push: [u32; PUSH_BYTES / 4],
    push_is_sent: bool,
    pub(crate) is_rendering: bool,
    pub(crate) draws: u32,
    pub(crate) dispatches: u32,
}

/// Records one pass. In a pass with attachments rendering has begun, with the viewport and scissor covering them.
pub struct Commands<'a> {
    pub(crate) raw: &'a mut RecordingCommandBuffer,
    pub(crate) gpu: &'a Gpu,
    pub(crate) graph: &'a Graph,
    pub(crate) pass: PassId,
    pub(crate) resolved: &'a FrameResources,
    pub(crate) staging: &'a Staging,
    pub(crate) retained: &'a mut Retained,
    pub(crate) state: BoundState,
}

impl Commands<'_> {
    /// The device, for pipelines that are built on first use.
    pub fn gpu(&self) -> &Gpu {
        self.gpu
    }

    /// The buffer behind a handle that this pass declared.
    pub fn buffer(&self, handle: BufferHandle) -> Result<Subbuffer<[u8]>> {
        self.check_declared(handle.0)?;
        Ok(self.resolved.buffer(handle))
    }

    /// A view of what a handle that this pass declared covers. It is an array view if that is several layers.
    pub fn view(&self, handle: ImageHandle) -> Result<Arc<ImageView>> {
        self.check_declared(handle.0)?;
        self.resolved.view(handle)
    }

    pub(crate) fn image(&self, handle: ImageHandle) -> Result<Arc<Image>> {
        self.check_declared(handle.0)?;
        Ok(self.resolved.image(handle.0.resource).clone())
    }

    /// Copies data to where the GPU can read it during this frame, as any kind of buffer.
    pub fn stage<T: NoUninit>(&mut self, data: &[T]) -> Result<Subbuffer<[u8]>> {
        self.staging.stage(&[bytemuck::cast_slice(data)])
    }

    /// Chooses the pipeline for the draws that follow.
    pub fn bind_graphics(&mut self, pipeline: &Arc<GraphicsPipeline>) -> Result {
        self.use_pipeline(pipeline);
        // SAFETY: the pipeline has just been retained.
        unsafe { self.raw.bind_pipeline_graphics(pipeline) }?;
        Ok(())
    }

    /// Chooses the pipeline for the dispatches that follow.
    pub fn bind_compute(&mut self, pipeline: &Arc<ComputePipeline>) -> Result {
        self.use_pipeline(pipeline);
        // SAFETY: the pipeline has just been retained.
        unsafe { self.raw.bind_pipeline_compute(pipeline) }?;
        Ok(())
    }

    /// Replaces the bindings of descriptor set `set`, 0 to 3. Those that a pipeline doesn't use are ignored.
    pub fn bind(&mut self, set: usize, bindings: &[(u32, Binding)]) -> Result {
        let group = BindGroup::resolve(bindings, |handle| self.buffer(handle), |handle| self.view(handle))?;
        self.bind_group(set, &group);
        Ok(())
    }

    /// Replaces the bindings of descriptor set `set`, 0 to 3, with a lasting group.
    pub fn bind_group(&mut self, set: usize, group: &Arc<BindGroup>) {
        if !self.state.groups[set].as_ref().is_some_and(|bound| Arc::ptr_eq(bound, group)) {
            self.state.groups[set] = Some(group.clone());
            self.state.group_is_sent[set] = false;
        }
    }

    /// Sets the push constants: at most 128 bytes, seen by every stage.
    pub fn push<T: NoUninit>(&mut self, constants: &T) {
        const { assert!(size_of::<T>() <= PUSH_BYTES) };
        bytemuck::bytes_of_mut(&mut self.state.push)[..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(constants));
        self.state.push_is_sent = false;
    }

    /// Binds the vertex buffer of the pipeline's `index`th [`VertexLayout`](crate::VertexLayout).
    pub fn bind_vertices(&mut self, index: u32, buffer: impl Into<BufferRef>) -> Result {
        let buffer = self.hold(buffer)?;
        // SAFETY: `hold` keeps the buffer alive.
        unsafe { self.raw.bind_vertex_buffers(index, &[buffer]) }?;
        Ok(())
    }

    /// Binds a buffer of 32-bit indices.
    pub fn bind_indices(&mut self, buffer: impl Into<BufferRef>) -> Result {
        let buffer = IndexBuffer::U32(self.hold(buffer)?.cast_aligned());
        // SAFETY: `hold` keeps the buffer alive.
        unsafe { self.raw.bind_index_buffer(&buffer) }?;
        Ok(())
    }

    /// Maps clip space to this rectangle of the attachments.
    pub fn set_viewport(&mut self, offset: [f32; 2], extent: [f32; 2]) -> Result {
        // SAFETY: plain state, which names no resource.
        unsafe { self.raw.set_viewport(0, &[Viewport { offset, extent, depth_range: 0.0..=1.0 }]) }?;
        Ok(())
    }

    /// Confines drawing to this rectangle, which must lie inside the attachments.
    pub fn set_scissor(&mut self, offset: [u32; 2], extent: [u32; 2]) -> Result {
        // SAFETY: plain state, which names no resource.
        unsafe { self.raw.set_scissor(0, &[Scissor { offset, extent }]) }?;
        Ok(())
    }

    /// Sets culling and winding, for pipelines in which both are dynamic.
    pub fn set_culling(&mut self, mode: CullMode, front: FrontFace) -> Result {
        // SAFETY: plain state, which names no resource.
        unsafe { self.raw.set_cull_mode(mode)?.set_front_face(front) }?;
        Ok(())
    }

    /// Sets the depth bias, for pipelines in which it is dynamic.
    pub fn set_depth_bias(&mut self, constant: f32, slope: f32) -> Result {
        // SAFETY: plain state, which names no resource.
        unsafe { self.raw.set_depth_bias(constant, 0.0, slope) }?;
        Ok(())
    }

    /// Draws vertices.
    pub fn draw(&mut self, vertices: Range<u32>, instances: Range<u32>) -> Result {
        self.flush(PipelineBindPoint::Graphics)?;
        // SAFETY: `flush` has checked and sent the state.
        unsafe { self.raw.draw(vertices.len() as u32, instances.len() as u32, vertices.start, instances.start) }?;
        Ok(())
    }

    /// Draws indices, adding `base_vertex` to each.
    pub fn draw_indexed(&mut self, indices: Range<u32>, base_vertex: i32, instances: Range<u32>) -> Result {
        self.flush(PipelineBindPoint::Graphics)?;
        let (count, copies) = (indices.len() as u32, instances.len() as u32);
        // SAFETY: `flush` has checked and sent the state.
        unsafe { self.raw.draw_indexed(count, copies, indices.start, base_vertex, instances.start) }?;
        Ok(())
    }

    /// Draws a range of the tightly packed `VkDrawIndexedIndirectCommand`s in a buffer.
    pub fn draw_indexed_indirect(&mut self, buffer: impl Into<BufferRef>, records: Range<u32>) -> Result {
        const STRIDE: u64 = size_of::<DrawIndexedIndirectCommand>() as u64;
        if records.is_empty() {
            return Ok(());
        }
        let bytes = u64::from(records.start) * STRIDE..u64::from(records.end) * STRIDE;
        let buffer = slice(self.hold(buffer)?, bytes)?.reinterpret();
        self.flush(PipelineBindPoint::Graphics)?;
        // SAFETY: `flush` has checked and sent the state, and the records lie inside a buffer that is held.
        unsafe { self.raw.draw_indexed_indirect(&buffer, records.len() as u32, STRIDE as u32) }?;
        Ok(())
    }

    /// Draws the one `VkDrawIndirectCommand` at a byte offset, which is a multiple of four.
    pub fn draw_indirect(&mut self, buffer: impl Into<BufferRef>, offset: u64) -> Result {
        let record = self.record_at::<DrawIndirectCommand>(buffer, offset)?;
        self.flush(PipelineBindPoint::Graphics)?;
        // SAFETY: `flush` has checked and sent the state, and the record lies inside a buffer that is held.
        unsafe { self.raw.draw_indirect(&record, 1, size_of::<DrawIndirectCommand>() as u32) }?;
        Ok(())
    }

    /// Runs the workgroups that the `VkDispatchIndirectCommand` at a byte offset counts. It is a multiple of four.
    pub fn dispatch_indirect(&mut self, buffer: impl Into<BufferRef>, offset: u64) -> Result {
        let record = self.record_at::<DispatchIndirectCommand>(buffer, offset)?;
        self.flush(PipelineBindPoint::Compute)?;
        // SAFETY: `flush` has checked and sent the state, and the record lies inside a buffer that is held.
        unsafe { self.raw.dispatch_indirect(&record) }?;
        Ok(())
    }

    /// Runs workgroups.
    pub fn dispatch(&mut self, groups: [u32; 3]) -> Result {
        self.flush(PipelineBindPoint::Compute)?;
        // SAFETY: `flush` has checked and sent the state.
        unsafe { self.raw.dispatch(groups) }?;
        Ok(())
    }

    /// Sets every word of a buffer that was declared as [`Access::TransferWrite`](crate::Access::TransferWrite).
    pub fn fill_buffer(&mut self, buffer: impl Into<BufferRef>, word: u32) -> Result {
        let buffer = self.hold(buffer)?.cast_aligned();
        // SAFETY: the buffer is held, and the pass's barrier covers the write.
        unsafe { self.raw.fill_buffer(&buffer, word) }?;
        Ok(())
    }

    /// Copies regions, each given as source offset, destination offset and size in bytes.
    pub fn copy_buffer(
        &mut self,
        source: impl Into<BufferRef>,
        destination: impl Into<BufferRef>,
        regions: impl IntoIterator<Item = (u64, u64, u64)>,
    ) -> Result {
        let mut info = CopyBufferInfo::buffers(self.hold(source)?, self.hold(destination)?);
        let region = |(src_offset, dst_offset, size)| BufferCopy { src_offset, dst_offset, size, ..Default::default() };
        info.regions = regions.into_iter().filter(|&(_, _, size)| size > 0).map(region).collect();
        if !info.regions.is_empty() {
            // SAFETY: both buffers are held, vulkano checks the ranges, and the pass's barrier covers the copy.
            unsafe { self.raw.copy_buffer(&info) }?;
        }
        Ok(())
    }

    pub(crate) fn hold(&mut self, buffer: impl Into<BufferRef>) -> Result<Subbuffer<[u8]>> {
        match buffer.into() {
            BufferRef::Declared(handle) => self.buffer(handle),
            BufferRef::Direct(buffer) => {
                self.retained.push(Box::new(buffer.clone()));
                Ok(buffer)
            }
        }
    }

    fn record_at<T: BufferContents>(&mut self, buffer: impl Into<BufferRef>, offset: u64) -> Result<Subbuffer<[T]>> {
        if !offset.is_multiple_of(4) {
            return Err(GraphError::Misuse(format!("an indirect record at byte {offset} is not aligned")));
        }
        Ok(slice(self.hold(buffer)?, offset..offset + size_of::<T>() as u64)?.reinterpret())
    }

    fn check_declared(&self, target: Versioned) -> Result {
        if self.graph.passes[self.pass.0].uses.iter().any(|used| used.target.overlaps(&target)) {
            return Ok(());
        }
        Err(GraphError::Misuse(format!(
            "\"{}\" is used but was not declared",
            self.graph.resources[target.resource].name
        )))
    }

    fn use_pipeline(&mut self, pipeline: &Arc<impl Pipeline + Send + Sync + 'static>) {
        self.retained.push(Box::new(pipeline.clone()));
        self.state.pipeline = Some((pipeline.bind_point(), pipeline.layout().clone()));
        self.state.group_is_sent = [false; SETS];
        self.state.push_is_sent = false;
    }

    fn flush(&mut self, point: PipelineBindPoint) -> Result {
        let state = &mut self.state;
        let is_draw = point == PipelineBindPoint::Graphics;
        if is_draw != state.is_rendering {
            return Err(GraphError::Misuse("a pass with attachments draws, and one without dispatches".into()));
        }
        let Some((_, layout)) = state.pipeline.as_ref().filter(|(bound, _)| *bound == point) else {
            return Err(GraphError::Misuse(format!("no {point:?} pipeline is bound")));
        };
        for (index, set_layout) in layout.set_layouts().iter().enumerate() {
            if set_layout.bindings().is_empty() || std::mem::replace(&mut state.group_is_sent[index], true) {
                continue;
            }
            let group = state.groups[index].as_ref();
            let group = group.ok_or_else(|| GraphError::Misuse(format!("nothing is bound to set {index}")))?;
            let set = group.set(self.gpu, index as u32, set_layout)?;
            // SAFETY: the set is complete and is never updated. It owns its resources, and is retained next.
            unsafe { self.raw.bind_descriptor_sets(point, layout, index as u32, &[set.as_raw()], &[]) }?;
            self.retained.push(Box::new(set));
        }
        if !std::mem::replace(&mut state.push_is_sent, true) {
            // SAFETY: the bytes are copied into the command buffer, and vulkano checks them against the layout.
            unsafe { self.raw.push_constants(layout, 0, &state.push) }?;
        }
        *(if is_draw { &mut state.draws } else { &mut state.dispatches }) += 1;
        Ok(())
    }
}

fn slice(buffer: Subbuffer<[u8]>, bytes: Range<u64>) -> Result<Subbuffer<[u8]>> {
    match bytes.end <= buffer.size() {
        true => Ok(buffer.slice(bytes)),
        false => Err(GraphError::Misuse(format!("bytes {bytes:?} lie outside a buffer of {}", buffer.size()))),
    }
}
