//! Keeps rapier's world in step with the scene's entities.
//!
//! The journal queues the slots that may have changed, and nothing is built or destroyed until the queue is drained
//! before a step: bodies first, then their colliders, then what depends on all the colliders of a body. Each is tuned
//! in place where it can be, so a body keeps its contacts and its speed, and editing one collider of many costs one.

use maquette_scene::components::{Brush, CharacterController, Collider, Motion, RigidBody, Shape};
use maquette_scene::{EntityId, Scene, SceneRead, Warning, WarningKind};

use crate::Physics;
use crate::bodies::{PhysicsRole, role_of};
use crate::membership::{body_of, child_colliders, heads_a_body};
use crate::tracking::Tracked;

/// An entity whose physics components make no body.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BadBody {
    /// The entity.
    pub entity: EntityId,
    /// What is wrong, in words.
    pub reason: String,
}

/// The entities, hidden ones too, that can't be simulated. `scene` must be propagated. It builds every shape.
pub fn bad_bodies(scene: &Scene) -> Vec<BadBody> {
    let mut physics = Physics::new();
    physics.builds_hidden = true;
    physics.tracker.leaves_out_plain_brushes = true;
    physics.tracker.queue_all(scene);
    physics.drain_queue(scene, false);
    let fault = |entity| Some(BadBody { entity, reason: physics.tracker.get(entity)?.fault()? });
    scene.entities().filter_map(fault).collect()
}

impl Physics {
    /// What was wrong with an entity's body or collider at the last tick, as the rest of a sentence that starts with
    /// its name.
    pub fn warning(&self, id: EntityId) -> Option<&str> {
        self.tracker.get(id)?.warning.as_deref()
    }

    /// Has it build no bodies for the brushes that are static and collide just as they are drawn. An editor that is not
    /// stepping has no use for those, and a level may have a hundred thousand.
    #[doc(hidden)]
    pub fn leave_out_plain_brushes(&mut self, scene: &Scene, leaves_out: bool) {
        if std::mem::replace(&mut self.tracker.leaves_out_plain_brushes, leaves_out) == leaves_out {
            return;
        }
        if leaves_out {
            self.tracker.queue_where(|tracked| scene.has::<Brush>(tracked.id));
        } else {
            scene.for_each::<Brush>(|id, _| self.tracker.queue.push(id.slot()));
        }
    }

    /// Builds, tunes, moves and destroys what is queued.
    pub(crate) fn drain_queue(&mut self, scene: &Scene, is_stepping: bool) {
        if self.tracker.queue.is_empty() {
            return;
        }
        let slots = self.take_queue(scene);
        self.statistics.entities_synced += slots.len() as u64;

        // The bodies that may gain or lose a collider.
        let mut heads = Vec::new();
        let mut entities = Vec::new();
        for slot in slots {
            let tenant = scene.entity_at(slot).filter(|&id| self.tracker.wants(scene, id));
            if let Some(gone) = self.tracker.evict(slot, tenant) {
                heads.push(gone.head);
                self.tracker.news.extend([slot, gone.head.slot()]);
                self.forget(*gone);
            }
            let Some(id) = tenant else { continue };
            match self.tracker.get(id) {
                Some(tracked) => heads.push(tracked.head),
                None => self.tracker.insert(Tracked::new(scene, id)),
            }
            heads.push(self.sync_body(scene, id, is_stepping));
            entities.push(id);
        }
        for &id in &entities {
            self.sync_collider(scene, id);
        }
        heads.sort_unstable();
        heads.dedup();
        for &head in &heads {
            self.complete_body(scene, head);
        }

        entities.append(&mut heads);
        entities.sort_unstable();
        entities.dedup();
        for id in entities {
            self.update_warning(scene, id);
        }
        self.shapes.clear_out();
    }

    /// The queued slots, with the others that their changes reach.
    fn take_queue(&mut self, scene: &Scene) -> Vec<u32> {
        let mut slots = std::mem::take(&mut self.tracker.queue);
        let entities_in = |slots: &[u32]| Vec::from_iter(slots.iter().filter_map(|&slot| scene.entity_at(slot)));

        // A body that could not be made may have lacked only this collider.
        for id in entities_in(&slots) {
            if let Some(head) = body_of(scene, id).filter(|&head| self.tracker.body(head).is_none()) {
                slots.push(head.slot());
            }
        }
        slots.sort_unstable();
        slots.dedup();

        // The colliders below a body that comes, goes or changes must join it, leave it or take its values.
        for id in entities_in(&slots) {
            let is_or_was_head = heads_a_body(scene, id) || self.tracker.get(id).is_some_and(|known| known.was_head);
            let is_unchanged = self.tracker.body(id).is_some_and(|body| role_of(scene, id) == Ok(Some(body.role)));
            if is_or_was_head && !is_unchanged {
                slots.extend(child_colliders(scene, id).into_iter().map(EntityId::slot));
            }
        }

        // In document order, so that contacts are solved alike whatever edits led to the scene. Dynamic bodies come
        // last, so that one lands the same way whether it is before or after its floor.
        let is_dynamic = |id| {
            let body = body_of(scene, id).and_then(|head| scene.get::<RigidBody>(head));
            body.is_some_and(|body| body.motion == Motion::Dynamic)
        };
        let mut living = entities_in(&slots);
        scene.sort_document_order(&mut living);
        living.sort_by_cached_key(|&id| is_dynamic(id));
        slots.retain(|&slot| scene.entity_at(slot).is_none());
        slots.extend(living.into_iter().map(EntityId::slot));
        slots
    }

    fn forget(&mut self, gone: Tracked) {
        self.awaited_shapes.remove(&gone.id);
        if let Some(piece) = gone.piece {
            self.remove_piece(&piece);
        }
        if let Some(body) = gone.body {
            self.remove_body(body);
        }
    }

    fn update_warning(&mut self, scene: &Scene, id: EntityId) {
        let Some(tracked) = self.tracker.get_mut(id).filter(|_| scene.is_alive(id)) else { return };
        let faults = [tracked.body_fault, tracked.collider_fault];
        let is_news = tracked.told.replace(faults) != Some(faults);
        tracked.warning = warning_for(scene, tracked);
        if let Some(warning) = &tracked.warning {
            self.warnings.push(body_warning(scene, id, warning));
        }
        if is_news {
            self.tracker.news.insert(id.slot());
        }
    }
}

/// What is said of a body that the solver has given up on.
pub(crate) const LOST: &str = "is no longer simulated: its motion is not finite";

/// A warning that is the entity's name and then `rest`.
pub(crate) fn body_warning(scene: &Scene, id: EntityId, rest: &str) -> Warning {
    Warning::new(WarningKind::BadBody, format!("\"{}\" {rest}", scene.name(id))).about(scene.uuid(id))
}

/// How an entity's body or collider falls short of what its components ask for.
fn warning_for(scene: &Scene, tracked: &Tracked) -> Option<String> {
    if let (Some(fault), Some(_)) = (tracked.collider_fault, tracked.body) {
        return Some(format!("is simulated without its own collider, which {fault}"));
    }
    if let Some(fault) = tracked.fault() {
        return Some(format!("is not simulated: {fault}"));
    }
    let role = tracked.body.map(|body| body.role);
    // A brush that a character carries is only for show.
    if role == Some(PhysicsRole::Outline) && scene.get_stored::<Collider>(tracked.id).is_some() {
        let is_carried = scene.ancestors(tracked.id).any(|above| scene.has::<CharacterController>(above));
        let warning = if is_carried {
            "is not simulated: a character has only its capsule, so this collider needs a rigid body of its own"
        } else {
            "is not simulated: its collider needs a rigid body, on it or above it; a static one will do"
        };
        return Some(warning.to_owned());
    }
    if let (Some(piece), Some(collider)) = (&tracked.piece, scene.get::<Collider>(tracked.id))
        && matches!((collider.shape, piece.fingerprint.shape), (Shape::Mesh { .. }, Shape::Hull { .. }))
    {
        return Some("is dynamic, so its mesh collider is replaced by its convex hull".to_owned());
    }
    role?.excess().map(str::to_owned)
}
