//! Geometry. A file gives each corner of each polygon its own normal and coordinates. Here polygons become triangles,
//! and corners that agree in everything become one vertex.

use foldhash::HashMap;
use glam::{Vec2, Vec3, Vec4};
use maquette_assets::{MeshData, MorphTarget, Part, Topology};

use super::Import;
use super::numbers::{vec3, vec4};
use crate::error::{Read, refuse};

/// What one corner may cost: a vertex with every attribute, its index, and its entry among the known ones.
const CORNER_BYTES: usize = 160;

/// A mesh whose parts have no materials yet.
#[derive(Default)]
pub struct Geometry {
    pub data: MeshData,
    /// For each part, which of a node's materials it has.
    pub material_slots: Vec<usize>,
    /// For each vertex, the file's point that it lies at. Skins and morphs go by those.
    pub points: Vec<u32>,
}

/// Gathers the vertices of one mesh.
struct Welder<'a> {
    mesh: &'a ufbx::Mesh,
    geometry: Geometry,
    /// Each vertex by its point, and the bits of its normal, its coordinates and its colour.
    known: HashMap<(u32, [u32; 11]), u32>,
}

pub fn read(import: &mut Import, mesh: &ufbx::Mesh) -> Read<Geometry> {
    import.budget.spend(mesh.num_indices, CORNER_BYTES)?;
    if mesh.vertex_indices.iter().any(|&point| point as usize >= mesh.vertices.len()) {
        refuse!("a face uses a vertex that the file does not have");
    }
    if mesh.uv_sets.len() > 2 {
        import.warn("only two sets of texture coordinates are read");
    }
    if mesh.color_sets.len() > 1 {
        import.warn("only the first set of vertex colours is read");
    }

    let mut welder = Welder { mesh, geometry: Geometry::default(), known: HashMap::default() };
    // In the order of first use, which is how Luth counts a model's meshes.
    for &slot in &mesh.material_part_usage_order {
        let faces = mesh.material_parts[slot as usize].face_indices.iter().map(|&face| mesh.faces[face as usize]);
        for topology in [Topology::Triangles, Topology::Lines, Topology::Points] {
            let fitting = faces.clone().filter(|face| face.num_indices.min(3) as usize == topology.corners());
            welder.add_part(topology, slot as usize, fitting);
        }
    }
    let mut geometry = welder.geometry;
    for channel in morph_channels(mesh) {
        let target = read_morph_target(import, channel, &geometry.points)?;
        geometry.data.morph_targets.push(target);
    }
    Ok(geometry)
}

impl Welder<'_> {
    fn add_part(&mut self, topology: Topology, slot: usize, faces: impl Iterator<Item = ufbx::Face>) {
        let start = self.geometry.data.indices.len() as u32;
        let mut corners = Vec::new();
        for face in faces {
            corners.clear();
            if topology == Topology::Triangles {
                let triangles = ufbx::triangulate_face_vec(&mut corners, self.mesh, face);
                corners.truncate(triangles as usize * 3);
            } else {
                corners.extend(face.index_begin..face.index_begin + face.num_indices);
            }
            // For the corners that have no normal. Lines and points are drawn unlit.
            let facing = (topology == Topology::Triangles)
                .then(|| vec3(ufbx::get_weighted_face_normal(&self.mesh.vertex_position, face)).normalize_or(Vec3::Y));
            for &corner in &corners {
                let vertex = self.vertex_at(corner as usize, facing);
                self.geometry.data.indices.push(vertex);
            }
        }
        let end = self.geometry.data.indices.len() as u32;
        if end > start {
            self.geometry.data.parts.push(Part::new(topology, start..end, None));
            self.geometry.material_slots.push(slot);
        }
    }

    fn vertex_at(&mut self, corner: usize, facing: Option<Vec3>) -> u32 {
        let mesh = self.mesh;
        let given_normal = value_at(&mesh.vertex_normal.values, &mesh.vertex_normal.indices, corner).map(vec3);
        let normal = facing.map_or(Vec3::ZERO, |facing| given_normal.and_then(Vec3::try_normalize).unwrap_or(facing));
        let uvs = [0, 1].map(|set| {
            let set = &mesh.uv_sets.get(set).filter(|set| set.vertex_uv.exists)?.vertex_uv;
            let uv = value_at(&set.values, &set.indices, corner).unwrap_or_default();
            // The file's V runs up the image.
            Some(Vec2::new(uv.x as f32, 1.0 - uv.y as f32))
        });
        let color = mesh
            .vertex_color
            .exists
            .then(|| value_at(&mesh.vertex_color.values, &mesh.vertex_color.indices, corner).map_or(Vec4::ONE, vec4));

        let mut numbers = [0.0; 11];
        normal.write_to_slice(&mut numbers[0..]);
        uvs[0].unwrap_or_default().write_to_slice(&mut numbers[3..]);
        uvs[1].unwrap_or_default().write_to_slice(&mut numbers[5..]);
        color.unwrap_or_default().write_to_slice(&mut numbers[7..]);
        let point = mesh.vertex_indices[corner];
        let Geometry { data, points, .. } = &mut self.geometry;
        *self.known.entry((point, numbers.map(f32::to_bits))).or_insert_with(|| {
            data.positions.push(vec3(mesh.vertices[point as usize]));
            data.normals.push(normal);
            data.uvs[0].extend(uvs[0]);
            data.uvs[1].extend(uvs[1]);
            data.colors.extend(color.map(linear_color));
            points.push(point);
            points.len() as u32 - 1
        })
    }
}

/// An attribute of a corner. In an OBJ, some faces may lack one that others have.
fn value_at<T: Copy>(values: &[T], indices: &[u32], corner: usize) -> Option<T> {
    values.get(*indices.get(corner)? as usize).copied()
}

/// Vertex colours are written as they look on screen, in sRGB.
fn linear_color(color: Vec4) -> Vec4 {
    let color = color.clamp(Vec4::ZERO, Vec4::ONE);
    let linear = |value: f32| if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) };
    color.truncate().map(linear).extend(color.w)
}

/// What becomes a mesh's morph targets, in order.
pub fn morph_channels(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::BlendChannel> {
    (&mesh.blend_deformers).into_iter().flat_map(|deformer| &deformer.channels)
}

fn read_morph_target(import: &mut Import, channel: &ufbx::BlendChannel, points: &[u32]) -> Read<MorphTarget> {
    let mut target = MorphTarget {
        name: channel.element.name.to_string(),
        default_weight: channel.weight as f32,
        ..MorphTarget::default()
    };
    if channel.keyframes.len() > 1 {
        import.warn("the in-between shapes of morphs are left out");
    }
    import.budget.spend(points.len(), 2 * size_of::<Vec3>())?;
    target.positions = vec![Vec3::ZERO; points.len()];
    let Some(shape) = &channel.target_shape else { return Ok(target) };

    // Most exporters write zeros here, which are not worth keeping.
    if shape.normal_offsets.iter().any(|&offset| vec3(offset) != Vec3::ZERO) {
        target.normals = vec![Vec3::ZERO; points.len()];
    }
    for (vertex, &point) in points.iter().enumerate() {
        // A shape lists only the points that it moves. For any other, this is past the end of its lists.
        let listed = ufbx::get_blend_shape_offset_index(shape, point as usize) as usize;
        let share = shape.offset_weights.get(listed).map_or(1.0, |&share| share as f32);
        if let Some(&offset) = shape.position_offsets.get(listed) {
            target.positions[vertex] = vec3(offset) * share;
        }
        if let (Some(normal), Some(&offset)) = (target.normals.get_mut(vertex), shape.normal_offsets.get(listed)) {
            *normal = vec3(offset) * share;
        }
    }
    Ok(target)
}
