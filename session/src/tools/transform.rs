//! The transform tool: the gizmo, whose drag is a transaction. Each frame previews from the transforms that were
//! captured at the press, and the release commits.

use glam::{DVec3, Quat, Vec2};
use maquette_gizmo::{Drag, Gizmo, Handle, Mode, Pivot, Readout, Settings, Shape, Snap, SnapTo, Space};
use maquette_history::Operation;
use maquette_scene::{Scene, Transform, Uuid};
use maquette_snapshot::Overlay;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::drag_snap::DragSnap;
use crate::snapping::Among;
use crate::{
    Chord, EditorSession, Interruption, Pointer, Press, SessionError, Sketch, SnapPoint, Tool, ToolContext, ToolError,
    ToolHint, ToolInput, ToolReply, read_settings,
};

/// How near to a vertex, in logical pixels, a press takes that although it is on a handle.
const VERTEX_OVER_HANDLE: f32 = 6.0;

#[derive(Default)]
pub(super) struct TransformTool {
    handles: HandleSettings,
    grab: Option<Grab>,
    /// The point of the selection that a press would take hold of.
    pointed: Option<SnapPoint>,
    /// Whether the toolbar lets the selection be moved by its own points, as of the last frame.
    offers_points: bool,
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
    /// A press on a handle, or on a point of the selection, that may yet be a click on what lies beneath.
    Undecided(Press, Option<SnapPoint>),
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
            Some(held) if held.point.is_some() => {
                &[("X Y Z", "along an axis"), ("Shift+X Y Z", "in a plane"), ("Ctrl", "don't snap"), ("Esc", "cancel")]
            }
            Some(held) if held.snap.is_some() => {
                &[("Point at", "what to snap to"), ("Ctrl", "don't snap"), ("0–9", "type an amount"), ("Esc", "cancel")]
            }
            None if self.offers_points => {
                &[("Click", "select"), ("Drag the selection or a handle", "snap it to another"), ("Alt+drag", "copy")]
            }
            Some(_) => &[("Ctrl", "snap"), ("0–9", "type an amount"), ("Enter", "accept"), ("Esc", "cancel")],
            None => &[("Click", "select"), ("Drag", "marquee"), ("Alt+drag a handle", "copy")],
        }
    }

    fn input(&mut self, input: &ToolInput, context: &mut ToolContext<'_>) -> Result<ToolReply, SessionError> {
        match (input, &mut self.grab) {
            (ToolInput::Move(pointer), None) => return Ok(self.reply_at(pointer.at, context)),
            (ToolInput::Press(press), None) => return self.press(*press, context),

            (ToolInput::Move(pointer), &mut Some(Grab::Undecided(press, point))) => {
                if press.is_dragged_to(pointer.at) {
                    self.begin_drag(press, point, context)?;
                }
                if let Some(Grab::Dragging(held)) = &mut self.grab {
                    held.move_to(*pointer, context);
                }
            }
            (ToolInput::Release(_), &mut Some(Grab::Undecided(press, _))) => {
                self.grab = None;
                context.select_at(press);
            }

            (ToolInput::Move(pointer), Some(Grab::Dragging(held))) => held.move_to(*pointer, context),
            (ToolInput::Release(_), Some(Grab::Dragging(_))) => self.commit_drag(context),
            (ToolInput::Key(chord), Some(Grab::Dragging(_))) if chord.key() == "Enter" => self.commit_drag(context),
            (ToolInput::Key(chord), Some(Grab::Dragging(held))) => return Ok(held.take_key(chord, context)),
            _ => return Ok(ToolReply::Passed),
        }
        Ok(ToolReply::Taken)
    }

    fn update(&mut self, context: &mut ToolContext<'_>) -> Result<(), SessionError> {
        if let Some(Grab::Dragging(held)) = &mut self.grab {
            held.show(context);
        }
        self.offers_points = self.handles.mode == Mode::Translate && context.snap_to() != SnapTo::Grid;
        let pointer = context.pointer().filter(|_| self.offers_points && self.grab.is_none());
        let pointer = pointer.filter(|_| context.is_ready_to_snap());
        self.pointed = pointer.and_then(|pointer| self.point_to_hold(pointer, context));
        Ok(())
    }

    fn draw(&self, context: &ToolContext<'_>, sketch: &mut Sketch<'_>) {
        if let Some(held) = self.dragging().filter(|_| sketch.is_active_view()) {
            sketch.in_image(|overlay, viewport| draw_shapes(held.drag.shapes(viewport), overlay));
            if let Some(snap) = &held.snap {
                snap.draw(sketch);
            }
            let readout = held.drag.readout();
            sketch.label_in_window(readout.at, readout.text);
            return;
        }
        let pointer = context.pointer().filter(|_| sketch.is_active_view() && self.pointed.is_none());
        sketch.in_image(|overlay, viewport| {
            if let Some(gizmo) = self.gizmo(context) {
                let hovered = pointer.and_then(|pointer| gizmo.hit(viewport, pointer.at));
                draw_shapes(gizmo.shapes(viewport, hovered), overlay);
            }
        });
        // Anywhere on a surface is as good as anywhere else, so that needs no mark.
        if let Some(pointed) = self.pointed.filter(|_| context.snap_to() != SnapTo::Surface) {
            sketch.snap_marker(&pointed);
        }
    }

    fn cancel(&mut self, _why: Interruption, context: &mut ToolContext<'_>) {
        self.pointed = None;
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

    /// While the toolbar snaps to other things, the selection can be dragged by a vertex, an edge or a face of its own.
    fn point_to_hold(&self, pointer: Pointer, context: &mut ToolContext<'_>) -> Option<SnapPoint> {
        // Those keys are for changing the selection.
        let is_selecting = pointer.modifiers.ctrl || pointer.modifiers.shift;
        let gizmo = self.gizmo(context).filter(|_| self.handles.mode == Mode::Translate && !is_selecting)?;
        let point = context.snap_among(pointer.at, context.snap_to(), Among::Selected)?;
        if self.reply_at(pointer.at, context) == ToolReply::Passed {
            return Some(point);
        }
        // The handles cover most corners of a small thing. So a vertex right under the pointer wins, but for their grips.
        let viewport = context.viewport();
        let is_under_pointer = |at: Vec2| at.distance(pointer.at) < VERTEX_OVER_HANDLE;
        let is_on_vertex = point.to == SnapTo::Vertex && viewport.project(point.point).is_some_and(is_under_pointer);
        let is_on_grip = gizmo.grips(viewport).iter().any(|grip| is_under_pointer(grip.at));
        (is_on_vertex && !is_on_grip).then_some(point)
    }

    fn press(&mut self, press: Press, context: &mut ToolContext<'_>) -> Result<ToolReply, SessionError> {
        let point = self.point_to_hold(Pointer::new(press.at, press.modifiers), context);
        if point.is_none() && self.reply_at(press.at, context) == ToolReply::Passed {
            return Ok(ToolReply::Passed);
        }
        if press.is_double || press.modifiers.alt || point.is_some() {
            self.grab = Some(Grab::Undecided(press, point));
        } else {
            self.begin_drag(press, None, context)?;
        }
        Ok(ToolReply::Taken)
    }

    /// Grabs a point of the selection, or else the handle under the press. With Alt held, it is copies of the selection that move.
    fn begin_drag(
        &mut self,
        press: Press,
        point: Option<SnapPoint>,
        context: &mut ToolContext<'_>,
    ) -> Result<(), SessionError> {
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
        let (scene, selection, viewport) = (context.scene(), context.selection(), context.viewport());
        let drag = match point {
            Some(held) => Drag::begin_at_point(&gizmo, scene, selection, viewport, held.point, press.at),
            None => Drag::begin(&gizmo, scene, selection, viewport, press.at),
        };
        let Some(drag) = drag else {
            context.discard();
            return Ok(());
        };
        let pointer = Pointer::new(press.at, press.modifiers);
        let held = GizmoDrag {
            drag,
            pointer,
            toolbar_snap: context.snap(),
            is_ahead: false,
            point,
            pressed_at: press.at,
            snap: None,
            originals,
        };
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
    /// The point of the selection by which it is dragged, unless that is by a handle.
    point: Option<SnapPoint>,
    pressed_at: Vec2,
    /// Made when it is first needed, since that costs as much as the selection is large.
    snap: Option<DragSnap>,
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

    /// A drag by a point has no handle to hold it to an axis or a plane, so keys do that.
    fn take_key(&mut self, chord: &Chord, context: &ToolContext<'_>) -> ToolReply {
        let axis = ["X", "Y", "Z"].iter().position(|&key| key == chord.key());
        let Some(axis) = axis.filter(|_| self.point.is_some()) else { return self.type_key(chord) };
        let handles = match chord.modifiers().shift {
            true => [Handle::Yz, Handle::Xz, Handle::Xy],
            false => [Handle::X, Handle::Y, Handle::Z],
        };
        let handle = if self.drag.handle() == handles[axis] { Handle::View } else { handles[axis] };
        self.drag.hold_to(handle, context.viewport(), self.pressed_at);
        self.is_ahead = true;
        ToolReply::Taken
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
        self.snap_to_others(context);
        self.preview(context);
    }

    fn snap_to_others(&mut self, context: &mut ToolContext<'_>) {
        let is_wanted = self.drag.mode() == Mode::Translate && !self.pointer.modifiers.ctrl;
        let to = if is_wanted { self.toolbar_snap.to } else { SnapTo::Grid };
        if to != SnapTo::Grid && self.snap.is_none() && self.drag.follows_pointer() {
            // The selection is measured where it began.
            self.drag.place(DVec3::ZERO, Quat::IDENTITY);
            self.preview(context);
            self.snap = Some(DragSnap::begin(context, self.point));
        }
        if let Some(snap) = &mut self.snap {
            snap.follow(&mut self.drag, self.pointer.at, to, context);
        }
    }

    fn preview(&self, context: &mut ToolContext<'_>) {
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
