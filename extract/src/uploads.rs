//! Works out which assets the GPU must gain or lose, also when the whole scene is replaced.

use foldhash::HashMap;
use maquette_assets::{Asset, AssetId, Assets};

/// The assets that the render thread was sent.
#[derive(Debug, Default)]
pub(crate) struct Resident(HashMap<AssetId, Asset>);

impl Resident {
    /// What differs from `assets`. Only their change list is looked at, unless `is_new_table`.
    pub fn update(&mut self, assets: &mut Assets, is_new_table: bool) -> Vec<(AssetId, Option<Asset>)> {
        let mut ids = assets.take_changes();
        if is_new_table {
            ids.extend(assets.ids().chain(self.0.keys().copied()));
        }
        let changes = ids.into_iter().filter_map(|id| match assets.get(id) {
            Some(asset) => {
                let old = self.0.insert(id, asset.clone());
                (!old.is_some_and(|old| old.is_shared_with(asset))).then(|| (id, Some(asset.clone())))
            }
            None => self.0.remove(&id).map(|_| (id, None)),
        });
        changes.collect()
    }
}
