//! The transform tool: the gizmo, whose drag is a transaction. Each frame previews from the transforms that were
//! captured at the press, and the release commits.

use glam::Vec2;
use maquette_gizmo::{Drag, Gizmo, Mode, Pivot, Readout, Settings, Shape, Snap, Space};
use maquette_history::Operation;
use maquette_scene::{Scene, Transform, Uuid};
use maquette_snapshot::Overlay;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    Chord, EditorSession, Interruption, Pointer, Press, SessionError, Sketch, Tool, ToolContext, ToolError, ToolHint,
    ToolInput, ToolReply, read_settings,
};

#[derive(Default)]
pub(super) struct TransformTool {
    handles: HandleSettings,
    grab: Option<Grab>,
}

/// The gizmo's settings but for snapping, which all tools share.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct HandleSettings {
    mode: Mode,
    space: Space,
    pivot: Pivot,
}

impl HandleSettings {
    fn with_snap(self, snap: Snap) -> Settings {
        let mut settings = Settings::default();
        settings.mode = self.mode;
        settings.space = self.space;
        settings.pivot = self.pivot;
        settings.snap = snap;
        settings
    }
}

enum Grab {
    /// A press on a handle that may yet be an Alt-click or a double click on what lies beneath.
    Undecided(Press),
    Dragging(Box<GizmoDrag>),
}

impl Tool for TransformTool {
    fn name(&self) -> &'static str {
        "transform"
    }

    fn label(&self) -> &'static str {
        "Transform"
    }

    fn icon(&self) -> &'static str {
        "move-3d"
    }

    fn hint(&self) -> ToolHint {
        match self.dragging() {
            Some(_) => &[("Ctrl", "snap"), ("0–9", "type an amount"), ("Enter", "accept"), ("Esc", "cancel")],
            None => &[("Click", "select"), ("Drag", "marquee"), ("Alt+drag a handle", "copy")],
        }
    }

    fn input(&mut self, input: &ToolInput, context: &mut ToolContext<'_>) -> Result<ToolReply, SessionError> {
        match (input, &mut self.grab) {
            (ToolInput::Move(pointer), None) => return Ok(self.reply_at(pointer.at, context)),
            (ToolInput::Press(press), None) => return self.press(*press, context),

            (ToolInput::Move(pointer), &mut Some(Grab::Undecided(press))) => {
                if press.is_dragged_to(pointer.at) {
                    self.begin_drag(press, context)?;
                }
                if let Some(Grab::Dragging(held)) = &mut self.grab {
                    held.move_to(*pointer, context);
                }
            }
            (ToolInput::Release(_), &mut Some(Grab::Undecided(press))) => {
                self.grab = None;
                context.select_at(press);
            }

            (ToolInput::Move(pointer), Some(Grab::Dragging(held))) => held.move_to(*pointer, context),
            (ToolInput::Release(_), Some(Grab::Dragging(_))) => self.commit_drag(context),
            (ToolInput::Key(chord), Some(Grab::Dragging(_))) if chord.key() == "Enter" => self.commit_drag(context),
            (ToolInput::Key(chord), Some(Grab::Dragging(held))) => return Ok(held.type_key(chord)),
            _ => return Ok(ToolReply::Passed),
        }
        Ok(ToolReply::Taken)
    }

    fn update(&mut self, context: &mut ToolContext<'_>) -> Result<(), SessionError> {
        if let Some(Grab::Dragging(held)) = &mut self.grab {
            held.show(context);
        }
        Ok(())
    }

    fn draw(&self, context: &ToolContext<'_>, sketch: &mut Sketch<'_>) {
        if let Some(held) = self.dragging().filter(|_| sketch.is_active_view()) {
            sketch.in_image(|overlay, viewport| draw_shapes(held.drag.shapes(viewport), overlay));
            let readout = held.drag.readout();
            sketch.label_in_window(readout.at, readout.text);
            return;
        }
        let pointer = context.pointer().filter(|_| sketch.is_active_view());
        sketch.in_image(|overlay, viewport| {
            if let Some(gizmo) = self.gizmo(context) {
                let hovered = pointer.and_then(|pointer| gizmo.hit(viewport, pointer.at));
                draw_shapes(gizmo.shapes(viewport, hovered), overlay);
            }
        });
    }

    fn cancel(&mut self, _why: Interruption, context: &mut ToolContext<'_>) {
        // The copies that were selected have gone with the preview.
        if let Some(Grab::Dragging(held)) = self.grab.take()
            && let Some(originals) = held.originals
            && context.selection().is_empty()
        {
            context.select(originals);
        }
    }

    fn is_busy(&self) -> bool {
        self.grab.is_some()
    }

    fn is_valid(&self, scene: &Scene) -> bool {
        self.dragging().is_none_or(|held| held.drag.is_valid(scene))
    }

    fn settings(&self) -> Option<Value> {
        serde_json::to_value(self.handles).ok()
    }

    fn set_settings(&mut self, settings: Value) -> Result<(), ToolError> {
        self.handles = read_settings(settings)?;
        Ok(())
    }
}

impl TransformTool {
    fn gizmo(&self, context: &ToolContext<'_>) -> Option<Gizmo> {
        context.gizmo(self.handles.with_snap(context.snap()))
    }

    fn dragging(&self) -> Option<&GizmoDrag> {
        match &self.grab {
            Some(Grab::Dragging(held)) => Some(held),
            _ => None,
        }
    }

    /// A handle wins over whatever lies behind it, and everything else is left to selecting.
    fn reply_at(&self, at: Vec2, context: &ToolContext<'_>) -> ToolReply {
        let gizmo = self.gizmo(context).filter(|_| context.is_in_view(at));
        match gizmo.and_then(|gizmo| gizmo.hit(context.viewport(), at)) {
            Some(_) => ToolReply::Taken,
            None => ToolReply::Passed,
        }
    }

    fn press(&mut self, press: Press, context: &mut ToolContext<'_>) -> Result<ToolReply, SessionError> {
        if self.reply_at(press.at, context) == ToolReply::Passed {
            return Ok(ToolReply::Passed);
        }
        if press.is_double || press.modifiers.alt {
            self.grab = Some(Grab::Undecided(press));
        } else {
            self.begin_drag(press, context)?;
        }
        Ok(ToolReply::Taken)
    }

    /// Grabs the handle under the press. With Alt held, it is copies of the selection that move.
    fn begin_drag(&mut self, press: Press, context: &mut ToolContext<'_>) -> Result<(), SessionError> {
        self.grab = None;
        let Some(gizmo) = self.gizmo(context) else { return Ok(()) };
        // The handle that was grabbed is gone if the selection jumps back from a previewed pose.
        if context.rest_selection() {
            return Ok(());
        }
        context.begin()?;
        let mut originals = None;
        if press.modifiers.alt && !context.selection().is_empty() {
            let selected: Vec<Uuid> = context.selection().uuids().collect();
            context.preview_duplicates(selected.clone())?;
            originals = Some(selected);
        }
        let Some(drag) = Drag::begin(&gizmo, context.scene(), context.selection(), context.viewport(), press.at) else {
            context.discard();
            return Ok(());
        };
        let pointer = Pointer::new(press.at, press.modifiers);
        let held = GizmoDrag { drag, pointer, toolbar_snap: context.snap(), is_ahead: false, originals };
        self.grab = Some(Grab::Dragging(Box::new(held)));
        Ok(())
    }

    fn commit_drag(&mut self, context: &mut ToolContext<'_>) {
        if let Some(Grab::Dragging(mut held)) = self.grab.take() {
            held.show(context);
            if let Some(gesture) = held.drag.gesture() {
                context.session.remember_gesture(gesture, held.originals.is_some());
            }
            context.commit();
        }
    }
}

struct GizmoDrag {
    drag: Drag,
    pointer: Pointer,
    /// As the drag last saw it. It can be changed by a key while the button is down.
    toolbar_snap: Snap,
    /// The scene does not show the latest amount yet.
    is_ahead: bool,
    /// What was selected before the drag began by duplicating it.
    originals: Option<Vec<Uuid>>,
}

impl GizmoDrag {
    fn move_to(&mut self, pointer: Pointer, context: &ToolContext<'_>) {
        if self.pointer != pointer {
            self.pointer = pointer;
            self.follow_snap(context.snap());
            self.drag.move_to(context.viewport(), pointer.at);
        }
    }

    fn follow_snap(&mut self, mut snap: Snap) {
        self.toolbar_snap = snap;
        // Ctrl snaps for as long as it is held, or stops snapping if that is on.
        snap.enabled ^= self.pointer.modifiers.ctrl;
        self.drag.set_snap(snap);
        self.is_ahead = true;
    }

    /// Takes a key that is part of a typed amount.
    fn type_key(&mut self, chord: &Chord) -> ToolReply {
        let is_taken = self.drag.type_key(chord.key());
        self.is_ahead |= is_taken;
        if is_taken { ToolReply::Taken } else { ToolReply::Passed }
    }

    /// Previews the latest amount. However many moves came in a frame, the scene is written once.
    fn show(&mut self, context: &mut ToolContext<'_>) {
        if self.toolbar_snap != context.snap() {
            self.follow_snap(context.snap());
        }
        if !std::mem::take(&mut self.is_ahead) {
            return;
        }
        let operation = match self.drag.grid() {
            Some(grid) => Operation::SetGrid(grid),
            None => Operation::SetTransforms(transforms_of(&self.drag)),
        };
        // An amount too large for the scene to hold leaves the last preview showing.
        if let Err(error) = context.preview(operation) {
            tracing::debug!(%error, "a drag's preview was refused");
        }
    }
}

fn draw_shapes(shapes: Vec<Shape>, overlay: &mut Overlay) {
    for shape in shapes {
        match shape {
            Shape::Line { points, width, color } => overlay.line(&points, width, color),
            Shape::Polygon { corners, color } => overlay.polygon(&corners, color),
            _ => {}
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
        for (slot, value) in part.iter_mut().zip(drag.transforms_in(job * PER_JOB..count)) {
            *slot = value;
        }
    });
    transforms
}

impl EditorSession {
    /// How the gizmo behaves.
    pub fn gizmo_settings(&self) -> Settings {
        let tool = self.find_tool::<TransformTool>().expect("it is built in");
        tool.handles.with_snap(self.tools.snap())
    }

    /// Changes how the gizmo behaves. Any change but to snapping cancels a drag.
    pub fn set_gizmo_settings(&mut self, settings: Settings) {
        self.tools.set_snap(settings.snap);
        let handles = HandleSettings { mode: settings.mode, space: settings.space, pivot: settings.pivot };
        let tool = self.tools.find_mut::<TransformTool>().expect("it is built in");
        let previous = std::mem::replace(&mut tool.handles, handles);
        if previous != handles && tool.is_busy() {
            self.interrupt(Interruption::SettingsChanged);
        }
    }

    /// The gizmo, if its tool is active, it is switched on, and there is something for it to move.
    pub fn gizmo(&mut self) -> Option<Gizmo> {
        self.tools.active_as::<TransformTool>()?;
        self.locate_gizmo(self.gizmo_settings())
    }

    /// The live amount of the drag that is under way.
    pub fn drag_readout(&self) -> Option<Readout> {
        Some(self.tools.active_as::<TransformTool>()?.dragging()?.drag.readout())
    }

    pub(super) fn locate_gizmo(&self, settings: Settings) -> Option<Gizmo> {
        if !self.preferences.gizmo || self.is_player_view() {
            return None;
        }
        self.followers.locate_gizmo(self.scene(), &self.selection, settings)
    }
}
