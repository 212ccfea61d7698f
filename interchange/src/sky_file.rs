//! Radiance and OpenEXR images as a format. They are told apart by their first bytes.

use std::io::Cursor;

use glam::UVec2;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use maquette_assets::Panorama;

use crate::asset_file::AssetDraft;
use crate::picture::contain;
use crate::{Abilities, AssetFile, FileFormat, InterchangeError, Reading, limits};

pub struct SkyFile;

impl FileFormat for SkyFile {
    fn name(&self) -> &'static str {
        "Sky image"
    }

    fn endings(&self) -> &'static [&'static str] {
        &[".hdr", ".exr"]
    }

    fn abilities(&self) -> Abilities {
        Abilities::ASSETS | Abilities::SKY
    }

    fn read_assets(&self, reading: &Reading) -> Result<AssetFile, InterchangeError> {
        if reading.path().metadata().is_ok_and(|file| file.len() > limits::SKY_FILE_BYTES) {
            let cause = format!("it is larger than the limit of {} GiB for a sky", limits::SKY_FILE_BYTES >> 30);
            return Err(reading.error("", cause));
        }
        let bytes = reading.bytes()?;
        let panorama = contain(|| decode(&bytes)).map_err(|cause| reading.error("", cause))?;
        let drafts = vec![AssetDraft::named_after_file("", panorama)];
        Ok(AssetFile::new(reading.path(), drafts, reading.stamps(), Vec::new()))
    }
}

fn decode(bytes: &[u8]) -> Result<Panorama, String> {
    let format = image::guess_format(bytes).ok().filter(|it| matches!(it, ImageFormat::Hdr | ImageFormat::OpenExr));
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format.ok_or("it is not an HDR or OpenEXR image")?);
    // Ours is the limit that is stated, and it is checked before any pixel is read.
    reader.no_limits();
    let damaged = |error| format!("the image is damaged: {error}");
    let decoder = reader.into_decoder().map_err(damaged)?;
    let extent = UVec2::from(decoder.dimensions());
    let [most_wide, most_high] = limits::SKY_EXTENT;
    if extent.x > most_wide || extent.y > most_high {
        return Err(format!(
            "the image is {}×{}, past the limit of {most_wide}×{most_high} for a sky",
            extent.x, extent.y
        ));
    }
    let rgb = DynamicImage::from_decoder(decoder).map_err(damaged)?.into_rgb32f().into_raw();
    Ok(Panorama::new(extent, rgb).ok_or("it has no pixels")?)
}
