//! Outlines round what is selected and hovered.
//!
//! [`Highlights`] keeps a byte for each draw slot on the main thread, and snapshots carry what changes in it. With the
//! feature `vulkan`, `OutlinePasses` is the renderer extension that looks those bytes up from the frame's ID image, so
//! outlines follow the drawn pixels, and take the same passes for one entity as for a million.
//!
//! ```
//! use maquette_outline::{Highlights, highlight};
//! use maquette_scene::Scene;
//! use maquette_selection::{SelectMode, SelectionModel};
//!
//! let mut scene = Scene::new();
//! let (chair, leg) = (scene.create("Chair")?, scene.create("Leg")?);
//! scene.set_parent(leg, Some(chair))?;
//! let mut selection = SelectionModel::new();
//! selection.select(&scene, [chair], SelectMode::Replace);
//!
//! let mut highlights = Highlights::default();
//! let changes = scene.take_changes();
//! highlights.update(&scene, &changes, &selection);
//! assert_eq!(highlights.of(chair), highlight::SELECTED | highlight::ACTIVE);
//! assert_eq!(highlights.of(leg), highlight::DESCENDANT);
//! # Ok::<(), maquette_scene::SceneError>(())
//! ```

#[cfg(feature = "vulkan")]
mod gpu;
mod highlights;

#[cfg(feature = "vulkan")]
pub use gpu::OutlinePasses;
pub use highlights::Highlights;
pub use maquette_snapshot::{OutlineStyle, Stroke, highlight};
