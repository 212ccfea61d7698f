//! Matching what the user types against names, for the palette, the asset panel and the key list.

/// How well `text` matches `query`, lower being better, or `None` if it doesn't. Each word of the query must be found,
/// in any order and letter case: at the start of a word, anywhere, or else as the initials of words.
pub(super) fn rank(query: &str, text: &str) -> Option<usize> {
    let text = text.to_lowercase();
    let words = || text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    let initials: String = words().filter_map(|word| word.chars().next()).collect();
    let rank_term = |term: &str| match words().position(|word| word.starts_with(term)) {
        Some(position) => Some(position),
        None if text.contains(term) => Some(20),
        None => initials.starts_with(term).then_some(30),
    };
    query.to_lowercase().split_whitespace().map(rank_term).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_match_in_any_order_and_earlier_ones_rank_first() {
        assert!(rank("door wall", "kit/wall_doorway").is_some());
        assert_eq!(rank("door floor", "kit/wall_doorway"), None);
        assert!(rank("sel", "Select All") < rank("sel", "Frame Selection"));
        assert!(rank("sel", "Frame Selection") < rank("sel", "Cancel or Deselect"));
        assert!(rank("dtf", "Drop to Floor").is_some());
        assert!(rank("СТЕН", "стена").is_some());
        assert_eq!(rank("  ", "anything"), Some(0));
    }
}
