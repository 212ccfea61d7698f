//! Any image of a frame as something to look at, for a frame debugger. It is read back whole and converted on the CPU:
//! slow, but it needs no pipeline for each format and costs nothing while nobody is looking.

use vulkano::format::Format;
use vulkano::half::f16;
use vulkano::image::ImageUsage;

use crate::resources::ResourceMemory;
use crate::{Frame, ImageDesc, ImageHandle};

/// An image in sRGB, four bytes a pixel. Depth is stretched over the greys, and each integer gets its own colour.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Preview {
    /// Width and height.
    pub extent: [u32; 2],
    /// The pixels, by rows from the top.
    pub rgba: Vec<u8>,
}

impl Preview {
    /// Whether [`Frame::preview`] can show an image of this shape.
    pub fn supports(desc: &ImageDesc) -> bool {
        desc.samples == 1 && convert(desc.format, &[]).is_some()
    }
}

impl Frame<'_> {
    /// Calls `deliver` with a picture of the handle's first mip level and layer, if [`Preview::supports`] it and
    /// something has written it. An imported image needs the usage `TRANSFER_SRC`.
    pub fn preview(&mut self, image: ImageHandle, deliver: impl FnOnce(Preview) + Send + 'static) {
        let desc = self.image_desc(image);
        let readable = match self.imports.get(&image.0.resource) {
            Some(ResourceMemory::Image(image)) => image.usage().contains(ImageUsage::TRANSFER_SRC),
            _ => image.0.version > 0,
        };
        if readable && Preview::supports(&desc) {
            let extent = desc.mip_extent(image.0.mip.unwrap_or(0));
            self.read_back_image(image, [0, 0], extent, move |texels| {
                deliver(Preview { extent, rgba: convert(desc.format, texels).unwrap_or_default() });
            });
        }
    }
}

fn convert(format: Format, texels: &[u8]) -> Option<Vec<u8>> {
    let each = |pixel: &dyn Fn(&[u8]) -> [u8; 3]| {
        let pixels = texels.chunks_exact(format.block_size() as usize).map(pixel);
        pixels.flat_map(|[red, green, blue]| [red, green, blue, 255]).collect()
    };
    let word = |texel: &[u8]| u32::from_ne_bytes([texel[0], texel[1], texel[2], texel[3]]);
    Some(match format {
        Format::R8_UNORM => each(&|texel| [texel[0]; 3]),
        Format::R8G8_UNORM => each(&|texel| [texel[0], texel[1], 0]),
        Format::R8G8B8A8_UNORM | Format::R8G8B8A8_SRGB => each(&|texel| [texel[0], texel[1], texel[2]]),
        Format::B8G8R8A8_UNORM | Format::B8G8R8A8_SRGB => each(&|texel| [texel[2], texel[1], texel[0]]),
        Format::R16G16B16A16_SFLOAT => {
            each(&|texel| [0, 2, 4].map(|at| encode(f16::from_ne_bytes([texel[at], texel[at + 1]]).to_f32())))
        }
        Format::R8_UINT | Format::R8G8_UINT => each(&|texel| tint(texel[0].into())),
        Format::R32_UINT | Format::R32G32_UINT => each(&|texel| tint(word(texel))),
        Format::D16_UNORM => each(&|texel| [(u16::from_ne_bytes([texel[0], texel[1]]) >> 8) as u8; 3]),
        Format::D32_SFLOAT | Format::R32_SFLOAT => {
            let value = |texel: &[u8]| f32::from_bits(word(texel));
            let most = texels.chunks_exact(4).map(value).fold(f32::MIN_POSITIVE, f32::max);
            each(&|texel| [encode(value(texel) / most); 3])
        }
        _ => return None,
    })
}

fn encode(linear: f32) -> u8 {
    (linear.clamp(0.0, 1.0).powf(1.0 / 2.2) * 255.0).round() as u8
}

/// Zero stays black, and neighbouring numbers land far apart.
fn tint(number: u32) -> [u8; 3] {
    let [red, green, blue, _] = number.wrapping_mul(0x9E37_79B1).to_be_bytes();
    [red, green, blue]
}
