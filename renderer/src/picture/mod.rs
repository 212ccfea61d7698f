//! The picture of a view: the [`Canvas`] that keeps it, and the passes that draw it.

mod air;
mod behind_glass;
mod bloom;
mod canvas;
mod cascades;
mod grid;
mod lighting;
mod nearest;
mod occlusion;
mod piles;
mod resolve;
mod shading;

use maquette_render_graph::{Blend, Format, Frame, Gpu, GraphicsDesc, Load, RenderGraph, Result, VertexLayout};
use maquette_snapshot::{Overlay, OverlayVertex, Quality, Snapshot};

pub(crate) use self::canvas::{Canvas, Redraw};
use self::lighting::Samplers;
pub use self::nearest::Nearest;
pub(crate) use self::shading::{FAR, depth_test};
use crate::scene::{GpuScene, LampPlan};
use crate::{Picture, SceneFrame};

/// What the pictures of all views are drawn with.
pub(crate) struct PictureKit {
    samplers: Samplers,
    default_quality: Quality,
}

impl PictureKit {
    pub fn new(graph: &mut RenderGraph, default_quality: Quality) -> Result<Self> {
        Ok(Self { samplers: Samplers::new(graph)?, default_quality })
    }

    /// Shares the lamps' atlas out among what the lit views see. It comes before any of them is shaded.
    pub fn plan_lamps(&self, gpu: &Gpu, scene: &mut GpuScene, views: &[&Snapshot], plan: LampPlan) -> Result {
        let resolution = views[0].options.shading.quality.unwrap_or(self.default_quality).shadow_resolution;
        let lit = views.iter().filter(|view| shading::is_lit(view.options.shading.mode) && !view.viewport.is_empty());
        scene.plan_lamps(gpu, &Vec::from_iter(lit.map(|view| &view.viewport)), resolution, plan)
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
