//! Tree rows, filtering, ranges and drop intents for a scene outliner, with no widgets.
//!
//! ```
//! use maquette_hierarchy::{Hierarchy, RowClick};
//! use maquette_scene::Scene;
//! use maquette_selection::SelectionModel;
//!
//! let mut scene = Scene::new();
//! let [rock1, _tree, rock2] = ["rock1", "tree", "rock2"].map(|name| scene.create(name).unwrap());
//!
//! let mut hierarchy = Hierarchy::new();
//! let changes = scene.take_changes();
//! hierarchy.update(&scene, &changes);
//! hierarchy.filter_by_name(&scene, "rock");
//! assert_eq!(hierarchy.len(), 2);
//!
//! let mut selection = SelectionModel::new();
//! hierarchy.click(&scene, &mut selection, rock1, RowClick::Replace);
//! hierarchy.click(&scene, &mut selection, rock2, RowClick::Range);
//! assert!(selection.entities(&scene).eq([rock1, rock2]));
//! ```
//!
//! A panel asks for the rows that it has room for, with [`Hierarchy::rows`]. An edit costs the rows that it adds,
//! moves or removes, whatever the size or shape of the scene.

mod drop;
mod filter;
mod input;
mod rows;
#[cfg(test)]
mod tests;
mod tree;

pub use drop::{DropIndicator, DropIntent, DropRefusal};
pub use filter::NameFilter;
pub use input::{Navigation, RowClick};
pub use rows::Row;
pub use tree::Hierarchy;
