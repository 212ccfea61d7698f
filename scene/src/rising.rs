//! Tells which siblings kept their order between two versions of a list: the most that did, so that the fewest moved.

/// Which values make up a longest rising subsequence, by patience sorting.
pub fn longest_rising<T: Ord>(values: &[T]) -> Vec<bool> {
    let (mut tops, mut before) = (Vec::<usize>::new(), Vec::with_capacity(values.len()));
    for (index, value) in values.iter().enumerate() {
        let extends = tops.last().is_none_or(|&top| values[top] < *value);
        let pile = if extends { tops.len() } else { tops.partition_point(|&top| values[top] < *value) };
        before.push(pile.checked_sub(1).map(|pile| tops[pile]));
        if extends { tops.push(index) } else { tops[pile] = index }
    }
    let mut chosen = vec![false; values.len()];
    std::iter::successors(tops.last().copied(), |&index| before[index]).for_each(|index| chosen[index] = true);
    chosen
}
