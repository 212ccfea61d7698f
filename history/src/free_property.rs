//! The field paths of an entity's free [`Properties`]: `properties.NAME`, and `properties` for all of them.
//!
//! Unlike a component's field, a property need not be there to be set, and nor need the component. All that follows
//! the first dot is the name, since names from other programs hold dots.

use maquette_scene::components::Properties;
use maquette_scene::{Component, ComponentValue, EntityId, Scene};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::HistoryError;

pub(crate) struct FreeProperty<'a> {
    path: &'a str,
    /// `None` for all of them.
    name: Option<&'a str>,
}

impl<'a> FreeProperty<'a> {
    /// What `path` leads to, if it is among the properties.
    pub fn at(scene: &Scene, path: &'a str) -> Option<Self> {
        let (head, name) = path.split_once('.').map_or((path, None), |(head, name)| (head, Some(name)));
        // A game may have a component of the plain name, which then keeps it.
        let is_ours = head == Properties::NAME || (head == "properties" && scene.registry().get(head).is_err());
        is_ours.then_some(Self { path, name })
    }

    /// Its value, which is null if it is not set.
    pub fn read(&self, scene: &Scene, id: EntityId) -> Value {
        let none = Properties::default();
        let properties = scene.get(id).unwrap_or(&none);
        match self.name {
            Some(name) => properties.get(name).cloned().unwrap_or_default(),
            None => json!(properties),
        }
    }

    /// The entity's component with this set to `value`. Null removes a property, and makes no component for that.
    pub fn edited(&self, scene: &Scene, id: EntityId, value: &Value) -> Result<Option<ComponentValue>, HistoryError> {
        let mut properties: Properties = match scene.get::<Properties>(id) {
            Some(present) => present.clone(),
            None if value.is_null() => return Ok(None),
            None => Properties::default(),
        };
        match (self.name, value) {
            (Some(name), Value::Null) => _ = properties.remove(name),
            (Some(name), _) => properties.insert(name, value.clone()),
            (None, Value::Null) => return Ok(None),
            (None, _) => {
                properties = Properties::deserialize(value).map_err(|error| HistoryError::InvalidValue {
                    path: self.path.to_owned(),
                    reason: error.to_string(),
                })?;
            }
        }
        Ok(Some(ComponentValue::new(properties)?))
    }
}
