//! Which keys run which commands.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Chord, Command};

/// The key bindings. Only those that differ from the defaults are stored, so that new defaults reach old preferences.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Keymap {
    /// By command id, so that entries for commands that this version lacks are kept.
    rebound: BTreeMap<String, Vec<Chord>>,
}

impl Keymap {
    /// The chords that run `command`.
    pub fn chords(&self, command: Command) -> Vec<Chord> {
        self.rebound.get(command.id()).cloned().unwrap_or_else(|| defaults(command))
    }

    /// The command that `chord` runs. A binding of the user's wins over a default.
    pub fn command(&self, chord: &Chord) -> Option<Command> {
        let bound = Command::ALL.iter().copied().filter(|&command| self.chords(command).contains(chord));
        bound.min_by_key(|&command| !self.is_rebound(command))
    }

    /// Makes `chords` the only ones that run `command`, taking them from any other command.
    pub fn bind(&mut self, command: Command, chords: Vec<Chord>) {
        for &other in Command::ALL {
            let mut kept = self.chords(other);
            kept.retain(|chord| !chords.contains(chord));
            self.store(other, kept);
        }
        self.store(command, chords);
    }

    /// Gives `command` its default chords again.
    pub fn reset(&mut self, command: Command) {
        self.bind(command, defaults(command));
    }

    /// Whether the chords of `command` differ from its defaults.
    pub fn is_rebound(&self, command: Command) -> bool {
        self.rebound.contains_key(command.id())
    }

    fn store(&mut self, command: Command, chords: Vec<Chord>) {
        if chords == defaults(command) {
            self.rebound.remove(command.id());
        } else {
            self.rebound.insert(command.id().to_owned(), chords);
        }
    }
}

fn defaults(command: Command) -> Vec<Chord> {
    command.default_chords().iter().map(|text| text.parse().expect("the default chords are valid")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_commands_share_a_default_chord() {
        for &command in Command::ALL {
            for chord in defaults(command) {
                assert_eq!(Keymap::default().command(&chord), Some(command), "{chord}");
            }
        }
    }

    #[test]
    fn binding_a_chord_takes_it_from_its_command_and_survives_saving() {
        let (mut keymap, chord) = (Keymap::default(), "R".parse::<Chord>().unwrap());
        keymap.bind(Command::Translate, vec![chord.clone()]);
        let mut keymap: Keymap = serde_json::from_str(&serde_json::to_string(&keymap).unwrap()).unwrap();
        assert_eq!((keymap.command(&chord), keymap.chords(Command::Rotate)), (Some(Command::Translate), vec![]));

        [Command::Translate, Command::Rotate].into_iter().for_each(|command| keymap.reset(command));
        assert_eq!(keymap, Keymap::default());
    }
}
