//! Keeps the poses of deformed entities in a table without gaps.

use std::sync::Arc;

use foldhash::HashMap;
use maquette_scene::EntityId;
use maquette_snapshot::{DrawSlots, Pending, Pose, Posed, Stamp, Updates};

#[derive(Debug, Default)]
pub(crate) struct Poses {
    table: Vec<Posed>,
    owners: Vec<EntityId>,
    /// By the scene's slot.
    places: HashMap<u32, usize>,
    pending: Pending,
}

impl Poses {
    pub fn set(&mut self, id: EntityId, pose: Pose) {
        let place = *self.places.entry(id.slot()).or_insert_with(|| {
            self.table.push(Posed::default());
            self.owners.push(id);
            self.table.len() - 1
        });
        self.table[place] = Posed { slot: DrawSlots::of_entity(id.slot()), pose: Arc::new(pose) };
        self.owners[place] = id;
        self.pending.mark(place as u32);
    }

    /// Forgets the pose in one of the scene's slots, unless it belongs to `kept`.
    pub fn vacate(&mut self, slot: u32, kept: Option<EntityId>) {
        let Some(&place) = self.places.get(&slot).filter(|&&place| Some(self.owners[place]) != kept) else { return };
        self.places.remove(&slot);
        self.table.swap_remove(place);
        self.owners.swap_remove(place);
        if let Some(moved) = self.owners.get(place) {
            self.places.insert(moved.slot(), place);
            self.pending.mark(place as u32);
        }
    }

    /// Makes the next write carry all of them.
    pub fn resend(&mut self) {
        self.pending = Pending::default();
    }

    pub fn write(&mut self, stamp: Stamp, updates: &mut Updates<Posed>) {
        self.pending.write(&self.table, stamp, updates);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pose_goes_with_its_entity_and_not_with_its_slot() {
        let (first, second, successor) = (EntityId::new(0, 1), EntityId::new(1, 1), EntityId::new(0, 2));
        let (mut poses, mut updates, mut mirror) = (Poses::default(), Updates::default(), Vec::new());
        let mut sequence = 0;
        let mut sent = |poses: &mut Poses| {
            sequence += 1;
            poses.write(Stamp { sequence, acknowledged: sequence - 1 }, &mut updates);
            updates.apply(&mut mirror);
            Vec::from_iter(mirror.iter().map(|posed| (DrawSlots::entity_slot(posed.slot), posed.pose.weights[0])))
        };
        poses.set(first, Pose::new(Vec::new(), vec![0.25], Default::default()));
        poses.set(second, Pose::new(Vec::new(), vec![0.5], Default::default()));
        poses.vacate(0, Some(first));
        assert_eq!(sent(&mut poses), [(Some(0), 0.25), (Some(1), 0.5)]);
        poses.vacate(0, Some(successor));
        assert_eq!(sent(&mut poses), [(Some(1), 0.5)]);
    }
}
