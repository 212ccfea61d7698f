//! Overrides within a game's component, whose text is a map and not a struct.

use serde_json::Value;

use crate::ComponentValue;
use crate::file::syntax::{parse, print};

/// The path and the text of each field that differs. None if only the whole value can say what changed.
pub(super) fn differences(before: &ComponentValue, after: &ComponentValue) -> Option<Vec<(String, String)>> {
    let (old, new) = (before.as_game()?.json.as_object()?, after.as_game()?.json.as_object()?);
    // An override of a field can't take it away.
    if old.keys().any(|field| !new.contains_key(field)) {
        return None;
    }
    let mut found = Vec::new();
    for (field, value) in new.iter().filter(|&(field, value)| old.get(field) != Some(value)) {
        let mut text = String::new();
        print(&mut text, value).ok()?;
        found.push((format!("{}.{field}", after.name()), text));
    }
    Some(found)
}

/// `present` with the fields at these paths set.
pub(super) fn apply(present: &ComponentValue, changes: &[(&str, &str)]) -> Option<ComponentValue> {
    let Value::Object(mut fields) = present.to_json() else { return None };
    for (path, text) in changes {
        fields.insert(path[present.name().len() + 1..].to_owned(), parse(text).ok()?);
    }
    ComponentValue::game(present.name(), fields.into()).ok()
}
