//! The list of entries, and the rules for their names.
//!
//! A game's names have a dot in them and ours never do, so no later release can take a name that a game uses. Commands
//! and ops are named apart: the command `delete` asks first, as the key does, and the op `delete` takes arguments.

use std::sync::{Arc, LazyLock};

use super::built_in;
use super::entry::CommandEntry;
use crate::{Chord, UnknownKey};

/// Why a command could not be added or run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CommandError {
    /// A game's name lacks its prefix, or has characters that a script or a settings file should not need.
    #[error("\"{0}\" can't be a name: give a prefix and a dot, then letters, digits or _, as in \"my_game.bake\"")]
    BadName(String),
    /// Another entry has the name.
    #[error("the name \"{0}\" is taken")]
    NameTaken(String),
    /// A default key can't be read.
    #[error("in \"{0}\": {1}")]
    BadKey(String, UnknownKey),
    /// The entry was given nothing to do.
    #[error("\"{0}\" has no function")]
    NoFunction(String),
    /// Nothing has the name.
    #[error("there is no command \"{0}\"")]
    Unknown(String),
    /// The command with this label does not apply now.
    #[error("\"{0}\" does not apply now")]
    Unavailable(String),
    /// The command's own function says why it failed.
    #[error("{0}")]
    Failed(String),
}

#[derive(Clone)]
pub(super) struct RegisteredCommand {
    pub entry: Arc<CommandEntry>,
    pub default_chords: Vec<Chord>,
    pub is_built_in: bool,
}

/// The commands and ops of a session, in the order in which they were added.
#[derive(Clone)]
pub struct Commands {
    registered: Vec<RegisteredCommand>,
}

impl Commands {
    /// Those that every session starts with.
    pub(crate) fn built_in() -> &'static Self {
        static BUILT_IN: LazyLock<Commands> = LazyLock::new(|| {
            let mut commands = Commands { registered: Vec::new() };
            for entry in built_in::entries() {
                commands.add(entry, true).expect("the built-in commands are valid");
            }
            commands
        });
        &BUILT_IN
    }

    /// Whether a game may give this name to a command, an op, a tool or a panel.
    #[doc(hidden)]
    pub fn check_name(name: &str) -> Result<(), CommandError> {
        let is_word = |word: &str| !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || c == '_');
        if name.contains('.') && name.split('.').all(is_word) {
            Ok(())
        } else {
            Err(CommandError::BadName(name.into()))
        }
    }

    pub(super) fn add(&mut self, entry: CommandEntry, is_built_in: bool) -> Result<(), CommandError> {
        let name = &entry.name;
        let is_taken_as_command = entry.label.is_some() && self.command(name).is_some();
        let is_taken_as_op = entry.op.is_some() && self.op(name).is_some();
        if is_taken_as_command || is_taken_as_op {
            return Err(CommandError::NameTaken(entry.name));
        }
        if entry.function.is_none() && entry.op.is_none() {
            return Err(CommandError::NoFunction(entry.name));
        }
        let mut default_chords = Vec::new();
        for key in &entry.keys {
            default_chords.push(key.parse().map_err(|error| CommandError::BadKey(name.clone(), error))?);
        }
        self.registered.push(RegisteredCommand { entry: Arc::new(entry), default_chords, is_built_in });
        Ok(())
    }

    /// The entries that are commands.
    pub fn commands(&self) -> impl Iterator<Item = &Arc<CommandEntry>> {
        self.bindable().map(|registered| &registered.entry)
    }

    /// The entries that are ops.
    pub fn ops(&self) -> impl Iterator<Item = &Arc<CommandEntry>> {
        self.registered.iter().map(|registered| &registered.entry).filter(|entry| entry.op.is_some())
    }

    /// The command with this name.
    pub fn command(&self, name: &str) -> Option<&Arc<CommandEntry>> {
        self.commands().find(|entry| entry.name == name)
    }

    /// The op with this name.
    pub fn op(&self, name: &str) -> Option<&Arc<CommandEntry>> {
        self.ops().find(|entry| entry.name == name)
    }

    pub(super) fn bindable(&self) -> impl Iterator<Item = &RegisteredCommand> {
        self.registered.iter().filter(|registered| registered.entry.label.is_some())
    }

    pub(super) fn default_chords(&self, name: &str) -> &[Chord] {
        let found = self.bindable().find(|registered| registered.entry.name == name);
        found.map_or(&[], |registered| &registered.default_chords)
    }
}
