//! What the render thread tells the main thread.

use std::sync::Arc;

use crossbeam_channel::Sender;
use maquette_render_graph::{FrameReport, Gpu, GraphError, Preview};

/// Rouses the main thread, because something waits for it in a channel.
pub type Waker = Arc<dyn Fn() + Send + Sync>;

/// A message from the render thread.
#[derive(Debug)]
#[non_exhaustive]
pub enum Event {
    /// The picture of a snapshot whose count of screenshots had risen. One comes for each view, in order.
    Screenshot(Screenshot),
    /// A frame for the frame debugger; see [`Renderer::inspect`](crate::Renderer::inspect).
    Capture(Box<Capture>),
    /// Something is drawn less well than it should be, or not at all.
    Warning(String),
    /// A message of the validation layers, which means a bug.
    Validation(String),
    /// A snapshot was not drawn, so its screenshot and picks won't come. Later ones may be.
    Skipped(RenderError),
    /// The render thread has ended. Nothing more will be drawn.
    Stopped(RenderError),
    /// A window is drawn without this many meshes and textures, which appear as they become ready. Zero ends that.
    Loading(usize),
}

/// Why drawing failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RenderError {
    /// The device or its driver failed.
    #[error(transparent)]
    Gpu(#[from] GraphError),
    /// The scene has more than the device can address.
    #[error("the scene has {count} {what}, and this GPU can hold {limit}")]
    #[non_exhaustive]
    TooMany {
        /// What there is too much of.
        what: &'static str,
        /// How many there are.
        count: u64,
        /// How many would fit.
        limit: u64,
    },
    /// The viewport is larger than the device's largest image.
    #[error("the viewport is {0} pixels across, and this GPU can draw {1}")]
    TooLarge(u32, u32),
    /// A screenshot was asked of a viewport with no area.
    #[error("the viewport has no area")]
    NoArea,
    /// The thread panicked, or could not start.
    #[error("the render thread failed: {0}")]
    Thread(String),
}

/// A view's image.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Screenshot {
    /// The snapshot's count of screenshots.
    pub number: u64,
    /// Which of its views this shows.
    pub view: usize,
    /// Width and height in physical pixels.
    pub extent: [u32; 2],
    /// sRGB and alpha, four bytes a pixel, in rows from the top.
    pub rgba: Vec<u8>,
}

/// What one frame did.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Capture {
    /// Its passes, their times and its images.
    pub report: FrameReport,
    /// The image that was asked for, if the frame had it.
    pub preview: Option<Preview>,
    /// The meshes and icons that are switched on.
    pub instances: u64,
    /// Those that the camera's culling kept.
    pub visible_instances: u64,
    /// Their triangles.
    pub visible_triangles: u64,
    /// The meshes that are on the GPU.
    pub meshes: usize,
    /// The textures that are on the GPU.
    pub textures: usize,
    /// The GPU memory that those meshes and textures take.
    pub asset_bytes: u64,
    /// How many times since the renderer started a batch has been joined with its mesh and materials.
    pub batch_updates: u64,
    /// How many faces of point and spot lights' shadow maps have been drawn since the renderer started.
    pub lamp_faces_drawn: u64,
}

#[derive(Clone)]
pub(crate) struct EventSender {
    pub sender: Sender<Event>,
    pub wake: Waker,
}

impl EventSender {
    pub fn send(&self, event: Event) {
        // A failure means that the main thread has left, and wants no more.
        if self.sender.send(event).is_ok() {
            (self.wake)();
        }
    }

    pub fn forward_validation(&self, gpu: &Gpu) {
        for message in gpu.take_validation_messages() {
            self.send(Event::Validation(message));
        }
    }

    pub fn warn(&self, message: String) {
        self.send(Event::Warning(message));
    }
}
