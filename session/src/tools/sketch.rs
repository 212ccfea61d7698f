//! Drawing over a view, in the world's own coordinates.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};
use maquette_snapshot::Overlay;
use maquette_viewport::Viewport;

use crate::pen::Pen;

/// In logical pixels.
const LINE_WIDTH: f32 = 2.0;
const POINT_RADIUS: f32 = 4.0;
/// From a point to its label, so that the label hides neither the point nor the pointer.
const LABEL_OFFSET: Vec2 = Vec2::new(18.0, 18.0);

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
    pub(super) fn new(viewport: &'a Viewport, is_active_view: bool, overlay: Option<&'a mut Overlay>) -> Self {
        Self { viewport, is_active_view, pen: Pen::new(viewport), overlay, labels: Vec::new() }
    }

    pub(super) fn into_labels(self) -> Vec<ToolLabel> {
        self.labels
    }

    /// Whether this is the view that the tool's input comes from.
    pub fn is_active_view(&self) -> bool {
        self.is_active_view
    }

    /// Draws a line through `points`.
    pub fn line(&mut self, points: &[Vec3], color: [u8; 4]) {
        let Some(overlay) = &mut self.overlay else { return };
        for pair in points.windows(2) {
            if let Some(ends) = self.pen.project(pair[0], pair[1]) {
                overlay.line(&ends, LINE_WIDTH * self.viewport.scale_factor(), color);
            }
        }
    }

    /// Draws a dot, of the same size at any distance.
    pub fn point(&mut self, point: Vec3, color: [u8; 4]) {
        const SIDES: usize = 12;
        let Some(overlay) = &mut self.overlay else { return };
        let Some(center) = self.pen.point(point) else { return };
        let radius = POINT_RADIUS * self.viewport.scale_factor();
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

    /// Writes `text` beside a point, if that is in view.
    pub fn label(&mut self, point: Vec3, text: impl Into<String>) {
        if let Some(at) = self.viewport.project(point).filter(|&at| self.viewport.image_rect().contains(at)) {
            self.label_in_window(at + LABEL_OFFSET, text);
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
