//! Helpers for the JSON that ops read and write.

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

/// `value` as JSON with each `f32` in its shortest form, where `json!` would write 0.1 as 0.10000000149.
pub(super) fn plain(value: impl Serialize) -> Value {
    serde_json::to_string(&value).and_then(|text| serde_json::from_str(&text)).unwrap_or_default()
}

/// Reads an optional argument for which null is a value, where serde would take it as left out.
pub(super) fn given<'de, T: Deserialize<'de>, D: Deserializer<'de>>(deserializer: D) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}
