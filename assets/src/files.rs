//! Which assets come from which file, and which paths are spellings of one file.
//!
//! A source keeps its path as the scene spells it, since that is what is saved. Whoever reads the disk says where that
//! path really leads.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use foldhash::HashMap;

use crate::{AssetId, Source};

#[derive(Clone, Debug, Default)]
pub(crate) struct Files {
    by_path: HashMap<PathBuf, File>,
    /// The paths that lead to each real one.
    spellings: HashMap<PathBuf, BTreeSet<PathBuf>>,
}

#[derive(Clone, Debug, Default)]
struct File {
    /// An item can have several ids, as when two merged branches each gave it one.
    items: BTreeSet<(String, AssetId)>,
    /// Where the path leads, if that is somewhere else.
    real: Option<PathBuf>,
}

impl Files {
    pub fn replace(&mut self, id: AssetId, old: Option<&Source>, new: Option<&Source>) {
        if old == new {
            return;
        }
        // The new one first, so that a file whose only item is renamed is not forgotten in between.
        if let Some(Source { path, item }) = new {
            self.by_path.entry(path.clone()).or_default().items.insert((item.clone(), id));
        }
        if let Some(Source { path, item }) = old {
            let file = self.by_path.get_mut(path).expect("every source is listed");
            file.items.remove(&(item.clone(), id));
            if file.items.is_empty() {
                self.forget_real_path(path);
                self.by_path.remove(path);
            }
        }
    }

    pub fn id_of(&self, source: &Source) -> Option<AssetId> {
        let items = &self.by_path.get(&source.path)?.items;
        let (item, id) = items.range((source.item.clone(), AssetId::NIL)..).next()?;
        (*item == source.item).then_some(*id)
    }

    pub fn ids_from(&self, path: &Path) -> impl Iterator<Item = AssetId> + use<'_> {
        self.by_path.get(path).into_iter().flat_map(|file| &file.items).map(|(_, id)| *id)
    }

    pub fn note_real_path(&mut self, path: &Path, real: &Path) {
        self.forget_real_path(path);
        if let Some(file) = self.by_path.get_mut(path)
            && path != real
        {
            file.real = Some(real.to_owned());
            self.spellings.entry(real.to_owned()).or_default().insert(path.to_owned());
        }
    }

    pub fn real_path_of(&self, path: &Path) -> Option<&Path> {
        self.by_path.get(path)?.real.as_deref()
    }

    fn forget_real_path(&mut self, path: &Path) {
        let Some(real) = self.by_path.get_mut(path).and_then(|file| file.real.take()) else { return };
        let spellings = self.spellings.get_mut(&real).expect("every real path is listed");
        spellings.remove(path);
        if spellings.is_empty() {
            self.spellings.remove(&real);
        }
    }

    pub fn spelling_of<'a>(&'a self, path: &'a Path, real: &'a Path) -> &'a Path {
        if self.by_path.contains_key(path) {
            return path;
        }
        if self.by_path.contains_key(real) {
            return real;
        }
        self.spellings.get(real).and_then(BTreeSet::first).map_or(path, PathBuf::as_path)
    }
}
