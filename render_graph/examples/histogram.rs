//! A pass of your own, with readback: each frame counts an image's pixels by brightness on the GPU, and the counts
//! come back a frame or two later without anything waiting for them.
//!
//! Run it with `cargo run -p maquette_render_graph --example histogram`. It needs a Vulkan driver, and no window.

use std::sync::{Arc, mpsc};

use maquette_render_graph::vulkano::pipeline::ComputePipeline;
use maquette_render_graph::{
    Access, BufferHandle, Commands, Format, Gpu, GpuOptions, ImageDesc, ImageHandle, Pass, PassBuilder, RenderGraph,
    Result,
};

const SIDE: u32 = 64;
const BINS_BYTES: u64 = 8 * size_of::<u32>() as u64;
/// The side of a workgroup of the shader.
const WORKGROUP: u32 = 8;

/// The pass lasts from frame to frame, and so does its pipeline.
#[derive(Default)]
struct Histogram {
    pipeline: Option<Arc<ComputePipeline>>,
    /// This frame's image, its extent, and the bins.
    inputs: Option<(ImageHandle, [u32; 2], BufferHandle)>,
}

impl Pass<(ImageHandle, BufferHandle)> for Histogram {
    type Output = BufferHandle;

    fn name(&self) -> &str {
        "histogram"
    }

    /// The barriers, and the image's layout and usage, all follow from these two declarations.
    fn register(&mut self, pass: &mut PassBuilder<'_, '_>, (image, bins): (ImageHandle, BufferHandle)) -> BufferHandle {
        pass.read(image, Access::ComputeRead);
        let bins = pass.write(bins, Access::ComputeWrite);
        self.inputs = Some((image, pass.image_desc(image).extent, bins));
        bins
    }

    fn prepare(&mut self, gpu: &Gpu) -> Result {
        if self.pipeline.is_none() {
            self.pipeline = Some(gpu.compute_pipeline(include_bytes!("../shaders/spv/example_histogram.comp.spv"))?);
        }
        Ok(())
    }

    fn execute(&mut self, commands: &mut Commands<'_>) -> Result {
        let (image, [width, height], bins) = self.inputs.expect("the pass has registered");
        commands.bind_compute(self.pipeline.as_ref().expect("the pass is prepared"))?;
        commands.bind(0, &[(0, image.into()), (1, bins.into())])?;
        commands.dispatch([width.div_ceil(WORKGROUP), height.div_ceil(WORKGROUP), 1])
    }
}

/// A ramp from black to white, bent by a power.
fn ramp(power: f32) -> Vec<u8> {
    let count = SIDE * SIDE;
    (0..count).map(|pixel| ((pixel as f32 / count as f32).powf(power) * 256.0) as u8).collect()
}

fn main() -> Result {
    let mut graph = RenderGraph::new(Gpu::new(GpuOptions::default())?)?;
    let (mut histogram, (sender, answers)) = (Histogram::default(), mpsc::channel());

    for power in [0.5, 1.0, 2.0] {
        let mut frame = graph.begin()?;
        let image = frame.create_image("ramp", ImageDesc::new(Format::R8_UNORM, [SIDE; 2]));
        let image = frame.upload_image(image, [0, 0], [SIDE; 2], &ramp(power))?;
        let bins = frame.create_zeroed_buffer("bins", BINS_BYTES);
        let bins = frame.add(&mut histogram, (image, bins));
        // Without this, nothing would need the passes above, and the graph would drop them all. The closure takes
        // along what its answer is about, and is called from a later `begin`, `poll` or `finish`.
        let sender = sender.clone();
        frame.read_back_buffer(bins, 0..BINS_BYTES, move |bytes| {
            _ = sender.send((power, bytemuck::pod_collect_to_vec::<u8, u32>(bytes)));
        });
        frame.submit()?;
    }
    graph.finish()?;

    for (power, counts) in answers.try_iter() {
        assert_eq!(counts.iter().sum::<u32>(), SIDE * SIDE, "every pixel is counted once");
        println!("power {power:.1}: {counts:4?}");
    }
    Ok(())
}

#[test]
fn every_pixel_is_counted_once() -> Result {
    main()
}
