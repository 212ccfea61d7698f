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

pub(super) struct Textures {
    images: HashMap<(u128, ColorSpace), Weak<ImageView>>,
    samplers: HashMap<Sampler, Arc<sampler::Sampler>>,
    white: Binding,
}

impl Textures {
    pub fn new(graph: &mut RenderGraph) -> Result<Self> {
        let white = upload_image(graph, [1, 1], &[255; 4], ColorSpace::Linear)?;
        let white = Binding::sampled(white, &create_sampler(graph.gpu(), Sampler::default())?);
        Ok(Self { images: HashMap::default(), samplers: HashMap::default(), white })
    }

    pub fn white(&self) -> &Binding {
        &self.white
    }

    pub fn upload(&mut self, graph: &mut RenderGraph, texture: &Texture, outbox: &Outbox) -> Result<Binding> {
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
        self.images.retain(|_, view| view.strong_count() > 0);
        self.images.insert(key, Arc::downgrade(&view));
        if !self.samplers.contains_key(sampler) {
            self.samplers.insert(*sampler, create_sampler(graph.gpu(), *sampler)?);
        }
        Ok(Binding::sampled(view, &self.samplers[sampler]))
    }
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
