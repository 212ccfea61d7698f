//! The nearest surface at each pixel among some of the instances, for outlines and marquees. In a heavy scene that
//! goes through the compute rasteriser, so selecting a whole forest costs no more than drawing it.

use glam::UVec2;
use maquette_render_graph::{Blend, Frame, ImageDesc, ImageHandle, Load, PassBuilder, Result};

use super::resolve;
use super::shading::{FAR, NO_TOKEN, depth_test};
use crate::scene::{Keep, Sight};
use crate::{DrawList, Filter, Picture, SceneFrame, SurfaceShader};

/// Some of the instances, partly drawn.
#[derive(Clone)]
#[non_exhaustive]
pub struct Nearest<'a> {
    /// The tokens and depth, as in a [`Picture`], of what compute shaders have taken, if they took any. Of highlighted
    /// surfaces in one place they have the one whose outline has precedence.
    pub computed: Option<(ImageHandle, ImageHandle)>,
    /// The others that may be nearest.
    pub rest: DrawList<'a>,
    extent: UVec2,
}

impl<'a> SceneFrame<'a> {
    /// Adds the passes that start on what is nearest at the viewport's pixels from `region[0]` up to `region[1]`.
    pub fn nearest(
        &self,
        frame: &mut Frame<'a>,
        name: &str,
        region: [UVec2; 2],
        filter: Filter,
    ) -> Result<Nearest<'a>> {
        let sight = Sight { region, filter, ..self.sight() };
        let (extent, culling) = (sight.extent, format!("cull for {name}"));
        if !self.should_rasterise(frame, &sight, Keep::Triangle) {
            return Ok(Nearest { computed: None, rest: self.cull_hidden(frame, &culling, sight)?, extent });
        }
        let rasterised = self.rasterise(frame, &format!("rasterise {name}"), sight, Keep::Triangle)?;
        let mut pass = frame.pass(&format!("{name} tokens"));
        rasterised.declare(&mut pass);
        let (images, scene) = (attach_new_images(&mut pass, name, extent), self.clone());
        pass.execute(move |commands| resolve::show_tokens(commands, &scene, &rasterised));
        Ok(Nearest { computed: Some(images), rest: self.cull_not_computed(frame, &culling, sight)?, extent })
    }
}

impl<'a> Nearest<'a> {
    /// Adds the pass that draws the rest, and returns the tokens and depth of all.
    pub fn finish(self, frame: &mut Frame<'a>, name: &str) -> (ImageHandle, ImageHandle) {
        let mut pass = frame.pass(name);
        self.rest.declare(&mut pass);
        let images = match self.computed {
            Some((tokens, depth)) => (pass.color(tokens, Load::Keep), pass.depth(depth, Load::Keep)),
            None => attach_new_images(&mut pass, name, self.extent),
        };
        pass.execute(move |commands| {
            let colors = [(Picture::TOKENS, Blend::Replace)];
            let shader = SurfaceShader::new(crate::shaders::token(), &colors, depth_test(true));
            self.rest.draw(commands, &shader.shapes_only())
        });
        images
    }
}

fn attach_new_images(pass: &mut PassBuilder<'_, '_>, name: &str, extent: UVec2) -> (ImageHandle, ImageHandle) {
    let tokens = pass.create_image(&format!("{name} tokens"), ImageDesc::new(Picture::TOKENS, extent.into()));
    let depth = pass.create_image(&format!("{name} depth"), ImageDesc::new(Picture::DEPTH, extent.into()));
    (pass.color(tokens, Load::Clear(NO_TOKEN)), pass.depth(depth, Load::Clear(FAR)))
}
