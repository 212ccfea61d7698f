//! Putting the gizmo on the selection.

use glam::{Affine3A, DVec3, Mat3, Vec3};
use maquette_scene::{Change, Changes, Epoch, Grid, SceneRead, Transform};
use maquette_selection::SelectionModel;

use crate::{Mode, Pivot, Settings, Space};

/// The handles at one place: everything needed to draw them and to test the pointer against them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gizmo {
    pub(crate) settings: Settings,
    pub(crate) origin: Vec3,
    /// What absolute snapping brings onto the grid: the active entity's origin, since a centre of several is on none.
    pub(crate) snapped_point: Vec3,
    /// The handles' directions: square to each other, but left-handed under a mirrored parent.
    pub(crate) axes: Mat3,
    /// The same for the active entity, whatever the space.
    pub(crate) local_axes: Mat3,
    pub(crate) local_scale: Vec3,
    pub(crate) grid: Grid,
}

impl Gizmo {
    /// Where the handles meet, in world space.
    pub fn origin(&self) -> Vec3 {
        self.origin
    }

    /// The world directions of the X, Y and Z handles.
    pub fn axes(&self) -> [Vec3; 3] {
        [0, 1, 2].map(|axis| self.axes.col(axis))
    }

    /// What it was located with.
    pub fn settings(&self) -> Settings {
        self.settings
    }
}

/// Finds where the gizmo goes. It keeps the selection's centre, so that a frame doesn't cost the selection's size.
#[derive(Clone, Debug, Default)]
pub struct Locator {
    /// With the epoch and selection revision that it holds for.
    center: Option<((Epoch, u64), Vec3)>,
}

impl Locator {
    /// Follows the scene. Call it with each drained journal.
    pub fn update(&mut self, selection: &SelectionModel, changes: &Changes) {
        let moved = |(slot, _): (u32, Change)| selection.slots().contains(slot as usize);
        self.center.take_if(|_| changes.matching(Change::WORLD).any(moved));
    }

    /// The gizmo for the selection, as of the last propagation. There is none if nothing is selected, or for scaling
    /// the grid.
    pub fn locate(
        &mut self,
        scene: &impl SceneRead,
        selection: &SelectionModel,
        grid: Grid,
        settings: Settings,
    ) -> Option<Gizmo> {
        let (origin, parent_axes, local) = if selection.is_grid_selected() && settings.mode != Mode::Scale {
            (grid.origin, Mat3::IDENTITY, grid.transform())
        } else {
            let active = selection.active(scene)?;
            let origin = match settings.pivot {
                Pivot::Center => self.center(scene, selection),
                Pivot::Active | Pivot::EachOrigin => scene.world(active).translation.into(),
            };
            (origin, square_axes(scene.parent_world(active)), scene.transform(active))
        };
        let local_axes = parent_axes * Mat3::from_quat(local.quat());
        let axes = if settings.space == Space::Local { local_axes } else { Mat3::IDENTITY };
        let snapped_point = selection.active(scene).map_or(origin, |active| scene.world(active).translation.into());
        let gizmo = Gizmo { settings, origin, snapped_point, axes, local_axes, local_scale: local.scale, grid };
        (origin.is_finite() && local_axes.is_finite()).then_some(gizmo)
    }

    fn center(&mut self, scene: &impl SceneRead, selection: &SelectionModel) -> Vec3 {
        let key = (scene.epoch(), selection.revision());
        self.center.take_if(|(held_for, _)| *held_for != key);
        let mean = || {
            let roots = selection.roots(scene);
            let sum: DVec3 = roots.iter().map(|&root| scene.world(root).translation.as_dvec3()).sum();
            (key, (sum / roots.len() as f64).as_vec3())
        };
        self.center.get_or_insert_with(mean).1
    }
}

/// The unit, square axes nearest to a matrix's own: its turn and mirror, without its scale and shear.
pub(crate) fn square_axes(matrix: Affine3A) -> Mat3 {
    let nearest = Transform::IDENTITY.split(matrix).transform;
    let signs = Vec3::select(nearest.scale.cmplt(Vec3::ZERO), Vec3::NEG_ONE, Vec3::ONE);
    Mat3::from_quat(nearest.quat()) * Mat3::from_diagonal(signs)
}
