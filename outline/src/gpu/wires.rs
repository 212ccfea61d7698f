//! The range, frustum or box of each selected or hovered icon: one indirect, instanced draw for each kind of icon.

use std::sync::Arc;

use maquette_renderer::graph::vulkano::pipeline::GraphicsPipeline;
use maquette_renderer::graph::vulkano::pipeline::graphics::depth_stencil::CompareOp;
use maquette_renderer::graph::{Blend, Depth, Format, Frame, GraphicsDesc, Load, Result, VertexLayout};
use maquette_renderer::{Picture, SceneFrame};
use maquette_snapshot::Icon;

use super::{Strokes, strokes};

/// The segments of a circle, as in `wire.vert`.
const CIRCLE: u32 = 48;

#[derive(Default)]
pub(super) struct Wires {
    /// Without x-ray, and with it.
    pipelines: [Option<Arc<GraphicsPipeline>>; 2],
}

impl Wires {
    pub fn draw<'a>(&mut self, frame: &mut Frame<'a>, scene: &SceneFrame<'a>, picture: &mut Picture) -> Result {
        let Some(icons) = scene.cull_highlighted_icons(frame, |icon| segments(icon) * 6)? else { return Ok(()) };
        let (xray, strokes) = (scene.snapshot().options.xray, strokes(scene.snapshot()));
        let compare = if xray { CompareOp::Always } else { CompareOp::GreaterOrEqual };
        let desc = GraphicsDesc {
            vertex: include_bytes!("../../shaders/spv/wire.vert.spv"),
            fragment: Some(include_bytes!("../../shaders/spv/wire.frag.spv")),
            vertex_buffers: &[VertexLayout { stride: 4, per_instance: true, attributes: &[(Format::R32_UINT, 0)] }],
            colors: &[(Picture::COLOR, Blend::Premultiplied)],
            depth: Some(Depth::new(Picture::DEPTH, compare, false)),
            ..Default::default()
        };
        let pipeline = match &mut self.pipelines[usize::from(xray)] {
            Some(pipeline) => pipeline.clone(),
            unbuilt => unbuilt.insert(frame.gpu().graphics_pipeline(&desc)?).clone(),
        };

        let mut pass = frame.pass("wire shapes");
        icons.declare(&mut pass);
        picture.color = pass.color(picture.color, Load::Keep);
        pass.depth_test(picture.depth);
        pass.execute(move |commands| {
            commands.bind_graphics(&pipeline)?;
            icons.draw(commands, |commands, icon| commands.push(&Strokes { icon: icon as u32, ..strokes }))
        });
        Ok(())
    }
}

fn segments(icon: Icon) -> u32 {
    match icon {
        Icon::Proxy | Icon::OrthographicCamera => 12,
        Icon::Camera => 8,
        Icon::DirectionalLight | Icon::SpotLight => CIRCLE + 4,
        Icon::PointLight => 3 * CIRCLE,
        _ => 3,
    }
}
