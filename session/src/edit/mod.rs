//! Changing the scene: one operation at a time, or through a transaction that lasts for an interaction.

pub(crate) mod copies;
pub(crate) mod create;
mod falling;
mod fitting;
mod grouping;
pub(crate) mod landing;
pub(crate) mod material_variants;
pub(crate) mod numbering;

use maquette_history::{DeletePolicy, History, HistoryError, Operation, Outcome};
use maquette_scene::components::Camera;
use maquette_scene::{EntityId, Scene, SceneError, SceneRead, Uuid, Warning, WarningKind};
use maquette_selection::SelectMode;

use crate::{ConfirmDelete, EditorSession, Interruption, Request, SessionError};

impl EditorSession {
    /// Runs an operation as one undo step, and then applies its selection outcome. Its warnings become notices.
    /// Whatever a tool is doing is [interrupted](Interruption::Edit) first.
    pub fn apply(&mut self, operation: Operation) -> Result<Outcome, SessionError> {
        self.refuse_writing_in_play(&operation)?;
        self.interrupt(Interruption::Edit);
        self.rest_previews_for(&operation);
        let is_duplicate = matches!(operation, Operation::Duplicate(_));
        let operation = self.on_active_layer(operation);
        let outcome = self.edit(|history, scene| history.apply(scene, operation))?;
        if is_duplicate {
            self.remember_duplicate(&outcome, false);
        }
        Ok(outcome)
    }

    /// Like [`apply`](Self::apply), for bringing in entities that have their layers already, from another version.
    pub(crate) fn apply_as_it_is(&mut self, operation: Operation) -> Result<Outcome, SessionError> {
        self.interrupt(Interruption::Edit);
        self.rest_previews_for(&operation);
        self.edit(|history, scene| history.apply(scene, operation))
    }

    /// Shows an operation in place of the last one previewed, opening a transaction if none is open. However often it
    /// is called, [`commit`](Self::commit) makes one undo step.
    pub fn preview(&mut self, operation: Operation) -> Result<Outcome, SessionError> {
        self.refuse_writing_in_play(&operation)?;
        self.interrupt(Interruption::Edit);
        self.rest_previews_for(&operation);
        if !self.document.in_transaction() {
            self.document.begin()?;
        }
        let operation = self.on_active_layer(operation);
        self.edit(|history, scene| history.preview(scene, operation))
    }

    /// Records what is [previewed](Self::preview), if it changed anything.
    pub fn commit(&mut self) {
        // A tool that has taken over has committed that already, and its own preview is for it to end.
        if !self.tools.has_transaction() {
            let outcome = self.document.commit();
            self.follow(&outcome);
        }
    }

    /// Takes back what is previewed, and records nothing.
    pub fn cancel(&mut self) {
        if self.tools.has_transaction() {
            self.interrupt(Interruption::Edit);
        }
        let outcome = self.document.cancel();
        self.follow(&outcome);
    }

    /// Undoes the latest step, if there is one.
    pub fn undo(&mut self) -> Result<Outcome, SessionError> {
        self.interrupt(Interruption::Edit);
        self.edit(History::undo)
    }

    /// Redoes the step undone last, if there is one.
    pub fn redo(&mut self) -> Result<Outcome, SessionError> {
        self.interrupt(Interruption::Edit);
        self.edit(History::redo)
    }

    /// Undoes or redoes until the first `position` steps of the history are done.
    pub fn jump_to(&mut self, position: usize) -> Result<Outcome, SessionError> {
        self.interrupt(Interruption::Edit);
        self.edit(|history, scene| history.jump_to(scene, position))
    }

    pub(crate) fn edit(
        &mut self,
        work: impl FnOnce(&mut History, &mut Scene) -> Result<Outcome, HistoryError>,
    ) -> Result<Outcome, SessionError> {
        let outcome = self.document.edit(work)?;
        self.follow(&outcome);
        Ok(outcome)
    }

    /// Catches up with an edit that has succeeded.
    fn follow(&mut self, outcome: &Outcome) {
        // The grid is not journalled.
        if outcome.changed {
            self.followers.note_change();
        }
        self.propagate();
        if let Some(selected) = &outcome.selection {
            self.picks.cancel_selecting();
            self.selection.select_uuids(self.document.scene(), selected.iter().copied(), SelectMode::Replace);
        }
        if !self.document.in_transaction() {
            self.keep_in_sight(&outcome.created);
            self.warn_of_glare(&outcome.created);
        }
        self.warn_each(outcome.typed_warnings.iter().cloned());
        if outcome.relinked {
            self.load_missing_assets();
        }
    }

    pub(crate) fn copy_selection(&mut self) -> Result<(), SessionError> {
        let text = maquette_history::copy(self.document.scene(), &self.selected())?;
        self.request(Request::Copy(text));
        Ok(())
    }

    pub(crate) fn delete_selection(&mut self, policy: DeletePolicy) -> Result<Outcome, SessionError> {
        self.apply(Operation::Delete { entities: self.selected(), policy })
    }

    /// How many entities deleting the selection would take, if the preferences want that confirmed.
    pub(crate) fn deletion_to_confirm(&self, policy: DeletePolicy) -> Option<usize> {
        let (scene, selection) = (self.scene(), &self.selection);
        let roots = selection.roots(scene);
        let takes_others =
            |&root: &EntityId| !scene.flags(root).group && scene.descendants(root).any(|id| !selection.contains(id));
        let takes_subtrees = policy == DeletePolicy::Subtree;
        // What was selected before the filter was typed is easily forgotten.
        let listed = self.filtered_rows(|_| true);
        let takes_unlisted = selection.len() > 1 && roots.iter().any(|&root| !listed.contains(root));
        let must_ask = match self.preferences.confirm_delete {
            ConfirmDelete::Never => false,
            ConfirmDelete::WithChildren => takes_unlisted || takes_subtrees && roots.iter().any(takes_others),
            ConfirmDelete::Always => true,
        };
        must_ask.then(|| {
            if takes_subtrees { roots.iter().map(|&root| scene.subtree(root).count()).sum() } else { selection.len() }
        })
    }

    /// Sets a flag on the whole selection to the opposite of the active entity's.
    pub(crate) fn toggle_flag(&mut self, path: &str) -> Result<(), SessionError> {
        if let Some(active) = self.selection.active(self.document.scene()) {
            let is_set = maquette_history::read_field(self.document.scene(), active, path)? == true;
            self.apply(Operation::set(self.selected(), path, !is_set))?;
        }
        Ok(())
    }

    /// Under a filter it shows the matches, and the ancestors without which they would stay hidden.
    pub(crate) fn show_all(&mut self) -> Result<Outcome, SessionError> {
        let (scene, listed) = (self.document.scene(), self.filtered_rows(|_| true));
        let hidden = scene.entities().filter(|&id| !scene.flags(id).active && listed.contains(id));
        let hidden: Vec<Uuid> = hidden.map(|id| scene.uuid(id)).collect();
        self.apply(Operation::set(hidden, "active", true))
    }

    pub(crate) fn ids_of(&self, entities: &[Uuid]) -> Result<Vec<EntityId>, SceneError> {
        entities.iter().map(|&uuid| self.scene().require(uuid)).collect()
    }

    /// Gives one warning that names the first of some entities, if there are any, and goes on in the singular or plural.
    pub(crate) fn warn_of(&mut self, entities: &[EntityId], singular: &str, plural: &str) {
        let mut living = entities.iter().filter(|&&id| self.document.scene().is_alive(id));
        let Some(&first) = living.next() else { return };
        let warning = match living.count() {
            0 => format!("\"{}\" {singular}", self.document.scene().name(first)),
            more => format!("\"{}\" and {more} more {plural}", self.document.scene().name(first)),
        };
        self.warn(Warning::new(WarningKind::Inexact, warning).about(self.scene().uuid(first)));
    }

    /// Puts a scene camera where the view is.
    pub(crate) fn align_to_view(&mut self, camera: EntityId) -> Result<Outcome, SessionError> {
        if !self.document.scene().has::<Camera>(camera) {
            return Err(SessionError::NoCamera);
        }
        let (present, world_from_view) = (self.document.scene().transform(camera), self.world_from_view());
        self.rest_previews();
        let parent_from_view = self.document.scene().parent_world(camera).inverse() * world_from_view;
        let aligned = present.split(parent_from_view).transform.with_scale(present.scale);
        self.apply(Operation::SetTransforms(vec![(self.document.scene().uuid(camera), aligned)]))
    }
}
