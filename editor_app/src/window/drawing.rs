//! Keeps the window drawn. If drawing stops, a new renderer is started on the same session, and if that soon stops too,
//! one on the next GPU. With none left, the title bar says so and the keyboard can still save.

use std::sync::Arc;
use std::time::{Duration, Instant};

use maquette_renderer::Options;
use maquette_renderer::graph::GpuChoice;
use maquette_session::Severity;
use winit::event_loop::EventLoopProxy;
use winit::window::Window;

use super::painter::{UiFrame, UiPainter};
use super::{OpenWindow, Wake, send_wake};
use crate::DrawError;
use crate::shell::CTRL_KEY;

/// A GPU whose renderer stops again within this time of being restarted is given up.
const PROBATION: Duration = Duration::from_secs(10);

pub(super) fn renderer_options(
    window: &Arc<Window>,
    proxy: &EventLoopProxy<Wake>,
    gpu: &GpuChoice,
) -> Options<UiFrame> {
    let (mut options, proxy) = (Options::default(), proxy.clone());
    options.window = Some(maquette_renderer::Window::new(window.clone(), UiPainter::default()));
    options.wake = Arc::new(move || send_wake(&proxy, Instant::now()));
    options.gpu = gpu.clone();
    options
}

impl OpenWindow {
    pub(super) fn restart_if_stopped(&mut self) {
        let Some(failure) = self.editor.failure().cloned().filter(|_| self.distress.is_none()) else { return };
        if self.restarted.replace(Instant::now()).is_some_and(|last| last.elapsed() <= PROBATION) {
            self.gpu.avoided.extend(self.editor.renderer().map(|renderer| renderer.device_name().to_owned()));
        }
        if self.restart().is_ok() {
            let text = format!(
                "Drawing stopped ({failure}) and has been restarted. The scene is unharmed, and now is a good time to save it."
            );
            self.editor.session.notify(Severity::Error, text);
        } else {
            tracing::error!(
                "drawing has stopped: {failure}. Press {CTRL_KEY}+S in the window to save the scene, then run `editor_app doctor`"
            );
            self.distress = Some(format!("Press {CTRL_KEY}+S to save"));
        }
    }

    /// Moves to the GPU that the user has just chosen, even one that was given up.
    pub(super) fn follow_gpu_preference(&mut self) {
        let preference = &self.shell.settings_mut().gpu;
        if *preference != self.gpu_preference {
            self.gpu_preference = preference.clone();
            self.gpu = GpuChoice::default();
            self.gpu.preferred = self.gpu_preference.clone();
            // The editor keeps a failure, for `restart_if_stopped` to find.
            _ = self.restart();
        }
    }

    fn restart(&mut self) -> Result<(), DrawError> {
        self.editor.restart_renderer(renderer_options(&self.window, &self.proxy, &self.gpu))?;
        self.inspection = None;
        if let Some(renderer) = self.editor.renderer() {
            self.shell.learn_renderer(renderer);
        }
        Ok(())
    }
}
