//! Document order without recursion, and without looking at more of the scene than need be.

use foldhash::{HashMap, HashMapExt};

use crate::{EntityId, SceneRead};

/// Marking and walking the whole scene costs about as much as hashing and sorting a sixteenth of it.
const WALK_ABOVE_ONE_IN: usize = 16;

/// What to do with an entity whose ancestor is also listed.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Nested {
    Keep,
    Drop,
}

/// The entity after `at` in document order, staying below `top`.
#[inline(always)]
pub(crate) fn next_within<S: SceneRead + ?Sized>(scene: &S, at: EntityId, top: Option<EntityId>) -> Option<EntityId> {
    match scene.first_child(Some(at)) {
        None => next_outside(scene, at, top),
        child => child,
    }
}

/// The first entity after the subtree of `at`, staying below `top`.
#[inline(always)]
fn next_outside<S: SceneRead + ?Sized>(scene: &S, mut at: EntityId, top: Option<EntityId>) -> Option<EntityId> {
    while Some(at) != top {
        if let Some(next) = scene.next_sibling(at) {
            return Some(next);
        }
        at = scene.parent(at)?;
    }
    None
}

pub(crate) fn sort<S: SceneRead + ?Sized>(scene: &S, ids: &mut Vec<EntityId>, nested: Nested) {
    if ids.len() < 2 {
        return;
    }
    if ids.len() * WALK_ABOVE_ONE_IN > scene.slot_count() as usize {
        sort_by_walking(scene, ids, nested);
    } else {
        sort_by_ancestry(scene, ids, nested);
    }
}

fn sort_by_walking<S: SceneRead + ?Sized>(scene: &S, ids: &mut Vec<EntityId>, nested: Nested) {
    let mut listed = vec![false; scene.slot_count() as usize];
    ids.iter().for_each(|id| listed[id.index()] = true);
    // Every entity is written, and only the listed ones are kept: a branch here would be a coin toss.
    let (mut next, mut kept) = (scene.first_child(None), 0);
    while let (Some(id), Some(place)) = (next, ids.get_mut(kept)) {
        *place = id;
        kept += usize::from(listed[id.index()]);
        let skip_subtree = nested == Nested::Drop && listed[id.index()];
        next = if skip_subtree { next_outside(scene, id, None) } else { next_within(scene, id, None) };
    }
    ids.truncate(kept);
}

/// Builds the forest that spans `ids` and their ancestors, and walks that.
fn sort_by_ancestry<S: SceneRead + ?Sized>(scene: &S, ids: &mut Vec<EntityId>, nested: Nested) {
    let mut listed: HashMap<EntityId, bool> = ids.drain(..).map(|id| (id, true)).collect();
    let mut children: HashMap<Option<EntityId>, Vec<EntityId>> = HashMap::new();
    let mut unlinked: Vec<EntityId> = listed.keys().copied().collect();
    while let Some(id) = unlinked.pop() {
        let parent = scene.parent(id);
        children.entry(parent).or_default().push(id);
        if let Some(parent) = parent {
            listed.entry(parent).or_insert_with(|| {
                unlinked.push(parent);
                false
            });
        }
    }

    let mut stack = vec![None];
    while let Some(node) = stack.pop() {
        if let Some(id) = node.filter(|id| listed[id]) {
            ids.push(id);
            if nested == Nested::Drop {
                continue;
            }
        }
        if let Some(mut below) = children.remove(&node) {
            below.sort_unstable_by_key(|&child| scene.sibling_key(child));
            stack.extend(below.into_iter().rev().map(Some));
        }
    }
}
