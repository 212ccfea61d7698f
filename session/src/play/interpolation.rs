//! Draws Play between its steps, so that it is smooth on any display.
//!
//! Only the picture is blended, with its camera and its wireframes. The scene keeps the stepped values, so systems,
//! scripts and Stop never see any others.

use foldhash::HashMap;
use glam::Affine3A;
use maquette_extract::Extractor;
use maquette_runtime::Interpolator;
use maquette_scene::{Changes, EntityId, Scene, SceneRead};
use maquette_snapshot::Pose;

#[derive(Default)]
pub(super) struct BetweenSteps {
    worlds: Interpolator,
    /// Whether the clock took the last step, and runs on. A step that was asked for is shown whole.
    is_on: bool,
    /// The latest pose of each skinned or morphed mesh in Play.
    poses: HashMap<EntityId, Pose>,
    /// The poses that the last step replaced.
    earlier_poses: HashMap<EntityId, Pose>,
}

impl BetweenSteps {
    /// One that has already noted where everything in `scene` is, which its first frame would have to otherwise.
    pub fn of(scene: &Scene) -> Self {
        let mut interpolation = Self::default();
        interpolation.observe(scene, &Changes::default());
        interpolation
    }

    /// Takes in changes that are to show at once, such as edits.
    pub fn observe(&mut self, scene: &Scene, changes: &Changes) {
        self.worlds.observe(scene, changes);
    }

    /// Takes in a step of the clock's, whose changes are still in the scene's journal.
    pub fn observe_step(&mut self, scene: &mut Scene, extractor: &mut Extractor) {
        self.rest(scene, extractor);
        let changes = scene.pending_changes();
        self.worlds.observe_step(scene, &changes);
        self.is_on = true;
    }

    /// Takes in an entity's new pose; `None` if it has none to blend.
    pub fn observe_pose(&mut self, id: EntityId, pose: Option<&Pose>) {
        let replaced = match pose {
            Some(pose) => self.poses.insert(id, pose.clone()),
            None => self.poses.remove(&id),
        };
        if let Some(replaced) = replaced.filter(|_| self.is_on) {
            // Of several in one step, the first is where the step began.
            self.earlier_poses.entry(id).or_insert(replaced);
        }
    }

    /// Shows the scene as it is, until the clock's next step.
    pub fn rest(&mut self, scene: &Scene, extractor: &mut Extractor) {
        self.is_on = false;
        self.worlds.rest();
        for (id, _) in self.earlier_poses.drain() {
            extractor.set_pose(scene, id, self.poses.get(&id).cloned());
        }
    }

    /// Where the picture has a living entity, `share` of the way through a step.
    pub fn world(&self, scene: &Scene, id: EntityId, share: f32) -> Affine3A {
        self.worlds.world(scene, id, share)
    }

    /// Tells the extractor where the picture has all that is moving.
    pub fn show(&self, scene: &Scene, share: f32, extractor: &mut Extractor) {
        extractor.show_at(scene, self.worlds.moving(scene, share));
        for (&id, earlier) in &self.earlier_poses {
            if let Some(latest) = self.poses.get(&id).filter(|_| scene.is_alive(id)) {
                extractor.set_pose(scene, id, Some(blend(earlier, latest, share)));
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
