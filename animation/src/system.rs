//! The animator as one of a game's systems.

use maquette_runtime::{Access, Stage, System, WorldTick};
use maquette_scene::components::Animation;
use maquette_scene::{Changes, Scene, Transform};

use crate::Animator;

/// Each step moves the clips whose `playing` is set. [`Animator::take_deformed`] says what to draw anew.
impl System for Animator {
    fn access(&self) -> Access {
        Access::new(Stage::Animation).reads::<Animation>().writes::<Transform>()
    }

    fn observe(&mut self, scene: &Scene, changes: &Changes) {
        let deformed = self.update(scene, changes).to_vec();
        self.untaken.extend(deformed);
    }

    fn tick(&mut self, tick: &mut WorldTick<'_>) {
        let scene = tick.scene();
        if !self.is_playing_level() {
            self.play(scene);
        }
        self.advance(scene, tick.seconds());
        self.sample_poses(scene, |id, pose| tick.set_pose(id, pose));
    }
}
