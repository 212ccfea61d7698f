//! Whether two things are the same, but for what a trip through another program does to them.
//!
//! Blender, for one, puts vertices and triangles in another order and rounds normals. It leaves positions as they are.

use glam::{Vec2, Vec3, Vec4};
use maquette_assets::{AssetId, Mesh};
use serde_json::Value;

/// Whether two values differ only by the rounding of their numbers.
pub fn is_near(one: &Value, other: &Value) -> bool {
    match (one, other) {
        (Value::Array(one), Value::Array(other)) => {
            one.len() == other.len() && one.iter().zip(other).all(|(one, other)| is_near(one, other))
        }
        (Value::Object(one), Value::Object(other)) => {
            one.len() == other.len() && one.iter().all(|(key, one)| other.get(key).is_some_and(|it| is_near(one, it)))
        }
        _ => match (one.as_f64(), other.as_f64()) {
            (Some(one), Some(other)) => (one - other).abs() <= 1e-5 * one.abs().max(other.abs()).max(0.01),
            _ => one == other,
        },
    }
}

struct Corner {
    /// The bits of its position and of the next corner's. Hardly any two corners have the same.
    edge: [[u32; 3]; 2],
    material: Option<AssetId>,
    normal: Vec3,
    uvs: [Vec2; 2],
    color: Vec4,
}

/// The corners of all that a mesh draws, in an order that depends only on where they are.
pub struct Corners {
    corners: Vec<Corner>,
    is_skinned: bool,
    morph_targets: usize,
}

impl Corners {
    /// `material` gives what a part is drawn with, from its own.
    pub fn of(mesh: &Mesh, material: impl Fn(Option<AssetId>) -> Option<AssetId>) -> Self {
        // Adding zero turns a negative zero into the plain one.
        let place = |vertex: u32| (mesh.positions[vertex as usize] + 0.0).to_array().map(f32::to_bits);
        let mut corners = Vec::with_capacity(mesh.indices.len());
        for part in &mesh.parts {
            let material = material(part.material);
            for element in mesh.indices_of(part).chunks(part.topology.corners()) {
                for (at, &vertex) in element.iter().enumerate() {
                    let index = vertex as usize;
                    corners.push(Corner {
                        edge: [place(vertex), place(element[(at + 1) % element.len()])],
                        material,
                        normal: mesh.normals[index],
                        uvs: mesh.uvs.each_ref().map(|set| set.get(index).copied().unwrap_or_default()),
                        color: mesh.colors.get(index).copied().unwrap_or(Vec4::ONE),
                    });
                }
            }
        }
        corners.sort_by_key(|corner| corner.edge);
        Self { corners, is_skinned: mesh.joint_count() > 0, morph_targets: mesh.morph_targets.len() }
    }

    pub fn matches(&self, other: &Self, with_uvs: bool) -> bool {
        let same_uvs = |one: Vec2, other: Vec2| one.abs_diff_eq(other, 1e-5 * one.abs().max_element().max(1.0));
        let same = |(one, other): (&Corner, &Corner)| {
            (one.edge, one.material) == (other.edge, other.material)
                && one.normal.abs_diff_eq(other.normal, 0.02)
                && one.color.abs_diff_eq(other.color, 0.01)
                && (!with_uvs || same_uvs(one.uvs[0], other.uvs[0]) && same_uvs(one.uvs[1], other.uvs[1]))
        };
        (self.corners.len(), self.is_skinned, self.morph_targets)
            == (other.corners.len(), other.is_skinned, other.morph_targets)
            && self.corners.iter().zip(&other.corners).all(same)
    }
}
