//! The viewport's picture, which is kept between frames in two stages.
//!
//! The *shaded* scene, with its tokens and depth, is drawn again only when the scene, the camera or the options change.
//! The *finished* picture is a copy of it with outlines and overlay shapes on top, so hovering costs no geometry, and
//! a frame in which only the panels changed costs nothing here.

mod cascades;
mod lighting;
mod nearest;
mod occlusion;
mod resolve;
mod shading;

use std::sync::Arc;

use crossbeam_channel::Sender;
use glam::Affine3A;
use maquette_render_graph::{
    Blend, Format, Frame, Gpu, GraphicsDesc, ImageDesc, ImageHandle, Load, RenderGraph, Result, VertexLayout,
};
use maquette_snapshot::{OutlineStyle, Overlay, OverlayVertex, Quality, Snapshot, ViewOptions};
use maquette_viewport::Viewport;
use vulkano::image::{Image, ImageUsage};

use self::lighting::Samplers;
pub use self::nearest::Nearest;
pub(crate) use self::shading::{FAR, depth_test};
use crate::scene::{self, Tally};
use crate::{Picture, RenderError, SceneFrame};

/// How much of the picture a frame draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Redraw {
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

pub(crate) struct Canvas {
    images: Option<Images>,
    samplers: Samplers,
    default_quality: Quality,
    outdated: Redraw,
    view: (Viewport, ViewOptions, Affine3A),
    feedback: (usize, bool, OutlineStyle),
    overlay: Overlay,
}

impl Canvas {
    pub fn new(graph: &mut RenderGraph, default_quality: Quality) -> Result<Self> {
        Ok(Self {
            images: None,
            samplers: Samplers::new(graph)?,
            default_quality,
            outdated: Redraw::Everything,
            view: Default::default(),
            feedback: Default::default(),
            overlay: Overlay::default(),
        })
    }

    pub fn invalidate(&mut self) {
        self.outdated = Redraw::Everything;
    }

    /// Frees the images.
    pub fn release(&mut self) {
        self.images = None;
    }

    pub fn note_changes(&mut self, snapshot: &Snapshot, scene_changed: bool) {
        let view = (snapshot.viewport, snapshot.options, snapshot.world_from_grid);
        let feedback = (snapshot.highlights.len as usize, snapshot.has_highlights, snapshot.outline_style);
        let highlights_changed = scene::changes(&snapshot.highlights, self.feedback.0);
        if scene_changed || view != self.view {
            self.invalidate();
        } else if highlights_changed || feedback != self.feedback || snapshot.overlay != self.overlay {
            self.outdated = self.outdated.max(Redraw::Feedback);
        }
        (self.view, self.feedback) = (view, feedback);
        self.overlay.vertices.clone_from(&snapshot.overlay.vertices);
        self.overlay.depths.clone_from(&snapshot.overlay.depths);
    }

    /// Fits the images to the viewport, and says what is out of date.
    pub fn prepare(&mut self, gpu: &Gpu, snapshot: &Snapshot) -> Result<Redraw, RenderError> {
        let extent = snapshot.viewport.extent();
        let limit = gpu.device().physical_device().properties().max_image_dimension2_d;
        if extent.max_element() > limit {
            return Err(RenderError::TooLarge(extent.max_element(), limit));
        }
        if self.images.as_ref().is_none_or(|images| images.shaded.extent() != [extent.x, extent.y, 1]) {
            self.release();
            self.invalidate();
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
        &'a self,
        frame: &mut Frame<'a>,
        scene: &SceneFrame<'a>,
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
            let quality = scene.snapshot.options.shading.quality.unwrap_or(self.default_quality);
            shaded = shading::draw(frame, scene, &self.samplers, quality, shaded, tally)?;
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

    pub fn finished(&self, frame: &mut Frame<'_>) -> Option<ImageHandle> {
        Some(frame.import_image("viewport", &self.images.as_ref()?.finished))
    }

    pub fn commit(&mut self, drawn: Redraw) {
        if drawn == self.outdated {
            self.outdated = Redraw::Nothing;
        }
    }
}

/// Draws the snapshot's flat shapes over the picture.
pub(crate) fn draw_overlay<'a>(frame: &mut Frame<'a>, scene: &SceneFrame<'a>, picture: Picture) -> Result {
    const VERTICES: VertexLayout<'static> = VertexLayout {
        stride: size_of::<OverlayVertex>() as u32,
        per_instance: false,
        attributes: &[(Format::R32G32_SFLOAT, 0), (Format::R8G8B8A8_UNORM, 8)],
    };
    const DEPTHS: VertexLayout<'static> =
        VertexLayout { stride: 4, per_instance: false, attributes: &[(Format::R32_SFLOAT, 0)] };
    let Overlay { vertices, depths, .. } = &scene.snapshot.overlay;
    if vertices.is_empty() {
        return Ok(());
    }
    let mut depths = if scene.snapshot.options.xray { Vec::new() } else { depths.clone() };
    depths.resize(vertices.len(), Overlay::IN_FRONT);
    let (staged, staged_depths, scene) = (frame.stage(vertices)?, frame.stage(&depths)?, scene.clone());
    let mut pass = frame.pass("overlay");
    scene.declare(&mut pass);
    _ = pass.color(picture.color, Load::Keep);
    pass.depth_test(picture.depth);
    pass.execute(move |commands| {
        let desc = GraphicsDesc {
            vertex: spirv!("overlay.vert"),
            fragment: Some(spirv!("overlay.frag")),
            vertex_buffers: &[VERTICES, DEPTHS],
            depth: depth_test(false),
            colors: &[(Picture::COLOR, Blend::Premultiplied)],
            ..Default::default()
        };
        scene.stored.pipelines.bind_graphics(commands, &desc)?;
        scene.bind(commands)?;
        commands.bind_vertices(0, staged)?;
        commands.bind_vertices(1, staged_depths)?;
        commands.draw(0..vertices.len() as u32, 0..1)
    });
    Ok(())
}
