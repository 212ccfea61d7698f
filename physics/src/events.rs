//! Who began or ceased to touch whom.

use std::sync::mpsc;

use maquette_scene::EntityId;
use rapier3d::prelude::{ChannelEventCollector, Collider};

use crate::Physics;
use crate::bodies::unpack;

/// Two bodies began or ceased to touch during a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Contact {
    /// The two, the sensor first if there is one. When a contact ends, either may be gone from the scene.
    pub entities: [EntityId; 2],
    /// Whether they began to touch, or else ceased.
    pub began: bool,
    /// Whether one is a sensor, which the other entered or left.
    pub is_trigger: bool,
}

/// One side of a contact.
#[derive(Clone, Copy)]
pub(crate) struct Party {
    id: EntityId,
    is_sensor: bool,
}

impl Party {
    pub fn of(collider: &Collider) -> Self {
        Self { id: unpack(collider.user_data), is_sensor: collider.is_sensor() }
    }
}

impl Physics {
    /// The contacts that began or ended in the latest step.
    pub fn contacts(&self) -> &[Contact] {
        &self.contacts
    }

    pub(crate) fn step_and_collect_contacts(&mut self) {
        let (sender, events) = mpsc::channel();
        self.world.step_with_events(&(), &ChannelEventCollector::new(sender, mpsc::channel().0, mpsc::channel().0));
        let party = |handle| self.world.colliders.get(handle).map(Party::of).or(self.departed.get(&handle).copied());
        self.contacts.clear();
        self.contacts.extend(events.try_iter().filter_map(|event| {
            let mut parties = [party(event.collider1())?, party(event.collider2())?];
            parties.sort_by_key(|party| !party.is_sensor);
            Some(Contact {
                entities: parties.map(|party| party.id),
                began: event.started(),
                is_trigger: event.sensor(),
            })
        }));
        self.departed.clear();
    }
}
