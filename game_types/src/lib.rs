//! Reads a game's component types from a JSON Schema or from Bevy's type registry.
//!
//! ```
//! use maquette_game_types::GameTypes;
//! use maquette_scene::Scene;
//! use serde_json::json;
//!
//! let schema = r#"{"title": "Health", "properties": {"hp": {"type": "integer", "minimum": 0, "default": 100}}}"#;
//! let mut scene = Scene::new();
//! scene.set_game_types(GameTypes::parse(schema, "Untitled")?.components);
//!
//! let health = scene.registry().get("Health")?;
//! assert_eq!(health.default_value().to_json(), json!({"hp": 100}));
//! assert!(health.parse_json(json!({"hp": -1})).is_err());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Both kinds of file are read into one graph of shapes, which describes JSON as the game writes it. A component's
//! checks, its default and its form in the inspector are each a walk of that graph.

mod bevy;
mod bevy_special;
mod check;
mod components;
mod defaults;
mod error;
mod form;
mod json_schema;
mod remote;
mod shape;

pub use components::GameTypes;
pub use error::TypesError;
pub use remote::{BEVY_ADDRESS, fetch_bevy_registry};
