//! Luth's scenes and materials as formats.

use maquette_scene::{Scene, Warning};

use super::project::LuthProject;
use super::{material, primitives, read, write};
use crate::{Abilities, AssetFile, FileFormat, InterchangeError, Opened, Reading, Writing};

pub struct LuthScene;

impl FileFormat for LuthScene {
    fn name(&self) -> &'static str {
        "Luth"
    }

    fn endings(&self) -> &'static [&'static str] {
        &[".luth"]
    }

    fn abilities(&self) -> Abilities {
        Abilities::OPEN | Abilities::ASSETS | Abilities::WRITE | Abilities::MERGE
    }

    fn read_scene(&self, reading: &Reading, opened: &mut Opened) -> Result<(), InterchangeError> {
        read::read(reading, opened)
    }

    /// The only assets that name a scene as their source are the copies of Luth's built-in models.
    fn read_assets(&self, reading: &Reading) -> Result<AssetFile, InterchangeError> {
        Ok(primitives::fitted_primitives(reading.path()))
    }

    fn write(&self, scene: &Scene, writing: &Writing) -> Result<Vec<Warning>, InterchangeError> {
        write::write(scene, writing)
    }
}

pub struct LuthMaterial;

impl FileFormat for LuthMaterial {
    fn name(&self) -> &'static str {
        "Luth material"
    }

    fn endings(&self) -> &'static [&'static str] {
        &[".mat"]
    }

    fn abilities(&self) -> Abilities {
        Abilities::ASSETS
    }

    fn read_assets(&self, reading: &Reading) -> Result<AssetFile, InterchangeError> {
        material::read(reading.path(), &LuthProject::around(reading.path(), reading.survey))
    }
}
