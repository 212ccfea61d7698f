//! The two places where other crates add passes to a frame.

use maquette_render_graph::{Format, Frame, ImageHandle, Result};

use crate::SceneFrame;

/// Passes over the scene, such as picking and outlines. An extension lives on the render thread.
pub trait Extension: Send {
    /// Called once for each snapshot that is taken, even if its viewport is empty. It is then called for each of the
    /// [other views](maquette_snapshot::Snapshot::other_views) that has something to draw, pick or read back, in a frame
    /// of its own, whose [snapshot](SceneFrame::snapshot) has only that view.
    ///
    /// There is a `picture` only if one is wanted and something in it has changed. Draw on its `color`, and store the
    /// new handle there. If the frame fails, its readbacks are dropped uncalled.
    fn add_passes<'a>(
        &'a mut self,
        frame: &mut Frame<'a>,
        scene: &SceneFrame<'a>,
        picture: Option<&mut Picture>,
    ) -> Result;
}

/// The shaded scene, before the overlay's shapes go on. Each image has the viewport's extent and one sample a pixel.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Picture {
    /// The tone-mapped colour.
    pub color: ImageHandle,
    /// The draw slot plus one of what is seen at each pixel's centre, or zero. It lasts across frames: only read it.
    pub tokens: ImageHandle,
    /// The reversed depth of the same. It lasts across frames: only read it, or test against it.
    pub depth: ImageHandle,
}

impl Picture {
    /// The format of `color`. Shaders read and write linear values.
    pub const COLOR: Format = Format::R8G8B8A8_SRGB;
    /// The format of `tokens`.
    pub const TOKENS: Format = Format::R32_UINT;
    /// The format of `depth`.
    pub const DEPTH: Format = Format::D32_SFLOAT;
}

/// Fills the window from a [`Packet`](crate::Packet)'s `ui`. A painter lives on the render thread.
pub trait Painter<Ui>: Send {
    /// The window's size in physical pixels, which is zero while it is minimised.
    fn window_extent(&self, ui: &Ui) -> [u32; 2];

    /// Adds the passes that draw all of `window`. `viewport` is the finished picture, unless it is empty or could not
    /// be drawn. The same `ui` may be painted twice, and some are never painted.
    fn paint<'a>(
        &'a mut self,
        frame: &mut Frame<'a>,
        ui: &'a Ui,
        viewport: Option<ImageHandle>,
        window: ImageHandle,
    ) -> Result;

    /// Like [`paint`](Self::paint), with the picture of each view. Unless it is replaced, it paints the first.
    fn paint_views<'a>(
        &'a mut self,
        frame: &mut Frame<'a>,
        ui: &'a Ui,
        views: &[Option<ImageHandle>],
        window: ImageHandle,
    ) -> Result {
        self.paint(frame, ui, views.first().copied().flatten(), window)
    }
}
