//! A project's files: which there are, what uses them, and moving them without breaking a scene.
//!
//! ```
//! use maquette_interchange::{Formats, Progress};
//! use maquette_project::{ProjectFile, ProjectSearch};
//!
//! # let folder = tempfile::tempdir()?;
//! # let game = folder.path().canonicalize()?;
//! ProjectFile::create(&game)?;
//! let level = game.join("level.scene.ron");
//! let assets = r#"{"b0000000-0000-4000-8000-000000000001": (path: "brick.png", item: "texture/brick")}"#;
//! std::fs::write(&level, format!("(version: 1, assets: {assets})"))?;
//! std::fs::write(game.join("brick.png"), "")?;
//!
//! let search = ProjectSearch::around([level.as_path()], Formats::new());
//! let plan = search.plan_move(&game.join("brick.png"), &game.join("walls/brick.png"), &Progress::new())?;
//! plan.carry_out(None)?;
//! assert!(std::fs::read_to_string(&level)?.contains("walls/brick.png"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! No index is kept, so none can be stale: each question reads the opening of every scene, where its assets are listed.

mod error;
mod listing;
mod live_listing;
mod moving;
mod path_change;
mod project_file;
mod save_export;
mod search;
mod suggest;
#[cfg(test)]
mod tests;
mod type_files;
mod uses;

pub use error::ProjectError;
pub use listing::Listing;
pub use live_listing::LiveListing;
pub use moving::{MendedScene, MovePlan, settle_interrupted_moves};
pub use path_change::PathChange;
pub use project_file::ProjectFile;
pub use save_export::SaveExport;
pub use search::ProjectSearch;
pub use suggest::{Evidence, MissingFile, Suggestion};
pub use uses::{FileUser, FileUsers};
