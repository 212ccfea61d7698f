//! The open document: its scene, its history, and the file that they belong to.
//!
//! `files` opens and saves it, `reload` and `watch` keep it in step with its file, and `recovering` brings back edits
//! that were never saved. `in_place` opens a prefab within it.

mod carried;
mod exporting;
mod files;
mod git_drivers;
pub(crate) mod import;
pub(crate) mod in_place;
mod moved_files;
mod origin;
mod recovering;
mod reload;
#[cfg(test)]
mod tests;
mod watch;

use std::path::{Path, PathBuf};

use maquette_assets::Hold;
use maquette_history::{FileVersion, History, HistoryError, Operation, Outcome, Recovery, Unsaved};
use maquette_interchange::{AssetFile, InterchangeError, LoadedFiles, Watcher};
use maquette_scene::{Scene, Warning};

use self::carried::CarriedEdits;
use self::origin::{FileTrail, Origin};
pub(crate) use self::reload::share_loaded_assets;
use self::watch::FileWatch;

/// A scene with the history through which every edit to it goes.
pub(crate) struct EditedScene {
    scene: Scene,
    history: History,
}

pub(crate) struct OpenDocument {
    /// What is shown and edited: in Play, a copy.
    edited: EditedScene,
    /// The authored scene, while a copy is open. Nothing done to the copy can reach it.
    set_aside: Option<EditedScene>,

    origin: Origin,
    trail: FileTrail,
    /// The scale at which the file was asked to be read.
    units_per_metre: Option<f64>,
    /// Until the scene is saved or reverted.
    carried: Option<CarriedEdits>,
    /// Left by earlier runs, the latest first.
    unsaved: Vec<Unsaved>,
    /// The scene came out of a log, which only saving or an outright refusal may delete.
    is_recovered: bool,
    /// How the assets' files looked when they were read.
    watcher: Watcher,
    /// The files are to be looked at as soon as nothing is in the way.
    is_reload_due: bool,

    // The host sets these, and they hold for each scene that is opened.
    recovery: Option<Recovery>,
    recovery_folder: Option<PathBuf>,
    watch: Option<FileWatch>,
    /// What git is to run if its driver for scenes is gone.
    git_program: Option<PathBuf>,
    discards_untitled: bool,
}

impl OpenDocument {
    pub fn untitled(scene: Scene) -> Self {
        Self {
            edited: EditedScene { scene, history: History::default() },
            set_aside: None,
            origin: Origin::Untitled,
            trail: FileTrail::default(),
            units_per_metre: None,
            carried: None,
            unsaved: Vec::new(),
            is_recovered: false,
            watcher: Watcher::default(),
            is_reload_due: false,
            recovery: None,
            recovery_folder: None,
            watch: None,
            git_program: None,
            discards_untitled: false,
        }
    }

    pub fn scene(&self) -> &Scene {
        &self.edited.scene
    }

    /// For what is no edit, such as propagating, loading assets and the steps of Play.
    pub fn scene_mut(&mut self) -> &mut Scene {
        &mut self.edited.scene
    }

    pub fn history(&self) -> &History {
        &self.edited.history
    }

    pub fn edit<T>(&mut self, work: impl FnOnce(&mut History, &mut Scene) -> T) -> T {
        work(&mut self.edited.history, &mut self.edited.scene)
    }

    pub fn begin(&mut self) -> Result<(), HistoryError> {
        self.edited.history.begin()
    }

    pub fn in_transaction(&self) -> bool {
        self.edited.history.in_transaction()
    }

    pub fn preview(&mut self, operation: Operation) -> Result<Outcome, HistoryError> {
        self.edited.history.preview(&mut self.edited.scene, operation)
    }

    pub fn keep_preview(&mut self) {
        self.edited.history.keep_preview();
    }

    pub fn commit(&mut self) -> Outcome {
        self.edited.history.commit(&self.edited.scene)
    }

    pub fn cancel(&mut self) -> Outcome {
        self.edited.history.cancel(&mut self.edited.scene)
    }

    /// Sets the authored scene aside, and opens a [fork](Scene::fork) of it whose history has no recovery log.
    pub fn open_copy(&mut self, fork: Scene) {
        let copy = EditedScene { scene: fork, history: History::default() };
        self.set_aside = Some(std::mem::replace(&mut self.edited, copy));
    }

    /// Opens the authored scene again, under a new epoch, and hands over the copy for the caller to free.
    pub fn close_copy(&mut self) -> Option<EditedScene> {
        let authored = self.set_aside.take()?;
        let mut copy = std::mem::replace(&mut self.edited, authored);
        copy.scene.detach_actors();
        self.edited.scene.take_over_from(&mut copy.scene);
        Some(copy)
    }

    /// The scene that is saved, even while a copy is open.
    pub fn authored_scene(&self) -> &Scene {
        &self.authored().scene
    }

    pub fn share_authored_scene(&mut self) -> Scene {
        self.authored_mut().scene.share()
    }

    fn authored_history(&self) -> &History {
        &self.authored().history
    }

    fn authored_history_mut(&mut self) -> &mut History {
        &mut self.authored_mut().history
    }

    fn authored(&self) -> &EditedScene {
        self.set_aside.as_ref().unwrap_or(&self.edited)
    }

    fn authored_mut(&mut self) -> &mut EditedScene {
        self.set_aside.as_mut().unwrap_or(&mut self.edited)
    }

    /// Whether the scene can't be swapped for another version just now.
    fn is_in_use(&self) -> bool {
        self.set_aside.is_some() || self.in_transaction()
    }

    fn is_dirty(&self) -> bool {
        self.authored_history().is_dirty()
    }

    /// The file that saving writes to.
    fn path(&self) -> Option<&Path> {
        match &self.origin {
            Origin::File(version) => Some(&version.path),
            Origin::Imported(_) | Origin::Untitled => None,
        }
    }

    /// The file that the scene was last saved to, or else opened from.
    pub fn origin_path(&self) -> Option<&Path> {
        self.origin.version().map(|version| version.path.as_path())
    }

    /// Notes how a file looked when its assets were read, so that a change to it is noticed.
    pub fn track(&mut self, file: &AssetFile) {
        self.watcher.track(file);
    }

    /// Gives assets their values and has instances follow their prefabs. Returns the warnings.
    pub fn take_in(&mut self, files: LoadedFiles) -> Vec<Warning> {
        files.put_into(&mut self.edited.scene, &mut self.watcher)
    }

    /// The same, for a file that is about to be placed.
    pub fn take_in_prefab(&mut self, files: LoadedFiles) -> Result<(Hold, Vec<Warning>), InterchangeError> {
        files.put_prefab_into(&mut self.edited.scene, &mut self.watcher)
    }

    /// Like [`track`](Self::track), for a prefab that was written and never read.
    pub fn track_written(&mut self, path: &Path) {
        self.watcher.track_unread(path);
    }

    /// The files of assets that no longer look as they did when they were read.
    fn changed_asset_files(&mut self) -> Vec<PathBuf> {
        self.watcher.changed(self.edited.scene.assets())
    }

    /// Opens a scene that has nothing to do with the last. No copy may be open.
    fn replace(&mut self, mut scene: Scene, history: History, origin: Origin, watcher: Watcher) {
        // Unsaved edits stay on disk to be recovered, unless the host has said that these are not worth it.
        let is_scratch = self.discards_untitled && self.path().is_none() && !self.is_recovered;
        if is_scratch || !self.is_dirty() {
            self.edited.history.discard_log();
        }
        scene.raise_epoch();
        self.edited = EditedScene { scene, history };
        self.watcher = watcher;
        self.is_recovered = false;
        self.start_from(origin);
    }

    /// Opens another version of the same scene, whose history takes over the recovery log.
    fn replace_version(&mut self, mut scene: Scene, history: History) {
        scene.raise_epoch();
        let replaced = std::mem::replace(&mut self.edited, EditedScene { scene, history });
        self.edited.history.take_over_from(replaced.history);
    }

    /// Opens a prefab, and returns the document that is to wait for it to be closed.
    fn open_within(&mut self, scene: Scene, history: History, origin: Origin, trail: FileTrail) -> Self {
        let mut inner = Self::untitled(scene);
        inner.edited.history = history;
        inner.origin = origin;
        inner.trail = trail;
        // It starts with this one's assets, as they were when they were read.
        inner.watcher = self.watcher.clone();
        self.swap_for(inner)
    }

    /// Opens another document with what the host has set, and returns this one.
    fn swap_for(&mut self, mut other: Self) -> Self {
        other.recovery = self.recovery.take();
        other.recovery_folder = self.recovery_folder.take();
        other.watch = self.watch.take();
        other.git_program = self.git_program.take();
        other.discards_untitled = self.discards_untitled;
        std::mem::replace(self, other)
    }

    fn note_saved(&mut self, version: FileVersion) {
        self.start_from(Origin::File(version));
    }

    /// Drops all that was known of earlier files and versions.
    fn start_from(&mut self, origin: Origin) {
        self.trail = FileTrail::of(&origin);
        self.origin = origin;
        self.carried = None;
        self.unsaved.clear();
    }
}
