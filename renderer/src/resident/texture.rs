//! Images with their mipmaps, and samplers. Textures with the same pixels share one image, since the models of a kit
//! often each embed the same atlas.

use std::borrow::Cow;
use std::sync::{Arc, Weak};

use foldhash::HashMap;
use maquette_assets::{ColorSpace, Filter, Image, Sampler, Texture, Wrap};
use maquette_render_graph::{Binding, Format, Gpu, ImageDesc, RenderGraph, Result};
use vulkano::image::ImageUsage;
use vulkano::image::sampler::{self, SamplerAddressMode, SamplerCreateInfo, SamplerMipmapMode};
use vulkano::image::view::ImageView;

use crate::event::Outbox;

/// The length of the array in `material_table.glsl`. A material with a texture that finds no place in it is drawn by
/// the rasteriser, which binds each material's own.
const ARRAY_LENGTH: u32 = 4096;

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
}

pub(super) struct Textures {
    images: HashMap<(u128, ColorSpace), Weak<ImageView>>,
    samplers: HashMap<Sampler, Arc<sampler::Sampler>>,
    white: GpuTexture,
    /// White where there is no texture. It is empty on a device that can't index it.
    array: Vec<GpuTexture>,
    free_places: Vec<u32>,
}

impl Textures {
    pub fn new(graph: &mut RenderGraph) -> Result<Self> {
        let view = upload_image(graph, [1, 1], &[255; 4], ColorSpace::Linear)?;
        let white = GpuTexture { view, sampler: create_sampler(graph.gpu(), Sampler::default())?, place: None };
        let places = if can_index(graph.gpu()) { ARRAY_LENGTH } else { 0 };
        let (array, free_places) = (vec![white.clone(); places as usize], (0..places).rev().collect());
        Ok(Self { images: HashMap::default(), samplers: HashMap::default(), white, array, free_places })
    }

    pub fn white(&self) -> Binding {
        self.white.binding()
    }

    pub fn array_is_possible(&self) -> bool {
        !self.array.is_empty()
    }

    pub fn array(&self) -> Binding {
        Binding::SampledArray(
            self.array.iter().map(|texture| (texture.view.clone(), texture.sampler.clone())).collect(),
        )
    }

    pub fn remove(&mut self, texture: &GpuTexture) {
        if let Some(place) = texture.place {
            self.array[place as usize] = self.white.clone();
            self.free_places.push(place);
        }
    }

    pub fn upload(&mut self, graph: &mut RenderGraph, texture: &Texture, outbox: &Outbox) -> Result<GpuTexture> {
        let Texture { image, sampler, color_space, .. } = texture;
        let key = (image.fingerprint(), *color_space);
        let view = match self.images.get(&key).and_then(Weak::upgrade) {
            Some(view) => view,
            None => {
                let limit = graph.gpu().device().physical_device().properties().max_image_dimension2_d;
                let (extent, pixels) = fit(image, limit);
                if let Cow::Owned(_) = pixels {
                    let (width, height) = (image.width(), image.height());
                    outbox.warn(format!("a texture of {width}×{height} is reduced to this GPU's limit of {limit}"));
                }
                upload_image(graph, extent, &pixels, *color_space)?
            }
        };
        // Only when the table would otherwise grow, so that it costs each texture a constant.
        if self.images.len() == self.images.capacity() {
            self.images.retain(|_, view| view.strong_count() > 0);
        }
        self.images.insert(key, Arc::downgrade(&view));
        if !self.samplers.contains_key(sampler) {
            self.samplers.insert(*sampler, create_sampler(graph.gpu(), *sampler)?);
        }
        let texture = GpuTexture { view, sampler: self.samplers[sampler].clone(), place: self.free_places.pop() };
        if let Some(place) = texture.place {
            self.array[place as usize] = texture.clone();
        }
        Ok(texture)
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

/// An image's size and pixels, with rows and columns left out if it has more than `limit` of either.
fn fit(image: &Image, limit: u32) -> ([u32; 2], Cow<'_, [u8]>) {
    let whole = [image.width(), image.height()];
    let extent = whole.map(|side| side.min(limit));
    if extent == whole {
        return (extent, image.pixels().into());
    }
    let source = |at: u32, axis: usize| (2 * at as usize + 1) * whole[axis] as usize / (2 * extent[axis] as usize);
    let texels = image.pixels().as_chunks::<4>().0;
    let row = |y| (0..extent[0]).flat_map(move |x| texels[source(y, 1) * whole[0] as usize + source(x, 0)]);
    (extent, (0..extent[1]).flat_map(row).collect())
}

fn upload_image(graph: &mut RenderGraph, extent: [u32; 2], pixels: &[u8], space: ColorSpace) -> Result<Arc<ImageView>> {
    let format = match space {
        ColorSpace::Srgb => Format::R8G8B8A8_SRGB,
        _ => Format::R8G8B8A8_UNORM,
    };
    let usage = ImageUsage::SAMPLED | ImageUsage::TRANSFER_SRC | ImageUsage::TRANSFER_DST;
    let image = graph.gpu().create_image(ImageDesc::new(format, extent).with_mips(u32::MAX), usage)?;
    let mut frame = graph.begin()?;
    frame.upload_texture(&image, pixels)?;
    frame.submit()?;
    Ok(ImageView::new_default(image)?)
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
