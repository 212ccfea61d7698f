//! Gets unsaved edits back after a crash.
//!
//! Each open scene has a log in a folder of the user's, apart from the project. A log is named after its scene's path,
//! and opens with the fingerprint of the file's contents and enough to know the file again if it moves. Beside it lies
//! a copy of that version, against which the edits are merged if the file has changed by the time they are recovered.

mod framing;
mod home;
mod log;
mod log_file;
mod opening;
mod record;
mod scene_text;
mod search;
mod survey;
mod syncer;
mod unsaved;
mod written_files;

use std::path::PathBuf;
use std::sync::Arc;

use maquette_scene::Scene;
use maquette_scene::file::{Document, Fingerprint};

pub(crate) use self::home::Relocation;
pub(crate) use self::log::{Log, Mark};
use self::opening::Opening;
pub(crate) use self::record::{LogAction, LoggedEdit, Position, Write};
pub(crate) use self::scene_text::SceneText;
pub use self::search::Found;
pub use self::unsaved::{Recovered, Unsaved};
use crate::History;

/// A file with particular contents.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileVersion {
    /// Where it is.
    pub path: PathBuf,
    /// What it holds.
    pub fingerprint: Fingerprint,
}

/// Where a scene came from.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Base<'a> {
    /// From no file. The log keeps a copy of the scene.
    Untitled,
    /// From a file in another format. The log keeps a copy of the scene, since importing again makes other UUIDs.
    Imported(&'a FileVersion),
    /// From a scene file.
    File(&'a FileVersion),
}

impl<'a> Base<'a> {
    fn version(self) -> Option<&'a FileVersion> {
        match self {
            Self::Untitled => None,
            Self::Imported(version) | Self::File(version) => Some(version),
        }
    }
}

/// The folder that recovery logs are kept in.
#[derive(Clone, Debug)]
pub struct Recovery {
    folder: PathBuf,
}

impl Recovery {
    /// Logs in `folder`, which is made when it is first needed.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into() }
    }

    /// An empty history for `scene` that logs every edit, undo and redo before reporting it done.
    ///
    /// Dropping the history leaves its unsaved edits to be found later; see [`History::discard_log`].
    pub fn start(&self, base: Base<'_>, scene: &Scene) -> History {
        let history = self.start_on_trial(base, scene);
        if let Some(log) = &history.log {
            // If this fails, the first edit tries again and warns.
            log.publish();
        }
        history
    }

    /// Like [`start`](Self::start), for a history that is being built to replace another. Until it
    /// [takes over](History::take_over_from), its log is offered to nobody, and dropping it leaves nothing.
    #[doc(hidden)]
    pub fn start_on_trial(&self, base: Base<'_>, scene: &Scene) -> History {
        let saved = Arc::new(Document::of(scene));
        let mut history = History::new();
        history.log = Some(Log::on_trial(Opening::new(&self.folder, base, Arc::clone(&saved))));
        history.saved = Some(saved);
        history
    }
}

impl History {
    /// Deletes the recovery log and stops logging, for when the user chooses not to save.
    pub fn discard_log(&mut self) {
        if let Some(log) = self.log.take() {
            log.delete();
        }
    }

    /// Waits until the recovery log is on the disk. It gets there within a second anyway, so this is only for a log
    /// [on trial](Recovery::start_on_trial), on the thread that has built it.
    pub fn sync_log(&self) {
        if let Some(log) = &self.log {
            log.sync();
        }
    }

    /// Ends this history's [trial](Recovery::start_on_trial), and deletes the log of the one that it replaces. If
    /// its own log could not be written, the old one stays, since that still has the edits.
    #[doc(hidden)]
    pub fn take_over_from(&mut self, mut replaced: Self) {
        if self.log.as_ref().is_none_or(Log::publish) {
            replaced.discard_log();
        }
    }
}
