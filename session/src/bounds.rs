//! How much room entities take in the world.

use foldhash::HashMap;
use glam::Vec3;
use maquette_animation::Animator;
use maquette_assets::{Aabb, AssetId};
use maquette_scene::components::{Camera, DirectionalLight, MeshRenderer, PointLight, Proxy, SpotLight};
use maquette_scene::{EntityId, Scene, SceneRead};
use rayon::prelude::*;

use crate::EditorSession;

impl EditorSession {
    /// The tight world bounds of the vertices that an entity and its descendants draw, as they are posed, if they draw any.
    pub fn drawn_bounds(&self, root: EntityId) -> Option<Aabb> {
        let scene = self.scene();
        let drawn = scene.subtree(root).filter(|&id| scene.inherited_flags(id).active);
        let animator = self.play.animator();
        let bounds = drawn.map(|id| animator.tight_bounds(scene, id)).fold(Aabb::EMPTY, Aabb::union);
        (!bounds.is_empty()).then_some(bounds)
    }
}

/// The room that some entities take, for the camera to frame.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    /// Of meshes and proxies.
    solids: Aabb,
    /// The origins of the others that are worth seeing: lights, cameras and markers.
    icons: Aabb,
    /// The origins of what only holds other things. A model's nodes may lie far from its vertices.
    holders: Aabb,
}

impl Extent {
    const EMPTY: Self = Self { solids: Aabb::EMPTY, icons: Aabb::EMPTY, holders: Aabb::EMPTY };

    /// An entity for which `is_wanted` holds is worth seeing, although it has children.
    pub fn of(
        scene: &Scene,
        animator: &Animator,
        entities: &[EntityId],
        is_wanted: impl Fn(EntityId) -> bool + Sync,
    ) -> Self {
        Self::of_posed(scene, |id| Some(animator.deformation(id)?.bounds), entities, is_wanted)
    }

    /// Like [`of`](Self::of), given the own bounds of each mesh that is skinned or morphed.
    pub fn of_posed(
        scene: &Scene,
        posed_bounds: impl Fn(EntityId) -> Option<Aabb> + Sync,
        entities: &[EntityId],
        is_wanted: impl Fn(EntityId) -> bool + Sync,
    ) -> Self {
        const PER_JOB: usize = 4096;
        let measure = |part: &[EntityId]| {
            let (mut extent, mut meshes) = (Self::EMPTY, MeshBounds::default());
            for &id in part {
                let world_from_local = scene.world(id);
                let origin = Vec3::from(world_from_local.translation);
                let proxy = || scene.get::<Proxy>(id).map(|proxy| Aabb::around([-proxy.size / 2.0, proxy.size / 2.0]));
                if let Some(local) = posed_bounds(id).or_else(|| meshes.of(scene, id)).or_else(proxy) {
                    extent.solids = extent.solids.union(local.transformed(&world_from_local));
                } else if scene.first_child(Some(id)).is_none() || is_light_or_camera(scene, id) || is_wanted(id) {
                    extent.icons = extent.icons.including(origin);
                } else {
                    extent.holders = extent.holders.including(origin);
                }
            }
            extent
        };
        entities.par_chunks(PER_JOB).map(measure).reduce(|| Self::EMPTY, Self::union)
    }

    /// All that there is to see.
    pub fn whole(self) -> Aabb {
        let seen = self.solids.union(self.icons);
        if seen.is_empty() { self.holders } else { seen }
    }

    /// The meshes and proxies, if there are any.
    pub fn solid(self) -> Aabb {
        if self.solids.is_empty() { self.icons.union(self.holders) } else { self.solids }
    }

    fn union(self, other: Self) -> Self {
        Self {
            solids: self.solids.union(other.solids),
            icons: self.icons.union(other.icons),
            holders: self.holders.union(other.holders),
        }
    }
}

pub(crate) fn is_light_or_camera(scene: &Scene, id: EntityId) -> bool {
    scene.has::<PointLight>(id)
        || scene.has::<SpotLight>(id)
        || scene.has::<DirectionalLight>(id)
        || scene.has::<Camera>(id)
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
