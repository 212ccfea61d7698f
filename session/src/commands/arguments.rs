//! Types for the arguments that many ops share.
//!
//! Each schema has a title and no description, so that a description is always the op's own word on its argument.

use std::borrow::Cow;

use glam::{Vec2, Vec3};
use maquette_scene::{EntityId, SceneRead, Uuid};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;

use super::op::Refusal;
use crate::{EditorSession, Severity};

/// An argument that gives an entity by its UUID, or by a name that only one has.
#[derive(Clone, Debug, Deserialize)]
#[serde(transparent)]
pub struct EntityName(String);

impl EntityName {
    /// The entity.
    pub fn find(&self, session: &mut EditorSession) -> Result<EntityId, Refusal> {
        let text = &self.0;
        if let Some(id) = Uuid::try_parse(text).ok().and_then(|uuid| session.scene().find(uuid)) {
            return Ok(id);
        }
        let named = session.find_by_name(text);
        match named.len() {
            0 => Err(format!("unknown entity \"{text}\"").into()),
            1 => Ok(named[0]),
            count => Err(format!("the name \"{text}\" is ambiguous: {count} entities have it, so give a UUID").into()),
        }
    }

    /// The entity's UUID.
    pub fn uuid(&self, session: &mut EditorSession) -> Result<Uuid, Refusal> {
        let id = self.find(session)?;
        Ok(session.scene().uuid(id))
    }

    /// The UUID of an entity that may have been left out.
    pub fn optional_uuid(name: Option<Self>, session: &mut EditorSession) -> Result<Option<Uuid>, Refusal> {
        name.map(|name| name.uuid(session)).transpose()
    }
}

impl JsonSchema for EntityName {
    fn schema_name() -> Cow<'static, str> {
        "EntityName".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "title": "An entity's UUID, or its name", "type": "string" })
    }
}

/// An optional argument that lists entities, and defaults to the selection.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(transparent)]
pub struct Entities(Option<Vec<EntityName>>);

impl Entities {
    /// Whether the argument was given.
    pub fn is_given(&self) -> bool {
        self.0.is_some()
    }

    /// Those that were listed, or else the selection. There is a warning if that is empty.
    pub fn or_selection(&self, session: &mut EditorSession) -> Result<Vec<Uuid>, Refusal> {
        if let Some(names) = &self.0 {
            return names.iter().map(|name| name.uuid(session)).collect();
        }
        if session.selection().is_empty() {
            session.notify(Severity::Warning, "no entity is selected, and \"entities\" names none");
        }
        Ok(session.selected())
    }

    /// Like [`or_selection`](Self::or_selection), and lets through a UUID that no entity has now.
    #[doc(hidden)]
    pub fn or_selection_even_if_absent(&self, session: &mut EditorSession) -> Result<Vec<Uuid>, Refusal> {
        let Some(names) = &self.0 else { return self.or_selection(session) };
        let mut uuids = Vec::new();
        for name in names {
            uuids.push(name.uuid(session).or_else(|refusal| Uuid::try_parse(&name.0).map_err(|_| refusal))?);
        }
        Ok(uuids)
    }
}

impl JsonSchema for Entities {
    fn schema_name() -> Cow<'static, str> {
        "Entities".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "title": "Entities; the selection if left out",
            "type": ["array", "null"],
            "items": generator.subschema_for::<EntityName>(),
            "default": null,
        })
    }
}

/// An argument of two finite numbers, such as a window position.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(try_from = "Vec2")]
pub struct Vector2(pub Vec2);

/// An argument of three finite numbers, such as a point.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(try_from = "Vec3")]
pub struct Vector3(pub Vec3);

macro_rules! finite_vector {
    ($name:ident, $inner:ident, $length:literal) => {
        impl TryFrom<$inner> for $name {
            type Error = &'static str;

            fn try_from(vector: $inner) -> Result<Self, Self::Error> {
                // JSON has no infinity, but a number past the range of `f32` becomes one.
                if vector.is_finite() { Ok(Self(vector)) } else { Err("the numbers must be finite") }
            }
        }

        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!({ "type": "array", "items": { "type": "number" }, "minItems": $length, "maxItems": $length })
            }
        }
    };
}

finite_vector!(Vector2, Vec2, 2);
finite_vector!(Vector3, Vec3, 3);
