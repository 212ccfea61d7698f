//! The construction grid.

use glam::{Affine3A, Vec3};

use crate::Transform;

/// The construction grid: a saved setting that can be moved and turned, but not scaled. It lies in its own XZ plane.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Grid {
    /// Where the grid's axes cross, in world space.
    pub origin: Vec3,
    /// Euler degrees, as in [`Transform::rotation`].
    pub rotation: Vec3,
}

impl Grid {
    /// A grid at `origin`, turned by `rotation` degrees.
    pub const fn new(origin: Vec3, rotation: Vec3) -> Self {
        Self { origin, rotation }
    }

    /// The grid's pose, with unit scale.
    pub const fn transform(&self) -> Transform {
        Transform { position: self.origin, rotation: self.rotation, scale: Vec3::ONE }
    }

    /// The matrix that takes grid coordinates to the world.
    pub fn world_from_grid(&self) -> Affine3A {
        self.transform().matrix()
    }
}

impl From<Transform> for Grid {
    /// Takes the pose and drops the scale.
    fn from(transform: Transform) -> Self {
        Self::new(transform.position, transform.rotation)
    }
}
