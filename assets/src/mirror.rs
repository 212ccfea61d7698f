//! For a cache that is built from some of the assets, and must know which of those are no longer what it saw.

use foldhash::HashMap;

use crate::{Asset, AssetId, Assets};

/// Some of one table's assets, as they were last seen.
#[derive(Clone, Debug, Default)]
pub struct Mirror {
    seen: HashMap<AssetId, Asset>,
    revision: Option<u64>,
}

impl Mirror {
    /// Catches up with the assets that are `wanted`, at the cost of what was written since the last call. Returns those
    /// that came, changed or went.
    pub fn update(&mut self, assets: &Assets, wanted: impl Fn(&Asset) -> bool) -> Vec<AssetId> {
        let before = self.revision.replace(assets.revision());
        let mut written: Vec<AssetId> = match before.and_then(|revision| assets.written_since(revision)) {
            Some(written) => written.collect(),
            None => assets.ids().chain(self.seen.keys().copied()).collect(),
        };
        written.retain(|&id| match assets.get(id).filter(|asset| wanted(asset)) {
            Some(now) => self.seen.insert(id, now.clone()).is_none_or(|before| !before.is_shared_with(now)),
            None => self.seen.remove(&id).is_some(),
        });
        written
    }

    /// Whether this was one of the wanted assets at the last update.
    pub fn contains(&self, id: AssetId) -> bool {
        self.seen.contains_key(&id)
    }

    /// Whether there were none.
    pub fn is_empty(&self) -> bool {
        self.seen.is_empty()
    }
}
