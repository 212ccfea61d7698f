//! The textures on the GPU, and those on their way there. Textures with the same pixels share one image, since the
//! models of a kit often each embed the same atlas.

use std::sync::Arc;
use std::time::Instant;

use foldhash::{HashMap, HashSet};
use maquette_assets::{AssetId, Filter, Image, Sampler, Texture, Wrap};
use maquette_cache::Cache;
use maquette_render_graph::{Binding, Gpu, RenderGraph, Result};
use vulkano::image::sampler::{self, SamplerAddressMode, SamplerCreateInfo, SamplerMipmapMode};
use vulkano::image::view::ImageView;

use super::images::{ImageStorage, PreparedImage};
use super::workshop::Workshop;
use super::{Arrivals, unless_out_of_memory};
use crate::event::EventSender;
use crate::pipelines::Pipelines;

/// The length of the array in `material_table.glsl`. A material with a texture that finds no place in it is drawn by
/// the rasteriser, which binds each material's own.
const ARRAY_LENGTH: u32 = 4096;
/// What a window's frame spends on textures: four of 1024 by 1024, or twelve from the cache.
const UPLOADED_AT_ONCE: usize = 16 << 20;
const MOST_WAITING: usize = 4;
/// Smaller ones take little memory, and are often palettes, in which every texel counts.
const FEWEST_COMPRESSED_TEXELS: u64 = 512 * 512;

#[derive(Clone)]
pub(super) struct GpuTexture {
    view: Arc<ImageView>,
    sampler: Arc<sampler::Sampler>,
    /// In the array of textures.
    pub place: Option<u32>,
}

impl GpuTexture {
    pub fn binding(&self) -> Binding {
        Binding::sampled(self.view.clone(), &self.sampler)
    }

    pub fn image_alone(&self) -> Binding {
        Binding::Image(self.view.clone().into())
    }

    pub fn sampler_alone(&self) -> Binding {
        Binding::Sampler(self.sampler.clone())
    }
}

/// An image's fingerprint, and how it is kept.
type ImageKey = (u128, ImageStorage);

struct SharedImage {
    source: Arc<Image>,
    /// None until it arrives, and if it didn't fit.
    view: Option<Arc<ImageView>>,
    users: HashSet<AssetId>,
}

struct TextureState {
    image: ImageKey,
    sampler: Sampler,
    /// A texture that is being replaced is drawn with until that is done.
    ready: Option<GpuTexture>,
}

pub(super) struct ResidentTextures {
    states: HashMap<AssetId, TextureState>,
    images: HashMap<ImageKey, SharedImage>,
    /// The images that the workshop has not been given yet.
    unordered: Vec<ImageKey>,
    workshop: Workshop<(ImageKey, PreparedImage)>,
    /// The textures whose image is on the GPU, and has not been given to them yet.
    unshown: Vec<AssetId>,
    samplers: HashMap<Sampler, Arc<sampler::Sampler>>,
    white: GpuTexture,
    /// White where there is no texture. It is empty on a device that can't index it.
    array: Vec<GpuTexture>,
    free_places: Vec<u32>,
    compresses: bool,
    halvings: u32,
    /// The bytes of all the images at full size.
    demand: u64,
    gpu: Arc<Gpu>,
    pipelines: Pipelines,
    cache: Option<Cache>,
    outbox: EventSender,
}

impl ResidentTextures {
    pub fn new(
        graph: &mut RenderGraph,
        compresses: Option<bool>,
        cache: Option<Cache>,
        outbox: EventSender,
    ) -> Result<Self> {
        let (gpu, pipelines) = (Arc::clone(graph.gpu()), Pipelines::default());
        let mut frame = graph.begin()?;
        let view = PreparedImage::white().upload(&mut frame, &pipelines)?;
        frame.submit()?;
        let white = GpuTexture { view, sampler: create_sampler(&gpu, Sampler::default())?, place: None };
        let places = if can_index(&gpu) { ARRAY_LENGTH } else { 0 };
        // A software driver decodes a whole block for each texel that it reads.
        let compresses = compresses.unwrap_or(!gpu.is_software());
        Ok(Self {
            states: HashMap::default(),
            images: HashMap::default(),
            unordered: Vec::new(),
            workshop: Workshop::new(MOST_WAITING),
            unshown: Vec::new(),
            samplers: HashMap::default(),
            array: vec![white.clone(); places as usize],
            white,
            free_places: (0..places).rev().collect(),
            compresses: compresses && gpu.device().enabled_features().texture_compression_bc,
            halvings: 0,
            demand: 0,
            gpu,
            pipelines,
            cache,
            outbox,
        })
    }

    /// Has a texture prepared, unless it is here or on its way.
    pub fn want(&mut self, id: AssetId, source: &Texture) {
        if !self.states.contains_key(&id) {
            self.add(id, source, None);
        }
    }

    /// Takes in that an asset is now this texture, or none. Says whether it was wanted.
    pub fn change(&mut self, id: AssetId, source: Option<&Texture>) -> bool {
        let Some(old) = self.states.remove(&id) else { return false };
        match source {
            Some(source) => self.add(id, source, old.ready),
            None => self.vacate(old.ready),
        }
        if self.states.get(&id).is_none_or(|new| new.image != old.image) {
            let image = self.images.get_mut(&old.image).expect("an image stays while it has users");
            image.users.remove(&id);
            if image.users.is_empty() {
                self.demand -= old.image.1.bytes_for(&image.source);
                self.images.remove(&old.image);
            }
        }
        true
    }

    fn add(&mut self, id: AssetId, source: &Texture, ready: Option<GpuTexture>) {
        let Texture { image, sampler, color_space, .. } = source;
        let is_large = u64::from(image.width()) * u64::from(image.height()) >= FEWEST_COMPRESSED_TEXELS;
        let is_compressed = self.compresses && is_large && sampler.magnify == Filter::Linear;
        let key = (image.fingerprint(), ImageStorage { color_space: *color_space, is_compressed });
        let shared = self.images.entry(key).or_insert_with(|| {
            self.unordered.push(key);
            self.demand += key.1.bytes_for(image);
            SharedImage { source: Arc::clone(image), view: None, users: HashSet::default() }
        });
        shared.users.insert(id);
        self.unshown.extend(shared.view.is_some().then_some(id));
        self.states.insert(id, TextureState { image: key, sampler: *sampler, ready });
    }

    /// Gives a texture its image, if both are there.
    fn show(&mut self, id: AssetId) -> Result {
        let Some(state) = self.states.get_mut(&id) else { return Ok(()) };
        let Some(view) = self.images[&state.image].view.clone() else { return Ok(()) };
        if !self.samplers.contains_key(&state.sampler) {
            self.samplers.insert(state.sampler, create_sampler(&self.gpu, state.sampler)?);
        }
        let place = state.ready.take().and_then(|old| old.place).or_else(|| self.free_places.pop());
        let texture = state.ready.insert(GpuTexture { view, sampler: self.samplers[&state.sampler].clone(), place });
        if let Some(place) = place {
            self.array[place as usize] = texture.clone();
        }
        Ok(())
    }

    fn vacate(&mut self, texture: Option<GpuTexture>) {
        if let Some(place) = texture.and_then(|texture| texture.place) {
            self.array[place as usize] = self.white.clone();
            self.free_places.push(place);
        }
    }

    /// If `halvings` is new, frees every texture to prepare it again at that size, and returns their ids.
    pub fn reduce(&mut self, halvings: u32) -> Vec<AssetId> {
        if std::mem::replace(&mut self.halvings, halvings) == halvings {
            return Vec::new();
        }
        self.workshop = Workshop::new(MOST_WAITING);
        self.unordered = self.images.keys().copied().collect();
        for image in self.images.values_mut() {
            image.view = None;
        }
        for texture in Vec::from_iter(self.states.values_mut().map(|state| state.ready.take())) {
            self.vacate(texture);
        }
        self.states.keys().copied().collect()
    }

    /// Orders again the images that are not on the GPU, and so those that didn't fit.
    pub fn retry(&mut self) {
        self.unordered.extend(self.images.iter().filter(|(_, image)| image.view.is_none()).map(|(&key, _)| key));
    }

    pub fn place_orders(&mut self) {
        let (halvings, limit) =
            (self.halvings, self.gpu.device().physical_device().properties().max_image_dimension2_d);
        for key in self.unordered.drain(..) {
            let Some(image) = self.images.get(&key).map(|shared| Arc::clone(&shared.source)) else { continue };
            let (width, height) = (image.width(), image.height());
            if width.max(height) > limit {
                self.outbox.warn(format!("a texture of {width}×{height} is reduced to this GPU's limit of {limit}"));
            }
            let cache = self.cache.clone();
            self.workshop.order(move || (key, PreparedImage::of(&image, key.1, halvings, limit, cache)));
        }
    }

    /// Uploads some of the textures that are ready by `deadline`. With no deadline it waits.
    pub fn receive(&mut self, graph: &mut RenderGraph, deadline: Option<Instant>) -> Result<Arrivals> {
        let mut arrived = Vec::new();
        let mut bytes = 0;
        while bytes < UPLOADED_AT_ONCE
            && let Some((key, image)) = self.workshop.take(deadline)
        {
            // Its users may have gone since it was ordered.
            if self.images.get(&key).is_some_and(|shared| shared.view.is_none()) {
                bytes += image.size_in_bytes();
                arrived.push((key, image));
            }
        }
        let mut arrivals = Arrivals { ids: Vec::new(), refused: arrived.len() };
        for (key, view) in unless_out_of_memory(self.upload(graph, &arrived))?.unwrap_or_default() {
            let shared = self.images.get_mut(&key).expect("it was awaited");
            shared.view = Some(view);
            self.unshown.extend(&shared.users);
            arrivals.refused -= 1;
        }
        arrivals.ids = std::mem::take(&mut self.unshown);
        for &id in &arrivals.ids {
            self.show(id)?;
        }
        Ok(arrivals)
    }

    /// Uploads images in one submission, and gives those that fitted.
    fn upload(
        &self,
        graph: &mut RenderGraph,
        images: &[(ImageKey, PreparedImage)],
    ) -> Result<Vec<(ImageKey, Arc<ImageView>)>> {
        let mut views = Vec::new();
        if images.is_empty() {
            return Ok(views);
        }
        let mut frame = graph.begin()?;
        for (key, image) in images {
            if let Some(view) = unless_out_of_memory(image.upload(&mut frame, &self.pipelines))? {
                views.push((*key, view));
            }
        }
        frame.submit()?;
        Ok(views)
    }

    /// How many images are being prepared.
    pub fn awaited(&self) -> usize {
        self.unordered.len() + self.workshop.outstanding()
    }

    /// Whether [`receive`](Self::receive) would not have to wait.
    pub fn has_arrivals(&self) -> bool {
        self.workshop.has_results()
    }

    pub fn demand(&self) -> u64 {
        self.demand
    }

    pub fn get(&self, id: AssetId) -> Option<&GpuTexture> {
        self.states.get(&id)?.ready.as_ref()
    }

    pub fn count(&self) -> usize {
        self.states.values().filter(|state| state.ready.is_some()).count()
    }

    /// What the images take on the GPU.
    pub fn bytes(&self) -> u64 {
        let views = self.images.values().filter_map(|image| image.view.as_ref());
        views.flat_map(|view| view.image().memory_requirements()).map(|needs| needs.layout.size()).sum()
    }

    pub fn white(&self) -> &GpuTexture {
        &self.white
    }

    pub fn array_is_possible(&self) -> bool {
        !self.array.is_empty()
    }

    pub fn array(&self) -> Binding {
        Binding::SampledArray(
            self.array.iter().map(|texture| (texture.view.clone(), texture.sampler.clone())).collect(),
        )
    }
}

fn can_index(gpu: &Gpu) -> bool {
    let (features, limits) = (gpu.device().enabled_features(), gpu.device().physical_device().properties());
    let room = [
        limits.max_per_stage_descriptor_sampled_images,
        limits.max_per_stage_descriptor_samplers,
        limits.max_descriptor_set_sampled_images,
        limits.max_descriptor_set_samplers,
    ];
    features.shader_sampled_image_array_non_uniform_indexing
        && features.shader_sampled_image_array_dynamic_indexing
        && room.iter().all(|&room| room > 2 * ARRAY_LENGTH)
}

fn create_sampler(gpu: &Gpu, wanted: Sampler) -> Result<Arc<sampler::Sampler>> {
    let filter = |filter| match filter {
        Filter::Nearest => sampler::Filter::Nearest,
        Filter::Linear => sampler::Filter::Linear,
    };
    let [u, v] = wanted.wrap.map(|wrap| match wrap {
        Wrap::MirroredRepeat => SamplerAddressMode::MirroredRepeat,
        Wrap::ClampToEdge => SamplerAddressMode::ClampToEdge,
        _ => SamplerAddressMode::Repeat,
    });
    let device = gpu.device();
    let is_smooth = wanted.magnify == Filter::Linear && wanted.minify == Filter::Linear && wanted.mipmap.is_some();
    // A software driver takes several times as long over an anisotropic sample.
    let is_anisotropic = is_smooth && device.enabled_features().sampler_anisotropy && !gpu.is_software();
    let info = SamplerCreateInfo {
        mag_filter: filter(wanted.magnify),
        min_filter: filter(wanted.minify),
        mipmap_mode: match wanted.mipmap {
            Some(Filter::Linear) => SamplerMipmapMode::Linear,
            Some(Filter::Nearest) | None => SamplerMipmapMode::Nearest,
        },
        // A quarter keeps to the first level, yet still tells minification from magnification.
        lod: 0.0..=if wanted.mipmap.is_some() { sampler::LOD_CLAMP_NONE } else { 0.25 },
        address_mode: [u, v, u],
        anisotropy: is_anisotropic.then(|| device.physical_device().properties().max_sampler_anisotropy.min(16.0)),
        ..Default::default()
    };
    Ok(sampler::Sampler::new(device.clone(), info)?)
}
