//! A buffer that many meshes share, so that one indirect draw can take them all. It grows by moving to a larger one.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::NoUninit;
use maquette_render_graph::{Access, Frame, GraphError, RenderGraph, Result};
use range_alloc::RangeAllocator;
use vulkano::buffer::Buffer;

/// Room for the primitives and a few props.
const FIRST_CAPACITY: u32 = 1 << 15;

/// Arrays that have the same length and are allocated together, such as the vertices' positions and attributes.
pub(super) struct ArrayPool<const ARRAYS: usize> {
    name: &'static str,
    /// The bytes of one element of each array.
    strides: [u64; ARRAYS],
    buffers: [Arc<Buffer>; ARRAYS],
    ranges: RangeAllocator<u32>,
}

impl<const ARRAYS: usize> ArrayPool<ARRAYS> {
    pub fn new(graph: &RenderGraph, name: &'static str, strides: [u64; ARRAYS]) -> Result<Self> {
        let buffers = create_buffers(graph, strides, FIRST_CAPACITY)?;
        Ok(Self { name, strides, buffers, ranges: RangeAllocator::new(0..FIRST_CAPACITY) })
    }

    pub fn buffers(&self) -> &[Arc<Buffer>; ARRAYS] {
        &self.buffers
    }

    /// Finds room for `count` elements. Growing is a submission of its own.
    pub fn allocate(&mut self, graph: &mut RenderGraph, count: usize) -> Result<Range<u32>> {
        let count = u32::try_from(count).ok().filter(|&count| count < 1 << 31).ok_or(GraphError::OutOfMemory)?;
        if let Ok(range) = self.ranges.allocate_range(count) {
            return Ok(range);
        }
        let capacity = self.ranges.initial_range().end;
        let needed = capacity.checked_add(count).ok_or(GraphError::OutOfMemory)?;
        // Room to spare keeps growing rare, but is no reason to fail.
        match self.grow(graph, needed.saturating_add(capacity / 2)) {
            Err(GraphError::OutOfMemory) => self.grow(graph, needed)?,
            outcome => outcome?,
        }
        Ok(self.ranges.allocate_range(count).expect("the pool has grown by that much"))
    }

    /// Frames in flight may still read the range. Whatever next writes to it waits for them, as any write does.
    pub fn free(&mut self, range: Range<u32>) {
        self.ranges.free_range(range);
    }

    /// Adds a pass that writes runs of elements to one of the arrays, each given with its first index.
    pub fn write<'v, T: NoUninit>(
        &self,
        frame: &mut Frame<'_>,
        array: usize,
        runs: impl Iterator<Item = (u32, &'v [T])>,
    ) -> Result {
        let mut pieces = Vec::new();
        let mut regions = Vec::new();
        let mut staged_bytes = 0;
        for (first, values) in runs {
            let size = size_of_val(values) as u64;
            pieces.push(bytemuck::cast_slice(values));
            regions.push((staged_bytes, u64::from(first) * self.strides[array], size));
            staged_bytes += size;
        }
        let staged = frame.stage_all(&pieces)?;
        let buffer = frame.import_buffer(self.name, &self.buffers[array]);
        let mut pass = frame.pass(&format!("upload {}", self.name));
        let buffer = pass.write(buffer, Access::TransferWrite);
        pass.execute(move |commands| commands.copy_buffer(staged, buffer, regions));
        frame.settle(buffer, Access::VertexInput);
        frame.settle(buffer, Access::ShaderRead);
        Ok(())
    }

    fn grow(&mut self, graph: &mut RenderGraph, capacity: u32) -> Result {
        let larger = create_buffers(graph, self.strides, capacity)?;
        let mut frame = graph.begin()?;
        for (old, new) in self.buffers.iter().zip(&larger) {
            let size = old.size();
            let [old, new] = [old, new].map(|buffer| frame.import_buffer(self.name, buffer));
            let mut pass = frame.pass(&format!("grow {}", self.name));
            pass.read(old, Access::TransferRead);
            let new = pass.write(new, Access::TransferWrite);
            pass.execute(move |commands| commands.copy_buffer(old, new, [(0, 0, size)]));
            frame.settle(new, Access::VertexInput);
            frame.settle(new, Access::ShaderRead);
        }
        frame.submit()?;
        self.buffers = larger;
        self.ranges.grow_to(capacity);
        Ok(())
    }
}

fn create_buffers<const ARRAYS: usize>(
    graph: &RenderGraph,
    strides: [u64; ARRAYS],
    capacity: u32,
) -> Result<[Arc<Buffer>; ARRAYS]> {
    let limits = graph.gpu().device().physical_device().properties();
    let limit = limits.max_buffer_size.into_iter().chain(limits.max_memory_allocation_size).min().unwrap_or(u64::MAX);
    let mut buffers = Vec::new();
    for size in strides.map(|stride| stride * u64::from(capacity)) {
        if size > limit {
            return Err(GraphError::OutOfMemory);
        }
        buffers.push(graph.gpu().create_buffer(size)?);
    }
    Ok(buffers.try_into().expect("there is one for each stride"))
}
