//! The swapchain. `upkeep.rs` decides when it is made anew. Nothing here may wait long for the window system, which
//! can ignore a hidden window for ever.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use vulkano::VulkanError;
use vulkano::device::physical::PhysicalDevice;
use vulkano::format::Format;
use vulkano::image::{Image, ImageUsage};
use vulkano::swapchain::{
    AcquireNextImageInfo, ColorSpace, PresentInfo, PresentMode, SemaphorePresentInfo, Surface, SurfaceApi, Swapchain,
    SwapchainCreateInfo, SwapchainPresentInfo,
};
use vulkano::sync::semaphore::Semaphore;

use crate::gpu::create_surface;
use crate::upkeep::{Remedy, Showing, Upkeep};
use crate::{Gpu, GraphError, Result, WindowSource};

/// How long to wait for an image, which is several of any monitor's frames.
const PATIENCE: Duration = Duration::from_millis(100);

struct Chain {
    swapchain: Arc<Swapchain>,
    /// Each image with the semaphore that its presentation waits for, which is free once the image is acquired again.
    images: Vec<(Arc<Image>, Arc<Semaphore>)>,
}

/// Hands out the images of the window that the [`Gpu`] was opened with. On Wayland it does not hold frames to the
/// monitor's pace, so the caller must.
pub struct Presenter {
    gpu: Arc<Gpu>,
    window: Arc<dyn WindowSource>,
    surface: Arc<Surface>,
    format: (Format, ColorSpace),
    chain: Option<Chain>,
    upkeep: Arc<Mutex<Upkeep>>,
}

/// An acquired image, to be given to [`Frame::import_swapchain`](crate::Frame::import_swapchain).
pub struct SwapchainImage {
    pub(crate) image: Arc<Image>,
    pub(crate) acquired: Arc<Semaphore>,
    pub(crate) drawn: Arc<Semaphore>,
    swapchain: Arc<Swapchain>,
    index: u32,
    is_suboptimal: bool,
    upkeep: Arc<Mutex<Upkeep>>,
    /// What `upkeep` is told when this is dropped.
    showing: Showing,
}

impl Presenter {
    /// Chooses a format. The swapchain itself is made by the first acquire.
    pub fn new(gpu: Arc<Gpu>) -> Result<Self> {
        let (window, surface) =
            gpu.window.clone().ok_or_else(|| GraphError::Surface("the GPU was opened with no window".into()))?;
        let formats = gpu.device().physical_device().surface_formats(&surface, Default::default())?;
        let is_plain = |format: &&(Format, ColorSpace)| {
            matches!(format, (Format::B8G8R8A8_UNORM | Format::R8G8B8A8_UNORM, ColorSpace::SrgbNonLinear))
        };
        let format = formats.iter().find(is_plain).or(formats.first());
        let format = *format.ok_or_else(|| GraphError::Surface("it offers no format".into()))?;
        Ok(Self { gpu, window, surface, format, chain: None, upkeep: Arc::default() })
    }

    /// The images' format: 8-bit UNORM wherever the window offers it, so shaders write sRGB-encoded values.
    pub fn format(&self) -> Format {
        self.format.0
    }

    /// Whether the last image may not have been shown as drawn, so that the frame is worth drawing again.
    pub fn is_stale(&self) -> bool {
        self.upkeep.lock().should_draw_again()
    }

    /// The next image for a window of this size, or `None` while the window has no area or no image to spare. The image
    /// has the size that the window system reports, which may differ during a resize.
    pub fn acquire(&mut self, extent: [u32; 2]) -> Result<Option<SwapchainImage>> {
        // A window that is being resized can outdate a swapchain as soon as it is made.
        for _ in 0..2 {
            if self.upkeep.lock().is_window_gone() {
                return Err(GraphError::Surface("the window system keeps taking it away".into()));
            }
            let error = match self.try_to_acquire(extent) {
                Ok(image) => return Ok(image),
                Err(error) => error,
            };
            let setback = setback(&error);
            self.upkeep.lock().note(setback.unwrap_or(Showing::Spoilt));
            if setback.ok_or(error)? == Showing::Busy {
                break;
            }
        }
        Ok(None)
    }

    fn try_to_acquire(&mut self, extent: [u32; 2]) -> Result<Option<SwapchainImage>> {
        let remedy = self.upkeep.lock().take_remedy(extent);
        if remedy != Remedy::Nothing || self.chain.is_none() {
            self.rebuild(extent, remedy)?;
        }
        let Some(chain) = &self.chain else { return Ok(None) };
        let acquired = self.semaphore()?;
        let info =
            AcquireNextImageInfo { semaphore: Some(acquired.clone()), timeout: Some(PATIENCE), ..Default::default() };
        // SAFETY: the semaphore is new. The frame that waits on it retains it; if none does, `SwapchainImage` marks the
        // swapchain for a rebuild.
        let next = unsafe { chain.swapchain.acquire_next_image(&info) }?;
        let (image, drawn) = chain.images[next.image_index as usize].clone();
        Ok(Some(SwapchainImage {
            image,
            acquired,
            drawn,
            swapchain: chain.swapchain.clone(),
            index: next.image_index,
            is_suboptimal: next.is_suboptimal,
            upkeep: self.upkeep.clone(),
            showing: Showing::Spoilt,
        }))
    }

    fn semaphore(&self) -> Result<Arc<Semaphore>> {
        Ok(Arc::new(Semaphore::new(self.gpu.device().clone(), Default::default())?))
    }

    /// Leaves no swapchain if the window has no area.
    fn rebuild(&mut self, requested_extent: [u32; 2], remedy: Remedy) -> Result {
        let device = self.gpu.device();
        if self.chain.is_some() {
            // Nothing signals when a presentation has let go of its semaphore; an idle queue is the accepted stand-in.
            self.gpu.queue.with(|mut queue| queue.wait_idle())?;
        }
        if remedy == Remedy::Surface {
            // Windows and macOS give the handle only to the window's thread, so there this fails and the host starts anew.
            self.chain = None;
            self.surface = create_surface(device.instance(), &self.window)?;
        }
        let limits = device.physical_device().surface_capabilities(&self.surface, Default::default())?;
        let clamped = [0, 1]
            .map(|axis| requested_extent[axis].max(limits.min_image_extent[axis]).min(limits.max_image_extent[axis]));
        let image_extent = limits.current_extent.unwrap_or(clamped);
        if requested_extent.contains(&0) || image_extent.contains(&0) {
            self.chain = None;
            return Ok(());
        }
        let wanted = ImageUsage::COLOR_ATTACHMENT | ImageUsage::TRANSFER_DST;
        let info = SwapchainCreateInfo {
            min_image_count: limits.min_image_count.max(3).min(limits.max_image_count.unwrap_or(u32::MAX)),
            image_format: self.format.0,
            image_color_space: self.format.1,
            image_extent,
            image_usage: wanted & limits.supported_usage_flags,
            present_mode: present_mode(device.physical_device(), &self.surface)?,
            pre_transform: limits.current_transform,
            composite_alpha: limits.supported_composite_alpha.into_iter().next().expect("Vulkan promises one"),
            ..Default::default()
        };
        let (swapchain, images) = match self.chain.take() {
            Some(old) => old.swapchain.recreate(info)?,
            None => Swapchain::new(device.clone(), self.surface.clone(), info)?,
        };
        let images = images.into_iter().map(|image| Ok((image, self.semaphore()?))).collect::<Result<_>>()?;
        self.chain = Some(Chain { swapchain, images });
        Ok(())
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
        self.showing = match outcome.transpose().map_err(GraphError::from) {
            Ok(Some(false)) if !self.is_suboptimal => Showing::Shown,
            Ok(_) => Showing::Suboptimal,
            Err(error) => setback(&error).ok_or(error)?,
        };
        Ok(())
    }
}

impl Drop for SwapchainImage {
    fn drop(&mut self) {
        self.upkeep.lock().note(self.showing);
    }
}

/// None if the error is not one that may pass.
fn setback(error: &GraphError) -> Option<Showing> {
    match error {
        GraphError::Vulkan(VulkanError::OutOfDate) => Some(Showing::Spoilt),
        GraphError::Vulkan(VulkanError::SurfaceLost) => Some(Showing::SurfaceLost),
        GraphError::Vulkan(VulkanError::Timeout | VulkanError::NotReady) => Some(Showing::Busy),
        _ => None,
    }
}

/// A Wayland compositor never asks a hidden window for its next frame, and in the default mode the driver waits for
/// that, with no time limit. In a mailbox each frame replaces the last.
fn present_mode(device: &PhysicalDevice, surface: &Surface) -> Result<PresentMode> {
    let has_mailbox = device.surface_present_modes(surface, Default::default())?.contains(&PresentMode::Mailbox);
    Ok(if surface.api() == SurfaceApi::Wayland && has_mailbox { PresentMode::Mailbox } else { PresentMode::Fifo })
}
