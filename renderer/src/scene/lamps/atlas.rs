//! Where each lamp's map lies in the atlas, and which of its faces are out of date.
//!
//! A map is three faces across and two down, and so is the atlas, which is cut into quarters as a quadtree is. Its
//! smallest cells are numbered along a Z curve, so any cell is an aligned run of those numbers.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::UVec2;
use maquette_assets::Aabb;
use maquette_snapshot::Quality;

use super::budget::Share;
use super::faces::{FaceSet, Faces};

const FACES: UVec2 = UVec2::new(3, 2);
/// A map keeps its size until its share is this many times larger or smaller. Rounding alone would switch at 1.41.
const TOLERANCE: f32 = 1.9;

/// The side that a face would have if one lamp took the whole atlas. It is a power of two.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct AtlasSize(u32);

impl AtlasSize {
    /// For a shadow resolution, on a device whose images are at most `longest_side`.
    pub fn new(resolution: u32, longest_side: u32) -> Self {
        let side = resolution.clamp(128, Quality::MAX_SHADOW_RESOLUTION).min(longest_side / FACES.x);
        Self(1 << side.ilog2())
    }

    pub fn side(self) -> u32 {
        self.0
    }

    pub fn extent(self) -> UVec2 {
        FACES * self.0
    }

    pub fn largest_face(self) -> u32 {
        self.0 / 2
    }

    pub fn smallest_face(self) -> u32 {
        (self.0 / 8).min(64)
    }

    /// That many take a quarter of the atlas at the smallest size, which leaves room for the nearest to be sharp.
    pub fn most_lamps(self) -> usize {
        self.cells_for(self.0) as usize / 4
    }

    fn cells_for(self, texels: u32) -> u32 {
        (texels / self.smallest_face()).pow(2)
    }
}

pub(super) struct ShadowMap {
    pub faces: Faces,
    /// The faces that must be drawn before the map is next read.
    pub stale: FaceSet,
    /// Its first texel.
    corner: UVec2,
    cells: Range<u32>,
}

impl ShadowMap {
    /// The first texel of a face.
    pub fn corner_of(&self, face: usize) -> UVec2 {
        self.corner + UVec2::new(face as u32 % FACES.x, face as u32 / FACES.x) * self.faces.texels
    }
}

pub(super) struct AtlasLayout {
    pub size: AtlasSize,
    /// By the index of their light. A lamp that leaves the view keeps its map until the room is needed.
    pub maps: BTreeMap<u32, ShadowMap>,
}

impl AtlasLayout {
    pub fn new(size: AtlasSize) -> Self {
        Self { size, maps: BTreeMap::new() }
    }

    /// Notes that something within `bounds` has come, gone or changed.
    pub fn outdate(&mut self, bounds: Aabb) {
        for map in self.maps.values_mut() {
            let current = map.faces.used & !map.stale;
            if current != 0 {
                map.stale |= map.faces.that_see(bounds, current);
            }
        }
    }

    /// Gives each share a map, and moves as few as it can.
    pub fn adjust(&mut self, shares: &[Share]) {
        for share in shares {
            let Some(map) = self.maps.get_mut(&share.light) else { continue };
            if !(1.0 / TOLERANCE..TOLERANCE).contains(&(share.texels / map.faces.texels as f32)) {
                self.maps.remove(&share.light);
            } else if map.faces.lamp != share.lamp {
                map.faces = Faces::new(share.lamp, map.faces.texels);
                map.stale = map.faces.used;
            }
        }
        if self.place_missing(shares) {
            return;
        }
        self.maps.retain(|&light, _| shares.iter().any(|share| share.light == light));
        if !self.place_missing(shares) {
            self.lay_out_afresh(shares);
        }
    }

    /// Puts every map where a new renderer would. Those that lie there already are kept.
    pub fn lay_out_afresh(&mut self, shares: &[Share]) {
        let old_maps = std::mem::take(&mut self.maps);
        assert!(self.place_missing(shares), "the shares fit an empty atlas");
        for (light, map) in &mut self.maps {
            let is_same = |old: &&ShadowMap| old.cells == map.cells && old.faces.lamp == map.faces.lamp;
            if let Some(old) = old_maps.get(light).filter(is_same) {
                map.stale = old.stale;
            }
        }
    }

    /// Finds room for the shares that have no map, and says whether all did. The largest go first, so that an empty
    /// atlas is filled with no gaps.
    fn place_missing(&mut self, shares: &[Share]) -> bool {
        let rounded = |share: &Share| 1_u32 << share.texels.log2().round() as u32;
        let mut missing = Vec::from_iter(shares.iter().filter(|share| !self.maps.contains_key(&share.light)));
        missing.sort_by_key(|share| (std::cmp::Reverse(rounded(share)), share.light));
        let mut taken = BTreeMap::from_iter(self.maps.values().map(|map| (map.cells.start, map.cells.end)));
        for share in missing {
            let faces = Faces::new(share.lamp, rounded(share));
            let cells = first_gap(&taken, self.size.cells_for(faces.texels));
            if cells.end > self.size.cells_for(self.size.side()) {
                return false;
            }
            taken.insert(cells.start, cells.end);
            let corner = place_on_curve(cells.start) * FACES * self.size.smallest_face();
            self.maps.insert(share.light, ShadowMap { stale: faces.used, faces, corner, cells });
        }
        true
    }
}

/// The first aligned run of `count` cells that meets none of `taken`, which has the start and end of each run.
fn first_gap(taken: &BTreeMap<u32, u32>, count: u32) -> Range<u32> {
    let mut first = 0;
    for (&start, &end) in taken {
        if first + count <= start {
            break;
        }
        first = first.max(end.next_multiple_of(count));
    }
    first..first + count
}

/// A cell's column is the even bits of its number, and its row the odd ones.
fn place_on_curve(cell: u32) -> UVec2 {
    (0..u16::BITS).map(|bit| UVec2::new(cell >> (2 * bit) & 1, cell >> (2 * bit + 1) & 1) << bit).sum()
}

#[cfg(test)]
mod tests {
    use super::super::budget::share_out;
    use super::super::budget::tests::{field, walk};
    use super::super::faces::Lamp;
    use super::*;

    /// Returns how many faces a frame at that point of the walk draws.
    fn draw(layout: &mut AtlasLayout, lamps: &[(u32, Lamp)], time: f32) -> u32 {
        let shares = share_out(lamps, &[&walk(time)], layout.size);
        layout.adjust(&shares);
        let mut take_stale = |light| std::mem::take(&mut layout.maps.get_mut(&light).unwrap().stale);
        shares.iter().map(|share| take_stale(share.light).count_ones()).sum()
    }

    #[test]
    fn maps_never_overlap_or_leave_the_atlas() {
        let mut random = fastrand::Rng::with_seed(4);
        for (resolution, count) in [(128, 40), (700, 5), (1024, 300), (2048, 100), (4096, 3)] {
            let (lamps, mut layout) = (field(count), AtlasLayout::new(AtlasSize::new(resolution, 16384)));
            for _ in 0..40 {
                draw(&mut layout, &lamps, random.f32() * 20.0);
                let places = layout.maps.values().map(|map| (map.corner, map.corner_of(5) + map.faces.texels));
                let places = Vec::from_iter(places);
                for (index, &(min, max)) in places.iter().enumerate() {
                    assert!(max.cmple(layout.size.extent()).all());
                    assert!(places[..index].iter().all(|other| min.cmpge(other.1).any() || max.cmple(other.0).any()));
                }
            }
        }
    }

    #[test]
    fn a_walk_redraws_little_and_swaying_on_the_spot_nothing() {
        let (lamps, mut layout) = (field(150), AtlasLayout::new(AtlasSize::new(2048, 16384)));
        let first = draw(&mut layout, &lamps, 0.0);
        let mut walking = 0;
        for step in 1..1200 {
            let time = step as f32 / 60.0;
            walking += draw(&mut layout, &lamps, time);
            if step % 20 == 0 {
                let swaying = [0.05, 0.0, 0.05, 0.0].map(|offset| draw(&mut layout, &lamps, time + offset));
                assert_eq!(swaying[2..], [0, 0], "in step {step}");
                walking += swaying[0] + swaying[1];
            }
        }
        assert!(first > 500 && walking < 1200 * 4, "{first} faces at first, and {walking} in 1,200 frames");
    }
}
