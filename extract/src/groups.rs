//! Finds the groups that have gained or lost a child, since only one with no parts has an icon.
//!
//! The journal names the child and not the parent that it left, so each slot's last parent is kept.

use maquette_scene::SceneRead;

const NO_PARENT: u32 = u32::MAX;

#[derive(Debug, Default)]
pub(crate) struct Parents(Vec<u32>);

impl Parents {
    /// Notes where `slots` now hang, and appends the groups that they have left or joined to `groups`.
    pub fn follow(&mut self, scene: &impl SceneRead, slots: impl Iterator<Item = u32>, groups: &mut Vec<u32>) {
        self.0.resize(scene.slot_count() as usize, NO_PARENT);
        let is_group = |&slot: &u32| scene.entity_at(slot).is_some_and(|id| scene.flags(id).group);
        for slot in slots {
            let parent = scene.entity_at(slot).and_then(|id| scene.parent(id)).map_or(NO_PARENT, |id| id.slot());
            let former = std::mem::replace(&mut self.0[slot as usize], parent);
            groups.extend([former, parent].into_iter().filter(is_group));
        }
    }
}
