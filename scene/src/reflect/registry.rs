//! The component types that a scene knows by name.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use foldhash::HashMap;

use super::game::stand_in;
use super::{Component, ComponentType, ComponentValue, Schema};
use crate::{SceneError, components};

/// An entity's own properties, which share a namespace with its components in files and field paths.
pub(super) const RESERVED: [&str; 11] =
    ["uuid", "name", "parent", "children", "position", "rotation", "scale", "active", "locked", "group", "grid"];

/// The component types that a scene knows. It starts with the built-in ones.
#[derive(Clone)]
pub struct Registry {
    types: Vec<ComponentType>,
    by_type_id: HashMap<TypeId, usize>,
    /// Sorted by name.
    game_types: Arc<[ComponentType]>,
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
        let mut registry = Self { types: Vec::new(), by_type_id: HashMap::default(), game_types: Arc::default() };
        components::register(&mut registry).expect("the built-in components are valid");
        registry
    }

    /// Adds a component type. Names that start with an underscore are kept for those that later releases build in.
    pub fn register<T: Component>(&mut self) -> Result<&mut Self, RegisterError> {
        if !is_snake_case(T::NAME) {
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

    /// The type called `name`, whether it is compiled in or a game's.
    pub fn get(&self, name: &str) -> Result<&ComponentType, SceneError> {
        let found = self.compiled_type(name).or_else(|| self.game_type(name));
        found.ok_or_else(|| SceneError::UnknownComponent(name.to_owned()))
    }

    /// Like [`get`](Self::get), for a name on stored data. One that no compiled type could have, such as
    /// `game::Health`, is a game's even while its type is [not loaded](ComponentType::is_unloaded).
    #[doc(hidden)]
    pub fn get_for_data(&self, name: &str) -> Result<&ComponentType, SceneError> {
        self.get(name)
            .or_else(|unknown| if is_snake_case(name) { Err(unknown) } else { stand_in(name).or(Err(unknown)) })
    }

    /// Every compiled type, in the order of registration.
    pub fn types(&self) -> &[ComponentType] {
        &self.types
    }

    /// The game's types that were loaded from files, in the order of their names.
    pub fn game_types(&self) -> &[ComponentType] {
        &self.game_types
    }

    /// Replaces the [game's types](ComponentType::game). Of two with one name the later counts, and one with the name
    /// of a compiled type is left out.
    pub fn set_game_types(&mut self, types: impl IntoIterator<Item = ComponentType>) {
        let free = types.into_iter().filter(|kind| kind.is_game() && self.compiled_type(kind.name()).is_none());
        let by_name = BTreeMap::from_iter(free.map(|kind| (kind.name(), kind)));
        self.game_types = by_name.into_values().collect();
    }

    pub(crate) fn compiled_type(&self, name: &str) -> Option<&ComponentType> {
        self.types.iter().find(|kind| kind.name() == name)
    }

    fn game_type(&self, name: &str) -> Option<&ComponentType> {
        let index = self.game_types.binary_search_by(|kind| kind.name().cmp(name)).ok()?;
        Some(&self.game_types[index])
    }

    pub(crate) fn type_of_game_value(&self, name: &'static str) -> &ComponentType {
        self.game_type(name).unwrap_or_else(|| stand_in(name).expect("a value's name was checked"))
    }

    /// The type of a value, if a scene with this registry can hold it.
    #[inline]
    pub(crate) fn type_of(&self, value: &ComponentValue) -> Result<&ComponentType, SceneError> {
        let name = value.name();
        if !value.is_game() {
            return self.by_type_id(value.component_type_id(), name);
        }
        if self.compiled_type(name).is_some() {
            let reason = "a game's component can't have the name of a compiled one".to_owned();
            return Err(SceneError::InvalidComponent { component: name, reason });
        }
        Ok(self.type_of_game_value(name))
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

fn is_snake_case(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_lowercase())
        && name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_')
}

/// Traces `T` once in the life of the process.
pub(super) fn schema_of<T: Component>() -> Arc<Schema> {
    static TRACED: LazyLock<Mutex<HashMap<TypeId, Arc<Schema>>>> = LazyLock::new(Mutex::default);
    let mut traced = TRACED.lock().unwrap_or_else(PoisonError::into_inner);
    Arc::clone(traced.entry(TypeId::of::<T>()).or_insert_with(|| Arc::new(Schema::of::<T>(T::HINTS))))
}
