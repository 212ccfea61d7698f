//! What is asked of each character and what came of it. None of this is saved.

use std::collections::BTreeMap;

use glam::Vec3;
use maquette_scene::EntityId;

/// What a character stands on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ground {
    /// Nothing.
    #[default]
    InAir,
    /// A surface that it can walk on and jump from.
    OnGround,
    /// A slope beyond its limit, which it slides down.
    OnSteepGround,
}

impl Ground {
    /// Its lasting name, such as `on_ground`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::InAir => "in_air",
            Self::OnGround => "on_ground",
            Self::OnSteepGround => "on_steep_ground",
        }
    }
}

/// One character's intent, and its state after the last step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct CharacterMotion {
    /// How it should move over the ground, in metres a second, until this is changed.
    pub desired_velocity: Vec3,
    /// It should jump in the next step, if it is on the ground then.
    pub jump_queued: bool,
    /// What it stands on.
    pub ground: Ground,
    /// How it really moved, in metres a second.
    pub velocity: Vec3,
}

/// The resource through which systems steer characters, and a physics system answers.
#[derive(Clone, Debug, Default)]
pub struct Characters(BTreeMap<EntityId, CharacterMotion>);

impl Characters {
    /// A character's motion; at rest and in the air if nothing is known of it.
    pub fn get(&self, id: EntityId) -> CharacterMotion {
        self.0.get(&id).copied().unwrap_or_default()
    }

    /// A character's motion, to change.
    pub fn get_mut(&mut self, id: EntityId) -> &mut CharacterMotion {
        self.0.entry(id).or_default()
    }

    /// Forgets the characters that `keep` rejects.
    pub fn retain(&mut self, mut keep: impl FnMut(EntityId) -> bool) {
        self.0.retain(|&id, _| keep(id));
    }
}
