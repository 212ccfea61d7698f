//! What can go wrong between a declared pass and the GPU.

use vulkano::buffer::AllocateBufferError;
use vulkano::image::AllocateImageError;
use vulkano::memory::allocator::MemoryAllocatorError;
use vulkano::sync::HostAccessError;
use vulkano::{Validated, ValidationError, VulkanError};

use crate::plan::PlanError;

/// The result of anything in this crate.
pub type Result<T = (), E = GraphError> = std::result::Result<T, E>;

/// A failure, worded for the user where the user can do something about it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum GraphError {
    /// There is no loader, or no driver behind it.
    #[error(
        "no Vulkan driver was found ({0}). Install your graphics card's driver, or Mesa's software one \
         (on Debian: apt install libvulkan1 mesa-vulkan-drivers)"
    )]
    NoDriver(String),
    /// No device can do what is needed.
    #[error("no usable Vulkan device: {0}. Update the graphics driver, or install Mesa's software one")]
    NoDevice(String),
    /// Validation was asked for, and the layers are absent.
    #[error("the Vulkan validation layers are not installed (on Debian: apt install vulkan-validationlayers)")]
    NoValidationLayers,
    /// The window can't be drawn to.
    #[error("cannot draw to the window: {0}")]
    Surface(String),
    /// An allocation failed.
    #[error("the GPU is out of memory")]
    OutOfMemory,
    /// The driver gave up on the device.
    #[error("the GPU device was lost")]
    DeviceLost,
    /// Any other failure that the driver reported.
    #[error("Vulkan failed: {0}")]
    Vulkan(VulkanError),
    /// The declared passes make no sense.
    #[error(transparent)]
    Plan(#[from] PlanError),
    /// A call broke a rule of Vulkan or of the graph.
    #[error("{0}")]
    Misuse(String),
    /// A pass failed while preparing or recording.
    #[error("in pass \"{pass}\": {cause}")]
    #[non_exhaustive]
    InPass {
        /// The pass's name.
        pass: String,
        /// What went wrong there.
        cause: Box<GraphError>,
    },
}

impl GraphError {
    /// Blames a pass, unless the fault is the device's and callers will want to match on it.
    pub(crate) fn in_pass(self, pass: &str) -> Self {
        match self {
            Self::OutOfMemory | Self::DeviceLost => self,
            cause => Self::InPass { pass: pass.to_owned(), cause: Box::new(cause) },
        }
    }
}

impl From<VulkanError> for GraphError {
    fn from(error: VulkanError) -> Self {
        match error {
            VulkanError::OutOfDeviceMemory | VulkanError::OutOfHostMemory => Self::OutOfMemory,
            VulkanError::DeviceLost => Self::DeviceLost,
            other => Self::Vulkan(other),
        }
    }
}

impl From<Box<ValidationError>> for GraphError {
    fn from(error: Box<ValidationError>) -> Self {
        Self::Misuse(error.to_string())
    }
}

impl<E: Into<GraphError>> From<Validated<E>> for GraphError {
    fn from(error: Validated<E>) -> Self {
        match error {
            Validated::Error(error) => error.into(),
            Validated::ValidationError(error) => error.into(),
        }
    }
}

impl From<MemoryAllocatorError> for GraphError {
    fn from(error: MemoryAllocatorError) -> Self {
        match error {
            MemoryAllocatorError::AllocateDeviceMemory(Validated::Error(error)) => error.into(),
            // The rest say, one way or another, that no heap can hold the request.
            _ => Self::OutOfMemory,
        }
    }
}

impl From<AllocateBufferError> for GraphError {
    fn from(error: AllocateBufferError) -> Self {
        match error {
            AllocateBufferError::CreateBuffer(error) | AllocateBufferError::BindMemory(error) => error.into(),
            AllocateBufferError::AllocateMemory(error) => error.into(),
        }
    }
}

impl From<AllocateImageError> for GraphError {
    fn from(error: AllocateImageError) -> Self {
        match error {
            AllocateImageError::CreateImage(error) | AllocateImageError::BindMemory(error) => error.into(),
            AllocateImageError::AllocateMemory(error) => error.into(),
        }
    }
}

impl From<HostAccessError> for GraphError {
    fn from(error: HostAccessError) -> Self {
        Self::Misuse(error.to_string())
    }
}
