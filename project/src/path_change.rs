//! A file's or a folder's change of path, and what that makes of the paths that scenes hold.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use maquette_scene::file::{normalize, real_path};
use unicode_normalization::UnicodeNormalization;

/// A file, or a folder with all that is in it, going from one path to another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PathChange {
    from: PathBuf,
    to: PathBuf,
    /// `from` with the links above it followed.
    real_from: PathBuf,
}

impl PathChange {
    /// The change from one path to another. Neither need exist.
    pub fn new(from: &Path, to: &Path) -> Self {
        let from = normalize(from);
        Self { real_from: in_real_folder(&from), from, to: normalize(to) }
    }

    /// The old path, which is absolute.
    pub fn from(&self) -> &Path {
        &self.from
    }

    /// The new path, which is absolute.
    pub fn to(&self) -> &Path {
        &self.to
    }

    /// What becomes of `path`, if it is the old path or below it. It may lead there through a link, or be in a letter
    /// case in which there is no other file. The answer is the same before and after the files have moved.
    pub fn apply(&self, path: &Path) -> Option<PathBuf> {
        if let Ok(rest) = path.strip_prefix(&self.from) {
            return Some(joined(&self.to, rest));
        }
        // The disk is only asked about a path that has the right name in it.
        let name = folded(self.from.file_name()?);
        let mut namesakes = path.ancestors().filter(|above| above.file_name().is_some_and(|own| folded(own) == name));
        let found = namesakes.find(|above| self.is_reached_by(above))?;
        Some(joined(&self.to, path.strip_prefix(found).ok()?))
    }

    /// What the first of `changes` that [applies](Self::apply) makes of `path`.
    pub fn apply_any(changes: &[Self], path: &Path) -> Option<PathBuf> {
        changes.iter().find_map(|change| change.apply(path))
    }

    /// Like [`apply_any`](Self::apply_any), for changes that have happened: it only gives another file that is there.
    pub fn find_any(changes: &[Self], path: &Path) -> Option<PathBuf> {
        changes.iter().filter_map(|change| change.apply(path)).find(|found| found != path && found.is_file())
    }

    fn is_reached_by(&self, path: &Path) -> bool {
        let real = in_real_folder(path);
        let is_respelling = || folded(real.as_os_str()) == folded(self.real_from.as_os_str());
        // Where the system ignores letter case, the other spelling is there, and is the same file.
        real == self.real_from || is_respelling() && (!path.exists() || real_path(path) == real_path(&self.from))
    }
}

/// Joining nothing would add a slash, after which a file can't be opened.
fn joined(base: &Path, rest: &Path) -> PathBuf {
    if rest.as_os_str().is_empty() { base.to_owned() } else { base.join(rest) }
}

/// `path` with every link followed but the last part's own.
pub(crate) fn in_real_folder(path: &Path) -> PathBuf {
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) => real_path(folder).join(name),
        _ => path.to_owned(),
    }
}

/// What is left of a name without its letter case and its way of composing accents.
pub(crate) fn folded(name: &OsStr) -> String {
    name.to_string_lossy().to_lowercase().nfc().collect()
}

/// A file's [`folded`] name.
pub(crate) fn folded_name(path: &Path) -> String {
    folded(path.file_name().unwrap_or_default())
}
