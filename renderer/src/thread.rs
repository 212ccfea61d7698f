//! The render thread's loop. It sleeps on the mailbox, and while frames are in flight also watches for their end, so
//! that readbacks arrive with no further snapshot. A window does not wait for meshes that are being prepared: the last
//! snapshot is drawn again as they arrive.
//!
//! A frame that runs out of memory is tried again without the picture, and then without the scene, so the window's
//! panels stay usable. A snapshot is acknowledged only if its updates reached the GPU; otherwise the next repeats them.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam_channel::Receiver;
use maquette_mailbox::{Subscriber, Wait};
use maquette_render_graph::{Frame, Gpu, GraphError, ImageHandle, Presenter, RenderGraph};
use maquette_snapshot::{Quality, Snapshot};

use crate::event::Outbox;
use crate::handle::Request;
use crate::picture::{self, Canvas, Redraw};
use crate::scene::{GpuScene, Tally};
use crate::{Capture, Event, Extension, Inspection, Options, Packet, Painter, RenderError, Screenshot};

/// How long a new snapshot may wait while the thread is waiting for the GPU.
const POLL: Duration = Duration::from_millis(1);
/// How long a window's frame waits for meshes, which is enough for a prop to show in the frame that places it.
const MESH_WAIT: Duration = Duration::from_millis(8);
/// How often a window looks for the meshes that took longer.
const MESH_POLL: Duration = Duration::from_millis(30);

pub(crate) fn run<Ui>(
    gpu: &Arc<Gpu>,
    options: Options<Ui>,
    default_quality: Quality,
    packets: &mut Subscriber<Packet<Ui>>,
    requests: &Receiver<Request>,
    outbox: &Outbox,
) {
    let work = AssertUnwindSafe(|| Worker::new(gpu, options, default_quality, outbox)?.serve(packets, requests));
    let outcome = catch_unwind(work).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(RenderError::Thread(text.unwrap_or("it panicked").to_owned()))
    });
    forward_validation(gpu, outbox);
    if let Err(failure) = outcome {
        tracing::debug!("drawing has stopped: {failure}");
        outbox.send(Event::Stopped(failure));
    }
}

fn forward_validation(gpu: &Gpu, outbox: &Outbox) {
    gpu.take_validation_messages().into_iter().for_each(|message| outbox.send(Event::Validation(message)));
}

/// How much of a frame to attempt.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Effort {
    Everything,
    WithoutPicture,
    WindowOnly,
}

struct Screen<Ui> {
    presenter: Presenter,
    painter: Box<dyn Painter<Ui>>,
}

impl<Ui> Screen<Ui> {
    fn paint<'a>(
        &'a mut self,
        frame: &mut Frame<'a>,
        ui: &'a Ui,
        viewport: Option<ImageHandle>,
    ) -> Result<(), GraphError> {
        let Some(image) = self.presenter.acquire(self.painter.window_extent(ui))? else { return Ok(()) };
        let window = frame.import_swapchain(image);
        self.painter.paint(frame, ui, viewport, window)
    }
}

struct Worker<Ui> {
    // Dropped first, which waits for the GPU.
    graph: RenderGraph,
    scene: GpuScene,
    canvas: Canvas,
    extensions: Vec<Box<dyn Extension>>,
    screen: Option<Screen<Ui>>,
    outbox: Outbox,
    continuous: bool,
    inspection: Option<Inspection>,
    screenshots: u64,
    /// What the main thread was last told in an [`Event::Loading`].
    loading: usize,
    /// A failure that goes on is reported once, or the report would wake the main thread into another frame.
    is_failing: bool,
}

impl<Ui> Worker<Ui> {
    fn new(
        gpu: &Arc<Gpu>,
        options: Options<Ui>,
        default_quality: Quality,
        outbox: &Outbox,
    ) -> Result<Self, RenderError> {
        let mut graph = RenderGraph::new(gpu.clone())?;
        let screen = match options.window {
            Some(window) => Some(Screen { presenter: Presenter::new(gpu.clone())?, painter: window.painter }),
            None => None,
        };
        Ok(Self {
            scene: GpuScene::new(&mut graph, options.culling, options.memory, options.cache, outbox.clone())?,
            canvas: Canvas::new(&mut graph, default_quality)?,
            graph,
            extensions: options.extensions,
            screen,
            outbox: outbox.clone(),
            continuous: options.continuous,
            inspection: None,
            screenshots: 0,
            loading: 0,
            is_failing: false,
        })
    }

    fn serve(mut self, packets: &mut Subscriber<Packet<Ui>>, requests: &Receiver<Request>) -> Result<(), RenderError> {
        // Queueing behind a software driver gains nothing, since both threads want the same cores.
        let most_in_flight = if self.graph.gpu().is_software() { 1 } else { 2 };
        loop {
            let in_flight = self.graph.frames_in_flight();
            let is_loading = self.loading > 0 && !self.is_failing;
            let timeout = if in_flight > 0 { Some(Duration::ZERO) } else { is_loading.then_some(MESH_POLL) };
            match packets.wait(timeout) {
                // Wait before taking, so that the snapshot is as fresh as can be.
                Wait::Ready if in_flight >= most_in_flight => self.graph.wait(None)?,
                Wait::Ready => {
                    packets.take();
                    requests.try_iter().for_each(|request| self.handle(request));
                    if self.draw(packets.current())? {
                        packets.acknowledge();
                    }
                }
                Wait::TimedOut if in_flight == 0 && self.scene.can_load_more() => {
                    self.draw(packets.current())?;
                }
                Wait::TimedOut => self.graph.wait(Some(POLL))?,
                Wait::Closed => return Ok(self.graph.finish()?),
            }
            forward_validation(self.graph.gpu(), &self.outbox);
        }
    }

    fn handle(&mut self, request: Request) {
        match request {
            Request::Assets(changes) => self.scene.change_assets(changes),
            Request::Inspect(inspection) => {
                self.graph.set_timing(inspection.is_some());
                self.inspection = inspection;
            }
        }
        self.canvas.invalidate();
    }

    /// Draws as much of a packet as can be, and returns whether its updates were applied.
    fn draw(&mut self, packet: &Packet<Ui>) -> Result<bool, RenderError> {
        let snapshot = &packet.snapshot;
        let screenshot = snapshot.screenshots > std::mem::replace(&mut self.screenshots, snapshot.screenshots);
        if screenshot && snapshot.viewport.is_empty() {
            self.outbox.send(Event::Skipped(RenderError::NoArea));
        }
        let is_loading = self.scene.loading() > 0;
        self.canvas.note_changes(snapshot, self.scene.is_changed_by(snapshot) || self.continuous || is_loading);

        let mut effort = Effort::Everything;
        while let Err(failure) = self.submit(packet, effort, screenshot) {
            let may_pass = matches!(
                failure,
                RenderError::Gpu(GraphError::OutOfMemory) | RenderError::TooMany { .. } | RenderError::TooLarge(..)
            );
            if !may_pass || effort == Effort::WindowOnly {
                return Err(failure);
            }
            if effort == Effort::Everything && (!self.is_failing || screenshot || !snapshot.picks.is_empty()) {
                self.outbox.send(Event::Skipped(failure));
            }
            self.canvas.release();
            self.graph.finish()?;
            effort = if effort == Effort::Everything { Effort::WithoutPicture } else { Effort::WindowOnly };
        }
        self.is_failing = effort != Effort::Everything;
        if self.screen.is_some() && self.loading != self.scene.loading() {
            self.loading = self.scene.loading();
            self.outbox.send(Event::Loading(self.loading));
        }
        if self.screen.as_ref().is_some_and(|screen| screen.presenter.is_stale()) {
            self.submit(packet, Effort::WindowOnly, false)?;
        }
        Ok(effort != Effort::WindowOnly)
    }

    fn submit(&mut self, packet: &Packet<Ui>, effort: Effort, screenshot: bool) -> Result<(), RenderError> {
        let snapshot = &packet.snapshot;
        let is_shown =
            self.screen.as_ref().is_some_and(|screen| !screen.painter.window_extent(&packet.ui).contains(&0));
        let is_wanted = is_shown || screenshot || self.continuous || self.inspection.is_some();
        let has_picture = is_wanted && effort != Effort::WithoutPicture && !snapshot.viewport.is_empty();
        let redraw = match has_picture && effort == Effort::Everything {
            true => self.canvas.prepare(self.graph.gpu(), snapshot)?,
            false => Redraw::Nothing,
        };
        if effort != Effort::WindowOnly {
            let deadline = (self.screen.is_some() && !screenshot).then(|| Instant::now() + MESH_WAIT);
            self.scene.prepare(&mut self.graph, snapshot, deadline)?;
        }
        let inspection = self.inspection.as_ref().filter(|_| redraw == Redraw::Everything);
        let (tally, preview) = (crossbeam_channel::unbounded(), crossbeam_channel::bounded(1));

        let mut frame = self.graph.begin()?;
        if effort != Effort::WindowOnly {
            let mut scene = self.scene.upload(&mut frame, snapshot)?;
            let mut picture = self.canvas.draw(&mut frame, &scene, redraw, inspection.map(|_| tally.0))?;
            scene.shown = self.canvas.shown(&mut frame, redraw);
            for extension in &mut self.extensions {
                extension.add_passes(&mut frame, &scene, picture.as_mut())?;
            }
            if let Some(picture) = picture {
                picture::draw_overlay(&mut frame, &scene, picture)?;
            }
        }
        let viewport = has_picture.then(|| self.canvas.finished(&mut frame)).flatten();
        if let Some(image) = viewport.filter(|_| screenshot) {
            take_screenshot(&mut frame, image, snapshot, self.outbox.clone());
        }
        if let Some(image) = inspection.and_then(|inspection| frame.find_image(inspection.image.as_ref()?)) {
            frame.preview(image, move |image| _ = preview.0.send(image));
        }
        if let Some(screen) = &mut self.screen {
            screen.paint(&mut frame, &packet.ui, viewport)?;
        }
        frame.submit()?;

        if effort != Effort::WindowOnly {
            self.scene.commit();
        }
        self.canvas.commit(redraw);
        if inspection.is_some() {
            self.graph.finish()?;
            let (meshes, textures) = self.scene.resident_counts();
            let mut capture = Capture {
                report: self.graph.report().clone(),
                preview: preview.1.try_recv().ok(),
                instances: self.scene.draws.totals.instances,
                meshes,
                textures,
                asset_bytes: self.scene.resident_bytes(),
                batch_updates: self.scene.draws.joins,
                ..Capture::default()
            };
            for Tally { instances, triangles } in tally.1.try_iter() {
                capture.visible_instances += instances;
                capture.visible_triangles += triangles;
            }
            self.outbox.send(Event::Capture(Box::new(capture)));
        }
        Ok(())
    }
}

fn take_screenshot(frame: &mut Frame<'_>, image: ImageHandle, snapshot: &Snapshot, outbox: Outbox) {
    let (number, extent) = (snapshot.screenshots, frame.image_desc(image).extent);
    let gpu = frame.gpu().clone();
    frame.read_back_image(image, [0, 0], extent, move |rgba| {
        // Whoever waits for the screenshot learns first of any fault in its frame.
        forward_validation(&gpu, &outbox);
        outbox.send(Event::Screenshot(Screenshot { number, extent, rgba: rgba.to_vec() }));
    });
}
