//! What one side cut or joined, and whether the other side's edits stand in its way.

use super::part::{Part, differ};
use super::{joins, opposite, splits};
use crate::three_way::versions::{Node, TOP, Versions};
use crate::{BASE, OURS, THEIRS};

/// Brushes whose shapes one side made together, so that each is only right beside the others.
pub(super) struct Cut {
    pub cutter: usize,
    pub deed: Deed,
    /// First the brush that was cut, or that took in the rest.
    pub parts: Vec<Part>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Deed {
    /// The pieces hang from the brush's entity, and so follow it when it is moved.
    CutIntoGroup,
    CutApart,
    Joined,
    MayHaveJoined,
}

impl Cut {
    /// Those of both sides.
    pub fn find(versions: &Versions<'_>) -> Vec<Self> {
        let is_changed = |part: &Part| {
            [OURS, THEIRS].into_iter().any(|side| {
                let sides = [BASE, side];
                differ(sides, |side| part.is_in(versions, side))
                    || part.place_differs(versions, sides)
                    || part.brush_differs(versions, sides)
            })
        };
        let can_be_cut = |node: Node| {
            Part::entity(node).brush(versions, BASE).is_some()
                || versions.link(BASE, node).is_some()
                || versions.row(BASE, node).is_some_and(|row| row.flags.group)
        };
        let mut changed = Vec::new();
        for &node in versions.nodes[BASE].iter().filter(|&&node| can_be_cut(node)) {
            let parts = Part::all_of(versions, node);
            // An instance changes with its members.
            if parts.iter().any(is_changed) {
                changed.extend(parts.into_iter().filter(|part| part.key.is_root() || is_changed(part)));
            }
        }
        if changed.is_empty() {
            return Vec::new();
        }

        let mut cuts =
            Vec::from_iter([OURS, THEIRS].into_iter().flat_map(|side| splits::find(versions, side, &changed)));
        let joins = [OURS, THEIRS].map(|side| joins::find(versions, side, &changed, &cuts));
        cuts.extend(joins.into_iter().flatten());
        cuts.retain(|cut| !cut.is_within_a_deletion(versions));
        cuts
    }

    /// Whether the other side deleted it along with its parent. That is one conflict already.
    fn is_within_a_deletion(&self, versions: &Versions<'_>) -> bool {
        let (other, first) = (opposite(self.cutter), self.parts[0].node);
        let is_lost = |node: Node| node != TOP && versions.has(BASE, node) && !versions.has(other, node);
        let parent = versions.parent(self.cutter, first);
        parent.is_some_and(is_lost) && self.parts.iter().all(|part| !versions.has(other, part.node))
    }

    /// Whether the other side has cut the same brush, alike or not.
    fn is_by_both(&self, versions: &Versions<'_>) -> bool {
        self.parts.iter().any(|part| !versions.has(BASE, part.node) && versions.is_shared(part.node))
    }

    /// Why it is in conflict, if it is.
    pub fn cause(&self, versions: &Versions<'_>) -> Option<String> {
        let (part, objection) = self.parts.iter().find_map(|part| Some((part, self.objection(versions, part)?)))?;
        let name = self.parts[0].name(versions);
        let deed = match self.deed {
            Deed::Joined => format!("joined \"{name}\" with other brushes"),
            Deed::MayHaveJoined => format!("reshaped \"{name}\" and deleted a part of its instance, as a join does"),
            _ if self.is_by_both(versions) => {
                return Some(format!("both sides cut \"{name}\" into pieces"));
            }
            _ => format!("cut \"{name}\" into pieces"),
        };
        let what = if *part == self.parts[0] { "it".to_owned() } else { format!("\"{}\"", part.name(versions)) };
        let [cutter, other] = if self.cutter == OURS { ["ours", "theirs"] } else { ["theirs", "ours"] };
        Some(format!("{cutter} {deed}, but {other} {objection} {what}"))
    }

    /// What the other side did to one part that can't be carried over to the rest.
    fn objection(&self, versions: &Versions<'_>, part: &Part) -> Option<&'static str> {
        let other = opposite(self.cutter);
        if !part.is_in(versions, other) {
            let went_in_both_cuts = !part.is_in(versions, self.cutter) && self.is_by_both(versions);
            return (part.is_in(versions, BASE) && !went_in_both_cuts).then_some("deleted");
        }
        // What both sides did alike is in nobody's way.
        let pairs = [[BASE, other], [self.cutter, other]];
        let is_join = matches!(self.deed, Deed::Joined | Deed::MayHaveJoined);
        if pairs.iter().all(|&sides| part.planes_differ(versions, sides)) {
            Some("reshaped")
        } else if self.deed != Deed::CutIntoGroup && pairs.iter().all(|&sides| part.place_differs(versions, sides)) {
            Some("moved")
        } else if !is_join && pairs.iter().all(|&sides| part.brush_differs(versions, sides)) {
            Some("changed")
        } else {
            // As a conflict of its own, it could be brought back inside what has taken its place.
            (!part.is_in(versions, self.cutter) && part.is_touched(versions, other)).then_some("changed")
        }
    }
}
