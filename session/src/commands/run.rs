//! Adding commands to a session, and running them.

use std::sync::Arc;

use serde_json::{Map, Value};

use super::entry::{CommandEntry, Site};
use super::op::Reply;
use super::registry::{CommandError, Commands};
use super::released::Command;
use crate::{Chord, EditorSession, SessionError};

impl EditorSession {
    /// Every command and op.
    pub fn commands(&self) -> &Commands {
        &self.commands
    }

    /// Adds a game's command or op. Its name needs a prefix and a dot, as in `patrol.reverse`. Ours never have one, so
    /// it stays free in every later release.
    pub fn add_command(&mut self, entry: CommandEntry) -> Result<(), CommandError> {
        Commands::check_name(&entry.name)?;
        self.commands.add(entry, false)
    }

    /// [`add_command`](Self::add_command) for the editor's own crates, whose names have no prefix.
    #[doc(hidden)]
    pub fn add_built_in_command(&mut self, entry: CommandEntry) -> Result<(), CommandError> {
        self.commands.add(entry, true)
    }

    /// Whether a command [applies now](CommandEntry::is_enabled).
    pub fn can_run(&self, command: Command) -> bool {
        entry_of(command).is_enabled(self)
    }

    /// For a command that switches something, whether that is on.
    pub fn is_on(&self, command: Command) -> Option<bool> {
        entry_of(command).is_on(self)
    }

    /// Runs a command, or [requests](Self::take_requests) what it needs from the host.
    pub fn run(&mut self, command: Command) -> Result<(), SessionError> {
        self.run_named(command.id())
    }

    /// Like [`run`](Self::run), and never asks first.
    pub fn run_confirmed(&mut self, command: Command) -> Result<(), SessionError> {
        self.run_unasked(entry_of(command), Site::Anywhere)
    }

    /// Like [`run`](Self::run), for any command.
    pub fn run_named(&mut self, name: &str) -> Result<(), SessionError> {
        self.run_from(name, Site::Anywhere)
    }

    /// Like [`run_named`](Self::run_named), for a command that was chosen in a context menu.
    #[doc(hidden)]
    pub fn run_from(&mut self, name: &str, site: Site) -> Result<(), SessionError> {
        let entry = self.commands.command(name).cloned().ok_or_else(|| CommandError::Unknown(name.to_owned()))?;
        if entry.is_enabled(self)
            && let Some(question) = entry.question.and_then(|ask| ask(self))
        {
            self.request(question);
            return Ok(());
        }
        self.run_unasked(&entry, site)
    }

    /// Calls an op with an object of arguments, and returns its reply.
    pub fn call_op(&mut self, name: &str, arguments: Value) -> Reply {
        let op = self.commands.op(name).and_then(|entry| entry.op.clone());
        let op = op.ok_or_else(|| format!("unknown op \"{name}\""))?;
        let Value::Object(arguments) = arguments else { return Err("the arguments must be an object".into()) };
        op.call(self, arguments)
    }

    /// Runs the command of a key, if it has one that applies.
    pub(crate) fn run_key(&mut self, chord: &Chord) {
        if let Some(entry) = self.command_for(chord).filter(|entry| entry.is_enabled(self)).cloned() {
            let result = self.run_named(&entry.name);
            self.report(result);
        }
    }

    fn run_unasked(&mut self, entry: &CommandEntry, site: Site) -> Result<(), SessionError> {
        if !entry.is_enabled(self) {
            return Err(match Command::from_id(&entry.name) {
                Some(command) => SessionError::Unavailable(command),
                None => CommandError::Unavailable(entry.title().to_owned()).into(),
            });
        }
        // A command acts on the scene without a preview that follows the pointer, and on the rows that were asked for.
        self.lift_tool_preview();
        self.finish_filtering();
        if let Some(function) = &entry.function {
            return function(self, site);
        }
        let op = entry.as_op().expect("the registry takes no entry without a function");
        op.call(self, Map::new()).map_err(|refusal| CommandError::Failed(refusal.to_string()))?;
        Ok(())
    }
}

fn entry_of(command: Command) -> &'static Arc<CommandEntry> {
    Commands::built_in().command(command.id()).expect("each variant has an entry")
}
