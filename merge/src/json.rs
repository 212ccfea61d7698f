//! RON text as JSON, in the shape that serde would give the same value.

use maquette_scene::file::Compound;
use serde_json::{Value, json};

/// A value of a [`Change`](crate::Change) or a conflict as JSON. A tuple is an array, `None` is null, and a variant is
/// `"name"` or `{"name": content}`.
pub fn ron_to_json(text: &str) -> Value {
    let Some(Compound { name, bracket, parts, .. }) = Compound::split(text) else {
        return match text {
            "None" => Value::Null,
            _ => serde_json::from_str(text).unwrap_or_else(|_| string(text).into()),
        };
    };
    let content = match parts[..] {
        [(None, only)] if !name.is_empty() => ron_to_json(only),
        _ if bracket == '[' || parts.iter().any(|(key, _)| key.is_none()) => {
            parts.iter().map(|(_, value)| ron_to_json(value)).collect()
        }
        _ => parts.iter().map(|(key, value)| (string(key.unwrap_or_default()), ron_to_json(value))).collect(),
    };
    if matches!(name, "" | "Some") { content } else { json!({ name: content }) }
}

/// What a string holds; any other text as it is.
pub(crate) fn string(text: &str) -> String {
    ron::from_str(text).unwrap_or_else(|_| text.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_take_the_shape_that_scripts_use() {
        let text =
            r#"(at: (1.5, -2e3), shape: box(size: [1]), mode: mask, a: None, b: Some(true), m: {"\u{e9}": 'x'})"#;
        let expected = json!({"at": [1.5, -2e3], "shape": {"box": {"size": [1]}}, "mode": "mask", "a": null, "b": true, "m": {"é": "'x'"}});
        assert_eq!(ron_to_json(text), expected);
    }
}
