//! FBX and OBJ as formats.

use std::path::PathBuf;

use super::parse::{self, Extent, ParsedFile};
use super::{build, images};
use crate::{Abilities, AssetFile, FileFormat, InterchangeError, Model, Opened, Reading, metering};

/// Binary or text.
pub struct FbxFile;

impl FileFormat for FbxFile {
    fn name(&self) -> &'static str {
        "FBX"
    }

    fn endings(&self) -> &'static [&'static str] {
        &[".fbx"]
    }

    fn abilities(&self) -> Abilities {
        Abilities::MODEL
    }

    fn read_scene(&self, reading: &Reading, opened: &mut Opened) -> Result<(), InterchangeError> {
        opened.add_model(&self.read_model(reading)?)?;
        metering::fit_opened(opened, reading.path());
        Ok(())
    }

    fn read_model(&self, reading: &Reading) -> Result<Model, InterchangeError> {
        build(reading, &parse::fbx(reading, Extent::Everything)?, true)
    }

    fn read_assets(&self, reading: &Reading) -> Result<AssetFile, InterchangeError> {
        Ok(build(reading, &parse::fbx(reading, Extent::Everything)?, false)?.assets)
    }

    fn named_files(&self, reading: &Reading) -> Result<Vec<PathBuf>, InterchangeError> {
        Ok(named_files(reading, &parse::fbx(reading, Extent::Materials)?))
    }
}

/// With the `.mtl` files that it names.
pub struct ObjFile;

impl FileFormat for ObjFile {
    fn name(&self) -> &'static str {
        "OBJ"
    }

    fn endings(&self) -> &'static [&'static str] {
        &[".obj"]
    }

    fn abilities(&self) -> Abilities {
        Abilities::MODEL
    }

    fn read_model(&self, reading: &Reading) -> Result<Model, InterchangeError> {
        build(reading, &parse::obj(reading, Extent::Everything)?, true)
    }

    fn read_assets(&self, reading: &Reading) -> Result<AssetFile, InterchangeError> {
        Ok(build(reading, &parse::obj(reading, Extent::Everything)?, false)?.assets)
    }

    fn named_files(&self, reading: &Reading) -> Result<Vec<PathBuf>, InterchangeError> {
        Ok(named_files(reading, &parse::obj(reading, Extent::Materials)?))
    }
}

/// The lists of materials that were read, and the images that are not embedded.
fn named_files(reading: &Reading, file: &ParsedFile) -> Vec<PathBuf> {
    let mut files = Vec::from_iter(reading.stamps().into_iter().map(|stamp| stamp.path));
    for image in file.scene.texture_files.iter().filter(|image| image.content.is_empty()) {
        files.push(images::locate(image, &file.search));
    }
    files
}
