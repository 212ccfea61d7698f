//! Skein can't tie a component to another entity of the level. So in an export each `Entity` is a stand-in, which is
//! never alive, and the entity that is meant has the same number in its `GltfExtras`.

use bevy::ecs::component::Mutable;
use bevy::ecs::entity::EntityHashMap;
use bevy::gltf::GltfExtras;
use bevy::prelude::*;
use bevy::world_serialization::WorldInstanceReady;

/// An observer that puts the real entities in those fields of `C` that are marked `#[entities]`.
pub fn resolve<C: Component<Mutability = Mutable>>(
    level: On<WorldInstanceReady>,
    children: Query<&Children>,
    extras: Query<&GltfExtras>,
    mut holders: Query<&mut C>,
) {
    let mut real = EntityHashMap::default();
    for entity in children.iter_descendants(level.entity) {
        let Ok(extras) = extras.get(entity) else { continue };
        let extras: serde_json::Value = serde_json::from_str(&extras.value).unwrap_or_default();
        if let Some(stand_in) = extras["stand_in"].as_u64().and_then(Entity::try_from_bits) {
            real.insert(stand_in, entity);
        }
    }
    for entity in children.iter_descendants(level.entity) {
        if let Ok(mut holder) = holders.get_mut(entity) {
            C::map_entities(&mut holder, &mut real);
        }
    }
}
