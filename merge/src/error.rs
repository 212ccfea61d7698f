//! Why scenes could not be compared or merged.

use std::path::PathBuf;

use maquette_scene::SceneError;
use maquette_scene::file::FileError;

/// Why scenes could not be compared or merged, or a side taken. Nothing was written. Conflicts are not errors.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum MergeError {
    /// A file could not be read or written.
    #[error(transparent)]
    File(#[from] FileError),
    /// A file's name says that it is in another format.
    #[error("{} is {format}, and only .scene.ron files can be compared or merged; {advice}", path.display())]
    Format {
        /// The file.
        path: PathBuf,
        /// What it is.
        format: &'static str,
        /// What to do instead.
        advice: &'static str,
    },
    /// The scene's own rules forbid the result.
    #[error(transparent)]
    Scene(#[from] SceneError),
    /// A conflict's values no longer fit the scene.
    #[error("can't take theirs for \"{name}\": {cause}")]
    #[non_exhaustive]
    Outdated {
        /// The conflict's name.
        name: String,
        /// What does not fit.
        cause: String,
    },
    /// Git is missing, or refused.
    #[error("{0}")]
    Git(String),
}
