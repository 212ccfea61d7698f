//! The session's registry of systems.
//!
//! A step propagates transforms, and then runs actors, the player controller, a game's rules, physics and animation.
//! All but physics are gated to Play. Cameras, lights, drawing and picking follow once a frame, in that order, when the
//! session propagates and writes its snapshot: they change nothing in the scene, so they need no wave.

use std::ops::Deref;

use maquette_animation::Animator;
use maquette_physics::{Physics, SensorSwitches};
use maquette_runtime::{PlayerController, Runtime, ScheduleError, Systems};
use maquette_scene::{Change, Changes, Scene, SceneRead};

use crate::EditorSession;

type SetUp = dyn Fn(&mut Systems) + Send + Sync;

pub(super) struct SystemSet {
    pub runtime: Runtime,
    /// Adds a game's own. It is kept because each Play starts with fresh systems.
    set_up: Option<Box<SetUp>>,
}

impl Default for SystemSet {
    fn default() -> Self {
        Self::new(None).expect("the built-in systems don't conflict")
    }
}

impl SystemSet {
    fn new(set_up: Option<Box<SetUp>>) -> Result<Self, ScheduleError> {
        Ok(Self { runtime: build(set_up.as_deref())?, set_up })
    }

    pub fn restart(&mut self) -> Result<(), ScheduleError> {
        // Shapes are slow to make, and depend on nothing that a step changes.
        let mut earlier = std::mem::replace(&mut self.runtime, build(self.set_up.as_deref())?);
        if let (Some(physics), Some(earlier)) = (self.runtime.get_mut::<Physics>(), earlier.get_mut()) {
            physics.take_shapes_from(earlier);
        }
        Ok(())
    }

    /// Reports every entity as new to a game's systems, as loading the level would. Ours need only the new epoch.
    pub fn announce_entities(&mut self, scene: &Scene) {
        if self.set_up.is_none() {
            return;
        }
        let creation = |id| match scene.component_types(id).next() {
            Some(_) => Change::CREATED | Change::WORLD | Change::COMPONENTS,
            None => Change::CREATED | Change::WORLD,
        };
        self.runtime.observe(scene, &Changes::from_iter(scene.entities().map(|id| (id.slot(), creation(id)))));
    }

    pub fn animator(&self) -> impl Deref<Target = Animator> {
        self.runtime.get().expect("the animator is added last")
    }

    pub fn animator_mut(&mut self) -> &mut Animator {
        self.runtime.get_mut().expect("the animator is added last")
    }
}

fn build(set_up: Option<&SetUp>) -> Result<Runtime, ScheduleError> {
    let mut systems = Systems::new();
    systems.add(PlayerController::default()).add(Physics::new()).add(SensorSwitches::default());
    if let Some(set_up) = set_up {
        set_up(&mut systems);
    }
    // Previews need it, so a game can't take it away.
    systems.add(Animator::default());
    systems.build()
}

impl EditorSession {
    /// Gives the session a game's own systems, resources and actors, and stops Play. `set_up` is called now and at each
    /// Play and Stop, with the player controller and physics already added.
    pub fn set_systems(&mut self, set_up: impl Fn(&mut Systems) + Send + Sync + 'static) -> Result<(), ScheduleError> {
        let systems = SystemSet::new(Some(Box::new(set_up)))?;
        self.stop();
        self.end_previews();
        self.play.systems = systems;
        self.propagate();
        Ok(())
    }

    /// The systems and resources, to look up by type.
    pub fn runtime(&self) -> &Runtime {
        &self.play.systems.runtime
    }
}
