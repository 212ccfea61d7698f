//! The window's side of the project: which folder the Assets tab lists, and the dialogs that it asks for.

use std::path::{Path, PathBuf};

use egui::Context;
use maquette_project::ProjectFile;
use maquette_scene::file::{PROJECT_FILE, project_root, real_path};
use maquette_session::{EditorSession, Severity};

use super::file_names::name_of;
use super::name_dialog::{NameDialog, Naming};
use super::project_dialogs::RelinkDialog;
use super::workbench::{Dialog, Workbench};

impl Workbench {
    /// Lists a folder in the Assets tab. One that the user has not chosen gives way to the scene's project.
    pub(super) fn list_folder(&mut self, session: &mut EditorSession, folder: PathBuf, is_chosen: bool) {
        session.set_asset_folder(&folder);
        self.assets().set_folder(folder, is_chosen);
    }

    /// Lists the folder for when there is no scene to go by: the one that the user last chose, or the project that the
    /// editor was started in, or else the starter kit.
    pub(super) fn list_default_folder(&mut self, session: &mut EditorSession) {
        let here = working_folder();
        let chosen = self.settings.asset_folder.clone().filter(|folder| folder.is_dir());
        let marked = Some(here.clone()).filter(|root| root.join(PROJECT_FILE).is_file());
        // If it can't be unpacked, opening the demo says so.
        let folder = chosen.or(marked).or_else(|| session.starter_kit().ok()).unwrap_or(here);
        self.list_folder(session, folder, false);
    }

    /// Lists the scene's project, or else its own folder. A new scene is most likely another level of the last project.
    pub(super) fn list_project(&mut self, session: &mut EditorSession) {
        if let Some(folder) = session.project_root().or_else(|| Some(session.origin()?.parent()?.to_owned())) {
            self.list_folder(session, folder, false);
        }
    }

    /// For a scene that has been saved somewhere else, or has moved.
    pub(super) fn follow_scene_file(&mut self, session: &mut EditorSession) {
        let panel = self.assets();
        let is_useless = panel.has_found_none() || !panel.folder().is_dir() || session.is_on_shelf(panel.folder());
        let has_project = !panel.is_folder_chosen() && session.project_root().is_some();
        if session.path().is_some() && (is_useless || has_project) {
            self.list_project(session);
        }
    }

    pub(super) fn create_project(&mut self, session: &mut EditorSession, folder: &Path) {
        if session.report(ProjectFile::create(folder)).is_some() {
            let text = format!("{} is a project. Commit its {PROJECT_FILE}", name_of(folder));
            session.notify(Severity::Info, text);
            self.list_folder(session, folder.to_owned(), false);
            self.settings.layout.show_tab("assets");
        }
    }

    pub(super) fn offer_relinking(&mut self, session: &mut EditorSession) {
        match RelinkDialog::new(session) {
            Some(dialog) => self.dialog = Some(Dialog::Relink(Box::new(dialog))),
            None => session.notify(Severity::Info, "Every file that the scene uses is there"),
        }
    }

    /// Returns whether the dialog stays open.
    pub(super) fn show_naming(
        &mut self,
        context: &Context,
        session: &mut EditorSession,
        dialog: &mut NameDialog,
    ) -> bool {
        dialog.show(context).settle(|path| match &dialog.naming {
            Naming::Renamed(old) => {
                let started = session.start_moving_file(old, &path);
                session.report(started);
            }
            Naming::NewFolderIn(parent) => {
                let made = std::fs::create_dir(&path);
                session.report(made.map_err(|error| format!("can't make {}: {error}", path.display())));
                self.assets().reveal(parent);
                self.assets().rescan();
            }
        })
    }
}

/// The project that the editor was started in, or else that folder itself.
fn working_folder() -> PathBuf {
    let here = real_path(Path::new("."));
    project_root(&here).unwrap_or(&here).to_owned()
}

/// Where a file dialog starts when there is no scene or project to go by.
pub(super) fn first_dialog_folder() -> PathBuf {
    let program = real_path(&std::env::current_exe().unwrap_or_default());
    let documents = dirs::document_dir().filter(|folder| folder.is_dir());
    folder_for_levels(working_folder(), &program, documents.or_else(dirs::home_dir))
}

/// A working folder that holds the program is its checkout or its installation, and no place for a user's levels.
fn folder_for_levels(working: PathBuf, program: &Path, documents: Option<PathBuf>) -> PathBuf {
    documents.filter(|_| program.starts_with(&working)).unwrap_or(working)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn levels_go_where_the_editor_was_started_unless_that_is_its_own_folder() {
        let program = Path::new("/code/maquette/target/release/editor_app");
        let started_in = |working: &str| folder_for_levels(working.into(), program, Some("/documents".into()));
        assert_eq!(started_in("/code/game"), Path::new("/code/game"));
        assert_eq!(started_in("/code/maquette"), Path::new("/documents"));
        assert_eq!(started_in("/code/maquette/target/release"), Path::new("/documents"));
    }
}
