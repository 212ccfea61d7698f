//! A box for each slot, and a tree over them that finds those along a ray.
//!
//! The boxes lie in Morton order, in which neighbours in the list are mostly neighbours in the world. Each level above
//! has one box round each run of the level below, so the tree needs no links. A box that changes keeps its place and a
//! new one goes at the end, which loosens the tree; so once a good share have changed, all are sorted again.

use glam::Vec3;
use maquette_assets::Aabb;
use maquette_viewport::Ray;
use rayon::prelude::*;

use crate::triangles::entry;

/// How many boxes lie under each box of the level above.
const RUN: usize = 16;
/// Enough that the top level is short for any scene.
const LEVELS: usize = 5;
/// All are sorted again when one in this many has changed.
const SORTED_AT_ONE_IN: usize = 4;
const PADDING_METRES: f32 = 1e-3;
/// Of each axis, in a Morton code.
const BITS: u32 = 10;

#[derive(Default)]
pub(crate) struct BoxTree {
    /// The boxes by place, then one for each run of those, and so on.
    levels: [Vec<Aabb>; LEVELS],
    slots_by_place: Vec<u32>,
    places_by_slot: Vec<u32>,
    /// Whether each slot has changed since the sort. One that is dragged about loosens the tree only once.
    has_strayed: Vec<bool>,
    strays: usize,
}

impl BoxTree {
    /// Gives each of `slots` its box, in a tree of at least `slot_count` slots.
    pub fn update(&mut self, slot_count: u32, slots: &[u32], boxes: &[Aabb]) {
        let known = self.places_by_slot.len() as u32;
        self.slots_by_place.extend(known..slot_count);
        self.places_by_slot.extend(known..slot_count);
        let count = self.places_by_slot.len();
        self.has_strayed.resize(count, false);
        for (level, boxes) in (0..).zip(&mut self.levels) {
            boxes.resize(count.div_ceil(RUN.pow(level)), Aabb::EMPTY);
        }

        let mut changed = Vec::with_capacity(slots.len());
        for (&slot, &bounds) in slots.iter().zip(boxes) {
            let place = self.places_by_slot[slot as usize];
            self.levels[0][place as usize] = bounds;
            changed.push(place);
            let had_strayed = std::mem::replace(&mut self.has_strayed[slot as usize], true);
            self.strays += usize::from(!had_strayed);
        }
        if self.strays * SORTED_AT_ONE_IN > count {
            self.sort();
            changed = (0..count as u32).collect();
        }
        self.refit_above(changed);
    }

    fn sort(&mut self) {
        let boxes = &self.levels[0];
        let centers = Aabb::around(boxes.iter().filter(|bounds| !bounds.is_empty()).map(|bounds| bounds.center()));
        // The code is above the old place, so that the sort moves plain numbers.
        let key = |(place, bounds): (usize, &Aabb)| u64::from(morton_code(*bounds, centers)) << 32 | place as u64;
        let mut keys: Vec<u64> = boxes.par_iter().enumerate().map(key).collect();
        keys.par_sort_unstable();

        let old_places = || keys.par_iter().map(|&key| key as u32 as usize);
        self.levels[0] = old_places().map(|old| boxes[old]).collect();
        self.slots_by_place = old_places().map(|old| self.slots_by_place[old]).collect();
        for (place, &slot) in (0..).zip(&self.slots_by_place) {
            self.places_by_slot[slot as usize] = place;
        }
        self.has_strayed.fill(false);
        self.strays = 0;
    }

    fn refit_above(&mut self, mut changed: Vec<u32>) {
        changed.sort_unstable();
        for level in 1..LEVELS {
            for index in &mut changed {
                *index /= RUN as u32;
            }
            changed.dedup();
            for index in changed.iter().map(|&index| index as usize) {
                let run = self.levels[level - 1][index * RUN..].iter().take(RUN);
                self.levels[level][index] = run.fold(Aabb::EMPTY, |all, &bounds| all.union(bounds));
            }
        }
    }

    /// The slots whose boxes a ray crosses, each with how far along it enters.
    pub fn crossed_by(&self, ray: Ray) -> Vec<(f32, u32)> {
        self.search(ray).0
    }

    /// The slots whose boxes touch another.
    pub fn touching(&self, other: Aabb) -> Vec<u32> {
        let touches = |bounds: Aabb| bounds.min.cmple(other.max).all() && bounds.max.cmpge(other.min).all();
        self.passing(touches).into_iter().map(|(slot, _)| slot).collect()
    }

    /// The slots whose boxes pass a test, with those boxes. A box that holds one that passes must pass too.
    pub fn passing(&self, test: impl Fn(Aabb) -> bool) -> Vec<(u32, Aabb)> {
        let mut passed = Vec::from_iter(0..self.levels[LEVELS - 1].len().div_ceil(RUN) as u32);
        for boxes in self.levels.iter().rev() {
            let members = passed.into_iter().flat_map(|run| (run * RUN as u32..).take(RUN));
            let passes = |&index: &u32| boxes.get(index as usize).is_some_and(|&it| !it.is_empty() && test(it));
            passed = members.filter(passes).collect();
        }
        passed.into_iter().map(|place| (self.slots_by_place[place as usize], self.levels[0][place as usize])).collect()
    }

    /// Also says how many boxes it tried.
    fn search(&self, ray: Ray) -> (Vec<(f32, u32)>, usize) {
        let runs_at_top = self.levels[LEVELS - 1].len().div_ceil(RUN) as u32;
        let mut crossed = Vec::from_iter((0..runs_at_top).map(|run| (0.0, run)));
        let mut tried = 0;
        for boxes in self.levels.iter().rev() {
            tried += crossed.len() * RUN;
            let members = crossed.into_iter().flat_map(|(_, run)| (run * RUN as u32..).take(RUN));
            let entered = |index: u32| Some((entry(ray, boxes.get(index as usize)?, PADDING_METRES)?, index));
            crossed = members.filter_map(entered).collect();
        }
        for (_, index) in &mut crossed {
            *index = self.slots_by_place[*index as usize];
        }
        (crossed, tried)
    }
}

/// Where a box's centre lies along a curve that fills `space`. Empty boxes go last.
fn morton_code(bounds: Aabb, space: Aabb) -> u32 {
    if bounds.is_empty() {
        return u32::MAX;
    }
    // Cells are cubes, or a flat level would be sorted as much by its few metres of height as by its width.
    let side = (space.max - space.min).max_element().max(f32::MIN_POSITIVE);
    let last_cell = ((1 << BITS) - 1) as f32;
    let cell = ((bounds.center() - space.min) / side * last_cell).min(Vec3::splat(last_cell)).as_uvec3();
    let mut code = 0;
    for bit in (0..BITS).rev() {
        let bits = (cell >> bit) & 1;
        code = code << 3 | bits.x << 2 | bits.y << 1 | bits.z;
    }
    code
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ray_tries_few_boxes_although_the_slots_are_scattered_and_again_after_all_have_moved() {
        const COUNT: u32 = 40_000;
        let mut rng = fastrand::Rng::with_seed(3);
        let mut tree = BoxTree::default();
        for _ in 0..2 {
            let mut corners = Vec::from_iter((0..COUNT).map(|at| Vec3::new((at % 200) as f32, 0.0, (at / 200) as f32)));
            rng.shuffle(&mut corners);
            let boxes = Vec::from_iter(corners.iter().map(|&corner| Aabb::around([corner, corner + 0.5])));
            tree.update(COUNT, &Vec::from_iter(0..COUNT), &boxes);
            for slot in (0..COUNT).step_by(997) {
                let ray = Ray { origin: boxes[slot as usize].center().with_y(9.0), direction: Vec3::NEG_Y };
                let (crossed, tried) = tree.search(ray);
                assert_eq!(Vec::from_iter(crossed.into_iter().map(|(_, slot)| slot)), [slot]);
                assert!(tried < 300, "{tried}");
            }
        }
    }
}
