//! The selection itself.
//!
//! Every edit notes what it added and removed in a [`TrailStep`]. That one record becomes the way back, and tells the log
//! which slots changed; an edit that noted nothing leaves the revision alone.

use std::num::NonZeroU64;
use std::sync::{Arc, Mutex, PoisonError};

use fixedbitset::FixedBitSet;
use maquette_scene::{Change, Changes, EntityId, Epoch, SceneRead, Uuid};

use crate::inherited::Inherited;
use crate::log::SelectionLog;
use crate::members::{Member, Members};
use crate::trail::{SelectionTrail, TrailStep};
use crate::{EntityTarget, Target};

/// How newly chosen targets combine with the selection.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SelectMode {
    /// They become the selection.
    #[default]
    Replace,
    /// They join it.
    Add,
    /// Those in it leave, and the others join.
    Toggle,
    /// They leave it.
    Remove,
}

#[derive(Debug)]
struct Roots {
    /// The revision, epoch and hierarchy version that they hold for.
    key: (u64, Epoch, u64),
    ids: Arc<[EntityId]>,
}

/// What is selected and hovered: either entities, in the order in which they were chosen, or the grid.
///
/// Methods that take the scene check their answers against it. Those that don't are as of the last
/// [`repair`](Self::repair).
#[derive(Debug, Default)]
pub struct SelectionModel {
    members: Members,
    /// What the members' ids belong to.
    epoch: Option<Epoch>,
    last_rank: u64,
    active: Option<EntityTarget>,
    grid: bool,
    hovered: Option<Target>,
    log: SelectionLog,
    trail: SelectionTrail,
    roots: Mutex<Option<Roots>>,
}

impl SelectionModel {
    /// Nothing selected.
    pub fn new() -> Self {
        Self::default()
    }

    /// How many entities are selected.
    pub fn len(&self) -> usize {
        self.members.len()
    }

    /// Whether no entity is selected. The grid may be.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether the grid is selected, and so no entity.
    pub fn is_grid_selected(&self) -> bool {
        self.grid
    }

    /// Whether `id` is selected.
    #[inline]
    pub fn contains(&self, id: EntityId) -> bool {
        self.members.contains(id)
    }

    /// A bit for each scene slot, set if its entity is selected. It may be shorter or longer than the scene.
    #[doc(hidden)]
    pub fn slots(&self) -> &FixedBitSet {
        self.members.slots()
    }

    /// The selected entities' UUIDs, in order.
    pub fn uuids(&self) -> impl DoubleEndedIterator<Item = Uuid> {
        self.members.iter().map(|member| member.uuid)
    }

    /// The selected entities that are alive, in order.
    pub fn entities(&self, scene: &impl SceneRead) -> impl DoubleEndedIterator<Item = EntityId> {
        self.members.iter().filter_map(|member| self.target(member)?.resolve(scene))
    }

    /// The entity that the pivot and the inspector follow: the one chosen last.
    pub fn active(&self, scene: &impl SceneRead) -> Option<EntityId> {
        self.active?.resolve(scene)
    }

    /// The selected entities with no selected ancestor, in order. These are the ones to transform.
    ///
    /// The answer is kept until the selection or the shape of the forest changes.
    pub fn roots(&self, scene: &impl SceneRead) -> Arc<[EntityId]> {
        let key = (self.revision(), scene.epoch(), scene.hierarchy_version());
        let mut cache = self.roots.lock().unwrap_or_else(PoisonError::into_inner);
        cache.take_if(|roots| roots.key != key);
        cache.get_or_insert_with(|| Roots { key, ids: self.find_roots(scene) }).ids.clone()
    }

    /// What the pointer is over.
    pub fn hovered(&self) -> Option<Target> {
        self.hovered
    }

    /// The entity that the pointer is over.
    pub fn hovered_entity(&self, scene: &impl SceneRead) -> Option<EntityId> {
        match self.hovered? {
            Target::Entity(target) => target.resolve(scene),
            Target::Grid => None,
        }
    }

    /// Rises whenever the selected targets, their order or their ids change. Hovering and the choice of the active
    /// entity leave it alone.
    pub fn revision(&self) -> u64 {
        self.log.revision()
    }

    /// The slots whose entities may have joined or left the selection since `revision`, perhaps with repeats. `None`
    /// if too much has: read all the bits again.
    pub fn changed_since(&self, revision: u64) -> Option<&[u32]> {
        self.log.since(revision)
    }

    /// Says what the pointer is over.
    pub fn set_hovered(&mut self, target: Option<Target>) {
        self.hovered = target;
    }

    /// Makes a selected entity the active one. Any other is ignored.
    pub fn set_active(&mut self, scene: &impl SceneRead, id: EntityId) {
        self.follow_epoch(scene);
        if self.contains(id) {
            self.active = EntityTarget::new(scene, id).or(self.active);
        }
    }

    /// Combines `ids` with the selection. The last that ends up selected becomes active, and dead ones are ignored.
    pub fn select(&mut self, scene: &impl SceneRead, ids: impl IntoIterator<Item = EntityId>, mode: SelectMode) {
        self.follow_epoch(scene);
        if mode == SelectMode::Replace {
            return self.replace(scene, ids);
        }
        let mut step = self.way_back();
        let last_old_rank = self.last_rank;
        for id in ids {
            if mode == SelectMode::Remove || (mode == SelectMode::Toggle && self.contains(id)) {
                self.remove(id, &mut step);
            } else {
                step.remove.extend(self.add(scene, id));
            }
        }
        // What came and went within this edit was never there.
        step.restore.retain(|member| member.is_some_and(|member| member.rank.get() <= last_old_rank));
        self.finish(step);
    }

    /// [`select`](Self::select) by UUID. Those that the scene lacks are ignored.
    pub fn select_uuids(&mut self, scene: &impl SceneRead, uuids: impl IntoIterator<Item = Uuid>, mode: SelectMode) {
        self.select(scene, uuids.into_iter().filter_map(|uuid| scene.find(uuid)), mode);
    }

    /// Drops `leaving` and then appends `joining`, as one step. An entity in both moves to the end.
    pub fn exchange(
        &mut self,
        scene: &impl SceneRead,
        leaving: impl IntoIterator<Item = EntityId>,
        joining: impl IntoIterator<Item = EntityId>,
    ) {
        self.follow_epoch(scene);
        let mut step = self.way_back();
        leaving.into_iter().for_each(|id| self.remove(id, &mut step));
        step.remove.extend(joining.into_iter().filter_map(|id| self.add(scene, id)));
        self.finish(step);
    }

    /// Combines the grid with the selection. It can't be selected together with entities, so they leave if it joins.
    pub fn select_grid(&mut self, mode: SelectMode) {
        match mode {
            SelectMode::Toggle | SelectMode::Remove if self.grid => self.clear(),
            SelectMode::Remove => {}
            _ => self.replace_with_grid(true),
        }
    }

    /// Selects nothing.
    pub fn clear(&mut self) {
        self.replace_with_grid(false);
    }

    /// Forgets the selection, the hovered target and the way back, as for another document.
    pub fn reset(&mut self) {
        self.clear();
        self.hovered = None;
        self.trail = SelectionTrail::default();
    }

    /// Whether there is an earlier selection to go [`back`](Self::back) to.
    pub fn can_go_back(&self) -> bool {
        !self.trail.back.is_empty()
    }

    /// Whether there is a later selection to go [`forward`](Self::forward) to.
    pub fn can_go_forward(&self) -> bool {
        !self.trail.forward.is_empty()
    }

    /// Returns to the selection before this one, less what has been deleted since. False if there is none.
    pub fn back(&mut self, scene: &impl SceneRead) -> bool {
        let Some(step) = self.trail.back.pop_back() else { return false };
        let reverse = self.take_step(scene, step);
        self.trail.forward.push_back(reverse);
        true
    }

    /// Undoes [`back`](Self::back). False if there is nothing to undo.
    pub fn forward(&mut self, scene: &impl SceneRead) -> bool {
        let Some(step) = self.trail.forward.pop_back() else { return false };
        let reverse = self.take_step(scene, step);
        self.trail.back.push_back(reverse);
        true
    }

    /// Drops the targets that the scene has lost, and finds the rest again by UUID if their ids have changed.
    ///
    /// Call it with each drained journal. It costs what was destroyed, or the selection's size in a new epoch.
    pub fn repair(&mut self, scene: &impl SceneRead, changes: &Changes) {
        self.follow_epoch(scene);
        if let Some(Target::Entity(target)) = self.hovered {
            self.hovered = target.refreshed(scene).map(Target::Entity);
        }
        if self.is_empty() {
            return;
        }
        let mut lost = Vec::new();
        for (slot, _) in changes.matching(Change::DESTROYED) {
            if self.members.at(slot).is_some_and(|member| !scene.is_alive(member.id)) {
                lost.extend(self.members.remove(slot));
            }
        }
        if !lost.is_empty() {
            let found = self.restore(scene, lost.iter().copied());
            self.log.record(lost.iter().chain(&found).map(|member| member.id.slot()));
            self.active = self.active.and_then(|active| active.refreshed(scene));
            self.settle_active();
        }
    }

    fn target(&self, member: &Member) -> Option<EntityTarget> {
        Some(EntityTarget { uuid: member.uuid, id: member.id, epoch: self.epoch? })
    }

    fn find_roots(&self, scene: &impl SceneRead) -> Arc<[EntityId]> {
        if self.epoch != Some(scene.epoch()) {
            let mut ids = self.entities(scene).collect();
            scene.reduce_to_roots(&mut ids);
            return ids.into();
        }
        let mut covered = Inherited::new(false, |above, id| above || self.contains(id));
        let mut is_root =
            |id| scene.parent(id).is_none_or(|parent| !self.contains(parent) && !covered.above(scene, id));
        self.entities(scene).filter(|&id| is_root(id)).collect()
    }

    fn follow_epoch(&mut self, scene: &impl SceneRead) {
        let last = self.epoch.replace(scene.epoch());
        if last != Some(scene.epoch()) && !self.is_empty() {
            let members = self.members.take();
            let found = self.restore(scene, members.iter().flatten().copied());
            if last.is_some_and(|last| scene.continues(last)) {
                self.log.record(members.iter().flatten().chain(&found).map(|member| member.id.slot()));
            } else {
                self.log.record_everything();
            }
            self.active = self.active.and_then(|active| active.refreshed(scene));
            self.settle_active();
        }
    }

    fn way_back(&self) -> TrailStep {
        TrailStep { active: self.active, grid: self.grid, ..TrailStep::default() }
    }

    /// Makes `id` active, and gives its member if that is new.
    fn add(&mut self, scene: &impl SceneRead, id: EntityId) -> Option<Member> {
        let target = EntityTarget::new(scene, id)?;
        self.active = Some(target);
        let rank = self.next_rank();
        self.admit(Member { uuid: target.uuid, id, rank })
    }

    #[inline]
    fn next_rank(&mut self) -> NonZeroU64 {
        let rank = NonZeroU64::MIN.saturating_add(self.last_rank);
        self.last_rank = rank.get();
        rank
    }

    #[inline]
    fn admit(&mut self, member: Member) -> Option<Member> {
        if self.contains(member.id) {
            return None;
        }
        // The slot's last tenant may have died since the last repair.
        self.members.remove(member.id.slot());
        self.members.push(member);
        self.grid = false;
        Some(member)
    }

    fn remove(&mut self, id: EntityId, step: &mut TrailStep) {
        if self.contains(id) {
            step.restore.push(self.members.remove(id.slot()));
        }
    }

    /// Puts former members back in their places, under the ids that they have now.
    fn restore(&mut self, scene: &impl SceneRead, members: impl Iterator<Item = Member>) -> Vec<Member> {
        let last_rank = self.members.iter().next_back().map(|member| member.rank);
        let restored: Vec<_> =
            members.filter_map(|member| self.admit(Member { id: scene.find(member.uuid)?, ..member })).collect();
        if !last_rank.into_iter().chain(restored.iter().map(|member| member.rank)).is_sorted() {
            self.members.sort_by_rank();
        }
        restored
    }

    fn replace(&mut self, scene: &impl SceneRead, ids: impl IntoIterator<Item = EntityId>) {
        let step = TrailStep { clear: true, restore: self.members.take(), ..self.way_back() };
        self.grid = false;
        let ids = ids.into_iter();
        self.members.reserve(ids.size_hint().0);
        // Starting from nothing, no slot has a dead tenant, which spares most of what `add` does.
        let mut last = None;
        ids.filter(|&id| scene.is_alive(id)).for_each(|id| {
            if !self.members.slots().contains(id.index()) {
                let rank = self.next_rank();
                self.members.push(Member { uuid: scene.uuid(id), id, rank });
            }
            last = Some(id);
        });
        self.active = last.and_then(|id| EntityTarget::new(scene, id)).or(self.active);
        let before = step.restore.iter().flatten();
        if !step.grid && before.clone().map(|member| member.id).eq(self.members.iter().map(|member| member.id)) {
            // The trail knows these members by their old ranks.
            self.members.take();
            before.for_each(|&member| self.members.push(member));
        } else {
            self.finish(step);
        }
    }

    fn replace_with_grid(&mut self, grid: bool) {
        if grid != self.grid || !self.is_empty() {
            let step = TrailStep { clear: true, restore: self.members.take(), ..self.way_back() };
            self.grid = grid;
            self.finish(step);
        }
    }

    fn take_step(&mut self, scene: &impl SceneRead, step: TrailStep) -> TrailStep {
        self.follow_epoch(scene);
        let mut reverse = TrailStep { clear: step.clear, ..self.way_back() };
        if step.clear {
            reverse.restore = self.members.take();
        }
        step.remove.iter().filter_map(|member| scene.find(member.uuid)).for_each(|id| self.remove(id, &mut reverse));
        let restored = self.restore(scene, step.restore.into_iter().flatten());
        if !step.clear {
            reverse.remove = restored;
        }
        self.grid = step.grid && self.is_empty();
        self.active = step.active.and_then(|active| active.refreshed(scene));
        self.settle_active();
        self.log_step(&reverse);
        reverse
    }

    fn finish(&mut self, way_back: TrailStep) {
        self.settle_active();
        if way_back.clear || !way_back.remove.is_empty() || !way_back.restore.is_empty() {
            self.log_step(&way_back);
            self.trail.record(way_back);
        }
    }

    fn log_step(&mut self, way_back: &TrailStep) {
        let all_new = way_back.clear.then(|| self.members.iter()).into_iter().flatten();
        let touched = way_back.restore.iter().flatten().chain(&way_back.remove).chain(all_new);
        self.log.record(touched.map(|member| member.id.slot()));
    }

    /// If the active entity has left, the last member takes over.
    fn settle_active(&mut self) {
        if !self.active.is_some_and(|active| self.contains(active.id)) {
            self.active = self.members.iter().next_back().and_then(|member| self.target(member));
        }
    }
}
