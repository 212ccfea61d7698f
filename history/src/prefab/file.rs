//! The step that replaces a prefab's file. It is one step with the changes to the scene, so that a file which can't be
//! written leaves the scene as it was.

use std::path::{Path, PathBuf};

use maquette_scene::file::{self, Document, FileError, Fingerprint, Progress};
use maquette_scene::{Scene, SceneError, Warning, WarningKind};

use crate::edit::Edit;
use crate::step::Direction;

/// The text of a prefab's file before and after an edit; none where there was no file.
#[derive(Debug)]
pub(crate) struct Rewrite {
    pub path: PathBuf,
    pub before: Option<String>,
    pub after: Option<String>,
}

fn refused(error: FileError) -> SceneError {
    SceneError::PrefabFile(error.to_string())
}

/// What the file at `path` holds, if it is there.
pub(super) fn read(path: &Path) -> Result<Option<String>, SceneError> {
    if path.exists() { file::read_text(path).map(|(text, _)| Some(text)).map_err(refused) } else { Ok(None) }
}

pub(super) fn parse(text: &str, path: &Path, scene: &Scene) -> Result<Document, SceneError> {
    Ok(Document::parse(text, path, scene.registry(), &Progress::new()).map_err(refused)?.0)
}

pub(crate) fn rewrite(edit: &mut Edit<'_>, path: PathBuf, text: String) -> Result<(), SceneError> {
    edit.rewrite(Rewrite { before: read(&path)?, after: Some(text), path })
}

impl Rewrite {
    /// Mends both texts as the file itself has been mended, so that it is not taken for changed.
    pub fn follow_moved_files(&mut self, moved: &dyn Fn(&Path) -> Option<PathBuf>) {
        let new_path = moved(&self.path).unwrap_or_else(|| self.path.clone());
        for text in [&mut self.before, &mut self.after].into_iter().flatten() {
            // What a new prefab was written over need not have been a scene.
            if let Ok(Some(mended)) = file::mend_sources(text, [&self.path, &new_path], moved) {
                *text = mended;
            }
        }
        self.path = new_path;
    }

    /// What the file holds now, unless someone has changed it since this step last ran.
    fn untouched(&self) -> Option<Option<String>> {
        read(&self.path).ok().filter(|found| *found == self.before || *found == self.after)
    }

    /// What to tell the user if running this would leave the file alone.
    pub fn warning(&self, direction: Direction) -> Option<Warning> {
        let is_left = direction.choose(&self.before, &self.after).is_some() && self.untouched().is_none();
        let text = format!("{} has been changed since, so it is left as it is", self.path.display());
        is_left.then(|| Warning::new(WarningKind::Inexact, text).in_file(&self.path))
    }

    /// A file that was made stays when that is undone, since other scenes may have come to use it.
    pub fn run(&self, scene: &mut Scene, direction: Direction) -> Result<(), SceneError> {
        let (Some(text), Some(found)) = (direction.choose(&self.before, &self.after), self.untouched()) else {
            return Ok(());
        };
        // The scene first, which refuses a cycle.
        match parse(text, &self.path, scene) {
            Ok(document) => drop(scene.set_prefab(&self.path, document)?),
            // What a new prefab was written over need not have been a scene.
            Err(_) if direction == Direction::Backward => {}
            Err(error) => return Err(error),
        }
        if found.as_ref() == Some(text) {
            return Ok(());
        }
        let expected = found.as_ref().map(|found| Fingerprint::of(found.as_bytes()));
        let folder = self.path.parent().map_or(Ok(()), std::fs::create_dir_all);
        let written = folder
            .map_err(|source| FileError::Write { path: self.path.clone(), source })
            .and_then(|()| file::save_text(text, &self.path, expected));
        if written.is_err()
            && let Some(old) = found.and_then(|found| parse(&found, &self.path, scene).ok())
        {
            scene.set_prefab(&self.path, old)?;
        }
        written.map_err(refused)
    }
}
