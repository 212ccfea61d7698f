//! From an image to its mipmaps on the GPU, as BC7 blocks where that is asked for.
//!
//! The GPU does the compressing, in about the time that the upload takes, so there is nothing to cache on disk.

use std::borrow::Cow;
use std::sync::Arc;

use maquette_assets::{ColorSpace, Image};
use maquette_render_graph::{Access, Format, ImageDesc, RenderGraph, Result};
use vulkano::image::view::ImageView;
use vulkano::image::{self as vulkan, ImageUsage};

use crate::pipelines::Pipelines;

const BLOCK_SIDE: u32 = 4;
const BLOCK_BYTES: u64 = 16;
/// The side of a workgroup of `compress.comp`, in blocks.
const WORKGROUP: u32 = 8;

/// How an image is kept on the GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Storage {
    pub color_space: ColorSpace,
    pub is_compressed: bool,
}

impl Storage {
    /// With mipmaps.
    pub fn bytes_for(self, image: &Image) -> u64 {
        let bytes_per_texel = if self.is_compressed { 1 } else { 4 };
        u64::from(image.width()) * u64::from(image.height()) * bytes_per_texel * 4 / 3
    }
}

/// An image's pixels, ready to be uploaded.
pub(super) struct Pixels {
    pub extent: [u32; 2],
    pub bytes: Vec<u8>,
}

impl Pixels {
    /// Decodes an image and halves it, `halvings` times and then until no side is above `limit`. This is slow, and can
    /// run on any thread.
    pub fn of(image: &Image, halvings: u32, limit: u32) -> Self {
        let (mut extent, mut bytes) = ([image.width(), image.height()], image.decode());
        let mut done = 0;
        while done < halvings || extent.iter().any(|&side| side > limit) {
            let half = Self::half_of(extent, &bytes);
            (extent, bytes) = (half.extent, Cow::Owned(half.bytes));
            done += 1;
        }
        Self { extent, bytes: bytes.into_owned() }
    }

    fn half_of(whole: [u32; 2], bytes: &[u8]) -> Self {
        let ([width, height], texels) = (whole.map(|side| side as usize), bytes.as_chunks::<4>().0);
        let extent = whole.map(|side| side.div_ceil(2));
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

pub(super) fn upload(
    graph: &mut RenderGraph,
    pipelines: &Pipelines,
    pixels: &Pixels,
    storage: Storage,
) -> Result<Arc<ImageView>> {
    let format = match storage.color_space {
        ColorSpace::Srgb => Format::R8G8B8A8_SRGB,
        _ => Format::R8G8B8A8_UNORM,
    };
    let usage = ImageUsage::SAMPLED | ImageUsage::TRANSFER_SRC | ImageUsage::TRANSFER_DST;
    let mut image = graph.gpu().create_image(ImageDesc::new(format, pixels.extent).with_mips(u32::MAX), usage)?;
    let mut frame = graph.begin()?;
    frame.upload_texture(&image, &pixels.bytes)?;
    frame.submit()?;
    if storage.is_compressed {
        image = compress(graph, pipelines, &image)?;
    }
    Ok(ImageView::new_default(image)?)
}

fn compress(graph: &mut RenderGraph, pipelines: &Pipelines, plain: &Arc<vulkan::Image>) -> Result<Arc<vulkan::Image>> {
    let is_srgb = plain.format() == Format::R8G8B8A8_SRGB;
    let format = if is_srgb { Format::BC7_SRGB_BLOCK } else { Format::BC7_UNORM_BLOCK };
    let desc = ImageDesc::new(format, [plain.extent()[0], plain.extent()[1]]).with_mips(u32::MAX);
    let compressed = graph.gpu().create_image(desc, ImageUsage::SAMPLED | ImageUsage::TRANSFER_DST)?;

    // The blocks of all the mips, one after another: where each starts, and how many it has across and down.
    let (mut mips, mut block_count) = (Vec::new(), 0);
    for mip in 0..desc.mips {
        let blocks = desc.mip_extent(mip).map(|side| side.div_ceil(BLOCK_SIDE));
        mips.push((mip, block_count, blocks));
        block_count += blocks[0] * blocks[1];
    }
    let mips = &mips;

    let mut frame = graph.begin()?;
    let (source, target) = (frame.import_image("texture", plain), frame.import_image("compressed", &compressed));
    let mut pass = frame.pass("compress texture");
    pass.read(source, Access::ComputeRead);
    let blocks = pass.create_buffer("texture blocks", u64::from(block_count) * BLOCK_BYTES);
    let blocks = pass.write(blocks, Access::ComputeWrite);
    pass.execute(move |commands| {
        pipelines.bind_compute(commands, spirv!("compress.comp"))?;
        commands.bind(0, &[(0, source.into()), (1, blocks.into())])?;
        for &(mip, first, [across, down]) in mips {
            commands.push(&[mip, first, is_srgb.into()]);
            commands.dispatch([across.div_ceil(WORKGROUP), down.div_ceil(WORKGROUP), 1])?;
        }
        Ok(())
    });

    let mut pass = frame.pass("store texture blocks");
    pass.read(blocks, Access::TransferRead);
    let stored = pass.write(target, Access::TransferWrite);
    pass.execute(move |commands| {
        for &(mip, first, _) in mips {
            let blocks = commands.buffer(blocks)?.slice(u64::from(first) * BLOCK_BYTES..);
            commands.copy_buffer_to_image(blocks, target.mip(mip), [0, 0], desc.mip_extent(mip))?;
        }
        Ok(())
    });
    frame.settle(stored, Access::ShaderRead);
    frame.submit()?;
    Ok(compressed)
}
