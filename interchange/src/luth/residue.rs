//! The difference between an entity in a file and what we would write for it.

use maquette_scene::components::Residue;
use maquette_scene::{EntityId, Scene};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::FORMAT;

/// Two objects of the same shape, holding only the keys that differ.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct JsonDifference {
    /// What the file had.
    file: Map<String, Value>,
    /// What we would have written there instead, where that is anything.
    #[serde(skip_serializing_if = "Map::is_empty")]
    ours: Map<String, Value>,
    /// For a joint that the file had no entity for, what we would have written when we made one.
    #[serde(skip_serializing_if = "Option::is_none")]
    stand_in: Option<Value>,
    /// The entity's volume is [the level's fog](super::fog).
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_level_fog: bool,
}

pub fn residue(data: &impl Serialize) -> Residue {
    let mut residue = Residue::default();
    residue.format = FORMAT.into();
    // Sorted, so that the order of the file's keys leaves no trace in ours.
    let mut data = serde_json::to_value(data).expect("it came from JSON");
    data.sort_all_objects();
    residue.data = data.to_string();
    residue
}

pub fn difference_of(scene: &Scene, id: EntityId) -> Option<JsonDifference> {
    let residue = scene.get::<Residue>(id).filter(|residue| residue.format == FORMAT)?;
    serde_json::from_str(&residue.data).ok()
}

/// An entity without what changes when it is copied.
fn unplaced(entity: &Value) -> Value {
    let mut entity = entity.clone();
    entity["uuid"].take();
    entity["parent"].take();
    entity
}

impl JsonDifference {
    pub fn of_stand_in(ours: &Value) -> Self {
        Self { stand_in: Some(unplaced(ours)), ..Self::default() }
    }

    /// Whether the entity is one that the file lacked, and is still as we made it.
    pub fn is_untouched_stand_in(&self, now: &Value) -> bool {
        self.stand_in.as_ref().is_some_and(|then| same(then, &unplaced(now)))
    }

    pub fn between(file: &Map<String, Value>, ours: &Map<String, Value>) -> Self {
        let mut difference = Self::default();
        for (key, theirs) in file {
            let (theirs, ours) = match (theirs, ours.get(key)) {
                (Value::Object(theirs), Some(Value::Object(ours))) => match Self::between(theirs, ours) {
                    inner if inner.is_empty() => continue,
                    inner => (inner.file.into(), Some(inner.ours.into())),
                },
                (theirs, Some(ours)) if same(theirs, ours) => continue,
                (theirs, ours) => (theirs.clone(), ours.cloned()),
            };
            difference.file.insert(key.clone(), theirs);
            difference.ours.extend(ours.map(|ours| (key.clone(), ours)));
        }
        difference
    }

    /// What the file had under a key that we know nothing of.
    pub fn in_file(&self, key: &str) -> Option<&Value> {
        self.file.get(key)
    }

    pub fn is_empty(&self) -> bool {
        self.file.is_empty()
    }

    /// Puts back the file's value wherever we still write what we would have written then.
    pub fn restore(&self, now: &mut Map<String, Value>) {
        restore(&self.file, &self.ours, now);
    }
}

fn restore(file: &Map<String, Value>, then: &Map<String, Value>, now: &mut Map<String, Value>) {
    for (key, theirs) in file {
        match (theirs, then.get(key), now.get_mut(key)) {
            (Value::Object(theirs), Some(Value::Object(then)), Some(Value::Object(now))) => restore(theirs, then, now),
            (_, Some(then), Some(now)) if same(then, now) => *now = theirs.clone(),
            (_, None, None) => {
                now.insert(key.clone(), theirs.clone());
            }
            _ => {}
        }
    }
}

/// Equal as Luth would read them, which is with numbers as `f32`.
fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => a.as_f64().map(|a| a as f32) == b.as_f64().map(|b| b as f32),
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b)),
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| same(a, b)))
        }
        _ => a == b,
    }
}
