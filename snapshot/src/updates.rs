//! Keeps a table on the render thread equal to one on the main thread, over a mailbox that drops frames.
//!
//! [`Pending`] remembers which indices changed since the last acknowledged snapshot, as masks over blocks of 64 and a
//! list of the blocks in use, so its cost follows what changed. Every snapshot carries the *current* values at those
//! indices as [`Updates`], which makes both a dropped and a repeated snapshot harmless.

use std::ops::Range;

const BLOCK: u32 = u64::BITS;

/// Past this share of a table, copying whole blocks beats listing the entries. Bevy's sparse buffers use the same figure.
const DENSE_PERCENT: usize = 15;

/// The new values of some ranges of a table.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Updates<T> {
    /// The length of the table. Entries that it gained are all in `ranges`.
    pub len: u32,
    /// Where the values go: ascending, not touching, and below `len`.
    pub ranges: Vec<Range<u32>>,
    /// The values of each range in turn.
    pub values: Vec<T>,
}

impl<T: Clone + Default> Updates<T> {
    /// The index of each of `values`.
    pub fn indices(&self) -> impl Iterator<Item = u32> + '_ {
        self.ranges.iter().cloned().flatten()
    }

    /// Brings a copy of the table up to date.
    pub fn apply(&self, table: &mut Vec<T>) {
        table.resize(self.len as usize, T::default());
        for (index, value) in self.indices().zip(&self.values) {
            table[index as usize] = value.clone();
        }
    }
}

/// The indices of a table that the render thread may not have seen yet.
#[derive(Debug, Default)]
pub struct Pending {
    blocks: Vec<Block>,
    in_use: Vec<u32>,
    len: u32,
}

#[derive(Clone, Copy, Debug, Default)]
struct Block {
    unsent: u64,
    unacknowledged: u64,
    /// The last snapshot that added to `unacknowledged`.
    sequence: u64,
}

impl Pending {
    /// Notes that an entry changed.
    #[inline]
    pub fn mark(&mut self, index: u32) {
        self.mark_block(index / BLOCK, 1 << (index % BLOCK));
    }

    /// Notes that every entry of a range changed.
    pub fn mark_range(&mut self, range: Range<u32>) {
        if range.is_empty() {
            return;
        }
        for block in range.start / BLOCK..range.end.div_ceil(BLOCK) {
            self.mark_block(block, mask_below(range.end, block) & !mask_below(range.start, block));
        }
    }

    #[inline]
    fn mark_block(&mut self, index: u32, mask: u64) {
        if index as usize >= self.blocks.len() {
            self.blocks.resize(index as usize + 1, Block::default());
        }
        let block = &mut self.blocks[index as usize];
        if block.unsent | block.unacknowledged == 0 {
            self.in_use.push(index);
        }
        block.unsent |= mask;
    }

    /// Whether something changed that no snapshot has carried yet.
    pub fn has_unsent(&self) -> bool {
        self.in_use.iter().any(|&index| self.blocks[index as usize].unsent != 0)
    }

    /// Writes what the snapshot `stamp` must carry of `table`.
    pub fn write<T: Clone>(&mut self, table: &[T], stamp: Stamp, updates: &mut Updates<T>) {
        self.write_ranges(table.len() as u32, stamp, updates);
        updates.values.clear();
        for range in &updates.ranges {
            updates.values.extend_from_slice(&table[range.start as usize..range.end as usize]);
        }
    }

    /// Like [`write`](Self::write) for a table that is not stored as such: returns how many values the caller must
    /// put in `updates.values`.
    pub fn write_ranges<T>(&mut self, len: u32, stamp: Stamp, updates: &mut Updates<T>) -> usize {
        self.mark_range(self.len..len);
        self.len = len;
        let changed = self.advance(stamp);
        let dense = len > BLOCK && changed * 100 > len as usize * DENSE_PERCENT;

        updates.len = len;
        updates.ranges.clear();
        for &index in &self.in_use {
            let wanted = if dense { u64::MAX } else { self.blocks[index as usize].unacknowledged };
            push_runs(wanted & mask_below(len, index), index * BLOCK, &mut updates.ranges);
        }
        updates.ranges.iter().map(ExactSizeIterator::len).sum()
    }

    /// Forgets what was acknowledged, counts what is unsent as sent, and returns how many entries are left.
    fn advance(&mut self, stamp: Stamp) -> usize {
        let mut changed = 0;
        self.in_use.retain(|&index| {
            let block = &mut self.blocks[index as usize];
            if block.sequence <= stamp.acknowledged {
                block.unacknowledged = 0;
            }
            if block.unsent != 0 {
                block.unacknowledged |= std::mem::take(&mut block.unsent);
                block.sequence = stamp.sequence;
            }
            changed += block.unacknowledged.count_ones() as usize;
            block.unacknowledged != 0
        });
        self.in_use.sort_unstable();
        changed
    }
}

/// Where a snapshot stands in the exchange with the render thread.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stamp {
    /// The snapshot's own number, counted from 1.
    pub sequence: u64,
    /// The last snapshot that the render thread is known to have applied, or 0.
    pub acknowledged: u64,
}

/// The entries of a block whose index is below `end`.
fn mask_below(end: u32, block: u32) -> u64 {
    !u64::MAX.unbounded_shl(end.saturating_sub(block * BLOCK))
}

fn push_runs(mut mask: u64, base: u32, ranges: &mut Vec<Range<u32>>) {
    while mask != 0 {
        let start = mask.trailing_zeros();
        let end = start + (mask >> start).trailing_ones();
        mask &= u64::MAX.unbounded_shl(end);
        match ranges.last_mut() {
            Some(last) if last.end == base + start => last.end = base + end,
            _ => ranges.push(base + start..base + end),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sent(pending: &mut Pending, len: usize, sequence: u64, acknowledged: u64) -> Vec<(u32, u32)> {
        let mut updates = Updates::default();
        pending.write(&vec![0; len], Stamp { sequence, acknowledged }, &mut updates);
        updates.ranges.iter().map(|range| (range.start, range.end)).collect()
    }

    #[test]
    fn a_change_is_repeated_until_it_is_acknowledged() {
        let mut pending = Pending::default();
        assert_eq!(sent(&mut pending, 1000, 1, 0), [(0, 1000)]);
        pending.mark(70);
        assert!(pending.has_unsent());
        assert_eq!(sent(&mut pending, 1000, 2, 1), [(70, 71)]);
        assert!(!pending.has_unsent());
        pending.mark(500);
        assert_eq!(sent(&mut pending, 1000, 3, 1), [(70, 71), (500, 501)]);
        assert_eq!(sent(&mut pending, 1000, 4, 2), [(500, 501)]);
        assert_eq!(sent(&mut pending, 1000, 5, 4), []);
    }

    #[test]
    fn many_scattered_changes_become_one_range() {
        let mut pending = Pending::default();
        sent(&mut pending, 1000, 1, 0);
        (0..1000).step_by(4).for_each(|index| pending.mark(index));
        assert_eq!(sent(&mut pending, 1000, 2, 1), [(0, 1000)]);
    }

    #[test]
    fn a_mirror_follows_through_drops_late_acknowledgements_and_resizes() {
        for seed in 0..30 {
            let mut random = fastrand::Rng::with_seed(seed);
            let (mut table, mut mirror) = (Vec::new(), Vec::new());
            let (mut pending, mut updates) = (Pending::default(), Updates::default());
            let (mut applied, mut acknowledged) = (0, 0);
            for sequence in 1..200 {
                if table.is_empty() || random.u8(..10) == 0 {
                    table.resize(random.usize(1..600), random.u32(..));
                }
                for _ in 0..random.usize(..6).pow(3) {
                    let index = random.usize(..table.len());
                    table[index] = random.u32(..);
                    pending.mark(index as u32);
                }
                pending.write(&table, Stamp { sequence, acknowledged }, &mut updates);
                if random.bool() {
                    acknowledged = applied;
                }
                if random.u8(..3) == 0 {
                    updates.apply(&mut mirror);
                    applied = sequence;
                    assert_eq!(mirror, table, "seed {seed}, snapshot {sequence}");
                }
            }
        }
    }
}
