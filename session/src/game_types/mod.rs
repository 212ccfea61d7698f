//! The game's component types that are loaded from files: loading, fetching, and remembering them in the project.
//!
//! Loading is no edit. No value changes with its type, so there is nothing to undo.

mod files;
mod misfits;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use maquette_game_types::{GameTypes, TypesError, fetch_bevy_registry};
use maquette_scene::file::{PROJECT_FILE, normalize, project_root, read_text, real_path, write_atomically};
use maquette_scene::{ComponentType, Registry, Warning};

pub(crate) use self::files::TypeFiles;
use self::files::{Tenure, TypeFile, change_listed};
use crate::tasks::file_name;
use crate::{EditorSession, SessionError, Severity, TaskKind};

/// Where a fetched registry goes, unless the user says.
const FETCHED_FILE: &str = "bevy.types.json";

#[derive(Default)]
pub(crate) struct LoadedTypes {
    pub files: TypeFiles,
    /// The registry of the last scene that was given these types. None until any are loaded, so that a host which
    /// gives its scenes types by itself keeps them.
    given: Option<Arc<Registry>>,
}

impl LoadedTypes {
    /// What [`EditorSession::registry_for`] does, as a job for any thread.
    pub fn reader(&self, path: &Path, registry: &Arc<Registry>) -> impl FnOnce() -> TypesForScene + Send + use<> {
        let (present, path, mut registry) = (self.files.clone(), path.to_owned(), Arc::clone(registry));
        move || {
            let mut warnings = Vec::new();
            let mut files = present.for_scene(Some(&path), &registry, &mut warnings);
            if !files.is_same(&present) {
                Arc::make_mut(&mut registry).set_game_types(files.types());
            }
            // They were not loaded for this scene, so its project must not come to list them.
            for file in files.0.iter_mut().filter(|file| file.tenure == Tenure::AwaitingProject) {
                file.tenure = Tenure::Loose;
            }
            TypesForScene { files, registry, warnings }
        }
    }
}

/// The types with which a scene is opened.
pub(crate) struct TypesForScene {
    pub files: TypeFiles,
    pub registry: Arc<Registry>,
    pub warnings: Vec<Warning>,
}

impl EditorSession {
    /// Loads the game's component types from a JSON Schema, or from a saved reply of Bevy's `registry.schema`, in place
    /// of any that this file gave before. The project remembers the file. Returns the components' names.
    pub fn load_types(&mut self, path: &Path) -> Result<Vec<&'static str>, SessionError> {
        let mut warnings = Vec::new();
        let mut file = TypeFile::read(&normalize(path), self.scene().registry(), &mut warnings)?;
        let names = Vec::from_iter(file.components.iter().map(ComponentType::name));
        if let Some(root) = self.project_for_types(&file.path) {
            change_listed(&root, |listed| add_if_new(listed, &file.path))?;
            file.tenure = Tenure::Listed;
        }
        let remark = if file.tenure == Tenure::Listed { "" } else { ". Save the level in a project to keep them" };
        let count = if names.len() == 1 { "1 component".to_owned() } else { format!("{} components", names.len()) };
        self.notify(Severity::Info, format_args!("Loaded {count} from {}{remark}", file_name(&file.path)));
        let mut files = self.game_types.files.clone();
        // It keeps its place, so that a later file which corrects one of its types still counts.
        match files.0.iter_mut().find(|present| present.path == file.path) {
            Some(present) => *present = file,
            None => files.0.push(file),
        }
        self.take_types(files, warnings);
        Ok(names)
    }

    /// Drops the types of a file, and has the project forget it. The scene keeps their data.
    pub fn unload_types(&mut self, path: &Path) -> Result<(), SessionError> {
        let (path, mut files) = (real_path(&normalize(path)), self.game_types.files.clone());
        if files.0.extract_if(.., |file| file.path == path).count() == 0 {
            return Err(TypesError::Invalid(format!("no types were loaded from {}", path.display())).into());
        }
        if let Some(root) = self.project_for_types(&path) {
            change_listed(&root, |listed| listed.retain(|listed| *listed != path))?;
        }
        self.take_types(files, Vec::new());
        Ok(())
    }

    /// Starts a [task](Self::task) that asks the Bevy game at `address` for its types, saves them, and
    /// [loads](Self::load_types) them. They go to `path`, or else to `bevy.types.json` at the top of the project.
    /// Returns which.
    pub fn fetch_types(&mut self, address: &str, path: Option<&Path>) -> Result<PathBuf, SessionError> {
        let folder = || self.project_root().or_else(|| Some(self.origin()?.parent()?.to_owned()));
        let path = path.map(normalize).or_else(|| Some(folder()?.join(FETCHED_FILE)));
        let no_place = || TypesError::Invalid("save the level first, so that the types have a folder to go to".into());
        let (path, address) = (path.ok_or_else(no_place)?, address.to_owned());
        let target = path.clone();
        self.spawn_labeled(TaskKind::Load, format!("Fetching types from {address}"), move |progress| {
            check_replaceable(&target)?;
            let text = fetch_bevy_registry(&address, &|| progress.is_cancelled())?;
            // A reply that is of no use must not replace the last good one.
            GameTypes::parse(&text, "").map_err(|error| TypesError::Invalid(format!("the game's reply: {error}")))?;
            write_atomically(&target, |out| out.write_all(text.as_bytes()))
                .map_err(|error| TypesError::Invalid(format!("can't write {}: {error}", target.display())))?;
            Ok(move |session: &mut Self| session.load_types(&target).map(drop))
        });
        Ok(path)
    }

    /// Each file of types that is loaded, with its components. One that can't be read has none.
    pub fn type_files(&self) -> impl Iterator<Item = (&Path, &[ComponentType])> {
        self.game_types.files.0.iter().map(|file| (file.path.as_path(), &*file.components))
    }

    /// The registry with which the file at `path` would be opened, which has the types that its project lists; and
    /// what went wrong in reading those.
    #[doc(hidden)]
    pub fn registry_for(&self, path: &Path) -> (Arc<Registry>, Vec<Warning>) {
        let types = self.game_types.reader(&normalize(path), self.scene().registry())();
        (types.registry, types.warnings)
    }

    /// The scene's project. A scene with no file yet is most likely for the project that the types are in.
    fn project_for_types(&self, types: &Path) -> Option<PathBuf> {
        let around_types = || project_root(types).filter(|root| root.join(PROJECT_FILE).is_file()).map(Path::to_owned);
        if self.origin().is_some() { self.project_root() } else { around_types() }
    }

    /// Makes these the loaded types, and says what data they leave unfit.
    pub(crate) fn take_types(&mut self, files: TypeFiles, warnings: Vec<Warning>) {
        let is_in_use = !files.0.is_empty() || self.game_types.given.is_some();
        self.game_types.files = files;
        if is_in_use {
            self.give_types_to_scene();
            self.propagate();
        }
        self.warn_each(warnings);
        self.warn_each(misfits::summary(self.scene()));
    }

    /// A scene that was set aside while the types changed, as by Play or by editing a prefab, catches up on its return.
    pub(crate) fn follow_types(&mut self) {
        if self.game_types.given.as_ref().is_some_and(|given| !Arc::ptr_eq(given, self.scene().registry())) {
            self.give_types_to_scene();
        }
    }

    fn give_types_to_scene(&mut self) {
        let scene = self.document.scene_mut();
        scene.set_game_types(self.game_types.files.types());
        self.game_types.given = Some(Arc::clone(scene.registry()));
    }

    /// Reads again the project's list, and each file that has changed.
    pub(crate) fn reload_changed_types(&mut self) {
        let mut warnings = Vec::new();
        let files = self.game_types.files.for_scene(self.origin(), self.scene().registry(), &mut warnings);
        if files.is_same(&self.game_types.files) {
            self.game_types.files = files;
        } else {
            self.take_types(files, warnings);
        }
    }

    /// For a scene that has just been saved, perhaps into another project.
    pub(crate) fn remember_types(&mut self) {
        let Some(root) = self.project_root() else { return };
        let awaiting = self.game_types.files.0.iter().filter(|file| file.tenure == Tenure::AwaitingProject);
        let awaiting = Vec::from_iter(awaiting.map(|file| &file.path));
        if !awaiting.is_empty() {
            let result = change_listed(&root, |listed| awaiting.iter().for_each(|path| add_if_new(listed, path)));
            self.report(result);
        }
        self.reload_changed_types();
    }

    /// For files that have been moved within the project.
    pub(crate) fn follow_moved_types(&mut self, moved: &dyn Fn(&Path) -> Option<PathBuf>) {
        let follow = |path: &mut PathBuf| *path = moved(path).map_or_else(|| path.clone(), |new| real_path(&new));
        let first_moved = self.game_types.files.0.iter().find_map(|file| moved(&file.path));
        if let Some(root) = first_moved.and_then(|new| self.project_for_types(&real_path(&new))) {
            let result = change_listed(&root, |listed| listed.iter_mut().for_each(follow));
            self.report(result);
        }
        self.game_types.files.0.iter_mut().for_each(|file| follow(&mut file.path));
    }
}

fn add_if_new(listed: &mut Vec<PathBuf>, path: &Path) {
    if !listed.iter().any(|present| present == path) {
        listed.push(path.to_owned());
    }
}

/// A fetch only replaces what an earlier one might have written.
fn check_replaceable(path: &Path) -> Result<(), TypesError> {
    let is_small = path.metadata().is_ok_and(|file| file.is_file() && file.len() <= GameTypes::LARGEST_FILE);
    if !path.exists() || (is_small && read_text(path).is_ok_and(|(text, _)| text.contains("\"typePath\""))) {
        return Ok(());
    }
    Err(TypesError::Invalid(format!("{} is there already, and is not Bevy's type registry", path.display())))
}
