//! Reads the numbers in an entity's keys, and remarks on each value that can't be used.

use super::parse::{MapEntity, Remarks};

pub struct NumberKeys<'a> {
    pub entity: &'a MapEntity<'a>,
    pub remarks: &'a mut Remarks,
}

impl NumberKeys<'_> {
    pub fn one(&mut self, key: &str) -> Option<f64> {
        self.expect(key, self.entity.number(key), "a number")
    }

    pub fn three(&mut self, key: &str) -> Option<[f64; 3]> {
        self.expect(key, self.entity.numbers(key), "three numbers")
    }

    /// Passes on what was made of a key. If that is nothing though the key has a value, it remarks on what was `wanted`.
    pub fn expect<T>(&mut self, key: &str, made: Option<T>, wanted: &str) -> Option<T> {
        // Editors write a blank for a key that was left at its default.
        let given = self.entity.get(key).filter(|value| !value.trim().is_empty());
        if let (None, Some(value)) = (&made, given) {
            let remark = format_args!("this entity's {key} is not {wanted}, so `{value:.40}` is not used");
            self.remarks.note(self.entity.line, remark);
        }
        made
    }
}
