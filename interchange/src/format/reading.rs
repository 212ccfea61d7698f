//! From a path to the format that reads it, and what that format is given to read with.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use maquette_scene::file::normalize;
use maquette_scene::{Registry, Scene};

use super::Abilities;
use super::registry::Formats;
use crate::input::{decode_text, read_binary};
use crate::stamp::FileStamp;
use crate::survey::FolderSurvey;
use crate::{AssetFile, InterchangeError, Model, Opened, Progress, parallel};

/// One file that is being read, and the way to any others that it refers to.
pub struct Reading<'a> {
    path: PathBuf,
    /// As the caller spelled it, which is how messages about the file that they named should.
    pub(crate) given_path: PathBuf,
    progress: &'a Progress,
    pub(crate) formats: &'a Formats,
    pub(crate) survey: &'a FolderSurvey,
    /// That of the scene which the file is read for, if that is known.
    registry: Option<Arc<Registry>>,
    /// The files that were read through this. A change to any of them reloads the assets.
    stamps: Mutex<Vec<FileStamp>>,
}

impl Formats {
    /// Reads a scene, and every asset that it uses. This is slow, and can run on any thread.
    ///
    /// An asset that can't be read is a warning: it stays declared, so that saving keeps the reference.
    pub fn open(&self, path: &Path, registry: &Arc<Registry>, progress: &Progress) -> Result<Opened, InterchangeError> {
        Reading::new(path, progress, self, &FolderSurvey::new(self.cache())).open(registry)
    }

    /// Reads a model, to add to a scene that is already open. This is slow, and can run on any thread.
    ///
    /// A game's own components, which our glTF exports hold, come as unknown data. See
    /// [`load_model_for`](Self::load_model_for).
    pub fn load_model(&self, path: &Path, progress: &Progress) -> Result<Model, InterchangeError> {
        let survey = FolderSurvey::new(self.cache());
        self.find(path, Abilities::IMPORT)?.read_model(&Reading::new(path, progress, self, &survey))
    }

    /// Like [`load_model`](Self::load_model), for a scene that knows the components of `registry`.
    pub fn load_model_for(
        &self,
        path: &Path,
        registry: &Arc<Registry>,
        progress: &Progress,
    ) -> Result<Model, InterchangeError> {
        let survey = FolderSurvey::new(self.cache());
        self.find(path, Abilities::IMPORT)?.read_model(&Reading::new(path, progress, self, &survey).knowing(registry))
    }

    /// Reads the file that a [`Source`](maquette_assets::Source) names. This is slow, and can run on any thread.
    ///
    /// If it is only there in another letter case, or with its accents composed differently, that is a warning.
    pub fn load_assets(&self, path: &Path, progress: &Progress) -> Result<AssetFile, InterchangeError> {
        Reading::new(path, progress, self, &FolderSurvey::new(self.cache())).assets_at(path)
    }

    /// The files that a model [names](super::FileFormat::named_files), in order, whether or not they are there.
    pub fn named_files(&self, model: &Path, progress: &Progress) -> Result<Vec<PathBuf>, InterchangeError> {
        let survey = FolderSurvey::new(self.cache());
        let reading = Reading::new(model, progress, self, &survey);
        let mut files = self.find(model, Abilities::IMPORT)?.named_files(&reading)?;
        files.retain(|file| *file != reading.path);
        files.sort();
        files.dedup();
        Ok(files)
    }

    /// [Loads](Self::load_assets) several files on all cores, and gives the outcome for each in turn. Their folders are
    /// searched once for all of them, so this is much quicker than one at a time.
    pub fn load_all_assets(&self, paths: &[PathBuf], progress: &Progress) -> Vec<Result<AssetFile, InterchangeError>> {
        let Some(first) = paths.first() else { return Vec::new() };
        Reading::new(first, progress, self, &FolderSurvey::new(self.cache())).assets_at_each(paths)
    }
}

impl<'a> Reading<'a> {
    pub(crate) fn new(path: &Path, progress: &'a Progress, formats: &'a Formats, survey: &'a FolderSurvey) -> Self {
        Self {
            path: normalize(path),
            given_path: path.to_owned(),
            progress,
            formats,
            survey,
            registry: None,
            stamps: Mutex::default(),
        }
    }

    /// A reading of another file in the same load, which shares what that has learnt of the folders.
    pub(crate) fn of_other<'b>(&'b self, path: &Path, progress: &'b Progress) -> Reading<'b> {
        Reading { registry: self.registry.clone(), ..Reading::new(path, progress, self.formats, self.survey) }
    }

    pub(crate) fn knowing(self, registry: &Arc<Registry>) -> Self {
        Self { registry: Some(Arc::clone(registry)), ..self }
    }

    /// The components that a model may have.
    pub(crate) fn registry(&self) -> &Registry {
        static BUILT_IN: LazyLock<Registry> = LazyLock::new(Registry::new);
        self.registry.as_deref().unwrap_or_else(|| &BUILT_IN)
    }

    /// The file's absolute path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Where to say how far the reading is. Once it is cancelled, return [`InterchangeError::Cancelled`].
    pub fn progress(&self) -> &'a Progress {
        self.progress
    }

    /// The scale that was [asked for](Formats::with_units_per_metre), if any. It may be any number at all.
    pub fn units_per_metre(&self) -> Option<f64> {
        self.formats.units_per_metre
    }

    /// The file's contents. One that is past the limit of size, or is only a Git LFS pointer, is refused.
    pub fn bytes(&self) -> Result<Vec<u8>, InterchangeError> {
        self.read_and_watch(&self.path)
    }

    /// The file's text, from UTF-8 or UTF-16, without a byte-order mark.
    pub fn text(&self) -> Result<String, InterchangeError> {
        let bytes = self.bytes()?;
        Ok(decode_text(&bytes).map_err(|flaw| flaw.in_file(&self.path))?.into_owned())
    }

    /// The contents of a file that this one names, such as a list of materials. `name` counts from this file's folder,
    /// and is found in any letter case. A change to that file reloads this one, and so does its coming to be there.
    pub fn bytes_beside(&self, name: &str) -> Result<Vec<u8>, InterchangeError> {
        // Programs on Windows write backslashes.
        let path = normalize(&self.path.with_file_name("").join(name.replace('\\', "/")));
        self.read_and_watch(&self.respelled(&path).unwrap_or(path))
    }

    /// The error for contents that are broken. `place` is where in the file, such as `line 3`, and may be empty.
    pub fn error(&self, place: impl Display, cause: impl Display) -> InterchangeError {
        InterchangeError::Content { path: self.path.clone(), place: place.to_string(), cause: cause.to_string() }
    }

    /// Reads a scene of any format, with its assets.
    pub fn scene_at(&self, path: &Path, registry: &Arc<Registry>) -> Result<Opened, InterchangeError> {
        self.of_other(path, &self.progress.part()).open(registry)
    }

    /// Reads a model of any format.
    pub fn model_at(&self, path: &Path) -> Result<Model, InterchangeError> {
        self.formats.find(path, Abilities::IMPORT)?.read_model(&self.of_other(path, &self.progress.part()))
    }

    /// Reads the assets in a file of any format, as [`Formats::load_assets`] does.
    pub fn assets_at(&self, path: &Path) -> Result<AssetFile, InterchangeError> {
        if self.progress.is_cancelled() {
            return Err(InterchangeError::Cancelled);
        }
        let path = normalize(path);
        let format = self.formats.find(&path, Abilities::ASSETS)?;
        let Some(found) = self.respelled(&path) else {
            return format.read_assets(&self.of_other(&path, self.progress));
        };

        let mut file = format.read_assets(&self.of_other(&found, self.progress))?;
        file.note_found_as(&path, found);
        Ok(file)
    }

    /// Reads this file as a scene, in whichever format its name says.
    pub(crate) fn open(mut self, registry: &Arc<Registry>) -> Result<Opened, InterchangeError> {
        self = self.knowing(registry);
        let mut opened = Opened::new(Scene::with_registry(registry.clone()));
        self.formats.find(&self.given_path, Abilities::OPEN)?.read_scene(&self, &mut opened)?;
        opened.listed = self.survey.listed();
        // A model brings assets that none of its entities use.
        opened.scene.assets_mut().collect();
        opened.scene.propagate();
        self.progress.set_fraction(1.0);
        Ok(opened)
    }

    fn assets_at_each(&self, paths: &[PathBuf]) -> Vec<Result<AssetFile, InterchangeError>> {
        // One file has the progress bar to itself.
        if let [only] = paths {
            return vec![self.assets_at(only)];
        }
        parallel::map(paths, |index, path| {
            self.progress.set_fraction(index as f32 / paths.len() as f32);
            self.of_other(path, &self.progress.part()).assets_at(path)
        })
    }

    /// Where a file is, if it is only there in another spelling.
    pub(crate) fn respelled(&self, path: &Path) -> Option<PathBuf> {
        if path.exists() { None } else { self.survey.find_in_any_spelling(Path::new(""), path) }
    }

    fn read_and_watch(&self, path: &Path) -> Result<Vec<u8>, InterchangeError> {
        // First, so that a change made during the reading shows at the next look.
        self.watch(path);
        read_binary(path).map_err(InterchangeError::io(path))
    }

    pub(crate) fn watch(&self, path: &Path) {
        let mut stamps = self.stamps.lock().unwrap_or_else(PoisonError::into_inner);
        if stamps.iter().all(|stamp| stamp.path != path) {
            stamps.push(FileStamp::of(path));
        }
    }

    pub(crate) fn stamps(&self) -> Vec<FileStamp> {
        self.stamps.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}
