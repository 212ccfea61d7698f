//! Tells the snapshots that change the scene's tables from those that only repeat the last change.
//!
//! An update is repeated until the main thread has seen it acknowledged, so the frames just after an edit carry it
//! again. Applying it twice is harmless, but drawing every view twice is not.

use maquette_snapshot::{Batch, Instance, Light, Posed, Snapshot, Updates};

use crate::picture::Redraw;

/// A longer update is not worth copying, and counts as a change each time. An edit by hand is far shorter.
const MOST_KEPT: usize = 1024;

/// The updates of the last snapshot.
#[derive(Default)]
pub(crate) struct LastUpdates {
    instances: Updates<Instance>,
    batches: Updates<Batch>,
    lights: Updates<Light>,
    poses: Updates<Posed>,
    highlights: Updates<u32>,
}

impl LastUpdates {
    /// Takes in the next snapshot, and says how much of every view its tables have put out of date.
    pub fn follow(&mut self, snapshot: &Snapshot) -> Redraw {
        let mut is_scene_changed = follow(&mut self.instances, &snapshot.instances);
        is_scene_changed |= follow(&mut self.batches, &snapshot.batches);
        is_scene_changed |= follow(&mut self.lights, &snapshot.lights);
        is_scene_changed |= follow(&mut self.poses, &snapshot.poses);
        let are_highlights_changed = follow(&mut self.highlights, &snapshot.highlights);
        if is_scene_changed {
            Redraw::Everything
        } else if are_highlights_changed {
            Redraw::Feedback
        } else {
            Redraw::Nothing
        }
    }
}

/// Remembers `next`, and says whether it may change a table that has had `last`.
fn follow<T: Clone + PartialEq>(last: &mut Updates<T>, next: &Updates<T>) -> bool {
    let is_change = if next.ranges.is_empty() { next.len != last.len } else { next != last };
    last.len = next.len;
    last.ranges.clear();
    last.values.clear();
    if next.values.len() <= MOST_KEPT {
        last.ranges.extend_from_slice(&next.ranges);
        last.values.extend_from_slice(&next.values);
    }
    is_change
}

#[cfg(test)]
mod tests {
    use maquette_snapshot::{Pending, Stamp};

    use super::*;

    #[test]
    fn no_change_is_missed_through_drops_and_late_acknowledgements() {
        for seed in 0..30 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut table = vec![0_u8; 1];
            let mut mirror = Vec::new();
            let mut pending = Pending::default();
            let mut last = Updates::default();
            let mut applied = 0;
            let mut stamp = Stamp::default();
            for sequence in 1..300 {
                if random.u8(..10) == 0 {
                    table.resize(random.usize(1..2 * MOST_KEPT), 0);
                }
                if random.bool() {
                    // Few places and few values, so that an update often comes back to an earlier one.
                    let index = random.usize(..table.len().min(3));
                    table[index] = random.u8(..2);
                    pending.mark(index as u32);
                }
                stamp.sequence = sequence;
                if random.bool() {
                    stamp.acknowledged = applied;
                }
                let mut updates = Updates::default();
                pending.write(&table, stamp, &mut updates);
                if random.bool() {
                    let is_change = follow(&mut last, &updates);
                    assert!(is_change || mirror == table, "seed {seed}, snapshot {sequence}");
                    updates.apply(&mut mirror);
                    applied = sequence;
                }
            }
        }
    }
}
