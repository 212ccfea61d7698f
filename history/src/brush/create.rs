//! Operations that make brushes.

use glam::{DAffine3, DVec3};
use maquette_scene::brush::BrushSolid;
use maquette_scene::components::Brush;
use maquette_scene::{Anchor, ComponentValue, Flags, Row, SceneRead, Subtrees, Transform, Uuid, sanitize_name};

use super::pieces::{add_beside, numbered};
use super::shaping::by_brush;
use super::standing::StandingBrush;
use super::{FaceOf, Result, refusal};
use crate::HistoryError;
use crate::edit::Edit;
use crate::operation::{label, select};

/// What an extruded brush has after the name of its source.
const EXTENSION: &str = " extension";

pub(super) fn create(
    edit: &mut Edit<'_>,
    name: &str,
    at: Anchor,
    mut solids: Vec<BrushSolid>,
    world_from_shape: DAffine3,
) -> Result {
    let parent = edit.scene.resolve(at)?.parent;
    let mut parent_from_solid = edit.scene.precise_world(parent).inverse() * world_from_shape;
    if !parent_from_solid.is_finite() {
        return Err(HistoryError::FlattenedBrush(name.to_owned()));
    }
    // The entity is turned to the shape, so that its planes are plain and its gizmo lies along its edges.
    let split = Transform::IDENTITY.split(parent_from_solid.as_affine3a());
    let mut orientation = split.transform;
    if split.sheared {
        // No transform can hold that, so the planes take it.
        for solid in &mut solids {
            *solid = solid.transformed(parent_from_solid, true).map_err(|cause| refusal(name, cause))?;
        }
        orientation = Transform::IDENTITY;
        parent_from_solid = DAffine3::IDENTITY;
    }

    let mut record = Subtrees::new();
    let plain = Brush::default();
    if let [only] = &solids[..] {
        let (position, brush) = plain.placed_like(only.clone(), parent_from_solid);
        let row = record.push(Row::new(name).at(Transform { position, ..orientation }))?;
        record.insert(row, ComponentValue::new(brush)?);
    } else {
        // The group stands where one brush round them all would.
        let [min, max] = solids.iter().map(BrushSolid::bounds).reduce(union).expect("a shape has a solid");
        let around = BrushSolid::cuboid(min, max, Default::default()).map_err(|cause| refusal(name, cause))?;
        let (position, whole) = plain.placed_like(around, parent_from_solid);
        let group = Row::new(name).at(Transform { position, ..orientation }).flagged(Flags::DEFAULT.with_group(true));
        let group = record.push(group)?;

        let group_from_solid = DAffine3::from_translation(-whole.origin());
        for (number, solid) in (1..).zip(solids) {
            let (position, brush) = plain.placed_like(solid, group_from_solid);
            let row = record.push(Row::new(&numbered(name, number)).under(Some(group)).at(Transform::at(position)))?;
            record.insert(row, ComponentValue::new(brush)?);
        }
    }
    record.set_anchors(|_| at);
    let ids = edit.insert(record)?;
    label(edit, "Create", &ids);
    Ok(())
}

fn union([min, max]: [DVec3; 2], [other_min, other_max]: [DVec3; 2]) -> [DVec3; 2] {
    [min.min(other_min), max.max(other_max)]
}

pub(super) fn extrude(edit: &mut Edit<'_>, faces: Vec<FaceOf>, distance: f64) -> Result {
    let grouped = by_brush(edit.scene, faces)?;
    let mut made = Vec::new();
    for (&id, faces) in &grouped {
        let standing = StandingBrush::of(edit.scene, id)?;
        let name =
            sanitize_name(&format!("{}{EXTENSION}", standing.name.trim_end_matches(EXTENSION)), "Brush").into_owned();
        for &face in faces {
            let prism = standing.solid.extrude(face, distance).map_err(|cause| standing.refusal(cause))?;
            made.extend(add_beside(edit, &standing, [(Uuid::new_v4(), name.clone(), &prism)])?);
        }
    }
    let sources = Vec::from_iter(grouped.into_keys());
    let before = sources.iter().map(|&id| edit.scene.uuid(id)).collect();
    select(edit, &made, Some(before));
    label(edit, "Extrude", &sources);
    Ok(())
}
