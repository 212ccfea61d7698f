//! The components of [a game's types](crate::ComponentValue::game). They have no Rust type, so legion can't hold them.

use std::sync::Arc;

use foldhash::HashMap;

use super::Scene;
use crate::reflect::{GameValue, MOST_ON_AN_ENTITY};
use crate::{Change, ComponentType, ComponentValue, EntityId, SceneError};

/// The game components of each entity that has any, sorted by name.
#[derive(Clone, Default)]
pub(super) struct GameComponents(HashMap<EntityId, Vec<GameValue>>);

impl GameComponents {
    #[inline]
    pub fn of(&self, id: EntityId) -> &[GameValue] {
        self.0.get(&id).map_or(&[], Vec::as_slice)
    }

    pub fn insert(&mut self, id: EntityId, value: GameValue) {
        let values = self.0.entry(id).or_default();
        match values.binary_search_by_key(&value.name, |present| present.name) {
            Ok(index) => values[index] = value,
            Err(index) => values.insert(index, value),
        }
    }

    pub fn remove(&mut self, id: EntityId, name: &str) {
        let Some(values) = self.0.get_mut(&id) else { return };
        values.retain(|value| value.name != name);
        if values.is_empty() {
            self.clear(id);
        }
    }

    #[inline]
    pub fn clear(&mut self, id: EntityId) {
        if !self.0.is_empty() {
            self.0.remove(&id);
        }
    }
}

impl Scene {
    /// Copies of the entity's [game components](ComponentValue::game), in the order of their names.
    pub fn game_components(&self, id: EntityId) -> impl Iterator<Item = ComponentValue> {
        self.game_types_of(id).filter_map(move |kind| kind.read(self, id, None))
    }

    /// The entities that have any game component, in no promised order.
    #[doc(hidden)]
    pub fn game_component_owners(&self) -> impl Iterator<Item = EntityId> {
        self.components.game.0.keys().copied()
    }

    /// Replaces the [game's types](crate::Registry::game_types). No value changes, whether it fits its new type or not.
    pub fn set_game_types(&mut self, types: impl IntoIterator<Item = ComponentType>) {
        Arc::make_mut(&mut self.registry).set_game_types(types);
        // What follows the scene must look at these again.
        for id in Vec::from_iter(self.game_component_owners()) {
            self.journal.record(id.slot(), Change::COMPONENTS);
        }
    }

    pub(crate) fn game_value(&self, id: EntityId, name: &str) -> Option<&GameValue> {
        self.components.game.of(id).iter().find(|value| value.name == name)
    }

    #[inline]
    pub(super) fn game_types_of(&self, id: EntityId) -> impl Iterator<Item = &ComponentType> {
        self.components.game.of(id).iter().map(|value| self.registry.type_of_game_value(value.name))
    }

    /// A file could not be read again with more.
    pub(super) fn check_room_for_game_value(&self, id: EntityId, name: &'static str) -> Result<(), SceneError> {
        if self.components.game.of(id).len() < MOST_ON_AN_ENTITY || self.game_value(id, name).is_some() {
            return Ok(());
        }
        let reason = format!("an entity can have at most {MOST_ON_AN_ENTITY} of a game's components");
        Err(SceneError::InvalidComponent { component: name, reason })
    }
}
