//! The snapshot's image of the sky, as the GPU holds it: sharp for the background and mirrors, and blurred for each
//! roughness.
//!
//! Another thread reduces a new image and cuts it into patches, and one compute pass then blurs it. The result knows
//! nothing of the turn, the strength or the exposure, so changing those costs nothing here.

mod patches;
mod pixels;

use std::sync::Arc;
use std::time::Instant;

use glam::UVec2;
use maquette_render_graph::{Access, Binding, Format, GraphError, ImageDesc, RenderGraph, Result};
use maquette_snapshot::SkyImage;
use vulkano::image::ImageUsage;
use vulkano::image::sampler::{Sampler, SamplerAddressMode, SamplerCreateInfo};
use vulkano::image::view::ImageView;

use self::pixels::SkyPixels;
use crate::event::EventSender;
use crate::pipelines::Pipelines;
use crate::records::SkyPatch;
use crate::resident::Workshop;

const FORMAT: Format = Format::R16G16B16A16_SFLOAT;
/// Every device has images this large. It takes 85 MiB.
const LARGEST: UVec2 = UVec2::new(4096, 2048);
/// As `SKY_LAYERS` in `sky_layers.glsl`.
const LAYERS: u32 = 7;
/// The side of a workgroup of `filter_sky.comp`.
const WORKGROUP: u32 = 8;

/// An image that is ready to upload.
struct PreparedSky {
    extent: UVec2,
    halves: Vec<[u16; 4]>,
    patches: Vec<SkyPatch>,
    unit: f32,
}

impl PreparedSky {
    fn of(image: &SkyImage) -> Self {
        let (pixels, unit) = SkyPixels::fitted(image, LARGEST);
        Self { extent: pixels.extent, halves: pixels.halves(), patches: patches::of(&pixels), unit }
    }
}

/// What `sky.glsl` reads.
pub(crate) struct SkyMaps {
    pub sharp: Binding,
    pub blurred: Binding,
    /// The radiance that a value of 1 in either stands for.
    pub unit: f32,
}

pub(crate) struct ResidentSky {
    /// While a new image is being prepared, these are still of the last.
    pub maps: Option<SkyMaps>,
    /// Rises when new maps arrive.
    pub revision: u64,
    wanted: Option<SkyImage>,
    /// Has the wanted image's job, or none.
    workshop: Workshop<PreparedSky>,
    outbox: EventSender,
}

impl ResidentSky {
    pub fn new(outbox: EventSender) -> Self {
        Self { maps: None, revision: 0, wanted: None, workshop: Workshop::new(1), outbox }
    }

    /// One while an image is being prepared, and otherwise zero.
    pub fn awaited(&self) -> usize {
        self.workshop.outstanding()
    }

    pub fn has_arrived(&self) -> bool {
        self.workshop.has_results()
    }

    /// Follows the snapshot's image. It waits for a new one until `deadline`, or with none for as long as it takes.
    pub fn update(
        &mut self,
        graph: &mut RenderGraph,
        pipelines: &Pipelines,
        image: Option<&SkyImage>,
        deadline: Option<Instant>,
    ) -> Result {
        if image != self.wanted.as_ref() {
            self.wanted = image.cloned();
            // Abandons the image that was wanted before.
            self.workshop = Workshop::new(1);
            match image.cloned() {
                Some(image) => self.workshop.order(move || PreparedSky::of(&image)),
                None => self.maps = None,
            }
        }
        let Some(prepared) = self.workshop.take(deadline) else { return Ok(()) };
        // The old maps go first, to make room for the new.
        self.maps = None;
        self.revision += 1;
        match upload(graph, pipelines, &prepared) {
            Ok(maps) => self.maps = Some(maps),
            Err(GraphError::OutOfMemory) => {
                self.outbox.warn("the GPU has no room for the sky image, so the sky is plain".into());
            }
            Err(failure) => return Err(failure),
        }
        Ok(())
    }
}

/// Submits a frame that fills both maps, and leaves them ready for any pass to sample.
fn upload(graph: &mut RenderGraph, pipelines: &Pipelines, prepared: &PreparedSky) -> Result<SkyMaps> {
    let gpu = graph.gpu().clone();
    let sharp = gpu.create_image(
        ImageDesc::new(FORMAT, prepared.extent.into()).with_mips(u32::MAX),
        ImageUsage::SAMPLED | ImageUsage::TRANSFER_DST | ImageUsage::TRANSFER_SRC,
    )?;
    let extent = patches::LEAVES * UVec2::new(1, LAYERS);
    let blurred = gpu.create_image(ImageDesc::new(FORMAT, extent.into()), ImageUsage::SAMPLED | ImageUsage::STORAGE)?;

    let mut frame = graph.begin()?;
    frame.upload_texture(&sharp, bytemuck::cast_slice(&prepared.halves))?;
    // Each is read thousands of times, which would be slow from the host's memory.
    let patches = frame.create_buffer("sky patches", size_of_val(prepared.patches.as_slice()) as u64);
    let patches = frame.upload_buffer(patches, 0, &prepared.patches)?;
    let layers = frame.import_image("blurred sky", &blurred);
    let mut pass = frame.pass("filter sky");
    pass.read(patches, Access::ComputeRead);
    let layers = pass.write(layers, Access::ComputeWrite);
    let patch_count = prepared.patches.len() as u32;
    pass.execute(move |commands| {
        pipelines.bind_compute(commands, spirv!("filter_sky.comp"))?;
        commands.bind(0, &[(0, patches.into()), (1, layers.into())])?;
        commands.push(&patch_count);
        commands.dispatch((extent / WORKGROUP).extend(1).into())
    });
    frame.settle(layers, Access::ShaderRead);
    frame.submit()?;

    // Round at the seam, and not over the poles.
    let address_mode = [SamplerAddressMode::Repeat, SamplerAddressMode::ClampToEdge, SamplerAddressMode::ClampToEdge];
    let sampler = SamplerCreateInfo { address_mode, ..SamplerCreateInfo::simple_repeat_linear() };
    let sampler = Sampler::new(gpu.device().clone(), sampler)?;
    let sampled = |view: Arc<ImageView>| Binding::sampled(view, &sampler);
    Ok(SkyMaps {
        sharp: sampled(ImageView::new_default(sharp)?),
        blurred: sampled(ImageView::new_default(blurred)?),
        unit: prepared.unit,
    })
}
