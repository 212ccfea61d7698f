//! What is seen through glass: a copy of the opaque scene and the sky, with ever more blurred levels.
//! `behind_glass.glsl` reads it.

use maquette_render_graph::{Access, Format, Frame, ImageDesc, ImageHandle};

use crate::SceneFrame;

/// The fourth channel is a depth, for which a half would be too coarse.
const FORMAT: Format = Format::R32G32B32A32_SFLOAT;
/// The side of a workgroup of its shaders.
const WORKGROUP: u32 = 8;

pub(super) fn draw<'a>(
    frame: &mut Frame<'a>,
    scene: &SceneFrame<'a>,
    radiance: ImageHandle,
    depth: ImageHandle,
) -> ImageHandle {
    let (ImageDesc { extent, samples, .. }, pipelines) = (frame.image_desc(radiance), &scene.stored.pipelines);
    // The coarsest level is two to four texels along its shorter side.
    let desc = ImageDesc::new(FORMAT, extent).with_mips(extent[0].min(extent[1]).ilog2());
    let image = frame.create_image("behind glass", desc);
    let copy = if samples > 1 { spirv!("behind_glass_copy_samples.comp") } else { spirv!("behind_glass_copy.comp") };
    for level in 0..desc.mips {
        let image = frame.latest(image);
        let (name, shader, sources) = match level {
            0 => ("copy behind glass", copy, vec![radiance, depth]),
            _ => ("blur behind glass", spirv!("behind_glass_halve.comp"), vec![image.mip(level - 1)]),
        };
        let mut pass = frame.pass(name);
        for &source in &sources {
            pass.read(source, Access::ComputeRead);
        }
        let written = pass.write(image.mip(level), Access::ComputeWrite).mip(level);
        let [across, down] = desc.mip_extent(level).map(|side| side.div_ceil(WORKGROUP));
        pass.execute(move |commands| {
            let images = std::iter::once(written).chain(sources);
            pipelines.bind_compute(commands, shader)?;
            commands.bind(0, &Vec::from_iter((0..).zip(images.map(Into::into))))?;
            commands.dispatch([across, down, 1])
        });
    }
    frame.latest(image)
}
