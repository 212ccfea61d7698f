//! Ambient occlusion from the depth of the opaque surfaces: a noisy estimate, and then a blur.

use maquette_render_graph::{Access, Binding, Format, Frame, ImageDesc, ImageHandle};

use super::lighting::Samplers;
use crate::SceneFrame;

/// The one format of a single channel that every device lets a compute shader write.
const FORMAT: Format = Format::R32_SFLOAT;
/// The side of a workgroup of both shaders.
const WORKGROUP: u32 = 8;

/// Returns how much of the sky each pixel sees.
pub(super) fn draw<'a>(
    frame: &mut Frame<'a>,
    scene: &SceneFrame<'a>,
    samplers: &'a Samplers,
    depth: ImageHandle,
) -> ImageHandle {
    let extent = frame.image_desc(depth).extent;
    let mut filter = |name: &str, shader: &'static [u8], inputs: Vec<ImageHandle>| {
        let mut pass = frame.pass(name);
        scene.declare(&mut pass);
        for &input in &inputs {
            pass.read(input, Access::ComputeRead);
        }
        let output = pass.create_image(name, ImageDesc::new(FORMAT, extent));
        let (output, scene) = (pass.write(output, Access::ComputeWrite), scene.clone());
        pass.execute(move |commands| {
            let inputs = inputs.into_iter().map(|input| Binding::sampled(input, &samplers.nearest));
            scene.stored.pipelines.bind_compute(commands, shader)?;
            scene.bind(commands)?;
            commands.bind(1, &Vec::from_iter((0..).zip(inputs.chain([output.into()]))))?;
            commands.dispatch([extent[0].div_ceil(WORKGROUP), extent[1].div_ceil(WORKGROUP), 1])
        });
        output
    };
    let noisy = filter("occlusion", spirv!("occlusion.comp"), vec![depth]);
    filter("smooth occlusion", spirv!("occlusion_blur.comp"), vec![depth, noisy])
}
