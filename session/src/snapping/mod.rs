//! Finding the vertex, the edge or the surface that the pointer means.
//!
//! It works on the CPU, on the full meshes, with the trees that rays use: one over the entities' boxes, and one for each
//! mesh. So it costs about as much as a few rays, and finds a corner although the pointer is just beside the mesh.
//!
//! `aim` measures on screen, `mesh` walks one mesh's triangles, and `search` finds the nearest thing in sight. `moving`
//! is the other half of a snap: which point of the selection goes there.

mod aim;
mod mesh;
mod moving;
mod search;
#[cfg(test)]
mod tests;

use glam::{Vec2, Vec3};
use maquette_extract::Extractor;
use maquette_gizmo::SnapTo;
use maquette_scene::{EntityId, Scene, SceneRead};
use maquette_viewport::{Ray, Viewport};

pub(crate) use self::moving::MovingShape;
use self::search::Search;
use crate::edit::landing::tidy;
use crate::surfaces::Surfaces;
use crate::triangles::TriangleIndex;
use crate::{EditorSession, Sketch, SurfacePoint};

/// A point that the pointer has snapped to.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SnapPoint {
    /// In world space.
    pub point: Vec3,
    /// That of a face which the point is on, of length one and towards the eye.
    pub normal: Vec3,
    /// Whose mesh it is; `None` on the grid, or on the level round a prefab that is being edited.
    pub entity: Option<EntityId>,
    /// What sort of thing it is on.
    pub to: SnapTo,
    /// The ends of the edge, if it is on one.
    pub edge: Option<[Vec3; 2]>,
}

impl SnapPoint {
    pub(crate) fn on_surface(SurfacePoint { point, normal, entity }: SurfacePoint) -> Self {
        Self { point, normal, entity, to: SnapTo::Surface, edge: None }
    }
}

/// The meshes that one scene shows.
pub(crate) struct Solids<'a> {
    pub scene: &'a Scene,
    pub surfaces: &'a Surfaces,
    pub triangles: &'a TriangleIndex,
    pub extractor: &'a Extractor,
    /// The subtrees that count as absent.
    pub is_skipped: &'a dyn Fn(EntityId) -> bool,
}

impl Solids<'_> {
    fn contains(&self, id: EntityId) -> bool {
        self.extractor.is_shown(self.scene, id) && !is_at_or_below(self.scene, id, self.is_skipped)
    }

    pub fn cast(&self, ray: Ray) -> Option<SurfacePoint> {
        self.surfaces.cast(self.scene, self.triangles, ray, |id| self.contains(id))
    }
}

fn is_at_or_below(scene: &Scene, id: EntityId, is_top: &dyn Fn(EntityId) -> bool) -> bool {
    is_top(id) || scene.ancestors(id).any(is_top)
}

/// Which meshes can be snapped to.
#[derive(Clone, Copy)]
pub(crate) enum Among<'a> {
    /// All but these subtrees, which hide nothing either.
    AllBut(&'a dyn Fn(EntityId) -> bool),
    /// The same, for the selection.
    Unselected,
    /// The selection's, where the others don't hide them.
    Selected,
}

impl EditorSession {
    /// The nearest vertex or point of an edge that is in sight within 14 logical pixels of a window position, or the
    /// point of the surface there. Locked things count, and hidden ones don't. [`SnapTo::Grid`] gives `None`.
    pub fn snap_point(&mut self, at: Vec2, to: SnapTo) -> Option<SnapPoint> {
        self.lift_tool_preview();
        self.snap_among(*self.viewport_at(at), at, to, Among::AllBut(&|_| false))
    }

    /// The point that a measurement from a window position starts at: a vertex near it, or else an edge if the toolbar
    /// snaps to those, or else the surface or the grid there.
    #[doc(hidden)]
    pub fn measuring_point(&mut self, at: Vec2) -> Option<SnapPoint> {
        let wants_edges = self.tools.snap().to == SnapTo::Edge;
        self.snap_point(at, SnapTo::Vertex)
            .or_else(|| if wants_edges { self.snap_point(at, SnapTo::Edge) } else { None })
            .or_else(|| self.unsnapped_point(at))
    }

    /// The point of the surface at a window position, or else of the grid.
    pub(crate) fn unsnapped_point(&mut self, at: Vec2) -> Option<SnapPoint> {
        let ray = self.viewport_at(at).ray(at);
        let surface = self.surface_along(ray, |_| false);
        let surface = surface.or_else(|| self.grid_along(ray)).or_else(|| self.view_plane_along(ray))?;
        Some(SnapPoint { point: tidy(surface.point), ..SnapPoint::on_surface(surface) })
    }

    pub(crate) fn snap_among(
        &mut self,
        viewport: Viewport,
        at: Vec2,
        to: SnapTo,
        among: Among<'_>,
    ) -> Option<SnapPoint> {
        if to == SnapTo::Grid || !at.is_finite() || viewport.is_empty() {
            return None;
        }
        let (scene, selected) = (self.document.scene(), self.selection.slots());
        let is_selected = |id: EntityId| selected.contains(id.index());
        let is_skipped = |id| match among {
            Among::AllBut(is_skipped) => is_skipped(id),
            Among::Unselected => is_selected(id),
            Among::Selected => false,
        };
        let mut scenes = vec![self.followers.solids(scene, &is_skipped)];
        for outer in &mut self.in_place.outer {
            scenes.push(outer.solids());
        }
        let is_wanted = |entity: Option<EntityId>| match among {
            Among::Selected => entity.is_some_and(|id| is_at_or_below(scene, id, &is_selected)),
            _ => true,
        };
        let mut search = Search::new(&scenes, &viewport, at);
        match to {
            SnapTo::Vertex | SnapTo::Edge => search.nearest(to, &is_wanted),
            _ => search.surface_at(at).filter(|surface| is_wanted(surface.entity)).map(SnapPoint::on_surface),
        }
    }
}

impl Sketch<'_> {
    /// Marks what has been snapped to: a square on a vertex, a line along an edge, or a ring that lies on a surface.
    pub fn snap_marker(&mut self, snapped: &SnapPoint) {
        const COLOR: [u8; 4] = [90, 255, 190, 255];
        const RIM: [u8; 4] = [10, 24, 20, 230];
        /// In logical pixels.
        const SQUARE_RADIUS: f32 = 7.0;
        const RING_RADIUS: f32 = 18.0;

        let viewport = *self.viewport();
        if let Some(edge) = snapped.edge {
            self.line(&edge, COLOR);
        } else if snapped.to != SnapTo::Vertex {
            let radius = RING_RADIUS * viewport.meters_per_point(viewport.camera().depth(snapped.point));
            self.circle(snapped.point, snapped.normal, radius, COLOR);
            self.line(&[snapped.point, snapped.point + snapped.normal * radius * 1.5], COLOR);
        } else if let Some(at) = viewport.project(snapped.point) {
            let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0)];
            let corners = corners.map(|corner| viewport.image_from_window(at + Vec2::from(corner) * SQUARE_RADIUS));
            return self.in_image(|overlay, viewport| {
                overlay.line(&corners, 4.5 * viewport.scale_factor(), RIM);
                overlay.line(&corners, 2.0 * viewport.scale_factor(), COLOR);
            });
        }
        self.handle(snapped.point, COLOR, false);
    }
}
