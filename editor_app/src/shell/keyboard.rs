//! Keys that no panel has taken go to the session, unless a text field, a menu or a dialog has the keyboard.

use egui::{Context, Event, Key};
use maquette_session::{Chord, Command, EditorSession, Input, Modifiers};

#[derive(Default)]
pub(super) struct Keyboard {
    /// As of the last frame's end: the Escape or Enter that closes a field or a menu is still theirs.
    was_taken: bool,
}

impl Keyboard {
    pub fn forward(&self, context: &Context, session: &mut EditorSession, is_free: bool) {
        let is_free = is_free && !self.was_taken && !is_taken(context);
        for event in context.input(|input| input.events.clone()) {
            match event {
                Event::WindowFocused(is_focused) => session.input(Input::Focus(is_focused)),
                Event::Key { key, pressed: true, repeat, modifiers, .. } if is_free => {
                    let Some(chord) = chord(key, modifiers) else { continue };
                    // A held key that toggles or duplicates would do so dozens of times.
                    if !repeat || matches!(session.keymap().command(&chord), Some(Command::Undo | Command::Redo)) {
                        session.input(Input::Key(chord));
                    }
                }
                Event::Paste(text) if is_free => {
                    let result = session.paste(&text);
                    session.report(result);
                }
                _ => {}
            }
        }
    }

    pub fn end_frame(&mut self, context: &Context) {
        self.was_taken = is_taken(context);
    }
}

fn is_taken(context: &Context) -> bool {
    context.text_edit_focused() || egui::Popup::is_any_open(context)
}

pub(super) fn modifiers(held: egui::Modifiers) -> Modifiers {
    Modifiers::new(held.command, held.shift, held.alt)
}

/// `None` for a key that can't be bound, such as Shift by itself.
pub(super) fn chord(key: Key, held: egui::Modifiers) -> Option<Chord> {
    [key.name(), key.symbol_or_name()].into_iter().find_map(|name| Chord::new(name, modifiers(held)).ok())
}
