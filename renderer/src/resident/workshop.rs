//! Threads that make assets ready for the GPU, so that the render thread can go on drawing.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::thread;
use std::time::Instant;

use crossbeam_channel::{Receiver, Sender};

type WorkshopJob<T> = Box<dyn FnOnce() -> T + Send>;

/// Dropping it abandons the jobs that have not started.
pub(crate) struct Workshop<T> {
    orders: Sender<WorkshopJob<T>>,
    /// The ends that a new thread takes.
    thread_ends: (Receiver<WorkshopJob<T>>, Sender<thread::Result<T>>),
    results: Receiver<thread::Result<T>>,
    threads: usize,
    most_threads: usize,
    outstanding: usize,
}

impl<T: Send + 'static> Workshop<T> {
    /// The threads rest while `most_waiting` results have not been taken, which bounds the memory that those take.
    pub fn new(most_waiting: usize) -> Self {
        let (orders, inbox) = crossbeam_channel::unbounded();
        let (outbox, results) = crossbeam_channel::bounded(most_waiting);
        let most_threads = thread::available_parallelism().map_or(1, usize::from);
        Self { orders, thread_ends: (inbox, outbox), results, threads: 0, most_threads, outstanding: 0 }
    }

    pub fn order(&mut self, job: impl FnOnce() -> T + Send + 'static) {
        self.outstanding += 1;
        self.orders.send(Box::new(job)).expect("the workshop holds a receiver");
        // Not rayon's, since the main thread would then wait behind a level's assets.
        if self.threads < self.outstanding.min(self.most_threads) {
            self.threads += 1;
            let (inbox, outbox) = self.thread_ends.clone();
            thread::spawn(move || {
                for job in inbox {
                    if outbox.send(catch_unwind(AssertUnwindSafe(job))).is_err() {
                        return;
                    }
                }
            });
        }
    }

    /// How many results have been ordered and not yet taken.
    pub fn outstanding(&self) -> usize {
        self.outstanding
    }

    pub fn has_results(&self) -> bool {
        !self.results.is_empty()
    }

    /// The next result. It waits until `deadline`, or with none for as long as any is outstanding.
    pub fn take(&mut self, deadline: Option<Instant>) -> Option<T> {
        if self.outstanding == 0 {
            return None;
        }
        let outcome = match deadline {
            Some(deadline) => self.results.recv_deadline(deadline).ok()?,
            None => self.results.recv().ok()?,
        };
        self.outstanding -= 1;
        // The render thread reports its panics, and so those of its helpers too.
        Some(outcome.unwrap_or_else(|panic| resume_unwind(panic)))
    }
}
