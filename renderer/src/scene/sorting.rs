//! Orders blended instances from back to front.
//!
//! This is the one thing that the CPU does for each instance in a frame, and only for the blended ones: their order
//! interleaves materials, and with no descriptor indexing each change of material is a draw call. The centre of every
//! instance is noted as it arrives, since editing a material can make any of them blended.

use std::ops::Range;

use glam::{Vec3, Vec4};
use maquette_snapshot::{Instance, Updates};
use maquette_viewport::Camera;
use rayon::prelude::*;

use super::Draws;

/// Fewer instances than this take less time than waking other threads does.
const PARALLEL_RUN: usize = 1 << 16;

#[derive(Default)]
pub(crate) struct Sorting {
    /// The batch and world centre of each draw slot.
    slots: Vec<(u32, Vec3)>,
    /// Whether each batch has a blended part.
    is_blended: Vec<bool>,
    blended: Vec<u32>,
}

/// Blended instances, farthest first.
pub(crate) struct Sorted {
    pub slots: Vec<u32>,
    /// Stretches of `slots` that share a batch, with its index.
    pub runs: Vec<(u32, Range<u32>)>,
}

impl Sorting {
    pub fn apply(&mut self, updates: &Updates<Instance>, draws: &Draws, blending_changed: bool) {
        let mut is_stale = (updates.len as usize) < self.slots.len();
        if blending_changed {
            let has_blend = |batch| !draws.blended_parts(batch).is_empty();
            let mut is_blended: Vec<_> = (0..draws.batches.len() as u32).map(has_blend).collect();
            is_blended.truncate(is_blended.iter().rposition(|&blended| blended).map_or(0, |last| last + 1));
            is_stale |= std::mem::replace(&mut self.is_blended, is_blended) != self.is_blended;
        }
        let is_blended = |batch: u32| self.is_blended.get(batch as usize) == Some(&true);
        self.slots.resize(updates.len as usize, (Instance::BATCH_MASK, Vec3::ZERO));
        let batches = draws.batches.values();
        // Says whether the instance has become blended, or has ceased to be.
        let note = |(slot, instance): (&mut (u32, Vec3), &Instance)| {
            let batch = instance.binding & Instance::BATCH_MASK;
            let center = batches.get(batch as usize).map_or(Vec3::ZERO, |batch| batch.center.into());
            let row = |first: usize| Vec4::from_slice(&instance.world_from_local[first..]).dot(center.extend(1.0));
            let (old_batch, _) = std::mem::replace(slot, (batch, Vec3::new(row(0), row(4), row(8))));
            old_batch != batch && is_blended(old_batch) != is_blended(batch)
        };
        let note_run = |(slots, values): (&mut [(u32, Vec3)], &[Instance])| {
            slots.iter_mut().zip(values).map(note).filter(|&has_changed| has_changed).count()
        };
        let mut rest = updates.values.as_slice();
        for range in &updates.ranges {
            let slots = &mut self.slots[range.start as usize..range.end as usize];
            let values = rest.split_off(..slots.len()).expect("each range has its values");
            let changes: usize = match slots.len() > PARALLEL_RUN {
                true => slots.par_chunks_mut(PARALLEL_RUN).zip(values.par_chunks(PARALLEL_RUN)).map(note_run).sum(),
                false => note_run((slots, values)),
            };
            is_stale |= changes > 0;
        }
        if is_stale {
            self.blended.clear();
            if !self.is_blended.is_empty() {
                self.blended.extend((0..updates.len).filter(|&slot| is_blended(self.slots[slot as usize].0)));
            }
        }
    }

    pub fn sort(&self, camera: &Camera) -> Sorted {
        let keyed = self.blended.iter().map(|&slot| (camera.depth(self.slots[slot as usize].1), slot));
        let mut keyed: Vec<_> = keyed.collect();
        keyed.sort_by(|a, b| b.0.total_cmp(&a.0));
        let slots: Vec<_> = keyed.into_iter().map(|(_, slot)| slot).collect();

        let batch_of = |slot: u32| self.slots[slot as usize].0;
        let mut end = 0;
        let runs = slots.chunk_by(|&a, &b| batch_of(a) == batch_of(b)).map(|run| {
            end += run.len() as u32;
            (batch_of(run[0]), end - run.len() as u32..end)
        });
        Sorted { runs: runs.collect(), slots }
    }
}

#[cfg(test)]
mod tests {
    use glam::Affine3A;

    use super::*;

    #[test]
    fn blended_instances_are_found_and_ordered_in_an_update_of_any_length() {
        for len in [10, 2 * PARALLEL_RUN as u32 + 10] {
            let mut sorting = Sorting { is_blended: vec![false, true], ..Sorting::default() };
            let ahead = |slot: u32| Affine3A::from_translation(Camera::default().forward() * slot as f32);
            let values = (0..len).map(|slot| Instance::new(&ahead(slot), (slot == 3 || slot == len - 1).into()));
            let updates = Updates { len, ranges: vec![0..2, 2..len], values: values.collect() };
            sorting.apply(&updates, &Draws::new(), false);
            assert_eq!(sorting.sort(&Camera::default()).slots, [len - 1, 3]);
        }
    }
}
