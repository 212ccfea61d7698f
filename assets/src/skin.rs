//! Bind poses.

use glam::Affine3A;

/// One joint of a [`Skin`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Joint {
    /// The model's node that moves it, by a name that is unique in the model.
    pub node: String,
    /// The inverse bind matrix.
    pub joint_from_mesh: Affine3A,
}

impl Joint {
    /// The joint that `node` moves.
    pub fn new(node: impl Into<String>, joint_from_mesh: Affine3A) -> Self {
        Self { node: node.into(), joint_from_mesh }
    }
}

/// The joints that a mesh's [`joints`](crate::MeshData::joints) count.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Skin {
    /// In the order of the mesh's indices.
    pub joints: Vec<Joint>,
}

impl Skin {
    /// The skin with these joints.
    pub fn new(joints: Vec<Joint>) -> Self {
        Self { joints }
    }
}
