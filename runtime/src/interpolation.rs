//! Where to draw what moves, in a frame that falls between two steps.
//!
//! The scene holds only stepped values. This remembers where the last step found each entity that it moved, and blends
//! from there, so the picture is up to a step behind the scene.

use std::collections::BTreeMap;

use glam::{Affine3A, Mat3A, Vec3A};
use maquette_scene::{Change, Changes, EntityId, Epoch, Scene, SceneRead};

use crate::WorldPose;

/// Smooths motion for a display that does not keep time with the steps. It must see every [`Changes`] of the scene,
/// from before the first step on.
///
/// ```
/// use glam::Vec3;
/// use maquette_runtime::Interpolator;
/// use maquette_scene::{Scene, Transform};
///
/// let (mut scene, mut interpolator) = (Scene::new(), Interpolator::default());
/// let cart = scene.create("Cart")?;
/// let changes = scene.take_changes();
/// interpolator.observe(&scene, &changes);
///
/// // In place of `Runtime::tick`:
/// scene.set_transform(cart, Transform::at(Vec3::X))?;
/// let changes = scene.take_changes();
/// interpolator.observe_step(&scene, &changes);
///
/// // With the share from `Runtime::step_share`:
/// assert_eq!(interpolator.world(&scene, cart, 0.25).translation.x, 0.25);
/// # Ok::<(), maquette_scene::SceneError>(())
/// ```
#[derive(Debug, Default)]
pub struct Interpolator {
    epoch: Option<Epoch>,
    /// Each slot's world matrix as it was last seen. Nobody knows before a step what it will move.
    latest: Vec<Affine3A>,
    /// Where the last step found what it moved.
    earlier: BTreeMap<EntityId, Affine3A>,
}

impl Interpolator {
    /// Takes in the changes that one step made. What it moved glides.
    pub fn observe_step(&mut self, scene: &Scene, changes: &Changes) {
        self.rest();
        self.follow(scene, changes, true);
    }

    /// Takes in changes that no step made. What they moved is in its new place at once.
    pub fn observe(&mut self, scene: &Scene, changes: &Changes) {
        self.follow(scene, changes, false);
    }

    /// Puts everything where the scene has it until the next step, as for a pause.
    pub fn rest(&mut self) {
        self.earlier.clear();
    }

    /// The world matrix at which to draw an entity, a `share` from 0 to 1 of the way through the last step.
    ///
    /// # Panics
    ///
    /// If the entity is not alive.
    pub fn world(&self, scene: &Scene, id: EntityId, share: f32) -> Affine3A {
        match self.earlier.get(&id) {
            Some(&earlier) => blend(earlier, scene.world(id), share),
            None => scene.world(id),
        }
    }

    /// Each entity that the last step moved, with its [`world`](Self::world).
    pub fn moving(&self, scene: &Scene, share: f32) -> impl Iterator<Item = (EntityId, Affine3A)> {
        let living = self.earlier.iter().filter(|(id, _)| scene.is_alive(**id));
        living.map(move |(&id, &earlier)| (id, blend(earlier, scene.world(id), share)))
    }

    fn follow(&mut self, scene: &Scene, changes: &Changes, is_step: bool) {
        if self.epoch.replace(scene.epoch()) != Some(scene.epoch()) {
            let world_at = |slot| scene.entity_at(slot).map_or(Affine3A::IDENTITY, |id| scene.world(id));
            self.latest = (0..scene.slot_count()).map(world_at).collect();
            self.earlier.clear();
            return;
        }
        self.latest.resize(scene.slot_count() as usize, Affine3A::IDENTITY);
        for (slot, change) in changes.matching(Change::WORLD) {
            let Some(id) = scene.entity_at(slot) else { continue };
            let before = std::mem::replace(&mut self.latest[id.index()], scene.world(id));
            if before == scene.world(id) {
                continue;
            }
            if is_step && !change.contains(Change::CREATED) {
                self.earlier.insert(id, before);
            } else {
                self.earlier.remove(&id);
            }
        }
    }
}

/// Turns are blended apart from scale and shear, since a plain blend of two matrices shrinks whatever spins.
fn blend(from: Affine3A, to: Affine3A, share: f32) -> Affine3A {
    let translation = Vec3A::lerp(from.translation, to.translation, share);
    // Half way through a flip it would be flat.
    let flips = from.matrix3.determinant() * to.matrix3.determinant() <= 0.0;
    if from.matrix3 == to.matrix3 || flips {
        return Affine3A { matrix3: to.matrix3, translation };
    }
    let [from_turn, to_turn] = [from, to].map(|matrix| WorldPose::of_matrix(matrix).rotation);
    let from_stretch = Mat3A::from_quat(from_turn.inverse()) * from.matrix3;
    let to_stretch = Mat3A::from_quat(to_turn.inverse()) * to.matrix3;
    let stretch = from_stretch * (1.0 - share) + to_stretch * share;
    Affine3A { matrix3: Mat3A::from_quat(from_turn.slerp(to_turn, share)) * stretch, translation }
}
