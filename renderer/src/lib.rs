//! A GPU-driven Vulkan scene renderer and its thread.
