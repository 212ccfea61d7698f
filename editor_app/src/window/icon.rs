//! The window's icon: a cube seen from above one corner, in the accent colour.

use glam::Vec2;
use winit::window::Icon;

use crate::theme;

const SIDE: u32 = 64;

pub(super) fn draw() -> Icon {
    let half = SIDE as f32 / 2.0;
    let pixel = |index: u32| {
        let at = Vec2::new((index % SIDE) as f32, (index / SIDE) as f32) + 0.5 - half;
        let rise = at.x.abs() / 3f32.sqrt();
        let inside_hexagon = (half * 3f32.sqrt() / 2.0 - at.x.abs()).min(half - rise - at.y.abs());
        let side = if at.x < 0.0 { theme::ACCENT } else { theme::SELECTED };
        let top = theme::ACCENT.lerp_to_gamma(theme::TEXT_STRONG, 0.55);
        let face = side.lerp_to_gamma(top, (0.5 - at.y - rise).clamp(0.0, 1.0));
        [face.r(), face.g(), face.b(), (inside_hexagon.clamp(0.0, 1.0) * 255.0) as u8]
    };
    Icon::from_rgba((0..SIDE * SIDE).flat_map(pixel).collect(), SIDE, SIDE).expect("four bytes a pixel")
}
