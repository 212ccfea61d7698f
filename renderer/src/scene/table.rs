//! An array that stays on the GPU and takes a snapshot's updates: a few long runs as copies, and many short ones
//! through a compute shader, since drivers are slow over thousands of copy regions.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{NoUninit, Pod};
use maquette_render_graph::{Access, BufferHandle, Frame, Gpu, RenderGraph, Result};
use vulkano::buffer::Buffer;

use crate::RenderError;
use crate::pipelines::Pipelines;
use crate::records::Scatter;

/// Scattering needs a pipeline and an index for each entry, so it is kept for many runs that are short on average.
const FEW_RUNS: usize = 32;
const LONG_RUN: usize = 256;

pub(super) const WORKGROUP: u32 = 256;

pub(super) struct Table {
    name: &'static str,
    buffer: Arc<Buffer>,
    /// The larger buffer that this frame moves to. It takes over only once the frame is submitted.
    grown: Option<Arc<Buffer>>,
}

impl Table {
    pub fn new(gpu: &Gpu, name: &'static str) -> Result<Self> {
        Ok(Self { name, buffer: gpu.create_buffer(256)?, grown: None })
    }

    /// Makes room for `len` entries.
    pub fn reserve<T>(&mut self, gpu: &Gpu, len: usize) -> Result<(), RenderError> {
        let (count, stride) = (len as u64, size_of::<T>() as u64);
        let most_bytes = u64::from(gpu.device().physical_device().properties().max_storage_buffer_range) / 4 * 4;
        // One dispatch must be able to visit every entry.
        let limit = (most_bytes / stride).min(u64::from(WORKGROUP) * u64::from(u16::MAX));
        self.grown = None;
        if count > limit {
            return Err(RenderError::TooMany { what: self.name, count, limit });
        }
        if count * stride > self.buffer.size() {
            self.grown = Some(gpu.create_buffer((count + count / 4 + 64).min(limit) * stride)?);
        }
        Ok(())
    }

    /// Writes `values` over `ranges`, and returns the whole table.
    pub fn upload<'a, T: NoUninit>(
        &self,
        frame: &mut Frame<'a>,
        pipelines: &'a Pipelines,
        ranges: &[Range<u32>],
        values: &[T],
    ) -> Result<BufferHandle> {
        let table = self.import(frame);
        if values.is_empty() {
            return Ok(table);
        }
        let (staged, stride) = (frame.stage(values)?, size_of::<T>() as u64);
        let name = format!("update {}", self.name);
        if ranges.len() <= FEW_RUNS || values.len() / ranges.len() >= LONG_RUN {
            let mut end = 0;
            let regions = Vec::from_iter(ranges.iter().map(|range| {
                let size = range.len() as u64 * stride;
                end += size;
                (end - size, u64::from(range.start) * stride, size)
            }));
            let mut pass = frame.pass(&name);
            let table = pass.write(table, Access::TransferWrite);
            pass.execute(move |commands| commands.copy_buffer(staged, table, regions));
            return Ok(table);
        }
        let indices = frame.stage(&Vec::from_iter(ranges.iter().cloned().flatten()))?;
        let scatter = Scatter { count: values.len() as u32, words_per_entry: stride as u32 / 4 };
        let mut pass = frame.pass(&name);
        let table = pass.write(table, Access::ComputeWrite);
        pass.execute(move |commands| {
            pipelines.bind_compute(commands, spirv!("scatter.comp"))?;
            commands.bind(0, &[(0, indices.into()), (1, staged.into()), (2, table.into())])?;
            commands.push(&scatter);
            commands.dispatch([scatter.count.div_ceil(WORKGROUP), 1, 1])
        });
        Ok(table)
    }

    /// Writes `values` from the table's start, if `changed`, and returns the whole table.
    pub fn replace<'a, T: NoUninit>(
        &self,
        frame: &mut Frame<'a>,
        pipelines: &'a Pipelines,
        values: &[T],
        changed: bool,
    ) -> Result<BufferHandle> {
        let all = 0..values.len() as u32;
        self.upload(frame, pipelines, std::slice::from_ref(&all), if changed { values } else { &[] })
    }

    /// Waits for the GPU, and returns all the entries that there is room for. Those never written hold anything.
    pub fn read<T: Pod + Send>(&self, graph: &mut RenderGraph) -> Result<Vec<T>> {
        let (sender, entries) = crossbeam_channel::bounded(1);
        let mut frame = graph.begin()?;
        let table = frame.import_buffer(self.name, &self.buffer);
        frame.read_back_buffer(table, 0..self.buffer.size(), move |bytes| {
            sender.send(bytemuck::pod_collect_to_vec(bytes)).ok();
        });
        frame.submit()?;
        graph.finish()?;
        Ok(entries.try_recv().expect("the frame has finished"))
    }

    pub fn commit(&mut self) {
        if let Some(grown) = self.grown.take() {
            self.buffer = grown;
        }
    }

    fn import(&self, frame: &mut Frame<'_>) -> BufferHandle {
        let old = frame.import_buffer(self.name, &self.buffer);
        let Some(grown) = &self.grown else { return old };
        let (new, size) = (frame.import_buffer(self.name, grown), self.buffer.size());
        let mut pass = frame.pass(&format!("grow {}", self.name));
        pass.read(old, Access::TransferRead);
        let new = pass.write(new, Access::TransferWrite);
        pass.execute(move |commands| commands.copy_buffer(old, new, [(0, 0, size)]));
        new
    }
}

/// The CPU's copy of a table, which knows the entries that the GPU's lacks.
pub(crate) struct Mirrored<T> {
    values: Vec<T>,
    changed: Vec<u32>,
}

impl<T> Default for Mirrored<T> {
    fn default() -> Self {
        Self { values: Vec::new(), changed: Vec::new() }
    }
}

impl<T: Pod> Mirrored<T> {
    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// New entries are zero.
    pub fn resize(&mut self, len: usize) {
        self.changed.extend(self.values.len() as u32..len as u32);
        self.values.resize(len, T::zeroed());
    }

    pub fn set(&mut self, index: u32, value: T) {
        self.values[index as usize] = value;
        self.changed.push(index);
    }

    /// Writes the changed entries, and returns the whole table.
    pub(super) fn upload<'a>(
        &self,
        table: &Table,
        frame: &mut Frame<'a>,
        pipelines: &'a Pipelines,
    ) -> Result<BufferHandle> {
        let mut changed = Vec::from_iter(self.changed.iter().copied().filter(|&index| (index as usize) < self.len()));
        changed.sort_unstable();
        changed.dedup();
        let values = Vec::from_iter(changed.iter().map(|&index| self.values[index as usize]));
        let runs = changed.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..run[0] + run.len() as u32);
        table.upload(frame, pipelines, &Vec::from_iter(runs), &values)
    }

    pub fn commit(&mut self) {
        self.changed.clear();
    }
}
