//! Reading and writing an entity's optional components, by type or by name.
//!
//! Reading by type also finds the components that a brush implies. All else knows only those that are stored.

use std::any::TypeId;

use legion::{IntoQuery, World};
use maquette_assets::AssetId;

use super::brushes::ImpliedComponents;
use super::{ComponentWriter, Scene};
use crate::components::Brush;
use crate::{Change, Changes, Component, ComponentType, ComponentValue, EntityId, SceneError, SceneRead};

impl Scene {
    /// The entity's `T`, if it is alive and has one, or has a [`Brush`] that implies one.
    #[inline]
    pub fn get<T: Component>(&self, id: EntityId) -> Option<&T> {
        let components = &*self.components;
        components.get(id.slot()).or_else(|| components.implied.get(id.slot())).filter(|_| self.is_alive(id))
    }

    /// Like [`get`](Self::get), without what a brush implies.
    #[inline]
    #[doc(hidden)]
    pub fn get_stored<T: Component>(&self, id: EntityId) -> Option<&T> {
        self.components.get(id.slot()).filter(|_| self.is_alive(id))
    }

    /// Whether [`get`](Self::get) would give a `T`.
    #[inline]
    pub fn has<T: Component>(&self, id: EntityId) -> bool {
        let components = &*self.components;
        (components.layouts.has::<T>(id.slot()) || components.implied.get::<T>(id.slot()).is_some())
            && self.is_alive(id)
    }

    /// Adds or replaces the entity's `T`, which must be registered and valid.
    pub fn insert<T: Component>(&mut self, id: EntityId, component: T) -> Result<(), SceneError> {
        self.check_fit(id, self.registry.by_type_id(TypeId::of::<T>(), T::NAME)?)?;
        ComponentValue::check(&component)?;
        self.component_writer(id).insert(id, component);
        Ok(())
    }

    /// Changes the entity's `T` through a copy, which replaces it if it is valid.
    pub fn update<T: Component>(&mut self, id: EntityId, change: impl FnOnce(&mut T)) -> Result<(), SceneError> {
        self.living(id)?;
        let mut component = self.get_stored::<T>(id).ok_or(SceneError::MissingComponent(T::NAME))?.clone();
        change(&mut component);
        self.insert(id, component)
    }

    /// Takes away the entity's `T`, if it is alive and has one.
    pub fn remove<T: Component>(&mut self, id: EntityId) -> Option<T> {
        let slot = self.living(id).ok()?;
        let removed = self.components.remove(slot)?;
        self.journal.record(id.slot(), Change::COMPONENTS);
        Some(removed)
    }

    /// Calls `visit` for each entity that [has](Self::has) a `T`, in no promised order. It costs only those entities.
    pub fn for_each<'a, T: Component>(&'a self, mut visit: impl FnMut(EntityId, &'a T)) {
        self.for_each_stored::<T>(&mut visit);
        if ImpliedComponents::include::<T>() {
            let components = &*self.components;
            self.for_each_stored::<Brush>(|id, _| {
                if let Some(implied) = components.implied.get(id.slot())
                    && !components.layouts.has::<T>(id.slot())
                {
                    visit(id, implied);
                }
            });
        }
    }

    pub(crate) fn for_each_stored<'a, T: Component>(&'a self, mut visit: impl FnMut(EntityId, &'a T)) {
        <(&EntityId, &T)>::query().for_each(&self.components.world, |(id, component)| visit(*id, component));
    }

    /// Like [`for_each`](Self::for_each), for a type that is only known from the registry.
    #[doc(hidden)]
    pub fn for_each_with(&self, kind: &ComponentType, visit: &mut dyn FnMut(EntityId)) {
        match kind.compiled() {
            Some(compiled) => (compiled.owners)(self, visit),
            None => {
                self.game_component_owners().filter(|&id| self.game_value(id, kind.name()).is_some()).for_each(visit)
            }
        }
    }

    /// The legion world, for queries. Each entity in it also has its [`EntityId`] as a component.
    #[doc(hidden)]
    pub fn ecs(&self) -> &World {
        &self.components.world
    }

    /// The types of the entity's components, in the registry's order, internal ones included. The game's come last.
    pub fn component_types(&self, id: EntityId) -> impl Iterator<Item = &ComponentType> {
        self.compiled_types_of(id).chain(self.game_types_of(id))
    }

    fn compiled_types_of(&self, id: EntityId) -> impl Iterator<Item = &ComponentType> {
        let kinds = if self.is_alive(id) { self.components.layouts.kinds(id.slot()) } else { &[] };
        kinds.iter().map(|&(index, _)| &self.registry.types()[index])
    }

    /// A copy of the entity's component called `name`.
    pub fn component(&self, id: EntityId, name: &str) -> Option<ComponentValue> {
        self.component_types(id).find(|kind| kind.name() == name)?.read(self, id, None)
    }

    /// Copies of all the entity's components, in the order of [`component_types`](Self::component_types).
    pub fn components(&self, id: EntityId) -> impl Iterator<Item = ComponentValue> {
        self.component_types(id).filter_map(move |kind| kind.read(self, id, None))
    }

    /// Adds or replaces a component of any registered type.
    pub fn insert_value(&mut self, id: EntityId, value: &ComponentValue) -> Result<(), SceneError> {
        self.check_insert(id, value)?;
        value.insert(&mut self.component_writer(id), id);
        Ok(())
    }

    /// Whether [`insert_value`](Self::insert_value) would accept this.
    pub(crate) fn check_insert(&self, id: EntityId, value: &ComponentValue) -> Result<(), SceneError> {
        self.check_fit(id, self.registry.type_of(value)?)?;
        if value.is_game() { self.check_room_for_game_value(id, value.name()) } else { Ok(()) }
    }

    /// Takes away the entity's component called `name`, if it has one.
    pub fn remove_named(&mut self, id: EntityId, name: &str) -> Result<(), SceneError> {
        self.living(id)?;
        if self.game_value(id, name).is_some() {
            self.component_writer(id).storage.game.remove(id, name);
        } else if let Some(compiled) = self.registry.get_for_data(name)?.compiled() {
            (compiled.remove)(self, id);
        }
        Ok(())
    }

    /// The assets that components refer to, in no promised order.
    pub fn used_assets(&self) -> impl Iterator<Item = AssetId> {
        self.components.asset_uses.keys().copied()
    }

    /// The prefabs of the instances and the assets in their overrides, some more than once.
    pub(crate) fn linked_assets(&self) -> impl Iterator<Item = AssetId> {
        self.instances.assets()
    }

    /// Whether any of `assets` is used by an entity whose components are not among the `changes`. If none is, as when
    /// a model has just been imported, following those changes is enough to meet every user.
    #[doc(hidden)]
    pub fn has_unchanged_users(&self, assets: impl IntoIterator<Item = AssetId>, changes: &Changes) -> bool {
        let uses = |asset| Some((asset, self.components.asset_uses.get(&asset)?.0));
        let mut unmet: foldhash::HashMap<AssetId, usize> = assets.into_iter().filter_map(uses).collect();
        if unmet.is_empty() {
            return false;
        }
        for id in changes.matching(Change::COMPONENTS).filter_map(|(slot, _)| self.entity_at(slot)) {
            for kind in self.compiled_types_of(id).filter_map(ComponentType::compiled) {
                (kind.assets)(self, id, &mut |asset| _ = unmet.entry(asset).and_modify(|count| *count -= 1));
            }
        }
        unmet.values().any(|&count| count > 0)
    }

    fn check_fit(&self, id: EntityId, kind: &ComponentType) -> Result<(), SceneError> {
        self.living(id)?;
        match self.compiled_types_of(id).find(|present| present.conflicts_with(kind)) {
            Some(present) => Err(SceneError::Excluded(present.name(), kind.name())),
            None => Ok(()),
        }
    }

    /// Journals a change to the components of `id`, and gives the means to make it.
    pub(super) fn component_writer(&mut self, id: EntityId) -> ComponentWriter<'_> {
        self.journal.record(id.slot(), Change::COMPONENTS);
        ComponentWriter { storage: &mut self.components, registry: &self.registry, assets: &self.assets }
    }

    /// Gives `value` to those of some living entities that have a component of its type, and returns the others.
    pub(super) fn overwrite_components(&mut self, ids: &[EntityId], value: &ComponentValue) -> Vec<EntityId> {
        for id in ids {
            self.journal.record(id.slot(), Change::COMPONENTS);
        }
        let mut writer =
            ComponentWriter { storage: &mut self.components, registry: &self.registry, assets: &self.assets };
        value.overwrite(&mut writer, ids)
    }

    /// Drops all the components of an entity that is about to be destroyed.
    pub(super) fn drop_components(&mut self, id: EntityId) {
        let mut used = smallvec::SmallVec::<[AssetId; 4]>::new();
        for kind in self.compiled_types_of(id).filter_map(ComponentType::compiled) {
            (kind.assets)(self, id, &mut |asset| used.push(asset));
        }
        self.components.game.clear(id);
        self.components.clear(id.slot(), &used);
    }
}
