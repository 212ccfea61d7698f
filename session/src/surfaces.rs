//! Rays against the level's meshes, for setting things down on them.
//!
//! A GPU pick won't do here: things must land on a locked floor, fall in directions that the camera doesn't see, and
//! know which way a surface faces. The meshes' world bounds are listed once, when the tool starts, in runs of
//! neighbours with a box round each run; a ray then visits only the runs and meshes that it crosses.

use glam::Vec3;
use maquette_assets::{Aabb, Topology};
use maquette_scene::components::MeshRenderer;
use maquette_scene::{EntityId, Scene, SceneRead};
use maquette_viewport::Ray;

const RUN_LENGTH: usize = 128;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Contact {
    pub point: Vec3,
    /// Of length one, on the side that the ray came from.
    pub normal: Vec3,
}

#[derive(Default)]
pub(crate) struct Surfaces {
    meshes: Vec<(EntityId, Aabb)>,
    runs: Vec<Aabb>,
}

impl Surfaces {
    /// Adds those of `entities` that draw a mesh.
    pub fn extend(&mut self, scene: &Scene, entities: impl Iterator<Item = EntityId>) {
        for id in entities {
            let Some(renderer) = scene.get::<MeshRenderer>(id) else { continue };
            let bounds = scene.assets().mesh_or_placeholder(renderer.mesh).bounds().transformed(&scene.world(id));
            match self.runs.get_mut(self.meshes.len() / RUN_LENGTH) {
                Some(run) => *run = run.union(bounds),
                None => self.runs.push(bounds),
            }
            self.meshes.push((id, bounds));
        }
    }

    /// The first surface along a ray. Faces that are not drawn from that side don't stop it.
    pub fn cast(&self, scene: &Scene, ray: Ray) -> Option<Contact> {
        let runs = self.runs.iter().zip(self.meshes.chunks(RUN_LENGTH)).filter(|(run, _)| entry(ray, run).is_some());
        let mut crossed: Vec<_> =
            runs.flat_map(|(_, meshes)| meshes).filter_map(|(id, bounds)| Some((entry(ray, bounds)?, *id))).collect();
        crossed.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut nearest = (f32::INFINITY, Vec3::ZERO);
        for (entry, id) in crossed {
            if entry > nearest.0 {
                break;
            }
            nearest = cast_at_mesh(scene, id, ray).filter(|hit| hit.0 < nearest.0).unwrap_or(nearest);
        }
        nearest.0.is_finite().then(|| Contact { point: ray.at(nearest.0), normal: nearest.1 })
    }
}

/// How far along the ray enters a box. The box is padded, so that a flat one and a ray along its side are no trouble.
fn entry(ray: Ray, bounds: &Aabb) -> Option<f32> {
    let [a, b] = [bounds.min - 1e-3, bounds.max + 1e-3].map(|corner| (corner - ray.origin) / ray.direction);
    let (enter, leave) = (a.min(b).max_element().max(0.0), a.max(b).min_element());
    (enter <= leave).then_some(enter)
}

fn cast_at_mesh(scene: &Scene, id: EntityId, ray: Ray) -> Option<(f32, Vec3)> {
    let (renderer, assets, world_from_local) = (scene.get::<MeshRenderer>(id)?, scene.assets(), scene.world(id));
    let mesh = assets.mesh_or_placeholder(renderer.mesh);
    let winding = world_from_local.matrix3.determinant().signum();
    let hits = mesh.parts.iter().filter(|part| part.topology == Topology::Triangles).flat_map(|part| {
        let material = renderer.material.or(part.material).and_then(|id| assets.material(id));
        let is_two_sided = material.is_some_and(|material| material.double_sided);
        mesh.indices_of(part).chunks_exact(3).filter_map(move |indices| {
            let corners =
                [0, 1, 2].map(|corner| world_from_local.transform_point3(mesh.positions[indices[corner] as usize]));
            let (distance, normal) = cast_at_triangle(ray, corners)?;
            let facing = -normal.dot(ray.direction).signum();
            (is_two_sided || facing == winding).then_some((distance, normal * facing))
        })
    });
    hits.min_by(|a, b| a.0.total_cmp(&b.0))
}

/// Möller and Trumbore's test, slightly generous so that a ray can't slip through the seam between two triangles.
fn cast_at_triangle(ray: Ray, [a, b, c]: [Vec3; 3]) -> Option<(f32, Vec3)> {
    const SLACK: f32 = 1e-5;
    let (ab, ac, from_a) = (b - a, c - a, ray.origin - a);
    let (normal, across) = (ab.cross(ac), from_a.cross(ray.direction));
    let scale = -1.0 / normal.dot(ray.direction);
    let (u, v, distance) = (ac.dot(across) * scale, -ab.dot(across) * scale, from_a.dot(normal) * scale);
    let is_inside = u >= -SLACK && v >= -SLACK && u + v <= 1.0 + SLACK;
    (is_inside && distance >= 0.0).then(|| (distance, normal.normalize()))
}
