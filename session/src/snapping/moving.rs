//! The selection's meshes as they stood when a drag began, and which of their points is to meet a target.

use glam::{Affine3A, Vec3};
use maquette_assets::Aabb;
use maquette_gizmo::SnapTo;
use maquette_scene::{EntityId, SceneRead};

use super::aim::point_along;
use super::mesh::{PlacedMesh, Triangle};
use crate::EditorSession;
use crate::bounds::MeshBounds;

pub(crate) struct MovingShape {
    parts: Vec<MovingPart>,
}

struct MovingPart {
    id: EntityId,
    world_from_local: Affine3A,
    bounds: Aabb,
}

impl MovingShape {
    pub fn of_selection(session: &EditorSession) -> Self {
        let (scene, mut meshes) = (session.scene(), MeshBounds::default());
        let roots = session.selection.roots(scene);
        let entities = roots.iter().flat_map(|&root| scene.subtree(root));
        let part = |id| {
            let world_from_local = scene.world(id);
            Some(MovingPart { id, world_from_local, bounds: meshes.of(scene, id)?.transformed(&world_from_local) })
        };
        Self { parts: entities.filter(|&id| session.is_shown(id)).filter_map(part).collect() }
    }

    /// Its vertex, or the point of its edges, that is nearest to `target`.
    pub fn nearest(&self, session: &EditorSession, to: SnapTo, target: Vec3) -> Option<Vec3> {
        let cost = |bounds: Aabb| target.clamp(bounds.min, bounds.max).distance(target);
        self.cheapest(session, cost, |mesh, triangle, corner, least| {
            if to != SnapTo::Edge {
                return Some(triangle.corners[corner]);
            }
            let [start, end] = triangle.side(corner);
            let share = (target - start).dot(end - start) / start.distance_squared(end);
            let point = point_along([start, end], share.max(0.0));
            (point.distance(target) < least && mesh.is_edge(triangle, corner)).then_some(point)
        })
    }

    /// Its vertex that lies furthest in a direction.
    pub fn furthest(&self, session: &EditorSession, direction: Vec3) -> Option<Vec3> {
        // From a point close by, which keeps the precision far from the origin.
        let datum = self.parts.first()?.bounds.center();
        let cost =
            |bounds: Aabb| -(bounds.center() - datum).dot(direction) - bounds.half_extents().dot(direction.abs());
        self.cheapest(session, cost, |_, triangle, corner, _| Some(triangle.corners[corner]))
    }

    /// The cheapest of the points that `offer` gives for the corners of triangles, given the least cost so far. A point
    /// costs what the box round it does.
    fn cheapest(
        &self,
        session: &EditorSession,
        cost: impl Fn(Aabb) -> f32,
        offer: impl Fn(&PlacedMesh<'_>, &Triangle, usize, f32) -> Option<Vec3>,
    ) -> Option<Vec3> {
        let scene = session.scene();
        let (mut least, mut cheapest) = (f32::INFINITY, None);
        let parts = self.parts.iter().filter(|part| !part.bounds.is_empty());
        // The likeliest part goes first, which rules out most of the others.
        let likeliest = parts.clone().min_by(|a, b| cost(a.bounds).total_cmp(&cost(b.bounds)));
        for part in likeliest.into_iter().chain(parts) {
            if cost(part.bounds) >= least || !scene.is_alive(part.id) {
                continue;
            }
            let placed = PlacedMesh::new(scene, session.followers.triangles(), part.id, part.world_from_local);
            let Some(mesh) = placed else { continue };
            mesh.walk(least, &cost, |triangle| {
                for corner in 0..3 {
                    let Some(point) = offer(&mesh, triangle, corner, least) else { continue };
                    let price = cost(Aabb { min: point, max: point });
                    if price < least {
                        least = price;
                        cheapest = Some(point);
                    }
                }
                least
            });
        }
        cheapest
    }
}
