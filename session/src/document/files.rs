//! Which file the scene belongs to: new, open and save.
//!
//! A scene is built and checked on another thread, and only then replaces the open one, so a failure changes nothing.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use maquette_assets::Assets;
use maquette_history::{FileVersion, History, Recovery};
use maquette_interchange::{ExportOptions, Formats, InterchangeError, Opened, Progress, Watcher};
use maquette_scene::file::{AssetTable, Fingerprint, found_path, is_respelling, normalize};
use maquette_scene::{Registry, Scene, SceneRead, Warning, WarningKind};

use super::exporting::SceneAtRest;
use super::origin::{FileTrail, Origin};
use crate::review::Review;
use crate::surfaces::Surfaces;
use crate::tasks::aside::is_large;
use crate::tasks::file_name;
use crate::{EditorSession, Interruption, SessionError, Severity, TaskKind};

impl EditorSession {
    /// The `.scene.ron` file that saving writes to.
    pub fn path(&self) -> Option<&Path> {
        self.document.path()
    }

    /// The file that the scene was last saved to, or else opened from, in any format.
    pub fn origin(&self) -> Option<&Path> {
        self.document.origin_path()
    }

    /// Whether the scene differs from the state that was opened or last saved.
    pub fn is_dirty(&self) -> bool {
        self.document.is_dirty()
    }

    /// The scene that is saved: in Play, the one that Stop will give back.
    pub fn authored_scene(&self) -> &Scene {
        self.document.authored_scene()
    }

    /// Keeps recovery logs in `folder`, for each scene that is opened from now on, and the journals of moves.
    pub fn keep_recovery_logs(&mut self, folder: impl Into<PathBuf>) {
        let folder = folder.into();
        self.project.journals = Some(folder.clone());
        self.document.recovery = Some(Recovery::new(&folder));
        self.document.recovery_folder = Some(folder);
    }

    /// Makes replacing a scene that has no [file of its own](Self::path) delete its recovery log, for a host that
    /// never asks about unsaved edits.
    pub fn discard_untitled_on_leaving(&mut self) {
        self.document.discards_untitled = true;
    }

    /// Replaces the scene with an empty, untitled one.
    pub fn new_scene(&mut self) {
        self.open_untitled(Scene::with_registry(self.document.scene().registry().clone()));
    }

    /// Replaces the scene with one that has no file.
    pub fn open_untitled(&mut self, scene: Scene) {
        self.open_untitled_watching(scene, Watcher::default());
    }

    /// The same for one whose assets have been read from files.
    pub(crate) fn open_untitled_watching(&mut self, scene: Scene, watcher: Watcher) {
        self.drain_tasks();
        let history = Origin::Untitled.start_history(self.document.recovery.as_ref(), &scene);
        self.publish(scene, history, Origin::Untitled, watcher);
    }

    /// Starts a [task](Self::task) that opens a file of any supported format.
    pub fn open(&mut self, path: &Path) {
        self.start_open(path, false, None);
    }

    /// Like [`open`](Self::open), [with a scale](Formats::with_units_per_metre) for a file that has none, such as a
    /// Quake map. It also holds when the file is reloaded.
    #[doc(hidden)]
    pub fn open_scaled(&mut self, path: &Path, units_per_metre: Option<f64>) {
        self.start_open(path, false, units_per_metre);
    }

    /// Like [`open`](Self::open), and [abandons](Self::abandon_edits) the present scene's edits if it succeeds.
    pub fn open_abandoning_edits(&mut self, path: &Path) {
        self.start_open(path, true, None);
    }

    fn start_open(&mut self, path: &Path, abandon: bool, units_per_metre: Option<f64>) {
        self.settle_interrupted_moves();
        let recovery = self.document.recovery.clone();
        let full_path = normalize(path);
        let read_types = self.game_types.reader(&full_path, self.scene().registry());
        // Whoever holds them hides them from a search.
        self.postpone_recoverable();
        let has_window = self.tasks.takes_commands();
        // The opening is about to fail, but there may still be edits to the file that was there.
        if let Some(recovery) = recovery.as_ref().filter(|_| !path.exists()) {
            self.warn_of_recovery(recovery.describe_stranded(Some(path)));
        }
        let formats = self.formats.with_units_per_metre(units_per_metre);
        self.spawn(TaskKind::Open, ("Opening", path), move |progress| {
            let path = full_path;
            let mut trail = FileTrail::default();
            // Before reading, so that a change made meanwhile shows at the next look.
            trail.look(&path);
            let types = read_types();
            let (opened, found_on_disk) = open_and_hash(&formats, &path, &types.registry, progress)?;
            let Opened { mut scene, typed_warnings, typed_mended, fingerprint, watcher, .. } = opened;
            let origin = match fingerprint {
                Some(fingerprint) => Origin::File(FileVersion { path, fingerprint }),
                // Anything else is not saved over unless it is named.
                None => found_on_disk
                    .map_or(Origin::Untitled, |fingerprint| Origin::Imported(FileVersion { path, fingerprint })),
            };
            let history = origin.start_history(recovery.as_ref(), &scene);
            let saved = history.saved().expect("it was started from a scene");
            let found = recovery.map(|recovery| recovery.search(origin.version(), saved)).unwrap_or_default();
            // So that the first thing to be set down does not hold up the window.
            scene.propagate();
            let surfaces = (has_window && is_large(&scene)).then(|| Surfaces::of(&scene));
            Ok(move |session: &mut Self| {
                if abandon {
                    session.document.authored_history_mut().discard_log();
                }
                let may_leave_a_log = (session.is_dirty() && !abandon) || session.is_editing_prefab();
                session.publish(scene, history, origin, watcher);
                if let Some(surfaces) = surfaces {
                    *session.followers.surfaces_mut() = surfaces.in_epoch(session.document.scene().epoch());
                }
                session.document.trail = trail;
                session.document.units_per_metre = units_per_metre;
                session.problems.mended = typed_mended;
                session.warn_each(typed_warnings);
                session.check_project_file();
                session.take_types(types.files, types.warnings);
                session.offer(found);
                // It was locked during the search, and may be this very file's.
                if may_leave_a_log {
                    session.find_unsaved();
                }
                Ok(())
            })
        });
        self.upgrade_git_drivers(path);
    }

    /// Opens a scene that has nothing to do with the last, and has every part start afresh.
    fn publish(&mut self, scene: Scene, history: History, origin: Origin, watcher: Watcher) {
        self.interrupt(Interruption::SceneReplaced);
        self.cancel();
        self.postpone_recoverable();
        self.abandon_prefabs();
        self.publish_in_place(scene, history, origin, watcher);
    }

    /// The same, but if a prefab is being edited, only that is replaced.
    pub(super) fn publish_in_place(&mut self, scene: Scene, history: History, origin: Origin, watcher: Watcher) {
        self.interrupt(Interruption::SceneReplaced);
        self.cancel();
        self.abandon_play();
        self.document.replace(scene, history, origin, watcher);
        self.review = Review::default();
        self.problems.mended.clear();
        self.selection.reset();
        self.followers.forget_scene();
        self.propagate();
    }

    /// Starts a [task](Self::task) that saves to `path`, or to the scene's own file. If someone else has changed that
    /// file, nothing is written and the host is [asked](crate::Request::ConfirmOverwrite).
    ///
    /// A path of any other [format](Self::formats) than `.scene.ron` gets an export, which does not count as saving.
    pub fn save(&mut self, path: Option<&Path>) -> Result<(), SessionError> {
        self.start_save(path, false, ExportOptions::default())
    }

    /// Like [`save`](Self::save), whatever the file holds now.
    pub fn overwrite(&mut self, path: Option<&Path>) -> Result<(), SessionError> {
        self.start_save(path, true, ExportOptions::default())
    }

    pub(super) fn start_save(
        &mut self,
        path: Option<&Path>,
        overwrite: bool,
        options: ExportOptions,
    ) -> Result<(), SessionError> {
        // What only follows the pointer is no part of the level.
        self.lift_tool_preview();
        self.drain_tasks();
        self.follow_move();
        let path = normalize(path.or(self.path()).ok_or(SessionError::Untitled)?);
        // Only the scene's own file is guarded against others' changes. For any other, the host has asked already.
        let replaced = self.document.origin.version().filter(|version| is_same_file(&version.path, &path));
        let expected = replaced.filter(|_| !overwrite).map(|version| version.fingerprint);
        self.formats.check_export(&path, &options)?;
        if !self.formats.is_scene_file(&path) {
            let over_origin = replaced.map(|_| self.document.authored_history().begin_export());
            self.start_export(&path, options, expected, over_origin, overwrite);
            return Ok(());
        }
        // Its instances would go on following a file that no longer got the edits.
        if self.is_editing_prefab() && replaced.is_none() {
            return Err(SessionError::PrefabIsOpen("saving under another name"));
        }
        self.take_starter_kit_along(&path)?;
        let job_for = self.document.authored_history().mark_save(&path, expected)?;
        let scene = self.document.share_authored_scene();
        let mut exports = self.exports_after_saving(&path);
        let saved_to = path.clone();
        self.spawn(TaskKind::Write, ("Saving", &path), move |progress| {
            let job = job_for(&scene);
            let loaded = loaded_files(&job.document().assets, scene.assets());
            if let Some(own) = exports.iter_mut().find(|due| due.scene == saved_to) {
                own.saved = Some(SceneAtRest::new(job.document().clone(), &scene));
            }
            // Until it is gone, an edit has to copy what it writes to.
            drop(scene);
            let saved = job.run(progress)?;
            let lost = describe_lost_files(loaded);
            Ok(move |session: &mut Self| {
                let superseded = session.document.authored_history().saved().cloned();
                let version = session.document.authored_history_mut().finish_save(saved);
                session.drop_aside(superseded);
                session.notify(Severity::Info, format_args!("Saved {}", file_name(&version.path)));
                session.warn_each(lost);
                // The file no longer has them.
                session.problems.mended.clear();
                session.document.note_saved(version);
                session.remember_types();
                for due in exports {
                    session.start_due_export(due);
                }
                Ok(())
            })
        });
        Ok(())
    }
}

/// The files of those assets in `table` that have been loaded.
fn loaded_files(table: &AssetTable, assets: &Assets) -> BTreeSet<PathBuf> {
    let loaded = table.ids().filter(|&id| assets.get(id).is_some());
    let spelled = BTreeSet::from_iter(loaded.filter_map(|id| Some(assets.source(id)?.path.as_path())));
    // One that was reached through a link is lost with that link, though the file is still where it led.
    let on_disk = |path| Some(found_path(assets, path)).filter(|found| is_respelling(path, found)).unwrap_or(path);
    spelled.into_iter().map(|path| on_disk(path).to_owned()).collect()
}

/// A warning if some of these files are gone. The picture does not show that, but the saved scene's next opening will.
fn describe_lost_files(mut files: BTreeSet<PathBuf>) -> Option<Warning> {
    files.retain(|path| !path.exists());
    let first = files.first()?.display();
    let text = match files.len() - 1 {
        0 => format!("the saved scene refers to {first}, which is no longer there"),
        more => format!("the saved scene refers to {first} and {more} more files that are no longer there"),
    };
    Some(Warning::new(WarningKind::MissingAsset, text).in_file(files.first()?))
}

pub(super) fn is_same_file(a: &Path, b: &Path) -> bool {
    a == b || a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

/// Opens a file and, unless it is a scene file, which is hashed as it is read, hashes it on another thread meanwhile.
fn open_and_hash(
    formats: &Formats,
    path: &Path,
    registry: &Arc<Registry>,
    progress: &Progress,
) -> Result<(Opened, Option<Fingerprint>), InterchangeError> {
    // The formats refuse a pipe or a vast file at once, and must not be kept waiting for its hash.
    let is_readable = path.metadata().is_ok_and(|file| file.is_file() && file.len() <= Formats::LARGEST_FILE);
    std::thread::scope(|scope| {
        let hashing = (is_readable && !formats.is_scene_file(path)).then(|| scope.spawn(|| Fingerprint::of_file(path)));
        let opened = formats.open(path, registry, progress)?;
        let hash = hashing.and_then(|thread| thread.join().expect("hashing does not panic").ok()?);
        Ok((opened, hash))
    })
}
