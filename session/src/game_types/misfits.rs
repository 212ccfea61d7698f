//! A game's data that its type no longer describes: telling of it, and making it fit when the user asks.

use std::collections::BTreeMap;
use std::path::Path;

use maquette_history::{Operation, OverrideChoice};
use maquette_scene::{ComponentType, ComponentValue, EntityId, Scene, SceneRead, Schema, Uuid, Warning, WarningKind};
use serde_json::{Map, Value};

use crate::tasks::file_name;
use crate::{EditorSession, SessionError};

/// One warning for each type that is not loaded, or that some of its data does not fit.
pub(super) fn summary(scene: &Scene) -> Vec<Warning> {
    let mut owners = Vec::from_iter(scene.game_component_owners());
    owners.sort_unstable();
    // For each type, its first such entity, that one's first misfit, and how many entities there are.
    let mut by_type = BTreeMap::new();
    for id in owners {
        for value in scene.game_components(id) {
            let misfits = scene.registry().get(value.name()).ok().map(|kind| kind.misfits(&value));
            if misfits.as_ref().is_none_or(|misfits| !misfits.is_empty()) {
                by_type.entry(value.name()).or_insert_with(|| (id, misfits.map(|mut all| all.swap_remove(0)), 0)).2 +=
                    1;
            }
        }
    }
    let describe = |(name, (first, misfit, count)): (&str, (_, Option<String>, usize))| {
        let more = if count > 1 { format!(" and {} more", count - 1) } else { String::new() };
        let data = format!("its data on \"{}\"{more}", scene.name(first));
        let warning = match misfit {
            None => Warning::new(WarningKind::UnknownData, format!("the type {name} is not loaded; {data} is kept")),
            Some(misfit) => {
                let text = format!("the type {name} does not fit {data}, which is kept as it is: {misfit}");
                Warning::new(WarningKind::BadValue, text)
            }
        };
        warning.about(scene.uuid(first))
    };
    by_type.into_iter().map(describe).collect()
}

/// As much of `value` as fits, with defaults for the rest.
fn fitted(kind: &ComponentType, value: &ComponentValue) -> ComponentValue {
    let mut json = value.to_json();
    if let Ok(completed) = kind.parse_json(json.clone()) {
        return completed;
    }
    kind.schema().walk(&mut json, &mut |shape, part| {
        if let (Schema::Struct(_), Value::Object(fields)) = (shape, part) {
            fields.retain(|name, _| shape.field(name).is_some());
        }
    });
    if let (Schema::Struct(_), Value::Object(fields)) = (kind.schema(), &mut json) {
        let fits_alone = |name: &String, field: &mut Value| {
            kind.parse_json(Map::from_iter([(name.clone(), field.clone())]).into()).is_ok()
        };
        fields.retain(fits_alone);
    }
    kind.parse_json(json).unwrap_or_else(|_| kind.default_value().clone())
}

/// Makes an instance's overrides of single fields fit, and leaves the other fields following the prefab.
fn fit_overrides(scene: &Scene, id: EntityId, kind: &ComponentType, value: &ComponentValue) -> Vec<Operation> {
    let (entity, present, fitting) = (scene.uuid(id), value.to_json(), fitted(kind, value).to_json());
    let mut operations = Vec::new();
    for path in scene.patch(id).into_iter().flat_map(|patch| patch.paths_at(kind.name())) {
        let Some((_, field)) = path.split_once('.') else { continue };
        match fitting.get(field) {
            None => operations.push(Operation::RevertOverrides(OverrideChoice::of([entity]).at(path))),
            Some(new) if Some(new) != present.get(field) => {
                operations.push(Operation::set([entity], path, new.clone()))
            }
            Some(_) => {}
        }
    }
    operations
}

impl EditorSession {
    /// Makes these entities' game components fit their types, or only the one called `component`, as one undo step.
    /// Fields that a type has lost go, and those that are new or do not fit get their defaults. What an instance has
    /// from its prefab is left for that file to mend, with a warning. Returns how many components changed.
    pub fn fit_to_types(&mut self, entities: &[Uuid], component: Option<&str>) -> Result<usize, SessionError> {
        let scene = self.scene();
        let (mut own, mut of_overrides) = (Vec::new(), Vec::new());
        // For each prefab whose data does not fit, the first entity that has such data from it.
        let mut prefabs = BTreeMap::new();
        for &uuid in entities {
            let id = scene.require(uuid)?;
            for value in scene.game_components(id).filter(|value| component.is_none_or(|name| name == value.name())) {
                let name = value.name();
                let Some(kind) = scene.registry().get(name).ok().filter(|kind| !kind.misfits(&value).is_empty()) else {
                    continue;
                };
                let is_replaced = scene.patch(id).is_some_and(|patch| patch.fields.contains_key(name));
                let Some(inherited) = scene.inherited_component(id, name).filter(|_| !is_replaced) else {
                    own.push((uuid, fitted(kind, &value)));
                    continue;
                };
                of_overrides.extend(Some(fit_overrides(scene, id, kind, &value)).filter(|edits| !edits.is_empty()));
                let file = scene.instance_of(id).and_then(|root| self.prefab_file(root));
                if let Some(file) = file.filter(|_| !kind.misfits(&inherited).is_empty()) {
                    prefabs.entry(file).or_insert(id);
                }
            }
        }
        let warnings = Vec::from_iter(prefabs.into_iter().map(|(file, id)| self.point_to_prefab(file, id)));
        let count = own.len() + of_overrides.len();
        if count > 0 {
            let mut operations = vec![Operation::SetComponents(own)];
            operations.extend(of_overrides.into_iter().flatten());
            self.apply(Operation::Batch { label: "Fit to type".to_owned(), operations })?;
        }
        self.warn_each(warnings);
        Ok(count)
    }

    fn point_to_prefab(&self, file: &Path, id: EntityId) -> Warning {
        let remedy = if self.formats.is_scene_file(file) {
            "edit that prefab, and fit it there"
        } else {
            "mend it in that model, or unpack the instance"
        };
        let (name, prefab) = (self.scene().name(id), file_name(file));
        let text = format!("data that \"{name}\" has from {prefab} does not fit, and is left as it is; {remedy}");
        Warning::new(WarningKind::NoEffect, text).about(self.scene().uuid(id)).in_file(file)
    }
}
