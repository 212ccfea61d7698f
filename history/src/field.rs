//! Field paths: `position.y`, `active`, `point_light.color.r`, `collider.shape.box.half_extents.0`.
//!
//! The first step names one of the entity's own properties or a component. The rest lead through its JSON form.

use glam::Vec3;
use maquette_scene::components::Properties;
use maquette_scene::{Component, ComponentType, ComponentValue, EntityId, Field, Scene, SceneRead, Schema};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::HistoryError;
use crate::free_property::FreeProperty;
use crate::step::Property;

const OWN_FIELDS: [&str; 7] = ["name", "position", "rotation", "scale", "active", "locked", "group"];

/// The value at a field path of an entity.
pub fn read_field(scene: &Scene, id: EntityId, path: &str) -> Result<Value, HistoryError> {
    if let Some(property) = FreeProperty::at(scene, path) {
        return Ok(property.read(scene, id));
    }
    let path = FieldPath::new(path);
    let mut whole = match path.own_field(scene, id) {
        Some(whole) => whole,
        None => component_of(scene, id, path.component_type(scene, id)?)?.to_json(),
    };
    Ok(path.find(&mut whole, None, 1)?.0.take())
}

/// The registered type called `name`, unless it is for internal use.
pub(crate) fn public_type<'a>(scene: &'a Scene, name: &str) -> Result<&'a ComponentType, HistoryError> {
    let kind = scene.registry().get(name).ok().filter(|kind| !kind.is_internal());
    Ok(kind.ok_or_else(|| maquette_scene::SceneError::UnknownComponent(name.to_owned()))?)
}

/// Like [`public_type`], but also finds a game's component that the entity still has though its type is not loaded.
pub(crate) fn public_type_on<'a>(
    scene: &'a Scene,
    id: EntityId,
    name: &str,
) -> Result<&'a ComponentType, HistoryError> {
    public_type(scene, name).or_else(|unknown| {
        scene.component_types(id).find(|kind| kind.is_unloaded() && kind.name() == name).ok_or(unknown)
    })
}

fn component_of(scene: &Scene, id: EntityId, kind: &ComponentType) -> Result<ComponentValue, HistoryError> {
    let missing = || HistoryError::MissingComponent { entity: scene.name(id).to_owned(), component: kind.name() };
    scene.component(id, kind.name()).ok_or_else(missing)
}

/// Through text, since a plain conversion widens an `f32` of 0.1 to 0.10000000149.
pub(crate) fn to_json(value: &impl serde::Serialize) -> Value {
    serde_json::to_string(value).and_then(|text| serde_json::from_str(&text)).unwrap_or_default()
}

pub(crate) struct FieldPath<'a> {
    text: &'a str,
    steps: Vec<&'a str>,
    /// The last component edited and what it became, since many entities of a selection often have equal ones.
    latest: Option<(ComponentValue, ComponentValue)>,
}

impl<'a> FieldPath<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, steps: text.split('.').collect(), latest: None }
    }

    /// Checks the first step, which needs no entity.
    pub fn check(&self, scene: &Scene) -> Result<(), HistoryError> {
        let is_on_any_entity = OWN_FIELDS.contains(&self.steps[0]) || FreeProperty::at(scene, self.text).is_some();
        let name = self.steps[0];
        let is_kept_data = || scene.game_component_owners().any(|id| public_type_on(scene, id, name).is_ok());
        if is_on_any_entity || public_type(scene, name).is_ok() || is_kept_data() {
            return Ok(());
        }
        Err(self.unknown_head(scene))
    }

    /// The entity's property with `value` put at this path. Every call must give the same value.
    pub fn edited(&mut self, scene: &Scene, id: EntityId, value: &Value) -> Result<Property, HistoryError> {
        let (transform, flags) = (scene.transform(id), scene.flags(id));
        Ok(match self.steps[..] {
            ["name"] => Property::Name(self.parse(value)?),
            ["active"] => Property::Flags(flags.with_active(self.parse(value)?)),
            ["locked"] => Property::Flags(flags.with_locked(self.parse(value)?)),
            ["group"] => Property::Flags(flags.with_group(self.parse(value)?)),
            ["name" | "active" | "locked" | "group", ..] => return Err(self.unknown(1, &Value::Null)),
            ["position", ..] => Property::Transform(maquette_scene::Transform {
                position: self.vector(transform.position, value)?,
                ..transform
            }),
            ["rotation", ..] => Property::Transform(transform.with_rotation(self.vector(transform.rotation, value)?)),
            ["scale", ..] => Property::Transform(transform.with_scale(self.vector(transform.scale, value)?)),
            _ if let Some(property) = FreeProperty::at(scene, self.text) => {
                Property::Component(Properties::NAME, property.edited(scene, id, value)?)
            }
            _ => {
                let edited = self.component(scene, id, value)?;
                Property::Component(edited.name(), Some(edited))
            }
        })
    }

    fn own_field(&self, scene: &Scene, id: EntityId) -> Option<Value> {
        Some(match self.steps[0] {
            "name" => json!(scene.name(id)),
            "position" => to_json(&scene.transform(id).position),
            "rotation" => to_json(&scene.transform(id).rotation),
            "scale" => to_json(&scene.transform(id).scale),
            "active" => json!(scene.flags(id).active),
            "locked" => json!(scene.flags(id).locked),
            "group" => json!(scene.flags(id).group),
            _ => return None,
        })
    }

    pub fn parse<T: DeserializeOwned>(&self, value: &Value) -> Result<T, HistoryError> {
        T::deserialize(value).map_err(|error| self.invalid(error.to_string()))
    }

    fn invalid(&self, reason: String) -> HistoryError {
        HistoryError::InvalidValue { path: self.text.to_owned(), reason }
    }

    fn vector(&self, mut vector: Vec3, value: &Value) -> Result<Vec3, HistoryError> {
        let number =
            |value: &Value| value.as_f64().ok_or_else(|| self.invalid(format!("{value} is not a finite number")));
        match (&self.steps[1..], value.as_array()) {
            ([], Some(items)) if items.len() == 3 => {
                for (axis, item) in items.iter().enumerate() {
                    vector[axis] = number(item)? as f32;
                }
            }
            ([], _) => return Err(self.invalid(format!("expected three numbers, not {value}"))),
            ([axis], _) if let Some(axis) = element_index(axis).filter(|&axis| axis < 3) => {
                vector[axis] = number(value)? as f32;
            }
            _ => return Err(self.unknown(1, &json!([0, 0, 0]))),
        }
        Ok(vector)
    }

    fn component_type<'s>(&self, scene: &'s Scene, id: EntityId) -> Result<&'s ComponentType, HistoryError> {
        public_type_on(scene, id, self.steps[0]).map_err(|_| self.unknown_head(scene))
    }

    fn unknown_head(&self, scene: &Scene) -> HistoryError {
        let components = scene.registry().types().iter().filter(|kind| !kind.is_internal());
        let names: Vec<_> = OWN_FIELDS.into_iter().chain(components.map(ComponentType::name)).collect();
        let mut hint = format!("a path starts with one of {}", names.join(", "));
        if let Some(kind) = scene.registry().game_types().first() {
            hint += &format!(", or with one of the game's types, such as {}", kind.name());
        }
        HistoryError::UnknownField { path: self.text.to_owned(), hint }
    }

    fn component(&mut self, scene: &Scene, id: EntityId, value: &Value) -> Result<ComponentValue, HistoryError> {
        let kind = self.component_type(scene, id)?;
        let present = component_of(scene, id, kind)?;
        if let Some((_, edited)) = self.latest.as_ref().filter(|(latest, _)| *latest == present) {
            return Ok(edited.clone());
        }
        let mut whole = present.to_json();
        match (self.find(&mut whole, Some(kind.schema()), 1)?, value) {
            // A game's type has better contents for a variant than blank ones, and fills them in itself.
            ((chosen, Some(Schema::Enum(_))), Value::String(name)) if kind.is_game() && chosen.get(name).is_none() => {
                *chosen = value.clone();
            }
            _ => self.assign(&mut whole, kind.schema(), 1, value)?,
        }
        let edited = kind.parse_edited(whole, &present)?;
        self.latest = Some((present, edited.clone()));
        Ok(edited)
    }

    /// Puts `value` where the steps from `first` on lead inside `whole`.
    pub fn assign(&self, whole: &mut Value, schema: &Schema, first: usize, value: &Value) -> Result<(), HistoryError> {
        match (self.find(whole, Some(schema), first)?, value) {
            // An object for a struct changes only the fields that it names.
            ((Value::Object(present), Some(Schema::Struct(_))), Value::Object(given)) => present.extend(given.clone()),
            // A variant's name alone chooses it, with plausible contents.
            ((present, Some(shape @ Schema::Enum(_))), Value::String(name)) if present.get(name).is_none() => {
                *present = shape.field(name).map_or_else(|| value.clone(), Field::blank_variant);
            }
            ((_, Some(Schema::Enum(_))), Value::String(_)) => {}
            ((present, _), _) => *present = value.clone(),
        }
        Ok(())
    }

    fn find<'v, 's>(
        &self,
        mut value: &'v mut Value,
        mut schema: Option<&'s Schema>,
        first: usize,
    ) -> Result<(&'v mut Value, Option<&'s Schema>), HistoryError> {
        for (depth, &step) in self.steps.iter().enumerate().skip(first) {
            let index = element_index(step).filter(|_| value.is_array());
            if let (Some(shape @ Schema::Struct(_)), Value::Object(fields)) = (schema, &mut *value)
                && let Some(field) = shape.field(step)
            {
                // Serde may have skipped it.
                fields.entry(step).or_insert_with(|| field.blank());
            }
            if index.map_or(value.get(step), |index| value.get(index)).is_none() {
                return Err(self.unknown(depth, value));
            }
            value = match index {
                Some(index) => &mut value[index],
                None => &mut value[step],
            };
            schema = match schema {
                Some(Schema::List(inner) | Schema::Map(inner)) => Some(&**inner),
                Some(Schema::Tuple(shapes)) => index.and_then(|index| shapes.get(index)),
                shape => shape.and_then(|shape| shape.field(step)).map(|field| &field.schema),
            };
            while let Some(Schema::Optional(inner)) = schema {
                schema = Some(inner);
            }
        }
        Ok((value, schema))
    }

    /// The step at `depth` is not in `value`.
    fn unknown(&self, depth: usize, value: &Value) -> HistoryError {
        let owner = if depth == 0 { "it".to_owned() } else { self.steps[..depth].join(".") };
        let hint = match value {
            Value::Object(fields) => format!("{owner} has {}", fields.keys().cloned().collect::<Vec<_>>().join(", ")),
            Value::Array(items) => match items.len() {
                count @ 2..=4 => format!("{owner} has {}", ["x", "y", "z", "w"][..count].join(", ")),
                count => format!("{owner} has {count} elements, numbered from 0"),
            },
            _ => format!("{owner} has no fields"),
        };
        HistoryError::UnknownField { path: self.text.to_owned(), hint }
    }
}

fn element_index(step: &str) -> Option<usize> {
    match step {
        "x" | "r" => Some(0),
        "y" | "g" => Some(1),
        "z" | "b" => Some(2),
        "w" | "a" => Some(3),
        _ => step.parse().ok(),
    }
}
