//! The winit loop. It runs a frame when an event comes, when the render thread has an answer, when a file has changed,
//! or when something is moving. Otherwise it sleeps. The main thread never waits for the GPU, so it paces
//! itself to the monitor.

mod drawing;
mod grip;
mod icon;
mod painter;
mod queue;
mod size;
mod trial;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::{ViewportId, ViewportInfo};
use egui_winit::ActionRequested;
use maquette_renderer::Inspection;
use maquette_renderer::graph::GpuChoice;
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::{DeviceEvent, DeviceId, ElementState, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::window::{UserAttentionType, Window, WindowId};

use self::drawing::renderer_options;
use self::grip::PointerGrip;
use self::painter::{InterfaceTextures, UiFrame};
use self::queue::EventQueue;
pub(crate) use self::trial::with_hidden_window;
use crate::builder::EditorParts;
use crate::shell::{Folders, Shell, SystemDialogs};
use crate::{DrawError, Editor, theme};

/// The largest image that every Vulkan device takes.
const MAX_TEXTURE_SIDE: usize = 4096;

#[derive(Debug, thiserror::Error)]
pub(crate) enum WindowError {
    #[error(
        "there is no display to open a window on ({0}). Run it in an X11 or Wayland session, or use \
         `editor_app render` or `editor_app script`, which need none"
    )]
    NoDisplay(String),
    #[error("the window failed: {0}")]
    Window(String),
    #[error("{0}. `editor_app doctor` says more")]
    Draw(#[from] DrawError),
    #[error("the validation layers raised {0} messages")]
    Validation(usize),
}

/// Opens the editor's window on a file, or else on the demo level, and returns when it is closed. A GPU that `gpu`
/// prefers goes before the one in the user's settings.
pub(crate) fn run(parts: EditorParts, file: Option<&Path>, gpu: GpuChoice) -> Result<(), WindowError> {
    let mut builder = EventLoop::with_user_event();
    // That menu takes Cmd+Q for itself and ends the program, with no question about unsaved work.
    #[cfg(target_os = "macos")]
    winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
    let event_loop = builder.build().map_err(|error| WindowError::NoDisplay(cause(error)))?;
    let start = Some((parts, file.map(Path::to_owned), gpu));
    let mut application = Application { start, proxy: event_loop.create_proxy(), open: None, outcome: Ok(()) };
    event_loop.run_app(&mut application).map_err(|error| WindowError::Window(cause(error)))?;
    application.outcome
}

/// winit's messages open with the place in its own source.
fn cause(error: winit::error::EventLoopError) -> String {
    error.to_string().rsplit(": ").next().unwrap_or_default().trim_end_matches('.').to_owned()
}

/// Asks for a frame, no sooner than this.
struct Wake(Instant);

fn send_wake(event_loop: &EventLoopProxy<Wake>, when: Instant) {
    // This fails only once the window has closed, when there is nothing left to wake.
    let _ = event_loop.send_event(Wake(when));
}

struct Application {
    start: Option<(EditorParts, Option<PathBuf>, GpuChoice)>,
    proxy: EventLoopProxy<Wake>,
    open: Option<OpenWindow>,
    outcome: Result<(), WindowError>,
}

impl ApplicationHandler<Wake> for Application {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let Some((parts, file, gpu)) = self.start.take() else { return };
        match OpenWindow::new(event_loop, self.proxy.clone(), parts, file.as_deref(), gpu) {
            Ok(open) => self.open = Some(open),
            Err(error) => {
                self.outcome = Err(error);
                event_loop.exit();
            }
        }
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if let Some(open) = &mut self.open {
            open.handle(&event);
            // While an edge is dragged, Windows runs a loop of its own, and ours never comes to wait.
            if cfg!(windows) && matches!(event, WindowEvent::Resized(_)) && !open.is_abandoned {
                open.frame();
            }
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let (Some(open), DeviceEvent::MouseMotion { delta: (x, y) }) = (&mut self.open, event)
            && open.grip.uses_raw_motion()
        {
            open.mouse_moved(egui::vec2(x as f32, y as f32));
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, Wake(when): Wake) {
        if let Some(open) = &mut self.open {
            open.schedule(when);
        }
    }

    /// Frames run here and not on `RedrawRequested`, which a hidden window never gets; its saves must still finish.
    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let Some(open) = &mut self.open else { return };
        if !open.is_abandoned && open.next_frame.take_if(|when| *when <= Instant::now()).is_some() {
            open.frame();
        }
        event_loop.set_control_flow(open.next_frame.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
        if open.shell.has_quit() || open.is_abandoned {
            event_loop.exit();
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        if let Some(open) = self.open.take() {
            self.outcome = open.close();
        }
    }
}

struct OpenWindow {
    editor: Editor<UiFrame>,
    shell: Shell,
    window: Arc<Window>,
    proxy: EventLoopProxy<Wake>,
    input: egui_winit::State,
    queue: EventQueue,
    textures: InterfaceTextures,
    title: String,
    inspection: Option<Inspection>,
    next_frame: Option<Instant>,
    last_frame: Instant,
    frame_interval: Duration,
    gpu: GpuChoice,
    /// What the settings said when it was last acted on.
    gpu_preference: Option<String>,
    restarted: Option<Instant>,
    /// What the title bar says while nothing can be drawn.
    distress: Option<String>,
    is_abandoned: bool,
    grip: PointerGrip,
}

impl OpenWindow {
    fn new(
        event_loop: &ActiveEventLoop,
        proxy: EventLoopProxy<Wake>,
        EditorParts { mut session, panels, passes }: EditorParts,
        file: Option<&Path>,
        mut gpu: GpuChoice,
    ) -> Result<Self, WindowError> {
        let mut shell = Shell::with_panels(&mut session, Folders::of_user(), panels);
        let settings = shell.settings_mut();
        let monitor = event_loop.primary_monitor().or_else(|| event_loop.available_monitors().next());
        let attributes =
            Window::default_attributes().with_title("Maquette").with_theme(Some(winit::window::Theme::Dark));
        let attributes = icon::identify(attributes);
        let attributes = size::fit(attributes, settings.window_size.into(), settings.maximized, monitor.as_ref());
        let gpu_preference = settings.gpu.clone();
        gpu.preferred = gpu.preferred.or_else(|| gpu_preference.clone());
        let window =
            Arc::new(event_loop.create_window(attributes).map_err(|error| WindowError::Window(error.to_string()))?);

        let mut editor = Editor::with_options(session, renderer_options(&window, &proxy, &gpu));
        editor.added_passes = passes;
        editor.start_renderer()?;
        if let Some(renderer) = editor.renderer() {
            shell.learn_renderer(renderer);
        }
        shell.set_system_dialogs(SystemDialogs::over(window.clone()));
        let changes = proxy.clone();
        editor.session.watch_files(move || send_wake(&changes, Instant::now()));
        shell.start(&mut editor.session, file);

        let (context, repaints) = (egui::Context::default(), proxy.clone());
        theme::install(&context);
        // Those keys are the keymap's to give away; the interface's size is a preference.
        context.options_mut(|options| options.zoom_with_keyboard = false);
        context.set_request_repaint_callback(move |request| {
            if let Some(when) = Instant::now().checked_add(request.delay) {
                send_wake(&repaints, when);
            }
        });
        let scale = Some(window.scale_factor() as f32);
        let mut input =
            egui_winit::State::new(context, ViewportId::ROOT, &*window, scale, None, Some(MAX_TEXTURE_SIDE));
        input.set_clipboard_shortcuts(false);
        let millihertz = monitor.and_then(|monitor| monitor.refresh_rate_millihertz()).unwrap_or(0).max(60_000);
        Ok(Self {
            editor,
            shell,
            window,
            proxy,
            input,
            queue: EventQueue::default(),
            textures: InterfaceTextures::default(),
            title: String::new(),
            inspection: None,
            next_frame: Some(Instant::now()),
            last_frame: Instant::now(),
            frame_interval: Duration::from_secs(1000) / millihertz,
            gpu,
            gpu_preference,
            restarted: None,
            distress: None,
            is_abandoned: false,
            grip: PointerGrip::default(),
        })
    }

    fn schedule(&mut self, when: Instant) {
        let when = when.max(self.last_frame + self.frame_interval);
        self.next_frame = Some(self.next_frame.map_or(when, |planned| planned.min(when)));
    }

    fn handle(&mut self, event: &WindowEvent) {
        match event {
            // No prompt can be shown. Unsaved edits stay in the recovery log, for the next run to offer.
            WindowEvent::CloseRequested if self.distress.is_some() => self.is_abandoned = true,
            // To the panels, a pointer that is held stays where it was taken.
            WindowEvent::CursorMoved { position, .. } => {
                if let Some(by) = self.grip.pointer_moved(&self.window, *position) {
                    self.mouse_moved(by);
                }
                if self.grip.is_held() {
                    return;
                }
            }
            WindowEvent::CursorLeft { .. } | WindowEvent::MouseInput { state: ElementState::Pressed, .. }
                if self.grip.is_held() =>
            {
                return;
            }
            WindowEvent::CursorLeft { .. } => self.grip.pointer_left(),
            WindowEvent::MouseWheel { .. } if self.shell.player_has_control() => return,
            WindowEvent::Destroyed => self.is_abandoned = true,
            WindowEvent::CloseRequested => self.request_quit(),
            WindowEvent::Focused(false) => self.shell.save_settings(&self.editor.session),
            WindowEvent::Resized(size) => self.remember_size(size.to_logical(self.window.scale_factor())),
            _ => {}
        }
        if self.input.on_window_event(&self.window, event).repaint {
            self.schedule(Instant::now());
        }
    }

    fn request_quit(&mut self) {
        self.shell.request_quit(&mut self.editor.session);
        // A task bar can close a window that is hidden, where the question about unsaved work would not be seen.
        if !self.shell.has_quit() && !self.window.has_focus() {
            self.window.focus_window();
            self.window.request_user_attention(Some(UserAttentionType::Critical));
        }
    }

    fn frame(&mut self) {
        self.last_frame = Instant::now();
        self.follow_gpu_preference();
        self.editor.update(0.0);
        self.restart_if_stopped();
        if self.distress.is_some() {
            return self.frame_without_drawing();
        }
        if let Some(capture) = self.editor.take_capture() {
            self.shell.show_capture(*capture);
        }
        self.shell.loading_assets = self.editor.loading_assets;

        let context = self.input.egui_ctx().clone();
        let mut input = self.input.take_egui_input(&self.window);
        input.events = self.queue.next_frame(input.events, context.text_edit_focused());
        if !self.queue.is_empty() {
            self.schedule(Instant::now());
        }
        let mut output = context.run_ui(input, |ui| self.shell.ui(ui, &mut self.editor.session));
        self.input.handle_platform_output(&self.window, output.platform_output);
        // Outside a text field, Ctrl+C and its kin are keys like any other.
        self.input.set_clipboard_shortcuts(context.text_edit_focused());
        if let Some(root) = output.viewport_output.remove(&ViewportId::ROOT) {
            let mut actions = Vec::new();
            egui_winit::process_viewport_commands(
                &context,
                &mut ViewportInfo::default(),
                root.commands,
                &self.window,
                &mut actions,
            );
            if actions.iter().any(|action| matches!(action, ActionRequested::Paste)) {
                let text = self.input.clipboard_text();
                self.input.egui_input_mut().events.extend(text.map(egui::Event::Paste));
                self.schedule(Instant::now());
            }
        }
        self.hold_pointer(self.shell.holds_pointer());
        self.set_title(self.shell.title(&self.editor.session));
        if self.shell.inspection(&self.editor.session) != self.inspection {
            self.inspection = self.shell.inspection(&self.editor.session);
            if let Some(renderer) = self.editor.renderer() {
                renderer.inspect(self.inspection.clone());
            }
        }

        let meshes = context.tessellate(output.shapes, output.pixels_per_point);
        let frame = self.textures.frame(
            output.textures_delta,
            meshes,
            self.window.inner_size().into(),
            output.pixels_per_point,
        );
        if self.editor.publish(|ui| *ui = frame).is_err() {
            self.schedule(Instant::now());
        }
    }

    fn hold_pointer(&mut self, hold: bool) {
        if hold && !self.grip.is_held() {
            self.grip.take(&self.window);
            let is_gone = self.shell.player_has_control();
            self.input.egui_input_mut().events.extend(is_gone.then_some(egui::Event::PointerGone));
        } else if !hold && self.grip.is_held() {
            self.grip.release(&self.window);
        }
    }

    fn mouse_moved(&mut self, by: egui::Vec2) {
        self.input.egui_input_mut().events.push(egui::Event::MouseMoved(by));
        self.schedule(Instant::now());
    }

    fn frame_without_drawing(&mut self) {
        self.hold_pointer(false);
        let is_save = |event: &egui::Event| matches!(event, egui::Event::Key { key: egui::Key::S, pressed: true, modifiers, .. } if modifiers.command);
        if self.input.take_egui_input(&self.window).events.iter().any(is_save) {
            self.distress = Some(self.shell.rescue(&mut self.editor.session));
        }
        self.set_title(format!("Drawing has stopped. {} - Maquette", self.distress.as_deref().unwrap_or_default()));
    }

    fn set_title(&mut self, title: String) {
        if title != self.title {
            self.window.set_title(&title);
            self.title = title;
        }
    }

    fn remember_size(&mut self, size: LogicalSize<f32>) {
        let settings = self.shell.settings_mut();
        settings.maximized = self.window.is_maximized();
        if !settings.maximized && size.width > 0.0 && size.height > 0.0 {
            settings.window_size = size.into();
        }
    }

    fn close(mut self) -> Result<(), WindowError> {
        self.editor.session.cancel_tasks();
        if let Err(error) = self.editor.session.finish_tasks() {
            tracing::error!("{error}");
        }
        self.shell.save_settings(&self.editor.session);
        match self.editor.shut_down().len() {
            0 => Ok(()),
            messages => Err(WindowError::Validation(messages)),
        }
    }
}
