//! The images that materials use: found, held to the limits and decoded on all cores. And the ones that we make of
//! them, since these formats keep opacity, roughness and metal in images of their own.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use maquette_assets::{AlphaMode, Image};

use super::Import;
use super::file_search::{FileSearch, last_step};
use crate::error::{At, Flaw, Read, refuse};
use crate::input::read_binary;
use crate::limits::DecodeBudget;
use crate::{parallel, picture};

#[derive(Clone)]
pub struct NamedImage {
    /// The name of its file, as the model spells it.
    pub name: String,
    pub image: Arc<Image>,
}

/// Where one channel of a [packed](Images::pack) image comes from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ChannelSource {
    Full,
    /// An image, by its number in the file, and a channel of it.
    Copied(u32, usize),
    Inverted(u32, usize),
}

/// What an image's pixels are like.
#[derive(Clone, Copy)]
pub struct ImageTraits {
    pub is_grey: bool,
    pub has_alpha: bool,
}

#[derive(Default)]
pub struct Images {
    /// By their numbers in the file. One that could not be read is absent.
    decoded: BTreeMap<u32, NamedImage>,
    traits: BTreeMap<u32, ImageTraits>,
    packed: BTreeMap<[ChannelSource; 4], NamedImage>,
    /// By the images' fingerprints.
    alpha_modes: BTreeMap<u128, AlphaMode>,
    pixels: u64,
}

/// Where an image that is not embedded is, or else should be.
pub fn locate(file: &ufbx::TextureFile, search: &FileSearch) -> PathBuf {
    search.find(&[&file.relative_filename, &file.absolute_filename]).unwrap_or_else(|expected| expected)
}

fn name_of_file(file: &ufbx::TextureFile) -> &str {
    let names = [&file.relative_filename, &file.absolute_filename].map(|path| last_step(path));
    names.into_iter().find(|name| !name.is_empty()).unwrap_or("Texture")
}

impl Images {
    /// Reads the images with these numbers. One that is absent or damaged is a warning.
    pub fn read(import: &mut Import, numbers: BTreeSet<u32>, search: &FileSearch) -> Read<Self> {
        let (scene, reading) = (import.scene, import.reading);
        let (mut images, mut files) = (Self::default(), Vec::new());
        for number in numbers {
            import.advance(0.4)?;
            let file = &scene.texture_files[number as usize];
            let name = name_of_file(file);
            let mut bytes = Cow::Borrowed(&*file.content);
            if bytes.is_empty() {
                let path = locate(file, search);
                reading.watch(&path);
                match read_binary(&path) {
                    Ok(read) => bytes = Cow::Owned(read),
                    Err(cause) => {
                        import.warn(format!("the image {name} is left out: {}: {cause}", path.display()));
                        continue;
                    }
                }
                import.budget.earn(bytes.len());
            }
            import.budget.spend(bytes.len(), 1).at(name)?;
            picture::claimed_pixels(&bytes).and_then(|pixels| images.count(pixels, import.budget)).at(name)?;
            files.push((number, name, bytes));
        }

        let (progress, cache) = (reading.progress(), reading.survey.cache.as_ref());
        let decoded = parallel::map(&files, |at, (_, _, bytes)| {
            progress.set_fraction(0.4 + 0.3 * at as f32 / files.len() as f32);
            (!progress.is_cancelled()).then(|| picture::decode(bytes, cache))
        });
        for (&(number, name, _), outcome) in files.iter().zip(decoded) {
            match outcome.ok_or(Flaw::Cancelled)? {
                Ok(image) => _ = images.decoded.insert(number, NamedImage { name: name.into(), image: image.into() }),
                Err(cause) => import.warn(format!("the image {name} is left out: {cause}")),
            }
        }
        Ok(images)
    }

    fn count(&mut self, pixels: u64, budget: &DecodeBudget) -> Read<()> {
        self.pixels += pixels;
        let allowed = budget.pixels();
        if self.pixels > allowed {
            refuse!("the model's images have more than the limit of {allowed} pixels for a file of this size");
        }
        Ok(())
    }

    pub fn get(&self, number: u32) -> Option<&NamedImage> {
        self.decoded.get(&number)
    }

    /// Looks at the pixels of an image that was read.
    pub fn traits(&mut self, number: u32) -> ImageTraits {
        /// A grey JPEG that is stored in colour strays by about this much.
        const TINT: u8 = 8;
        *self.traits.entry(number).or_insert_with(|| {
            let pixels = self.decoded[&number].image.decode();
            let pixels = pixels.as_chunks::<4>().0;
            ImageTraits {
                is_grey: pixels.iter().all(|[r, g, b, _]| r.abs_diff(*g) <= TINT && g.abs_diff(*b) <= TINT),
                has_alpha: pixels.iter().any(|[.., alpha]| *alpha < u8::MAX),
            }
        })
    }

    /// How to draw an image whose alpha is meant as opacity. Neither format says, and leaves need a mask where glass
    /// needs blending.
    pub fn alpha_mode(&mut self, NamedImage { image, .. }: &NamedImage) -> AlphaMode {
        /// A cut-out is partly clear only at its edges: in fewer than one pixel of this many.
        const EDGE_SHARE: usize = 5;
        *self.alpha_modes.entry(image.fingerprint()).or_insert_with(|| {
            let pixels = image.decode();
            let alphas = pixels.as_chunks::<4>().0.iter().map(|[.., alpha]| *alpha);
            let partly_clear = alphas.clone().filter(|alpha| (16..240).contains(alpha)).count();
            if partly_clear * EDGE_SHARE > alphas.len() {
                AlphaMode::Blend
            } else if alphas.min() < Some(u8::MAX) {
                AlphaMode::Mask
            } else {
                AlphaMode::Opaque
            }
        })
    }

    /// An image whose channels are taken from others that were read. It has the size of the largest, and all their names.
    pub fn pack(&mut self, sources: [ChannelSource; 4], budget: &DecodeBudget) -> Read<NamedImage> {
        if let Some(known) = self.packed.get(&sources) {
            return Ok(known.clone());
        }
        let mut numbers = Vec::from_iter(sources.iter().filter_map(|source| source.image()));
        numbers.dedup();
        let sizes = numbers.iter().map(|number| &self.decoded[number].image);
        let sizes = sizes.map(|image| (image.width() as usize, image.height() as usize));
        let (width, height) = sizes.max_by_key(|(width, height)| width * height).expect("a channel has an image");
        self.count((width * height) as u64, budget)?;

        let mut packed = vec![[u8::MAX; 4]; width * height];
        for &number in &numbers {
            let image = &self.decoded[&number].image;
            let (pixels, own_width, own_height) = (image.decode(), image.width() as usize, image.height() as usize);
            for (at, pixel) in packed.iter_mut().enumerate() {
                let (x, y) = (at % width * own_width / width, at / width * own_height / height);
                let nearest = &pixels[(y * own_width + x) * 4..];
                for (value, source) in pixel.iter_mut().zip(sources) {
                    match source {
                        ChannelSource::Copied(from, channel) if from == number => *value = nearest[channel],
                        ChannelSource::Inverted(from, channel) if from == number => *value = !nearest[channel],
                        _ => {}
                    }
                }
            }
        }
        let image = Image::new(width as u32, height as u32, packed.into_flattened(), None).expect("it has pixels");
        let name = Vec::from_iter(numbers.iter().map(|number| self.decoded[number].name.as_str())).join(" + ");
        Ok(self.packed.entry(sources).or_insert(NamedImage { name, image: image.into() }).clone())
    }
}

impl ChannelSource {
    fn image(self) -> Option<u32> {
        match self {
            Self::Full => None,
            Self::Copied(number, _) | Self::Inverted(number, _) => Some(number),
        }
    }
}
