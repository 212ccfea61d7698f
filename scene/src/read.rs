//! The view of a scene that tools are written against.

use std::iter::successors;

use glam::Affine3A;
use uuid::Uuid;

use crate::{EntityId, Epoch, Flags, Transform, order};

/// Read access to an ordered forest of entities. Selection, tree rows, gizmo and picking need nothing more, so an
/// engine that implements this can use them over its own scene.
///
/// *Document order* is depth first, a parent before its children.
///
/// # Panics
///
/// Except for [`is_alive`](Self::is_alive), a method may panic when given an id that is not alive.
pub trait SceneRead {
    /// The present instance of the scene.
    fn epoch(&self) -> Epoch;

    /// Whether a table by slot that has followed the journal through `epoch` may go on following it, and need not start
    /// afresh. That holds for the present epoch, and for the one before if this instance began as a copy of it.
    fn continues(&self, epoch: Epoch) -> bool {
        self.epoch() == epoch
    }

    /// A number that rises whenever an entity is created, destroyed, reparented or reordered.
    fn hierarchy_version(&self) -> u64;

    /// One more than the highest slot ever used.
    fn slot_count(&self) -> u32;

    /// Who lives in `slot`, if it exists and anyone does.
    fn entity_at(&self, slot: u32) -> Option<EntityId>;

    /// The entity with this UUID.
    fn find(&self, uuid: Uuid) -> Option<EntityId>;

    /// The entity's lasting identity.
    fn uuid(&self, id: EntityId) -> Uuid;

    /// The entity's name, which need not be unique.
    fn name(&self, id: EntityId) -> &str;

    /// The entity's own flags.
    fn flags(&self, id: EntityId) -> Flags;

    /// The entity's parent; a root has none.
    fn parent(&self, id: EntityId) -> Option<EntityId>;

    /// The first child of `parent`, or the first root for `None`.
    fn first_child(&self, parent: Option<EntityId>) -> Option<EntityId>;

    /// The sibling after this entity.
    fn next_sibling(&self, id: EntityId) -> Option<EntityId>;

    /// The sibling before this entity.
    fn previous_sibling(&self, id: EntityId) -> Option<EntityId>;

    /// A number that rises along a list of siblings, such as the index. Any structural edit may renumber them.
    fn sibling_key(&self, id: EntityId) -> u64;

    /// The entity's transform relative to its parent.
    fn transform(&self, id: EntityId) -> Transform;

    /// The matrix from the entity's space to the world, as of the last propagation.
    fn world(&self, id: EntityId) -> Affine3A;

    /// Whether `id` names a living entity.
    fn is_alive(&self, id: EntityId) -> bool {
        self.entity_at(id.slot()) == Some(id)
    }

    /// The entity's flags with its ancestors' `active` and `locked` applied, as of the last propagation.
    fn inherited_flags(&self, id: EntityId) -> Flags {
        self.ancestors(id).fold(self.flags(id), |flags, ancestor| flags.under(self.flags(ancestor)))
    }

    /// The world matrix of the entity's parent. For a root that is the identity, unless the whole scene has been moved.
    fn parent_world(&self, id: EntityId) -> Affine3A {
        self.parent(id).map_or(Affine3A::IDENTITY, |parent| self.world(parent))
    }

    /// The single root of a prefab that is being edited in place. It stands for the instance, and not for a part of it.
    fn fixed_root(&self) -> Option<EntityId> {
        None
    }

    /// The entities with no parent, in order.
    fn roots(&self) -> impl Iterator<Item = EntityId> {
        successors(self.first_child(None), |&root| self.next_sibling(root))
    }

    /// The entity's children, in order.
    fn children(&self, id: EntityId) -> impl Iterator<Item = EntityId> {
        successors(self.first_child(Some(id)), |&child| self.next_sibling(child))
    }

    /// The entity's parent, its parent's parent, and so on.
    fn ancestors(&self, id: EntityId) -> impl Iterator<Item = EntityId> {
        successors(self.parent(id), |&ancestor| self.parent(ancestor))
    }

    /// The entity and everything below it, in document order.
    fn subtree(&self, id: EntityId) -> impl Iterator<Item = EntityId> {
        successors(Some(id), move |&at| order::next_within(self, at, Some(id)))
    }

    /// Everything below the entity, in document order.
    fn descendants(&self, id: EntityId) -> impl Iterator<Item = EntityId> {
        self.subtree(id).skip(1)
    }

    /// Every entity, in document order.
    fn entities(&self) -> impl Iterator<Item = EntityId> {
        successors(self.first_child(None), |&at| order::next_within(self, at, None))
    }

    /// Whether `id` lies somewhere below `ancestor`.
    fn is_descendant_of(&self, id: EntityId, ancestor: EntityId) -> bool {
        // Asking a leaf is the usual case, and must not cost the depth of `id`.
        self.first_child(Some(ancestor)).is_some() && self.ancestors(id).any(|above| above == ancestor)
    }

    /// Whether `id` lies somewhere above `descendant`.
    fn is_ancestor_of(&self, id: EntityId, descendant: EntityId) -> bool {
        self.is_descendant_of(descendant, id)
    }

    /// Sorts `ids` into document order and drops repeats. The cost follows `ids` and their ancestors.
    fn sort_document_order(&self, ids: &mut Vec<EntityId>) {
        order::sort(self, ids, order::Nested::Keep);
    }

    /// Like [`sort_document_order`](Self::sort_document_order), and drops each entity that lies below another.
    fn reduce_to_roots(&self, ids: &mut Vec<EntityId>) {
        order::sort(self, ids, order::Nested::Drop);
    }
}
