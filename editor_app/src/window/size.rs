//! The size at which the window opens, so that it fits the screen.

use egui::{Vec2, vec2};
use winit::dpi::LogicalSize;
use winit::monitor::MonitorHandle;
use winit::window::WindowAttributes;

use crate::shell::LEAST_WINDOW;

/// Room for the window's frame and the desktop's bars, in logical pixels. winit can't tell how large they are.
const DESKTOP_MARGIN: Vec2 = vec2(16.0, 96.0);

/// Gives a window the size that is wanted. If that might overhang the screen it opens maximised, since only the window
/// manager knows the room that there is, and a size that surely fits is what it is restored to.
pub(super) fn fit(
    attributes: WindowAttributes,
    wanted: Vec2,
    maximized: bool,
    monitor: Option<&MonitorHandle>,
) -> WindowAttributes {
    let screen = monitor.map(|monitor| monitor.size().to_logical::<f32>(monitor.scale_factor()));
    let room = match screen.map(|screen| vec2(screen.width, screen.height) - DESKTOP_MARGIN) {
        Some(room) if room.min_elem() > 0.0 => room,
        _ => Vec2::INFINITY,
    };
    let logical = |size: Vec2| LogicalSize::new(size.x, size.y);
    attributes
        .with_inner_size(logical(wanted.min(room)))
        .with_min_inner_size(logical(LEAST_WINDOW.min(room)))
        .with_maximized(maximized || wanted.min(room) != wanted)
}
