//! Keeps a cut brush and its pieces together.
//!
//! A cut or a join changes several entities, whose shapes only fit as a set. Merged one by one with the other side's
//! edits, they would give geometry that nobody made. So their shapes and places are [tied](super::ties) into one
//! conflict. Their names and their other components merge as usual.

mod cut;
mod joins;
mod part;
mod splits;

use std::collections::BTreeSet;

use foldhash::HashMap;

use self::cut::Cut;
use self::part::Part;
use super::ties::Tie;
use super::versions::{Node, TOP, Versions};
use crate::{BASE, OURS, THEIRS};

pub(super) fn find_ties(versions: &Versions<'_>) -> Vec<Tie> {
    let cuts = Cut::find(versions);
    let mut cuts_of = HashMap::<&Part, Vec<usize>>::default();
    for (index, cut) in cuts.iter().enumerate() {
        cut.parts.iter().for_each(|part| cuts_of.entry(part).or_default().push(index));
    }

    let (mut ties, mut is_tied) = (Vec::new(), vec![false; cuts.len()]);
    for (index, cut) in cuts.iter().enumerate() {
        let Some(cause) = cut.cause(versions).filter(|_| !is_tied[index]) else { continue };
        // Any other cut that shares a part with it, of either side, has to be settled with it.
        let (mut parts, mut pending) = (BTreeSet::new(), vec![cut.parts[0].clone()]);
        while let Some(part) = pending.pop() {
            if !parts.insert(part.clone()) {
                continue;
            }
            for &index in cuts_of.get(&part).into_iter().flatten() {
                if !std::mem::replace(&mut is_tied[index], true) {
                    pending.extend_from_slice(&cuts[index].parts);
                }
            }
            if part.key.is_root() {
                pending.extend(relatives(versions, part.node).into_iter().map(Part::entity));
            }
        }
        ties.push(tie_of(versions, cut.parts[0].node, cause, &parts));
    }
    ties
}

fn tie_of(versions: &Versions<'_>, subject: Node, cause: String, parts: &BTreeSet<Part>) -> Tie {
    // Pieces that both sides made only share a UUID, so they have nothing to merge.
    let is_lasting = |part: &&Part| versions.has(BASE, part.node) && versions.is_shared(part.node);
    let (lasting, others): (Vec<&Part>, Vec<_>) = parts.iter().partition(is_lasting);
    let mut tie = Tie::new(subject, cause, others.iter().map(|part| part.node).collect());
    for part in lasting {
        if part.key.is_root() && part.place_differs(versions, [OURS, THEIRS]) {
            tie.placements.push(part.node);
        }
        tie.fields.extend(part.disputed_paths(versions).into_iter().map(|path| (part.node, path)));
    }
    tie
}

/// The entities that must come from the same side as this one, for the result to be a forest.
fn relatives(versions: &Versions<'_>, node: Node) -> Vec<Node> {
    let mut found = Vec::new();
    for side in [OURS, THEIRS] {
        if !versions.is_shared(node) {
            found.extend(&versions.children[side][node]);
        }
        // A parent that is only new stays whichever side is taken. One that the other side deleted does not.
        let parent = versions.parent(side, node);
        let above = std::iter::successors(parent, |&node| versions.parent(side, node));
        if above.take_while(|&node| node != TOP && !versions.is_shared(node)).any(|node| versions.has(BASE, node)) {
            found.extend(parent);
        }
    }
    found
}

fn opposite(side: usize) -> usize {
    if side == OURS { THEIRS } else { OURS }
}
