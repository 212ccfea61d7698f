//! Saving the viewport as a PNG.

use std::path::{Path, PathBuf};

use image::codecs::png::PngEncoder;
use image::{Rgba, RgbaImage, imageops};
use maquette_scene::file::write_atomically;

use crate::{DrawError, Editor};

#[derive(Debug, thiserror::Error)]
pub(crate) enum PictureError {
    #[error(transparent)]
    Draw(#[from] DrawError),
    #[error("can't write {}: {}", .0.display(), .1)]
    Write(PathBuf, std::io::Error),
}

/// Draws the viewport at its physical size, with any letterbox bars, and returns that size.
pub(crate) fn save(editor: &mut Editor, path: &Path) -> Result<[u32; 2], PictureError> {
    let screenshot = editor.screenshot()?;
    let [width, height] = screenshot.extent;
    let mut picture = RgbaImage::from_raw(width, height, screenshot.rgba).expect("four bytes a pixel");

    let viewport = editor.session.viewport();
    let placement = viewport.placement();
    if placement.aspect.is_some() {
        let [min, max] = [placement.origin, placement.origin + placement.size]
            .map(|corner| viewport.image_from_window(corner).round());
        let size = (max - min).as_uvec2();
        let mut framed = RgbaImage::from_pixel(size.x, size.y, Rgba([0, 0, 0, 255]));
        imageops::replace(&mut framed, &picture, -min.x as i64, -min.y as i64);
        picture = framed;
    }
    write_atomically(path, |file| picture.write_with_encoder(PngEncoder::new(file)).map_err(std::io::Error::other))
        .map_err(|error| PictureError::Write(path.to_owned(), error))?;
    Ok(picture.dimensions().into())
}
