//! A glTF file in memory: read on any thread, then put into a scene quickly and any number of times.

use std::path::Path;

use foldhash::HashMap;
use maquette_assets::Assets;
use maquette_scene::Subtrees;
use maquette_scene::file::normalize;

use crate::survey::Survey;
use crate::{AssetFile, InterchangeError, Progress, format, gltf};

/// A model that has been read but is in no scene yet.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) assets: AssetFile,
    pub(crate) entities: Subtrees,
}

impl Model {
    /// Reads a `.gltf` or `.glb` file. This is slow, and can run on any thread.
    pub fn load(path: &Path, progress: &Progress) -> Result<Self, InterchangeError> {
        match format::extension(path).as_str() {
            "gltf" | "glb" => gltf::read(&normalize(path), progress, &Survey::default(), true),
            _ => Err(InterchangeError::Extension { path: path.to_owned(), expected: ".gltf or .glb" }),
        }
    }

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
