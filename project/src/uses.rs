//! Which of a project's files use a file: scenes, directly or through a prefab, and models that name it.

use std::collections::{HashMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};

use maquette_interchange::Progress;
use maquette_scene::file::{FileError, real_path};

use crate::error::ProjectError;
use crate::path_change::{PathChange, folded_name};
use crate::search::{ProjectSearch, may_mention};

/// A scene or a model that uses a file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FileUser {
    /// The scene or model.
    pub path: PathBuf,
    /// The prefab or model by way of which it does, unless it names the file itself.
    pub through: Option<PathBuf>,
}

/// What [`ProjectSearch::users_of`] has found.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct FileUsers {
    /// The direct users, and then theirs.
    pub users: Vec<FileUser>,
    /// The faults of the scenes that may use it, but can't be read.
    pub unreadable: Vec<FileError>,
}

impl ProjectSearch {
    /// Every saved scene and every model that uses a file, or anything in a folder. The file need not be there.
    pub fn users_of(&self, path: &Path, progress: &Progress) -> Result<FileUsers, ProjectError> {
        let files = self.files()?;
        let mut found = FileUsers::default();
        // Each is a user, and a file that it names.
        let mut uses = Vec::new();
        for scene in self.scenes(&files, progress)? {
            match scene.files {
                Ok(files) => uses.extend(files.into_iter().map(|file| (scene.scene.clone(), file))),
                Err(fault) if may_mention(&scene.scene, path) => found.unreadable.push(fault),
                Err(_) => {}
            }
        }
        if !self.is_model(path) && !self.formats.is_scene_file(path) {
            uses.extend(self.named_by_models(&files, progress));
        }

        if progress.is_cancelled() {
            return Err(ProjectError::Cancelled);
        }
        found.users = trace_users(path, &uses);
        Ok(found)
    }
}

/// Breadth first, so that each user is listed with its shortest way to `path`. `uses` pairs a user with a file.
fn trace_users(path: &Path, uses: &[(PathBuf, PathBuf)]) -> Vec<FileUser> {
    // An image may have a thousand users, and each of those must not cost a look at every use.
    let mut by_name = HashMap::<String, Vec<&(PathBuf, PathBuf)>>::new();
    for pair in uses {
        by_name.entry(folded_name(&pair.1)).or_default().push(pair);
    }
    let mut users = Vec::new();
    let mut seen = HashSet::from([real_path(path)]);
    let mut pending: VecDeque<Option<&Path>> = VecDeque::from([None]);
    while let Some(through) = pending.pop_front() {
        let candidates = match through {
            Some(file) => by_name.get(&folded_name(file)).cloned().unwrap_or_default(),
            // This may be a folder.
            None => Vec::from_iter(uses),
        };
        let used = through.unwrap_or(path);
        let itself = PathChange::new(used, used);
        for (user, file) in candidates {
            if !seen.contains(user) && itself.apply(file).is_some() {
                seen.insert(user.clone());
                users.push(FileUser { path: user.clone(), through: through.map(Path::to_owned) });
                pending.push_back(Some(user));
            }
        }
    }
    users
}
