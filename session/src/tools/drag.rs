//! The gizmo's drag as a transaction: each move previews from the captured transforms, and release commits.

use glam::Vec2;
use maquette_gizmo::{Drag, Gizmo, Handle, Readout, Settings, Shape};
use maquette_history::Operation;
use maquette_scene::{Transform, Uuid};
use maquette_selection::SelectMode;
use maquette_snapshot::Overlay;
use rayon::prelude::*;

use crate::tools::pointer::Gesture;
use crate::{Chord, EditorSession, Pointer, SessionError};

pub(crate) struct GizmoDrag {
    drag: Drag,
    pointer: Pointer,
    /// The scene does not show the latest amount yet.
    is_ahead: bool,
    /// What was selected before the drag began by duplicating it.
    originals: Option<Vec<Uuid>>,
}

impl EditorSession {
    /// How the gizmo behaves.
    pub fn gizmo_settings(&self) -> Settings {
        self.gizmo_settings
    }

    /// Changes how the gizmo behaves. Any change but to snapping cancels a drag.
    pub fn set_gizmo_settings(&mut self, settings: Settings) {
        let previous = std::mem::replace(&mut self.gizmo_settings, settings);
        if (previous.mode, previous.space, previous.pivot) != (settings.mode, settings.space, settings.pivot) {
            self.cancel_drag();
        } else if let Gesture::Dragging(held) = &mut self.pointer.gesture {
            held.drag.set_snap(settings.snap);
            held.is_ahead = true;
        }
    }

    /// The gizmo, if it is switched on and there is something for it to move.
    pub fn gizmo(&mut self) -> Option<Gizmo> {
        let settings = (self.preferences.gizmo && !self.is_player_view()).then_some(self.gizmo_settings)?;
        self.locator.locate(&self.scene, &self.selection, self.scene.grid(), settings)
    }

    /// The live amount of the drag that is under way.
    pub fn drag_readout(&self) -> Option<Readout> {
        match &self.pointer.gesture {
            Gesture::Dragging(held) => Some(held.drag.readout()),
            _ => None,
        }
    }

    pub(crate) fn handle_at(&mut self, at: Vec2) -> Option<Handle> {
        self.gizmo()?.hit(&self.view.viewport, at)
    }

    /// Grabs the handle under `pointer`. With Alt held, it is copies of the selection that move.
    pub(crate) fn begin_drag(&mut self, pointer: Pointer) {
        self.picks.cancel_selecting();
        self.commit();
        let result = self.try_begin_drag(pointer);
        self.report(result);
        if !matches!(self.pointer.gesture, Gesture::Dragging(_)) {
            self.cancel();
        }
    }

    fn try_begin_drag(&mut self, pointer: Pointer) -> Result<(), SessionError> {
        // The handle that was grabbed is gone if the selection jumps back from a previewed pose.
        let Some(gizmo) = self.gizmo().filter(|_| !self.rest_previews_of_selection()) else { return Ok(()) };
        self.history.begin()?;
        let originals = (pointer.modifiers.alt && !self.selection.is_empty()).then(|| self.selected());
        if let Some(originals) = &originals {
            self.preview_copies(Operation::Duplicate(originals.clone()), true, None)?;
        }
        if let Some(drag) = Drag::begin(&gizmo, &self.scene, &self.selection, &self.view.viewport, pointer.at) {
            self.pointer.gesture = Gesture::Dragging(Box::new(GizmoDrag { drag, pointer, is_ahead: false, originals }));
        }
        Ok(())
    }

    pub(crate) fn move_drag(&mut self, pointer: Pointer) {
        if let Gesture::Dragging(held) = &mut self.pointer.gesture
            && held.pointer != pointer
        {
            // Ctrl snaps for as long as it is held, or stops snapping if that is on.
            let mut snap = self.gizmo_settings.snap;
            snap.enabled ^= pointer.modifiers.ctrl;
            held.drag.set_snap(snap);
            held.drag.move_to(&self.view.viewport, pointer.at);
            (held.pointer, held.is_ahead) = (pointer, true);
        }
    }

    /// Offers a key to the drag as part of a typed amount, and says whether it was taken. Enter ends the drag.
    pub(crate) fn type_into_drag(&mut self, chord: &Chord) -> bool {
        let Gesture::Dragging(held) = &mut self.pointer.gesture else { return false };
        match chord.key() {
            "Enter" => {
                self.commit_drag();
                return true;
            }
            "Backspace" => held.drag.backspace(),
            key => {
                let character = if key == "Tab" { Ok('\t') } else { key.parse() };
                if !character.is_ok_and(|character| held.drag.type_character(character)) {
                    return false;
                }
            }
        }
        held.is_ahead = true;
        true
    }

    /// Shows the drag's latest amount. However many moves came in a frame, the scene is written once.
    pub(crate) fn preview_drag(&mut self) {
        let Gesture::Dragging(held) = &mut self.pointer.gesture else { return };
        if std::mem::take(&mut held.is_ahead) {
            let operation = held
                .drag
                .grid()
                .map_or_else(|| Operation::SetTransforms(transforms_of(&held.drag)), Operation::SetGrid);
            // An amount too large for the scene to hold leaves the last preview showing.
            if let Err(error) = self.edit(|history, scene| history.preview(scene, operation)) {
                tracing::debug!(%error, "a drag's preview was refused");
            }
        }
    }

    pub(crate) fn commit_drag(&mut self) {
        self.preview_drag();
        if self.take_drag().is_some() {
            self.commit();
        }
    }

    pub(crate) fn cancel_drag(&mut self) {
        self.lift_ghost();
        let Some(held) = self.take_drag() else { return };
        self.cancel();
        if let Some(originals) = held.originals.filter(|_| self.selection.is_empty()) {
            self.selection.select_uuids(&self.scene, originals, SelectMode::Replace);
        }
    }

    /// Cancels a drag whose targets have died or changed parents.
    pub(crate) fn cancel_invalid_drag(&mut self) {
        if matches!(&self.pointer.gesture, Gesture::Dragging(held) if !held.drag.is_valid(&self.scene)) {
            self.cancel_drag();
        }
    }

    fn take_drag(&mut self) -> Option<Box<GizmoDrag>> {
        match std::mem::take(&mut self.pointer.gesture) {
            Gesture::Dragging(held) => Some(held),
            other => {
                self.pointer.gesture = other;
                None
            }
        }
    }

    pub(crate) fn draw_gizmo(&mut self, overlay: &mut Overlay) {
        let (gizmo, viewport) = (self.gizmo(), &self.view.viewport);
        let shapes = match (&self.pointer.gesture, gizmo) {
            (Gesture::Dragging(held), _) => held.drag.shapes(viewport),
            (Gesture::None, Some(gizmo)) if self.pointer.is_over => {
                gizmo.shapes(viewport, gizmo.hit(viewport, self.pointer.latest.at))
            }
            (_, Some(gizmo)) => gizmo.shapes(viewport, None),
            (_, None) => return,
        };
        for shape in shapes {
            match shape {
                Shape::Line { points, width, color } => overlay.line(&points, width, color),
                Shape::Polygon { corners, color } => overlay.polygon(&corners, color),
                _ => {}
            }
        }
    }
}

fn transforms_of(drag: &Drag) -> Vec<(Uuid, Transform)> {
    const PER_JOB: usize = 2048;
    let count = drag.transforms().len();
    if count <= PER_JOB {
        return drag.transforms().collect();
    }
    let mut transforms = vec![(Uuid::nil(), Transform::IDENTITY); count];
    transforms.par_chunks_mut(PER_JOB).enumerate().for_each(|(job, part)| {
        part.iter_mut().zip(drag.transforms_in(job * PER_JOB..count)).for_each(|(slot, value)| *slot = value);
    });
    transforms
}
