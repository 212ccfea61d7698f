//! A scene's sections as text inside a file of another format, so that they come back when we open that.

use std::path::Path;

use maquette_scene::Scene;
use maquette_scene::file::{AssetTable, Document, FileError};

use crate::{Opened, Progress, Reading};

/// A scene file with no entities, or nothing if there is nothing to say. The sky image's path counts from `path`.
pub fn to_text(mut settings: Document, scene: &Scene, path: &Path) -> String {
    if settings == Document::default() {
        return String::new();
    }
    settings.assets = AssetTable::of(scene.assets(), scene.environment().sky_image);
    settings.to_text(Some(path), &Progress::new()).expect("only entities and materials can be unwritable")
}

/// Reads that text, and loads the sky image that it lists.
pub fn read(text: &str, reading: &Reading, opened: &mut Opened) -> Result<Document, FileError> {
    let (settings, _) = Document::parse(text, reading.path(), opened.scene.registry(), &Progress::new())?;
    if let Some(id) = settings.foreign.environment().sky_image
        && let Some(source) = settings.assets.source(id)
    {
        opened.scene.assets_mut().declare(id, source.clone());
        opened.take_in(&source.path, reading.assets_at(&source.path));
    }
    Ok(settings)
}
