//! Decoded images, and the ways to sample them.

use std::borrow::Cow;
use std::fmt;
use std::sync::{Arc, OnceLock};

/// A file that an [`Image`] was decoded from, kept so that an export need not compress it again.
#[derive(Clone)]
pub struct Encoded {
    /// `image/png` or `image/jpeg`.
    pub mime_type: &'static str,
    /// The whole file.
    pub bytes: Vec<u8>,
}

/// Pixels as 8-bit RGBA with straight alpha, in rows from the top. Images are equal when their pixels are.
#[derive(Clone)]
pub struct Image {
    width: u32,
    height: u32,
    /// Unset only while `encoded` and `decoder` can give them back.
    pixels: OnceLock<Vec<u8>>,
    encoded: Option<Encoded>,
    decoder: Option<fn(&Encoded) -> Vec<u8>>,
    fingerprint: u128,
}

impl Image {
    /// The image with these pixels; `None` if a side is zero or there are not four bytes a pixel.
    pub fn new(width: u32, height: u32, pixels: Vec<u8>, encoded: Option<Encoded>) -> Option<Self> {
        (!pixels.is_empty() && pixels.len() as u128 == u128::from(width) * u128::from(height) * 4).then(|| {
            let fingerprint = xxhash_rust::xxh3::xxh3_128_with_seed(&pixels, width.into());
            Self { width, height, pixels: pixels.into(), encoded, decoder: None, fingerprint }
        })
    }

    /// Frees the pixels, if the image has the file that they came from. `decoder` must make the same ones from it.
    ///
    /// A level's decoded textures take gigabytes, and are needed only until they are on the GPU.
    #[must_use]
    #[doc(hidden)]
    pub fn decoded_on_demand(self, decoder: fn(&Encoded) -> Vec<u8>) -> Self {
        match self.encoded {
            Some(_) => Self { pixels: OnceLock::new(), decoder: Some(decoder), ..self },
            None => self,
        }
    }

    /// For importers: the image of a file whose size and [fingerprint](Self::fingerprint) are known from an earlier time.
    #[doc(hidden)]
    pub fn not_yet_decoded(
        [width, height]: [u32; 2],
        fingerprint: u128,
        encoded: Encoded,
        decoder: fn(&Encoded) -> Vec<u8>,
    ) -> Self {
        Self { width, height, pixels: OnceLock::new(), encoded: Some(encoded), decoder: Some(decoder), fingerprint }
    }

    /// In pixels.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// In pixels.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// Four bytes a pixel. The image keeps them from now on, so prefer [`decode`](Self::decode) for one use.
    pub fn pixels(&self) -> &[u8] {
        self.pixels.get_or_init(|| self.decode().into_owned())
    }

    /// The [pixels](Self::pixels), decoded afresh if the image doesn't hold them.
    pub fn decode(&self) -> Cow<'_, [u8]> {
        match (self.pixels.get(), self.decoder, &self.encoded) {
            (Some(pixels), ..) => Cow::Borrowed(pixels),
            (None, Some(decoder), Some(encoded)) => Cow::Owned(decoder(encoded)),
            _ => unreachable!("the pixels are freed only where there is a way back to them"),
        }
    }

    /// The PNG or JPEG file that the pixels came from.
    pub fn encoded(&self) -> Option<&Encoded> {
        self.encoded.as_ref()
    }

    /// A hash of the size and pixels. The models of a kit often each embed the same image, and can share one upload.
    pub fn fingerprint(&self) -> u128 {
        self.fingerprint
    }
}

impl PartialEq for Image {
    fn eq(&self, other: &Self) -> bool {
        self.fingerprint == other.fingerprint
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image({}×{}, {:032x})", self.width, self.height, self.fingerprint)
    }
}

/// How to read between texels, or between mip levels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Filter {
    /// Take the nearest.
    Nearest,
    /// Blend the neighbours.
    Linear,
}

/// What lies outside an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Wrap {
    /// The image again.
    Repeat,
    /// The image again, mirrored each time.
    MirroredRepeat,
    /// Its edge.
    ClampToEdge,
}

/// How a texture is sampled. The default is trilinear and repeats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sampler {
    /// When a texel covers several pixels.
    pub magnify: Filter,
    /// When a pixel covers several texels.
    pub minify: Filter,
    /// Between mip levels; `None` uses only the full image.
    pub mipmap: Option<Filter>,
    /// Along U and V.
    pub wrap: [Wrap; 2],
    /// More fields may come, so end a literal with `..Default::default()`.
    #[doc(hidden)]
    pub _non_exhaustive: (),
}

impl Default for Sampler {
    fn default() -> Self {
        Self {
            magnify: Filter::Linear,
            minify: Filter::Linear,
            mipmap: Some(Filter::Linear),
            wrap: [Wrap::Repeat; 2],
            _non_exhaustive: (),
        }
    }
}

/// What an image's red, green and blue mean. Alpha is always linear.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ColorSpace {
    /// Colours.
    Srgb,
    /// Data: normals, roughness, occlusion.
    Linear,
}

/// An image and how to read it. An image that is used both as colour and as data makes two textures.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Texture {
    /// The pixels.
    pub image: Arc<Image>,
    /// Filtering and wrapping.
    pub sampler: Sampler,
    /// The pixels' encoding.
    pub color_space: ColorSpace,
}

impl Texture {
    /// An image, read in this way.
    pub fn new(image: Arc<Image>, sampler: Sampler, color_space: ColorSpace) -> Self {
        Self { image, sampler, color_space }
    }
}
