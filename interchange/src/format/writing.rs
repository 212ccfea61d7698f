//! From a path to the format that writes it, and what that format is given to write with.

use std::fmt::Display;
use std::path::Path;

use maquette_scene::file::write_atomically;
use maquette_scene::{Scene, Warning};

use super::Abilities;
use super::reading::Reading;
use super::registry::Formats;
use crate::error::Flaw;
use crate::file_name::extension;
use crate::staging::stage;
use crate::survey::FolderSurvey;
use crate::{ExportOptions, InterchangeError, Progress, losses};

/// One file that is being written.
pub struct Writing<'a> {
    /// For a format that has to look at the scene's models again, or at the project round the file.
    pub(crate) reading: Reading<'a>,
    pub(crate) options: &'a ExportOptions,
    format_name: &'static str,
}

impl Formats {
    /// Writes a scene in the format that the path names. Returns warnings about what that format can't hold.
    pub fn write(&self, scene: &Scene, path: &Path, progress: &Progress) -> Result<Vec<Warning>, InterchangeError> {
        self.export(scene, path, &ExportOptions::default(), progress)
    }

    /// Like [`write`](Self::write), with options. The scene must be [propagated](Scene::propagate).
    pub fn export(
        &self,
        scene: &Scene,
        path: &Path,
        options: &ExportOptions,
        progress: &Progress,
    ) -> Result<Vec<Warning>, InterchangeError> {
        self.check_export(path, options)?;
        let format = self.find(path, Abilities::WRITE)?;
        // A model that the scene has instances of would come to hold the whole scene, in each of them.
        scene.check_saving_to(path).map_err(|cycle| Flaw::from(cycle).in_file(path))?;
        let survey = FolderSurvey::default();
        let reading = Reading::new(path, progress, self, &survey);
        let writing = Writing { reading, options, format_name: format.name() };
        // A scene file keeps the links to missing prefabs, and takes no options.
        let staged = if self.is_scene_file(path) { Ok(None) } else { stage(scene, options) };
        let staged = staged.map_err(|flaw| flaw.in_file(path))?;
        let mut warnings = format.write(staged.as_ref().map_or(scene, |staged| &staged.scene), &writing)?;
        warnings.extend(staged.into_iter().flat_map(|staged| staged.warnings));
        for warning in &mut warnings {
            warning.file.get_or_insert_with(|| writing.path().to_owned());
        }
        Ok(warnings)
    }

    /// Refuses a file that can't be written, or not with these options.
    pub fn check_export(&self, path: &Path, options: &ExportOptions) -> Result<(), InterchangeError> {
        self.find(path, Abilities::WRITE)?;
        let ending = extension(path);
        let cause = match options.engine {
            Some(engine) if ending != "glb" && ending != "gltf" => {
                format!("an export for {engine} must be a .glb or a .gltf")
            }
            _ if options.separate_files && ending != "gltf" => "only a .gltf can have its files beside it".to_owned(),
            _ if *options != ExportOptions::default() && self.is_scene_file(path) => {
                "a scene file holds the whole scene as it is; these options are for exports".to_owned()
            }
            _ => return Ok(()),
        };
        Err(Flaw::new(cause).in_file(path))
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
