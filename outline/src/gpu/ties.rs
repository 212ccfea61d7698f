//! Of two surfaces in one place, such as a copy on its original, the picture shows whichever was drawn last. For
//! outlines the highlighted one must count, so the highlighted instances are drawn once more, over a copy of the tokens.
//! They take only the pixels where they are level with what is seen, so whatever is in front still hides them.

use std::sync::Arc;

use maquette_renderer::graph::vulkano::pipeline::GraphicsPipeline;
use maquette_renderer::graph::vulkano::pipeline::graphics::depth_stencil::CompareOp;
use maquette_renderer::graph::{
    Access, Blend, Depth, Format, Frame, GraphicsDesc, ImageDesc, ImageHandle, Load, Result,
};
use maquette_renderer::{Nearest, Picture, SceneFrame, SurfaceShader};

static WIN_TIES: &[u8] = include_bytes!("../../shaders/spv/win_ties.frag.spv");
const COLORS: [(Format, Blend); 1] = [(Picture::TOKENS, Blend::Replace)];
/// A depth attachment that holds no depths, but the precedence of each pixel's stroke.
const PRECEDENCE: Format = Format::D16_UNORM;

#[derive(Default)]
pub(super) struct Ties {
    /// Without computed surfaces, and with them.
    start: [Option<Arc<GraphicsPipeline>>; 2],
}

impl Ties {
    /// Returns `tokens` as they would be if the highlighted instances had won every tie at `depth`.
    pub fn settle<'a>(
        &mut self,
        frame: &mut Frame<'a>,
        scene: &SceneFrame<'a>,
        highlighted: Nearest<'a>,
        tokens: ImageHandle,
        depth: ImageHandle,
    ) -> Result<ImageHandle> {
        let has_computed = highlighted.computed.is_some();
        let desc = GraphicsDesc {
            vertex: maquette_renderer::shaders::fullscreen(),
            fragment: Some(include_bytes!("../../shaders/spv/start_ties.frag.spv")),
            constants: &[has_computed.into()],
            colors: &COLORS,
            depth: Some(Depth::new(PRECEDENCE, CompareOp::Always, has_computed)),
            ..Default::default()
        };
        let start = match &mut self.start[usize::from(has_computed)] {
            Some(pipeline) => pipeline.clone(),
            unbuilt => unbuilt.insert(frame.gpu().graphics_pipeline(&desc)?).clone(),
        };

        let (extent, scene) = (frame.image_desc(tokens).extent, scene.clone());
        let (computed_tokens, computed_depth) = highlighted.computed.unwrap_or((tokens, depth));
        let inputs = [tokens, depth, computed_tokens, computed_depth];
        let mut pass = frame.pass("outline ties");
        highlighted.rest.declare(&mut pass);
        scene.declare(&mut pass);
        for image in inputs {
            pass.read(image, Access::GraphicsRead);
        }
        let settled = pass.create_image("outline tokens", ImageDesc::new(Picture::TOKENS, extent));
        let settled = pass.color(settled, Load::DontCare);
        let precedence = pass.create_image("outline precedence", ImageDesc::new(PRECEDENCE, extent));
        _ = pass.depth(precedence, Load::Clear(0.0.into()));
        pass.execute(move |commands| {
            commands.bind_graphics(&start)?;
            scene.bind(commands)?;
            commands.bind(2, &Vec::from_iter((0..).zip(inputs.map(Into::into))))?;
            commands.draw(0..3, 0..1)?;

            let by_precedence = Depth::new(PRECEDENCE, CompareOp::Greater, true);
            highlighted.rest.draw(commands, &SurfaceShader::new(WIN_TIES, &COLORS, Some(by_precedence)).shapes_only())
        });
        Ok(settled)
    }
}
