//! From an image to its mipmaps on the GPU, as BC7 blocks where that is asked for.
//!
//! The GPU makes the mipmaps and compresses them. With a disk cache the blocks are read back and stored, so that the
//! next run neither decodes the image nor uploads four times its size.

use std::sync::Arc;

use maquette_assets::{ColorSpace, Image};
use maquette_cache::{Cache, Key};
use maquette_render_graph::{Access, BufferHandle, Format, Frame, ImageDesc, Result};
use vulkano::buffer::Subbuffer;
use vulkano::image::view::ImageView;
use vulkano::image::{self as vulkan, ImageUsage};

use crate::pipelines::Pipelines;

const BLOCK_SIDE: u32 = 4;
const BLOCK_BYTES: u64 = 16;
/// The side of a workgroup of `compress.comp`, in blocks.
const WORKGROUP: u32 = 8;

/// How an image is kept on the GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct ImageStorage {
    pub color_space: ColorSpace,
    pub is_compressed: bool,
}

impl ImageStorage {
    /// With mipmaps.
    pub fn bytes_for(self, image: &Image) -> u64 {
        let bytes_per_texel = if self.is_compressed { 1 } else { 4 };
        u64::from(image.width()) * u64::from(image.height()) * bytes_per_texel * 4 / 3
    }
}

/// An image that is ready to be uploaded.
pub(super) struct PreparedImage {
    extent: [u32; 2],
    storage: ImageStorage,
    contents: ImageContents,
}

enum ImageContents {
    /// RGBA for the first mip, and where to keep the blocks that are made of it.
    Pixels(Vec<u8>, Option<(Cache, Key)>),
    /// The blocks of all the mips, from the cache.
    Blocks(Vec<u8>),
}

impl PreparedImage {
    pub fn white() -> Self {
        let storage = ImageStorage { color_space: ColorSpace::Linear, is_compressed: false };
        Self { extent: [1, 1], storage, contents: ImageContents::Pixels(vec![255; 4], None) }
    }

    /// An image halved `halvings` times, and then until no side is above `limit`. This is slow, and can run on any
    /// thread.
    pub fn of(image: &Image, storage: ImageStorage, halvings: u32, limit: u32, cache: Option<Cache>) -> Self {
        let mut extent = [image.width(), image.height()];
        let mut halved = 0;
        while halved < halvings || extent.iter().any(|&side| side > limit) {
            extent = extent.map(|side| side.div_ceil(2));
            halved += 1;
        }
        let entry = cache.filter(|_| storage.is_compressed).map(|cache| (cache, key_of(image, storage, halved)));
        if let Some(blocks) = entry.as_ref().and_then(|(cache, key)| cache.get(*key)) {
            return Self { extent, storage, contents: ImageContents::Blocks(blocks) };
        }

        let mut pixels = Pixels { extent: [image.width(), image.height()], bytes: image.decode().into_owned() };
        for _ in 0..halved {
            pixels = pixels.halved();
        }
        Self { extent, storage, contents: ImageContents::Pixels(pixels.bytes, entry) }
    }

    pub fn size_in_bytes(&self) -> usize {
        let (ImageContents::Pixels(bytes, _) | ImageContents::Blocks(bytes)) = &self.contents;
        bytes.len()
    }

    /// Adds the passes that fill a new image with this one.
    pub fn upload<'a>(&self, frame: &mut Frame<'a>, pipelines: &'a Pipelines) -> Result<Arc<ImageView>> {
        let plain = self.desc([Format::R8G8B8A8_SRGB, Format::R8G8B8A8_UNORM]);
        let compressed = self.desc([Format::BC7_SRGB_BLOCK, Format::BC7_UNORM_BLOCK]);
        let usage = ImageUsage::SAMPLED | ImageUsage::TRANSFER_DST;
        let image = match self.storage.is_compressed {
            true => frame.gpu().create_image(compressed, usage)?,
            false => frame.gpu().create_image(plain, usage | ImageUsage::TRANSFER_SRC)?,
        };
        match &self.contents {
            ImageContents::Blocks(blocks) => {
                let staged = frame.stage(blocks)?;
                store_blocks(frame, BlockSource::Staged(staged), &image);
            }
            ImageContents::Pixels(pixels, _) if !self.storage.is_compressed => frame.upload_texture(&image, pixels)?,
            ImageContents::Pixels(pixels, entry) => {
                let (blocks, bytes) = compress(frame, pipelines, plain, pixels)?;
                store_blocks(frame, BlockSource::Made(blocks), &image);
                if let Some((cache, key)) = entry.clone() {
                    frame.read_back_buffer(blocks, 0..bytes, move |blocks| cache.put(key, blocks.to_vec()));
                }
            }
        }
        Ok(ImageView::new_default(image)?)
    }

    fn desc(&self, [srgb, linear]: [Format; 2]) -> ImageDesc {
        let format = if self.storage.color_space == ColorSpace::Srgb { srgb } else { linear };
        ImageDesc::new(format, self.extent).with_mips(u32::MAX)
    }
}

fn key_of(image: &Image, storage: ImageStorage, halvings: u32) -> Key {
    Key::of(&[
        // The code itself, so that nobody has to remember to raise a version.
        include_bytes!("images.rs"),
        spirv!("compress.comp"),
        &image.fingerprint().to_le_bytes(),
        &[storage.color_space as u8, halvings as u8],
    ])
}

struct Pixels {
    extent: [u32; 2],
    bytes: Vec<u8>,
}

impl Pixels {
    fn halved(&self) -> Self {
        let [width, height] = self.extent.map(|side| side as usize);
        let texels = self.bytes.as_chunks::<4>().0;
        let extent = self.extent.map(|side| side.div_ceil(2));
        let mut bytes = Vec::with_capacity(extent[0] as usize * extent[1] as usize * 4);
        for y in (0..height).step_by(2) {
            for x in (0..width).step_by(2) {
                let (right, below) = ((x + 1).min(width - 1), (y + 1).min(height - 1));
                let four = [(x, y), (right, y), (x, below), (right, below)].map(|(x, y)| texels[y * width + x]);
                for channel in 0..4 {
                    let sum: u16 = four.iter().map(|texel| u16::from(texel[channel])).sum();
                    bytes.push(((sum + 2) / 4) as u8);
                }
            }
        }
        Self { extent, bytes }
    }
}

/// One mip's share of a buffer that holds the blocks of them all, one after another.
struct MipBlocks {
    mip: u32,
    first: u32,
    across: u32,
    down: u32,
}

fn lay_out_blocks(desc: ImageDesc) -> Vec<MipBlocks> {
    let mut mips = Vec::new();
    let mut first = 0;
    for mip in 0..desc.mips {
        let [across, down] = desc.mip_extent(mip).map(|side| side.div_ceil(BLOCK_SIDE));
        mips.push(MipBlocks { mip, first, across, down });
        first += across * down;
    }
    mips
}

/// Makes the mipmaps of `pixels`, and gives a buffer with their blocks and its size.
fn compress<'a>(
    frame: &mut Frame<'a>,
    pipelines: &'a Pipelines,
    desc: ImageDesc,
    pixels: &[u8],
) -> Result<(BufferHandle, u64)> {
    // The graph lends the same memory to the next texture of this size.
    let plain = frame.create_image("texture", desc);
    let mut plain = frame.upload_image(plain.mip(0), [0, 0], desc.extent, pixels)?;
    for mip in 1..desc.mips {
        plain = frame.blit(plain.mip(mip - 1), plain.mip(mip));
    }
    let plain = frame.latest(plain);

    let mips = lay_out_blocks(desc);
    let bytes = mips.iter().map(|mip| u64::from(mip.across * mip.down) * BLOCK_BYTES).sum();
    let is_srgb = desc.format == Format::R8G8B8A8_SRGB;
    let mut pass = frame.pass("compress texture");
    pass.read(plain, Access::ComputeRead);
    let blocks = pass.create_buffer("texture blocks", bytes);
    let blocks = pass.write(blocks, Access::ComputeWrite);
    pass.execute(move |commands| {
        pipelines.bind_compute(commands, spirv!("compress.comp"))?;
        commands.bind(0, &[(0, plain.into()), (1, blocks.into())])?;
        for MipBlocks { mip, first, across, down } in mips {
            commands.push(&[mip, first, is_srgb.into()]);
            commands.dispatch([across.div_ceil(WORKGROUP), down.div_ceil(WORKGROUP), 1])?;
        }
        Ok(())
    });
    Ok((blocks, bytes))
}

/// Where an image's blocks are: in a buffer of the frame, or in staging memory.
enum BlockSource {
    Made(BufferHandle),
    Staged(Subbuffer<[u8]>),
}

fn store_blocks(frame: &mut Frame<'_>, source: BlockSource, image: &Arc<vulkan::Image>) {
    let target = frame.import_image("compressed texture", image);
    let desc = frame.image_desc(target);
    let mut pass = frame.pass("store texture blocks");
    if let BlockSource::Made(blocks) = source {
        pass.read(blocks, Access::TransferRead);
    }
    let stored = pass.write(target, Access::TransferWrite);
    pass.execute(move |commands| {
        let blocks = match source {
            BlockSource::Made(blocks) => commands.buffer(blocks)?,
            BlockSource::Staged(blocks) => blocks,
        };
        for MipBlocks { mip, first, .. } in lay_out_blocks(desc) {
            let blocks = blocks.clone().slice(u64::from(first) * BLOCK_BYTES..);
            commands.copy_buffer_to_image(blocks, target.mip(mip), [0, 0], desc.mip_extent(mip))?;
        }
        Ok(())
    });
    frame.settle(stored, Access::ShaderRead);
}
