//! Operations that cut brushes up, or make one of many.

use foldhash::HashSet;
use maquette_scene::brush::{BrushError, BrushSolid, Plane};
use maquette_scene::components::{Brush, Layer};
use maquette_scene::{Component, EntityId, Scene, SceneRead, Uuid, Warning, WarningKind};

use super::pieces::{discard, has_only, piece_uuids, replace, split_apart};
use super::standing::{StandingBrush, roots_with_brushes};
use super::{ClipSide, Result};
use crate::HistoryError;
use crate::edit::Edit;
use crate::operation::{label, select};

/// Puts what `cut` gives in the place of each brush in and below `root`, but for those that it gives none for. Returns
/// what is left of `root`.
fn cut_below(
    edit: &mut Edit<'_>,
    root: EntityId,
    mut cut: impl FnMut(&BrushSolid) -> Result<Option<Vec<BrushSolid>>, BrushError>,
) -> Result<Vec<EntityId>> {
    let mut left = vec![root];
    // Children come first, so that a brush which is swallowed with all of them goes too.
    for id in edit.scene.brushes_in(&[root]).into_iter().rev() {
        let standing = StandingBrush::of(edit.scene, id)?;
        if let Some(pieces) = cut(&standing.solid).map_err(|cause| standing.refusal(cause))? {
            let beside = replace(edit, &standing, &pieces)?;
            if id == root {
                left.extend(beside);
            }
        }
    }
    left.retain(|&id| edit.scene.is_alive(id));
    Ok(left)
}

/// Selects what is left, even if that is nothing.
fn select_left(edit: &mut Edit<'_>, mut left: Vec<EntityId>, before: Vec<Uuid>) {
    left.retain(|&id| edit.scene.is_alive(id));
    edit.done.outcome.selection = Some(Vec::new());
    edit.done.selection_before.get_or_insert(before);
    select(edit, &left, None);
}

pub(super) fn clip(edit: &mut Edit<'_>, entities: Vec<Uuid>, plane: Plane, keep: ClipSide) -> Result {
    let roots = roots_with_brushes(edit.scene, &entities)?;
    label(edit, "Clip", &roots);
    let mut left = Vec::new();
    for root in roots {
        left.extend(match keep {
            ClipSide::Back => keep_back(edit, root, plane)?,
            ClipSide::Front => keep_back(edit, root, plane.flipped())?,
            ClipSide::Both if is_only_brushes(edit.scene, root) => split_group(edit, root, plane)?,
            ClipSide::Both => split_each(edit, root, plane)?,
        });
    }
    select_left(edit, left, entities);
    Ok(())
}

fn keep_back(edit: &mut Edit<'_>, root: EntityId, plane: Plane) -> Result<Vec<EntityId>> {
    cut_below(edit, root, |solid| Ok(Some(Vec::from_iter(solid.clip(plane)?))))
}

/// Whether an entity is a group that can be copied with no lamp, body or marker coming twice.
fn is_only_brushes(scene: &Scene, root: EntityId) -> bool {
    let is_plain = |id| match scene.first_child(Some(id)) {
        Some(_) => scene.flags(id).group && has_only(scene, id, &[Layer::NAME]),
        None => scene.has::<Brush>(id) && has_only(scene, id, &[Brush::NAME, Layer::NAME]),
    };
    scene.first_child(Some(root)).is_some() && scene.fixed_root() != Some(root) && scene.subtree(root).all(is_plain)
}

/// Makes two groups of one, so that each half of a flight of stairs can be moved by itself.
fn split_group(edit: &mut Edit<'_>, root: EntityId, plane: Plane) -> Result<Vec<EntityId>> {
    let mut has_sides = [false; 2];
    for id in edit.scene.brushes_in(&[root]) {
        let sides = both_sides(&StandingBrush::of(edit.scene, id)?, plane)?;
        has_sides = [0, 1].map(|side| has_sides[side] || sides[side].is_some());
    }
    if has_sides != [true; 2] {
        return Ok(vec![root]);
    }
    // Each copy is a piece of its source.
    let mut record = edit.scene.capture(&[root])?;
    let sources = Vec::from_iter((0..record.len()).map(|row| record.row(row).uuid));
    record.replace_uuids(|row| piece_uuids(edit.scene, sources[row]).next().expect("some number is free").0);
    let copy = edit.insert(record)?[0];
    let mut halves = keep_back(edit, root, plane)?;
    halves.extend(keep_back(edit, copy, plane.flipped())?);
    Ok(halves)
}

fn split_each(edit: &mut Edit<'_>, root: EntityId, plane: Plane) -> Result<Vec<EntityId>> {
    let mut left = vec![root];
    for id in edit.scene.brushes_in(&[root]) {
        let standing = StandingBrush::of(edit.scene, id)?;
        if let [Some(back), Some(front)] = both_sides(&standing, plane)? {
            let beside = split_apart(edit, &standing, &[back, front])?;
            if id == root {
                left.extend(beside);
            }
        }
    }
    Ok(left)
}

fn both_sides(standing: &StandingBrush, plane: Plane) -> Result<[Option<BrushSolid>; 2]> {
    let behind = |plane| standing.solid.clip(plane).map_err(|cause| standing.refusal(cause));
    Ok([behind(plane)?, behind(plane.flipped())?])
}

pub(super) fn subtract(edit: &mut Edit<'_>, mut entities: Vec<Uuid>, cutters: &[Uuid]) -> Result {
    let cutting_roots = roots_with_brushes(edit.scene, cutters)?;
    let Some(&first_cutter) = cutting_roots.first() else { return Ok(()) };
    let mut solids = Vec::new();
    for id in edit.scene.brushes_in(&cutting_roots) {
        solids.push(StandingBrush::of(edit.scene, id)?.solid);
    }
    let cutter_name = edit.scene.name(first_cutter).to_owned();

    // The cutters may well be selected too, or lie in a group with what they cut. So they go first.
    let going: HashSet<Uuid> =
        cutting_roots.iter().flat_map(|&root| edit.scene.subtree(root)).map(|id| edit.scene.uuid(id)).collect();
    entities.retain(|entity| !going.contains(entity));
    if entities.is_empty() {
        return Err(HistoryError::NothingToCut(cutter_name));
    }
    label(edit, "Subtract", &cutting_roots);
    edit.remove(&cutting_roots)?;

    let roots = roots_with_brushes(edit.scene, &entities)?;
    let steps_before = edit.done.steps.list.len();
    let left = take_away(edit, roots, &solids)?;
    if edit.done.steps.list.len() == steps_before {
        let text = format!("\"{cutter_name}\" overlapped none of the brushes, so it took nothing away");
        edit.done.outcome.warn([Warning::new(WarningKind::Inexact, text)]);
    }
    select_left(edit, left, cutters.to_vec());
    Ok(())
}

pub(super) fn carve(edit: &mut Edit<'_>, entities: &[Uuid], cutters: &[BrushSolid]) -> Result {
    let roots = roots_with_brushes(edit.scene, entities)?;
    label(edit, "Cut into", &roots);
    take_away(edit, roots, cutters).map(drop)
}

fn take_away(edit: &mut Edit<'_>, roots: Vec<EntityId>, cutters: &[BrushSolid]) -> Result<Vec<EntityId>> {
    let mut left = Vec::new();
    for root in roots {
        left.extend(cut_below(edit, root, |solid| difference(solid, cutters))?);
    }
    Ok(left)
}

/// What is left of a solid, unless no cutter overlaps it.
fn difference(solid: &BrushSolid, cutters: &[BrushSolid]) -> Result<Option<Vec<BrushSolid>>, BrushError> {
    let mut pieces = vec![solid.clone()];
    let mut is_cut = false;
    for cutter in cutters {
        for piece in std::mem::take(&mut pieces) {
            let smaller = piece.subtract(cutter)?;
            is_cut |= smaller.is_some();
            pieces.extend(smaller.unwrap_or_else(|| vec![piece]));
        }
    }
    Ok(is_cut.then_some(pieces))
}

pub(super) fn hollow(edit: &mut Edit<'_>, entities: Vec<Uuid>, thickness: f64) -> Result {
    let roots = roots_with_brushes(edit.scene, &entities)?;
    label(edit, "Hollow", &roots);
    let mut left = Vec::new();
    for root in roots {
        left.extend(cut_below(edit, root, |solid| solid.hollow(thickness).map(Some))?);
    }
    select_left(edit, left, entities);
    Ok(())
}

pub(super) fn join(edit: &mut Edit<'_>, entities: Vec<Uuid>) -> Result {
    let roots = roots_with_brushes(edit.scene, &entities)?;
    let ids = edit.scene.brushes_in(&roots);
    let brushes: Vec<StandingBrush> = ids.iter().map(|&id| StandingBrush::of(edit.scene, id)).collect::<Result<_>>()?;
    let Some((first, others)) = brushes.split_first() else { return Ok(()) };
    label(edit, "Join", &ids);

    let solids = Vec::from_iter(brushes.iter().map(|standing| standing.solid.clone()));
    if !others.is_empty() {
        first.reshape(edit, &BrushSolid::join(&solids).map_err(|cause| first.refusal(cause))?)?;
    }
    for other in others.iter().rev() {
        discard(edit, other.id)?;
    }
    select_left(edit, vec![first.id], entities);
    Ok(())
}
