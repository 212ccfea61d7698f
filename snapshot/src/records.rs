//! The records that go to the GPU as they are.

use bytemuck::{Pod, Zeroable};

/// What one draw slot draws, and where. Its pick token is its slot plus one.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Instance {
    /// The three rows of the affine matrix.
    pub world_from_local: [f32; 12],
    /// The index of its batch under [`BATCH_MASK`](Self::BATCH_MASK), and flags above that.
    pub binding: u32,
}

/// A corner of an overlay triangle. Not a GLSL block: it is read as vertex attributes.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct OverlayVertex {
    /// In physical pixels from the top left of the viewport image.
    pub position: [f32; 2],
    /// sRGB with straight alpha.
    pub color: [u8; 4],
}
