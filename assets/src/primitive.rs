//! The built-in meshes. The round ones are profiles turned about the Y axis; the flat ones are quads.

use std::f32::consts::{FRAC_PI_2, PI, TAU};
use std::sync::LazyLock;

use foldhash::HashMap;
use glam::{Vec2, Vec3};

use crate::{Asset, AssetId, Material, Mesh, MeshData, Part, Topology, grid_material};

/// A built-in mesh, centred on the origin with its axis along Y. It has a fixed id and is in every
/// [`Assets`](crate::Assets).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Primitive {
    // The numbers are part of the ids, which are in users' files.
    /// Side 1.
    Cube = 1,
    /// Diameter 1, in rings and segments.
    Sphere = 2,
    /// 1×1 and one-sided, facing +Y.
    Plane = 3,
    /// Diameter 1, height 1.
    Cylinder = 4,
    /// Diameter 1, height 2 with its caps.
    Capsule = 5,
    /// Diameter 1, height 1, pointing up.
    Cone = 6,
    /// Outer diameter 1, height 0.25.
    Torus = 7,
    /// Diameter 1, in even triangles.
    Icosphere = 8,
}

impl Primitive {
    /// All of them.
    pub const ALL: &[Self] = &[
        Self::Cube,
        Self::Sphere,
        Self::Plane,
        Self::Cylinder,
        Self::Capsule,
        Self::Cone,
        Self::Torus,
        Self::Icosphere,
    ];

    /// The id of its mesh.
    pub const fn id(self) -> AssetId {
        AssetId::built_in(self as u8)
    }

    /// The primitive whose mesh has this id.
    pub fn from_id(id: AssetId) -> Option<Self> {
        Self::ALL.iter().copied().find(|primitive| primitive.id() == id)
    }

    /// The primitive with this name, in any letter case.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|primitive| primitive.name().eq_ignore_ascii_case(name))
    }

    /// The name to show.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Cube => "Cube",
            Self::Sphere => "Sphere",
            Self::Plane => "Plane",
            Self::Cylinder => "Cylinder",
            Self::Capsule => "Capsule",
            Self::Cone => "Cone",
            Self::Torus => "Torus",
            Self::Icosphere => "Icosphere",
        }
    }

    fn build(self, material: Option<AssetId>) -> Mesh {
        let mut shape = Shape::default();
        let flat = |normal: Vec2, ends: [[f32; 2]; 2]| ends.map(|end| (Vec2::from(end), normal));
        let base = flat(Vec2::NEG_Y, [[0.5, -0.5], [0.0, -0.5]]);
        match self {
            Self::Cube => {
                Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).for_each(|normal| shape.quad(normal, 0.5))
            }
            Self::Plane => shape.quad(Vec3::Y, 0.0),
            Self::Sphere => shape.turn(&arc(Vec2::ZERO, 0.5, 0.0, PI, 16)),
            Self::Capsule => {
                let caps = [arc(Vec2::Y * 0.5, 0.5, 0.0, FRAC_PI_2, 8), arc(Vec2::Y * -0.5, 0.5, FRAC_PI_2, PI, 8)];
                shape.turn(&caps.concat());
            }
            Self::Cylinder => {
                shape.turn(&flat(Vec2::Y, [[0.0, 0.5], [0.5, 0.5]]));
                shape.turn(&flat(Vec2::X, [[0.5, 0.5], [0.5, -0.5]]));
                shape.turn(&base);
            }
            Self::Cone => {
                shape.turn(&flat(Vec2::new(2.0, 1.0).normalize(), [[0.0, 0.5], [0.5, -0.5]]));
                shape.turn(&base);
            }
            Self::Torus => shape.turn(&arc(Vec2::X * 0.375, 0.125, 0.0, TAU, 16)),
            Self::Icosphere => shape.icosphere(),
        }
        let mut data = shape.0;
        data.parts.push(Part { topology: Topology::Triangles, indices: 0..data.indices.len() as u32, material });
        Mesh::new(data).expect("primitives are sound")
    }
}

/// Every built-in asset with its id and name, built once for the process.
pub(crate) fn built_ins() -> &'static [(AssetId, &'static str, Asset)] {
    static ALL: LazyLock<Vec<(AssetId, &str, Asset)>> = LazyLock::new(|| {
        let magenta =
            Material { base_color: [1.0, 0.0, 1.0, 1.0], emissive_color: [0.2, 0.0, 0.2], ..Material::default() };
        let placeholder = Primitive::Cube.build(Some(AssetId::PLACEHOLDER_MATERIAL));
        let mut all =
            Vec::from_iter(Primitive::ALL.iter().map(|shape| (shape.id(), shape.name(), shape.build(None).into())));
        all.push((AssetId::PLACEHOLDER_MESH, "Missing mesh", placeholder.into()));
        all.push((AssetId::PLACEHOLDER_MATERIAL, "Missing", magenta.into()));
        all.push((AssetId::GRID_MATERIAL, "Grid", grid_material::material().into()));
        all.push((AssetId::GRID_TEXTURE, "Grid", grid_material::texture().into()));
        all
    });
    &ALL
}

/// The point on the unit circle `angle` clockwise from +Y, exact at the quarters so that poles and seams close.
fn around(angle: f32) -> Vec2 {
    Vec2::new(angle.sin(), angle.cos()).map(|part| if part.abs() < 1e-6 { 0.0 } else { part })
}

/// The points and normals of part of a circle, clockwise.
fn arc(center: Vec2, radius: f32, from: f32, to: f32, steps: u32) -> Vec<(Vec2, Vec2)> {
    let normals = (0..=steps).map(|step| around(from + (to - from) * step as f32 / steps as f32));
    normals.map(|normal| (center + normal * radius, normal)).collect()
}

#[derive(Default)]
struct Shape(MeshData);

impl Shape {
    fn vertex(&mut self, position: Vec3, normal: Vec3, uv: Vec2) -> u32 {
        self.0.positions.push(position);
        self.0.normals.push(normal);
        self.0.uvs[0].push(uv);
        self.0.positions.len() as u32 - 1
    }

    /// A unit square that faces along an axis, `distance` from the origin.
    fn quad(&mut self, normal: Vec3, distance: f32) {
        let up = if normal.y == 0.0 { Vec3::Y } else { Vec3::NEG_Z * normal.y };
        let right = up.cross(normal);
        let [a, b, c, d] = [Vec2::Y, Vec2::ONE, Vec2::X, Vec2::ZERO]
            .map(|uv| self.vertex(normal * distance + right * (uv.x - 0.5) + up * (0.5 - uv.y), normal, uv));
        self.0.indices.extend([a, b, c, a, c, d]);
    }

    /// Turns a profile of (radius, height) points with their normals about Y. The profile runs clockwise.
    fn turn(&mut self, profile: &[(Vec2, Vec2)]) {
        const SEGMENTS: u32 = 32;
        let length: f32 = profile.windows(2).map(|pair| pair[0].0.distance(pair[1].0)).sum();
        let (mut travelled, mut previous) = (0.0, None::<Vec2>);
        for &(point, normal) in profile {
            travelled += previous.map_or(0.0, |previous| previous.distance(point));
            for segment in 0..=SEGMENTS {
                let uv = Vec2::new(segment as f32 / SEGMENTS as f32, travelled / length);
                let out = around(uv.x * TAU);
                let turned = |flat: Vec2| Vec3::new(out.x * flat.x, flat.y, out.y * flat.x);
                let here = self.vertex(turned(point), turned(normal), uv);
                let Some(previous) = previous.filter(|_| segment > 0) else { continue };
                let above = here - SEGMENTS - 1;
                // A ring of no radius would give triangles of no area.
                if point.x > 0.0 {
                    self.0.indices.extend([above - 1, here - 1, here]);
                }
                if previous.x > 0.0 {
                    self.0.indices.extend([above - 1, here, above]);
                }
            }
            previous = Some(point);
        }
    }

    /// An icosahedron whose faces are quartered twice.
    fn icosphere(&mut self) {
        let ring = |step: u32| {
            let out = around(step as f32 * TAU / 10.0) * 2.0;
            Vec3::new(out.x, if step.is_multiple_of(2) { 1.0 } else { -1.0 }, out.y).normalize()
        };
        let mut faces = Vec::new();
        for step in (0..10).step_by(2) {
            let [a, b, c, d] = [0, 1, 2, 3].map(|offset| ring((step + offset) % 10));
            faces.extend([[Vec3::Y, a, c], [a, b, c], [c, b, d], [b, Vec3::NEG_Y, d]]);
        }
        for _ in 0..2 {
            let quarter = |[a, b, c]: [Vec3; 3]| {
                let [ab, bc, ca] = [a + b, b + c, c + a].map(Vec3::normalize);
                [[a, ab, ca], [b, bc, ab], [c, ca, bc], [ab, bc, ca]]
            };
            faces = faces.into_iter().flat_map(quarter).collect();
        }
        let longitude = |point: Vec3| point.x.atan2(point.z) / TAU;
        let mut known = HashMap::default();
        for face in faces {
            let middle = longitude(face.iter().sum());
            for normal in face {
                // Keep each corner on its face's side of the seam.
                let u = if normal.y.abs() == 1.0 { middle } else { longitude(normal) };
                let uv = Vec2::new(u + (middle - u).round() + 0.5, normal.y.acos() / PI);
                let key = [normal.x, normal.y, normal.z, uv.x].map(f32::to_bits);
                let index = *known.entry(key).or_insert_with(|| self.vertex(normal * 0.5, normal, uv));
                self.0.indices.push(index);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn primitives_have_their_stated_size_and_volume_and_face_outwards() {
        for (primitive, height, volume) in [
            (Primitive::Cube, 1.0, 1.0),
            (Primitive::Plane, 0.0, 0.0),
            (Primitive::Sphere, 1.0, PI / 6.0),
            (Primitive::Icosphere, 1.0, PI / 6.0),
            (Primitive::Cylinder, 1.0, PI / 4.0),
            (Primitive::Capsule, 2.0, PI / 4.0 + PI / 6.0),
            (Primitive::Cone, 1.0, PI / 12.0),
            (Primitive::Torus, 0.25, TAU * 0.375 * PI / 64.0),
        ] {
            let mesh = primitive.build(None);
            let half = Vec3::new(0.5, height / 2.0, 0.5);
            let bounds = mesh.bounds();
            assert!(
                bounds.max.abs_diff_eq(half, 1e-5) && bounds.min.abs_diff_eq(-half, 1e-5),
                "{primitive:?} {bounds:?}"
            );
            let mut enclosed = 0.0;
            for triangle in mesh.triangles() {
                let [a, b, c] = triangle.map(|index| mesh.positions[index as usize]);
                let facing = (b - a).cross(c - a).normalize();
                assert!(triangle.iter().all(|&index| facing.dot(mesh.normals[index as usize]) > 0.9), "{primitive:?}");
                enclosed += a.dot(b.cross(c)) / 6.0;
            }
            assert!((enclosed - volume).abs() <= volume * 0.04, "{primitive:?} encloses {enclosed}");
        }
    }
}
