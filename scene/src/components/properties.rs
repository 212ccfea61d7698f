//! Free data on an entity, for a game to read.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Component, validate_name};

/// How deeply lists and objects may nest in one value. A scene file allows twice this, with its own brackets.
const MAX_NESTING: usize = 16;

/// Names with JSON values, which mean nothing to the editor. They need no registered type, unlike a game's components.
///
/// ```
/// use maquette_scene::components::Properties;
///
/// let mut properties = Properties::from_iter([("health", 50)]);
/// properties.insert("team", "red");
/// assert_eq!(properties.get("team").and_then(|team| team.as_str()), Some("red"));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Properties(BTreeMap<String, Value>);

impl Properties {
    /// The value called `name`.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.get(name)
    }

    /// Adds or replaces a value. Its name follows the [rules](validate_name) for an entity's.
    pub fn insert(&mut self, name: impl Into<String>, value: impl Into<Value>) {
        self.0.insert(name.into(), value.into());
    }

    /// Takes away the value called `name`.
    pub fn remove(&mut self, name: &str) -> Option<Value> {
        self.0.remove(name)
    }

    /// The names and their values, in the order of the names.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Value)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value))
    }
}

impl<N: Into<String>, V: Into<Value>> FromIterator<(N, V)> for Properties {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(pairs: I) -> Self {
        Self(pairs.into_iter().map(|(name, value)| (name.into(), value.into())).collect())
    }
}

impl Component for Properties {
    const NAME: &'static str = "_properties";

    fn validate(&self) -> Result<(), String> {
        for (name, value) in self.iter() {
            if validate_name(name).is_err() {
                return Err("a property's name must be one line of 1 to 256 characters".to_owned());
            }
            if !nests_within(value, MAX_NESTING) {
                return Err(format!("the value of \"{name}\" nests more than {MAX_NESTING} deep"));
            }
        }
        Ok(())
    }
}

pub(crate) fn nests_within(value: &Value, depth: usize) -> bool {
    match value {
        Value::Array(items) => depth > 0 && items.iter().all(|item| nests_within(item, depth - 1)),
        Value::Object(fields) => depth > 0 && fields.values().all(|field| nests_within(field, depth - 1)),
        _ => true,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::{ComponentValue, Registry};

    /// What is written stays readable for ever.
    const WRITTEN: &str = r#"{"a.b": "300", "loot": [1, -2.5, true, ()], "stats": {"speed": 0.1}}"#;

    #[test]
    fn every_kind_of_json_comes_back_from_a_file() {
        let registry = Registry::new();
        let kind = registry.get(Properties::NAME).unwrap();
        let plain = json!({"stats": {"speed": 0.1}, "a.b": "300", "loot": [1, -2.5, true, null]});
        assert_eq!(kind.parse_json(plain.clone()).unwrap().to_ron().unwrap(), WRITTEN);
        assert_eq!(kind.parse_ron(WRITTEN).unwrap().to_json(), plain);

        let numbers = json!([u64::MAX, i64::MIN, 1.0, 1e300, 1e-300, 16_777_217.0, 0.100_000_001_490_116_12]);
        let odd = json!({"numbers": numbers, "empty": [[], {}, ""], "名前 \"": "a\n\\\"", "none": null});
        let text = kind.parse_json(odd.clone()).unwrap().to_ron().unwrap();
        assert_eq!(kind.parse_ron(&text).unwrap().to_json(), odd, "{text}");
    }

    #[test]
    fn bad_names_and_deep_values_are_refused() {
        let deep = |depth| (0..depth).fold(json!(0), |inner, _| json!([inner]));
        let is_valid = |name: &str, value| ComponentValue::new(Properties::from_iter([(name, value)])).is_ok();
        assert!(is_valid("a", deep(MAX_NESTING)));
        assert!(!is_valid("a", deep(MAX_NESTING + 1)) && !is_valid("", deep(0)) && !is_valid("a\nb", deep(0)));
    }
}
