//! Hides and locks entities for one user, without touching the scene.

use maquette_scene::{EntityId, Flags};

/// What a user has done to one entity for themselves, on top of its flags. It does not reach the entity's descendants.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mask {
    /// It is not drawn, and its lights are out.
    pub is_hidden: bool,
    /// Clicks pass through it.
    pub is_locked: bool,
}

impl Mask {
    /// A mask with these fields.
    pub const fn new(is_hidden: bool, is_locked: bool) -> Self {
        Self { is_hidden, is_locked }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Masks {
    /// It ends at the last slot that has ever had one.
    by_slot: Vec<Mask>,
    are_lifted: bool,
    /// The slots that must be described afresh.
    changed: Vec<u32>,
}

impl Masks {
    #[inline]
    fn of(&self, slot: u32) -> Mask {
        self.by_slot.get(slot as usize).copied().unwrap_or_default()
    }

    #[inline]
    pub fn set(&mut self, slot: u32, mask: Mask) {
        if self.of(slot) == mask {
            return;
        }
        if self.by_slot.len() <= slot as usize {
            self.by_slot.resize(slot as usize + 1, Mask::default());
        }
        self.by_slot[slot as usize] = mask;
        self.changed.push(slot);
    }

    pub fn set_lifted(&mut self, are_lifted: bool) {
        if std::mem::replace(&mut self.are_lifted, are_lifted) != are_lifted {
            let masked = (0..).zip(&self.by_slot).filter(|(_, mask)| **mask != Mask::default());
            self.changed.extend(masked.map(|(slot, _)| slot));
        }
    }

    pub fn take_changed(&mut self) -> Vec<u32> {
        std::mem::take(&mut self.changed)
    }

    /// What an entity's inherited flags amount to under its mask.
    #[inline]
    pub fn over(&self, id: EntityId, flags: Flags) -> Flags {
        let mask = if self.are_lifted { Mask::default() } else { self.of(id.slot()) };
        flags.with_active(flags.active && !mask.is_hidden).with_locked(flags.locked || mask.is_locked)
    }
}
