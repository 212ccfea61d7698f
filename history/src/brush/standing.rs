//! A brush as it stands in the world, and the way back from there to what is stored.

use glam::DAffine3;
use maquette_assets::AssetId;
use maquette_scene::brush::{BrushError, BrushSolid, Face, Plane};
use maquette_scene::components::Brush;
use maquette_scene::{Component, ComponentValue, EntityId, Scene, SceneRead, Uuid};

use super::{Result, refusal};
use crate::HistoryError;
use crate::edit::Edit;
use crate::operation::resolve;
use crate::step::Property;

pub(super) struct StandingBrush {
    pub id: EntityId,
    pub name: String,
    pub brush: Brush,
    pub world_from_solid: DAffine3,
    /// In world space.
    pub solid: BrushSolid,
}

impl StandingBrush {
    pub fn of(scene: &Scene, id: EntityId) -> Result<Self> {
        let brush = brush_of(scene, id)?.clone();
        let name = scene.name(id).to_owned();
        let world_from_solid = scene.world_from_brush(id).expect("it has a brush");
        let solid = scene.brush_in_world(id).ok_or_else(|| HistoryError::FlattenedBrush(name.clone()))?;
        Ok(Self { id, name, brush, world_from_solid, solid })
    }

    pub fn refusal(&self, cause: BrushError) -> HistoryError {
        refusal(&self.name, cause)
    }

    /// Takes a solid that was made from this one back to the space of the brush's faces.
    pub fn to_own_space(&self, in_world: &BrushSolid) -> Result<BrushSolid> {
        let faces = match self.world_from_solid == DAffine3::IDENTITY {
            true => in_world.faces().to_vec(),
            false => in_world
                .transformed(self.world_from_solid.inverse(), self.brush.texture_lock)
                .map_err(|cause| self.refusal(cause))?
                .into_faces(),
        };
        let faces = faces.into_iter().map(|face| self.without_noise(face, in_world));
        BrushSolid::new(faces).map_err(|cause| self.refusal(cause))
    }

    /// What the edit has left alone gets its stored numbers back. The way there and back would change their last
    /// digits, and every face would then be in the diff, and in conflict with a teammate's edit.
    fn without_noise(&self, mut face: Face<AssetId>, in_world: &BrushSolid) -> Face<AssetId> {
        face.plane = tidy(face.plane);
        let versions = [self.brush.faces(), self.solid.faces(), in_world.faces()];
        if let [Some(stored), Some(before), Some(after)] =
            versions.map(|faces| faces.iter().find(|it| it.id == face.id))
        {
            if after.plane == before.plane {
                face.plane = stored.plane;
            } else if after.plane.normal == before.plane.normal {
                face.plane.normal = stored.plane.normal;
            }
            if after.mapping == before.mapping {
                face.mapping = stored.mapping;
            }
        }
        face
    }

    /// Gives the entity another shape, which is in world space.
    pub fn reshape(&self, edit: &mut Edit<'_>, in_world: &BrushSolid) -> Result {
        if in_world.faces() == self.solid.faces() {
            return Ok(());
        }
        store(edit, self.id, self.brush.with_solid(self.to_own_space(in_world)?))
    }
}

/// Takes away what sums leave in the last digits, so that a file says 0.3 and not 0.30000000000000004.
pub(super) fn tidy(Plane { normal, distance }: Plane) -> Plane {
    // Adding zero turns a negative zero into a plain one.
    let whole = normal.round() + 0.0;
    let normal = if normal.abs_diff_eq(whole, 1e-14) { whole } else { normal };
    Plane { normal, distance: (distance * 1e9).round() / 1e9 + 0.0 }
}

pub(super) fn store(edit: &mut Edit<'_>, id: EntityId, brush: Brush) -> Result {
    Ok(edit.set(id, Property::Component(Brush::NAME, Some(ComponentValue::new(brush)?)))?)
}

pub(super) fn brush_of(scene: &Scene, id: EntityId) -> Result<&Brush> {
    scene.get(id).ok_or_else(|| HistoryError::NotABrush(scene.name(id).to_owned()))
}

/// Those of the entities that have none of the others above them. It is an error if there is no brush among them all.
pub(super) fn roots_with_brushes(scene: &Scene, entities: &[Uuid]) -> Result<Vec<EntityId>> {
    let mut roots = resolve(scene, entities)?;
    scene.reduce_to_roots(&mut roots);
    let first = roots.first().copied();
    roots.retain(|&root| scene.subtree(root).any(|id| scene.has::<Brush>(id)));
    match first {
        Some(first) if roots.is_empty() => Err(HistoryError::NotABrush(scene.name(first).to_owned())),
        _ => Ok(roots),
    }
}
