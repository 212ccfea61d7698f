//! What a scene's journal hands to the caches built on it.

bitflags::bitflags! {
    /// What happened to a slot since the journal was last drained.
    ///
    /// Bits accumulate, so `DESTROYED | CREATED` can mean a reused slot or an entity that came and went: ask
    /// [`entity_at`](crate::SceneRead::entity_at) who lives there now.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Change: u8 {
        /// An entity was created in the slot.
        const CREATED = 1;
        /// An entity was destroyed. Each member of a destroyed subtree is reported.
        const DESTROYED = 1 << 1;
        /// The entity got another parent or another place among its siblings. Its descendants are not reported.
        const PLACE = 1 << 2;
        /// Its name changed.
        const NAME = 1 << 3;
        /// Its own flags changed.
        const FLAGS = 1 << 4;
        /// Its local transform changed.
        const TRANSFORM = 1 << 5;
        /// Its world transform and inherited flags were worked out again, because it or an ancestor was created,
        /// moved, reparented or given other flags.
        const WORLD = 1 << 6;
        /// A component was added, changed or removed.
        const COMPONENTS = 1 << 7;

        /// Any change to the shape of the forest.
        const STRUCTURE = Self::CREATED.bits() | Self::DESTROYED.bits() | Self::PLACE.bits();
    }
}

/// A drained journal: each touched slot once, in no promised order.
#[derive(Clone, Debug, Default)]
pub struct Changes {
    entries: Vec<(u32, Change)>,
    any: Change,
}

impl Changes {
    /// `any` must be the union of the entries' changes.
    pub(crate) fn new(entries: Vec<(u32, Change)>, any: Change) -> Self {
        Self { entries, any }
    }

    /// How many slots were touched.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether nothing was touched.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Every kind of change that occurs in the journal.
    pub fn kinds(&self) -> Change {
        self.any
    }

    /// Each touched slot with what happened to it.
    pub fn entries(&self) -> &[(u32, Change)] {
        &self.entries
    }

    /// The entries that have any of `kinds`. Costs nothing when there are none.
    pub fn matching(&self, kinds: Change) -> impl Iterator<Item = (u32, Change)> + '_ {
        let entries = if self.any.intersects(kinds) { self.entries.as_slice() } else { &[] };
        entries.iter().copied().filter(move |(_, change)| change.intersects(kinds))
    }
}

impl FromIterator<(u32, Change)> for Changes {
    /// Each slot must occur once.
    fn from_iter<I: IntoIterator<Item = (u32, Change)>>(entries: I) -> Self {
        let entries: Vec<_> = entries.into_iter().collect();
        let any = entries.iter().fold(Change::empty(), |any, &(_, change)| any | change);
        Self::new(entries, any)
    }
}
