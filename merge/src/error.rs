//! Why scenes could not be compared or merged.

use maquette_scene::SceneError;
use maquette_scene::file::FileError;

/// Why scenes could not be compared or merged, or a side taken. Nothing was written. Conflicts are not errors.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum MergeError {
    /// A file could not be read or written.
    #[error(transparent)]
    File(#[from] FileError),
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
