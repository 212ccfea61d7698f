//! Previews of the same entities' transforms, frame after frame.
//!
//! An ordinary preview takes the last one back and runs afresh, which looks each entity up twice and writes it twice.
//! A drag only ever changes where its steps end, so they are amended in place.

use maquette_scene::{EntityId, Scene, SceneRead, Transform, Uuid};

use crate::digest;
use crate::edit::Done;
use crate::operation::{Motion, labelled};
use crate::step::{Property, Step};

/// The ids of the entities that were previewed last.
#[derive(Debug, Default)]
pub(crate) struct Dragged(Vec<EntityId>);

impl Dragged {
    /// Makes `preview` end at `transforms`. If it is not a preview of just those entities, or a transform would be
    /// refused, this changes nothing and returns false.
    pub fn amend(&mut self, scene: &mut Scene, preview: &mut Done, transforms: &[(Uuid, Transform)]) -> bool {
        let steps = &mut preview.steps;
        let fits = |(step, (uuid, transform)): (&Step, &(Uuid, Transform))| {
            matches!(step, Step::Set { entity, before: Property::Transform(_), .. } if entity == uuid)
                && transform.is_finite()
        };
        let is_same_drag = steps.list.len() == transforms.len() && steps.list.iter().zip(transforms).all(fits);
        if !is_same_drag || !self.find(scene, transforms) {
            return false;
        }

        let mut motion = Motion::default();
        for ((step, &id), &(uuid, transform)) in steps.list.iter_mut().zip(&self.0).zip(transforms) {
            let Step::Set { before: Property::Transform(base), after, .. } = step else { continue };
            steps.drift += digest::transform(uuid, transform) - digest::transform(uuid, scene.transform(id));
            scene.set_transform(id, transform).expect("the entity is alive and the transform finite");
            *after = Property::Transform(transform);
            motion.include(base, &transform);
        }
        preview.label = labelled(scene, motion.action(), &self.0);
        preview.outcome = crate::Outcome { changed: steps.changes_anything(), ..Default::default() };
        true
    }

    /// Brings the ids up to date, and says whether all the entities exist.
    fn find(&mut self, scene: &Scene, transforms: &[(Uuid, Transform)]) -> bool {
        let is_current = |(&id, (uuid, _)): (&EntityId, &(Uuid, _))| scene.is_alive(id) && scene.uuid(id) == *uuid;
        if self.0.len() != transforms.len() || !self.0.iter().zip(transforms).all(is_current) {
            self.0 = transforms.iter().map_while(|&(uuid, _)| scene.find(uuid)).collect();
        }
        self.0.len() == transforms.len()
    }
}
