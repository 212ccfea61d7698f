//! Who lives in which slot: generations, the free list, and the index from UUID to slot.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use uuid::Uuid;

use super::put;
use crate::EntityId;

/// How many new entities wait to be indexed together. Each insertion into a large table misses the cache, and in a
/// tight loop the processor overlaps those misses.
const INDEXED_AT_ONCE: usize = 32;

#[derive(Clone, Default)]
pub(super) struct Identity {
    /// Odd while the slot is taken.
    generations: Vec<u32>,
    uuids: Vec<Uuid>,
    free: Vec<u32>,
    by_uuid: HashTable<Indexed>,
    unindexed: Vec<Indexed>,
    hasher: RandomState,
}

/// An entry of the index. The UUID is not stored twice, but its hash is kept: looking UUIDs up to grow the table
/// was a quarter of the time to build a million entities.
#[derive(Clone, Copy, Debug)]
struct Indexed {
    slot: u32,
    hash: u32,
}

/// The table takes its tags from the top bits of a hash, and its buckets from the bottom.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Identity {
    pub fn len(&self) -> usize {
        self.by_uuid.len() + self.unindexed.len()
    }

    pub fn slot_count(&self) -> u32 {
        self.generations.len() as u32
    }

    #[inline]
    pub fn at(&self, slot: u32) -> Option<EntityId> {
        let generation = *self.generations.get(slot as usize)?;
        (generation % 2 == 1).then_some(EntityId::new(slot, generation))
    }

    #[inline]
    pub fn uuid(&self, slot: u32) -> Uuid {
        self.uuids[slot as usize]
    }

    fn hash(&self, uuid: Uuid) -> u32 {
        self.hasher.hash_one(uuid.as_u128()) as u32
    }

    pub fn find(&self, uuid: Uuid) -> Option<EntityId> {
        let hash = self.hash(uuid);
        let is_it = |entry: &Indexed| entry.hash == hash && self.uuid(entry.slot).as_u128() == uuid.as_u128();
        let entry = self.by_uuid.find(widen(hash), is_it).or_else(|| self.unindexed.iter().find(|entry| is_it(entry)));
        self.at(entry?.slot)
    }

    /// Gives a slot to a UUID that has none: the one freed last, or else a new one at the end.
    pub fn allocate(&mut self, uuid: Uuid) -> EntityId {
        let id = self.occupy(uuid);
        self.queue(id.slot());
        id
    }

    /// The half of [`allocate`](Self::allocate) that chooses the slot.
    #[inline]
    pub fn occupy(&mut self, uuid: Uuid) -> EntityId {
        let slot = self.free.pop().unwrap_or(self.slot_count());
        let generation = self.generations.get(slot as usize).map_or(1, |free| free + 1);
        put(&mut self.generations, slot, generation);
        put(&mut self.uuids, slot, uuid);
        EntityId::new(slot, generation)
    }

    pub fn reserve(&mut self, more: usize) {
        self.by_uuid.reserve(more + self.unindexed.len(), |entry| widen(entry.hash));
    }

    /// The other half, after which `ids` are counted and can be found.
    pub fn index_all(&mut self, ids: &[EntityId]) {
        self.reserve(ids.len());
        ids.iter().for_each(|id| self.queue(id.slot()));
    }

    #[inline]
    fn queue(&mut self, slot: u32) {
        self.unindexed.push(Indexed { slot, hash: self.hash(self.uuid(slot)) });
        if self.unindexed.len() == INDEXED_AT_ONCE {
            self.index();
        }
    }

    fn index(&mut self) {
        for entry in self.unindexed.drain(..) {
            self.by_uuid.insert_unique(widen(entry.hash), entry, |entry| widen(entry.hash));
        }
    }

    /// Adds slots at the end, which are given out just when they would have been added otherwise.
    pub fn add_vacant(&mut self, slots: Range<u32>) {
        self.generations.resize(slots.end as usize, 0);
        self.uuids.resize(slots.end as usize, Uuid::nil());
        self.free.splice(0..0, slots.rev());
    }

    pub fn release(&mut self, ids: &[EntityId]) {
        self.index();
        for batch in ids.chunks(INDEXED_AT_ONCE) {
            // A removal waits for the one before it, so the entries are first fetched side by side.
            for id in batch {
                let hash = widen(self.hash(self.uuid(id.slot())));
                std::hint::black_box(self.by_uuid.iter_hash(hash).next().map(|entry| entry.slot));
            }
            batch.iter().for_each(|id| self.release_slot(id.slot()));
        }
    }

    fn release_slot(&mut self, slot: u32) {
        let hash = widen(self.hash(self.uuid(slot)));
        self.by_uuid.find_entry(hash, |entry| entry.slot == slot).expect("a living entity is indexed").remove();
        let generation = &mut self.generations[slot as usize];
        *generation = generation.wrapping_add(1);
        // A slot whose generation has wrapped is retired, so that no old id comes alive again.
        if *generation != 0 {
            self.free.push(slot);
        }
    }
}
