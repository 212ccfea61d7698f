//! Tells an editor which entities' faults may have changed, so that it can list them without looking at the rest.

use maquette_scene::{EntityId, Scene};

use crate::Physics;
use crate::membership::has_physics;

impl Physics {
    /// The slots whose entities have, since the last call, gained or lost a [fault](Self::fault), or a collider of
    /// their body, or the body that their collider is part of. Moving a sound body is no news.
    #[doc(hidden)]
    pub fn take_news(&mut self) -> impl Iterator<Item = u32> + use<> {
        std::mem::take(&mut self.tracker.news).into_iter()
    }

    /// Why an entity could not be simulated at the last tick, in the words of [`bad_bodies`](crate::bad_bodies).
    #[doc(hidden)]
    pub fn fault(&self, scene: &Scene, id: EntityId) -> Option<String> {
        self.tracker.get(id).filter(|_| has_physics(scene, id))?.fault()
    }
}
