//! The plain data that crosses to the render thread.
