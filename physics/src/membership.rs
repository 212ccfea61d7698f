//! Which body a collider belongs to.

use maquette_scene::components::{Brush, CharacterController, Collider, RigidBody};
use maquette_scene::{EntityId, Scene, SceneRead};

/// The entity whose body a collider on `id` is part of: `id` itself if it has a rigid body or is a character, or else
/// the nearest ancestor with a rigid body. A character is its capsule and no more, so what it carries joins nothing.
///
/// # Panics
///
/// If the entity is not alive.
pub fn body_of(scene: &Scene, id: EntityId) -> Option<EntityId> {
    if heads_a_body(scene, id) {
        return Some(id);
    }
    let nearest = scene.ancestors(id).find(|&above| heads_a_body(scene, above))?;
    scene.has::<RigidBody>(nearest).then_some(nearest)
}

/// The descendants of `head` whose colliders would be part of its rigid body, hidden ones too.
///
/// # Panics
///
/// If the entity is not alive.
pub fn child_colliders(scene: &Scene, head: EntityId) -> Vec<EntityId> {
    let mut found = Vec::new();
    let mut pending: Vec<EntityId> = scene.children(head).collect();
    while let Some(id) = pending.pop() {
        if heads_a_body(scene, id) {
            continue;
        }
        if scene.has::<Collider>(id) {
            found.push(id);
        }
        pending.extend(scene.children(id));
    }
    found
}

pub(crate) fn heads_a_body(scene: &Scene, id: EntityId) -> bool {
    scene.has::<RigidBody>(id) || scene.has::<CharacterController>(id)
}

/// Whether what an entity and its descendants draw is left out of the hulls and meshes of the entities above it.
pub(crate) fn has_own_shape(scene: &Scene, id: EntityId) -> bool {
    scene.has::<Collider>(id) || heads_a_body(scene, id) && !child_colliders(scene, id).is_empty()
}

pub(crate) fn has_physics(scene: &Scene, id: EntityId) -> bool {
    scene.has::<Collider>(id) || heads_a_body(scene, id)
}

/// Whether an entity is a brush that is part of no body, and so is a static one by itself.
pub(crate) fn is_lone_brush(scene: &Scene, id: EntityId) -> bool {
    scene.has::<Brush>(id) && !heads_a_body(scene, id) && !scene.ancestors(id).any(|above| heads_a_body(scene, above))
}

/// Whether an entity is a lone brush whose collider is just what it draws.
pub(crate) fn is_plain_brush(scene: &Scene, id: EntityId) -> bool {
    scene.get::<Brush>(id).is_some_and(|brush| brush.drawn)
        && scene.get_stored::<Collider>(id).is_none()
        && is_lone_brush(scene, id)
}

/// What a collider of rapier's stands for. It is kept in its user data.
#[derive(Clone, Copy)]
pub(crate) struct Owners {
    /// The entity with the collider component.
    pub collider: EntityId,
    /// The entity whose body it is part of.
    pub body: EntityId,
}

impl Owners {
    pub fn of(collider: &rapier3d::prelude::Collider) -> Self {
        Self { collider: unpack(collider.user_data), body: unpack(collider.user_data >> 64) }
    }

    pub fn user_data(self) -> u128 {
        pack(self.body) << 64 | pack(self.collider)
    }
}

/// Packs an id into the lower half of rapier's user data.
pub(crate) fn pack(id: EntityId) -> u128 {
    u128::from(id.generation()) << 32 | u128::from(id.slot())
}

pub(crate) fn unpack(user_data: u128) -> EntityId {
    EntityId::new(user_data as u32, (user_data >> 32) as u32)
}
