//! The render thread's side: passes that answer pick requests.
//!
//! Each request culls the scene to its own few pixels and draws what is left, without locked instances, into an image
//! of just that size. The renderer's vertex shader, matrix and viewport size are used unchanged, only shifted by whole
//! pixels, so the same pixels are covered as in the picture; and no picture has to be drawn for a pick.
//!
//! Of surfaces in one plane, though, rounding and the order of drawing decide which is nearest, and both differ from
//! pass to pass. So where there is a picture, what it shows overrules the pick's own image, unless that is locked.

mod marquee;
mod point;

use std::sync::Arc;

use crossbeam_channel::{Receiver, Sender};
use glam::UVec2;
use maquette_renderer::graph::vulkano::pipeline::graphics::depth_stencil::CompareOp;
use maquette_renderer::graph::vulkano::pipeline::{ComputePipeline, GraphicsPipeline};
use maquette_renderer::graph::{
    Access, Blend, Commands, Depth, Format, Frame, GraphicsDesc, ImageDesc, ImageHandle, Load, PassBuilder, Result,
};
use maquette_renderer::{DrawList, Extension, Filter, Picture, SceneFrame, SurfaceShader, Waker};
use maquette_snapshot::PickQuery;

use crate::{Answer, Found, Patch};

/// A token and the bits of its depth.
const SEEN: Format = Format::R32G32_UINT;
const NEAREST: Depth = Depth::new(Picture::DEPTH, CompareOp::GreaterOrEqual, true);
const EVERY_LAYER: Depth = Depth::new(Picture::DEPTH, CompareOp::Always, false);

static PATCH: &[u8] = include_bytes!("../../shaders/spv/patch.frag.spv");
static FOLLOW_PICTURE: &[u8] = include_bytes!("../../shaders/spv/follow_picture.frag.spv");

/// The renderer extension that answers the requests in snapshots, each exactly once.
pub struct PickPasses {
    answers: Sender<Answer>,
    /// For each view. They are drawn in turn, so ids rise only within one.
    last_ids: Vec<u64>,
    mark_visible: Option<Arc<ComputePipeline>>,
    follow_picture: Option<Arc<GraphicsPipeline>>,
}

impl PickPasses {
    /// The extension, and where its answers arrive. Hand them to [`Picker::poll`](crate::Picker::poll).
    pub fn new() -> (Self, Receiver<Answer>) {
        let (answers, receiver) = crossbeam_channel::unbounded();
        (Self { answers, last_ids: Vec::new(), mark_visible: None, follow_picture: None }, receiver)
    }
}

impl Extension for PickPasses {
    fn add_passes<'a>(&'a mut self, frame: &mut Frame<'a>, scene: &SceneFrame<'a>, _: Option<&mut Picture>) -> Result {
        let snapshot = scene.snapshot();
        let extent = snapshot.viewport.extent();
        let view = scene.view_index();
        if view >= self.last_ids.len() {
            self.last_ids.resize(view + 1, 0);
        }
        for request in &snapshot.picks {
            if request.id <= self.last_ids[view] {
                continue;
            }
            self.last_ids[view] = request.id;
            let reply = Reply { id: request.id, found: Found::NotDrawn, to: self.answers.clone(), wake: scene.waker() };
            let (min, max) = match request.query {
                PickQuery::Point { pixel, tolerance } | PickQuery::Stack { pixel, tolerance } => {
                    let is_inside = pixel.cmplt(extent).all();
                    if is_inside { Patch::bounds(pixel, tolerance, extent) } else { (pixel, pixel) }
                }
                PickQuery::Marquee { min, max, .. } => (min, max.min(extent)),
                _ => continue,
            };
            if min.cmpge(max).any() {
                continue;
            }
            let (corners, tokens) = ([min, max], snapshot.instances.len + 1);
            let shown = Shown::of(frame, scene, &mut self.follow_picture)?;
            let region = |list| Region { list, min, size: max - min, extent, shown };
            match request.query {
                PickQuery::Point { pixel, tolerance } => {
                    let list = scene.cull(frame, "cull for pick", corners, Filter::Unlocked)?;
                    point::nearest(frame, &region(list), pixel, tolerance, reply);
                }
                PickQuery::Stack { pixel, tolerance } => {
                    let list = scene.cull(frame, "cull for pick", corners, Filter::Unlocked)?;
                    point::stack(frame, &region(list), pixel, tolerance, reply);
                }
                PickQuery::Marquee { xray: true, .. } => {
                    let (list, enclosed) = scene.cull_crossing(frame, "cull for marquee", corners, Filter::Unlocked)?;
                    marquee::through(frame, region(list), enclosed, tokens, reply);
                }
                PickQuery::Marquee { xray: false, .. } => {
                    marquee::visible(frame, scene, corners, &mut self.mark_visible, tokens, reply)?;
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// Answers a request when it is dropped, so that one whose frame fails or is skipped still ends.
struct Reply {
    id: u64,
    found: Found,
    to: Sender<Answer>,
    wake: Waker,
}

impl Reply {
    fn send(mut self, found: Found) {
        self.found = found;
    }
}

impl Drop for Reply {
    fn drop(&mut self) {
        let found = std::mem::replace(&mut self.found, Found::NotDrawn);
        if self.to.send(Answer { id: self.id, found }).is_ok() {
            (self.wake)();
        }
    }
}

/// A rectangle of the viewport image, and what may cover it.
#[derive(Clone)]
struct Region<'a> {
    list: DrawList<'a>,
    min: UVec2,
    size: UVec2,
    /// The size of the whole image.
    extent: UVec2,
    shown: Option<Shown<'a>>,
}

impl<'a> Region<'a> {
    /// Starts a pass that draws the region, with a depth buffer of its own.
    fn pass<'f>(&self, frame: &'f mut Frame<'a>, name: &str) -> PassBuilder<'f, 'a> {
        let mut pass = frame.pass(name);
        self.list.declare(&mut pass);
        let depth = pass.create_image("pick depth", ImageDesc::new(Picture::DEPTH, self.size.into()));
        _ = pass.depth(depth, Load::Clear(0.0.into()));
        pass
    }

    fn draw(&self, commands: &mut Commands<'_>, shader: &SurfaceShader) -> Result {
        commands.set_viewport((-self.min.as_vec2()).into(), self.extent.as_vec2().into())?;
        self.list.draw(commands, &shader.clone().shapes_only())
    }

    /// Adds the pass that makes the region's image of [`SEEN`].
    fn draw_nearest(&self, frame: &mut Frame<'a>) -> ImageHandle {
        let mut pass = self.pass(frame, "pick");
        let seen = pass.create_image("pick tokens", ImageDesc::new(SEEN, self.size.into()));
        let seen = pass.color(seen, Load::Clear([0_u32; 4].into()));
        let region = self.clone();
        pass.execute(move |commands| {
            region.draw(commands, &SurfaceShader::new(PATCH, &[(SEEN, Blend::Replace)], Some(NEAREST)))
        });
        seen
    }
}

/// The picture that the user is looking at.
#[derive(Clone)]
struct Shown<'a> {
    scene: SceneFrame<'a>,
    tokens: ImageHandle,
    depth: ImageHandle,
    pipeline: Arc<GraphicsPipeline>,
}

impl<'a> Shown<'a> {
    fn of(
        frame: &Frame<'a>,
        scene: &SceneFrame<'a>,
        pipeline: &mut Option<Arc<GraphicsPipeline>>,
    ) -> Result<Option<Self>> {
        let Some((tokens, depth)) = scene.shown() else { return Ok(None) };
        let pipeline = match pipeline {
            Some(pipeline) => pipeline,
            None => pipeline.insert(frame.gpu().graphics_pipeline(&GraphicsDesc {
                vertex: maquette_renderer::shaders::fullscreen(),
                fragment: Some(FOLLOW_PICTURE),
                colors: &[(SEEN, Blend::Replace)],
                ..Default::default()
            })?),
        };
        Ok(Some(Self { scene: scene.clone(), tokens, depth, pipeline: pipeline.clone() }))
    }

    /// Adds the pass that copies its unlocked pixels into an image of [`SEEN`] that starts at the pixel `origin`.
    fn overrule(self, frame: &mut Frame<'a>, seen: ImageHandle, origin: UVec2) -> ImageHandle {
        let mut pass = frame.pass("pick follows picture");
        self.scene.declare(&mut pass);
        [self.tokens, self.depth].into_iter().for_each(|image| pass.read(image, Access::GraphicsRead));
        let seen = pass.color(seen, Load::Keep);
        pass.execute(move |commands| {
            commands.bind_graphics(&self.pipeline)?;
            self.scene.bind(commands)?;
            commands.bind(1, &[(0, self.tokens.into()), (1, self.depth.into())])?;
            commands.push(&origin.to_array());
            commands.draw(0..3, 0..1)
        });
        seen
    }
}

fn words(bytes: &[u8]) -> impl Iterator<Item = u32> {
    bytes.as_chunks().0.iter().map(|&word| u32::from_ne_bytes(word))
}
