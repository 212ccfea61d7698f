//! The CPU's copy of all that can cast a shadow, which exists only while some lamp has shadows.
//!
//! It turns each snapshot's updates into the boxes within which something has changed, and finds the instances that a
//! lamp reaches. Both cost what they find, and not what the level holds.

use std::rc::Weak;

use foldhash::HashMap;
use glam::Vec3;
use maquette_assets::Aabb;
use maquette_snapshot::{Instance, Posed, Updates};

use super::neighbors::{LooseGrid, SlotGroups};
use crate::resident::GpuMesh;
use crate::scene::Draws;
use crate::scene::buckets::BucketKey;

/// All of a batch that decides its shadows. Editing an opaque material leaves it as it was.
#[derive(Default)]
struct BatchShape {
    mesh: Weak<GpuMesh>,
    parts: Vec<BucketKey>,
    /// In the mesh's own space. None if it casts nothing.
    bounds: Option<Aabb>,
    is_deformed: bool,
}

impl BatchShape {
    fn of(draws: &Draws, batch: u32) -> Self {
        let parts = Vec::from_iter(draws.part_keys(batch).map(BucketKey::for_shadow));
        let Some(mesh) = draws.mesh(batch).filter(|_| parts.iter().any(|key| key.look.casts_shadow())) else {
            return Self::default();
        };
        let record = draws.batches.values()[batch as usize];
        let (center, half_size) = (Vec3::from(record.center), Vec3::from(record.half_size));
        let bounds = Some(Aabb { min: center - half_size, max: center + half_size });
        Self { mesh: mesh.clone(), is_deformed: parts[0].look.is_deformed, parts, bounds }
    }
}

#[derive(Default)]
pub(super) struct Casters {
    /// By draw slot.
    pub instances: Vec<Instance>,
    /// In the world, by draw slot. It is empty for what casts nothing.
    pub bounds: Vec<Aabb>,
    pub grid: LooseGrid,
    /// Where something has come, gone or changed since this was last emptied.
    pub changed: Vec<Aabb>,
    by_batch: SlotGroups<u32>,
    shapes: Vec<BatchShape>,
    posed: Vec<Posed>,
    /// By draw slot.
    posed_bounds: HashMap<u32, Aabb>,
}

impl Casters {
    pub fn new(instances: Vec<Instance>, posed: &[Posed], draws: &Draws) -> Self {
        let mut casters = Self {
            bounds: vec![Aabb::EMPTY; instances.len()],
            shapes: Vec::from_iter((0..draws.batches.len() as u32).map(|batch| BatchShape::of(draws, batch))),
            posed: posed.to_vec(),
            posed_bounds: HashMap::from_iter(posed.iter().map(|posed| (posed.slot, bounds_of(posed)))),
            instances,
            ..Self::default()
        };
        for slot in 0..casters.instances.len() as u32 {
            casters.refresh(slot);
        }
        casters.changed = Vec::new();
        casters
    }

    /// Takes in the batches that have been joined again, with another mesh or other materials.
    pub fn follow_batches(&mut self, rejoined: &[u32], draws: &Draws) {
        for &batch in rejoined {
            self.shapes.resize_with(self.shapes.len().max(batch as usize + 1), BatchShape::default);
            let (old, new) = (&mut self.shapes[batch as usize], BatchShape::of(draws, batch));
            if !old.mesh.ptr_eq(&new.mesh) || old.parts != new.parts {
                *old = new;
                for slot in self.by_batch.members(batch).to_vec() {
                    self.refresh(slot);
                }
            }
        }
    }

    /// An update that only repeats the last, or locks an instance, changes nothing.
    pub fn follow_instances(&mut self, updates: &Updates<Instance>) {
        for slot in updates.len..self.instances.len() as u32 {
            self.instances[slot as usize] = Instance::NONE;
            self.refresh(slot);
        }
        self.instances.resize(updates.len as usize, Instance::NONE);
        self.bounds.resize(updates.len as usize, Aabb::EMPTY);
        for (slot, &new) in updates.indices().zip(&updates.values) {
            let old = std::mem::replace(&mut self.instances[slot as usize], new);
            if old.world_from_local != new.world_from_local || old.batch() != new.batch() {
                self.refresh(slot);
            }
        }
    }

    pub fn follow_poses(&mut self, updates: &Updates<Posed>) {
        let mut left = self.posed.split_off(self.posed.len().min(updates.len as usize));
        let mut arrived = Vec::new();
        for (index, new) in updates.indices().zip(&updates.values) {
            let old = self.posed.get(index as usize);
            if old != Some(new) {
                left.extend(old.cloned());
                arrived.push(new);
            }
        }
        updates.apply(&mut self.posed);
        // All leave before any arrives, since a slot's pose may only have moved within the table.
        for posed in &left {
            self.posed_bounds.remove(&posed.slot);
        }
        self.posed_bounds.extend(arrived.iter().map(|posed| (posed.slot, bounds_of(posed))));
        for posed in left.iter().chain(arrived) {
            if (posed.slot as usize) < self.instances.len() {
                self.refresh(posed.slot);
            }
        }
    }

    /// Notes that a slot has changed, both where it was and where it is.
    fn refresh(&mut self, slot: u32) {
        let instance = &self.instances[slot as usize];
        let shape = instance.batch().and_then(|batch| self.shapes.get(batch as usize));
        let mut local = shape.and_then(|shape| shape.bounds);
        if local.is_some() && shape.is_some_and(|shape| shape.is_deformed) {
            local = self.posed_bounds.get(&slot).copied().or(local);
        }
        let new = local.map(|local| local.transformed(&instance.matrix()));
        let new = new.filter(|new| new.min.is_finite() && new.max.is_finite()).unwrap_or(Aabb::EMPTY);
        let old = std::mem::replace(&mut self.bounds[slot as usize], new);
        self.changed.extend([old, new].into_iter().filter(|bounds| !bounds.is_empty()));
        self.by_batch.set(slot, instance.batch());
        self.grid.set(slot, new);
    }
}

fn bounds_of(posed: &Posed) -> Aabb {
    Aabb::around(posed.pose.bounds)
}
