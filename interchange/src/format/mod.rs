//! What a file format is. Ours and a game's are the same kind of thing: a [`FileFormat`] in a list of [`Formats`].
//!
//! A format never names another. To read a file that its own refers to, it asks its [`Reading`], which asks the list.

mod model_builder;
mod reading;
mod registry;
mod writing;

use std::any::Any;
use std::path::PathBuf;

use maquette_scene::{Scene, Warning};

pub use self::model_builder::ModelBuilder;
pub use self::reading::Reading;
pub use self::registry::Formats;
pub use self::writing::Writing;
use crate::{AssetFile, InterchangeError, Model, Opened};

bitflags::bitflags! {
    /// What a [`FileFormat`] can be used for.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Abilities: u32 {
        /// A file can be opened as the scene, through [`FileFormat::read_scene`].
        const OPEN = 1;
        /// A file can be added to a scene, or placed in it, through [`FileFormat::read_model`].
        const IMPORT = 1 << 1;
        /// A scene can refer to a file's assets, which are loaded and reloaded through [`FileFormat::read_assets`].
        const ASSETS = 1 << 2;
        /// A file is an image. Its assets are two textures: one of colours, and one of data.
        const IMAGE = 1 << 3;
        /// A scene can be written as a file, through [`FileFormat::write`].
        const WRITE = 1 << 4;
        /// A file's entities have the same UUIDs at every reading, so unsaved edits can be merged with changes to it.
        const MERGE = 1 << 5;
        /// A file does not say how long its unit is, so the format heeds [`Reading::units_per_metre`].
        const UNITS = 1 << 6;
        /// A file is an image of the sky. Its one asset is a [`Panorama`](maquette_assets::Panorama).
        const SKY = 1 << 7;

        /// All that [`FileFormat::read_model`] alone gives.
        const MODEL = Self::OPEN.bits() | Self::IMPORT.bits() | Self::ASSETS.bits();
    }
}

/// A kind of file. It has the methods that its [`Abilities`] call for, and they may run on any thread.
///
/// ```
/// use maquette_interchange::{Abilities, FileFormat, Formats, InterchangeError, Model, ModelBuilder, Progress, Reading};
/// use maquette_scene::Row;
///
/// /// One name a line.
/// struct Cast;
///
/// impl FileFormat for Cast {
///     fn name(&self) -> &'static str {
///         "Cast list"
///     }
///
///     fn endings(&self) -> &'static [&'static str] {
///         &[".cast"]
///     }
///
///     fn abilities(&self) -> Abilities {
///         Abilities::MODEL
///     }
///
///     fn read_model(&self, reading: &Reading) -> Result<Model, InterchangeError> {
///         let mut model = ModelBuilder::new(reading);
///         for name in reading.text()?.lines() {
///             model.add_entity(Row::new(name))?;
///         }
///         Ok(model.finish())
///     }
/// }
///
/// let mut formats = Formats::new();
/// formats.add(Cast);
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("play.cast");
/// std::fs::write(&path, "Hero\nVillain")?;
/// let opened = formats.open(&path, &Default::default(), &Progress::new())?;
/// assert_eq!(opened.scene.len(), 3);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait FileFormat: Any + Send + Sync {
    /// What people call it, as in `glTF`.
    fn name(&self) -> &'static str;

    /// How its files' names end, each with its dot, as in `.glb`. A name that is typed with none gets the first.
    fn endings(&self) -> &'static [&'static str];

    /// What it can be used for.
    fn abilities(&self) -> Abilities;

    /// Fills the empty scene of `opened`. By default that is with one copy of [the model](Self::read_model).
    fn read_scene(&self, reading: &Reading, opened: &mut Opened) -> Result<(), InterchangeError> {
        opened.add_model(&self.read_model(reading)?)
    }

    /// Reads the file's entities and their assets. A [`ModelBuilder`] gathers them.
    fn read_model(&self, reading: &Reading) -> Result<Model, InterchangeError> {
        Err(reading.error("", format_args!("{} files can't be read as models", self.name())))
    }

    /// Reads the file's assets alone. By default they are those of [the model](Self::read_model).
    fn read_assets(&self, reading: &Reading) -> Result<AssetFile, InterchangeError> {
        Ok(self.read_model(reading)?.assets)
    }

    /// The other files that a model needs and finds by their paths from it, so that they can be moved together. By
    /// default it [reads the model](Self::read_model) to see which those are; a format may know a quicker way.
    fn named_files(&self, reading: &Reading) -> Result<Vec<PathBuf>, InterchangeError> {
        Ok(self.read_model(reading)?.assets.stamps.into_iter().map(|stamp| stamp.path).collect())
    }

    /// Writes a scene, and returns warnings about what the format can't hold.
    fn write(&self, _scene: &Scene, writing: &Writing) -> Result<Vec<Warning>, InterchangeError> {
        Err(writing.error(format_args!("{} files can't be written", self.name())))
    }
}
