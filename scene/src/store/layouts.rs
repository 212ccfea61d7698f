//! Which component types each slot has.
//!
//! legion takes two hash lookups and a downcast to say that a component is absent, and most questions are about absent
//! ones. Entities have few distinct sets of types, so here each slot has the number of its set.

use std::any::TypeId;

use foldhash::HashMap;
use smallvec::SmallVec;

/// A component type, and its index in the registry.
pub(super) type Kind = (usize, TypeId);
/// Sorted.
type Kinds = SmallVec<[Kind; 4]>;

/// Stands for a set of component types.
#[derive(Clone, Copy, Default)]
pub(super) struct Layout(u32);

#[derive(Clone)]
pub(super) struct Layouts {
    of_slot: Vec<Layout>,
    /// The first is empty.
    sets: Vec<Kinds>,
    by_set: HashMap<Kinds, Layout>,
}

impl Default for Layouts {
    fn default() -> Self {
        let by_set = [(Kinds::new(), Layout::default())].into_iter().collect();
        Self { of_slot: Vec::new(), sets: vec![Kinds::new()], by_set }
    }
}

impl Layouts {
    #[inline]
    pub fn kinds(&self, slot: u32) -> &[Kind] {
        self.of_slot.get(slot as usize).map_or(&[], |layout| &self.sets[layout.0 as usize])
    }

    #[inline]
    pub fn has<T: 'static>(&self, slot: u32) -> bool {
        self.kinds(slot).iter().any(|&(_, type_id)| type_id == TypeId::of::<T>())
    }

    /// The layout of `slot` with one more type.
    pub fn with(&mut self, slot: u32, kind: Kind) -> Layout {
        let mut kinds = Kinds::from_slice(self.kinds(slot));
        kinds.insert(kinds.partition_point(|&present| present < kind), kind);
        self.intern(kinds)
    }

    /// The layout of `slot` less one type.
    pub fn without<T: 'static>(&mut self, slot: u32) -> Layout {
        self.intern(self.kinds(slot).iter().copied().filter(|&(_, type_id)| type_id != TypeId::of::<T>()).collect())
    }

    #[inline]
    pub fn set(&mut self, slot: u32, layout: Layout) {
        if self.of_slot.len() <= slot as usize {
            self.of_slot.resize(slot as usize + 1, Layout::default());
        }
        self.of_slot[slot as usize] = layout;
    }

    fn intern(&mut self, kinds: Kinds) -> Layout {
        *self.by_set.entry(kinds).or_insert_with_key(|kinds| {
            self.sets.push(kinds.clone());
            Layout(self.sets.len() as u32 - 1)
        })
    }
}
