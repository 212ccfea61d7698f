//! Which entities must be checked again when something else changes.

use std::collections::BTreeSet;

use foldhash::HashMap;
use maquette_assets::AssetId;
use maquette_scene::Uuid;
use smallvec::SmallVec;

/// Something outside an entity that its problems depend on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Dependency {
    /// The entity in this slot, which may be deleted.
    Present(u32),
    /// An entity that is not there, and may come back.
    Absent(Uuid),
    /// An asset whose users are [listed](super::health::Health::lists_users).
    Asset(AssetId),
}

/// Slots and their dependencies, in both directions.
#[derive(Default)]
pub(super) struct DependencyLinks {
    by_slot: HashMap<u32, SmallVec<[Dependency; 1]>>,
    by_dependency: HashMap<Dependency, BTreeSet<u32>>,
}

impl DependencyLinks {
    pub fn is_empty(&self) -> bool {
        self.by_slot.is_empty()
    }

    pub fn add(&mut self, slot: u32, dependency: Dependency) {
        if self.by_dependency.entry(dependency).or_default().insert(slot) {
            self.by_slot.entry(slot).or_default().push(dependency);
        }
    }

    /// Takes away all the dependencies of a slot, and says whether an asset was among them.
    pub fn remove(&mut self, slot: u32) -> bool {
        let dependencies = self.by_slot.remove(&slot).unwrap_or_default();
        for dependency in &dependencies {
            let slots = self.by_dependency.get_mut(dependency).expect("each link is kept both ways");
            slots.remove(&slot);
            if slots.is_empty() {
                self.by_dependency.remove(dependency);
            }
        }
        dependencies.iter().any(|dependency| matches!(dependency, Dependency::Asset(_)))
    }

    /// The slots that have this dependency, in order.
    pub fn dependents(&self, dependency: Dependency) -> impl Iterator<Item = u32> {
        self.by_dependency.get(&dependency).into_iter().flatten().copied()
    }
}
