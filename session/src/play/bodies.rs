//! Bodies while editing: selecting by collider, and making large shapes without holding up the window.

use glam::UVec2;
use maquette_physics::{DeferredShapes, Filter, Physics};
use maquette_picking::{Hit, Pickable};
use maquette_scene::SceneRead;

use crate::{Depth, EditorSession, TaskKind};

/// The most colliders that Alt-clicks step through.
const MAX_STACK: usize = 32;
/// A frame makes hulls and meshes of this many vertices itself, which takes some tens of milliseconds at worst.
const VERTICES_A_FRAME: usize = 20_000;

impl EditorSession {
    /// The colliders that can be clicked under a pixel, front to back.
    pub(crate) fn colliders_at(&mut self, view: usize, pixel: UVec2, depth: Depth) -> Vec<Hit> {
        self.catch_up_systems();
        let (scene, viewport) = (self.scene(), self.views.viewport(view));
        let mut hits = Vec::<Hit>::new();
        let Some(physics) = self.play.physics() else { return hits };
        let ray = viewport.ray(viewport.window_from_image(pixel.as_vec2() + 0.5));
        let wanted = if depth == Depth::Stack { MAX_STACK } else { 1 };
        // Each ray passes through what the earlier ones found.
        while hits.len() < wanted {
            let is_wanted = |id| {
                let is_new = hits.iter().all(|hit| hit.target != Pickable::Entity(id));
                is_new && scene.is_alive(id) && self.followers.extractor().is_pickable(scene, id)
            };
            let filter = Filter::default().with_sensors().only_colliders(&is_wanted);
            let Some(hit) = physics.cast_ray(ray.origin, ray.direction, f32::MAX, filter) else { break };
            hits.push(Hit::new(Pickable::Entity(hit.collider), hit.point));
        }
        hits
    }

    /// Has the next tick put off large shapes, if the host wants tasks, and leave out the brushes that nothing asks
    /// about. Play needs every shape from its first step.
    pub(super) fn limit_shapes(&mut self) {
        let may_defer = self.tasks.takes_commands() && !self.play.is_on();
        let needs_brushes = self.play.is_on() || self.preferences.colliders || self.preferences.select_by_collider;
        if let Some(physics) = self.play.systems.runtime.get_mut::<Physics>() {
            physics.leave_out_plain_brushes(self.document.scene(), !needs_brushes);
            physics.limit_shapes_per_tick(may_defer.then_some(VERTICES_A_FRAME));
        }
    }

    pub(super) fn deferred_shapes(&self) -> Option<DeferredShapes> {
        self.play.physics()?.deferred_shapes()
    }

    /// Starts a task for the shapes that have been put off. After one is cancelled, the next waits for an edit.
    pub(super) fn make_deferred_shapes(&mut self) {
        if self.tasks.any(|task| task.kind() == TaskKind::Derive) {
            self.play.shapes_tried_at = Some(self.scene_revision());
            return;
        }
        if self.play.shapes_tried_at == Some(self.scene_revision()) {
            return;
        }
        let Some(shapes) = self.deferred_shapes() else { return };
        self.play.shapes_tried_at = Some(self.scene_revision());
        self.spawn_labeled(TaskKind::Derive, "Building colliders".to_owned(), move |progress| {
            shapes.make(progress);
            Ok(|session: &mut Self| {
                session.play.shapes_tried_at = None;
                Ok(())
            })
        });
    }
}
