//! Files that a scene names in one way, and that the disk has in another letter case or with other accents.
//!
//! A source keeps its own spelling, which may be the right one on a teammate's machine. So whatever reads, writes or
//! compares the file itself must ask here.

use std::path::Path;

use maquette_assets::Assets;
use unicode_normalization::UnicodeNormalization;

use super::paths::real_path;

/// The file of the sources at `spelled`: that path, or the one at which it was found when it was loaded.
#[doc(hidden)]
pub fn found_path<'a>(assets: &'a Assets, spelled: &'a Path) -> &'a Path {
    assets.real_path_of(spelled).filter(|found| !spelled.exists() && found.exists()).unwrap_or(spelled)
}

/// Whether the sources at `spelled` come from the file at `path`, or may do so once that is written.
#[doc(hidden)]
pub fn leads_to(assets: &Assets, spelled: &Path, path: &Path) -> bool {
    real_path(found_path(assets, spelled)) == real_path(path) || is_respelling(spelled, path)
}

/// Whether `spelled` is not there, and differs from `path` only in letter case or in how accents are composed.
#[doc(hidden)]
pub fn is_respelling(spelled: &Path, path: &Path) -> bool {
    let folded = |path: &Path| fold_spelling(&real_path(path).to_string_lossy());
    !spelled.exists() && folded(spelled) == folded(path)
}

/// What is left of a name without its letter case and its way of composing accents.
#[doc(hidden)]
pub fn fold_spelling(name: &str) -> String {
    // Down and then up, since some letters have two small forms, as Greek's sigma does, and some two capitals.
    name.nfd().flat_map(char::to_lowercase).flat_map(char::to_uppercase).nfd().collect()
}
