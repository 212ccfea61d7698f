//! Materials, textures and images.
//!
//! Materials are read first and note the textures that they use; only those images are then decoded, on all cores.
//! An image that is absent or damaged leaves its textures missing, with one warning.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use maquette_assets::{AssetId, ColorSpace, Image, Material, Sampler, Texture, TextureSlot, Wrap};
use maquette_cache::Cache;

use super::buffers::GltfBuffers;
use super::codes::{ALPHA_MODES, FILTERS, WRAPS};
use super::schema;
use crate::error::{At, Flaw, Read, refuse};
use crate::input::Int;
use crate::{Progress, parallel, picture};

/// Reads a material's use of a texture. `texture` gives the id for a texture's index.
pub fn read_slot(
    info: &Option<Box<schema::TextureInfo>>,
    texture: impl FnOnce(Int) -> Read<AssetId>,
    warn: &mut impl FnMut(&str),
) -> Read<Option<TextureSlot>> {
    let Some(info) = info else { return Ok(None) };
    let plain = schema::TextureTransform::default();
    let transform = info.extensions.as_ref().and_then(|extensions| extensions.transform.as_ref()).unwrap_or(&plain);
    let uv_set = transform.tex_coord.or(info.tex_coord).map_or(0, Int::get);
    if uv_set > 1 {
        warn("only two sets of texture coordinates are read; a texture that names another uses the first");
    }
    Ok(Some(TextureSlot {
        uv_set: (uv_set == 1).into(),
        offset: transform.offset.unwrap_or([0.0; 2]),
        rotation: transform.rotation.unwrap_or(0.0),
        scale: transform.scale.unwrap_or([1.0; 2]),
        ..TextureSlot::new(texture(info.index)?)
    }))
}

/// Reads the part of a material by which scenes know it. `texture` gives the id for a texture's index and the way that
/// it is used.
pub fn read(
    described: &schema::Material,
    mut texture: impl FnMut(Int, ColorSpace) -> Read<AssetId>,
    warn: &mut impl FnMut(&str),
) -> Read<Material> {
    let mut slot = |info, color_space| read_slot(info, |index| texture(index, color_space), warn);
    let (plain, no_extensions) = Default::default();
    let surface: &schema::MetallicRoughness = described.pbr_metallic_roughness.as_deref().unwrap_or(&plain);
    let extensions = described.extensions.as_ref().unwrap_or(&no_extensions);
    let alpha_mode = described.alpha_mode.as_deref().unwrap_or("OPAQUE").to_ascii_uppercase();
    let Some(alpha_mode) = ALPHA_MODES.meaning(alpha_mode.as_str()) else {
        refuse!("{alpha_mode:.20} is not an alpha mode");
    };
    let material = Material {
        base_color: surface.base_color_factor.unwrap_or([1.0; 4]).map(|channel| channel.max(0.0)),
        metallic: surface.metallic_factor.unwrap_or(1.0).clamp(0.0, 1.0),
        roughness: surface.roughness_factor.unwrap_or(1.0).clamp(0.0, 1.0),
        emissive_color: described.emissive_factor.unwrap_or([0.0; 3]),
        emissive_strength: extensions.emissive.as_ref().and_then(|emissive| emissive.emissive_strength).unwrap_or(1.0),
        alpha_mode,
        alpha_cutoff: described.alpha_cutoff.unwrap_or(0.5),
        double_sided: described.double_sided == Some(true),
        unlit: extensions.unlit.is_some(),
        normal_scale: described.normal_texture.as_ref().and_then(|info| info.scale).unwrap_or(1.0),
        occlusion_strength: described
            .occlusion_texture
            .as_ref()
            .and_then(|info| info.strength)
            .unwrap_or(1.0)
            .clamp(0.0, 1.0),
        base_color_texture: slot(&surface.base_color_texture, ColorSpace::Srgb)?,
        metallic_roughness_texture: slot(&surface.metallic_roughness_texture, ColorSpace::Linear)?,
        normal_texture: slot(&described.normal_texture, ColorSpace::Linear)?,
        occlusion_texture: slot(&described.occlusion_texture, ColorSpace::Linear)?,
        emissive_texture: slot(&described.emissive_texture, ColorSpace::Srgb)?,
        ..Material::default()
    };
    maquette_scene::file::check_material(&material)?;
    Ok(material)
}

/// How a material reads a texture.
#[derive(Clone, Copy)]
pub enum TextureUse {
    AsItIs(ColorSpace),
    /// Its alpha times this factor is glossiness, and is wanted as roughness.
    Glossiness(f32),
}

/// A texture whose image is not yet decoded.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Wanted {
    pub image: Option<Int>,
    sampler: Sampler,
    color_space: ColorSpace,
    /// With the bits of a glossiness factor, it is the roughness that the image's alpha then stands for.
    glossiness: Option<u32>,
}

impl Wanted {
    /// What a texture asks for, and its name.
    pub fn new(document: &schema::Document, index: Int, color_space: ColorSpace) -> Read<(Self, String)> {
        let texture = document.textures.item("textures", index)?;
        let read = || {
            // The plain source is the fallback of the others, and the better one for us: it is exported untouched.
            let others = texture.extensions.iter().flat_map(|extensions| [&extensions.webp, &extensions.basisu]);
            let image = texture.source.or_else(|| others.flatten().find_map(|other| other.source));
            let described = image.map(|image| document.images.item("images", image)).transpose()?;
            let sampler = texture.sampler.map(|sampler| document.samplers.item("samplers", sampler)).transpose()?;
            let uri = described.and_then(|image| image.uri.as_deref()).filter(|uri| !uri.starts_with("data:"));
            let file = uri.and_then(|uri| uri.rsplit(['/', '\\']).next());
            let names = [described.and_then(|image| image.name.as_deref()), file, texture.name.as_deref()];
            let name = names.into_iter().flatten().find(|name| !name.is_empty()).unwrap_or("Texture");
            Ok((
                Self { image, sampler: sampler.map(read_sampler).unwrap_or_default(), color_space, glossiness: None },
                name.to_owned(),
            ))
        };
        read().at_index("textures", index.get())
    }

    /// The same, for one of an extension's textures.
    pub fn used_as(document: &schema::Document, index: Int, how: TextureUse) -> Read<(Self, String)> {
        match how {
            TextureUse::AsItIs(color_space) => Self::new(document, index, color_space),
            TextureUse::Glossiness(factor) => {
                let (wanted, name) = Self::new(document, index, ColorSpace::Linear)?;
                Ok((Self { glossiness: Some(factor.to_bits()), ..wanted }, format!("{name} roughness")))
            }
        }
    }

    fn texture(self, images: &BTreeMap<usize, Arc<Image>>) -> Option<Texture> {
        let mut image = images.get(&self.image?.get())?.clone();
        if let Some(factor) = self.glossiness {
            image = Arc::new(roughness_from_glossiness(&image, f32::from_bits(factor))?);
        }
        Some(Texture::new(image, self.sampler, self.color_space))
    }
}

/// The textures that a file's materials use, each once, in order of first use.
#[derive(Default)]
pub struct WantedTextures {
    pub wanted: Vec<Wanted>,
    pub names: Vec<String>,
    places: HashMap<Wanted, usize>,
}

impl WantedTextures {
    pub fn place_of(&mut self, (wanted, name): (Wanted, String)) -> usize {
        *self.places.entry(wanted).or_insert_with(|| {
            self.wanted.push(wanted);
            self.names.push(name);
            self.wanted.len() - 1
        })
    }
}

/// A metallic-roughness image for one that has glossiness in its alpha.
fn roughness_from_glossiness(image: &Image, factor: f32) -> Option<Image> {
    let mut pixels = image.decode().into_owned();
    for pixel in pixels.as_chunks_mut().0 {
        let [.., glossiness]: [u8; 4] = *pixel;
        let roughness = u8::MAX - (f32::from(glossiness) * factor).round() as u8;
        *pixel = [u8::MAX, roughness, u8::MAX, u8::MAX];
    }
    Image::new(image.width(), image.height(), pixels, None)
}

/// Makes the textures, on all cores. Those that need an image of their own count against the file's limit of pixels.
pub fn make_textures(
    wanted: &[Wanted],
    images: &BTreeMap<usize, Arc<Image>>,
    buffers: &GltfBuffers,
) -> Read<Vec<Option<Texture>>> {
    let converted = wanted.iter().filter(|wanted| wanted.glossiness.is_some());
    let sources = Vec::from_iter(converted.filter_map(|wanted| images.get(&wanted.image?.get())));
    let pixels: u64 = sources.iter().map(|image| u64::from(image.width()) * u64::from(image.height())).sum();
    let allowed = buffers.budget.pixels();
    if pixels > allowed {
        refuse!("the model's glossiness textures have more than the limit of {allowed} pixels for a file of this size");
    }
    Ok(parallel::map_on(parallel::threads_for(sources.len()), wanted, |_, wanted| wanted.texture(images)))
}

fn read_sampler(described: &schema::Sampler) -> Sampler {
    let default = Sampler::default();
    let filter = |code: Option<Int>| code.and_then(|code| FILTERS.meaning(code.get()));
    let (minify, mipmap) = filter(described.min_filter).unwrap_or((default.minify, default.mipmap));
    let wrap = |code: Option<Int>| code.and_then(|code| WRAPS.meaning(code.get())).unwrap_or(Wrap::Repeat);
    let magnify = filter(described.mag_filter).map_or(default.magnify, |(within, _)| within);
    Sampler { magnify, minify, mipmap, wrap: [described.wrap_s, described.wrap_t].map(wrap), ..Sampler::default() }
}

/// Decodes these images, by index. `step` is told how far along it is.
pub fn decode_images(
    indices: impl IntoIterator<Item = usize>,
    buffers: &GltfBuffers,
    cache: Option<&Cache>,
    progress: &Progress,
    step: impl Fn(f32) + Sync,
    warnings: &mut Vec<String>,
) -> Read<BTreeMap<usize, Arc<Image>>> {
    let mut files = Vec::new();
    let mut pixels = 0;
    for index in indices {
        let described = &buffers.document.images[index];
        let mut fetch = || {
            let bytes = match (&described.uri, described.buffer_view) {
                (Some(uri), _) => buffers.fetch(uri)?.map(Cow::Owned),
                (None, Some(view)) => Ok(Cow::Borrowed(buffers.view(view)?.0)),
                (None, None) => Err("it has no data".to_owned()),
            };
            if let Ok(bytes) = &bytes {
                buffers.budget.spend(bytes.len(), 1)?;
                pixels += picture::claimed_pixels(bytes)?;
            }
            let allowed = buffers.budget.pixels();
            if pixels > allowed {
                refuse!("the model's images have more than the limit of {allowed} pixels for a file of this size");
            }
            Ok(bytes)
        };
        files.push((index, fetch().at_index("images", index)?));
    }

    let decoded = parallel::map(&files, |at, (_, bytes)| {
        if progress.is_cancelled() {
            return None;
        }
        step(at as f32 / files.len() as f32);
        Some(bytes.as_deref().map_err(String::clone).and_then(|bytes| picture::decode(bytes, cache)))
    });
    let mut images = BTreeMap::new();
    for ((index, _), image) in files.iter().zip(decoded) {
        match image {
            Some(Ok(image)) => {
                images.insert(*index, Arc::new(image));
            }
            Some(Err(cause)) => warnings.push(format!("images[{index}] is left out: {cause}")),
            None => return Err(Flaw::Cancelled),
        }
    }
    Ok(images)
}
