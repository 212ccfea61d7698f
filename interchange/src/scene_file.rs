//! `.scene.ron` as a format. The reading and writing themselves are the scene crate's.

use maquette_scene::file::{self, Document, FileError};
use maquette_scene::{Scene, Warning, WarningKind};

use crate::{Abilities, FileFormat, InterchangeError, Opened, Reading, Writing};

/// The only format that holds everything, so writing it counts as saving.
pub struct SceneFile;

impl FileFormat for SceneFile {
    fn name(&self) -> &'static str {
        "Maquette scene"
    }

    fn endings(&self) -> &'static [&'static str] {
        &[".scene.ron"]
    }

    fn abilities(&self) -> Abilities {
        Abilities::OPEN | Abilities::WRITE | Abilities::MERGE
    }

    fn read_scene(&self, reading: &Reading, opened: &mut Opened) -> Result<(), InterchangeError> {
        let path = &reading.given_path;
        let progress = reading.progress();
        let loaded = progress.stage(0.0..0.5, || file::load(path, opened.scene.registry(), progress));
        let loaded = loaded.map_err(from_file_error)?;
        opened.scene = loaded.scene;
        opened.fingerprint = Some(loaded.fingerprint);
        opened.warn_each(loaded.typed_warnings);
        for fault in loaded.typed_mended {
            opened.note_mended(fault);
        }
        if let Some(warning) = conflicts_warning(&opened.scene) {
            opened.warn(warning.in_file(path));
        }
        progress.stage(0.5..1.0, || reading.load_missing_assets(opened))
    }

    fn write(&self, scene: &Scene, writing: &Writing) -> Result<Vec<Warning>, InterchangeError> {
        Document::of(scene)
            .save(&writing.reading.given_path, None, writing.progress(), drop)
            .map_err(from_file_error)?;
        Ok(Vec::new())
    }
}

fn conflicts_warning(scene: &Scene) -> Option<Warning> {
    let first = scene.conflict(0)?;
    let text = match scene.conflicts().len() {
        1 => "the scene has a merge conflict to resolve".to_owned(),
        count => format!("the scene has {count} merge conflicts to resolve"),
    };
    Some(Warning::new(WarningKind::Conflict, text).about(first.entity()))
}

fn from_file_error(error: FileError) -> InterchangeError {
    if matches!(error, FileError::Cancelled) { InterchangeError::Cancelled } else { error.into() }
}
