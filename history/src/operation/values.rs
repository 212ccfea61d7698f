//! Operations that change values and leave the forest's shape alone.

use std::sync::{Arc, LazyLock};

use maquette_assets::{AssetId, Material};
use maquette_scene::components::MeshRenderer;
use maquette_scene::environment::Environment;
use maquette_scene::{Anchor, ComponentValue, Hint, SceneError, SceneRead, Schema, Subtrees, Transform, Uuid};
use serde_json::Value;

use super::{label, resolve};
use crate::HistoryError;
use crate::brush::paint_whole;
use crate::edit::Edit;
use crate::field::{FieldPath, public_type, public_type_on, read_field, to_json};
use crate::step::Property;

type Result<T = (), E = HistoryError> = std::result::Result<T, E>;

/// What setting some transforms does to them, for the label.
#[derive(Default)]
pub(crate) struct TransformChange {
    rotated: bool,
    scaled: bool,
}

impl TransformChange {
    pub fn include(&mut self, before: &Transform, after: &Transform) {
        self.rotated |= before.rotation != after.rotation;
        self.scaled |= before.scale != after.scale;
    }

    pub fn action(&self) -> &'static str {
        match (self.rotated, self.scaled) {
            (false, false) => "Move",
            (true, false) => "Rotate",
            (false, true) => "Scale",
            (true, true) => "Transform",
        }
    }
}

pub(super) fn set_transforms(edit: &mut Edit<'_>, transforms: Vec<(Uuid, Transform)>) -> Result {
    let ids = resolve(edit.scene, transforms.iter().map(|(entity, _)| entity))?;
    let mut change = TransformChange::default();
    edit.done.steps.list.reserve(ids.len());
    for (&id, (_, transform)) in ids.iter().zip(transforms) {
        change.include(&edit.scene.transform(id), &transform);
        edit.set(id, Property::Transform(transform))?;
    }
    label(edit, change.action(), &ids);
    Ok(())
}

pub(super) fn set_field(edit: &mut Edit<'_>, entities: &[Uuid], path: &str, value: &Value) -> Result {
    let ids = resolve(edit.scene, entities)?;
    let mut field = FieldPath::new(path);
    field.check(edit.scene)?;
    let edited: Vec<Property> = ids.iter().map(|&id| field.edited(edit.scene, id, value)).collect::<Result<_>>()?;
    let action = match (path, value.as_bool()) {
        ("active", Some(active)) => if active { "Show" } else { "Hide" }.to_owned(),
        ("locked", Some(locked)) => if locked { "Lock" } else { "Unlock" }.to_owned(),
        _ => format!("Set {path} of"),
    };
    label(edit, &action, &ids);
    Ok(ids.into_iter().zip(edited).try_for_each(|(id, property)| edit.set(id, property))?)
}

pub(super) fn adjust_field(edit: &mut Edit<'_>, entities: &[Uuid], path: &str, factor: f64, offset: f64) -> Result {
    let mut ids = resolve(edit.scene, entities)?;
    FieldPath::new(path).check(edit.scene)?;
    // Either way, an entity that is listed twice is changed once.
    if matches!(path.split('.').next(), Some("position" | "rotation" | "scale")) {
        edit.scene.reduce_to_roots(&mut ids);
    } else {
        edit.scene.sort_document_order(&mut ids);
    }
    label(edit, &format!("Adjust {path} of"), &ids);
    for id in ids {
        let Some(present) = read_field(edit.scene, id, path)?.as_f64() else {
            return Err(HistoryError::InvalidValue {
                path: path.to_owned(),
                reason: "it is not one number".to_owned(),
            });
        };
        let number = present * factor + offset;
        // A whole number must look like one to be accepted by an integer field.
        let value = if number == number as i64 as f64 { Value::from(number as i64) } else { Value::from(number) };
        let property = FieldPath::new(path).edited(edit.scene, id, &value)?;
        edit.set(id, property)?;
    }
    Ok(())
}

pub(super) fn add_component(edit: &mut Edit<'_>, entities: &[Uuid], name: &str, json: Option<Value>) -> Result {
    let mut ids = resolve(edit.scene, entities)?;
    let kind = public_type(edit.scene, name)?;
    let value = match json {
        Some(json) => kind.parse_json(json)?,
        None => {
            ids.retain(|&id| edit.scene.component_types(id).all(|present| present.name() != name));
            kind.default_value().clone()
        }
    };
    label(edit, &format!("Add {name} to"), &ids);
    Ok(ids.into_iter().try_for_each(|id| edit.set(id, Property::Component(value.name(), Some(value.clone()))))?)
}

pub(super) fn set_components(edit: &mut Edit<'_>, components: Vec<(Uuid, ComponentValue)>) -> Result {
    let mut ids = resolve(edit.scene, components.iter().map(|(entity, _)| entity))?;
    for (&id, (_, value)) in ids.iter().zip(components) {
        edit.set(id, Property::Component(value.name(), Some(value)))?;
    }
    ids.dedup();
    label(edit, "Edit", &ids);
    Ok(())
}

pub(super) fn overwrite(edit: &mut Edit<'_>, record: &Subtrees) -> Result {
    let mut ids = Vec::with_capacity(record.len());
    for index in 0..record.len() {
        let row = record.row(index);
        let id = edit.scene.require(row.uuid)?;
        let own = [Property::Name(row.name.to_owned()), Property::Transform(row.transform), Property::Flags(row.flags)];
        for property in own {
            edit.set(id, property)?;
        }
        ids.push(id);
        if let Some(attachment) = record.components(index).find_map(ComponentValue::attachment) {
            let (anchor, key) = edit.scene.stored_place(id);
            if key != attachment.0 {
                edit.set(id, Property::place((Anchor { before: None, ..anchor }, attachment.0.clone())))?;
            }
        }
        edit.set(id, Property::Link(record.link(index).cloned().map(Arc::new)))?;
        if record.link(index).is_some() {
            continue;
        }
        let names = edit.scene.component_types(id).map(|kind| kind.name());
        let dropped: Vec<_> =
            names.filter(|&name| record.components(index).all(|value| value.name() != name)).collect();
        // Those that go come first, since they may exclude those that come.
        for name in dropped {
            edit.set(id, Property::Component(name, None))?;
        }
        for value in record.components(index).filter(|value| !value.is_structural()) {
            edit.set(id, Property::Component(value.name(), Some(value.clone())))?;
        }
    }
    label(edit, "Edit", &ids);
    Ok(())
}

pub(super) fn remove_component(edit: &mut Edit<'_>, entities: &[Uuid], name: &str) -> Result {
    let mut ids = resolve(edit.scene, entities)?;
    let on_any = ids.iter().find_map(|&id| public_type_on(edit.scene, id, name).ok());
    let name = on_any.map_or_else(|| public_type(edit.scene, name), Ok)?.name();
    label(edit, &format!("Remove {name} from"), &ids);
    ids.retain(|&id| public_type_on(edit.scene, id, name).is_ok());
    Ok(ids.into_iter().try_for_each(|id| edit.set(id, Property::Component(name, None)))?)
}

pub(super) fn create_material(
    edit: &mut Edit<'_>,
    id: AssetId,
    name: String,
    value: Material,
    users: &[Uuid],
) -> Result {
    if id.is_nil() || id.is_built_in() || edit.scene.assets().contains(id) {
        return Err(SceneError::DuplicateUuid(id.uuid()).into());
    }
    let action = format!("Create material {name}");
    edit.set_material(id, Some((name, Arc::new(value))))?;
    let mut with_meshes = Vec::new();
    for &user in users {
        let entity = edit.scene.require(user)?;
        let brushes = edit.scene.brushes_in(&[entity]);
        if brushes.is_empty() || edit.scene.get_stored::<MeshRenderer>(entity).is_some() {
            with_meshes.push(user);
        } else {
            brushes.into_iter().try_for_each(|brush| paint_whole(edit, brush, id))?;
        }
    }
    set_field(edit, &with_meshes, "mesh.material", &id.to_string().into())?;
    edit.done.label = action;
    Ok(())
}

pub(super) fn set_material_field(edit: &mut Edit<'_>, id: AssetId, path: &str, value: &Value) -> Result {
    // These are not written while they are white, and setting one channel must leave the others so.
    const WHITE: [Hint; 2] = [Hint::new("specular_color").initial(1.0), Hint::new("attenuation_color").initial(1.0)];
    static SCHEMA: LazyLock<Schema> = LazyLock::new(|| Schema::of::<Material>(&WHITE));
    let (mut name, mut material) = edit.own_material(id).ok_or(HistoryError::NotEditable(id))?;
    edit.done.label = format!("Set {path} of {name}");
    let field = FieldPath::new(path);
    if path == "name" {
        name = field.parse(value)?;
    } else {
        let mut whole = to_json(&material);
        field.assign(&mut whole, &SCHEMA, 0, value)?;
        material = field.parse(&whole)?;
    }
    Ok(edit.set_material(id, Some((name, material)))?)
}

pub(super) fn set_environment_field(edit: &mut Edit<'_>, path: &str, value: &Value) -> Result {
    static SCHEMA: LazyLock<Schema> = LazyLock::new(|| Schema::of::<Environment>(Environment::HINTS));
    edit.done.label = format!("Set {path} of the environment");
    let (field, mut whole) = (FieldPath::new(path), to_json(edit.scene.environment()));
    field.assign(&mut whole, &SCHEMA, 0, value)?;
    Ok(edit.set_environment(field.parse(&whole)?)?)
}
