//! Noticing that an asset's file has changed. It costs one `stat` for each file in use.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use maquette_assets::Assets;

use crate::AssetFile;
use crate::stamp::FileStamp;

/// Remembers how the files behind a scene's assets looked when they were read.
///
/// For each file that [`changed`](Self::changed) reports, [load](AssetFile::load) it on another thread, then
/// [refresh](AssetFile::refresh) the assets and [`track`](Self::track) it again.
#[derive(Clone, Debug, Default)]
pub struct Watcher {
    /// For each source, itself and the buffers and images that it names.
    stamps: BTreeMap<PathBuf, Vec<FileStamp>>,
    revision: u64,
}

impl Watcher {
    /// Notes the state in which this file was read.
    pub fn track(&mut self, file: &AssetFile) {
        self.stamps.insert(file.path().to_owned(), file.stamps.clone());
        self.revision += 1;
    }

    /// Every file that a change to these assets would show in, for a host that has the system watch them.
    pub fn files<'a>(&'a self, assets: &'a Assets) -> BTreeSet<&'a Path> {
        let mut files = BTreeSet::new();
        for source in assets.ids().filter_map(|id| assets.source(id)) {
            if files.insert(source.path.as_path()) {
                files.extend(self.stamps.get(&source.path).into_iter().flatten().map(|stamp| stamp.path.as_path()));
            }
        }
        files
    }

    /// Rises whenever a file is tracked, and so may have joined the [`files`](Self::files).
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The sources of these assets that have changed, appeared or gone since they were tracked or last reported.
    /// A source that was never tracked is watched from now on.
    pub fn changed(&mut self, assets: &Assets) -> Vec<PathBuf> {
        let sources: BTreeSet<_> = assets.ids().filter_map(|id| Some(&assets.source(id)?.path)).collect();
        let mut changed = Vec::new();
        for source in sources {
            let stamps = self.stamps.entry(source.clone()).or_insert_with(|| vec![FileStamp::of(source)]);
            let now: Vec<_> = stamps.iter().map(|stamp| FileStamp::of(&stamp.path)).collect();
            if *stamps != now {
                *stamps = now;
                changed.push(source.clone());
            }
        }
        changed
    }

    /// The sources of these assets that were never tracked, so that nothing says how old their values are.
    #[doc(hidden)]
    pub fn untracked(&self, assets: &Assets) -> Vec<PathBuf> {
        let sources: BTreeSet<_> = assets.ids().filter_map(|id| Some(&assets.source(id)?.path)).collect();
        sources.into_iter().filter(|&source| !self.stamps.contains_key(source)).cloned().collect()
    }

    /// Notes the state of a file that could not be read, so that it is reported when it changes or appears.
    pub fn track_unread(&mut self, path: &Path) {
        self.revision += 1;
        // What it named when it could be read stays watched: the fault may lie in one of those.
        self.stamps.entry(path.to_owned()).or_insert_with(|| vec![FileStamp::of(path)]);
    }
}
