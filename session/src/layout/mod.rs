//! Laying things out: aligning, copying in patterns, painting kit pieces and scattering props.
//!
//! A [`LayoutAction`] says what to do, and to nothing in particular. Planning it for some entities gives one operation.
//! The script ops apply that, the tools in `tools/layout` preview it, and `repeat` plans it again for another selection.

mod arranging;
mod copies;
mod dice;
mod error;
mod moves;
pub(crate) mod ops;
pub(crate) mod piece;
pub(crate) mod repeat;
pub(crate) mod scatter;
pub(crate) mod subjects;
#[cfg(test)]
mod tests;
pub(crate) mod tiling;

use glam::{IVec3, Vec3};
use maquette_assets::Aabb;
use maquette_history::{Operation, Outcome};
use maquette_scene::Uuid;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use self::copies::default_step;
pub use self::error::LayoutError;
use self::moves::Inexact;
use self::repeat::LastAction;
use self::subjects::Subjects;
use crate::{EditorSession, Interruption, SessionError};

// One of the world's axes. This is no doc comment, since that would describe each argument of this type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum WorldAxis {
    #[default]
    #[serde(alias = "X")]
    X,
    #[serde(alias = "Y")]
    Y,
    #[serde(alias = "Z")]
    Z,
}

impl WorldAxis {
    pub fn index(self) -> usize {
        self as usize
    }

    pub fn direction(self) -> Vec3 {
        Vec3::AXES[self.index()]
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum BoundsSide {
    #[default]
    Min,
    #[serde(alias = "centre")]
    Center,
    Max,
}

impl BoundsSide {
    pub fn of(self, bounds: Aabb, axis: WorldAxis) -> f64 {
        let [min, max] = [bounds.min, bounds.max].map(|corner| f64::from(corner[axis.index()]));
        match self {
            Self::Min => min,
            Self::Center => (min + max) / 2.0,
            Self::Max => max,
        }
    }
}

/// Something to do with any entities. All is in world space. The ops of the same names explain the fields.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum LayoutAction {
    Align { axis: WorldAxis, side: BoundsSide, offset: f32 },
    Distribute { axis: WorldAxis, gap: Option<f32> },
    // A negative count goes against its step.
    Array { count: IVec3, step: Option<Vec3> },
    Ring { count: u32, center: Vec3 },
    Mirror { axis: WorldAxis, at: Option<f32>, copy: bool },
    Randomize { seed: u64, yaw: [f32; 2], scale: [f32; 2] },
}

impl LayoutAction {
    /// How many copies it makes of each entity.
    pub fn copies(self) -> u64 {
        let places = match self {
            Self::Array { count, .. } => {
                let along_axes = count.to_array().map(|count| u64::from(count.unsigned_abs().max(1)));
                along_axes.into_iter().fold(1, u64::saturating_mul)
            }
            Self::Ring { count, .. } => count.max(1).into(),
            Self::Mirror { copy: true, .. } => 2,
            _ => 1,
        };
        places - 1
    }

    /// How many subtrees it needs to have any effect.
    pub fn least_subjects(self) -> usize {
        match self {
            Self::Distribute { gap: None, .. } => 3,
            Self::Distribute { .. } | Self::Align { .. } => 2,
            _ => 1,
        }
    }

    fn label(self) -> &'static str {
        match self {
            Self::Align { .. } => "Align",
            Self::Distribute { .. } => "Distribute",
            Self::Array { .. } => "Array of",
            Self::Ring { .. } => "Ring of",
            Self::Mirror { .. } => "Mirror",
            Self::Randomize { .. } => "Randomise",
        }
    }
}

impl EditorSession {
    /// Does an action as one undo step, which Repeat can then do again.
    pub(crate) fn lay_out(
        &mut self,
        entities: &[Uuid],
        action: LayoutAction,
        is_numbered: bool,
    ) -> Result<Outcome, SessionError> {
        // They must be measured where they are saved, not where a drag or a clip shows them.
        self.interrupt(Interruption::Edit);
        self.rest_previews();
        let subjects = Subjects::measure(self, entities)?;
        if subjects.list.is_empty() {
            return Ok(Outcome::default());
        }
        if subjects.list.len() < action.least_subjects() {
            let (label, least) = (action.label(), action.least_subjects());
            self.warn_all([format!("{label} needs {least} entities, none below another, so nothing was changed")]);
            return Ok(Outcome::default());
        }
        let (operation, inexact) = self.plan_layout(&subjects, action, is_numbered)?;
        // Copies stay on their originals' layers.
        let outcome = self.apply_as_it_is(operation)?;
        inexact.warn(self);
        self.last_action = Some(LastAction::Layout { action, is_numbered });
        Ok(outcome)
    }

    /// The operation that does an action, and the entities that it can't do justice to.
    pub(crate) fn plan_layout(
        &self,
        subjects: &Subjects,
        action: LayoutAction,
        is_numbered: bool,
    ) -> Result<(Operation, Inexact), SessionError> {
        let scene = self.scene();
        subjects.check_room(scene, action.copies())?;
        let mut inexact = Inexact::default();
        let operation = match copies::motions(action, subjects.bounds) {
            Some(motions) => Operation::Add(copies::record(scene, subjects, motions, is_numbered, &mut inexact)?),
            None => Operation::SetTransforms(arranging::transforms(scene, subjects, action, &mut inexact)),
        };
        let label = format!("{} {}", action.label(), subjects.describe(scene));
        Ok((Operation::Batch { label, operations: vec![operation] }, inexact))
    }
}
