//! How skinned and morphed instances are deformed.

use std::sync::Arc;

use glam::{Affine3A, Vec3};

/// The deformation of one instance, in its own local space. Morphs apply first.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Pose {
    /// For each joint, from the mesh as it was bound to the mesh as it is posed. Empty if it is not skinned.
    pub joints: Vec<Affine3A>,
    /// For each morph target.
    pub weights: Vec<f32>,
    /// The least and greatest corner of a box that holds the posed vertices.
    pub bounds: [Vec3; 2],
}

impl Pose {
    /// A pose with these fields.
    pub fn new(joints: Vec<Affine3A>, weights: Vec<f32>, bounds: [Vec3; 2]) -> Self {
        Self { joints, weights, bounds }
    }
}

/// An instance that has a pose.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Posed {
    /// Its draw slot.
    pub slot: u32,
    /// Its pose.
    pub pose: Arc<Pose>,
}
