//! The actions that move what is there: align, distribute, mirror and randomise.

use glam::{DAffine3, DMat3};
use maquette_scene::{EntityId, Scene, SceneRead, Transform, Uuid};

use super::dice::Dice;
use super::moves::{Inexact, about, moved, reflection};
use super::subjects::{Subject, Subjects};
use super::{BoundsSide, LayoutAction, WorldAxis};

/// Entities, each with a motion of the world.
type Motions = Vec<(EntityId, DAffine3)>;

pub(super) fn transforms(
    scene: &Scene,
    subjects: &Subjects,
    action: LayoutAction,
    inexact: &mut Inexact,
) -> Vec<(Uuid, Transform)> {
    let motions = match action {
        LayoutAction::Align { axis, side, offset } => aligning(scene, subjects, axis, side, offset),
        LayoutAction::Distribute { axis, gap } => distributing(subjects.list.clone(), axis, gap),
        LayoutAction::Mirror { axis, at, .. } => {
            let at = at.map_or(BoundsSide::Center.of(subjects.bounds, axis), f64::from);
            let motion = reflection(axis.direction().as_dvec3(), at);
            subjects.list.iter().map(|subject| (subject.id, motion)).collect()
        }
        LayoutAction::Randomize { seed, yaw, scale } => randomizing(scene, subjects, seed, yaw, scale),
        LayoutAction::Array { .. } | LayoutAction::Ring { .. } => Motions::new(),
    };
    motions.into_iter().map(|(id, motion)| (scene.uuid(id), moved(scene, id, motion, inexact))).collect()
}

fn slide(axis: WorldAxis, distance: f64) -> DAffine3 {
    DAffine3::from_translation(axis.direction().as_dvec3() * distance)
}

fn aligning(scene: &Scene, subjects: &Subjects, axis: WorldAxis, side: BoundsSide, offset: f32) -> Motions {
    let Some(target) = subjects.last else { return Motions::new() };
    let goal = side.of(target.bounds, axis) + f64::from(offset);
    // The target stays, so whatever it hangs from must stay too.
    let staying = Vec::from_iter(scene.ancestors(target.id).chain([target.id]));
    let moving = subjects.list.iter().filter(|subject| !staying.contains(&subject.id));
    moving.map(|subject| (subject.id, slide(axis, goal - side.of(subject.bounds, axis)))).collect()
}

fn distributing(mut row: Vec<Subject>, axis: WorldAxis, gap: Option<f32>) -> Motions {
    let [start, middle, end] = [BoundsSide::Min, BoundsSide::Center, BoundsSide::Max]
        .map(|side| move |subject: &Subject| side.of(subject.bounds, axis));
    if row.len() < 2 {
        return Motions::new();
    }
    // The outermost are those that reach furthest, and the rest go by their middles. Ties keep the document's order.
    let between = 1..row.len() - 1;
    row.sort_by(|a, b| start(a).total_cmp(&start(b)));
    row[1..].sort_by(|a, b| end(a).total_cmp(&end(b)));
    row[between.clone()].sort_by(|a, b| middle(a).total_cmp(&middle(b)));

    let length = |subject: &Subject| end(subject) - start(subject);
    let mut reached = end(&row[0]);
    let (moving, gap) = match gap {
        Some(gap) => (&row[1..], f64::from(gap)),
        None => {
            let filled: f64 = row[between.clone()].iter().map(length).sum();
            let free = start(&row[between.end]) - reached - filled;
            (&row[between], free / (row.len() - 1) as f64)
        }
    };
    let mut motions = Motions::new();
    for subject in moving {
        motions.push((subject.id, slide(axis, reached + gap - start(subject))));
        reached += gap + length(subject);
    }
    motions
}

fn randomizing(scene: &Scene, subjects: &Subjects, seed: u64, yaw: [f32; 2], scale: [f32; 2]) -> Motions {
    let mut motions = Motions::new();
    for (index, subject) in (0..).zip(&subjects.list) {
        let mut dice = Dice::new(seed).branch(index);
        let turn = DMat3::from_rotation_y(f64::from(dice.between(yaw)).to_radians());
        let factor = f64::from(dice.between(scale));
        let origin = scene.world(subject.id).translation.as_dvec3();
        motions.push((subject.id, about(origin, turn * factor)));
    }
    motions
}
