//! How much room entities take in the world.

use glam::Vec3;
use maquette_animation::Animator;
use maquette_assets::{Aabb, Mesh};
use maquette_scene::components::{MeshRenderer, Proxy};
use maquette_scene::{EntityId, Scene, SceneRead};

use crate::EditorSession;

impl EditorSession {
    /// The tight world bounds of the vertices that an entity and its descendants draw, as they are posed, if they draw any.
    pub fn drawn_bounds(&self, root: EntityId) -> Option<Aabb> {
        let scene = &self.scene;
        let drawn = scene.subtree(root).filter(|&id| scene.inherited_flags(id).active);
        let animator = self.systems.animator();
        let bounds = drawn.map(|id| animator.tight_bounds(scene, id)).fold(Aabb::EMPTY, Aabb::union);
        (!bounds.is_empty()).then_some(bounds)
    }
}

fn mesh_of(scene: &Scene, id: EntityId) -> Option<&Mesh> {
    scene.get::<MeshRenderer>(id).map(|renderer| &**scene.assets().mesh_or_placeholder(renderer.mesh))
}

/// What the camera should take in to show `entities`: their meshes and proxies, or their origins if none has either.
pub(crate) fn framing(scene: &Scene, animator: &Animator, entities: impl Iterator<Item = EntityId>) -> Aabb {
    let (mut solids, mut origins) = (Aabb::EMPTY, Aabb::EMPTY);
    for id in entities {
        let world_from_local = scene.world(id);
        let proxy = || scene.get::<Proxy>(id).map(|proxy| Aabb::around([-proxy.size / 2.0, proxy.size / 2.0]));
        let posed = animator.deformation(id).map(|deformation| deformation.bounds);
        match posed.or_else(|| mesh_of(scene, id).map(Mesh::bounds)).or_else(proxy) {
            Some(local) => solids = solids.union(local.transformed(&world_from_local)),
            None => origins = origins.including(Vec3::from(world_from_local.translation)),
        }
    }
    if solids.is_empty() { origins } else { solids }
}
