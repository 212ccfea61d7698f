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

mod bounds;
mod box_tree;
mod brushes;
pub mod commands;
mod document;
mod edit;
mod environment;
mod error;
mod followers;
mod game_types;
mod host;
mod input;
mod instances;
mod layout;
mod outbox;
mod pen;
mod picks;
mod play;
mod problems;
mod project;
mod review;
mod select;
mod session;
mod sight;
mod snapping;
mod surfaces;
mod tasks;
mod tools;
mod triangles;
mod view;

pub use commands::{Command, Keymap};
pub use document::import::ImportOptions;
pub use document::in_place::OpenScene;
pub use edit::copies::PasteOptions;
pub use edit::create::Kind;
pub use edit::landing::SurfacePoint;
pub use edit::material_variants::MaterialVariants;
pub use error::SessionError;
pub use followers::SelectionSize;
pub use host::{ConfirmDelete, Notice, Preferences, Request, Severity};
pub use input::{Chord, Input, Modifiers, Pointer, UnknownKey};
pub use layout::LayoutError;
pub use maquette_animation::Playhead;
pub use maquette_gizmo::{SnapTo, TypedNumbers};
pub use picks::{Depth, ProbeId};
pub use play::PlayState;
pub use play::animate::Preview;
pub use play::changes::{PlayChange, PlayChangeKind};
pub use problems::find_problems;
pub use review::Side;
pub use session::EditorSession;
pub use sight::LayerState;
pub use snapping::SnapPoint;
pub use tasks::{Task, TaskKind};
pub use tools::{ControlKind, NumberLimits, ToolControl, WeightedFile, read_settings};
pub use tools::{Interruption, Press, Sketch, Tool, ToolContext, ToolError, ToolHint, ToolInput, ToolLabel, ToolReply};
pub use view::{ViewArrangement, ViewLook, ViewState};
