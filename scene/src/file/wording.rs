//! Puts in our own words those of `ron`'s errors that would mislead someone who has typed a value by hand.

const DECIMALS: &str = "a number's decimals follow a point, as in `1.5`";

/// The cause of an error that `ron` found in `text`, where `rest` starts.
#[cold]
pub(super) fn cause_of(error: &ron::Error, text: &str, rest: &str) -> String {
    let before = text[..text.len() - rest.len()].trim_end();
    let is_digit = |character: char| character.is_ascii_digit();
    let follows_a_number = before.strip_suffix(',').is_some_and(|before| before.ends_with(is_digit));
    let may_be_decimals = follows_a_number && rest.trim_start().starts_with(is_digit);
    match error {
        // It advises `r#5`, which is never what was meant.
        ron::Error::SuggestRawIdentifier(word) if may_be_decimals => {
            format!("expected a field name, found `{word}`; {DECIMALS}")
        }
        ron::Error::SuggestRawIdentifier(word) => format!("expected a name, found `{word}`"),
        ron::Error::ExpectedStructLikeEnd if may_be_decimals => format!("there are too many numbers; {DECIMALS}"),
        _ => error.to_string(),
    }
}
