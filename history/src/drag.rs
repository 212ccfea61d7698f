//! Previews of the same entities' transforms, frame after frame.
//!
//! An ordinary preview takes the last one back and runs afresh, which looks each entity up twice, writes it twice and
//! hashes it twice. A drag only writes the scene, and its steps are made once, when it ends.

use maquette_scene::{EntityId, Scene, SceneRead, Transform, Uuid};

use crate::edit::Done;
use crate::operation::{TransformChange, labelled};
use crate::step::{Property, Step};
use crate::{Outcome, digest};

#[derive(Debug)]
pub(crate) struct Drag {
    ids: Vec<EntityId>,
    /// What each had before the drag.
    bases: Vec<Transform>,
    shown: Vec<(Uuid, Transform)>,
    label: String,
    changed: bool,
}

impl Drag {
    /// Shows `transforms` and takes them. If one would be refused or an entity comes twice, it does neither.
    pub fn begin(scene: &mut Scene, transforms: &mut Vec<(Uuid, Transform)>) -> Option<Self> {
        let ids: Vec<EntityId> = transforms.iter().map(|&(uuid, _)| scene.find(uuid)).collect::<Option<_>>()?;
        // A member's transform is an override, which needs the scene to record.
        if ids.iter().any(|&id| scene.is_member(id)) {
            return None;
        }
        let mut sorted = ids.clone();
        sorted.sort_unstable();
        if sorted.windows(2).any(|pair| pair[0] == pair[1]) {
            return None;
        }
        let bases = ids.iter().map(|&id| scene.transform(id)).collect();
        let mut drag = Self { ids, bases, shown: Vec::new(), label: String::new(), changed: false };
        drag.show(scene, transforms).then_some(drag)
    }

    /// Shows `transforms` and takes them, if they are for just this drag's entities and none would be refused.
    pub fn show(&mut self, scene: &mut Scene, transforms: &mut Vec<(Uuid, Transform)>) -> bool {
        let fits = |(&id, (uuid, transform)): (&EntityId, &(Uuid, Transform))| {
            scene.is_alive(id) && scene.uuid(id).as_u128() == uuid.as_u128() && transform.is_finite()
        };
        if self.ids.len() != transforms.len() || !self.ids.iter().zip(&*transforms).all(fits) {
            return false;
        }
        (self.shown, self.changed) = (std::mem::take(transforms), false);
        let mut change = TransformChange::default();
        for ((&id, base), (_, transform)) in self.ids.iter().zip(&self.bases).zip(&self.shown) {
            // What is equal gets no step, so even the sign of its zeros must stay.
            let differs = transform != base;
            scene.set_transform(id, *if differs { transform } else { base }).expect("both were checked");
            change.include(base, transform);
            self.changed |= differs;
        }
        self.label = labelled(scene, change.action(), &self.ids);
        true
    }

    pub fn outcome(&self) -> Outcome {
        Outcome { changed: self.changed, ..Outcome::default() }
    }

    /// What an ordinary preview of the last transforms would have recorded.
    pub fn end(self) -> Done {
        let mut done = Done { outcome: self.outcome(), label: self.label, ..Done::default() };
        done.steps.list.reserve(self.shown.len());
        for (before, (entity, after)) in self.bases.into_iter().zip(self.shown).filter(|(base, (_, to))| base != to) {
            done.steps.drift += digest::transform(entity, after) - digest::transform(entity, before);
            let [before, after] = [before, after].map(Property::Transform);
            done.steps.list.push(Step::Set { entity, before, after });
        }
        done
    }
}
