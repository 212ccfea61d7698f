//! A Vulkan frame graph with a planner that needs no GPU.
