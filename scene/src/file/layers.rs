//! The section `layers`, which keeps a layer while no entity is on it.
//!
//! It is a map from each name to `()`, so that two people's new layers merge key by key. It travels with the sections
//! that we don't know, which is also how an earlier release keeps it.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::once;

use super::syntax::{parse, quote};
use crate::components::{Foreign, Layer};
use crate::{EntityId, Scene, SceneRead, validate_name};

/// The name of the section that lists a scene's layers.
#[doc(hidden)]
pub const LAYERS_SECTION: &str = "layers";

/// The names in the section's text, unless it is no list of layers.
pub(super) fn names_in(text: &str) -> Option<BTreeSet<String>> {
    let names = BTreeSet::from_iter(parse::<BTreeMap<String, ()>>(text).ok()?.into_keys());
    names.iter().all(|name| validate_name(name).is_ok()).then_some(names)
}

impl Scene {
    /// The scene's layers: those that it lists, and any other that an entity names.
    pub fn layers(&self) -> BTreeSet<String> {
        let mut names = self.listed_layers();
        self.for_each::<Layer>(|_, layer| {
            if !names.contains(&layer.name) {
                names.insert(layer.name.clone());
            }
        });
        names
    }

    /// The layer that an entity is on: its own, or else that of its nearest ancestor that has one.
    pub fn layer_of(&self, id: EntityId) -> Option<&str> {
        let layer = once(id).chain(self.ancestors(id)).find_map(|id| self.get::<Layer>(id))?;
        Some(&layer.name)
    }

    /// The layers that stay although they are empty.
    #[doc(hidden)]
    pub fn listed_layers(&self) -> BTreeSet<String> {
        let section = self.foreign.entries.iter().find(|(name, _)| name == LAYERS_SECTION);
        section.and_then(|(_, text)| names_in(text)).unwrap_or_default()
    }

    /// What [`foreign`](Self::foreign) must become for the scene to list these layers.
    #[doc(hidden)]
    pub fn foreign_listing(&self, layers: &BTreeSet<String>) -> Foreign {
        let mut foreign = self.foreign.clone();
        foreign.entries.retain(|(name, _)| name != LAYERS_SECTION);
        if !layers.is_empty() {
            let entries = Vec::from_iter(layers.iter().map(|name| format!("{}: ()", quote(name))));
            foreign.entries.push((LAYERS_SECTION.to_owned(), format!("{{{}}}", entries.join(", "))));
        }
        foreign
    }
}
