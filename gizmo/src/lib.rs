//! Transform handles: pointer input in, new local transforms and flat shapes out.
//!
//! ```
//! use glam::Vec3;
//! use maquette_gizmo::{Drag, Handle, Locator, Settings};
//! use maquette_scene::{Grid, Scene};
//! use maquette_selection::{SelectMode, SelectionModel};
//! use maquette_viewport::Viewport;
//!
//! let mut scene = Scene::new();
//! let barrel = scene.create("Barrel").unwrap();
//! scene.propagate();
//! let mut selection = SelectionModel::new();
//! selection.select(&scene, [barrel], SelectMode::Replace);
//!
//! let (viewport, grid) = (Viewport::default(), Grid::default());
//! let gizmo = Locator::default().locate(&scene, &selection, grid, Settings::default()).unwrap();
//! let grip = gizmo.grip(&viewport, Handle::X).unwrap();
//! assert_eq!(gizmo.hit(&viewport, grip.at), Some(Handle::X));
//!
//! let mut drag = Drag::begin(&gizmo, &scene, &selection, &viewport, grip.at).unwrap();
//! drag.move_to(&viewport, viewport.project(grip.world + Vec3::X * 2.0).unwrap());
//! let (_, moved) = drag.transforms().next().unwrap();
//! assert!(moved.position.abs_diff_eq(Vec3::X * 2.0, 1e-4));
//! ```
//!
//! A [`Locator`] puts a [`Gizmo`] on the selection. Pressing on a handle begins a [`Drag`], which captures the selected
//! roots' transforms and from then on says what they should be. It never writes to the scene: previewing, committing
//! and restoring are the caller's.

mod apply;
mod drag;
mod feedback;
mod gesture;
mod handles;
mod locate;
mod paint;
mod placing;
mod settings;
mod stage;
mod track;
mod typed;

pub use drag::Drag;
pub use feedback::Readout;
pub use gesture::Gesture;
pub use handles::{Grip, Handle};
pub use locate::{Gizmo, Locator};
pub use paint::{AXIS_COLORS, Shape};
pub use settings::{Mode, Pivot, Settings, Snap, SnapTo, Space};
pub use typed::TypedNumbers;
