//! How files are named to the user.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use maquette_interchange::{Abilities, Formats};

/// The last part of a path.
pub(super) fn name_of(path: &Path) -> Cow<'_, str> {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy()
}

/// A path from the first of `roots` that holds it, or else in full.
pub(super) fn place_of(path: &Path, roots: &[PathBuf]) -> String {
    roots.iter().find_map(|root| path.strip_prefix(root).ok()).unwrap_or(path).display().to_string()
}

/// The endings of scenes, models and skies.
pub(super) fn listed_endings(formats: &Formats) -> Vec<&'static str> {
    [Abilities::OPEN, Abilities::IMPORT, Abilities::SKY].map(|abilities| formats.endings(abilities)).concat()
}

/// Whether a file's name ends in one of these, in any letter case.
pub(super) fn has_ending(path: &Path, endings: &[&str]) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    endings.iter().any(|ending| name.ends_with(ending))
}

/// Converters stack their endings, as in `wall.gltf.glb`.
pub(super) fn without_endings<'a>(mut name: &'a str, formats: &Formats) -> &'a str {
    let endings = listed_endings(formats);
    let is_ending = |word: &str| {
        endings.iter().flat_map(|ending| ending.split('.').skip(1)).any(|known| known.eq_ignore_ascii_case(word))
    };
    while let Some((stem, _)) = name.rsplit_once('.').filter(|(_, ending)| is_ending(ending)) {
        name = stem;
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_endings_of_formats_are_taken_off() {
        for (name, stem) in [("wall.v2.gltf.glb", "wall.v2"), ("Chair.GLTF", "Chair"), ("crypt.scene.ron", "crypt")] {
            assert_eq!(without_endings(name, &Formats::new()), stem);
        }
    }
}
