//! The vertex or the edge in sight that is nearest to the pointer on screen.
//!
//! The meshes near the pointer are searched from front to back, each only where it could beat the best so far. What
//! would beat it is checked with a ray. Once a ray has been blocked, a few more measure how deep the picture is round the
//! pointer, and all that lies well behind that is passed over in bulk. So a wall costs the same whatever it hides.

use std::cell::{Cell, OnceCell};

use glam::{Vec2, Vec3};
use maquette_assets::Aabb;
use maquette_gizmo::SnapTo;
use maquette_scene::components::MeshRenderer;
use maquette_scene::{EntityId, Scene, SceneRead};
use maquette_viewport::Viewport;

use super::aim::{Aim, Footprint, Sighting};
use super::mesh::{PlacedMesh, Triangle};
use super::{SnapPoint, Solids};
use crate::SurfacePoint;

// In logical pixels.
const REACH: f32 = 14.0;
/// A narrow search comes first. Where the picture is crowded it finds something, and lists far fewer meshes.
const REACHES: [f32; 2] = [2.0, REACH];
/// Of two points whose distances differ by less, the one in front wins.
const TIE: f32 = 0.02;
/// A point is in sight although it lies this far behind a surface.
const SUNK: f32 = 0.25;
/// How much deeper than the depths measured round it a point may be and still be in sight, as a room's corner is.
const RECESS: f32 = 60.0;

/// The depth is measured at the corners of this many cells each way.
const CELLS: usize = 4;
/// Bounds the cost of a search among things that are all nearly in sight, as in foliage.
const MOST_BLOCKED_RAYS: usize = 400;
/// A face whose normal is turned further away than this cosine is not drawn. One seen from the side still is.
const EDGE_ON: f32 = 1e-4;

pub(super) struct Search<'a> {
    /// The open scene, and then those round it.
    scenes: &'a [Solids<'a>],
    viewport: &'a Viewport,
    at: Vec2,
    aim: Aim,
    /// For each cell, the depth beyond which nothing is in sight.
    horizon: OnceCell<[[f32; CELLS]; CELLS]>,
    blocked_rays: Cell<usize>,
    /// A measure of work, for tests.
    pub triangles_tried: usize,
}

/// The best that has been found.
struct Nearest {
    distance: f32,
    depth: f32,
    snapped: Option<SnapPoint>,
}

impl Nearest {
    fn is_beaten_by(&self, sighting: Sighting) -> bool {
        let distance = sighting.offset.length();
        distance < self.distance - TIE || distance < self.limit() && sighting.depth < self.depth
    }

    /// Nothing this far off can beat it.
    fn limit(&self) -> f32 {
        self.distance + TIE
    }
}

impl<'a> Search<'a> {
    pub fn new(scenes: &'a [Solids<'a>], viewport: &'a Viewport, at: Vec2) -> Self {
        let aim = Aim::new(viewport, at);
        Self { scenes, viewport, at, aim, horizon: OnceCell::new(), blocked_rays: Cell::new(0), triangles_tried: 0 }
    }

    /// The first surface at a window position.
    pub fn surface_at(&self, at: Vec2) -> Option<SurfacePoint> {
        let ray = self.viewport.ray(at);
        let hits = self.scenes.iter().enumerate().filter_map(|(index, solids)| {
            let hit = solids.cast(ray)?;
            Some(SurfacePoint { entity: hit.entity.filter(|_| index == 0), ..hit })
        });
        let depth = |hit: &SurfacePoint| self.viewport.camera().depth(hit.point);
        hits.min_by(|a, b| depth(a).total_cmp(&depth(b)))
    }

    /// `is_wanted` is asked about each entity, or about `None` for one of an outer scene.
    pub fn nearest(&mut self, to: SnapTo, is_wanted: &dyn Fn(Option<EntityId>) -> bool) -> Option<SnapPoint> {
        REACHES.into_iter().find_map(|reach| self.nearest_within(reach, to, is_wanted))
    }

    fn nearest_within(
        &mut self,
        reach: f32,
        to: SnapTo,
        is_wanted: &dyn Fn(Option<EntityId>) -> bool,
    ) -> Option<SnapPoint> {
        let mut near = Vec::new();
        for (index, solids) in self.scenes.iter().enumerate() {
            for (slot, bounds) in solids.surfaces.passing(|bounds| self.cost(bounds) <= reach) {
                near.extend(self.aim.footprint(bounds).map(|footprint| (footprint, index, slot)));
            }
        }
        near.sort_by(|a, b| a.0.depth.total_cmp(&b.0.depth));

        let mut nearest = Nearest { distance: reach, depth: f32::INFINITY, snapped: None };
        for (footprint, index, slot) in near {
            let solids = &self.scenes[index];
            let Some(id) = solids.scene.entity_at(slot) else { continue };
            // An id of an outer scene would be taken for one of the open scene's.
            let entity = (index == 0).then_some(id);
            if self.cost_of(footprint) < nearest.limit() && solids.contains(id) && is_wanted(entity) {
                self.triangles_tried += self.search_mesh(solids, id, entity, to, &mut nearest);
            }
        }
        nearest.snapped
    }

    /// Returns how many triangles it tried.
    fn search_mesh(
        &self,
        solids: &Solids<'_>,
        id: EntityId,
        entity: Option<EntityId>,
        to: SnapTo,
        nearest: &mut Nearest,
    ) -> usize {
        let Some(mesh) = PlacedMesh::of(solids.scene, solids.triangles, id) else { return 0 };
        let mut tried = 0;
        let limit = nearest.limit();
        let visit = |triangle: &Triangle| {
            tried += 1;
            for corner in 0..3 {
                let edge = (to == SnapTo::Edge).then(|| triangle.side(corner));
                let vertex = triangle.corners[corner];
                let seen = match edge {
                    Some(edge) => self.aim.nearest_on_edge(edge),
                    None => self.aim.sight(vertex).map(|sighting| (vertex, sighting)),
                };
                // From the cheapest test to the dearest.
                if let Some((point, sighting)) = seen.filter(|&(_, sighting)| nearest.is_beaten_by(sighting))
                    && let Some(normal) = self.drawn_side(solids.scene, id, &mesh, triangle)
                    && (edge.is_none() || mesh.is_edge(triangle, corner))
                    && self.is_in_sight(point, sighting)
                {
                    let snapped = Some(SnapPoint { point, normal, entity, to, edge });
                    *nearest = Nearest { distance: sighting.offset.length(), depth: sighting.depth, snapped };
                }
            }
            nearest.limit()
        };
        mesh.walk(limit, |bounds| self.cost(bounds), visit);
        tried
    }

    /// The normal of the triangle's side that faces the eye, if that side is drawn.
    fn drawn_side(&self, scene: &Scene, id: EntityId, mesh: &PlacedMesh<'_>, triangle: &Triangle) -> Option<Vec3> {
        let normal = mesh.normal_of(triangle)?;
        if normal.dot(self.viewport.camera().direction_to(triangle.corners[0])) <= EDGE_ON {
            return Some(normal);
        }
        let material = scene.get::<MeshRenderer>(id)?.material.or(mesh.mesh().parts[triangle.part].material)?;
        scene.assets().material(material)?.double_sided.then_some(-normal)
    }

    fn is_in_sight(&self, point: Vec3, Sighting { offset, depth }: Sighting) -> bool {
        if self.cost_of(Footprint { min: offset, max: offset, depth }).is_infinite() {
            return false;
        }
        let Some(hit) = self.surface_at(self.at + offset) else { return true };
        // By the surface's plane and not along the ray, on which a glancing hit is far from exact.
        let rounding = 2e-4 + 1e-6 * point.abs().max_element();
        let is_behind = (hit.point - point).dot(hit.normal) > SUNK * self.viewport.meters_per_point(depth) + rounding;
        let is_blocked = is_behind && self.viewport.camera().depth(hit.point) < depth;
        if is_blocked {
            self.blocked_rays.set(self.blocked_rays.get() + 1);
            self.horizon.get_or_init(|| self.measure_horizon());
        }
        !is_blocked
    }

    fn cost(&self, bounds: Aabb) -> f32 {
        self.aim.footprint(bounds).map_or(f32::INFINITY, |footprint| self.cost_of(footprint))
    }

    /// The distance from the pointer, or infinity for what is not worth a look.
    fn cost_of(&self, footprint: Footprint) -> f32 {
        let Some(horizon) = self.horizon.get() else { return footprint.distance() };
        let cell = |offset: f32| (((offset / REACH + 1.0) / 2.0 * CELLS as f32) as usize).min(CELLS - 1);
        let rows = &horizon[cell(footprint.min.y)..=cell(footprint.max.y)];
        let mut depths = rows.iter().flat_map(|row| &row[cell(footprint.min.x)..=cell(footprint.max.x)]);
        let may_show = depths.any(|&depth| footprint.depth <= depth);
        if may_show && self.blocked_rays.get() < MOST_BLOCKED_RAYS { footprint.distance() } else { f32::INFINITY }
    }

    fn measure_horizon(&self) -> [[f32; CELLS]; CELLS] {
        let offset = |corner: usize| (corner as f32 / CELLS as f32 * 2.0 - 1.0) * REACH;
        let depth_at = |column, row| {
            let hit = self.surface_at(self.at + Vec2::new(offset(column), offset(row)));
            hit.map_or(f32::INFINITY, |hit| {
                let depth = self.viewport.camera().depth(hit.point);
                depth + RECESS * self.viewport.meters_per_point(depth)
            })
        };
        let corners: [[f32; CELLS + 1]; CELLS + 1] =
            std::array::from_fn(|row| std::array::from_fn(|column| depth_at(column, row)));
        let deepest = |row: usize, column: usize| {
            let depths = corners[row..=row + 1].iter().flat_map(|row| &row[column..=column + 1]);
            depths.copied().fold(f32::NEG_INFINITY, f32::max)
        };
        std::array::from_fn(|row| std::array::from_fn(|column| deepest(row, column)))
    }
}
