//! Subtrees outside a scene: the one record behind delete, undo, duplicate, paste, import and load.
//!
//! It is a table with a row for each entity, parents before children and siblings in order. Whatever is pushed into it
//! is checked then, so putting it into a scene only has to check that it fits.

use std::ops::Range;

use compact_str::CompactString;
use foldhash::HashMap;
use maquette_assets::AssetId;
use uuid::Uuid;

use super::check_transform;
use super::forest::NONE;
use crate::prefab::{Attachment, Link, MemberKey};
use crate::{ComponentValue, Flags, SceneError, Transform, validate_name};

/// A [`Place`](crate::Place) by UUID, which outlasts the ids.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Anchor {
    /// The parent; `None` for the list of roots.
    pub parent: Option<Uuid>,
    /// The sibling to go before; `None` to go last.
    pub before: Option<Uuid>,
}

/// One entity of a [`Subtrees`], without its components.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Row<'a> {
    /// Its identity.
    pub uuid: Uuid,
    /// Its name.
    pub name: &'a str,
    /// The earlier row that is its parent; `None` for a root of the record.
    pub parent: Option<usize>,
    /// Its local transform.
    pub transform: Transform,
    /// Its own flags.
    pub flags: Flags,
}

impl<'a> Row<'a> {
    /// A root with a new UUID, the identity transform and default flags.
    pub fn new(name: &'a str) -> Self {
        Self::with_uuid(Uuid::new_v4(), name)
    }

    /// Like [`new`](Self::new), with a given UUID.
    pub const fn with_uuid(uuid: Uuid, name: &'a str) -> Self {
        Self { uuid, name, parent: None, transform: Transform::IDENTITY, flags: Flags::DEFAULT }
    }

    /// This row with another parent.
    pub const fn under(self, parent: Option<usize>) -> Self {
        Self { parent, ..self }
    }

    /// This row with another transform.
    pub const fn at(self, transform: Transform) -> Self {
        Self { transform, ..self }
    }

    /// This row with other flags.
    pub const fn flagged(self, flags: Flags) -> Self {
        Self { flags, ..self }
    }
}

/// Entities with their descendants and components, outside any scene.
///
/// It names assets but does not hold them: see [`assets`](Self::assets).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Subtrees {
    pub(super) uuids: Vec<Uuid>,
    pub(super) names: Vec<CompactString>,
    pub(super) parents: Vec<u32>,
    pub(super) transforms: Vec<Transform>,
    pub(super) flags: Vec<Flags>,
    pub(super) components: ComponentRows,
    /// Each root's row, and where it goes.
    pub(super) roots: Vec<(u32, Anchor)>,
}

/// A list of components for each row.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct ComponentRows {
    /// Row after row. Neighbours with equal components share one value.
    values: Vec<ComponentValue>,
    /// Where each row's values end, up to the last row that has any.
    ends: Vec<u32>,
    /// How many of the values are links or attachments.
    structural: usize,
}

impl ComponentRows {
    #[inline]
    pub fn of(&self, row: usize) -> &[ComponentValue] {
        &self.values[self.range(row)]
    }

    #[inline]
    fn range(&self, row: usize) -> Range<usize> {
        let end_of = |row: usize| self.ends.get(row).map_or(self.values.len(), |&end| end as usize);
        row.checked_sub(1).map_or(0, end_of)..end_of(row)
    }

    /// Gives a row a component of a type that it lacks.
    #[inline]
    pub fn add(&mut self, row: usize, value: ComponentValue) {
        self.ends.resize(self.ends.len().max(row + 1), self.values.len() as u32);
        self.structural += usize::from(value.is_structural());
        self.values.insert(self.ends[row] as usize, value);
        self.ends[row..].iter_mut().for_each(|end| *end += 1);
    }

    fn remove(&mut self, row: usize, name: &str) {
        let Some(index) = self.range(row).find(|&index| self.values[index].name() == name) else { return };
        self.structural -= usize::from(self.values.remove(index).is_structural());
        for end in &mut self.ends[row..] {
            *end -= 1;
        }
        // As if the value had never been added, so that equal records compare equal.
        while !self.ends.is_empty() && self.range(self.ends.len() - 1).is_empty() {
            self.ends.pop();
        }
    }
}

impl Subtrees {
    /// An empty record.
    pub fn new() -> Self {
        Self::default()
    }

    /// How many entities it has.
    pub fn len(&self) -> usize {
        self.uuids.len()
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.uuids.is_empty()
    }

    /// Adds an entity after its siblings, and returns its row. A root is anchored after the scene's last root.
    ///
    /// # Panics
    ///
    /// If the parent is not an earlier row.
    pub fn push(&mut self, row: Row<'_>) -> Result<usize, SceneError> {
        assert!(row.parent.is_none_or(|parent| parent < self.len()), "a parent comes before its children");
        validate_name(row.name)?;
        check_transform(&row.transform)?;
        Ok(self.push_checked(row))
    }

    /// [`push`](Self::push), for a name and a transform that are known to be valid.
    pub(crate) fn push_checked(&mut self, row: Row<'_>) -> usize {
        let index = self.len();
        if row.parent.is_none() {
            self.roots.push((index as u32, Anchor::default()));
        }
        self.uuids.push(row.uuid);
        self.names.push(row.name.into());
        self.parents.push(row.parent.map_or(NONE, |parent| parent as u32));
        self.transforms.push(row.transform);
        self.flags.push(row.flags);
        index
    }

    /// Makes room for so many more rows, but not for their components.
    pub(super) fn reserve_rows(&mut self, more: usize) {
        self.uuids.reserve(more);
        self.names.reserve(more);
        self.parents.reserve(more);
        self.transforms.reserve(more);
        self.flags.reserve(more);
    }

    /// Gives a row a component, replacing any of that type. It is quickest on the last row.
    ///
    /// # Panics
    ///
    /// If there is no such row.
    pub fn insert(&mut self, row: usize, value: ComponentValue) {
        assert!(row < self.len(), "there is no row {row}");
        let range = self.components.range(row);
        match self.components.values[range].iter_mut().find(|present| present.name() == value.name()) {
            Some(present) => *present = value,
            None => self.components.add(row, value),
        }
    }

    /// The entity in a row.
    #[inline]
    pub fn row(&self, row: usize) -> Row<'_> {
        let parent = Some(self.parents[row]).filter(|&parent| parent != NONE).map(|parent| parent as usize);
        Row {
            uuid: self.uuids[row],
            name: &self.names[row],
            parent,
            transform: self.transforms[row],
            flags: self.flags[row],
        }
    }

    /// The components of a row.
    pub fn components(&self, row: usize) -> impl Iterator<Item = &ComponentValue> {
        self.components.of(row).iter()
    }

    /// Whether any row is an instance or an added child.
    pub(crate) fn has_structure(&self) -> bool {
        self.components.structural > 0
    }

    /// The link of a row that is an instance.
    #[inline]
    pub fn link(&self, row: usize) -> Option<&Link> {
        if self.has_structure() { self.components(row).find_map(ComponentValue::link) } else { None }
    }

    /// The member of its parent's instance that a row hangs from, unless that is the root.
    #[inline]
    pub fn attachment(&self, row: usize) -> Option<&MemberKey> {
        if self.has_structure() {
            self.components(row)
                .find_map(ComponentValue::attachment)
                .map(|attachment| &attachment.0)
                .filter(|key| !key.is_root())
        } else {
            None
        }
    }

    /// Sets a row's [`attachment`](Self::attachment).
    #[doc(hidden)]
    pub fn attach(&mut self, row: usize, key: MemberKey) {
        if !key.is_root() {
            self.insert(row, Attachment(key).into());
        } else if self.has_structure() {
            self.components.remove(row, Attachment::NAME);
        }
    }

    /// The prefab of each instance.
    pub fn prefabs(&self) -> impl Iterator<Item = AssetId> {
        let values = if self.has_structure() { &self.components.values[..] } else { &[] };
        values.iter().filter_map(ComponentValue::link).map(|link| link.prefab)
    }

    /// The first row whose UUID an earlier row has too, and that earlier row.
    pub(crate) fn first_repeat(&self) -> Option<[usize; 2]> {
        super::repeats::first_repeat(&self.uuids)
    }

    /// Each root's row, and where it goes in a scene.
    pub fn roots(&self) -> impl ExactSizeIterator<Item = (usize, Anchor)> + DoubleEndedIterator {
        self.roots.iter().map(|&(row, anchor)| (row as usize, anchor))
    }

    /// Anchors each root where `anchor` says for its row. Roots with one anchor arrive in the record's order.
    pub fn set_anchors(&mut self, anchor: impl FnMut(usize) -> Anchor) {
        for index in 0..self.roots.len() {
            self.attach(self.roots[index].0 as usize, MemberKey::default());
        }
        self.set_stored_anchors(anchor);
    }

    /// Like [`set_anchors`](Self::set_anchors), and roots that are added children keep their attachments.
    #[doc(hidden)]
    pub fn set_stored_anchors(&mut self, mut anchor: impl FnMut(usize) -> Anchor) {
        for (row, present) in &mut self.roots {
            *present = anchor(*row as usize);
        }
    }

    /// Replaces a row's transform.
    pub fn set_transform(&mut self, row: usize, transform: Transform) -> Result<(), SceneError> {
        check_transform(&transform)?;
        self.transforms[row] = transform;
        Ok(())
    }

    /// Replaces a row's flags.
    pub fn set_flags(&mut self, row: usize, flags: Flags) {
        self.flags[row] = flags;
    }

    /// Gives every entity a new UUID. References within the record follow; those that leave it stay.
    pub fn renew_uuids(&mut self) {
        self.replace_uuids(|_| Uuid::new_v4());
    }

    /// Like [`renew_uuids`](Self::renew_uuids), with the UUID that `new` gives for each row.
    #[doc(hidden)]
    pub fn replace_uuids(&mut self, mut new: impl FnMut(usize) -> Uuid) {
        let mut renewed = HashMap::default();
        for value in self.distinct_values() {
            value.for_each_entity(|target| {
                renewed.insert(target, None);
            });
        }
        for row in 0..self.len() {
            let uuid = new(row);
            let old = std::mem::replace(&mut self.uuids[row], uuid);
            renewed.entry(old).and_modify(|entry| *entry = Some(uuid));
            // A link lists each of its members that something refers to.
            for key in self.link(row).into_iter().flat_map(|link| link.patches.keys()) {
                renewed.entry(key.uuid_in(old)).and_modify(|entry| *entry = Some(key.uuid_in(uuid)));
            }
        }
        if !renewed.is_empty() {
            for value in &mut self.components.values {
                value.patch_entities(|target| *renewed.get(&target)?);
            }
        }
    }

    /// Lets `edit` change each component, which must keep its type.
    #[doc(hidden)]
    pub fn edit_components(&mut self, edit: impl FnMut(&mut ComponentValue)) {
        self.components.values.iter_mut().for_each(edit);
    }

    /// Points each asset reference at what `replace` gives for it, if anything.
    pub fn patch_assets(&mut self, replace: impl Fn(AssetId) -> Option<AssetId>) {
        self.components.values.iter_mut().for_each(|value| value.patch_assets(&replace));
    }

    /// The assets that its components use, each once, in order. Any UUID in an override is taken for one.
    pub fn assets(&self) -> Vec<AssetId> {
        let mut used = std::collections::BTreeSet::new();
        self.distinct_values().for_each(|value| value.for_each_asset(|asset| _ = used.insert(asset)));
        used.into_iter().collect()
    }

    /// About how much memory it takes.
    pub fn size_in_bytes(&self) -> usize {
        let row = size_of::<(Uuid, CompactString, [u32; 2], Transform, Flags)>();
        let long_names: usize = self.names.iter().filter(|name| name.is_heap_allocated()).map(|name| name.len()).sum();
        let values: usize = self.distinct_values().map(ComponentValue::size_in_bytes).sum();
        self.len() * row + long_names + values + size_of_val(&*self.components.values) + size_of_val(&*self.roots)
    }

    fn distinct_values(&self) -> impl Iterator<Item = &ComponentValue> {
        self.components.values.chunk_by(ComponentValue::is_shared_with).map(|run| &run[0])
    }
}
