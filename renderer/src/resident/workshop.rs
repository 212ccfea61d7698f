//! Threads that pack meshes and make their levels of detail, so that the render thread can go on drawing.

use std::sync::Arc;
use std::thread;
use std::time::Instant;

use crossbeam_channel::{Receiver, Sender};
use maquette_assets::{AssetId, Mesh};

use super::packing::Packed;

/// The threads rest while this many results wait for the GPU, which bounds the memory that a large level takes here.
const MOST_WAITING: usize = 512;

type Outcome = thread::Result<(AssetId, Packed)>;

pub(super) struct Workshop {
    orders: Sender<(AssetId, Arc<Mesh>)>,
    /// The ends that a new thread takes.
    thread_ends: (Receiver<(AssetId, Arc<Mesh>)>, Sender<Outcome>),
    results: Receiver<Outcome>,
    threads: usize,
    most_threads: usize,
    outstanding: usize,
}

impl Workshop {
    pub fn new() -> Self {
        let (orders, inbox) = crossbeam_channel::unbounded();
        let (outbox, results) = crossbeam_channel::bounded(MOST_WAITING);
        let most_threads = thread::available_parallelism().map_or(1, usize::from);
        Self { orders, thread_ends: (inbox, outbox), results, threads: 0, most_threads, outstanding: 0 }
    }

    pub fn order(&mut self, id: AssetId, mesh: Arc<Mesh>) {
        self.outstanding += 1;
        self.orders.send((id, mesh)).expect("the workshop holds a receiver");
        // Not rayon's, since the main thread would then wait behind a level's meshes.
        if self.threads < self.outstanding.min(self.most_threads) {
            self.threads += 1;
            let (inbox, outbox) = self.thread_ends.clone();
            thread::spawn(move || {
                for (id, mesh) in inbox {
                    if outbox.send(std::panic::catch_unwind(|| (id, Packed::of(mesh)))).is_err() {
                        return;
                    }
                }
            });
        }
    }

    /// How many meshes have been ordered and not yet taken.
    pub fn outstanding(&self) -> usize {
        self.outstanding
    }

    pub fn has_results(&self) -> bool {
        !self.results.is_empty()
    }

    /// The next mesh to be ready. It waits until `deadline`, or with none for as long as any is outstanding.
    pub fn take(&mut self, deadline: Option<Instant>) -> Option<(AssetId, Packed)> {
        if self.outstanding == 0 {
            return None;
        }
        let outcome = match deadline {
            Some(deadline) => self.results.recv_deadline(deadline).ok()?,
            None => self.results.recv().ok()?,
        };
        self.outstanding -= 1;
        // The render thread reports its panics, and so those of its helpers too.
        Some(outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    }
}
