//! Giving entities colliders round what they draw.

use foldhash::HashSet;
use maquette_history::{Operation, Outcome};
use maquette_physics::{FitShape, body_of, child_colliders, fit_collider};
use maquette_scene::components::{CharacterController, Collider, Motion, RigidBody, Shape};
use maquette_scene::{ComponentValue, EntityId, Scene, SceneRead, Uuid};

use crate::tasks::Sliced;
use crate::{EditorSession, Interruption, SessionError, Severity};

/// In kg/m³. Props are mostly air: at this a default character can push two stacked 1 m crates, where one of water
/// would weigh a tonne.
const PROP_DENSITY: f32 = 8.0;

impl EditorSession {
    /// Gives each entity a collider round what it and its descendants draw, and a rigid body with this motion, as one
    /// undo step. Descendants with colliders of their own are left out, and a child collider stays part of a body that
    /// has this motion. A body that becomes dynamic, and has been given neither a mass nor a density, is made light
    /// enough to push.
    ///
    /// A character is left alone with all that it carries, but for a capsule that it lacks or is named alone for.
    pub fn fit_colliders(
        &mut self,
        entities: &[Uuid],
        shape: FitShape,
        motion: Motion,
    ) -> Result<Outcome, SessionError> {
        let mut fitting = Fitting::new(self, entities, shape, Some(motion))?;
        while fitting.advance(self).is_some() {}
        fitting.apply(self)
    }

    /// Like [`fit_colliders`](Self::fit_colliders), and goes on as a task if it is
    /// [long](Self::run_long_commands_as_tasks). With no `motion` it adds and changes no rigid body, so that each new
    /// collider joins the body above it.
    #[doc(hidden)]
    pub fn start_fitting_colliders(
        &mut self,
        entities: &[Uuid],
        shape: FitShape,
        motion: Option<Motion>,
    ) -> Result<(), SessionError> {
        let fitting = Fitting::new(self, entities, shape, motion)?;
        self.run_in_slices("Fitting colliders", fitting)
    }
}

/// The components that a fit may replace.
type Physical = (Option<Collider>, Option<RigidBody>, bool);

fn physical(scene: &Scene, id: EntityId) -> Physical {
    (scene.get(id).copied(), scene.get(id).copied(), scene.has::<CharacterController>(id))
}

struct Fitting {
    shape: FitShape,
    motion: Option<Motion>,
    /// With what each had when the fit was asked for.
    targets: Vec<(EntityId, Physical)>,
    /// Those, and the characters that are left alone.
    named: HashSet<EntityId>,
    spared: Vec<EntityId>,
    /// For as many of the targets as have been measured; none for one that draws nothing.
    colliders: Vec<Option<Collider>>,
}

impl Fitting {
    fn new(
        session: &mut EditorSession,
        entities: &[Uuid],
        shape: FitShape,
        motion: Option<Motion>,
    ) -> Result<Self, SessionError> {
        session.interrupt(Interruption::Edit);
        // Meshes are measured as they are saved, not as a clip poses them.
        session.rest_previews();
        let scene = session.scene();
        let ids = session.ids_of(entities)?;

        // Any other shape would stop a character from walking, and a body on what it carries would be in its way.
        let (mut spared, mut skipped) = (Vec::new(), HashSet::default());
        for &character in ids.iter().filter(|&&id| scene.has::<CharacterController>(id)) {
            skipped.extend(scene.descendants(character));
            let has_capsule = matches!(scene.get(character), Some(Collider { shape: Shape::Capsule { .. }, .. }));
            if shape != FitShape::Capsule || has_capsule && ids.len() > 1 {
                skipped.insert(character);
                spared.push(character);
            }
        }
        let targets: Vec<_> =
            ids.iter().filter(|id| !skipped.contains(id)).map(|&id| (id, physical(scene, id))).collect();
        let named = targets.iter().map(|&(id, _)| id).chain(spared.iter().copied()).collect();
        Ok(Self { shape, motion, targets, named, spared, colliders: Vec::new() })
    }

    /// Whether an entity is a child collider of a body that has, or is about to get, this motion.
    fn stays_joined(&self, scene: &Scene, id: EntityId, motion: Motion) -> bool {
        let Some(head) = body_of(scene, id).filter(|&head| head != id && scene.has::<Collider>(id)) else {
            return false;
        };
        self.named.contains(&head) || scene.get::<RigidBody>(head).is_some_and(|body| body.motion == motion)
    }

    fn apply(self, session: &mut EditorSession) -> Result<Outcome, SessionError> {
        let scene = session.document.scene();
        let mut components = Vec::new();
        let mut bare = Vec::new();
        let mut overtaken = Vec::new();
        for (&(id, before), &collider) in self.targets.iter().zip(&self.colliders) {
            if !scene.is_alive(id) {
                continue;
            }
            // What the user did while the task ran is newer than what they asked of it.
            if physical(scene, id) != before {
                overtaken.push(id);
                continue;
            }
            // A group whose parts have colliders already needs only a body for them to join.
            let is_joined = |&child: &EntityId| !self.named.contains(&child) || body_of(scene, child) == Some(id);
            let heads_colliders = || self.motion.is_some() && child_colliders(scene, id).iter().any(is_joined);
            match collider {
                Some(collider) => components.push((scene.uuid(id), ComponentValue::new(collider)?)),
                None if heads_colliders() => {}
                None => {
                    bare.push(id);
                    continue;
                }
            }
            if let Some(motion) = self.motion
                && !scene.has::<CharacterController>(id)
                && !self.stays_joined(scene, id, motion)
            {
                components.push((scene.uuid(id), ComponentValue::new(fitted_body(scene.get(id), motion))?));
            }
        }
        let operations = vec![Operation::SetComponents(components)];
        let outcome = session.apply(Operation::Batch { label: "Fit colliders".to_owned(), operations })?;

        session.warn_of(
            &bare,
            "draws nothing of its own, so it got no collider",
            "draw nothing of their own, so they got no collider",
        );
        session.warn_of(
            &self.spared,
            "is a character, so it was left alone",
            "are characters, so they were left alone",
        );
        session.warn_of(
            &overtaken,
            "was edited meanwhile, so it was left alone",
            "were edited meanwhile, so they were left alone",
        );
        if outcome.changed && (self.shape, self.motion) == (FitShape::Mesh, Some(Motion::Dynamic)) {
            session.notify(Severity::Warning, "a dynamic body can't have a mesh collider, so Play will use its hull");
        }
        Ok(outcome)
    }
}

impl Sliced for Fitting {
    fn advance(&mut self, session: &mut EditorSession) -> Option<f32> {
        let scene = session.scene();
        let &(id, _) = self.targets.get(self.colliders.len())?;
        // What has a collider or a body of its own, or is about to, is left out of this one.
        let is_separate = |below| self.named.contains(&below) || physical(scene, below) != (None, None, false);
        self.colliders.push(fit_collider(scene, id, self.shape, is_separate));
        Some(self.colliders.len() as f32 / self.targets.len() as f32)
    }

    fn finish(self: Box<Self>, session: &mut EditorSession) -> Result<(), SessionError> {
        self.apply(session).map(drop)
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
