//! The device: one Vulkan 1.3 GPU with one queue that draws, computes and presents, and its allocators.

use std::any::Any;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};
use vulkano::buffer::{Buffer, BufferCreateInfo, BufferUsage};
use vulkano::descriptor_set::allocator::StandardDescriptorSetAllocator;
use vulkano::device::physical::PhysicalDeviceType;
use vulkano::device::{Device, DeviceCreateInfo, DeviceExtensions, Queue, QueueCreateInfo};
use vulkano::image::{Image, ImageCreateInfo, ImageUsage, SampleCount};
use vulkano::instance::debug::{
    DebugUtilsMessageSeverity, DebugUtilsMessageType, DebugUtilsMessenger, DebugUtilsMessengerCallback,
    DebugUtilsMessengerCreateInfo, ValidationFeatureEnable,
};
use vulkano::instance::{Instance, InstanceCreateFlags, InstanceCreateInfo, InstanceExtensions};
use vulkano::memory::MemoryPropertyFlags;
use vulkano::memory::allocator::{
    AllocationCreateInfo, GenericMemoryAllocatorCreateInfo, MemoryTypeFilter, StandardMemoryAllocator,
};
use vulkano::swapchain::Surface;

use crate::needs::Offer;
use crate::{Candidate, GpuChoice, GraphError, ImageDesc, Result};

const VALIDATION_LAYER: &str = "VK_LAYER_KHRONOS_validation";

/// vulkano asks a device about every extension that it has. Layers older than the driver complain of those that they
/// don't know, which is no fault of the program's.
const LAYERS_ARE_OLDER: [&str; 2] =
    ["VUID-VkPhysicalDeviceProperties2-pNext-pNext", "VUID-VkPhysicalDeviceFeatures2-pNext-pNext"];

/// A window of any toolkit.
pub trait WindowSource: HasWindowHandle + HasDisplayHandle + Any + Send + Sync {}

impl<T: HasWindowHandle + HasDisplayHandle + Any + Send + Sync> WindowSource for T {}

/// What to ask of the device.
#[derive(Clone, Default)]
pub struct GpuOptions {
    /// The window that the device must be able to present to.
    pub window: Option<Arc<dyn WindowSource>>,
    /// Runs under the validation layers, synchronisation validation included.
    pub validation: bool,
    /// Which device to try first, and which not at all.
    pub choice: GpuChoice,
    /// More fields may come, so end a literal with `..Default::default()`.
    #[doc(hidden)]
    pub _non_exhaustive: (),
}

/// A device, its queue and its allocators.
pub struct Gpu {
    device: Arc<Device>,
    pub(crate) queue: Arc<Queue>,
    pub(crate) memory: Arc<StandardMemoryAllocator>,
    pub(crate) descriptors: Arc<StandardDescriptorSetAllocator>,
    /// With the surface that the device was chosen for.
    pub(crate) window: Option<(Arc<dyn WindowSource>, Arc<Surface>)>,
    candidates: Vec<Candidate>,
    /// Why each device that came before this one in the choice was passed over.
    refusals: Vec<String>,
    messages: Arc<Mutex<Vec<String>>>,
    _messenger: Option<DebugUtilsMessenger>,
}

impl Gpu {
    /// Opens the first device of the [choice](GpuChoice) that has all that is needed, and starts.
    pub fn new(options: GpuOptions) -> Result<Arc<Self>> {
        let instance = create_instance(&options)?;
        let messages = Arc::default();
        let messenger = options.validation.then(|| listen(&instance, Arc::clone(&messages))).transpose()?;
        let surface = options.window.as_ref().map(|window| create_surface(&instance, window)).transpose()?;
        let candidates = Candidate::list(&instance, surface.as_deref())?;
        let names = Vec::from_iter(candidates.iter().map(Candidate::name));
        let ((device, queue), refusals) =
            options.choice.open_first(&names, |index| open_device(&candidates[index], surface.is_some()))?;
        tracing::info!("drawing with {}", device.physical_device().properties().device_name);

        Ok(Arc::new(Self {
            queue,
            memory: Arc::new(allocator(&device)),
            descriptors: Arc::new(StandardDescriptorSetAllocator::new(device.clone(), Default::default())),
            device,
            window: options.window.zip(surface),
            candidates,
            refusals,
            messages,
            _messenger: messenger,
        }))
    }

    /// Every device that [`new`](Self::new) would consider, with none of them opened.
    #[doc(hidden)]
    pub fn survey(options: &GpuOptions) -> Result<Vec<Candidate>> {
        let instance = create_instance(options)?;
        let surface = options.window.as_ref().map(|window| create_surface(&instance, window)).transpose()?;
        Candidate::list(&instance, surface.as_deref())
    }

    /// The names of the devices that have all that is needed, this one among them.
    pub fn usable_names(&self) -> Vec<String> {
        let usable = self.candidates.iter().filter(|candidate| candidate.lacks.is_empty());
        usable.map(|candidate| candidate.name().to_owned()).collect()
    }

    /// What to tell the user, if this device was not the first choice.
    pub fn fallback_notice(&self) -> Option<String> {
        (!self.refusals.is_empty()).then(|| format!("Drawing with {}, since {}", self.name(), self.refusals.join("; ")))
    }

    /// The vulkano device, for samplers, limits and features.
    pub fn device(&self) -> &Arc<Device> {
        &self.device
    }

    /// The device's name, as its driver gives it.
    pub fn name(&self) -> &str {
        &self.device.physical_device().properties().device_name
    }

    /// Whether the "GPU" is really the CPU.
    pub fn is_software(&self) -> bool {
        self.device.physical_device().properties().device_type == PhysicalDeviceType::Cpu
    }

    /// The warnings and errors that the validation layers have raised since the last call. They are also logged.
    pub fn take_validation_messages(&self) -> Vec<String> {
        std::mem::take(&mut self.messages.lock())
    }

    /// A device-local buffer of at least `size` bytes that suits every [`Access`](crate::Access).
    pub fn create_buffer(&self, size: u64) -> Result<Arc<Buffer>> {
        self.allocate_buffer(size, MemoryTypeFilter::PREFER_DEVICE)
    }

    pub(crate) fn allocate_buffer(&self, size: u64, memory_type_filter: MemoryTypeFilter) -> Result<Arc<Buffer>> {
        let info = BufferCreateInfo { usage: buffer_usage(), ..Default::default() };
        let allocation = AllocationCreateInfo { memory_type_filter, ..Default::default() };
        Ok(Buffer::new_slice::<u32>(self.memory.clone(), info, allocation, size.div_ceil(4).max(1))?.buffer().clone())
    }

    /// A device-local image.
    pub fn create_image(&self, desc: ImageDesc, usage: ImageUsage) -> Result<Arc<Image>> {
        let ImageDesc { format, extent: [width, height], mips, layers, samples } = desc;
        if width == 0 || height == 0 || layers == 0 {
            return Err(GraphError::Misuse(format!("an image of {width}×{height}×{layers} has no texels")));
        }
        let info = ImageCreateInfo {
            format,
            extent: [width, height, 1],
            mip_levels: mips,
            array_layers: layers,
            samples: sample_count(samples)?,
            usage,
            ..Default::default()
        };
        Ok(Image::new(self.memory.clone(), info, AllocationCreateInfo::default())?)
    }
}

/// vulkano's default takes 256 MiB at a time, and host memory of each kind is resident from the start.
fn allocator(device: &Arc<Device>) -> StandardMemoryAllocator {
    use MemoryPropertyFlags as F;
    let kinds = || device.physical_device().memory_properties().memory_types.iter().map(|kind| kind.property_flags);
    let block_sizes =
        Vec::from_iter(kinds().map(|kind| if kind.intersects(F::HOST_VISIBLE) { 16 << 20 } else { 128 << 20 }));
    let special = F::LAZILY_ALLOCATED | F::PROTECTED | F::DEVICE_COHERENT | F::RDMA_CAPABLE;
    let memory_type_bits = kinds().enumerate().map(|(bit, kind)| u32::from(!kind.intersects(special)) << bit).sum();
    let info = GenericMemoryAllocatorCreateInfo { block_sizes: &block_sizes, memory_type_bits, ..Default::default() };
    StandardMemoryAllocator::new(device.clone(), info)
}

pub(crate) fn buffer_usage() -> BufferUsage {
    use BufferUsage as U;
    let bound = U::UNIFORM_BUFFER | U::STORAGE_BUFFER | U::INDEX_BUFFER | U::VERTEX_BUFFER | U::INDIRECT_BUFFER;
    bound | U::TRANSFER_SRC | U::TRANSFER_DST
}

pub(crate) fn sample_count(samples: u32) -> Result<SampleCount> {
    SampleCount::try_from(samples).map_err(|()| GraphError::Misuse(format!("{samples} is not a sample count")))
}

fn create_instance(options: &GpuOptions) -> Result<Arc<Instance>> {
    let library = crate::loader::load().map_err(|error| GraphError::NoDriver(error.to_string()))?;
    let mut info = InstanceCreateInfo { flags: InstanceCreateFlags::ENUMERATE_PORTABILITY, ..Default::default() };
    if let Some(window) = &options.window {
        let needed = Surface::required_extensions(window).map_err(|error| GraphError::Surface(error.to_string()))?;
        if !library.supported_extensions().contains(&needed) {
            return Err(GraphError::NoDriver("none that can draw to this display".into()));
        }
        info.enabled_extensions = needed;
    }
    if options.validation {
        if !library.layer_properties()?.any(|layer| layer.name() == VALIDATION_LAYER) {
            return Err(GraphError::NoValidationLayers);
        }
        info.enabled_layers.push(VALIDATION_LAYER.into());
        info.enabled_extensions |=
            InstanceExtensions { ext_debug_utils: true, ext_validation_features: true, ..Default::default() };
        info.enabled_validation_features.push(ValidationFeatureEnable::SynchronizationValidation);
    }
    let instance =
        Instance::new(library, info).map_err(|error| GraphError::NoDriver(GraphError::from(error).to_string()))?;
    keep_drivers_loaded(&instance);
    Ok(instance)
}

/// The loader unloads the drivers with the last instance. NVIDIA's leaves a destructor on the thread that opened it,
/// which would then crash as it ends; so the first instance lasts as long as the process.
fn keep_drivers_loaded(instance: &Arc<Instance>) {
    static FIRST: OnceLock<Arc<Instance>> = OnceLock::new();
    FIRST.get_or_init(|| Arc::clone(instance));
}

fn listen(instance: &Arc<Instance>, messages: Arc<Mutex<Vec<String>>>) -> Result<DebugUtilsMessenger> {
    let messages = AssertUnwindSafe(messages);
    // SAFETY: the callback only logs and stores text; it makes no Vulkan call.
    let callback = unsafe {
        DebugUtilsMessengerCallback::new(move |_, _, data| {
            if data.message_id_name.is_some_and(|name| LAYERS_ARE_OLDER.contains(&name)) {
                return;
            }
            tracing::error!("Vulkan validation: {}", data.message);
            messages.lock().push(data.message.to_owned());
        })
    };
    let info = DebugUtilsMessengerCreateInfo {
        message_severity: DebugUtilsMessageSeverity::ERROR | DebugUtilsMessageSeverity::WARNING,
        message_type: DebugUtilsMessageType::VALIDATION,
        ..DebugUtilsMessengerCreateInfo::user_callback(callback)
    };
    Ok(DebugUtilsMessenger::new(instance.clone(), info)?)
}

pub(crate) fn create_surface(instance: &Arc<Instance>, window: &Arc<dyn WindowSource>) -> Result<Arc<Surface>> {
    Surface::from_window(instance.clone(), Arc::new(window.clone()))
        .map_err(|error| GraphError::Surface(error.to_string()))
}

/// A refusal fits after the device's name.
fn open_device(candidate: &Candidate, has_window: bool) -> Result<(Arc<Device>, Arc<Queue>), String> {
    let Some(queue_family_index) = candidate.queue_family.filter(|_| candidate.lacks.is_empty()) else {
        return Err(format!("lacks {}", candidate.lacks.join(", ")));
    };
    let info = DeviceCreateInfo {
        queue_create_infos: vec![QueueCreateInfo { queue_family_index, ..Default::default() }],
        enabled_extensions: DeviceExtensions {
            khr_swapchain: has_window,
            khr_portability_subset: candidate.device.supported_extensions().khr_portability_subset,
            ..Default::default()
        },
        enabled_features: Offer::of(&candidate.device).features_to_enable(),
        ..Default::default()
    };
    let (device, mut queues) = Device::new(candidate.device.clone(), info)
        .map_err(|error| format!("did not start ({})", GraphError::from(error)))?;
    Ok((device, queues.next().expect("one queue was asked for")))
}
