//! Which keys run which commands.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::entry::CommandEntry;
use super::registry::{Commands, RegisteredCommand};
use super::released::Command;
use crate::{Chord, EditorSession};

/// The key bindings. Only those that differ from the defaults are stored, so that new defaults reach old preferences.
///
/// Its own methods know the commands that every session has. [`EditorSession::keys_of`] and its kin know them all.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Keymap {
    /// By name, so that entries for commands that this editor lacks are kept.
    rebound: BTreeMap<String, Vec<Chord>>,
}

impl Keymap {
    /// The chords that run `command`.
    pub fn chords(&self, command: Command) -> Vec<Chord> {
        self.chords_among(Commands::built_in(), command.id())
    }

    /// The command that `chord` runs. A binding of the user's wins over a default.
    pub fn command(&self, chord: &Chord) -> Option<Command> {
        Command::from_id(&self.winner(Commands::built_in(), chord)?.name)
    }

    /// Makes `chords` the only ones that run `command`, taking them from any other command.
    pub fn bind(&mut self, command: Command, chords: Vec<Chord>) {
        self.bind_among(Commands::built_in(), command.id(), chords);
    }

    /// Gives `command` its default chords again.
    pub fn reset(&mut self, command: Command) {
        self.bind(command, Commands::built_in().default_chords(command.id()).to_vec());
    }

    /// Whether the chords of `command` differ from its defaults.
    pub fn is_rebound(&self, command: Command) -> bool {
        self.rebound.contains_key(command.id())
    }

    /// The chords that a command asks for. Another may have a better claim to some.
    fn claims<'a>(&'a self, command: &'a RegisteredCommand) -> &'a [Chord] {
        self.rebound.get(&command.entry.name).unwrap_or(&command.default_chords)
    }

    /// The user's choice wins, and then a game's default, which a new default of ours must not take away.
    fn winner<'a>(&self, commands: &'a Commands, chord: &Chord) -> Option<&'a Arc<CommandEntry>> {
        let claimants = commands.bindable().filter(|command| self.claims(command).contains(chord));
        let strength =
            |command: &&RegisteredCommand| (self.rebound.contains_key(&command.entry.name), !command.is_built_in);
        claimants.min_by_key(|command| Reverse(strength(command))).map(|command| &command.entry)
    }

    fn chords_among(&self, commands: &Commands, name: &str) -> Vec<Chord> {
        let Some(command) = commands.bindable().find(|command| command.entry.name == name) else { return Vec::new() };
        let is_won = |chord: &&Chord| self.winner(commands, chord).is_some_and(|winner| winner.name == name);
        self.claims(command).iter().filter(is_won).cloned().collect()
    }

    fn bind_among(&mut self, commands: &Commands, name: &str, chords: Vec<Chord>) {
        for command in commands.bindable() {
            let mut kept = self.claims(command).to_vec();
            if command.entry.name == name {
                kept.clone_from(&chords);
            } else {
                kept.retain(|chord| !chords.contains(chord));
            }
            if kept == command.default_chords {
                self.rebound.remove(&command.entry.name);
            } else {
                self.rebound.insert(command.entry.name.clone(), kept);
            }
        }
    }
}

impl EditorSession {
    /// The chords that run the command with this name.
    pub fn keys_of(&self, name: &str) -> Vec<Chord> {
        self.keymap.chords_among(&self.commands, name)
    }

    /// The command that `chord` runs.
    pub fn command_for(&self, chord: &Chord) -> Option<&Arc<CommandEntry>> {
        self.keymap.winner(&self.commands, chord)
    }

    /// Makes `chords` the only ones that run a command, taking them from any other.
    pub fn bind_keys(&mut self, name: &str, chords: Vec<Chord>) {
        self.keymap.bind_among(&self.commands, name, chords);
    }

    /// Gives a command its default chords again.
    pub fn reset_keys(&mut self, name: &str) {
        self.bind_keys(name, self.commands.default_chords(name).to_vec());
    }

    /// Whether a command's chords differ from its defaults.
    #[doc(hidden)]
    pub fn has_rebound_keys(&self, name: &str) -> bool {
        self.keymap.rebound.contains_key(name)
    }
}
