//! Brushes as they stand in the world, in `f64`.

use glam::DAffine3;

use crate::brush::BrushSolid;
use crate::components::Brush;
use crate::precise::{matrix_of, tidy_point, widen_matrix};
use crate::{EntityId, Scene, SceneRead};

impl Scene {
    /// An entity's brush in world space, where its transforms put it whatever poses it. The faces keep their ids.
    /// There is none if a scale flattens it.
    pub fn brush_in_world(&self, id: EntityId) -> Option<BrushSolid> {
        let brush = self.get::<Brush>(id)?;
        let world_from_solid = self.world_from_brush(id)?;
        if world_from_solid == DAffine3::IDENTITY {
            return Some(brush.solid());
        }
        brush.solid().transformed(world_from_solid, brush.texture_lock).ok()
    }

    /// The brushes among these living entities and below them, each once, in document order.
    pub fn brushes_in(&self, entities: &[EntityId]) -> Vec<EntityId> {
        let mut roots = entities.to_vec();
        self.reduce_to_roots(&mut roots);
        roots.into_iter().flat_map(|root| self.subtree(root)).filter(|&id| self.has::<Brush>(id)).collect()
    }

    /// From the space of the faces of an entity's brush to the world's.
    #[doc(hidden)]
    pub fn world_from_brush(&self, id: EntityId) -> Option<DAffine3> {
        let local_from_solid = DAffine3::from_translation(-self.get::<Brush>(id)?.origin());
        let mut world_from_solid = self.precise_world(Some(id)) * local_from_solid;
        world_from_solid.translation = tidy_point(world_from_solid.translation);
        Some(world_from_solid)
    }

    /// The world matrix of a living entity, or of what the roots hang from. It is worked out from the transforms alone,
    /// so it needs no propagation.
    #[doc(hidden)]
    pub fn precise_world(&self, id: Option<EntityId>) -> DAffine3 {
        let mut scene_from_local = DAffine3::IDENTITY;
        for above in std::iter::successors(id, |&below| self.parent(below)) {
            scene_from_local = matrix_of(self.transform(above)) * scene_from_local;
        }
        widen_matrix(self.world_from_scene()) * scene_from_local
    }
}
