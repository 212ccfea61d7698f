//! Drawing over a view, in the world's own coordinates.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};
use maquette_assets::Aabb;
use maquette_snapshot::Overlay;
use maquette_viewport::Viewport;

use crate::pen::Pen;

/// In logical pixels.
const LINE_WIDTH: f32 = 2.0;
const POINT_RADIUS: f32 = 4.0;
const HOT_HANDLE_RADIUS: f32 = 6.0;
const HANDLE_RIM: [u8; 4] = [16, 17, 22, 230];
/// From a point to its label, so that the label hides neither the point nor the pointer.
const LABEL_OFFSET: Vec2 = Vec2::new(18.0, 18.0);
/// From the middle of a line to its label, which then lies about on it.
const LENGTH_OFFSET: Vec2 = Vec2::new(-14.0, -8.0);

/// Text for the host to draw over the viewport.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ToolLabel {
    /// Its top left corner, in logical pixels from the window's top left.
    pub at: Vec2,
    /// One short line.
    pub text: String,
}

/// What a [`Tool`](crate::Tool) draws on. Shapes show through walls, and colours are sRGB with straight alpha.
pub struct Sketch<'a> {
    viewport: &'a Viewport,
    is_active_view: bool,
    pen: Pen<'a>,
    /// `None` when only the labels are wanted.
    overlay: Option<&'a mut Overlay>,
    labels: Vec<ToolLabel>,
}

impl<'a> Sketch<'a> {
    /// The colour of what is being made or moved.
    pub const GUIDE: [u8; 4] = [255, 205, 80, 255];
    /// The colour of what will go, or is refused.
    pub const REMOVED: [u8; 4] = [255, 90, 90, 255];
    /// The colour of what a press would take hold of.
    pub const HOVERED: [u8; 4] = [110, 175, 255, 255];

    /// A length to the millimetre, such as `2.5 m`.
    pub fn metres(length: f32) -> String {
        // Adding zero turns a negative zero into a plain one.
        format!("{} m", (f64::from(length) * 1e3).round() / 1e3 + 0.0)
    }

    pub(super) fn new(viewport: &'a Viewport, is_active_view: bool, overlay: Option<&'a mut Overlay>) -> Self {
        Self { viewport, is_active_view, pen: Pen::new(viewport), overlay, labels: Vec::new() }
    }

    pub(super) fn into_labels(self) -> Vec<ToolLabel> {
        self.labels
    }

    /// The view that is being drawn over.
    pub fn viewport(&self) -> &Viewport {
        self.viewport
    }

    /// Whether this is the view that the tool's input comes from.
    pub fn is_active_view(&self) -> bool {
        self.is_active_view
    }

    /// Draws a line through `points`.
    pub fn line(&mut self, points: &[Vec3], color: [u8; 4]) {
        let Some(overlay) = &mut self.overlay else { return };
        let parts: Vec<[Vec2; 2]> = points.windows(2).filter_map(|pair| self.pen.project(pair[0], pair[1])).collect();
        // A dark edge sets it off from a pale wall. All of that goes first, so that it covers no part of the line.
        let shadow = [0, 0, 0, color[3] / 3];
        for (width, color) in [(LINE_WIDTH + 2.0, shadow), (LINE_WIDTH, color)] {
            for ends in &parts {
                overlay.line(ends, width * self.viewport.scale_factor(), color);
            }
        }
    }

    /// Draws a line through `corners` and back to the first.
    pub fn outline(&mut self, corners: &[Vec3], color: [u8; 4]) {
        self.line(corners, color);
        if let [first, _, .., last] = *corners {
            self.line(&[last, first], color);
        }
    }

    /// Draws a line, with its length in metres at its middle.
    pub fn length(&mut self, from: Vec3, to: Vec3, color: [u8; 4]) {
        self.line(&[from, to], color);
        self.label_near(from.midpoint(to), LENGTH_OFFSET, Self::metres(from.distance(to)));
    }

    /// Draws a circle that faces along `normal`.
    pub fn circle(&mut self, center: Vec3, normal: Vec3, radius: f32, color: [u8; 4]) {
        const SIDES: usize = 48;
        let (right, up) = normal.normalize_or(Vec3::Y).any_orthonormal_pair();
        let rim: [Vec3; SIDES] = std::array::from_fn(|side| {
            let (sine, cosine) = (TAU * side as f32 / SIDES as f32).sin_cos();
            center + (right * cosine + up * sine) * radius
        });
        self.outline(&rim, color);
    }

    /// Draws the edges of a box.
    pub fn bounds(&mut self, bounds: Aabb, color: [u8; 4]) {
        if bounds.is_empty() {
            return;
        }
        let (min, max) = (bounds.min, bounds.max);
        let bottom = [min, min.with_x(max.x), max.with_y(min.y), min.with_z(max.z)];
        let top = bottom.map(|corner| corner.with_y(max.y));
        self.outline(&bottom, color);
        self.outline(&top, color);
        for (from, to) in bottom.into_iter().zip(top) {
            self.line(&[from, to], color);
        }
    }

    /// Draws a dot, of the same size at any distance.
    pub fn point(&mut self, point: Vec3, color: [u8; 4]) {
        self.dot(point, POINT_RADIUS, color);
    }

    /// Draws a dot that can be grabbed. It stands out on any background, and is larger while it `is_hot`.
    pub fn handle(&mut self, point: Vec3, color: [u8; 4], is_hot: bool) {
        let radius = if is_hot { HOT_HANDLE_RADIUS } else { POINT_RADIUS };
        self.dot(point, radius + 1.5, HANDLE_RIM);
        self.dot(point, radius, color);
    }

    fn dot(&mut self, point: Vec3, radius: f32, color: [u8; 4]) {
        const SIDES: usize = 12;
        let Some(overlay) = &mut self.overlay else { return };
        let Some(center) = self.pen.point(point) else { return };
        let radius = radius * self.viewport.scale_factor();
        let corner = |side: usize| center + Vec2::from_angle(TAU * (side % SIDES) as f32 / SIDES as f32) * radius;
        let rim: [Vec2; SIDES + 1] = std::array::from_fn(corner);
        overlay.polygon(&rim[..SIDES], color);
        // A line has smooth edges, and a polygon has not.
        overlay.line(&rim, 1.0, color);
    }

    /// Fills a convex polygon.
    pub fn polygon(&mut self, corners: &[Vec3], color: [u8; 4]) {
        if let Some(overlay) = &mut self.overlay {
            overlay.polygon(&self.pen.polygon(corners), color);
        }
    }

    /// Tints a convex polygon, and outlines it.
    pub fn face(&mut self, corners: &[Vec3], color: [u8; 4]) {
        let [red, green, blue, alpha] = color;
        self.polygon(corners, [red, green, blue, alpha / 5]);
        self.outline(corners, color);
    }

    /// Writes `text` beside the pointer at a window position, if this is the view that has it.
    pub fn label_by_pointer(&mut self, at: Vec2, text: impl Into<String>) {
        if self.is_active_view {
            self.label_in_window(at + LABEL_OFFSET, text);
        }
    }

    /// Writes `text` beside a point, if that is in view.
    pub fn label(&mut self, point: Vec3, text: impl Into<String>) {
        self.label_near(point, LABEL_OFFSET, text);
    }

    fn label_near(&mut self, point: Vec3, offset: Vec2, text: impl Into<String>) {
        if let Some(at) = self.viewport.project(point).filter(|&at| self.viewport.image_rect().contains(at)) {
            self.label_in_window(at + offset, text);
        }
    }

    /// Writes `text` with its top left corner at a window position.
    pub fn label_in_window(&mut self, at: Vec2, text: impl Into<String>) {
        self.labels.push(ToolLabel { at, text: text.into() });
    }

    /// Draws flat shapes, in the pixels of the view's image. `draw` is not called if only labels are wanted.
    pub fn in_image(&mut self, draw: impl FnOnce(&mut Overlay, &Viewport)) {
        if let Some(overlay) = &mut self.overlay {
            draw(overlay, self.viewport);
        }
    }
}
