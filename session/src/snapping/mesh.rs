//! One entity's mesh, walked from the most promising triangles to the least.

use std::cell::RefCell;
use std::sync::Arc;

use glam::{Affine3A, Vec3};
use maquette_assets::{Aabb, Mesh};
use maquette_scene::components::MeshRenderer;
use maquette_scene::{EntityId, Scene, SceneRead};
use smallvec::SmallVec;

use crate::triangles::{Trees, TriangleIndex, triangles_of};

/// Two faces are one flat face if the sine of the angle between them is less. That is about a fifth of a degree.
const FLAT: f32 = 0.003;

/// A mesh where it stands.
pub(super) struct PlacedMesh<'a> {
    mesh: &'a Arc<Mesh>,
    trees: Option<Trees>,
    world_from_local: Affine3A,
}

#[derive(Clone, Copy)]
pub(super) struct Triangle {
    /// In world space.
    pub corners: [Vec3; 3],
    /// Indexes the mesh's parts.
    pub part: usize,
    /// In the mesh's own space, where shared corners are equal to the bit.
    local: [Vec3; 3],
}

impl Triangle {
    /// The side that starts at a corner.
    pub fn side(&self, corner: usize) -> [Vec3; 2] {
        [self.corners[corner], self.corners[(corner + 1) % 3]]
    }
}

impl<'a> PlacedMesh<'a> {
    pub fn new(scene: &'a Scene, index: &TriangleIndex, id: EntityId, world_from_local: Affine3A) -> Option<Self> {
        let asset = scene.get::<MeshRenderer>(id)?.mesh;
        let mesh = scene.assets().mesh_or_placeholder(asset);
        Some(Self { mesh, trees: index.trees(asset, mesh), world_from_local })
    }

    pub fn of(scene: &'a Scene, index: &TriangleIndex, id: EntityId) -> Option<Self> {
        Self::new(scene, index, id, scene.world(id))
    }

    pub fn mesh(&self) -> &Mesh {
        self.mesh
    }

    /// The direction that a triangle's front faces, unless it has no area.
    pub fn normal_of(&self, triangle: &Triangle) -> Option<Vec3> {
        // From the local sides, so that it is as good far from the origin as near it.
        let [a, b, c] = triangle.local;
        let [ab, ac] = [b - a, c - a].map(|side| self.world_from_local.transform_vector3(side));
        Some(ab.cross(ac).try_normalize()? * self.world_from_local.matrix3.determinant().signum())
    }

    /// Visits the triangles whose world boxes `cost` less than `limit`, the cheap ones early. Each visit returns the
    /// limit from then on. No box may cost more than one within it.
    pub fn walk(&self, mut limit: f32, cost: impl Fn(Aabb) -> f32, visit: impl FnMut(&Triangle) -> f32) {
        let visit = RefCell::new(visit);
        for (part, drawn) in self.mesh.parts.iter().enumerate() {
            let triangles = triangles_of(self.mesh, drawn);
            let visit_at = |index: usize| {
                let local = self.corners_of(triangles[index]);
                let corners = local.map(|corner| self.world_from_local.transform_point3(corner));
                visit.borrow_mut()(&Triangle { corners, part, local })
            };
            let Some(trees) = &self.trees else {
                for index in 0..triangles.len() {
                    limit = visit_at(index);
                }
                continue;
            };
            // Waiting for a large mesh's tree takes less time than a search without it.
            let best = trees.wait()[part].find_best(
                limit,
                |node, _| cost(Aabb { min: node.mins(), max: node.maxs() }.transformed(&self.world_from_local)),
                |index, _| Some(visit_at(index as usize)),
            );
            limit = best.map_or(limit, |(_, lowered)| lowered);
        }
    }

    /// Whether a triangle's [side](Triangle::side) is a border or a crease, and does not merely cross a flat face.
    pub fn is_edge(&self, triangle: &Triangle, corner: usize) -> bool {
        let [start, end, apex] = [0, 1, 2].map(|step| triangle.local[(corner + step) % 3]);
        let Some(along) = (end - start).try_normalize() else { return false };
        let towards = |apex: Vec3| (apex - start).reject_from_normalized(along).try_normalize();
        let Some(inwards) = towards(apex) else { return false };

        let wings: SmallVec<[Vec3; 4]> = self.apexes_on(start, end).into_iter().filter_map(towards).collect();
        let is_flat = wings.iter().all(|wing| wing.cross(inwards).length() < FLAT);
        let goes_on = wings.iter().any(|wing| wing.dot(inwards) < 0.0);
        !(is_flat && goes_on)
    }

    /// The third corner of each triangle that has these two. Faces don't share vertices, so it goes by position.
    fn apexes_on(&self, start: Vec3, end: Vec3) -> SmallVec<[Vec3; 4]> {
        let apex_of = |triangle: [u32; 3]| {
            let corners = self.corners_of(triangle);
            let has_side = corners.contains(&start) && corners.contains(&end);
            corners.into_iter().find(|&corner| has_side && corner != start && corner != end)
        };
        let (least, most) = (start.min(end), start.max(end));
        let mut apexes = SmallVec::new();
        for (part, drawn) in self.mesh.parts.iter().enumerate() {
            let triangles = triangles_of(self.mesh, drawn);
            match &self.trees {
                Some(trees) => {
                    let tree = &trees.wait()[part];
                    let near = tree.leaves(|node| node.mins().cmple(least).all() && node.maxs().cmpge(most).all());
                    apexes.extend(near.filter_map(|index| apex_of(triangles[index as usize])));
                }
                None => apexes.extend(triangles.iter().copied().filter_map(apex_of)),
            }
        }
        apexes
    }

    fn corners_of(&self, triangle: [u32; 3]) -> [Vec3; 3] {
        triangle.map(|vertex| self.mesh.positions[vertex as usize])
    }
}
