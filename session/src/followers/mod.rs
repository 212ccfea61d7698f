//! What is worked out from the scene, and kept up to date from its journal.

pub(crate) mod filter;
pub(crate) mod names;
