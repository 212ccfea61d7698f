//! Schemas for what is not a component: an entity's transform, and the grid.

use std::sync::LazyLock;

use glam::Vec3;
use maquette_scene::{Grid, Hint, Schema, Transform};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// A schema, and the value that Reset gives.
pub(super) struct FieldSet {
    pub schema: Schema,
    pub default: Value,
}

impl FieldSet {
    pub fn of<T: Serialize + DeserializeOwned>(default: T, hints: &[Hint]) -> Self {
        Self { schema: Schema::of::<T>(hints), default: json!(default) }
    }
}

#[derive(Serialize, Deserialize)]
struct TransformFields {
    position: Vec3,
    rotation: Vec3,
    scale: Vec3,
}

#[derive(Serialize, Deserialize)]
pub(super) struct GridFields {
    origin: Vec3,
    rotation: Vec3,
}

impl From<Grid> for GridFields {
    fn from(grid: Grid) -> Self {
        Self { origin: grid.origin, rotation: grid.rotation }
    }
}

const ROTATION: Hint = Hint::new("rotation").unit("°").help("Degrees about X, then Y, then Z.");

pub(super) static TRANSFORM: LazyLock<FieldSet> = LazyLock::new(|| {
    let Transform { position, rotation, scale } = Transform::IDENTITY;
    let hints = [Hint::new("position").unit("m").help("Metres from the parent's origin."), ROTATION];
    FieldSet::of(TransformFields { position, rotation, scale }, &hints)
});

pub(super) static GRID: LazyLock<FieldSet> =
    LazyLock::new(|| FieldSet::of(GridFields::from(Grid::default()), &[Hint::new("origin").unit("m"), ROTATION]));
