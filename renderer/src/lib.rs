//! Draws snapshots on a thread of its own. Instances stay on the GPU, where a compute pass culls them and chooses
//! their levels of detail. The colour, shadow and picking passes all share the result.
//!
//! ```
//! use maquette_renderer::{Event, Options, Renderer};
//!
//! let mut renderer = Renderer::<()>::spawn(Options::default())?;
//! renderer.mailbox().slot().snapshot.screenshots = 1;
//! renderer.mailbox().publish();
//!
//! let Event::Screenshot(screenshot) = renderer.events().recv()? else { panic!() };
//! assert_eq!(screenshot.extent, [1280, 720]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Other crates add passes as an [`Extension`], and a window's panels are drawn by a [`Painter`].

/// The SPIR-V of one of this crate's shaders.
macro_rules! spirv {
    ($name:literal) => {{
        // A static has one address, which is what the pipeline cache knows a shader by.
        static CODE: &[u8] = include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/spv/", $name, ".spv"));
        CODE
    }};
}

mod changes;
mod event;
mod extension;
mod handle;
mod picture;
mod pipelines;
mod records;
mod resident;
mod scene;
mod sky;
mod thread;
mod worker;

/// The SPIR-V of those of the renderer's shaders that extensions have a use for.
pub mod shaders {
    /// A vertex shader whose three vertices cover the image.
    pub fn fullscreen() -> &'static [u8] {
        spirv!("fullscreen.vert")
    }

    /// A [`SurfaceShader`](crate::SurfaceShader) that writes tokens to one attachment.
    pub fn token() -> &'static [u8] {
        spirv!("token.frag")
    }

    pub(crate) fn depth() -> &'static [u8] {
        spirv!("shadow.frag")
    }
}

pub use crossbeam_channel;
pub use event::{Capture, Event, RenderError, Screenshot, Waker};
pub use extension::{Extension, Painter, Picture};
pub use handle::{Culling, Inspection, Memory, Options, Packet, Renderer, Window};
pub use maquette_render_graph as graph;
pub use picture::Nearest;
pub use pipelines::SurfaceShader;
pub use scene::{DrawList, Filter, IconList, SceneFrame};
