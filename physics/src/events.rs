//! Who began or ceased to touch whom.
//!
//! Rapier reports pairs of colliders. Two bodies touch from their first such pair until their last, so a table that
//! enters a sensor leg by leg enters it once.

use std::sync::mpsc;

use foldhash::{HashMap, HashSet};
use maquette_scene::EntityId;
use rapier3d::prelude::{ChannelEventCollector, ColliderHandle, ColliderSet, CollisionEvent};

use crate::membership::Owners;
use crate::{Physics, impacts};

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

/// Two bodies in the order of a [`Contact`], and whether that is a trigger.
type Meeting = ([EntityId; 2], bool);

/// What is touching.
#[derive(Default)]
pub(crate) struct Touches {
    /// A collider may be gone by the time that its contact ends, so the bodies are noted when it begins.
    by_colliders: HashMap<([ColliderHandle; 2], bool), Meeting>,
    pair_counts: HashMap<Meeting, usize>,
    /// The ends of the triggers that had only just begun. They are told later.
    late_endings: Vec<Contact>,
}

impl Touches {
    /// Takes in an event, and gives the contact that it begins or ends, if any.
    fn follow(&mut self, event: CollisionEvent, colliders: &ColliderSet) -> Option<Contact> {
        let mut handles = [event.collider1(), event.collider2()];
        handles.sort_by_key(|handle| handle.into_raw_parts());
        let is_trigger = event.sensor();
        if event.started() {
            let mut sides = [colliders.get(handles[0])?, colliders.get(handles[1])?];
            sides.sort_by_key(|side| (!side.is_sensor(), Owners::of(side).body));
            let meeting = (sides.map(|side| Owners::of(side).body), is_trigger);
            if self.by_colliders.insert((handles, is_trigger), meeting).is_some() {
                return None;
            }
            let count = self.pair_counts.entry(meeting).or_default();
            *count += 1;
            return (*count == 1).then_some(Contact { entities: meeting.0, began: true, is_trigger });
        }
        let meeting = self.by_colliders.remove(&(handles, is_trigger))?;
        let count = self.pair_counts.get_mut(&meeting).expect("each pair of colliders is counted");
        *count -= 1;
        if *count > 0 {
            return None;
        }
        self.pair_counts.remove(&meeting);
        Some(Contact { entities: meeting.0, began: false, is_trigger })
    }
}

impl Physics {
    /// The contacts that began or ended in the latest step.
    pub fn contacts(&self) -> &[Contact] {
        &self.contacts
    }

    pub(crate) fn step_and_collect_contacts(&mut self) {
        let (sender, events) = mpsc::channel();
        let collector = ChannelEventCollector::new(sender, mpsc::channel().0, mpsc::channel().0);
        self.seams.catch_up(&mut self.world);
        impacts::watch_bullets(&mut self.world);
        self.world.step_with_events(&self.seams, &collector);

        let mut changes = std::mem::take(&mut self.touches.late_endings);
        changes.extend(events.try_iter().filter_map(|event| self.touches.follow(event, &self.world.colliders)));

        // Contacts are numbered as they come, so that they are told in that order.
        let mut net = HashMap::<Meeting, Vec<(usize, Contact)>>::default();
        for (number, contact) in changes.into_iter().enumerate() {
            let story = net.entry((contact.entities, contact.is_trigger)).or_default();
            // If one collider takes over from another, the bodies never parted.
            if story.pop_if(|(_, last)| contact.began && !last.began).is_none() {
                story.push((number, contact));
            }
        }
        let mut told: Vec<_> = net.values().flatten().copied().collect();
        told.sort_unstable_by_key(|&(number, _)| number);

        // A sweep that ends just short of a sensor counts as passing through it, and the real entry is seen two steps
        // later. So a trigger lasts at least that long.
        let mut just_entered = HashSet::default();
        for contact in self.contacts.drain(..).chain(told.iter().map(|&(_, contact)| contact)) {
            if contact.is_trigger && contact.began {
                just_entered.insert(contact.entities);
            }
        }
        for (_, contact) in told {
            if !contact.began && contact.is_trigger && just_entered.contains(&contact.entities) {
                self.touches.late_endings.push(contact);
            } else {
                self.contacts.push(contact);
            }
        }
    }
}
