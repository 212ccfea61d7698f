//! Spreads the light that is brighter than white, as a lens does.
//!
//! It is gathered into a small image, which is halved again and again. On the way back up, each size is mixed with the
//! blur of those below. Every step is a weighted mean, so no light is made or lost, and none flickers. The sizes follow
//! the view's shape and not its pixels, so the glow looks the same in any window. After Jimenez, "Next Generation Post
//! Processing in Call of Duty: Advanced Warfare".

use glam::UVec2;
use maquette_render_graph::{Access, Binding, Format, Frame, ImageDesc, ImageHandle};

use super::lighting::Samplers;
use crate::SceneFrame;

const FORMAT: Format = Format::R16G16B16A16_SFLOAT;
/// The height of the largest image.
const ROWS: u32 = 256;
const HALVINGS: u32 = 5;
/// The side of a workgroup of the shaders.
const WORKGROUP: u32 = 8;

/// Returns what `glowing` in `bloom.glsl` takes from the radiance, spread out.
pub(super) fn draw<'a>(
    frame: &mut Frame<'a>,
    scene: &SceneFrame<'a>,
    samplers: &'a Samplers,
    radiance: ImageHandle,
) -> ImageHandle {
    let source = frame.image_desc(radiance);
    let pipelines = &scene.stored.pipelines;
    // `kept` is the second input's share of the result.
    let mut filter = |name: &str, shader: &'static [u8], inputs: [ImageHandle; 2], extent: UVec2, kept: f32| {
        let mut pass = frame.pass(name);
        for input in inputs {
            pass.read(input, Access::ComputeRead);
        }
        let output = pass.create_image(name, ImageDesc::new(FORMAT, extent.into()));
        let output = pass.write(output, Access::ComputeWrite);
        pass.execute(move |commands| {
            let [first, second] = inputs.map(|input| Binding::sampled(input, &samplers.linear));
            pipelines.bind_compute(commands, shader)?;
            commands.bind(0, &[(0, first), (1, second), (2, output.into())])?;
            commands.push(&kept);
            commands.dispatch(extent.map(|side| side.div_ceil(WORKGROUP)).extend(1).into())
        });
        output
    };

    let largest = largest_extent(source.extent);
    let gather = if source.samples > 1 { spirv!("gather_glow_samples.comp") } else { spirv!("gather_glow.comp") };
    let blur = spirv!("blur_glow.comp");
    let mut glow = filter("bloom", gather, [radiance; 2], largest, 0.0);
    let mut larger = Vec::new();
    for level in 1..=HALVINGS {
        larger.push(glow);
        glow = filter(&format!("bloom down {level}"), blur, [glow; 2], largest >> level, 0.0);
    }
    for level in (0..HALVINGS).rev() {
        // This leaves every size with an equal share.
        let kept = 1.0 / (HALVINGS - level + 1) as f32;
        glow = filter(&format!("bloom up {level}"), blur, [glow, larger[level as usize]], largest >> level, kept);
    }
    glow
}

/// Nearly the view's shape, and a size that halves exactly.
fn largest_extent([width, height]: [u32; 2]) -> UVec2 {
    let smallest_columns = ((ROWS >> HALVINGS) * width + height / 2) / height;
    UVec2::new(smallest_columns.clamp(1, 64) << HALVINGS, ROWS)
}
