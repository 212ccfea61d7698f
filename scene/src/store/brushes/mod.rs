//! What brushes imply: a mesh to draw, and a collider.
//!
//! Writing a brush only notes its slot. The next propagation makes the meshes of those slots, on all cores, and puts
//! them among the assets under ids that are hashes of their contents. So equal brushes share a mesh and a draw, no mesh
//! ever changes under its id, and one that a drag has left behind is collected like any asset that nothing holds.

mod mesh;
mod world;

use std::any::{Any, TypeId};

use foldhash::HashMap;
use maquette_assets::{AssetId, Hold, Mesh};
use rayon::prelude::*;

use super::Scene;
use crate::components::{Brush, Collider, MeshRenderer};
use crate::{Change, EntityId, SceneRead};

/// This many meshes take some hundreds of microseconds, well above what rayon spends on handing out a job.
const MESHED_IN_ONE_JOB: usize = 64;
/// How many meshes are made before they are filed, which bounds the memory taken by those that turn out to be alike.
const MESHED_AT_ONCE: usize = 1 << 13;

#[derive(Clone)]
struct Implied {
    renderer: Option<MeshRenderer>,
    collider: Option<Collider>,
    mesh: Hold,
    /// Its textures stay where they are in the world, so its mesh is made again when it moves.
    follows_world: bool,
}

/// The implied components of each slot that had a brush at the last propagation, and still has one.
#[derive(Clone, Default)]
pub(super) struct ImpliedComponents {
    by_slot: HashMap<u32, Implied>,
    /// The slots whose brushes have been written since then.
    stale: Vec<u32>,
    following_world: usize,
}

impl ImpliedComponents {
    /// Whether a brush implies components of this type. The compiler knows, so other types pay nothing.
    #[inline]
    pub fn include<T: 'static>() -> bool {
        TypeId::of::<T>() == TypeId::of::<MeshRenderer>() || TypeId::of::<T>() == TypeId::of::<Collider>()
    }

    #[inline]
    pub fn get<T: 'static>(&self, slot: u32) -> Option<&T> {
        if !Self::include::<T>() || self.by_slot.is_empty() {
            return None;
        }
        let implied = self.by_slot.get(&slot)?;
        let as_wanted = [&implied.renderer as &dyn Any, &implied.collider].map(<dyn Any>::downcast_ref::<Option<T>>);
        as_wanted.into_iter().flatten().next()?.as_ref()
    }

    /// Notes that a slot has been given a `T`.
    #[inline]
    pub fn note_write<T: 'static>(&mut self, slot: u32) {
        if TypeId::of::<T>() == TypeId::of::<Brush>() {
            self.stale.push(slot);
        }
    }

    pub fn forget(&mut self, slot: u32) {
        if !self.by_slot.is_empty() && self.by_slot.remove(&slot).is_some_and(|gone| gone.follows_world) {
            self.following_world -= 1;
        }
    }

    pub fn is_current(&self) -> bool {
        self.stale.is_empty()
    }

    pub fn any_follow_world(&self) -> bool {
        self.following_world > 0
    }

    /// Says whether that is news.
    fn put(&mut self, slot: u32, new: Implied) -> bool {
        let seen = |implied: &Implied| (implied.mesh.id(), implied.renderer, implied.collider);
        let is_news = self.by_slot.get(&slot).map(seen) != Some(seen(&new));
        self.forget(slot);
        self.following_world += usize::from(new.follows_world);
        self.by_slot.insert(slot, new);
        is_news
    }
}

/// What one brush comes to.
struct Derived {
    id: EntityId,
    mesh_id: AssetId,
    /// None if the scene has an equal one already.
    mesh: Option<Mesh>,
    renderer: Option<MeshRenderer>,
    collider: Option<Collider>,
    follows_world: bool,
}

impl Scene {
    /// Brings what brushes imply up to date, after world matrices. `moved` are the roots of the subtrees that have new ones.
    pub(super) fn derive_brushes(&mut self, moved: &[u32]) {
        let mut stale = self.unlocked_brushes_below(moved);
        // Even to borrow the components for writing would copy them, if they are shared.
        if !self.components.implied.is_current() {
            stale.append(&mut std::mem::take(&mut self.components.implied.stale));
        }
        stale.sort_unstable();
        stale.dedup();

        for slots in stale.chunks(MESHED_AT_ONCE) {
            let derived: Vec<Derived> = if slots.len() > MESHED_IN_ONE_JOB {
                slots.par_iter().with_min_len(MESHED_IN_ONE_JOB).filter_map(|&slot| self.derive_brush(slot)).collect()
            } else {
                slots.iter().filter_map(|&slot| self.derive_brush(slot)).collect()
            };
            for one in derived {
                self.file_derived(one);
            }
        }
    }

    fn unlocked_brushes_below(&self, roots: &[u32]) -> Vec<u32> {
        let by_slot = &self.components.implied.by_slot;
        let below = roots.iter().filter_map(|&root| self.entity_at(root)).flat_map(|root| self.subtree(root));
        below.map(EntityId::slot).filter(|slot| by_slot.get(slot).is_some_and(|brush| brush.follows_world)).collect()
    }

    fn derive_brush(&self, slot: u32) -> Option<Derived> {
        let id = self.entity_at(slot)?;
        let brush = self.get::<Brush>(id)?;
        let solid = brush.solid();
        let data = mesh::mesh_data(brush, &solid, self.world(id));
        let mesh_id = mesh::id_of(&data);
        let is_new = self.assets.mesh(mesh_id).is_none();
        Some(Derived {
            id,
            mesh_id,
            mesh: is_new.then(|| mesh::checked(data)),
            renderer: brush.drawn.then_some(MeshRenderer::new(mesh_id)),
            collider: brush.collides.then(|| mesh::collider(brush, &solid, mesh_id)),
            follows_world: !brush.texture_lock,
        })
    }

    fn file_derived(&mut self, Derived { id, mesh_id, mesh, renderer, collider, follows_world }: Derived) {
        // An equal brush may have come earlier in the same lot.
        if let Some(mesh) = mesh.filter(|_| self.assets.mesh(mesh_id).is_none()) {
            self.assets.insert(mesh_id, "Brush", None, mesh);
        }
        let implied = Implied { renderer, collider, mesh: self.assets.hold(mesh_id), follows_world };
        if self.components.implied.put(id.slot(), implied) {
            self.journal.record(id.slot(), Change::COMPONENTS);
        }
    }
}
