//! The physics system: drain the queue, move characters, step, and write back what moved.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;
use maquette_assets::{Asset, Mirror};
use maquette_runtime::{Access, Characters, Mode, STEP, Stage, System, WorldPose, WorldTick};
use maquette_scene::components::{CharacterController, Collider, RigidBody};
use maquette_scene::{Changes, EntityId, Epoch, Scene, SceneRead, Transform, Warning};
use rapier3d::prelude::PhysicsWorld;

use crate::Contact;
use crate::bodies::MAX_SPEED;
use crate::character::Walker;
use crate::events::Touches;
use crate::membership::{Owners, unpack};
use crate::mesh_contacts::Dispatcher;
use crate::seams::Seams;
use crate::shapes::{MeshShape, Shapes};
use crate::sync::{LOST, body_warning};
use crate::tracking::Tracker;

/// The pull downwards, in metres a second squared.
pub const GRAVITY: f32 = 9.81;

/// How much work a [`Physics`] has done for its present scene.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Statistics {
    /// Steps taken.
    pub steps: u64,
    /// Times that an entity was compared with its body.
    pub entities_synced: u64,
    /// Colliders built or rebuilt.
    pub bodies_built: u64,
    /// Poses written to the scene.
    pub poses_written: u64,
}

/// The system that simulates a scene's bodies and characters. While editing it keeps its bodies in step with the
/// scene, so that queries and wireframes work, but nothing moves.
///
/// Another system that declares that it reads this one can make queries, and never runs at the same time as a step.
pub struct Physics {
    pub(crate) world: PhysicsWorld,
    pub(crate) tracker: Tracker,
    pub(crate) seams: Seams,
    pub(crate) shapes: Shapes,
    /// How many vertices a tick that does not step may make into shapes.
    pub(crate) shape_limit: Option<usize>,
    /// The colliders that this has left without a shape.
    pub(crate) awaited_shapes: BTreeMap<EntityId, Arc<MeshShape>>,
    /// Whether hidden entities get bodies too, for finding their faults.
    pub(crate) builds_hidden: bool,
    pub(crate) characters: BTreeMap<EntityId, Walker>,
    /// For each layer, a bit for each layer that it meets.
    pub(crate) layers: [u32; 32],
    pub(crate) layers_changed: bool,
    pub(crate) contacts: Vec<Contact>,
    pub(crate) touches: Touches,
    pub(crate) warnings: Vec<Warning>,
    pub(crate) statistics: Statistics,
    /// The entities whose poses were written in this step.
    written: Vec<EntityId>,
    epoch: Option<Epoch>,
    meshes: Mirror,
}

impl Default for Physics {
    fn default() -> Self {
        Self::new()
    }
}

impl Physics {
    /// A system with no bodies. It finds them on its first tick, and again whenever the scene's epoch changes.
    pub fn new() -> Self {
        let mut world = PhysicsWorld::new();
        world.gravity = Vec3::NEG_Y * GRAVITY;
        world.integration_parameters.dt = STEP;
        world.integration_parameters.normalized_max_linear_velocity = MAX_SPEED;
        world.narrow_phase.set_query_dispatcher(Dispatcher);
        Self {
            world,
            tracker: Tracker::default(),
            seams: Seams::default(),
            shapes: Shapes::default(),
            shape_limit: None,
            awaited_shapes: BTreeMap::new(),
            builds_hidden: false,
            characters: BTreeMap::new(),
            layers: std::array::from_fn(|layer| if layer < 2 { u32::MAX } else { 0b11 | 1 << layer }),
            layers_changed: false,
            contacts: Vec::new(),
            touches: Touches::default(),
            warnings: Vec::new(),
            statistics: Statistics::default(),
            written: Vec::new(),
            epoch: None,
            meshes: Mirror::default(),
        }
    }

    /// Says whether bodies on two layers meet. At first layers 0 and 1 meet all, and each other layer only those and
    /// itself. Layers above 31 count as 31.
    pub fn set_layers_meet(&mut self, first: u8, second: u8, meet: bool) {
        let [first, second] = [first, second].map(|layer| usize::from(layer).min(self.layers.len() - 1));
        for (layer, other) in [(first, second), (second, first)] {
            self.layers[layer] = self.layers[layer] & !(1 << other) | u32::from(meet) << other;
        }
        self.layers_changed = true;
        self.tracker.queue_where(|_| true);
    }

    /// How much work it has done, for tests and profiles.
    #[doc(hidden)]
    pub fn statistics(&self) -> Statistics {
        self.statistics
    }

    /// Whether it has no bodies.
    pub fn is_empty(&self) -> bool {
        self.world.bodies.is_empty()
    }

    /// How many bodies are awake.
    pub fn awake_bodies(&self) -> usize {
        self.world.active_bodies().count()
    }

    /// A body's velocity in metres a second, and its spin in radians a second. A child collider answers for its body.
    pub fn velocities(&self, id: EntityId) -> Option<(Vec3, Vec3)> {
        let body = &self.world.bodies[self.tracker.whole_body(id)?.handle];
        Some((body.linvel(), body.angvel()))
    }

    /// Strikes a dynamic body at its centre of mass, in newton seconds. An impulse that is not finite is ignored.
    pub fn apply_impulse(&mut self, id: EntityId, impulse: Vec3) {
        if let Some(body) = self.tracker.whole_body(id).filter(|_| impulse.is_finite()) {
            self.world.bodies[body.handle].apply_impulse(impulse, true);
        }
    }

    fn follow_scene(&mut self, scene: &Scene) {
        if self.epoch != Some(scene.epoch()) {
            let leaves_out_plain_brushes = self.tracker.leaves_out_plain_brushes;
            *self = Self {
                layers: self.layers,
                shapes: std::mem::take(&mut self.shapes),
                shape_limit: self.shape_limit,
                epoch: Some(scene.epoch()),
                ..Self::new()
            };
            self.tracker.leaves_out_plain_brushes = leaves_out_plain_brushes;
            self.tracker.queue_all(scene);
        }
        self.follow_meshes(scene, &Changes::default());
    }

    /// A mesh that comes with its users, as in an import, is met among the `changes` and disturbs no other body.
    fn follow_meshes(&mut self, scene: &Scene, changes: &Changes) {
        let changed = self.meshes.update(scene.assets(), |asset| matches!(asset, Asset::Mesh(_)));
        if scene.has_unchanged_users(changed, changes) {
            self.tracker.queue_where(|tracked| tracked.piece.as_ref().is_none_or(|it| it.fingerprint.uses_meshes()));
        }
    }

    fn write_back(&mut self, tick: &mut WorldTick<'_>) {
        let (scene, Self { world, tracker, written, .. }) = (tick.scene(), &mut *self);
        let simulated = |id: EntityId| tracker.body(id).filter(|body| body.role.is_simulated());
        written.extend(
            world.active_bodies().map(|(_, body)| unpack(body.user_data)).filter(|&id| simulated(id).is_some()),
        );

        // A body that sleeps must stay where it is when a body above it in the hierarchy moves.
        let mut below: Vec<EntityId> = written.iter().flat_map(|&id| scene.children(id)).collect();
        while let Some(id) = below.pop() {
            match simulated(id) {
                Some(body) if world.bodies[body.handle].is_sleeping() => written.push(id),
                Some(_) => continue,
                None => {}
            }
            below.extend(scene.children(id));
        }

        for (&id, body) in written.iter().filter_map(|id| Some((id, tracker.body(*id)?))) {
            let pose = world.bodies[body.handle].position();
            tick.set_world_pose(id, WorldPose { position: pose.translation, rotation: pose.rotation });
        }
        self.statistics.poses_written += self.written.len() as u64;
    }

    fn warn_of_lost_bodies(&mut self, scene: &Scene) {
        let quarantine = self.world.quarantine();
        let bodies = quarantine.bodies().iter().map(|&handle| self.world.bodies[handle].user_data);
        for user_data in
            bodies.chain(quarantine.colliders().iter().map(|&handle| self.world.colliders[handle].user_data))
        {
            self.warnings.push(body_warning(scene, unpack(user_data), LOST));
        }
    }
}

impl System for Physics {
    fn access(&self) -> Access {
        let access =
            Access::new(Stage::Physics).reads::<Collider>().reads::<RigidBody>().reads::<CharacterController>();
        access.writes::<Transform>().writes::<Characters>().while_editing()
    }

    fn observe(&mut self, scene: &Scene, changes: &Changes) {
        if self.epoch == Some(scene.epoch()) {
            self.tracker.queue_changed(scene, changes);
            self.follow_meshes(scene, changes);
        }
    }

    fn tick(&mut self, tick: &mut WorldTick<'_>) {
        let (scene, is_stepping) = (tick.scene(), tick.mode() == Mode::Play);
        self.follow_scene(scene);
        self.resume_shapes(is_stepping);
        self.drain_queue(scene, is_stepping);
        self.layers_changed = false;
        if is_stepping {
            if let Some(mut motions) = tick.write::<Characters>() {
                self.move_characters(scene, &mut motions);
            }
            self.step_and_collect_contacts();
            self.statistics.steps += 1;
            self.warn_of_lost_bodies(scene);
            self.write_back(tick);
        }
        for warning in self.warnings.drain(..) {
            tick.warn_typed(warning);
        }
    }

    fn merged(&mut self, scene: &Scene) {
        for id in self.written.drain(..) {
            let Some(body) = self.tracker.body(id) else { continue };
            // Its child colliders have moved with it, in rapier as in the scene.
            let colliders = self.world.bodies[body.handle].colliders().iter();
            let members = colliders.map(|&collider| Owners::of(&self.world.colliders[collider]).collider);
            for member in members.filter(|&member| member != id).chain([id]) {
                if let Some(tracked) = self.tracker.get_mut(member) {
                    tracked.seen_world = scene.world(member);
                }
            }
        }
    }
}

impl std::fmt::Debug for Physics {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Physics").field("bodies", &self.world.bodies.len()).finish_non_exhaustive()
    }
}
