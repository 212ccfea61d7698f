//! Optional components, kept in legion, and the holds on the assets that they use.
//!
//! An entity enters the legion world with its first component, together with its [`EntityId`] so that queries can
//! name it. A slot keeps its legion id for good, because legion never frees the memory behind an id.

use std::any::TypeId;
use std::ops::Range;

use foldhash::HashMap;
use legion::storage::{
    Archetype, ArchetypeSource, ArchetypeWriter, ComponentSource, Components, EntityLayout, IntoComponentSource,
};
use legion::world::{Allocate, Duplicate, Merger};
use legion::{EntityStore, World};
use maquette_assets::{AssetId, Assets, Hold};

use super::brushes::ImpliedComponents;
use super::game::GameComponents;
use super::layouts::{Kind, Layout, Layouts};
use crate::components::Brush;
use crate::reflect::{GameValue, assets_in};
use crate::{Component, ComponentValue, EntityId, Registry};

#[derive(Default)]
pub(super) struct Storage {
    pub world: World,
    pub layouts: Layouts,
    /// How many references components have to each asset.
    pub asset_uses: HashMap<AssetId, (usize, Hold)>,
    pub implied: ImpliedComponents,
    pub game: GameComponents,
    ids: Vec<Option<legion::Entity>>,
    allocator: Allocate,
    /// Each tells legion how to clone one type of component.
    cloners: Vec<fn(&mut Duplicate)>,
}

impl Clone for Storage {
    fn clone(&self) -> Self {
        let mut duplicate = Duplicate::new();
        duplicate.register_copy::<EntityId>();
        for register in &self.cloners {
            register(&mut duplicate);
        }
        let mut world = World::default();
        world.clone_from(&self.world, &legion::any(), &mut KeepingIds(duplicate));
        Self {
            world,
            layouts: self.layouts.clone(),
            asset_uses: self.asset_uses.clone(),
            implied: self.implied.clone(),
            game: self.game.clone(),
            ids: self.ids.clone(),
            allocator: Allocate::new(),
            cloners: self.cloners.clone(),
        }
    }
}

impl Storage {
    pub fn new(registry: &Registry) -> Self {
        let compiled = registry.types().iter().filter_map(|kind| kind.compiled());
        Self { cloners: compiled.map(|kind| kind.register_clone).collect(), ..Self::default() }
    }

    #[inline]
    pub fn get<T: Component>(&self, slot: u32) -> Option<&T> {
        if !self.layouts.has::<T>(slot) {
            return None;
        }
        self.world.entry_ref(self.ids[slot as usize]?).ok()?.into_component().ok()
    }

    pub fn remove<T: Component>(&mut self, slot: u32) -> Option<T> {
        let removed = self.get::<T>(slot)?.clone();
        self.world.entry(self.ids[slot as usize]?)?.remove_component::<T>();
        let layout = self.layouts.without::<T>(slot);
        self.layouts.set(slot, layout);
        assets_in(&removed, |asset| self.release(asset));
        if !self.layouts.has::<Brush>(slot) {
            self.implied.forget(slot);
        }
        Some(removed)
    }

    /// Drops all of a slot's components, which between them use the assets `used`.
    pub fn clear(&mut self, slot: u32, used: &[AssetId]) {
        if let Some(&Some(legion_id)) = self.ids.get(slot as usize) {
            used.iter().for_each(|&asset| self.release(asset));
            self.world.remove(legion_id);
            self.implied.forget(slot);
            self.layouts.set(slot, Layout::default());
        }
    }

    fn id_for(&mut self, id: EntityId) -> legion::Entity {
        if self.ids.len() <= id.index() {
            self.ids.resize_with(id.index() + 1, || None);
        }
        *self.ids[id.index()].get_or_insert_with(|| self.allocator.next().expect("legion's ids never end"))
    }

    fn release(&mut self, asset: AssetId) {
        self.release_uses(asset, 1);
    }

    fn release_uses(&mut self, asset: AssetId, count: usize) {
        if let Some((uses, _)) = self.asset_uses.get_mut(&asset) {
            *uses -= count;
            if *uses == 0 {
                self.asset_uses.remove(&asset);
            }
        }
    }
}

/// The parts of a scene that writing a checked component needs. The caller journals it.
pub(crate) struct ComponentWriter<'a> {
    pub(super) storage: &'a mut Storage,
    pub(super) registry: &'a Registry,
    pub(super) assets: &'a Assets,
}

impl ComponentWriter<'_> {
    /// Adds or replaces an entity's `T`.
    pub fn insert<T: Component>(&mut self, id: EntityId, component: T) {
        self.hold_assets(&component, 1);
        let (kind, storage) = (self.kind::<T>(), &mut *self.storage);
        storage.implied.note_write::<T>(id.slot());
        let legion_id = storage.id_for(id);
        match storage.world.entry(legion_id) {
            None => storage.world.push_with_id(legion_id, (id, component)),
            Some(mut entry) => match entry.get_component_mut::<T>() {
                Ok(present) => {
                    return assets_in(&std::mem::replace(present, component), |asset| storage.release(asset));
                }
                Err(_) => entry.add_component(component),
            },
        }
        let layout = storage.layouts.with(id.slot(), kind);
        storage.layouts.set(id.slot(), layout);
    }

    /// Adds or replaces one of an entity's game components.
    pub fn insert_game(&mut self, id: EntityId, value: GameValue) {
        self.storage.game.insert(id, value);
    }

    /// Replaces the `T` of those entities that have one, and returns the others. Searching a value for its assets costs
    /// more than writing it, so that is done once for all that are equal.
    pub fn overwrite<T: Component>(&mut self, ids: &[EntityId], component: &T) -> Vec<EntityId> {
        let storage = &mut *self.storage;
        let mut lacking = Vec::new();
        // Runs of equal values, each with its length.
        let mut replaced = Vec::<(T, usize)>::new();
        for &id in ids {
            if !storage.layouts.has::<T>(id.slot()) {
                lacking.push(id);
                continue;
            }
            storage.implied.note_write::<T>(id.slot());
            let legion_id = storage.id_for(id);
            let mut entry = storage.world.entry(legion_id).expect("it has a component");
            let present = entry.get_component_mut::<T>().expect("its layout says so");
            let old = std::mem::replace(present, component.clone());
            match replaced.last_mut() {
                Some((last, count)) if *last == old => *count += 1,
                _ => replaced.push((old, 1)),
            }
        }
        // Holding comes first, so that an asset which both values use is never let go.
        if lacking.len() < ids.len() {
            self.hold_assets(component, ids.len() - lacking.len());
        }
        for (old, count) in replaced {
            assets_in(&old, |asset| self.storage.release_uses(asset, count));
        }
        lacking
    }

    /// Gives each of some new entities its first component, a `T`. Singly, each would cost legion a search for the
    /// archetype and a reallocation of its columns.
    pub fn insert_firsts<T: Component>(&mut self, run: &[(EntityId, &ComponentValue)]) {
        let typed = |value| ComponentValue::get::<T>(value).expect("a run has one type");
        for sharers in run.chunk_by(|(_, a), (_, b)| a == b) {
            self.hold_assets(typed(sharers[0].1), sharers.len());
        }
        let (kind, storage) = (self.kind::<T>(), &mut *self.storage);
        let layout = storage.layouts.with(run[0].0.slot(), kind);
        for (id, _) in run {
            storage.layouts.set(id.slot(), layout);
            storage.implied.note_write::<T>(id.slot());
        }
        let ids = run.iter().map(|&(id, _)| storage.id_for(id)).collect();
        let source = IntoComponentSource::into(run.iter().map(|&(id, value)| (id, typed(value).clone())));
        storage.world.extend(WithIds { source, ids });
    }

    fn kind<T: Component>(&self) -> Kind {
        (self.registry.index_of(TypeId::of::<T>()).expect("the type was checked"), TypeId::of::<T>())
    }

    fn hold_assets<T: Component>(&mut self, component: &T, copies: usize) {
        assets_in(component, |asset| {
            self.storage.asset_uses.entry(asset).or_insert_with(|| (0, self.assets.hold(asset))).0 += copies;
        });
    }
}

/// Makes [`World::clone_from`] keep each entity's id.
struct KeepingIds(Duplicate);

impl Merger for KeepingIds {
    fn assign_id(&mut self, existing: legion::Entity, _: &mut Allocate) -> legion::Entity {
        existing
    }

    fn convert_layout(&mut self, layout: EntityLayout) -> EntityLayout {
        self.0.convert_layout(layout)
    }

    fn merge_archetype(
        &mut self,
        rows: Range<usize>,
        from: &Archetype,
        values: &Components,
        to: &mut ArchetypeWriter<'_>,
    ) {
        self.0.merge_archetype(rows, from, values, to);
    }
}

/// Makes [`World::extend`] use our ids in place of new ones.
struct WithIds<S> {
    source: S,
    ids: Vec<legion::Entity>,
}

impl<S: ArchetypeSource> ArchetypeSource for WithIds<S> {
    type Filter = S::Filter;

    fn filter(&self) -> Self::Filter {
        self.source.filter()
    }

    fn layout(&mut self) -> EntityLayout {
        self.source.layout()
    }
}

impl<S: ComponentSource> ComponentSource for WithIds<S> {
    fn push_components(&mut self, writer: &mut ArchetypeWriter<'_>, _: impl Iterator<Item = legion::Entity>) {
        self.source.push_components(writer, self.ids.drain(..));
    }
}

impl<S: ComponentSource> IntoComponentSource for WithIds<S> {
    type Source = Self;

    fn into(self) -> Self {
        self
    }
}
