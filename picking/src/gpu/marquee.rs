//! Picks in a rectangle. The GPU sets a bit for each token that it finds, so only those bits are read back.

use std::iter::successors;
use std::sync::Arc;

use glam::UVec2;
use maquette_renderer::graph::vulkano::pipeline::ComputePipeline;
use maquette_renderer::graph::vulkano::pipeline::graphics::rasterization::PolygonMode;
use maquette_renderer::graph::{Access, BufferHandle, Frame, Result};
use maquette_renderer::{Filter, SceneFrame, SurfaceShader};

use super::{EVERY_LAYER, Region, Reply, words};
use crate::Found;

/// The side of a workgroup of `mark_visible.comp`.
const WORKGROUP: u32 = 8;

static MARK_VISIBLE: &[u8] = include_bytes!("../../shaders/spv/mark_visible.comp.spv");
static MARK_ALL: &[u8] = include_bytes!("../../shaders/spv/mark_all.frag.spv");

/// Finds what is nearest at some pixel from `min` up to `max`.
pub(super) fn visible<'a>(
    frame: &mut Frame<'a>,
    scene: &SceneFrame<'a>,
    [min, max]: [UVec2; 2],
    pipeline: &mut Option<Arc<ComputePipeline>>,
    tokens: u32,
    reply: Reply,
) -> Result {
    let pipeline = match pipeline {
        Some(pipeline) => pipeline.clone(),
        None => pipeline.insert(frame.gpu().compute_pipeline(MARK_VISIBLE)?).clone(),
    };
    let (seen, _) = scene.nearest(frame, "marquee", [min, max], Filter::Unlocked)?.finish(frame, "draw for marquee");
    let groups = (max - min).map(|side| side.div_ceil(WORKGROUP));
    let marks = frame.create_zeroed_buffer("marquee marks", size_of_marks(tokens));
    // The picture is followed in the same pass, since one more over the whole image is dear on a software driver.
    let picture = scene.shown().map_or(seen, |(tokens, _)| tokens);
    let (mut pass, scene) = (frame.pass("marquee"), scene.clone());
    scene.declare(&mut pass);
    [seen, picture].into_iter().for_each(|image| pass.read(image, Access::ComputeRead));
    let marks = pass.write(marks, Access::ComputeWrite);
    pass.execute(move |commands| {
        commands.bind_compute(&pipeline)?;
        scene.bind(commands)?;
        commands.bind(2, &[(0, marks.into()), (1, seen.into()), (2, picture.into())])?;
        commands.push(&[min, max]);
        commands.dispatch(groups.extend(1).into())
    });
    read_marks(frame, marks, tokens, reply);
    Ok(())
}

/// Adds to `marks`, which has what lies wholly inside the region, whatever else covers a pixel of it at any depth or
/// has a vertex in it.
pub(super) fn through<'a>(frame: &mut Frame<'a>, region: Region<'a>, marks: BufferHandle, tokens: u32, reply: Reply) {
    let mut pass = region.pass(frame, "x-ray marquee");
    let marks = pass.write(marks, Access::GraphicsWrite);
    pass.execute(move |commands| {
        commands.bind(2, &[(0, marks.into())])?;
        commands.push(&[region.min, region.min + region.size].map(|corner| corner.as_vec2().to_array()));
        let mut shader = SurfaceShader::new(MARK_ALL, &[], Some(EVERY_LAYER));
        region.draw(commands, &shader)?;
        let (features, extensions) =
            (commands.gpu().device().enabled_features(), commands.gpu().device().enabled_extensions());
        // Metal can draw a triangle's edges, but not its corners alone.
        if features.fill_mode_non_solid && (features.point_polygons || !extensions.khr_portability_subset) {
            (shader.polygon_mode, shader.constants) = (PolygonMode::Point, vec![true.into()]);
            region.draw(commands, &shader)?;
        }
        Ok(())
    });
    read_marks(frame, marks, tokens, reply);
}

fn size_of_marks(tokens: u32) -> u64 {
    u64::from(tokens.div_ceil(u32::BITS)) * size_of::<u32>() as u64
}

fn read_marks(frame: &mut Frame<'_>, marks: BufferHandle, tokens: u32, reply: Reply) {
    frame.read_back_buffer(marks, 0..size_of_marks(tokens), move |bytes| {
        let found = (0..).zip(words(bytes)).flat_map(|(index, word)| {
            let remainders = successors(Some(word), |bits| Some(bits & bits.wrapping_sub(1)));
            remainders.take_while(|&bits| bits != 0).map(move |bits| index * u32::BITS + bits.trailing_zeros())
        });
        reply.send(Found::Tokens(found.collect()));
    });
}
