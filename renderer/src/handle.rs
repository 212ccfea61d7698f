//! The main thread's end: starts the render thread, feeds it, and stops it when dropped.

use std::sync::Arc;
use std::thread::JoinHandle;

use crossbeam_channel::{Receiver, Sender};
use maquette_assets::{Asset, AssetId};
use maquette_cache::Cache;
use maquette_mailbox::Publisher;
use maquette_render_graph::{Gpu, GpuChoice, GpuOptions, WindowSource};
use maquette_snapshot::{Quality, Snapshot};

use crate::event::EventSender;
use crate::{Event, Extension, Painter, RenderError, Waker, thread};

/// One slot of the mailbox.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Packet<Ui> {
    /// The scene and its views.
    pub snapshot: Snapshot,
    /// What the [`Painter`] draws around it.
    pub ui: Ui,
}

/// A window, and what fills it.
#[non_exhaustive]
pub struct Window<Ui> {
    /// The window.
    pub source: Arc<dyn WindowSource>,
    /// Its contents.
    pub painter: Box<dyn Painter<Ui>>,
}

impl<Ui> Window<Ui> {
    /// The window that `painter` fills.
    pub fn new(source: Arc<dyn WindowSource>, painter: impl Painter<Ui> + 'static) -> Self {
        Self { source, painter: Box::new(painter) }
    }
}

/// How to start a renderer.
#[non_exhaustive]
pub struct Options<Ui> {
    /// Where to present. With no window, a picture is only made for a screenshot.
    pub window: Option<Window<Ui>>,
    /// In the order in which they draw.
    pub extensions: Vec<Box<dyn Extension>>,
    /// Called after each [`Event`], and by extensions that have an answer.
    pub wake: Waker,
    /// Runs under the validation layers, with synchronisation validation. The default is whether the environment
    /// variable `MAQUETTE_VALIDATION` is 1.
    pub validation: bool,
    /// Shades every snapshot in full, even if nothing shows it or nothing has changed, as a benchmark needs.
    pub continuous: bool,
    /// How hard the GPU looks for what it need not draw.
    pub culling: Culling,
    /// How meshes and textures are kept on the GPU.
    pub memory: Memory,
    /// Where levels of detail and compressed textures are kept from one run to the next. The default is nowhere.
    pub cache: Option<Cache>,
    /// Which device draws. By default the environment variable `MAQUETTE_GPU` names the preferred one.
    pub gpu: GpuChoice,
}

/// What meshes and textures may take of the GPU's memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Memory {
    /// In bytes. Past it they lose their finest levels, with a warning. The default is two thirds of the device's.
    pub budget: Option<u64>,
    /// Whether large textures are kept as BC7, in a quarter of the memory. The default is yes, but on a software driver.
    pub compress_textures: Option<bool>,
}

/// What is dropped besides the instances outside the view. No choice changes the picture or what is picked, but for
/// the rounding of a sample that lies on an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Culling {
    /// Instances behind large ones.
    pub occlusion: bool,
    /// Triangles that face away, fall between samples or lie behind others, before any is shaded. Compute shaders
    /// then rasterise the opaque surfaces, where the device can.
    pub sifting: bool,
    /// A scene with fewer triangles is drawn as it is, since looking would cost more than it saves.
    pub least_triangles: u64,
}

impl Default for Culling {
    fn default() -> Self {
        Self { occlusion: true, sifting: true, least_triangles: 2_000_000 }
    }
}

impl<Ui> Default for Options<Ui> {
    fn default() -> Self {
        let mut gpu = GpuChoice::default();
        gpu.preferred = std::env::var("MAQUETTE_GPU").ok().filter(|name| !name.is_empty());
        Self {
            window: None,
            extensions: Vec::new(),
            wake: Arc::new(|| ()),
            validation: std::env::var_os("MAQUETTE_VALIDATION").is_some_and(|value| value == "1"),
            continuous: false,
            culling: Culling::default(),
            memory: Memory::default(),
            cache: None,
            gpu,
        }
    }
}

/// What a frame debugger wants to see.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Inspection {
    /// The name of an image to read back.
    pub image: Option<String>,
    /// The view whose frames are captured.
    pub view: usize,
    /// More fields may come, so end a literal with `..Default::default()`.
    #[doc(hidden)]
    pub _non_exhaustive: (),
}

/// What must arrive, and so can't go through the mailbox. It takes effect with the next snapshot.
pub(crate) enum RenderRequest {
    Assets(Vec<(AssetId, Option<Asset>)>),
    Inspect(Option<Inspection>),
}

/// A running render thread.
pub struct Renderer<Ui = ()> {
    // Dropping the mailbox ends the thread, so it comes before `thread`.
    mailbox: Publisher<Packet<Ui>>,
    thread: JoinOnDrop,
    requests: Sender<RenderRequest>,
    events: Receiver<Event>,
    device_name: String,
    usable_devices: Vec<String>,
    default_quality: Quality,
}

impl<Ui: Default + Send + 'static> Renderer<Ui> {
    /// Opens a device and starts the thread. If that was not the first choice, the first event is a warning that says why.
    pub fn spawn(options: Options<Ui>) -> Result<Self, RenderError> {
        let window = options.window.as_ref().map(|window| window.source.clone());
        let (validation, choice) = (options.validation, options.gpu.clone());
        let gpu = Gpu::new(GpuOptions { window, validation, choice, ..GpuOptions::default() })?;
        // A screenshot can take its time, and so is the same on every device. A window has to keep up.
        let default_quality = if gpu.is_software() && options.window.is_some() { Quality::FAST } else { Quality::BEST };
        let device_name = gpu.name().to_owned();
        let usable_devices = gpu.usable_names();
        let (mailbox, packets) = maquette_mailbox::mailbox(Packet::default);
        let (requests, inbox) = crossbeam_channel::unbounded();
        let (sender, events) = crossbeam_channel::unbounded();
        let outbox = EventSender { sender, wake: options.wake.clone() };
        if let Some(notice) = gpu.fallback_notice() {
            outbox.warn(notice);
        }
        let thread = std::thread::Builder::new()
            .name("render".into())
            .spawn(move || thread::run(&gpu, options, default_quality, &mut { packets }, &inbox, &outbox))
            .map_err(|error| RenderError::Thread(error.to_string()))?;
        Ok(Self {
            mailbox,
            thread: JoinOnDrop(Some(thread)),
            requests,
            events,
            device_name,
            usable_devices,
            default_quality,
        })
    }
}

impl<Ui> Renderer<Ui> {
    /// Where snapshots are published. Each is acknowledged once its frame has been submitted.
    pub fn mailbox(&mut self) -> &mut Publisher<Packet<Ui>> {
        &mut self.mailbox
    }

    /// Adds or replaces assets, and frees those given as `None`. Send them before the snapshot that needs them.
    pub fn send_assets(&self, changes: Vec<(AssetId, Option<Asset>)>) {
        if !changes.is_empty() {
            self.request(RenderRequest::Assets(changes));
        }
    }

    /// While there is an inspection, each frame in which its view is shaded is timed and sent as an
    /// [`Event::Capture`], starting with the next snapshot.
    pub fn inspect(&self, inspection: Option<Inspection>) {
        self.request(RenderRequest::Inspect(inspection));
    }

    /// Screenshots, warnings and failures.
    pub fn events(&self) -> &Receiver<Event> {
        &self.events
    }

    /// The device's name, as its driver gives it.
    pub fn device_name(&self) -> &str {
        &self.device_name
    }

    /// The names of all the devices that it could have drawn with.
    pub fn usable_devices(&self) -> &[String] {
        &self.usable_devices
    }

    /// The quality of a snapshot that names none.
    pub fn default_quality(&self) -> Quality {
        self.default_quality
    }

    /// Lets the thread finish what was published, and returns the events that were not yet received.
    pub fn shut_down(self) -> Vec<Event> {
        drop((self.mailbox, self.thread));
        self.events.try_iter().collect()
    }

    fn request(&self, request: RenderRequest) {
        // A thread that has stopped has said so in an event.
        _ = self.requests.send(request);
    }
}

struct JoinOnDrop(Option<JoinHandle<()>>);

impl Drop for JoinOnDrop {
    fn drop(&mut self) {
        // The thread reports its own panics.
        _ = self.0.take().map(JoinHandle::join);
    }
}
