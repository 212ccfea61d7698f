//! Rasterising a heavy scene in compute shaders, to a visibility buffer, as in Karis's "Nanite".
//!
//! A hardware rasteriser takes about one triangle a clock, however small, and shades four pixels for each that it
//! covers. Here a thread takes a triangle, and leaves only its depth and its number at the samples that it wins. Each
//! pixel is then shaded once, and no draw is recorded for any mesh or material. `triangle.glsl` has the rule of coverage.
//!
//! Instances that look large go first, and the rest are culled against what those have hidden. Nothing is remembered
//! between frames, so nothing pops in, and any view can use it.

use crossbeam_channel::Sender;
use maquette_render_graph::{Access, BufferHandle, Commands, Frame, PassBuilder, Result};
use vulkano::buffer::Subbuffer;
use vulkano::device::physical::SubgroupFeatures;

use super::draws::HAS_COMPUTED_PARTS;
use super::table::WORKGROUP;
use super::{Filter, SceneFrame, Sight, Tally, occluders};
use crate::records::{Launch, Raster};

/// As in `queue.glsl`.
const ENTRY_BITS: u32 = 24;
const CHUNK: u64 = 1024;
const MOST_TRIANGLES: u64 = 0xff00_0000;
const QUEUE_HEADER_BYTES: u64 = 16;
const ENTRY_BYTES: u64 = 12;
/// Room for a million bands of large triangles. Those that find none are rasterised by one thread each, slowly.
const BAND_BYTES: u64 = 8 << 20;

/// What is kept at each sample.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Keep {
    /// The nearest depth, in one word.
    Depth,
    /// The number of the nearest triangle, and then its depth.
    Triangle,
}

/// Which instances a run takes, as in `enqueue.comp`.
#[derive(Clone, Copy)]
enum Phase {
    All,
    Occluders,
    TheRest,
}

/// The computed parts of the scene, as one sight sees them.
#[derive(Clone)]
pub(crate) struct Rasterised<'a> {
    scene: SceneFrame<'a>,
    projection: Subbuffer<[u8]>,
    queue: BufferHandle,
    chunks: BufferHandle,
    /// As `samples.glsl` describes.
    pub seen: BufferHandle,
}

impl<'a> SceneFrame<'a> {
    /// Whether [`rasterise`](Self::rasterise) can take this sight on this device, and is worth its fixed cost.
    pub(crate) fn should_rasterise(&self, frame: &Frame<'_>, sight: &Sight, keep: Keep) -> bool {
        let (device, totals) = (frame.gpu().device(), self.stored.draws.totals);
        let (features, limits) = (device.enabled_features(), device.physical_device().properties());
        let largest_buffer = seen_bytes(sight, keep).max(self.stored.resident.meshes().largest_array());
        let is_numbered = totals.triangles <= MOST_TRIANGLES || !self.snapshot.options.shading.full_detail;
        self.stored.culling.sifting
            && self.is_heavy()
            && (1..1 << ENTRY_BITS).contains(&totals.computed_parts)
            && is_numbered
            && features.shader_int64
            && features.shader_buffer_int64_atomics
            && features.sample_rate_shading
            && limits.subgroup_supported_operations.is_some_and(|has| has.contains(SubgroupFeatures::ARITHMETIC))
            && (sight.samples == 1 || limits.standard_sample_locations)
            && largest_buffer.max(queue_bytes(totals.computed_parts)) <= limits.max_storage_buffer_range.into()
    }

    /// Adds the passes that cull and rasterise the computed parts.
    pub(crate) fn rasterise(
        &self,
        frame: &mut Frame<'a>,
        name: &str,
        sight: Sight,
        keep: Keep,
    ) -> Result<Rasterised<'a>> {
        let totals = self.stored.draws.totals;
        let queue = frame.create_buffer("raster queue", queue_bytes(totals.computed_parts));
        let chunk_count = (totals.triangles.min(MOST_TRIANGLES) / CHUNK + 1).next_power_of_two();
        let bands = frame.create_buffer("raster bands", BAND_BYTES);
        let mut rasteriser = Rasteriser {
            target: Rasterised {
                scene: self.clone(),
                projection: frame.stage(&[sight.clip_from_eye])?,
                queue: frame.upload_buffer(queue, 0, &[0_u8; QUEUE_HEADER_BYTES as usize])?,
                chunks: frame.create_buffer("raster chunks", chunk_count * 4),
                seen: frame.create_zeroed_buffer("seen samples", seen_bytes(&sight, keep)),
            },
            bands: frame.upload_buffer(bands, 0, &[0_u32])?,
            launch: frame.create_zeroed_buffer("raster launch", size_of::<Launch>() as u64),
            record: Raster {
                extent: sight.extent.into(),
                samples: rasterised_samples(&sight),
                is_depth_only: (keep == Keep::Depth).into(),
                takes_bands: 0,
                favours_highlights: (sight.filter == Filter::Highlighted).into(),
            },
            sight,
        };
        // Only the second phase reads tiles, but every pipeline's bindings need a buffer.
        let no_tiles = self.buffers.batches;
        if self.stored.culling.occlusion {
            rasteriser.draw(frame, &format!("{name}: occluders"), Phase::Occluders, no_tiles)?;
            let tiles = rasteriser.reduce(frame, name);
            rasteriser.draw(frame, name, Phase::TheRest, tiles)?;
        } else {
            rasteriser.draw(frame, name, Phase::All, no_tiles)?;
        }
        Ok(rasteriser.target)
    }
}

impl Rasterised<'_> {
    /// Declares the buffers that [`bind`](Self::bind) needs, the scene's included.
    pub fn declare(&self, pass: &mut PassBuilder<'_, '_>) {
        self.scene.declare(pass);
        for buffer in [self.queue, self.chunks, self.seen, self.scene.buffers.draws] {
            pass.read(buffer, Access::ShaderRead);
        }
    }

    /// Binds descriptor sets 0, 1 and 3 as `triangle.glsl` and `material_table.glsl` describe, with `more` in set 3.
    pub fn bind(&self, commands: &mut Commands<'_>, more: &[(u32, BufferHandle)]) -> Result {
        self.scene.bind_projected(commands, &self.projection)?;
        commands.bind_group(1, self.scene.stored.resident.everything()?);
        let own = [(0, self.queue), (1, self.chunks), (2, self.seen), (6, self.scene.buffers.draws)];
        commands.bind(3, &Vec::from_iter(own.iter().chain(more).map(|&(number, buffer)| (number, buffer.into()))))
    }

    /// Reads back how much was rasterised.
    pub fn tally(&self, frame: &mut Frame<'_>, answer: &Sender<Tally>) {
        let answer = answer.clone();
        frame.read_back_buffer(self.queue, 0..QUEUE_HEADER_BYTES, move |bytes| {
            let [low, high, instances, _]: [u32; 4] = bytemuck::pod_read_unaligned(bytes);
            let triangles = (u64::from(high) << u32::BITS | u64::from(low)) >> ENTRY_BITS;
            answer.send(Tally { instances: instances.into(), triangles }).ok();
        });
    }
}

struct Rasteriser<'a> {
    target: Rasterised<'a>,
    sight: Sight,
    bands: BufferHandle,
    launch: BufferHandle,
    record: Raster,
}

impl<'a> Rasteriser<'a> {
    fn draw(&mut self, frame: &mut Frame<'a>, name: &str, phase: Phase, tiles: BufferHandle) -> Result {
        self.enqueue(frame, name, phase, tiles)?;
        for (takes_bands, step) in [(0, "triangles"), (1, "large triangles")] {
            self.launch(frame, name, takes_bands);
            self.run(frame, &format!("{name}: {step}"), Raster { takes_bands, ..self.record });
        }
        Ok(())
    }

    fn enqueue(&mut self, frame: &mut Frame<'a>, name: &str, phase: Phase, tiles: BufferHandle) -> Result {
        let target = &mut self.target;
        let cull = target.scene.cull_record(&self.sight, HAS_COMPUTED_PARTS);
        let (phase, buffers) = (frame.stage(&[phase as u32, 0, 0, 0])?, target.scene.buffers);
        let mut pass = frame.pass(&format!("{name}: cull"));
        target.scene.declare(&mut pass);
        for buffer in [buffers.batches, buffers.draws, tiles] {
            pass.read(buffer, Access::ComputeRead);
        }
        target.queue = pass.write(target.queue, Access::ComputeWrite);
        target.chunks = pass.write(target.chunks, Access::ComputeWrite);
        let Rasterised { scene, projection, queue, chunks, .. } = target.clone();
        pass.execute(move |commands| {
            scene.stored.pipelines.bind_compute(commands, spirv!("enqueue.comp"))?;
            scene.bind_projected(commands, &projection)?;
            let tables = [(0, buffers.batches.into()), (1, buffers.draws.into()), (3, tiles.into()), (4, phase.into())];
            commands.bind(1, &tables)?;
            commands.bind(3, &[(0, queue.into()), (1, chunks.into())])?;
            commands.push(&cull);
            commands.dispatch([cull.slot_count.div_ceil(WORKGROUP), 1, 1])
        });
        Ok(())
    }

    fn launch(&mut self, frame: &mut Frame<'a>, name: &str, takes_bands: u32) {
        let (pipelines, queue) = (&self.target.scene.stored.pipelines, self.target.queue);
        let mut pass = frame.pass(&format!("{name}: launch"));
        pass.read(queue, Access::ComputeRead);
        self.bands = pass.write(self.bands, Access::ComputeWrite);
        self.launch = pass.write(self.launch, Access::ComputeWrite);
        let (bands, launch) = (self.bands, self.launch);
        pass.execute(move |commands| {
            pipelines.bind_compute(commands, spirv!("launch.comp"))?;
            commands.bind(3, &[(0, queue.into()), (3, bands.into()), (4, launch.into())])?;
            commands.push(&takes_bands);
            commands.dispatch([1; 3])
        });
    }

    fn run(&mut self, frame: &mut Frame<'a>, name: &str, record: Raster) {
        let (target, launch) = (&mut self.target, self.launch);
        let mut pass = frame.pass(name);
        target.scene.declare(&mut pass);
        pass.read(launch, Access::Indirect);
        for buffer in [launch, target.queue, target.chunks, target.scene.buffers.draws] {
            pass.read(buffer, Access::ComputeRead);
        }
        target.seen = pass.write(target.seen, Access::ComputeWrite);
        self.bands = pass.write(self.bands, Access::ComputeWrite);
        let (target, bands) = (target.clone(), self.bands);
        pass.execute(move |commands| {
            let stored = target.scene.stored;
            let is_textured = stored.resident.indexes_textures();
            let shader = if is_textured { spirv!("raster_textured.comp") } else { spirv!("raster.comp") };
            stored.pipelines.bind_compute(commands, shader)?;
            target.bind(commands, &[(3, bands), (4, launch)])?;
            commands.push(&record);
            commands.dispatch_indirect(launch, 0)
        });
    }

    /// The tiles of what has been rasterised so far.
    fn reduce(&self, frame: &mut Frame<'a>, name: &str) -> BufferHandle {
        let (pipelines, seen, record) = (&self.target.scene.stored.pipelines, self.target.seen, self.record);
        let groups = occluders::large_tiles(&self.sight).extend(1);
        let mut pass = frame.pass(&format!("{name}: reduce depth"));
        pass.read(seen, Access::ComputeRead);
        let tiles = pass.create_buffer("occluder tiles", occluders::size_of_tiles(&self.sight));
        let tiles = pass.write(tiles, Access::ComputeWrite);
        pass.execute(move |commands| {
            pipelines.bind_compute(commands, spirv!("reduce_seen.comp"))?;
            commands.bind(0, &[(0, seen.into()), (1, tiles.into())])?;
            commands.push(&record);
            commands.dispatch(groups.into())
        });
        tiles
    }
}

/// With anti-aliasing, the centre as well as the four that are shaded, since tokens and depth are taken there.
fn rasterised_samples(sight: &Sight) -> u32 {
    if sight.samples > 1 { sight.samples + 1 } else { 1 }
}

fn seen_bytes(sight: &Sight, keep: Keep) -> u64 {
    let sample_bytes = if keep == Keep::Depth { 4 } else { 8 };
    sight.extent.as_u64vec2().element_product() * u64::from(rasterised_samples(sight)) * sample_bytes
}

/// Rounded up, since a transient buffer is only used again at the same size.
fn queue_bytes(parts: u64) -> u64 {
    QUEUE_HEADER_BYTES + parts.next_power_of_two() * ENTRY_BYTES
}
