//! Opening and writing a scene in whichever format its file's name says.

use std::path::Path;
use std::sync::Arc;

use maquette_scene::file::{self, FileError, Fingerprint, normalize};
use maquette_scene::{Registry, Scene};

use crate::error::Flaw;
use crate::survey::Survey;
use crate::{AssetFile, InterchangeError, Model, Progress, Watcher, gltf, luth};

/// A kind of file that holds a scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// `.scene.ron`, the only one that holds everything.
    Scene,
    /// `.gltf`. It is written as one file, with its data embedded.
    Gltf,
    /// `.glb`.
    Glb,
    /// `.luth`.
    Luth,
}

impl Format {
    /// The format that a path's extension names, in any letter case.
    pub fn of(path: &Path) -> Result<Self, InterchangeError> {
        match extension(path).as_str() {
            "ron" => Ok(Self::Scene),
            "gltf" => Ok(Self::Gltf),
            "glb" => Ok(Self::Glb),
            "luth" => Ok(Self::Luth),
            _ => {
                Err(InterchangeError::Extension { path: path.to_owned(), expected: ".scene.ron, .luth, .gltf or .glb" })
            }
        }
    }
}

pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// A file's name without its extension, or the two of `wall.gltf.glb`.
pub(crate) fn stem(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    stem.strip_suffix(".gltf").unwrap_or(&stem).to_owned()
}

/// A scene fresh from a file, with its assets loaded and its world transforms up to date.
#[derive(Debug)]
#[non_exhaustive]
pub struct Opened {
    /// The scene.
    pub scene: Scene,
    /// What was missing, ignored or mended.
    pub warnings: Vec<String>,
    /// The faults of the file that the scene no longer shows, so that [`faults`](crate::faults()) can't find them: a
    /// parent that is not there, or a value that was refused. They are told in the warnings too.
    pub mended: Vec<String>,
    /// What a `.scene.ron` file held, for noticing later that someone has changed it.
    pub fingerprint: Option<Fingerprint>,
    /// Knows the state in which each asset's file was read.
    pub watcher: Watcher,
    /// For tests: how many entries of folders were listed in search of assets.
    #[doc(hidden)]
    pub listed: usize,
}

/// Reads a scene of any [`Format`], and every asset that it uses. This is slow, and can run on any thread.
///
/// An asset that can't be read is a warning: it stays declared, so that saving keeps the reference.
pub fn open(path: &Path, registry: &Arc<Registry>, progress: &Progress) -> Result<Opened, InterchangeError> {
    let mut opened = Opened {
        scene: Scene::with_registry(registry.clone()),
        warnings: Vec::new(),
        mended: Vec::new(),
        fingerprint: None,
        watcher: Watcher::default(),
        listed: 0,
    };
    let survey = Survey::default();
    match Format::of(path)? {
        Format::Scene => {
            let loaded = progress.stage(0.0..0.5, || file::load(path, registry, progress)).map_err(from_file_error)?;
            (opened.scene, opened.warnings, opened.mended, opened.fingerprint) =
                (loaded.scene, loaded.warnings, loaded.mended, Some(loaded.fingerprint));
            opened.warnings.extend(match opened.scene.conflicts().len() {
                0 => None,
                1 => Some("the scene has a merge conflict to resolve".to_owned()),
                count => Some(format!("the scene has {count} merge conflicts to resolve")),
            });
            progress.stage(0.5..1.0, || opened.load_missing(progress, &survey))?;
        }
        Format::Gltf | Format::Glb => {
            let model = Model::load(path, progress)?;
            let entities = model.instantiate(opened.scene.assets_mut());
            opened.scene.restore(&entities).map_err(|error| Flaw::from(error).in_file(path))?;
            opened.watcher.track(model.file());
            opened.warnings = model.assets.warnings;
        }
        Format::Luth => luth::read(&normalize(path), &mut opened, progress, &survey)?,
    }
    opened.listed = survey.listed();
    opened.scene.assets_mut().collect();
    opened.scene.propagate();
    progress.set_fraction(1.0);
    Ok(opened)
}

/// Writes a scene in the format that the path names, atomically. Returns warnings about what that format can't hold.
pub fn write(scene: &Scene, path: &Path) -> Result<Vec<String>, InterchangeError> {
    match Format::of(path)? {
        Format::Scene => file::save(scene, path).map(|_| Vec::new()).map_err(from_file_error),
        Format::Gltf | Format::Glb => gltf::export::write(scene, path),
        Format::Luth => luth::write(scene, &normalize(path)),
    }
}

fn from_file_error(error: FileError) -> InterchangeError {
    if matches!(error, FileError::Cancelled) { InterchangeError::Cancelled } else { error.into() }
}

impl Opened {
    /// Loads each asset that is declared but missing. What can't be loaded is a warning.
    fn load_missing(&mut self, progress: &Progress, survey: &Survey) -> Result<(), InterchangeError> {
        let paths = self.scene.assets().missing_files();
        for (path, file) in paths.iter().zip(AssetFile::load_all_in(&paths, progress, survey)) {
            match file {
                Err(InterchangeError::Cancelled) => return Err(InterchangeError::Cancelled),
                file => _ = self.take_in(path, file),
            }
        }
        Ok(())
    }

    /// Gives the assets that were declared from a file their values, or says why they have none.
    pub(crate) fn take_in(&mut self, path: &Path, file: Result<AssetFile, InterchangeError>) -> Option<AssetFile> {
        match &file {
            Ok(file) => {
                self.warnings.extend_from_slice(file.warnings());
                self.warnings.extend(file.refresh(self.scene.assets_mut()));
                self.watcher.track(file);
            }
            Err(error) => {
                self.warnings.push(format!("an asset is missing: {error}"));
                self.watcher.track_unread(path);
            }
        }
        file.ok()
    }
}
