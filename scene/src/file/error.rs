//! Why a scene could not be loaded or saved.

use std::io;
use std::path::{Path, PathBuf};

use super::git_debris::{explain_lfs_pointer, find_conflict_marker};
use super::syntax::{Fault, offset};

/// Why a scene could not be loaded or saved. The open scene and the old file are left as they were.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FileError {
    /// The file could not be read.
    #[error("can't read {}: {source}", path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// The reason.
        source: io::Error,
    },
    /// The file could not be written.
    #[error("can't save {}: {source}", path.display())]
    Write {
        /// The file.
        path: PathBuf,
        /// The reason.
        source: io::Error,
    },
    /// The text is not a scene that this release can read.
    #[error("{}:{line}:{column}: {cause}", path.display())]
    #[non_exhaustive]
    Invalid {
        /// The file.
        path: PathBuf,
        /// The line, from 1.
        line: usize,
        /// The character in that line, from 1.
        column: usize,
        /// What is wrong there.
        cause: String,
    },
    /// The file no longer holds what was loaded from it or last saved to it.
    #[error("{} was changed by another program; open it again, save under another name, or overwrite it", path.display())]
    ChangedOnDisk {
        /// The file.
        path: PathBuf,
    },
    /// A component's `Serialize` failed, or gave something that RON can't hold.
    #[error("can't write {0}")]
    Unwritable(String),
    /// [`Progress::cancel`](super::Progress::cancel) was called.
    #[error("cancelled")]
    Cancelled,
}

impl FileError {
    /// The scene itself can't go into the file at `path`.
    #[doc(hidden)]
    pub fn refused(path: &Path, error: crate::SceneError) -> Self {
        Self::Write { path: path.to_owned(), source: io::Error::other(error) }
    }

    /// A fault that comes just after the text `before`.
    pub(super) fn invalid(path: &Path, before: &str, cause: String) -> Self {
        let line_start = before.rfind('\n').map_or(0, |end| end + 1);
        let column = before[line_start..].chars().count() + 1;
        Self::Invalid { path: path.to_owned(), line: line_after(before), column, cause }
    }

    /// A fault that the parser has found in `text`. What git left there explains more than whatever was made of it.
    pub(super) fn explain(path: &Path, text: &str, fault: &Fault<'_>) -> Self {
        let pointer = explain_lfs_pointer(text.as_bytes()).map(|cause| (0, cause));
        let debris = pointer.or_else(|| find_conflict_marker(text.as_bytes()));
        let explained = debris.or_else(|| find_endless_comment(text).filter(|_| fault.at.is_empty()));
        let (offset, cause) = explained.unwrap_or((offset(text, fault.at), &fault.cause));
        Self::invalid(path, &text[..offset], cause.to_owned())
    }
}

/// The offset of a comment that takes in the rest of the file, and a sentence that says why it does.
fn find_endless_comment(text: &str) -> Option<(usize, &'static str)> {
    let start = text.find("//").filter(|_| text.contains('\r') && !text.contains('\n'))?;
    Some((start, "this comment never ends, since the file's lines end in a bare CR; save it with LF or CRLF"))
}

/// The number of the line on which `before` ends.
pub(super) fn line_after(before: &str) -> usize {
    before.bytes().filter(|&byte| byte == b'\n').count() + 1
}
