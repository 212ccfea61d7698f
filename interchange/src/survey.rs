//! What one load learns about the folders that its files lie in. A thousand files that share a folder, a Luth project
//! or a texture then list, search or decode it once. It is forgotten afterwards, so it is never out of date for long.

use std::any::{Any, TypeId};
use std::ffi::{OsStr, OsString};
use std::fs::{self, DirEntry};
use std::path::{Component, Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::HashMap;
use maquette_cache::Cache;
use maquette_scene::file::fold_spelling;
use unicode_normalization::UnicodeNormalization;

use crate::limits;

/// How many spellings of a path are followed at once. Links can make a folder hold itself under many.
const MAX_SPELLINGS: usize = 16;

/// A value for each path, worked out by the first thread that asks.
pub struct Memo<V>(Mutex<HashMap<PathBuf, Arc<OnceLock<V>>>>);

impl<V> Default for Memo<V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<V: Clone> Memo<V> {
    pub fn get(&self, path: &Path, work_out: impl FnOnce() -> V) -> V {
        // The lock is let go before the work, so that other paths don't wait for it.
        let cell = self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(path.to_owned()).or_default().clone();
        cell.get_or_init(work_out).clone()
    }
}

/// A folder's names, by what is left of each without its letter case and its way of composing accents.
type Names = HashMap<String, Vec<OsString>>;

#[derive(Default)]
pub struct FolderSurvey {
    /// What earlier loads have learnt.
    pub cache: Option<Cache>,
    names: Memo<Arc<Names>>,
    /// What the formats have worked out, by its type.
    notes: Mutex<HashMap<TypeId, Arc<dyn Any + Send + Sync>>>,
    listed: AtomicUsize,
}

impl FolderSurvey {
    pub fn new(cache: Option<&Cache>) -> Self {
        Self { cache: cache.cloned(), ..Self::default() }
    }

    /// The one `T` of this load, in which a format keeps what it has worked out for the files that come later.
    pub fn notes<T: Any + Default + Send + Sync>(&self) -> Arc<T> {
        let mut notes = self.notes.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = notes.entry(TypeId::of::<T>()).or_insert_with(|| Arc::new(T::default()));
        Arc::clone(kept).downcast().expect("it is kept under its own type")
    }

    /// A folder's entries, in no order.
    pub fn list(&self, folder: &Path) -> Vec<DirEntry> {
        let entries: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().take(limits::SEARCHED).collect();
        self.listed.fetch_add(entries.len(), Ordering::Relaxed);
        entries
    }

    /// How many entries have been [listed](Self::list).
    pub fn listed(&self) -> usize {
        self.listed.load(Ordering::Relaxed)
    }

    /// Follows `path` from `folder` as a file system would that ignores letter case and how accents are composed.
    pub fn find_in_any_spelling(&self, folder: &Path, path: &Path) -> Option<PathBuf> {
        // Several at once: git can leave `Kit` beside `kit`, with the file in either.
        let mut reached = vec![folder.to_owned()];
        for component in path.components() {
            let mut next = Vec::new();
            for folder in &reached {
                match component {
                    Component::Normal(name) => next.extend(self.spellings(folder, name)),
                    other => next.push(folder.join(other)),
                }
            }
            next.truncate(MAX_SPELLINGS);
            reached = next;
        }
        reached.into_iter().find(|path| path.exists())
    }

    /// The entries of a folder that `name` may mean, the likeliest first.
    fn spellings(&self, folder: &Path, name: &OsStr) -> Vec<PathBuf> {
        let names = self.names.get(folder, || {
            let mut names = Names::default();
            for entry in self.list(folder) {
                names.entry(folded(&entry.file_name())).or_default().push(entry.file_name());
            }
            Arc::new(names)
        });
        // A folder may let us through without letting us list it.
        let mut found = names.get(&folded(name)).cloned().unwrap_or_else(|| vec![name.to_owned()]);
        let composed = |name: &OsStr| name.to_string_lossy().nfc().collect::<String>();
        found.sort_by_cached_key(|other| (other != name, composed(other) != composed(name), other.clone()));
        found.into_iter().map(|name| folder.join(name)).collect()
    }
}

fn folded(name: &OsStr) -> String {
    fold_spelling(&name.to_string_lossy())
}
