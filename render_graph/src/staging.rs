//! Host-visible memory for data on its way to the GPU. It is pinned, which makes it slow to get and dear to keep.

use std::cell::RefCell;
use std::sync::Arc;

use vulkano::buffer::allocator::{SubbufferAllocator, SubbufferAllocatorCreateInfo};
use vulkano::buffer::{Buffer, Subbuffer};
use vulkano::memory::allocator::MemoryTypeFilter;

use crate::gpu::buffer_usage;
use crate::{Gpu, Result};

/// Arenas are recycled but never shrink, so anything larger gets a buffer of its own.
const ARENA_BYTES: u64 = 4 << 20;
const MEMORY: MemoryTypeFilter = MemoryTypeFilter::PREFER_HOST.union(MemoryTypeFilter::HOST_SEQUENTIAL_WRITE);
/// How long a buffer of its own waits to be used again, as it is in every frame of a large drag.
const IDLE_FRAMES: u32 = 4;
/// One core can't use all of the memory's bandwidth, and this much takes it longer than starting a thread.
const BYTES_PER_THREAD: usize = 4 << 20;
const MOST_THREADS: usize = 4;

pub(crate) struct Staging {
    gpu: Arc<Gpu>,
    arenas: SubbufferAllocator,
    /// Each with the frames since it was last used.
    large: RefCell<Vec<(Arc<Buffer>, u32)>>,
}

impl Staging {
    pub(crate) fn new(gpu: Arc<Gpu>) -> Self {
        let info = SubbufferAllocatorCreateInfo {
            arena_size: ARENA_BYTES,
            buffer_usage: buffer_usage(),
            memory_type_filter: MEMORY,
            ..Default::default()
        };
        Self { arenas: SubbufferAllocator::new(gpu.memory.clone(), info), gpu, large: RefCell::default() }
    }

    pub(crate) fn begin_frame(&mut self) {
        self.large.get_mut().retain_mut(|(_, idle)| {
            *idle += 1;
            *idle <= IDLE_FRAMES
        });
    }

    /// Stages `pieces` end to end. Vulkan has no empty buffers, so no data gives 16 zero bytes.
    pub(crate) fn stage(&self, pieces: &[&[u8]]) -> Result<Subbuffer<[u8]>> {
        let size = pieces.iter().map(|piece| piece.len() as u64).sum::<u64>();
        if size == 0 {
            return self.stage(&[&[0; 16]]);
        }
        let buffer = match size <= ARENA_BYTES / 2 {
            // Sixteen-byte elements, for the alignment that a copy to any image format needs.
            true => self.arenas.allocate_slice::<u128>(size.div_ceil(16))?.into_bytes(),
            false => Subbuffer::new(self.large_buffer(size)?),
        };
        let buffer = buffer.slice(..size);
        copy(pieces, &mut buffer.write()?);
        Ok(buffer)
    }

    fn large_buffer(&self, size: u64) -> Result<Arc<Buffer>> {
        let mut large = self.large.borrow_mut();
        // A frame holds what it uses until the GPU has finished it.
        let is_free = |buffer: &Arc<Buffer>| Arc::strong_count(buffer) == 1;
        if let Some((buffer, idle)) = large.iter_mut().find(|(buffer, _)| is_free(buffer) && buffer.size() >= size) {
            *idle = 0;
            return Ok(buffer.clone());
        }
        large.retain(|(buffer, _)| !is_free(buffer));
        let buffer = self.gpu.allocate_buffer(size.next_multiple_of(ARENA_BYTES), MEMORY)?;
        large.push((buffer.clone(), 0));
        Ok(buffer)
    }
}

/// Fills `destination` with the pieces, end to end.
fn copy(pieces: &[&[u8]], destination: &mut [u8]) {
    let threads = (destination.len() / BYTES_PER_THREAD).min(MOST_THREADS);
    if threads <= 1 {
        return copy_from(0, pieces, destination);
    }
    let share = destination.len().div_ceil(threads);
    std::thread::scope(|scope| {
        for (index, part) in destination.chunks_mut(share).enumerate() {
            scope.spawn(move || copy_from(index * share, pieces, part));
        }
    });
}

/// Fills `destination` with what follows the first `skipped` bytes of the pieces.
fn copy_from(mut skipped: usize, pieces: &[&[u8]], mut destination: &mut [u8]) {
    for piece in pieces {
        let rest = piece.get(skipped..).unwrap_or_default();
        skipped = skipped.saturating_sub(piece.len());
        let (filled, unfilled) = destination.split_at_mut(rest.len().min(destination.len()));
        filled.copy_from_slice(&rest[..filled.len()]);
        destination = unfilled;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_that_straddle_the_threads_shares_arrive_end_to_end() {
        let lengths = [3, 0, BYTES_PER_THREAD * 2 + 1, 7, BYTES_PER_THREAD, 1];
        let cycle = Vec::from_iter(0..=250u8).repeat(BYTES_PER_THREAD / 100);
        let pieces = Vec::from_iter(lengths.iter().enumerate().map(|(start, length)| &cycle[start..][..*length]));
        let mut destination = vec![255; lengths.iter().sum()];
        copy(&pieces, &mut destination);
        assert!(destination == pieces.concat());
    }
}
