//! The step that replaces a prefab's file. It is one step with the changes to the scene, so that a file which can't be
//! written leaves the scene as it was.

use std::path::{Path, PathBuf};

use maquette_scene::file::{self, Document, FileError, Fingerprint, Progress};
use maquette_scene::{Scene, SceneError, Warning, WarningKind};
use serde::{Deserialize, Serialize, Serializer};

use crate::edit::Edit;
use crate::step::{Direction, Step};

/// The text of a prefab's file before and after an edit; none where there was no file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Rewrite {
    #[serde(serialize_with = "lossily")]
    pub path: PathBuf,
    pub before: Option<String>,
    pub after: Option<String>,
}

/// A name that is not UTF-8 must not keep the rest of its edit out of the recovery log.
fn lossily<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&path.to_string_lossy())
}

/// What some edits have done to prefabs' files, in order, with those that build on each other joined.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Rewrites(Vec<Rewrite>);

impl Rewrites {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn push(&mut self, mut later: Rewrite) {
        // If someone else wrote in between they stay apart, so that undoing never takes that change away.
        if let Some(index) = self.0.iter().rposition(|earlier| earlier.path == later.path)
            && self.0[index].after == later.before
        {
            later.before = self.0.remove(index).before;
        }
        if later.before != later.after {
            self.0.push(later);
        }
    }

    pub fn append(&mut self, later: Self) {
        for rewrite in later.0 {
            self.push(rewrite);
        }
    }

    pub fn follow_moved_files(&mut self, moved: &dyn Fn(&Path) -> Option<PathBuf>) {
        for rewrite in &mut self.0 {
            rewrite.follow_moved_files(moved);
        }
    }

    /// What to tell the user about the files that doing all this would leave alone.
    pub fn warnings(&self) -> Vec<Warning> {
        self.0.iter().filter_map(Rewrite::warning).collect()
    }

    /// As steps that have run already.
    pub fn into_steps(self) -> impl Iterator<Item = Step> {
        self.0.into_iter().map(|rewrite| Step::PrefabFile(Box::new(rewrite)))
    }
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
    fn warning(&self) -> Option<Warning> {
        let is_left = self.after.is_some() && self.untouched().is_none();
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
