//! What an asset's id does and does not say about its file.
//!
//! An id holds within one version of a scene. Between versions, one file may have two ids, and one id may name two
//! files: either because the file was moved and its path mended, or because another file was given the same id.

use std::path::{Component, Path, PathBuf};

use maquette_assets::AssetId;
use maquette_scene::Uuid;

/// Says whether a file or a folder is there for a side, given a path as the versions spell it.
pub(crate) type Finder<'a> = &'a dyn Fn(usize, &Path) -> bool;

/// A relative path has no folder to count from, so nothing is known about it.
pub(crate) fn is_on_disk(path: &Path) -> bool {
    path.is_absolute() && path.exists()
}

/// Why an id names another path than it did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Repointing {
    /// It is the same asset, and its file has moved.
    Moved,
    /// It is another asset.
    Replaced,
    /// It could be either.
    Unclear,
}

impl Repointing {
    /// `has_same_users` says whether anything that used the id before still does.
    pub fn judge(old: &Path, new: &Path, has_same_users: bool, exists: impl Fn(&Path) -> bool) -> Self {
        // Only the item differs. Loading writes an item's new name when the artist has changed the file.
        if old == new {
            return if has_same_users { Self::Moved } else { Self::Replaced };
        }
        match (exists(old), exists(new)) {
            (true, true) => Self::Replaced,
            (false, true) if has_same_users => Self::Moved,
            // The file may have been moved, and placed anew.
            (false, true) => Self::Unclear,
            _ if !has_same_users => Self::Replaced,
            // Importing gives two files one id only if their folders have one name, so this path was mended by hand.
            _ if old.file_name() == new.file_name() && folder_name(old) != folder_name(new) => Self::Moved,
            _ => Self::Unclear,
        }
    }
}

fn folder_name(path: &Path) -> Option<&std::ffi::OsStr> {
    path.parent()?.file_name()
}

/// The path without `.`, and without any `..` that can be folded away. A relative path stays relative.
pub(crate) fn folded(path: &Path) -> PathBuf {
    let mut folded = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if folded.file_name().is_some() => _ = folded.pop(),
            component => folded.push(component),
        }
    }
    folded
}

/// The end of a path: enough to tell namesakes apart, and the same in every clone.
pub(crate) fn tail(path: &Path) -> String {
    const STEPS: usize = 3;
    let names = path.components().filter(|step| matches!(step, Component::Normal(_)));
    let names: Vec<_> = names.map(|name| name.as_os_str().to_string_lossy()).collect();
    names[names.len().saturating_sub(STEPS)..].join("/")
}

/// RON text in which each quoted id is what `replace` gives for it, if anything. The quotes may be escaped, as in text
/// that a string holds.
pub(crate) fn replace_ids(text: &str, replace: impl Fn(AssetId) -> Option<Uuid>) -> String {
    replace_between(&['"', '\\'], text, replace)
}

/// Like [`replace_ids`], for the steps of a field's path, such as `assets.ID.path`.
pub(crate) fn replace_ids_in_field(field: &str, replace: impl Fn(AssetId) -> Option<Uuid>) -> String {
    replace_between(&['.'], field, replace)
}

fn replace_between(separators: &[char], text: &str, replace: impl Fn(AssetId) -> Option<Uuid>) -> String {
    let mut replaced = String::with_capacity(text.len());
    for part in text.split_inclusive(separators) {
        let word = part.trim_end_matches(separators);
        match word.parse().ok().and_then(&replace) {
            Some(uuid) => replaced.extend([&uuid.to_string(), &part[word.len()..]]),
            None => replaced += part,
        }
    }
    replaced
}
