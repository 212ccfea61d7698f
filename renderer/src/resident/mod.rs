//! Assets on the GPU. Each is uploaded when a batch first needs it and freed when the main thread says so; frames in
//! flight keep alive what they use.
//!
//! Every upload is a submission of its own. That bounds the staging memory of a large import, and lets one asset run
//! out of memory, with one warning, while the others are drawn.

mod material;
mod mesh;
mod texture;

use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;
use maquette_assets::{Asset, AssetId, Material, TextureSlot};
use maquette_render_graph::{Binding, GraphError, RenderGraph, Result};
use maquette_snapshot::Icon;

pub(crate) use self::material::{GpuMaterial, Layer};
pub(crate) use self::mesh::{ATTRIBUTES, GpuMesh};
use self::texture::Textures;
use crate::event::Outbox;

pub(crate) struct Resident {
    sources: HashMap<AssetId, Asset>,
    /// Here and below, `None` is an asset that didn't fit.
    meshes: HashMap<AssetId, Option<Rc<GpuMesh>>>,
    materials: HashMap<AssetId, Rc<GpuMaterial>>,
    bindings: HashMap<AssetId, Option<Binding>>,
    icons: HashMap<Icon, Rc<GpuMaterial>>,
    icon_quad: Rc<GpuMesh>,
    textures: Textures,
    outbox: Outbox,
}

impl Resident {
    pub fn new(graph: &mut RenderGraph, outbox: Outbox) -> Result<Self> {
        Ok(Self {
            sources: HashMap::default(),
            meshes: HashMap::default(),
            materials: HashMap::default(),
            bindings: HashMap::default(),
            icons: HashMap::default(),
            icon_quad: Rc::new(GpuMesh::upload(graph, &Arc::new(mesh::icon_quad()), &outbox)?),
            textures: Textures::new(graph)?,
            outbox,
        })
    }

    pub fn change(&mut self, changes: Vec<(AssetId, Option<Asset>)>) {
        let changed: foldhash::HashSet<_> = changes.iter().map(|(id, _)| *id).collect();
        for (id, asset) in changes {
            self.meshes.remove(&id);
            self.materials.remove(&id);
            self.bindings.remove(&id);
            match asset {
                Some(asset) => self.sources.insert(id, asset),
                None => self.sources.remove(&id),
            };
        }
        let is_outdated = |source: &Asset| source.dependencies().iter().any(|texture| changed.contains(texture));
        self.materials.retain(|id, _| !self.sources.get(id).is_some_and(is_outdated));
    }

    /// How many meshes and textures are on the GPU.
    pub fn counts(&self) -> (usize, usize) {
        (self.meshes.values().flatten().count(), self.bindings.values().flatten().count())
    }

    /// A mesh, unless it is unknown or didn't fit.
    pub fn mesh(&mut self, graph: &mut RenderGraph, id: AssetId) -> Result<Option<Rc<GpuMesh>>> {
        let Some(Asset::Mesh(source)) = self.sources.get(&id) else { return Ok(None) };
        if !self.meshes.contains_key(&id) {
            let mesh = unless_out_of_memory(GpuMesh::upload(graph, source, &self.outbox), &self.outbox, || {
                format!("a mesh of {} vertices is not drawn", source.positions.len())
            })?;
            self.meshes.insert(id, mesh.map(Rc::new));
        }
        Ok(self.meshes[&id].clone())
    }

    /// A material, or the default one if it is unknown.
    pub fn material(&mut self, graph: &mut RenderGraph, id: Option<AssetId>) -> Result<Rc<GpuMaterial>> {
        let (id, source) = match id.and_then(|id| self.sources.get_key_value(&id)) {
            Some((&id, Asset::Material(source))) => (id, Some(source.clone())),
            _ => (AssetId::NIL, None),
        };
        if !self.materials.contains_key(&id) {
            let source: Arc<Material> = source.unwrap_or_default();
            let mut textures = [const { None }; 5];
            for (texture, slot) in textures.iter_mut().zip(source.slots()) {
                *texture = slot.map(|slot| self.texture(graph, slot)).transpose()?.flatten();
            }
            let material = GpuMaterial::upload(graph, &source, textures, self.textures.white())?;
            self.materials.insert(id, Rc::new(material));
        }
        Ok(self.materials[&id].clone())
    }

    /// The quad and the material that draw an icon.
    pub fn icon(&mut self, graph: &mut RenderGraph, icon: Icon) -> Result<(Rc<GpuMesh>, Rc<GpuMaterial>)> {
        if !self.icons.contains_key(&icon) {
            self.icons.insert(icon, Rc::new(GpuMaterial::for_icon(graph, icon, self.textures.white())?));
        }
        Ok((self.icon_quad.clone(), self.icons[&icon].clone()))
    }

    /// What is bound in place of a texture that a pipeline doesn't read.
    pub fn white(&self) -> &Binding {
        self.textures.white()
    }

    fn texture(&mut self, graph: &mut RenderGraph, slot: TextureSlot) -> Result<Option<Binding>> {
        let Some(Asset::Texture(source)) = self.sources.get(&slot.texture) else { return Ok(None) };
        if !self.bindings.contains_key(&slot.texture) {
            let binding =
                unless_out_of_memory(self.textures.upload(graph, source, &self.outbox), &self.outbox, || {
                    format!("a texture of {}×{} is left out", source.image.width(), source.image.height())
                })?;
            self.bindings.insert(slot.texture, binding);
        }
        Ok(self.bindings[&slot.texture].clone())
    }
}

fn unless_out_of_memory<T>(upload: Result<T>, outbox: &Outbox, loss: impl FnOnce() -> String) -> Result<Option<T>> {
    match upload {
        Err(error @ GraphError::OutOfMemory) => {
            outbox.warn(format!("{error}, so {}", loss()));
            Ok(None)
        }
        other => other.map(Some),
    }
}
