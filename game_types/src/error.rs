//! Why types can't be loaded.

use std::path::PathBuf;

/// Why types can't be loaded. Its text is a sentence for the user.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum TypesError {
    /// The text describes no types that can be used, for this reason.
    #[error("{0}")]
    Invalid(String),
    /// A file can't be read, or is invalid.
    #[error("can't load types from {}: {cause}", path.display())]
    #[non_exhaustive]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// A running game could not be asked, or gave no registry.
    #[error("can't fetch types from {address}: {cause}")]
    #[non_exhaustive]
    Remote {
        /// Where it was asked.
        address: String,
        /// What went wrong.
        cause: String,
    },
}
