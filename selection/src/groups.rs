//! What a click on part of a group selects.
//!
//! A click takes the outermost group round what was hit, and a double click goes one group further in. The groups
//! round the active entity count as entered, so having gone into a room, clicks choose among its chairs. A single click
//! never splits the innermost group: only a double click takes a leg.

use foldhash::HashSet;
use maquette_scene::{EntityId, SceneRead};

use crate::SelectionModel;
use crate::inherited::Inherited;

/// The groups round an entity, itself included, that a click could mean.
#[derive(Clone, Copy, Default)]
struct Enclosing {
    outermost_closed: Option<EntityId>,
    innermost: Option<EntityId>,
}

impl SelectionModel {
    /// What a click on `hit` should select.
    pub fn click_target(&self, scene: &impl SceneRead, hit: EntityId) -> EntityId {
        self.click_targets(scene, [hit]).first().copied().unwrap_or(hit)
    }

    /// What a marquee round `hits` should select, in their order and without repeated groups.
    pub fn click_targets(&self, scene: &impl SceneRead, hits: impl IntoIterator<Item = EntityId>) -> Vec<EntityId> {
        let mut enclosing = enclosing(scene, self.active(scene).and_then(|active| scene.parent(active)));
        let mut seen = HashSet::default();
        let mut targets = Vec::from_iter(hits);
        targets.retain_mut(|hit| {
            if !scene.is_alive(*hit) {
                return false;
            }
            let groups = enclosing.of(scene, *hit);
            let Some(group) = groups.outermost_closed.or(groups.innermost) else { return true };
            *hit = group;
            seen.insert(group)
        });
        targets
    }

    /// What the second click of a double click on `hit` should select, once the first has been applied.
    pub fn double_click_target(&self, scene: &impl SceneRead, hit: EntityId) -> EntityId {
        if !scene.is_alive(hit) {
            return hit;
        }
        enclosing(scene, self.active(scene)).of(scene, hit).outermost_closed.unwrap_or(hit)
    }
}

/// Finds enclosing groups, with `entered` and its ancestors open.
fn enclosing(
    scene: &impl SceneRead,
    entered: Option<EntityId>,
) -> Inherited<Enclosing, impl Fn(Enclosing, EntityId) -> Enclosing> {
    let open: HashSet<_> =
        std::iter::successors(entered, |&id| scene.parent(id)).filter(|&id| scene.flags(id).group).collect();
    // Whoever has opened a prefab is after its parts.
    let fixed_root = scene.fixed_root();
    Inherited::new(Enclosing::default(), move |above: Enclosing, id| {
        if !scene.flags(id).group || Some(id) == fixed_root {
            return above;
        }
        let closed = (!open.contains(&id)).then_some(id);
        Enclosing { outermost_closed: above.outermost_closed.or(closed), innermost: Some(id) }
    })
}
