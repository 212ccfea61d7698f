//! Tells the parts of a mesh that enclose a solid from those that are open, such as a ceiling of one plane.
//!
//! A solid's front faces hide its back faces from any light outside it, so its shadow needs only those. An open part
//! must cast from both sides.
//!
//! A surface is closed if each edge is walked as often one way as the other. Each edge adds a hash of its ends that
//! changes sign with its direction, so a closed surface sums to zero, and no table of edges is needed.

use std::hash::BuildHasher;
use std::num::Wrapping;

use foldhash::quality::FixedState;
use maquette_assets::{Mesh, Topology};

/// Vertices count as one if they round to the same of this many steps from the mesh's middle to its farthest side.
const STEPS: f32 = 2048.0;

/// Of some triangles. The enclosure of several parts is the sum of theirs.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Enclosure {
    rim: Wrapping<u64>,
    /// In no particular unit. It is negative if the triangles face inwards, as a room's do.
    volume: f64,
}

impl Enclosure {
    pub(super) fn of_parts(mesh: &Mesh) -> Vec<Self> {
        let (middle, scale) = (mesh.bounds().center(), STEPS / mesh.bounds().half_extents().max_element());
        let rounded = Vec::from_iter(mesh.positions.iter().map(|&point| ((point - middle) * scale).round()));
        let hasher = FixedState::default();
        let hashes = Vec::from_iter(rounded.iter().map(|point| Wrapping(hasher.hash_one(point.as_ivec3()))));
        let edge = |from: Wrapping<u64>, to: Wrapping<u64>| from * (to >> 32) - to * (from >> 32);

        let mut enclosures = vec![Self::default(); mesh.parts.len()];
        for (part, enclosure) in mesh.parts.iter().zip(&mut enclosures) {
            if part.topology != Topology::Triangles {
                continue;
            }
            for &triangle in mesh.indices[part.indices.start as usize..part.indices.end as usize].as_chunks::<3>().0 {
                let [a, b, c] = triangle.map(|vertex| hashes[vertex as usize]);
                enclosure.rim += edge(a, b) + edge(b, c) + edge(c, a);
                let [a, b, c] = triangle.map(|vertex| rounded[vertex as usize].as_dvec3());
                enclosure.volume += a.dot(b.cross(c));
            }
        }
        enclosures
    }

    pub(super) fn to_words(self) -> [u32; 4] {
        bytemuck::cast([self.rim.0, self.volume.to_bits()])
    }

    pub(super) fn from_words(words: [u32; 4]) -> Self {
        let [rim, volume]: [u64; 2] = bytemuck::cast(words);
        Self { rim: Wrapping(rim), volume: f64::from_bits(volume) }
    }

    pub fn joined(self, other: Self) -> Self {
        Self { rim: self.rim + other.rim, volume: self.volume + other.volume }
    }

    pub fn is_solid(self) -> bool {
        self.rim.0 == 0 && self.volume > 0.0
    }
}

#[cfg(test)]
mod tests {
    use maquette_assets::{Assets, MeshData, Part, Primitive};

    use super::*;

    fn is_solid(data: MeshData) -> bool {
        let parts = Enclosure::of_parts(&Mesh::new(data).unwrap());
        parts.into_iter().fold(Enclosure::default(), Enclosure::joined).is_solid()
    }

    #[test]
    fn every_primitive_but_the_plane_is_solid_until_it_is_holed_or_turned_inside_out() {
        let assets = Assets::new();
        for &primitive in Primitive::ALL {
            let data = MeshData::clone(assets.mesh_or_placeholder(primitive.id()));
            assert_eq!(is_solid(data.clone()), primitive != Primitive::Plane, "{primitive:?}");

            let mut inside_out = data.clone();
            inside_out.indices.reverse();
            assert!(!is_solid(inside_out), "{primitive:?}");

            let (middle, end) = (data.indices.len() as u32 / 6 * 3, data.indices.len() as u32);
            let cut = |ranges: &[std::ops::Range<u32>]| MeshData {
                parts: Vec::from_iter(ranges.iter().map(|range| Part::new(Topology::Triangles, range.clone(), None))),
                ..data.clone()
            };
            assert_eq!(is_solid(cut(&[0..middle, middle..end])), primitive != Primitive::Plane, "{primitive:?}");
            assert!(!is_solid(cut(&[0..middle, 0..3])), "{primitive:?}");
        }
    }
}
