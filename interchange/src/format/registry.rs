//! The list of formats, and which of them a file's name means.

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use maquette_cache::Cache;

use super::{Abilities, FileFormat};
use crate::file_name::extension;
use crate::{InterchangeError, other_formats};

/// The formats that a program knows. It is cheap to clone, as for another thread.
#[derive(Clone)]
pub struct Formats {
    list: Vec<Arc<dyn FileFormat>>,
    cache: Option<Cache>,
    pub(super) units_per_metre: Option<f64>,
}

impl Formats {
    /// The size in bytes past which a [`Reading`](super::Reading) refuses a file.
    pub const LARGEST_FILE: u64 = crate::limits::FILE_BYTES;

    pub(crate) fn none() -> Self {
        Self { list: Vec::new(), cache: None, units_per_metre: None }
    }

    /// Has what is slow to work out from a file kept in `cache`. An image that has been read before is then not decoded
    /// until its pixels are needed.
    pub fn set_cache(&mut self, cache: Cache) {
        self.cache = Some(cache);
    }

    /// What was given to [`set_cache`](Self::set_cache).
    pub fn cache(&self) -> Option<&Cache> {
        self.cache.as_ref()
    }

    /// The same formats, reading files that have [no fixed unit](Abilities::UNITS) at this scale. With `None`, each
    /// format goes by its own custom.
    #[must_use]
    pub fn with_units_per_metre(&self, units_per_metre: Option<f64>) -> Self {
        Self { units_per_metre, ..self.clone() }
    }

    /// Adds a format. Where an earlier one has the same ending, this one takes over whatever it is able to do.
    ///
    /// # Panics
    ///
    /// If one of its endings does not start with a dot, or has a capital letter. Files match in any letter case.
    pub fn add(&mut self, format: impl FileFormat) -> &mut Self {
        for ending in format.endings() {
            let is_sound = ending.len() > 1 && ending.starts_with('.') && *ending == ending.to_lowercase();
            assert!(is_sound, "the ending \"{ending}\" of {} must be a dot and then lower case", format.name());
        }
        self.list.push(Arc::new(format));
        self
    }

    /// The endings of the formats that have all these abilities, in the order in which they were added.
    pub fn endings(&self, abilities: Abilities) -> Vec<&'static str> {
        let mut endings = Vec::new();
        for format in self.list.iter().filter(|format| format.abilities().contains(abilities)) {
            for ending in format.endings() {
                if !endings.contains(ending) {
                    endings.push(*ending);
                }
            }
        }
        endings
    }

    /// Whether the file's name is that of a format with all these abilities.
    pub fn supports(&self, path: &Path, abilities: Abilities) -> bool {
        self.best_for(path, abilities).is_some()
    }

    /// The format with all these abilities that a file's name means, or an error that lists the endings that would do.
    pub fn find(&self, path: &Path, abilities: Abilities) -> Result<&dyn FileFormat, InterchangeError> {
        if let Some(format) = self.best_for(path, abilities) {
            return Ok(format);
        }
        // Windows makes `\\.\nul` of `nul.glb`, and the ending is then not what is wrong.
        maquette_scene::system::check_name(path).map_err(InterchangeError::io(path))?;
        // Converting helps only with a file that is to be read, and that no format knows.
        let is_foreign = || !abilities.contains(Abilities::WRITE) && !self.supports(path, Abilities::empty());
        let for_any_model = (!abilities.contains(Abilities::IMAGE)).then_some(other_formats::ANY_MODEL);
        Err(InterchangeError::Extension {
            path: path.to_owned(),
            expected: keep_for_ever(in_words(&self.endings(abilities))),
            advice: other_formats::advice(path).or(for_any_model).filter(|_| is_foreign()),
        })
    }

    fn best_for(&self, path: &Path, abilities: Abilities) -> Option<&dyn FileFormat> {
        let name = path.file_name()?.to_string_lossy().to_lowercase();
        let fit = |format: &dyn FileFormat| {
            let fitting = format.endings().iter().filter(|ending| name.ends_with(**ending));
            fitting.map(|ending| ending.len()).max()
        };
        let is_able = |format: &&dyn FileFormat| format.abilities().contains(abilities);
        let mut all = self.list.iter().map(Arc::as_ref);

        // The ending is settled before the abilities, or a game's `.level.ron` that it can't write would be overwritten
        // with a scene file.
        if let Some(longest) = all.clone().filter_map(fit).max() {
            return all.rfind(|format| fit(*format) == Some(longest) && is_able(format));
        }
        // As a last resort `level.ron` passes for a `.scene.ron`, whatever has been added since.
        let tail = format!(".{}", extension(path));
        all.find(|format| format.endings().iter().any(|ending| ending.ends_with(&tail)) && is_able(format))
    }
}

/// `.a, .b or .c`.
fn in_words(endings: &[&str]) -> String {
    match endings {
        [] => "the ending of a format that can do this, but there is none".to_owned(),
        [only] => (*only).to_owned(),
        [others @ .., last] => format!("{} or {last}", others.join(", ")),
    }
}

/// An [`InterchangeError::Extension`] holds static text. A program has a handful of such lists, and each is kept once.
fn keep_for_ever(text: String) -> &'static str {
    static KEPT: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
    let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(known) = kept.get(text.as_str()) {
        return known;
    }
    let text: &'static str = text.leak();
    kept.insert(text);
    text
}

impl fmt::Debug for Formats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.list.iter().map(|format| format.name())).finish()
    }
}
