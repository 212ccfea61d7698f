//! The project around the open scene: where it is, what uses a file, and moving and relinking files.
//!
//! The work on the disk is `maquette_project`'s. What is here keeps the open scene in step with it.

mod moving;
mod relink;
mod starter;
mod uses;

use std::path::{Path, PathBuf};

use maquette_project::{ProjectFile, ProjectSearch};
use maquette_scene::file::{project_root, real_path};
use maquette_scene::{Warning, WarningKind};

use crate::EditorSession;

/// What the host has said about where things are.
#[derive(Default)]
pub(crate) struct ProjectPlaces {
    asset_folder: Option<PathBuf>,
    /// Where a move lists its steps while they run.
    pub journals: Option<PathBuf>,
    /// Holds the starter kit, if there is no folder for the journals.
    temporary_shelf: Option<tempfile::TempDir>,
    /// What the last export to each file warned of, and for a scene why its export could not be looked up.
    pub export_warnings: std::collections::HashMap<PathBuf, Vec<Warning>>,
}

impl EditorSession {
    /// The [root](project_root) of the project that the scene's file is in.
    pub fn project_root(&self) -> Option<PathBuf> {
        project_root(&real_path(self.origin()?)).map(Path::to_owned)
    }

    /// Says which folder the host shows assets from, so that the scenes in it are searched and mended too.
    #[doc(hidden)]
    pub fn set_asset_folder(&mut self, folder: &Path) {
        self.project.asset_folder = Some(folder.to_owned());
    }

    /// A search of the projects of the scene's file, of the [asset folder](Self::set_asset_folder), and of `file`.
    #[doc(hidden)]
    pub fn project_search(&self, file: Option<&Path>) -> ProjectSearch {
        let places = [self.origin(), self.project.asset_folder.as_deref(), file];
        ProjectSearch::around(places.into_iter().flatten(), self.formats.clone())
    }

    /// Warns if the project's file can't be read. It still marks the root.
    pub(crate) fn check_project_file(&mut self) {
        if let Some(root) = self.project_root()
            && let Err(error) =
                ProjectFile::read(&root).and_then(|project| project.map(|it| it.type_files()).transpose())
        {
            self.warn(Warning::new(WarningKind::BadValue, error.to_string()));
        }
    }
}
