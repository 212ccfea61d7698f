//! Ready-made passes that move data: uploads, blits, and readbacks that never wait.
//!
//! A readback is a copy into host memory plus a closure, which carries whatever context the answer needs. The
//! executor calls it from [`RenderGraph::poll`](crate::RenderGraph::poll) once the timeline has passed the frame.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::NoUninit;
use vulkano::buffer::Subbuffer;
use vulkano::command_buffer::{BlitImageInfo, BufferImageCopy, CopyBufferToImageInfo, CopyImageToBufferInfo};
use vulkano::image::sampler::Filter;
use vulkano::image::{Image, ImageSubresourceLayers};
use vulkano::memory::allocator::MemoryTypeFilter;

use crate::executor::Readback;
use crate::{Access, BufferHandle, BufferRef, Commands, Frame, GraphError, Handle, ImageHandle, PassBuilder, Result};

impl<'a> Frame<'a> {
    /// Writes `data` into a buffer at a byte offset.
    pub fn upload_buffer<T: NoUninit>(
        &mut self,
        buffer: BufferHandle,
        offset: u64,
        data: &[T],
    ) -> Result<BufferHandle> {
        if data.is_empty() {
            return Ok(buffer);
        }
        let (staged, size) = (self.stage(data)?, size_of_val(data) as u64);
        let mut pass = self.pass_on("upload", buffer);
        let buffer = pass.write(buffer, Access::TransferWrite);
        pass.execute(move |commands| commands.copy_buffer(staged, buffer, [(0, offset, size)]));
        Ok(buffer)
    }

    /// Declares a buffer that lives within the frame, and fills it with zeros.
    pub fn create_zeroed_buffer(&mut self, name: &str, size: u64) -> BufferHandle {
        let mut pass = self.pass(&format!("clear {name}"));
        let buffer = pass.create_buffer(name, size);
        let buffer = pass.write(buffer, Access::TransferWrite);
        pass.execute(move |commands| commands.fill_buffer(buffer, 0));
        buffer
    }

    /// Writes tightly packed texels into a rectangle of the handle's first mip level and layer.
    pub fn upload_image(
        &mut self,
        image: ImageHandle,
        offset: [u32; 2],
        extent: [u32; 2],
        texels: &[u8],
    ) -> Result<ImageHandle> {
        let staged = self.stage(texels)?;
        let mut pass = self.pass_on("upload", image);
        let written = pass.write(image, Access::TransferWrite);
        pass.execute(move |commands| commands.copy_buffer_to_image(staged, image, offset, extent));
        Ok(written)
    }

    /// Fills a texture's first mip level, makes the others from it, and leaves it ready to be sampled by any pass with
    /// no declaration. It needs the usages `SAMPLED`, `TRANSFER_DST` and, if it has mips, `TRANSFER_SRC`.
    pub fn upload_texture(&mut self, texture: &Arc<Image>, texels: &[u8]) -> Result {
        let image = self.import_image("texture", texture);
        let desc = self.image_desc(image);
        let mut image = self.upload_image(image.mip(0), [0, 0], desc.extent, texels)?;
        for mip in 1..desc.mips {
            image = self.blit(image.mip(mip - 1), image.mip(mip));
        }
        self.settle(image, Access::ShaderRead);
        Ok(())
    }

    /// Stretches one image, mip level or layer over another, filtering and converting the format.
    #[must_use = "later passes need the new handle"]
    pub fn blit(&mut self, source: ImageHandle, destination: ImageHandle) -> ImageHandle {
        let mut pass = self.pass("blit");
        pass.read(source, Access::TransferRead);
        let written = pass.write(destination, Access::TransferWrite);
        pass.execute(move |commands| commands.blit(source, destination));
        written
    }

    /// Calls `deliver` with a range of a buffer's bytes, as they are at this point of the frame.
    pub fn read_back_buffer(
        &mut self,
        buffer: BufferHandle,
        bytes: Range<u64>,
        deliver: impl FnOnce(&[u8]) + Send + 'static,
    ) {
        let size = bytes.end.saturating_sub(bytes.start);
        self.read_back(buffer, size, deliver, move |commands, host| {
            commands.copy_buffer(buffer, host, [(bytes.start, 0, size)])
        });
    }

    /// Calls `deliver` with the tightly packed texels of a rectangle of the handle's first mip level and layer, as
    /// they are at this point of the frame.
    pub fn read_back_image(
        &mut self,
        image: ImageHandle,
        offset: [u32; 2],
        extent: [u32; 2],
        deliver: impl FnOnce(&[u8]) + Send + 'static,
    ) {
        let size = self.image_desc(image).format.block_size() * u64::from(extent[0]) * u64::from(extent[1]);
        self.read_back(image, size, deliver, move |commands, host| {
            commands.copy_image_to_buffer(image, offset, extent, host)
        });
    }

    /// Starts a pass that is named for what it does to a resource.
    fn pass_on(&mut self, verb: &str, resource: impl Handle) -> PassBuilder<'_, 'a> {
        let name = self.graph.resources.get(resource.raw().resource).map_or("", |resource| &resource.name);
        self.pass(&format!("{verb} {name}"))
    }

    fn read_back(
        &mut self,
        source: impl Handle,
        size: u64,
        deliver: impl FnOnce(&[u8]) + Send + 'static,
        copy: impl FnOnce(&mut Commands<'_>, Subbuffer<[u8]>) -> Result + 'static,
    ) {
        let memory = MemoryTypeFilter::PREFER_HOST | MemoryTypeFilter::HOST_RANDOM_ACCESS;
        let host = self.gpu().allocate_buffer(size, memory).map(Subbuffer::new);
        if let Ok(host) = &host {
            self.readbacks.push(Readback { host: host.clone(), size: size as usize, deliver: Box::new(deliver) });
        }
        let mut pass = self.pass_on("read back", source);
        pass.read(source, Access::TransferRead);
        pass.keep();
        pass.execute(move |commands| copy(commands, host?));
    }
}

impl Commands<'_> {
    /// Copies tightly packed texels into a rectangle of the handle's first mip level and layer. The image must have
    /// been declared as [`Access::TransferWrite`].
    pub fn copy_buffer_to_image(
        &mut self,
        source: impl Into<BufferRef>,
        handle: ImageHandle,
        offset: [u32; 2],
        extent: [u32; 2],
    ) -> Result {
        let image = self.image(handle)?;
        let regions = [region(&image, handle, offset, extent)?].into();
        let info = CopyBufferToImageInfo { regions, ..CopyBufferToImageInfo::buffer_image(self.hold(source)?, image) };
        // SAFETY: both are held, vulkano checks the region, and the image was declared as `TransferWrite`.
        unsafe { self.raw.copy_buffer_to_image(&info) }?;
        Ok(())
    }

    fn copy_image_to_buffer(
        &mut self,
        handle: ImageHandle,
        offset: [u32; 2],
        extent: [u32; 2],
        destination: Subbuffer<[u8]>,
    ) -> Result {
        let image = self.image(handle)?;
        let regions = [region(&image, handle, offset, extent)?].into();
        let buffer = self.hold(destination)?;
        let info = CopyImageToBufferInfo { regions, ..CopyImageToBufferInfo::image_buffer(image, buffer) };
        // SAFETY: both are held, vulkano checks the region, and the image was declared as `TransferRead`.
        unsafe { self.raw.copy_image_to_buffer(&info) }?;
        Ok(())
    }

    fn blit(&mut self, source: ImageHandle, destination: ImageHandle) -> Result {
        let corner = |handle: ImageHandle| {
            let [width, height] = self.graph.image_desc(handle).mip_extent(handle.0.mip.unwrap_or(0));
            [[0; 3], [width, height, 1]]
        };
        let mut info = BlitImageInfo::images(self.image(source)?, self.image(destination)?);
        info.filter = Filter::Linear;
        let region = &mut info.regions[0];
        (region.src_subresource, region.src_offsets) = (first_of(&info.src_image, source), corner(source));
        (region.dst_subresource, region.dst_offsets) = (first_of(&info.dst_image, destination), corner(destination));
        // SAFETY: both are the frame's resources, declared as `TransferRead` and `TransferWrite`.
        unsafe { self.raw.blit_image(&info) }?;
        Ok(())
    }
}

fn first_of(image: &Image, handle: ImageHandle) -> ImageSubresourceLayers {
    let layer = handle.0.layer.unwrap_or(0);
    let mip_level = handle.0.mip.unwrap_or(0);
    ImageSubresourceLayers { aspects: image.format().aspects(), mip_level, array_layers: layer..layer + 1 }
}

fn region(image: &Image, handle: ImageHandle, [x, y]: [u32; 2], [width, height]: [u32; 2]) -> Result<BufferImageCopy> {
    if width == 0 || height == 0 {
        return Err(GraphError::Misuse("a copy covers no texels".into()));
    }
    Ok(BufferImageCopy {
        image_subresource: first_of(image, handle),
        image_offset: [x, y, 0],
        image_extent: [width, height, 1],
        ..Default::default()
    })
}
