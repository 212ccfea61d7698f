//! What a newcomer starts with: the demo level, and the kit of prefabs that it is dressed with.
//!
//! Both are built into the program. Prefabs have to be files, so they are unpacked onto a *shelf* beside the recovery
//! logs, where an untitled level finds them again after a crash. No colleague has that shelf, so a level that uses it
//! takes a copy of the kit along when it is saved.

use std::path::{Path, PathBuf};
use std::{fs, io};

use glam::{Vec3, vec3};
use maquette_scene::Uuid;
use maquette_scene::file::{Progress, normalize, project_root, real_path, write_atomically};
use maquette_viewport::{CameraController, Lens};

use crate::{EditorSession, SessionError, Severity};

macro_rules! built_in_scenes {
    ($folder:literal: $($name:literal),*) => {
        [$((concat!($name, ".scene.ron"), include_str!(concat!("../../starter/", $folder, $name, ".scene.ron")))),*]
    };
}

const KIT_FOLDER: &str = EditorSession::STARTER_KIT_FOLDER;
/// Each file's name and text.
const KIT: &[(&str, &str)] = &built_in_scenes!("starter_kit/":
    "barrel", "bench", "cherry_tree", "column", "crate", "cypress", "floor_tile", "fountain", "lantern", "torch", "tower"
);
const DEMO: [(&str, &str); 1] = built_in_scenes!("": "demo");

const DEMO_EYE: Vec3 = vec3(19.0, 9.5, 27.0);
const DEMO_TARGET: Vec3 = vec3(-0.5, 2.0, 0.0);
const DEMO_LENS: Lens = Lens::Perspective { fov: 40.0 };

impl EditorSession {
    /// The name of the kit's folder, on the shelf and in a project.
    #[doc(hidden)]
    pub const STARTER_KIT_FOLDER: &str = "starter_kit";

    /// Opens the demo level as an untitled scene, and looks at it.
    #[doc(hidden)]
    pub fn open_demo(&mut self) -> Result<(), SessionError> {
        let level = self.starter_kit()?.with_file_name(DEMO[0].0);
        let opened = self.formats.open(&level, self.scene().registry(), &Progress::new())?;
        self.open_untitled_watching(opened.scene, opened.watcher);
        self.warn_each(opened.typed_warnings);
        self.move_camera(|camera, _| *camera = Self::demo_camera());
        Ok(())
    }

    /// The view that the demo level opens with.
    #[doc(hidden)]
    pub fn demo_camera() -> CameraController {
        let mut camera = CameraController::default();
        camera.look_at(DEMO_EYE, DEMO_TARGET, Vec3::Y, DEMO_LENS).expect("the demo's view is valid");
        camera
    }

    /// The kit's folder on the shelf. Whatever is missing there is unpacked.
    #[doc(hidden)]
    pub fn starter_kit(&mut self) -> Result<PathBuf, SessionError> {
        // Another release's kit has a folder of its own, so that its unsaved levels can still be recovered.
        let texts = String::from_iter(KIT.iter().chain(&DEMO).map(|(_, text)| *text));
        let edition = Uuid::new_v5(&Uuid::nil(), texts.as_bytes()).simple().to_string();
        let folder = self.make_shelf()?.join(&edition[..8]);
        unpack(&DEMO, &folder)?;
        unpack(KIT, &folder.join(KIT_FOLDER))?;
        Ok(folder.join(KIT_FOLDER))
    }

    /// Whether a file or a folder is on the shelf, where a user's own work does not belong.
    #[doc(hidden)]
    pub fn is_on_shelf(&self, path: &Path) -> bool {
        self.shelf().is_some_and(|shelf| path.starts_with(shelf))
    }

    /// Copies the kit into the open scene's project.
    pub(crate) fn add_starter_kit(&mut self) -> Result<(), SessionError> {
        let folder = kit_folder_for(self.origin().ok_or(SessionError::Untitled)?);
        unpack(KIT, &folder)?;
        self.notify(Severity::Info, format_args!("The starter kit is in {}", folder.display()));
        Ok(())
    }

    /// If the scene uses files on the shelf, copies the kit into the project of `scene_file`, and uses that instead.
    pub(crate) fn take_starter_kit_along(&mut self, scene_file: &Path) -> Result<(), SessionError> {
        let Some(shelf) = self.shelf().filter(|shelf| !scene_file.starts_with(shelf)) else { return Ok(()) };
        let assets = self.authored_scene().assets();
        let prefabs = assets.prefabs().filter_map(|(id, _)| assets.source(id));
        let used = Vec::from_iter(prefabs.map(|source| source.path.clone()).filter(|file| file.starts_with(&shelf)));
        if used.is_empty() {
            return Ok(());
        }

        let folder = kit_folder_for(scene_file);
        let copy_of = |file: &Path| Some(folder.join(file.file_name()?)).filter(|_| file.starts_with(&shelf));
        // These come first, since the user may have edited them in place.
        for file in &used {
            let copy = copy_of(file).expect("it is a file on the shelf");
            let text = fs::read_to_string(file).map_err(blame(file))?;
            write_if_missing(&copy, &text)?;
        }
        unpack(KIT, &folder)?;

        self.document.follow_moved_files(&copy_of, &[]);
        self.followers.note_change();
        // The project may have had its own version of a piece.
        self.load_assets("Reloading", used.iter().filter_map(|file| copy_of(file)).collect());
        self.drain_tasks();
        self.notify(Severity::Info, format_args!("The level uses the starter kit, now in {}", folder.display()));
        Ok(())
    }

    fn shelf(&self) -> Option<PathBuf> {
        let temporary = self.project.temporary_shelf.as_ref().map(|folder| folder.path());
        let parent = self.project.journals.as_deref().or(temporary)?;
        Some(real_path(&normalize(parent)).join("starter"))
    }

    /// A host that keeps no recovery logs gets a shelf that lasts as long as the session.
    fn make_shelf(&mut self) -> Result<PathBuf, SessionError> {
        if self.shelf().is_none() {
            self.project.temporary_shelf = Some(tempfile::tempdir().map_err(blame(&std::env::temp_dir()))?);
        }
        Ok(self.shelf().expect("it has just been given a place"))
    }
}

fn kit_folder_for(scene_file: &Path) -> PathBuf {
    match project_root(&real_path(scene_file)) {
        Some(root) => root.join(KIT_FOLDER),
        None => scene_file.with_file_name(KIT_FOLDER),
    }
}

fn unpack(files: &[(&str, &str)], folder: &Path) -> Result<(), SessionError> {
    for (name, text) in files {
        write_if_missing(&folder.join(name), text)?;
    }
    Ok(())
}

/// A file that is there already may hold the user's work.
fn write_if_missing(path: &Path, text: &str) -> Result<(), SessionError> {
    if path.exists() {
        return Ok(());
    }
    fs::create_dir_all(path.parent().expect("it is in a folder")).map_err(blame(path))?;
    write_atomically(path, |file| file.write_all(text.as_bytes())).map_err(blame(path))
}

fn blame(path: &Path) -> impl FnOnce(io::Error) -> SessionError {
    move |cause| SessionError::StarterKit(path.to_owned(), cause)
}
