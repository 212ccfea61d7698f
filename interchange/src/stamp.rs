//! How a file looks from outside. Comparing sizes and times works on every file system, network shares included.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// A file, and how it looked just before it was read.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FileStamp {
    pub path: PathBuf,
    /// Its size and when it was last written; none if it is not there.
    state: Option<(u64, Option<SystemTime>)>,
}

impl FileStamp {
    pub fn of(path: &Path) -> Self {
        let state = std::fs::metadata(path).ok().map(|metadata| (metadata.len(), metadata.modified().ok()));
        Self { path: path.to_owned(), state }
    }
}
