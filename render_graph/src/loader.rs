//! Finds the system's Vulkan library.

use std::sync::Arc;

use vulkano::library::DynamicLibraryLoader;
use vulkano::{LoadingError, VulkanLibrary};

/// Where Homebrew and MacPorts put it. macOS searches neither folder, and vulkano only adds that of the Vulkan SDK.
const UNSEARCHED: &[&str] = if cfg!(target_os = "macos") {
    &["/opt/homebrew/lib/libvulkan.1.dylib", "/opt/local/lib/libvulkan.1.dylib", "/opt/homebrew/lib/libMoltenVK.dylib"]
} else {
    &[]
};

pub(crate) fn load() -> Result<Arc<VulkanLibrary>, LoadingError> {
    VulkanLibrary::new().or_else(|error| {
        // SAFETY: a library of one of these names implements Vulkan, which is all that vulkano assumes of its own list.
        let found = UNSEARCHED.iter().find_map(|path| unsafe { DynamicLibraryLoader::new(path) }.ok());
        VulkanLibrary::with_loader(found.ok_or(error)?)
    })
}
