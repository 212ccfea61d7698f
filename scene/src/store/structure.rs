//! Edits to the shape of the forest.

use uuid::Uuid;

use super::forest::NONE;
use super::{Scene, check_transform, put};
use crate::{Change, EntityId, Flags, Grid, SceneError, SceneRead, Transform, validate_name};

/// A position in the forest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place {
    /// The parent; `None` for the list of roots.
    pub parent: Option<EntityId>,
    /// The sibling to go before; `None` to go last.
    pub before: Option<EntityId>,
}

impl Place {
    /// After the last root.
    pub const ROOT: Self = Self { parent: None, before: None };

    /// After the last child of `parent`.
    pub const fn under(parent: EntityId) -> Self {
        Self { parent: Some(parent), before: None }
    }

    /// The parent and the next sibling, as the forest names them.
    pub(super) fn slots(self) -> (u32, u32) {
        (self.parent.map_or(NONE, EntityId::slot), self.before.map_or(NONE, EntityId::slot))
    }
}

impl Scene {
    /// Creates an entity with a new UUID at the origin, after the last root.
    pub fn create(&mut self, name: &str) -> Result<EntityId, SceneError> {
        self.create_at(Place::ROOT, name, Transform::IDENTITY)
    }

    /// Creates an entity with a new UUID.
    pub fn create_at(&mut self, place: Place, name: &str, transform: Transform) -> Result<EntityId, SceneError> {
        self.check_place(place)?;
        validate_name(name)?;
        check_transform(&transform)?;
        Ok(self.spawn(Uuid::new_v4(), place, name, transform, Flags::DEFAULT))
    }

    /// Creates an entity from values that have been checked.
    #[inline]
    pub(super) fn spawn(
        &mut self,
        uuid: Uuid,
        place: Place,
        name: &str,
        transform: Transform,
        flags: Flags,
    ) -> EntityId {
        let id = self.identity.allocate(uuid);
        let slot = id.slot();
        put(&mut self.names, slot, name.into());
        self.placements.reset(slot, transform, flags);
        self.forest.reset(slot);
        self.enlist(slot, place);
        self.journal.record(slot, Change::CREATED);
        id
    }

    /// Destroys an entity and all below it, children first.
    pub fn destroy(&mut self, id: EntityId) -> Result<(), SceneError> {
        let slot = self.living(id)?;
        // Backwards, so that the free list hands the slots out again in document order.
        let mut doomed: Vec<EntityId> = self.subtree(id).collect();
        doomed.reverse();
        self.retire_actors(&doomed);
        if !self.instances.is_empty() {
            self.note_leaving(id);
            self.instances.forget(&doomed);
        }
        self.forest.unlink(slot);
        for &id in &doomed {
            self.drop_components(id);
            self.names[id.index()] = Default::default();
            self.journal.record(id.slot(), Change::DESTROYED);
        }
        self.identity.release(&doomed);
        self.hierarchy_version += 1;
        Ok(())
    }

    /// Destroys every entity, resets the grid and raises the epoch. The memory is kept for the next level.
    pub fn clear(&mut self) {
        while let Some(root) = self.last_child(None) {
            self.destroy(root).expect("a root is alive");
        }
        self.grid = Grid::default();
        self.foreign = Default::default();
        self.conflicts.clear();
        self.raise_epoch();
    }

    /// Copies an entity and all below it to just after it. The copies have new UUIDs, and references between the
    /// originals become references between the copies.
    pub fn duplicate(&mut self, id: EntityId) -> Result<EntityId, SceneError> {
        let copy = self.capture_copies(&[id])?;
        Ok(self.restore(&copy)?[0])
    }

    /// Where an entity is: putting it there again changes nothing.
    pub fn place_of(&self, id: EntityId) -> Place {
        Place { parent: self.parent(id), before: self.next_sibling(id) }
    }

    /// Makes an entity the last child of `parent`, unless it is its child already. It keeps its local transform.
    pub fn set_parent(&mut self, id: EntityId, parent: Option<EntityId>) -> Result<(), SceneError> {
        self.living(id)?;
        if self.parent(id) == parent { Ok(()) } else { self.reorder(id, Place { parent, before: None }) }
    }

    /// Moves an entity, with all below it, to `place`. It keeps its local transform. A member of an instance leaves
    /// that, and goes on as a plain entity.
    pub fn reorder(&mut self, id: EntityId, place: Place) -> Result<(), SceneError> {
        self.check_reorder(id, place)?;
        self.note_leaving(id);
        let is_moved = self.relink(id, place);
        if !self.instances.is_empty() && (is_moved || !self.instances.is_member(id.slot())) {
            self.detach(id);
        }
        Ok(())
    }

    /// Moves an entity to a place that has been checked, and says whether it was somewhere else.
    pub(super) fn relink(&mut self, id: EntityId, place: Place) -> bool {
        let present = self.place_of(id);
        if place == present || place.before == Some(id) {
            return false;
        }
        self.forest.unlink(id.slot());
        self.enlist(id.slot(), place);
        if place.parent != present.parent {
            self.placements.invalidate(id.slot());
        }
        self.journal.record(id.slot(), Change::PLACE);
        true
    }

    /// Whether [`reorder`](Self::reorder) would accept this.
    pub fn check_reorder(&self, id: EntityId, place: Place) -> Result<(), SceneError> {
        self.living(id)?;
        self.check_place(place)?;
        let (Some(parent), present) = (place.parent, self.parent(id)) else { return Ok(()) };
        // Ungrouping and its undo move each entity by one level, which must not cost the depth of the tree.
        let is_near = place.parent == present
            || self.parent(parent) == present
            || present.is_some_and(|present| self.parent(present) == place.parent);
        if parent == id || (!is_near && self.is_descendant_of(parent, id)) {
            return Err(SceneError::Cycle(self.name(id).to_owned()));
        }
        Ok(())
    }

    pub(super) fn check_place(&self, Place { parent, before }: Place) -> Result<(), SceneError> {
        for id in [parent, before].into_iter().flatten() {
            self.living(id)?;
        }
        match before {
            Some(sibling) if self.parent(sibling) != parent => Err(SceneError::NotASibling(self.name(sibling).into())),
            _ => Ok(()),
        }
    }

    fn enlist(&mut self, slot: u32, place: Place) {
        let (parent, before) = place.slots();
        self.forest.link(slot, parent, before);
        self.hierarchy_version += 1;
    }
}
