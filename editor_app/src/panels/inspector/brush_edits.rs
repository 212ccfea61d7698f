//! What the brush card's fields do. They are no paths into a component: each edit becomes a [`BrushEdit`], which keeps
//! the solid sound.

use glam::DVec3;
use maquette_assets::AssetId;
use maquette_history::{BrushEdit, FaceChange, FaceOf, Operation, brush_size};
use maquette_scene::components::Brush;
use maquette_scene::{Component, EntityId, Scene, SceneRead, Uuid};
use maquette_session::EditorSession;
use serde_json::Value;

use super::form::uuid_in;

/// What the card's fields edit.
#[derive(Clone)]
pub(super) struct BrushTargets {
    entities: Vec<Uuid>,
    chosen: Vec<FaceOf>,
}

impl BrushTargets {
    pub fn of(session: &EditorSession) -> Self {
        Self { entities: session.selected(), chosen: session.chosen_faces() }
    }

    fn living(&self, scene: &Scene) -> Vec<EntityId> {
        self.entities.iter().filter_map(|&uuid| scene.find(uuid)).collect()
    }

    pub fn faces(&self, session: &EditorSession) -> Vec<FaceOf> {
        if self.chosen.is_empty() { session.faces_below(&self.living(session.scene())) } else { self.chosen.clone() }
    }

    /// The operation that puts `value` at one of the card's paths.
    pub fn set(&self, session: &EditorSession, path: &str, value: &Value) -> Option<Operation> {
        let scene = session.scene();
        let brushes = scene.brushes_in(&self.living(scene));
        let entities = Vec::from_iter(brushes.iter().map(|&id| scene.uuid(id)));
        let (field, axis) = path.split_once('.').unwrap_or((path, ""));
        // A whole vector, or one number of it.
        let number = |index: usize| if axis == ["x", "y", "z"][index] { value.as_f64() } else { value[index].as_f64() };

        let mut change = FaceChange::default();
        match field {
            "size" => {
                let present = brush_size(scene, *brushes.first()?)?;
                let size = DVec3::from_array([0, 1, 2].map(|index| number(index).unwrap_or(present[index])));
                return Some(BrushEdit::Resize { entity: entities[0], size }.into());
            }
            "texture_lock" => return Some(BrushEdit::LockTextures { entities, locked: value.as_bool()? }.into()),
            "collides" | "drawn" => {
                return Some(Operation::set(entities, format!("{}.{field}", Brush::NAME), value.clone()));
            }
            "material" => change.material = Some(AssetId::from_uuid(uuid_in(value)?)),
            "offset" => change.offset = [0, 1].map(number),
            "turn" => change.rotation = value.as_f64(),
            _ => change.scale = [0, 1].map(number),
        }
        Some(BrushEdit::SetFaces { faces: self.faces(session), change }.into())
    }

    /// The operation that changes each face's own number at `path`.
    pub fn adjust(&self, session: &EditorSession, path: &str, factor: f64, offset: f64) -> Option<Operation> {
        let axis = usize::from(path.ends_with(".y"));
        let mut change = FaceChange::default();
        match path.split('.').next()? {
            "offset" => change.offset[axis] = Some(offset),
            "turn" => change.rotation = Some(offset),
            "scale" => change.scale[axis] = Some(offset),
            _ => return None,
        }
        change.kept_share = factor;
        Some(BrushEdit::SetFaces { faces: self.faces(session), change }.into())
    }
}
