//! PNG, JPEG, WebP, KTX2, TGA and BMP images, told apart by their first bytes since exporters often name them wrongly.

use std::io::Cursor;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder, ImageFormat, ImageReader};
use maquette_assets::{ColorSpace, Encoded, Image, Sampler, Texture};
use maquette_cache::{Cache, Key};

use crate::asset_file::AssetDraft;
use crate::error::{Flaw, Read, refuse};
use crate::input::read_binary;
use crate::stamp::FileStamp;
use crate::{AssetFile, InterchangeError, limits};

const KTX2: &[u8] = b"\xabKTX 20\xbb\r\n\x1a\n";
const PNG: &[u8] = b"\x89PNG\r\n\x1a\n";

/// Runs another crate's decoder, for which damaged input may be a panic and not an error.
pub fn contain<T>(decode: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(decode)).unwrap_or_else(|_| Err("the data is damaged".into()))
}

fn reader(bytes: &[u8]) -> Result<ImageReader<Cursor<&[u8]>>, String> {
    let format = match bytes {
        // TGA has no signature. These are its kinds of palette and of image, and its bits for a pixel.
        [_, 0 | 1, 1..=3 | 9..=11, ..] if matches!(bytes.get(16), Some(8 | 15 | 16 | 24 | 32)) => ImageFormat::Tga,
        _ => image::guess_format(bytes).map_err(|_| "it is not a PNG, JPEG, WebP, KTX2, TGA or BMP image")?,
    };
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut allowed = image::Limits::no_limits();
    allowed.max_alloc = Some(limits::IMAGE_PIXELS * 8);
    reader.limits(allowed);
    Ok(reader)
}

/// How many pixels the header claims; zero if it can't be read. More than the limit is refused.
pub fn claimed_pixels(bytes: &[u8]) -> Read<u64> {
    let word = |at: usize| bytes.get(at..).and_then(|rest| rest.first_chunk().copied()).unwrap_or_default();
    let (width, height) = if bytes.starts_with(KTX2) {
        (u32::from_le_bytes(word(20)), u32::from_le_bytes(word(24)))
    } else if bytes.starts_with(PNG) {
        (u32::from_be_bytes(word(16)), u32::from_be_bytes(word(20)))
    } else {
        contain(|| reader(bytes)?.into_dimensions().map_err(|error| error.to_string())).unwrap_or_default()
    };
    let pixels = u64::from(width) * u64::from(height);
    if pixels > limits::IMAGE_PIXELS {
        refuse!("the image is {width}×{height}, more pixels than the limit of {0}×{0}", limits::IMAGE_PIXELS.isqrt());
    }
    Ok(pixels)
}

/// Decodes an image that passed [`claimed_pixels`].
///
/// Of a PNG or a JPEG only the size and the fingerprint are kept, so one whose file the cache knows is not decoded.
pub fn decode(bytes: &[u8], cache: Option<&Cache>) -> Result<Image, String> {
    let entry = cache.zip(portable_type(bytes)).map(|(cache, mime_type)| (cache, key_of(bytes), mime_type));
    if let Some((cache, key, mime_type)) = entry
        && let Some(Ok((width, height, fingerprint))) = cache.get(key).map(|json| serde_json::from_slice(&json))
    {
        let encoded = Encoded { mime_type, bytes: bytes.to_vec() };
        return Ok(Image::not_yet_decoded([width, height], fingerprint, encoded, decompress_again));
    }
    let image = contain(|| if bytes.starts_with(KTX2) { transcode(bytes) } else { decompress(bytes) })?;
    let image = image.ok_or("it has no pixels")?;
    if let Some((cache, key, _)) = entry {
        let summary = (image.width(), image.height(), image.fingerprint());
        cache.put(key, serde_json::to_vec(&summary).expect("numbers are JSON"));
    }
    Ok(image)
}

/// With the version, since another release's decoder may round a JPEG differently.
fn key_of(file: &[u8]) -> Key {
    Key::of(&[b"image summary", env!("CARGO_PKG_VERSION").as_bytes(), file])
}

/// The MIME type of a file that every glTF viewer reads.
fn portable_type(bytes: &[u8]) -> Option<&'static str> {
    let format = image::guess_format(bytes).ok()?;
    matches!(format, ImageFormat::Png | ImageFormat::Jpeg).then(|| format.to_mime_type())
}

fn transcode(bytes: &[u8]) -> Result<Option<Image>, String> {
    let explain = |error| format!("it is not a readable Basis Universal texture ({error:?})");
    let transcoder = Transcoder::new(bytes).map_err(explain)?;
    let (width, height) = transcoder.base_dimensions();
    let pixels = transcoder.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE).map_err(explain)?;
    Ok(Image::new(width, height, pixels, None))
}

fn decompress(bytes: &[u8]) -> Result<Option<Image>, String> {
    let pixels = reader(bytes)?.decode().map_err(|error| error.to_string())?.into_rgba8();
    let encoded = portable_type(bytes).map(|mime_type| Encoded { mime_type, bytes: bytes.to_vec() });
    let image = Image::new(pixels.width(), pixels.height(), pixels.into_raw(), encoded);
    Ok(image.map(|image| image.decoded_on_demand(decompress_again)))
}

fn decompress_again(file: &Encoded) -> Vec<u8> {
    let image = reader(&file.bytes).ok().and_then(|reader| reader.decode().ok());
    image.expect("it was decoded before").into_rgba8().into_raw()
}

/// The image as a file that every glTF viewer reads: the one it came from, or else a PNG.
pub fn encode(image: &Image) -> Encoded {
    image.encoded().cloned().unwrap_or_else(|| {
        let mut bytes = Vec::new();
        PngEncoder::new(&mut bytes)
            .write_image(image.pixels(), image.width(), image.height(), ExtendedColorType::Rgba8)
            .expect("any pixels make a PNG in memory");
        Encoded { mime_type: ImageFormat::Png.to_mime_type(), bytes }
    })
}

/// The image in a file.
pub fn read(path: &Path, cache: Option<&Cache>) -> Result<Arc<Image>, InterchangeError> {
    let bytes = read_binary(path).map_err(InterchangeError::io(path))?;
    claimed_pixels(&bytes)
        .and_then(|_| decode(&bytes, cache).map_err(Flaw::new))
        .map(Arc::new)
        .map_err(|flaw| flaw.in_file(path))
}

/// An image file as two textures: colour, then data.
pub fn read_textures(path: &Path, cache: Option<&Cache>) -> Result<AssetFile, InterchangeError> {
    let (stamp, image) = (FileStamp::of(path), read(path, cache)?);
    let drafts = [("", ColorSpace::Srgb), (" (data)", ColorSpace::Linear)].map(|(suffix, color_space)| {
        AssetDraft::named_after_file(suffix, Texture::new(image.clone(), Sampler::default(), color_space))
    });
    Ok(AssetFile::new(path, drafts.into(), vec![stamp], Vec::new()))
}
