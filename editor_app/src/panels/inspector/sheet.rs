//! What the inspector shows for a selection: the active entity's values, and which of them the others don't share.
//!
//! A sheet is kept until the selection or the scene changes, and compares a bounded number of entities, so a frame
//! costs the same however many are selected.

use std::collections::{BTreeMap, HashSet};

use glam::BVec3;
use maquette_history::read_field;
use maquette_scene::components::{Brush, Properties};
use maquette_scene::{Component, ComponentValue, EntityId, Flags, Scene, SceneRead, Transform};
use maquette_selection::SelectionModel;
use serde_json::Value;

use super::form::{item_path, join, presence_path};

/// How many of the selected entities are compared. Edits still reach them all.
pub(super) const MOST_COMPARED: usize = 1000;
/// A level is mostly copies of a few things, and each of those need be turned into JSON only once.
const MOST_REMEMBERED: usize = 32;

const OWN_FIELDS: [&str; 7] = ["name", "active", "locked", "group", "position", "rotation", "scale"];

pub(super) struct Sheet {
    /// How many entities are selected.
    pub count: usize,
    pub active: EntityId,
    /// The active entity's name, flags and transform, by field path.
    pub own: Value,
    /// Its components that every compared entity has, by name.
    pub components: Vec<(&'static str, Value)>,
    /// The components that only some have.
    pub partial: Vec<&'static str>,
    pub mixed: HashSet<String>,
}

impl Sheet {
    pub fn new(scene: &Scene, selection: &SelectionModel, active: EntityId) -> Self {
        let others: Vec<_> = selection.entities(scene).filter(|&id| id != active).take(MOST_COMPARED - 1).collect();
        let own =
            OWN_FIELDS.into_iter().map(|path| (path, read_field(scene, active, path).unwrap_or_default())).collect();
        let mut sheet = Self {
            count: selection.len(),
            active,
            own,
            components: Vec::new(),
            partial: Vec::new(),
            mixed: HashSet::new(),
        };
        sheet.compare_own_fields(scene, active, &others);

        let mut holders = vec![0; scene.registry().types().len()];
        let mut of_game = BTreeMap::new();
        for kind in others.iter().chain([&active]).flat_map(|&id| scene.component_types(id)) {
            match scene.registry().types().element_offset(kind) {
                Some(index) => holders[index] += 1,
                None => of_game.entry(kind.name()).or_insert((kind, 0)).1 += 1,
            }
        }
        let compiled = scene.registry().types().iter().zip(holders);
        for (kind, holders) in compiled.filter(|(kind, _)| !kind.is_internal()).chain(of_game.into_values()) {
            match scene.component(active, kind.name()) {
                // A brush has a card of its own, which compares only what it shows.
                Some(_) if holders > others.len() && kind.name() == Brush::NAME => {
                    sheet.components.push((Brush::NAME, Value::Null));
                }
                Some(value) if holders > others.len() => sheet.compare_component(scene, value, &others),
                _ if holders > 0 => sheet.partial.push(kind.name()),
                _ => {}
            }
        }
        sheet
    }

    fn compare_own_fields(&mut self, scene: &Scene, active: EntityId, others: &[EntityId]) {
        let flags = |flags: Flags| [flags.active, flags.locked, flags.group];
        let vectors = |transform: Transform| [transform.position, transform.rotation, transform.scale];
        let (our_flags, our_vectors) = (flags(scene.flags(active)), vectors(scene.transform(active)));
        let (mut flags_differ, mut axes_differ) = ([false; 3], [BVec3::FALSE; 3]);
        for &id in others {
            let (flags, vectors) = (flags(scene.flags(id)), vectors(scene.transform(id)));
            for index in 0..3 {
                flags_differ[index] |= flags[index] != our_flags[index];
                axes_differ[index] |= vectors[index].cmpne(our_vectors[index]);
            }
        }
        self.mixed.extend(others.iter().any(|&id| scene.name(id) != scene.name(active)).then(|| "name".into()));
        for index in 0..3 {
            self.mixed.extend(flags_differ[index].then(|| OWN_FIELDS[1 + index].into()));
            let axes = ["x", "y", "z"].into_iter().enumerate().filter(|&(axis, _)| axes_differ[index].test(axis));
            self.mixed.extend(axes.map(|(_, letter)| join(OWN_FIELDS[4 + index], letter)));
        }
    }

    fn compare_component(&mut self, scene: &Scene, value: ComponentValue, others: &[EntityId]) {
        let (name, json) = (value.name(), value.to_json());
        let mut seen = vec![value];
        for other in others.iter().filter_map(|&id| scene.component(id, name)) {
            if !seen.contains(&other) {
                if name == Properties::NAME {
                    note_different_properties(&json, &other.to_json(), &mut self.mixed);
                } else {
                    note_differences(name, &json, &other.to_json(), &mut self.mixed);
                }
                seen.extend((seen.len() < MOST_REMEMBERED).then_some(other));
            }
        }
        self.components.push((name, json));
    }
}

/// Each property is one row, whatever it holds, and is compared though the two have different names besides.
fn note_different_properties(ours: &Value, theirs: &Value, mixed: &mut HashSet<String>) {
    let different = ours.as_object().into_iter().flatten().filter(|&(name, value)| theirs[name] != *value);
    mixed.extend(different.map(|(name, _)| join(Properties::NAME, name)));
}

/// Notes the deepest paths at which two values differ, or at which their shapes do.
pub(super) fn note_differences(path: &str, a: &Value, b: &Value, mixed: &mut HashSet<String>) {
    match (a, b) {
        _ if a == b => {}
        (Value::Object(ours), Value::Object(theirs)) if ours.keys().eq(theirs.keys()) => {
            ours.iter().for_each(|(key, value)| note_differences(&join(path, key), value, &theirs[key], mixed));
        }
        (Value::Array(ours), Value::Array(theirs)) if ours.len() == theirs.len() => {
            (0..ours.len()).for_each(|index| note_differences(&item_path(path, a, index), &a[index], &b[index], mixed));
        }
        _ => {
            mixed.insert(path.into());
            mixed.extend((a.is_null() != b.is_null()).then(|| presence_path(path)));
        }
    }
}
