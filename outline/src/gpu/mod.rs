//! The render thread's side: outlines from the picture's tokens, and the wire shapes of highlighted icons.
//!
//! The picture already says which draw slot is seen at each pixel. One small pass finds the tiles through which the
//! edge of something highlighted runs, and a second shades only the tiles near those. What is hidden has no pixels and
//! so no outline. X-ray mode first draws the highlighted instances alone, and works from that image instead. In either
//! image, [`ties`] first settles the pixels that surfaces in one place compete for.

mod records;
mod ties;
mod wires;

use std::sync::Arc;

use maquette_renderer::graph::vulkano::pipeline::GraphicsPipeline;
use maquette_renderer::graph::{Access, Blend, Format, Frame, Gpu, GraphicsDesc, ImageDesc, ImageHandle, Load, Result};
use maquette_renderer::{Extension, Filter, Picture, SceneFrame};
use maquette_snapshot::{OutlineStyle, Snapshot};

use self::records::Strokes;
use self::ties::Ties;
use self::wires::Wires;

/// The side of a tile, and the most that an outline is wide, in physical pixels. As in `edges.glsl`.
const TILE: u32 = 8;
const EDGE_TILES: Format = Format::R8_UINT;

/// The renderer extension that draws a snapshot's highlights. With none, it adds no pass.
#[derive(Default)]
pub struct OutlinePasses {
    edges: Option<Edges>,
    ties: Ties,
    wires: Wires,
}

impl Extension for OutlinePasses {
    fn add_passes<'a>(
        &'a mut self,
        frame: &mut Frame<'a>,
        scene: &SceneFrame<'a>,
        picture: Option<&mut Picture>,
    ) -> Result {
        let snapshot = scene.snapshot();
        let Some(picture) = picture.filter(|_| snapshot.has_highlights) else { return Ok(()) };
        let edges = match &mut self.edges {
            Some(edges) => edges,
            unbuilt => unbuilt.insert(Edges::new(frame.gpu())?),
        };
        let whole_image = [Default::default(), snapshot.viewport.extent()];
        let mut highlighted = scene.nearest(frame, "highlights", whole_image, Filter::Highlighted)?;
        let (mut tokens, mut depth) = (picture.tokens, picture.depth);
        if snapshot.options.xray {
            (tokens, depth) = highlighted.clone().finish(frame, "x-ray");
            highlighted.computed = None;
        }
        let tokens = self.ties.settle(frame, scene, highlighted, tokens, depth)?;
        self.wires.draw(frame, scene, picture)?;
        picture.color = edges.draw(frame, scene, tokens, depth, picture.color);
        Ok(())
    }
}

struct Edges {
    find: Arc<GraphicsPipeline>,
    shade: Arc<GraphicsPipeline>,
}

impl Edges {
    fn new(gpu: &Gpu) -> Result<Self> {
        let pipeline = |vertex, fragment, color| {
            gpu.graphics_pipeline(&GraphicsDesc {
                vertex,
                fragment: Some(fragment),
                colors: &[color],
                ..Default::default()
            })
        };
        let find = include_bytes!("../../shaders/spv/find_edges.frag.spv").as_slice();
        let tiles = include_bytes!("../../shaders/spv/outline.vert.spv").as_slice();
        let shade = include_bytes!("../../shaders/spv/outline.frag.spv").as_slice();
        Ok(Self {
            find: pipeline(maquette_renderer::shaders::fullscreen(), find, (EDGE_TILES, Blend::Replace))?,
            shade: pipeline(tiles, shade, (Picture::COLOR, Blend::Premultiplied))?,
        })
    }

    fn draw<'a>(
        &'a self,
        frame: &mut Frame<'a>,
        scene: &SceneFrame<'a>,
        tokens: ImageHandle,
        depth: ImageHandle,
        color: ImageHandle,
    ) -> ImageHandle {
        let tiles = frame.image_desc(tokens).extent.map(|side| side.div_ceil(TILE));
        let (strokes, [finding, shading]) = (strokes(scene.snapshot()), [scene.clone(), scene.clone()]);

        let clutter = frame.create_zeroed_buffer("outline clutter", size_of::<[i32; 4]>() as u64);
        let mut pass = frame.pass("find outline edges");
        scene.declare(&mut pass);
        pass.read(tokens, Access::GraphicsRead);
        pass.read(depth, Access::GraphicsRead);
        let clutter = pass.write(clutter, Access::GraphicsWrite);
        let edge_tiles = pass.create_image("outline tiles", ImageDesc::new(EDGE_TILES, tiles));
        let edge_tiles = pass.color(edge_tiles, Load::DontCare);
        pass.execute(move |commands| {
            commands.bind_graphics(&self.find)?;
            finding.bind(commands)?;
            commands.bind(1, &[(0, tokens.into()), (1, depth.into()), (3, clutter.into())])?;
            commands.draw(0..3, 0..1)
        });

        let mut pass = frame.pass("outline");
        scene.declare(&mut pass);
        [tokens, depth, edge_tiles].into_iter().for_each(|image| pass.read(image, Access::GraphicsRead));
        pass.read(clutter, Access::GraphicsRead);
        let color = pass.color(color, Load::Keep);
        pass.execute(move |commands| {
            commands.bind_graphics(&self.shade)?;
            shading.bind(commands)?;
            commands.bind(1, &[(0, tokens.into()), (1, depth.into()), (2, edge_tiles.into()), (3, clutter.into())])?;
            commands.push(&strokes);
            commands.draw(0..tiles[0] * tiles[1] * 6, 0..1)
        });
        color
    }
}

fn strokes(snapshot: &Snapshot) -> Strokes {
    let OutlineStyle { active, selected, hovered, descendant, .. } = snapshot.outline_style;
    let by_precedence = [active, selected, hovered, descendant];
    Strokes {
        colors: by_precedence.map(|stroke| u32::from_le_bytes(stroke.color)),
        widths: by_precedence.map(|stroke| (stroke.width * snapshot.viewport.scale_factor()).clamp(0.0, TILE as f32)),
        icon: 0,
    }
}
