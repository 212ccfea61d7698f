//! What the user has chosen, in terms that outlast a scene's ids.

use std::collections::BTreeSet;

use foldhash::HashSet;
use maquette_scene::Uuid;
use serde::{Deserialize, Serialize};

/// Stands for the layer of the entities that name none. No real layer's name is empty.
pub(super) const DEFAULT_LAYER: &str = "";

#[derive(Debug, Default, PartialEq)]
pub(super) struct Choices {
    /// Some may be absent from the scene for now, as after a deletion or on another branch.
    pub hidden: HashSet<Uuid>,
    pub layers: LayerChoices,
    /// The subtrees that are shown alone.
    pub isolated: Option<Vec<Uuid>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct LayerChoices {
    pub hidden: BTreeSet<String>,
    pub locked: BTreeSet<String>,
    pub active: Option<String>,
}

/// One change to the [`Choices`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Choice {
    Hide(Vec<Uuid>),
    Show(Vec<Uuid>),
    Layers(LayerChoices),
    Isolate(Option<Vec<Uuid>>),
    /// These were made during isolation, and so are part of it.
    LetIn(Vec<Uuid>),
}

impl Choices {
    pub fn take(&mut self, choice: Choice) {
        match choice {
            Choice::Hide(entities) => self.hidden.extend(entities),
            Choice::Show(entities) => {
                for entity in entities {
                    self.hidden.remove(&entity);
                }
            }
            Choice::Layers(layers) => self.layers = layers,
            Choice::Isolate(roots) => self.isolated = roots,
            Choice::LetIn(entities) => {
                if let Some(roots) = &mut self.isolated {
                    roots.extend(entities);
                }
            }
        }
    }

    /// The changes that lead to these choices from none.
    pub fn summary(&self) -> [Choice; 3] {
        [
            Choice::Hide(self.hidden.iter().copied().collect()),
            Choice::Layers(self.layers.clone()),
            Choice::Isolate(self.isolated.clone()),
        ]
    }

    pub fn masks_anything(&self) -> bool {
        !self.hidden.is_empty() || !self.layers.hidden.is_empty() || !self.layers.locked.is_empty()
    }
}

/// Puts a layer's name into one of the sets, or takes it out.
pub(super) fn set_listed(names: &mut BTreeSet<String>, name: &str, is_listed: bool) {
    if is_listed {
        names.insert(name.to_owned());
    } else {
        names.remove(name);
    }
}
