//! What is printed on the keys that fly and walk, which go by their place on the keyboard.
//!
//! No window system offers the layout, so it is learnt from the keys that are pressed, and kept in the settings.

use egui::{Event, Key};
use serde::{Deserialize, Serialize};

/// By what a QWERTY keyboard has there: forward, left, back and right, and then down and up.
const PLACES: [Key; 6] = [Key::W, Key::A, Key::S, Key::D, Key::Q, Key::E];
const QWERTY: KeyCaps = KeyCaps(['W', 'A', 'S', 'D', 'Q', 'E']);
const AZERTY: KeyCaps = KeyCaps(['Z', 'Q', 'S', 'D', 'A', 'E']);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct KeyCaps([char; PLACES.len()]);

impl Default for KeyCaps {
    fn default() -> Self {
        QWERTY
    }
}

impl KeyCaps {
    pub fn learn(&mut self, event: &Event) {
        let Event::Key { key, physical_key: Some(place), .. } = *event else { return };
        match (place, key) {
            // One of these tells the two commonest layouts apart, so the rest need not be waited for.
            (Key::W, Key::Z) | (Key::Z, Key::W) | (Key::A, Key::Q) | (Key::Q, Key::A) => *self = AZERTY,
            (Key::W, Key::W) | (Key::Q, Key::Q) if *self == AZERTY => *self = QWERTY,
            _ => {
                if let Some(index) = PLACES.iter().position(|&known| known == place)
                    && let Ok(letter) = key.symbol_or_name().parse()
                {
                    self.0[index] = letter;
                }
            }
        }
    }

    /// Such as "W A S D".
    pub fn level(&self) -> String {
        let [forward, left, back, right, ..] = self.0;
        format!("{forward} {left} {back} {right}")
    }

    /// Such as "Q E".
    pub fn vertical(&self) -> String {
        let [.., down, up] = self.0;
        format!("{down} {up}")
    }
}
