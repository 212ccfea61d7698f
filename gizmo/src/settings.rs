//! The choices on the toolbar. They belong to the editor, not to the scene.

use serde::{Deserialize, Serialize};

/// What dragging a handle does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Mode {
    /// Moves.
    #[default]
    Translate,
    /// Turns.
    Rotate,
    /// Resizes.
    Scale,
}

/// Whose axes the handles follow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Space {
    /// The world's.
    #[default]
    World,
    /// The active entity's.
    Local,
}

/// What stays still while the selection is turned or resized.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Pivot {
    /// The active entity's origin.
    #[default]
    Active,
    /// The mean of the selected roots' origins.
    #[serde(alias = "centre")]
    Center,
    /// Each root's own origin. In local space each also uses its own axes.
    #[serde(alias = "individual", alias = "each")]
    EachOrigin,
}

/// What a move snaps to. The caller finds it, and [places](crate::Drag::place) the drag.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SnapTo {
    /// Nothing but the steps, if those are on.
    #[default]
    Grid,
    /// A corner of a mesh.
    Vertex,
    /// A point on an edge of a mesh.
    Edge,
    /// A face, against which the face that is held comes to lie.
    Face,
    /// A surface, on which what is moved rests.
    Surface,
}

/// Moving in steps, or onto other things.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Snap {
    /// Whether drags go by steps.
    pub enabled: bool,
    /// Snap where the active entity ends up, measured from the grid's origin, and not how far it has come.
    pub absolute: bool,
    /// The step for moving.
    pub meters: f32,
    /// The step for turning.
    pub degrees: f32,
    /// The step for resizing.
    pub factor: f32,
    /// What a move snaps to, steps or no steps.
    pub to: SnapTo,
    /// Whether what slides on a [surface](SnapTo::Surface) turns its top away from it.
    pub turns_to_surface: bool,
}

impl Default for Snap {
    fn default() -> Self {
        Self {
            enabled: false,
            absolute: false,
            meters: 0.5,
            degrees: 15.0,
            factor: 0.25,
            to: SnapTo::Grid,
            turns_to_surface: false,
        }
    }
}

impl Snap {
    /// The step in force for `mode`. One that is not a number above zero counts as none.
    pub fn step(mut self, mode: Mode) -> Option<f32> {
        Some(*self.step_mut(mode)).filter(|step| self.enabled && step.is_finite() && *step > 0.0)
    }

    /// The step for `mode`, whether or not snapping is on.
    pub fn step_mut(&mut self, mode: Mode) -> &mut f32 {
        match mode {
            Mode::Translate => &mut self.meters,
            Mode::Rotate => &mut self.degrees,
            Mode::Scale => &mut self.factor,
        }
    }

    /// Turns snapping on with this step for `mode`, or off.
    pub fn set_step(&mut self, mode: Mode, step: Option<f32>) {
        self.enabled = step.is_some();
        if let Some(step) = step {
            *self.step_mut(mode) = step;
        }
    }
}

/// How the gizmo behaves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Settings {
    /// Move, turn or resize.
    pub mode: Mode,
    /// World or local axes.
    pub space: Space,
    /// What to turn and resize about.
    pub pivot: Pivot,
    /// Steps.
    pub snap: Snap,
}
