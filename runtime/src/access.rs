//! What a system says about itself, from which the order and the waves follow.

use std::any::{TypeId, type_name};

/// The parts of a step, in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Stage {
    /// Turns the player's input into intent.
    Input,
    /// A game's own rules.
    Gameplay,
    /// Moves bodies and characters.
    Physics,
    /// Plays clips.
    Animation,
    /// Whatever follows from the step's movement, such as reacting to contacts or trailing a camera.
    Late,
}

/// A component, resource or system, by its type.
#[derive(Clone, Copy, Debug)]
pub(crate) struct AccessKey {
    pub id: TypeId,
    pub name: &'static str,
}

impl AccessKey {
    pub fn of<T: 'static>() -> Self {
        Self { id: TypeId::of::<T>(), name: type_name::<T>() }
    }
}

impl PartialEq for AccessKey {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

/// When a system runs and what it touches: components, [`Transform`](maquette_scene::Transform), resources and other
/// systems. Two systems of one stage where one writes what the other touches must state their order.
#[derive(Clone, Debug)]
pub struct Access {
    pub(crate) stage: Stage,
    pub(crate) reads: Vec<AccessKey>,
    pub(crate) writes: Vec<AccessKey>,
    pub(crate) after: Vec<AccessKey>,
    pub(crate) before: Vec<AccessKey>,
    pub(crate) runs_while_editing: bool,
}

impl Access {
    /// Runs in `stage`, only in Play, and touches nothing.
    pub fn new(stage: Stage) -> Self {
        let none = Vec::new;
        Self { stage, reads: none(), writes: none(), after: none(), before: none(), runs_while_editing: false }
    }

    /// Also reads `T`.
    pub fn reads<T: 'static>(mut self) -> Self {
        self.reads.push(AccessKey::of::<T>());
        self
    }

    /// Also reads and writes `T`.
    pub fn writes<T: 'static>(mut self) -> Self {
        self.writes.push(AccessKey::of::<T>());
        self
    }

    /// Runs in a later wave than the system `S`, if there is one.
    pub fn after<S: 'static>(mut self) -> Self {
        self.after.push(AccessKey::of::<S>());
        self
    }

    /// Runs in an earlier wave than the system `S`, if there is one.
    pub fn before<S: 'static>(mut self) -> Self {
        self.before.push(AccessKey::of::<S>());
        self
    }

    /// Is ticked in [`Mode::Edit`](crate::Mode::Edit) too, when it can't change the scene.
    pub fn while_editing(self) -> Self {
        Self { runs_while_editing: true, ..self }
    }

    pub(crate) fn touches(&self, key: AccessKey) -> bool {
        self.reads.contains(&key) || self.writes.contains(&key)
    }

    /// Something that one of the two writes and the other touches.
    pub(crate) fn conflict(&self, other: &Self) -> Option<AccessKey> {
        let contested = |writer: &Self, other: &Self| writer.writes.iter().copied().find(|&key| other.touches(key));
        contested(self, other).or_else(|| contested(other, self))
    }
}
