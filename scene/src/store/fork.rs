//! Copies of a whole scene that keep every slot, and cost nothing for each entity until they are written to.
//!
//! A *fork* also remembers where it has strayed from its original. So whatever follows the journal can go over to the
//! fork and back again, and hear only of those slots.

use super::{Scene, put};
use crate::{Change, Changes, Epoch, Flags, Transform};

/// All that has changed in a fork.
pub(super) struct Strayed {
    /// The epoch of the original.
    from: Epoch,
    by_slot: Vec<Change>,
    slots: Vec<u32>,
}

impl Strayed {
    pub fn note(&mut self, changes: &Changes) {
        for &(slot, change) in changes.entries() {
            if self.by_slot.len() <= slot as usize {
                self.by_slot.resize(slot as usize + 1, Change::empty());
            }
            let noted = &mut self.by_slot[slot as usize];
            if noted.is_empty() {
                self.slots.push(slot);
            }
            *noted |= change;
        }
    }
}

impl Scene {
    /// A copy with the same ids and epoch and no actors, for another thread to read. It costs only the table of assets.
    ///
    /// While both exist, the first write to either one's names, links, transforms or components copies all of those.
    /// So drop it soon.
    pub fn share(&mut self) -> Self {
        self.propagate();
        Self {
            epoch: self.epoch,
            continued: None,
            strayed: None,
            hierarchy_version: self.hierarchy_version,
            identity: self.identity.share(),
            forest: self.forest.share(),
            names: self.names.share(),
            placements: self.placements.share(),
            components: self.components.share(),
            instances: self.instances.share(),
            actors: Default::default(),
            journal: self.journal.share(),
            registry: self.registry.clone(),
            assets: self.assets.clone(),
            grid: self.grid,
            prefab_name: self.prefab_name.clone(),
            foreign: self.foreign.clone(),
            environment: self.environment.clone(),
            conflicts: self.conflicts.clone(),
        }
    }

    /// A [shared](Self::share) copy to play, with no conflicts. Its new epoch [continues](crate::SceneRead::continues)
    /// this scene's.
    pub fn fork(&mut self) -> Self {
        let mut fork = self.share();
        fork.conflicts.clear();
        fork.raise_epoch();
        fork.continued = Some(self.epoch);
        fork.strayed = Some(Strayed { from: self.epoch, by_slot: Vec::new(), slots: Vec::new() });
        fork
    }

    /// The slots in which a [fork](Self::fork) may differ from its original, as of the last drained journal.
    #[doc(hidden)]
    pub fn strayed_slots(&self) -> impl Iterator<Item = (u32, Change)> {
        self.strayed.iter().flat_map(|strayed| strayed.slots.iter().map(|&slot| (slot, strayed.by_slot[slot as usize])))
    }

    /// Copies now whatever is [shared](Self::share), so that no later write to either scene has to. It suits another
    /// thread.
    #[doc(hidden)]
    pub fn unshare(&mut self) {
        self.placements.unshare();
        self.journal.unshare();
        self.identity.unshare();
        self.forest.unshare();
        self.names.unshare();
        self.components.unshare();
        self.instances.unshare();
    }

    /// Starts a new epoch that [continues](crate::SceneRead::continues) that of a [fork](Self::fork) of this scene, and
    /// journals each slot in which the two may differ. No entity changes. With any other scene it only raises the epoch.
    #[doc(hidden)]
    pub fn take_over_from(&mut self, fork: &mut Self) {
        fork.take_changes();
        let strayed = fork.strayed.take().filter(|strayed| strayed.from == self.epoch);
        self.raise_epoch();
        let Some(Strayed { by_slot, slots, .. }) = strayed else { return };
        self.continued = Some(fork.epoch);

        // Followers have tables by slot, which never shrink.
        self.add_vacant_slots(fork.identity.slot_count());
        for slot in slots {
            let strayed = by_slot[slot as usize];
            let change = match self.identity.at(slot) {
                None => Change::DESTROYED,
                Some(_) if strayed.contains(Change::DESTROYED) => {
                    Change::DESTROYED | Change::CREATED | Change::WORLD | Change::COMPONENTS
                }
                Some(_) => strayed,
            };
            self.journal.record(slot, change);
        }
    }

    fn add_vacant_slots(&mut self, slot_count: u32) {
        let added = self.identity.slot_count()..slot_count;
        if added.is_empty() {
            return;
        }
        self.identity.add_vacant(added.clone());
        for slot in added {
            put(&mut self.names, slot, Default::default());
            self.placements.reset(slot, Transform::IDENTITY, Flags::DEFAULT);
            self.forest.reset(slot);
            self.journal.record(slot, Change::DESTROYED);
        }
    }
}
