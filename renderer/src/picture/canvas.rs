//! One view's picture, which is kept between frames in two stages.
//!
//! The *shaded* scene, with its tokens and depth, is drawn again only when the scene, the camera or the options change.
//! The *finished* picture is a copy of it with outlines and overlay shapes on top, so hovering costs no geometry, and
//! a frame in which only the panels or another view changed costs nothing here.

use std::sync::Arc;

use crossbeam_channel::Sender;
use glam::Affine3A;
use maquette_render_graph::{Frame, Gpu, ImageDesc, ImageHandle, Result};
use maquette_snapshot::{Atmosphere, OutlineStyle, Overlay, Snapshot, ViewOptions};
use maquette_viewport::Viewport;
use vulkano::image::{Image, ImageUsage};

use super::{PictureKit, shading};
use crate::scene::Tally;
use crate::{Picture, RenderError, SceneFrame};

/// How much of the picture a frame draws.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Redraw {
    #[default]
    Nothing,
    Feedback,
    Everything,
}

struct Images {
    shaded: Arc<Image>,
    tokens: Arc<Image>,
    depth: Arc<Image>,
    finished: Arc<Image>,
}

/// What decides the shaded scene, besides the scene's tables and assets.
#[derive(Default, PartialEq)]
struct ShadingInputs {
    viewport: Viewport,
    options: ViewOptions,
    world_from_grid: Affine3A,
    atmosphere: Atmosphere,
}

/// What decides the outlines, besides the highlights themselves.
#[derive(Default, PartialEq)]
struct OutlineInputs {
    has_highlights: bool,
    style: OutlineStyle,
}

#[derive(Default)]
pub(crate) struct Canvas {
    images: Option<Images>,
    outdated: Redraw,
    shading: ShadingInputs,
    outlines: OutlineInputs,
    overlay: Overlay,
}

impl Canvas {
    /// Notes that at least this much must be drawn again.
    pub fn outdate(&mut self, redraw: Redraw) {
        self.outdated = self.outdated.max(redraw);
    }

    /// Frees the images.
    pub fn release(&mut self) {
        self.images = None;
    }

    /// Compares a snapshot of this view with the one before, in all but the updates of its tables.
    pub fn note_changes(&mut self, snapshot: &Snapshot) {
        let Snapshot { viewport, options, world_from_grid, has_highlights, outline_style, .. } = *snapshot;
        let shading = ShadingInputs { viewport, options, world_from_grid, atmosphere: snapshot.atmosphere.clone() };
        if shading != self.shading {
            self.shading = shading;
            self.outdate(Redraw::Everything);
        }
        let outlines = OutlineInputs { has_highlights, style: outline_style };
        if outlines != self.outlines {
            self.outlines = outlines;
            self.outdate(Redraw::Feedback);
        }
        if snapshot.overlay != self.overlay {
            // Field by field, which reuses the memory.
            self.overlay.vertices.clone_from(&snapshot.overlay.vertices);
            self.overlay.depths.clone_from(&snapshot.overlay.depths);
            self.outdate(Redraw::Feedback);
        }
    }

    /// Fits the images to the viewport, and says what is out of date.
    pub fn prepare(&mut self, gpu: &Gpu, viewport: &Viewport) -> Result<Redraw, RenderError> {
        let extent = viewport.extent();
        let limit = gpu.device().physical_device().properties().max_image_dimension2_d;
        if extent.max_element() > limit {
            return Err(RenderError::TooLarge(extent.max_element(), limit));
        }
        if self.images.as_ref().is_none_or(|images| images.shaded.extent() != [extent.x, extent.y, 1]) {
            // The old images go first, to make room for the new.
            self.release();
            self.outdate(Redraw::Everything);
            let image = |format, usage| {
                let usage = usage | ImageUsage::SAMPLED | ImageUsage::TRANSFER_SRC;
                gpu.create_image(ImageDesc::new(format, extent.into()), usage)
            };
            self.images = Some(Images {
                shaded: image(Picture::COLOR, ImageUsage::COLOR_ATTACHMENT)?,
                tokens: image(Picture::TOKENS, ImageUsage::COLOR_ATTACHMENT)?,
                depth: image(Picture::DEPTH, ImageUsage::DEPTH_STENCIL_ATTACHMENT)?,
                finished: image(Picture::COLOR, ImageUsage::COLOR_ATTACHMENT | ImageUsage::TRANSFER_DST)?,
            });
        }
        Ok(self.outdated)
    }

    /// Adds the passes that bring the picture to where extensions draw on it.
    pub fn draw<'a>(
        &self,
        frame: &mut Frame<'a>,
        scene: &SceneFrame<'a>,
        kit: &'a PictureKit,
        redraw: Redraw,
        tally: Option<Sender<Tally>>,
    ) -> Result<Option<Picture>> {
        let Some(images) = self.images.as_ref().filter(|_| redraw != Redraw::Nothing) else { return Ok(None) };
        let mut shaded = Picture {
            color: frame.import_image("shaded", &images.shaded),
            tokens: frame.import_image("tokens", &images.tokens),
            depth: frame.import_image("depth", &images.depth),
        };
        if redraw == Redraw::Everything {
            let quality = scene.snapshot.options.shading.quality.unwrap_or(kit.default_quality);
            shaded = shading::draw(frame, scene, &kit.samplers, quality, shaded, tally)?;
        }
        let finished = frame.import_image("viewport", &images.finished);
        Ok(Some(Picture { color: frame.blit(shaded.color, finished), ..shaded }))
    }

    /// The tokens and depth, if they are up to date now that `drawn` has been added to the frame.
    pub fn shown(&self, frame: &mut Frame<'_>, drawn: Redraw) -> Option<(ImageHandle, ImageHandle)> {
        let is_current = self.outdated != Redraw::Everything || drawn == Redraw::Everything;
        let images = self.images.as_ref().filter(|_| is_current)?;
        Some((frame.import_image("tokens", &images.tokens), frame.import_image("depth", &images.depth)))
    }

    /// The picture as it was last drawn, in this frame or an earlier one.
    pub fn finished(&self, frame: &mut Frame<'_>) -> Option<ImageHandle> {
        Some(frame.import_image("viewport", &self.images.as_ref()?.finished))
    }

    /// Follows the submission of a frame that drew this much.
    pub fn commit(&mut self, drawn: Redraw) {
        if drawn == self.outdated {
            self.outdated = Redraw::Nothing;
        }
    }
}
