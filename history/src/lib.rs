//! Undoable scene operations, transactions, saving and the recovery log.
//!
//! ```
//! use maquette_history::{History, Operation};
//! use maquette_scene::Scene;
//!
//! let (mut scene, mut history) = (Scene::new(), History::new());
//! let door = history.apply(&mut scene, Operation::create("Door"))?.created[0];
//!
//! // A drag is many previews and one entry.
//! history.begin()?;
//! for height in [0.5, 1.0, 1.5] {
//!     history.preview(&mut scene, Operation::set([door], "position.y", height))?;
//! }
//! history.commit(&scene);
//! assert_eq!(history.undo_depth(), 2);
//!
//! history.jump_to(&mut scene, 0)?;
//! assert!(scene.is_empty() && !history.is_dirty());
//! # Ok::<(), maquette_history::HistoryError>(())
//! ```
//!
//! An [`Operation`] says what the user meant. Running it leaves a list of small steps that each know their state
//! before and after, so no operation has an inverse of its own: undo, redo, cancelling and the recovery log all work
//! on those steps.

mod brush;
mod difference;
mod digest;
mod drag;
mod edit;
mod error;
mod field;
mod free_property;
mod history;
mod operation;
mod prefab;
mod rebase;
mod recovery;
mod relocate;
mod save;
mod step;

pub use brush::{BrushEdit, ClipSide, FaceChange, FaceOf, brush_size};
pub use error::HistoryError;
pub use field::read_field;
pub use history::History;
pub use operation::{DeletePolicy, Operation, Outcome, copy};
pub use prefab::OverrideChoice;
pub use rebase::Rebase;
pub use recovery::{Base, FileVersion, Found, Recovered, Recovery, Unsaved};
pub use save::{Export, SaveJob, Saved};
