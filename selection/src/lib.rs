//! Ordered editor selection that survives scene changes.
//!
//! ```
//! use maquette_scene::Scene;
//! use maquette_selection::{SelectMode, SelectionModel};
//!
//! let mut scene = Scene::new();
//! let table = scene.create("Table").unwrap();
//! let lamp = scene.create("Lamp").unwrap();
//! scene.set_parent(lamp, Some(table)).unwrap();
//!
//! let mut selection = SelectionModel::new();
//! selection.select(&scene, [table, lamp], SelectMode::Replace);
//! assert_eq!(selection.active(&scene), Some(lamp));
//! assert_eq!(*selection.roots(&scene), [table]);
//!
//! scene.destroy(lamp).unwrap();
//! let changes = scene.take_changes();
//! selection.repair(&scene, &changes);
//! assert_eq!(selection.active(&scene), Some(table));
//! ```
//!
//! A selection is the editor's, not the scene's: it only ever reads the scene, through
//! [`SceneRead`](maquette_scene::SceneRead), so selecting can neither dirty a document nor enter its history.

mod commands;
mod groups;
mod inherited;
mod log;
mod members;
mod model;
mod target;
mod trail;

pub use model::{SelectMode, SelectionModel};
pub use target::{EntityTarget, Target};
