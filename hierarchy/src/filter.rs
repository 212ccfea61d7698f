//! Matching names against what was typed in a search field.

/// Matches names that contain some text, in any letter case.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NameFilter {
    folded: String,
}

impl NameFilter {
    /// A filter for `text`, less the spaces round it.
    pub fn new(text: &str) -> Self {
        Self { folded: fold(text.trim()) }
    }

    /// Whether every name matches.
    pub fn is_empty(&self) -> bool {
        self.folded.is_empty()
    }

    /// Whether `name` contains the text.
    pub fn matches(&self, name: &str) -> bool {
        let wanted = self.folded.as_bytes();
        // Nearly all names are ASCII, and a million of them should not each be copied.
        if name.is_ascii() && !wanted.is_empty() {
            name.as_bytes().windows(wanted.len()).any(|part| part.eq_ignore_ascii_case(wanted))
        } else {
            fold(name).contains(&self.folded)
        }
    }
}

/// Going through capitals makes ß match "ss", and a final sigma any other.
fn fold(text: &str) -> String {
    text.chars().flat_map(char::to_uppercase).flat_map(char::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn letter_case_is_ignored_in_any_script() {
        for (text, name) in [(" ROCK ", "big_rock1"), ("дверь", "Дверь 2"), ("strasse", "Straße"), ("ΟΔΟΣ", "οδος")]
        {
            assert!(NameFilter::new(text).matches(name), "{text}");
        }
        assert!(!NameFilter::new("rocks").matches("rock"));
        assert!(NameFilter::new("").matches("rock"));
    }
}
