//! Why a view could not be set up, and why a pointer position is not a pixel.

use crate::MAX_EXTENT;

/// A camera or placement that makes no sense. Nothing was changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ViewError {
    /// The named value holds a NaN or an infinity.
    #[error("the {0} must be finite")]
    NotFinite(&'static str),
    /// The named value is zero or less.
    #[error("the {0} must be greater than zero")]
    NotPositive(&'static str),
    /// The viewport's width or height is below zero.
    #[error("the viewport size must not be negative")]
    NegativeSize,
    /// The image would be wider or taller than [`MAX_EXTENT`].
    #[error("the viewport must be at most {MAX_EXTENT} physical pixels a side")]
    TooLarge,
    /// The eye is at the point that it should look at.
    #[error("the eye and the target must differ")]
    EyeAtTarget,
    /// The field of view is not an angle that a flat image can show.
    #[error("the field of view must be between 0 and 180 degrees")]
    FieldOfView,
    /// A view was named by a number that the layout, which has this many, does not reach.
    #[error("there is no such view: the layout has {0}, numbered from 0")]
    NoSuchView(usize),
}

/// Why a pointer position has no pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Rejection {
    /// The image has no pixels, as in a minimised window.
    #[error("the viewport has no area")]
    Empty,
    /// The position is not in the viewport.
    #[error("the position is outside the viewport")]
    Outside,
    /// The position is on a bar beside the image.
    #[error("the position is in the letterbox")]
    Letterbox,
    /// The viewport has been moved or resized since the position was taken.
    #[error("the viewport has changed since the position was taken")]
    StaleGeneration,
}
