//! The records that this crate's shaders read.

use bytemuck::{Pod, Zeroable};

/// The outline styles, in order of precedence.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Strokes {
    pub colors: [u32; 4],
    pub widths: [f32; 4],
    pub icon: u32,
}
