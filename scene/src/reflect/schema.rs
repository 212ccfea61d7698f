//! The shape of a serde type, and what can be done to its JSON form knowing only that.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use uuid::Uuid;

use super::{Hint, trace};

/// The shape of a serde type. It describes the type's JSON form, in which an enum is `"variant"` or
/// `{"variant": content}`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Schema {
    /// No data: the content of a plain enum variant.
    Unit,
    /// True or false.
    Bool,
    /// A whole number.
    Integer {
        /// The least that its type holds.
        min: i64,
        /// The most that its type holds.
        max: i64,
    },
    /// A floating-point number.
    Number,
    /// A string.
    Text,
    /// An [`EntityRef`](crate::EntityRef): a UUID as a string.
    Entity,
    /// An [`AssetId`](maquette_assets::AssetId): a UUID as a string.
    Asset,
    /// Null, or the inner shape.
    Optional(Box<Schema>),
    /// An array of any length.
    List(Box<Schema>),
    /// An object with any keys.
    Map(Box<Schema>),
    /// An array of fixed length, such as a vector.
    Tuple(Vec<Schema>),
    /// An object with these fields.
    Struct(Vec<Field>),
    /// One of these variants.
    Enum(Vec<Field>),
    /// A type that does not tell its shape, such as an untagged enum. It can only be edited as JSON text.
    Opaque,
}

/// A struct's field or an enum's variant.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Field {
    /// Its serde name.
    pub name: &'static str,
    /// What it holds.
    pub schema: Schema,
    /// Its limits and presentation.
    pub hint: Hint,
}

impl Field {
    /// A field or a variant that is called what its hint is for.
    pub fn new(hint: Hint, schema: Schema) -> Self {
        Self { name: hint.field, schema, hint }
    }

    /// A plausible value for the field, for when an editor has to make one up.
    pub fn blank(&self) -> Value {
        self.schema.blank(&self.hint)
    }

    /// The JSON of the enum that has this variant, with [blank](Self::blank) content.
    pub fn blank_variant(&self) -> Value {
        if self.schema == Schema::Unit { json!(self.name) } else { json!({ self.name: self.blank() }) }
    }
}

impl Schema {
    /// The shape of `T`, with `hints` attached to the fields that they name.
    pub fn of<T: DeserializeOwned>(hints: &[Hint]) -> Self {
        trace::schema_of::<T>(hints)
    }

    /// The field or variant called `name`.
    pub fn field(&self, name: &str) -> Option<&Field> {
        match self {
            Self::Struct(fields) | Self::Enum(fields) => fields.iter().find(|field| field.name == name),
            Self::Optional(inner) => inner.field(name),
            _ => None,
        }
    }

    /// A plausible value of this shape within the limits of `hint`, such as a list's new element.
    pub fn blank(&self, hint: &Hint) -> Value {
        match self {
            Self::Unit | Self::Optional(_) | Self::Opaque => Value::Null,
            Self::Bool => json!(false),
            Self::Integer { .. } => json!(hint.initial as i64),
            Self::Number => json!(hint.initial),
            Self::Text => json!(""),
            Self::Entity | Self::Asset => json!(Uuid::nil()),
            Self::List(_) => json!([]),
            Self::Map(_) => json!({}),
            Self::Tuple(items) => items.iter().map(|item| item.blank(hint)).collect(),
            Self::Struct(fields) => fields.iter().map(|field| (field.name, field.blank())).collect(),
            Self::Enum(variants) => variants.first().map_or(Value::Null, Field::blank_variant),
        }
    }

    /// Calls `visit` on `value` and on each part of it, with that part's shape.
    pub fn walk(&self, value: &mut Value, visit: &mut impl FnMut(&Self, &mut Value)) {
        visit(self, value);
        match (self, value) {
            (Self::Optional(inner), value) if !value.is_null() => inner.walk(value, visit),
            (Self::List(inner), Value::Array(items)) => items.iter_mut().for_each(|item| inner.walk(item, visit)),
            (Self::Map(inner), Value::Object(items)) => items.values_mut().for_each(|item| inner.walk(item, visit)),
            (Self::Tuple(shapes), Value::Array(items)) => {
                shapes.iter().zip(items).for_each(|(shape, item)| shape.walk(item, visit));
            }
            (Self::Struct(_) | Self::Enum(_), Value::Object(items)) => {
                for (name, item) in items {
                    if let Some(field) = self.field(name) {
                        field.schema.walk(item, visit);
                    }
                }
            }
            _ => {}
        }
    }

    pub(super) fn may_hold_entities(&self) -> bool {
        match self {
            Self::Entity | Self::Opaque => true,
            Self::Optional(inner) | Self::List(inner) | Self::Map(inner) => inner.may_hold_entities(),
            Self::Tuple(shapes) => shapes.iter().any(Self::may_hold_entities),
            Self::Struct(fields) | Self::Enum(fields) => fields.iter().any(|field| field.schema.may_hold_entities()),
            _ => false,
        }
    }

    /// Spells out what a script may say loosely: a variant by its name alone, and a whole number as `2.0`.
    pub(super) fn complete(&self, value: &mut Value) {
        self.walk(value, &mut |shape, value| match (shape, &*value) {
            (Self::Enum(_), Value::String(name)) if let Some(variant) = shape.field(name) => {
                *value = variant.blank_variant();
            }
            (Self::Integer { .. }, Value::Number(number)) if number.is_f64() => {
                let whole = number.as_f64().filter(|&number| number as i64 as f64 == number);
                *value = whole.map_or_else(|| value.clone(), |whole| json!(whole as i64));
            }
            _ => {}
        });
    }

    /// Refuses fields that the type lacks, which serde would drop without a word.
    pub(super) fn refuse_unknown_fields(&self, value: &mut Value) -> Result<(), String> {
        let mut outcome = Ok(());
        self.walk(value, &mut |shape, value| {
            if let (Self::Struct(fields), Value::Object(given)) = (shape, value)
                && let Some(unknown) = given.keys().find(|name| shape.field(name).is_none())
            {
                let known: Vec<_> = fields.iter().map(|field| field.name).collect();
                outcome = Err(format!("unknown field \"{unknown}\"; the fields are {}", known.join(", ")));
            }
        });
        outcome
    }
}
