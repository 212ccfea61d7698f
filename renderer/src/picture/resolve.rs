//! Turns what the compute rasteriser has seen into the tokens, depth and radiance that the other surfaces are then
//! drawn over.

use maquette_render_graph::{
    Access, Blend, BufferHandle, Commands, Depth, Format, Frame, GraphicsDesc, PassBuilder, Result,
};
use maquette_snapshot::ViewMode;
use vulkano::pipeline::graphics::depth_stencil::CompareOp;

use super::lighting::Lighting;
use crate::pipelines::FIRST_PASS_CONSTANT;
use crate::records::Resolve;
use crate::scene::Rasterised;
use crate::{Picture, SceneFrame};

/// `HAS_SPECULAR` in `resolve.glsl`.
const EXTENSIONS_CONSTANT: usize = 4;
/// The side of a workgroup of `resolve.glsl`.
const WORKGROUP: u32 = 8;
const WRITE_DEPTH: Option<Depth> = Some(Depth::new(Picture::DEPTH, CompareOp::Always, true));

/// The computed surfaces, shaded.
#[derive(Clone)]
pub(super) struct Resolved<'a> {
    rasterised: Rasterised<'a>,
    radiance: BufferHandle,
    samples: u32,
}

/// Writes the tokens and the depth, in a pass that has them as its attachments.
pub(super) fn show_tokens(commands: &mut Commands<'_>, scene: &SceneFrame<'_>, rasterised: &Rasterised<'_>) -> Result {
    rasterised.bind(commands, &[])?;
    commands.push(&scene.snapshot.viewport.extent());
    let desc = GraphicsDesc {
        fragment: Some(spirv!("show_tokens.frag")),
        colors: &[(Picture::TOKENS, Blend::Replace)],
        depth: WRITE_DEPTH,
        ..Default::default()
    };
    scene.stored.pipelines.draw_fullscreen(commands, desc)
}

impl<'a> Resolved<'a> {
    pub fn shade(
        frame: &mut Frame<'a>,
        scene: &SceneFrame<'a>,
        rasterised: &Rasterised<'a>,
        lighting: &Lighting<'a>,
        mode: ViewMode,
        samples: u32,
    ) -> Self {
        let (stored, extent) = (scene.stored, scene.snapshot.viewport.extent());
        let record = Resolve {
            samples,
            has_shadows: lighting.shadows.is_some().into(),
            has_clusters: lighting.clusters.is_some().into(),
            view_mode: mode as u32,
            has_ambient_occlusion: lighting.occlusion.is_some().into(),
        };
        let mut pass = frame.pass("shade samples");
        rasterised.declare(&mut pass);
        lighting.declare(&mut pass);
        let size = extent.as_u64vec2().element_product() * u64::from(samples) * 8;
        let radiance = pass.create_buffer("shaded samples", size);
        let radiance = pass.write(radiance, Access::ComputeWrite);
        let (source, lighting) = (rasterised.clone(), lighting.clone());
        pass.execute(move |commands| {
            let is_textured = stored.resident.indexes_textures();
            let shader = if is_textured { spirv!("resolve_textured.comp") } else { spirv!("resolve.comp") };
            let mut constants = [vec![0; FIRST_PASS_CONSTANT], lighting.constants(mode)].concat();
            constants[EXTENSIONS_CONSTANT] = stored.draws.buckets.computes_extensions.into();
            stored.pipelines.bind_compute_with(commands, shader, &constants)?;
            source.bind(commands, &[(5, radiance)])?;
            lighting.bind(commands)?;
            commands.push(&record);
            commands.dispatch(extent.map(|side| side.div_ceil(WORKGROUP)).extend(1).into())
        });
        Self { rasterised: rasterised.clone(), radiance, samples }
    }

    /// Declares the buffers that [`show`](Self::show) needs.
    pub fn declare(&self, pass: &mut PassBuilder<'_, '_>) {
        self.rasterised.declare(pass);
        pass.read(self.radiance, Access::GraphicsRead);
    }

    /// Writes the radiance and the depth of each sample, in a pass that has them as its attachments.
    pub fn show(&self, commands: &mut Commands<'_>, scene: &SceneFrame<'_>, format: Format) -> Result {
        self.rasterised.bind(commands, &[(5, self.radiance)])?;
        let first_sample = u32::from(self.samples > 1);
        commands.push(&scene.snapshot.viewport.extent().extend(first_sample));
        let desc = GraphicsDesc {
            fragment: Some(spirv!("show_samples.frag")),
            colors: &[(format, Blend::Replace)],
            depth: WRITE_DEPTH,
            samples: self.samples,
            ..Default::default()
        };
        scene.stored.pipelines.draw_fullscreen(commands, desc)
    }
}
