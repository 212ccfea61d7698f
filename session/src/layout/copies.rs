//! The actions that copy: array, ring, and a mirror that keeps its originals.
//!
//! All the copies go into one record, which is one step for the history however many there are.

use std::f64::consts::TAU;

use glam::{DAffine3, DMat3, IVec3, U64Vec3, Vec3};
use maquette_assets::Aabb;
use maquette_scene::{Anchor, Scene, SceneError, Subtrees};

use super::moves::{Inexact, about, moved, reflection};
use super::subjects::Subjects;
use super::{BoundsSide, LayoutAction};
use crate::edit::landing::tidy;
use crate::edit::numbering::Numbering;

/// The step of an array that is given none: the size of the bounds, or a metre along an axis on which they have none.
pub(crate) fn default_step(bounds: Aabb) -> Vec3 {
    let size = tidy(bounds.max - bounds.min);
    Vec3::select(size.cmpgt(Vec3::ZERO), size, Vec3::ONE)
}

/// What takes the originals to each of their copies, if the action makes copies.
pub(super) fn motions(action: LayoutAction, bounds: Aabb) -> Option<Vec<DAffine3>> {
    let places = 1..=action.copies();
    Some(match action {
        LayoutAction::Array { count, step } => {
            let step = step.unwrap_or(default_step(bounds));
            let is_reversed = count.cmplt(IVec3::ZERO);
            let step = Vec3::select(is_reversed, -step, step).as_dvec3();
            let [width, height, _] = count.to_array().map(|count| u64::from(count.unsigned_abs().max(1)));
            let cell = |place: u64| U64Vec3::new(place % width, place / width % height, place / width / height);
            places.map(|place| DAffine3::from_translation(step * cell(place).as_dvec3())).collect()
        }
        LayoutAction::Ring { count, center } => {
            let turn = |place: u64| DMat3::from_rotation_y(TAU * place as f64 / f64::from(count));
            places.map(|place| about(center.as_dvec3(), turn(place))).collect()
        }
        LayoutAction::Mirror { axis, at, copy: true } => {
            let at = at.map_or(BoundsSide::Center.of(bounds, axis), f64::from);
            vec![reflection(axis.direction().as_dvec3(), at)]
        }
        _ => return None,
    })
}

/// A copy of the subjects for each motion. Each goes last under its original's parent.
pub(super) fn record(
    scene: &Scene,
    subjects: &Subjects,
    motions: Vec<DAffine3>,
    is_numbered: bool,
    inexact: &mut Inexact,
) -> Result<Subtrees, SceneError> {
    let originals = scene.capture(&Vec::from_iter(subjects.list.iter().map(|subject| subject.id)))?;
    let mut numbering = Numbering::default();
    let mut record = Subtrees::new();
    for motion in motions {
        // Each set is renewed by itself, so that its entities refer to each other and not to another set's.
        let mut copies = originals.clone();
        copies.renew_uuids();
        let first_row = record.len();
        for index in 0..copies.len() {
            let mut row = copies.row(index);
            let name;
            if let Some(parent) = row.parent {
                row.parent = Some(first_row + parent);
            } else {
                let original = scene.require(originals.row(index).uuid)?;
                row.transform = moved(scene, original, motion, inexact);
                if is_numbered {
                    name = numbering.for_copy(scene, original);
                    row.name = &name;
                }
            }
            let added = record.push(row)?;
            for value in copies.components(index) {
                record.insert(added, value.clone());
            }
        }
    }
    let parents = Vec::from_iter(originals.roots().map(|(_, anchor)| anchor.parent));
    let mut parents = parents.into_iter().cycle();
    record.set_stored_anchors(|_| Anchor { parent: parents.next().flatten(), before: None });
    Ok(record)
}
