//! Works out which assets the GPU must gain or lose, also when the whole scene is replaced.

use foldhash::HashMap;
use maquette_assets::{Asset, AssetId, Assets};

/// The assets that the render thread was sent.
#[derive(Debug, Default)]
pub(crate) struct Resident(HashMap<AssetId, Asset>);

impl Resident {
    /// What differs from `tables`, of which the first to have an asset counts. Only their change lists are looked at,
    /// unless `are_new`.
    pub fn update(&mut self, tables: &mut [&mut Assets], are_new: bool) -> Vec<(AssetId, Option<Asset>)> {
        let mut ids = Vec::from_iter(tables.iter_mut().flat_map(|assets| assets.take_changes()));
        if are_new {
            ids.extend(tables.iter().flat_map(|assets| assets.ids()).chain(self.0.keys().copied()));
        }
        let changes = ids.into_iter().filter_map(|id| match tables.iter().find_map(|assets| assets.get(id)) {
            Some(asset) => {
                let old = self.0.insert(id, asset.clone());
                (!old.is_some_and(|old| old.is_shared_with(asset))).then(|| (id, Some(asset.clone())))
            }
            None => self.0.remove(&id).map(|_| (id, None)),
        });
        changes.collect()
    }
}
