//! The component types that a scene knows by name.

use std::any::TypeId;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use foldhash::HashMap;
use legion::world::Duplicate;
use maquette_assets::AssetId;
use serde_json::Value;

use super::{Component, ComponentValue, Schema, assets_in};
use crate::file::syntax::{self, Parsed};
use crate::{EntityId, Scene, SceneError, components};

/// An entity's own properties, which share a namespace with its components in files and field paths.
const RESERVED: [&str; 11] =
    ["uuid", "name", "parent", "children", "position", "rotation", "scale", "active", "locked", "group", "grid"];

/// The component types that a scene knows. It starts with the built-in ones.
#[derive(Clone)]
pub struct Registry {
    types: Vec<ComponentType>,
    by_type_id: HashMap<TypeId, usize>,
}

/// Why a component type can't be registered.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum RegisterError {
    /// Another component, or a property of every entity, has this name.
    #[error("the component name \"{0}\" is taken")]
    NameTaken(&'static str),
    /// The name is not a `snake_case` identifier.
    #[error("the component name \"{0}\" must be lower-case letters, digits and underscores, a letter first")]
    InvalidName(&'static str),
    /// The type's default value fails its own checks.
    #[error("the default value is invalid: {0}")]
    InvalidDefault(SceneError),
}

impl Registry {
    /// A registry of the built-in components.
    pub fn new() -> Self {
        let mut registry = Self { types: Vec::new(), by_type_id: HashMap::default() };
        components::register(&mut registry).expect("the built-in components are valid");
        registry
    }

    /// Adds a component type. Names that start with an underscore are kept for those that later releases build in.
    pub fn register<T: Component>(&mut self) -> Result<&mut Self, RegisterError> {
        let is_snake_case = T::NAME.starts_with(|c: char| c.is_ascii_lowercase())
            && T::NAME.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_');
        if !is_snake_case {
            return Err(RegisterError::InvalidName(T::NAME));
        }
        self.register_built_in::<T>()
    }

    /// Like [`register`](Self::register), for one of ours, whose name may start with an underscore.
    pub(crate) fn register_built_in<T: Component>(&mut self) -> Result<&mut Self, RegisterError> {
        if RESERVED.contains(&T::NAME) || self.get(T::NAME).is_ok() {
            return Err(RegisterError::NameTaken(T::NAME));
        }
        self.types.push(ComponentType::of::<T>().map_err(RegisterError::InvalidDefault)?);
        self.by_type_id.insert(TypeId::of::<T>(), self.types.len() - 1);
        Ok(self)
    }

    /// The type called `name`.
    pub fn get(&self, name: &str) -> Result<&ComponentType, SceneError> {
        self.types.iter().find(|kind| kind.name() == name).ok_or_else(|| SceneError::UnknownComponent(name.to_owned()))
    }

    /// Every type, in the order of registration.
    pub fn types(&self) -> &[ComponentType] {
        &self.types
    }

    pub(crate) fn index_of(&self, type_id: TypeId) -> Option<usize> {
        self.by_type_id.get(&type_id).copied()
    }

    pub(crate) fn by_type_id(&self, type_id: TypeId, name: &str) -> Result<&ComponentType, SceneError> {
        self.index_of(type_id)
            .map(|index| &self.types[index])
            .ok_or_else(|| SceneError::UnknownComponent(name.to_owned()))
    }

    pub(crate) fn built_in() -> Arc<Self> {
        static BUILT_IN: LazyLock<Arc<Registry>> = LazyLock::new(Arc::default);
        Arc::clone(&BUILT_IN)
    }
}

impl Default for Registry {
    fn default() -> Self {
        Self::new()
    }
}

/// What is known about a registered component type.
#[derive(Clone)]
pub struct ComponentType {
    name: &'static str,
    schema: Arc<Schema>,
    default: ComponentValue,
    excludes: &'static [&'static str],
    internal: bool,
    may_refer_to_entities: bool,
    parse_json: fn(Value) -> Result<ComponentValue, SceneError>,
    pub(crate) parse_ron: fn(&str) -> Parsed<'_, ComponentValue>,
    /// Copies the component out of a scene, sharing the given value if that is equal.
    pub(crate) read: fn(&Scene, EntityId, Option<&ComponentValue>) -> Option<ComponentValue>,
    pub(crate) assets: fn(&Scene, EntityId, &mut dyn FnMut(AssetId)),
    pub(crate) owners: fn(&Scene, &mut dyn FnMut(EntityId)),
    pub(crate) remove: fn(&mut Scene, EntityId),
    pub(crate) register_clone: fn(&mut Duplicate),
}

impl ComponentType {
    fn of<T: Component>() -> Result<Self, SceneError> {
        Ok(Self {
            name: T::NAME,
            schema: schema_of::<T>(),
            default: ComponentValue::new(T::default())?,
            excludes: T::EXCLUDES,
            internal: T::INTERNAL,
            may_refer_to_entities: schema_of::<T>().may_hold_entities(),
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
        })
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

    /// Whether a value of this type can hold an [`EntityRef`](crate::EntityRef).
    pub fn may_refer_to_entities(&self) -> bool {
        self.may_refer_to_entities
    }

    /// Whether the two types can't share an entity.
    pub fn conflicts_with(&self, other: &Self) -> bool {
        self.excludes.contains(&other.name()) || other.excludes.contains(&self.name())
    }

    /// Reads what [`ComponentValue::to_ron`] wrote.
    pub fn parse_ron(&self, text: &str) -> Result<ComponentValue, SceneError> {
        (self.parse_ron)(text).map_err(|fault| {
            // The error names the component itself.
            let reason = fault.cause.strip_prefix(&format!("{}: ", self.name)).unwrap_or(&fault.cause).to_owned();
            SceneError::InvalidComponent { component: self.name, reason }
        })
    }

    /// Reads a value from JSON. Fields that are left out take their defaults; unknown ones are refused.
    pub fn parse_json(&self, mut json: Value) -> Result<ComponentValue, SceneError> {
        let invalid = |reason| SceneError::InvalidComponent { component: self.name(), reason };
        self.schema.complete(&mut json);
        self.schema.refuse_unknown_fields(&mut json).map_err(invalid)?;
        if let (Schema::Struct(_), Value::Object(given), Value::Object(defaults)) =
            (&*self.schema, &mut json, self.default.to_json())
        {
            for (name, default) in defaults {
                given.entry(name).or_insert(default);
            }
        }
        (self.parse_json)(json)
    }
}

/// Traces `T` once in the life of the process.
pub(super) fn schema_of<T: Component>() -> Arc<Schema> {
    static TRACED: LazyLock<Mutex<HashMap<TypeId, Arc<Schema>>>> = LazyLock::new(Mutex::default);
    let mut traced = TRACED.lock().unwrap_or_else(PoisonError::into_inner);
    Arc::clone(traced.entry(TypeId::of::<T>()).or_insert_with(|| Arc::new(Schema::of::<T>(T::HINTS))))
}
