//! A numbered list of events of which only the latest are kept, so that any number of readers can each catch up.

use std::collections::VecDeque;

use crate::AssetId;

/// So that readers of a small table don't fall behind within a frame.
const LEAST_KEPT: usize = 256;

#[derive(Clone, Debug, Default)]
pub(crate) struct Trail {
    latest: VecDeque<AssetId>,
    forgotten: u64,
}

impl Trail {
    /// Keeps as many events as the table has entries. A reader that falls further behind must look at the whole table,
    /// which then costs no more than the events that it missed.
    pub fn push(&mut self, id: AssetId, table_len: usize) {
        self.latest.push_back(id);
        while self.latest.len() > table_len.max(LEAST_KEPT) {
            self.latest.pop_front();
            self.forgotten += 1;
        }
    }

    /// How many events there have been.
    pub fn end(&self) -> u64 {
        self.forgotten + self.latest.len() as u64
    }

    /// The events after an earlier [`end`](Self::end), unless some of them are forgotten.
    pub fn since(&self, end: u64) -> Option<impl Iterator<Item = AssetId>> {
        if end < self.forgotten || end > self.end() {
            return None;
        }
        Some(self.latest.range((end - self.forgotten) as usize..).copied())
    }
}
