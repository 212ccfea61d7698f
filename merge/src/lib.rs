//! Diff and three-way merge of scenes, by UUID and field.
//!
//! ```
//! use maquette_scene::file::Document;
//! use maquette_scene::{Scene, SceneRead, Transform};
//!
//! let mut scene = Scene::new();
//! let door = scene.create("Door")?;
//! let base = Document::of(&scene);
//!
//! // We rename the door, and they move it.
//! scene.set_name(door, "Gate")?;
//! let ours = Document::of(&scene);
//! scene.set_name(door, "Door")?;
//! scene.set_transform(door, Transform::at([2.0, 0.0, 0.0].into()))?;
//! let theirs = Document::of(&scene);
//!
//! let registry = scene.registry();
//! let merged = maquette_merge::merge(&base, &ours, &theirs, registry)?;
//! assert!(merged.conflicts().is_empty());
//!
//! let changes = maquette_merge::diff(&base.into_scene(registry)?, &merged.document.into_scene(registry)?)?;
//! let fields: Vec<_> = changes.iter().map(|change| change.field.as_str()).collect();
//! assert_eq!(fields, ["name", "position"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A merge always gives a valid scene. Where the sides disagree, ours stands and a
//! [`Conflict`](maquette_scene::file::Conflict) in the scene keeps the other values, until [`their_edits`] are applied
//! or it is dismissed. A [`Comparison`] is a diff that follows a scene while it is edited.
//!
//! Values are compared in their types where they are equal, which is nearly everywhere, and as the RON text of the
//! file where they are not. So a component that the registry lacks merges field by field like any other.

mod brush;
mod change;
mod comparison;
mod entity;
mod error;
mod fields;
mod files;
pub mod git;
mod instance;
mod json;
mod order;
mod overrides;
mod repointed;
mod resolve;
mod settings;
mod sources;
mod three_way;

pub use change::{Change, ChangeKind, with_names, with_sources};
pub use comparison::{Comparison, Mark, diff};
pub use error::MergeError;
pub use files::{diff_files, load_version, merge_files};
pub use json::ron_to_json;
pub use resolve::{Edit, their_edits};
pub use three_way::{Merged, merge};

/// Indices into the `[_; 3]` that holds something of each version.
const BASE: usize = 0;
const OURS: usize = 1;
const THEIRS: usize = 2;

/// The value that a merge takes, or none if the sides changed it in different ways. With no base they must agree.
fn agreed<T: PartialEq>(base: Option<T>, ours: T, theirs: T) -> Option<T> {
    if ours == theirs || base.as_ref() == Some(&theirs) { Some(ours) } else { (base? == ours).then_some(theirs) }
}
