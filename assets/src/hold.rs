//! Claims on assets. Every [`Hold`] of one id shares one reference-counted claim; dropping the last one bumps a
//! counter, which is how the store knows without searching that a collection may free something.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use foldhash::HashMap;

use crate::AssetId;

/// Keeps an asset, and all that it refers to, from being collected.
#[derive(Clone, Debug)]
pub struct Hold(Arc<Claim>);

impl Hold {
    /// The asset that is held.
    pub fn id(&self) -> AssetId {
        self.0.id
    }
}

#[derive(Debug)]
struct Claim {
    id: AssetId,
    releases: Arc<AtomicU64>,
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.releases.fetch_add(1, Ordering::Release);
    }
}

#[derive(Debug, Default)]
pub(crate) struct Claims {
    by_id: Mutex<HashMap<AssetId, Weak<Claim>>>,
    releases: Arc<AtomicU64>,
}

impl Claims {
    pub fn hold(&self, id: AssetId) -> Hold {
        let mut by_id = self.by_id.lock().unwrap_or_else(PoisonError::into_inner);
        let known = by_id.entry(id).or_default();
        Hold(known.upgrade().unwrap_or_else(|| {
            let claim = Arc::new(Claim { id, releases: self.releases.clone() });
            *known = Arc::downgrade(&claim);
            claim
        }))
    }

    /// How many times an id has lost its last hold.
    pub fn releases(&self) -> u64 {
        self.releases.load(Ordering::Acquire)
    }

    pub fn held(&self) -> Vec<AssetId> {
        let mut by_id = self.by_id.lock().unwrap_or_else(PoisonError::into_inner);
        by_id.retain(|_, claim| claim.strong_count() > 0);
        by_id.keys().copied().collect()
    }
}
