//! Records each written slot once, at the write.

use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use crate::{Change, Changes};

/// Draining fewer slots than this takes less time than waking another thread.
const SHARED_DRAIN: usize = 1 << 16;

#[derive(Default)]
pub(super) struct Journal {
    /// Atomic so that threads can record side by side, each in slots of its own.
    by_slot: Vec<AtomicU8>,
    touched: Vec<u32>,
    kinds: Change,
}

impl Clone for Journal {
    fn clone(&self) -> Self {
        let by_slot = self.by_slot.iter().map(|change| AtomicU8::new(change.load(Relaxed))).collect();
        Self { by_slot, touched: self.touched.clone(), kinds: self.kinds }
    }
}

impl Journal {
    pub fn is_empty(&self) -> bool {
        self.touched.is_empty()
    }

    #[inline]
    pub fn record(&mut self, slot: u32, change: Change) {
        if slot as usize == self.by_slot.len() {
            self.by_slot.push(AtomicU8::new(0));
        }
        if self.mark(slot, change) {
            self.touched.push(slot);
        }
        self.kinds |= change;
    }

    /// The half of [`record`](Self::record) that any thread can do. True if the slot must be [listed](Self::list).
    #[inline]
    pub fn mark(&self, slot: u32, change: Change) -> bool {
        let recorded = &self.by_slot[slot as usize];
        let before = recorded.load(Relaxed);
        recorded.store(before | change.bits(), Relaxed);
        before == 0
    }

    /// The other half, for slots that were marked with `change`.
    pub fn list(&mut self, slots: &[u32], change: Change) {
        self.touched.extend_from_slice(slots);
        self.kinds |= change;
    }

    pub fn peek(&self) -> Changes {
        Changes::new(self.touched.iter().map(|&slot| self.entry(slot)).collect(), self.kinds)
    }

    pub fn drain(&mut self) -> Changes {
        let take = |&slot: &u32| {
            let entry = self.entry(slot);
            self.by_slot[slot as usize].store(0, Relaxed);
            entry
        };
        let entries = if self.touched.len() > SHARED_DRAIN {
            self.touched.par_iter().with_min_len(SHARED_DRAIN / 2).map(take).collect()
        } else {
            self.touched.iter().map(take).collect()
        };
        self.touched.clear();
        Changes::new(entries, std::mem::take(&mut self.kinds))
    }

    #[inline]
    fn entry(&self, slot: u32) -> (u32, Change) {
        (slot, Change::from_bits_retain(self.by_slot[slot as usize].load(Relaxed)))
    }
}
