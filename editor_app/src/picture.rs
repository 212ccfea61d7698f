//! Saving the viewport as a PNG.

use std::path::{Path, PathBuf};

use image::codecs::png::PngEncoder;
use image::{Rgba, RgbaImage, imageops};
use maquette_scene::file::write_atomically;
use maquette_viewport::{Placement, Viewport};

use crate::{DrawError, Editor};

#[derive(Debug, thiserror::Error)]
pub(crate) enum PictureError {
    #[error(transparent)]
    Draw(#[from] DrawError),
    #[error("can't write {}: {}", .0.display(), .1)]
    Write(PathBuf, std::io::Error),
}

/// Draws the viewport at its physical size, with each view in its place and any letterbox bars, and returns that size.
pub(crate) fn save(editor: &mut Editor, path: &Path) -> Result<[u32; 2], PictureError> {
    let screenshots = editor.screenshot_views()?;
    let mut whole = Viewport::default();
    whole.set_placement(Placement { aspect: None, ..*editor.session.view_area() }).expect("the session has checked it");
    let mut picture = RgbaImage::from_pixel(whole.extent().x, whole.extent().y, Rgba([0, 0, 0, 255]));
    for (screenshot, view) in screenshots.into_iter().zip(editor.session.views()) {
        let [width, height] = screenshot.extent;
        let image = RgbaImage::from_raw(width, height, screenshot.rgba).expect("four bytes a pixel");
        let corner = whole.image_from_window(view.viewport.image_rect().min).round();
        imageops::replace(&mut picture, &image, corner.x as i64, corner.y as i64);
    }
    write_atomically(path, |file| picture.write_with_encoder(PngEncoder::new(file)).map_err(std::io::Error::other))
        .map_err(|error| PictureError::Write(path.to_owned(), error))?;
    Ok(picture.dimensions().into())
}
