//! How a thread that loads or saves tells how far it is, and learns that it should stop.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

/// Shared between a long job and whoever watches it.
#[derive(Debug, Default)]
pub struct Progress {
    fraction_bits: AtomicU32,
    /// The shares of the whole that come before and after the present stage.
    margin_bits: [AtomicU32; 2],
    cancelled: Arc<AtomicBool>,
}

impl Progress {
    /// Nothing done, and not cancelled.
    pub fn new() -> Self {
        Self::default()
    }

    /// How much is done, from 0 to 1.
    pub fn fraction(&self) -> f32 {
        f32::from_bits(self.fraction_bits.load(Relaxed))
    }

    /// Says how much of the present [stage](Self::stage) is done, or with none, how much of the job.
    pub fn set_fraction(&self, fraction: f32) {
        let [before, after] = self.margins();
        let whole = before + fraction.clamp(0.0, 1.0) * (1.0 - before - after);
        self.fraction_bits.store(whole.to_bits(), Relaxed);
    }

    /// Runs `work`, whose own progress from 0 to 1 counts as `span` of its caller's.
    pub fn stage<T>(&self, span: Range<f32>, work: impl FnOnce() -> T) -> T {
        let outer @ [before, after] = self.margins();
        let length = 1.0 - before - after;
        self.set_margins([before + span.start * length, after + (1.0 - span.end) * length]);
        let result = work();
        self.set_margins(outer);
        result
    }

    /// For one of several parts of the job that run side by side. It is cancelled with this, and has its own fraction.
    pub fn part(&self) -> Self {
        Self { cancelled: Arc::clone(&self.cancelled), ..Self::default() }
    }

    fn margins(&self) -> [f32; 2] {
        self.margin_bits.each_ref().map(|bits| f32::from_bits(bits.load(Relaxed)))
    }

    fn set_margins(&self, margins: [f32; 2]) {
        self.margin_bits.iter().zip(margins).for_each(|(bits, margin)| bits.store(margin.to_bits(), Relaxed));
    }

    /// Asks the job to stop.
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// Whether the job should stop.
    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Relaxed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stages_nest_and_end() {
        let progress = Progress::new();
        progress.stage(0.5..1.0, || progress.stage(0.0..0.5, || progress.set_fraction(0.5)));
        assert_eq!(progress.fraction(), 0.625);
        progress.set_fraction(0.75);
        assert_eq!(progress.fraction(), 0.75);
    }
}
