//! An ordered set of entities in which adding, removing and finding one take constant time.
//!
//! A bit for each slot says who is in, and a position for each slot says where in the list. Removal leaves a hole, and
//! the list is packed when it is half holes. Positions mean nothing without their bit, so emptying never visits them.

use std::num::NonZeroU64;

use fixedbitset::FixedBitSet;
use maquette_scene::{EntityId, Uuid};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Member {
    pub uuid: Uuid,
    pub id: EntityId,
    /// Rises along the list, so that a member that is put back finds its old place. Zero is left to mark a hole.
    pub rank: NonZeroU64,
}

#[derive(Debug, Default)]
pub(crate) struct Members {
    /// Never ends in a hole.
    list: Vec<Option<Member>>,
    len: usize,
    slots: FixedBitSet,
    positions: Vec<u32>,
}

impl Members {
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn slots(&self) -> &FixedBitSet {
        &self.slots
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Member> {
        self.list.iter().flatten()
    }

    /// The member in `slot`, which may be an earlier tenant than the scene's.
    #[inline]
    pub fn at(&self, slot: u32) -> Option<&Member> {
        let slot = slot as usize;
        self.slots.contains(slot).then(|| self.list[self.positions[slot] as usize].as_ref())?
    }

    #[inline]
    pub fn contains(&self, id: EntityId) -> bool {
        self.at(id.slot()).is_some_and(|member| member.id == id)
    }

    pub fn reserve(&mut self, additional: usize) {
        self.list.reserve(additional);
    }

    /// Appends `member`, whose slot must be free.
    #[inline]
    pub fn push(&mut self, member: Member) {
        let slot = member.id.index();
        if slot >= self.positions.len() {
            self.make_room(slot);
        }
        let taken = self.slots.put(slot);
        debug_assert!(!taken);
        self.positions[slot] = self.list.len() as u32;
        self.list.push(Some(member));
        self.len += 1;
    }

    #[cold]
    fn make_room(&mut self, slot: usize) {
        let room = (slot + 1).next_power_of_two();
        // Fresh zeroed memory costs nothing until it is touched; `resize` would write all of it.
        let mut positions = vec![0; room];
        positions[..self.positions.len()].copy_from_slice(&self.positions);
        self.positions = positions;
        self.slots.grow(room);
    }

    pub fn remove(&mut self, slot: u32) -> Option<Member> {
        let member = *self.at(slot)?;
        self.slots.remove(slot as usize);
        self.list[self.positions[slot as usize] as usize] = None;
        self.len -= 1;
        while self.list.last().is_some_and(Option::is_none) {
            self.list.pop();
        }
        if self.list.len() > 2 * self.len {
            self.pack();
        }
        Some(member)
    }

    /// Empties the set and hands over its list, holes and all.
    pub fn take(&mut self) -> Vec<Option<Member>> {
        let list = std::mem::take(&mut self.list);
        if list.len() > self.slots.as_slice().len() {
            self.slots.clear();
        } else {
            list.iter().flatten().for_each(|member| self.slots.remove(member.id.index()));
        }
        self.len = 0;
        list
    }

    /// Moves members that were put back to their old places.
    pub fn sort_by_rank(&mut self) {
        self.list.sort_by_key(|member| member.map(|member| member.rank));
        self.pack();
    }

    fn pack(&mut self) {
        self.list.retain(Option::is_some);
        for (position, member) in self.list.iter().flatten().enumerate() {
            self.positions[member.id.index()] = position as u32;
        }
    }
}
