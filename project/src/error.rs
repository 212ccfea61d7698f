//! Why something could not be done to a project's files.

use std::io;
use std::path::{Path, PathBuf};

use maquette_scene::file::FileError;

/// Why something could not be done to a project's files. They are as they were, unless it is [`Self::HalfDone`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ProjectError {
    /// The system refused.
    #[error("can't {action} {}: {source}", path.display())]
    #[non_exhaustive]
    Io {
        /// What was tried, such as `move`.
        action: &'static str,
        /// The file or folder.
        path: PathBuf,
        /// The reason.
        source: io::Error,
    },
    /// The project's file is damaged, or of a later release.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    BadProjectFile {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// There is no such file or folder.
    #[error("there is no {}", .0.display())]
    NotFound(PathBuf),
    /// Something is there already.
    #[error("{} exists already", .0.display())]
    Taken(PathBuf),
    /// It would break something that can't be mended, or makes no sense. The text says why.
    #[error("{0}")]
    Refused(String),
    /// A scene that has to be mended can't be read or written.
    #[error("a scene can't be mended, so nothing was changed: {0}")]
    Scene(#[from] FileError),
    /// The folder holds too much for every scene in it to be found.
    #[error("{} holds too many files to search; make a project of the folder that holds your game", .0.display())]
    TooLarge(PathBuf),
    /// A move failed, and so did taking it back.
    #[error("{cause}. Putting things back failed too: {undoing}")]
    #[non_exhaustive]
    HalfDone {
        /// Why the move failed.
        cause: Box<Self>,
        /// Why it could not be taken back.
        undoing: Box<Self>,
    },
    /// The work was cancelled.
    #[error("cancelled")]
    Cancelled,
}

impl ProjectError {
    pub(crate) fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io { action, path: path.to_owned(), source }
    }
}
