//! Input as the session takes it, from a window or a script alike.

use std::fmt;
use std::str::FromStr;

use glam::Vec2;
use serde::{Deserialize, Serialize};

/// One input event. Positions are logical pixels from the window's top left; the button is the left one.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Input {
    /// The pointer moved, or the modifiers changed under it.
    PointerMove(Pointer),
    /// The button went down over the viewport.
    PointerDown(Pointer),
    /// Like `PointerDown`, for the second press of a double click.
    PointerDownAgain(Pointer),
    /// The button came up.
    PointerUp(Pointer),
    /// The pointer left the viewport, or something else is now under it. A drag goes on.
    PointerLeft,
    /// The viewport no longer owns the pointer, which cancels a drag.
    CaptureLost,
    /// A key was pressed. Don't send those that a text field takes.
    Key(Chord),
    /// The window gained or lost the keyboard focus.
    Focus(bool),
}

/// Where the pointer is, and what is held.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Pointer {
    /// Logical pixels from the window's top left.
    pub at: Vec2,
    /// The modifier keys.
    pub modifiers: Modifiers,
}

impl Pointer {
    /// The pointer at a position, with these keys held.
    pub const fn new(at: Vec2, modifiers: Modifiers) -> Self {
        Self { at, modifiers }
    }
}

impl From<Vec2> for Pointer {
    fn from(at: Vec2) -> Self {
        Self { at, modifiers: Modifiers::NONE }
    }
}

/// The modifier keys that are held.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Modifiers {
    /// Ctrl, or Cmd on macOS.
    pub ctrl: bool,
    /// Shift.
    pub shift: bool,
    /// Alt, or Option on macOS.
    pub alt: bool,
}

impl Modifiers {
    /// None held.
    pub const NONE: Self = Self { ctrl: false, shift: false, alt: false };
    /// Ctrl alone.
    pub const CTRL: Self = Self { ctrl: true, ..Self::NONE };
    /// Shift alone.
    pub const SHIFT: Self = Self { shift: true, ..Self::NONE };
    /// Alt alone.
    pub const ALT: Self = Self { alt: true, ..Self::NONE };

    /// Those held that are true.
    pub const fn new(ctrl: bool, shift: bool, alt: bool) -> Self {
        Self { ctrl, shift, alt }
    }

    /// The modifier called `name`, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        match name.trim().to_lowercase().as_str() {
            "ctrl" | "control" | "cmd" => Some(Self::CTRL),
            "shift" => Some(Self::SHIFT),
            "alt" | "option" => Some(Self::ALT),
            _ => None,
        }
    }
}

impl std::ops::BitOr for Modifiers {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self { ctrl: self.ctrl || other.ctrl, shift: self.shift || other.shift, alt: self.alt || other.alt }
    }
}

/// A key with its modifiers, written like `Ctrl+Shift+Z`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Chord {
    key: String,
    modifiers: Modifiers,
}

/// Text that is not a [`Chord`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("\"{0}\" is not a key: give one character, or a name such as Escape, Delete, Enter, Up or F2")]
pub struct UnknownKey(String);

/// The keys that type nothing, as they are shown.
const NAMED_KEYS: [&str; 15] = [
    "Escape",
    "Enter",
    "Tab",
    "Space",
    "Backspace",
    "Delete",
    "Insert",
    "Home",
    "End",
    "PageUp",
    "PageDown",
    "Up",
    "Down",
    "Left",
    "Right",
];
const ALIASES: [(&str, &str); 9] = [
    ("Esc", "Escape"),
    ("Return", "Enter"),
    ("Del", "Delete"),
    (" ", "Space"),
    ("Minus", "-"),
    ("Period", "."),
    ("Comma", ","),
    ("Slash", "/"),
    ("Plus", "+"),
];

impl Chord {
    /// The chord of a key, given as its character or its name in any letter case.
    pub fn new(key: &str, modifiers: Modifiers) -> Result<Self, UnknownKey> {
        // Browsers and window libraries call the Up key ArrowUp.
        let given = key.strip_prefix("Arrow").unwrap_or(key);
        let name = ALIASES.iter().find(|(alias, _)| alias.eq_ignore_ascii_case(given)).map_or(given, |(_, name)| name);
        let function_number = name.strip_prefix(['f', 'F']).and_then(|digits| digits.parse::<u8>().ok());
        let is_function_key = matches!(function_number, Some(1..=24));
        let key = match NAMED_KEYS.iter().find(|named| named.eq_ignore_ascii_case(name)) {
            Some(named) => (*named).to_owned(),
            None if is_function_key || name.chars().count() == 1 => name.to_ascii_uppercase(),
            None => return Err(UnknownKey(key.to_owned())),
        };
        Ok(Self { key, modifiers })
    }

    /// The key: a name such as `Escape`, or a character, in upper case if it is a Latin letter.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// The modifiers held with it.
    pub fn modifiers(&self) -> Modifiers {
        self.modifiers
    }
}

impl FromStr for Chord {
    type Err = UnknownKey;

    fn from_str(mut text: &str) -> Result<Self, UnknownKey> {
        let mut modifiers = Modifiers::NONE;
        // Only what follows a modifier's name is a separator, since + is a key too.
        while let Some((name, rest)) = text.split_once('+')
            && let Some(modifier) = Modifiers::named(name)
        {
            modifiers = modifiers | modifier;
            text = rest;
        }
        Self::new(text, modifiers)
    }
}

impl fmt::Display for Chord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Modifiers { ctrl, shift, alt } = self.modifiers;
        let ctrl_name = if cfg!(target_os = "macos") { "Cmd" } else { "Ctrl" };
        for (is_held, name) in [(ctrl, ctrl_name), (shift, "Shift"), (alt, "Alt")] {
            if is_held {
                write!(f, "{name}+")?;
            }
        }
        f.write_str(&self.key)
    }
}

impl TryFrom<String> for Chord {
    type Error = UnknownKey;

    fn try_from(text: String) -> Result<Self, UnknownKey> {
        text.parse()
    }
}

impl From<Chord> for String {
    fn from(chord: Chord) -> Self {
        chord.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chords_are_read_in_any_case_and_order() {
        assert_eq!("shift+CTRL+z".parse(), Chord::new("Z", Modifiers::CTRL | Modifiers::SHIFT));
        assert_eq!("Ctrl++".parse(), Chord::new("Plus", Modifiers::CTRL));
        assert_eq!("esc".parse::<Chord>().unwrap().key(), "Escape");
        assert!("Ctrl+".parse::<Chord>().is_err() && "Hyper+Z".parse::<Chord>().is_err());
    }

    #[test]
    fn whatever_parses_is_written_so_that_it_parses_the_same() {
        let pieces = ["Ctrl", "alt", "+", "+", "z", "ß", "F", "12", " ", "Arrow", "Up", "é"];
        let mut rng = fastrand::Rng::with_seed(1);
        let texts =
            (0..5000).map(|_| (0..rng.usize(1..5)).map(|_| pieces[rng.usize(..pieces.len())]).collect::<String>());
        let chords: Vec<Chord> = texts.filter_map(|text| text.parse().ok()).collect();
        assert!(chords.len() > 100);
        for chord in chords {
            assert_eq!(chord.to_string().parse(), Ok(chord));
        }
    }
}
