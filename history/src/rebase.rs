//! Carrying unsaved edits over to another version of their file, and going back to the saved one.
//!
//! The other version gets a history of its own, in which it counts as saved. So undoing can only take back the user's
//! edits, and never what someone else put in the file.

use std::path::Path;
use std::sync::Arc;

use maquette_scene::Scene;
use maquette_scene::file::{AssetTable, Document};

use crate::edit::Done;
use crate::prefab::Rewrites;
use crate::recovery::{LogAction, LoggedEdit, Relocation, Write};
use crate::step::Direction;
use crate::{History, HistoryError, Outcome, difference};

const ALL_EDITS: &str = "Unsaved edits";

/// A scene's unsaved edits, apart from the scene, so that they can be merged on any thread.
#[derive(Debug)]
pub struct Rebase {
    base: Arc<Document>,
    ours: Document,
    /// The way from the one to the other. It is empty if undoing no longer leads back.
    edits: Vec<LoggedEdit>,
}

impl Rebase {
    /// The scene as it was last opened or saved.
    pub fn base(&self) -> &Document {
        &self.base
    }

    /// The scene with the edits.
    pub fn ours(&self) -> &Document {
        &self.ours
    }

    /// Makes the paths of assets follow a scene file that has moved with its project.
    pub fn relocate(&mut self, from: &Path, to: &Path) {
        // The paths of assets count from the real file.
        let [from, to] = [from, to].map(maquette_scene::file::real_path);
        let relocation = Relocation::new(&from, &to);
        relocation.apply_to_table(&mut Arc::make_mut(&mut self.base).assets);
        relocation.apply_to_table(&mut self.ours.assets);
        for edit in &mut self.edits {
            relocation.apply_to_edit(edit);
        }
    }

    /// Edits `scene`, which is fresh from the other version with its new `history`, until it holds `merged`.
    ///
    /// The edits stay separate undo steps if they lead there as they are. If the merge had to combine one with a
    /// change to the same entity, undoing it alone would drop that change, so then they become one step.
    pub fn finish(
        mut self,
        scene: &mut Scene,
        history: &mut History,
        merged: &Document,
    ) -> Result<Outcome, HistoryError> {
        // The prefabs' files have been written, so their steps join the others only after those have run.
        let files = Vec::from_iter(self.edits.iter_mut().map(|edit| std::mem::take(&mut edit.files)));
        let Some(steps) = rehearse(self.edits, scene, merged) else {
            let mut all = Rewrites::default();
            for of_edit in files {
                all.append(of_edit);
            }
            return history.turn_into(scene, merged, ALL_EDITS, all);
        };
        let mut outcome = Outcome::default();
        for (mut done, files) in steps.into_iter().zip(files) {
            done.steps.run(scene, Direction::Forward)?;
            done.add_written_files(files);
            let concluded = history.conclude(scene, done);
            outcome.changed |= concluded.changed;
            outcome.warn(concluded.typed_warnings);
        }
        Ok(outcome)
    }
}

/// What each edit does to `scene`, if together they give `merged`. The scene is left as it was.
fn rehearse(edits: Vec<LoggedEdit>, scene: &mut Scene, merged: &Document) -> Option<Vec<Done>> {
    let count = edits.len();
    let mut steps = Vec::with_capacity(count);
    for edit in edits {
        if edit.misnames_an_asset(scene) {
            break;
        }
        let Ok(done) = edit.replay(scene) else { break };
        steps.push(done);
    }
    let arrives = steps.len() == count && steps.last_mut().is_some_and(|last| settle_order(last, scene, merged));
    for done in steps.iter().rev() {
        done.steps.run_leniently(scene, Direction::Backward);
    }
    arrives.then_some(steps)
}

/// Whether `scene` holds `merged`, once `last` has also put its siblings in that order. When both sides add entities
/// at one place, the order is all that a replay and a merge disagree on.
fn settle_order(last: &mut Done, scene: &mut Scene, merged: &Document) -> bool {
    let Ok(rest) = difference::between(&Document::of(scene), merged, "") else { return false };
    if !rest.writes.iter().all(|write| write.only_reorders(scene)) {
        return false;
    }
    let Ok(reordering) = rest.replay(scene) else { return false };
    last.append(reordering);
    true
}

impl Write {
    fn only_reorders(&self, scene: &Scene) -> bool {
        let Self::Place(entity, (parent, _)) = self else { return false };
        scene.require(*entity).is_ok_and(|id| scene.anchor(scene.place_of(id)).parent == *parent)
    }
}

impl History {
    /// Copies the edits that `scene` has had since it was [saved](Self::saved), if that state is known.
    pub fn begin_rebase(&self, scene: &Scene) -> Result<Option<Rebase>, HistoryError> {
        self.require_idle()?;
        let Some(base) = self.saved.clone() else { return Ok(None) };
        let unsaved = self.unsaved_entries().into_iter();
        let edits = unsaved.map(|done| LoggedEdit::of(LogAction::Do, done, scene)).collect::<Result<_, _>>()?;
        Ok(Some(Rebase { base, ours: Document::of(scene), edits }))
    }

    /// Puts the scene back as it was [saved](Self::saved), as one step that can be undone. Assets that come back are
    /// declared, for an importer to load.
    pub fn revert(&mut self, scene: &mut Scene) -> Result<Outcome, HistoryError> {
        let saved = self.saved.clone().ok_or(HistoryError::NeverSaved)?;
        let outcome = self.turn_into(scene, &saved, "Revert to saved", Rewrites::default())?;
        // The digest also counts materials that were made and are now unused, which no file would hold.
        self.saved_digest = Some(self.digest);
        Ok(outcome)
    }

    /// Makes `scene` hold `target` as one step, which also stands for what has been done to `files`.
    fn turn_into(
        &mut self,
        scene: &mut Scene,
        target: &Document,
        label: &str,
        files: Rewrites,
    ) -> Result<Outcome, HistoryError> {
        self.require_idle()?;
        let mut present = Document::of(scene);
        // Also those that only an undo step still holds, since they would keep their values if they came into use.
        present.assets = AssetTable::of(scene.assets(), target.assets.ids());
        let mut done = difference::between(&present, target, label)?.replay(scene)?;
        done.add_written_files(files);
        Ok(self.conclude(scene, done))
    }
}
