//! Who holds each draw slot, and since when.
//!
//! An entity draws one thing at most, its mesh or its icon, so its draw slot follows from its slot in the scene and
//! needs no allocator. Slot 0 is the grid's marker. Slots are reused with the scene's, which is why each is stamped
//! with the first snapshot that showed its present tenant: a token from an earlier frame names someone else.

/// The main thread's record of the draw slots, against which pick tokens are checked.
#[derive(Clone, Debug, Default)]
pub struct DrawSlots {
    generations: Vec<u32>,
    since: Vec<u64>,
}

/// The last entity that was bound to a draw slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tenant {
    /// The generation of its id.
    pub generation: u32,
    /// The sequence number of the first snapshot that had it.
    pub since: u64,
}

impl DrawSlots {
    /// The draw slot of the grid's marker.
    pub const GRID: u32 = 0;

    /// The draw slot of the entity in a slot of the scene.
    #[inline]
    pub const fn of_entity(entity_slot: u32) -> u32 {
        entity_slot + 1
    }

    /// The slot in the scene that a draw slot belongs to, unless it is the grid's.
    #[inline]
    pub const fn entity_slot(draw_slot: u32) -> Option<u32> {
        draw_slot.checked_sub(1)
    }

    /// The last tenant of a slot of the scene, if it ever had one.
    #[inline]
    pub fn tenant(&self, entity_slot: u32) -> Option<Tenant> {
        let index = entity_slot as usize;
        let since = *self.since.get(index).filter(|&&since| since != 0)?;
        Some(Tenant { generation: self.generations[index], since })
    }

    /// Records the new tenant of a slot of the scene.
    pub fn bind(&mut self, entity_slot: u32, tenant: Tenant) {
        let index = entity_slot as usize;
        if index >= self.since.len() {
            self.generations.resize(index + 1, 0);
            self.since.resize(index + 1, 0);
        }
        (self.generations[index], self.since[index]) = (tenant.generation, tenant.since);
    }
}
