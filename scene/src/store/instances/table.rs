//! The instances of a scene, by the slot of each one's root.
//!
//! They lie side by side in the order in which they came, so a pass over all of them reads memory straight through.
//! In a hash map, the misses of the cache were half the cost of following a prefab.

use super::Instance;
use crate::store::forest::NONE;

#[derive(Clone, Default)]
pub(super) struct InstanceTable {
    list: Vec<Instance>,
    /// For each slot up to the last root: its place in `list`, or `NONE`.
    places: Vec<u32>,
}

impl InstanceTable {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    #[inline]
    fn place(&self, slot: u32) -> Option<usize> {
        self.places.get(slot as usize).filter(|&&place| place != NONE).map(|&place| place as usize)
    }

    #[inline]
    pub fn get(&self, slot: u32) -> Option<&Instance> {
        self.place(slot).map(|place| &self.list[place])
    }

    pub fn get_mut(&mut self, slot: u32) -> Option<&mut Instance> {
        self.place(slot).map(|place| &mut self.list[place])
    }

    pub fn all(&self) -> &[Instance] {
        &self.list
    }

    /// The caller leaves each one's root as it is.
    pub fn all_mut(&mut self) -> &mut [Instance] {
        &mut self.list
    }

    /// Adds an instance, in place of any with the same root.
    pub fn insert(&mut self, instance: Instance) {
        let slot = instance.root.slot();
        if let Some(present) = self.get_mut(slot) {
            *present = instance;
            return;
        }
        if self.places.len() <= slot as usize {
            self.places.resize(slot as usize + 1, NONE);
        }
        self.places[slot as usize] = self.list.len() as u32;
        self.list.push(instance);
    }

    pub fn remove(&mut self, slot: u32) -> Option<Instance> {
        let place = self.place(slot)?;
        self.places[slot as usize] = NONE;
        let removed = self.list.swap_remove(place);
        if let Some(moved) = self.list.get(place) {
            self.places[moved.root.index()] = place as u32;
        }
        Some(removed)
    }
}
