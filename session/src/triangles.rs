//! Rays against one entity's triangles.
//!
//! The first ray to reach a mesh has a tree of boxes built for it, in the mesh's own space, so that all its copies share
//! one. A tree only picks the triangles to try, so a ray meets the same point with it and without.

use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use foldhash::HashMap;
use glam::{Affine3A, Vec3};
use maquette_assets::{Aabb, AssetId, Mesh, Part, Topology};
use maquette_scene::components::MeshRenderer;
use maquette_scene::{EntityId, Scene, SceneRead};
use maquette_viewport::Ray;
use rapier3d::parry::bounding_volume::Aabb as TreeBox;
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy};

/// Trying this many triangles takes a few microseconds, so they get no tree.
const FEW_TRIANGLES: usize = 128;
/// The tree of a mesh with more takes several milliseconds. Another thread builds it, and until then rays try them all.
const MANY_TRIANGLES: usize = 8192;

/// A tree for each part of a mesh, once they are built.
pub(crate) type Trees = Arc<OnceLock<Vec<Bvh>>>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct TriangleHit {
    pub distance: f32,
    /// Of length one, on the side that the ray came from.
    pub normal: Vec3,
}

#[derive(Default)]
pub(crate) struct TriangleIndex {
    /// With the mesh that they are for, since reloading puts another under the same id.
    by_mesh: Mutex<HashMap<AssetId, (Weak<Mesh>, Trees)>>,
}

impl TriangleIndex {
    /// Where a ray first meets an entity's mesh. Faces that are not drawn from that side don't stop it.
    pub fn cast(&self, scene: &Scene, id: EntityId, ray: Ray) -> Option<TriangleHit> {
        let asset = scene.get::<MeshRenderer>(id)?.mesh;
        let trees = self.trees(asset, scene.assets().mesh_or_placeholder(asset));
        cast(scene, id, ray, trees.as_ref().and_then(|trees| trees.get()).map(Vec::as_slice))
    }

    /// Frees the trees of meshes that are gone.
    pub fn collect(&mut self) {
        let by_mesh = self.by_mesh.get_mut().unwrap_or_else(PoisonError::into_inner);
        by_mesh.retain(|_, (mesh, _)| mesh.strong_count() > 0);
    }

    /// `None` for a mesh that is too small to need any.
    pub fn trees(&self, asset: AssetId, mesh: &Arc<Mesh>) -> Option<Trees> {
        let triangles = mesh.indices.len() / 3;
        if triangles <= FEW_TRIANGLES {
            return None;
        }
        let mut by_mesh = self.by_mesh.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((built_for, trees)) = by_mesh.get(&asset)
            && built_for.as_ptr() == Arc::as_ptr(mesh)
        {
            return Some(Arc::clone(trees));
        }
        let trees = Trees::default();
        by_mesh.insert(asset, (Arc::downgrade(mesh), Arc::clone(&trees)));
        let (mesh, built) = (Arc::clone(mesh), Arc::clone(&trees));
        let build = move || {
            built.get_or_init(|| mesh.parts.iter().map(|part| tree_of(&mesh, part)).collect());
        };
        if triangles > MANY_TRIANGLES {
            std::thread::spawn(build);
        } else {
            build();
        }
        Some(trees)
    }
}

pub(crate) fn triangles_of<'a>(mesh: &'a Mesh, part: &Part) -> &'a [[u32; 3]] {
    if part.topology == Topology::Triangles { mesh.indices_of(part).as_chunks().0 } else { &[] }
}

fn tree_of(mesh: &Mesh, part: &Part) -> Bvh {
    let boxes = triangles_of(mesh, part).iter().map(|triangle| {
        let bounds = Aabb::around(triangle.map(|vertex| mesh.positions[vertex as usize]));
        TreeBox::new(bounds.min, bounds.max)
    });
    Bvh::from_iter(BvhBuildStrategy::Binned, boxes.enumerate())
}

/// With no `trees`, it tries every triangle.
pub(crate) fn cast(scene: &Scene, id: EntityId, ray: Ray, trees: Option<&[Bvh]>) -> Option<TriangleHit> {
    let (renderer, assets, world_from_local) = (scene.get::<MeshRenderer>(id)?, scene.assets(), scene.world(id));
    let mesh = assets.mesh_or_placeholder(renderer.mesh);
    let winding = world_from_local.matrix3.determinant().signum();
    let search = trees.and_then(|trees| Some((trees, LocalRay::new(ray, &world_from_local, mesh)?)));

    let mut nearest: Option<TriangleHit> = None;
    for (index, part) in mesh.parts.iter().enumerate() {
        let material = renderer.material.or(part.material).and_then(|id| assets.material(id));
        let is_two_sided = material.is_some_and(|material| material.double_sided);
        let mut try_triangle = |triangle: [u32; 3]| {
            let corners = triangle.map(|vertex| world_from_local.transform_point3(mesh.positions[vertex as usize]));
            let Some((distance, normal)) = cast_at_triangle(ray, corners) else { return };
            let facing = -normal.dot(ray.direction).signum();
            if (is_two_sided || facing == winding) && nearest.is_none_or(|hit| distance < hit.distance) {
                nearest = Some(TriangleHit { distance, normal: normal * facing });
            }
        };
        let triangles = triangles_of(mesh, part);
        match &search {
            Some((trees, local)) => {
                for crossed in local.crossed(&trees[index]) {
                    try_triangle(triangles[crossed as usize]);
                }
            }
            None => {
                for &triangle in triangles {
                    try_triangle(triangle);
                }
            }
        }
    }
    nearest
}

/// A ray in a mesh's space.
struct LocalRay {
    ray: Ray,
    /// Covers what rounding can move a triangle by, between this space and the world's, where it is tried.
    padding: f32,
}

impl LocalRay {
    /// `None` for a mesh that is scaled flat.
    fn new(ray: Ray, world_from_local: &Affine3A, mesh: &Mesh) -> Option<Self> {
        let local_from_world = world_from_local.inverse();
        let origin = local_from_world.transform_point3(ray.origin);
        let direction = local_from_world.transform_vector3(ray.direction);
        let mesh_reach = mesh.bounds().min.abs().max(mesh.bounds().max.abs()).max_element();
        let world_reach = ray.origin.length() + world_from_local.translation.length();
        let shrinkage = local_from_world.matrix3.abs().mul_vec3(Vec3::ONE).max_element();
        let padding = 1e-4 * mesh_reach + 2e-6 * world_reach * shrinkage;
        (local_from_world.is_finite() && padding.is_finite())
            .then_some(Self { ray: Ray { origin, direction }, padding })
    }

    /// The triangles whose boxes it crosses. They are in the mesh's order, which settles ties.
    fn crossed(&self, tree: &Bvh) -> Vec<u32> {
        let crosses = |min, max| entry(self.ray, &Aabb { min, max }, self.padding).is_some();
        let mut triangles = Vec::from_iter(tree.leaves(|node| crosses(node.mins(), node.maxs())));
        triangles.sort_unstable();
        triangles
    }
}

/// How far along the ray enters a box. The box is padded, so that a flat one and a ray along its side are no trouble.
pub(crate) fn entry(ray: Ray, bounds: &Aabb, padding: f32) -> Option<f32> {
    let [a, b] = [bounds.min - padding, bounds.max + padding].map(|corner| (corner - ray.origin) / ray.direction);
    let (enter, leave) = (a.min(b).max_element().max(0.0), a.max(b).min_element());
    (enter <= leave && !bounds.is_empty()).then_some(enter)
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
    use fastrand::Rng;
    use maquette_assets::MeshData;
    use maquette_scene::Transform;

    use super::*;

    /// Rough ground from −1 to 1 whose triangles are in no order, in two parts with some lines between them.
    fn ground(side: u32, rng: &mut Rng) -> Mesh {
        let across = |step: u32| step as f32 / (side - 1) as f32 * 2.0 - 1.0;
        let corner = |index: u32| Vec3::new(across(index % side), rng.f32() / side as f32, across(index / side));
        let positions = Vec::from_iter((0..side * side).map(corner));
        let squares = (0..side * (side - 1)).filter(|index| index % side != side - 1);
        let mut triangles =
            Vec::from_iter(squares.flat_map(|at| [[at, at + side, at + 1], [at + 1, at + side, at + side + 1]]));
        rng.shuffle(&mut triangles);
        let indices = triangles.into_flattened();
        let parts = vec![
            Part::new(Topology::Triangles, 0..300, None),
            Part::new(Topology::Lines, 300..306, None),
            Part::new(Topology::Triangles, 306..indices.len() as u32, None),
        ];
        let normals = vec![Vec3::Y; positions.len()];
        Mesh::new(MeshData { positions, normals, parts, indices, ..Default::default() }).unwrap()
    }

    #[test]
    fn a_ray_meets_what_a_search_of_every_triangle_does_even_after_a_reload() {
        let (mut scene, index, mut rng) = (Scene::new(), TriangleIndex::default(), Rng::with_seed(3));
        let (id, asset, mut hits) = (scene.create("Ground").unwrap(), AssetId::random(), 0);
        scene.insert(id, MeshRenderer::new(asset)).unwrap();
        for round in 0..600 {
            if round % 100 == 0 {
                scene.assets_mut().insert(asset, "Ground", None, ground(rng.u32(12..24), &mut rng));
            }
            let mut random = || Vec3::from([(); 3].map(|()| rng.f32() * 2.0 - 1.0));
            let (far, flat) = (if round % 3 == 0 { 5000.0 } else { 1.0 }, Vec3::ONE.with_y((round % 7) as f32));
            let transform =
                Transform::at(random() * far).with_rotation(random() * 180.0).with_scale(random() * 6.0 * flat);
            scene.set_transform(id, transform).unwrap();
            scene.propagate();
            let origin = transform.position + random() * 9.0;
            let ray = Ray { origin, direction: (transform.position + random() - origin).normalize() };
            let hit = index.cast(&scene, id, ray);
            assert_eq!(hit, cast(&scene, id, ray, None), "round {round}");
            hits += usize::from(hit.is_some());
        }
        assert!(hits > 100, "{hits}");
    }

    #[test]
    fn a_large_mesh_gets_its_trees_once_and_a_ray_tries_few_triangles() {
        let (mut index, asset) = (TriangleIndex::default(), AssetId::random());
        let mesh = Arc::new(ground(100, &mut Rng::with_seed(4)));
        let trees = index.trees(asset, &mesh).unwrap();
        assert!(Arc::ptr_eq(&trees, &index.trees(asset, &mesh).unwrap()));
        let down = Ray { origin: Vec3::new(0.3, 5.0, -0.2), direction: Vec3::NEG_Y };
        let down = LocalRay::new(down, &Affine3A::IDENTITY, &mesh).unwrap();
        let tried: usize = trees.wait().iter().map(|tree| down.crossed(tree).len()).sum();
        assert!((1..=8).contains(&tried), "{tried}");

        index.trees(AssetId::random(), &Arc::new(ground(12, &mut Rng::with_seed(5))));
        index.collect();
        assert_eq!(Vec::from_iter(index.by_mesh.into_inner().unwrap().into_keys()), [asset]);
    }
}
