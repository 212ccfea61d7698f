//! Finds the brushes that a side cut into pieces. A piece's UUID follows from its brush's, and from its number.

use foldhash::HashMap;
use maquette_scene::Uuid;
use maquette_scene::components::Brush;

use super::cut::{Cut, Deed};
use super::part::{Part, differ};
use crate::BASE;
use crate::three_way::versions::{Node, Versions};

/// The search for a brush's pieces ends after so many numbers in a row that none has.
const PATIENCE: u32 = 24;

/// The cuts that `cutter` made in any of `changed`.
pub(super) fn find(versions: &Versions<'_>, cutter: usize, changed: &[Part]) -> Vec<Cut> {
    // A piece may have the UUID of one that was deleted just before. Only a new brush gets a new origin.
    let is_new = |node: Node| {
        let origin = |side| Part::entity(node).brush(versions, side).map(Brush::origin);
        !versions.has(BASE, node) || origin(cutter).is_some() && differ([BASE, cutter], origin)
    };
    let with_uuids = versions.nodes[cutter].iter().map(|&node| (versions.uuid(node), node));
    let new = HashMap::from_iter(with_uuids.filter(|&(uuid, node)| uuid.get_version_num() == 5 && is_new(node)));
    if new.is_empty() {
        return Vec::new();
    }

    let cut_of = |whole: &Part| {
        let pieces = pieces_of(whole.uuid(versions), &new);
        let mut parts = vec![whole.clone()];
        parts.extend(pieces.iter().copied().map(Part::entity));
        let hangs_within = |&piece: &Node| Part::above(versions, cutter, piece).is_some_and(|it| parts.contains(&it));
        let deed = if pieces.iter().all(hangs_within) { Deed::CutIntoGroup } else { Deed::CutApart };
        // An instance that is clipped in two has a copy for its piece, and is itself cut in its members.
        if pieces.iter().any(|&piece| versions.link(cutter, piece).is_some()) {
            parts.extend(Part::all_of(versions, whole.node));
        }
        (!pieces.is_empty()).then_some(Cut { cutter, deed, parts })
    };
    changed.iter().filter_map(cut_of).collect()
}

/// Those of `new` that were cut from a brush, or from its pieces.
fn pieces_of(whole: Uuid, new: &HashMap<Uuid, Node>) -> Vec<Node> {
    let mut pieces = Vec::new();
    let mut pending = vec![(whole, PATIENCE)];
    while let Some((whole, patience)) = pending.pop() {
        let (mut number, mut misses) = (0u32, 0);
        while misses < patience {
            number += 1;
            // As `maquette_history` names them.
            let uuid = Uuid::new_v5(&whole, &number.to_le_bytes());
            let piece = new.get(&uuid);
            pieces.extend(piece);
            misses = if piece.is_some() { 0 } else { misses + 1 };
            // One that is gone may have been cut before it went, so it gets a short search too.
            pending.push((uuid, if piece.is_some() { PATIENCE } else { patience / 8 }));
        }
    }
    pieces
}
