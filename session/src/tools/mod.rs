//! What the pointer and the keys do in the viewport.

pub(crate) mod drag;
pub(crate) mod placing;
pub(crate) mod pointer;
