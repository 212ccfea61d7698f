//! Records each written slot once, at the write.

use crate::{Change, Changes};

#[derive(Default)]
pub(super) struct Journal {
    by_slot: Vec<Change>,
    touched: Vec<u32>,
}

impl Journal {
    #[inline]
    pub fn record(&mut self, slot: u32, change: Change) {
        if slot as usize == self.by_slot.len() {
            self.by_slot.push(Change::empty());
        }
        let recorded = &mut self.by_slot[slot as usize];
        if recorded.is_empty() {
            self.touched.push(slot);
        }
        *recorded |= change;
    }

    pub fn peek(&self) -> Changes {
        self.touched.iter().map(|&slot| (slot, self.by_slot[slot as usize])).collect()
    }

    pub fn drain(&mut self) -> Changes {
        self.touched.drain(..).map(|slot| (slot, std::mem::take(&mut self.by_slot[slot as usize]))).collect()
    }
}
