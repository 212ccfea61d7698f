//! Turns one packet into frames on the GPU.
//!
//! The first view's frame carries the scene's updates. Each other view gets a frame of its own only if it has work, so
//! the views share the resident scene and take turns with the transient images. The last frame paints the window.
//!
//! A packet that runs out of memory is tried again without the pictures, and then without the scene, so the window's
//! panels stay usable.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam_channel::Receiver;
use maquette_render_graph::{Frame, Gpu, GraphError, ImageHandle, Presenter, Preview, RenderGraph};
use maquette_snapshot::{Quality, Snapshot};

use crate::changes::LastUpdates;
use crate::event::EventSender;
use crate::handle::RenderRequest;
use crate::picture::{self, Canvas, PictureKit, Redraw};
use crate::scene::{GpuScene, LampPlan, Tally};
use crate::{Capture, Event, Extension, Inspection, Options, Packet, Painter, RenderError, Screenshot};

/// How long a window's frame waits for meshes, which is enough for a prop to show in the frame that places it.
const MESH_WAIT: Duration = Duration::from_millis(8);

/// How much of a packet to attempt.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Effort {
    Everything,
    WithoutPictures,
    WindowOnly,
}

/// One packet's work.
struct PacketJob<'a, Ui> {
    /// A snapshot for each view. The first has the scene's updates.
    views: Vec<&'a Snapshot>,
    ui: &'a Ui,
    takes_screenshot: bool,
}

struct Screen<Ui> {
    presenter: Presenter,
    painter: Box<dyn Painter<Ui>>,
}

impl<Ui> Screen<Ui> {
    fn paint<'a>(
        &'a mut self,
        frame: &mut Frame<'a>,
        job: &PacketJob<'a, Ui>,
        canvases: &[Canvas],
    ) -> Result<(), GraphError> {
        let Some(image) = self.presenter.acquire(self.painter.window_extent(job.ui))? else { return Ok(()) };
        let window = frame.import_swapchain(image);
        let mut pictures = Vec::new();
        for (canvas, view) in canvases.iter().zip(&job.views) {
            pictures.push(if view.viewport.is_empty() { None } else { canvas.finished(frame) });
        }
        self.painter.paint_views(frame, job.ui, &pictures, window)
    }
}

pub(crate) struct RenderWorker<Ui> {
    // Dropped first, which waits for the GPU.
    pub graph: RenderGraph,
    scene: GpuScene,
    last_updates: LastUpdates,
    kit: PictureKit,
    /// One for each view.
    canvases: Vec<Canvas>,
    extensions: Vec<Box<dyn Extension>>,
    screen: Option<Screen<Ui>>,
    outbox: EventSender,
    continuous: bool,
    inspection: Option<Inspection>,
    screenshots: u64,
    /// What the main thread was last told in an [`Event::Loading`].
    loading: usize,
    /// A failure that goes on is reported once, or the report would wake the main thread into another frame.
    is_failing: bool,
}

impl<Ui> RenderWorker<Ui> {
    pub fn new(
        gpu: &Arc<Gpu>,
        options: Options<Ui>,
        default_quality: Quality,
        outbox: &EventSender,
    ) -> Result<Self, RenderError> {
        let mut graph = RenderGraph::new(gpu.clone())?;
        let screen = match options.window {
            Some(window) => Some(Screen { presenter: Presenter::new(gpu.clone())?, painter: window.painter }),
            None => None,
        };
        Ok(Self {
            scene: GpuScene::new(&mut graph, options.culling, options.memory, options.cache, outbox.clone())?,
            last_updates: LastUpdates::default(),
            kit: PictureKit::new(&mut graph, default_quality)?,
            canvases: Vec::new(),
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

    /// Whether the window is drawn without some meshes or textures, and should be drawn again as they arrive.
    pub fn is_loading(&self) -> bool {
        self.loading > 0 && !self.is_failing
    }

    /// Whether some have arrived.
    pub fn can_load_more(&self) -> bool {
        self.scene.can_load_more()
    }

    /// Whether the last frame never reached the window, and should be drawn again.
    pub fn is_window_stale(&self) -> bool {
        self.screen.as_ref().is_some_and(|screen| screen.presenter.is_stale())
    }

    pub fn handle(&mut self, request: RenderRequest) {
        match request {
            RenderRequest::Assets(changes) => {
                self.scene.change_assets(changes);
                self.outdate_views(Redraw::Everything);
            }
            RenderRequest::Inspect(inspection) => {
                self.graph.set_timing(inspection.is_some());
                // Only a frame that shades is captured.
                if let Some(canvas) = inspection.as_ref().and_then(|wanted| self.canvases.get_mut(wanted.view)) {
                    canvas.outdate(Redraw::Everything);
                }
                self.inspection = inspection;
            }
        }
    }

    /// Draws as much of a packet as can be, and returns whether its updates were applied.
    pub fn draw(&mut self, packet: &Packet<Ui>) -> Result<bool, RenderError> {
        let snapshot = &packet.snapshot;
        let other_views = Vec::from_iter(snapshot.other_views.iter().map(|view| snapshot.followed_by(view)));
        let job = PacketJob {
            views: std::iter::once(snapshot).chain(&other_views).collect(),
            ui: &packet.ui,
            takes_screenshot: snapshot.screenshots > self.screenshots,
        };
        self.screenshots = snapshot.screenshots;
        if job.takes_screenshot && job.views.iter().any(|view| view.viewport.is_empty()) {
            self.outbox.send(Event::Skipped(RenderError::NoArea));
        }
        self.note_changes(&job.views);

        let effort = self.draw_what_fits(&job)?;
        self.is_failing = effort != Effort::Everything;
        if self.screen.is_some() && self.loading != self.scene.loading() {
            self.loading = self.scene.loading();
            self.outbox.send(Event::Loading(self.loading));
        }
        Ok(effort != Effort::WindowOnly)
    }

    fn note_changes(&mut self, views: &[&Snapshot]) {
        self.canvases.resize_with(views.len(), Canvas::default);
        for (canvas, view) in self.canvases.iter_mut().zip(views) {
            canvas.note_changes(view);
        }
        let shared = self.last_updates.follow(views[0]);
        self.outdate_views(if self.continuous { Redraw::Everything } else { shared });
    }

    fn outdate_views(&mut self, redraw: Redraw) {
        for canvas in &mut self.canvases {
            canvas.outdate(redraw);
        }
    }

    /// Tries less and less, and returns the effort that succeeded.
    fn draw_what_fits(&mut self, job: &PacketJob<'_, Ui>) -> Result<Effort, RenderError> {
        for effort in [Effort::Everything, Effort::WithoutPictures] {
            let Err(failure) = self.draw_views(job, effort) else { return Ok(effort) };
            let may_pass = matches!(
                failure,
                RenderError::Gpu(GraphError::OutOfMemory) | RenderError::TooMany { .. } | RenderError::TooLarge(..)
            );
            if !may_pass {
                return Err(failure);
            }
            let is_awaited = job.takes_screenshot || job.views.iter().any(|view| !view.picks.is_empty());
            if effort == Effort::Everything && (!self.is_failing || is_awaited) {
                self.outbox.send(Event::Skipped(failure));
            }
            for canvas in &mut self.canvases {
                canvas.release();
            }
            self.scene.lamps.release();
            self.graph.finish()?;
        }
        self.paint_window(job)?;
        Ok(Effort::WindowOnly)
    }

    fn draw_views(&mut self, job: &PacketJob<'_, Ui>, effort: Effort) -> Result<(), RenderError> {
        self.prepare_scene(job)?;
        let is_shown = self.screen.as_ref().is_some_and(|screen| !screen.painter.window_extent(job.ui).contains(&0));
        let are_all_wanted = is_shown || job.takes_screenshot || self.continuous;

        // A picture that was kept may have shadows of the sizes that an earlier camera chose.
        if job.takes_screenshot && self.scene.lamps.is_in_use() {
            self.outdate_views(Redraw::Everything);
        }

        let mut busy_views = Vec::new();
        for (index, view) in job.views.iter().enumerate() {
            let is_inspected = self.inspection.as_ref().is_some_and(|inspection| inspection.view == index);
            let mut redraw = Redraw::Nothing;
            if effort == Effort::Everything && (are_all_wanted || is_inspected) && !view.viewport.is_empty() {
                redraw = self.canvases[index].prepare(self.graph.gpu(), &view.viewport)?;
            }
            if index == 0 || redraw != Redraw::Nothing || !view.picks.is_empty() || job.takes_screenshot {
                busy_views.push((index, redraw));
            }
        }
        if busy_views.iter().any(|&(_, redraw)| redraw == Redraw::Everything) {
            let plan = if job.takes_screenshot { LampPlan::Reproducible } else { LampPlan::Steady };
            self.kit.plan_lamps(self.graph.gpu(), &mut self.scene, &job.views, plan)?;
        }
        for (place, &(index, redraw)) in busy_views.iter().enumerate() {
            self.draw_view(job, index, redraw, place == busy_views.len() - 1)?;
        }
        Ok(())
    }

    fn prepare_scene(&mut self, job: &PacketJob<'_, Ui>) -> Result<(), RenderError> {
        let deadline = (self.screen.is_some() && !job.takes_screenshot).then(|| Instant::now() + MESH_WAIT);
        let asset_revision = self.scene.asset_revision();
        let outcome = self.scene.prepare(&mut self.graph, job.views[0], deadline);
        if self.scene.asset_revision() != asset_revision {
            self.outdate_views(Redraw::Everything);
        }
        outcome
    }

    /// Submits the frame of one view, which also paints the window if it `is_last`.
    fn draw_view(
        &mut self,
        job: &PacketJob<'_, Ui>,
        index: usize,
        redraw: Redraw,
        is_last: bool,
    ) -> Result<(), RenderError> {
        tracing::trace!(view = index, ?redraw, "drawing");
        let snapshot = job.views[index];
        let canvas = &self.canvases[index];
        let inspection = self.inspection.as_ref().filter(|wanted| wanted.view == index && redraw == Redraw::Everything);
        let (tally_sender, tallies) = crossbeam_channel::unbounded();
        let (preview_sender, preview) = crossbeam_channel::bounded(1);

        let mut frame = self.graph.begin()?;
        let mut scene = self.scene.upload(&mut frame, snapshot, index)?;
        let mut picture = canvas.draw(&mut frame, &scene, &self.kit, redraw, inspection.map(|_| tally_sender))?;
        scene.shown = canvas.shown(&mut frame, redraw);
        for extension in &mut self.extensions {
            extension.add_passes(&mut frame, &scene, picture.as_mut())?;
        }
        if let Some(picture) = picture {
            picture::draw_overlay(&mut frame, &scene, picture)?;
        }
        if job.takes_screenshot
            && !snapshot.viewport.is_empty()
            && let Some(image) = canvas.finished(&mut frame)
        {
            take_screenshot(&mut frame, image, snapshot.screenshots, index, self.outbox.clone());
        }
        if let Some(image) = inspection.and_then(|inspection| frame.find_image(inspection.image.as_ref()?)) {
            // Nobody listens if the frame has failed since.
            frame.preview(image, move |image| preview_sender.send(image).unwrap_or_default());
        }
        if is_last && let Some(screen) = &mut self.screen {
            screen.paint(&mut frame, job, &self.canvases)?;
        }
        frame.submit()?;

        self.scene.commit();
        self.canvases[index].commit(redraw);
        if inspection.is_some() {
            self.send_capture(&tallies, &preview)?;
        }
        Ok(())
    }

    /// Submits a frame with no scene, in which the views show what they last showed.
    fn paint_window(&mut self, job: &PacketJob<'_, Ui>) -> Result<(), GraphError> {
        let Some(screen) = &mut self.screen else { return Ok(()) };
        let mut frame = self.graph.begin()?;
        screen.paint(&mut frame, job, &self.canvases)?;
        frame.submit()
    }

    /// Waits for the frame that was just submitted, and describes it to the frame debugger.
    fn send_capture(&mut self, tallies: &Receiver<Tally>, preview: &Receiver<Preview>) -> Result<(), GraphError> {
        self.graph.finish()?;
        let (meshes, textures) = self.scene.resident_counts();
        let mut capture = Capture {
            report: self.graph.report().clone(),
            preview: preview.try_recv().ok(),
            instances: self.scene.draws.totals.instances,
            meshes,
            textures,
            asset_bytes: self.scene.resident_bytes(),
            batch_updates: self.scene.draws.joins,
            lamp_faces_drawn: self.scene.lamps.faces_drawn,
            ..Capture::default()
        };
        for Tally { instances, triangles } in tallies.try_iter() {
            capture.visible_instances += instances;
            capture.visible_triangles += triangles;
        }
        self.outbox.send(Event::Capture(Box::new(capture)));
        Ok(())
    }
}

fn take_screenshot(frame: &mut Frame<'_>, image: ImageHandle, number: u64, view: usize, outbox: EventSender) {
    let extent = frame.image_desc(image).extent;
    let gpu = frame.gpu().clone();
    frame.read_back_image(image, [0, 0], extent, move |rgba| {
        // Whoever waits for the screenshot learns first of any fault in its frame.
        outbox.forward_validation(&gpu);
        outbox.send(Event::Screenshot(Screenshot { number, view, extent, rgba: rgba.to_vec() }));
    });
}
