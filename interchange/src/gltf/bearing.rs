//! Which way a camera faces below a mirror. glTF heeds only the rotations above a camera, and we heed the mirrors too.

use glam::{Mat3A, Quat};
use maquette_scene::Transform;

/// How a node lies in the world, whatever its place and its size.
#[derive(Clone, Copy, Default)]
pub struct Bearing {
    /// From the rotations alone.
    rotation: Quat,
    /// From the rotations and the mirrors.
    axes: Mat3A,
    /// A mirror lies above the node, whether or not the node has one of its own.
    is_below_mirror: bool,
    is_mirror: bool,
}

impl Bearing {
    pub fn of_child(self, transform: Transform) -> Self {
        let own_axes = Mat3A::from_quat(transform.quat()) * Mat3A::from_diagonal(transform.scale.signum());
        Self {
            rotation: (self.rotation * transform.quat()).normalize(),
            axes: self.axes * own_axes,
            is_below_mirror: self.is_below_mirror || self.is_mirror,
            is_mirror: transform.scale.min_element() < 0.0,
        }
    }

    /// Below a mirror, the rotation with which a child of the node faces as glTF has the node's camera face.
    pub fn turn_for_camera(self) -> Option<Quat> {
        let wanted = self.axes.transpose() * Mat3A::from_quat(self.rotation);
        self.is_below_mirror.then(|| rotation_of(wanted))
    }
}

/// The rotation that faces as these axes do, and is as upright. A mirror is put down to X.
pub fn rotation_of(axes: Mat3A) -> Quat {
    let z = axes.z_axis.normalize();
    let x = axes.y_axis.cross(z).normalize();
    let rotation = Quat::from_mat3a(&Mat3A::from_cols(x, z.cross(x), z)).normalize();
    // Flattened axes have none.
    if rotation.is_finite() { rotation } else { Quat::IDENTITY }
}
