//! Doing the last action again, to whatever is selected now.

use maquette_gizmo::Gesture;
use maquette_history::{Operation, Outcome};
use maquette_scene::Uuid;

use super::scatter::SurfaceScatter;
use super::{LayoutAction, LayoutError};
use crate::{EditorSession, Interruption, SessionError};

#[derive(Clone)]
pub(crate) enum LastAction {
    Layout { action: LayoutAction, is_numbered: bool },
    Scatter(SurfaceScatter),
    Gesture(Gesture),
    Duplicate(Duplication),
}

#[derive(Clone)]
pub(crate) struct Duplication {
    is_numbered: bool,
    /// What was then done to the copies with the gizmo.
    then: Option<Gesture>,
    /// The first copy, and the history's revision once it was made. They tell whether a drag follows straight on.
    made: Option<(Uuid, u64)>,
}

impl EditorSession {
    /// Call it when entities have been duplicated.
    pub(crate) fn remember_duplicate(&mut self, outcome: &Outcome, is_numbered: bool) {
        if let Some(&first) = outcome.created.first() {
            let made = Some((first, self.history().revision()));
            self.last_action = Some(LastAction::Duplicate(Duplication { is_numbered, then: None, made }));
        }
    }

    /// Call it before a drag of the gizmo is committed. One that `has_duplicated` began by making copies.
    pub(crate) fn remember_gesture(&mut self, gesture: Gesture, has_duplicated: bool) {
        let is_on_fresh_copies = |&(first, revision): &(Uuid, u64)| {
            revision == self.history().revision() && self.selection.uuids().any(|uuid| uuid == first)
        };
        let is_numbered = match &self.last_action {
            _ if has_duplicated => Some(true),
            Some(LastAction::Duplicate(last)) if last.made.as_ref().is_some_and(is_on_fresh_copies) => {
                Some(last.is_numbered)
            }
            _ => None,
        };
        self.last_action = Some(match is_numbered {
            Some(is_numbered) => LastAction::Duplicate(Duplication { is_numbered, then: Some(gesture), made: None }),
            None => LastAction::Gesture(gesture),
        });
    }

    /// Does the last action to the selection, as one undo step.
    pub(crate) fn repeat_last_action(&mut self) -> Result<Outcome, SessionError> {
        let last = self.last_action.clone().ok_or(LayoutError::NothingToRepeat)?;
        self.interrupt(Interruption::Edit);
        self.rest_previews();
        let selected = self.selected_ending_with_active();
        if selected.is_empty() {
            return Ok(Outcome::default());
        }
        match last {
            LastAction::Layout { mut action, is_numbered } => {
                // With the same seed, props that are taken one by one would all turn alike.
                if let LayoutAction::Randomize { seed, .. } = &mut action {
                    *seed = seed.wrapping_add(1);
                }
                self.lay_out(&selected, action, is_numbered)
            }
            LastAction::Scatter(mut scatter) => {
                scatter.style.seed = scatter.style.seed.wrapping_add(1);
                self.scatter_over(&selected, scatter)
            }
            LastAction::Gesture(gesture) => self.apply(self.gesture_on_selection(gesture)),
            LastAction::Duplicate(duplication) => self.duplicate_again(selected, &duplication),
        }
    }

    fn gesture_on_selection(&self, gesture: Gesture) -> Operation {
        Operation::SetTransforms(gesture.transforms(self.scene(), &self.selection))
    }

    fn duplicate_again(&mut self, selected: Vec<Uuid>, last: &Duplication) -> Result<Outcome, SessionError> {
        self.document.begin()?;
        let mut copy_and_move = || {
            let outcome = self.preview_copies(Operation::Duplicate(selected.clone()), last.is_numbered, None)?;
            if let Some(gesture) = last.then {
                self.preview(self.gesture_on_selection(gesture))?;
            }
            Ok(outcome)
        };
        let result = copy_and_move();
        match &result {
            Ok(outcome) => {
                self.commit();
                if last.then.is_none() {
                    self.remember_duplicate(outcome, last.is_numbered);
                }
            }
            Err(_) => self.cancel(),
        }
        result
    }
}
