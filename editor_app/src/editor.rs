//! A session joined to a render thread. The window, scripts, thumbnails and benchmarks all run on this.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use crossbeam_channel::{Receiver, Select, never};
use maquette_outline::OutlinePasses;
use maquette_picking::{Answer, Found, PickPasses};
use maquette_renderer::{Capture, Event, Extension, Options, RenderError, Renderer, Screenshot};
use maquette_session::{EditorSession, Severity};
use maquette_snapshot::Stamp;

/// Why nothing could be drawn or picked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct DrawError(String);

/// Makes a game's render passes anew for each renderer.
pub(crate) type PassMaker = Arc<dyn Fn() -> Box<dyn Extension> + Send + Sync>;

/// An [`EditorSession`] with a renderer. `Ui` is what a window paints round the viewport.
///
/// A frame is [`update`](Self::update), then [`publish`](Self::publish); neither waits for the GPU. The session
/// outlives any failure of the renderer, so the scene can always be saved.
pub struct Editor<Ui = ()> {
    /// The open scene and its tools.
    pub session: EditorSession,
    renderer: Option<Renderer<Ui>>,
    /// How to start the renderer when it is first needed.
    options: Option<Options<Ui>>,
    pub(crate) added_passes: Vec<PassMaker>,
    answers: Receiver<Answer>,
    /// Why the renderer has stopped, or never started.
    failure: Option<DrawError>,
    /// Why a frame was skipped, since someone last asked.
    skipped: Option<DrawError>,
    last_skip_reported: Option<DrawError>,
    has_undrawn_pick: bool,
    screenshots_asked: u64,
    /// The pictures that have come for the latest request, one for each view in turn.
    screenshots: Vec<Screenshot>,
    capture: Option<Box<Capture>>,
    /// How many meshes and textures the window is drawn without, until they are ready.
    pub(crate) loading_assets: usize,
    validation_messages: Vec<String>,
}

impl<Ui: Default + Send + 'static> Editor<Ui> {
    /// An editor that starts a renderer with no window when it first has to draw.
    pub fn new(session: EditorSession) -> Self {
        Self::with_options(session, Options::default())
    }

    /// An editor that starts a renderer with `options` when it first has to draw. The picking and outline passes go
    /// before their extensions.
    pub fn with_options(session: EditorSession, options: Options<Ui>) -> Self {
        Self {
            session,
            renderer: None,
            options: Some(options),
            added_passes: Vec::new(),
            answers: never(),
            failure: None,
            skipped: None,
            last_skip_reported: None,
            has_undrawn_pick: false,
            screenshots_asked: 0,
            screenshots: Vec::new(),
            capture: None,
            loading_assets: 0,
            validation_messages: Vec::new(),
        }
    }

    /// Starts the renderer now, unless that has been tried, and says whether it is running.
    pub fn start_renderer(&mut self) -> Result<(), DrawError> {
        if let Some(mut options) = self.options.take() {
            let (pick_passes, answers) = PickPasses::new();
            options.extensions.splice(0..0, [Box::new(pick_passes) as _, Box::new(OutlinePasses::default()) as _]);
            options.extensions.extend(self.added_passes.iter().map(|make| make()));
            options.cache = options.cache.or_else(|| self.session.cache().cloned());
            match Renderer::spawn(options) {
                Ok(renderer) => {
                    tracing::info!(device = renderer.device_name(), "the renderer has started");
                    self.renderer = Some(renderer);
                    self.answers = answers;
                }
                Err(failure) => self.failure = Some(failure.into()),
            }
        }
        self.failure.clone().map_or(Ok(()), Err)
    }

    /// Replaces the renderer, as after a lost device, and sends the new one the whole scene.
    pub fn restart_renderer(&mut self, options: Options<Ui>) -> Result<(), DrawError> {
        self.renderer = None;
        self.answers = never();
        self.failure = None;
        self.options = Some(options);
        self.screenshots_asked = 0;
        self.loading_assets = 0;
        self.session.resend_scene();
        self.start_renderer()
    }

    /// The renderer, once it has started.
    pub fn renderer(&mut self) -> Option<&mut Renderer<Ui>> {
        self.renderer.as_mut()
    }

    /// Why the renderer has stopped for good, if it has.
    pub fn failure(&self) -> Option<&DrawError> {
        self.failure.as_ref()
    }

    /// Takes in what the render thread has sent, and runs the session's mutation phase.
    pub fn update(&mut self, seconds: f32) {
        for answer in self.answers.try_iter() {
            self.has_undrawn_pick |= answer.found == Found::NotDrawn;
            self.session.answer(answer);
        }
        self.update_without_answers(seconds);
    }

    /// Like [`update`](Self::update), but picks stay in flight, and a click's frame is not replaced before it is drawn.
    /// What comes next then does not depend on how quick the GPU was.
    pub(crate) fn update_holding_picks(&mut self) {
        loop {
            self.update_without_answers(0.0);
            let Some(renderer) = self.renderer.as_mut().filter(|_| self.session.is_selecting()) else { return };
            let mailbox = renderer.mailbox();
            let latest = mailbox.next_sequence() - 1;
            if mailbox.acknowledged() >= latest || mailbox.is_closed() {
                return;
            }
            mailbox.wait_acknowledged(latest, Some(Duration::from_millis(10)));
        }
    }

    fn update_without_answers(&mut self, seconds: f32) {
        while let Some(event) = self.renderer.as_ref().and_then(|renderer| renderer.events().try_recv().ok()) {
            self.handle(event);
        }
        self.session.update(seconds);
        if self.failure.is_some() {
            self.session.cancel_picks();
        }
    }

    /// Hands the render thread a snapshot, with a payload that `fill_ui` overwrites.
    pub fn publish(&mut self, fill_ui: impl FnOnce(&mut Ui)) -> Result<(), DrawError> {
        self.start_renderer()?;
        let renderer = self.renderer.as_mut().expect("it has started");
        let mailbox = renderer.mailbox();
        let stamp = Stamp { sequence: mailbox.next_sequence(), acknowledged: mailbox.acknowledged() };
        let packet = mailbox.slot();
        let assets = self.session.write_snapshot(stamp, &mut packet.snapshot);
        packet.snapshot.screenshots = self.screenshots_asked;
        fill_ui(&mut packet.ui);
        if !assets.is_empty() {
            renderer.send_assets(assets);
        }
        renderer.mailbox().publish();
        Ok(())
    }

    /// Runs frames until no pick is in flight or wanted.
    pub fn settle(&mut self) -> Result<(), DrawError> {
        self.update(0.0);
        // What failed before this call is not its failure.
        self.skipped = None;
        self.has_undrawn_pick = false;
        while self.session.is_picking() {
            self.draw_and_wait()?;
            if std::mem::take(&mut self.has_undrawn_pick) {
                self.wait_for_cause()?;
            }
        }
        Ok(())
    }

    /// Draws the active view as it is now, and waits for the picture.
    pub fn screenshot(&mut self) -> Result<Screenshot, DrawError> {
        Ok(self.screenshot_views()?.swap_remove(self.session.active_view()))
    }

    /// Draws every view as it is now, and waits for the pictures.
    #[doc(hidden)]
    pub fn screenshot_views(&mut self) -> Result<Vec<Screenshot>, DrawError> {
        self.settle()?;
        self.screenshots_asked += 1;
        self.screenshots.clear();
        let view_count = self.session.split().layout.view_count();
        self.draw_and_wait()?;
        while self.screenshots.len() < view_count {
            self.wait()?;
        }
        Ok(std::mem::take(&mut self.screenshots))
    }

    /// The latest frame that was captured for the frame debugger, once.
    pub fn take_capture(&mut self) -> Option<Box<Capture>> {
        self.capture.take()
    }

    /// Hands over the validation layers' messages. Each is a bug of ours.
    pub fn take_validation_messages(&mut self) -> Vec<String> {
        std::mem::take(&mut self.validation_messages)
    }

    /// Ends the render thread once it has drawn what was published, and returns the validation messages that are left.
    pub fn shut_down(mut self) -> Vec<String> {
        for event in self.renderer.take().map(Renderer::shut_down).unwrap_or_default() {
            self.handle(event);
        }
        self.validation_messages
    }

    fn draw_and_wait(&mut self) -> Result<(), DrawError> {
        self.publish(|_| {}).inspect_err(|_| self.session.cancel_picks())?;
        self.wait()
    }

    /// A failing frame answers its picks before the thread can say why. It has said so by the time it takes another.
    fn wait_for_cause(&mut self) -> Result<(), DrawError> {
        self.publish(|_| {})?;
        loop {
            let mailbox = self.renderer.as_mut().expect("it has just published").mailbox();
            let latest = mailbox.next_sequence() - 1;
            mailbox.wait_acknowledged(latest, Some(Duration::from_millis(10)));
            let is_taken = mailbox.acknowledged() >= latest;
            self.take_in()?;
            if is_taken {
                return Ok(());
            }
        }
    }

    /// Sleeps until the render thread says something, and takes that in.
    fn wait(&mut self) -> Result<(), DrawError> {
        if let Some(renderer) = &self.renderer {
            let mut select = Select::new();
            select.recv(renderer.events());
            select.recv(&self.answers);
            select.ready();
        }
        self.take_in()
    }

    fn take_in(&mut self) -> Result<(), DrawError> {
        self.update(0.0);
        self.failure.clone().or(self.skipped.take()).map_or(Ok(()), Err)
    }

    fn handle(&mut self, event: Event) {
        match event {
            Event::Screenshot(screenshot) => {
                // A request that failed half way may still have pictures on their way.
                if screenshot.number == self.screenshots_asked {
                    self.screenshots.push(screenshot);
                }
            }
            Event::Capture(capture) => self.capture = Some(capture),
            Event::Loading(count) => self.loading_assets = count,
            Event::Warning(warning) => self.session.notify(Severity::Warning, warning),
            Event::Validation(message) => {
                tracing::error!("{message}");
                self.validation_messages.push(message);
            }
            Event::Skipped(failure) => {
                let error = DrawError::from(failure);
                self.session.cancel_picks();
                // It may well happen again on every frame.
                if self.last_skip_reported.replace(error.clone()).as_ref() != Some(&error) {
                    self.session.notify(Severity::Error, &error);
                }
                self.skipped = Some(error);
            }
            Event::Stopped(failure) => self.failure = Some(failure.into()),
            event => tracing::debug!(?event, "an event was ignored"),
        }
    }
}

impl From<RenderError> for DrawError {
    fn from(failure: RenderError) -> Self {
        Self(failure.to_string())
    }
}

/// Where recovery logs are kept: the folder `recovery` in `MAQUETTE_STATE_DIR`, or else in the user's state folder.
pub(crate) fn recovery_folder() -> PathBuf {
    let of_user =
        || dirs::state_dir().or_else(dirs::data_local_dir).unwrap_or_else(std::env::temp_dir).join("maquette");
    std::env::var_os("MAQUETTE_STATE_DIR").map_or_else(of_user, PathBuf::from).join("recovery")
}
