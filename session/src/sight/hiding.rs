//! Hiding and isolating, which are the user's own: no edit, and nothing in the file.

use std::path::PathBuf;

use maquette_scene::{EntityId, SceneRead, Uuid};

use super::choices::Choice;
use crate::{EditorSession, Interruption, Severity};

impl EditorSession {
    /// Keeps what the user hides, locks and isolates in each level in a file in `folder`, and brings it back when that
    /// level is opened. It holds for the levels that are opened from now on.
    #[doc(hidden)]
    pub fn remember_hiding_in(&mut self, folder: impl Into<PathBuf>) {
        self.hiding_folder = Some(folder.into());
    }

    /// Hides entities with all below them, or shows them again. What is hidden is not drawn, picked, framed or snapped
    /// to, and is still saved, exported and played.
    pub fn set_hidden(&mut self, entities: &[Uuid], is_hidden: bool) {
        let hidden = &self.followers.sight().choices.hidden;
        let changing = Vec::from_iter(entities.iter().copied().filter(|uuid| hidden.contains(uuid) != is_hidden));
        if !changing.is_empty() {
            self.choose(if is_hidden { Choice::Hide(changing) } else { Choice::Show(changing) });
        }
    }

    /// Whether the user has [hidden](Self::set_hidden) this very entity.
    pub fn is_hidden(&self, id: EntityId) -> bool {
        self.followers.sight().choices.hidden.contains(&self.scene().uuid(id))
    }

    /// Whether the user has hidden this entity, an ancestor of it, or its layer.
    #[doc(hidden)]
    pub fn is_out_of_sight(&self, id: EntityId) -> bool {
        self.followers.sight().table.mask_of(id).is_hidden
    }

    /// Whether the views show an entity: it is active, and not hidden by itself, an ancestor, its layer or isolation.
    pub fn is_shown(&self, id: EntityId) -> bool {
        self.followers.is_shown(self.scene(), id)
    }

    /// How many entities are hidden, by themselves, by an ancestor or by their layer. In Play none is.
    pub fn hidden_count(&self) -> usize {
        if self.play.is_on() { 0 } else { self.followers.sight().table.hidden_count(self.scene()) }
    }

    /// Shows every hidden entity and layer, and ends isolation.
    pub fn unhide_all(&mut self) {
        let choices = &self.followers.sight().choices;
        let (hidden, mut layers) = (Vec::from_iter(choices.hidden.iter().copied()), choices.layers.clone());
        self.set_hidden(&hidden, false);
        layers.hidden.clear();
        self.choose_layers(layers);
        self.end_isolation();
    }

    /// Shows these subtrees alone, with what is made from now on, until [`end_isolation`](Self::end_isolation). Play
    /// shows everything meanwhile.
    pub fn isolate(&mut self, roots: &[Uuid]) {
        self.followers.extractor_mut().end_isolation();
        self.choose(Choice::Isolate(Some(roots.to_vec())));
    }

    /// Shows what isolation has left out.
    pub fn end_isolation(&mut self) {
        self.followers.extractor_mut().end_isolation();
        self.followers.note_change();
        if self.followers.sight().choices.isolated.is_some() {
            self.choose(Choice::Isolate(None));
        }
    }

    /// Hides the whole selection, or shows it if the active entity is hidden.
    pub(crate) fn toggle_hiding(&mut self) {
        if let Some(active) = self.selection.active(self.scene()) {
            self.set_hidden(&self.selected(), !self.is_hidden(active));
        }
    }

    pub(super) fn choose(&mut self, choice: Choice) {
        // Neither a preview nor a click that is still on its way may rest on what is about to vanish.
        self.interrupt(Interruption::Edit);
        self.picks.cancel_selecting();
        self.picks.hover_is_stale();
        self.note_choice(choice);
        self.followers.note_change();
        self.propagate();
    }

    fn note_choice(&mut self, choice: Choice) {
        let (sight, extractor) = self.followers.sight_mut();
        let written = sight.choose(self.document.scene(), choice, extractor);
        self.warn_if_forgotten(written);
    }

    fn warn_if_forgotten(&mut self, written: std::io::Result<()>) {
        if let Err(error) = written {
            self.notify(Severity::Warning, format_args!("What is hidden can't be kept for the next run: {error}"));
        }
    }

    /// Brings the choices to bear on the open scene, ahead of its followers.
    pub(crate) fn follow_sight(&mut self) {
        let (scene, is_playing) = (self.document.scene(), self.play.is_on());
        let (sight, extractor) = self.followers.sight_mut();
        let written = sight.follow_level(self.document.origin_path(), self.hiding_folder.as_deref());
        extractor.lift_masks(scene, is_playing);

        // The extractor ends isolation with each epoch.
        if let Some(roots) = sight.choices.isolated.as_ref().filter(|_| !is_playing && !extractor.is_isolating()) {
            let present = Vec::from_iter(roots.iter().filter_map(|&uuid| scene.find(uuid)));
            if present.is_empty() {
                self.note_choice(Choice::Isolate(None));
            } else {
                extractor.isolate(scene, present);
            }
        }
        self.warn_if_forgotten(written);
    }

    /// Takes in the roots that an edit has made for good.
    pub(crate) fn keep_in_sight(&mut self, created: &[Uuid]) {
        if created.is_empty() || self.play.is_on() {
            return;
        }
        if self.followers.sight().choices.isolated.is_some() {
            self.note_choice(Choice::LetIn(created.to_vec()));
        }
        let sight = self.followers.sight();
        let mut ids = created.iter().filter_map(|&uuid| self.scene().find(uuid));
        if sight.masks_anything()
            && let Some(id) = ids.find(|&id| sight.table.mask_of(id).is_hidden)
        {
            let text = format!("\"{}\" can't be seen, since its layer or its parent is hidden", self.scene().name(id));
            self.notify(Severity::Info, text);
        }
    }
}
