//! Merges three orders of one list of siblings.
//!
//! The siblings that neither side moved are a skeleton, in the same order in all three. Every other sibling lies in
//! one of its gaps, and which gap is merged like any value. Inside a gap, each pair's order is merged like any value.
//! What only one side has there goes next to the same neighbour, ours first. It takes O(n log n).

use std::cmp::{Ordering, Reverse};

use foldhash::{HashMap, HashSet};
pub(crate) use maquette_scene::longest_rising;

use crate::{BASE, OURS, THEIRS, agreed};

/// The merged order of all that `ours` or `theirs` lists, and whether they disagree. Where they do, `winner` has its way.
pub(crate) fn merge(lists: [&[usize]; 3], winner: usize) -> (Vec<usize>, bool) {
    if lists[OURS] == lists[THEIRS] {
        return (lists[OURS].to_vec(), false);
    }
    let ranks = lists.map(|list| list.iter().copied().zip(0..).collect::<HashMap<usize, usize>>());
    let (skeleton, swapped) = skeleton(lists[BASE], &ranks);
    let gaps = lists.map(|list| gaps(list, &skeleton));

    let mut is_disputed = false;
    let mut runs = vec![[const { Vec::new() }; 3]; skeleton.len() + 1];
    for side in [OURS, THEIRS] {
        for &item in lists[side] {
            let found = gaps.each_ref().map(|gaps| gaps.get(&item).copied());
            let Some(gap) = found[side] else { continue };
            // A swap stays inside a gap, but the other side undoes it by moving one of the two the opposite way.
            let is_undone =
                |(side, other): (usize, usize)| swapped.contains(&(side, item, found[BASE].cmp(&found[other])));
            let base = found[BASE].filter(|_| ![(OURS, THEIRS), (THEIRS, OURS)].into_iter().any(is_undone));
            let chosen = found[OURS].zip(found[THEIRS]).map(|(ours, theirs)| agreed(base, ours, theirs));
            is_disputed |= chosen == Some(None);
            if chosen.is_none_or(|chosen| chosen.or(found[winner]) == Some(gap)) {
                runs[gap][side].push(item);
            }
        }
    }

    let mut order = Vec::with_capacity(lists[OURS].len());
    for (gap, runs) in runs.iter().enumerate() {
        let is_shared = |item: &usize| [OURS, THEIRS].iter().all(|&side| gaps[side].get(item) == Some(&gap));
        let shared = runs.each_ref().map(|run| run.iter().copied().filter(is_shared).collect::<Vec<_>>());
        let voted =
            if shared[OURS] == shared[THEIRS] { Some(shared[OURS].clone()) } else { vote(&shared[OURS], &ranks) };
        is_disputed |= voted.is_none();

        let mut leading = HashMap::<Option<usize>, Vec<usize>>::default();
        for stretch in runs.iter().flat_map(|run| run.split_inclusive(is_shared)) {
            leading
                .entry(stretch.last().copied().filter(is_shared))
                .or_default()
                .extend(stretch.iter().filter(|item| !is_shared(item)));
        }
        for &item in voted.as_ref().unwrap_or(&shared[winner]) {
            order.extend(leading.remove(&Some(item)).into_iter().flatten().chain([item]));
        }
        order.extend(leading.remove(&None).into_iter().flatten().chain(skeleton.get(gap).copied()));
    }
    (order, is_disputed)
}

/// What all three list and neither side can be said to have moved. Of two neighbours that a side swapped, either may
/// be the one that moved, so both are left out, and noted with the side and the way that they went.
fn skeleton(base: &[usize], ranks: &[HashMap<usize, usize>; 3]) -> (Vec<usize>, HashSet<(usize, usize, Ordering)>) {
    let common: Vec<usize> = base.iter().copied().filter(|item| ranks.iter().all(|of| of.contains_key(item))).collect();
    let (mut stays, mut swapped) = (vec![true; common.len()], HashSet::default());
    for side in [OURS, THEIRS] {
        let forwards: Vec<usize> = common.iter().map(|item| ranks[side][item]).collect();
        let backwards: Vec<_> = forwards.iter().rev().map(Reverse).collect();
        // One longest run takes the latest choices and the other the earliest, so all runs share what these two do.
        let (late, mut early) = (longest_rising(&forwards), longest_rising(&backwards));
        early.reverse();
        for (index, stays) in stays.iter_mut().enumerate() {
            *stays &= late[index] && early[index];
            if late[index] != early[index] {
                swapped.insert((side, common[index], if late[index] { Ordering::Less } else { Ordering::Greater }));
            }
        }
    }
    (common.into_iter().zip(stays).filter_map(|(item, stays)| stays.then_some(item)).collect(), swapped)
}

/// For each item outside the skeleton, how much of the skeleton comes before it.
fn gaps(list: &[usize], skeleton: &[usize]) -> HashMap<usize, usize> {
    let (mut gaps, mut passed) = (HashMap::default(), 0);
    for &item in list {
        if skeleton.get(passed) == Some(&item) {
            passed += 1;
        } else {
            gaps.insert(item, passed);
        }
    }
    gaps
}

/// The order in which each pair is swapped if either side swapped it, if there is such an order.
fn vote(items: &[usize], ranks: &[HashMap<usize, usize>; 3]) -> Option<Vec<usize>> {
    const MERGED: usize = 3;
    let ranked = |item| Some(([*ranks[BASE].get(item)?, ranks[OURS][item], ranks[THEIRS][item], 0], *item));
    let mut items: Vec<([usize; 4], usize)> = items.iter().map(ranked).collect::<Option<_>>()?;
    sort(&mut items, |(a, _), (b, _)| {
        let [base, ours, theirs] = [BASE, OURS, THEIRS].map(|side| a[side] < b[side]);
        if ours == base { theirs } else { ours }
    });
    items.iter_mut().enumerate().for_each(|(rank, (ranks, _))| ranks[MERGED] = rank);

    // The pairs' orders may form a cycle, which sorting does not notice. Counting the pairs on which two orders
    // differ does: a pair in its merged order adds the same to both sums, and any other adds more to the first.
    let apart = |first: usize, second: usize| {
        let mut items = items.clone();
        items.sort_unstable_by_key(|(ranks, _)| ranks[first]);
        sort(&mut items, |(a, _), (b, _)| a[second] < b[second])
    };
    let first = 2 * (apart(MERGED, OURS) + apart(MERGED, THEIRS)) + apart(BASE, OURS) + apart(BASE, THEIRS);
    let second = 2 * apart(MERGED, BASE) + apart(OURS, THEIRS);
    (first == second).then(|| items.iter().map(|&(_, item)| item).collect())
}

/// A merge sort that counts the pairs that it swaps, and that, unlike the standard one, takes an order with cycles.
fn sort<T: Copy>(items: &mut Vec<T>, is_before: impl Fn(&T, &T) -> bool) -> u64 {
    let (mut width, mut swapped) = (1, 0);
    while width < items.len() {
        let mut sorted = Vec::with_capacity(items.len());
        for pair in items.chunks(2 * width) {
            let (mut left, mut right) = pair.split_at(width.min(pair.len()));
            while let (Some(first), Some(second)) = (left.first(), right.first()) {
                if is_before(second, first) {
                    swapped += left.len() as u64;
                    sorted.extend(right.split_off_first());
                } else {
                    sorted.extend(left.split_off_first());
                }
            }
            sorted.extend(left.iter().chain(right));
        }
        (*items, width) = (sorted, 2 * width);
    }
    swapped
}

#[cfg(test)]
mod tests {
    use super::*;

    fn merged(texts: [&str; 3], winner: usize) -> (String, bool) {
        let lists = texts.map(|text| text.bytes().map(usize::from).collect::<Vec<_>>());
        let (order, is_disputed) = merge(lists.each_ref().map(Vec::as_slice), winner);
        (order.into_iter().map(|item| char::from(item as u8)).collect(), is_disputed)
    }

    #[test]
    fn independent_moves_and_additions_all_show() {
        for (sides, expected) in [
            (["abc", "abcx", "abcy"], "abcxy"),
            (["abc", "xabc", "cayb"], "xcayb"),
            (["abcd", "bacd", "abdc"], "badc"),
            (["abcde", "bcdae", "aebcd"], "ebcda"),
            (["abc", "bac", "bca"], "bca"),
            (["abc", "bac", "bacx"], "bacx"),
            (["a", "ax", "ayx"], "ayx"),
            (["abcdefgh", "dcbaefgh", "abcdhgfe"], "dcbahgfe"),
        ] {
            assert_eq!(merged(sides, OURS), (expected.to_owned(), false), "{sides:?}");
        }
    }

    #[test]
    fn one_sibling_moved_to_two_places_is_disputed_and_the_rest_still_merges() {
        for (sides, ours, theirs) in [
            (["abcde", "cabde", "abdecx"], "cabdex", "abdecx"),
            (["abc", "bac", "acb"], "bac", "acb"),
            (["abcd", "bacd", "acdb"], "bacd", "acdb"),
        ] {
            assert_eq!(
                [merged(sides, OURS), merged(sides, THEIRS)],
                [ours, theirs].map(|order| (order.to_owned(), true))
            );
        }
    }

    #[test]
    fn a_vote_equals_asking_every_pair() {
        let (mut random, mut orderly) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..2000 {
            let items: Vec<usize> = (0..random.usize(2..7)).collect();
            let ranks = [(); 3].map(|()| {
                let mut list = items.clone();
                (0..random.u8(..3)).for_each(|_| list.swap(random.usize(..items.len()), random.usize(..items.len())));
                list.into_iter().zip(0..).collect::<HashMap<usize, usize>>()
            });
            let is_before = |a: &usize, b: &usize| {
                let [base, ours, theirs] = ranks.each_ref().map(|rank| rank[a] < rank[b]);
                agreed(Some(base), ours, theirs).unwrap()
            };
            let place = |item: &usize| items.iter().filter(|other| is_before(other, item)).count();
            let expected: Option<Vec<usize>> =
                (0..items.len()).map(|rank| items.iter().copied().find(|item| place(item) == rank)).collect();
            orderly += usize::from(expected.is_some());
            assert_eq!(vote(&items, &ranks), expected);
        }
        assert!((100..1990).contains(&orderly), "{orderly}");
    }
}
