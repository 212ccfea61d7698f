//! A prefab as the table of assets sees it.

use std::any::Any;
use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use crate::AssetId;

/// The entities of a scene or model file, ready to be instanced. Only the scene crate can look inside; here it is
/// something that has a file, can be missing, and keeps other assets loaded.
pub struct PrefabData {
    pub(crate) uses: Vec<AssetId>,
    /// Nothing that can be seen of it ever changes.
    contents: AssertUnwindSafe<Arc<dyn Any + Send + Sync>>,
}

impl PrefabData {
    /// The [item](crate::Source::item) that stands for a whole file as a prefab.
    pub const ITEM: &str = "prefab";

    /// Wraps `contents`, which refer to the assets `uses`.
    #[doc(hidden)]
    pub fn new(uses: Vec<AssetId>, contents: impl Any + Send + Sync) -> Self {
        Self { uses, contents: AssertUnwindSafe(Arc::new(contents)) }
    }

    /// What was wrapped, if it is a `T`.
    #[doc(hidden)]
    pub fn contents<T: Any>(&self) -> Option<&T> {
        self.contents.0.downcast_ref()
    }
}

impl Clone for PrefabData {
    fn clone(&self) -> Self {
        Self { uses: self.uses.clone(), contents: AssertUnwindSafe(Arc::clone(&self.contents.0)) }
    }
}

impl PartialEq for PrefabData {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.contents.0, &other.contents.0)
    }
}

impl fmt::Debug for PrefabData {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PrefabData").field("uses", &self.uses).finish_non_exhaustive()
    }
}
