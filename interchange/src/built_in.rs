//! The formats that come with Maquette, and short cuts for a program that needs no others.

use std::any::Any;
use std::path::Path;
use std::sync::Arc;

use maquette_scene::{Registry, Scene, Warning};

use crate::blend::BlendFile;
use crate::file_name::extension;
use crate::gltf::GltfFile;
use crate::image_file::ImageFile;
use crate::luth::{LuthMaterial, LuthScene};
use crate::quake::QuakeMap;
use crate::scene_file::SceneFile;
use crate::sky_file::SkyFile;
use crate::{Abilities, AssetFile, Formats, InterchangeError, Model, Opened, Progress};

impl Formats {
    /// The built-in formats.
    pub fn new() -> Self {
        let mut formats = Self::none();
        formats.add(SceneFile);
        formats.add(GltfFile::default());
        #[cfg(feature = "fbx")]
        formats.add(crate::fbx::FbxFile).add(crate::fbx::ObjFile);
        formats.add(BlendFile::default());
        formats.add(LuthScene);
        formats.add(LuthMaterial);
        formats.add(QuakeMap);
        formats.add(ImageFile);
        formats.add(SkyFile);
        formats
    }

    /// Whether the name is that of a `.scene.ron` file. Writing one is saving, and writing anything else is exporting.
    pub fn is_scene_file(&self, path: &Path) -> bool {
        self.find(path, Abilities::WRITE).is_ok_and(|format| (format as &dyn Any).is::<SceneFile>())
    }
}

impl Default for Formats {
    fn default() -> Self {
        Self::new()
    }
}

/// A built-in kind of file that holds a scene. [`Formats`] also knows those that were added.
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
            _ => Err(InterchangeError::Extension {
                path: path.to_owned(),
                expected: ".scene.ron, .luth, .gltf or .glb",
                advice: None,
            }),
        }
    }
}

/// [`Formats::open`] with the built-in formats: reads a scene, and every asset that it uses.
pub fn open(path: &Path, registry: &Arc<Registry>, progress: &Progress) -> Result<Opened, InterchangeError> {
    Formats::new().open(path, registry, progress)
}

/// [`Formats::write`] with the built-in formats: writes a scene atomically, and says what the format can't hold.
pub fn write(scene: &Scene, path: &Path) -> Result<Vec<String>, InterchangeError> {
    Ok(Warning::texts(&Formats::new().write(scene, path, &Progress::new())?))
}

impl Model {
    /// [`Formats::load_model`] with the built-in formats: reads a glTF, FBX, OBJ or `.blend` file.
    pub fn load(path: &Path, progress: &Progress) -> Result<Self, InterchangeError> {
        Formats::new().load_model(path, progress)
    }
}

impl AssetFile {
    /// [`Formats::load_assets`] with the built-in formats: reads the file that a source names.
    pub fn load(path: &Path, progress: &Progress) -> Result<Self, InterchangeError> {
        Formats::new().load_assets(path, progress)
    }
}
