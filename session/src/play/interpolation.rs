//! Draws Play between its steps, so that it is smooth on any display.
//!
//! Only the picture is blended, with its camera and its wireframes. The scene keeps the stepped values, so systems,
//! scripts and Stop never see any others.

use foldhash::HashMap;
use glam::Affine3A;
use maquette_runtime::Interpolator;
use maquette_scene::{Changes, EntityId, Scene, SceneRead};
use maquette_snapshot::Pose;

use crate::EditorSession;

#[derive(Default)]
pub(crate) struct Interpolation {
    worlds: Interpolator,
    /// Whether the clock took the last step, and runs on. A step that was asked for is shown whole.
    is_on: bool,
    /// The latest pose of each skinned or morphed mesh in Play.
    poses: HashMap<EntityId, Pose>,
    /// The poses that the last step replaced.
    earlier_poses: HashMap<EntityId, Pose>,
}

impl Interpolation {
    /// One that has already noted where everything in `scene` is, which its first frame would have to otherwise.
    pub fn of(scene: &Scene) -> Self {
        let mut interpolation = Self::default();
        interpolation.worlds.observe(scene, &Changes::default());
        interpolation
    }
}

impl EditorSession {
    /// Takes in a step of the clock's, whose changes are still in the scene's journal.
    pub(crate) fn interpolate_step(&mut self) {
        self.end_interpolation();
        let changes = self.scene.pending_changes();
        self.interpolation.worlds.observe_step(&self.scene, &changes);
        self.interpolation.is_on = true;
    }

    /// Shows the scene as it is, until the clock's next step.
    pub(crate) fn end_interpolation(&mut self) {
        let Interpolation { worlds, is_on, poses, earlier_poses } = &mut self.interpolation;
        *is_on = false;
        worlds.rest();
        for (id, _) in earlier_poses.drain() {
            self.extractor.set_pose(&self.scene, id, poses.get(&id).cloned());
        }
    }

    pub(crate) fn interpolate_changes(&mut self, changes: &Changes) {
        if self.play.is_some() {
            self.interpolation.worlds.observe(&self.scene, changes);
        }
    }

    pub(crate) fn interpolate_pose(&mut self, id: EntityId, pose: Option<&Pose>) {
        let Interpolation { is_on, poses, earlier_poses, .. } = &mut self.interpolation;
        let replaced = match pose.filter(|_| self.play.is_some()) {
            Some(pose) => poses.insert(id, pose.clone()),
            None => poses.remove(&id),
        };
        if let Some(replaced) = replaced.filter(|_| *is_on) {
            earlier_poses.entry(id).or_insert(replaced);
        }
    }

    /// Where the picture has a living entity.
    pub(crate) fn drawn_world(&self, id: EntityId) -> Affine3A {
        self.interpolation.worlds.world(&self.scene, id, self.systems.runtime.step_share())
    }

    /// Tells the extractor where this frame has what is moving.
    pub(crate) fn draw_between_steps(&mut self) {
        let Interpolation { worlds, poses, earlier_poses, .. } = &self.interpolation;
        let share = self.systems.runtime.step_share();
        self.extractor.show_at(&self.scene, worlds.moving(&self.scene, share));
        for (&id, earlier) in earlier_poses {
            if let Some(latest) = poses.get(&id).filter(|_| self.scene.is_alive(id)) {
                self.extractor.set_pose(&self.scene, id, Some(blend(earlier, latest, share)));
            }
        }
    }
}

/// Skinning is linear in the joints, so this moves each vertex straight from one pose to the other.
fn blend(from: &Pose, to: &Pose, share: f32) -> Pose {
    let mut pose = to.clone();
    for (joint, earlier) in pose.joints.iter_mut().zip(&from.joints) {
        joint.matrix3 = earlier.matrix3 * (1.0 - share) + joint.matrix3 * share;
        joint.translation = earlier.translation.lerp(joint.translation, share);
    }
    for (weight, earlier) in pose.weights.iter_mut().zip(&from.weights) {
        *weight = earlier + (*weight - earlier) * share;
    }
    pose.bounds = [from.bounds[0].min(to.bounds[0]), from.bounds[1].max(to.bounds[1])];
    pose
}
