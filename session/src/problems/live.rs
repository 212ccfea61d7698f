//! Keeps the list of problems up to date, at the cost of what changed.
//!
//! An entity is checked again when the journal names it, when something that it [depends on](Dependency) changes, or
//! when physics has news of it. Nothing is kept for an entity that has no problem and refers to no other. Most entities
//! only draw a mesh, and those are passed as soon as their mesh and material are known to be sound.

use std::collections::BTreeMap;
use std::ops::Range;

use maquette_assets::{AssetId, AssetKind, PrefabData};
use maquette_interchange::checks::is_broken_instance;
use maquette_physics::Physics;
use maquette_scene::components::MeshRenderer;
use maquette_scene::{Change, Changes, Component, EntityId, Epoch, Scene, SceneRead, Warning};

use super::entity;
use super::health::{AssetHealth, ToRecheck};
use super::links::{Dependency, DependencyLinks};

#[derive(Default)]
pub(crate) struct LiveProblems {
    /// The faults of the scene's file that reading it had to mend. The scene no longer shows them.
    pub mended: Vec<Warning>,
    epoch: Option<Epoch>,
    /// The components that can give an entity a problem, apart from the mesh renderer.
    suspect_types: Vec<&'static str>,
    health: AssetHealth,
    links: DependencyLinks,
    /// The problems of each slot that has any, apart from missing assets.
    by_slot: BTreeMap<u32, Vec<Warning>>,
    /// How many those are in all.
    of_entities: usize,
    /// Each missing asset, with the first slot that needs it.
    missing: BTreeMap<AssetId, u32>,
    is_missing_stale: bool,
    pub checked: u64,
}

/// One row of the list. Its words are only put together if it is asked for.
enum ProblemRow<'a> {
    Ready(&'a Warning),
    Missing(AssetId, u32),
    Conflict(usize),
}

impl LiveProblems {
    pub fn len(&self, scene: &Scene) -> usize {
        let missing = super::missing_sky(scene).iter().len() + self.missing.len();
        self.mended.len() + missing + self.of_entities + scene.conflicts().len()
    }

    pub fn list(&self, scene: &Scene, rows: Range<usize>) -> Vec<Warning> {
        let sky = super::missing_sky(scene);
        let mended = self.mended.iter().chain(&sky).map(ProblemRow::Ready);
        let missing = self.missing.iter().map(|(&asset, &slot)| ProblemRow::Missing(asset, slot));
        let of_entities = self.by_slot.values().flatten().map(ProblemRow::Ready);
        let conflicts = (0..scene.conflicts().len()).map(ProblemRow::Conflict);
        let wanted = mended.chain(missing).chain(of_entities).chain(conflicts).skip(rows.start).take(rows.len());
        let spell_out = |row: ProblemRow<'_>| match row {
            ProblemRow::Ready(warning) => warning.clone(),
            ProblemRow::Missing(asset, slot) => entity::missing_asset(scene, slot, asset),
            ProblemRow::Conflict(index) => entity::conflict(scene.conflict(index).expect("it was counted")),
        };
        wanted.map(spell_out).collect()
    }

    /// Lets the changes to a copy that is being played go by. The scene that comes back continues its epoch.
    pub fn wait_out(&mut self, played: &Scene) {
        self.epoch = self.epoch.map(|_| played.epoch());
    }

    /// Takes in the scene's changes, and the writes to its assets.
    pub fn follow(&mut self, scene: &Scene, changes: &Changes, physics: Option<&Physics>) {
        let is_same_scene = self.epoch.replace(scene.epoch()).is_some_and(|epoch| scene.continues(epoch));
        let affected = if is_same_scene { self.health.follow(scene.assets()) } else { ToRecheck::Unknown };
        let slots = match affected {
            ToRecheck::UsersOf(assets) => self.reached_by(scene, changes, &assets),
            ToRecheck::Unknown => self.start_afresh(scene),
        };
        self.check_again(scene, slots, physics);
    }

    /// Replaces what is known of these slots.
    pub fn check_again(&mut self, scene: &Scene, mut slots: Vec<u32>, physics: Option<&Physics>) {
        slots.sort_unstable();
        slots.dedup();
        for slot in slots {
            self.forget(slot);
            if let Some(id) = scene.entity_at(slot) {
                self.check(scene, id, physics);
            }
        }
        if std::mem::take(&mut self.is_missing_stale) {
            self.list_missing();
        }
    }

    /// The slots whose problems may differ after these changes, and after writes to these assets.
    fn reached_by(&mut self, scene: &Scene, changes: &Changes, assets: &[AssetId]) -> Vec<u32> {
        let mut slots = Vec::new();
        for &asset in assets {
            slots.extend(self.links.dependents(Dependency::Asset(asset)));
        }
        // Moving is not among these, so a drag of a million costs nothing here.
        let kinds = Change::CREATED | Change::DESTROYED | Change::COMPONENTS | Change::NAME;
        let mut last_sound = None;
        for (slot, change) in changes.matching(kinds) {
            let tenant = scene.entity_at(slot);
            if tenant.is_some_and(|id| self.is_suspect(scene, id, &mut last_sound)) {
                slots.push(slot);
            } else {
                self.forget(slot);
            }
            if self.links.is_empty() {
                continue;
            }
            if change.contains(Change::DESTROYED) {
                slots.extend(self.links.dependents(Dependency::Present(slot)));
            }
            if let Some(id) = tenant.filter(|_| change.contains(Change::CREATED)) {
                slots.extend(self.links.dependents(Dependency::Absent(scene.uuid(id))));
            }
        }
        slots
    }

    /// Forgets all that is known of the entities, and returns the slots that may have problems.
    fn start_afresh(&mut self, scene: &Scene) -> Vec<u32> {
        *self = Self {
            mended: std::mem::take(&mut self.mended),
            epoch: self.epoch,
            health: AssetHealth::new(scene.assets()),
            checked: self.checked,
            ..Self::default()
        };
        let mut slots = Vec::from_iter(scene.game_component_owners().map(EntityId::slot));
        for kind in scene.registry().types() {
            if kind.name() != MeshRenderer::NAME && entity::can_go_wrong(kind) {
                self.suspect_types.push(kind.name());
                scene.for_each_with(kind, &mut |id| slots.push(id.slot()));
            }
        }
        // Looking through the members is only worth it if a nested prefab may be missing.
        let is_prefab = |id| scene.assets().source(id).is_some_and(|source| source.item == PrefabData::ITEM);
        let reach = if scene.assets().missing().any(is_prefab) { usize::MAX } else { 1 };
        for root in scene.instances() {
            let broken = scene.subtree(root).take(reach).filter(|&id| is_broken_instance(scene, id));
            slots.extend(broken.map(EntityId::slot));
        }
        // One sweep of a packed column, which touches nothing else of the entities.
        let mut last_sound = None;
        scene.for_each::<MeshRenderer>(|id, renderer| {
            if !self.is_sound(scene, renderer, &mut last_sound) {
                slots.push(id.slot());
            }
        });
        slots
    }

    fn is_suspect(&mut self, scene: &Scene, id: EntityId, last_sound: &mut Option<Drawn>) -> bool {
        let mut others = scene.component_types(id).filter(|kind| kind.name() != MeshRenderer::NAME);
        others.any(|kind| kind.is_game() || self.suspect_types.contains(&kind.name()))
            || is_broken_instance(scene, id)
            || scene.get(id).is_some_and(|renderer| !self.is_sound(scene, renderer, last_sound))
    }

    /// Neighbours mostly draw the same thing, so the last that was sound spares most look-ups.
    fn is_sound(&mut self, scene: &Scene, renderer: &MeshRenderer, last_sound: &mut Option<Drawn>) -> bool {
        let drawn = Some((renderer.mesh, renderer.material));
        if drawn == *last_sound {
            return true;
        }
        let is_sound = self.health.is_sound(scene.assets(), renderer.mesh, AssetKind::Mesh)
            && renderer.material.is_none_or(|id| self.health.is_sound(scene.assets(), id, AssetKind::Material));
        if is_sound {
            *last_sound = drawn;
        }
        is_sound
    }

    fn forget(&mut self, slot: u32) {
        self.is_missing_stale |= self.links.remove(slot);
        self.of_entities -= self.by_slot.remove(&slot).map_or(0, |found| found.len());
    }

    fn check(&mut self, scene: &Scene, id: EntityId, physics: Option<&Physics>) {
        self.checked += 1;
        let references = entity::references(scene, id);
        for uuid in references.entities.into_iter().filter(|uuid| !uuid.is_nil()) {
            let present = scene.find(uuid).map(|target| Dependency::Present(target.slot()));
            self.links.add(id.slot(), present.unwrap_or(Dependency::Absent(uuid)));
        }
        let mut lacks_assets = false;
        for asset in references.assets {
            let health = self.health.of(scene.assets(), asset);
            lacks_assets |= !health.missing.is_empty();
            if health.lists_users() {
                self.links.add(id.slot(), Dependency::Asset(asset));
            }
        }
        self.is_missing_stale |= lacks_assets;

        let found = entity::problems(scene, id, lacks_assets, || physics?.fault(scene, id));
        if !found.is_empty() {
            self.of_entities += found.len();
            self.by_slot.insert(id.slot(), found);
        }
    }

    /// It costs the assets that miss something, however many entities use them.
    fn list_missing(&mut self) {
        self.missing.clear();
        for (asset, health) in self.health.unsound() {
            let Some(user) = self.links.dependents(Dependency::Asset(asset)).next() else { continue };
            for &missing in &health.missing {
                let first = self.missing.entry(missing).or_insert(user);
                *first = user.min(*first);
            }
        }
    }
}

/// A mesh renderer's mesh and material.
type Drawn = (AssetId, Option<AssetId>);
