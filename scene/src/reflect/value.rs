//! A component of any type, as undo records, clipboards, files and scripts hold it.

use std::any::{Any, TypeId};
use std::fmt;
use std::sync::Arc;

use maquette_assets::AssetId;
use serde_json::Value;
use uuid::Uuid;

use super::game::{GameValue, stand_in};
use super::probe::{Reference, probe};
use super::{Component, Hint, Schema};
use crate::prefab::{Attachment, Link};
use crate::store::ComponentWriter;
use crate::{EntityId, SceneError};

/// A valid component of any type. Clones share the value.
#[derive(Clone)]
pub struct ComponentValue(Arc<dyn Erased>);

impl ComponentValue {
    /// Wraps `component` if its numbers are finite and in range and its own rules hold.
    pub fn new<T: Component>(component: T) -> Result<Self, SceneError> {
        Self::check(&component)?;
        Ok(Self::trusted(component))
    }

    /// A game's component: the name of its type, such as `game::Health`, and its value in the game's own JSON.
    ///
    /// Any scene can hold it, whether or not that type is [loaded](crate::Scene::set_game_types). Only the name and the
    /// nesting are checked here; [`ComponentType::parse_json`](crate::ComponentType::parse_json) checks the rest.
    pub fn game(name: &str, json: Value) -> Result<Self, SceneError> {
        stand_in(name)?.wrap(json)
    }

    /// Whether it is [a game's](Self::game). Then [`to_json`](Self::to_json) gives the game's own JSON.
    #[inline]
    pub fn is_game(&self) -> bool {
        self.component_type_id() == TypeId::of::<Shaped>()
    }

    /// The component's [name](Component::NAME).
    pub fn name(&self) -> &'static str {
        self.0.name()
    }

    /// The component, if it is a `T`.
    pub fn get<T: Component>(&self) -> Option<&T> {
        (&*self.0 as &dyn Any).downcast_ref()
    }

    /// The link, if this stands for one in the stored form of an instance.
    pub fn link(&self) -> Option<&Link> {
        (&*self.0 as &dyn Any).downcast_ref()
    }

    /// The attachment, if this stands for one in the stored form of an added child.
    pub fn attachment(&self) -> Option<&Attachment> {
        (&*self.0 as &dyn Any).downcast_ref()
    }

    /// Whether it is a link or an attachment, which only a record has among its components.
    #[inline]
    #[doc(hidden)]
    pub fn is_structural(&self) -> bool {
        let type_id = self.component_type_id();
        type_id == TypeId::of::<Link>() || type_id == TypeId::of::<Attachment>()
    }

    /// The component as JSON, its numbers in their shortest form.
    pub fn to_json(&self) -> Value {
        self.0.to_json()
    }

    /// The component as one line of RON, as in a scene file.
    pub fn to_ron(&self) -> Result<String, SceneError> {
        let mut text = self.to_ron_in_full()?;
        for hint in self.0.hints().iter().filter(|hint| hint.is_unwritten_when_off) {
            text = text.replace(&format!(", {}: false", hint.field), "");
        }
        Ok(text)
    }

    /// The same, with the flags that a file leaves out.
    pub(crate) fn to_ron_in_full(&self) -> Result<String, SceneError> {
        let mut text = String::with_capacity(128);
        let invalid =
            |error: ron::Error| SceneError::InvalidComponent { component: self.name(), reason: error.to_string() };
        self.0.write_ron(&mut text).map_err(invalid).map(|()| text)
    }

    /// How much memory the component takes, apart from what it owns on the heap.
    pub fn size_in_bytes(&self) -> usize {
        size_of_val(&*self.0)
    }

    /// Calls `found` for each asset that the component uses.
    pub fn for_each_asset(&self, mut found: impl FnMut(AssetId)) {
        self.0.references(&mut |reference| {
            if let Reference::Asset(id) = reference {
                found(id);
            }
        });
    }

    /// Calls `found` for each entity that the component refers to.
    pub fn for_each_entity(&self, mut found: impl FnMut(Uuid)) {
        self.0.references(&mut |reference| {
            if let Reference::Entity(uuid) = reference {
                found(uuid);
            }
        });
    }

    /// Points each entity reference at what `replace` gives for it, if anything.
    #[doc(hidden)]
    pub fn patch_entities(&mut self, replace: impl Fn(Uuid) -> Option<Uuid>) {
        let mut affected = false;
        self.for_each_entity(|uuid| affected |= replace(uuid).is_some());
        if affected {
            self.patch(&Schema::Entity, &replace);
        }
    }

    /// Unsets each entity reference that `is_cleared` accepts.
    #[doc(hidden)]
    pub fn clear_entities(&mut self, is_cleared: impl Fn(Uuid) -> bool) {
        let mut affected = false;
        self.for_each_entity(|uuid| affected |= is_cleared(uuid));
        if !affected {
            return;
        }
        let mut json = self.to_json();
        self.0.schema().walk(&mut json, &mut |shape, value| {
            let is_optional = matches!(shape, Schema::Optional(inner) if **inner == Schema::Entity);
            if is_optional && value.as_str().and_then(|text| text.parse().ok()).is_some_and(&is_cleared) {
                *value = Value::Null;
            }
        });
        if let Some(cleared) = self.0.with_json(json) {
            *self = cleared;
        }
        // What can't be unset refers to nothing.
        self.patch_entities(|uuid| is_cleared(uuid).then_some(Uuid::nil()));
    }

    /// Points each asset reference at what `replace` gives for it, if anything.
    pub fn patch_assets(&mut self, replace: impl Fn(AssetId) -> Option<AssetId>) {
        let mut affected = false;
        self.for_each_asset(|id| affected |= replace(id).is_some());
        if affected {
            self.patch(&Schema::Asset, &|uuid| replace(AssetId::from_uuid(uuid)).map(AssetId::uuid));
        }
    }

    fn patch(&mut self, kind: &Schema, replace: &dyn Fn(Uuid) -> Option<Uuid>) {
        if let Some(link) = self.link() {
            *self = link.with_uuids(replace).into();
            return;
        }
        let mut json = self.to_json();
        self.0.schema().walk(&mut json, &mut |shape, value| {
            // A reference inside an opaque part is only known by its text.
            if shape == kind || *shape == Schema::Opaque {
                replace_uuids(value, replace);
            }
        });
        if let Some(patched) = self.0.with_json(json) {
            *self = patched;
        }
    }

    pub(crate) fn check<T: Component>(component: &T) -> Result<(), SceneError> {
        probe(component, &mut |_| {})
            .and_then(|()| component.validate())
            .map_err(|reason| SceneError::InvalidComponent { component: T::NAME, reason })
    }

    pub(crate) fn trusted<T: Component>(component: T) -> Self {
        Self(Arc::new(component))
    }

    pub(super) fn of_game(value: GameValue, schema: &Arc<Schema>) -> Self {
        Self(Arc::new(Shaped { value, schema: Arc::clone(schema) }))
    }

    pub(crate) fn as_game(&self) -> Option<&GameValue> {
        (&*self.0 as &dyn Any).downcast_ref::<Shaped>().map(|shaped| &shaped.value)
    }

    pub(crate) fn component_type_id(&self) -> TypeId {
        (&*self.0 as &dyn Any).type_id()
    }

    #[inline]
    pub(crate) fn is_shared_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub(crate) fn insert(&self, writer: &mut ComponentWriter<'_>, id: EntityId) {
        self.0.insert(writer, id);
    }

    /// See [`ComponentWriter::overwrite`].
    pub(crate) fn overwrite(&self, writer: &mut ComponentWriter<'_>, ids: &[EntityId]) -> Vec<EntityId> {
        self.0.overwrite(writer, ids)
    }

    /// See [`ComponentWriter::insert_firsts`].
    pub(crate) fn insert_firsts(writer: &mut ComponentWriter<'_>, run: &[(EntityId, &Self)]) {
        run[0].1.0.insert_firsts(writer, run);
    }
}

fn replace_uuids(value: &mut Value, replace: &dyn Fn(Uuid) -> Option<Uuid>) {
    match value {
        Value::String(text) => {
            if let Some(uuid) = Uuid::try_parse(text).ok().and_then(replace) {
                *text = uuid.to_string();
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| replace_uuids(item, replace)),
        Value::Object(items) => items.values_mut().for_each(|item| replace_uuids(item, replace)),
        _ => {}
    }
}

impl PartialEq for ComponentValue {
    fn eq(&self, other: &Self) -> bool {
        self.is_shared_with(other) || self.0.equals(other)
    }
}

impl fmt::Debug for ComponentValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.name(), self.to_json())
    }
}

trait Erased: Any + Send + Sync {
    fn name(&self) -> &'static str;
    fn schema(&self) -> Arc<Schema>;
    fn hints(&self) -> &'static [Hint] {
        &[]
    }
    fn equals(&self, other: &ComponentValue) -> bool;
    fn to_json(&self) -> Value;
    fn write_ron(&self, out: &mut String) -> ron::Result<()>;
    fn with_json(&self, json: Value) -> Option<ComponentValue>;
    fn references(&self, found: &mut dyn FnMut(Reference));
    fn insert(&self, writer: &mut ComponentWriter<'_>, id: EntityId);
    fn overwrite(&self, writer: &mut ComponentWriter<'_>, ids: &[EntityId]) -> Vec<EntityId>;
    fn insert_firsts(&self, writer: &mut ComponentWriter<'_>, run: &[(EntityId, &ComponentValue)]);
}

impl<T: Component> Erased for T {
    fn name(&self) -> &'static str {
        T::NAME
    }

    fn schema(&self) -> Arc<Schema> {
        super::registry::schema_of::<T>()
    }

    fn hints(&self) -> &'static [Hint] {
        T::HINTS
    }

    fn equals(&self, other: &ComponentValue) -> bool {
        other.get() == Some(self)
    }

    fn to_json(&self) -> Value {
        // Through text, since `to_value` widens an `f32` of 0.1 to 0.10000000149.
        serde_json::to_string(self).and_then(|text| serde_json::from_str(&text)).unwrap_or_default()
    }

    fn write_ron(&self, out: &mut String) -> ron::Result<()> {
        crate::file::syntax::print(out, self)
    }

    fn with_json(&self, json: Value) -> Option<ComponentValue> {
        T::deserialize(json).ok().map(ComponentValue::trusted)
    }

    fn references(&self, found: &mut dyn FnMut(Reference)) {
        // The value was checked when it was wrapped.
        let _ = probe(self, found);
    }

    fn insert(&self, writer: &mut ComponentWriter<'_>, id: EntityId) {
        writer.insert(id, self.clone());
    }

    fn overwrite(&self, writer: &mut ComponentWriter<'_>, ids: &[EntityId]) -> Vec<EntityId> {
        writer.overwrite(ids, self)
    }

    fn insert_firsts(&self, writer: &mut ComponentWriter<'_>, run: &[(EntityId, &ComponentValue)]) {
        writer.insert_firsts::<T>(run);
    }
}

/// A game's value, with the shape that its type had when the value was read, which says where the references are.
struct Shaped {
    value: GameValue,
    schema: Arc<Schema>,
}

impl Erased for Shaped {
    fn name(&self) -> &'static str {
        self.value.name
    }

    fn schema(&self) -> Arc<Schema> {
        Arc::clone(&self.schema)
    }

    fn equals(&self, other: &ComponentValue) -> bool {
        other.as_game() == Some(&self.value)
    }

    fn to_json(&self) -> Value {
        Value::clone(&self.value.json)
    }

    fn write_ron(&self, out: &mut String) -> ron::Result<()> {
        crate::file::syntax::print(out, &*self.value.json)
    }

    fn with_json(&self, json: Value) -> Option<ComponentValue> {
        Some(ComponentValue::of_game(GameValue::new(self.value.name, json).ok()?, &self.schema))
    }

    fn references(&self, found: &mut dyn FnMut(Reference)) {
        self.value.for_each_entity(&self.schema, &mut |uuid| found(Reference::Entity(uuid)));
    }

    fn insert(&self, writer: &mut ComponentWriter<'_>, id: EntityId) {
        writer.insert_game(id, self.value.clone());
    }

    /// There is no quicker way for these, so all are left to be inserted one by one.
    fn overwrite(&self, _: &mut ComponentWriter<'_>, ids: &[EntityId]) -> Vec<EntityId> {
        ids.to_vec()
    }

    fn insert_firsts(&self, writer: &mut ComponentWriter<'_>, run: &[(EntityId, &ComponentValue)]) {
        run.iter().for_each(|&(id, value)| value.insert(writer, id));
    }
}

/// A part of the stored form that travels among the components of a row, and that a scene keeps elsewhere.
macro_rules! structural {
    ($kind:ident, |$this:ident| $text:expr, |$found:ident| $references:block) => {
        impl From<$kind> for ComponentValue {
            fn from(value: $kind) -> Self {
                Self(Arc::new(value))
            }
        }

        impl Erased for $kind {
            fn name(&self) -> &'static str {
                Self::NAME
            }

            fn schema(&self) -> Arc<Schema> {
                Arc::new(Schema::Opaque)
            }

            fn equals(&self, other: &ComponentValue) -> bool {
                (&*other.0 as &dyn Any).downcast_ref() == Some(self)
            }

            fn to_json(&self) -> Value {
                let $this = self;
                Value::String($text)
            }

            fn write_ron(&self, out: &mut String) -> ron::Result<()> {
                let $this = self;
                out.push_str(&$text);
                Ok(())
            }

            fn with_json(&self, _: Value) -> Option<ComponentValue> {
                None
            }

            fn references(&self, $found: &mut dyn FnMut(Reference)) {
                let $this = self;
                $references
            }

            fn insert(&self, _: &mut ComponentWriter<'_>, _: EntityId) {}

            fn overwrite(&self, _: &mut ComponentWriter<'_>, _: &[EntityId]) -> Vec<EntityId> {
                Vec::new()
            }

            fn insert_firsts(&self, _: &mut ComponentWriter<'_>, _: &[(EntityId, &ComponentValue)]) {}
        }
    };
}

structural!(Attachment, |_attachment| format!("\"{}\"", _attachment.0), |_found| {});
structural!(Link, |link| link.to_string(), |found| {
    found(Reference::Asset(link.prefab));
    for uuid in link.mentions() {
        found(Reference::Entity(uuid));
        found(Reference::Asset(AssetId::from_uuid(uuid)));
    }
});
