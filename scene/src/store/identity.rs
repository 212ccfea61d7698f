//! Who lives in which slot: generations, the free list, and the index from UUID to slot.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use uuid::Uuid;

use crate::EntityId;

#[derive(Default)]
pub(super) struct Identity {
    /// Odd while the slot is taken.
    generations: Vec<u32>,
    uuids: Vec<Uuid>,
    free: Vec<u32>,
    /// Holds slots only, hashed by their entry in `uuids`, so that no UUID is stored twice.
    by_uuid: HashTable<u32>,
    hasher: RandomState,
}

impl Identity {
    pub fn len(&self) -> usize {
        self.by_uuid.len()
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

    pub fn find(&self, uuid: Uuid) -> Option<EntityId> {
        let slot = self.by_uuid.find(self.hasher.hash_one(uuid.as_u128()), |&slot| self.uuid(slot) == uuid)?;
        self.at(*slot)
    }

    pub fn reserve(&mut self, additional: usize) {
        let Self { by_uuid, uuids, hasher, .. } = self;
        by_uuid.reserve(additional, |&slot| hasher.hash_one(uuids[slot as usize].as_u128()));
    }

    /// Gives a slot to a UUID that has none: the one freed last, or else a new one at the end.
    pub fn allocate(&mut self, uuid: Uuid) -> EntityId {
        let Self { generations, uuids, free, by_uuid, hasher } = self;
        let slot = free.pop().unwrap_or_else(|| {
            generations.push(0);
            uuids.push(uuid);
            (uuids.len() - 1) as u32
        });
        let index = slot as usize;
        generations[index] += 1;
        uuids[index] = uuid;
        let hash = |&slot: &u32| hasher.hash_one(uuids[slot as usize].as_u128());
        by_uuid.insert_unique(hash(&slot), slot, hash);
        EntityId::new(slot, generations[index])
    }

    pub fn release(&mut self, slot: u32) {
        let hash = self.hasher.hash_one(self.uuid(slot).as_u128());
        self.by_uuid.find_entry(hash, |&found| found == slot).expect("a living entity is indexed").remove();
        let generation = &mut self.generations[slot as usize];
        *generation = generation.wrapping_add(1);
        // A slot whose generation has wrapped is retired, so that no old id comes alive again.
        if *generation != 0 {
            self.free.push(slot);
        }
    }
}
