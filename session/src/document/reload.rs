//! Keeps the open scene in step with its file, when git or anything else changes or moves that.
//!
//! The new version is read on another thread, and any unsaved edits are merged into it on another again. The result
//! replaces the scene under a new epoch, which the selection, the tree and the camera outlast. If the user has edited
//! meanwhile, the result is dropped and the work starts over.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;
use maquette_assets::{AssetId, Assets};
use maquette_history::{FileVersion, History, Recovery};
use maquette_interchange::{Abilities, Formats, Watcher};
use maquette_scene::file::{self, Conflict, FileError, Fingerprint, Progress};
use maquette_scene::{Epoch, Registry, Scene, SceneRead, Warning, WarningKind};

use super::OpenDocument;
use crate::document::carried::CarriedEdits;
use crate::document::origin::{FileTrail, Origin};
use crate::tasks::file_name;
use crate::{EditorSession, Interruption, SessionError, Severity, TaskKind};

/// A scene that has just been read from its file.
pub(crate) struct FreshVersion {
    pub scene: Scene,
    pub origin: Origin,
    pub warnings: Vec<Warning>,
    pub mended: Vec<Warning>,
    /// Of the assets that were loaded with it. A scene file's are only declared.
    watcher: Option<Watcher>,
}

/// What the file turns out to hold.
enum Finding {
    Unchanged,
    Gone,
    /// The same scene in other bytes, as after a change of line endings.
    Respelled(Origin),
    Changed(Box<(FreshVersion, History)>),
}

/// What a reload set out from.
struct ReloadAttempt {
    epoch: Epoch,
    known: FileVersion,
    /// Where the file is now.
    path: PathBuf,
    then_revert: bool,
}

impl ReloadAttempt {
    fn has_moved(&self) -> bool {
        self.path != self.known.path
    }

    /// Reads the file if its bytes have changed. `saved` is the scene as it was last read or written.
    fn look(
        &self,
        formats: &Formats,
        registry: &Arc<Registry>,
        recovery: Option<&Recovery>,
        saved: Option<&Arc<file::Document>>,
        progress: &Progress,
    ) -> Result<Finding, SessionError> {
        let unreadable = |source| FileError::Read { path: self.path.clone(), source };
        let Some(found) = Fingerprint::of_file(&self.path).map_err(unreadable)? else { return Ok(Finding::Gone) };
        // After a move the same bytes mean other assets, since their paths are relative.
        if found == self.known.fingerprint && !self.has_moved() {
            return Ok(Finding::Unchanged);
        }
        let mut fresh = read_version(formats, &self.path, registry, progress)?;
        if fresh.scene.conflicts().len() > 0 && matches!(fresh.origin, Origin::File(_)) {
            let text = format!("{} holds merge conflicts to resolve", file_name(&self.path));
            fresh.warnings.push(Warning::new(WarningKind::Conflict, text).in_file(&self.path));
        }
        let history = fresh.origin.start_history_on_trial(recovery, &fresh.scene);
        if history.saved() == saved && !self.has_moved() {
            return Ok(Finding::Respelled(fresh.origin));
        }
        Ok(Finding::Changed(Box::new((fresh, history))))
    }
}

impl OpenDocument {
    /// Whether the scene's file may have changed or moved since the last look. It costs a `stat`.
    fn file_looks_changed(&mut self) -> bool {
        let Some(version) = self.origin.version() else { return false };
        self.trail.look(&version.path) || self.has_file_moved()
    }

    fn has_file_moved(&self) -> bool {
        self.origin.version().is_some_and(|version| self.trail.moved(&version.path).is_some())
    }

    /// `None` if the scene has no file.
    fn attempt_reload(&self, then_revert: bool) -> Option<ReloadAttempt> {
        let known = self.origin.version()?.clone();
        let path = self.trail.moved(&known.path).unwrap_or_else(|| known.path.clone());
        Some(ReloadAttempt { epoch: self.scene().epoch(), known, path, then_revert })
    }

    /// Whether the scene that a reload was for has been replaced or is in use. The file is then looked at again later.
    fn is_overtaken(&mut self, attempt: &ReloadAttempt) -> bool {
        let is_same_scene = self.scene().epoch() == attempt.epoch && self.origin.version() == Some(&attempt.known);
        if is_same_scene && !self.is_in_use() {
            return false;
        }
        self.trail.forget_look();
        self.is_reload_due = true;
        true
    }
}

impl EditorSession {
    /// Starts [tasks](Self::task) that take in any change to the scene's file and to the files that it uses.
    ///
    /// Unsaved edits are merged with the file's changes, and where they clash the scene gets a
    /// [conflict](Scene::conflicts). They stay unsaved and can still be undone; earlier steps no longer can. A
    /// tool is interrupted; during Play or another transaction, it waits for that to end.
    pub fn reload(&mut self) {
        self.reload_changed_types();
        self.interrupt(Interruption::Edit);
        self.drain_tasks();
        // Asked for outright, it reads the file even if its size and time are as they were.
        self.document.trail.forget_look();
        self.reload_changed_files();
    }

    /// Like [`reload`](Self::reload), but lets a drag end first, and trusts a file whose size and time are as they
    /// were. It costs a `stat` for each file in use, so call it when the window gains the focus, and not each frame. A
    /// session that [watches its files](Self::watch_files) calls it whenever the system reports a change.
    pub fn reload_changed_files(&mut self) {
        self.reload_changed_types();
        self.document.is_reload_due = true;
        self.reload_if_due();
    }

    /// Starts a [task](Self::task) that puts the scene back as its file has it, as one undo step.
    pub fn revert_to_saved(&mut self) -> Result<(), SessionError> {
        self.drain_tasks();
        if self.play.is_on() || self.origin().is_none() {
            return Err(SessionError::Unavailable(crate::Command::RevertToSaved));
        }
        self.interrupt(Interruption::Edit);
        self.start_reload(true);
        Ok(())
    }

    /// Whether a reload is waiting, and nothing stands in its way.
    pub(crate) fn can_reload_now(&self) -> bool {
        self.document.is_reload_due && self.tasks.is_empty() && !self.document.is_in_use()
    }

    pub(crate) fn reload_if_due(&mut self) {
        if !self.can_reload_now() {
            return;
        }
        self.document.is_reload_due = false;
        if self.document.file_looks_changed() {
            self.start_reload(false);
        } else {
            self.reload_changed_assets();
        }
    }

    /// Follows the scene's file at once if its folder has moved, so that what is written next has the right paths.
    pub(crate) fn follow_move(&mut self) {
        if self.document.has_file_moved() && !self.document.is_in_use() {
            self.start_reload(false);
            self.drain_tasks();
        }
    }

    fn start_reload(&mut self, then_revert: bool) {
        let Some(attempt) = self.document.attempt_reload(then_revert) else { return };
        let path = attempt.path.clone();
        let registry = self.scene().registry().clone();
        let recovery = self.document.recovery.clone();
        let saved = self.document.history().saved().cloned();
        let formats = self.formats.with_units_per_metre(self.document.units_per_metre);
        self.spawn(TaskKind::Load, ("Checking", &path), move |progress| {
            // A failure is passed on too, since it no longer matters if the attempt has been overtaken.
            let finding = attempt.look(&formats, &registry, recovery.as_ref(), saved.as_ref(), progress);
            Ok(move |session: &mut Self| session.take_finding(attempt, finding))
        });
    }

    fn take_finding(
        &mut self,
        attempt: ReloadAttempt,
        finding: Result<Finding, SessionError>,
    ) -> Result<(), SessionError> {
        if self.document.is_overtaken(&attempt) {
            return Ok(());
        }
        let name = file_name(&attempt.path).into_owned();
        let can_merge = self.formats.supports(&attempt.path, Abilities::MERGE);
        match finding {
            Err(cause) => {
                self.reload_changed_assets();
                return Err(SessionError::NotReloaded(Box::new(cause)));
            }
            Ok(Finding::Unchanged) => {}
            Ok(Finding::Respelled(origin)) => self.document.origin = origin,
            Ok(Finding::Gone) => {
                let path = attempt.path.display();
                let text = format!("{path} is gone. The scene stays open, and can be saved");
                self.warn(Warning::new(WarningKind::Other, text).in_file(&attempt.path));
            }
            // With no edits to keep, the new version simply takes over.
            Ok(Finding::Changed(changed)) if !self.is_dirty() && self.document.carried.is_none() => {
                let (fresh, history) = *changed;
                self.switch_to(fresh, history, &attempt);
                self.notify(Severity::Info, format_args!("Reloaded {name}"));
            }
            Ok(Finding::Changed(changed)) if can_merge || attempt.then_revert => {
                return self.start_merge(attempt, *changed);
            }
            Ok(Finding::Changed(_)) => {
                let advice = "Save them under another name, or revert to the file";
                let text = format!("{name} has changed or moved, and a model can't be merged with edits. {advice}");
                self.warn(Warning::new(WarningKind::Conflict, text).in_file(&attempt.path));
            }
        }
        self.end_reload(&attempt)
    }

    fn start_merge(
        &mut self,
        attempt: ReloadAttempt,
        (mut fresh, mut history): (FreshVersion, History),
    ) -> Result<(), SessionError> {
        let mut edits = self.document.history().begin_rebase(self.document.scene())?.ok_or(SessionError::Untitled)?;
        let revision = self.document.history().revision();
        // Their paths are those of the old place.
        let carried = self.document.carried.clone().filter(|_| !attempt.has_moved());
        let can_merge = self.formats.supports(&attempt.path, Abilities::MERGE);
        self.spawn(TaskKind::Load, ("Merging with", &attempt.path.clone()), move |_| {
            if attempt.has_moved() {
                edits.relocate(&attempt.known.path, &attempt.path);
            }
            let theirs = Arc::clone(history.saved().expect("it was started from a scene"));
            let (merged, carried) = if can_merge {
                CarriedEdits::merge(carried, &edits, &theirs, fresh.scene.registry())?
            } else {
                // They are about to be reverted, and only need to be there for undo.
                (Arc::new(edits.ours().clone()), None)
            };
            let known_conflicts = [&theirs.conflicts[..], &edits.ours().conflicts].concat();
            fresh.warnings.extend(edits.finish(&mut fresh.scene, &mut history, &merged)?.typed_warnings);
            history.sync_log();
            Ok(move |session: &mut Self| {
                if session.document.is_overtaken(&attempt) {
                    return Ok(());
                }
                // The merge lacks whatever was edited while it ran.
                if session.document.history().revision() != revision {
                    session.start_reload(attempt.then_revert);
                    return Ok(());
                }
                session.switch_to(fresh, history, &attempt);
                session.document.carried = carried;
                if !attempt.then_revert {
                    let merged =
                        format!("Your unsaved edits were merged with {} as it is now", file_name(&attempt.path));
                    match session.describe_clashes(&known_conflicts) {
                        Some(clashes) => session.warn_of_clashes(format!("{merged}. {clashes}"), &known_conflicts),
                        None => session.notify(Severity::Info, merged),
                    }
                }
                session.end_reload(&attempt)
            })
        });
        Ok(())
    }

    fn switch_to(&mut self, fresh: FreshVersion, history: History, attempt: &ReloadAttempt) {
        let FreshVersion { mut scene, origin, warnings, mended, watcher } = fresh;
        self.interrupt(Interruption::Reloaded);
        share_loaded_assets(self.document.scene().assets(), scene.assets_mut());
        scene.follow_prefabs();
        self.document.replace_version(scene, history);
        if attempt.has_moved() {
            self.document.trail = FileTrail::of(&origin);
            self.notify(Severity::Info, format_args!("The scene's file has moved to {}", attempt.path.display()));
        }
        self.document.origin = origin;
        if let Some(watcher) = watcher {
            self.document.watcher = watcher;
        }
        self.followers.note_change();
        self.propagate();
        self.problems.mended = mended;
        self.warn_each(warnings);
        self.load_missing_assets();
    }

    /// The models come after the scene, which may have stopped using some that are gone.
    fn end_reload(&mut self, attempt: &ReloadAttempt) -> Result<(), SessionError> {
        if attempt.then_revert {
            self.end_previews();
            self.edit(History::revert)?;
            self.document.carried = None;
            self.load_missing_assets();
        }
        self.reload_changed_assets();
        Ok(())
    }

    /// Gives a warning that leads to the first conflict that is not among the `known` ones.
    pub(super) fn warn_of_clashes(&mut self, text: String, known: &[Arc<Conflict>]) {
        let known = HashSet::from_iter(known);
        let first = self.scene().conflicts().find(|conflict| !known.contains(conflict));
        let mut warning = Warning::new(WarningKind::Conflict, text).about(first.and_then(|conflict| conflict.entity()));
        warning.file = self.origin().map(Path::to_owned);
        self.warn(warning);
    }

    /// A sentence on the conflicts that a merge has added to the `known` ones, if it has.
    pub(crate) fn describe_clashes(&self, known: &[Arc<Conflict>]) -> Option<String> {
        let known = HashSet::from_iter(known);
        match self.scene().conflicts().filter(|conflict| !known.contains(conflict)).count() {
            0 => None,
            1 => Some("One edit clashes with it, and is listed as a conflict".to_owned()),
            count => Some(format!("{count} edits clash with it, and are listed as conflicts")),
        }
    }
}

/// Reads a scene of any format. That of a scene file comes with its assets declared but not loaded.
pub(crate) fn read_version(
    formats: &Formats,
    path: &Path,
    registry: &Arc<Registry>,
    progress: &Progress,
) -> Result<FreshVersion, SessionError> {
    let version = |fingerprint| FileVersion { path: path.to_owned(), fingerprint };
    if formats.is_scene_file(path) {
        let loaded = file::load(path, registry, progress)?;
        let origin = Origin::File(version(loaded.fingerprint));
        return Ok(FreshVersion {
            scene: loaded.scene,
            origin,
            warnings: loaded.typed_warnings,
            mended: loaded.typed_mended,
            watcher: None,
        });
    }
    // First, so that a change made while it is being read shows at the next look.
    let fingerprint = Fingerprint::of_file(path).and_then(|found| found.ok_or(std::io::ErrorKind::NotFound.into()));
    let fingerprint = fingerprint.map_err(|source| FileError::Read { path: path.to_owned(), source })?;
    let opened = formats.open(path, registry, progress)?;
    let origin = Origin::Imported(version(fingerprint));
    Ok(FreshVersion {
        scene: opened.scene,
        origin,
        warnings: opened.typed_warnings,
        mended: opened.typed_mended,
        watcher: Some(opened.watcher),
    })
}

/// Gives `new` the values that `old` has loaded for the same assets, so that no model is read or uploaded again.
pub(crate) fn share_loaded_assets(old: &Assets, new: &mut Assets) {
    for id in Vec::from_iter(new.missing()) {
        // With its materials and textures, which no scene file lists, so another asset may have taken their ids.
        let needed = old.with_dependencies([id]);
        let agrees = |&id: &AssetId| id.is_built_in() || !new.contains(id) || old.source(id) == new.source(id);
        if old.get(id).is_none() || !needed.iter().all(agrees) {
            continue;
        }
        // The file is not read again, so this is all that says where its path leads.
        if let Some(source) = old.source(id)
            && let Some(real) = old.real_path_of(&source.path)
        {
            new.note_real_path(&source.path, real);
        }
        for id in needed {
            match (old.get(id), old.name(id), old.source(id)) {
                _ if new.get(id).is_some() => {}
                (Some(value), Some(name), source) => new.insert(id, name, source.cloned(), value.clone()),
                (None, _, Some(source)) => new.declare(id, source.clone()),
                _ => {}
            }
        }
    }
}
