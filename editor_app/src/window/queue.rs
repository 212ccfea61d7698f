//! Spreads input that came all at once over several frames.
//!
//! Who hears an event is decided once a frame, so an event that changes it must end its frame. Otherwise, after a slow
//! frame, a name typed straight after Ctrl+S would miss the dialog and run as shortcuts.

use std::collections::{HashSet, VecDeque};

use egui::{Event, Key};

/// What a key or a click opens is laid out in one frame, and takes the keyboard in the next.
const FRAMES_TO_SETTLE: u8 = 2;

#[derive(Default)]
pub(super) struct EventQueue {
    waiting: VecDeque<Event>,
    /// For how many more frames keys must wait.
    unsettled: u8,
    held: HashSet<Key>,
}

impl EventQueue {
    /// Queues the events that have `arrived`, and returns those for this frame.
    pub fn next_frame(&mut self, arrived: Vec<Event>, is_typing: bool) -> Vec<Event> {
        self.waiting.extend(arrived);
        let is_settled = self.unsettled == 0;
        self.unsettled = self.unsettled.saturating_sub(1);
        let mut events = Vec::new();
        while let Some(event) = self.waiting.pop_front_if(|event| is_settled || !is_keystroke(event)) {
            let ends_frame = self.may_move_the_keyboard(&event, is_typing);
            events.push(event);
            if ends_frame {
                // A key's text goes with it.
                events.extend(self.waiting.pop_front_if(|event| is_settled && matches!(event, Event::Text(_))));
                self.unsettled = FRAMES_TO_SETTLE;
                break;
            }
        }
        events
    }

    /// Whether it needs no further frame.
    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty() && self.unsettled == 0
    }

    /// A held key's repeats don't count. They may come faster than frames, and must not act on after it is let go.
    fn may_move_the_keyboard(&mut self, event: &Event, is_typing: bool) -> bool {
        match *event {
            Event::PointerButton { .. } => return true,
            Event::Key { key, pressed: true, .. } => {
                return self.held.insert(key) && (!is_typing || matches!(key, Key::Enter | Key::Tab | Key::Escape));
            }
            Event::Key { key, .. } => {
                self.held.remove(&key);
            }
            Event::WindowFocused(false) => self.held.clear(),
            _ => {}
        }
        false
    }
}

fn is_keystroke(event: &Event) -> bool {
    matches!(event, Event::Key { pressed: true, .. } | Event::Text(_))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn press(key: Key) -> Event {
        Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers: Default::default() }
    }

    #[test]
    fn what_is_typed_after_a_shortcut_waits_for_its_dialog_and_then_goes_together() {
        let name = [press(Key::H), Event::Text("h".into()), press(Key::Enter)];
        let burst = [&[press(Key::F2)], &name[..], &[press(Key::R)]].concat();
        let mut queue = EventQueue::default();
        assert_eq!(queue.next_frame(burst, false), [press(Key::F2)]);
        for _ in 0..FRAMES_TO_SETTLE {
            assert_eq!(queue.next_frame(Vec::new(), false), []);
        }
        assert_eq!(queue.next_frame(Vec::new(), true), name);
        assert!(!queue.is_empty());
    }

    #[test]
    fn moves_and_held_keys_never_pile_up() {
        let burst = [Event::PointerMoved(Default::default()), press(Key::W)];
        let mut queue = EventQueue::default();
        queue.waiting.extend([&burst[..]; 50].concat());
        let frames = [(); 4].map(|()| queue.next_frame(Vec::new(), false).len());
        assert_eq!((frames, queue.is_empty()), ([2, 1, 0, 97], true));
    }
}
