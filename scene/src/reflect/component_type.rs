//! What is known about one type of component, whether it is compiled in or loaded from a file.

use std::sync::Arc;

use legion::world::Duplicate;
use maquette_assets::AssetId;
use serde_json::{Value, json};

use super::game::{GameValue, stand_in};
use super::registry::schema_of;
use super::{Component, ComponentValue, GameRules, Schema, assets_in};
use crate::file::syntax::{self, Parsed};
use crate::{EntityId, Scene, SceneError};

/// What is known about a registered component type.
#[derive(Clone)]
pub struct ComponentType {
    name: &'static str,
    schema: Arc<Schema>,
    default: ComponentValue,
    excludes: &'static [&'static str],
    internal: bool,
    may_refer_to_entities: bool,
    backing: Backing,
}

#[derive(Clone)]
enum Backing {
    Compiled(Compiled),
    Loaded(Arc<dyn GameRules>),
    /// A game's type that is only known by the name on its data.
    Unloaded,
}

/// What only code that knows the Rust type can do.
#[derive(Clone)]
pub(crate) struct Compiled {
    parse_json: fn(Value) -> Result<ComponentValue, SceneError>,
    pub parse_ron: fn(&str) -> Parsed<'_, ComponentValue>,
    read: fn(&Scene, EntityId, Option<&ComponentValue>) -> Option<ComponentValue>,
    pub assets: fn(&Scene, EntityId, &mut dyn FnMut(AssetId)),
    pub owners: fn(&Scene, &mut dyn FnMut(EntityId)),
    pub remove: fn(&mut Scene, EntityId),
    pub register_clone: fn(&mut Duplicate),
}

impl Compiled {
    fn of<T: Component>() -> Self {
        Self {
            parse_json: |json| {
                let invalid = |error: serde_json::Error| SceneError::InvalidComponent {
                    component: T::NAME,
                    reason: error.to_string(),
                };
                ComponentValue::new(T::deserialize(json).map_err(invalid)?)
            },
            parse_ron: syntax::component::<T>,
            read: |scene, id, like| {
                let component = scene.get_stored::<T>(id)?;
                let same = like.filter(|like| like.get() == Some(component));
                Some(same.cloned().unwrap_or_else(|| ComponentValue::trusted(component.clone())))
            },
            assets: |scene, id, found| {
                scene.get_stored::<T>(id).into_iter().for_each(|component| assets_in(component, &mut *found))
            },
            owners: |scene, visit| scene.for_each_stored::<T>(|id, _| visit(id)),
            remove: |scene, id| drop(scene.remove::<T>(id)),
            register_clone: Duplicate::register_clone::<T>,
        }
    }
}

impl ComponentType {
    pub(super) fn of<T: Component>() -> Result<Self, SceneError> {
        Ok(Self {
            name: T::NAME,
            schema: schema_of::<T>(),
            default: ComponentValue::new(T::default())?,
            excludes: T::EXCLUDES,
            internal: T::INTERNAL,
            may_refer_to_entities: schema_of::<T>().may_hold_entities(),
            backing: Backing::Compiled(Compiled::of::<T>()),
        })
    }

    /// A game's type that a file describes, for [`Scene::set_game_types`].
    pub fn game(name: &str, schema: Schema, default: Value, rules: Arc<dyn GameRules>) -> Result<Self, SceneError> {
        let (unloaded, schema) = (stand_in(name)?, Arc::new(schema));
        Ok(Self {
            default: ComponentValue::of_game(GameValue::new(unloaded.name, default)?, &schema),
            may_refer_to_entities: schema.may_hold_entities(),
            schema,
            backing: Backing::Loaded(rules),
            ..unloaded.clone()
        })
    }

    pub(super) fn unloaded(name: &'static str) -> Self {
        let schema = Arc::new(Schema::Opaque);
        let default = ComponentValue::of_game(GameValue { name, json: Arc::new(json!({})) }, &schema);
        let backing = Backing::Unloaded;
        Self { name, schema, default, excludes: &[], internal: false, may_refer_to_entities: true, backing }
    }

    /// The type's [name](Component::NAME).
    #[inline]
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The type's shape.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// What a newly added component of this type holds.
    pub fn default_value(&self) -> &ComponentValue {
        &self.default
    }

    /// Whether editors should [leave it out](Component::INTERNAL).
    pub fn is_internal(&self) -> bool {
        self.internal
    }

    /// Whether it is [a game's](ComponentValue::game), and not compiled in.
    pub fn is_game(&self) -> bool {
        self.compiled().is_none()
    }

    /// Whether it only stands for a game's type that is not loaded. Then it has no shape, and takes any value.
    pub fn is_unloaded(&self) -> bool {
        matches!(self.backing, Backing::Unloaded)
    }

    /// Whether a value of this type can hold an [`EntityRef`](crate::EntityRef).
    #[doc(hidden)]
    pub fn may_refer_to_entities(&self) -> bool {
        self.may_refer_to_entities
    }

    /// Whether the two types can't share an entity.
    pub fn conflicts_with(&self, other: &Self) -> bool {
        self.excludes.contains(&other.name()) || other.excludes.contains(&self.name())
    }

    /// One sentence for each part of a game's value that does not fit this type, as after the type has changed.
    pub fn misfits(&self, value: &ComponentValue) -> Vec<String> {
        match (&self.backing, value.as_game()) {
            (Backing::Loaded(rules), Some(value)) => rules.misfits(&value.json),
            _ => Vec::new(),
        }
    }

    /// Reads what [`ComponentValue::to_ron`] wrote. A game's value is kept even if it [misfits](Self::misfits).
    pub fn parse_ron(&self, text: &str) -> Result<ComponentValue, SceneError> {
        let invalid = |fault: syntax::Fault<'_>| {
            // The error names the component itself.
            let reason = fault.cause.strip_prefix(&format!("{}: ", self.name)).unwrap_or(&fault.cause).to_owned();
            SceneError::InvalidComponent { component: self.name, reason }
        };
        match self.compiled() {
            Some(compiled) => (compiled.parse_ron)(text).map_err(invalid),
            None => self.wrap(syntax::parse(text).map_err(invalid)?),
        }
    }

    /// Reads a value from JSON. Fields that are left out take their defaults; unknown ones are refused.
    pub fn parse_json(&self, json: Value) -> Result<ComponentValue, SceneError> {
        self.parse_edited(json, &self.default)
    }

    /// Like [`parse_json`](Self::parse_json), for an edit of `before`. What already [misfit](Self::misfits) there may
    /// stay, so that data from an older type can be mended a field at a time.
    #[doc(hidden)]
    pub fn parse_edited(&self, mut json: Value, before: &ComponentValue) -> Result<ComponentValue, SceneError> {
        let invalid = |reason| SceneError::InvalidComponent { component: self.name(), reason };
        let compiled = match &self.backing {
            Backing::Compiled(compiled) => compiled,
            Backing::Unloaded => return self.wrap(json),
            Backing::Loaded(rules) => {
                rules.complete(&mut json);
                let (value, old_misfits) = (self.wrap(json)?, self.misfits(before));
                let new_misfit = self.misfits(&value).into_iter().find(|misfit| !old_misfits.contains(misfit));
                return new_misfit.map_or(Ok(value), |misfit| Err(invalid(misfit)));
            }
        };
        self.schema.complete(&mut json);
        self.schema.refuse_unknown_fields(&mut json).map_err(invalid)?;
        if let (Schema::Struct(_), Value::Object(given), Value::Object(defaults)) =
            (&*self.schema, &mut json, self.default.to_json())
        {
            for (name, default) in defaults {
                given.entry(name).or_insert(default);
            }
        }
        (compiled.parse_json)(json)
    }

    /// A game's value of this type, unchecked.
    pub(super) fn wrap(&self, json: Value) -> Result<ComponentValue, SceneError> {
        Ok(ComponentValue::of_game(GameValue::new(self.name, json)?, &self.schema))
    }

    #[inline]
    pub(crate) fn compiled(&self) -> Option<&Compiled> {
        if let Backing::Compiled(compiled) = &self.backing { Some(compiled) } else { None }
    }

    /// Copies the component out of a scene, sharing `like` if that is equal.
    #[inline]
    pub(crate) fn read(&self, scene: &Scene, id: EntityId, like: Option<&ComponentValue>) -> Option<ComponentValue> {
        match self.compiled() {
            Some(compiled) => (compiled.read)(scene, id, like),
            None => scene.game_value(id, self.name).map(|value| ComponentValue::of_game(value.clone(), &self.schema)),
        }
    }
}
