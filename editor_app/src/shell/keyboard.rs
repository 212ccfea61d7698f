//! Who gets a key. A text field, a menu, a dialog or a drag takes them all. A panel that has the focus takes those that
//! it knows, and keeps the gizmo's keys from the viewport unless the pointer is there. The rest go to the session.

use egui::{Context, Event, Key, ViewportCommand};
use glam::Vec2;
use maquette_session::{Chord, EditorSession, Input, Modifiers, PasteOptions};

/// Who has the keyboard, as far as the shell knows.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum KeyOwner {
    Viewport,
    Panel,
    /// A dialog, the viewport's menu or a move of the camera.
    Interaction,
}

#[derive(Default)]
pub(super) struct Keyboard {
    /// As of the last frame's end: the Escape or Enter that closes a field or a menu is still theirs.
    was_taken: bool,
    /// Where to set down the clipboard's contents, which come a frame after they are asked for.
    paste_at: Option<Vec2>,
}

impl Keyboard {
    pub fn forward(&mut self, context: &Context, session: &mut EditorSession, owner: KeyOwner) {
        // A model that is dragged in from its tile is steered by keys, which the session takes.
        let is_dragging = context.dragged_id().is_some() && session.placing().is_none();
        let is_free = owner != KeyOwner::Interaction && !is_dragging && !self.was_taken && !is_taken(context);
        for event in context.input(|input| input.events.clone()) {
            match event {
                Event::WindowFocused(is_focused) => session.input(Input::Focus(is_focused)),
                Event::Key { key, pressed: true, repeat, modifiers, .. } if is_free => {
                    let Some(chord) = chord(key, modifiers) else { continue };
                    let rules = session.command_for(&chord).map(|entry| entry.key_rules).unwrap_or_default();
                    // A held key that toggles or duplicates would do so dozens of times.
                    if repeat && !rules.repeats {
                        continue;
                    }
                    if owner == KeyOwner::Viewport || !rules.viewport_only {
                        session.input(Input::Key(chord));
                    }
                }
                Event::Paste(text) if is_free => {
                    let mut options = PasteOptions::default();
                    options.numbered = true;
                    options.at = self.paste_at.take();
                    let result = session.paste_with(&text, options);
                    session.report(result);
                }
                _ => {}
            }
        }
    }

    /// Asks the window for the clipboard, to paste at a window position or else in place.
    pub fn request_paste(&mut self, context: &Context, at: Option<Vec2>) {
        self.paste_at = at;
        context.send_viewport_cmd(ViewportCommand::RequestPaste);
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
