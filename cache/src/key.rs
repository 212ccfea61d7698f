//! What an entry is found by.

use xxhash_rust::xxh3::Xxh3;

/// A hash of everything that decides an entry's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key(pub(crate) u128);

impl Key {
    /// The key for these inputs. Let one of them stand for the code that does the work, so that a change to that code
    /// does not find the old results.
    pub fn of(inputs: &[&[u8]]) -> Self {
        let mut hasher = Xxh3::new();
        for input in inputs {
            // Without its length, bytes could pass from one input to the next unnoticed.
            hasher.update(&(input.len() as u64).to_le_bytes());
            hasher.update(input);
        }
        Self(hasher.digest128())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn where_one_input_ends_and_the_next_begins_counts() {
        assert_eq!(Key::of(&[b"ab", b"c"]), Key::of(&[b"ab", b"c"]));
        assert_ne!(Key::of(&[b"ab", b"c"]), Key::of(&[b"a", b"bc"]));
    }
}
