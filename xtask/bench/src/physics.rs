//! The `physics` suite: boxes that fall into a heap, boxes that sleep, and boxes that are only edited.
//!
//! Each simulation runs three ways: in bare rapier, through the runtime as a game runs it, and through the editor's
//! session. They take their steps by turns, so that a busy machine slows all alike.

use glam::Vec3;
use maquette_history::Operation;
use maquette_physics::{GRAVITY, Physics, SensorSwitches};
use maquette_runtime::{Mode, PlayerController, Runtime, STEP, Systems};
use maquette_scene::components::{Collider, Motion, RigidBody};
use maquette_scene::{Place, Scene, SceneRead, Transform};
use maquette_session::EditorSession;
use rapier3d::prelude::{ColliderBuilder, PhysicsWorld, Pose, RigidBodyBuilder};

use crate::measure::{Report, timed};
use crate::{Result, ensure};

const STEPS: usize = 300;
const LAYERS: usize = 8;
const SPACING: f32 = 2.0;
const FLOOR: Transform = Transform::at(Vec3::new(0.0, -0.5, 0.0)).with_scale(Vec3::new(2000.0, 1.0, 2000.0));

pub fn run(entities: usize) -> Result {
    let report = Report { suite: "physics", entities };
    let mut random = fastrand::Rng::with_seed(1);
    let mut tumble = |spot: Transform| spot.with_rotation(Vec3::from([(); 3].map(|()| random.f32() * 90.0)));
    let falling: Vec<_> = spots(entities, LAYERS, 3.0).map(&mut tumble).collect();
    let mut race = Race::new(&falling)?;
    race.report(&report, "falling")?;
    ensure(race.scene.roots().all(|id| race.scene.world(id).translation.y < 12.0), "the boxes did not fall")?;

    let resting: Vec<_> = spots(entities, 1, 0.5).collect();
    let mut race = Race::new(&resting)?;
    (0..STEPS).try_for_each(|_| race.step().map(drop))?;
    ensure(race.runtime.get::<Physics>().is_some_and(|physics| physics.awake_bodies() == 0), "the boxes are awake")?;
    race.report(&report, "sleeping")?;

    let mut session = report.once("edit_open", || {
        let mut session = EditorSession::new(level(&resting)?);
        session.update(0.0);
        Ok(session)
    })?;
    report.repeated("edit_idle", 1000, |_| {
        session.update(STEP);
        Ok(())
    })?;
    let last = session.scene().roots().last().map(|id| session.scene().uuid(id)).ok_or("the level is empty")?;
    report.repeated("edit_move_one", 1000, |run| {
        session.apply(Operation::set([last], "position.y", run + 1))?;
        session.update(STEP);
        Ok(())
    })?;
    report.once("play", || Ok(session.play()?))?;
    report.once("stop", || {
        session.stop();
        session.update(0.0);
        Ok(())
    })
}

/// Places on a square grid, in layers from a height up.
fn spots(count: usize, layers: usize, height: f32) -> impl Iterator<Item = Transform> {
    let side = (count as f32 / layers as f32).sqrt().ceil() as usize;
    (0..count).map(move |index| {
        let cell = Vec3::from([index % side, index / (side * side), index / side % side].map(|index| index as f32));
        Transform::at((cell - Vec3::new(0.5, 0.0, 0.5) * side as f32) * SPACING + Vec3::Y * height)
    })
}

fn level(boxes: &[Transform]) -> Result<Scene> {
    let mut scene = Scene::new();
    for (transform, motion) in
        [(FLOOR, Motion::Static)].into_iter().chain(boxes.iter().map(|&at| (at, Motion::Dynamic)))
    {
        let (id, mut body) = (scene.create_at(Place::ROOT, "Box", transform)?, RigidBody::default());
        body.motion = motion;
        scene.insert(id, Collider::default())?;
        scene.insert(id, body)?;
    }
    Ok(scene)
}

fn bare_world(boxes: &[Transform]) -> PhysicsWorld {
    let (mut world, like) = (PhysicsWorld::new(), RigidBody::default());
    (world.gravity, world.integration_parameters.dt) = (Vec3::NEG_Y * GRAVITY, STEP);
    let dynamic = RigidBodyBuilder::dynamic().linear_damping(like.linear_damping).angular_damping(like.angular_damping);
    for (at, body) in
        [(FLOOR, RigidBodyBuilder::fixed())].into_iter().chain(boxes.iter().map(|&at| (at, dynamic.clone())))
    {
        let half = at.scale / 2.0;
        let collider = ColliderBuilder::cuboid(half.x, half.y, half.z).friction(like.material.friction);
        world.insert(body.pose(Pose::from_parts(at.position, at.quat())), collider.density(like.material.density));
    }
    world
}

/// The same boxes, three ways.
struct Race {
    bare: PhysicsWorld,
    scene: Scene,
    runtime: Runtime,
    session: EditorSession,
}

impl Race {
    fn new(boxes: &[Transform]) -> Result<Self> {
        let (mut systems, mut scene) = (Systems::new(), level(boxes)?);
        systems.add(PlayerController::default()).add(Physics::new()).add(SensorSwitches::default());
        let mut runtime = systems.build()?;
        scene.take_changes();
        runtime.tick(&mut scene, Mode::Edit);
        let mut session = EditorSession::new(level(boxes)?);
        session.play()?;
        Ok(Self { bare: bare_world(boxes), scene, runtime, session })
    }

    /// The milliseconds that each took.
    fn step(&mut self) -> Result<[f64; 3]> {
        let ((), bare) = timed(|| {
            self.bare.step();
            Ok(())
        })?;
        let ((), game) = timed(|| {
            let warnings = self.runtime.tick(&mut self.scene, Mode::Play);
            let changes = self.scene.take_changes();
            self.runtime.observe(&self.scene, &changes);
            ensure(warnings.is_empty(), "a box is not simulated")
        })?;
        let ((), editor) = timed(|| Ok(self.session.step()?))?;
        Ok([bare, game, editor])
    }

    /// Reports the mean time of a step each way, and ours as a share of rapier's.
    fn report(&mut self, report: &Report, case: &str) -> Result {
        let times = (0..STEPS).map(|_| self.step()).collect::<Result<Vec<_>>>()?;
        let [bare, game, editor] = [0, 1, 2].map(|way| times.iter().map(|step| step[way]).sum::<f64>() / STEPS as f64);
        report.figure(&format!("{case}_bare_rapier"), bare, "ms");
        for (case, time) in [(case.to_owned(), game), (format!("{case}_in_editor"), editor)] {
            report.figure(&case, time, "ms");
            report.figure(&format!("{case}_ratio"), time / bare, "x");
        }
        Ok(())
    }
}
