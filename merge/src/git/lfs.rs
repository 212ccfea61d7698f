//! Git LFS. What git stores for such a scene, and hands to a merge driver, is a short pointer to its text.

use std::path::Path;

use super::{pipe_through_git, text_of};
use crate::MergeError;

pub(super) fn is_pointer(stored: &[u8]) -> bool {
    stored.starts_with(b"version https://git-lfs.github.com/spec/")
}

/// The scene's text for what git stores. Git LFS downloads it if need be.
pub(super) fn contents(folder: &Path, stored: String) -> Result<String, MergeError> {
    if !is_pointer(stored.as_bytes()) {
        return Ok(stored);
    }
    let advice = "it is in Git LFS, which can't supply it; install git-lfs and run `git lfs fetch --all`";
    match pipe_through_git(folder, &["lfs", "smudge"], stored.as_bytes()) {
        Ok(contents) if is_pointer(&contents) => Err(MergeError::Git(advice.to_owned())),
        Ok(contents) => text_of(contents),
        Err(error) => Err(MergeError::Git(format!("{advice}. {error}"))),
    }
}

/// Puts a scene's text into Git LFS, and gives the pointer to it.
pub(super) fn store(folder: &Path, text: &str) -> Result<String, MergeError> {
    text_of(pipe_through_git(folder, &["lfs", "clean"], text.as_bytes())?)
}
