//! Moves that go onto other things. This crate knows no meshes, so the caller says where that is.

use glam::{DVec3, Quat, Vec2, Vec3};
use maquette_scene::SceneRead;
use maquette_selection::SelectionModel;
use maquette_viewport::Viewport;

use crate::apply::Manipulation;
use crate::stage::GizmoStage;
use crate::track::Track;
use crate::{Drag, Gizmo, Handle, Mode, TypedNumbers};

/// A turn by less is rounding, and would only make a round rotation ragged.
const LEAST_DEGREES: f64 = 1e-3;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Placing {
    pub offset: DVec3,
    rotation: Quat,
}

impl Placing {
    pub fn turn(self) -> Option<Manipulation> {
        let (axis, radians) = self.rotation.as_dquat().normalize().to_axis_angle();
        // The normals that it came from are not exact, so a quarter turn needs help to be one.
        let degrees = (radians.to_degrees() / LEAST_DEGREES).round() * LEAST_DEGREES;
        (degrees != 0.0).then_some(Manipulation::Turn(axis, degrees))
    }
}

impl Drag {
    /// Begins to move the selection across the view by a `point` of its own, which is at the window position `at`.
    /// There is none unless the gizmo is one that moves.
    pub fn begin_at_point(
        gizmo: &Gizmo,
        scene: &impl SceneRead,
        selection: &SelectionModel,
        viewport: &Viewport,
        point: Vec3,
        at: Vec2,
    ) -> Option<Self> {
        let stage = GizmoStage::new(&Gizmo { origin: point, snapped_point: point, ..*gizmo }, viewport)?;
        Self::begin_with(&stage, Handle::View, scene, selection, at).filter(|drag| drag.mode() == Mode::Translate)
    }

    /// Goes on with a move as if it had been begun on another handle, by a press at `pressed_at`.
    #[doc(hidden)]
    pub fn hold_to(&mut self, handle: Handle, viewport: &Viewport, pressed_at: Vec2) {
        let is_for_moving = self.mode() == Mode::Translate && handle != Handle::Uniform;
        let Some(stage) = GizmoStage::new(&self.gizmo, viewport).filter(|_| is_for_moving) else { return };
        self.handle = handle;
        self.track = Track::new(&stage, handle, pressed_at);
        self.axis = stage.direction(handle);
        self.across = stage.across(handle);
        self.typed = TypedNumbers::new(if self.is_planar() { 2 } else { 1 });
        self.raw = None;
        self.placing = None;
        let pointer = std::mem::replace(&mut self.pointer, pressed_at);
        self.move_to(viewport, pointer);
    }

    /// Where the gizmo was when the drag began.
    pub fn origin(&self) -> Vec3 {
        self.gizmo.origin
    }

    /// Whether the pointer says how far the drag goes: it has moved, and no amount has been typed.
    #[doc(hidden)]
    pub fn follows_pointer(&self) -> bool {
        self.raw.is_some() && !self.typed.is_active()
    }

    /// As much of a move as the handle allows: its part along the axis or in the plane, or for the view's handle all.
    #[doc(hidden)]
    pub fn allowed_part(&self, offset: DVec3) -> DVec3 {
        let axis = self.axis.as_dvec3().normalize();
        match (self.handle.axis(), self.handle.normal()) {
            (Some(_), _) => offset.project_onto_normalized(axis),
            (_, Some(_)) => offset.reject_from_normalized(axis),
            _ => offset,
        }
    }

    /// Overrides the pointer in a move: the selection is turned about the [origin](Self::origin), and then moved by
    /// `offset`. A typed amount still wins.
    pub fn place(&mut self, offset: DVec3, rotation: Quat) {
        let is_usable = self.mode() == Mode::Translate && offset.is_finite() && rotation.is_finite();
        self.placing = is_usable.then_some(Placing { offset, rotation });
    }

    /// Takes back [`place`](Self::place).
    pub fn unplace(&mut self) {
        self.placing = None;
    }

    pub(crate) fn placed(&self) -> Option<Placing> {
        self.placing.filter(|_| !self.typed.is_active())
    }
}
