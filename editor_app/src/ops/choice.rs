//! Arguments that name one of a few things, in any letter case.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, de};

/// The words by which scripts name the values of a type.
pub(super) trait Words: Sized {
    fn words() -> impl IntoIterator<Item = (impl AsRef<str>, Self)>;

    /// Other words that are understood, and never suggested.
    fn aliases() -> Vec<(&'static str, Self)> {
        Vec::new()
    }
}

/// An argument that is one of the [`Words`] of `T`.
pub(super) struct Choice<T>(pub T);

/// The value of an optional choice.
pub(super) fn chosen<T>(choice: Option<Choice<T>>) -> Option<T> {
    choice.map(|choice| choice.0)
}

/// The choice that `given` names. The error lists them all, and reads on from the argument's name.
pub(super) fn choose<T>(given: &str, choices: impl IntoIterator<Item = (impl AsRef<str>, T)>) -> Result<T, String> {
    let mut known = Vec::new();
    for (word, choice) in choices {
        if word.as_ref().eq_ignore_ascii_case(given) {
            return Ok(choice);
        }
        known.push(word.as_ref().to_owned());
    }
    Err(format!("can't be \"{given}\"; it is one of {}", known.join(", ")))
}

impl<'de, T: Words> Deserialize<'de> for Choice<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let given = String::deserialize(deserializer)?;
        let choice = choose(&given, T::aliases()).or_else(|_| choose(&given, T::words()));
        choice.map(Self).map_err(de::Error::custom)
    }
}

impl<T: Words> JsonSchema for Choice<T> {
    fn schema_name() -> Cow<'static, str> {
        std::any::type_name::<T>().into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let words: Vec<_> = T::words().into_iter().map(|(word, _)| word.as_ref().to_lowercase()).collect();
        json_schema!({ "type": "string", "enum": words })
    }
}
