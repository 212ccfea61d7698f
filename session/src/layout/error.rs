//! Why laying out is refused.

use maquette_scene::file::MAX_ENTITIES;

/// Why entities could not be laid out, painted or scattered. Nothing has changed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LayoutError {
    /// The copies would take the scene past [`MAX_ENTITIES`].
    #[error("that many copies would pass the limit of {MAX_ENTITIES} entities")]
    TooManyCopies,
    /// An argument has a value of the right kind that can't be used.
    #[error("\"{name}\" must be {allowed}")]
    #[non_exhaustive]
    OutOfRange {
        /// The argument.
        name: &'static str,
        /// Such as `above zero`.
        allowed: &'static str,
    },
    /// More than this many props would be under the scatter brush at once.
    #[error("the brush would hold more than {0} props at once; lower its radius or its density")]
    BrushTooFull(u32),
    /// Nothing has been done yet that can be repeated.
    #[error("there is nothing to repeat yet")]
    NothingToRepeat,
}

/// Refuses `copies` more of something that has `size` entities, if a scene of `present` has no room for them.
pub(super) fn check_room(present: usize, copies: u64, size: usize) -> Result<(), LayoutError> {
    let room = MAX_ENTITIES.saturating_sub(present) as u64;
    if copies.saturating_mul(size as u64) > room { Err(LayoutError::TooManyCopies) } else { Ok(()) }
}
