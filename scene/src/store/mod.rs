//! The scene itself: slot-indexed arrays for what every entity has, and a legion world for what only some have.
//!
//! Every write goes through a method that validates first and journals the slot, so nothing ever scans for changes.

mod actors;
mod brushes;
mod capture;
mod components;
mod entity;
mod forest;
mod fork;
mod game;
mod identity;
mod in_place;
mod instances;
mod journal;
mod layouts;
mod propagate;
mod read;
mod repeats;
mod restore;
mod shared;
mod storage;
mod structure;
mod subtrees;

use std::sync::Arc;

use compact_str::CompactString;
use glam::Affine3A;
use maquette_assets::Assets;

pub use self::actors::Actor;
pub use self::entity::{Entity, EntityMut};
pub use self::instances::{Override, OverrideKind, Unpack};
use self::shared::Shared;
pub(crate) use self::storage::ComponentWriter;
pub use self::structure::Place;
pub use self::subtrees::{Anchor, Row, Subtrees};
use crate::{Change, Changes, EntityId, Epoch, Flags, Grid, Registry, SceneError, SceneRead, Transform, validate_name};

/// A level: an ordered forest of entities, the assets that they use, and the grid.
///
/// Read it through [`SceneRead`]. Once a frame, [`propagate`](Self::propagate) and then
/// [`take_changes`](Self::take_changes).
pub struct Scene {
    epoch: Epoch,
    /// The epoch before this one, if the journal leads on from it.
    continued: Option<Epoch>,
    /// Only a fork has this.
    strayed: Option<fork::Strayed>,
    hierarchy_version: u64,
    identity: Shared<identity::Identity>,
    forest: Shared<forest::Forest>,
    names: Shared<Vec<CompactString>>,
    placements: Shared<propagate::Placements>,
    components: Shared<storage::Storage>,
    instances: Shared<instances::Instances>,
    actors: actors::Actors,
    journal: Shared<journal::Journal>,
    registry: Arc<Registry>,
    assets: Assets,
    grid: Grid,
    /// Only a scene that is shown as an instance of itself has this.
    prefab_name: Option<String>,
    /// What its file held outside the entities that this release does not know.
    pub(crate) foreign: crate::components::Foreign,
    /// What one of those sections means.
    pub(crate) environment: crate::file::HeldEnvironment,
    pub(crate) conflicts: crate::file::Conflicts,
}

impl Scene {
    /// An empty scene that knows the built-in components.
    pub fn new() -> Self {
        Self::with_registry(Registry::built_in())
    }

    /// An empty scene that knows the components of `registry`.
    pub fn with_registry(registry: Arc<Registry>) -> Self {
        Self {
            epoch: Epoch::next(),
            continued: None,
            strayed: None,
            hierarchy_version: 0,
            identity: Default::default(),
            forest: Default::default(),
            names: Default::default(),
            placements: Default::default(),
            components: Shared::Owned(storage::Storage::new(&registry)),
            instances: Default::default(),
            actors: Default::default(),
            journal: Default::default(),
            registry,
            assets: Assets::new(),
            grid: Grid::default(),
            prefab_name: None,
            foreign: Default::default(),
            environment: Default::default(),
            conflicts: Default::default(),
        }
    }

    /// How many entities there are.
    pub fn len(&self) -> usize {
        self.identity.len()
    }

    /// Whether there are no entities.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The component types that the scene knows.
    pub fn registry(&self) -> &Arc<Registry> {
        &self.registry
    }

    /// The scene's assets. It holds those that its components use.
    pub fn assets(&self) -> &Assets {
        &self.assets
    }

    /// The scene's assets, to add to or collect.
    pub fn assets_mut(&mut self) -> &mut Assets {
        &mut self.assets
    }

    /// The construction grid.
    pub fn grid(&self) -> Grid {
        self.grid
    }

    /// Moves and turns the grid.
    pub fn set_grid(&mut self, grid: Grid) -> Result<(), SceneError> {
        check_transform(&grid.transform())?;
        self.grid = grid;
        Ok(())
    }

    /// What the scene's file held outside its entities that this release does not know.
    pub fn foreign(&self) -> &crate::components::Foreign {
        &self.foreign
    }

    /// Replaces what [`foreign`](Self::foreign) gives.
    pub fn set_foreign(&mut self, foreign: crate::components::Foreign) {
        self.foreign = foreign;
        self.follow_environment();
    }

    /// Renames an entity, by the rules of [`validate_name`].
    pub fn set_name(&mut self, id: EntityId, name: &str) -> Result<(), SceneError> {
        let slot = self.living(id)?;
        validate_name(name)?;
        if self.names[id.index()] != name {
            self.names[id.index()] = name.into();
            self.journal.record(slot, Change::NAME);
        }
        Ok(())
    }

    /// Sets an entity's transform relative to its parent.
    #[inline]
    pub fn set_transform(&mut self, id: EntityId, transform: Transform) -> Result<(), SceneError> {
        let slot = self.living(id)?;
        check_transform(&transform)?;
        // By bits, so that undoing a change from 0 to −0 restores the saved byte too.
        let bits = |Transform { position, rotation, scale }| bytemuck::cast::<_, [u32; 9]>([position, rotation, scale]);
        if bits(self.placements.transform(slot)) != bits(transform) {
            self.placements.set_transform(slot, transform);
            self.journal.record(slot, Change::TRANSFORM);
        }
        Ok(())
    }

    /// Shows an entity at `parent_from_local` in place of its transform, or at its transform again for `None`.
    /// A pose is for previews such as animation: it reaches the world matrices, and is never saved or copied.
    pub fn set_pose(&mut self, id: EntityId, parent_from_local: Option<Affine3A>) -> Result<(), SceneError> {
        let slot = self.living(id)?;
        if parent_from_local.is_some_and(|pose| !pose.is_finite()) {
            return Err(SceneError::NotFinite("a pose"));
        }
        self.placements.set_pose(slot, parent_from_local);
        Ok(())
    }

    /// Sets an entity's own flags.
    pub fn set_flags(&mut self, id: EntityId, flags: Flags) -> Result<(), SceneError> {
        let slot = self.living(id)?;
        if self.placements.flags(slot) != flags {
            self.placements.set_flags(slot, flags);
            self.journal.record(slot, Change::FLAGS);
        }
        Ok(())
    }

    /// Brings world transforms, inherited flags and what [brushes](crate::components::Brush) imply up to date. Returns
    /// how many entities got a new world transform: those that changed, and their descendants.
    pub fn propagate(&mut self) -> usize {
        // Even to borrow them for writing would copy what is shared.
        if self.placements.is_propagated() {
            self.derive_brushes(&[]);
            return 0;
        }
        let Self { placements, forest, identity, journal, components, .. } = self;
        let topmost = placements.take_topmost_dirty(forest, |slot| identity.at(slot).is_some());
        let moved = if components.implied.any_follow_world() { topmost.clone() } else { Vec::new() };
        let visited = placements.propagate(topmost, forest, journal);
        self.derive_brushes(&moved);
        visited
    }

    /// Propagates, and hands over all that changed since the last call.
    pub fn take_changes(&mut self) -> Changes {
        self.propagate();
        if self.journal.is_empty() {
            return Changes::default();
        }
        let changes = self.journal.drain();
        if let Some(strayed) = &mut self.strayed {
            strayed.note(&changes);
        }
        changes
    }

    /// Propagates, and gives a copy of what [`take_changes`](Self::take_changes) would hand over now.
    pub fn pending_changes(&mut self) -> Changes {
        self.propagate();
        self.journal.peek()
    }

    /// Starts a new [`Epoch`], which tells everything built on this scene to start afresh.
    pub fn raise_epoch(&mut self) {
        self.epoch = Epoch::next();
        self.continued = None;
    }

    #[inline]
    fn living(&self, id: EntityId) -> Result<u32, SceneError> {
        if self.is_alive(id) { Ok(id.slot()) } else { Err(SceneError::Dead) }
    }
}

impl Default for Scene {
    fn default() -> Self {
        Self::new()
    }
}

impl std::fmt::Debug for Scene {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Scene").field("epoch", &self.epoch).field("entities", &self.len()).finish_non_exhaustive()
    }
}

#[inline]
fn check_transform(transform: &Transform) -> Result<(), SceneError> {
    let parts = [("position", transform.position), ("rotation", transform.rotation), ("scale", transform.scale)];
    parts.iter().find(|(_, part)| !part.is_finite()).map_or(Ok(()), |&(name, _)| Err(SceneError::NotFinite(name)))
}

/// Does two jobs that each cover `entities` entities, side by side if that is worth waking a thread.
fn join<A: Send, B: Send>(entities: usize, a: impl FnOnce() -> A + Send, b: impl FnOnce() -> B + Send) -> (A, B) {
    const WORTH_A_THREAD: usize = 4096;
    if entities < WORTH_A_THREAD { (a(), b()) } else { rayon::join(a, b) }
}

/// Gives a column the room that growing to `slots` entries would, without the copies on the way.
fn make_room<T>(column: &mut Vec<T>, slots: u32) {
    if column.capacity() < slots as usize {
        column.reserve_exact((slots as usize).next_power_of_two() - column.len());
    }
}

/// Writes a slot's entry in a column that ends at that slot or later.
#[inline]
fn put<T>(column: &mut Vec<T>, slot: u32, value: T) {
    match column.get_mut(slot as usize) {
        Some(entry) => *entry = value,
        None => column.push(value),
    }
}
