//! Follows a scene's journal, and writes the scene's share of each snapshot.
//!
//! A journal entry is *moved* if only its matrix must be sent again, and otherwise *described* afresh from its
//! components and bound. Sorting and describing only read, so they are spread over threads when there is much to do.

use glam::Affine3A;
use maquette_assets::{Asset, AssetId};
use maquette_scene::{Change, Changes, EntityId, Epoch, Flags, Scene, SceneRead};
use maquette_snapshot::{DrawSlots, Pose, Shape, Snapshot, Tenant};
use rayon::prelude::*;

use crate::PARALLEL_CHUNK;
use crate::backdrop::Backdrop;
use crate::groups::Parents;
use crate::instances::{Drawn, Instances, is_mirrored};
use crate::isolation::Isolation;
use crate::lights::{self, EntityLights, Lights};
use crate::look::{is_bare_group, look};
use crate::masks::{Mask, Masks};
use crate::poses::Poses;
use crate::uploads::Resident;
use crate::worlds::Worlds;

/// Changes after which a slot must be described afresh.
const REBINDS: Change = Change::CREATED.union(Change::DESTROYED).union(Change::COMPONENTS);

/// How many slots are described before they are bound, which bounds the memory in between.
const DESCRIBED_AT_ONCE: usize = 16 * PARALLEL_CHUNK;

/// Mirrors one scene after another into snapshots. A new epoch starts it afresh by itself, unless that
/// [continues](SceneRead::continues) the last.
#[derive(Debug, Default)]
pub struct Extractor {
    tables: Tables,
    resident: Resident,
    /// The scene instance whose assets are resident.
    resident_epoch: Option<Epoch>,
    last_sequence: u64,
}

/// All that belongs to one scene instance.
#[derive(Debug, Default)]
struct Tables {
    epoch: Option<Epoch>,
    instances: Instances,
    lights: Lights,
    poses: Poses,
    worlds: Worlds,
    slots: DrawSlots,
    parents: Parents,
    /// Where the tables lie while they are written behind those of another scene.
    backdrop: Backdrop,
    isolation: Option<Isolation>,
    masks: Masks,
    /// Whether `instances` and `lights` reflect the epoch and the isolation.
    is_built: bool,
}

#[derive(Default)]
struct Description {
    id: Option<EntityId>,
    drawn: Option<Drawn>,
    lights: Option<Box<EntityLights>>,
}

impl Extractor {
    /// Takes in a frame's changes, after propagation. It must see every journal that is drained.
    pub fn update(&mut self, scene: &Scene, changes: &Changes) {
        let since = self.last_sequence + 1;
        let tables = self.tables_for(scene);
        tables.instances.grow(scene.slot_count());
        tables.lights.grow(scene.slot_count());
        tables.instances.place_grid(&scene.grid().world_from_grid());

        let let_in = tables.isolation.as_mut().map(|isolation| isolation.follow(scene, changes));
        let mut stale = let_in.unwrap_or_default();
        stale.append(&mut tables.masks.take_changed());
        if std::mem::replace(&mut tables.is_built, true) {
            stale.append(&mut tables.sort(scene, changes));
            tables.parents.follow(scene, changes.matching(Change::STRUCTURE).map(|(slot, _)| slot), &mut stale);
        } else {
            tables.parents.follow(scene, 0..scene.slot_count(), &mut Vec::new());
            stale = (0..scene.slot_count()).collect();
        }
        for slots in stale.chunks(DESCRIBED_AT_ONCE) {
            let described = filter_map(slots, |&slot| Some((slot, tables.describe(scene, slot))));
            described.into_iter().for_each(|(slot, description)| tables.bind(slot, description, since));
        }
    }

    /// Fills the epoch, grid, instances, batches, lights and poses of a snapshot whose `stamp` is set. The scene must not
    /// have changed since [`update`](Self::update), and every snapshot that is published must pass through here.
    pub fn write(&mut self, scene: &Scene, snapshot: &mut Snapshot) {
        debug_assert_eq!(self.tables.epoch, Some(scene.epoch()), "`update` comes before `write`");
        let (stamp, tables) = (snapshot.stamp, &mut self.tables);
        self.last_sequence = stamp.sequence;
        snapshot.epoch = scene.epoch().get();
        snapshot.world_from_grid = scene.grid().world_from_grid();
        snapshot.first_dimmed_slot = None;
        tables.instances.write(scene, &tables.worlds, stamp, &mut snapshot.instances);
        tables.instances.batches.write(scene.assets(), stamp, &mut snapshot.batches);
        tables.lights.write(scene, &tables.worlds, stamp, &mut snapshot.lights);
        tables.poses.write(stamp, &mut snapshot.poses);
    }

    /// In place of [`write`](Self::write), adds this scene to a snapshot that other extractors have written theirs to.
    /// Its lights shine as ever. Its meshes are drawn dimmed and can't be picked, and it has no icons.
    #[doc(hidden)]
    pub fn write_behind(&mut self, scene: &Scene, snapshot: &mut Snapshot) {
        let moved = self.tables.backdrop.place(snapshot);
        if moved.instances {
            self.tables.instances.resend();
        }
        if moved.batches {
            self.tables.instances.batches.resend();
        }
        if moved.lights {
            self.tables.lights.resend();
        }
        if moved.poses {
            self.tables.poses.resend();
        }
        let mut own = Snapshot::default();
        own.stamp = snapshot.stamp;
        self.write(scene, &mut own);
        self.tables.backdrop.append(snapshot, own, |batch| self.tables.instances.batches.is_mesh(batch));
    }

    /// Becomes the first to write each snapshot, in place of `other`, and learns from that which assets are resident.
    #[doc(hidden)]
    pub fn take_over_from(&mut self, other: &mut Self) {
        self.resident = std::mem::take(&mut other.resident);
        self.resident_epoch = None;
        self.last_sequence = other.last_sequence;
        self.resend();
    }

    /// Makes the next snapshot carry all the instances, batches, lights and poses, without working them out again.
    pub fn resend(&mut self) {
        self.tables.backdrop = Backdrop::default();
        self.tables.instances.resend();
        self.tables.instances.batches.resend();
        self.tables.lights.resend();
        self.tables.poses.resend();
    }

    /// Draws these living entities at other world matrices than their own, as between two steps, and all others at
    /// their own again. Their descendants don't follow. Call it between [`update`](Self::update) and
    /// [`write`](Self::write).
    pub fn show_at(&mut self, scene: &Scene, worlds: impl IntoIterator<Item = (EntityId, Affine3A)>) {
        let tables = self.tables_for(scene);
        tables.end_showing_elsewhere();
        for (id, world_from_local) in worlds {
            tables.instances.moved(id.slot());
            tables.lights.moved(id.slot());
            tables.worlds.shown_at.insert(id, world_from_local);
        }
    }

    /// Deforms a living entity's mesh, or with `None` stops doing so. The pose is forgotten when the entity dies.
    pub fn set_pose(&mut self, scene: &Scene, id: EntityId, pose: Option<Pose>) {
        let poses = &mut self.tables_for(scene).poses;
        match pose {
            _ if !scene.is_alive(id) => {}
            Some(pose) => poses.set(id, pose),
            None => poses.vacate(id.slot(), None),
        }
    }

    /// The assets that the render thread must load, replace or (for `None`) free. Each is given once, so send them
    /// over a channel that loses nothing, before publishing the snapshot.
    pub fn asset_updates(&mut self, scene: &mut Scene) -> Vec<(AssetId, Option<Asset>)> {
        self.asset_updates_with(scene, [])
    }

    /// Like [`asset_updates`](Self::asset_updates), with the assets of the scenes that are
    /// [written behind](Self::write_behind) this one.
    #[doc(hidden)]
    pub fn asset_updates_with<'a>(
        &mut self,
        scene: &'a mut Scene,
        behind: impl IntoIterator<Item = &'a mut Scene>,
    ) -> Vec<(AssetId, Option<Asset>)> {
        let is_new_scene = self.resident_epoch.replace(scene.epoch()) != Some(scene.epoch());
        let mut tables = Vec::from_iter([scene].into_iter().chain(behind).map(Scene::assets_mut));
        self.resident.update(&mut tables, is_new_scene)
    }

    /// Whether any light is drawn. With none, the renderer gives the scene a default sun.
    pub fn has_lights(&self) -> bool {
        !self.tables.lights.is_empty()
    }

    /// Who holds each draw slot, for checking pick tokens.
    pub fn draw_slots(&self) -> &DrawSlots {
        &self.tables.slots
    }

    /// From the next [`update`](Self::update), shows only these subtrees and what is later created or moved into
    /// them. Every light still shines. A new epoch ends it.
    pub fn isolate(&mut self, scene: &Scene, roots: impl IntoIterator<Item = EntityId>) {
        let tables = self.tables_for(scene);
        tables.isolation = Some(Isolation::new(scene, roots));
        tables.is_built = false;
    }

    /// From the next [`update`](Self::update), shows the whole scene again.
    pub fn end_isolation(&mut self) {
        self.tables.is_built &= self.tables.isolation.take().is_none();
    }

    /// Whether only part of the scene is shown.
    pub fn is_isolating(&self) -> bool {
        self.tables.isolation.is_some()
    }

    /// Whether a living entity is neither hidden nor left out by isolation.
    #[inline]
    pub fn is_shown(&self, scene: &Scene, id: EntityId) -> bool {
        self.tables.flags(scene, id).active && self.tables.is_let_in(id)
    }

    /// Whether a living entity is [shown](Self::is_shown), and locked neither by its flags nor by its mask.
    #[inline]
    pub fn is_pickable(&self, scene: &Scene, id: EntityId) -> bool {
        self.is_shown(scene, id) && !self.tables.flags(scene, id).locked
    }

    /// From the next [`update`](Self::update), hides or locks whichever entity is in a slot. An epoch that does not
    /// continue the last drops all masks.
    #[inline]
    pub fn set_mask(&mut self, scene: &Scene, slot: u32, mask: Mask) {
        self.tables_for(scene).masks.set(slot, mask);
    }

    /// Keeps the [masks](Self::set_mask) from having any effect, or lets them again.
    #[doc(hidden)]
    pub fn lift_masks(&mut self, scene: &Scene, are_lifted: bool) {
        self.tables_for(scene).masks.set_lifted(are_lifted);
    }

    fn tables_for(&mut self, scene: &Scene) -> &mut Tables {
        match self.tables.epoch {
            Some(epoch) if epoch == scene.epoch() => {}
            Some(epoch) if scene.continues(epoch) => self.tables.carry_over(scene.epoch()),
            _ => self.tables = Tables { epoch: Some(scene.epoch()), ..Tables::default() },
        }
        &mut self.tables
    }
}

impl Tables {
    /// Goes on into an epoch that continues the last, and forgets only what the journal does not cover.
    fn carry_over(&mut self, epoch: Epoch) {
        self.epoch = Some(epoch);
        if self.isolation.take().is_some() {
            self.is_built = false;
        }
        self.poses = Poses::default();
        self.end_showing_elsewhere();
        self.instances.batches.forget_assets();
    }

    fn end_showing_elsewhere(&mut self) {
        for (id, _) in self.worlds.shown_at.drain() {
            self.instances.moved(id.slot());
            self.lights.moved(id.slot());
        }
    }

    #[inline]
    fn flags(&self, scene: &Scene, id: EntityId) -> Flags {
        self.masks.over(id, scene.inherited_flags(id))
    }

    #[inline]
    fn is_let_in(&self, id: EntityId) -> bool {
        self.isolation.as_ref().is_none_or(|isolation| isolation.shows(id))
    }

    /// Marks what moved, and returns the slots that need more than that.
    fn sort(&mut self, scene: &Scene, changes: &Changes) -> Vec<u32> {
        if !changes.kinds().intersects(REBINDS | Change::WORLD) {
            return Vec::new();
        }
        if changes.len() > PARALLEL_CHUNK && changes.len() > scene.slot_count() as usize / 2 {
            self.instances.all_moved();
            self.lights.all_moved();
        } else {
            for (slot, _) in changes.matching(Change::WORLD) {
                self.instances.moved(slot);
                self.lights.moved(slot);
            }
        }
        filter_map(changes.entries(), |&(slot, change)| {
            let stale = change.intersects(REBINDS) || change.contains(Change::WORLD) && !self.only_moved(scene, slot);
            stale.then_some(slot)
        })
    }

    #[inline]
    fn only_moved(&self, scene: &Scene, slot: u32) -> bool {
        let Some(id) = scene.entity_at(slot) else { return false };
        let (flags, is_let_in) = (self.flags(scene, id), self.is_let_in(id));
        // What is left out has no binding to say whether it was active, and its lights depend on that.
        let visible = flags.active && !is_bare_group(scene, id);
        is_let_in && self.instances.is_current(scene, id, visible, flags.locked)
    }

    fn describe(&self, scene: &Scene, slot: u32) -> Description {
        let Some(id) = scene.entity_at(slot) else { return Description::default() };
        let flags = self.flags(scene, id);
        let drawn = (flags.active && self.is_let_in(id) && !is_bare_group(scene, id)).then(|| {
            let (shape, wire) = look(scene, id);
            let mirrored = matches!(shape, Shape::Mesh { .. }) && is_mirrored(&scene.world(id));
            Drawn { shape, wire, mirrored, locked: flags.locked }
        });
        let lights =
            flags.active.then(|| lights::gather(scene, id)).filter(|lights| lights.iter().any(Option::is_some));
        Description { id: Some(id), drawn, lights: lights.map(Box::new) }
    }

    fn bind(&mut self, slot: u32, Description { id, drawn, lights }: Description, since: u64) {
        if let Some(generation) = id.map(EntityId::generation)
            && self.slots.tenant(slot).is_none_or(|tenant| tenant.generation != generation)
        {
            self.slots.bind(slot, Tenant { generation, since });
        }
        self.instances.bind(slot, drawn);
        self.poses.vacate(slot, id);
        self.lights.set(slot, lights.as_deref());
    }
}

/// Keeps the order, and stays on this thread unless there is enough to share.
fn filter_map<T: Sync, R: Send>(items: &[T], map: impl Fn(&T) -> Option<R> + Send + Sync) -> Vec<R> {
    if items.len() > PARALLEL_CHUNK {
        items.par_iter().with_min_len(PARALLEL_CHUNK / 4).filter_map(map).collect()
    } else {
        items.iter().filter_map(map).collect()
    }
}
