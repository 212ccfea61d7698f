//! What the render thread sends back: tokens, which mean nothing until a [`Picker`](crate::Picker) has checked them.

use glam::UVec2;

/// The value of a pixel of the ID image: a draw slot plus one. Zero is the background.
pub type Token = u32;

/// The render thread's reply to one request.
#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    /// The id of the request.
    pub id: u64,
    /// What the frame showed.
    pub found: Found,
}

/// What a frame showed where a request asked.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Found {
    /// For a point, one sample at most. For a stack, one for each thing, front to back.
    Samples(Vec<Sample>),
    /// For a marquee, each token once.
    Tokens(Vec<Token>),
    /// No frame could be drawn for the request.
    NotDrawn,
}

/// One thing at one pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sample {
    /// What was drawn.
    pub token: Token,
    /// Where, in the viewport image.
    pub pixel: UVec2,
    /// Its value in the depth buffer, where nearer is greater.
    pub depth: f32,
}

impl Sample {
    /// What was drawn at `pixel`, and how near.
    pub const fn new(token: Token, pixel: UVec2, depth: f32) -> Self {
        Self { token, pixel, depth }
    }
}
