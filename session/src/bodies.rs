//! Physics as an editing tool: fitting colliders, letting props settle, and selecting by collider.

use foldhash::HashSet;
use glam::UVec2;
use maquette_history::{Operation, Outcome};
use maquette_physics::{Filter, FitShape, Physics, fit_collider, settle};
use maquette_picking::{Hit, Pickable};
use maquette_scene::components::{CharacterController, Collider, Motion, RigidBody};
use maquette_scene::{ComponentValue, EntityId, SceneError, SceneRead, Uuid};

use crate::{Depth, EditorSession, SessionError, Severity};

/// The most bodies that Alt-clicks step through.
const MAX_STACK: usize = 32;
/// In kg/m³. Props are mostly air: at this a default character can push two stacked 1 m crates, where one of water
/// would weigh a tonne.
const PROP_DENSITY: f32 = 8.0;

impl EditorSession {
    /// Gives each entity a collider round what it and its descendants draw, and a rigid body with this motion, as one
    /// undo step. Descendants with colliders of their own are left out, and a character gets no rigid body. A body
    /// that becomes dynamic, and has been given neither a mass nor a density, is made light enough to push.
    pub fn fit_colliders(
        &mut self,
        entities: &[Uuid],
        shape: FitShape,
        motion: Motion,
    ) -> Result<Outcome, SessionError> {
        self.cancel_drag();
        self.rest_previews();
        let (scene, ids) = (&self.scene, self.ids_of(entities)?);
        let fitted: HashSet<EntityId> = ids.iter().copied().collect();
        let is_separate = |below| fitted.contains(&below) || scene.has::<Collider>(below);
        let (mut components, mut bare) = (Vec::new(), Vec::new());
        for id in ids {
            let Some(collider) = fit_collider(scene, id, shape, is_separate) else {
                bare.push(id);
                continue;
            };
            components.push((scene.uuid(id), ComponentValue::new(collider)?));
            if !scene.has::<CharacterController>(id) {
                components.push((scene.uuid(id), ComponentValue::new(fitted_body(scene.get(id), motion))?));
            }
        }
        let warning = bare.first().map(|&id| match bare.len() - 1 {
            0 => format!("\"{}\" draws nothing of its own, so it got no collider", scene.name(id)),
            more => {
                format!("\"{}\" and {more} more draw nothing of their own, so they got no collider", scene.name(id))
            }
        });
        let operations = vec![Operation::SetComponents(components)];
        let outcome = self.apply(Operation::Batch { label: "Fit colliders".to_owned(), operations })?;
        self.warn_all(warning);
        if outcome.changed && (shape, motion) == (FitShape::Mesh, Motion::Dynamic) {
            self.notify(Severity::Warning, "a dynamic body can't have a mesh collider, so Play will use its hull");
        }
        Ok(outcome)
    }

    /// Lets entities fall onto whatever is under them until they rest, as one undo step. Neither needs a collider.
    pub fn settle(&mut self, entities: &[Uuid]) -> Result<Outcome, SessionError> {
        self.cancel_drag();
        self.rest_previews();
        let settled = settle(&self.scene, &self.ids_of(entities)?, |id, mesh| {
            let animator = self.systems.animator();
            let deformation = animator.deformation(id)?;
            Some((0..mesh.positions.len()).map(|vertex| deformation.position(mesh, vertex)).collect())
        })?;
        let moves = settled.transforms.into_iter().map(|(id, transform)| (self.scene.uuid(id), transform));
        let operations = vec![Operation::SetTransforms(moves.collect())];
        let outcome = self.apply(Operation::Batch { label: "Settle".to_owned(), operations })?;
        self.warn_all(settled.warnings);
        Ok(outcome)
    }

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
            let filter = Filter::default().with_sensors().only(&is_wanted);
            let Some(hit) = physics.cast_ray(ray.origin, ray.direction, f32::MAX, filter) else { break };
            hits.push(Hit::new(Pickable::Entity(hit.entity), hit.point));
        }
        hits
    }

    fn ids_of(&self, entities: &[Uuid]) -> Result<Vec<EntityId>, SceneError> {
        entities.iter().map(|&uuid| self.scene.require(uuid)).collect()
    }
}

fn fitted_body(present: Option<&RigidBody>, motion: Motion) -> RigidBody {
    let mut body = present.copied().unwrap_or_default();
    let becomes_dynamic = motion == Motion::Dynamic && present.is_none_or(|present| present.motion != motion);
    if becomes_dynamic && body.mass == 0.0 && body.material.density == RigidBody::default().material.density {
        body.material.density = PROP_DENSITY;
    }
    body.motion = motion;
    body
}
