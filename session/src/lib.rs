//! The editor without its window or GPU: one [`EditorSession`] owns the scene, its history, the selection and the
//! tools, takes input, and fills render snapshots. The window and scripts drive it in the same way.
//!
//! ```
//! use maquette_session::{Command, EditorSession, Input, Kind};
//!
//! let mut session = EditorSession::default();
//! session.create(Kind::PointLight, None)?;
//! session.input(Input::Key("Ctrl+D".parse()?));
//! session.update(0.0);
//! assert_eq!(session.scene().len(), 2);
//!
//! session.run(Command::Undo)?;
//! assert_eq!(session.scene().len(), 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod animate;
mod aside;
mod bodies;
mod bounds;
mod carried;
mod command;
mod compare;
mod copies;
mod create;
mod document;
mod drag;
mod edit;
mod error;
mod falling;
mod filter;
mod fitting;
mod ghosts;
mod git_drivers;
mod grouping;
mod host;
mod import;
mod input;
mod interpolation;
mod keymap;
mod names;
mod numbering;
mod origin;
mod picks;
mod placing;
mod play;
mod pointer;
mod recovering;
mod reload;
mod run;
mod select;
mod session;
mod surfaces;
mod systems;
mod tasks;
mod triangles;
mod view;
mod watch;
mod wireframes;

pub use animate::Preview;
pub use command::Command;
pub use compare::Side;
pub use copies::PasteOptions;
pub use create::Kind;
pub use error::SessionError;
pub use host::{ConfirmDelete, Notice, Preferences, Request, Severity};
pub use import::ImportOptions;
pub use input::{Chord, Input, Modifiers, Pointer, UnknownKey};
pub use keymap::Keymap;
pub use maquette_animation::Playhead;
pub use picks::{Depth, ProbeId};
pub use play::PlayState;
pub use session::EditorSession;
pub use tasks::{Task, TaskKind};
