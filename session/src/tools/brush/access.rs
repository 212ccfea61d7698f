//! What the brush tools need of the session, beyond what any tool has.

use glam::{DVec3, Vec2};
use maquette_assets::Aabb;
use maquette_scene::{EntityId, SceneRead, Uuid};

use crate::{Pointer, ToolContext};

impl ToolContext<'_> {
    /// Whether an entity is shown and not locked.
    pub(super) fn is_editable(&self, id: EntityId) -> bool {
        self.session.followers.is_shown(self.scene(), id) && !self.scene().inherited_flags(id).locked
    }

    /// The entities whose meshes' boxes touch a box, in document order.
    pub(super) fn meshes_overlapping(&mut self, bounds: Aabb) -> Vec<EntityId> {
        let scene = self.session.document.scene();
        let slots = self.session.followers.surfaces_mut().slots_within(scene, bounds);
        let mut entities: Vec<EntityId> = slots.into_iter().filter_map(|slot| scene.entity_at(slot)).collect();
        scene.sort_document_order(&mut entities);
        entities
    }

    /// The pointer, once looking under it would not hold up the window. A large level is measured on another thread.
    pub(super) fn pointer_for_rays(&mut self) -> Option<Pointer> {
        self.session.measure_surfaces_ahead();
        self.pointer().filter(|_| !self.is_measuring_surfaces())
    }

    /// The vertex or the point of an edge that is at a window position, if the toolbar says to snap to such.
    pub(super) fn vertex_or_edge_at(&mut self, _at: Vec2, _skipped: &[Uuid]) -> Option<DVec3> {
        None
    }
}
