//! Puts a record's subtrees into a scene, a column at a time.

use uuid::Uuid;

use super::forest::NONE;
use super::subtrees::ComponentRows;
use super::{Anchor, ComponentWriter, Place, Scene, Subtrees, join, make_room, put};
use crate::{Change, ComponentValue, EntityId, SceneError, SceneRead};

/// How many entities get their first components together.
const INSERTED_AT_ONCE: usize = 1 << 14;

impl Scene {
    /// Adds the record's entities at their anchors, and returns its roots. If anything does not fit, nothing is added.
    /// Instances are expanded.
    pub fn restore(&mut self, record: &Subtrees) -> Result<Vec<EntityId>, SceneError> {
        let places = self.places_for(record)?;
        let ids = self.add(record, places);
        if record.has_structure() {
            self.link_restored(record, &ids);
        }
        Ok(record.roots().map(|(row, _)| ids[row]).collect())
    }

    /// Makes room for entities that will come in several records.
    pub(super) fn reserve(&mut self, more: usize) {
        if more > INSERTED_AT_ONCE {
            let slots = (self.len() + more) as u32;
            self.identity.reserve(more);
            self.forest.make_room(slots);
            self.placements.make_room(slots);
            make_room(&mut self.names, slots);
        }
    }

    /// Adds the rows of a record that is known to fit, with its roots at `places`, and returns their entities.
    pub(super) fn add(&mut self, record: &Subtrees, places: Vec<Place>) -> Vec<EntityId> {
        let Self { identity, forest, names, placements, components, journal, registry, assets, .. } = self;
        let ids = Vec::from_iter(record.uuids.iter().map(|&uuid| identity.occupy(uuid)));
        let slots = || ids.iter().map(|id| id.slot()).enumerate();

        let slot_count = identity.slot_count();
        forest.make_room(slot_count);
        placements.make_room(slot_count);
        make_room(names, slot_count);

        let link = || {
            let mut places = places.into_iter().map(Place::slots);
            for (row, slot) in slots() {
                let (parent, before) = match record.parents[row] {
                    NONE => places.next().expect("each root has a place"),
                    parent => (ids[parent as usize].slot(), NONE),
                };
                forest.reset(slot);
                forest.link(slot, parent, before);
                let has_components = !record.components.of(row).is_empty();
                journal
                    .record(slot, if has_components { Change::CREATED | Change::COMPONENTS } else { Change::CREATED });
            }
        };
        let fill = || {
            slots().for_each(|(row, slot)| put(names, slot, record.names[row].clone()));
            slots().for_each(|(row, slot)| placements.reset(slot, record.transforms[row], record.flags[row]));
        };
        let equip = || insert(ComponentWriter { storage: components, registry, assets }, &ids, &record.components);
        let index = || identity.index_all(&ids);
        join(ids.len(), || join(ids.len(), fill, index), || join(ids.len(), equip, link));

        self.hierarchy_version += ids.len() as u64;
        ids
    }

    /// Where the record's roots go, if all of it fits.
    fn places_for(&self, record: &Subtrees) -> Result<Vec<Place>, SceneError> {
        let places = record.roots().map(|(row, anchor)| self.resolve_stored(anchor, record.attachment(row)));
        let places = places.collect::<Result<_, _>>()?;
        self.check_growth(record.prefabs(), 0)?;
        let (uuids, components) = join(record.len(), || self.check_uuids(record), || self.check_components(record));
        uuids.and(components).map(|()| places)
    }

    fn check_uuids(&self, record: &Subtrees) -> Result<(), SceneError> {
        let repeated = record.first_repeat().map(|[row, _]| record.uuids[row]);
        let taken = || record.uuids.iter().copied().find(|&uuid| !self.is_empty() && self.find(uuid).is_some());
        repeated.or_else(taken).map_or(Ok(()), |uuid| Err(SceneError::DuplicateUuid(uuid)))
    }

    fn check_components(&self, record: &Subtrees) -> Result<(), SceneError> {
        let kind = |value: &ComponentValue| self.registry.type_of(value);
        let mut checked: &[ComponentValue] = &[];
        for values in (0..record.len()).map(|row| record.components.of(row)) {
            if values.len() == checked.len() && values.iter().zip(checked).all(|(a, b)| a.is_shared_with(b)) {
                continue;
            }
            checked = values;
            for (index, value) in values.iter().enumerate().filter(|(_, value)| !value.is_structural()) {
                let this = kind(value)?;
                for earlier in values[..index].iter().filter(|value| !value.is_structural() && !value.is_game()) {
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

fn insert(mut writer: ComponentWriter<'_>, ids: &[EntityId], components: &ComponentRows) {
    let mut firsts = Vec::new();
    for start in (0..ids.len()).step_by(INSERTED_AT_ONCE) {
        let rows = (start..ids.len()).take(INSERTED_AT_ONCE).map(|row| (ids[row], components.of(row)));
        firsts.clear();
        firsts.extend(rows.clone().filter_map(|(id, values)| Some((id, values.first()?))));
        for run in firsts.chunk_by(|(_, a), (_, b)| a.is_shared_with(b) || a.name() == b.name()) {
            ComponentValue::insert_firsts(&mut writer, run);
        }
        rows.for_each(|(id, values)| values.iter().skip(1).for_each(|value| value.insert(&mut writer, id)));
    }
}
