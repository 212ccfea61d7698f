//! Claims on assets. Every [`Hold`] of one id shares one reference-counted claim; dropping the last one lists the id as
//! released, which is how the store knows without searching what a collection may free.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use foldhash::HashMap;

use crate::AssetId;
use crate::trail::Trail;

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
    /// Weak, so that printing a hold does not print every other.
    claims: Weak<Claims>,
}

impl Drop for Claim {
    fn drop(&mut self) {
        let Some(claims) = self.claims.upgrade() else { return };
        let mut ledger = claims.lock();
        // Another thread may have claimed the id again while this one waited for the lock.
        if !ledger.is_held(self.id) {
            ledger.by_id.remove(&self.id);
        }
        let held = ledger.by_id.len();
        ledger.released.push(self.id, held);
    }
}

/// Shared by a table and its clones.
#[derive(Debug, Default)]
pub(crate) struct Claims(Mutex<Ledger>);

#[derive(Debug, Default)]
struct Ledger {
    by_id: HashMap<AssetId, Weak<Claim>>,
    released: Trail,
}

impl Ledger {
    fn is_held(&self, id: AssetId) -> bool {
        self.by_id.get(&id).is_some_and(|claim| claim.strong_count() > 0)
    }
}

impl Claims {
    fn lock(&self) -> MutexGuard<'_, Ledger> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn hold(self: &Arc<Self>, id: AssetId) -> Hold {
        let mut ledger = self.lock();
        let known = ledger.by_id.entry(id).or_default();
        if let Some(claim) = known.upgrade() {
            return Hold(claim);
        }
        let claim = Arc::new(Claim { id, claims: Arc::downgrade(self) });
        *known = Arc::downgrade(&claim);
        Hold(claim)
    }

    pub fn is_held(&self, id: AssetId) -> bool {
        self.lock().is_held(id)
    }

    /// The ids that have lost their last hold since `seen`, which moves on to now. `None` if they are too many to list.
    pub fn take_released(&self, seen: &mut u64) -> Option<Vec<AssetId>> {
        let ledger = self.lock();
        let since = std::mem::replace(seen, ledger.released.end());
        ledger.released.since(since).map(Iterator::collect)
    }
}
