//! Which slots each recent revision touched, so that any number of readers can catch up at the cost of the change.

/// Past this many slots, reading the whole bitset again is about as quick as following the log.
const CAPACITY: usize = 4096;

#[derive(Debug, Default)]
pub(crate) struct SelectionLog {
    revision: u64,
    /// The oldest revision that a reader can catch up from.
    floor: u64,
    slots: Vec<u32>,
    /// For each of `slots`, the revision that it was touched on the way to.
    revisions: Vec<u64>,
}

impl SelectionLog {
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Starts a new revision, which differs from the last in no slots but these.
    pub fn record(&mut self, slots: impl IntoIterator<Item = u32>) {
        let before = self.slots.len();
        self.slots.extend(slots.into_iter().take(CAPACITY + 1));
        if self.slots.len() - before > CAPACITY {
            return self.record_everything();
        }
        self.revision += 1;
        self.revisions.resize(self.slots.len(), self.revision);
        if self.slots.len() > 2 * CAPACITY {
            let excess = self.slots.len() - CAPACITY;
            self.floor = self.revisions[excess - 1];
            self.slots.drain(..excess);
            self.revisions.drain(..excess);
        }
    }

    /// Starts a new revision that no reader can catch up with.
    pub fn record_everything(&mut self) {
        self.revision += 1;
        self.floor = self.revision;
        self.slots.clear();
        self.revisions.clear();
    }

    pub fn since(&self, revision: u64) -> Option<&[u32]> {
        let start = self.revisions.partition_point(|&touched| touched <= revision);
        (self.floor..=self.revision).contains(&revision).then(|| &self.slots[start..])
    }
}
