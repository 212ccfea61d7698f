//! One registry of all that the editor can be asked to do by name.
//!
//! A [`CommandEntry`] says what it is called, which keys and menus lead to it, when it applies and what it does. The
//! menus, the palette, the keymap, script ops and the manual's tables are all made from these entries.
//!
//! ```
//! use maquette_session::commands::{CommandEntry, Entities, Reply};
//! use maquette_session::{EditorSession, Kind};
//! use serde_json::json;
//!
//! /// Counts entities. Replies with `count`.
//! #[derive(serde::Deserialize, schemars::JsonSchema)]
//! struct Count {
//!     entities: Entities,
//! }
//!
//! fn count(session: &mut EditorSession, arguments: Count) -> Reply {
//!     Ok(json!({ "count": arguments.entities.or_selection(session)?.len() }))
//! }
//!
//! let add_lamp = CommandEntry::new("game.add_lamp", "Add Lamp").keys(&["Shift+L"]).menu("Add", 9);
//! let mut session = EditorSession::default();
//! session.add_command(add_lamp.try_run(|session| session.create(Kind::PointLight, None)))?;
//! session.add_command(CommandEntry::op("game.count", count))?;
//!
//! session.run_named("game.add_lamp")?;
//! assert_eq!(session.call_op("game.count", json!({}))?["count"], 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod arguments;
mod built_in;
mod entry;
mod keymap;
pub mod menu;
mod op;
mod registry;
mod released;
mod run;
#[cfg(test)]
mod tests;
mod tool;

pub use arguments::{Entities, EntityName, Vector2, Vector3};
pub use entry::{CommandEntry, KeyRules, Site};
pub use keymap::Keymap;
pub use op::{Op, OpHost, Refusal, Reply};
pub use registry::{CommandError, Commands};
pub use released::Command;
pub(crate) use tool::tool_command;
