//! How much room entities take in the world.

use foldhash::HashMap;
use glam::Vec3;
use maquette_animation::Animator;
use maquette_assets::{Aabb, AssetId};
use maquette_scene::components::{MeshRenderer, Proxy};
use maquette_scene::{EntityId, Scene, SceneRead};
use rayon::prelude::*;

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

/// What the camera should take in to show `entities`: their meshes and proxies, or their origins if none has either.
pub(crate) fn framing(scene: &Scene, animator: &Animator, entities: impl Iterator<Item = EntityId>) -> Aabb {
    const PER_JOB: usize = 4096;
    let entities = Vec::from_iter(entities);
    let parts = entities.par_chunks(PER_JOB).map(|part| solids_and_origins(scene, animator, part));
    let [solids, origins] = parts.reduce(|| [Aabb::EMPTY; 2], |a, b| [a[0].union(b[0]), a[1].union(b[1])]);
    if solids.is_empty() { origins } else { solids }
}

fn solids_and_origins(scene: &Scene, animator: &Animator, entities: &[EntityId]) -> [Aabb; 2] {
    let (mut solids, mut origins, mut meshes) = (Aabb::EMPTY, Aabb::EMPTY, MeshBounds::default());
    for &id in entities {
        let world_from_local = scene.world(id);
        let proxy = || scene.get::<Proxy>(id).map(|proxy| Aabb::around([-proxy.size / 2.0, proxy.size / 2.0]));
        let posed = animator.deformation(id).map(|deformation| deformation.bounds);
        match posed.or_else(|| meshes.of(scene, id)).or_else(proxy) {
            Some(local) => solids = solids.union(local.transformed(&world_from_local)),
            None => origins = origins.including(Vec3::from(world_from_local.translation)),
        }
    }
    [solids, origins]
}

/// The own bounds of each mesh that has been asked about.
#[derive(Default)]
pub(crate) struct MeshBounds(pub HashMap<AssetId, Aabb>);

impl MeshBounds {
    /// Those of an entity's mesh, if it has one.
    pub fn of(&mut self, scene: &Scene, id: EntityId) -> Option<Aabb> {
        let mesh = scene.get::<MeshRenderer>(id)?.mesh;
        Some(*self.0.entry(mesh).or_insert_with(|| scene.assets().mesh_or_placeholder(mesh).bounds()))
    }
}
