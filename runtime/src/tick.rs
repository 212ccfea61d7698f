//! A system's view of one step.

use std::any::Any;
use std::ops::{Deref, DerefMut};

use glam::Affine3A;
use maquette_scene::{Component, EntityId, Scene, SceneError, Transform, Warning, WarningKind};
use parking_lot::{RwLockReadGuard, RwLockWriteGuard};

use crate::access::{Access, AccessKey};
use crate::runtime::Cells;
use crate::{Mode, STEP, WorldCommands, WorldPose, pose};

/// What one system has written and not yet merged.
#[derive(Default)]
pub(crate) struct Writes {
    transforms: Vec<(EntityId, Transform)>,
    poses: Vec<(EntityId, WorldPose)>,
    shown_at: Vec<(EntityId, Option<Affine3A>)>,
    components: WorldCommands,
    pub commands: WorldCommands,
    pub warnings: Vec<Warning>,
    pub is_pending: bool,
}

impl Writes {
    pub fn merge(&mut self, scene: &mut Scene, system: AccessKey) {
        let mut refused = refusals(&mut self.warnings, system);
        for (id, transform) in self.transforms.drain(..) {
            scene.set_transform(id, transform).unwrap_or_else(&mut refused);
        }
        for (id, parent_from_local) in self.shown_at.drain(..) {
            scene.set_pose(id, parent_from_local).unwrap_or_else(&mut refused);
        }
        pose::write_all(scene, &self.poses, &mut refused);
        self.components.flush(scene, refused);
        self.poses.clear();
        self.is_pending = false;
    }
}

/// Turns what the scene refuses of a system into warnings.
pub(crate) fn refusals(warnings: &mut Vec<Warning>, system: AccessKey) -> impl FnMut(SceneError) {
    move |error| {
        if error != SceneError::Dead {
            let text = format!("a change by the system {} was refused: {error}", system.name);
            warnings.push(Warning::new(WarningKind::BadValue, text));
        }
    }
}

/// What a system can do during its tick. A write that its [`Access`] does not declare is dropped with a warning.
pub struct WorldTick<'a> {
    pub(crate) scene: &'a Scene,
    pub(crate) cells: &'a Cells,
    pub(crate) mode: Mode,
    pub(crate) system: AccessKey,
    pub(crate) access: &'a Access,
    pub(crate) writes: &'a mut Writes,
}

impl<'a> WorldTick<'a> {
    /// The scene as it was when this wave began.
    pub fn scene(&self) -> &'a Scene {
        self.scene
    }

    /// Whether the level is being played or edited.
    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// How much time passes: [`STEP`] in Play, and none while editing.
    pub fn seconds(&self) -> f32 {
        if self.mode == Mode::Play { STEP } else { 0.0 }
    }

    /// A resource or another system, if it exists and this one declares that it reads it.
    pub fn read<T: Any>(&self) -> Option<impl Deref<Target = T> + use<'a, T>> {
        let cell = self.cells.get(AccessKey::of::<T>()).filter(|_| self.access.touches(AccessKey::of::<T>()))?;
        RwLockReadGuard::try_map(cell.try_read()?, |value| value.downcast_ref()).ok()
    }

    /// A resource or another system, if it exists and this one declares that it writes it.
    pub fn write<T: Any>(&self) -> Option<impl DerefMut<Target = T> + use<'a, T>> {
        let cell =
            self.cells.get(AccessKey::of::<T>()).filter(|_| self.access.writes.contains(&AccessKey::of::<T>()))?;
        RwLockWriteGuard::try_map(cell.try_write()?, |value| value.downcast_mut()).ok()
    }

    /// Sets an entity's local transform after this wave.
    pub fn set_transform(&mut self, id: EntityId, transform: Transform) {
        if self.may_write::<Transform>() {
            self.writes.transforms.push((id, transform));
        }
    }

    /// Puts an entity at a pose in the world after this wave, whatever its parent is and does. It keeps its scale.
    pub fn set_world_pose(&mut self, id: EntityId, pose: WorldPose) {
        if self.may_write::<Transform>() {
            self.writes.poses.push((id, pose));
        }
    }

    /// Shows an entity [in place of its transform](Scene::set_pose) after this wave, as a clip does.
    pub fn set_pose(&mut self, id: EntityId, parent_from_local: Option<Affine3A>) {
        if self.may_write::<Transform>() {
            self.writes.shown_at.push((id, parent_from_local));
        }
    }

    /// Replaces a component that the entity has, after this wave. Adding one is a [command](Self::commands).
    pub fn set<T: Component>(&mut self, id: EntityId, component: T) {
        if self.may_write::<T>() {
            self.writes.components.push(move |scene| scene.update(id, |present| *present = component));
        }
    }

    /// Structural changes, which wait for the end of the step.
    pub fn commands(&mut self) -> &mut WorldCommands {
        &mut self.writes.commands
    }

    /// Tells the user of something wrong.
    pub fn warn(&mut self, warning: impl Into<String>) {
        self.warn_typed(Warning::new(WarningKind::Other, warning));
    }

    /// Like [`warn`](Self::warn), with a warning that can name its entity, so that the user can go there.
    pub fn warn_typed(&mut self, warning: Warning) {
        self.writes.warnings.push(warning);
    }

    fn may_write<T: 'static>(&mut self) -> bool {
        let key = AccessKey::of::<T>();
        let allowed = self.mode == Mode::Play && self.access.writes.contains(&key);
        if !allowed {
            let fault = if self.mode == Mode::Play { "without declaring it" } else { "while editing" };
            self.warn(format!("the system {} writes {} {fault}", self.system.name, key.name));
        }
        self.writes.is_pending |= allowed;
        allowed
    }
}
