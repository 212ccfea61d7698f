//! How a thread that loads or saves tells how far it is, and learns that it should stop.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

/// Shared between a long job and whoever watches it.
#[derive(Debug, Default)]
pub struct Progress {
    fraction_bits: AtomicU32,
    cancelled: AtomicBool,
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

    /// Says how much is done.
    pub fn set_fraction(&self, fraction: f32) {
        self.fraction_bits.store(fraction.clamp(0.0, 1.0).to_bits(), Relaxed);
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
