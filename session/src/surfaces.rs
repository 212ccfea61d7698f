//! Rays against the level's meshes, for setting things down on them.
//!
//! A GPU pick won't do here: things must land on a locked floor, fall in directions that the camera doesn't see, and
//! know which way a surface faces. So the meshes' world bounds are kept by slot, under a tree of boxes round runs of
//! slots. It is made by the first ray, and after that an edit only marks the slots that the next ray must measure again.
//! A large mesh has boxes round runs of its triangles too, so a ray need not try them all.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use foldhash::HashMap;
use glam::Vec3;
use maquette_assets::{Aabb, AssetId, Mesh, Topology};
use maquette_scene::components::MeshRenderer;
use maquette_scene::{Change, Changes, EntityId, Epoch, Scene, SceneRead};
use maquette_viewport::Ray;
use rayon::prelude::*;

use crate::bounds::MeshBounds;

/// How many boxes lie under each box of the level above.
const RUN: usize = 32;
/// Enough that the top level is short for any scene.
const LEVELS: usize = 4;
/// The indices of the triangles under one box. Modellers and exporters keep neighbours together.
const RUN_INDICES: usize = 3 * 128;

/// A box round each run of triangles of each part of a mesh, in its own space.
type TriangleRuns = Arc<Vec<Vec<Aabb>>>;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Contact {
    pub point: Vec3,
    /// Of length one, on the side that the ray came from.
    pub normal: Vec3,
}

#[derive(Default)]
pub(crate) struct Surfaces {
    /// Of the scene that was measured, if one has been.
    epoch: Option<Epoch>,
    /// A box for each slot, then one for each run of those, and so on.
    levels: [Vec<Aabb>; LEVELS],
    stale_slots: Vec<u32>,
    /// Each mesh's own bounds when it was measured, to notice one that is loaded or reloaded.
    meshes: MeshBounds,
    assets_revision: u64,
    /// Made by the first ray that reaches each mesh, with the mesh that they are for.
    triangle_runs: Mutex<HashMap<AssetId, (Weak<Mesh>, TriangleRuns)>>,
}

impl Surfaces {
    /// Notes what has changed. Once that adds up to the whole scene it is let go, so an unused tree costs nothing.
    pub fn update(&mut self, changes: &Changes) {
        if self.epoch.is_none() {
            return;
        }
        if self.stale_slots.len() + changes.len() > self.levels[0].len() {
            *self = Self::default();
            return;
        }
        let reshaped = changes.matching(Change::WORLD | Change::COMPONENTS | Change::DESTROYED);
        self.stale_slots.extend(reshaped.map(|(slot, _)| slot));
    }

    /// Catches up with the scene, before rays are [cast](Self::cast). Returns how many slots it measured.
    pub fn refresh(&mut self, scene: &Scene) -> usize {
        let assets = scene.assets();
        let is_reshaped = |id: AssetId| match (self.meshes.0.get(&id), assets.mesh(id)) {
            (Some(&measured), Some(mesh)) => mesh.bounds() != measured,
            _ => false,
        };
        let any_is_reshaped = || match assets.written_since(self.assets_revision) {
            Some(mut written) => written.any(is_reshaped),
            None => self.meshes.0.keys().copied().any(is_reshaped),
        };
        if self.epoch != Some(scene.epoch()) || any_is_reshaped() {
            *self = Self { stale_slots: (0..scene.slot_count()).collect(), ..Self::default() };
        }
        (self.epoch, self.assets_revision) = (Some(scene.epoch()), assets.revision());
        for (level, boxes) in (0..).zip(&mut self.levels) {
            boxes.resize((scene.slot_count() as usize).div_ceil(RUN.pow(level)), Aabb::EMPTY);
        }

        let mut stale = std::mem::take(&mut self.stale_slots);
        stale.retain(|&slot| slot < scene.slot_count());
        stale.sort_unstable();
        stale.dedup();
        let measured = stale.len();
        self.measure(scene, &stale);
        for level in 1..LEVELS {
            stale.iter_mut().for_each(|index| *index /= RUN as u32);
            stale.dedup();
            for index in stale.iter().map(|&index| index as usize) {
                let run = self.levels[level - 1][index * RUN..].iter().take(RUN);
                self.levels[level][index] = run.fold(Aabb::EMPTY, |all, &bounds| all.union(bounds));
            }
        }
        measured
    }

    /// `slots` are sorted.
    fn measure(&mut self, scene: &Scene, slots: &[u32]) {
        const SLOTS_PER_JOB: usize = 1 << 14;
        let measure_run = |(job, boxes): (usize, &mut [Aabb])| {
            let (first, mut meshes) = (job * SLOTS_PER_JOB, MeshBounds::default());
            let [start, end] =
                [first, first + boxes.len()].map(|edge| slots.partition_point(|&slot| (slot as usize) < edge));
            for &slot in &slots[start..end] {
                let in_world = |id| Some(meshes.of(scene, id)?.transformed(&scene.world(id)));
                boxes[slot as usize - first] = scene.entity_at(slot).and_then(in_world).unwrap_or(Aabb::EMPTY);
            }
            meshes.0
        };
        let boxes = &mut self.levels[0];
        let met: Vec<_> = if slots.len() > SLOTS_PER_JOB {
            boxes.par_chunks_mut(SLOTS_PER_JOB).enumerate().map(measure_run).collect()
        } else {
            vec![measure_run((0, boxes))]
        };
        self.meshes.0.extend(met.into_iter().flatten());
    }

    /// The first surface of a solid entity along a ray. Faces that are not drawn from that side don't stop it.
    pub fn cast(&self, scene: &Scene, ray: Ray, is_solid: impl Fn(EntityId) -> bool) -> Option<Contact> {
        let mut crossed = self.crossed_slots(ray);
        crossed.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut nearest = (f32::INFINITY, Vec3::ZERO);
        for (entry, slot) in crossed {
            if entry > nearest.0 {
                break;
            }
            let hit = scene.entity_at(slot).filter(|&id| is_solid(id)).and_then(|id| self.cast_at_mesh(scene, id, ray));
            nearest = hit.filter(|hit| hit.0 < nearest.0).unwrap_or(nearest);
        }
        nearest.0.is_finite().then(|| Contact { point: ray.at(nearest.0), normal: nearest.1 })
    }

    /// How far along a ray an entity's mesh is, and its normal there.
    fn cast_at_mesh(&self, scene: &Scene, id: EntityId, ray: Ray) -> Option<(f32, Vec3)> {
        let asset = scene.get::<MeshRenderer>(id)?.mesh;
        let (mesh, local_from_world) = (scene.assets().mesh_or_placeholder(asset), scene.world(id).inverse());
        if mesh.indices.len() <= RUN_INDICES || !local_from_world.is_finite() {
            return cast_at_runs(scene, id, ray, |_, _| true);
        }
        let origin = local_from_world.transform_point3(ray.origin);
        let local_ray = Ray { origin, direction: local_from_world.transform_vector3(ray.direction).normalize() };
        let runs = self.triangle_runs(asset, mesh);
        cast_at_runs(scene, id, ray, |part, run| entry(local_ray, &runs[part][run]).is_some())
    }

    fn triangle_runs(&self, asset: AssetId, mesh: &Arc<Mesh>) -> TriangleRuns {
        let mut known = self.triangle_runs.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, runs)) = known.get(&asset).filter(|(measured, _)| measured.as_ptr() == Arc::as_ptr(mesh)) {
            return Arc::clone(runs);
        }
        let around = |run: &[u32]| Aabb::around(run.iter().map(|&vertex| mesh.positions[vertex as usize]));
        let parts = mesh.parts.iter().map(|part| mesh.indices_of(part).chunks(RUN_INDICES).map(around).collect());
        let runs = Arc::new(parts.collect());
        known.insert(asset, (Arc::downgrade(mesh), Arc::clone(&runs)));
        runs
    }

    /// The slots whose boxes a ray crosses, each with how far along it enters.
    fn crossed_slots(&self, ray: Ray) -> Vec<(f32, u32)> {
        let runs_at_top = self.levels[LEVELS - 1].len().div_ceil(RUN) as u32;
        self.levels.iter().rev().fold((0..runs_at_top).map(|run| (0.0, run)).collect(), |runs: Vec<_>, boxes| {
            let members = runs.into_iter().flat_map(|(_, run)| (run * RUN as u32..).take(RUN));
            members.filter_map(|index| Some((entry(ray, boxes.get(index as usize)?)?, index))).collect()
        })
    }
}

/// How far along the ray enters a box. The box is padded, so that a flat one and a ray along its side are no trouble.
fn entry(ray: Ray, bounds: &Aabb) -> Option<f32> {
    let [a, b] = [bounds.min - 1e-3, bounds.max + 1e-3].map(|corner| (corner - ray.origin) / ray.direction);
    let (enter, leave) = (a.min(b).max_element().max(0.0), a.max(b).min_element());
    (enter <= leave && !bounds.is_empty()).then_some(enter)
}

/// Tries the triangles of the runs that `may_hit` picks out, by their part and their place in it.
fn cast_at_runs(
    scene: &Scene,
    id: EntityId,
    ray: Ray,
    may_hit: impl Fn(usize, usize) -> bool + Copy,
) -> Option<(f32, Vec3)> {
    let (renderer, assets, world_from_local) = (scene.get::<MeshRenderer>(id)?, scene.assets(), scene.world(id));
    let mesh = assets.mesh_or_placeholder(renderer.mesh);
    let winding = world_from_local.matrix3.determinant().signum();
    let solid_parts = mesh.parts.iter().enumerate().filter(|(_, part)| part.topology == Topology::Triangles);
    let hits = solid_parts.flat_map(|(index, part)| {
        let material = renderer.material.or(part.material).and_then(|id| assets.material(id));
        let is_two_sided = material.is_some_and(|material| material.double_sided);
        let runs = mesh.indices_of(part).chunks(RUN_INDICES).enumerate().filter(move |&(run, _)| may_hit(index, run));
        runs.flat_map(|(_, run)| run.chunks_exact(3)).filter_map(move |indices| {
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

#[cfg(test)]
mod tests {
    use maquette_assets::Primitive;
    use maquette_scene::{Place, Transform};

    use super::*;

    fn add_cube(scene: &mut Scene, parent: Option<EntityId>, position: Vec3) {
        let id = scene.create_at(Place { parent, before: None }, "Cube", Transform::at(position)).unwrap();
        scene.insert(id, MeshRenderer::new(Primitive::Cube.id())).unwrap();
    }

    #[test]
    fn through_random_edits_a_ray_meets_what_a_search_of_every_mesh_does() {
        let (mut scene, mut surfaces, mut rng) = (Scene::new(), Surfaces::default(), fastrand::Rng::with_seed(7));
        let mut hits = 0;
        for _ in 0..600 {
            let spot = Vec3::from([(); 3].map(|()| rng.f32() * 6.0 - 3.0));
            match (rng.u8(..10), scene.entity_at(rng.u32(..=scene.slot_count()))) {
                (0, Some(id)) => scene.destroy(id).unwrap(),
                (1, Some(id)) => _ = scene.remove::<MeshRenderer>(id),
                (2..5, Some(id)) => scene.set_transform(id, Transform::at(spot)).unwrap(),
                (kind, parent) => add_cube(&mut scene, parent.filter(|_| kind == 9), spot),
            }
            surfaces.update(&scene.take_changes());
            if rng.bool() {
                let ray = Ray { origin: spot.with_y(50.0), direction: Vec3::NEG_Y };
                let nearest = scene
                    .entities()
                    .filter_map(|id| Some(cast_at_runs(&scene, id, ray, |_, _| true)?.0))
                    .reduce(f32::min);
                surfaces.refresh(&scene);
                let contact = surfaces.cast(&scene, ray, |_| true);
                assert_eq!(contact.map(|contact| contact.point), nearest.map(|distance| ray.at(distance)));
                hits += usize::from(contact.is_some());
            }
        }
        assert!(hits > 100);
    }

    #[test]
    fn a_ray_meets_a_large_mesh_where_a_search_of_every_triangle_does() {
        let (mut scene, surfaces, mut rng) = (Scene::new(), Surfaces::default(), fastrand::Rng::with_seed(3));
        let mut random = || Vec3::from([(); 3].map(|()| rng.f32() * 2.0 - 1.0));
        let id = scene.create("Ring").unwrap();
        scene.insert(id, MeshRenderer::new(Primitive::Torus.id())).unwrap();
        assert!(scene.assets().mesh_or_placeholder(Primitive::Torus.id()).indices.len() > 2 * RUN_INDICES);
        let mut hits = 0;
        for _ in 0..300 {
            let transform = Transform::at(random()).with_rotation(random() * 180.0).with_scale(random() * 6.0);
            scene.set_transform(id, transform).unwrap();
            scene.propagate();
            let origin = random() * 9.0;
            let ray = Ray { origin, direction: (transform.position + random() - origin).normalize() };
            let hit = surfaces.cast_at_mesh(&scene, id, ray);
            assert_eq!(hit, cast_at_runs(&scene, id, ray, |_, _| true));
            hits += usize::from(hit.is_some());
        }
        assert!(hits > 30, "{hits}");
    }

    #[test]
    fn after_one_edit_one_slot_is_measured() {
        let (mut scene, mut surfaces) = (Scene::new(), Surfaces::default());
        (0..2000).for_each(|index| add_cube(&mut scene, None, Vec3::X * index as f32));
        surfaces.update(&scene.take_changes());
        assert_eq!(surfaces.refresh(&scene), 2000);
        scene.set_transform(scene.entity_at(1500).unwrap(), Transform::at(Vec3::Y)).unwrap();
        surfaces.update(&scene.take_changes());
        assert_eq!(surfaces.refresh(&scene), 1);
    }
}
