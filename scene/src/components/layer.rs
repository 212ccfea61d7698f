//! The layer that an entity is on.

use serde::{Deserialize, Serialize};

use crate::{Component, validate_name};

/// Puts an entity on a layer, with those of its descendants that have no layer of their own.
///
/// A layer is nothing but its name, so it goes along wherever its entities are copied or instanced.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Layer {
    /// It follows the rules of [`validate_name`].
    pub name: String,
}

impl Layer {
    /// The layer with this name.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into() }
    }

    /// Whether the path of an overridden field leads into this component.
    #[doc(hidden)]
    pub fn holds_field(path: &str) -> bool {
        path.split('.').next() == Some(Self::NAME)
    }
}

impl Default for Layer {
    fn default() -> Self {
        Self::new("Layer")
    }
}

impl Component for Layer {
    const NAME: &'static str = "_layer";
    const INTERNAL: bool = true;

    fn validate(&self) -> Result<(), String> {
        validate_name(&self.name).map_err(|error| error.to_string())
    }
}
