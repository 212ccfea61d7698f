//! What the brush tools need of the session, beyond what any tool has.

use foldhash::HashSet;
use glam::DVec3;
use maquette_assets::Aabb;
use maquette_gizmo::SnapTo;
use maquette_scene::{EntityId, SceneRead, Uuid};

use crate::{Pointer, ToolContext};

impl ToolContext<'_> {
    /// Whether an entity is shown, and neither it nor its layer is locked.
    pub(super) fn is_editable(&self, id: EntityId) -> bool {
        self.session.followers.extractor().is_pickable(self.scene(), id)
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
        let is_ready = self.is_ready_to_snap();
        self.pointer().filter(|_| is_ready)
    }

    /// The vertex or the point of an edge that is under the pointer, if the toolbar says to snap to such and Ctrl is
    /// not held. The `skipped` entities are what the tool is changing.
    pub(super) fn vertex_or_edge_under(&mut self, pointer: Pointer, skipped: &[Uuid]) -> Option<DVec3> {
        if pointer.modifiers.ctrl || !matches!(self.snap_to(), SnapTo::Vertex | SnapTo::Edge) {
            return None;
        }
        let skipped: HashSet<EntityId> = skipped.iter().filter_map(|&uuid| self.scene().find(uuid)).collect();
        let snapped = self.snap_point(pointer.at, self.snap_to(), |id| skipped.contains(&id))?;
        // It was found in `f32`, whose rounding would leave a hairline between two brushes.
        Some((snapped.point.as_dvec3() * 1e4).round() / 1e4)
    }
}
