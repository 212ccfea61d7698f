//! Optional components, kept in legion, and the holds on the assets that they use.
//!
//! An entity enters the legion world with its first component, together with its [`EntityId`] so that queries can
//! name it. A slot keeps its legion id for good, because legion never frees the memory behind an id.

use std::any::TypeId;

use foldhash::HashMap;
use legion::world::{Allocate, EntryRef};
use legion::{EntityStore, IntoQuery, World};
use maquette_assets::{AssetId, Hold};

use super::Scene;
use crate::reflect::assets_in;
use crate::{Change, Component, ComponentType, ComponentValue, EntityId, SceneError, SceneRead};

#[derive(Default)]
pub(super) struct Components {
    world: World,
    ids: Vec<Option<legion::Entity>>,
    allocator: Allocate,
    /// How many references components have to each asset.
    asset_uses: HashMap<AssetId, (usize, Hold)>,
}

impl Components {
    #[inline]
    fn entry(&self, id: EntityId) -> Option<EntryRef<'_>> {
        self.world.entry_ref((*self.ids.get(id.index())?)?).ok()
    }

    fn id_for(&mut self, id: EntityId) -> legion::Entity {
        if self.ids.len() <= id.index() {
            self.ids.resize_with(id.index() + 1, || None);
        }
        *self.ids[id.index()].get_or_insert_with(|| self.allocator.next().expect("legion's ids never end"))
    }

    fn release(&mut self, asset: AssetId) {
        if let Some((uses, _)) = self.asset_uses.get_mut(&asset) {
            *uses -= 1;
            if *uses == 0 {
                self.asset_uses.remove(&asset);
            }
        }
    }
}

impl Scene {
    /// The entity's `T`, if it is alive and has one.
    #[inline]
    pub fn get<T: Component>(&self, id: EntityId) -> Option<&T> {
        self.components.entry(id).filter(|_| self.is_alive(id))?.into_component().ok()
    }

    /// Whether the entity is alive and has a `T`.
    pub fn has<T: Component>(&self, id: EntityId) -> bool {
        self.get::<T>(id).is_some()
    }

    /// Adds or replaces the entity's `T`, which must be registered and valid.
    pub fn insert<T: Component>(&mut self, id: EntityId, component: T) -> Result<(), SceneError> {
        self.check_fit(id, self.registry.by_type_id(TypeId::of::<T>(), T::NAME)?)?;
        ComponentValue::check(&component)?;
        self.store_component(id, component);
        Ok(())
    }

    /// Changes the entity's `T` through a copy, which replaces it if it is valid.
    pub fn update<T: Component>(&mut self, id: EntityId, change: impl FnOnce(&mut T)) -> Result<(), SceneError> {
        self.living(id)?;
        let mut component = self.get::<T>(id).ok_or(SceneError::MissingComponent(T::NAME))?.clone();
        change(&mut component);
        self.insert(id, component)
    }

    /// Takes away the entity's `T`, if it is alive and has one.
    pub fn remove<T: Component>(&mut self, id: EntityId) -> Option<T> {
        let removed = self.get::<T>(id)?.clone();
        let legion_id = self.components.id_for(id);
        self.components.world.entry(legion_id)?.remove_component::<T>();
        assets_in(&removed, |asset| self.components.release(asset));
        self.journal.record(id.slot(), Change::COMPONENTS);
        Some(removed)
    }

    /// Calls `visit` for each entity that has a `T`, in no promised order. It costs only those entities.
    pub fn for_each<'a, T: Component>(&'a self, mut visit: impl FnMut(EntityId, &'a T)) {
        <(&EntityId, &T)>::query().for_each(&self.components.world, |(id, component)| visit(*id, component));
    }

    /// The legion world, for queries. Each entity in it also has its [`EntityId`] as a component.
    pub fn ecs(&self) -> &World {
        &self.components.world
    }

    /// The types of the entity's components, in the registry's order, internal ones included.
    pub fn component_types(&self, id: EntityId) -> impl Iterator<Item = &ComponentType> {
        let mut indices = smallvec::SmallVec::<[usize; 8]>::new();
        if let Some(entry) = self.components.entry(id).filter(|_| self.is_alive(id)) {
            let present = entry.archetype().layout().component_types();
            indices.extend(present.iter().filter_map(|kind| self.registry.index_of(kind.type_id())));
            indices.sort_unstable();
        }
        indices.into_iter().map(|index| &self.registry.types()[index])
    }

    /// A copy of the entity's component called `name`.
    pub fn component(&self, id: EntityId, name: &str) -> Option<ComponentValue> {
        (self.registry.get(name).ok()?.read)(self, id, None)
    }

    /// Copies of all the entity's components, in the order of [`component_types`](Self::component_types).
    pub fn components(&self, id: EntityId) -> impl Iterator<Item = ComponentValue> {
        self.component_types(id).filter_map(move |kind| (kind.read)(self, id, None))
    }

    /// Adds or replaces a component of any registered type.
    pub fn insert_value(&mut self, id: EntityId, value: &ComponentValue) -> Result<(), SceneError> {
        self.check_insert(id, value)?;
        value.store(self, id);
        Ok(())
    }

    /// Whether [`insert_value`](Self::insert_value) would accept this.
    pub fn check_insert(&self, id: EntityId, value: &ComponentValue) -> Result<(), SceneError> {
        self.check_fit(id, self.registry.by_type_id(value.component_type_id(), value.name())?)
    }

    /// Takes away the entity's component called `name`, if it has one.
    pub fn remove_named(&mut self, id: EntityId, name: &str) -> Result<(), SceneError> {
        self.living(id)?;
        (self.registry.get(name)?.remove)(self, id);
        Ok(())
    }

    /// The assets that components refer to, in no promised order.
    pub fn used_assets(&self) -> impl Iterator<Item = AssetId> {
        self.components.asset_uses.keys().copied()
    }

    fn check_fit(&self, id: EntityId, kind: &ComponentType) -> Result<(), SceneError> {
        self.living(id)?;
        match self.component_types(id).find(|present| present.conflicts_with(kind)) {
            Some(present) => Err(SceneError::Excluded(present.name(), kind.name())),
            None => Ok(()),
        }
    }

    /// Writes a component that has been checked.
    pub(crate) fn store_component<T: Component>(&mut self, id: EntityId, component: T) {
        let Self { components, assets, .. } = self;
        assets_in(&component, |asset| {
            components.asset_uses.entry(asset).or_insert_with(|| (0, assets.hold(asset))).0 += 1
        });

        let legion_id = components.id_for(id);
        match components.world.entry(legion_id) {
            None => components.world.push_with_id(legion_id, (id, component)),
            Some(mut entry) => match entry.get_component_mut::<T>() {
                Ok(present) => {
                    let replaced = std::mem::replace(present, component);
                    assets_in(&replaced, |asset| components.release(asset));
                }
                Err(_) => entry.add_component(component),
            },
        }
        self.journal.record(id.slot(), Change::COMPONENTS);
    }

    /// Drops all the components of an entity that is about to be destroyed.
    pub(super) fn drop_components(&mut self, id: EntityId) {
        let Some(&Some(legion_id)) = self.components.ids.get(id.index()) else { return };
        let mut used = smallvec::SmallVec::<[AssetId; 4]>::new();
        self.component_types(id).for_each(|kind| (kind.assets)(self, id, &mut |asset| used.push(asset)));
        used.into_iter().for_each(|asset| self.components.release(asset));
        self.components.world.remove(legion_id);
    }
}
