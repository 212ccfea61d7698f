//! The playheads of a scene, and the deformations that follow from its poses.
//!
//! Only an entity with a playhead is posed; the rest show as they are saved. Moving a playhead only marks it, and
//! [`Animator::pose`] samples the marked ones, so it does not matter how often that happens within a frame.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};
use glam::Affine3A;
use maquette_assets::{Aabb, AssetId};
use maquette_scene::components::{Animation, MeshRenderer};
use maquette_scene::{Change, Changes, EntityId, Epoch, Scene, SceneRead};

use crate::deformed::Deformed;
use crate::playhead::ClipPlayer;
use crate::{Deformation, Playhead};

/// Plays a scene's clips. Each frame, call [`advance`](Self::advance) and [`pose`](Self::pose), take the scene's
/// changes, and hand them to [`update`](Self::update).
#[derive(Default)]
pub struct Animator {
    /// Ordered, so that two clips that move one entity always have the same winner.
    players: BTreeMap<EntityId, ClipPlayer>,
    /// For each posed slot, the entity whose clip poses it.
    posers: HashMap<u32, EntityId>,
    /// Targets that are no longer posed, but that the scene has yet to be told of.
    released: Vec<EntityId>,
    /// While the level is played: the entities whose `playing` is set.
    playing: Option<HashSet<EntityId>>,
    deformed: Deformed,
    /// The entities whose deformation has changed since they were last [taken](Self::take_deformed).
    pub(crate) untaken: BTreeSet<EntityId>,
    epoch: Option<Epoch>,
    assets_revision: u64,
}

impl Animator {
    /// Where the entity is in its clip; `None` if it is at rest.
    pub fn playhead(&self, id: EntityId) -> Option<Playhead> {
        Some(self.players.get(&id)?.playhead)
    }

    /// Shows the start of a clip in place of the entity's own. Whether it runs stays as it is.
    pub fn choose(&mut self, scene: &Scene, id: EntityId, clip: AssetId) {
        if let Some(player) = self.player(scene, id) {
            (player.playhead.clip, player.playhead.time, player.is_bound) = (clip, 0.0, false);
        }
    }

    /// Shows the entity's clip at `time`, or at its nearer end. Whether it runs stays as it is.
    pub fn seek(&mut self, scene: &Scene, id: EntityId, time: f32) {
        if let Some(player) = self.player(scene, id) {
            player.playhead.time = if time.is_nan() { 0.0 } else { time.clamp(0.0, duration(scene, player.playhead)) };
        }
    }

    /// Runs or pauses the entity's clip. One that is at the end that it runs towards starts afresh.
    pub fn set_running(&mut self, scene: &Scene, id: EntityId, running: bool) {
        let is_backwards = scene.get::<Animation>(id).is_some_and(|animation| animation.speed < 0.0);
        if let Some(ClipPlayer { playhead, .. }) = self.player(scene, id) {
            let length = duration(scene, *playhead);
            let (start, end) = if is_backwards { (length, 0.0) } else { (0.0, length) };
            if running && playhead.time == end {
                playhead.time = start;
            }
            playhead.running = running;
        }
    }

    /// The player of an entity that has an [`Animation`], new if need be, and marked to be posed.
    fn player(&mut self, scene: &Scene, id: EntityId) -> Option<&mut ClipPlayer> {
        self.follow(scene);
        let saved_clip = scene.get::<Animation>(id)?.clip;
        let playhead = Playhead { clip: saved_clip.unwrap_or_default(), ..Playhead::default() };
        let player =
            self.players.entry(id).or_insert_with(|| ClipPlayer { playhead, saved_clip, ..ClipPlayer::default() });
        player.is_posed = false;
        Some(player)
    }

    /// Takes away the entity's playhead, so that its model shows as it is saved.
    pub fn rest(&mut self, id: EntityId) {
        let targets = self.players.remove(&id).into_iter().flat_map(|player| player.targets);
        self.released.extend(targets.map(|(target, _)| target));
    }

    /// Starts the level: from now on a clip runs while its component's `playing` is set.
    pub fn play(&mut self, scene: &Scene) {
        self.stop();
        self.follow(scene);
        self.playing = Some(HashSet::default());
        scene.for_each::<Animation>(|id, _| self.obey_playing(scene, id));
    }

    /// Puts everything to rest, and stops following `playing`.
    pub fn stop(&mut self) {
        self.playing = None;
        self.players.keys().copied().collect::<Vec<_>>().into_iter().for_each(|id| self.rest(id));
    }

    /// Whether it is between [`play`](Self::play) and [`stop`](Self::stop).
    pub(crate) fn is_playing_level(&self) -> bool {
        self.playing.is_some()
    }

    fn obey_playing(&mut self, scene: &Scene, id: EntityId) {
        let Some(playing) = &mut self.playing else { return };
        let is_set = scene.get::<Animation>(id).is_some_and(|animation| animation.playing);
        if if is_set { playing.insert(id) } else { playing.remove(&id) } {
            self.set_running(scene, id, is_set);
        }
    }

    /// Moves each running playhead of an active entity on.
    pub fn advance(&mut self, scene: &Scene, seconds: f32) {
        for (&id, player) in self.players.iter_mut().filter(|(_, player)| player.playhead.running && seconds != 0.0) {
            if let Some(animation) = scene.get::<Animation>(id).filter(|_| scene.inherited_flags(id).active) {
                player.playhead.advance(seconds, animation, duration(scene, player.playhead));
                player.is_posed = false;
            }
        }
    }

    /// Moves one entity's playhead on, running or not.
    pub fn advance_one(&mut self, scene: &Scene, id: EntityId, seconds: f32) {
        if let (Some(animation), Some(ClipPlayer { playhead, .. })) =
            (scene.get::<Animation>(id), self.player(scene, id))
        {
            playhead.advance(seconds, animation, duration(scene, *playhead));
        }
    }

    /// Whether any playhead is running.
    pub fn is_running(&self) -> bool {
        self.players.values().any(|player| player.playhead.running)
    }

    /// Whether [`pose`](Self::pose) has work to do, as it may after [`update`](Self::update) has seen an edit.
    pub fn needs_posing(&self) -> bool {
        !self.released.is_empty() || self.players.values().any(|player| !player.is_posed)
    }

    /// The entity whose clip poses this one.
    pub fn poser(&self, id: EntityId) -> Option<EntityId> {
        self.posers.get(&id.slot()).copied()
    }

    /// Gives the scene the poses of the playheads that have moved.
    pub fn pose(&mut self, scene: &mut Scene) {
        let mut poses = Vec::new();
        self.sample_poses(scene, |id, pose| poses.push((id, pose)));
        // What a clip has let go of may be dead.
        poses.into_iter().for_each(|(id, pose)| _ = scene.set_pose(id, pose));
    }

    pub(crate) fn sample_poses(&mut self, scene: &Scene, mut set_pose: impl FnMut(EntityId, Option<Affine3A>)) {
        self.follow(scene);
        let mut gone = Vec::new();
        for (&id, player) in self.players.iter_mut().filter(|(_, player)| !player.is_bound) {
            self.released.extend(player.targets.drain(..).map(|(target, _)| target));
            if player.bind(scene, id).is_none() {
                gone.push(id);
            }
        }
        for id in gone {
            self.players.remove(&id);
            self.playing.iter_mut().for_each(|playing| _ = playing.remove(&id));
        }
        // Another clip may move what one has let go of.
        let pose_all = !self.released.is_empty();
        for target in self.released.drain(..) {
            self.posers.remove(&target.slot());
            self.deformed.play_weights(target, None);
            set_pose(target, None);
        }
        for (&id, player) in self.players.iter_mut().filter(|(_, player)| pose_all || !player.is_posed) {
            player.is_posed = true;
            let Some(clip) = scene.assets().clip(player.playhead.clip).cloned() else { continue };
            player.playhead.time = player.playhead.time.min(clip.duration());
            player.pose(scene, &clip, &mut self.deformed, &mut set_pose);
            self.posers.extend(player.targets.iter().map(|(target, _)| (target.slot(), id)));
        }
    }

    /// Follows the scene's changes, and returns the living entities whose [`deformation`](Self::deformation) differs
    /// for them. It must see every [`Changes`] of the scene.
    pub fn update(&mut self, scene: &Scene, changes: &Changes) -> &[EntityId] {
        self.follow(scene);
        let assets_changed =
            std::mem::replace(&mut self.assets_revision, scene.assets().authored_revision()) != self.assets_revision;
        if assets_changed || changes.kinds().intersects(Change::CREATED | Change::DESTROYED) {
            self.players.values_mut().for_each(|player| player.is_bound = false);
        }
        if !self.players.is_empty() || self.playing.is_some() {
            for (slot, change) in changes.matching(Change::COMPONENTS | Change::TRANSFORM) {
                let Some(id) = scene.entity_at(slot) else { continue };
                if change.contains(Change::COMPONENTS) {
                    self.obey_playing(scene, id);
                    self.players.entry(id).and_modify(|player| player.is_bound = false);
                }
                if let Some(player) = self.posers.get(&slot).and_then(|poser| self.players.get_mut(poser)) {
                    player.is_posed = false;
                }
            }
        }
        self.players.values_mut().for_each(|player| player.is_posed &= player.is_bound);
        self.deformed.update(scene, changes);
        self.deformed.changed()
    }

    /// For an animator that runs as a system: the entities whose deformation has changed since the last call.
    pub fn take_deformed(&mut self) -> impl Iterator<Item = EntityId> + use<> {
        std::mem::take(&mut self.untaken).into_iter()
    }

    /// Starts afresh on another scene, or another epoch of this one.
    fn follow(&mut self, scene: &Scene) {
        if self.epoch.replace(scene.epoch()).is_some_and(|epoch| epoch != scene.epoch()) {
            // If it is the same scene, it still has the poses.
            self.stop();
            *self = Self { epoch: self.epoch, released: std::mem::take(&mut self.released), ..Self::default() };
        }
    }

    /// How the entity's mesh is skinned and morphed, as of the last [`update`](Self::update).
    pub fn deformation(&self, id: EntityId) -> Option<&Deformation> {
        self.deformed.get(id)
    }

    /// Each entity that has a [`deformation`](Self::deformation), with that, in no promised order.
    #[doc(hidden)]
    pub fn deformations(&self) -> impl Iterator<Item = (EntityId, &Deformation)> {
        self.deformed.iter()
    }

    /// The world bounds of the vertices that the entity draws, as they are posed. It visits every one of them.
    pub fn tight_bounds(&self, scene: &Scene, id: EntityId) -> Aabb {
        let Some(renderer) = scene.get::<MeshRenderer>(id) else { return Aabb::EMPTY };
        let (mesh, deformation) = (scene.assets().mesh_or_placeholder(renderer.mesh), self.deformation(id));
        let position =
            |vertex| deformation.map_or(mesh.positions[vertex], |deformation| deformation.position(mesh, vertex));
        let world_from_entity = scene.world(id);
        Aabb::around(mesh.drawn_vertices().map(|vertex| world_from_entity.transform_point3(position(vertex))))
    }
}

impl std::fmt::Debug for Animator {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Animator").field("playheads", &self.players.len()).finish_non_exhaustive()
    }
}

fn duration(scene: &Scene, playhead: Playhead) -> f32 {
    scene.assets().clip(playhead.clip).map_or(0.0, |clip| clip.duration())
}
