//! Geometry. [`MeshData`] is open arrays to fill; [`Mesh`] is the same after it was checked, so that whatever reads
//! one, a GPU included, can trust every index and number in it.

use std::ops::{Deref, Range};

use glam::{Vec2, Vec3, Vec4};

use crate::{Aabb, AssetId, MaterialVariant};

/// What a run of indices draws. Strips, fans and loops are expanded to these on import.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Topology {
    /// Three indices each, counter-clockwise seen from the front.
    Triangles,
    /// Two indices each.
    Lines,
    /// One index each.
    Points,
}

impl Topology {
    /// How many indices make one element.
    pub const fn corners(self) -> usize {
        match self {
            Self::Triangles => 3,
            Self::Lines => 2,
            Self::Points => 1,
        }
    }
}

/// A run of a mesh's indices with one topology and one material.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Part {
    /// What the indices draw.
    pub topology: Topology,
    /// The range within [`MeshData::indices`]. The indices count from the mesh's first vertex.
    pub indices: Range<u32>,
    /// The material that it has unless an entity overrides it; `None` is [`Material::default`](crate::Material).
    pub material: Option<AssetId>,
}

impl Part {
    /// The part that draws these indices.
    pub fn new(topology: Topology, indices: Range<u32>, material: Option<AssetId>) -> Self {
        Self { topology, indices, material }
    }
}

/// Offsets that are added to the vertices, times a weight. Each array is empty or has one entry a vertex.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MorphTarget {
    /// The name to show; may be empty.
    pub name: String,
    /// The weight that applies when an entity gives none.
    pub default_weight: f32,
    /// Offsets of the positions.
    pub positions: Vec<Vec3>,
    /// Offsets of the normals.
    pub normals: Vec<Vec3>,
    /// Offsets of the tangents.
    pub tangents: Vec<Vec3>,
    /// More fields may come, so end a literal with `..Default::default()`.
    #[doc(hidden)]
    pub _non_exhaustive: (),
}

/// The arrays of a mesh. An attribute is either empty or has one entry for each position; normals are never empty.
///
/// Start from the default, since it may gain attributes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MeshData {
    /// In metres.
    pub positions: Vec<Vec3>,
    /// Unit vectors; zero on lines and points that have none, which are then drawn unlit.
    pub normals: Vec<Vec3>,
    /// Unit vectors with the bitangent's sign in `w`. Where `w` is zero, or the array is empty, derive them from the UVs.
    pub tangents: Vec<Vec4>,
    /// The two sets of texture coordinates, with the origin at an image's top left.
    pub uvs: [Vec<Vec2>; 2],
    /// Linear RGBA that multiplies the base colour.
    pub colors: Vec<Vec4>,
    /// Indices into a [`Skin`](crate::Skin)'s joints. The skin is chosen per entity, so it may have fewer joints
    /// than [`Mesh::joint_count`].
    pub joints: Vec<[u16; 4]>,
    /// The share of each of `joints`, summing to one.
    pub weights: Vec<Vec4>,
    /// The vertices of every part.
    pub indices: Vec<u32>,
    /// What to draw.
    pub parts: Vec<Part>,
    /// Blend shapes.
    pub morph_targets: Vec<MorphTarget>,
    /// Other materials that the parts can have.
    pub variants: Vec<MaterialVariant>,
    /// More fields may come, so end a literal with `..Default::default()`.
    #[doc(hidden)]
    pub _non_exhaustive: (),
}

/// Why a [`MeshData`] is not a mesh.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MeshError {
    /// An attribute's length differs from the number of positions.
    #[error("{0} has a different length from the positions")]
    Length(&'static str),
    /// An attribute holds an infinity or a NaN.
    #[error("{0} holds a number that is not finite")]
    NotFinite(&'static str),
    /// An index names no vertex.
    #[error("index {0} is past the last vertex")]
    Index(u32),
    /// A part is empty, reaches past the indices, or ends within an element.
    #[error("part {0} does not cover whole elements of the indices")]
    Part(usize),
    /// There are no parts.
    #[error("there is nothing to draw")]
    Empty,
}

/// Checked geometry with its bounds. It dereferences to its [`MeshData`].
#[derive(Clone, Debug, PartialEq)]
pub struct Mesh {
    data: MeshData,
    bounds: Aabb,
    joint_bounds: Vec<Aabb>,
    morph_bounds: Vec<Aabb>,
}

impl Mesh {
    /// Checks the arrays and measures them.
    pub fn new(data: MeshData) -> Result<Self, MeshError> {
        data.check()?;
        let mut bounds = Aabb::EMPTY;
        let mut joint_bounds =
            vec![Aabb::EMPTY; data.joints.iter().flatten().max().map_or(0, |&last| last as usize + 1)];
        for vertex in data.drawn_vertices() {
            let position = data.positions[vertex];
            bounds = bounds.including(position);
            if let Some(joints) = data.joints.get(vertex) {
                for (&joint, _) in joints.iter().zip(data.weights[vertex].to_array()).filter(|(_, share)| *share > 0.0)
                {
                    joint_bounds[joint as usize] = joint_bounds[joint as usize].including(position);
                }
            }
        }
        let offsets = |target: &MorphTarget| Aabb::around(target.positions.iter().copied()).including(Vec3::ZERO);
        let morph_bounds = data.morph_targets.iter().map(offsets).collect();
        Ok(Self { data, bounds, joint_bounds, morph_bounds })
    }

    /// The bounds of the drawn vertices, neither morphed nor skinned.
    pub fn bounds(&self) -> Aabb {
        self.bounds
    }

    /// For each joint, the bounds of the vertices that it moves, before morphing; empty if it moves none.
    pub fn joint_bounds(&self) -> &[Aabb] {
        &self.joint_bounds
    }

    /// For each morph target, the bounds of its position offsets and of zero.
    pub fn morph_bounds(&self) -> &[Aabb] {
        &self.morph_bounds
    }

    /// A weight for each morph target: the given one, or else the target's default.
    pub fn morph_weights(&self, given: &[f32]) -> Vec<f32> {
        let defaults = self.morph_targets.iter().map(|target| target.default_weight);
        given.iter().copied().chain(defaults.skip(given.len())).take(self.morph_targets.len()).collect()
    }

    /// One part as a mesh of its own, without its material.
    pub fn part_alone(&self, index: usize) -> Option<Self> {
        let parts = vec![Part { material: None, ..self.parts.get(index)?.clone() }];
        Self::new(MeshData { parts, variants: Vec::new(), ..self.data.clone() }).ok()
    }

    /// A copy whose parts have the materials of the variant called `name`, or their own if there is no such variant.
    #[must_use]
    pub fn in_variant(&self, name: Option<&str>) -> Self {
        let mut copy = self.clone();
        copy.data.show_variant(name);
        copy
    }

    /// One more than the greatest joint index; zero if the mesh is not skinned.
    pub fn joint_count(&self) -> usize {
        self.joint_bounds.len()
    }

    /// How many triangles the parts draw.
    pub fn triangle_count(&self) -> usize {
        self.triangles().count()
    }

    /// The vertex indices of every triangle.
    pub fn triangles(&self) -> impl Iterator<Item = [u32; 3]> {
        let parts = self.parts.iter().filter(|part| part.topology == Topology::Triangles);
        parts.flat_map(|part| self.indices_of(part).as_chunks().0.iter().copied())
    }

    /// The indices of one of this mesh's parts.
    pub fn indices_of(&self, part: &Part) -> &[u32] {
        &self.indices[part.indices.start as usize..part.indices.end as usize]
    }

    /// Each vertex that some part uses, once, in order.
    pub fn drawn_vertices(&self) -> impl Iterator<Item = usize> + use<> {
        self.data.drawn_vertices()
    }

    pub(crate) fn materials_mut(&mut self) -> impl Iterator<Item = &mut AssetId> {
        let of_variants = self.data.variants.iter_mut().flat_map(MaterialVariant::used_mut);
        self.data.parts.iter_mut().filter_map(|part| part.material.as_mut()).chain(of_variants)
    }
}

impl Deref for Mesh {
    type Target = MeshData;

    fn deref(&self) -> &MeshData {
        &self.data
    }
}

impl MeshData {
    fn drawn_vertices(&self) -> impl Iterator<Item = usize> + use<> {
        let mut drawn = vec![false; self.positions.len()];
        for part in &self.parts {
            for &index in &self.indices[part.indices.start as usize..part.indices.end as usize] {
                drawn[index as usize] = true;
            }
        }
        drawn.into_iter().enumerate().filter_map(|(vertex, drawn)| drawn.then_some(vertex))
    }

    fn check(&self) -> Result<(), MeshError> {
        let count = self.positions.len();
        fn attribute<T: bytemuck::Pod>(name: &'static str, values: &[T], count: usize) -> Result<(), MeshError> {
            if !values.is_empty() && values.len() != count {
                return Err(MeshError::Length(name));
            }
            let finite = bytemuck::cast_slice::<T, f32>(values).iter().all(|number| number.is_finite());
            if finite { Ok(()) } else { Err(MeshError::NotFinite(name)) }
        }
        if self.normals.len() != count {
            return Err(MeshError::Length("normals"));
        }
        if self.joints.len() != self.weights.len() {
            return Err(MeshError::Length("joints"));
        }
        attribute("positions", &self.positions, count)?;
        attribute("normals", &self.normals, count)?;
        attribute("tangents", &self.tangents, count)?;
        self.uvs.iter().try_for_each(|set| attribute("texture coordinates", set, count))?;
        attribute("colours", &self.colors, count)?;
        attribute("weights", &self.weights, count)?;
        for target in &self.morph_targets {
            attribute("a morph target", &[target.default_weight], 1)?;
            for offsets in [&target.positions, &target.normals, &target.tangents] {
                attribute("a morph target", offsets, count)?;
            }
        }
        if let Some(&index) = self.indices.iter().find(|&&index| index as usize >= count) {
            return Err(MeshError::Index(index));
        }
        let broken = |Part { topology, indices, .. }: &Part| {
            indices.is_empty() || indices.end as usize > self.indices.len() || indices.len() % topology.corners() != 0
        };
        match self.parts.iter().position(broken) {
            Some(part) => Err(MeshError::Part(part)),
            None if self.parts.is_empty() => Err(MeshError::Empty),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn triangle_and_a_stray_vertex() -> MeshData {
        MeshData {
            positions: vec![Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::splat(9.0)],
            normals: vec![Vec3::Z; 4],
            indices: vec![0, 1, 2],
            parts: vec![Part { topology: Topology::Triangles, indices: 0..3, material: None }],
            ..MeshData::default()
        }
    }

    #[test]
    fn bounds_leave_out_vertices_that_are_not_drawn() {
        let mesh = Mesh::new(triangle_and_a_stray_vertex()).unwrap();
        assert_eq!(mesh.bounds(), Aabb { min: Vec3::ZERO, max: Vec3::new(1.0, 1.0, 0.0) });
    }

    #[test]
    fn unsound_arrays_are_refused() {
        let refusal = |spoil: fn(&mut MeshData)| {
            let mut data = triangle_and_a_stray_vertex();
            spoil(&mut data);
            Mesh::new(data).unwrap_err()
        };
        assert_eq!(refusal(|data| data.indices[1] = 4), MeshError::Index(4));
        assert_eq!(refusal(|data| data.positions[0].x = f32::NAN), MeshError::NotFinite("positions"));
        assert_eq!(refusal(|data| data.colors = vec![Vec4::ONE]), MeshError::Length("colours"));
        assert_eq!(refusal(|data| data.parts[0].indices = 0..2), MeshError::Part(0));
        assert_eq!(refusal(|data| data.parts[0].indices = 0..6), MeshError::Part(0));
        assert_eq!(refusal(|data| data.parts.clear()), MeshError::Empty);
    }
}
