//! The files that a model names, such as the `.bin` and the images of a `.gltf`.
//!
//! A model's file is the artist's, and is never rewritten. So what it names must keep its place relative to the model:
//! it goes along, or the move is refused.

use std::path::{Path, PathBuf};

use maquette_interchange::Progress;

use super::step::{contents, is_there};
use crate::error::ProjectError;
use crate::path_change::{PathChange, in_real_folder};
use crate::search::ProjectSearch;

/// What has to go along with a move.
#[derive(Default)]
pub(super) struct Companions {
    pub moved: Vec<PathChange>,
    /// Those that other models need to stay.
    pub copied: Vec<PathChange>,
}

impl Companions {
    /// `files` are all those of the search.
    pub fn of(
        change: &PathChange,
        search: &ProjectSearch,
        files: &[PathBuf],
        progress: &Progress,
    ) -> Result<Self, ProjectError> {
        let real = PathChange::new(&in_real_folder(change.from()), &in_real_folder(change.to()));
        let mut companions = Self::default();
        if change.from().is_file() && search.is_model(change.from()) {
            companions.gather(&real, search, files, progress)?;
        } else if !search.formats.is_scene_file(change.from()) {
            require_unbroken(&real, &search.named_by_models(files, progress))?;
        }
        // Luth, like other engines, keeps a file's identity beside it.
        let [meta, moved_meta] = [change.from(), change.to()].map(|path| path.with_added_extension("meta"));
        if meta.is_file() {
            companions.moved.push(PathChange::new(&meta, &moved_meta));
        }
        Ok(companions)
    }

    fn gather(
        &mut self,
        model: &PathChange,
        search: &ProjectSearch,
        files: &[PathBuf],
        progress: &Progress,
    ) -> Result<(), ProjectError> {
        let (Some(old_folder), Some(new_folder)) = (model.from().parent(), model.to().parent()) else { return Ok(()) };
        if old_folder == new_folder {
            return Ok(());
        }
        let mut named = search.formats.named_files(model.from(), &progress.part()).map_err(|error| {
            ProjectError::Refused(format!("the files that must go with the model are not known: {error}"))
        })?;
        named.retain(|file| file.is_file());
        // Every model is read for this, so only if it is needed.
        let uses = if named.is_empty() { Vec::new() } else { search.named_by_models(files, progress) };
        for file in named {
            let needed_at = same_way(model.from(), model.to(), &file);
            if needed_at == file || contents(&needed_at).is_some_and(|twin| contents(&file) == Some(twin)) {
                continue;
            }
            if !file.starts_with(old_folder) {
                return Err(would_lose(model.from(), &file));
            }
            if is_there(&needed_at) {
                let (model, taken) = (model.from().display(), needed_at.display());
                return Err(ProjectError::Refused(format!("{model} needs its own {taken}, but another file is there")));
            }
            let real_file = in_real_folder(&file);
            let is_shared = uses.iter().any(|(user, used)| *used == real_file && user != model.from());
            let list = if is_shared { &mut self.copied } else { &mut self.moved };
            list.push(PathChange::new(&file, &needed_at));
        }
        Ok(())
    }
}

/// Refuses a change that parts any model from a file that it names.
fn require_unbroken(change: &PathChange, uses: &[(PathBuf, PathBuf)]) -> Result<(), ProjectError> {
    for (model, file) in uses {
        let [new_model, new_file] = [model, file].map(|path| change.apply(path).unwrap_or_else(|| path.clone()));
        if same_way(model, &new_model, file) != new_file {
            return Err(would_lose(model, file));
        }
    }
    Ok(())
}

fn would_lose(model: &Path, file: &Path) -> ProjectError {
    let (model, file) = (model.display(), file.display());
    ProjectError::Refused(format!("{model} needs {file}, and would no longer find it; move a folder that holds both"))
}

/// Where the way that leads from the model's old place to `file` leads from its new one.
fn same_way(old_model: &Path, new_model: &Path, file: &Path) -> PathBuf {
    let mut reached = new_model.to_owned();
    for folder in old_model.ancestors().skip(1) {
        reached.pop();
        if let Ok(rest) = file.strip_prefix(folder) {
            return reached.join(rest);
        }
    }
    // It is on another drive, so the model names it in full.
    file.to_owned()
}
