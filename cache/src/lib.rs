//! A folder of derived data, found again by a hash of what it was made from.
//!
//! ```
//! use maquette_cache::{Cache, Key};
//!
//! # let folder = tempfile::tempdir()?;
//! let key = Key::of(&[b"upper case", b"brick"]);
//! let cache = Cache::open(folder.path());
//! assert_eq!(cache.get(key), None);
//! cache.put(key, b"BRICK".to_vec());
//! drop(cache);
//!
//! assert_eq!(Cache::open(folder.path()).get(key), Some(b"BRICK".to_vec()));
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! Nothing here can fail: whatever goes wrong with an entry, it is just not there. Each is a file of its own that ends
//! in a checksum, so programs share the folder with no lock, and one that is killed leaves nothing to repair. A
//! database would need both.

mod folder;
mod key;
mod writers;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use folder::Folder;
pub use key::Key;
use writers::Writers;

/// Room for several large levels.
const DEFAULT_LIMIT: u64 = 8 << 30;

/// A handle to the folder, which is cheap to clone. Dropping the last one waits for the writes that are under way.
#[derive(Clone, Debug)]
pub struct Cache(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    folder: Arc<Folder>,
    writers: Writers,
    hits: AtomicU64,
    misses: AtomicU64,
}

/// How often a [`Cache`] has been asked for an entry.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Lookups {
    /// It was there.
    pub hits: u64,
    /// It was absent or damaged.
    pub misses: u64,
}

impl Cache {
    /// The cache in a folder of its own, with a limit of 8 GiB. The folder is made when it is first written to.
    pub fn open(folder: impl Into<PathBuf>) -> Self {
        Self::with_limit(folder, DEFAULT_LIMIT)
    }

    /// Like [`open`](Self::open). Past about `bytes`, the entries that have gone unused for longest are deleted.
    pub fn with_limit(folder: impl Into<PathBuf>, bytes: u64) -> Self {
        let folder = Arc::new(Folder::new(folder.into(), bytes));
        let writers = Writers::new(Arc::clone(&folder));
        Self(Arc::new(Shared { folder, writers, hits: AtomicU64::new(0), misses: AtomicU64::new(0) }))
    }

    /// What was stored under `key`, if it is still there and whole. This reads a file.
    pub fn get(&self, key: Key) -> Option<Vec<u8>> {
        let value = self.0.folder.read(key);
        let counter = if value.is_some() { &self.0.hits } else { &self.0.misses };
        counter.fetch_add(1, Ordering::Relaxed);
        value
    }

    /// Has another thread store `value`. If the disk is far behind it is dropped, so this never waits.
    pub fn put(&self, key: Key, value: Vec<u8>) {
        self.0.writers.order(key, value);
    }

    /// How the calls of [`get`](Self::get) have gone, on this handle and its clones.
    #[doc(hidden)]
    pub fn lookups(&self) -> Lookups {
        Lookups { hits: self.0.hits.load(Ordering::Relaxed), misses: self.0.misses.load(Ordering::Relaxed) }
    }
}
