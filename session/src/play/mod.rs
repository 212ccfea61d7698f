//! Play, Pause, Step and Stop.
//!
//! Play sets the authored scene aside with its history, and opens a copy whose history has no recovery log. Nothing
//! that happens in Play can reach what was set aside, so Stop is exact by construction: it drops the copy.
//!
//! The copy is a [fork](Scene::fork), which keeps every slot. So at Play the rows, the extractor and the GPU have nothing
//! to hear, and at Stop only what Play changed.

pub(crate) mod animate;
mod bodies;
pub(crate) mod changes;
mod interpolation;
mod keeping;
mod keeping_changes;
mod running;
mod systems;
mod wireframes;

use std::ops::Deref;

use glam::Affine3A;
use maquette_animation::Animator;
use maquette_extract::Extractor;
use maquette_physics::Physics;
use maquette_runtime::{Mode, Player, PlayerController};
use maquette_scene::{Changes, EntityId, Scene, SceneRead, Uuid, Warning};
use maquette_snapshot::Pose;

use self::interpolation::BetweenSteps;
use self::systems::SystemSet;

/// Whether the level is being edited or played.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PlayState {
    /// The scene is the authored one, and nothing steps.
    Editing,
    /// The scene is a copy, which steps with the clock.
    Playing,
    /// The scene is a copy, which steps only when told to.
    Paused,
}

/// The systems, which also run while editing, and the state of a level that is being played.
#[derive(Default)]
pub(crate) struct Play {
    systems: SystemSet,
    interpolation: BetweenSteps,
    /// `None` while editing.
    run: Option<Playthrough>,
    /// The scene's revision when a task was last at work on its colliders' shapes, unless that task has finished.
    shapes_tried_at: Option<u64>,
    /// Whether the last frame left out wireframes that were asked for.
    are_wireframes_partial: bool,
}

/// From Play to Stop.
struct Playthrough {
    before: BeforePlay,
    is_paused: bool,
    /// As of the last step.
    player: Option<Player>,
}

/// What the user had chosen before Play, which Stop gives back.
#[derive(Default)]
struct BeforePlay {
    selected: Vec<Uuid>,
    active: Option<Uuid>,
    is_grid_selected: bool,
    looking_through: Option<Uuid>,
}

impl Play {
    pub fn state(&self) -> PlayState {
        match &self.run {
            None => PlayState::Editing,
            Some(Playthrough { is_paused: false, .. }) => PlayState::Playing,
            Some(Playthrough { is_paused: true, .. }) => PlayState::Paused,
        }
    }

    /// Whether the level is being played, paused or not.
    pub fn is_on(&self) -> bool {
        self.run.is_some()
    }

    /// Whether the scene changes in every frame by itself.
    pub fn is_moving(&self) -> bool {
        self.state() == PlayState::Playing || self.is_previewing()
    }

    /// Whether a clip's preview is running. While the level is played, its steps move the clips instead.
    fn is_previewing(&self) -> bool {
        !self.is_on() && self.animator().is_running()
    }

    pub fn animator(&self) -> impl Deref<Target = Animator> {
        self.systems.animator()
    }

    fn physics(&self) -> Option<impl Deref<Target = Physics>> {
        self.systems.runtime.get::<Physics>()
    }

    pub fn physics_mut(&mut self) -> Option<&mut Physics> {
        self.systems.runtime.get_mut()
    }

    fn player(&self, scene: &Scene) -> Option<Player> {
        self.run.as_ref()?.player.filter(|player| scene.is_alive(player.character))
    }

    /// `scene` is the copy that is to be played.
    fn begin(&mut self, scene: &Scene, before: BeforePlay) {
        self.run = Some(Playthrough { before, is_paused: false, player: None });
        self.systems.animator_mut().play(scene);
    }

    fn pause(&mut self, scene: &Scene, extractor: &mut Extractor) {
        if let Some(run) = &mut self.run {
            run.is_paused = true;
            self.interpolation.rest(scene, extractor);
        }
    }

    fn resume(&mut self) {
        if let Some(run) = &mut self.run {
            run.is_paused = false;
        }
    }

    /// Also hands over the interpolation, which is as large as the scene, for the caller to free.
    fn end(&mut self) -> Option<(BeforePlay, BetweenSteps)> {
        let run = self.run.take()?;
        Some((run.before, std::mem::take(&mut self.interpolation)))
    }

    /// Runs the systems once, and gives their warnings.
    fn tick(&mut self, scene: &mut Scene, tick: Tick, extractor: &mut Extractor) -> Vec<Warning> {
        let mode = if tick == Tick::SetUp { Mode::Edit } else { Mode::Play };
        let warnings = self.systems.runtime.tick_typed(scene, mode);
        if tick == Tick::ByTheClock {
            self.interpolation.observe_step(scene, extractor);
        } else {
            self.interpolation.rest(scene, extractor);
        }
        if let Some(run) = &mut self.run {
            run.player = PlayerController::players(scene).first().copied();
        }
        warnings
    }

    pub fn advance_previews(&mut self, scene: &Scene, seconds: f32) {
        if self.is_previewing() {
            self.systems.animator_mut().advance(scene, seconds);
        }
    }

    /// Puts the clips' poses into the scene, ahead of propagating it.
    pub fn pose(&mut self, scene: &mut Scene) {
        self.systems.animator_mut().pose(scene);
    }

    pub fn needs_posing(&mut self) -> bool {
        self.systems.animator_mut().needs_posing()
    }

    /// Takes in a drained journal.
    pub fn observe(&mut self, scene: &Scene, changes: &Changes) {
        if self.is_on() {
            self.interpolation.observe(scene, changes);
        }
        self.systems.runtime.observe(scene, changes);
    }

    /// Hands the extractor the skinned and morphed meshes whose poses have changed, and says whether there were any.
    pub fn deform(&mut self, scene: &Scene, extractor: &mut Extractor) -> bool {
        let is_on = self.is_on();
        let animator = self.systems.animator_mut();
        let mut is_changed = false;
        for id in animator.take_deformed() {
            let pose = animator.deformation(id).map(|deformation| {
                let bounds = [deformation.bounds.min, deformation.bounds.max];
                Pose::new(deformation.joints.clone(), deformation.weights.clone(), bounds)
            });
            self.interpolation.observe_pose(id, pose.as_ref().filter(|_| is_on));
            extractor.set_pose(scene, id, pose);
            is_changed = true;
        }
        is_changed
    }

    /// Where the picture has a living entity, which between two steps is not where the scene has it.
    pub fn drawn_world(&self, scene: &Scene, id: EntityId) -> Affine3A {
        self.interpolation.world(scene, id, self.systems.runtime.step_share())
    }

    /// Tells the extractor where this frame has what is moving.
    pub fn draw_between_steps(&self, scene: &Scene, extractor: &mut Extractor) {
        self.interpolation.show(scene, self.systems.runtime.step_share(), extractor);
    }
}

/// Why the systems run.
#[derive(Clone, Copy, PartialEq)]
enum Tick {
    /// To make the bodies as Play starts. No time passes.
    SetUp,
    /// For a step that is due, which the picture then eases through.
    ByTheClock,
    /// For a step that the user asked for, which is shown whole.
    OnRequest,
}

#[cfg(test)]
mod tests {
    use maquette_scene::components::{Collider, Motion, RigidBody};

    use super::*;

    #[test]
    fn only_a_level_that_is_being_played_can_be_paused_and_resumed() {
        let (mut play, scene, mut extractor) = (Play::default(), Scene::new(), Extractor::default());
        play.pause(&scene, &mut extractor);
        play.resume();
        assert_eq!((play.state(), play.is_moving()), (PlayState::Editing, false));

        play.begin(&scene, BeforePlay { is_grid_selected: true, ..BeforePlay::default() });
        play.pause(&scene, &mut extractor);
        assert_eq!((play.state(), play.is_moving()), (PlayState::Paused, false));
        play.resume();
        assert_eq!((play.state(), play.is_moving()), (PlayState::Playing, true));

        assert!(play.end().unwrap().0.is_grid_selected);
        assert!(play.end().is_none());
    }

    #[test]
    fn the_picture_lags_a_step_of_the_clock_and_shows_a_requested_one_whole() {
        let (mut play, mut scene, mut extractor) = (Play::default(), Scene::new(), Extractor::default());
        let ball = scene.create("Ball").unwrap();
        let mut body = RigidBody::default();
        body.motion = Motion::Dynamic;
        scene.insert(ball, body).unwrap();
        scene.insert(ball, Collider::default()).unwrap();
        play.begin(&scene, BeforePlay::default());

        let mut lag_after = |tick| {
            assert!(play.tick(&mut scene, tick, &mut extractor).is_empty());
            let changes = scene.take_changes();
            play.observe(&scene, &changes);
            play.drawn_world(&scene, ball).translation.y - scene.world(ball).translation.y
        };
        assert_eq!(lag_after(Tick::SetUp), 0.0);
        assert!(lag_after(Tick::ByTheClock) > 0.0);
        assert_eq!(lag_after(Tick::OnRequest), 0.0);
    }
}
