//! Bodies while editing: selecting by collider, and making large shapes without holding up the window.

use glam::UVec2;
use maquette_physics::{DeferredShapes, Filter, Physics};
use maquette_picking::{Hit, Pickable};
use maquette_scene::{EntityId, SceneError, SceneRead, Uuid};

use crate::{Depth, EditorSession, Severity, TaskKind};

/// The most colliders that Alt-clicks step through.
const MAX_STACK: usize = 32;
/// A frame makes hulls and meshes of this many vertices itself, which takes some tens of milliseconds at worst.
const VERTICES_A_FRAME: usize = 20_000;

impl EditorSession {
    /// The colliders that can be clicked under a pixel, front to back.
    pub(crate) fn colliders_at(&mut self, pixel: UVec2, depth: Depth) -> Vec<Hit> {
        self.catch_up_systems();
        let (scene, viewport, mut hits) = (&self.scene, &self.view.viewport, Vec::<Hit>::new());
        let Some(physics) = self.systems.runtime.get::<Physics>() else { return hits };
        let ray = viewport.ray(viewport.window_from_image(pixel.as_vec2() + 0.5));
        while hits.len() < if depth == Depth::Stack { MAX_STACK } else { 1 } {
            let is_wanted = |id| {
                let is_new = hits.iter().all(|hit| hit.target != Pickable::Entity(id));
                is_new && scene.is_alive(id) && self.extractor.is_shown(scene, id) && !scene.inherited_flags(id).locked
            };
            let filter = Filter::default().with_sensors().only_colliders(&is_wanted);
            let Some(hit) = physics.cast_ray(ray.origin, ray.direction, f32::MAX, filter) else { break };
            hits.push(Hit::new(Pickable::Entity(hit.collider), hit.point));
        }
        hits
    }

    /// Has the next tick put off large shapes, if the host wants tasks. Play needs every shape from its first step.
    pub(crate) fn limit_shapes(&mut self) {
        let may_defer = self.tasks.takes_commands && self.play.is_none();
        if let Some(physics) = self.systems.runtime.get_mut::<Physics>() {
            physics.limit_shapes_per_tick(may_defer.then_some(VERTICES_A_FRAME));
        }
    }

    pub(crate) fn deferred_shapes(&self) -> Option<DeferredShapes> {
        self.systems.runtime.get::<Physics>()?.deferred_shapes()
    }

    /// Starts a task for the shapes that have been put off. After one is cancelled, the next waits for an edit.
    pub(crate) fn make_deferred_shapes(&mut self) {
        if self.tasks.any(|task| task.kind() == TaskKind::Derive) {
            self.systems.shapes_tried_at = Some(self.scene_revision);
            return;
        }
        if self.systems.shapes_tried_at == Some(self.scene_revision) {
            return;
        }
        let Some(shapes) = self.deferred_shapes() else { return };
        self.systems.shapes_tried_at = Some(self.scene_revision);
        self.spawn_labeled(TaskKind::Derive, "Building colliders".to_owned(), move |progress| {
            shapes.make(progress);
            Ok(|session: &mut Self| {
                session.systems.shapes_tried_at = None;
                Ok(())
            })
        });
    }

    pub(crate) fn ids_of(&self, entities: &[Uuid]) -> Result<Vec<EntityId>, SceneError> {
        entities.iter().map(|&uuid| self.scene.require(uuid)).collect()
    }

    /// Gives one warning that names the first of some entities, if there are any, and goes on in the singular or plural.
    pub(crate) fn warn_of(&mut self, entities: &[EntityId], singular: &str, plural: &str) {
        let mut living = entities.iter().filter(|&&id| self.scene.is_alive(id));
        let Some(&first) = living.next() else { return };
        let warning = match living.count() {
            0 => format!("\"{}\" {singular}", self.scene.name(first)),
            more => format!("\"{}\" and {more} more {plural}", self.scene.name(first)),
        };
        self.notify(Severity::Warning, warning);
    }
}
