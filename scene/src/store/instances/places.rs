//! Where an entity is in the stored form, which names no member by its UUID.
//!
//! A stored place is an [`Anchor`] and the key of a member. Below a member, the anchor's parent is the instance's
//! root. The sibling to go before is never a member, and hangs from the same key. So a place stays valid when the
//! prefab changes, and when it is missing.

use std::iter::successors;
use std::sync::Arc;

use uuid::Uuid;

use crate::prefab::MemberKey;
use crate::store::{Anchor, Place, Scene, Subtrees};
use crate::{EntityId, SceneError, SceneRead};

impl Scene {
    /// Where an entity is. For a member, that is where a copy of it would go.
    #[doc(hidden)]
    #[inline]
    pub fn stored_place(&self, id: EntityId) -> (Anchor, MemberKey) {
        self.store_place(self.place_of(id), self.instances.displaced.get(&id.slot()))
    }

    /// The parent and the key of an entity's [stored place](Self::stored_place).
    #[doc(hidden)]
    pub fn stored_parent(&self, id: EntityId) -> (Option<Uuid>, MemberKey) {
        let place = Place { parent: self.parent(id), before: None };
        let (anchor, key) = self.store_place(place, self.instances.displaced.get(&id.slot()));
        (anchor.parent, key)
    }

    /// The stored form of an anchor that may name members. Before a member means after the last of them.
    #[doc(hidden)]
    pub fn stored_anchor(&self, anchor: Anchor) -> Result<(Anchor, MemberKey), SceneError> {
        Ok(self.store_place(self.resolve(anchor)?, None))
    }

    /// Puts the anchors of a record's roots in the stored form, as they are for the scene now.
    #[doc(hidden)]
    pub fn store_anchors(&self, record: &mut Subtrees) -> Result<(), SceneError> {
        if self.instances.is_empty() {
            return Ok(());
        }
        for index in 0..record.roots.len() {
            let (row, anchor) = record.roots[index];
            if record.attachment(row as usize).is_none() {
                let (anchor, key) = self.stored_anchor(anchor)?;
                record.roots[index].1 = anchor;
                record.attach(row as usize, key);
            }
        }
        Ok(())
    }

    fn store_place(&self, place: Place, awaited: Option<&MemberKey>) -> (Anchor, MemberKey) {
        let mut siblings = successors(place.before, |&sibling| self.next_sibling(sibling));
        let before = siblings.find(|&sibling| self.is_stored_with(sibling, awaited));
        let mut anchor = self.anchor(Place { before, ..place });
        let member = place.parent.filter(|parent| self.instances.is_member(parent.slot()));
        match member.and_then(|member| self.instances.locate(member.slot())) {
            Some((instance, row)) => {
                anchor.parent = Some(instance.uuid);
                (anchor, instance.key(row))
            }
            None => (anchor, awaited.cloned().unwrap_or_default()),
        }
    }

    /// Whether an entity is stored, and waits for the same member as another, or like that one for none.
    fn is_stored_with(&self, id: EntityId, awaited: Option<&MemberKey>) -> bool {
        !self.instances.is_member(id.slot()) && self.instances.displaced.get(&id.slot()) == awaited
    }

    /// The sibling that an entity follows in the stored form.
    #[doc(hidden)]
    #[inline]
    pub fn stored_previous(&self, id: EntityId) -> Option<Uuid> {
        let awaited = self.instances.displaced.get(&id.slot());
        let mut siblings = successors(self.previous_sibling(id), |&sibling| self.previous_sibling(sibling));
        siblings.find(|&sibling| self.is_stored_with(sibling, awaited)).map(|sibling| self.uuid(sibling))
    }

    /// The place that a stored one comes to now.
    pub(in crate::store) fn resolve_stored(
        &self,
        anchor: Anchor,
        key: Option<&MemberKey>,
    ) -> Result<Place, SceneError> {
        let (Some(key), Some(root)) = (key, anchor.parent) else { return self.resolve(anchor) };
        let root = self.require(root)?;
        let member = self.instances.by_root.get(root.slot()).and_then(|instance| instance.member(key));
        let parent = Some(member.unwrap_or(root));
        let before = anchor.before.map(|uuid| self.require(uuid)).transpose()?;
        let place = Place { parent, before };
        self.check_place(place).map(|()| place)
    }

    /// Moves an entity to a stored place.
    #[doc(hidden)]
    pub fn move_to_stored(&mut self, id: EntityId, anchor: Anchor, key: &MemberKey) -> Result<(), SceneError> {
        let key = Some(key).filter(|key| !key.is_root());
        let place = self.resolve_stored(anchor, key)?;
        self.reorder(id, place)?;
        if let (Some(key), Some(parent)) = (key, place.parent)
            && !self.instances.is_member(parent.slot())
        {
            self.instances.displaced.insert(id.slot(), key.clone());
            self.journal.record(parent.slot(), crate::Change::COMPONENTS);
        }
        Ok(())
    }

    /// Journals the instance that an entity waits below, which has one orphan less once the entity has left.
    pub(in crate::store) fn note_leaving(&mut self, id: EntityId) {
        if self.instances.displaced.contains_key(&id.slot())
            && let Some(root) = self.parent(id)
        {
            self.journal.record(root.slot(), crate::Change::COMPONENTS);
        }
    }

    /// Frees an entity that is being moved from its instance. A member counts as deleted there, and goes on as a
    /// plain entity with all below it.
    pub(in crate::store) fn detach(&mut self, id: EntityId) {
        self.instances.displaced.remove(&id.slot());
        let Some(membership) = self.instances.membership(id.slot()) else { return };
        let is_fellow =
            |id: &EntityId| self.instances.membership(id.slot()).is_some_and(|it| it.root == membership.root);
        for fellow in Vec::from_iter(self.subtree(id).filter(is_fellow)) {
            self.instances.dismiss(fellow.slot());
        }
        let instance = self.instances.by_root.get_mut(membership.root).expect("a member has an instance");
        let key = instance.key(membership.row);
        Arc::make_mut(instance.link.patches.entry(key.clone()).or_default()).deleted = true;
        instance.patched.insert(membership.row, key);
    }
}
