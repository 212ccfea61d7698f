//! A prefab as its file gives it.

use std::path::Path;

use foldhash::HashMap;
use maquette_assets::Assets;
use uuid::Uuid;

use crate::file::Document;
use crate::{Subtrees, sanitize_name};

/// Hashes by which a node of a model is recognised when an export has changed its path. Each is zero if it does
/// not tell the node from the others of its model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[doc(hidden)]
pub struct Likeness {
    /// Of its name, which finds a node that has another parent.
    pub name: u32,
    /// Of what it holds, which finds a node that has another name.
    pub contents: u32,
    /// Of where it stands, which finds a node that has another name and has been edited too.
    pub place: u32,
}

/// The entities of a prefab's file, for [`Scene::set_prefabs`](crate::Scene::set_prefabs). Their UUIDs are their keys.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct Prefab {
    pub(crate) name: String,
    pub(crate) entities: Subtrees,
    pub(crate) likenesses: HashMap<Uuid, Likeness>,
}

impl Prefab {
    /// The prefab of the file at `path`. The ids of its assets must be those of the scene that it is for.
    pub fn new(path: &Path, mut entities: Subtrees) -> Self {
        entities.set_anchors(|_| Default::default());
        Self { name: name_of(path), entities, likenesses: HashMap::default() }
    }

    /// The prefab of a scene file. Its assets are declared in `assets`, and its materials are put there as items of
    /// the file, like those of a model.
    pub fn of_document(path: &Path, document: Document, assets: &mut Assets) -> Self {
        let Document { mut entities, assets: table, .. } = document;
        table.adopt_for_prefab(path, assets, &mut entities);
        Self::new(path, entities)
    }

    /// This prefab with the means to recognise its entities under other keys.
    #[doc(hidden)]
    pub fn with_likenesses(self, likenesses: impl IntoIterator<Item = (Uuid, Likeness)>) -> Self {
        Self { likenesses: likenesses.into_iter().collect(), ..self }
    }
}

/// A file's name without its extension, or the two of `torch.scene.ron`.
pub(crate) fn name_of(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    sanitize_name(stem.strip_suffix(".scene").unwrap_or(&stem), "Prefab").into_owned()
}
