//! Lets props fall onto what is under them, with or without colliders, and says where they come to rest.
//!
//! It plays a small scene of its own, the [stage](crate::stage). Under a parent that is scaled unevenly a prop changes
//! shape as it turns, so there its colliders are made anew as it goes.

use foldhash::HashSet;
use glam::{Affine3A, Mat3A, Vec3};
use maquette_assets::Mesh;
use maquette_runtime::{Mode, Runtime, Systems, WorldPose};
use maquette_scene::file::Progress;
use maquette_scene::{EntityId, Scene, SceneError, SceneRead, Transform, Warning};
use rapier3d::prelude::Pose;

use crate::Physics;
use crate::stage::{REACH, SettleStage};
use crate::sync::body_warning;

/// A minute, which is a fall of nearly 400 m.
const MAX_STEPS: usize = 3600;
/// A move of fewer metres, or a turn of fewer radians, is only a tremor.
const TREMOR: f32 = 2e-3;
/// Ten seconds of tumbling. One that is still moving then only rocks, and each new hull takes milliseconds.
const MAX_REMAKES: u32 = 600;
/// How many steps in a row the props may only tremble before they count as at rest, asleep or not.
const PATIENCE: usize = 60;
/// Most props have landed after this many steps. It only paces the progress bar.
const USUAL_STEPS: f32 = 120.0;

/// Where props came to rest.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Settled {
    /// The new local transform of each one that did.
    pub transforms: Vec<(EntityId, Transform)>,
    /// Which ones did not, and why.
    pub warnings: Vec<String>,
    /// The same [`warnings`](Self::warnings), each with its kind and its entity.
    pub typed_warnings: Vec<Warning>,
    /// How many steps it took, for tests and profiles.
    #[doc(hidden)]
    pub steps: usize,
}

/// Drops each of `props` with all below it, as one body: its colliders, and the hull of what it draws besides. One that
/// starts inside something is first moved out. Everything else stands still, and is as solid as its collider or else
/// its mesh. `scene` must be propagated, and is not changed.
///
/// If a skin or a morph bends an entity's mesh, `bent` gives the positions of its vertices, in that entity's space.
pub fn settle(
    scene: &Scene,
    props: &[EntityId],
    bent: impl Fn(EntityId, &Mesh) -> Option<Vec<Vec3>>,
) -> Result<Settled, SceneError> {
    Settling::new(scene, props, bent)?.run(&Progress::new())
}

/// [`settle`] in two parts, of which the slow one needs no scene, and so can run on another thread.
#[derive(Debug)]
pub struct Settling {
    stage: SettleStage,
    warnings: Vec<Warning>,
}

impl Settling {
    /// Copies the props, and what they could land on.
    pub fn new(
        scene: &Scene,
        props: &[EntityId],
        bent: impl Fn(EntityId, &Mesh) -> Option<Vec<Vec3>>,
    ) -> Result<Self, SceneError> {
        if !props.iter().all(|&prop| scene.is_alive(prop)) {
            return Err(SceneError::Dead);
        }
        let mut props = props.to_vec();
        scene.reduce_to_roots(&mut props);
        props.retain(|&prop| scene.inherited_flags(prop).active && scene.parent_world(prop).inverse().is_finite());
        Ok(Self { stage: SettleStage::new(scene, &props, &bent)?, warnings: Vec::new() })
    }

    /// Also copies what they could land on in another scene, which must be propagated.
    pub fn among(mut self, scenery: &Scene) -> Result<Self, SceneError> {
        self.stage.add_scenery(scenery)?;
        Ok(self)
    }

    /// Lets them fall. If it is cancelled, it soon returns with none moved.
    pub fn run(mut self, progress: &Progress) -> Result<Settled, SceneError> {
        let starts = self.poses();
        let mut systems = Systems::new();
        systems.add(Physics::new());
        let mut runtime = systems.build().expect("one system can't conflict");
        progress.stage(0.0..0.2, || self.make_bodies(&mut runtime, progress));
        progress.stage(0.2..0.3, || self.make_room(&mut runtime, progress))?;
        let steps = progress.stage(0.3..1.0, || self.fall(&mut runtime, progress))?;
        if progress.is_cancelled() {
            return Ok(Settled::default());
        }

        let mut transforms = Vec::new();
        let scene = &self.stage.scene;
        for (prop, start) in self.stage.props.iter().zip(starts) {
            if !scene.inherited_flags(prop.stand_in).active {
                self.warnings.push(body_warning(
                    scene,
                    prop.stand_in,
                    "has nothing to land on, so it stays where it is",
                ));
                continue;
            }
            let end = WorldPose::of(scene, prop.stand_in);
            // One that was at rest already has only trembled.
            if !end.matrix().abs_diff_eq(start, TREMOR) {
                transforms.push((prop.original, end.local_for(scene, prop.stand_in)));
            }
        }
        for warning in &mut self.warnings {
            warning.entity = warning.entity.and_then(|stand_in| self.stage.originals.get(&stand_in).copied());
        }
        Ok(Settled { transforms, warnings: Warning::texts(&self.warnings), typed_warnings: self.warnings, steps })
    }

    fn poses(&self) -> Vec<Affine3A> {
        self.stage.props.iter().map(|prop| WorldPose::of(&self.stage.scene, prop.stand_in).matrix()).collect()
    }

    fn tick(&mut self, runtime: &mut Runtime, mode: Mode) {
        self.warnings.extend(runtime.tick_typed(&mut self.stage.scene, mode));
        let changes = self.stage.scene.take_changes();
        runtime.observe(&self.stage.scene, &changes);
    }

    /// A tick can't be interrupted, so the slow shapes are made between two.
    fn make_bodies(&mut self, runtime: &mut Runtime, progress: &Progress) {
        physics(runtime).limit_shapes_per_tick(Some(0));
        self.tick(runtime, Mode::Edit);
        if let Some(shapes) = physics(runtime).deferred_shapes() {
            shapes.make(progress);
            self.tick(runtime, Mode::Edit);
        }
    }

    /// Moves each prop out of the surroundings and the props below it, from the lowest up.
    fn make_room(&mut self, runtime: &mut Runtime, progress: &Progress) -> Result<(), SceneError> {
        let (physics, scene) = (physics(runtime), &mut self.stage.scene);
        let with_height = |id| Some((physics.body_bounds(id)?.mins.y, id));
        let mut order: Vec<_> = self.stage.props.iter().filter_map(|prop| with_height(prop.stand_in)).collect();
        order.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut unplaced: HashSet<EntityId> = order.iter().map(|&(_, id)| id).collect();
        for (index, &(_, id)) in order.iter().enumerate() {
            if progress.is_cancelled() {
                break;
            }
            if let (Some(offset), Some(body)) = (physics.way_into_the_open(id, &unplaced), physics.tracker.body(id)) {
                let moved = Pose::from_translation(offset) * *physics.world.bodies[body.handle].position();
                physics.teleport(body.handle, moved);
                let mut transform = scene.transform(id);
                transform.position += scene.parent_world(id).inverse().transform_vector3(offset);
                scene.set_transform(id, transform)?;
            }
            unplaced.remove(&id);
            progress.set_fraction(index as f32 / order.len() as f32);
        }
        scene.propagate();
        Ok(())
    }

    /// Steps until the props rest, and gives the number of steps. One that falls past everything is hidden.
    fn fall(&mut self, runtime: &mut Runtime, progress: &Progress) -> Result<usize, SceneError> {
        let stand_ins: Vec<EntityId> = self.stage.props.iter().map(|prop| prop.stand_in).collect();
        // With the axes that each one's colliders were made for, and how often they have been made anew.
        let mut stretched = Vec::new();
        for &id in stand_ins.iter().filter(|&&id| is_uneven(self.stage.scene.parent_world(id))) {
            stretched.push((id, self.stage.scene.world(id).matrix3, 0));
        }
        let mut last_move = (0, self.poses());
        let mut done = 0.0_f32;
        for step in 1..=MAX_STEPS {
            if progress.is_cancelled() {
                return Ok(step);
            }
            self.tick(runtime, Mode::Play);
            let poses = self.poses();
            if poses.iter().zip(&last_move.1).any(|(now, then)| !now.abs_diff_eq(*then, TREMOR)) {
                last_move = (step, poses);
            }
            let (physics, scene) = (physics(runtime), &mut self.stage.scene);
            let awake = physics.awake_bodies();
            if awake == 0 || step - last_move.0 >= PATIENCE {
                return Ok(step);
            }

            for &id in &stand_ins {
                if scene.world(id).translation.y < self.stage.lowest - REACH {
                    scene.set_flags(id, scene.flags(id).with_active(false))?;
                }
            }
            scene.propagate();
            for (id, made_for, remakes) in &mut stretched {
                let axes = scene.world(*id).matrix3;
                if *remakes < MAX_REMAKES && !(axes * made_for.inverse()).abs_diff_eq(Mat3A::IDENTITY, TREMOR) {
                    *made_for = axes;
                    *remakes += 1;
                    physics.tracker.queue.push(id.slot());
                    physics.tracker.queue.extend(crate::child_colliders(scene, *id).into_iter().map(EntityId::slot));
                }
            }

            // Nobody knows how long it will take, so the bar slows down, and leaps as props fall asleep.
            let by_time = step as f32 / (step as f32 + USUAL_STEPS);
            let by_sleep = 1.0 - awake as f32 / stand_ins.len() as f32;
            done = done.max(by_time + (1.0 - by_time) * by_sleep);
            progress.set_fraction(done);
        }
        Ok(MAX_STEPS)
    }
}

fn physics(runtime: &mut Runtime) -> &mut Physics {
    runtime.get_mut().expect("it is the stage's one system")
}

/// Whether it scales some directions more than others.
fn is_uneven(world_from_local: Affine3A) -> bool {
    let products = world_from_local.matrix3.transpose() * world_from_local.matrix3;
    !(products * products.x_axis.x.recip()).abs_diff_eq(Mat3A::IDENTITY, 1e-3)
}
