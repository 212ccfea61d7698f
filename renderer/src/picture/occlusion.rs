//! Ambient occlusion from the depth of the opaque surfaces: a noisy estimate, and then a blur.

use maquette_render_graph::{Access, Binding, Blend, Format, Frame, GraphicsDesc, ImageDesc, ImageHandle, Load};

use super::lighting::Samplers;
use crate::SceneFrame;

const FORMAT: Format = Format::R8_UNORM;

/// Returns how much of the sky each pixel sees.
pub(super) fn draw<'a>(
    frame: &mut Frame<'a>,
    scene: &SceneFrame<'a>,
    samplers: &'a Samplers,
    depth: ImageHandle,
) -> ImageHandle {
    let desc = ImageDesc::new(FORMAT, frame.image_desc(depth).extent);
    let mut filter = |name: &str, fragment: &'static [u8], inputs: Vec<ImageHandle>| {
        let mut pass = frame.pass(name);
        scene.declare(&mut pass);
        inputs.iter().for_each(|&input| pass.read(input, Access::GraphicsRead));
        let output = pass.create_image(name, desc);
        let (output, scene) = (pass.color(output, Load::DontCare), scene.clone());
        pass.execute(move |commands| {
            let inputs = inputs.into_iter().map(|input| Binding::sampled(input, &samplers.nearest));
            scene.bind(commands)?;
            commands.bind(1, &Vec::from_iter((0..).zip(inputs)))?;
            let desc =
                GraphicsDesc { fragment: Some(fragment), colors: &[(FORMAT, Blend::Replace)], ..Default::default() };
            scene.stored.pipelines.draw_fullscreen(commands, desc)
        });
        output
    };
    let noisy = filter("occlusion", spirv!("occlusion.frag"), vec![depth]);
    filter("smooth occlusion", spirv!("occlusion_blur.frag"), vec![depth, noisy])
}
