//! Finds the brushes that a side joined. A file only shows that one changed its shape and that others went.

use std::collections::BTreeMap;

use foldhash::HashSet;
use glam::DAffine3;
use maquette_scene::Component;
use maquette_scene::brush::BrushSolid;
use maquette_scene::components::Brush;

use super::cut::{Cut, Deed};
use super::opposite;
use super::part::Part;
use crate::BASE;
use crate::three_way::regrouping::Frames;
use crate::three_way::versions::{Node, Versions};

/// The joins that `cutter` made among `changed`, and among its pieces. `splits` are those of both sides.
pub(super) fn find(versions: &Versions<'_>, cutter: usize, changed: &[Part], splits: &[Cut]) -> Vec<Cut> {
    let is_solid = |part: &Part, side: usize| {
        let is_removed = |(_, text): &(&String, &String)| *text == "None";
        let may_be_brush = part.brush(versions, side).is_some() || !part.key.is_root();
        may_be_brush
            && part.is_in(versions, side)
            && !part.overrides(versions, side, |path| path == Brush::NAME).iter().any(is_removed)
    };
    let in_pieces = HashSet::from_iter(splits.iter().map(|cut| (cut.cutter, &cut.parts[0])));
    let is_left = |part: &Part, side: usize| is_solid(part, side) || in_pieces.contains(&(side, part));
    let is_gone = |part: &&Part| is_solid(part, BASE) && !is_left(part, cutter) && is_left(part, opposite(cutter));
    let gone = Vec::from_iter(changed.iter().filter(is_gone));

    let pieces = splits.iter().filter(|cut| cut.cutter == cutter).flat_map(|cut| &cut.parts[1..]);
    let is_reshaped = |part: &&Part| is_solid(part, cutter) && part.planes_differ(versions, [BASE, cutter]);
    let reshaped = Vec::from_iter(changed.iter().chain(pieces).filter(is_reshaped));
    if gone.is_empty() || reshaped.is_empty() {
        return Vec::new();
    }
    let mut joins = by_shape(versions, cutter, &reshaped, &gone);
    joins.extend(by_instance(versions, cutter, &reshaped, &gone));
    joins
}

/// A stored brush has taken in those whose middles it has grown over.
fn by_shape(versions: &Versions<'_>, cutter: usize, reshaped: &[&Part], gone: &[&Part]) -> Vec<Cut> {
    let frames = Frames::new(versions);
    let in_world = |part: &Part, shaped_by: usize, placed_by: usize| -> Option<BrushSolid> {
        let brush = part.brush(versions, shaped_by)?;
        let world_from_solid = frames.0[placed_by][part.node] * DAffine3::from_translation(-brush.origin());
        brush.solid().transformed(world_from_solid, false).ok()
    };
    let mut middles =
        Vec::from_iter(gone.iter().filter_map(|&part| Some((in_world(part, BASE, BASE)?.center(), part))));
    middles.sort_by(|(a, _), (b, _)| a.x.total_cmp(&b.x));

    let mut joins = Vec::new();
    for &host in reshaped {
        let mut parts = vec![host.clone()];
        // It may have been moved before the join, or after.
        for placed_by in [BASE, cutter] {
            let (before, Some(after)) = (in_world(host, BASE, placed_by), in_world(host, cutter, placed_by)) else {
                continue;
            };
            let [min, max] = after.bounds();
            let first = middles.partition_point(|(middle, _)| middle.x < min.x);
            for &(middle, part) in middles[first..].iter().take_while(|(middle, _)| middle.x <= max.x) {
                if after.contains(middle) && !before.as_ref().is_some_and(|before| before.contains(middle)) {
                    parts.push(part.clone());
                }
            }
        }
        if parts.len() > 1 {
            joins.push(Cut { cutter, deed: Deed::Joined, parts });
        }
    }
    joins
}

/// A member's shape is in its prefab, which is not at hand. So whatever went from an instance may be in any brush of it
/// that was reshaped.
fn by_instance(versions: &Versions<'_>, cutter: usize, reshaped: &[&Part], gone: &[&Part]) -> Vec<Cut> {
    let mut instances = BTreeMap::<Node, [Vec<Part>; 2]>::new();
    for (list, (parts, side)) in [(reshaped, cutter), (gone, BASE)].into_iter().enumerate() {
        for &part in parts {
            let owner = if part.key.is_root() { versions.parent(side, part.node) } else { Some(part.node) };
            instances.entry(owner.expect("that side has it")).or_default()[list].push(part.clone());
        }
    }
    let has_both = |lists: &[Vec<Part>; 2]| lists.iter().all(|list| !list.is_empty());
    let candidates = instances.into_values().filter(has_both).map(|lists| lists.concat());
    let of_members = candidates.filter(|parts| parts.iter().any(|part| !part.key.is_root()));
    of_members.map(|parts| Cut { cutter, deed: Deed::MayHaveJoined, parts }).collect()
}
