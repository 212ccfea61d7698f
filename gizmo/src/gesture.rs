//! What a drag has done, kept so that it can be done again to another selection.

use glam::{DMat3, DVec3};
use maquette_scene::{Grid, SceneRead, Transform, Uuid};
use maquette_selection::SelectionModel;

use crate::apply::{Manipulation, ParentSpace};
use crate::{Drag, Locator, Pivot, Settings, Space};

/// A move, a turn or a resize, with the pivot and the space in which it was made.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gesture {
    /// In the handles' own axes, so that in local space it follows the next selection's.
    manipulation: Manipulation,
    /// Of the handle that was held, if it has one.
    axis: Option<usize>,
    settings: Settings,
}

impl Drag {
    /// What the drag has done to the selection so far, if anything.
    pub fn gesture(&self) -> Option<Gesture> {
        let manipulation = self.manipulation();
        let is_idle = match manipulation {
            Manipulation::Move(distance) => distance == DVec3::ZERO,
            Manipulation::Turn(_, degrees) => degrees == 0.0,
            Manipulation::Resize(_, factor) => factor == 1.0,
        };
        (!is_idle && self.grid().is_none()).then(|| Gesture {
            manipulation: in_other_axes(manipulation, self.gizmo.axes.as_dmat3().transpose()),
            axis: self.handle.axis(),
            settings: self.gizmo.settings,
        })
    }
}

impl Gesture {
    /// Each selected root, with the local transform that the same drag of its own gizmo would give it.
    pub fn transforms(&self, scene: &impl SceneRead, selection: &SelectionModel) -> Vec<(Uuid, Transform)> {
        let Some(gizmo) = Locator::default().locate(scene, selection, Grid::default(), self.settings) else {
            return Vec::new();
        };
        let shared = in_other_axes(self.manipulation, gizmo.axes.as_dmat3());
        let mut transforms = Vec::new();
        for &id in selection.roots(scene).iter() {
            let (base, space) = (scene.transform(id), ParentSpace::new(scene.parent_world(id)));
            let (manipulation, offset) = match (self.settings.pivot, self.settings.space, self.axis) {
                (Pivot::EachOrigin, Space::Local, Some(axis)) => {
                    (shared.along(space.axes_of(&base).col(axis)), DVec3::ZERO)
                }
                (Pivot::EachOrigin, ..) => (shared, DVec3::ZERO),
                _ => (shared, scene.world(id).translation.as_dvec3() - gizmo.origin.as_dvec3()),
            };
            transforms.push((scene.uuid(id), manipulation.apply(base, &space, offset)));
        }
        transforms
    }
}

fn in_other_axes(manipulation: Manipulation, new_from_old: DMat3) -> Manipulation {
    match manipulation {
        Manipulation::Move(distance) => Manipulation::Move(new_from_old * distance),
        Manipulation::Turn(axis, _) | Manipulation::Resize(Some(axis), _) => {
            manipulation.along((new_from_old * axis).normalize())
        }
        Manipulation::Resize(None, _) => manipulation,
    }
}
