//! Working out all that a move has to do, and then doing it.

use std::fs;
use std::path::{Path, PathBuf};

use maquette_interchange::{Abilities, Progress};
use maquette_scene::file::{self, Document, FileError, Fingerprint, real_path};
use maquette_scene::{Registry, Uuid, system};

use super::companions::Companions;
use super::journal::MoveJournal;
use super::step::{DiskStep, is_there, require_free, take_back};
use crate::error::ProjectError;
use crate::path_change::{PathChange, in_real_folder};
use crate::search::{ProjectSearch, SceneUses, may_mention};

/// A scene file whose paths a [`MovePlan`] changes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MendedScene {
    /// Its real path afterwards.
    pub path: PathBuf,
    /// What it held.
    pub old: Fingerprint,
    /// What it holds afterwards.
    pub new: Fingerprint,
}

/// All that a move has to do. Nothing has been written yet.
#[derive(Debug)]
#[non_exhaustive]
pub struct MovePlan {
    /// What moves: the file or folder that was asked for, and then the files that it takes along.
    pub changes: Vec<PathChange>,
    /// The copies that are made of files which a model needs, and which others still need where they are.
    pub copies: Vec<PathBuf>,
    /// The scenes that are mended.
    pub scenes: Vec<MendedScene>,
    purpose: String,
    /// The last one decides: once that has run, the move stands.
    steps: Vec<DiskStep>,
}

impl ProjectSearch {
    /// Plans to move or rename a file or a folder. `to` is its whole new path, whose folders are made if need be.
    pub fn plan_move(&self, from: &Path, to: &Path, progress: &Progress) -> Result<MovePlan, ProjectError> {
        system::check_name(to).map_err(ProjectError::io("move to", to))?;
        let change = PathChange::new(from, to);
        self.check_move(&change)?;
        let files = self.files()?;
        let Companions { moved, copied } = Companions::of(&change, self, &files, progress)?;

        let mut plan = MovePlan::new(format!("moving {} to {}", change.from().display(), change.to().display()));
        plan.changes = [change].into_iter().chain(moved).collect();
        let changes = plan.changes.clone();
        for change in changes.iter().chain(&copied) {
            require_free(change.from(), change.to())?;
            plan.make_folders_above(change.to());
        }
        for scene in self.scenes(&files, progress)? {
            let new_place = PathChange::apply_any(&changes, &scene.scene).map(|place| in_real_folder(&place));
            plan.mend(scene, new_place, &changes, PathChange::apply_any)?;
        }
        for copy in copied {
            plan.copies.push(copy.to().to_owned());
            plan.steps.push(DiskStep::Copy { from: copy.from().to_owned(), to: copy.to().to_owned() });
        }
        for change in changes.iter().rev() {
            plan.steps.push(DiskStep::Rename { from: change.from().to_owned(), to: change.to().to_owned() });
        }
        Ok(plan)
    }

    /// Plans to mend every scene but the one that is `spared`, for files that have been moved by something else.
    pub fn plan_relink(
        &self,
        changes: &[PathChange],
        spared: Option<&Path>,
        progress: &Progress,
    ) -> Result<MovePlan, ProjectError> {
        let spared = spared.map(real_path);
        let mut plan = MovePlan::new("relinking the project's scenes".to_owned());
        for scene in self.scenes(&self.files()?, progress)? {
            if Some(&scene.scene) != spared.as_ref() {
                plan.mend(scene, None, changes, PathChange::find_any)?;
            }
        }
        Ok(plan)
    }

    fn check_move(&self, change: &PathChange) -> Result<(), ProjectError> {
        let (from, to) = (change.from(), change.to());
        if !is_there(from) {
            return Err(ProjectError::NotFound(from.to_owned()));
        }
        require_free(from, to)?;
        let refuse = |cause: &str| Err(ProjectError::Refused(format!("{} {cause}", from.display())));
        if in_real_folder(to).starts_with(in_real_folder(from)) {
            return refuse("can't be moved into itself");
        }
        if fs::read_link(from).is_ok_and(|target| target.is_relative()) && from.parent() != to.parent() {
            return refuse("is a relative link, which would lead nowhere from another folder");
        }
        let format_of = |path| self.formats.find(path, Abilities::empty()).ok().map(|format| format.name());
        if from.is_file() && format_of(from).is_some_and(|format| format_of(to) != Some(format)) {
            return refuse("could not be read with another ending");
        }
        Ok(())
    }
}

impl MovePlan {
    fn new(purpose: String) -> Self {
        Self { changes: Vec::new(), copies: Vec::new(), scenes: Vec::new(), purpose, steps: Vec::new() }
    }

    fn make_folders_above(&mut self, path: &Path) {
        let absent = Vec::from_iter(path.ancestors().skip(1).take_while(|folder| !is_there(folder)));
        for folder in absent.into_iter().rev() {
            if !self.steps.iter().any(|step| matches!(step, DiskStep::MakeFolder(made) if made == folder)) {
                self.steps.push(DiskStep::MakeFolder(folder.to_owned()));
            }
        }
    }

    /// Adds the step that mends a scene, if it needs one. It has a `new_place` if it moves itself.
    fn mend(
        &mut self,
        uses: SceneUses,
        new_place: Option<PathBuf>,
        changes: &[PathChange],
        follow: fn(&[PathChange], &Path) -> Option<PathBuf>,
    ) -> Result<(), ProjectError> {
        let SceneUses { scene, files } = uses;
        let moved = |path: &Path| follow(changes, path);
        let is_concerned = match &files {
            Ok(files) => files.iter().any(|file| moved(file).is_some()),
            Err(_) => changes.iter().any(|change| may_mention(&scene, change.from())),
        };
        if !is_concerned && new_place.is_none() {
            return Ok(());
        }
        let path = new_place.unwrap_or_else(|| scene.clone());
        let (old_text, old) = file::read_text(&scene)?;
        let Some(text) = file::mend_sources(&old_text, [&scene, &path], &moved)? else { return Ok(()) };
        require_mendable(&scene, &old_text)?;

        let new = Fingerprint::of(text.as_bytes());
        let backup = scene.with_file_name(format!(".maquette-{}.old", Uuid::new_v4().simple()));
        let moved_backup = moved(&backup).unwrap_or_else(|| backup.clone());
        self.steps.push(DiskStep::Rewrite { scene, backup, moved_backup, old, new, text });
        self.scenes.push(MendedScene { path, old, new });
        Ok(())
    }

    /// Does it all, or nothing. Given a folder for `journals`, a move that is killed half way can be
    /// [settled](crate::settle_interrupted_moves) by the next run.
    pub fn carry_out(&self, journals: Option<&Path>) -> Result<(), ProjectError> {
        self.carry_out_with(journals, &|_, step| step.run())
    }

    /// Tests stand in for a full disk or a kill by way of `run`, which is given each step with its index.
    pub(crate) fn carry_out_with(
        &self,
        journals: Option<&Path>,
        run: &dyn Fn(usize, &DiskStep) -> Result<(), ProjectError>,
    ) -> Result<(), ProjectError> {
        let journal = journals.map(|folder| MoveJournal::begin(folder, &self.purpose, &self.steps)).transpose()?;
        let mut outcome = Ok(());
        for (index, step) in self.steps.iter().enumerate() {
            let Err(cause) = run(index, step) else { continue };
            if let Err(undoing) = take_back(&self.steps[..=index]) {
                // The journal stays, so that it is tried again.
                return Err(ProjectError::HalfDone { cause: Box::new(cause), undoing: Box::new(undoing) });
            }
            outcome = Err(cause);
            break;
        }
        for step in &self.steps {
            step.clear_up();
        }
        if let Some(journal) = journal {
            journal.end();
        }
        outcome
    }
}

/// Refuses a scene that is not sound, since paths may hide in whatever is wrong with it, or that can't be written.
fn require_mendable(scene: &Path, text: &str) -> Result<(), ProjectError> {
    let document = Document::parse_detached(text, scene, &Registry::new(), &Progress::new())?;
    let mut disputes = document.conflicts.iter().flat_map(|conflict| &conflict.values);
    if disputes.any(|dispute| dispute.field.starts_with("assets.")) {
        let scene = scene.display();
        return Err(ProjectError::Refused(format!("{scene} has a merge conflict over a path; resolve that first")));
    }
    if fs::metadata(scene).is_ok_and(|metadata| metadata.permissions().readonly()) {
        let source = std::io::Error::other("the file is read-only");
        return Err(FileError::Write { path: scene.to_owned(), source }.into());
    }
    Ok(())
}
