//! Images as a format.

use crate::{Abilities, AssetFile, FileFormat, InterchangeError, Reading, picture};

pub struct ImageFile;

impl FileFormat for ImageFile {
    fn name(&self) -> &'static str {
        "Image"
    }

    fn endings(&self) -> &'static [&'static str] {
        &[".png", ".jpg", ".jpeg", ".webp", ".ktx2", ".tga", ".bmp"]
    }

    fn abilities(&self) -> Abilities {
        Abilities::ASSETS | Abilities::IMAGE
    }

    fn read_assets(&self, reading: &Reading) -> Result<AssetFile, InterchangeError> {
        picture::read_textures(reading.path(), reading.survey.cache.as_ref())
    }
}
