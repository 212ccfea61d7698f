//! A game's components, whose types are described by a file and not compiled in.
//!
//! Such a value is its type's name and its JSON. It needs no type to be read, stored, merged or written, so a type can
//! change or go while its data stays. A loaded type adds a shape for editors, a default, and checks.

use std::sync::{Arc, LazyLock, PoisonError, RwLock};

use foldhash::HashMap;
use serde_json::Value;
use uuid::Uuid;

use super::registry::RESERVED;
use super::{ComponentType, Schema};
use crate::SceneError;
use crate::components::nests_within;

/// The field of an entity in a file that holds its game components.
#[doc(hidden)]
pub const GAME_FIELD: &str = "_game";

/// How many game components one entity may have.
pub(crate) const MOST_ON_AN_ENTITY: usize = 1024;

/// How deeply lists and objects may nest in one value. A scene file allows 32, with its own brackets.
const MAX_NESTING: usize = 24;

/// The paths of generic types get long.
const LONGEST_NAME: usize = 512;

/// What a [game's type](ComponentType::game) asks of its values.
pub trait GameRules: Send + Sync {
    /// Gives the fields that were left out their defaults, and spells out what a script may say loosely.
    fn complete(&self, value: &mut Value);

    /// One sentence for each part of `value` that does not fit.
    fn misfits(&self, value: &Value) -> Vec<String>;
}

/// A game's component, within the limits that a file sets. Clones share the JSON.
#[derive(Clone, PartialEq)]
pub(crate) struct GameValue {
    pub name: &'static str,
    pub json: Arc<Value>,
}

impl GameValue {
    pub fn new(name: &'static str, mut json: Value) -> Result<Self, SceneError> {
        if !nests_within(&json, MAX_NESTING) {
            let reason = format!("the value nests more than {MAX_NESTING} deep");
            return Err(SceneError::InvalidComponent { component: name, reason });
        }
        // Equal values must give equal text.
        json.sort_all_objects();
        Ok(Self { name, json: Arc::new(json) })
    }

    /// Calls `found` for each entity that it refers to. With no type to say where those are, any UUID may be one.
    pub fn for_each_entity(&self, schema: &Schema, found: &mut dyn FnMut(Uuid)) {
        if *schema == Schema::Opaque {
            return for_each_uuid(&self.json, found);
        }
        if schema.may_hold_entities() {
            schema.walk(&mut Value::clone(&self.json), &mut |shape, value| {
                if *shape == Schema::Entity {
                    for_each_uuid(value, found);
                }
            });
        }
    }
}

fn for_each_uuid(value: &Value, found: &mut dyn FnMut(Uuid)) {
    match value {
        Value::String(text) => Uuid::try_parse(text).into_iter().filter(|uuid| !uuid.is_nil()).for_each(found),
        Value::Array(items) => items.iter().for_each(|item| for_each_uuid(item, found)),
        Value::Object(fields) => fields.values().for_each(|field| for_each_uuid(field, found)),
        _ => {}
    }
}

/// What stands for the type called `name` while none is loaded. It takes any value.
///
/// There is one for each name for the life of the process, which is also what makes that name `'static`.
pub(crate) fn stand_in(name: &str) -> Result<&'static ComponentType, SceneError> {
    static BY_NAME: LazyLock<RwLock<HashMap<&str, &ComponentType>>> = LazyLock::new(RwLock::default);
    if let Some(kind) = BY_NAME.read().unwrap_or_else(PoisonError::into_inner).get(name) {
        return Ok(kind);
    }
    check_name(name)?;
    let name: &'static str = String::leak(name.to_owned());
    let mut by_name = BY_NAME.write().unwrap_or_else(PoisonError::into_inner);
    Ok(by_name.entry(name).or_insert_with(|| Box::leak(Box::new(ComponentType::unloaded(name)))))
}

fn check_name(name: &str) -> Result<(), SceneError> {
    let rule = if name.is_empty() || name.len() > LONGEST_NAME {
        "a component's name has 1 to 512 bytes"
    } else if name.contains(|c: char| c.is_control() || matches!(c, '.' | '"' | '\\' | '\u{2028}'..='\u{202E}')) {
        // A dot parts the steps of a field's path.
        "a component's name is one line with no dot, quote or backslash"
    } else if name.starts_with('_') || name == "properties" || RESERVED.contains(&name) {
        "this name is kept for the editor's own use"
    } else {
        return Ok(());
    };
    Err(SceneError::InvalidName(rule))
}
