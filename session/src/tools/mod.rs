//! Tools: what the pointer and the keys do in the viewport.
//!
//! One tool is *active*. It hears each event first. What it passes on goes to the select tool, so a click selects under
//! any tool that has no use for it, and a key that neither takes goes to the keymap. A tool that is *busy*, as in a
//! drag, is the only one to hear anything.
//!
//! `routing` delivers the events and has the one function that interrupts a tool, `toolbox` holds the state, and
//! `context` and `sketch` are all that a tool sees of the editor.

mod brush;
mod context;
mod controls;
mod drag_snap;
mod layout;
mod measure;
mod place;
mod replacing;
mod routing;
mod select;
mod sketch;
mod snap_context;
#[cfg(test)]
mod tests;
mod toolbox;
mod transform;

use std::any::Any;
use std::path::PathBuf;

use glam::Vec2;
use maquette_scene::Scene;
use serde_json::Value;

pub use self::context::ToolContext;
pub use self::controls::{ControlKind, NumberLimits, ToolControl, WeightedFile, read_settings};
pub use self::sketch::{Sketch, ToolLabel};
pub(crate) use self::toolbox::Toolbox;
use crate::{Chord, EditorSession, Modifiers, Pointer, SessionError};

/// How many logical pixels a hand may slip during a click.
const CLICK_SLOP: f32 = 4.0;

/// The first gets whatever the active tool passes on, and the second is active at the start.
pub(crate) fn add_built_in_tools(session: &mut EditorSession) -> Result<(), ToolError> {
    session.add_built_in_tool(select::SelectTool::default())?;
    session.add_built_in_tool(transform::TransformTool::default())?;
    session.add_built_in_tool(place::PlaceTool::default())?;
    brush::add_tools(session)?;
    session.add_built_in_tool(measure::MeasureTool::default())?;
    layout::add_tools(session)?;
    Ok(())
}

/// Pairs of an input and what it does, such as `("Click", "place")`, with the most useful first.
pub type ToolHint = &'static [(&'static str, &'static str)];

/// A way of working in the viewport. Give one to [`EditorSession::add_tool`].
///
/// An error from [`input`](Self::input) or [`update`](Self::update) is shown to the user, and interrupts the tool.
pub trait Tool: Any + Send + Sync {
    /// Its lasting name, for scripts and settings, such as `patrol.route`. A game's has a dot in it.
    fn name(&self) -> &'static str;

    /// Its name for people.
    fn label(&self) -> &'static str;

    /// The name of the [Lucide](https://lucide.dev/icons) icon on its button, such as `route`.
    fn icon(&self) -> &'static str {
        "wrench"
    }

    /// The [chords](Chord) that make it the active tool, until the user binds others.
    fn default_keys(&self) -> &'static [&'static str] {
        &[]
    }

    /// What the mouse and the keys do just now, for the status bar.
    fn hint(&self) -> ToolHint {
        &[]
    }

    /// Hears one event. A press or a release always follows a move to the same place.
    fn input(&mut self, input: &ToolInput, context: &mut ToolContext<'_>) -> Result<ToolReply, SessionError>;

    /// Runs once a frame, after that frame's input. Preview here, so that many moves write the scene only once.
    fn update(&mut self, _context: &mut ToolContext<'_>) -> Result<(), SessionError> {
        Ok(())
    }

    /// Draws over a view. It may be called several times in a frame.
    fn draw(&self, _context: &ToolContext<'_>, _sketch: &mut Sketch<'_>) {}

    /// Drops whatever was under way. Its preview has been taken back already. It is called for an idle tool too.
    fn cancel(&mut self, _why: Interruption, _context: &mut ToolContext<'_>) {}

    /// Whether it is in the middle of an interaction. It then gets all input, and commands that edit are refused.
    ///
    /// The preview of a tool that is not busy only shows what a click would do, and makes way for anything else.
    fn is_busy(&self) -> bool {
        false
    }

    /// Whether the scene still has what it is working on. If not, it is [interrupted](Interruption::Invalid). This is
    /// asked after each change that it did not make itself, such as a step of Play, so it must be quick.
    fn is_valid(&self, _scene: &Scene) -> bool {
        true
    }

    /// Its settings as a JSON object, if it has any.
    fn settings(&self) -> Option<Value> {
        None
    }

    /// Those of its settings that the user can change in the window, with the values that each takes.
    fn controls(&self) -> Vec<ToolControl> {
        Vec::new()
    }

    /// Takes an object with every key that [`settings`](Self::settings) gives, for [`read_settings`] to read. If it
    /// fails, it must change nothing.
    fn set_settings(&mut self, _settings: Value) -> Result<(), ToolError> {
        Err(ToolError::NoSettings(self.name()))
    }
}

/// An event, as a [`Tool`] hears it. The button is the left one.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ToolInput {
    /// The pointer moved, or the modifiers changed under it. It may be outside the view's image.
    Move(Pointer),
    /// The button went down over the view's image.
    Press(Press),
    /// The button came up, anywhere.
    Release(Pointer),
    /// A key was pressed.
    Key(Chord),
}

/// Where and how the button went down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Press {
    /// Logical pixels from the window's top left.
    pub at: Vec2,
    /// The modifier keys.
    pub modifiers: Modifiers,
    /// Whether it is the second press of a double click.
    pub is_double: bool,
    /// Once the view has been resized, `at` no longer means what the user saw.
    viewport_generation: u64,
}

impl Press {
    /// Whether a pointer that is now at `at` has gone too far for this to be a click.
    pub fn is_dragged_to(&self, at: Vec2) -> bool {
        self.at.distance(at) > CLICK_SLOP
    }
}

/// What became of a [`ToolInput`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ToolReply {
    /// The tool used it. While a tool takes the pointer's moves, the entity under the pointer is not highlighted.
    Taken,
    /// It goes on to selecting, and to the keymap.
    Passed,
}

/// Why a tool must [cancel](Tool::cancel) what it is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Interruption {
    /// The user asked, with Escape.
    Escape,
    /// The window lost the focus, or the view lost the pointer.
    PointerLost,
    /// Something else is about to edit the scene, undo, or read it as it is without previews.
    Edit,
    /// Something else has changed the selection.
    SelectionChanged,
    /// The same level is starting a new epoch, as when its file has changed. UUIDs hold, and entity ids don't.
    Reloaded,
    /// Another scene is taking this one's place, as by Open, Play or Stop.
    SceneReplaced,
    /// Another tool is becoming the active one.
    ToolChanged,
    /// Its settings have changed.
    SettingsChanged,
    /// It is no longer [valid](Tool::is_valid).
    Invalid,
    /// It returned an error.
    Failure,
}

/// Why a tool could not be added, chosen or set up. Nothing has changed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ToolError {
    /// No tool has that name.
    #[error("there is no tool called \"{name}\"; there are {}", known.join(", "))]
    #[non_exhaustive]
    UnknownTool {
        /// The name that was given.
        name: String,
        /// Those that there are.
        known: Vec<&'static str>,
    },
    /// A tool of that name has been added already.
    #[error("there is already a tool called \"{0}\"")]
    NameTaken(&'static str),
    /// Its name or its default keys can't be those of a command.
    #[error(transparent)]
    Command(#[from] crate::commands::CommandError),
    /// Settings were given to a tool that has none.
    #[error("the tool \"{0}\" has no settings")]
    NoSettings(&'static str),
    /// The settings were not a JSON object.
    #[error("a tool's settings must be an object")]
    NotAnObject,
    /// The tool has no setting of that name.
    #[error("the tool has no setting called \"{name}\"; it has {}", known.join(", "))]
    #[non_exhaustive]
    UnknownSetting {
        /// The name that was given.
        name: String,
        /// Those that it has.
        known: Vec<String>,
    },
    /// A setting has a value that its [control](ToolControl) or its type doesn't take.
    #[error("the tool's setting \"{name}\": {cause}")]
    BadSetting {
        /// The setting.
        name: String,
        /// What is wrong with the value.
        cause: String,
    },
    /// The settings can't be read, and it is not known which is at fault.
    #[error("a setting of the tool can't be read: {0}")]
    BadValue(#[from] serde_json::Error),
    /// A setting names a file that is not there.
    #[error("there is no file {}", .0.display())]
    NoFile(PathBuf),
    /// A setting has a value of the right kind that the tool can't use.
    #[error("the tool's setting \"{name}\" must be {allowed}")]
    OutOfRange {
        /// The setting.
        name: &'static str,
        /// Such as `above zero`.
        allowed: &'static str,
    },
}
