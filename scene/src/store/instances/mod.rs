//! The instances in a scene, and which entities are their members.
//!
//! One rule holds after every call here: a member has the values of its template's row with its patch on top. When
//! either changes, only the difference is written, so whatever else a running game has done to the member stays.

mod expand;
mod fold;
mod follow;
mod library;
mod overrides;
mod places;
mod table;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use maquette_assets::{AssetId, Assets, Hold};
use smallvec::SmallVec;
use uuid::Uuid;

pub use self::fold::Unpack;
pub use self::overrides::{Override, OverrideKind};
use self::table::InstanceTable;
use super::forest::NONE;
use crate::prefab::{Link, MemberKey, Patch, ROOT, Template, Values};
use crate::{EntityId, Registry};

#[derive(Clone, Default)]
pub(super) struct Instances {
    /// An instance nested in a prefab is not here: its entities are members of the outermost.
    by_root: InstanceTable,
    /// By slot, up to the last member.
    memberships: Vec<Membership>,
    /// The added children whose member is not there. They wait below the root, and remember it.
    displaced: HashMap<u32, MemberKey>,
}

#[derive(Clone, Copy)]
struct Membership {
    /// The slot of the instance's root.
    root: u32,
    row: u32,
}

impl Membership {
    const NONE: Self = Self { root: NONE, row: ROOT };
}

impl Instances {
    /// Whether the scene is just what is stored of it.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.by_root.is_empty() && self.displaced.is_empty()
    }

    #[inline]
    pub fn is_member(&self, slot: u32) -> bool {
        self.membership(slot).is_some()
    }

    #[inline]
    fn membership(&self, slot: u32) -> Option<Membership> {
        self.memberships.get(slot as usize).copied().filter(|membership| membership.root != NONE)
    }

    /// The instance that a root or a member belongs to, and its row there.
    fn locate(&self, slot: u32) -> Option<(&Instance, u32)> {
        let Membership { root, row } = self.membership(slot).unwrap_or(Membership { root: slot, row: ROOT });
        Some((self.by_root.get(root)?, row))
    }

    fn enrol(&mut self, slot: u32, membership: Membership) {
        if self.memberships.len() <= slot as usize {
            self.memberships.resize(slot as usize + 1, Membership::NONE);
        }
        self.memberships[slot as usize] = membership;
    }

    /// Makes a member a plain entity.
    fn dismiss(&mut self, slot: u32) {
        let Some(Membership { root, row }) = self.membership(slot) else { return };
        self.memberships[slot as usize] = Membership::NONE;
        if let Some(instance) = self.by_root.get_mut(root) {
            instance.members[row as usize] = None;
        }
    }

    /// Forgets entities that are being destroyed.
    pub fn forget(&mut self, doomed: &[EntityId]) {
        for id in doomed {
            if self.is_member(id.slot()) {
                self.dismiss(id.slot());
            } else {
                self.by_root.remove(id.slot());
                self.displaced.remove(&id.slot());
            }
        }
    }

    /// The prefabs of the instances and the assets in their overrides, some more than once.
    pub fn assets(&self) -> impl Iterator<Item = AssetId> {
        self.by_root.all().iter().flat_map(|instance| &instance.holds).map(Hold::id)
    }
}

#[derive(Clone)]
struct Instance {
    root: EntityId,
    uuid: Uuid,
    link: Link,
    template: Arc<Template>,
    /// The entity of each row, unless it is deleted.
    members: Vec<Option<EntityId>>,
    /// The key of the patch of each row that has one. A node that a model has moved or renamed keeps the key that it
    /// had, and with it its UUID.
    patched: BTreeMap<u32, MemberKey>,
    holds: SmallVec<[Hold; 1]>,
}

impl Instance {
    /// An instance that has no entity yet but its root.
    fn new(root: EntityId, uuid: Uuid, link: Link, template: Arc<Template>) -> Self {
        let mut patched = BTreeMap::new();
        let mut unmatched = Vec::new();
        for (key, patch) in &link.patches {
            if let Some(row) = template.find(key.steps()) {
                patched.insert(row, key.clone());
            } else {
                unmatched.push((key, patch));
            }
        }
        // If two could be the same node, the one with overrides has more to lose.
        unmatched.sort_by_key(|(_, patch)| patch.is_empty());
        let mut unlike_any = Vec::new();
        for (key, patch) in unmatched {
            if let Some(row) = template.find_like(key, patch.likeness) {
                patched.entry(row).or_insert_with(|| key.clone());
            } else {
                unlike_any.push((key, patch));
            }
        }
        // A node's place is the weakest clue, so it only gets the rows that are left.
        for (key, patch) in unlike_any {
            if let Some(row) = template.find_successor(key, patch.likeness) {
                patched.entry(row).or_insert_with(|| key.clone());
            }
        }
        let mut members = vec![None; template.rows.len()];
        members[ROOT as usize] = Some(root);
        Self { root, uuid, link, template, members, patched, holds: SmallVec::new() }
    }

    /// Whether both are of the same version of the same prefab.
    fn is_made_like(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.template, &other.template) && self.link.prefab == other.link.prefab
    }

    /// Keeps the prefab and the assets in the overrides loaded.
    fn hold_assets(&mut self, assets: &Assets) {
        self.holds.push(assets.hold(self.link.prefab));
        let mentioned = Vec::from_iter(self.link.mentions());
        self.hold_mentioned(mentioned, assets);
    }

    fn hold_mentioned(&mut self, uuids: impl IntoIterator<Item = Uuid>, assets: &Assets) {
        for id in uuids.into_iter().map(AssetId::from_uuid) {
            if assets.contains(id) && self.holds.iter().all(|hold| hold.id() != id) {
                self.holds.push(assets.hold(id));
            }
        }
    }

    fn key(&self, row: u32) -> MemberKey {
        self.patched.get(&row).cloned().unwrap_or_else(|| self.template.key(row))
    }

    fn row_of(&self, key: &MemberKey) -> Option<u32> {
        match self.template.find(key.steps()) {
            Some(row) => self.patched.get(&row).is_none_or(|used| used == key).then_some(row),
            None => self.patched.iter().find(|(_, used)| *used == key).map(|(&row, _)| row),
        }
    }

    fn member(&self, key: &MemberKey) -> Option<EntityId> {
        self.members[self.row_of(key)? as usize]
    }

    #[inline]
    fn patch(&self, row: u32) -> Option<&Arc<Patch>> {
        self.link.patches.get(self.patched.get(&row)?)
    }

    fn is_deleted(&self, row: u32) -> bool {
        row != ROOT && self.patch(row).is_some_and(|patch| patch.deleted)
    }

    /// The UUID that stands in this instance for one that the prefab's components refer to.
    fn translate(&self, uuid: Uuid) -> Option<Uuid> {
        Some(self.key(self.template.find_uuid(uuid)?).uuid_in(self.uuid))
    }

    /// What a row of `template` comes to here before any override. That has the shape of the instance's own.
    fn inherited<'a>(&self, template: &'a Template, row: u32) -> Cow<'a, Values> {
        let row = template.row(row);
        let mut values = Cow::Borrowed(&row.values);
        if row.refers_to_rows {
            for value in &mut values.to_mut().components {
                value.patch_entities(|uuid| self.translate(uuid));
            }
        }
        values
    }

    /// The same, with its overrides.
    fn values<'a>(&self, template: &'a Template, row: u32, registry: &Registry) -> Cow<'a, Values> {
        let mut values = self.inherited(template, row);
        // A placeholder stays recognisable whatever was done to the real root.
        if let Some(patch) = self.patch(row).filter(|patch| !patch.fields.is_empty() && !template.is_placeholder) {
            patch.apply_to(values.to_mut(), registry);
        }
        values
    }

    /// Says in the patch under `key` what the member in `row` is called and looks like now.
    fn describe(&self, row: u32, key: MemberKey, link: &mut Link) {
        let row = self.template.row(row);
        let patch = link.patches.entry(key).or_default();
        if !self.template.is_placeholder && (patch.name != row.values.name || patch.likeness != row.likeness) {
            let patch = Arc::make_mut(patch);
            patch.name = row.values.name.to_string();
            patch.likeness = row.likeness;
        }
    }
}
