//! How one registration of a serde type gives it saving, undo, scripting and an inspector.
//!
//! A type's `Deserialize` is traced once into a [`Schema`], which tells editors what to show. Its `Serialize` is
//! probed whenever a value enters a scene, which checks the numbers and finds the references.

mod component;
mod component_type;
mod game;
mod probe;
mod registry;
mod schema;
mod trace;
mod value;

pub use component::{Component, EntityRef, Hint};
pub use component_type::ComponentType;
pub use game::{GAME_FIELD, GameRules};
pub(crate) use game::{GameValue, MOST_ON_AN_ENTITY};
pub(crate) use probe::{assets_in, check_numbers};
pub use registry::{RegisterError, Registry};
pub use schema::{Field, Schema};
pub use value::ComponentValue;

/// Ends a trace or a probe.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Stop(String);

impl serde::ser::Error for Stop {
    fn custom<T: std::fmt::Display>(message: T) -> Self {
        Self(message.to_string())
    }
}

impl serde::de::Error for Stop {
    fn custom<T: std::fmt::Display>(message: T) -> Self {
        Self(message.to_string())
    }
}

/// The serde names by which references are recognised.
const ENTITY_REF: &str = "EntityRef";
const ASSET_ID: &str = "AssetId";
