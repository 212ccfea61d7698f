//! Keeping the deformation of every skinned or morphed entity up to date, at the cost of what changed.
//!
//! An entity is *bound* when its components change: its joints are looked up, and it follows their slots. It is
//! *deformed* again when it or a slot that it follows has moved. A scene with no such mesh pays nothing.

use foldhash::{HashMap, HashSet};
use glam::Affine3A;
use maquette_assets::{Asset, Mesh, Mirror};
use maquette_scene::components::{MeshRenderer, Morph, Skeleton};
use maquette_scene::{Change, Changes, EntityId, Scene, SceneRead};

use crate::Deformation;

struct Bound {
    entity: EntityId,
    /// The entity and the inverse bind matrix of each joint that the mesh uses, if that entity is there.
    joints: Vec<Option<(EntityId, Affine3A)>>,
    deformation: Option<Deformation>,
}

#[derive(Default)]
pub(crate) struct Deformed {
    by_slot: HashMap<u32, Bound>,
    /// For each joint's slot, the slots of the meshes that it moves.
    followers: HashMap<u32, HashSet<u32>>,
    /// The meshes that lack a joint, which any new entity may turn out to be.
    incomplete: HashSet<u32>,
    /// The skins and the deformable meshes as last seen.
    assets: Mirror,
    /// Morph weights that a clip has set, in place of the entity's own.
    played_weights: HashMap<EntityId, Vec<f32>>,
    pending: HashSet<u32>,
    changed: Vec<EntityId>,
}

fn is_deformable(mesh: &Mesh) -> bool {
    mesh.joint_count() > 0 || !mesh.morph_targets.is_empty()
}

fn deforms(asset: &Asset) -> bool {
    match asset {
        Asset::Mesh(mesh) => is_deformable(mesh),
        asset => matches!(asset, Asset::Skin(_)),
    }
}

impl Deformed {
    pub fn get(&self, id: EntityId) -> Option<&Deformation> {
        self.by_slot.get(&id.slot()).filter(|bound| bound.entity == id)?.deformation.as_ref()
    }

    pub fn iter(&self) -> impl Iterator<Item = (EntityId, &Deformation)> {
        self.by_slot.values().filter_map(|bound| Some((bound.entity, bound.deformation.as_ref()?)))
    }

    pub fn changed(&self) -> &[EntityId] {
        &self.changed
    }

    pub fn play_weights(&mut self, id: EntityId, weights: Option<&[f32]>) {
        if self.played_weights.get(&id).map(Vec::as_slice) != weights {
            match weights {
                Some(weights) => self.played_weights.insert(id, weights.to_vec()),
                None => self.played_weights.remove(&id),
            };
            self.pending.insert(id.slot());
        }
    }

    pub fn update(&mut self, scene: &Scene, changes: &Changes) {
        self.changed.clear();
        let mut rebind = HashSet::default();
        // What comes with its users, as in an import, or goes with them, is met among the changes below.
        let changed_assets = self.assets.update(scene.assets(), deforms);
        if scene.has_unchanged_users(changed_assets, changes) {
            rebind.extend(self.by_slot.keys());
            scene.for_each::<MeshRenderer>(|id, renderer| {
                if self.assets.contains(renderer.mesh) {
                    rebind.insert(id.slot());
                }
            });
        } else if self.assets.is_empty() && self.by_slot.is_empty() {
            return self.pending.clear();
        }
        if changes.kinds().contains(Change::CREATED) {
            rebind.extend(&self.incomplete);
        }
        for (slot, change) in changes.matching(Change::WORLD | Change::COMPONENTS | Change::DESTROYED) {
            let is_bound = self.by_slot.contains_key(&slot);
            let followers = self.followers.get(&slot).into_iter().flatten();
            if change.contains(Change::DESTROYED) {
                rebind.extend(followers)
            } else {
                self.pending.extend(followers)
            }
            if change.intersects(Change::COMPONENTS | Change::DESTROYED) && (is_bound || mesh_at(scene, slot).is_some())
            {
                rebind.insert(slot);
            } else if is_bound {
                self.pending.insert(slot);
            }
        }
        for &slot in &rebind {
            self.bind(scene, slot);
        }
        for slot in self.pending.drain().chain(rebind) {
            let (Some(bound), Some((id, mesh))) = (self.by_slot.get_mut(&slot), mesh_at(scene, slot)) else { continue };
            let own = scene.get::<Morph>(id).map(|morph| &morph.weights);
            let weights = mesh.morph_weights(self.played_weights.get(&id).or(own).map_or(&[], Vec::as_slice));
            let deformation = Some(Deformation::new(mesh, joint_matrices(scene, bound), weights));
            if bound.deformation != deformation {
                bound.deformation = deformation;
                self.changed.push(id);
            }
        }
    }

    fn bind(&mut self, scene: &Scene, slot: u32) {
        let before = self.by_slot.remove(&slot);
        self.incomplete.remove(&slot);
        for (joint, _) in before.iter().flat_map(|before| before.joints.iter().flatten()) {
            if self
                .followers
                .get_mut(&joint.slot())
                .is_some_and(|followers| followers.remove(&slot) && followers.is_empty())
            {
                self.followers.remove(&joint.slot());
            }
        }
        let Some((entity, mesh)) = mesh_at(scene, slot) else {
            return self.changed.extend(before.map(|before| before.entity).filter(|entity| scene.is_alive(*entity)));
        };
        let mut joints = Vec::new();
        let skeleton = scene.get::<Skeleton>(entity);
        if let Some((skeleton, skin)) =
            skeleton.and_then(|skeleton| Some((skeleton, scene.assets().skin(skeleton.skin?)?)))
        {
            let named: HashMap<_, _> =
                skeleton.joints.iter().map(|binding| (&binding.node, binding.entity.0)).collect();
            joints.extend((0..mesh.joint_count()).map(|index| {
                let joint = skin.joints.get(index)?;
                Some((scene.find(*named.get(&joint.node)?)?, joint.joint_from_mesh))
            }));
        }
        for joint in &joints {
            match joint {
                Some((joint, _)) => self.followers.entry(joint.slot()).or_default().insert(slot),
                None => self.incomplete.insert(slot),
            };
        }
        self.by_slot.insert(slot, Bound { entity, joints, deformation: None });
    }
}

/// The entity in a slot and its mesh, if that can be deformed.
fn mesh_at(scene: &Scene, slot: u32) -> Option<(EntityId, &Mesh)> {
    let id = scene.entity_at(slot)?;
    Some((id, &**scene.assets().mesh(scene.get::<MeshRenderer>(id)?.mesh).filter(|mesh| is_deformable(mesh))?))
}

/// A joint that is gone, or a mesh that is scaled to nothing, leaves the vertices as they were bound.
fn joint_matrices(scene: &Scene, bound: &Bound) -> Vec<Affine3A> {
    let entity_from_world = scene.world(bound.entity).inverse();
    let posed =
        |(joint, joint_from_mesh): (EntityId, Affine3A)| entity_from_world * scene.world(joint) * joint_from_mesh;
    bound.joints.iter().map(|joint| joint.map(posed).filter(Affine3A::is_finite).unwrap_or_default()).collect()
}
