//! Finds the draw slots near a box without visiting the others: a loose grid, with a level for each size of thing.

use std::hash::Hash;

use foldhash::HashMap;
use glam::{IVec3, Vec3};
use maquette_assets::Aabb;

/// The side of the smallest cells, in metres. Each level's are four times the last's.
const FINEST_CELL: f32 = 16.0;
/// Its cells are larger than anything that can be drawn.
const LAST_LEVEL: u32 = 31;

/// Draw slots, each in one group at most. Moving one costs the same however many there are.
pub(super) struct SlotGroups<Key> {
    members: HashMap<Key, Vec<u32>>,
    /// By slot: its group, and its place among the members.
    places: Vec<Option<(Key, u32)>>,
}

impl<Key> Default for SlotGroups<Key> {
    fn default() -> Self {
        Self { members: HashMap::default(), places: Vec::new() }
    }
}

impl<Key: Copy + Eq + Hash> SlotGroups<Key> {
    pub fn members(&self, key: Key) -> &[u32] {
        self.members.get(&key).map_or(&[], Vec::as_slice)
    }

    pub fn set(&mut self, slot: u32, key: Option<Key>) {
        let slot_index = slot as usize;
        self.places.resize(self.places.len().max(slot_index + 1), None);
        if self.places[slot_index].map(|(old, _)| old) == key {
            return;
        }
        if let Some((old, place)) = self.places[slot_index].take() {
            let members = self.members.get_mut(&old).expect("the slot is in it");
            members.swap_remove(place as usize);
            if let Some(&moved) = members.get(place as usize) {
                self.places[moved as usize] = Some((old, place));
            } else if members.is_empty() {
                self.members.remove(&old);
            }
        }
        if let Some(key) = key {
            let members = self.members.entry(key).or_default();
            self.places[slot_index] = Some((key, members.len() as u32));
            members.push(slot);
        }
    }
}

/// A slot is in the cell of its box's centre, at the first level whose cells are as large as the box.
#[derive(Default)]
pub(super) struct LooseGrid {
    cells: SlotGroups<(u32, IVec3)>,
    /// A bit for each level that has ever been used.
    levels: u32,
}

impl LooseGrid {
    /// An empty box takes the slot out.
    pub fn set(&mut self, slot: u32, bounds: Aabb) {
        if bounds.is_empty() {
            return self.cells.set(slot, None);
        }
        let size = (bounds.max - bounds.min).max_element();
        let level = (0..LAST_LEVEL).find(|&level| size <= cell_side(level)).unwrap_or(LAST_LEVEL);
        self.levels |= 1 << level;
        self.cells.set(slot, Some((level, cell_at(bounds.center(), level))));
    }

    /// Every slot whose box meets `bounds`, and some whose box is only near it.
    pub fn near(&self, bounds: Aabb) -> Vec<u32> {
        let mut found = Vec::new();
        for level in (0..=LAST_LEVEL).filter(|level| self.levels >> level & 1 != 0) {
            let overhang = cell_side(level) / 2.0;
            let (first, last) = (cell_at(bounds.min - overhang, level), cell_at(bounds.max + overhang, level));
            // A lamp of vast range covers more cells than there are in use.
            if (last.as_vec3() - first.as_vec3() + 1.0).element_product() > self.cells.members.len() as f32 {
                for (&(cell_level, cell), members) in &self.cells.members {
                    if cell_level == level && cell.clamp(first, last) == cell {
                        found.extend(members);
                    }
                }
                continue;
            }
            for x in first.x..=last.x {
                for y in first.y..=last.y {
                    for z in first.z..=last.z {
                        found.extend(self.cells.members((level, IVec3::new(x, y, z))));
                    }
                }
            }
        }
        found
    }
}

fn cell_side(level: u32) -> f32 {
    FINEST_CELL * (1_u64 << (2 * level)) as f32
}

fn cell_at(point: Vec3, level: u32) -> IVec3 {
    (point / cell_side(level)).floor().as_ivec3()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_box_that_meets_another_is_found_once_through_random_moves() {
        let mut random = fastrand::Rng::with_seed(5);
        let random_box = |random: &mut fastrand::Rng| {
            let center = Vec3::new(random.f32(), random.f32(), random.f32()) * 600.0 - 300.0;
            let half_size = 1000.0_f32.powf(random.f32().powi(2));
            Aabb::around([center - half_size, center + half_size])
        };
        let (mut grid, mut boxes) = (LooseGrid::default(), vec![Aabb::EMPTY; 300]);
        for _ in 0..1500 {
            let slot = random.usize(..boxes.len());
            boxes[slot] = if random.u8(..5) == 0 { Aabb::EMPTY } else { random_box(&mut random) };
            grid.set(slot as u32, boxes[slot]);

            let asked = random_box(&mut random);
            let mut times_found = vec![0; boxes.len()];
            grid.near(asked).into_iter().for_each(|slot| times_found[slot as usize] += 1);
            for (bounds, times) in boxes.iter().zip(times_found) {
                let meets = bounds.min.cmple(asked.max).all() && bounds.max.cmpge(asked.min).all();
                assert!((i32::from(meets)..=i32::from(!bounds.is_empty())).contains(&times));
            }
        }
    }
}
