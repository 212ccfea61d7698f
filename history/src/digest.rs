//! Tells whether a scene differs from an earlier state, at the cost of what was edited.
//!
//! A scene's digest is a sum of hashes: one for each property of each entity, and one for each pair of neighbours in a
//! list of siblings. An edit subtracts the terms that it replaces and adds the new ones, so the whole sum is never
//! needed. Equal scenes have equal digests by whatever way they were reached, so moving a prop and moving it back
//! leaves the scene clean.

use std::hash::{Hash, Hasher};
use std::num::Wrapping;

use glam::Vec3;
use maquette_assets::{AssetId, Source};
use maquette_scene::components::Foreign;
use maquette_scene::file::Conflict;
use maquette_scene::prefab::{Link, MemberKey, Patch};
use maquette_scene::{Anchor, ComponentValue, EntityId, Grid, Scene, SceneRead, Subtrees, Transform, Uuid};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::step::{OwnMaterial, Property};

pub(crate) type Digest = Wrapping<u64>;

/// Gathers the bytes for the one-shot hash, which is much quicker on short inputs than the streaming one.
struct Gathered {
    seed: u64,
    bytes: [u8; 64],
    len: usize,
}

impl Hasher for Gathered {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        match self.bytes.get_mut(self.len..self.len + bytes.len()) {
            Some(room) => {
                room.copy_from_slice(bytes);
                self.len += bytes.len();
            }
            None => (self.seed, self.len) = (xxh3_64_with_seed(bytes, self.finish()), 0),
        }
    }

    #[inline]
    fn finish(&self) -> u64 {
        xxh3_64_with_seed(&self.bytes[..self.len], self.seed)
    }
}

fn term(kind: u8, value: impl Hash) -> Digest {
    let mut hasher = Gathered { seed: kind.into(), bytes: [0; 64], len: 0 };
    value.hash(&mut hasher);
    Wrapping(hasher.finish())
}

/// The file does not tell −0 from 0, so neither does this.
fn bits(Transform { position, rotation, scale }: Transform) -> [u32; 9] {
    let numbers = [position, rotation, scale].map(|vector| (vector + Vec3::ZERO).to_array());
    std::array::from_fn(|index| numbers.as_flattened()[index].to_bits())
}

pub(crate) fn transform(entity: Uuid, transform: Transform) -> Digest {
    term(b't', (entity.as_u128(), bits(transform)))
}

fn component(value: &ComponentValue) -> Digest {
    term(b'v', (value.name(), value.to_ron().ok()))
}

/// What an entity adds by standing between `previous` and `next`.
fn between(parent: Option<Uuid>, previous: Option<Uuid>, entity: Uuid, next: Option<Uuid>) -> Digest {
    let pair = |left: Option<Uuid>, right: Option<Uuid>| match (left, right) {
        (None, None) => Wrapping(0),
        _ => term(b'p', [parent, left, right].map(|uuid| uuid.map_or(u128::MAX, |uuid| uuid.as_u128()))),
    };
    pair(previous, Some(entity)) + pair(Some(entity), next) - pair(previous, next)
}

/// What stands for the list of siblings that hang from `key` of `parent`.
fn list(parent: Option<Uuid>, key: Option<&MemberKey>) -> Option<Uuid> {
    parent.map(|parent| key.map_or(parent, |key| key.uuid_in(parent)))
}

fn place(scene: &Scene, id: EntityId, anchor: Anchor, key: Option<&MemberKey>) -> Digest {
    between(list(anchor.parent, key), scene.stored_previous(id), scene.uuid(id), anchor.before)
}

fn patch(instance: Uuid, key: &MemberKey, patch: &Patch) -> Digest {
    if patch.is_empty() { Wrapping(0) } else { term(b'o', (instance.as_u128(), key, patch.meaning())) }
}

fn link(instance: Uuid, link: &Link) -> Digest {
    let patches: Digest = link.patches.iter().map(|(key, value)| patch(instance, key, value)).sum();
    term(b'l', (instance.as_u128(), link.prefab)) + patches
}

/// The terms of a property that the entity has now.
pub(crate) fn property(scene: &Scene, id: EntityId, property: &Property) -> Digest {
    let uuid = scene.uuid(id);
    match property {
        Property::Place(anchor) => place(scene, id, *anchor, None),
        Property::Attached(stored) => place(scene, id, stored.0, Some(&stored.1)),
        Property::Patch(key, value) => patch(uuid, key, value),
        Property::Link(value) => value.as_ref().map_or(Wrapping(0), |value| link(uuid, value)),
        Property::Transform(value) => transform(uuid, *value),
        Property::Name(name) => term(b'n', (uuid.as_u128(), name)),
        Property::Flags(flags) => term(b'f', (uuid.as_u128(), flags)),
        Property::Component(_, Some(value)) => term(b'c', (uuid.as_u128(), component(value))),
        Property::Component(_, None) => Wrapping(0),
    }
}

/// All the terms of subtrees that are in the scene now, as if they had been added row by row.
pub(crate) fn entities(scene: &Scene, record: &Subtrees) -> Digest {
    let mut sum = Wrapping(0);
    let mut anchors = record.roots();
    let mut last_child: Vec<Option<Uuid>> = vec![None; record.len()];
    let mut last_attached = foldhash::HashMap::default();
    let mut latest: Option<(&ComponentValue, Digest)> = None;
    for index in 0..record.len() {
        let row = record.row(index);
        let key = row.uuid.as_u128();
        let attachment = record.attachment(index);
        sum += match row.parent {
            Some(parent) => {
                let siblings = list(Some(record.row(parent).uuid), attachment);
                let previous = match attachment {
                    None => last_child[parent].replace(row.uuid),
                    Some(_) => last_attached.insert(siblings, row.uuid),
                };
                between(siblings, previous, row.uuid, None)
            }
            None => {
                let (_, anchor) = anchors.next().expect("each root has an anchor");
                let previous = scene.find(row.uuid).and_then(|id| scene.stored_previous(id));
                between(list(anchor.parent, attachment), previous, row.uuid, anchor.before)
            }
        };
        sum += transform(row.uuid, row.transform) + term(b'n', (key, row.name)) + term(b'f', (key, row.flags));
        if let Some(value) = record.link(index) {
            sum += link(row.uuid, value);
        }
        for value in record.components(index).filter(|value| !value.is_structural()) {
            let hash = latest.filter(|(known, _)| *known == value).map_or_else(|| component(value), |(_, hash)| hash);
            latest = Some((value, hash));
            sum += term(b'c', (key, hash));
        }
    }
    sum
}

pub(crate) fn grid(grid: Grid) -> Digest {
    term(b'g', bits(grid.transform()))
}

pub(crate) fn material(id: AssetId, material: &OwnMaterial) -> Digest {
    material.as_ref().map_or(Wrapping(0), |material| term(b'm', (id, serde_json::to_string(material).ok())))
}

pub(crate) fn source(id: AssetId, source: Option<&Source>) -> Digest {
    term(b's', (id, source))
}

pub(crate) fn foreign(foreign: &Foreign) -> Digest {
    foreign.entries.iter().map(|entry| term(b'u', entry)).sum()
}

pub(crate) fn conflict(conflict: &Conflict) -> Digest {
    term(b'k', conflict)
}
