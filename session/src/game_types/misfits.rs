//! A game's data that its type no longer describes: telling of it, and making it fit when the user asks.

use std::collections::BTreeMap;

use maquette_history::Operation;
use maquette_scene::{ComponentType, ComponentValue, Scene, SceneRead, Schema, Uuid, Warning, WarningKind};
use serde_json::{Map, Value};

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

impl EditorSession {
    /// Makes these entities' game components fit their types, or only the one called `component`, as one undo step.
    /// Fields that a type has lost go, and those that are new or do not fit get their defaults. Returns how many
    /// components changed.
    pub fn fit_to_types(&mut self, entities: &[Uuid], component: Option<&str>) -> Result<usize, SessionError> {
        let (scene, mut changed) = (self.scene(), Vec::new());
        for &uuid in entities {
            let values = scene.game_components(scene.require(uuid)?);
            for value in values.filter(|value| component.is_none_or(|name| name == value.name())) {
                let unfit = scene.registry().get(value.name()).ok().filter(|kind| !kind.misfits(&value).is_empty());
                changed.extend(unfit.map(|kind| (uuid, fitted(kind, &value))));
            }
        }
        let count = changed.len();
        if count > 0 {
            let operations = vec![Operation::SetComponents(changed)];
            self.apply(Operation::Batch { label: "Fit to type".to_owned(), operations })?;
        }
        Ok(count)
    }
}
