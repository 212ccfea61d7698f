//! The Maquette scene editor: its window, its command line and its script protocol.
//!
//! A game adds its own components, systems, commands, tools, formats, panels and render passes with a [`Builder`].
//! A [`Script`] drives the same editor with no window:
//!
//! ```
//! use editor_app::{Editor, Script};
//! use serde_json::json;
//!
//! let mut script = Script::new(Editor::new(Default::default()));
//! script.execute(json!({"op": "create", "name": "Crate", "kind": "cube", "position": [0, 0.5, 0]}));
//! assert_eq!(script.execute(json!({"op": "bounds", "entity": "Crate"}))["max"], json!([0.5, 1.0, 0.5]));
//! ```
//!
//! The feature `unstable-egui` adds the trait `Panel`, and re-exports `egui`. It follows egui's version, so any release
//! may break the code that uses it.

mod builder;
mod cli;
mod editor;
mod menus;
mod ops;
mod picture;
mod script;
mod widgets;
mod window;

// Public only for the tests and benchmarks. They are no part of the API, and change with any release.
#[doc(hidden)]
pub mod panels;
#[doc(hidden)]
pub mod shell;
#[doc(hidden)]
pub mod theme;

pub use builder::{BuildError, Builder};
pub use cli::{run, run_with_systems};
pub use editor::{DrawError, Editor};
pub use script::Script;
#[cfg(feature = "unstable-egui")]
#[doc(inline)]
pub use {egui, panels::Panel};
