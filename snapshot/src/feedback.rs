//! What the editor asks of a frame about its selection: outlines to draw, and picks to answer.

use glam::UVec2;

/// The bits of a draw slot's highlight byte.
pub mod highlight {
    /// It is selected.
    pub const SELECTED: u8 = 1;
    /// It is the active one of the selected.
    pub const ACTIVE: u8 = 2;
    /// One of its ancestors is selected.
    pub const DESCENDANT: u8 = 4;
    /// It, or one of its ancestors, is hovered.
    pub const HOVERED: u8 = 8;
}

/// How one kind of outline looks.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stroke {
    /// sRGB with straight alpha.
    pub color: [u8; 4],
    /// In logical pixels, so that it follows the display's scale factor.
    pub width: f32,
}

impl Stroke {
    /// A line of this colour and width.
    pub const fn new(color: [u8; 4], width: f32) -> Self {
        Self { color, width }
    }
}

/// How outlines look. Where several apply to one object, the first listed wins.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct OutlineStyle {
    /// The active entity.
    pub active: Stroke,
    /// The other selected entities.
    pub selected: Stroke,
    /// What is under the pointer.
    pub hovered: Stroke,
    /// What is below a selected entity.
    pub descendant: Stroke,
}

impl Default for OutlineStyle {
    fn default() -> Self {
        Self {
            active: Stroke { color: [255, 184, 64, 255], width: 2.0 },
            selected: Stroke { color: [245, 112, 24, 255], width: 2.0 },
            hovered: Stroke { color: [112, 192, 255, 255], width: 1.5 },
            descendant: Stroke { color: [190, 118, 58, 255], width: 1.5 },
        }
    }
}

/// A question about what a frame shows. It is repeated until acknowledged, and answered once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PickRequest {
    /// Rises with each request.
    pub id: u64,
    /// The question.
    pub query: PickQuery,
}

/// What a pick looks for. Positions are physical pixels from the top left of the viewport image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PickQuery {
    /// The nearest thing at a pixel, or close beside it.
    Point {
        /// The pixel.
        pixel: UVec2,
        /// How many pixels away a thing may be; 0 is exact.
        tolerance: u32,
    },
    /// Everything at a pixel, front to back, or close beside it.
    Stack {
        /// The pixel.
        pixel: UVec2,
        /// How many pixels away a thing may be; 0 is exact.
        tolerance: u32,
    },
    /// Everything with a pixel in a rectangle.
    Marquee {
        /// Its first pixel.
        min: UVec2,
        /// One past its last pixel.
        max: UVec2,
        /// Whether things that are hidden behind others count.
        xray: bool,
    },
}
