//! World transforms and inherited flags, worked out level by level below what changed.
//!
//! The first level is the changed entities that have no changed ancestor; each next level is the children of the one
//! before. Entities of a level only read parents from an earlier one, so a large level is split across threads.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU64};

use foldhash::HashMap;
use glam::{Affine3A, Quat};
use rayon::prelude::*;

use super::forest::{Forest, NONE};
use super::put;
use crate::{Flags, Transform};

/// A job of this many entities takes some tens of microseconds, well above what rayon spends on handing it out.
const JOB_SIZE: usize = 2048;

/// What an entity says of itself.
#[derive(Clone, Copy)]
struct Local {
    transform: Transform,
    /// Saves the trigonometry whenever only an ancestor moved. An array, since `Quat` would pad the record.
    quat: [f32; 4],
}

/// A matrix that threads can write side by side. Relaxed atomics compile to plain moves, and need no `unsafe`;
/// rayon's join at the end of a level publishes them to the next.
#[derive(Default)]
struct SharedMatrix([AtomicU64; 6]);

impl SharedMatrix {
    #[inline]
    fn load(&self) -> Affine3A {
        Affine3A::from_cols_array(&bytemuck::cast(self.0.each_ref().map(|word| word.load(Relaxed))))
    }

    #[inline]
    fn store(&self, matrix: Affine3A) {
        let words: [u64; 6] = bytemuck::cast(matrix.to_cols_array());
        self.0.iter().zip(words).for_each(|(cell, word)| cell.store(word, Relaxed));
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Clean,
    Dirty,
    /// Clean, and found during this propagation to have a dirty ancestor.
    BelowDirty,
    /// Clean, and found during this propagation to have none.
    BelowClean,
}

#[derive(Default)]
pub(super) struct Placements {
    locals: Vec<Local>,
    /// Matrices that stand in for a few entities' transforms.
    poses: HashMap<u32, Affine3A>,
    flags: Vec<Flags>,
    worlds: Vec<SharedMatrix>,
    inherited: Vec<AtomicU8>,
    marks: Vec<Mark>,
    dirty: Vec<u32>,
}

impl Placements {
    pub fn reset(&mut self, slot: u32, transform: Transform, flags: Flags) {
        put(&mut self.locals, slot, Local { transform, quat: transform.quat().to_array() });
        self.poses.remove(&slot);
        put(&mut self.flags, slot, flags);
        put(&mut self.worlds, slot, SharedMatrix::default());
        put(&mut self.inherited, slot, AtomicU8::new(pack(flags)));
        if slot as usize == self.marks.len() {
            self.marks.push(Mark::Clean);
        }
        self.invalidate(slot);
    }

    #[inline]
    pub fn transform(&self, slot: u32) -> Transform {
        self.locals[slot as usize].transform
    }

    #[inline]
    pub fn flags(&self, slot: u32) -> Flags {
        self.flags[slot as usize]
    }

    #[inline]
    pub fn world(&self, slot: u32) -> Affine3A {
        self.worlds[slot as usize].load()
    }

    #[inline]
    pub fn inherited_flags(&self, slot: u32) -> Flags {
        unpack(self.inherited[slot as usize].load(Relaxed))
    }

    pub fn set_transform(&mut self, slot: u32, transform: Transform) {
        self.locals[slot as usize] = Local { transform, quat: transform.quat().to_array() };
        self.invalidate(slot);
    }

    pub fn set_pose(&mut self, slot: u32, pose: Option<Affine3A>) {
        let previous = match pose {
            Some(pose) => self.poses.insert(slot, pose),
            None => self.poses.remove(&slot),
        };
        if previous != pose {
            self.invalidate(slot);
        }
    }

    pub fn set_flags(&mut self, slot: u32, flags: Flags) {
        self.flags[slot as usize] = flags;
        self.invalidate(slot);
    }

    pub fn invalidate(&mut self, slot: u32) {
        if std::mem::replace(&mut self.marks[slot as usize], Mark::Dirty) != Mark::Dirty {
            self.dirty.push(slot);
        }
    }

    /// Brings every derived value up to date, handing `updated` the slots as they are done.
    pub fn propagate(&mut self, forest: &Forest, is_alive: impl Fn(u32) -> bool, mut updated: impl FnMut(&[u32])) {
        let mut level = vec![self.take_topmost_dirty(forest, is_alive)];
        let update = |job: &[u32]| self.update(forest, job);
        while !level.is_empty() {
            level.iter().for_each(|slots| updated(slots));
            level = if level.iter().map(Vec::len).sum::<usize>() > JOB_SIZE {
                level.par_iter().flat_map(|slots| slots.par_chunks(JOB_SIZE).map(update)).collect()
            } else {
                level.iter().map(|slots| update(slots)).collect()
            };
            level.retain(|slots| !slots.is_empty());
        }
    }

    /// Updates `slots` from their parents, and returns their children.
    fn update(&self, forest: &Forest, slots: &[u32]) -> Vec<u32> {
        let mut children = Vec::new();
        let (mut parent, mut world_from_parent, mut parent_flags) = (NONE, Affine3A::IDENTITY, Flags::DEFAULT);
        for &slot in slots {
            let links = forest.links(slot);
            // Siblings come in runs.
            if links.parent != parent {
                parent = links.parent;
                (world_from_parent, parent_flags) = match parent {
                    NONE => (Affine3A::IDENTITY, Flags::DEFAULT),
                    _ => (self.world(parent), self.inherited_flags(parent)),
                };
            }
            let parent_from_local = self.poses.get(&slot).copied().unwrap_or_else(|| {
                let Local { transform, quat } = self.locals[slot as usize];
                Affine3A::from_scale_rotation_translation(transform.scale, Quat::from_array(quat), transform.position)
            });
            self.worlds[slot as usize].store(world_from_parent * parent_from_local);
            self.inherited[slot as usize].store(pack(self.flags(slot).under(parent_flags)), Relaxed);

            let mut child = links.first_child;
            while child != NONE {
                children.push(child);
                child = forest.links(child).next;
            }
        }
        children
    }

    /// Clears the dirty list, keeping the living entities that have no dirty ancestor. Each climb leaves its answer
    /// along its path, so no ancestor is visited twice.
    fn take_topmost_dirty(&mut self, forest: &Forest, is_alive: impl Fn(u32) -> bool) -> Vec<u32> {
        let Self { marks, dirty, .. } = self;
        let (mut topmost, mut climbed) = (Vec::new(), Vec::new());
        for &slot in dirty.iter().filter(|&&slot| is_alive(slot)) {
            let start = climbed.len();
            // A lone dirty entity has no ancestor to look for, however deep it lies.
            let mut above = if dirty.len() == 1 { NONE } else { forest.links(slot).parent };
            while above != NONE && marks[above as usize] == Mark::Clean {
                climbed.push(above);
                above = forest.links(above).parent;
            }
            let is_topmost = above == NONE || marks[above as usize] == Mark::BelowClean;
            for &ancestor in &climbed[start..] {
                marks[ancestor as usize] = if is_topmost { Mark::BelowClean } else { Mark::BelowDirty };
            }
            if is_topmost {
                topmost.push(slot);
            }
        }
        dirty.drain(..).chain(climbed).for_each(|slot| marks[slot as usize] = Mark::Clean);
        topmost
    }
}

#[inline]
fn pack(flags: Flags) -> u8 {
    u8::from(flags.active) | u8::from(flags.locked) << 1 | u8::from(flags.group) << 2
}

#[inline]
fn unpack(bits: u8) -> Flags {
    Flags { active: bits & 1 != 0, locked: bits & 2 != 0, group: bits & 4 != 0 }
}
