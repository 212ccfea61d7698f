//! The project file's list of the files that describe the game's component types.

use std::path::{Path, PathBuf};

use maquette_scene::file::{normalize, real_path};
use serde_json::Value;

use crate::error::ProjectError;
use crate::project_file::ProjectFile;

const KEY: &str = "types";
/// Each is read whenever a level is opened.
const MOST_FILES: usize = 256;

impl ProjectFile {
    /// The files that describe the game's component types. Where two describe one type, the later counts.
    pub fn type_files(&self) -> Result<Vec<PathBuf>, ProjectError> {
        let Some(listed) = self.settings.get(KEY) else { return Ok(Vec::new()) };
        let path = |listed: &Value| Some(normalize(&self.folder().join(listed.as_str()?.replace('\\', "/"))));
        let paths = listed.as_array().filter(|paths| paths.len() <= MOST_FILES);
        paths.and_then(|paths| paths.iter().map(path).collect()).ok_or_else(|| ProjectError::BadProjectFile {
            path: self.path().to_owned(),
            cause: format!("\"{KEY}\" should be a list of at most {MOST_FILES} paths"),
        })
    }

    /// Replaces [those files](Self::type_files). It does not [save](Self::save).
    pub fn set_type_files(&mut self, paths: &[PathBuf]) {
        if paths.is_empty() {
            self.settings.shift_remove(KEY);
            return;
        }
        let root = real_path(self.folder());
        // From the root, with slashes, so that every clone finds them.
        let spelled = |path: &PathBuf| match real_path(path).strip_prefix(&root) {
            Ok(inside) => Vec::from_iter(inside.iter().map(|step| step.to_string_lossy())).join("/"),
            Err(_) => path.to_string_lossy().into_owned(),
        };
        self.settings.insert(KEY.to_owned(), paths.iter().map(spelled).collect());
    }

    fn folder(&self) -> &Path {
        self.path().parent().expect("it is a file in a folder")
    }
}
