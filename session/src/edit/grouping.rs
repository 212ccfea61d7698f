//! Making a group, with its origin on whatever grid its members are on.
//!
//! The mean of the members' origins would seldom be on that grid. Snapping such a group would take them all off it, and
//! their own positions would be thirds and sevenths. So along each axis of the grid the mean is rounded to the largest
//! step that they are all on. Things that are on no grid share only the millimetre, and get their true centre.

use glam::{DVec3, Vec3};
use maquette_gizmo::Snap;
use maquette_history::{Operation, Outcome};
use maquette_scene::{SceneRead, Uuid};

use crate::{EditorSession, Interruption, SessionError};

const MILLIMETRES: f64 = 1000.0;

impl EditorSession {
    /// Puts entities under a new group near their centre, as one undo step, and selects it. If they are on a grid, so
    /// is the group's origin.
    pub fn group(&mut self, entities: Vec<Uuid>, name: &str) -> Result<Outcome, SessionError> {
        // The members must be measured where they are saved, not where a drag or a clip shows them.
        self.interrupt(Interruption::Edit);
        self.rest_previews_for(&Operation::group(entities.clone(), name));
        let origin = self.origin_of_group(&entities);
        self.apply(Operation::group_at(entities, name, origin))
    }

    pub(crate) fn group_selection(&mut self) -> Result<Outcome, SessionError> {
        // The group takes the place of its first member.
        let first = self.selection.roots(self.document.scene()).first().copied();
        let name = self.numbered(first.and_then(|id| self.document.scene().parent(id)), "Group");
        self.group(self.selected(), &name)
    }

    fn origin_of_group(&self, entities: &[Uuid]) -> Vec3 {
        let scene = self.scene();
        let mut members = Vec::from_iter(entities.iter().filter_map(|&uuid| scene.find(uuid)));
        scene.reduce_to_roots(&mut members);
        let origins = Vec::from_iter(members.iter().map(|&id| scene.world(id).translation));
        match origins[..] {
            [] => return Vec3::ZERO,
            [only] => return only.into(),
            _ => {}
        }
        // In f64, so that whole millimetres are still whole far from the origin.
        let world_from_grid = scene.grid().world_from_grid().as_daffine3();
        let grid_from_world = world_from_grid.inverse();
        let on_grid = Vec::from_iter(origins.iter().map(|origin| grid_from_world.transform_point3(origin.as_dvec3())));
        let middle = [0, 1, 2].map(|axis| {
            let places = Vec::from_iter(on_grid.iter().map(|origin| (origin[axis] * MILLIMETRES).round() as i64));
            middle_on_grid(&places, self.tools.snap()) / MILLIMETRES
        });
        // Adding zero turns a negative zero into a plain one.
        world_from_grid.transform_point3(DVec3::from(middle)).as_vec3() + 0.0
    }
}

/// The mean of some places along one axis, rounded to the grid that they are on. All are in millimetres.
fn middle_on_grid(places: &[i64], snap: Snap) -> f64 {
    // The largest step that they are all on.
    let mut step = places.iter().fold(0, |step, place| common_divisor(step, place.unsigned_abs())).max(1);

    // A torch among the walls must not take them off the grid that the user snaps to.
    let snap_step = ((f64::from(snap.meters) * MILLIMETRES).round() as u64).max(1);
    let snapped = places.iter().filter(|place| place.unsigned_abs().is_multiple_of(snap_step)).count();
    let is_in_use = snapped * 2 > places.len() || snap.enabled && snapped > 0;
    if is_in_use && snapped < places.len() {
        step = snap_step;
    }
    let mean = places.iter().map(|&place| place as f64).sum::<f64>() / places.len() as f64;
    (mean / step as f64).round() * step as f64
}

/// The greatest, by Euclid's algorithm.
fn common_divisor(mut a: u64, mut b: u64) -> u64 {
    while b != 0 {
        let remainder = a % b;
        a = b;
        b = remainder;
    }
    a
}
