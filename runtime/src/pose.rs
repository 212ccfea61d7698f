//! Where an entity is in the world, apart from its scale, and the way back to its local transform.
//!
//! A parent may be mirrored or unevenly scaled, so that its children's matrices hold no one rotation. An entity's world
//! rotation is therefore *defined* as its parent's times its own, which can be solved for its own exactly.

use std::collections::HashSet;

use glam::{Affine3A, Mat3A, Quat, Vec3};
use maquette_scene::{EntityId, Scene, SceneError, SceneRead, Transform};
use rayon::prelude::*;

/// Enough poses to be worth waking a thread for.
const SOLVED_AT_ONCE: usize = 512;

/// A position and a rotation in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WorldPose {
    /// Metres.
    pub position: Vec3,
    /// Of length one.
    pub rotation: Quat,
}

impl WorldPose {
    /// The entity's pose as of the last propagation. [Writing](crate::WorldTick::set_world_pose) it changes nothing.
    ///
    /// # Panics
    ///
    /// If the entity is not alive.
    pub fn of(scene: &Scene, id: EntityId) -> Self {
        let parent = ParentInverse::new(scene.parent_world(id));
        let rotation = parent.rotation * parent.mirror(scene.transform(id).quat());
        Self { position: scene.world(id).translation.into(), rotation: rotation.normalize() }
    }

    /// The position of a matrix and the rotation of its axes, with X flipped back if it mirrors.
    pub fn of_matrix(matrix: Affine3A) -> Self {
        Self { position: matrix.translation.into(), rotation: ParentInverse::new(matrix).rotation }
    }

    /// The matrix that takes the posed space to the world.
    pub fn matrix(&self) -> Affine3A {
        Affine3A::from_rotation_translation(self.rotation, self.position)
    }

    /// The local transform that gives the entity this pose and keeps its scale. It is not finite under a flat parent.
    ///
    /// # Panics
    ///
    /// If the entity is not alive.
    pub fn local_for(&self, scene: &Scene, id: EntityId) -> Transform {
        ParentInverse::new(scene.parent_world(id)).local(*self, scene.transform(id))
    }
}

#[derive(Clone, Copy)]
struct ParentInverse {
    local_from_world: Affine3A,
    rotation: Quat,
    is_mirrored: bool,
}

impl ParentInverse {
    fn new(world_from_local: Affine3A) -> Self {
        let axes = world_from_local.matrix3;
        let is_mirrored = axes.determinant() < 0.0;
        let x = (if is_mirrored { -axes.x_axis } else { axes.x_axis }).try_normalize();
        let x = x.unwrap_or_else(|| axes.y_axis.cross(axes.z_axis).normalize_or(Vec3::X.into()));
        let y = axes.y_axis.reject_from_normalized(x).try_normalize();
        let y = y.unwrap_or_else(|| axes.z_axis.cross(x).normalize_or(x.any_orthonormal_vector()));
        let rotation = Quat::from_mat3a(&Mat3A::from_cols(x, y, x.cross(y))).normalize();
        Self { local_from_world: world_from_local.inverse(), rotation, is_mirrored }
    }

    /// A child's rotation as it looks through this frame's mirror, or back.
    fn mirror(&self, rotation: Quat) -> Quat {
        if self.is_mirrored { Quat::from_xyzw(rotation.x, -rotation.y, -rotation.z, rotation.w) } else { rotation }
    }

    fn local(&self, pose: WorldPose, present: Transform) -> Transform {
        let moved = Transform { position: self.local_from_world.transform_point3(pose.position), ..present };
        let rotation = self.mirror(self.rotation.inverse() * pose.rotation);
        // Finding angles costs more than all the rest.
        if rotation == Quat::IDENTITY && present.rotation == Vec3::ZERO { moved } else { moved.with_quat(rotation) }
    }
}

/// Gives entities their poses, those above before those below, so that each is solved under its parent's new one.
pub(crate) fn write_all(scene: &mut Scene, poses: &[(EntityId, WorldPose)], mut refused: impl FnMut(SceneError)) {
    let is_parent = |id: &EntityId| scene.is_alive(*id) && scene.first_child(Some(*id)).is_some();
    let posed_parents: HashSet<EntityId> = poses.iter().map(|(id, _)| *id).filter(is_parent).collect();
    let mut levels: Vec<Vec<(EntityId, WorldPose)>> = Vec::new();
    let mut latest = (None, 0);
    for &(id, pose) in poses.iter().filter(|(id, _)| scene.is_alive(*id)) {
        if !posed_parents.is_empty() && latest.0 != scene.parent(id) {
            latest = (scene.parent(id), scene.ancestors(id).filter(|above| posed_parents.contains(above)).count());
        }
        levels.resize_with(levels.len().max(latest.1 + 1), Vec::new);
        levels[latest.1].push((id, pose));
    }
    for level in levels {
        scene.propagate();
        // Finding Euler angles is most of what a moving body costs us, so it is shared among threads.
        let solved: Vec<_> = if level.len() > SOLVED_AT_ONCE {
            level.par_chunks(SOLVED_AT_ONCE).map(|poses| solve(scene, poses)).collect()
        } else {
            vec![solve(scene, &level)]
        };
        for (&(id, _), local) in level.iter().zip(solved.into_iter().flatten()) {
            scene.set_transform(id, local).unwrap_or_else(&mut refused);
        }
    }
}

/// The local transform for each pose.
fn solve(scene: &Scene, poses: &[(EntityId, WorldPose)]) -> Vec<Transform> {
    // Siblings come in runs.
    let mut frame = (None, ParentInverse::new(Affine3A::IDENTITY));
    let local = |&(id, pose): &(EntityId, WorldPose)| {
        if frame.0 != scene.parent(id) {
            frame = (scene.parent(id), ParentInverse::new(scene.parent_world(id)));
        }
        frame.1.local(pose, scene.transform(id))
    };
    poses.iter().map(local).collect()
}
