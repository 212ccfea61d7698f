//! The meshes in the geometry pool, and those on their way there.

use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

use foldhash::HashMap;
use glam::Vec3;
use maquette_assets::{AssetId, Mesh};
use maquette_cache::Cache;
use maquette_render_graph::{Access, Binding, Commands, Frame, GraphError, RenderGraph, Result};
use vulkano::buffer::Buffer;

use super::detail::Level;
use super::packing::{ATTRIBUTES, Packed, icon_quad};
use super::pool::ArrayPool;
use super::workshop::Workshop;
use super::{Arrivals, Enclosure, unless_out_of_memory};
use crate::event::EventSender;

/// About how much one submission uploads. It bounds the staging memory, and what a window's frame spends on meshes.
const UPLOADED_AT_ONCE: usize = 32 << 20;
const MOST_WAITING: usize = 512;

pub(crate) struct GpuMesh {
    pub source: Arc<Mesh>,
    /// From the full mesh down. Their ranges count from the pool's first index.
    pub levels: Vec<Level>,
    /// One for each part.
    pub enclosures: Vec<Enclosure>,
    /// Its skin and morphs, as `deform.glsl` describes.
    pub deformation: Option<Arc<Buffer>>,
    vertices: Range<u32>,
    indices: Range<u32>,
}

struct MeshState {
    source: Arc<Mesh>,
    /// None until it first arrives, and if it didn't fit. A mesh that is being replaced is drawn until that is done.
    ready: Option<Rc<GpuMesh>>,
}

pub(crate) struct Meshes {
    states: HashMap<AssetId, MeshState>,
    /// The meshes that the workshop has not been given yet.
    unordered: BTreeSet<AssetId>,
    workshop: Workshop<(AssetId, Packed)>,
    /// The meshes of brushes, which this thread packs itself. They are small and flat, and a drag makes a new one in
    /// every frame: were one late from the workshop, its brush would blink.
    derived: Vec<AssetId>,
    geometry: Geometry,
    icon_quad: Rc<GpuMesh>,
    skipped_levels: u32,
    /// The bytes of all the meshes with all their levels.
    demand: u64,
    cache: Option<Cache>,
}

impl Meshes {
    pub(super) fn new(graph: &mut RenderGraph, cache: Option<Cache>, outbox: EventSender) -> Result<Self> {
        let mut geometry = Geometry {
            indices: ArrayPool::new(graph, "indices", [size_of::<u32>() as u64])?,
            vertices: ArrayPool::new(graph, "vertices", [size_of::<Vec3>() as u64, ATTRIBUTES.stride.into()])?,
            outbox,
        };
        let quad = geometry.upload(graph, vec![Packed::of(Arc::new(icon_quad()), 0, None)])?.remove(0);
        Ok(Self {
            states: HashMap::default(),
            unordered: BTreeSet::new(),
            workshop: Workshop::new(MOST_WAITING),
            derived: Vec::new(),
            geometry,
            icon_quad: Rc::new(quad.ok_or(GraphError::OutOfMemory)?),
            skipped_levels: 0,
            demand: 0,
            cache,
        })
    }

    /// Has a mesh prepared, unless it is here or on its way.
    pub(super) fn want(&mut self, id: AssetId, source: &Arc<Mesh>) {
        if !self.states.contains_key(&id) {
            self.add(id, source, None);
        }
    }

    /// Takes in that an asset is now this mesh, or none.
    pub(super) fn change(&mut self, id: AssetId, source: Option<&Arc<Mesh>>) {
        let Some(old) = self.states.remove(&id) else { return };
        self.demand -= Packed::expected_bytes(&old.source);
        self.unordered.remove(&id);
        match (source, old.ready) {
            (Some(source), ready) => self.add(id, source, ready),
            (None, Some(ready)) => self.geometry.free(&ready),
            (None, None) => {}
        }
    }

    fn add(&mut self, id: AssetId, source: &Arc<Mesh>, ready: Option<Rc<GpuMesh>>) {
        self.demand += Packed::expected_bytes(source);
        self.unordered.insert(id);
        self.states.insert(id, MeshState { source: Arc::clone(source), ready });
    }

    /// If `skipped_levels` is new, frees every mesh to prepare it again without those, and returns their ids.
    pub(super) fn reduce(&mut self, skipped_levels: u32) -> Vec<AssetId> {
        if std::mem::replace(&mut self.skipped_levels, skipped_levels) == skipped_levels {
            return Vec::new();
        }
        self.workshop = Workshop::new(MOST_WAITING);
        self.derived.clear();
        self.unordered = self.states.keys().copied().collect();
        for mesh in self.states.values_mut().filter_map(|state| state.ready.take()) {
            self.geometry.free(&mesh);
        }
        self.states.keys().copied().collect()
    }

    /// Orders again the meshes that are not on the GPU, and so those that didn't fit.
    pub(super) fn retry(&mut self) {
        self.unordered.extend(self.states.iter().filter(|(_, state)| state.ready.is_none()).map(|(&id, _)| id));
    }

    pub(super) fn place_orders(&mut self) {
        for id in std::mem::take(&mut self.unordered) {
            if id.is_derived() {
                self.derived.push(id);
                continue;
            }
            let source = Arc::clone(&self.states[&id].source);
            let skipped = self.skipped_levels;
            let cache = self.cache.clone();
            self.workshop.order(move || (id, Packed::of(source, skipped, cache.as_ref())));
        }
    }

    /// Uploads some of the meshes that are ready by `deadline`. With no deadline it waits.
    pub(super) fn receive(&mut self, graph: &mut RenderGraph, deadline: Option<Instant>) -> Result<Arrivals> {
        let (mut arrivals, mut arrived, mut bytes) = (Arrivals::default(), Vec::new(), 0);
        while bytes < UPLOADED_AT_ONCE
            && let Some((id, packed)) = self.pack_derived().or_else(|| self.workshop.take(deadline))
        {
            // The asset may have gone, or changed again, since it was ordered.
            if self.states.get(&id).is_some_and(|state| Arc::ptr_eq(&state.source, &packed.source)) {
                bytes += packed.size_in_bytes();
                arrivals.ids.push(id);
                arrived.push(packed);
            }
        }
        for (id, mesh) in arrivals.ids.iter().zip(self.geometry.upload(graph, arrived)?) {
            arrivals.refused += usize::from(mesh.is_none());
            let state = self.states.get_mut(id).expect("it was awaited");
            if let Some(old) = std::mem::replace(&mut state.ready, mesh.map(Rc::new)) {
                self.geometry.free(&old);
            }
        }
        Ok(arrivals)
    }

    /// The latest comes first, so that a brush that is dragged does not wait behind a level that is loading.
    fn pack_derived(&mut self) -> Option<(AssetId, Packed)> {
        while let Some(id) = self.derived.pop() {
            if let Some(state) = self.states.get(&id) {
                return Some((id, Packed::whole(Arc::clone(&state.source))));
            }
        }
        None
    }

    /// How many meshes are being prepared.
    pub(super) fn awaited(&self) -> usize {
        self.unordered.len() + self.derived.len() + self.workshop.outstanding()
    }

    pub(super) fn demand(&self) -> u64 {
        self.demand
    }

    /// What the pool takes on the GPU.
    pub(super) fn bytes(&self) -> u64 {
        self.buffers().iter().map(|buffer| buffer.size()).sum()
    }

    /// Whether [`receive`](Self::receive) would not have to wait.
    pub(super) fn has_arrivals(&self) -> bool {
        !self.derived.is_empty() || self.workshop.has_results()
    }

    pub fn get(&self, id: AssetId) -> Option<&Rc<GpuMesh>> {
        self.states.get(&id)?.ready.as_ref()
    }

    pub fn icon_quad(&self) -> &Rc<GpuMesh> {
        &self.icon_quad
    }

    pub(super) fn count(&self) -> usize {
        self.states.values().filter(|state| state.ready.is_some()).count()
    }

    /// Binds the pool's indices, and its vertices as buffers 1 and 2.
    pub fn bind(&self, commands: &mut Commands<'_>) -> Result {
        let [indices, positions, attributes] = self.buffers();
        commands.bind_vertices(1, positions.clone())?;
        commands.bind_vertices(2, attributes.clone())?;
        commands.bind_indices(indices.clone())
    }

    /// The pool's arrays as `mesh.glsl` declares them.
    pub(super) fn bindings(&self) -> impl Iterator<Item = (u32, Binding)> {
        (7..).zip(self.buffers().map(|buffer| buffer.clone().into()))
    }

    /// The size of the pool's largest array, which only grows.
    pub fn largest_array(&self) -> u64 {
        self.buffers().iter().map(|buffer| buffer.size()).max().unwrap_or(0)
    }

    fn buffers(&self) -> [&Arc<Buffer>; 3] {
        let ([indices], [positions, attributes]) = (self.geometry.indices.buffers(), self.geometry.vertices.buffers());
        [indices, positions, attributes]
    }
}

struct Geometry {
    indices: ArrayPool<1>,
    vertices: ArrayPool<2>,
    outbox: EventSender,
}

impl Geometry {
    /// Uploads meshes in one submission. Each that doesn't fit is none.
    fn upload(&mut self, graph: &mut RenderGraph, mut packed: Vec<Packed>) -> Result<Vec<Option<GpuMesh>>> {
        let mut meshes = Vec::with_capacity(packed.len());
        for mesh in &mut packed {
            meshes.push(unless_out_of_memory(self.place(graph, mesh))?);
        }
        let placed = Vec::from_iter(meshes.iter().zip(&packed).filter_map(|(mesh, data)| Some((mesh.as_ref()?, data))));
        if !placed.is_empty() && unless_out_of_memory(self.write(graph, &placed))?.is_none() {
            for mesh in meshes.iter_mut().filter_map(Option::take) {
                self.free(&mesh);
            }
        }
        Ok(meshes)
    }

    /// Finds a mesh its room, and makes its indices count from the pool's start.
    fn place(&mut self, graph: &mut RenderGraph, packed: &mut Packed) -> Result<GpuMesh> {
        let limit = graph.gpu().device().physical_device().properties().max_storage_buffer_range;
        let deformation = match size_of_val(&packed.deformation[..]) as u64 {
            0 => None,
            size if size > limit.into() => {
                let count = packed.source.morph_targets.len();
                self.outbox.warn(format!("a mesh with {count} morph targets is too large for this GPU to deform"));
                None
            }
            size => Some(graph.gpu().create_buffer(size)?),
        };
        let vertices = self.vertices.allocate(graph, packed.attributes.len())?;
        let indices =
            self.indices.allocate(graph, packed.indices.len()).inspect_err(|_| self.vertices.free(vertices.clone()))?;
        packed.move_to(vertices.start, indices.start);
        let (source, levels) = (Arc::clone(&packed.source), std::mem::take(&mut packed.levels));
        let enclosures = std::mem::take(&mut packed.enclosures);
        Ok(GpuMesh { source, levels, enclosures, deformation, vertices, indices })
    }

    fn write(&self, graph: &mut RenderGraph, placed: &[(&GpuMesh, &Packed)]) -> Result {
        let mut frame = graph.begin()?;
        let indices = placed.iter().map(|(mesh, data)| (mesh.indices.start, &data.indices[..]));
        let positions = placed.iter().map(|(mesh, data)| (mesh.vertices.start, &data.positions[..]));
        let attributes = placed.iter().map(|(mesh, data)| (mesh.vertices.start, &data.attributes[..]));
        self.indices.write(&mut frame, 0, indices)?;
        self.vertices.write(&mut frame, 0, positions)?;
        self.vertices.write(&mut frame, 1, attributes)?;
        for (mesh, data) in placed {
            if let Some(buffer) = &mesh.deformation {
                write_deformation(&mut frame, buffer, &data.deformation)?;
            }
        }
        frame.submit()
    }

    fn free(&mut self, mesh: &GpuMesh) {
        self.vertices.free(mesh.vertices.clone());
        self.indices.free(mesh.indices.clone());
    }
}

fn write_deformation(frame: &mut Frame<'_>, buffer: &Arc<Buffer>, words: &[u32]) -> Result {
    let handle = frame.import_buffer("deformation", buffer);
    let handle = frame.upload_buffer(handle, 0, words)?;
    frame.settle(handle, Access::GraphicsRead);
    Ok(())
}
