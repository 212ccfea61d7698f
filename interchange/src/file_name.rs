//! The parts of a file's name.

use std::path::Path;

/// What follows the last dot, in lower case.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// A file's name without its extension, or the two of `wall.gltf.glb`.
pub fn stem(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    stem.strip_suffix(".gltf").unwrap_or(&stem).to_owned()
}
