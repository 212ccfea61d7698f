//! What a file says about an asset that means nothing to us.

use std::sync::Arc;

/// Kept beside an asset for exports to pass on. It comes from the asset's file at each reading, and is never saved.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct AssetNotes {
    /// Free data, as JSON text.
    pub extras: Option<String>,
    /// The copyright notice of its file.
    pub copyright: Option<Arc<str>>,
}
