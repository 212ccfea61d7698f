//! References to entities, for Bevy. Skein drops a whole component if it finds a UUID where an `Entity` belongs, and it
//! has no way to name a node. So each such reference is the number of an `Entity` that is never alive, and the node that
//! is meant carries that number too.

use maquette_scene::{ComponentType, ComponentValue, EntityId, SceneRead, Schema};
use serde_json::Value;
use uuid::Uuid;

use super::EngineExport;

/// The bits of `Entity::PLACEHOLDER`. Its index, in the lower half, is one that Bevy never hands out.
const PLACEHOLDER: u64 = 1;

impl EngineExport<'_, '_> {
    /// The placeholder, with a generation that tells the entity's node from the others.
    pub(super) fn stand_in(&self, id: EntityId) -> u64 {
        let generation = self.writer.node(id) as u64 + 1;
        generation << 32 | PLACEHOLDER
    }

    /// A component of `id` as Skein can read it, unless that would do harm.
    pub(super) fn with_stand_ins(
        &mut self,
        id: EntityId,
        kind: &ComponentType,
        value: &ComponentValue,
    ) -> Option<Value> {
        let (name, mut json) = (value.name(), value.to_json());
        if !kind.may_refer_to_entities() {
            return Some(json);
        }
        let mut refers = false;
        value.for_each_entity(|uuid| refers |= self.scene.find(uuid).is_some());
        if kind.is_unloaded() {
            if refers {
                let text =
                    format!("the type {name} is not loaded, so its references stay UUIDs, and Skein may skip it");
                self.losses.note(id, text);
            }
            return Some(json);
        }

        let mut has_stand_ins = false;
        kind.schema().walk(&mut json, &mut |shape, part| {
            if *shape == Schema::Entity
                && let Some(Ok(uuid)) = part.as_str().map(Uuid::try_parse)
            {
                *part = self.scene.find(uuid).map_or(PLACEHOLDER, |target| self.stand_in(target)).into();
                has_stand_ins = true;
            }
        });
        if !has_stand_ins {
            return Some(json);
        }
        // These act on their entities as they are added. Avian panics at a joint between bodies that are not there.
        if name.starts_with("avian") || name.starts_with("bevy_") {
            self.losses
                .note(id, format!("Skein can't give {name} its entities; its fields are in the node's GltfExtras"));
            return None;
        }
        // A JSON Schema may say that the game keeps its references as text, and then they stay so.
        let takes_numbers = |it: ComponentValue| kind.misfits(&it).len() <= kind.misfits(value).len();
        if !ComponentValue::game(name, json.clone()).is_ok_and(takes_numbers) {
            return Some(value.to_json());
        }
        if refers {
            let text = format!("Skein can't tie {name} to another entity; the game has to resolve its stand-in");
            self.losses.note(id, text);
        }
        Some(json)
    }
}
