//! Gathers a frame's light as `lighting.glsl` describes it, adding passes only for what the scene has.

use std::sync::Arc;

use bytemuck::Zeroable;
use glam::{Affine3A, Vec3};
use maquette_render_graph::{
    Access, Binding, BufferHandle, Commands, Frame, ImageDesc, ImageHandle, Load, PassBuilder, RenderGraph, Result,
};
use maquette_snapshot::{LightKind, Quality, Shading, ViewMode};
use vulkano::buffer::Subbuffer;
use vulkano::image::ImageUsage;
use vulkano::image::sampler::{Filter, Sampler, SamplerCreateInfo};
use vulkano::image::view::ImageView;
use vulkano::pipeline::graphics::depth_stencil::CompareOp;

use super::air::ViewAir;
use super::cascades;
use super::shading::FAR;
use crate::scene::LampMaps;
use crate::{Picture, SceneFrame, records};

/// As `MOST_CLUSTERS` in `lighting.glsl`.
const MOST_CLUSTERS: [u32; 3] = [64, 36, 96];
/// Enough for a few lights, and far quicker to list on a software driver.
const FEW_CLUSTERS: [u32; 3] = [16, 12, 24];
const FEW_LIGHTS: usize = 256;
/// The clusters along each side of a block, which is a workgroup of `cluster.comp`.
const BLOCK: u32 = 4;
/// The pool of lists has room for this many lights in every block at once, and as much again for single clusters.
const MEAN_LIGHTS_PER_BLOCK: u64 = 1024;

pub(super) struct Samplers {
    pub nearest: Arc<Sampler>,
    pub linear: Arc<Sampler>,
    shadow: Arc<Sampler>,
    /// Stands in for the shadow maps that a frame lacks.
    no_shadows: Arc<ImageView>,
}

impl Samplers {
    pub fn new(graph: &mut RenderGraph) -> Result<Self> {
        let gpu = graph.gpu().clone();
        let usage = ImageUsage::DEPTH_STENCIL_ATTACHMENT | ImageUsage::SAMPLED;
        let blank = gpu.create_image(ImageDesc::new(Picture::DEPTH, [1, 1]), usage)?;
        let mut frame = graph.begin()?;
        let handle = frame.import_image("no shadows", &blank);
        let handle = frame.pass("clear").depth(handle, Load::Clear(FAR));
        frame.settle(handle, Access::ShaderRead);
        frame.submit()?;

        let linear = SamplerCreateInfo { mag_filter: Filter::Linear, min_filter: Filter::Linear, ..Default::default() };
        let shadow = SamplerCreateInfo { compare: Some(CompareOp::GreaterOrEqual), ..linear.clone() };
        Ok(Self {
            nearest: Sampler::new(gpu.device().clone(), SamplerCreateInfo::default())?,
            linear: Sampler::new(gpu.device().clone(), linear)?,
            shadow: Sampler::new(gpu.device().clone(), shadow)?,
            no_shadows: ImageView::new_default(blank)?,
        })
    }
}

/// Descriptor set 2 of the shading passes.
#[derive(Clone)]
pub(super) struct Lighting<'a> {
    scene: SceneFrame<'a>,
    samplers: &'a Samplers,
    record: Subbuffer<[u8]>,
    air: ViewAir,
    pub shadows: Option<ImageHandle>,
    pub clusters: Option<BufferHandle>,
    pub occlusion: Option<ImageHandle>,
    lamps: Option<LampMaps>,
}

impl<'a> Lighting<'a> {
    /// With `is_needed` false, no surface will read the shadows or clusters.
    pub fn gather(
        frame: &mut Frame<'a>,
        scene: &SceneFrame<'a>,
        samplers: &'a Samplers,
        quality: Quality,
        is_needed: bool,
    ) -> Result<Self> {
        let (lights, viewport, shading) =
            (&scene.stored.lights, &scene.snapshot.viewport, scene.snapshot.options.shading);
        let exposure = shading.exposure.clamp(*Shading::EXPOSURES.start(), *Shading::EXPOSURES.end()).exp2();
        let sky = |color: Vec3| (color * shading.sky.intensity * exposure).clamp(Vec3::ZERO, Vec3::splat(6e4)).into();
        let counts = if lights.all.len() > FEW_LIGHTS { MOST_CLUSTERS } else { FEW_CLUSTERS };
        let (cluster_near, cluster_scale) = cluster_depths(scene, counts[2] as f32);
        let mut record = records::Lighting {
            exposure,
            zenith: sky(shading.sky.zenith),
            horizon: sky(shading.sky.horizon),
            ground: sky(shading.sky.ground),
            to_sun: Vec3::Y.into(),
            cluster_near,
            cluster_scale,
            light_count: lights.all.len() as u32,
            clusters: counts,
            sun_index: lights.sun_index.map_or(u32::MAX, |index| index as u32),
            // A token is a slot plus one.
            last_bright_token: scene.snapshot.first_dimmed_slot.unwrap_or(u32::MAX),
            ..Zeroable::zeroed()
        };

        let air = ViewAir::gather(frame, scene, exposure)?;
        let mut shadows = None;
        if let Some(sun) = lights.sun() {
            record.to_sun = (-sun.direction).into();
            let dimming = if lights.all.is_empty() { scene.snapshot.atmosphere.default_sun_dimming } else { 0.0 };
            record.sun_color = (sun.color * sun.intensity * (1.0 - dimming) * exposure).into();
            if let LightKind::Directional { cast_shadows: true, shadow_bias, shadow_distance, split_lambda } = sun.kind
                && is_needed
                && quality.shadow_resolution > 0
            {
                let limit = frame.gpu().device().physical_device().properties().max_image_dimension2_d / 2;
                let (camera, texels) = (
                    viewport.camera(),
                    quality.shadow_resolution.clamp(128, limit.min(Quality::MAX_SHADOW_RESOLUTION)),
                );
                let fitted =
                    cascades::fit(camera, viewport.aspect(), sun.direction, shadow_distance, split_lambda, texels);
                record.cascade_from_eye = fitted.map(|cascade| cascade.clip_from_eye.to_cols_array_2d());
                record.cascade_ends = fitted.map(|cascade| cascade.end);
                record.cascade_texels = fitted.map(|cascade| cascade.texel);
                record.shadow_bias = shadow_bias;
                shadows = Some(cascades::draw(frame, scene, &fitted, texels)?);
            }
        }
        let record = frame.stage(&[record])?;
        let clusters =
            (is_needed && lights.need_clusters()).then(|| cluster(frame, scene, &record, counts)).transpose()?;
        let lamps = if is_needed && quality.shadow_resolution > 0 { scene.lamp_maps(frame)? } else { None };
        Ok(Self { scene: scene.clone(), samplers, record, air, shadows, clusters, occlusion: None, lamps })
    }

    /// The shading passes' specialisation constants, from 8 up.
    pub fn constants(&self, mode: ViewMode) -> Vec<u32> {
        vec![
            self.shadows.is_some().into(),
            self.clusters.is_some().into(),
            mode as u32,
            self.occlusion.is_some().into(),
            self.lamps.is_some().into(),
            self.air.has_sky_image.into(),
            self.air.has_fog.into(),
        ]
    }

    pub fn declare(&self, pass: &mut PassBuilder<'_, '_>) {
        for buffer in self.clusters.into_iter().chain([self.scene.buffers.lights]) {
            pass.read(buffer, Access::ShaderRead);
        }
        for image in self.shadows.into_iter().chain(self.occlusion) {
            pass.read(image, Access::ShaderRead);
        }
        if let Some(lamps) = self.lamps {
            pass.read(lamps.records, Access::ShaderRead);
            pass.read(lamps.atlas, Access::ShaderRead);
        }
    }

    /// What the frame lacks is never read, and any resource of the right kind stands in for it.
    pub fn bind(&self, commands: &mut Commands<'_>) -> Result {
        let (lights, samplers) = (self.scene.buffers.lights, self.samplers);
        let shadow_map = |image: Option<ImageHandle>| {
            let image = image.map_or_else(|| samplers.no_shadows.clone().into(), Into::into);
            Binding::Sampled(image, samplers.shadow.clone())
        };
        let occlusion = self.occlusion.map(|image| Binding::sampled(image, &samplers.nearest));
        let bindings = [
            (0, self.record.clone().into()),
            (1, lights.into()),
            (2, self.clusters.unwrap_or(lights).into()),
            (3, shadow_map(self.shadows)),
            (4, occlusion.unwrap_or_else(|| self.scene.stored.resident.white())),
            (16, self.lamps.map_or(lights, |lamps| lamps.records).into()),
            (17, shadow_map(self.lamps.map(|lamps| lamps.atlas))),
        ];
        commands.bind(2, &[bindings.as_slice(), &self.air.bindings(&self.scene)].concat())
    }
}

/// Spreads the slices of clusters over just the depths that lights reach.
fn cluster_depths(scene: &SceneFrame<'_>, slices: f32) -> (f32, f32) {
    let (camera, reach) = (scene.snapshot.viewport.camera(), scene.stored.lights.reach);
    if reach.is_empty() {
        return (1.0, 1.0);
    }
    let in_view = reach.transformed(&Affine3A::from_mat4(camera.view_from_world()));
    let (near, far) = ((-in_view.max.z).max(camera.projection.near()), -in_view.min.z);
    if camera.is_orthographic() {
        return (near, slices / (far - near).max(1e-3));
    }
    // Slices by a very near plane would be too thin to be of use.
    let near = near.max(far / 1000.0);
    (near, slices / (far / near).max(1.01).log2())
}

fn cluster<'a>(
    frame: &mut Frame<'a>,
    scene: &SceneFrame<'a>,
    record: &Subbuffer<[u8]>,
    counts: [u32; 3],
) -> Result<BufferHandle> {
    let count = u64::from(MOST_CLUSTERS.iter().product::<u32>());
    let blocks = count / u64::from(BLOCK.pow(3));
    let pool = 2 * MEAN_LIGHTS_PER_BLOCK * blocks;
    let clusters = frame.create_buffer("light clusters", 8 + count * 8 + pool * 4);
    let clusters = frame.upload_buffer(clusters, 0, &[0_u32; 2])?;
    let (scene, record) = (scene.clone(), record.clone());
    let mut pass = frame.pass("cluster lights");
    scene.declare(&mut pass);
    pass.read(scene.buffers.lights, Access::ComputeRead);
    let clusters = pass.write(clusters, Access::ComputeWrite);
    pass.execute(move |commands| {
        scene.stored.pipelines.bind_compute(commands, spirv!("cluster.comp"))?;
        scene.bind(commands)?;
        commands.bind(2, &[(0, record.into()), (1, scene.buffers.lights.into()), (2, clusters.into())])?;
        commands.dispatch(counts.map(|side| side / BLOCK))
    });
    Ok(clusters)
}
