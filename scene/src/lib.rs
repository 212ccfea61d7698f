//! An ordered forest of entities with transforms, components and a change journal.
//!
//! ```
//! # #[cfg(feature = "store")] {
//! use glam::Vec3;
//! use maquette_scene::components::PointLight;
//! use maquette_scene::{Place, Scene, SceneRead, Transform};
//!
//! let mut scene = Scene::new();
//! let table = scene.create_at(Place::ROOT, "Table", Transform::at(Vec3::X)).unwrap();
//! let lamp = scene.create_at(Place::under(table), "Lamp", Transform::at(Vec3::Y)).unwrap();
//! scene.insert(lamp, PointLight::default()).unwrap();
//!
//! assert_eq!(scene.take_changes().len(), 2);
//! assert_eq!(scene.world(lamp).transform_point3(Vec3::ZERO), Vec3::new(1.0, 1.0, 0.0));
//! assert!(scene.set_parent(table, Some(lamp)).is_err(), "cycles are refused");
//! # }
//! ```
//!
//! Space is right-handed, +Y is up, and a unit is a metre. Without the default feature `store` only the ids, the
//! maths and [`SceneRead`] are left, which is all that the editing tools need.

mod changes;
mod flags;
mod grid;
mod id;
mod order;
mod read;
mod rising;
mod transform;
mod warning;

#[cfg(feature = "store")]
pub mod brush;
#[cfg(feature = "store")]
pub mod components;
#[cfg(feature = "store")]
pub mod environment;
#[cfg(feature = "store")]
mod error;
#[cfg(feature = "store")]
pub mod file;
#[cfg(feature = "store")]
mod name;
#[cfg(feature = "store")]
mod precise;
#[cfg(feature = "store")]
pub mod prefab;
#[cfg(feature = "store")]
mod reflect;
#[cfg(feature = "store")]
mod store;
#[cfg(feature = "store")]
#[doc(hidden)]
pub mod system;

pub use changes::{Change, Changes};
pub use flags::Flags;
pub use grid::Grid;
pub use id::{EntityId, Epoch};
pub use read::SceneRead;
#[doc(hidden)]
pub use rising::longest_rising;
pub use transform::{Split, Transform};
pub use uuid::Uuid;
pub use warning::{Warning, WarningKind};
#[cfg(feature = "store")]
pub use {
    error::SceneError,
    name::{sanitize_name, validate_name},
    reflect::{
        Component, ComponentType, ComponentValue, EntityRef, Field, GAME_FIELD, GameRules, Hint, RegisterError,
        Registry, Schema,
    },
    store::{Actor, Anchor, Entity, EntityMut, Place, Row, Scene, Subtrees},
};
