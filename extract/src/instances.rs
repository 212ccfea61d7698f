//! Binds entities to batches, and writes their instance records.
//!
//! No copy of the records is kept: one word a slot says what it is bound to, and matrices are read from the scene as a
//! snapshot is written. That word also tells, without a look at any component, whether an entity that moved is still
//! bound rightly, which is all that most journal entries need.

use foldhash::HashMap;
use glam::Affine3A;
use maquette_scene::{EntityId, Scene, SceneRead};
use maquette_snapshot::{DrawSlots, Icon, Instance, Pending, Shape, Stamp, Updates};
use rayon::prelude::*;

use crate::PARALLEL_CHUNK;
use crate::batches::Batches;
use crate::look::Wire;
use crate::worlds::Worlds;

/// An instance's binding, with notes of our own in its spare bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Binding(u32);

impl Binding {
    const NONE: Self = Self(Instance::BATCH_MASK);
    const MESH: u32 = 1 << 24;
    const MIRRORED: u32 = 1 << 25;
    const WIRE: u32 = 1 << 26;
    const NOTES: u32 = Self::MESH | Self::MIRRORED | Self::WIRE;

    #[inline]
    fn has(self, bit: u32) -> bool {
        self.0 & bit != 0
    }

    fn batch(self) -> Option<u32> {
        (self != Self::NONE).then_some(self.0 & Instance::BATCH_MASK)
    }
}

/// How a visible entity is to be drawn.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Drawn {
    pub shape: Shape,
    pub wire: Option<Wire>,
    pub mirrored: bool,
    pub locked: bool,
}

#[derive(Debug)]
pub(crate) struct Instances {
    pub batches: Batches,
    /// By the scene's slot.
    bindings: Vec<Binding>,
    wires: HashMap<u32, Wire>,
    grid_marker: Instance,
    pending: Pending,
}

impl Default for Instances {
    fn default() -> Self {
        let mut batches = Batches::default();
        let grid_marker = Instance::new(&Affine3A::IDENTITY, batches.join(Shape::Icon(Icon::GridOrigin), false));
        Self { batches, bindings: Vec::new(), wires: HashMap::default(), grid_marker, pending: Pending::default() }
    }
}

#[inline]
pub(crate) fn is_mirrored(world_from_local: &Affine3A) -> bool {
    world_from_local.matrix3.determinant() < 0.0
}

impl Instances {
    pub fn grow(&mut self, slot_count: u32) {
        self.bindings.resize(slot_count as usize, Binding::NONE);
    }

    /// Whether an entity with unchanged components is still bound as it should be.
    #[inline]
    pub fn is_current(&self, scene: &Scene, id: EntityId, visible: bool, locked: bool) -> bool {
        match self.bindings[id.index()] {
            Binding::NONE => !visible,
            binding => {
                visible
                    && binding.has(Instance::LOCKED) == locked
                    && (!binding.has(Binding::MESH) || binding.has(Binding::MIRRORED) == is_mirrored(&scene.world(id)))
            }
        }
    }

    pub fn bind(&mut self, slot: u32, drawn: Option<Drawn>) {
        let old = self.bindings[slot as usize];
        if old.has(Binding::WIRE) {
            self.wires.remove(&slot);
        }
        let kept =
            old.batch().filter(|&batch| drawn.is_some_and(|new| self.batches.is(batch, new.shape, new.mirrored)));
        if let (Some(batch), None) = (old.batch(), kept) {
            self.batches.leave(batch);
        }
        self.bindings[slot as usize] = drawn.map_or(Binding::NONE, |drawn| {
            self.wires.extend(drawn.wire.map(|wire| (slot, wire)));
            let bit = |set: bool, bit: u32| u32::from(set) * bit;
            Binding(
                kept.unwrap_or_else(|| self.batches.join(drawn.shape, drawn.mirrored))
                    | bit(drawn.locked, Instance::LOCKED)
                    | bit(matches!(drawn.shape, Shape::Mesh { .. }), Binding::MESH)
                    | bit(drawn.mirrored, Binding::MIRRORED)
                    | bit(drawn.wire.is_some(), Binding::WIRE),
            )
        });
        self.moved(slot);
    }

    #[inline]
    pub fn moved(&mut self, slot: u32) {
        self.pending.mark(DrawSlots::of_entity(slot));
    }

    pub fn all_moved(&mut self) {
        self.pending.mark_range(0..self.len());
    }

    /// Makes the next write carry all of them.
    pub fn resend(&mut self) {
        self.pending = Pending::default();
    }

    pub fn place_grid(&mut self, world_from_grid: &Affine3A) {
        let marker = Instance::new(world_from_grid, self.grid_marker.binding);
        if std::mem::replace(&mut self.grid_marker, marker) != marker {
            self.pending.mark(DrawSlots::GRID);
        }
    }

    fn len(&self) -> u32 {
        DrawSlots::of_entity(self.bindings.len() as u32)
    }

    pub fn write(&mut self, scene: &Scene, worlds: &Worlds, stamp: Stamp, updates: &mut Updates<Instance>) {
        let count = self.pending.write_ranges(self.len(), stamp, updates);
        updates.values.resize(count, Instance::NONE);
        let mut rest = updates.values.as_mut_slice();
        let runs = updates.ranges.iter().flat_map(|range| {
            let values = rest.split_off_mut(..range.len()).expect("the ranges hold `count` values");
            range.clone().step_by(PARALLEL_CHUNK).zip(values.chunks_mut(PARALLEL_CHUNK))
        });
        let fill = |(first, values): (u32, &mut [Instance])| {
            (first..).zip(values).for_each(|(draw_slot, value)| *value = self.instance(scene, worlds, draw_slot));
        };
        if count > PARALLEL_CHUNK {
            runs.collect::<Vec<_>>().into_par_iter().for_each(fill);
        } else {
            runs.for_each(fill);
        }
    }

    #[inline]
    fn instance(&self, scene: &Scene, worlds: &Worlds, draw_slot: u32) -> Instance {
        let Some(slot) = DrawSlots::entity_slot(draw_slot) else { return self.grid_marker };
        let binding = self.bindings[slot as usize];
        let Some(id) = scene.entity_at(slot).filter(|_| binding != Binding::NONE) else { return Instance::NONE };
        let mut world = worlds.of(scene, id);
        if binding.has(Binding::WIRE) {
            world = self.wires[&slot].world_from_wire(world);
        }
        Instance::new(&world, binding.0 & !Binding::NOTES)
    }
}
