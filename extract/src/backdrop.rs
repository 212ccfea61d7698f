//! Adds a second scene to a snapshot, to be seen behind the first.
//!
//! Each of its tables goes after what the snapshot has already, so the first scene keeps the draw slots that picks and
//! highlights count on. Instances and batches start after a gap for the first scene to grow into, since moving them means
//! sending them all again. Lights and poses can have no gaps, and are few.

use std::ops::Range;

use maquette_snapshot::{Batch, Instance, Shape, Snapshot, Stamp, Updates};

/// The least gaps. An eighth of what comes before is added, so that the moves thin out as that grows.
const SPARE_SLOTS: u32 = 4096;
const SPARE_BATCHES: u32 = 256;

/// Where one table starts in the snapshot's.
#[derive(Debug, Default)]
struct Offset {
    start: Option<u32>,
    /// The length of what came before it in the last snapshot.
    front_len: u32,
    /// The snapshot from which the gap has had to be emptied.
    emptied_at: u64,
}

impl Offset {
    /// Finds room after `front_len` entries, and says whether the table has moved.
    fn place(&mut self, front_len: u32, spare: u32, stamp: Stamp) -> bool {
        let fits = |start| if spare == 0 { start == front_len } else { start >= front_len };
        let has_moved = !self.start.is_some_and(fits);
        if has_moved {
            let gap = if spare == 0 { 0 } else { spare + front_len / 8 };
            self.start = Some(front_len + gap);
        }
        if has_moved || front_len < self.front_len {
            self.emptied_at = stamp.sequence;
        }
        self.front_len = front_len;
        has_moved
    }

    fn start(&self) -> u32 {
        self.start.expect("it is placed before it is written")
    }

    fn append<T: Clone + Default>(&self, front: &mut Updates<T>, mut back: Updates<T>, stamp: Stamp) {
        let start = self.start();
        if stamp.acknowledged < self.emptied_at {
            let gap = front.len..start;
            front.values.resize(front.values.len() + gap.len(), T::default());
            push_range(&mut front.ranges, gap);
        }
        for range in back.ranges {
            push_range(&mut front.ranges, start + range.start..start + range.end);
        }
        front.values.append(&mut back.values);
        front.len = start + back.len;
    }
}

fn push_range(ranges: &mut Vec<Range<u32>>, range: Range<u32>) {
    match ranges.last_mut() {
        _ if range.is_empty() => {}
        Some(last) if last.end == range.start => last.end = range.end,
        _ => ranges.push(range),
    }
}

/// Where all the tables of a scene start.
#[derive(Debug, Default)]
pub(crate) struct Backdrop {
    instances: Offset,
    batches: Offset,
    lights: Offset,
    poses: Offset,
}

/// The tables that have to be sent whole.
pub(crate) struct MovedTables {
    pub instances: bool,
    pub batches: bool,
    pub lights: bool,
    pub poses: bool,
}

impl Backdrop {
    /// Finds room after what `front` holds.
    pub fn place(&mut self, front: &Snapshot) -> MovedTables {
        let slots = self.instances.place(front.instances.len, SPARE_SLOTS, front.stamp);
        let batches = self.batches.place(front.batches.len, SPARE_BATCHES, front.stamp);
        let lights = self.lights.place(front.lights.len, 0, front.stamp);
        let poses = self.poses.place(front.poses.len, 0, front.stamp);
        // An instance names its batch, and a light or a pose its slot.
        MovedTables { instances: slots || batches, batches, lights: lights || slots, poses: poses || slots }
    }

    /// Adds the meshes and lights of `back` to `front`. Icons are left out, as they are only there to be clicked.
    pub fn append(&self, front: &mut Snapshot, mut back: Snapshot, is_mesh: impl Fn(u32) -> bool) {
        for instance in &mut back.instances.values {
            match instance.batch().filter(|&batch| is_mesh(batch)) {
                Some(batch) => instance.binding = (self.batches.start() + batch) | Instance::LOCKED,
                None => *instance = Instance::NONE,
            }
        }
        for batch in &mut back.batches.values {
            if !matches!(batch.shape, Shape::Mesh { .. }) {
                *batch = Batch::default();
            }
        }
        for posed in &mut back.poses.values {
            posed.slot += self.instances.start();
        }
        for slot in back.lights.values.iter_mut().filter_map(|light| light.own_slot.as_mut()) {
            *slot += self.instances.start();
        }
        front.first_dimmed_slot.get_or_insert(self.instances.start());
        self.instances.append(&mut front.instances, back.instances, front.stamp);
        self.batches.append(&mut front.batches, back.batches, front.stamp);
        self.lights.append(&mut front.lights, back.lights, front.stamp);
        self.poses.append(&mut front.poses, back.poses, front.stamp);
    }
}
