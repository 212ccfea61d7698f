//! A Vulkan frame graph. Passes declare what they touch; the graph drops those that nobody needs, places the
//! barriers, shares transient memory, submits, and hands back readbacks once the GPU has passed them.
//!
//! ```
//! use maquette_render_graph::{Format, Gpu, GpuOptions, ImageDesc, Load, RenderGraph};
//!
//! let mut graph = RenderGraph::new(Gpu::new(GpuOptions::default())?)?;
//! let (sender, receiver) = std::sync::mpsc::channel();
//!
//! let mut frame = graph.begin()?;
//! let image = frame.create_image("canvas", ImageDesc::new(Format::R8G8B8A8_UNORM, [4, 4]));
//! let mut pass = frame.pass("paint");
//! let image = pass.color(image, Load::Clear([1.0, 0.0, 0.0, 1.0].into()));
//! pass.execute(|_commands| Ok(()));
//! frame.read_back_image(image, [0, 0], [1, 1], move |pixel| sender.send(pixel.to_vec()).unwrap());
//! frame.submit()?;
//!
//! graph.finish()?;
//! assert_eq!(receiver.recv()?, [255, 0, 0, 255]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Passes record through [`Commands`] with no `unsafe` of their own. Like any GPU code they are trusted to keep their
//! shaders' indices in range; `robustBufferAccess` is on to contain those that don't.

#![allow(unsafe_code, reason = "this crate is the Vulkan layer")]

mod bindings;
mod choice;
mod commands;
mod error;
mod executor;
mod frame;
mod gpu;
mod loader;
mod needs;
mod pass;
mod pipeline;
mod plan;
mod presenter;
mod preview;
mod resources;
mod scope;
mod staging;
mod transfer;
mod upkeep;

pub use bindings::{BindGroup, Binding, BufferRef, ImageRef};
#[doc(hidden)]
pub use choice::Candidate;
pub use choice::GpuChoice;
pub use commands::Commands;
pub use error::{GraphError, Result};
pub use executor::{FrameReport, ImageReport, PassReport, RenderGraph};
pub use frame::Frame;
pub use gpu::{Gpu, GpuOptions, WindowSource};
pub use pass::{Load, Pass, PassBuilder};
pub use pipeline::{Blend, Depth, GraphicsDesc, VertexLayout};
pub use plan::{Access, BufferHandle, Fault, Handle, ImageDesc, ImageHandle, PlanError};
pub use presenter::{Presenter, SwapchainImage};
pub use preview::Preview;
pub use vulkano;
pub use vulkano::format::Format;
