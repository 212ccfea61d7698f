//! The file that a scene came from, and telling when that has changed or moved.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use filepath::FilePath;
use maquette_history::{Base, FileVersion, History, Recovery};
use maquette_scene::Scene;

#[derive(Clone, Default)]
pub(crate) enum Origin {
    #[default]
    Untitled,
    /// A file that can't hold everything, and so is only written when it is named.
    Imported(FileVersion),
    File(FileVersion),
}

impl Origin {
    pub fn version(&self) -> Option<&FileVersion> {
        match self {
            Self::Untitled => None,
            Self::Imported(version) | Self::File(version) => Some(version),
        }
    }

    fn base(&self) -> Base<'_> {
        match self {
            Self::Untitled => Base::Untitled,
            Self::Imported(version) => Base::Imported(version),
            Self::File(version) => Base::File(version),
        }
    }

    /// A history for `scene`, which is fresh from here.
    pub fn start_history(&self, recovery: Option<&Recovery>, scene: &Scene) -> History {
        match recovery {
            Some(recovery) => recovery.start(self.base(), scene),
            None => History::starting_from(scene),
        }
    }

    /// The same, for a scene that may never replace the open one.
    pub fn start_history_on_trial(&self, recovery: Option<&Recovery>, scene: &Scene) -> History {
        match recovery {
            Some(recovery) => recovery.start_on_trial(self.base(), scene),
            None => History::starting_from(scene),
        }
    }
}

/// A file's size and time, or none if it is not there. Comparing them spares reading it.
type FileLook = Option<(u64, Option<SystemTime>)>;

/// Keeps track of the open scene's file between reloads.
#[derive(Default)]
pub(crate) struct FileTrail {
    /// The file's folder, held open so that the system can say where it is after a move.
    folder: Option<File>,
    last_look: Option<FileLook>,
}

impl FileTrail {
    pub fn of(origin: &Origin) -> Self {
        let folder = origin.version().and_then(|version| File::open(version.path.parent()?).ok());
        Self { folder, last_look: None }
    }

    /// Where the file that was at `path` is, if its folder has been moved or renamed.
    pub fn moved(&self, path: &Path) -> Option<PathBuf> {
        if path.exists() {
            return None;
        }
        let moved = self.folder.as_ref()?.path().ok()?.join(path.file_name()?);
        moved.is_file().then_some(moved)
    }

    /// Looks at the file, and says whether it may have changed since the last look.
    pub fn look(&mut self, path: &Path) -> bool {
        let look = fs::metadata(path).ok().map(|metadata| (metadata.len(), metadata.modified().ok()));
        // A checkout may have made the folder anew.
        if look.is_some() {
            self.folder = path.parent().and_then(|folder| File::open(folder).ok());
        }
        self.last_look.replace(look) != Some(look)
    }

    /// Makes the next look report a change, for one that was seen but not taken in.
    pub fn forget_look(&mut self) {
        self.last_look = None;
    }
}
