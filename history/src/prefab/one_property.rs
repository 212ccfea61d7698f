//! Reverting or applying one free property, though an instance overrides all of an entity's as one value.

use maquette_scene::components::Properties;
use maquette_scene::{Component, ComponentValue, EntityId, Scene, SceneRead, Uuid};

/// An entity's overridden properties, taken apart at one of them. `None` stands for having no properties.
pub(super) struct PropertySplit {
    pub entity: Uuid,
    /// As they are.
    pub own: Option<ComponentValue>,
    /// The entity's, with that one as the prefab has it.
    pub reverted: Option<ComponentValue>,
    /// The prefab's, with that one as the entity has it.
    pub applied: Option<ComponentValue>,
}

impl PropertySplit {
    /// `None` if the override is only about other properties than the one called `name`.
    pub fn at(scene: &Scene, id: EntityId, name: &str) -> Option<Self> {
        let own = scene.component(id, Properties::NAME);
        let inherited = scene.inherited_component(id, Properties::NAME);
        let applied = with_property_of(&inherited, &own, name);
        let reverted = with_property_of(&own, &inherited, name);
        (applied != inherited || own == inherited).then(|| Self { entity: scene.uuid(id), own, reverted, applied })
    }
}

/// `base`, with the property called `name` as `donor` has it.
fn with_property_of(
    base: &Option<ComponentValue>,
    donor: &Option<ComponentValue>,
    name: &str,
) -> Option<ComponentValue> {
    let properties = |value: &Option<ComponentValue>| {
        value.as_ref().and_then(|value| value.get::<Properties>()).cloned().unwrap_or_default()
    };
    let (mut mixed, given) = (properties(base), properties(donor));
    match given.get(name) {
        Some(value) => mixed.insert(name, value.clone()),
        None => _ = mixed.remove(name),
    }
    // Having none and having an empty list differ, and that must not be left over as an override.
    if mixed == given {
        donor.clone()
    } else if mixed == properties(base) {
        base.clone()
    } else {
        Some(ComponentValue::new(mixed).expect("each property was valid where it came from"))
    }
}
