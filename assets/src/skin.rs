//! Bind poses.

use glam::Affine3A;

/// One joint of a [`Skin`].
#[derive(Clone, Debug, PartialEq)]
pub struct Joint {
    /// The model's node that moves it, by a name that is unique in the model.
    pub node: String,
    /// The inverse bind matrix.
    pub joint_from_mesh: Affine3A,
}

/// The joints that a mesh's [`joints`](crate::MeshData::joints) count.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Skin {
    /// In the order of the mesh's indices.
    pub joints: Vec<Joint>,
}
