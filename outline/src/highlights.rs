//! Keeps each draw slot's highlight byte up to date, at the cost of the bytes that change.
//!
//! An entity's byte follows from the selection and from its parent's byte. So an update works the byte out again for
//! each entity that the selection's log or the scene's journal names, and goes on to the children only where what is
//! passed down to them has changed.

use maquette_scene::{Change, Changes, EntityId, Epoch, SceneRead};
use maquette_selection::{SelectionModel, Target};
use maquette_snapshot::highlight::{ACTIVE, DESCENDANT, HOVERED, SELECTED};
use maquette_snapshot::{DrawSlots, Pending, Snapshot};

/// The bits that mean something to a renderer. The rest are ours.
const DRAWN: u8 = SELECTED | ACTIVE | DESCENDANT | HOVERED;
/// The bits that a group shares with all below it.
const SHARED: u8 = SELECTED | ACTIVE | HOVERED;
/// How far above those bits a byte keeps the ones that it shares.
const SHARING_SHIFT: u32 = 4;
/// A sweep sends this many bytes if any of them changed, which is quicker than noting each.
const SWEPT_RUN: u32 = 256;

/// Which draw slots are outlined, and why.
///
/// Hovering something that is selected changes nothing. A group counts as one thing, so its parts look as it does.
#[derive(Debug, Default)]
pub struct Highlights {
    /// The scene instance and selection revision that the bytes are for.
    seen: Option<(Epoch, u64)>,
    /// By draw slot, in whole words.
    bytes: Vec<u8>,
    nonzero: usize,
    pending: Pending,
    active: Option<EntityId>,
    hovered: Option<EntityId>,
    stack: Vec<EntityId>,
}

impl Highlights {
    /// Takes in a frame's changes, once `selection` has been repaired. It must see every journal that is drained.
    pub fn update(&mut self, scene: &impl SceneRead, changes: &Changes, selection: &SelectionModel) {
        let revision = self.seen.filter(|&(epoch, _)| scene.continues(epoch)).map(|(_, revision)| revision);
        if revision.is_none() {
            *self = Self::default();
        }
        self.seen = Some((scene.epoch(), selection.revision()));
        self.bytes.resize((DrawSlots::of_entity(scene.slot_count()) as usize).next_multiple_of(4), 0);

        let before = [self.active, self.hovered];
        self.active = selection.active(scene);
        self.hovered = selection.hovered_entity(scene).filter(|&id| !selection.contains(id));
        for id in before.into_iter().chain([self.active, self.hovered]).flatten() {
            self.refresh(scene, selection, id.slot());
        }
        match revision.and_then(|revision| selection.changed_since(revision)) {
            Some(slots) => slots.iter().for_each(|&slot| self.refresh(scene, selection, slot)),
            None => self.refresh_all(scene, selection),
        }
        if self.nonzero > 0 {
            let regrouped = changes.matching(Change::STRUCTURE | Change::FLAGS);
            regrouped.for_each(|(slot, _)| self.refresh(scene, selection, slot));
        }

        let grid = if selection.is_grid_selected() { SELECTED | ACTIVE } else { 0 };
        let grid = if grid == 0 && selection.hovered() == Some(Target::Grid) { HOVERED } else { grid };
        self.set(DrawSlots::GRID, grid);
    }

    /// Fills the highlights of a snapshot whose `stamp` is set.
    pub fn write(&mut self, snapshot: &mut Snapshot) {
        let (words, updates) = (self.bytes.as_chunks().0, &mut snapshot.highlights);
        self.pending.write_ranges(words.len() as u32, snapshot.stamp, updates);
        updates.values.clear();
        for range in &updates.ranges {
            let changed = &words[range.start as usize..range.end as usize];
            updates.values.extend(changed.iter().map(|&word| u32::from_le_bytes(word)));
        }
        snapshot.has_highlights = self.nonzero > 0;
    }

    /// An entity's [`highlight`](crate::highlight) bits, as of the last update.
    pub fn of(&self, id: EntityId) -> u8 {
        self.at(id.slot()) & DRAWN
    }

    #[inline]
    fn at(&self, slot: u32) -> u8 {
        self.bytes.get(DrawSlots::of_entity(slot) as usize).copied().unwrap_or(0)
    }

    fn refresh(&mut self, scene: &impl SceneRead, selection: &SelectionModel, slot: u32) {
        match scene.entity_at(slot) {
            Some(id) => self.stack.push(id),
            // The selection's log may name slots of a larger scene that came before.
            None if slot < scene.slot_count() => _ = self.set(DrawSlots::of_entity(slot), 0),
            None => {}
        }
        while let Some(id) = self.stack.pop() {
            let bit = |is_set: bool, bit: u8| u8::from(is_set) * bit;
            let chosen = bit(selection.contains(id), SELECTED | bit(self.active == Some(id), ACTIVE));
            let byte = self.byte_of(scene, id, scene.parent(id), chosen | bit(self.hovered == Some(id), HOVERED));
            if passed_down(self.set(DrawSlots::of_entity(id.slot()), byte)) != passed_down(byte) {
                self.stack.extend(scene.children(id));
            }
        }
    }

    /// One sweep in the order of the slots, which is far quicker than following links. It is right for every entity that
    /// comes after its parent and is neither active nor hovered, and the others are then done again.
    fn refresh_all(&mut self, scene: &impl SceneRead, selection: &SelectionModel) {
        let members = selection.slots();
        let mut again = Vec::from_iter([self.active, self.hovered].into_iter().flatten().map(EntityId::slot));
        for first in (0..scene.slot_count()).step_by(SWEPT_RUN as usize) {
            let (end, mut has_changed) = (scene.slot_count().min(first + SWEPT_RUN), false);
            for slot in first..end {
                let mut byte = 0;
                if let Some(id) = scene.entity_at(slot) {
                    let parent = scene.parent(id);
                    if parent.is_some_and(|parent| parent.slot() > slot) {
                        again.push(slot);
                    }
                    byte = self.byte_of(scene, id, parent, u8::from(members.contains(slot as usize)) * SELECTED);
                }
                has_changed |= std::mem::replace(&mut self.bytes[DrawSlots::of_entity(slot) as usize], byte) != byte;
            }
            if has_changed {
                self.pending.mark_range(DrawSlots::of_entity(first) / 4..DrawSlots::of_entity(end).div_ceil(4));
            }
        }
        self.nonzero = self.bytes.iter().filter(|&&byte| byte != 0).count();
        again.into_iter().for_each(|slot| self.refresh(scene, selection, slot));
    }

    /// It has no branch on `own`, which after a marquee is as good as random.
    #[inline(always)]
    fn byte_of(&self, scene: &impl SceneRead, id: EntityId, parent: Option<EntityId>, own: u8) -> u8 {
        let shared = u8::from(scene.flags(id).group) * ((own & SHARED) << SHARING_SHIFT);
        own | shared | parent.map_or(0, |parent| passed_down(self.at(parent.slot())))
    }

    /// Returns the byte that was there.
    #[inline]
    fn set(&mut self, draw_slot: u32, byte: u8) -> u8 {
        let old = std::mem::replace(&mut self.bytes[draw_slot as usize], byte);
        if old != byte {
            self.nonzero = self.nonzero + usize::from(byte != 0) - usize::from(old != 0);
            self.pending.mark(draw_slot / 4);
        }
        old
    }
}

/// What the children of an entity with this byte inherit.
#[inline]
fn passed_down(byte: u8) -> u8 {
    let descendant = if byte & (SELECTED | DESCENDANT) != 0 { DESCENDANT } else { 0 };
    let shared = (byte >> SHARING_SHIFT) & SHARED;
    descendant | shared | (shared << SHARING_SHIFT)
}

#[cfg(test)]
mod tests {
    use maquette_scene::{Flags, Scene};
    use maquette_selection::SelectMode;
    use maquette_snapshot::Stamp;

    use super::*;

    #[derive(Default)]
    struct Rig {
        scene: Scene,
        /// While the scene is a fork of it.
        original: Option<Scene>,
        selection: SelectionModel,
        highlights: Highlights,
        snapshot: Snapshot,
        mirror: Vec<u32>,
        applied: u64,
    }

    impl Rig {
        fn frame(&mut self, is_delivered: bool) {
            let changes = self.scene.take_changes();
            self.selection.repair(&self.scene, &changes);
            self.highlights.update(&self.scene, &changes, &self.selection);
            self.snapshot.stamp = Stamp { sequence: self.snapshot.stamp.sequence + 1, acknowledged: self.applied };
            self.highlights.write(&mut self.snapshot);
            if is_delivered {
                self.snapshot.highlights.apply(&mut self.mirror);
                self.applied = self.snapshot.stamp.sequence;
            }
        }

        fn mirrored(&self, draw_slot: u32) -> u8 {
            self.mirror[draw_slot as usize / 4].to_le_bytes()[draw_slot as usize % 4] & DRAWN
        }

        fn expected(&self, id: EntityId) -> u8 {
            let (scene, selection) = (&self.scene, &self.selection);
            let hovered = selection.hovered_entity(scene).filter(|&hovered| !selection.contains(hovered));
            let covers = |top| top == id || scene.flags(top).group && scene.is_descendant_of(id, top);
            let bits = [
                (selection.entities(scene).any(covers), SELECTED),
                (selection.active(scene).is_some_and(covers), ACTIVE),
                (scene.ancestors(id).any(|above| selection.contains(above)), DESCENDANT),
                (hovered.is_some_and(covers), HOVERED),
            ];
            bits.iter().filter(|(set, _)| *set).map(|(_, bit)| bit).sum()
        }

        fn edit(&mut self, random: &mut fastrand::Rng) {
            let all: Vec<EntityId> = self.scene.entities().collect();
            let [one, other] = [(); 2].map(|()| random.choice(all.iter().copied()));
            let (scene, selection) = (&mut self.scene, &mut self.selection);
            let modes = [SelectMode::Replace, SelectMode::Add, SelectMode::Toggle];
            match (random.u8(..24), one) {
                (0, Some(id)) => scene.destroy(id).unwrap(),
                (1..=3, Some(id)) => _ = scene.set_parent(id, other.filter(|_| random.bool())),
                (4..=5, Some(id)) => scene.set_flags(id, Flags::DEFAULT.with_group(random.bool())).unwrap(),
                (6..=9, Some(id)) => selection.select(scene, [id], modes[random.usize(..3)]),
                (10..=12, Some(id)) => selection.set_hovered(Target::entity(scene, id)),
                (13, _) => selection.invert(scene),
                (14, _) => selection.clear(),
                (15, _) if random.u8(..4) == 0 => scene.raise_epoch(),
                (16, _) => match self.original.take() {
                    Some(mut original) => {
                        original.take_over_from(scene);
                        *scene = original;
                    }
                    None => {
                        let fork = scene.fork();
                        self.original = Some(std::mem::replace(scene, fork));
                    }
                },
                _ => {
                    let id = scene.create("Thing").unwrap();
                    scene.set_parent(id, one).unwrap();
                }
            }
        }
    }

    #[test]
    fn the_render_threads_highlights_equal_a_plain_rebuild() {
        for seed in 0..20 {
            let (mut rig, mut random) = (Rig::default(), fastrand::Rng::with_seed(seed));
            for frame in 0..120 {
                (0..random.u8(..5)).for_each(|_| rig.edit(&mut random));
                let is_delivered = random.bool();
                rig.frame(is_delivered);
                let slots = 0..if is_delivered { rig.scene.slot_count() } else { 0 };
                for slot in slots {
                    let expected = rig.scene.entity_at(slot).map_or(0, |id| rig.expected(id));
                    assert_eq!(rig.mirrored(DrawSlots::of_entity(slot)), expected, "seed {seed}, frame {frame}");
                }
                assert_eq!(rig.snapshot.has_highlights, rig.scene.entities().any(|id| rig.expected(id) != 0));
            }
        }
    }

    #[test]
    fn toggling_one_of_many_selected_sends_a_word_or_two() {
        let mut rig = Rig::default();
        let ids: Vec<_> = (0..5000).map(|_| rig.scene.create("Crate").unwrap()).collect();
        rig.selection.select(&rig.scene, ids.iter().copied(), SelectMode::Replace);
        rig.frame(true);
        rig.frame(true);
        assert_eq!(rig.snapshot.highlights.values.len(), 0);
        rig.selection.select(&rig.scene, [ids[77]], SelectMode::Toggle);
        rig.frame(true);
        assert!((1..=2).contains(&rig.snapshot.highlights.values.len()));
    }

    #[test]
    fn the_grid_is_highlighted_by_its_marker() {
        let mut rig = Rig::default();
        rig.selection.set_hovered(Some(Target::Grid));
        rig.frame(true);
        assert_eq!(rig.mirrored(DrawSlots::GRID), HOVERED);
        rig.selection.select_grid(SelectMode::Replace);
        rig.frame(true);
        assert_eq!(rig.mirrored(DrawSlots::GRID), SELECTED | ACTIVE);
    }
}
