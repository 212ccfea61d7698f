//! Assets on the GPU. Each is uploaded when a batch first needs it and freed when the main thread says so; frames in
//! flight keep alive what they use.
//!
//! Uploads are submissions of their own. That bounds the staging memory of a large import, and lets an upload run out
//! of memory without failing the frame.

mod budget;
mod cached_levels;
mod detail;
mod enclosure;
mod images;
mod material;
pub(crate) mod material_extensions;
mod meshes;
mod packing;
mod pool;
mod textures;
mod workshop;

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

use foldhash::{HashMap, HashSet};
use maquette_assets::{Asset, AssetId, Material, Mesh};
use maquette_cache::Cache;
use maquette_render_graph::{BindGroup, Binding, GraphError, RenderGraph, Result};
use maquette_snapshot::Icon;

use self::budget::{Budget, MemoryDemand, Reduction};
pub(crate) use self::enclosure::Enclosure;
pub(crate) use self::material::{GpuMaterial, Layer};
use self::material::{MOST_MATERIALS, MaterialTable, SlotTextures};
pub(crate) use self::meshes::{GpuMesh, Meshes};
pub(crate) use self::packing::ATTRIBUTES;
use self::textures::ResidentTextures;
pub(crate) use self::workshop::Workshop;
use crate::Memory;
use crate::event::EventSender;

/// What came of some uploads.
#[derive(Default)]
struct Arrivals {
    /// The assets that have changed on the GPU.
    ids: Vec<AssetId>,
    /// How many the driver had no memory for.
    refused: usize,
}

pub(crate) struct ResidentAssets {
    sources: HashMap<AssetId, Asset>,
    /// The assets whose users must be looked at again.
    outdated: Vec<AssetId>,
    meshes: Meshes,
    textures: ResidentTextures,
    table: MaterialTable,
    materials: HashMap<AssetId, Rc<GpuMaterial>>,
    default_material: Rc<GpuMaterial>,
    icons: HashMap<Icon, Rc<GpuMaterial>>,
    /// For each texture, the materials that were made with it or without it.
    texture_users: HashMap<AssetId, HashSet<AssetId>>,
    /// Made when it is first needed after a change.
    everything: OnceCell<Arc<BindGroup>>,
    budget: Budget,
    is_reduced: bool,
    has_run_out_of_materials: bool,
    outbox: EventSender,
}

impl ResidentAssets {
    pub fn new(graph: &mut RenderGraph, memory: Memory, cache: Option<Cache>, outbox: EventSender) -> Result<Self> {
        let textures = ResidentTextures::new(graph, memory.compress_textures, cache.clone(), outbox.clone())?;
        let mut table = MaterialTable::new(graph.gpu())?;
        let default_material = Rc::new(table.add(&Material::default(), Default::default(), textures.white())?);
        Ok(Self {
            sources: HashMap::default(),
            outdated: Vec::new(),
            meshes: Meshes::new(graph, cache, outbox.clone())?,
            textures,
            table,
            materials: HashMap::default(),
            default_material,
            icons: HashMap::default(),
            texture_users: HashMap::default(),
            everything: OnceCell::new(),
            budget: memory.budget.map_or_else(|| Budget::of(graph.gpu()), Budget::new),
            is_reduced: false,
            has_run_out_of_materials: false,
            outbox,
        })
    }

    /// Takes in new, changed and freed assets.
    pub fn change(&mut self, changes: Vec<(AssetId, Option<Asset>)>) {
        for (id, asset) in changes {
            self.meshes.change(id, if let Some(Asset::Mesh(mesh)) = &asset { Some(mesh) } else { None });
            if self.textures.change(id, if let Some(Asset::Texture(texture)) = &asset { Some(texture) } else { None }) {
                self.everything.take();
            }
            self.outdate(id);
            match asset {
                Some(asset) => self.sources.insert(id, asset),
                None => self.sources.remove(&id),
            };
        }
    }

    /// Forgets an asset if it is a material, and the materials that use it if it is a texture.
    fn outdate(&mut self, id: AssetId) {
        for id in self.texture_users.remove(&id).into_iter().flatten().chain([id]) {
            if let Some(material) = self.materials.remove(&id) {
                self.table.remove(&material);
            }
            self.outdated.push(id);
        }
    }

    /// The assets that have changed or arrived since this was last asked.
    pub fn take_outdated(&mut self) -> Vec<AssetId> {
        std::mem::take(&mut self.outdated)
    }

    /// How many meshes and textures are on the GPU.
    pub fn counts(&self) -> (usize, usize) {
        (self.meshes.count(), self.textures.count())
    }

    /// What they take there.
    pub fn bytes(&self) -> u64 {
        self.meshes.bytes() + self.textures.bytes()
    }

    /// How many are being prepared.
    pub fn awaited(&self) -> usize {
        self.meshes.awaited() + self.textures.awaited()
    }

    /// Whether [`receive`](Self::receive) would not have to wait.
    pub fn has_arrivals(&self) -> bool {
        self.meshes.has_arrivals() || self.textures.has_arrivals()
    }

    pub fn meshes(&self) -> &Meshes {
        &self.meshes
    }

    /// A mesh as the main thread gave it, unless it is unknown. It is then prepared for the GPU, if it has not been.
    pub fn want_mesh(&mut self, id: AssetId) -> Option<Arc<Mesh>> {
        let Some(Asset::Mesh(source)) = self.sources.get(&id) else { return None };
        self.meshes.want(id, source);
        Some(Arc::clone(source))
    }

    /// Has a material's textures prepared for the GPU, if they have not been.
    pub fn want_material(&mut self, id: AssetId) {
        let Some(Asset::Material(material)) = self.sources.get(&id) else { return };
        for slot in material.slots().into_iter().flatten() {
            if let Some(Asset::Texture(texture)) = self.sources.get(&slot.texture) {
                self.textures.want(slot.texture, texture);
            }
        }
    }

    /// Uploads a frame's share of the wanted assets that are ready by `deadline`. With no deadline it waits.
    pub fn receive(&mut self, graph: &mut RenderGraph, deadline: Option<Instant>) -> Result {
        let demand = MemoryDemand { meshes: self.meshes.demand(), textures: self.textures.demand() };
        self.keep_to_budget(demand);
        let (meshes, textures) = (self.meshes.receive(graph, deadline)?, self.textures.receive(graph, deadline)?);
        let refused = meshes.refused + textures.refused;
        self.changed_on_gpu([meshes.ids, textures.ids].concat());
        if refused > 0 {
            if self.budget.shrink(demand) {
                self.meshes.retry();
                self.textures.retry();
                self.keep_to_budget(demand);
            } else {
                self.outbox.warn(format!("{}, so {refused} meshes and textures are left out", GraphError::OutOfMemory));
            }
        }
        Ok(())
    }

    fn keep_to_budget(&mut self, demand: MemoryDemand) {
        let reduction = self.budget.fit(demand);
        let was_reduced = std::mem::replace(&mut self.is_reduced, reduction != Reduction::default());
        if self.is_reduced && !was_reduced {
            self.outbox.warn("the GPU's memory is short, so meshes and textures are drawn with less detail".into());
        }
        let freed = [self.meshes.reduce(reduction.meshes), self.textures.reduce(reduction.textures)].concat();
        self.changed_on_gpu(freed);
        self.meshes.place_orders();
        self.textures.place_orders();
    }

    fn changed_on_gpu(&mut self, ids: Vec<AssetId>) {
        for id in ids {
            // The pool may have moved, and the array of textures is another.
            self.everything.take();
            self.outdate(id);
        }
    }

    /// A material with those of its textures that have arrived, or the default one if it is unknown. It can be drawn
    /// with after the next [`flush`](Self::flush).
    pub fn material(&mut self, id: Option<AssetId>) -> Result<Rc<GpuMaterial>> {
        let Some((&id, Asset::Material(source))) = id.and_then(|id| self.sources.get_key_value(&id)) else {
            return Ok(self.default_material.clone());
        };
        if let Some(material) = self.materials.get(&id) {
            return Ok(material.clone());
        }
        if self.table.is_full() {
            if !std::mem::replace(&mut self.has_run_out_of_materials, true) {
                self.outbox
                    .warn(format!("more than {MOST_MATERIALS} materials are in use, so the rest are drawn plain"));
            }
            return Ok(self.default_material.clone());
        }
        let source = Arc::clone(source);
        let mut textures = SlotTextures::default();
        for (texture, slot) in textures.iter_mut().zip(source.slots()) {
            if let Some(slot) = slot {
                self.texture_users.entry(slot.texture).or_default().insert(id);
                *texture = self.textures.get(slot.texture).cloned();
            }
        }
        let material = Rc::new(self.table.add(&source, textures, self.textures.white())?);
        self.materials.insert(id, material.clone());
        Ok(material)
    }

    /// The material that draws an icon, unless the table is full.
    pub fn icon(&mut self, icon: Icon) -> Result<Option<Rc<GpuMaterial>>> {
        if !self.icons.contains_key(&icon) && !self.table.is_full() {
            self.icons.insert(icon, Rc::new(self.table.add_icon(icon, self.textures.white())?));
        }
        Ok(self.icons.get(&icon).cloned())
    }

    pub fn flush(&mut self, graph: &mut RenderGraph) -> Result {
        self.table.flush(graph)
    }

    /// What is bound in place of a texture that a pipeline doesn't read.
    pub fn white(&self) -> Binding {
        self.textures.white().binding()
    }

    /// The same, where the shader has no sampler.
    pub fn white_image(&self) -> Binding {
        self.textures.white().image_alone()
    }

    /// Whether the device can index an array of textures.
    pub fn indexes_textures(&self) -> bool {
        self.textures.array_is_possible()
    }

    /// Descriptor set 1 of the shaders that meet any mesh and material: `material_table.glsl` and `mesh.glsl`.
    pub fn everything(&self) -> Result<&Arc<BindGroup>> {
        if let Some(group) = self.everything.get() {
            return Ok(group);
        }
        let mut bindings = Vec::from_iter(self.meshes.bindings());
        bindings.push((2, self.table.binding()));
        bindings.extend(self.indexes_textures().then(|| (3, self.textures.array())));
        let group = BindGroup::new(&bindings)?;
        Ok(self.everything.get_or_init(|| group))
    }
}

fn unless_out_of_memory<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(GraphError::OutOfMemory) => Ok(None),
        other => other.map(Some),
    }
}
