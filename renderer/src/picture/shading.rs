//! The passes that shade the scene, all over what culling kept: opaque surfaces; then the sky, the grid, icons and
//! blended surfaces; then tone mapping.
//!
//! Tokens and depth have one sample, at each pixel's centre, just as picks do. Where they can, they come from the
//! opaque pass itself, so the geometry is drawn once. Anti-aliasing, occlusion and wireframes need a pass before it.
//!
//! In a heavy scene, compute shaders rasterise and shade most opaque surfaces, and both passes start from their result.

use crossbeam_channel::Sender;
use glam::UVec2;
use maquette_render_graph::{
    Access, Binding, Blend, Commands, Depth, Format, Frame, GraphicsDesc, ImageDesc, ImageHandle, Load, Result,
};
use maquette_snapshot::{Quality, ToneMapping, ViewMode};
use vulkano::format::ClearValue;
use vulkano::pipeline::graphics::depth_stencil::CompareOp;
use vulkano::pipeline::graphics::rasterization::PolygonMode;

use super::lighting::{Lighting, Samplers};
use super::resolve::{self, Resolved};
use super::{bloom, grid, occlusion, piles};
use crate::pipelines::FIRST_PASS_CONSTANT;
use crate::resident::Layer;
use crate::scene::{Keep, Rasterised, Sight, Tally};
use crate::{DrawList, Filter, Picture, SceneFrame, SurfaceShader};

pub(super) const RADIANCE: Format = Format::R16G16B16A16_SFLOAT;
/// Every Vulkan device has this count.
const SAMPLES: u32 = 4;
/// Behind the view modes that show no light.
const BACKDROP: ClearValue = ClearValue::Float([0.02, 0.02, 0.022, 1.0]);
pub(super) const NO_TOKEN: ClearValue = ClearValue::Uint([0; 4]);
pub(crate) const FAR: ClearValue = ClearValue::Depth(0.0);

pub(crate) fn depth_test(write: bool) -> Option<Depth> {
    Some(Depth::new(Picture::DEPTH, CompareOp::GreaterOrEqual, write))
}

/// What the passes of one frame share.
#[derive(Clone)]
pub(super) struct SharedShading<'a> {
    pub scene: SceneFrame<'a>,
    /// What is shaded.
    pub list: DrawList<'a>,
    /// What may be seen at the pixels' centres.
    pub at_centres: DrawList<'a>,
    /// What both lists leave out.
    rasterised: Option<Rasterised<'a>>,
    pub lighting: Lighting<'a>,
    pub mode: ViewMode,
    pub samples: u32,
}

/// Draws all three images of `target`.
pub(super) fn draw<'a>(
    frame: &mut Frame<'a>,
    scene: &SceneFrame<'a>,
    samplers: &'a Samplers,
    quality: Quality,
    mut target: Picture,
    tally: Option<Sender<Tally>>,
) -> Result<Picture> {
    let (draws, extent, shading) =
        (&scene.stored.draws.buckets, scene.snapshot.viewport.extent(), scene.snapshot.options.shading);
    let samples = if quality.anti_aliasing { SAMPLES } else { 1 };
    let has_lit_surfaces = is_lit(shading.mode) && (draws.has(Layer::Opaque) || draws.has(Layer::Blended));
    let has_occlusion = quality.ambient_occlusion && is_lit(shading.mode) && draws.has(Layer::Opaque);

    let sight = Sight { samples, ..scene.sight() };
    let is_computed = shading.mode != ViewMode::Wireframe && scene.should_rasterise(frame, &sight, Keep::Triangle);
    let has_prepass = samples > 1 || has_occlusion || shading.mode == ViewMode::Wireframe || is_computed;
    let rasterised = is_computed.then(|| scene.rasterise(frame, "rasterise", sight, Keep::Triangle)).transpose()?;
    let at_centres = match is_computed {
        true => scene.cull_not_computed(frame, "cull", sight)?,
        false => scene.cull_hidden(frame, "cull", scene.sight())?,
    };
    let list = match shading.mode {
        _ if is_computed || !scene.finds_occluders() => at_centres.clone(),
        ViewMode::Wireframe => scene.cull(frame, "cull for wires", [UVec2::ZERO, extent], Filter::All)?,
        _ if samples > 1 => scene.cull_hidden(frame, "cull for samples", sight)?,
        _ => at_centres.clone(),
    };
    if let Some(answer) = &tally {
        list.tally(frame, answer);
        if let Some(rasterised) = &rasterised {
            rasterised.tally(frame, answer);
        }
    }
    let lighting = Lighting::gather(frame, scene, samplers, quality, has_lit_surfaces)?;
    let mut stage =
        SharedShading { scene: scene.clone(), list, at_centres, rasterised, lighting, mode: shading.mode, samples };

    let mut transient =
        |name, format| frame.create_image(name, ImageDesc::new(format, extent.into()).with_samples(samples));
    let radiance = transient("radiance", RADIANCE);
    let (mut radiance, depth) = if has_prepass {
        let depth = transient("shading depth", Picture::DEPTH);
        stage.draw_tokens(frame, &mut target, Layer::Opaque);
        stage.lighting.occlusion = has_occlusion.then(|| occlusion::draw(frame, scene, samplers, target.depth));
        stage.draw_surfaces(frame, radiance, depth, None)?
    } else {
        let drawn = stage.draw_surfaces(frame, radiance, target.depth, Some(target.tokens))?;
        (target.tokens, target.depth) = (frame.latest(target.tokens), frame.latest(target.depth));
        drawn
    };
    if draws.has(Layer::Icon) {
        stage.draw_tokens(frame, &mut target, Layer::Icon);
    }
    if draws.has(Layer::Blended) {
        radiance = piles::draw(frame, &stage, radiance, depth, &mut target);
    }
    let curve = if is_lit(shading.mode) { shading.tone_mapping } else { ToneMapping::Linear };
    target.color = stage.tone_map(frame, samplers, curve, radiance, target.color);
    Ok(target)
}

pub(super) fn is_lit(mode: ViewMode) -> bool {
    matches!(mode, ViewMode::Lit | ViewMode::Cascades)
}

impl<'a> SharedShading<'a> {
    /// Starts the tokens and depth with the opaque surfaces, or adds the icons to them.
    fn draw_tokens(&self, frame: &mut Frame<'a>, target: &mut Picture, layer: Layer) {
        let opaque = layer == Layer::Opaque;
        let load = |clear| if opaque { Load::Clear(clear) } else { Load::Keep };
        let mut pass = frame.pass(if opaque { "opaque tokens" } else { "icon tokens" });
        self.at_centres.declare(&mut pass);
        let rasterised = self.rasterised.clone().filter(|_| opaque);
        if let Some(rasterised) = &rasterised {
            rasterised.declare(&mut pass);
        }
        target.tokens = pass.color(target.tokens, load(NO_TOKEN));
        target.depth = pass.depth(target.depth, load(FAR));
        let (scene, list) = (self.scene.clone(), self.at_centres.clone());
        pass.execute(move |commands| {
            if let Some(rasterised) = &rasterised {
                resolve::show_tokens(commands, &scene, rasterised)?;
            }
            let shader =
                SurfaceShader::new(crate::shaders::token(), &[(Picture::TOKENS, Blend::Replace)], depth_test(true));
            list.draw_shapes(commands, &shader.shapes_only(), |look| look.layer == layer)
        });
    }

    /// Draws all but the blended surfaces, and returns the radiance and the depth.
    fn draw_surfaces(
        &self,
        frame: &mut Frame<'a>,
        radiance: ImageHandle,
        depth: ImageHandle,
        tokens: Option<ImageHandle>,
    ) -> Result<(ImageHandle, ImageHandle)> {
        let shade =
            |rasterised| Resolved::shade(frame, &self.scene, rasterised, &self.lighting, self.mode, self.samples);
        let resolved = self.rasterised.as_ref().map(shade);
        let mut pass = frame.pass("opaque");
        if let Some(resolved) = &resolved {
            resolved.declare(&mut pass);
        }
        self.list.declare(&mut pass);
        self.lighting.declare(&mut pass);
        let radiance = pass.color(radiance, Load::Clear(BACKDROP));
        let tokens = tokens.map(|tokens| pass.color(tokens, Load::Clear(NO_TOKEN)));
        let depth = pass.depth(depth, Load::Clear(FAR));
        let stage = self.clone();
        pass.execute(move |commands| {
            if let Some(resolved) = &resolved {
                resolved.show(commands, &stage.scene, RADIANCE)?;
            }
            let mut shader = stage.shader(commands, Blend::Replace, true);
            if tokens.is_some() {
                shader.fragment = spirv!("shade_with_token.frag");
                shader.colors.push((Picture::TOKENS, Blend::Replace));
            }
            stage.bind(commands)?;
            stage.list.draw_shaded(commands, &shader, |look| look.layer == Layer::Opaque)
        });

        let mut pass = frame.pass("sky and icons");
        self.list.declare(&mut pass);
        self.lighting.declare(&mut pass);
        let radiance = pass.color(radiance, Load::Keep);
        let depth = pass.depth(depth, Load::Keep);
        let stage = self.clone();
        pass.execute(move |commands| {
            stage.bind(commands)?;
            stage.draw_backdrop(commands)?;
            let icons = SurfaceShader { constants: Vec::new(), ..stage.shader(commands, Blend::Premultiplied, true) };
            stage.list.draw_shaded(commands, &icons, |look| look.layer == Layer::Icon)
        });
        Ok((radiance, depth))
    }

    pub fn bind(&self, commands: &mut Commands<'_>) -> Result {
        self.scene.bind(commands)?;
        self.lighting.bind(commands)
    }

    pub fn shader(&self, commands: &Commands<'_>, blend: Blend, writes_depth: bool) -> SurfaceShader {
        let has_line_mode = commands.gpu().device().enabled_features().fill_mode_non_solid;
        SurfaceShader {
            constants: self.lighting.constants(self.mode),
            samples: self.samples,
            polygon_mode: if self.mode == ViewMode::Wireframe && has_line_mode {
                PolygonMode::Line
            } else {
                PolygonMode::Fill
            },
            ..SurfaceShader::new(spirv!("shade.frag"), &[(RADIANCE, blend)], depth_test(writes_depth))
        }
    }

    /// The sky where nothing was drawn, and the grid.
    fn draw_backdrop(&self, commands: &mut Commands<'_>) -> Result {
        let (pipelines, snapshot) = (&self.scene.stored.pipelines, self.scene.snapshot);
        let constants = [vec![0; FIRST_PASS_CONSTANT], self.lighting.constants(self.mode)].concat();
        let desc = |fragment, colors| GraphicsDesc {
            fragment: Some(fragment),
            constants: &constants,
            colors,
            depth: depth_test(false),
            samples: self.samples,
            ..Default::default()
        };
        if is_lit(self.mode) {
            pipelines.draw_fullscreen(commands, desc(spirv!("sky.frag"), &[(RADIANCE, Blend::Replace)]))?;
        }
        if snapshot.options.grid {
            commands.push(&grid::record(snapshot));
            pipelines.draw_fullscreen(commands, desc(spirv!("grid.frag"), &[(RADIANCE, Blend::Premultiplied)]))?;
        }
        Ok(())
    }

    fn tone_map(
        &self,
        frame: &mut Frame<'a>,
        samplers: &'a Samplers,
        curve: ToneMapping,
        radiance: ImageHandle,
        color: ImageHandle,
    ) -> ImageHandle {
        let fragment = if self.samples > 1 { spirv!("tone_map_samples.frag") } else { spirv!("tone_map.frag") };
        let pipelines = &self.scene.stored.pipelines;
        let share = if self.mode == ViewMode::Lit { self.scene.snapshot.atmosphere.bloom.clamp(0.0, 1.0) } else { 0.0 };
        let glow = (share > 0.0).then(|| bloom::draw(frame, &self.scene, samplers, radiance));
        let no_glow = self.scene.stored.resident.white();
        let mut pass = frame.pass("tone map");
        for image in glow.into_iter().chain([radiance]) {
            pass.read(image, Access::GraphicsRead);
        }
        let color = pass.color(color, Load::DontCare);
        pass.execute(move |commands| {
            let spread = glow.map_or(no_glow, |glow| Binding::sampled(glow, &samplers.linear));
            commands.bind(0, &[(0, Binding::sampled(radiance, &samplers.nearest)), (1, spread)])?;
            commands.push(&share);
            let (constants, colors) = (&[curve as u32, glow.is_some().into()], &[(Picture::COLOR, Blend::Replace)]);
            let desc = GraphicsDesc { fragment: Some(fragment), constants, colors, ..Default::default() };
            pipelines.draw_fullscreen(commands, desc)
        });
        color
    }
}
