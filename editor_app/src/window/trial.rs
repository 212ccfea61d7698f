//! A window that is never shown, for `doctor` to ask the drivers about.

use std::sync::Arc;

use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

use super::{WindowError, cause};

/// Calls `examine` once, with a window or with why there can be none, and returns its result.
pub(crate) fn with_hidden_window<T>(mut examine: impl FnMut(Result<Arc<Window>, WindowError>) -> T) -> T {
    let event_loop = match EventLoop::new() {
        Ok(event_loop) => event_loop,
        Err(error) => return examine(Err(WindowError::NoDisplay(cause(error)))),
    };
    let mut result = None;
    let ending = event_loop.run_app(&mut Trial(|window| result = Some(examine(window))));
    result.unwrap_or_else(|| examine(Err(WindowError::Window(ending.err().map(cause).unwrap_or_default()))))
}

struct Trial<F>(F);

impl<F: FnMut(Result<Arc<Window>, WindowError>)> ApplicationHandler for Trial<F> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let window = event_loop.create_window(Window::default_attributes().with_visible(false));
        (self.0)(window.map(Arc::new).map_err(|error| WindowError::Window(error.to_string())));
        event_loop.exit();
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, _: WindowEvent) {}
}
