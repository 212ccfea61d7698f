//! The rules for entity names.

use std::borrow::Cow;

use crate::SceneError;

const MAX_CHARS: usize = 256;

/// Checks that `name` is one visible line of at most 256 characters, in any script.
pub fn validate_name(name: &str) -> Result<(), SceneError> {
    let fault = if name.trim_start().is_empty() {
        "it is empty"
    } else if name.len() > MAX_CHARS && name.chars().nth(MAX_CHARS).is_some() {
        "it is longer than 256 characters"
    } else if name.contains(char::is_control) {
        "it holds a line break or another control character"
    } else {
        return Ok(());
    };
    Err(SceneError::InvalidName(fault))
}

/// The valid name nearest to one from a foreign file, or `fallback` if nothing is left of it.
pub fn sanitize_name<'a>(name: &'a str, fallback: &'a str) -> Cow<'a, str> {
    if validate_name(name).is_ok() {
        return name.into();
    }
    let cleaned: String = name.chars().take(MAX_CHARS).map(|c| if c.is_control() { ' ' } else { c }).collect();
    if cleaned.trim().is_empty() { fallback.into() } else { cleaned.trim().to_owned().into() }
}
