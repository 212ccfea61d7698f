//! From a path to the format that writes it, and what that format is given to write with.

use std::fmt::Display;
use std::path::Path;

use maquette_scene::file::write_atomically;
use maquette_scene::{Scene, Warning};

use super::Abilities;
use super::reading::Reading;
use super::registry::Formats;
use crate::error::Flaw;
use crate::survey::FolderSurvey;
use crate::{InterchangeError, Progress, losses};

/// One file that is being written.
pub struct Writing<'a> {
    /// For a format that has to look at the scene's models again, or at the project round the file.
    pub(crate) reading: Reading<'a>,
    format_name: &'static str,
}

impl Formats {
    /// Writes a scene in the format that the path names. Returns warnings about what that format can't hold.
    pub fn write(&self, scene: &Scene, path: &Path, progress: &Progress) -> Result<Vec<Warning>, InterchangeError> {
        let format = self.find(path, Abilities::WRITE)?;
        // A model that the scene has instances of would come to hold the whole scene, in each of them.
        scene.check_saving_to(path).map_err(|cycle| Flaw::from(cycle).in_file(path))?;
        let survey = FolderSurvey::default();
        let writing = Writing { reading: Reading::new(path, progress, self, &survey), format_name: format.name() };
        let mut warnings = format.write(scene, &writing)?;
        for warning in &mut warnings {
            warning.file.get_or_insert_with(|| writing.path().to_owned());
        }
        Ok(warnings)
    }
}

impl Writing<'_> {
    /// The file's absolute path.
    pub fn path(&self) -> &Path {
        self.reading.path()
    }

    /// Where to say how far the writing is. Once it is cancelled, return [`InterchangeError::Cancelled`].
    pub fn progress(&self) -> &Progress {
        self.reading.progress()
    }

    /// Replaces the file with these bytes, atomically: a failure leaves it as it was.
    pub fn save(&self, bytes: &[u8]) -> Result<(), InterchangeError> {
        write_atomically(self.path(), |file| file.write_all(bytes)).map_err(InterchangeError::io(self.path()))
    }

    /// The error for a scene that the format can't hold at all.
    pub fn error(&self, cause: impl Display) -> InterchangeError {
        self.reading.error("", cause)
    }

    /// A warning for each type of component that the scene has, other than those whose names are `kept`.
    pub fn components_left_out(&self, scene: &Scene, kept: &[&str]) -> Vec<Warning> {
        losses::components_left_out(scene, kept, self.format_name)
    }
}
