//! Keeps the scene's active lights in a table without gaps.
//!
//! Like an instance's matrix, a light's position and direction are read from the scene as a snapshot is written.

use foldhash::HashMap;
use glam::Vec3;
use maquette_scene::components::{DirectionalLight, PointLight, SpotLight};
use maquette_scene::{EntityId, Scene, SceneRead};
use maquette_snapshot::{DrawSlots, Light, LightKind, Pending, Stamp, Updates};

use crate::look::forward;
use crate::worlds::Worlds;

/// An entity may have one light of each kind.
const KINDS: usize = 3;
pub(crate) type EntityLights = [Option<Light>; KINDS];

#[derive(Debug, Default)]
pub(crate) struct Lights {
    table: Vec<Light>,
    /// For each of them, its entity's slot and its place in the [`EntityLights`].
    owners: Vec<(u32, usize)>,
    /// For each slot that has lights, their indices.
    by_slot: HashMap<u32, [Option<u32>; KINDS]>,
    /// By slot: whether it has any, which spares most slots the lookup.
    is_lit: Vec<bool>,
    pending: Pending,
}

impl Lights {
    pub fn is_empty(&self) -> bool {
        self.table.is_empty()
    }

    pub fn grow(&mut self, slot_count: u32) {
        self.is_lit.resize(slot_count as usize, false);
    }

    #[inline]
    pub fn set(&mut self, slot: u32, lights: Option<&EntityLights>) {
        if std::mem::replace(&mut self.is_lit[slot as usize], lights.is_some()) || lights.is_some() {
            (0..KINDS).for_each(|kind| self.put(slot, kind, lights.and_then(|lights| lights[kind])));
            if lights.is_none() {
                self.by_slot.remove(&slot);
            }
        }
    }

    fn put(&mut self, slot: u32, kind: usize, light: Option<Light>) {
        let entry = &mut self.by_slot.entry(slot).or_default()[kind];
        match (*entry, light) {
            (Some(index), Some(light)) => {
                self.table[index as usize] = light;
                self.pending.mark(index);
            }
            (None, Some(light)) => {
                self.pending.mark(*entry.insert(self.table.len() as u32));
                self.table.push(light);
                self.owners.push((slot, kind));
            }
            (Some(index), None) => {
                *entry = None;
                self.table.swap_remove(index as usize);
                self.owners.swap_remove(index as usize);
                if let Some(&(slot, kind)) = self.owners.get(index as usize) {
                    self.by_slot.entry(slot).or_default()[kind] = Some(index);
                    self.pending.mark(index);
                }
            }
            (None, None) => {}
        }
    }

    #[inline]
    pub fn moved(&mut self, slot: u32) {
        if self.is_lit[slot as usize] {
            self.by_slot[&slot].into_iter().flatten().for_each(|index| self.pending.mark(index));
        }
    }

    pub fn all_moved(&mut self) {
        self.pending.mark_range(0..self.table.len() as u32);
    }

    /// Makes the next write carry all of them.
    pub fn resend(&mut self) {
        self.pending = Pending::default();
    }

    pub fn write(&mut self, scene: &Scene, worlds: &Worlds, stamp: Stamp, updates: &mut Updates<Light>) {
        self.pending.write(&self.table, stamp, updates);
        for (index, light) in updates.ranges.iter().cloned().flatten().zip(&mut updates.values) {
            let owner = scene.entity_at(self.owners[index as usize].0).expect("a light dies with its owner");
            let world = worlds.of(scene, owner);
            (light.position, light.direction) = (world.translation.into(), forward(&world));
            light.own_slot = Some(DrawSlots::of_entity(owner.slot()));
        }
    }
}

/// An entity's lights, not yet placed.
pub(crate) fn gather(scene: &Scene, id: EntityId) -> EntityLights {
    let unplaced = |kind, color, intensity| Light::new(kind, Vec3::ZERO, Vec3::ZERO, color, intensity);
    [
        scene.get::<DirectionalLight>(id).map(|light| {
            let &DirectionalLight { cast_shadows, shadow_bias, shadow_distance, split_lambda, .. } = light;
            let kind = LightKind::Directional { cast_shadows, shadow_bias, shadow_distance, split_lambda };
            unplaced(kind, light.color, light.intensity)
        }),
        scene.get::<PointLight>(id).map(|light| {
            unplaced(LightKind::Point { range: light.range }, light.color, light.intensity)
                .with_shadows(light.cast_shadows)
        }),
        scene.get::<SpotLight>(id).map(|light| {
            let outer_angle = light.outer_angle.to_radians();
            let inner_angle = light.inner_angle.to_radians().min(outer_angle);
            unplaced(LightKind::Spot { range: light.range, inner_angle, outer_angle }, light.color, light.intensity)
                .with_shadows(light.cast_shadows)
        }),
    ]
}
