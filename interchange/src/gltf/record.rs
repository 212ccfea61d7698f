//! Our record in a glTF file: what a scene has that glTF has no words for.
//!
//! It is the key `maquette` in the `extras` of nodes, scenes and assets. Other programs drop an extension that they
//! don't know, but Blender carries `extras` through as custom properties. It holds only strings, which are all that
//! come back from there unchanged. Exports outlive releases, so these names must stay as they are.

use maquette_assets::AssetId;
use maquette_scene::Uuid;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

pub const KEY: &str = "maquette";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NodeRecord {
    /// The entity as a scene file has it, without what the node says exactly.
    Entity(String),
    /// The same, where the node lacks the entity's mesh because there was none to write.
    Undrawn(String),
    /// The node is no entity: it holds a part of its parent, which has this name, for other programs.
    PartOf(String),
}

#[derive(Serialize, Deserialize)]
pub struct SceneRecord {
    /// A scene file with no entities, for the grid and the other sections. Empty if there is nothing to say.
    pub settings: String,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct AssetRecord {
    /// The id by which the records of nodes know it. It is nil for the default material.
    pub asset: AssetId,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub role: Option<AssetRole>,
    /// For a clip, the entity that plays it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub player: Option<Uuid>,
}

impl AssetRecord {
    pub fn of(asset: AssetId) -> Self {
        Self { asset, role: None, player: None }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AssetRole {
    /// A mesh with an entity's material in place of its own.
    Repainted,
    /// A material that was made in the editor, and is in no other file.
    Own,
    /// A texture whose pixels are not colours.
    Data,
}

/// The record in an object's `extras`, if they hold one of this kind.
pub fn find<T: DeserializeOwned>(extras: Option<&RawValue>) -> Option<T> {
    #[derive(Deserialize)]
    struct Extras<T> {
        maquette: T,
    }
    serde_json::from_str::<Extras<T>>(extras?.get()).ok().map(|extras| extras.maquette)
}

/// Puts a record in an object's `extras`, unless those are of a kind that has no keys.
pub fn put(object: &mut Value, record: &impl Serialize) {
    if object.get("extras").is_none_or(Value::is_object) {
        object["extras"][KEY] = serde_json::to_value(record).expect("a record is made of strings");
    }
}
