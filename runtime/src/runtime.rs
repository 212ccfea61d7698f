//! The registry of systems, and one step of them all.

use std::any::Any;
use std::collections::HashSet;
use std::ops::Deref;

use maquette_scene::{Actor, Changes, Component, Scene, Warning};
use parking_lot::{RwLock, RwLockReadGuard};
use rayon::prelude::*;

use crate::access::{Access, AccessKey};
use crate::cast::Cast;
use crate::schedule::{self, ScheduleError};
use crate::tick::{Writes, refusals};
use crate::{Characters, Controls, WorldTick};

/// The seconds in one step. A system should ask [`WorldTick::seconds`], which is zero while editing.
pub const STEP: f32 = 1.0 / 60.0;
/// A frame that is later than this many steps lets the game fall behind the clock, rather than ever further behind.
const MAX_STEPS_A_FRAME: u32 = 6;
/// How many distinct warnings a runtime gives.
const MAX_WARNINGS: usize = 1000;

/// Which systems a tick runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// Only those that run [while editing](Access::while_editing). No time passes and the scene does not change.
    Edit,
    /// Actors and all systems, for one [`STEP`].
    Play,
}

/// One part of a game's behaviour.
pub trait System: Any + Send + Sync {
    /// When it runs and what it touches. It is asked once.
    fn access(&self) -> Access;

    /// Does one step's work.
    fn tick(&mut self, tick: &mut WorldTick<'_>);

    /// Learns what has changed in the scene, so that it need never scan for that. It may be told of a change twice.
    fn observe(&mut self, _scene: &Scene, _changes: &Changes) {}

    /// Sees the scene once its own writes are merged and propagated, before any other system's.
    fn merged(&mut self, _scene: &Scene) {}
}

type Value = dyn Any + Send + Sync;

/// The systems and resources. The schedule sees to it that no lock is ever contended.
#[derive(Default)]
pub(crate) struct Cells(Vec<(AccessKey, RwLock<Box<Value>>)>);

impl Cells {
    pub fn get(&self, key: AccessKey) -> Option<&RwLock<Box<Value>>> {
        self.0.iter().find(|(present, _)| *present == key).map(|(_, cell)| cell)
    }

    fn get_mut<T: Any>(&mut self) -> Option<&mut T> {
        self.0.iter_mut().find(|(key, _)| *key == AccessKey::of::<T>())?.1.get_mut().downcast_mut()
    }
}

/// Finds a system among the cells.
#[derive(Clone, Copy)]
struct SystemHandle {
    key: AccessKey,
    as_system: fn(&mut Value) -> &mut dyn System,
}

impl SystemHandle {
    fn with(self, cells: &Cells, work: impl FnOnce(&mut dyn System)) {
        work((self.as_system)(&mut **cells.get(self.key).expect("each system has a cell").write()));
    }
}

struct RegisteredSystem {
    handle: SystemHandle,
    access: Access,
    writes: Writes,
}

impl RegisteredSystem {
    fn runs_in(&self, mode: Mode) -> bool {
        mode == Mode::Play || self.access.runs_while_editing
    }

    /// Tells it of the changes that nobody has taken from the scene yet, and ticks it.
    fn tick(&mut self, scene: &Scene, pending: &Changes, cells: &Cells, mode: Mode) {
        if self.runs_in(mode) {
            if !pending.is_empty() {
                self.handle.with(cells, |system| system.observe(scene, pending));
            }
            let mut tick = WorldTick {
                scene,
                cells,
                mode,
                system: self.handle.key,
                access: &self.access,
                writes: &mut self.writes,
            };
            self.handle.with(cells, |system| system.tick(&mut tick));
        }
    }
}

/// Systems and resources that are being gathered into a [`Runtime`].
pub struct Systems {
    cells: Cells,
    systems: Vec<RegisteredSystem>,
    cast: Cast,
}

impl Default for Systems {
    fn default() -> Self {
        Self::new()
    }
}

impl Systems {
    /// No systems, and the resources [`Controls`] and [`Characters`].
    pub fn new() -> Self {
        let mut systems = Self { cells: Cells::default(), systems: Vec::new(), cast: Cast::default() };
        systems.add_resource(Controls::default()).add_resource(Characters::default());
        systems
    }

    /// Adds a system.
    pub fn add<S: System>(&mut self, system: S) -> &mut Self {
        let handle = SystemHandle {
            key: AccessKey::of::<S>(),
            as_system: |value| value.downcast_mut::<S>().expect("the cell of a type holds that type"),
        };
        self.systems.push(RegisteredSystem {
            handle,
            access: system.access().writes::<S>(),
            writes: Writes::default(),
        });
        self.add_resource(system)
    }

    /// Adds a value that systems share.
    pub fn add_resource<T: Any + Send + Sync>(&mut self, resource: T) -> &mut Self {
        self.cells.0.push((AccessKey::of::<T>(), RwLock::new(Box::new(resource))));
        self
    }

    /// Has each entity with a `C` fronted in Play by the actor that `make` gives for it, from the first step that finds
    /// the component until it is removed. An entity has one actor: that of the first such component that was added here.
    pub fn add_actor<C: Component, A: Actor>(&mut self, make: impl Fn(&C) -> A + Send + Sync + 'static) -> &mut Self {
        self.cast.add(make);
        self
    }

    /// A system or resource that has been added, to set up.
    pub fn get_mut<T: Any>(&mut self) -> Option<&mut T> {
        self.cells.get_mut()
    }

    /// Takes out a system, so that another can do its job.
    pub fn remove<S: System>(&mut self) -> &mut Self {
        self.systems.retain(|system| system.handle.key != AccessKey::of::<S>());
        self.cells.0.retain(|(key, _)| *key != AccessKey::of::<S>());
        self
    }

    /// Works out the waves.
    pub fn build(self) -> Result<Runtime, ScheduleError> {
        let Self { cells, systems, cast } = self;
        let mut seen = HashSet::new();
        if let Some((key, _)) = cells.0.iter().find(|(key, _)| !seen.insert(key.id)) {
            return Err(ScheduleError::Duplicate(key.name));
        }
        let order =
            schedule::waves(&systems.iter().map(|system| (system.handle.key, &system.access)).collect::<Vec<_>>())?;
        let mut systems: Vec<_> = systems.into_iter().map(Some).collect();
        let waves = order.iter().map(|wave| wave.iter().filter_map(|&index| systems[index].take()).collect()).collect();
        Ok(Runtime { cells, waves, cast, unspent_seconds: 0.0, warned: HashSet::new() })
    }
}

/// Systems in their waves, with the resources that they share.
pub struct Runtime {
    cells: Cells,
    waves: Vec<Vec<RegisteredSystem>>,
    cast: Cast,
    unspent_seconds: f32,
    warned: HashSet<String>,
}

impl Runtime {
    /// The system or resource of this type.
    pub fn get<T: Any>(&self) -> Option<impl Deref<Target = T>> {
        RwLockReadGuard::try_map(self.cells.get(AccessKey::of::<T>())?.read(), |value| value.downcast_ref()).ok()
    }

    /// The system or resource of this type, to change.
    pub fn get_mut<T: Any>(&mut self) -> Option<&mut T> {
        self.cells.get_mut()
    }

    /// The type names of the systems in each wave.
    pub fn waves(&self) -> Vec<Vec<&'static str>> {
        self.waves.iter().map(|wave| wave.iter().map(|system| system.handle.key.name).collect()).collect()
    }

    /// Adds a frame's time to the clock, and gives how many steps are now due. They are few: after a long frame the
    /// game falls behind the clock.
    pub fn steps_due(&mut self, seconds: f32) -> u32 {
        self.unspent_seconds = (self.unspent_seconds + seconds.max(0.0)).min((MAX_STEPS_A_FRAME as f32 + 0.5) * STEP);
        // With some slack, or frames of about one step each would take none and two by turns.
        let steps = (self.unspent_seconds / STEP + 0.05) as u32;
        self.unspent_seconds -= steps as f32 * STEP;
        steps
    }

    /// How far the clock is from the last step that was due to the next, from 0 to 1. A frame that is drawn this far
    /// [through the last step](crate::Interpolator) moves evenly.
    pub fn step_share(&self) -> f32 {
        (self.unspent_seconds / STEP).clamp(0.0, 1.0)
    }

    /// Tells the systems what has changed. Call it with every [`Changes`] that is taken from the scene.
    pub fn observe(&mut self, scene: &Scene, changes: &Changes) {
        self.cast.observe(scene, changes);
        for system in self.waves.iter().flatten() {
            system.handle.with(&self.cells, |system| system.observe(scene, changes));
        }
    }

    /// Runs actors, then each wave, then the commands. It gives the warnings that it has not given before.
    pub fn tick(&mut self, scene: &mut Scene, mode: Mode) -> Vec<String> {
        Warning::texts(&self.tick_typed(scene, mode))
    }

    /// Like [`tick`](Self::tick), with warnings that know their kind and their entity.
    pub fn tick_typed(&mut self, scene: &mut Scene, mode: Mode) -> Vec<Warning> {
        if mode == Mode::Play {
            self.cast.update(scene);
            scene.tick_actors(STEP);
        }
        let mut untaken = None;
        for wave in self.waves.iter_mut().filter(|wave| wave.iter().any(|system| system.runs_in(mode))) {
            let pending = &*untaken.get_or_insert_with(|| scene.pending_changes());
            match &mut wave[..] {
                [only] => only.tick(scene, pending, &self.cells, mode),
                wave => wave.par_iter_mut().for_each(|system| system.tick(scene, pending, &self.cells, mode)),
            }
            for system in wave.iter_mut().filter(|system| system.writes.is_pending) {
                system.writes.merge(scene, system.handle.key);
                scene.propagate();
                system.handle.with(&self.cells, |system| system.merged(scene));
                untaken = None;
            }
        }

        let mut warnings = Vec::new();
        for RegisteredSystem { handle, writes, .. } in self.waves.iter_mut().flatten() {
            let mut commands = std::mem::take(&mut writes.commands);
            if mode == Mode::Play {
                commands.flush(scene, refusals(&mut writes.warnings, handle.key));
            }
            warnings.append(&mut writes.warnings);
        }
        scene.propagate();
        warnings.retain(|warning| self.warned.len() < MAX_WARNINGS && self.warned.insert(warning.text.clone()));
        warnings
    }
}

impl std::fmt::Debug for Systems {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_set().entries(self.cells.0.iter().map(|(key, _)| key.name)).finish()
    }
}

impl std::fmt::Debug for Runtime {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Runtime").field("waves", &self.waves()).finish_non_exhaustive()
    }
}
