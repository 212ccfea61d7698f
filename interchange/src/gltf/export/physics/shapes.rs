//! A collider with its scale baked in, as Play would make it. Colliders of the same meshes at the same scale share one.

use std::f32::consts::PI;
use std::rc::Rc;

use foldhash::HashMap;
use glam::{Affine3A, Mat3A, Quat, Vec3};
use maquette_assets::{Aabb, AssetId, MeshData};
use maquette_scene::components::{Collider, Shape};
use maquette_scene::{EntityId, Scene, Transform};
use serde_json::{Value, json};

use super::super::glb::{Glb, numbers};
use crate::collision_mesh::{append, drawn_meshes};
use crate::gltf::bearing::rotation_of;
use crate::gltf::schema::gl;

const LEAST_METRES: f32 = 1e-5;

pub struct BakedShape {
    pub position: Vec3,
    pub rotation: Quat,
    pub form: BakedForm,
}

pub enum BakedForm {
    Box {
        size: Vec3,
    },
    Sphere {
        radius: f32,
    },
    /// `length` leaves out the caps.
    Capsule {
        radius: f32,
        length: f32,
    },
    Hull(Rc<BakedMesh>),
    Triangles(Rc<BakedMesh>),
}

pub struct BakedMesh {
    /// Tells it from the others of this export.
    pub number: usize,
    /// No two are the same.
    pub points: Vec<Vec3>,
    pub indices: Vec<u32>,
    volume: f32,
    center: Vec3,
}

/// A mesh, and its matrix in the shape's space, rounded.
type PieceKey = (AssetId, [i64; 12]);

#[derive(Default)]
pub struct ShapeBaker {
    meshes: HashMap<Vec<PieceKey>, Rc<BakedMesh>>,
    /// The index in the file of each mesh that has been written, by its number and the text of its extras.
    written: HashMap<(usize, String), usize>,
    /// The index of each of `OMI_physics_shape`'s shapes, by its text.
    pub omi_shapes: HashMap<String, usize>,
}

impl ShapeBaker {
    /// The collider of `id`, in a space with no scale. An error is the rest of a sentence about the collider.
    pub fn bake(
        &mut self,
        scene: &Scene,
        id: EntityId,
        body_from_entity: Affine3A,
        must_be_convex: bool,
    ) -> Result<BakedShape, &'static str> {
        let collider = scene.get::<Collider>(id).ok_or("is not there")?;
        let entity_from_shape = Transform::at(collider.offset).with_rotation(collider.rotation).matrix();
        let body_from_shape = body_from_entity * entity_from_shape;
        let axes = body_from_shape.matrix3;
        let rotation = rotation_of(axes);
        let scale = Vec3::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length());
        let sized = |size: Vec3| match body_from_shape.is_finite() && size.is_finite() {
            true if size.min_element() >= LEAST_METRES => Ok(size),
            true => Err("has a size of zero"),
            false => Err("is too large"),
        };

        let form = match collider.shape {
            Shape::Box { half_extents } => BakedForm::Box { size: sized(half_extents * scale * 2.0)? },
            Shape::Sphere { radius } => {
                BakedForm::Sphere { radius: sized(Vec3::splat(radius * scale.max_element()))?.x }
            }
            Shape::Capsule { radius, half_height } => {
                // Stretching can't flatten the caps, so the whole length is what follows the scale.
                let (half_length, radius) = ((half_height + radius) * scale.y, radius * scale.x.max(scale.z));
                sized(Vec3::new(radius, half_length, radius))?;
                BakedForm::Capsule { radius, length: 2.0 * (half_length - radius).max(0.0) }
            }
            Shape::Hull { mesh } | Shape::Mesh { mesh } => {
                sized(scale)?;
                let baked_from_shape = Affine3A::from_mat3((Mat3A::from_quat(rotation.inverse()) * axes).into());
                let baked = self.bake_meshes(scene, id, mesh, baked_from_shape)?;
                let is_hull = must_be_convex || matches!(collider.shape, Shape::Hull { .. });
                if is_hull { BakedForm::Hull(baked) } else { BakedForm::Triangles(baked) }
            }
            _ => return Err("has a shape that can't be exported"),
        };
        Ok(BakedShape { position: body_from_shape.translation.into(), rotation, form })
    }

    fn bake_meshes(
        &mut self,
        scene: &Scene,
        id: EntityId,
        named: Option<AssetId>,
        baked_from_shape: Affine3A,
    ) -> Result<Rc<BakedMesh>, &'static str> {
        let mut pieces = named.map_or_else(|| drawn_meshes(scene, id), |mesh| vec![(id, mesh, Affine3A::IDENTITY)]);
        let mut key = Vec::new();
        for (_, mesh, matrix) in &mut pieces {
            *matrix = baked_from_shape * *matrix;
            key.push((*mesh, matrix.to_cols_array().map(|part| (f64::from(part) * 1e6).round() as i64)));
        }
        if let Some(known) = self.meshes.get(&key) {
            return Ok(Rc::clone(known));
        }
        let mut data = MeshData::default();
        for (_, mesh, baked_from_mesh) in pieces {
            append(&mut data, scene.assets().mesh(mesh).ok_or("takes its shape from a missing mesh")?, baked_from_mesh);
        }
        let baked = Rc::new(BakedMesh::welded(&data, self.meshes.len()));
        if baked.indices.is_empty() || !baked.points.iter().all(|point| point.is_finite()) {
            return Err("has no mesh to take its shape from");
        }
        self.meshes.insert(key, Rc::clone(&baked));
        Ok(baked)
    }

    /// Its index among the file's meshes.
    pub fn write_mesh(&mut self, glb: &mut Glb, mesh: &BakedMesh, extras: Option<Value>) -> usize {
        let key = (mesh.number, extras.as_ref().map(Value::to_string).unwrap_or_default());
        if let Some(&index) = self.written.get(&key) {
            return index;
        }
        let positions = glb.floats(bytemuck::cast_slice(&mesh.points), 3, Some(gl::ARRAY_BUFFER));
        let indices = glb.integers(&mesh.indices, 1, gl::ELEMENT_ARRAY_BUFFER);
        // Nobody sees these, but Bevy takes apart a mesh that has none, and Avian can then make nothing of it.
        let normals: Vec<_> = mesh.points.iter().map(|&point| (point - mesh.center).normalize_or(Vec3::Y)).collect();
        let normals = glb.floats(bytemuck::cast_slice(&normals), 3, Some(gl::ARRAY_BUFFER));
        let primitive = json!({"attributes": {"POSITION": positions, "NORMAL": normals}, "indices": indices});
        let mut object = json!({"name": format!("Collider {}", self.written.len() + 1), "primitives": [primitive]});
        if let Some(extras) = extras {
            object["extras"] = extras;
        }
        let index = glb.push("meshes", &object);
        self.written.insert(key, index);
        index
    }

    pub fn meshes_written(&self) -> usize {
        self.written.len()
    }
}

impl BakedMesh {
    /// Vertices that differed only in their normals or UVs become one, so that an engine sees which triangles meet.
    fn welded(data: &MeshData, number: usize) -> Self {
        let (mut points, mut indices) = (Vec::new(), Vec::new());
        let mut known = HashMap::default();
        for triangle in data.indices.as_chunks::<3>().0 {
            let [a, b, c] = triangle.map(|index| {
                // Adding zero makes one of 0 and -0.
                let point = data.positions[index as usize] + Vec3::ZERO;
                *known.entry(point.to_array().map(f32::to_bits)).or_insert_with(|| {
                    points.push(point);
                    points.len() as u32 - 1
                })
            });
            if a != b && b != c && c != a {
                indices.extend([a, b, c]);
            }
        }
        let (volume, center) = enclosed(&points, &indices);
        Self { number, points, indices, volume, center }
    }
}

/// The volume within some triangles, and its centre: the sum of a tetrahedron from the middle to each.
fn enclosed(points: &[Vec3], indices: &[u32]) -> (f32, Vec3) {
    let bounds = points.iter().fold(Aabb::EMPTY, |bounds, &point| bounds.including(point));
    let middle = bounds.center();
    let (mut volume, mut moment) = (0.0, Vec3::ZERO);
    for triangle in indices.as_chunks::<3>().0 {
        let [a, b, c] = triangle.map(|index| points[index as usize] - middle);
        let tetrahedron = a.dot(b.cross(c)) / 6.0;
        volume += tetrahedron;
        moment += (a + b + c) / 4.0 * tetrahedron;
    }
    let box_volume = 8.0 * bounds.half_extents().element_product();
    // A hull touches every side of its box, so triangles that enclose far less are open or hollow, and no guide to it.
    if volume > box_volume / 8.0 { (volume, middle + moment / volume) } else { (box_volume / 2.0, middle) }
}

impl BakedShape {
    /// Its node, for a parent that has this scale in the world.
    pub fn node(&self, owner: &str, inherited_scale: Vec3) -> Value {
        let mut node = json!({"name": format!("{owner} collider")});
        if self.position != Vec3::ZERO {
            node["translation"] = numbers((self.position / inherited_scale).to_array());
        }
        if self.rotation != Quat::IDENTITY {
            node["rotation"] = numbers(self.rotation.to_array().map(|part| part.clamp(-1.0, 1.0)));
        }
        if inherited_scale != Vec3::ONE {
            node["scale"] = numbers(inherited_scale.recip().to_array());
        }
        node
    }

    /// Its volume, and the centre of that in the body's space.
    pub fn bulk(&self) -> (f32, Vec3) {
        let ball = |radius: f32| 4.0 / 3.0 * PI * radius.powi(3);
        let (volume, center) = match &self.form {
            BakedForm::Box { size } => (size.element_product(), Vec3::ZERO),
            BakedForm::Sphere { radius } => (ball(*radius), Vec3::ZERO),
            BakedForm::Capsule { radius, length } => (ball(*radius) + PI * radius * radius * length, Vec3::ZERO),
            BakedForm::Hull(mesh) | BakedForm::Triangles(mesh) => (mesh.volume, mesh.center),
        };
        (volume, self.position + self.rotation * center)
    }
}
