//! Replays a log that a crash left.
//!
//! The edits go into a new history with a log of its own, and the old log is only deleted once that one is on the
//! disk. So a recovery that is cancelled, fails or is itself killed loses nothing.

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use maquette_scene::file::{self, Document, FileError, Fingerprint, Progress, real_path};
use maquette_scene::{Registry, Scene};

use super::framing::{Next, Reader};
use super::home::Relocation;
use super::opening::{BASE, delete_log};
use super::record::Record;
use super::search::Claim;
use super::survey::{Footing, Offer, Survey};
use super::{Base, FileVersion, Log, Recovery};
use crate::{History, HistoryError, Rebase};

/// Edits that were made but never saved. While this exists, no other editor is offered them.
#[derive(Debug)]
pub struct Unsaved {
    recovery: Recovery,
    claim: Claim,
    survey: Survey,
    /// The file that they are for, as it is now.
    version: Option<FileVersion>,
    has_moved: bool,
}

/// A scene with its unsaved edits back.
#[derive(Debug)]
#[non_exhaustive]
pub struct Recovered {
    /// The scene. Assets that the edits brought in are declared, but not loaded.
    pub scene: Scene,
    /// The edits, which can be undone. They are in its log.
    pub history: History,
    /// Why some edits could not be applied, if so.
    pub warnings: Vec<String>,
}

/// How a replay went.
#[derive(Default)]
struct Replayed {
    applied: usize,
    /// Why the first edit that was left out was.
    failure: Option<String>,
    warnings: Vec<String>,
}

impl Unsaved {
    pub(super) fn new(
        recovery: Recovery,
        claim: Claim,
        survey: Survey,
        version: Option<&FileVersion>,
        has_moved: bool,
    ) -> Self {
        Self { recovery, claim, survey, version: version.cloned(), has_moved }
    }

    fn offer(&self) -> Offer {
        self.survey.offer(self.version.as_ref().map(|version| version.fingerprint))
    }

    /// How many edits, undos and redos there are.
    pub fn edits(&self) -> usize {
        self.offer().edits
    }

    /// When the last of them was made.
    pub fn modified(&self) -> SystemTime {
        self.claim.modified
    }

    /// Whether the file has changed since, so that they have to be [merged](Self::recover_merging) with it.
    pub fn is_outdated(&self) -> bool {
        self.offer().footing == Footing::OlderVersion
    }

    /// The version of the file that their editor last read or wrote. An untitled scene has none.
    #[doc(hidden)]
    pub fn last_fingerprint(&self) -> Option<Fingerprint> {
        self.survey.last_fingerprint()
    }

    /// Where the file was when they were made, if that is known and is somewhere else.
    pub fn moved_from(&self) -> Option<&Path> {
        self.survey.heading.home.as_ref().filter(|_| self.has_moved).map(|home| home.path())
    }

    /// Applies the edits to `scene`, which is fresh from their file. For an untitled scene, give an empty one.
    pub fn recover(self, scene: Scene) -> Result<Recovered, HistoryError> {
        let progress = Progress::new();
        let (scene, history, replayed) = self.replay_in_place(scene, &progress)?;
        Ok(self.hand_over(scene, history, replayed))
    }

    /// Like [`recover`](Self::recover), for a `scene` that is fresh from any `version` of their file. If that is not
    /// the one that they were made to, `merge` is asked to combine them with what it holds.
    pub fn recover_merging<E: From<HistoryError>>(
        mut self,
        mut scene: Scene,
        version: &FileVersion,
        progress: &Progress,
        merge: impl FnOnce(&Rebase, &Document) -> Result<Document, E>,
    ) -> Result<Recovered, E> {
        self.has_moved |= self.version.replace(version.clone()).is_some_and(|found| found.path != version.path);
        let older = if self.is_outdated() { self.starting_scene(scene.registry(), progress)? } else { None };
        let Some(mut older) = older else {
            let (scene, history, replayed) = self.replay_in_place(scene, progress)?;
            return Ok(self.hand_over(scene, history, replayed));
        };
        let mut edits = History::starting_from(&older);
        let mut replayed = self.replay(&mut older, &mut edits, false, progress)?;
        let rebase = edits.begin_rebase(&older)?.expect("it was started from a scene");
        drop((older, edits));

        let mut history = self.start_history(&scene);
        let merged = merge(&rebase, history.saved().expect("it was started from a scene"))?;
        replayed.warnings.extend(rebase.finish(&mut scene, &mut history, &merged)?.warnings);
        Ok(self.hand_over(scene, history, replayed))
    }

    /// Deletes the edits for good.
    pub fn discard(self) {
        delete_log(&self.claim.path);
    }

    fn start_history(&self, scene: &Scene) -> History {
        let is_imported = self.survey.heading.holds_scene && self.offer().footing != Footing::File;
        let base = match &self.version {
            None => Base::Untitled,
            Some(version) if is_imported => Base::Imported(version),
            Some(version) => Base::File(version),
        };
        self.recovery.start_on_trial(base, scene)
    }

    /// Replays the edits with no merge: on the log's own scene if that is their footing, and otherwise on `scene`.
    fn replay_in_place(
        &self,
        mut scene: Scene,
        progress: &Progress,
    ) -> Result<(Scene, History, Replayed), HistoryError> {
        let footing = self.offer().footing;
        if footing != Footing::File && self.survey.heading.holds_scene {
            scene = self.starting_scene(scene.registry(), progress)?.unwrap_or(scene);
        }
        let is_blind = footing == Footing::OlderVersion && !self.survey.heading.holds_scene;
        let mut history = self.start_history(&scene);
        let mut replayed = self.replay(&mut scene, &mut history, is_blind, progress)?;
        if is_blind {
            replayed.warnings.push(
                "the file has changed, and there is no copy of the version that the edits were made to, so they were \
                 applied on top of it. Where both changed one thing, yours stands: compare with the file before saving"
                    .to_owned(),
            );
        }
        Ok((scene, history, replayed))
    }

    /// The scene before the first edit, if the log holds it or has a whole copy beside it.
    fn starting_scene(&self, registry: &Arc<Registry>, progress: &Progress) -> Result<Option<Scene>, HistoryError> {
        let mut document = if self.survey.heading.holds_scene {
            let mut reader = self.reader(0)?;
            let Some(Record::Start { scene: Some(text), .. }) = self.next_record(&mut reader)? else { return Ok(None) };
            text.into_document(registry)?
        } else {
            match file::load(&self.claim.path.with_extension(BASE), registry, progress) {
                Ok(loaded) if !self.has_moved => return Ok(Some(loaded.scene)),
                Ok(loaded) => Document::of(&loaded.scene),
                Err(FileError::Cancelled) => return Err(FileError::Cancelled.into()),
                Err(_) => return Ok(None),
            }
        };
        self.relocate(|relocation| relocation.apply_to_table(&mut document.assets));
        Ok(Some(document.into_scene(registry)?))
    }

    fn relocate(&self, apply: impl FnOnce(Relocation<'_>)) {
        if let (Some(from), Some(version)) = (self.moved_from(), &self.version) {
            apply(Relocation::new(from, &real_path(&version.path)));
        }
    }

    /// Each edit builds on those before, so the first that fails ends it. But on a version that they were not made
    /// to, `is_blind`, an edit to something that has gone says nothing about the others.
    fn replay(
        &self,
        scene: &mut Scene,
        history: &mut History,
        is_blind: bool,
        progress: &Progress,
    ) -> Result<Replayed, HistoryError> {
        let mut replayed = Replayed::default();
        let mut reader = self.reader(self.offer().offset)?;
        while reader.offset() < self.survey.end && (is_blind || replayed.failure.is_none()) {
            if progress.is_cancelled() {
                return Err(FileError::Cancelled.into());
            }
            progress.set_fraction(reader.offset() as f32 / self.survey.end as f32);
            let mut edit = match self.next_record(&mut reader)? {
                Some(Record::Edit(edit)) => edit,
                Some(_) => continue,
                None => {
                    replayed.failure.get_or_insert("an edit can't be read".to_owned());
                    break;
                }
            };
            self.relocate(|relocation| relocation.apply_to_edit(&mut edit));
            if is_blind && edit.misnames_an_asset(scene) {
                replayed.failure.get_or_insert(format!("\"{}\" uses a model that the file has replaced", edit.label));
                continue;
            }
            let (action, count, files) = (edit.action, edit.count, std::mem::take(&mut edit.files));
            match edit.replay(scene) {
                Ok(mut done) => {
                    // An undo's steps are turned round, so either way the files come last in the entry.
                    let place = action.direction().choose(0, done.steps.list.len());
                    done.steps.list.splice(place..place, files.into_steps());
                    replayed.warnings.extend(history.enter(action, done, count, scene).map(|warning| warning.text));
                    replayed.applied = replayed.applied.saturating_add(count);
                }
                Err(error) => _ = replayed.failure.get_or_insert(error.to_string()),
            }
        }
        Ok(replayed)
    }

    fn reader(&self, offset: u64) -> Result<Reader<&File>, FileError> {
        Reader::new(&self.claim.file, offset).map_err(|source| self.read_error(source))
    }

    fn next_record(&self, reader: &mut Reader<&File>) -> Result<Option<Record>, FileError> {
        match reader.next().map_err(|source| self.read_error(source))? {
            Next::Record(record) => Ok(serde_json::from_slice(record).ok()),
            Next::End | Next::Damage => Ok(None),
        }
    }

    fn read_error(&self, source: io::Error) -> FileError {
        FileError::Read { path: self.claim.path.clone(), source }
    }

    /// Lets the new history's log take the old one's place, unless that has edits which the new one lacks.
    fn hand_over(self, mut scene: Scene, history: History, replayed: Replayed) -> Recovered {
        scene.propagate();
        let Replayed { applied, failure, mut warnings } = replayed;
        history.sync_log();
        let is_logged = history.log.as_ref().is_some_and(Log::publish);
        let shortfall = match failure {
            Some(cause) => Some(format!("recovered {applied} of {} edits: {cause}", self.edits())),
            None => {
                self.survey.is_damaged.then(|| format!("recovered {applied} edits, but any later ones are damaged"))
            }
        };
        match shortfall {
            Some(shortfall) => {
                let place = if is_logged { self.claim.put_aside() } else { self.claim.path.clone() };
                warnings.push(format!("{shortfall}. All of them are in {}", place.display()));
            }
            None if is_logged => self.discard(),
            None => {}
        }
        Recovered { scene, history, warnings }
    }
}
