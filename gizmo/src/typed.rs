//! Numbers that are typed during a drag, and take over from the pointer.

use crate::feedback::brief;

/// Enough for any number that an `f32` can tell from its neighbours, and too few to overflow one.
const MOST_DIGITS: usize = 12;

/// One or more numbers as they are being typed, such as a width, a depth and a height.
///
/// Tab goes on to the next number, a minus flips the sign, and Backspace erases.
///
/// ```
/// let mut typed = maquette_gizmo::TypedNumbers::new(2);
/// for key in ["Tab", "2", ".", "5"] {
///     typed.type_key(key);
/// }
/// assert_eq!((typed.get(0), typed.get(1)), (None, Some(2.5)));
/// assert_eq!(typed.readout(&[("Width", 4.0), ("Depth", 1.0)], " m"), "Width 4 m   Depth 2.5| m");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TypedNumbers {
    fields: Vec<String>,
    current: usize,
}

impl Default for TypedNumbers {
    fn default() -> Self {
        Self::new(1)
    }
}

impl TypedNumbers {
    /// Room for `count` numbers, and for one at least.
    pub fn new(count: usize) -> Self {
        Self { fields: vec![String::new(); count.max(1)], current: 0 }
    }

    /// Whether typing has begun, and has not been erased again.
    pub fn is_active(&self) -> bool {
        self.current > 0 || self.fields.iter().any(|field| !field.is_empty())
    }

    /// Takes a key, given as its character or as `Tab` or `Backspace`. False if it is no part of a number.
    pub fn type_key(&mut self, key: &str) -> bool {
        match key {
            "Backspace" => {
                self.backspace();
                true
            }
            "Tab" => self.type_character('\t'),
            _ => key.parse().is_ok_and(|character| self.type_character(character)),
        }
    }

    pub(crate) fn type_character(&mut self, character: char) -> bool {
        let field = &mut self.fields[self.current];
        match character {
            '0'..='9' if field.len() < MOST_DIGITS => field.push(character),
            '.' | ',' if !field.contains('.') => field.push('.'),
            // It is dropped, but must not go on to be a shortcut.
            '0'..='9' | '.' | ',' => {}
            '-' if field.starts_with('-') => _ = field.remove(0),
            '-' => field.insert(0, '-'),
            '\t' => self.current = (self.current + 1) % self.fields.len(),
            _ => return false,
        }
        true
    }

    pub(crate) fn backspace(&mut self) {
        if self.fields[self.current].pop().is_none() {
            self.current = self.current.saturating_sub(1);
        }
        // Erasing as far as the start hands all the numbers back to the pointer.
        if self.current == 0 && self.fields[0].is_empty() {
            self.clear();
        }
    }

    /// Forgets all that has been typed.
    pub fn clear(&mut self) {
        *self = Self::new(self.fields.len());
    }

    /// One of the numbers, once it has a digit. It is always finite.
    pub fn get(&self, index: usize) -> Option<f64> {
        self.fields.get(index)?.parse().ok()
    }

    /// One line that shows each number after its label and before `unit`. A number is shown as it was typed, or else as
    /// the value that is given for it.
    pub fn readout(&self, values: &[(&str, f64)], unit: &str) -> String {
        let mut parts = Vec::new();
        for (index, &(label, value)) in values.iter().enumerate() {
            let number = self.text(index).unwrap_or_else(|| brief(value, 3));
            parts.push(format!("{label} {number}{unit}").trim_start().to_owned());
        }
        parts.join("   ")
    }

    /// A number as typed, with a caret if it is the one being typed in.
    pub(crate) fn text(&self, index: usize) -> Option<String> {
        let field = self.fields.get(index).filter(|_| self.is_active())?;
        if index == self.current {
            return Some(format!("{field}|"));
        }
        (!field.is_empty()).then(|| field.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn typed(count: usize, keys: &str) -> TypedNumbers {
        let mut typed = TypedNumbers::new(count);
        for key in keys.split(' ') {
            assert!(typed.type_key(key), "{key}");
        }
        typed
    }

    fn numbers(typed: &TypedNumbers) -> [Option<f64>; 3] {
        [0, 1, 2].map(|index| typed.get(index))
    }

    #[test]
    fn tab_goes_round_the_numbers_and_leaves_those_that_it_passes() {
        assert_eq!(numbers(&typed(3, "4 Tab Tab 2 , 5 -")), [Some(4.0), None, Some(-2.5)]);
        assert_eq!(numbers(&typed(2, "Tab 7 Tab")), [None, Some(7.0), None]);
        assert_eq!(numbers(&typed(2, "1 Tab 7 Tab 2")), [Some(12.0), Some(7.0), None]);
        assert_eq!(numbers(&typed(1, "- .")), [None; 3]);
    }

    #[test]
    fn backspace_erases_through_the_numbers_to_the_start() {
        let mut three = typed(3, "1 Tab 2 Tab 3 Backspace Backspace");
        assert_eq!(three.readout(&[("A", 9.0), ("B", 9.0), ("", 0.12345)], " m"), "A 1 m   B 2| m   0.123 m");
        for _ in 0..3 {
            assert!(three.is_active());
            three.type_key("Backspace");
        }
        assert_eq!(three, TypedNumbers::new(3));
    }

    #[test]
    fn other_keys_are_left_for_shortcuts() {
        let mut typed = TypedNumbers::default();
        assert!(["E", "Enter", "F5", ""].iter().all(|key| !typed.type_key(key)));
        assert!(!typed.is_active());
    }
}
