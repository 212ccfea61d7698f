//! Handles to entities, and the epoch that says for how long they mean anything.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};

/// A handle to an entity, valid within one [`Epoch`]. Keep the entity's UUID to refer to it for longer.
///
/// Slots are dense and reused, so they index side tables; the generation tells a slot's tenants apart.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct EntityId {
    slot: u32,
    generation: u32,
}

impl EntityId {
    /// Makes a handle. Only an implementation of [`SceneRead`](crate::SceneRead) has reason to.
    #[inline]
    pub const fn new(slot: u32, generation: u32) -> Self {
        Self { slot, generation }
    }

    /// The slot that the entity occupies.
    #[inline]
    pub const fn slot(self) -> u32 {
        self.slot
    }

    /// The slot, ready to index an array.
    #[inline]
    pub const fn index(self) -> usize {
        self.slot as usize
    }

    /// Which tenant of the slot this is.
    #[inline]
    pub const fn generation(self) -> u32 {
        self.generation
    }
}

impl fmt::Debug for EntityId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}v{}", self.slot, self.generation)
    }
}

/// Names one instance of a scene. When it changes, everything cached by id or slot is void.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Epoch(u64);

impl Epoch {
    /// An epoch greater than every earlier one in this process, and never zero.
    pub fn next() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }

    /// The epoch as a plain number.
    pub const fn get(self) -> u64 {
        self.0
    }
}
