//! World transforms and inherited flags, worked out from parent to child below what changed.
//!
//! Work starts at the changed entities that have no changed ancestor. A thread goes depth first, which is the order in
//! which loading lays slots out, so it streams through memory. After each stint it hands part of what it has left to
//! the others. What is left is always a set of separate subtrees, so no two threads meet.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU64};
use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;
use glam::{Affine3A, Quat, Vec3};

use super::forest::{Forest, NONE};
use super::journal::Journal;
use super::{make_room, put};
use crate::{Change, Flags, Transform};

/// This many entities take some tens of microseconds, well above what rayon spends on handing out a job.
const STINT: usize = 4096;

/// What propagation needs of a transform. The quaternion saves the trigonometry whenever only an ancestor moved.
#[derive(Clone, Copy)]
struct Local {
    position: Vec3,
    /// An array, since `Quat` would pad the record.
    quat: [f32; 4],
    scale: Vec3,
}

impl Local {
    #[inline]
    fn of(transform: &Transform) -> Self {
        Self { position: transform.position, quat: transform.quat().to_array(), scale: transform.scale }
    }
}

/// A matrix that threads can write side by side. Relaxed atomics compile to plain moves, and need no `unsafe`;
/// handing a job to rayon publishes them to the thread that takes it.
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
    /// What the roots hang from.
    pub world_from_scene: Affine3A,
    locals: Vec<Local>,
    /// The angles as they were typed.
    rotations: Vec<Vec3>,
    /// Matrices that stand in for a few entities' transforms.
    poses: HashMap<u32, Affine3A>,
    flags: Vec<Flags>,
    worlds: Vec<SharedMatrix>,
    inherited: Vec<AtomicU8>,
    marks: Vec<Mark>,
    dirty: Vec<u32>,
}

impl Clone for Placements {
    fn clone(&self) -> Self {
        let copy_matrix =
            |matrix: &SharedMatrix| SharedMatrix(matrix.0.each_ref().map(|word| word.load(Relaxed).into()));
        Self {
            world_from_scene: self.world_from_scene,
            locals: self.locals.clone(),
            rotations: self.rotations.clone(),
            poses: self.poses.clone(),
            flags: self.flags.clone(),
            worlds: self.worlds.iter().map(copy_matrix).collect(),
            inherited: self.inherited.iter().map(|flags| flags.load(Relaxed).into()).collect(),
            marks: self.marks.clone(),
            dirty: self.dirty.clone(),
        }
    }
}

impl Placements {
    #[inline]
    pub fn is_propagated(&self) -> bool {
        self.dirty.is_empty()
    }

    pub fn make_room(&mut self, slots: u32) {
        make_room(&mut self.locals, slots);
        make_room(&mut self.rotations, slots);
        make_room(&mut self.worlds, slots);
    }

    #[inline]
    pub fn reset(&mut self, slot: u32, transform: Transform, flags: Flags) {
        put(&mut self.locals, slot, Local::of(&transform));
        put(&mut self.rotations, slot, transform.rotation);
        if !self.poses.is_empty() {
            self.poses.remove(&slot);
        }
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
        let Local { position, scale, .. } = self.locals[slot as usize];
        Transform { position, rotation: self.rotations[slot as usize], scale }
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

    #[inline]
    pub fn set_transform(&mut self, slot: u32, transform: Transform) {
        let local = &mut self.locals[slot as usize];
        if std::mem::replace(&mut self.rotations[slot as usize], transform.rotation) == transform.rotation {
            (local.position, local.scale) = (transform.position, transform.scale);
        } else {
            *local = Local::of(&transform);
        }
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

    #[inline]
    pub fn invalidate(&mut self, slot: u32) {
        if std::mem::replace(&mut self.marks[slot as usize], Mark::Dirty) != Mark::Dirty {
            self.dirty.push(slot);
        }
    }

    /// Brings every derived value in the `pending` subtrees up to date, journals the entities that it visits, and
    /// returns how many they are.
    pub fn propagate(&mut self, mut pending: Vec<u32>, forest: &Forest, journal: &mut Journal) -> usize {
        pending.reverse();
        let descent = Descent { placements: self, forest, journal, stints: Mutex::default() };
        // Most edits end here, and wake no thread.
        descent.stint(&mut pending);
        if !pending.is_empty() {
            rayon::in_place_scope(|scope| descent.share(scope, pending));
        }
        let stints = descent.stints.into_inner().unwrap_or_else(PoisonError::into_inner);
        for stint in stints.iter().filter(|stint| stint.visited > 0) {
            journal.list(&stint.unlisted, Change::WORLD);
        }
        stints.iter().map(|stint| stint.visited).sum()
    }

    #[inline]
    fn parent_from_local(&self, slot: u32) -> Affine3A {
        self.poses.get(&slot).copied().unwrap_or_else(|| {
            let Local { position, quat, scale } = self.locals[slot as usize];
            Affine3A::from_scale_rotation_translation(scale, Quat::from_array(quat), position)
        })
    }

    /// Clears the dirty list, keeping the living entities that have no dirty ancestor. Each climb leaves its answer
    /// along its path, so no ancestor is visited twice.
    pub fn take_topmost_dirty(&mut self, forest: &Forest, is_alive: impl Fn(u32) -> bool) -> Vec<u32> {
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

/// One propagation, as its threads share it.
struct Descent<'a> {
    placements: &'a Placements,
    forest: &'a Forest,
    journal: &'a Journal,
    stints: Mutex<Vec<Stint>>,
}

struct Stint {
    visited: usize,
    /// Those of them that are new to the journal.
    unlisted: Vec<u32>,
}

impl Descent<'_> {
    /// Updates the subtrees in `pending`, with the help of any idle thread.
    fn share<'scope>(&'scope self, scope: &rayon::Scope<'scope>, mut pending: Vec<u32>) {
        while !pending.is_empty() {
            let kept = pending.len().div_ceil(2).min(STINT / 2);
            let spare = pending.len() - kept;
            for part in pending[..spare].chunks(kept).map(<[u32]>::to_vec) {
                scope.spawn(move |scope| self.share(scope, part));
            }
            pending.drain(..spare);
            self.stint(&mut pending);
        }
    }

    /// Updates up to [`STINT`] entities from the end of `pending`, leaving in it the subtrees that are still to do.
    fn stint(&self, pending: &mut Vec<u32>) {
        let Self { placements, forest, journal, .. } = self;
        let mut stint = Stint { visited: 0, unlisted: Vec::with_capacity(STINT) };
        let mut parent = NONE;
        let mut world_from_parent = placements.world_from_scene;
        let mut parent_flags = Flags::DEFAULT;
        while stint.visited < STINT
            && let Some(slot) = pending.pop()
        {
            let links = forest.links(slot);
            // Siblings come in runs.
            if links.parent != parent {
                parent = links.parent;
                (world_from_parent, parent_flags) = match parent {
                    NONE => (placements.world_from_scene, Flags::DEFAULT),
                    _ => (placements.world(parent), placements.inherited_flags(parent)),
                };
            }
            let world_from_local = world_from_parent * placements.parent_from_local(slot);
            let flags = placements.flags(slot).under(parent_flags);
            placements.worlds[slot as usize].store(world_from_local);
            placements.inherited[slot as usize].store(pack(flags), Relaxed);
            stint.visited += 1;
            if journal.mark(slot, Change::WORLD) {
                stint.unlisted.push(slot);
            }

            let mut child = links.last_child;
            if child != NONE {
                // Its first child is next, and reading back what was only just stored would stall.
                (parent, world_from_parent, parent_flags) = (slot, world_from_local, flags);
            }
            while child != NONE {
                pending.push(child);
                child = forest.links(child).previous;
            }
        }
        stint.unlisted.shrink_to_fit();
        self.stints.lock().unwrap_or_else(PoisonError::into_inner).push(stint);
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
