//! Layers, as the user sees them. The level says what is on each, and the user whether it is shown, locked or active.

use std::collections::BTreeMap;

use maquette_history::{HistoryError, Operation};
use maquette_scene::{EntityId, SceneRead};
use maquette_selection::SelectMode;

use super::choices::{Choice, DEFAULT_LAYER, LayerChoices, set_listed};
use crate::{EditorSession, SessionError};

/// One of the scene's layers, with what the user has chosen for it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LayerState {
    /// `None` for the default layer, which has every entity that is on no other.
    pub name: Option<String>,
    /// How many entities are on it.
    pub entities: usize,
    /// Whether its entities are [hidden](EditorSession::set_hidden).
    pub is_hidden: bool,
    /// Whether clicks pass through its entities.
    pub is_locked: bool,
    /// Whether new entities go on it.
    pub is_active: bool,
}

impl EditorSession {
    /// The default layer, and then the others by name. The cost does not grow with the scene.
    pub fn layers(&self) -> Vec<LayerState> {
        let mut counts = BTreeMap::from_iter(self.scene().listed_layers().into_iter().map(|name| (name, 0)));
        let sight = self.followers.sight();
        counts.extend(sight.table.layers_in_use(self.scene()).map(|(name, count)| (name.to_owned(), count)));
        let chosen = &sight.choices.layers;
        let active = self.active_layer().unwrap_or(DEFAULT_LAYER);
        let describe = |(name, entities): (String, usize)| LayerState {
            entities,
            is_hidden: chosen.hidden.contains(&name),
            is_locked: chosen.locked.contains(&name),
            is_active: name == active,
            name: (name != DEFAULT_LAYER).then_some(name),
        };
        let mut layers = Vec::from_iter(counts.into_iter().map(describe));
        layers.sort_by_cached_key(|layer| layer.name.as_deref().map(str::to_lowercase));
        layers
    }

    /// The layer that an entity is on, or `None` for the default one. It does not walk up the tree.
    pub fn layer_of(&self, id: EntityId) -> Option<&str> {
        Some(self.followers.sight().table.layer_of(id)).filter(|&name| name != DEFAULT_LAYER)
    }

    /// The layer that gets new entities, or `None` for the default one.
    pub fn active_layer(&self) -> Option<&str> {
        // An undo may have taken it away, and a redo may bring it back.
        self.followers.sight().choices.layers.active.as_deref().filter(|name| self.has_layer(name))
    }

    /// Chooses the [active layer](Self::active_layer). It is no edit.
    pub fn set_active_layer(&mut self, layer: Option<&str>) -> Result<(), SessionError> {
        self.change_layer(layer, |chosen, _| chosen.active = layer.map(str::to_owned))
    }

    /// Hides or shows a layer, for this user only. What it hides leaves the selection.
    pub fn set_layer_hidden(&mut self, layer: Option<&str>, is_hidden: bool) -> Result<(), SessionError> {
        self.change_layer(layer, |chosen, name| set_listed(&mut chosen.hidden, name, is_hidden))?;
        if is_hidden {
            self.deselect_layer(layer);
        }
        Ok(())
    }

    /// Locks or frees a layer, for this user only. What it locks leaves the selection.
    pub fn set_layer_locked(&mut self, layer: Option<&str>, is_locked: bool) -> Result<(), SessionError> {
        self.change_layer(layer, |chosen, name| set_listed(&mut chosen.locked, name, is_locked))?;
        if is_locked {
            self.deselect_layer(layer);
        }
        Ok(())
    }

    /// Adds a layer, as one undo step. It starts shown and unlocked, whatever an earlier one of that name was.
    pub fn create_layer(&mut self, name: &str) -> Result<(), SessionError> {
        self.apply(Operation::CreateLayer(name.to_owned()))?;
        self.change_layer(Some(name), |chosen, name| {
            chosen.hidden.remove(name);
            chosen.locked.remove(name);
            chosen.active.take_if(|active| active == name);
        })
    }

    /// Renames a layer, as one undo step. It stays hidden, locked or active.
    pub fn rename_layer(&mut self, from: &str, to: &str) -> Result<(), SessionError> {
        self.apply(Operation::RenameLayer(from.to_owned(), to.to_owned()))?;
        // The old name stays hidden or locked too, for an undo.
        self.change_layer(Some(to), |chosen, name| {
            for names in [&mut chosen.hidden, &mut chosen.locked] {
                let is_listed = names.contains(from);
                set_listed(names, name, is_listed);
            }
            if chosen.active.as_deref() == Some(from) {
                chosen.active = Some(name.to_owned());
            }
        })
    }

    /// Selects what is on a layer, hidden or not. What follows a selected parent is not selected itself.
    pub fn select_layer(&mut self, layer: Option<&str>, mode: SelectMode) -> Result<(), SessionError> {
        let name = self.require_layer(layer)?;
        let scene = self.scene();
        let mut ids = self.followers.sight().table.entities_on(scene, name);
        scene.reduce_to_roots(&mut ids);
        self.picks.cancel_selecting();
        self.select_with(|selection, scene| selection.select(scene, ids, mode));
        Ok(())
    }

    /// Has an operation put the entities that it makes on the active layer. Copies stay on their originals' layers.
    pub(crate) fn on_active_layer(&self, operation: Operation) -> Operation {
        match self.active_layer() {
            Some(layer) => on_layer(layer, operation),
            None => operation,
        }
    }

    fn has_layer(&self, name: &str) -> bool {
        self.followers.sight().table.layers_in_use(self.scene()).any(|(used, _)| used == name)
            || self.scene().listed_layers().contains(name)
    }

    /// The name by which the choices know a layer.
    fn require_layer<'a>(&self, layer: Option<&'a str>) -> Result<&'a str, HistoryError> {
        match layer {
            None => Ok(DEFAULT_LAYER),
            Some(name) if name != DEFAULT_LAYER && self.has_layer(name) => Ok(name),
            Some(name) => Err(HistoryError::UnknownLayer(name.to_owned())),
        }
    }

    fn change_layer(
        &mut self,
        layer: Option<&str>,
        change: impl FnOnce(&mut LayerChoices, &str),
    ) -> Result<(), SessionError> {
        let mut chosen = self.followers.sight().choices.layers.clone();
        change(&mut chosen, self.require_layer(layer)?);
        self.choose_layers(chosen);
        Ok(())
    }

    pub(super) fn choose_layers(&mut self, chosen: LayerChoices) {
        if chosen != self.followers.sight().choices.layers {
            self.choose(Choice::Layers(chosen));
        }
    }

    fn deselect_layer(&mut self, layer: Option<&str>) {
        let on_it = Vec::from_iter(self.selection.entities(self.scene()).filter(|&id| self.layer_of(id) == layer));
        self.select_with(|selection, scene| selection.select(scene, on_it, SelectMode::Remove));
    }
}

fn on_layer(layer: &str, operation: Operation) -> Operation {
    match operation {
        Operation::Batch { label, operations } => {
            Operation::Batch { label, operations: operations.into_iter().map(|inner| on_layer(layer, inner)).collect() }
        }
        Operation::Create { .. }
        | Operation::Add(_)
        | Operation::Instantiate { .. }
        | Operation::Paste { .. }
        | Operation::Brush(_) => Operation::OnLayer(layer.to_owned(), Box::new(operation)),
        _ => operation,
    }
}
