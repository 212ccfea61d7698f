//! Assets on the GPU. Each is uploaded when a batch first needs it and freed when the main thread says so; frames in
//! flight keep alive what they use.
//!
//! Uploads are submissions of their own. That bounds the staging memory of a large import, and lets one asset run out
//! of memory, with one warning, while the others are drawn.

mod detail;
mod material;
mod meshes;
mod packing;
mod pool;
mod texture;
mod workshop;

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

use foldhash::{HashMap, HashSet};
use maquette_assets::{Asset, AssetId, Material, Mesh};
use maquette_render_graph::{BindGroup, Binding, GraphError, RenderGraph, Result};
use maquette_snapshot::Icon;

pub(crate) use self::material::{GpuMaterial, Layer};
use self::material::{MOST_MATERIALS, MaterialTable};
use self::meshes::unless_out_of_memory;
pub(crate) use self::meshes::{GpuMesh, Meshes};
pub(crate) use self::packing::ATTRIBUTES;
use self::texture::{GpuTexture, Textures};
use crate::event::Outbox;

pub(crate) struct Resident {
    sources: HashMap<AssetId, Asset>,
    meshes: Meshes,
    table: MaterialTable,
    materials: HashMap<AssetId, Rc<GpuMaterial>>,
    default_material: Rc<GpuMaterial>,
    icons: HashMap<Icon, Rc<GpuMaterial>>,
    textures: Textures,
    /// `None` is one that didn't fit.
    uploaded_textures: HashMap<AssetId, Option<GpuTexture>>,
    /// For each texture, the materials that were made with it or without it.
    texture_users: HashMap<AssetId, HashSet<AssetId>>,
    /// Made when it is first needed after a change.
    everything: OnceCell<Arc<BindGroup>>,
    uploaded_texels: u64,
    has_run_out_of_materials: bool,
    outbox: Outbox,
}

impl Resident {
    pub fn new(graph: &mut RenderGraph, outbox: Outbox) -> Result<Self> {
        let (textures, mut table) = (Textures::new(graph)?, MaterialTable::new(graph.gpu())?);
        let default_material = Rc::new(table.add(&Material::default(), Default::default(), &textures.white())?);
        Ok(Self {
            sources: HashMap::default(),
            meshes: Meshes::new(graph, outbox.clone())?,
            table,
            materials: HashMap::default(),
            default_material,
            icons: HashMap::default(),
            textures,
            uploaded_textures: HashMap::default(),
            texture_users: HashMap::default(),
            everything: OnceCell::new(),
            uploaded_texels: 0,
            has_run_out_of_materials: false,
            outbox,
        })
    }

    /// Takes in new, changed and freed assets, and returns those whose users must be looked at again.
    pub fn change(&mut self, changes: Vec<(AssetId, Option<Asset>)>) -> Vec<AssetId> {
        let mut outdated = Vec::new();
        for (id, asset) in changes {
            self.meshes.change(id, if let Some(Asset::Mesh(mesh)) = &asset { Some(mesh) } else { None });
            if let Some(Some(texture)) = self.uploaded_textures.remove(&id) {
                self.textures.remove(&texture);
                self.everything.take();
            }
            for id in self.texture_users.remove(&id).into_iter().flatten().chain([id]) {
                if let Some(material) = self.materials.remove(&id) {
                    self.table.remove(&material);
                }
                outdated.push(id);
            }
            match asset {
                Some(asset) => self.sources.insert(id, asset),
                None => self.sources.remove(&id),
            };
        }
        outdated
    }

    /// How many meshes and textures are on the GPU.
    pub fn counts(&self) -> (usize, usize) {
        (self.meshes.count(), self.uploaded_textures.values().flatten().count())
    }

    /// Of all the textures so far.
    pub fn uploaded_texels(&self) -> u64 {
        self.uploaded_texels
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

    /// See [`Meshes::receive`].
    pub fn receive_meshes(&mut self, graph: &mut RenderGraph, deadline: Option<Instant>) -> Result<Vec<AssetId>> {
        // The pool may move.
        self.everything.take();
        self.meshes.receive(graph, deadline)
    }

    /// A material, or the default one if it is unknown. It can be drawn with after the next [`flush`](Self::flush).
    pub fn material(&mut self, graph: &mut RenderGraph, id: Option<AssetId>) -> Result<Rc<GpuMaterial>> {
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
        let mut textures = [const { None }; 5];
        for (texture, slot) in textures.iter_mut().zip(source.slots()) {
            if let Some(slot) = slot {
                self.texture_users.entry(slot.texture).or_default().insert(id);
                *texture = self.texture(graph, slot.texture)?;
            }
        }
        let material = Rc::new(self.table.add(&source, textures, &self.textures.white())?);
        self.materials.insert(id, material.clone());
        Ok(material)
    }

    /// The material that draws an icon, unless the table is full.
    pub fn icon(&mut self, icon: Icon) -> Result<Option<Rc<GpuMaterial>>> {
        if !self.icons.contains_key(&icon) && !self.table.is_full() {
            self.icons.insert(icon, Rc::new(self.table.add_icon(icon, &self.textures.white())?));
        }
        Ok(self.icons.get(&icon).cloned())
    }

    pub fn flush(&mut self, graph: &mut RenderGraph) -> Result {
        self.table.flush(graph)
    }

    /// What is bound in place of a texture that a pipeline doesn't read.
    pub fn white(&self) -> Binding {
        self.textures.white()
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

    fn texture(&mut self, graph: &mut RenderGraph, id: AssetId) -> Result<Option<GpuTexture>> {
        let Some(Asset::Texture(source)) = self.sources.get(&id) else { return Ok(None) };
        if !self.uploaded_textures.contains_key(&id) {
            let texture = unless_out_of_memory(self.textures.upload(graph, source, &self.outbox))?;
            let (width, height) = (source.image.width(), source.image.height());
            self.uploaded_texels += u64::from(width) * u64::from(height);
            if texture.is_none() {
                self.outbox.warn(format!("{}, so a texture of {width}×{height} is left out", GraphError::OutOfMemory));
            }
            self.uploaded_textures.insert(id, texture);
            self.everything.take();
        }
        Ok(self.uploaded_textures[&id].clone())
    }
}
