//! Turns a scene's change journal into render snapshots, at a cost that follows what changed.
//!
//! ```
//! use maquette_extract::Extractor;
//! use maquette_scene::Scene;
//! use maquette_snapshot::{Snapshot, Stamp};
//!
//! let (mut scene, mut extractor, mut snapshot) = (Scene::new(), Extractor::default(), Snapshot::default());
//! scene.create("Spawn point")?;
//!
//! for sequence in 1..=2 {
//!     scene.propagate();
//!     let changes = scene.take_changes();
//!     extractor.update(&scene, &changes);
//!     snapshot.stamp = Stamp { sequence, acknowledged: sequence - 1 };
//!     extractor.write(&scene, &mut snapshot);
//! }
//! assert_eq!(snapshot.instances.len, 2, "the grid's marker and one icon");
//! assert!(snapshot.instances.values.is_empty(), "the first snapshot carried both");
//! # Ok::<(), maquette_scene::SceneError>(())
//! ```

mod backdrop;
mod batches;
mod extractor;
mod groups;
mod instances;
mod isolation;
mod lights;
mod look;
mod masks;
mod poses;
mod uploads;
mod worlds;

pub use extractor::Extractor;
pub use masks::Mask;

/// Fewer entities than this take less time than waking other threads does.
const PARALLEL_CHUNK: usize = 4096;
