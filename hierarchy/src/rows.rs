//! The visible rows, as a list cut into chunks.
//!
//! Each chunk knows the index of its first row, so row k is a binary search away, and each slot knows its chunk, so an
//! entity's row is a short scan away. An edit shifts rows within one chunk and bumps one number for each later chunk.
//! A subtree is a row and the deeper ones after it; each chunk's least depth lets a search for its end skip whole chunks.

use std::borrow::Cow;
use std::ops::Range;

use maquette_scene::EntityId;

/// Rows in a freshly cut chunk: about the square root of a million, which balances the two costs of an edit. Tests use
/// tiny chunks to reach their edges.
const CHUNK: usize = if cfg!(test) { 8 } else { 512 };
const NO_CHUNK: u32 = u32::MAX;

/// One line of the tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Row {
    /// Whom it shows.
    pub entity: EntityId,
    /// How many ancestors that has.
    pub depth: u32,
    /// False if the row fails the filter, and is only there to lead to one that passes.
    pub matches: bool,
}

#[derive(Debug)]
struct Chunk {
    /// Names the chunk wherever it moves in the list.
    key: u32,
    least_depth: u32,
    /// Never empty.
    rows: Vec<Row>,
}

#[derive(Debug, Default)]
pub(crate) struct Rows {
    chunks: Vec<Chunk>,
    /// The index of each chunk's first row.
    starts: Vec<u32>,
    len: usize,
    key_of_slot: Vec<u32>,
    chunk_of_key: Vec<u32>,
    free_keys: Vec<u32>,
    /// How many rows have ever been put in.
    pub written: u64,
}

impl Rows {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn get(&self, index: usize) -> Option<Row> {
        self.from(index).next()
    }

    /// The rows from `index` on.
    pub fn from(&self, index: usize) -> impl Iterator<Item = Row> {
        let (chunk, offset) = self.locate(index.min(self.len));
        let first = self.chunks.get(chunk).map_or(&[][..], |chunk| &chunk.rows[offset..]);
        let rest = self.chunks.get(chunk + 1..).unwrap_or_default();
        first.iter().chain(rest.iter().flat_map(|chunk| &chunk.rows)).copied()
    }

    pub fn has_slot(&self, slot: u32) -> bool {
        self.key_of_slot.get(slot as usize).is_some_and(|&key| key != NO_CHUNK)
    }

    /// The index of the row of whoever was in `slot` when it was put in.
    pub fn index_of_slot(&self, slot: u32) -> Option<usize> {
        let key = *self.key_of_slot.get(slot as usize)?;
        let chunk = *self.chunk_of_key.get(key as usize)? as usize;
        let offset = self.chunks[chunk].rows.iter().position(|row| row.entity.slot() == slot)?;
        Some(self.starts[chunk] as usize + offset)
    }

    /// The first row from `index` on that is no deeper than `depth`, or the end of the list.
    pub fn next_within_depth(&self, index: usize, depth: u32) -> usize {
        let (first, offset) = self.locate(index);
        let mut candidates = self.chunks.iter().enumerate().skip(first).filter(|(_, chunk)| chunk.least_depth <= depth);
        let found = candidates.find_map(|(at, chunk)| {
            let skipped = if at == first { offset } else { 0 };
            let position = chunk.rows[skipped..].iter().position(|row| row.depth <= depth)?;
            Some(self.starts[at] as usize + skipped + position)
        });
        found.unwrap_or(self.len)
    }

    /// One past the last row below the one at `index`.
    pub fn subtree_end(&self, index: usize) -> usize {
        self.get(index).map_or(self.len, |row| self.next_within_depth(index + 1, row.depth))
    }

    /// Whether rows follow below the one at `index`.
    pub fn has_children(&self, index: usize) -> bool {
        let mut rows = self.from(index);
        rows.next().zip(rows.next()).is_some_and(|(row, next)| next.depth > row.depth)
    }

    /// Replaces the rows in `range` with `new`.
    pub fn splice(&mut self, range: Range<usize>, new: &[Row]) {
        for index in self.locate(range.start).0..self.chunks.len() {
            let start = self.starts[index] as usize;
            if start >= range.end {
                break;
            }
            let rows = self.chunks[index].rows.iter().take(range.end - start).skip(range.start.saturating_sub(start));
            rows.for_each(|row| self.key_of_slot[row.entity.index()] = NO_CHUNK);
        }
        if let Some(highest) = new.iter().map(|row| row.entity.index()).max() {
            self.key_of_slot.resize(self.key_of_slot.len().max(highest + 1), NO_CHUNK);
        }
        if !self.splice_within_chunk(range.clone(), new) {
            self.recut(range.clone(), new);
        }
        self.len = self.len - range.len() + new.len();
        self.written += new.len() as u64;
    }

    /// False if the range crosses chunks, or would leave its chunk too large or too small.
    fn splice_within_chunk(&mut self, range: Range<usize>, new: &[Row]) -> bool {
        let (index, offset) = self.locate(range.start);
        let Some(chunk) = self.chunks.get_mut(index) else { return false };
        if offset + range.len() > chunk.rows.len()
            || !(CHUNK / 4..=CHUNK * 2).contains(&(chunk.rows.len() - range.len() + new.len()))
        {
            return false;
        }
        chunk.rows.splice(offset..offset + range.len(), new.iter().copied());
        chunk.least_depth = least_depth(&chunk.rows);
        new.iter().for_each(|row| self.key_of_slot[row.entity.index()] = chunk.key);
        let growth = (new.len() as u32).wrapping_sub(range.len() as u32);
        self.starts[index + 1..].iter_mut().for_each(|start| *start = start.wrapping_add(growth));
        true
    }

    /// Cuts new chunks from `new`, what is left of the chunks that `range` touches, and the next one, which absorbs
    /// any small remainder.
    fn recut(&mut self, range: Range<usize>, new: &[Row]) {
        let (first, offset) = self.locate(range.start);
        let end = (self.locate(range.end).0 + 2).min(self.chunks.len());
        let end_row = self.starts.get(end).map_or(self.len, |&start| start as usize);
        let rows: Cow<'_, [Row]> = if offset == 0 && end_row == range.end {
            new.into()
        } else {
            let mut rows = Vec::from_iter(self.from(range.start - offset).take(offset));
            rows.extend_from_slice(new);
            rows.extend(self.from(range.end).take(end_row - range.end));
            rows.into()
        };

        self.free_keys.extend(self.chunks[first..end].iter().map(|chunk| chunk.key));
        let even_size = rows.len().div_ceil(rows.len().div_ceil(CHUNK).max(1)).max(1);
        let chunks: Vec<Chunk> = rows.chunks(even_size).map(|rows| self.new_chunk(rows)).collect();
        self.chunks.splice(first..end, chunks);

        self.starts.truncate(first);
        let mut start = range.start - offset;
        for (index, chunk) in self.chunks.iter().enumerate().skip(first) {
            self.chunk_of_key[chunk.key as usize] = index as u32;
            self.starts.push(start as u32);
            start += chunk.rows.len();
        }
    }

    fn new_chunk(&mut self, rows: &[Row]) -> Chunk {
        let key = self.free_keys.pop().unwrap_or_else(|| {
            self.chunk_of_key.push(0);
            self.chunk_of_key.len() as u32 - 1
        });
        rows.iter().for_each(|row| self.key_of_slot[row.entity.index()] = key);
        Chunk { key, least_depth: least_depth(rows), rows: rows.to_vec() }
    }

    /// The chunk and offset of `index`. The end of the list is the end of the last chunk.
    fn locate(&self, index: usize) -> (usize, usize) {
        let chunk = self.starts.partition_point(|&start| start as usize <= index).saturating_sub(1);
        (chunk, index - self.starts.get(chunk).map_or(0, |&start| start as usize))
    }
}

fn least_depth(rows: &[Row]) -> u32 {
    rows.iter().map(|row| row.depth).min().unwrap_or(0)
}
