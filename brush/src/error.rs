//! Why a solid was refused.

use crate::{FaceId, MAX_FACES, MAX_REACH, MIN_THICKNESS};

/// Why a solid could not be made. Each message is written for the user.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum BrushError {
    /// A number is infinite or NaN.
    #[error("a number is not finite")]
    NotFinite,
    /// A plane's normal has no length.
    #[error("a plane has no direction")]
    NoDirection,
    /// A texture's scale is zero.
    #[error("a texture's scale can't be 0")]
    ZeroScale,
    /// No point lies behind all the planes.
    #[error("the brush would have no volume")]
    Empty,
    /// The planes enclose nothing within [`MAX_REACH`].
    #[error("the brush would be open, or reach more than {} km from its origin", MAX_REACH / 1000.0)]
    Open,
    /// The solid, or one of the pieces, is thinner than [`MIN_THICKNESS`].
    #[error("that would leave a sliver, thinner than {} mm", MIN_THICKNESS * 1000.0)]
    Sliver,
    /// There are more than [`MAX_FACES`].
    #[error("a brush can have at most {MAX_FACES} faces")]
    TooManyFaces,
    /// The planes so nearly coincide that their edges can't be told apart.
    #[error("the brush's faces would lie too nearly in one plane")]
    Degenerate,
    /// Two faces have this id.
    #[error("two faces have the id {0}")]
    RepeatedFace(FaceId),
    /// No face has this id.
    #[error("the brush has no face {0}")]
    NoSuchFace(FaceId),
    /// No vertex has this index.
    #[error("the brush has no vertex {0}")]
    NoSuchVertex(usize),
    /// The face was moved past the place where its neighbours meet.
    #[error("the face would shrink to nothing")]
    FaceVanishes,
    /// Walls that thick would meet.
    #[error("walls that thick would leave no room inside")]
    TooThick,
    /// A prism's outline has a dent, or does not lie in one plane.
    #[error("the outline must be flat and convex")]
    NotConvex,
    /// A shape has too few or too many sides or steps.
    #[error("the number of {what} must be from {least} to {most}")]
    #[non_exhaustive]
    BadCount {
        /// What was counted.
        what: &'static str,
        /// The fewest that there may be.
        least: u32,
        /// The most.
        most: u32,
    },
}
