//! The stored form of an instance, and of a child that was added to one.

use std::collections::BTreeMap;
use std::sync::Arc;

use maquette_assets::AssetId;
use uuid::Uuid;

use super::{MemberKey, Patch};
use crate::file::uuids_in;

/// What makes an entity an instance. In a [`Subtrees`](crate::Subtrees) it stands among the components of its row.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Link {
    /// The prefab, whose file is in the table of assets.
    pub prefab: AssetId,
    /// How its members differ from the prefab.
    pub patches: BTreeMap<MemberKey, Arc<Patch>>,
    /// The fields that a later release gave it, as they are written.
    pub(crate) unknown: String,
}

impl Link {
    /// Its name in a file. No game's component can start with an underscore.
    pub const NAME: &str = "_prefab";

    /// A link with no overrides.
    pub fn new(prefab: AssetId) -> Self {
        Self { prefab, ..Self::default() }
    }

    /// The patches that change something. The others only name a member that something refers to.
    pub fn changes(&self) -> impl Iterator<Item = (&MemberKey, &Arc<Patch>)> {
        self.patches.iter().filter(|(_, patch)| !patch.is_empty())
    }

    /// Whether both give the same entities.
    #[doc(hidden)]
    pub fn means_the_same_as(&self, other: &Self) -> bool {
        let theirs = other.changes().map(|(key, patch)| (key, patch.meaning()));
        self.prefab == other.prefab && self.changes().map(|(key, patch)| (key, patch.meaning())).eq(theirs)
    }

    /// Each UUID in the overridden values. They are text, so any may be an entity's or an asset's.
    pub(crate) fn mentions(&self) -> impl Iterator<Item = Uuid> {
        self.patches.values().flat_map(|patch| patch.fields.values()).flat_map(|text| uuids_in(text))
    }

    /// This link with its prefab and its [mentions](Self::mentions) replaced by what `replace` gives, if anything.
    pub(crate) fn with_uuids(&self, replace: &dyn Fn(Uuid) -> Option<Uuid>) -> Self {
        let mut link = self.clone();
        link.prefab = replace(self.prefab.uuid()).map_or(self.prefab, AssetId::from_uuid);
        for patch in link.patches.values_mut() {
            Arc::make_mut(patch).replace_uuids(replace);
        }
        link
    }
}

/// The member from which an added child hangs. In the stored form, the child's parent is the instance's root.
#[derive(Clone, Debug, PartialEq)]
pub struct Attachment(pub MemberKey);

impl Attachment {
    /// Its name in a file.
    pub const NAME: &str = "_under";
}
