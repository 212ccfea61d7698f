//! Subtrees outside a scene: the one record behind delete, undo, duplicate, paste, import and load.
//!
//! It is a table with a row for each entity, parents before children and siblings in order. Whatever is pushed into it
//! is checked then, so putting it into a scene only has to check that it fits.

use compact_str::CompactString;
use foldhash::{HashMap, HashSet};
use maquette_assets::AssetId;
use uuid::Uuid;

use super::forest::NONE;
use super::{Place, Scene, check_transform};
use crate::{ComponentValue, EntityId, Flags, SceneError, SceneRead, Transform, validate_name};

/// A [`Place`] by UUID, which outlasts the ids.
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
    uuids: Vec<Uuid>,
    names: Vec<CompactString>,
    parents: Vec<u32>,
    transforms: Vec<Transform>,
    flags: Vec<Flags>,
    /// Sorted by row. Neighbours with equal components share one value.
    components: Vec<(u32, ComponentValue)>,
    /// Each root's row, and where it goes.
    roots: Vec<(u32, Anchor)>,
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

    fn push_checked(&mut self, row: Row<'_>) -> usize {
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

    /// Gives a row a component, replacing any of that type. It is quickest on the last row.
    ///
    /// # Panics
    ///
    /// If there is no such row.
    pub fn insert(&mut self, row: usize, value: ComponentValue) {
        assert!(row < self.len(), "there is no row {row}");
        let range = self.component_range(row);
        match self.components[range.clone()].iter_mut().find(|(_, present)| present.name() == value.name()) {
            Some((_, present)) => *present = value,
            None => self.components.insert(range.end, (row as u32, value)),
        }
    }

    /// The entity in a row.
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
        self.components[self.component_range(row)].iter().map(|(_, value)| value)
    }

    fn component_range(&self, row: usize) -> std::ops::Range<usize> {
        let is_earlier = |&(owner, _): &(u32, _)| (owner as usize) < row;
        // A record is mostly built row by row.
        let start = match self.components.last() {
            Some(last) if is_earlier(last) => self.components.len(),
            _ => self.components.partition_point(is_earlier),
        };
        start..start + self.components[start..].iter().take_while(|&&(owner, _)| owner as usize == row).count()
    }

    /// Each root's row, and where it goes in a scene.
    pub fn roots(&self) -> impl ExactSizeIterator<Item = (usize, Anchor)> + DoubleEndedIterator {
        self.roots.iter().map(|&(row, anchor)| (row as usize, anchor))
    }

    /// Anchors each root where `anchor` says for its row. Roots with one anchor arrive in the record's order.
    pub fn set_anchors(&mut self, mut anchor: impl FnMut(usize) -> Anchor) {
        self.roots.iter_mut().for_each(|(row, present)| *present = anchor(*row as usize));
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
        let mut renewed = HashMap::default();
        for (_, value) in &self.components {
            value.for_each_entity(|target| _ = renewed.insert(target, None));
        }
        for uuid in &mut self.uuids {
            let old = std::mem::replace(uuid, Uuid::new_v4());
            renewed.entry(old).and_modify(|new| *new = Some(*uuid));
        }
        if !renewed.is_empty() {
            self.components.iter_mut().for_each(|(_, value)| value.patch_entities(|target| *renewed.get(&target)?));
        }
    }

    /// Points each asset reference at what `replace` gives for it, if anything.
    pub fn patch_assets(&mut self, replace: impl Fn(AssetId) -> Option<AssetId>) {
        self.components.iter_mut().for_each(|(_, value)| value.patch_assets(&replace));
    }

    /// The assets that its components use, each once, in order.
    pub fn assets(&self) -> Vec<AssetId> {
        let mut used = std::collections::BTreeSet::new();
        self.distinct_values().for_each(|value| value.for_each_asset(|asset| _ = used.insert(asset)));
        used.into_iter().collect()
    }

    /// About how much memory it takes.
    pub fn size_in_bytes(&self) -> usize {
        let row = size_of::<(Uuid, CompactString, u32, Transform, Flags)>();
        let long_names: usize = self.names.iter().filter(|name| name.is_heap_allocated()).map(|name| name.len()).sum();
        let values: usize = self.distinct_values().map(ComponentValue::size_in_bytes).sum();
        self.len() * row + long_names + values + size_of_val(&*self.components) + size_of_val(&*self.roots)
    }

    fn distinct_values(&self) -> impl Iterator<Item = &ComponentValue> {
        self.components.chunk_by(|(_, a), (_, b)| a.is_shared_with(b)).map(|run| &run[0].1)
    }
}

impl Scene {
    /// Records these entities and all below them, in document order, anchored so that [`restore`](Self::restore)
    /// puts them back exactly once they are destroyed.
    pub fn capture(&self, ids: &[EntityId]) -> Result<Subtrees, SceneError> {
        let mut record = self.capture_beside(ids)?;
        // A root can't be anchored to the next one, which will be gone too: it shares that one's anchor.
        for index in (1..record.roots.len()).rev() {
            let (row, anchor) = record.roots[index];
            let earlier = &mut record.roots[index - 1].1;
            if earlier.before == Some(record.uuids[row as usize]) {
                *earlier = anchor;
            }
        }
        Ok(record)
    }

    /// Records copies of these entities and all below them, with new UUIDs, each anchored just after its source.
    pub fn capture_copies(&self, ids: &[EntityId]) -> Result<Subtrees, SceneError> {
        let mut record = self.capture_beside(ids)?;
        record.renew_uuids();
        Ok(record)
    }

    fn capture_beside(&self, ids: &[EntityId]) -> Result<Subtrees, SceneError> {
        ids.iter().try_for_each(|&id| self.living(id).map(drop))?;
        let mut roots = ids.to_vec();
        self.reduce_to_roots(&mut roots);

        let mut record = Subtrees::new();
        let mut latest: HashMap<&str, ComponentValue> = HashMap::default();
        let mut path: Vec<(EntityId, usize)> = Vec::new();
        for id in roots.iter().flat_map(|&root| self.subtree(root)) {
            let parent = self.parent(id);
            while path.pop_if(|(above, _)| Some(*above) != parent).is_some() {}
            let row = Row::with_uuid(self.uuid(id), self.name(id)).at(self.transform(id)).flagged(self.flags(id));
            let row = record.push_checked(row.under(path.last().map(|&(_, row)| row)));
            path.push((id, row));
            for kind in self.component_types(id) {
                let value = (kind.read)(self, id, latest.get(kind.name())).expect("the entity has this component");
                latest.insert(kind.name(), value.clone());
                record.components.push((row as u32, value));
            }
        }
        record.roots.iter_mut().zip(roots).for_each(|((_, anchor), root)| *anchor = self.anchor(self.place_of(root)));
        Ok(record)
    }

    /// Adds the record's entities at their anchors, and returns its roots. If anything does not fit, nothing is added.
    pub fn restore(&mut self, record: &Subtrees) -> Result<Vec<EntityId>, SceneError> {
        self.check_restore(record)?;
        self.identity.reserve(record.len());
        let mut anchors = record.roots();
        let mut ids: Vec<EntityId> = Vec::with_capacity(record.len());
        for index in 0..record.len() {
            let Row { uuid, name, parent, transform, flags } = record.row(index);
            let place = match parent {
                Some(parent) => Place::under(ids[parent]),
                None => anchors.next().and_then(|(_, anchor)| self.resolve(anchor).ok()).expect("anchors are checked"),
            };
            ids.push(self.spawn(place, uuid, name, transform, flags));
        }
        for (row, value) in &record.components {
            value.store(self, ids[*row as usize]);
        }
        Ok(record.roots().map(|(row, _)| ids[row]).collect())
    }

    /// Whether [`restore`](Self::restore) would accept this.
    pub fn check_restore(&self, record: &Subtrees) -> Result<(), SceneError> {
        record.roots().try_for_each(|(_, anchor)| self.resolve(anchor).map(drop))?;
        let mut seen = HashSet::with_capacity_and_hasher(record.len(), Default::default());
        if let Some(&uuid) =
            record.uuids.iter().find(|&&uuid| !seen.insert(uuid.as_u128()) || self.find(uuid).is_some())
        {
            return Err(SceneError::DuplicateUuid(uuid));
        }
        let kind = |value: &ComponentValue| self.registry.by_type_id(value.component_type_id(), value.name());
        for of_one_entity in record.components.chunk_by(|(a, _), (b, _)| a == b) {
            for (index, (_, value)) in of_one_entity.iter().enumerate() {
                let this = kind(value)?;
                for (_, earlier) in &of_one_entity[..index] {
                    if kind(earlier)?.conflicts_with(this) {
                        return Err(SceneError::Excluded(earlier.name(), value.name()));
                    }
                }
            }
        }
        Ok(())
    }

    /// A place by UUID.
    pub fn anchor(&self, place: Place) -> Anchor {
        Anchor { parent: place.parent.map(|id| self.uuid(id)), before: place.before.map(|id| self.uuid(id)) }
    }

    /// The place that an anchor names, if it exists.
    pub fn resolve(&self, anchor: Anchor) -> Result<Place, SceneError> {
        let find = |uuid: Option<Uuid>| uuid.map(|uuid| self.require(uuid)).transpose();
        let place = Place { parent: find(anchor.parent)?, before: find(anchor.before)? };
        self.check_place(place).map(|()| place)
    }

    /// The entity with this UUID, or the error that says there is none.
    pub fn require(&self, uuid: Uuid) -> Result<EntityId, SceneError> {
        self.find(uuid).ok_or(SceneError::UnknownEntity(uuid))
    }
}
