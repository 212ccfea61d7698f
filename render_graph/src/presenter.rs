//! The swapchain. It is rebuilt on the next acquire whenever the window's size has changed, the driver has called it
//! out of date, or an image was acquired and never presented.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use vulkano::format::Format;
use vulkano::image::{Image, ImageUsage};
use vulkano::swapchain::{
    AcquireNextImageInfo, ColorSpace, PresentInfo, SemaphorePresentInfo, Surface, Swapchain, SwapchainCreateInfo,
    SwapchainPresentInfo,
};
use vulkano::sync::semaphore::Semaphore;
use vulkano::{Validated, VulkanError};

use crate::{Gpu, GraphError, Result};

struct Chain {
    swapchain: Arc<Swapchain>,
    /// Each image with the semaphore that its presentation waits for, which is free once the image is acquired again.
    images: Vec<(Arc<Image>, Arc<Semaphore>)>,
    requested_extent: [u32; 2],
}

/// Hands out the images of the window that the [`Gpu`] was opened with.
pub struct Presenter {
    gpu: Arc<Gpu>,
    surface: Arc<Surface>,
    format: (Format, ColorSpace),
    chain: Option<Chain>,
    is_stale: Arc<AtomicBool>,
}

/// An acquired image, to be given to [`Frame::import_swapchain`](crate::Frame::import_swapchain).
pub struct SwapchainImage {
    pub(crate) image: Arc<Image>,
    pub(crate) acquired: Arc<Semaphore>,
    pub(crate) drawn: Arc<Semaphore>,
    swapchain: Arc<Swapchain>,
    index: u32,
    is_stale: Arc<AtomicBool>,
    is_presented: bool,
}

impl Presenter {
    /// Chooses a format. The swapchain itself is made by the first acquire.
    pub fn new(gpu: Arc<Gpu>) -> Result<Self> {
        let surface =
            gpu.surface.clone().ok_or_else(|| GraphError::Surface("the GPU was opened with no window".into()))?;
        let formats = gpu.device().physical_device().surface_formats(&surface, Default::default())?;
        let is_plain = |format: &&(Format, ColorSpace)| {
            matches!(format, (Format::B8G8R8A8_UNORM | Format::R8G8B8A8_UNORM, ColorSpace::SrgbNonLinear))
        };
        let format = formats.iter().find(is_plain).or(formats.first());
        let format = *format.ok_or_else(|| GraphError::Surface("it offers no format".into()))?;
        Ok(Self { gpu, surface, format, chain: None, is_stale: Arc::default() })
    }

    /// The images' format: 8-bit UNORM wherever the window offers it, so shaders write sRGB-encoded values.
    pub fn format(&self) -> Format {
        self.format.0
    }

    /// Whether the last image may not have been shown as drawn, so that the frame is worth drawing again.
    pub fn is_stale(&self) -> bool {
        self.is_stale.load(Ordering::Relaxed)
    }

    /// The next image for a window of this size, or `None` while the window has no area. The image has the size that
    /// the window system reports, which may differ during a resize.
    pub fn acquire(&mut self, extent: [u32; 2]) -> Result<Option<SwapchainImage>> {
        // A window that is being resized can outdate a swapchain as soon as it is made.
        for _ in 0..3 {
            let fits = self.chain.as_ref().is_some_and(|chain| chain.requested_extent == extent);
            if (!fits || self.is_stale()) && !self.rebuild(extent)? {
                return Ok(None);
            }
            let chain = self.chain.as_ref().expect("it fits or has just been built");
            let acquired = self.semaphore()?;
            let info = AcquireNextImageInfo { semaphore: Some(acquired.clone()), ..Default::default() };
            // SAFETY: the semaphore is new. The frame that waits on it retains it; if none does, `SwapchainImage`
            // marks the swapchain for a rebuild.
            match unsafe { chain.swapchain.acquire_next_image(&info) } {
                Ok(next) => {
                    let (image, drawn) = chain.images[next.image_index as usize].clone();
                    let (swapchain, is_stale) = (chain.swapchain.clone(), self.is_stale.clone());
                    let index = next.image_index;
                    return Ok(Some(SwapchainImage {
                        image,
                        acquired,
                        drawn,
                        swapchain,
                        index,
                        is_stale,
                        is_presented: false,
                    }));
                }
                Err(Validated::Error(VulkanError::OutOfDate)) => self.is_stale.store(true, Ordering::Relaxed),
                Err(error) => return Err(error.into()),
            }
        }
        Ok(None)
    }

    fn semaphore(&self) -> Result<Arc<Semaphore>> {
        Ok(Arc::new(Semaphore::new(self.gpu.device().clone(), Default::default())?))
    }

    /// Returns false if the window has no area.
    fn rebuild(&mut self, requested_extent: [u32; 2]) -> Result<bool> {
        let device = self.gpu.device();
        let limits = device.physical_device().surface_capabilities(&self.surface, Default::default())?;
        let clamped = [0, 1]
            .map(|axis| requested_extent[axis].max(limits.min_image_extent[axis]).min(limits.max_image_extent[axis]));
        let image_extent = limits.current_extent.unwrap_or(clamped);
        if requested_extent.contains(&0) || image_extent.contains(&0) {
            return Ok(false);
        }
        let wanted = ImageUsage::COLOR_ATTACHMENT | ImageUsage::TRANSFER_DST;
        let info = SwapchainCreateInfo {
            min_image_count: limits.min_image_count.max(3).min(limits.max_image_count.unwrap_or(u32::MAX)),
            image_format: self.format.0,
            image_color_space: self.format.1,
            image_extent,
            image_usage: wanted & limits.supported_usage_flags,
            pre_transform: limits.current_transform,
            composite_alpha: limits.supported_composite_alpha.into_iter().next().expect("Vulkan promises one"),
            ..Default::default()
        };
        // Nothing signals when a presentation has let go of its semaphore; an idle queue is the accepted stand-in.
        self.gpu.queue.with(|mut queue| queue.wait_idle())?;
        let (swapchain, images) = match self.chain.take() {
            Some(old) => old.swapchain.recreate(info)?,
            None => Swapchain::new(device.clone(), self.surface.clone(), info)?,
        };
        let images = images.into_iter().map(|image| Ok((image, self.semaphore()?))).collect::<Result<_>>()?;
        self.chain = Some(Chain { swapchain, images, requested_extent });
        self.is_stale.store(false, Ordering::Relaxed);
        Ok(true)
    }
}

impl Drop for Presenter {
    fn drop(&mut self) {
        // A failure means that the device is lost, and then nothing is in use.
        _ = self.gpu.queue.with(|mut queue| queue.wait_idle());
    }
}

impl SwapchainImage {
    /// Called once a submission that signals `drawn` has left the image in the present layout.
    pub(crate) fn present(mut self, gpu: &Gpu) -> Result {
        let info = PresentInfo {
            wait_semaphores: vec![SemaphorePresentInfo::new(self.drawn.clone())],
            swapchain_infos: vec![SwapchainPresentInfo::swapchain_image_index(self.swapchain.clone(), self.index)],
            ..Default::default()
        };
        // SAFETY: the image is acquired and, by this function's rule, ready. The presenter keeps the semaphore and the
        // swapchain until the queue is idle.
        let outcome = gpu.queue.with(|mut queue| unsafe { queue.present(&info) }.map(|mut results| results.next()))?;
        match outcome {
            Some(Ok(_)) => self.is_presented = true,
            Some(Err(VulkanError::OutOfDate)) | None => {}
            Some(Err(error)) => return Err(error.into()),
        }
        Ok(())
    }
}

impl Drop for SwapchainImage {
    fn drop(&mut self) {
        if !self.is_presented {
            self.is_stale.store(true, Ordering::Relaxed);
        }
    }
}
