//! What the desktop knows the window by.

use winit::window::{Icon, WindowAttributes};

/// Gives a window our icon and our name. Wayland takes no icon, and finds the desktop entry of that name.
pub(super) fn identify(attributes: WindowAttributes) -> WindowAttributes {
    let png = include_bytes!("../../share/icons/hicolor/256x256/apps/maquette.png");
    let picture = image::load_from_memory(png).expect("our icon is a PNG").into_rgba8();
    let (width, height) = picture.dimensions();
    let icon = Icon::from_rgba(picture.into_raw(), width, height).expect("four bytes a pixel");
    // This is both X11's class and Wayland's app id.
    #[cfg(target_os = "linux")]
    let attributes = winit::platform::x11::WindowAttributesExtX11::with_name(attributes, "maquette", "maquette");
    #[cfg(windows)]
    let attributes =
        winit::platform::windows::WindowAttributesExtWindows::with_taskbar_icon(attributes, Some(icon.clone()));
    attributes.with_window_icon(Some(icon))
}
