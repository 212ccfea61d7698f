//! Operations that change brushes and leave the forest alone.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DAffine3, DVec3};
use maquette_assets::{AssetId, AssetKind};
use maquette_scene::brush::{BrushError, BrushSolid, Face, FaceId};
use maquette_scene::components::Brush;
use maquette_scene::{EntityId, Scene, SceneRead, Uuid};

use super::standing::{StandingBrush, brush_of, roots_with_brushes, store, tidy};
use super::{FaceChange, FaceOf, Result, refusal};
use crate::HistoryError;
use crate::edit::Edit;
use crate::operation::label;

/// Each brush once, with each of its faces once.
pub(super) fn by_brush(scene: &Scene, faces: Vec<FaceOf>) -> Result<BTreeMap<EntityId, BTreeSet<FaceId>>> {
    let mut grouped = BTreeMap::<_, BTreeSet<_>>::new();
    for (entity, face) in faces {
        grouped.entry(scene.require(entity)?).or_default().insert(face);
    }
    Ok(grouped)
}

pub(super) fn move_faces(edit: &mut Edit<'_>, faces: Vec<FaceOf>, distance: f64) -> Result {
    let grouped = by_brush(edit.scene, faces)?;
    for (&id, faces) in &grouped {
        let standing = StandingBrush::of(edit.scene, id)?;
        let mut solid = standing.solid.clone();
        for &face in faces {
            solid = solid.move_face(face, distance).map_err(|cause| standing.refusal(cause))?;
        }
        standing.reshape(edit, &solid)?;
    }
    label(edit, "Move a face of", &Vec::from_iter(grouped.into_keys()));
    Ok(())
}

pub(super) fn move_vertices(edit: &mut Edit<'_>, vertices: &[(Uuid, Vec<usize>)], by: DVec3) -> Result {
    let mut ids = Vec::new();
    for (entity, indices) in vertices {
        let standing = StandingBrush::of(edit.scene, edit.scene.require(*entity)?)?;
        let solid = standing.solid.move_vertices(indices, by).map_err(|cause| standing.refusal(cause))?;
        standing.reshape(edit, &solid)?;
        ids.push(standing.id);
    }
    label(edit, "Move vertices of", &ids);
    Ok(())
}

pub(super) fn set_faces(edit: &mut Edit<'_>, faces: Vec<FaceOf>, change: FaceChange) -> Result {
    if let Some(material) = change.material {
        check_material(edit.scene, material)?;
    }
    let grouped = by_brush(edit.scene, faces)?;
    for (&id, chosen) in &grouped {
        let present = brush_of(edit.scene, id)?.faces();
        if let Some(&unknown) = chosen.iter().find(|&&wanted| present.iter().all(|face| face.id != wanted)) {
            return Err(refusal(edit.scene.name(id), BrushError::NoSuchFace(unknown)));
        }
        change_faces(edit, id, |face| {
            if chosen.contains(&face.id) {
                restyle(face, change);
            }
        })?;
    }
    let action = if change.material.is_some() { "Paint" } else { "Map the texture of" };
    label(edit, action, &Vec::from_iter(grouped.into_keys()));
    Ok(())
}

/// Gives every face of a brush one material.
pub(crate) fn paint_whole(edit: &mut Edit<'_>, id: EntityId, material: AssetId) -> Result {
    change_faces(edit, id, |face| face.material = material)
}

fn restyle(face: &mut Face<AssetId>, change: FaceChange) {
    face.material = change.material.unwrap_or(face.material);
    let mapping = &mut face.mapping;
    if change.reset_mapping {
        *mapping = Default::default();
    }
    let changed = |own: f64, given: Option<f64>| given.map_or(own, |given| given + own * change.kept_share);
    mapping.rotation = changed(mapping.rotation, change.rotation);
    for axis in 0..2 {
        mapping.offset[axis] = changed(mapping.offset[axis], change.offset[axis]);
        mapping.scale[axis] = changed(mapping.scale[axis], change.scale[axis]);
    }
}

/// One that is only missing will do, since it may be found again.
fn check_material(scene: &Scene, id: AssetId) -> Result {
    let reason = match scene.assets().get(id).map(|asset| asset.kind()) {
        None if !scene.assets().contains(id) => format!("the scene has no material {id}"),
        None | Some(AssetKind::Material) => return Ok(()),
        Some(kind) => format!("{id} is a {kind}, not a material"),
    };
    Err(HistoryError::InvalidValue { path: "material".to_owned(), reason })
}

/// Edits the faces as they are stored.
fn change_faces(edit: &mut Edit<'_>, id: EntityId, change: impl FnMut(&mut Face<AssetId>)) -> Result {
    let brush = with_changed_faces(edit.scene, id, change)?;
    store(edit, id, brush)
}

fn with_changed_faces(scene: &Scene, id: EntityId, change: impl FnMut(&mut Face<AssetId>)) -> Result<Brush> {
    let brush = brush_of(scene, id)?;
    let mut faces = brush.faces().to_vec();
    faces.iter_mut().for_each(change);
    let solid = BrushSolid::new(faces).map_err(|cause| refusal(scene.name(id), cause))?;
    Ok(brush.with_solid(solid))
}

pub(super) fn lock_textures(edit: &mut Edit<'_>, entities: &[Uuid], locked: bool) -> Result {
    let roots = roots_with_brushes(edit.scene, entities)?;
    for id in edit.scene.brushes_in(&roots) {
        if brush_of(edit.scene, id)?.texture_lock == locked {
            continue;
        }
        // A locked mapping is in the brush's space and an unlocked one in the world's, so it is carried across.
        let standing = StandingBrush::of(edit.scene, id)?;
        let world_from_solid = standing.world_from_solid;
        let mut brush = with_changed_faces(edit.scene, id, |face| {
            let Ok(in_world) = standing.solid.polygon(face.id).map(|polygon| polygon.face()) else { return };
            face.mapping = match locked {
                true if world_from_solid == DAffine3::IDENTITY => face.mapping,
                true => face.mapping.locked(in_world.plane.normal, world_from_solid.inverse()),
                false => in_world.mapping,
            };
        })?;
        brush.texture_lock = locked;
        store(edit, id, brush)?;
    }
    label(edit, if locked { "Lock the textures of" } else { "Unlock the textures of" }, &roots);
    Ok(())
}

/// How long an entity's brush is along each of its own axes, in the world's metres.
pub fn brush_size(scene: &Scene, id: EntityId) -> Option<DVec3> {
    let [min, max] = scene.get::<Brush>(id)?.solid().bounds();
    let axes = scene.world_from_brush(id)?.matrix3;
    Some((max - min) * DVec3::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length()))
}

pub(super) fn resize(edit: &mut Edit<'_>, entity: Uuid, size: DVec3) -> Result {
    if !size.is_finite() || size.min_element() <= 0.0 {
        let reason = "each of its numbers must be more than 0".to_owned();
        return Err(HistoryError::InvalidValue { path: "size".to_owned(), reason });
    }
    let standing = StandingBrush::of(edit.scene, edit.scene.require(entity)?)?;
    let factors = size / brush_size(edit.scene, standing.id).expect("it has a brush");
    let solid = standing.brush.solid();
    let [corner, _] = solid.bounds();
    let stretch =
        DAffine3::from_translation(corner) * DAffine3::from_scale(factors) * DAffine3::from_translation(-corner);

    let mut faces = solid.transformed(stretch, false).map_err(|cause| standing.refusal(cause))?.into_faces();
    for face in &mut faces {
        // A face that the stretch runs along keeps its numbers, and stays out of the diff.
        let old = solid.polygon(face.id).map_or(face.plane, |polygon| polygon.face().plane);
        let is_unmoved =
            old.normal.abs_diff_eq(face.plane.normal, 1e-12) && (old.distance - face.plane.distance).abs() < 1e-9;
        face.plane = if is_unmoved { old } else { tidy(face.plane) };
    }
    let stretched = BrushSolid::new(faces).map_err(|cause| standing.refusal(cause))?;
    label(edit, "Resize", &[standing.id]);
    store(edit, standing.id, standing.brush.with_solid(stretched))
}
