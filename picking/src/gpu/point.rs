//! Picks at one pixel: the nearest thing, or everything.

use glam::UVec2;
use maquette_renderer::SurfaceShader;
use maquette_renderer::graph::{Access, Frame};

use super::{EVERY_LAYER, Region, Reply, words};
use crate::{Found, Patch, Sample, Token};

/// How many fragments a stack holds. Of more, some that are hidden go unlisted.
const MAX_LAYERS: u64 = 16_384;

static LAYERS: &[u8] = include_bytes!("../../shaders/spv/layers.frag.spv");

pub(super) fn nearest<'a>(frame: &mut Frame<'a>, region: &Region<'a>, pixel: UVec2, tolerance: u32, reply: Reply) {
    choose(frame, region, pixel, tolerance, |chosen| reply.send(Found::Samples(Vec::from_iter(chosen))));
}

/// What a plain click would choose comes first, and then the rest of the pixel's layers.
pub(super) fn stack<'a>(frame: &mut Frame<'a>, region: &Region<'a>, pixel: UVec2, tolerance: u32, reply: Reply) {
    let (sender, chosen) = crossbeam_channel::bounded(1);
    choose(frame, region, pixel, tolerance, move |sample| sender.send(sample).unwrap_or_default());

    // The count takes the place of one layer.
    let size = (1 + MAX_LAYERS) * size_of::<[u32; 2]>() as u64;
    let layers = frame.create_zeroed_buffer("pick layers", size);
    let region = Region { min: pixel, size: UVec2::ONE, ..region.clone() };
    let mut pass = region.pass(frame, "pick layers");
    let layers = pass.write(layers, Access::GraphicsWrite);
    pass.execute(move |commands| {
        commands.bind(2, &[(0, layers.into())])?;
        region.draw(commands, &SurfaceShader::new(LAYERS, &[], Some(EVERY_LAYER)))
    });

    // Readbacks are delivered in the order in which they were added.
    frame.read_back_buffer(layers, 0..size, move |bytes| {
        let Ok(chosen) = chosen.try_recv() else { return };
        let layers = tokens_and_depths(bytes).skip(1).take_while(|&(token, _)| token != 0);
        let mut samples = Vec::from_iter(layers.map(|(token, depth)| Sample { token, pixel, depth }));
        let front_to_back = |a: &Sample, b: &Sample| b.depth.total_cmp(&a.depth);
        samples.sort_by(|a, b| a.token.cmp(&b.token).then(front_to_back(a, b)));
        samples.dedup_by_key(|sample| sample.token);
        samples.retain(|sample| chosen.is_none_or(|chosen| chosen.token != sample.token));
        samples.sort_by(front_to_back);
        reply.send(Found::Samples(chosen.into_iter().chain(samples).collect()));
    });
}

fn choose<'a>(
    frame: &mut Frame<'a>,
    region: &Region<'a>,
    pixel: UVec2,
    tolerance: u32,
    deliver: impl FnOnce(Option<Sample>) + Send + 'static,
) {
    let (seen, min, size) = (region.draw_nearest(frame), region.min, region.size);
    let seen = region.shown.clone().map_or(seen, |shown| shown.overrule(frame, seen, min));
    frame.read_back_image(seen, [0, 0], size.into(), move |bytes| {
        let (tokens, depths): (Vec<_>, Vec<_>) = tokens_and_depths(bytes).unzip();
        deliver(Patch { min, size, tokens: &tokens, depths: &depths }.choose(pixel, tolerance));
    });
}

fn tokens_and_depths(bytes: &[u8]) -> impl Iterator<Item = (Token, f32)> {
    let mut words = words(bytes);
    std::iter::from_fn(move || Some((words.next()?, f32::from_bits(words.next()?))))
}
