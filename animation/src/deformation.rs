//! The shape that a skinned or morphed mesh has now, as the numbers that a vertex shader needs.

use glam::{Affine3A, Vec3};
use maquette_assets::{Aabb, Mesh};

/// How one entity's mesh is deformed, in that entity's own space. Morphs apply first.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Deformation {
    /// For each joint that the mesh uses, from the mesh as it was bound to the mesh as it is posed.
    /// Empty if it is not skinned.
    pub joints: Vec<Affine3A>,
    /// For each of the mesh's morph targets.
    pub weights: Vec<f32>,
    /// Holds every deformed vertex. It is found from the joints' boxes and not the vertices, so it is not tight.
    pub bounds: Aabb,
}

impl Deformation {
    pub(crate) fn new(mesh: &Mesh, joints: Vec<Affine3A>, weights: Vec<f32>) -> Self {
        let (mut least, mut most) = (Vec3::ZERO, Vec3::ZERO);
        for (offsets, weight) in mesh.morph_bounds().iter().zip(&weights) {
            let ends = Aabb::around([offsets.min * *weight, offsets.max * *weight]);
            (least, most) = (least + ends.min, most + ends.max);
        }
        let morphed = |bounds: &Aabb| Aabb { min: bounds.min + least, max: bounds.max + most };
        // A skinned vertex is a blend of where its joints would each put it, so it lies within their boxes' union.
        let moved = mesh.joint_bounds().iter().zip(&joints).map(|(bounds, joint)| morphed(bounds).transformed(joint));
        let bounds = moved.reduce(Aabb::union).unwrap_or(morphed(&mesh.bounds()));
        Self { joints, weights, bounds }
    }

    /// Where a vertex of the mesh that this was made for is now.
    pub fn position(&self, mesh: &Mesh, vertex: usize) -> Vec3 {
        let offsets = mesh.morph_targets.iter().zip(&self.weights);
        let offset: Vec3 = offsets.filter_map(|(target, weight)| Some(*target.positions.get(vertex)? * *weight)).sum();
        let morphed = mesh.positions[vertex] + offset;
        let Some(joints) = mesh.joints.get(vertex).filter(|_| !self.joints.is_empty()) else { return morphed };
        let influences = joints.iter().zip(mesh.weights[vertex].to_array());
        influences
            .filter_map(|(&joint, share)| Some(self.joints.get(joint as usize)?.transform_point3(morphed) * share))
            .sum()
    }
}
