//! What becomes of an entity whose brush has been cut into none, one or many pieces.

use glam::DAffine3;
use maquette_scene::brush::BrushSolid;
use maquette_scene::components::{Brush, Layer};
use maquette_scene::{
    Anchor, Component, ComponentValue, EntityId, Row, Scene, SceneRead, Subtrees, Transform, Uuid, sanitize_name,
};

use super::Result;
use super::standing::StandingBrush;
use crate::edit::Edit;
use crate::step::Property;

/// A new brush's UUID, its name, and its solid in world space.
type Piece<'a> = (Uuid, String, &'a BrushSolid);

/// The name of a part of something.
pub(super) fn numbered(name: &str, number: u32) -> String {
    sanitize_name(&format!("{name}.{number}"), "Brush").into_owned()
}

/// Puts pieces, which are in world space, in the place of a brush. Returns those that are new beside its entity.
pub(super) fn replace(edit: &mut Edit<'_>, standing: &StandingBrush, pieces: &[BrushSolid]) -> Result<Vec<EntityId>> {
    let scene = &*edit.scene;
    // A wall that has a door already gets its second among the same pieces, and not a group deeper each time.
    let is_in_group = scene.parent(standing.id).is_some_and(|parent| scene.flags(parent).group);
    match pieces {
        [] => discard(edit, standing.id)?,
        [only] => standing.reshape(edit, only)?,
        _ if is_in_group && has_only(scene, standing.id, &[Brush::NAME, Layer::NAME]) => {
            return split_apart(edit, standing, pieces);
        }
        _ => turn_into_group(edit, standing, pieces)?,
    }
    Ok(Vec::new())
}

/// Leaves the first piece to the entity, and returns the new ones beside it that have the rest.
pub(super) fn split_apart(
    edit: &mut Edit<'_>,
    standing: &StandingBrush,
    pieces: &[BrushSolid],
) -> Result<Vec<EntityId>> {
    standing.reshape(edit, &pieces[0])?;
    let others = identify(edit.scene, standing, &pieces[1..]);
    add_beside(edit, standing, others)
}

/// The entity keeps its UUID, its children and its other components, so a body stays one body and references hold.
fn turn_into_group(edit: &mut Edit<'_>, standing: &StandingBrush, pieces: &[BrushSolid]) -> Result {
    let pieces = identify(edit.scene, standing, pieces);
    add_below(edit, standing, pieces)?;
    edit.set(standing.id, Property::Component(Brush::NAME, None))?;
    Ok(edit.set(standing.id, Property::Flags(edit.scene.flags(standing.id).with_group(true)))?)
}

/// The UUIDs that are free for the pieces of an entity, each with its number.
///
/// They follow from the entity's own, which is how `maquette_merge` knows the pieces and keeps them together. So the
/// rule is part of the file format.
pub(super) fn piece_uuids(scene: &Scene, whole: Uuid) -> impl Iterator<Item = (Uuid, u32)> {
    let candidates = (1u32..).map(move |number| (Uuid::new_v5(&whole, &number.to_le_bytes()), number));
    candidates.filter(|&(uuid, _)| scene.find(uuid).is_none())
}

fn identify<'a>(scene: &Scene, standing: &StandingBrush, pieces: &'a [BrushSolid]) -> Vec<Piece<'a>> {
    let free = piece_uuids(scene, scene.uuid(standing.id));
    pieces.iter().zip(free).map(|(solid, (uuid, number))| (uuid, numbered(&standing.name, number), solid)).collect()
}

/// Adds brushes like this one just after it.
pub(super) fn add_beside<'a>(
    edit: &mut Edit<'_>,
    standing: &StandingBrush,
    pieces: impl IntoIterator<Item = Piece<'a>>,
) -> Result<Vec<EntityId>> {
    let scene = &*edit.scene;
    // What stands for each instance of a prefab can have nothing beside it.
    if scene.fixed_root() == Some(standing.id) {
        return add_below(edit, standing, pieces);
    }
    let parent_from_solid = scene.precise_world(scene.parent(standing.id)).inverse() * standing.world_from_solid;
    let mut record = record_of(standing, pieces, scene.transform(standing.id), parent_from_solid)?;
    for row in 0..record.len() {
        record.set_flags(row, scene.flags(standing.id).with_group(false));
        if let Some(layer) = scene.component(standing.id, Layer::NAME) {
            record.insert(row, layer);
        }
    }
    let anchor = scene.anchor(scene.place_of(standing.id));
    record.set_anchors(|_| anchor);
    Ok(edit.insert(record)?)
}

fn add_below<'a>(
    edit: &mut Edit<'_>,
    standing: &StandingBrush,
    pieces: impl IntoIterator<Item = Piece<'a>>,
) -> Result<Vec<EntityId>> {
    let local_from_solid = DAffine3::from_translation(-standing.brush.origin());
    let mut record = record_of(standing, pieces, Transform::IDENTITY, local_from_solid)?;
    let anchor = Anchor { parent: Some(edit.scene.uuid(standing.id)), before: None };
    record.set_anchors(|_| anchor);
    Ok(edit.insert(record)?)
}

/// Each piece gets an origin of its own, and the rotation and the scale of `orientation`.
fn record_of<'a>(
    standing: &StandingBrush,
    pieces: impl IntoIterator<Item = Piece<'a>>,
    orientation: Transform,
    parent_from_solid: DAffine3,
) -> Result<Subtrees> {
    let mut record = Subtrees::new();
    for (uuid, name, solid) in pieces {
        let (position, brush) = standing.brush.placed_like(standing.to_own_space(solid)?, parent_from_solid);
        let row = record.push(Row::with_uuid(uuid, &name).at(Transform { position, ..orientation }))?;
        record.insert(row, ComponentValue::new(brush)?);
    }
    Ok(record)
}

/// Deletes a brush of which nothing is left, and the groups that held only that. Whatever hangs from it stays.
pub(super) fn discard(edit: &mut Edit<'_>, id: EntityId) -> Result {
    let scene = &*edit.scene;
    if scene.first_child(Some(id)).is_some() {
        return Ok(edit.set(id, Property::Component(Brush::NAME, None))?);
    }
    let is_only_child = |id| scene.previous_sibling(id).is_none() && scene.next_sibling(id).is_none();
    let is_bare_group =
        |id| scene.flags(id).group && has_only(scene, id, &[Layer::NAME]) && scene.fixed_root() != Some(id);
    let mut topmost = id;
    while let Some(parent) = scene.parent(topmost).filter(|&parent| is_only_child(topmost) && is_bare_group(parent)) {
        topmost = parent;
    }
    Ok(edit.remove(&[topmost])?)
}

/// Whether an entity has no components but some of these.
pub(super) fn has_only(scene: &Scene, id: EntityId, names: &[&str]) -> bool {
    scene.component_types(id).all(|kind| names.contains(&kind.name()))
}
