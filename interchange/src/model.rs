//! A model in memory: read on any thread, then put into a scene quickly and any number of times.

use foldhash::HashMap;
use maquette_assets::Assets;
use maquette_scene::Subtrees;

use crate::AssetFile;

/// A model that has been read but is in no scene yet.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) assets: AssetFile,
    pub(crate) entities: Subtrees,
}

impl Model {
    /// Its assets, and the warnings from reading it.
    pub fn file(&self) -> &AssetFile {
        &self.assets
    }

    /// Adds the model's assets, and returns a new copy of its entities for [`Scene::restore`]. Row 0 is the one root,
    /// named after the file, with a descendant for each node.
    ///
    /// Nothing holds the assets until those entities are in the scene.
    ///
    /// [`Scene::restore`]: maquette_scene::Scene::restore
    pub fn instantiate(&self, assets: &mut Assets) -> Subtrees {
        let ids = self.assets.items.iter().map(|item| item.id).zip(self.assets.add_to(assets));
        let renamed: HashMap<_, _> = ids.filter(|(ours, theirs)| ours != theirs).collect();
        let mut entities = self.entities.clone();
        entities.renew_uuids();
        if !renamed.is_empty() {
            entities.patch_assets(|id| renamed.get(&id).copied());
        }
        entities
    }
}
