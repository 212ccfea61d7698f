//! A number typed during a drag, which takes over from the pointer.

use glam::DVec2;

/// Enough for any number that an `f32` can tell from its neighbours, and too few to overflow one.
const MOST_DIGITS: usize = 12;

#[derive(Clone, Debug, Default)]
pub(crate) struct TypedAmount {
    /// A plane has a number for each of its axes.
    fields: [String; 2],
    current: usize,
}

impl TypedAmount {
    pub fn is_active(&self) -> bool {
        self.current > 0 || !self.fields[0].is_empty()
    }

    /// False if the character is no part of a number.
    pub fn push(&mut self, character: char, field_count: usize) -> bool {
        let field = &mut self.fields[self.current];
        match character {
            '0'..='9' if field.len() < MOST_DIGITS => field.push(character),
            '.' | ',' if !field.contains('.') => field.push('.'),
            '0'..='9' | '.' | ',' => {}
            '-' if field.starts_with('-') => _ = field.remove(0),
            '-' => field.insert(0, '-'),
            '\t' => self.current = (self.current + 1) % field_count,
            _ => return false,
        }
        true
    }

    pub fn backspace(&mut self) {
        if self.fields[self.current].pop().is_none() {
            self.current = 0;
        }
        if !self.is_active() {
            self.fields[1].clear();
        }
    }

    /// The numbers, with `blank` for one that has no digit yet.
    pub fn values(&self, blank: f64) -> Option<DVec2> {
        self.is_active().then(|| self.fields.each_ref().map(|field| field.parse().unwrap_or(blank)).into())
    }

    /// A field as typed, with a caret if it is the one being typed in.
    pub fn text(&self, index: usize) -> String {
        match self.fields[index].as_str() {
            field if index == self.current => format!("{field}|"),
            "" => "0".into(),
            field => field.into(),
        }
    }
}
