//! From a motion of the world to an entity's new local transform, whatever its parents do to it.
//!
//! The sums are done in `f64`, and what the motion leaves alone stays as it was, to the bit.

use glam::{DAffine3, DMat3, DVec3};
use maquette_scene::components::MeshRenderer;
use maquette_scene::{EntityId, Scene, SceneRead, Transform};

use crate::EditorSession;
use crate::bounds::is_light_or_camera;

/// Less than this, in the world, is rounding in the `f32` matrices that a motion was measured from.
const NOISE_METRES: f64 = 1e-5;

/// The entities whose parents keep them from following a motion.
#[derive(Default)]
pub(crate) struct Inexact {
    sheared: Vec<EntityId>,
    flattened: Vec<EntityId>,
}

impl Inexact {
    pub fn warn(mut self, session: &mut EditorSession) {
        // Each copy of an entity has noted it again.
        for list in [&mut self.sheared, &mut self.flattened] {
            session.scene().sort_document_order(list);
            list.dedup();
        }
        session.warn_of(
            &self.sheared,
            "would need shear under its parent, so its place is exact and its shape is the nearest possible",
            "would need shear under their parents, so their places are exact and their shapes are the nearest possible",
        );
        session.warn_of(
            &self.flattened,
            "has a parent with a scale of zero, so it can't be moved",
            "have parents with a scale of zero, so they can't be moved",
        );
    }
}

/// The transform that an entity has once `motion` has been done to it.
pub(super) fn moved(scene: &Scene, id: EntityId, motion: DAffine3, inexact: &mut Inexact) -> Transform {
    let present = scene.transform(id);
    let world_from_parent = scene.parent_world(id).as_daffine3();
    let parent_from_world = world_from_parent.matrix3.inverse();
    if !parent_from_world.is_finite() {
        inexact.flattened.push(id);
        return present;
    }

    let mut result = present;
    if motion.matrix3 != DMat3::IDENTITY {
        let parent_from_local = present.matrix().as_daffine3().matrix3;
        let mut linear = parent_from_world * motion.matrix3 * world_from_parent.matrix3 * parent_from_local;
        // A camera or a lamp only has a front and a top. Swapping its sides again keeps its scale positive.
        if motion.matrix3.determinant() < 0.0 && only_looks_or_shines(scene, id) {
            linear.x_axis = -linear.x_axis;
        }
        let split = present.split(DAffine3::from_mat3(linear).as_affine3a());
        if split.sheared {
            inexact.sheared.push(id);
        }
        result = Transform { position: present.position, ..split.transform };
    }

    let origin = world_from_parent.transform_point3(present.position.as_dvec3());
    let shift = parent_from_world * (motion.transform_point3(origin) - origin);
    for axis in 0..3 {
        let noise = NOISE_METRES / world_from_parent.matrix3.col(axis).length();
        if shift[axis].abs() > noise {
            result.position[axis] = rounded_within(f64::from(present.position[axis]) + shift[axis], noise);
        }
    }
    result
}

/// The motion that does `linear` round a point which stays.
pub(super) fn about(pivot: DVec3, linear: DMat3) -> DAffine3 {
    DAffine3::from_mat3_translation(linear, pivot - linear * pivot)
}

/// The reflection in the plane that lies square to an axis, and crosses it `at`.
pub(super) fn reflection(axis: DVec3, at: f64) -> DAffine3 {
    about(axis * at, DMat3::from_diagonal(DVec3::ONE - 2.0 * axis))
}

fn only_looks_or_shines(scene: &Scene, id: EntityId) -> bool {
    is_light_or_camera(scene, id) && !scene.has::<MeshRenderer>(id) && scene.first_child(Some(id)).is_none()
}

/// So that the inspector and the file show 2 rather than 1.9999998.
fn rounded_within(value: f64, noise: f64) -> f32 {
    // Adding zero turns a negative zero into a plain one.
    let round = (value * 1e4).round() / 1e4 + 0.0;
    (if (round - value).abs() <= noise { round } else { value }) as f32
}
