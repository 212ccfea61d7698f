//! Whether each asset that entities use is sound, worked out once for all of them.

use foldhash::{HashMap, HashSet};
use maquette_assets::{Asset, AssetId, AssetKind, Assets};
use maquette_interchange::checks::missing_for;

/// What the checks can see of an asset.
#[derive(PartialEq)]
pub(super) struct Health {
    /// None if it is not loaded.
    kind: Option<AssetKind>,
    /// Itself, or whatever it needs that is not loaded.
    pub missing: Vec<AssetId>,
}

impl Health {
    /// Whether the entities that use it are listed. Those of a sound asset are not, since they may be a million. A
    /// skin's are, because its joints are checked against theirs.
    pub fn lists_users(&self) -> bool {
        !self.missing.is_empty() || self.kind == Some(AssetKind::Skin)
    }
}

/// Who must be checked again after writes to the assets.
pub(super) enum ToRecheck {
    /// The users of these, which are listed.
    UsersOf(Vec<AssetId>),
    /// A sound asset has gone bad, and nothing says who uses it.
    Unknown,
}

/// The health of each asset that has been asked about.
#[derive(Default)]
pub(super) struct AssetHealth {
    known: HashMap<AssetId, Health>,
    /// Those of the known that miss something.
    unsound: HashSet<AssetId>,
    /// For each asset, the known ones that are it or need it. Some may no longer.
    needed_by: HashMap<AssetId, HashSet<AssetId>>,
    revision: u64,
}

impl AssetHealth {
    pub fn new(assets: &Assets) -> Self {
        Self { revision: assets.revision(), ..Self::default() }
    }

    pub fn of(&mut self, assets: &Assets, id: AssetId) -> &Health {
        self.known.entry(id).or_insert_with(|| {
            for needed in assets.with_dependencies([id]) {
                self.needed_by.entry(needed).or_default().insert(id);
            }
            let missing = missing_for(assets, id);
            if !missing.is_empty() {
                self.unsound.insert(id);
            }
            Health { kind: assets.get(id).map(Asset::kind), missing }
        })
    }

    /// Whether an asset is loaded with all that it needs, and is of this kind.
    pub fn is_sound(&mut self, assets: &Assets, id: AssetId, kind: AssetKind) -> bool {
        let health = self.of(assets, id);
        id.is_nil() || health.missing.is_empty() && health.kind == Some(kind)
    }

    pub fn unsound(&self) -> impl Iterator<Item = (AssetId, &Health)> {
        self.unsound.iter().map(|id| (*id, &self.known[id]))
    }

    /// Catches up with what was written since the last call.
    pub fn follow(&mut self, assets: &Assets) -> ToRecheck {
        let since = std::mem::replace(&mut self.revision, assets.revision());
        let stale: HashSet<AssetId> = match assets.written_since(since) {
            Some(written) => written.filter_map(|id| self.needed_by.remove(&id)).flatten().collect(),
            // There were more writes than there are assets, so it is as quick to look at them all.
            None => self.known.keys().copied().collect(),
        };
        let mut listed = Vec::new();
        for id in stale {
            let Some(before) = self.known.remove(&id) else { continue };
            self.unsound.remove(&id);
            // Its last user has gone, which the journal tells.
            if !assets.is_in_use(id) {
                continue;
            }
            let now = self.of(assets, id);
            // A skin's joints may have changed although its health has not.
            if *now == before && before.kind != Some(AssetKind::Skin) {
                continue;
            }
            if !before.lists_users() {
                return ToRecheck::Unknown;
            }
            listed.push(id);
        }
        ToRecheck::UsersOf(listed)
    }
}
