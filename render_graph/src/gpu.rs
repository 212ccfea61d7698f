//! The device: one Vulkan 1.3 GPU with one queue that draws, computes and presents, and its allocators.

use std::any::Any;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};
use vulkano::Version;
use vulkano::buffer::{Buffer, BufferCreateInfo, BufferUsage};
use vulkano::descriptor_set::allocator::StandardDescriptorSetAllocator;
use vulkano::device::physical::{PhysicalDevice, PhysicalDeviceType};
use vulkano::device::{Device, DeviceCreateInfo, DeviceExtensions, DeviceFeatures, Queue, QueueCreateInfo, QueueFlags};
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

use crate::{GraphError, ImageDesc, Result};

const VALIDATION_LAYER: &str = "VK_LAYER_KHRONOS_validation";

/// vulkano asks a device about every extension that it has. Layers older than the driver complain of those that they
/// don't know, which is no fault of the program's.
const LAYERS_ARE_OLDER: [&str; 2] =
    ["VUID-VkPhysicalDeviceProperties2-pNext-pNext", "VUID-VkPhysicalDeviceFeatures2-pNext-pNext"];

const REQUIRED_FEATURES: DeviceFeatures = DeviceFeatures {
    draw_indirect_first_instance: true,
    dynamic_rendering: true,
    fragment_stores_and_atomics: true,
    independent_blend: true,
    maintenance4: true,
    multi_draw_indirect: true,
    robust_buffer_access: true,
    shader_demote_to_helper_invocation: true,
    shader_terminate_invocation: true,
    synchronization2: true,
    timeline_semaphore: true,
    ..DeviceFeatures::empty()
};

/// Switched on where the device has them; see `Device::enabled_features`.
const OPTIONAL_FEATURES: DeviceFeatures = DeviceFeatures {
    depth_bias_clamp: true,
    depth_clamp: true,
    draw_indirect_count: true,
    fill_mode_non_solid: true,
    large_points: true,
    sample_rate_shading: true,
    sampler_anisotropy: true,
    shader_buffer_int64_atomics: true,
    shader_draw_parameters: true,
    shader_int64: true,
    shader_sampled_image_array_dynamic_indexing: true,
    shader_sampled_image_array_non_uniform_indexing: true,
    texture_compression_bc: true,
    wide_lines: true,
    ..DeviceFeatures::empty()
};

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
    pub(crate) surface: Option<Arc<Surface>>,
    messages: Arc<Mutex<Vec<String>>>,
    _messenger: Option<DebugUtilsMessenger>,
}

impl Gpu {
    /// Opens the best device: a discrete GPU before an integrated one, and a software driver last.
    pub fn new(options: GpuOptions) -> Result<Arc<Self>> {
        let instance = create_instance(&options)?;
        keep_drivers_loaded(&instance);
        let messages = Arc::default();
        let messenger = options.validation.then(|| listen(&instance, Arc::clone(&messages))).transpose()?;
        let surface = options.window.map(|window| Surface::from_window(instance.clone(), Arc::new(window)));
        let surface = surface.transpose().map_err(|error| GraphError::Surface(error.to_string()))?;
        let (physical, queue_family_index) = choose_device(&instance, surface.as_deref())?;
        tracing::info!("drawing with {}", physical.properties().device_name);

        let info = DeviceCreateInfo {
            queue_create_infos: vec![QueueCreateInfo { queue_family_index, ..Default::default() }],
            enabled_extensions: DeviceExtensions { khr_swapchain: surface.is_some(), ..Default::default() },
            enabled_features: REQUIRED_FEATURES | (OPTIONAL_FEATURES & *physical.supported_features()),
            ..Default::default()
        };
        let (device, mut queues) = Device::new(physical, info)?;
        Ok(Arc::new(Self {
            queue: queues.next().expect("one queue was asked for"),
            memory: Arc::new(allocator(&device)),
            descriptors: Arc::new(StandardDescriptorSetAllocator::new(device.clone(), Default::default())),
            device,
            surface,
            messages,
            _messenger: messenger,
        }))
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
    Instance::new(library, info).map_err(|error| GraphError::NoDriver(GraphError::from(error).to_string()))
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

fn choose_device(instance: &Arc<Instance>, surface: Option<&Surface>) -> Result<(Arc<PhysicalDevice>, u32)> {
    let devices = instance.enumerate_physical_devices().map_err(|error| GraphError::NoDriver(error.to_string()))?;
    let mut devices: Vec<_> = devices.collect();
    devices.sort_by_key(|device| match device.properties().device_type {
        PhysicalDeviceType::DiscreteGpu => 0,
        PhysicalDeviceType::IntegratedGpu => 1,
        PhysicalDeviceType::Cpu => 3,
        _ => 2,
    });
    let mut refusals = Vec::new();
    for device in devices {
        match queue_family(&device, surface) {
            Ok(family) => return Ok((device, family)),
            Err(reason) => refusals.push(format!("{} {reason}", device.properties().device_name)),
        }
    }
    Err(match refusals.is_empty() {
        true => GraphError::NoDriver("the loader lists no device".into()),
        false => GraphError::NoDevice(refusals.join("; ")),
    })
}

fn queue_family(device: &PhysicalDevice, surface: Option<&Surface>) -> Result<u32, String> {
    if device.api_version() < Version::V1_3 {
        return Err(format!("has Vulkan {}, and 1.3 is needed", device.api_version()));
    }
    if !device.supported_features().contains(&REQUIRED_FEATURES) {
        return Err(format!("lacks {:?}", REQUIRED_FEATURES - *device.supported_features()));
    }
    let presents = |family| surface.is_none_or(|surface| device.surface_support(family, surface).unwrap_or(false));
    (0..)
        .zip(device.queue_family_properties())
        .find(|(index, family)| {
            family.queue_flags.contains(QueueFlags::GRAPHICS | QueueFlags::COMPUTE) && presents(*index)
        })
        .map(|(index, _)| index)
        .ok_or_else(|| "has no queue that can draw to this display".to_owned())
}
