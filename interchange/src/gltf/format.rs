//! glTF as a format.

use std::path::PathBuf;

use maquette_scene::{Scene, Warning};

use super::named_files::named_files;
use super::{Purpose, export, read};
use crate::{Abilities, AssetFile, FileFormat, InterchangeError, Model, Opened, Reading, Writing};

/// A `.gltf` is written as one file, with its data embedded, unless the options say otherwise.
#[derive(Default)]
pub struct GltfFile {
    pub(super) encodings: export::Encodings,
}

impl FileFormat for GltfFile {
    fn name(&self) -> &'static str {
        "glTF"
    }

    fn endings(&self) -> &'static [&'static str] {
        &[".glb", ".gltf"]
    }

    fn abilities(&self) -> Abilities {
        Abilities::MODEL | Abilities::WRITE
    }

    fn read_scene(&self, reading: &Reading, opened: &mut Opened) -> Result<(), InterchangeError> {
        read(reading, Purpose::Scene)?.open(reading, opened)
    }

    fn read_model(&self, reading: &Reading) -> Result<Model, InterchangeError> {
        Ok(read(reading, Purpose::Model)?.model)
    }

    fn read_assets(&self, reading: &Reading) -> Result<AssetFile, InterchangeError> {
        Ok(read(reading, Purpose::Assets)?.model.assets)
    }

    fn named_files(&self, reading: &Reading) -> Result<Vec<PathBuf>, InterchangeError> {
        named_files(reading)
    }

    fn write(&self, scene: &Scene, writing: &Writing) -> Result<Vec<Warning>, InterchangeError> {
        export::write(scene, writing, &self.encodings)
    }
}
