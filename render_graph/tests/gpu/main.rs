//! The executor on a real driver, under the validation layers.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};

use maquette_render_graph::vulkano::image::ImageUsage;
use maquette_render_graph::vulkano::image::sampler::Sampler;
use maquette_render_graph::vulkano::image::view::ImageView;
use maquette_render_graph::vulkano::pipeline::ComputePipeline;
use maquette_render_graph::vulkano::pipeline::graphics::depth_stencil::CompareOp;
use maquette_render_graph::*;

fn with_graph(test: impl FnOnce(&Arc<Gpu>, &mut RenderGraph) -> Result) {
    let gpu = Gpu::new(GpuOptions { validation: true, ..Default::default() }).unwrap();
    test(&gpu, &mut RenderGraph::new(gpu.clone()).unwrap()).unwrap();
    assert_eq!(gpu.take_validation_messages(), [""; 0]);
}

fn inbox() -> (impl FnOnce(&[u8]) + Clone + Send + 'static, Receiver<Vec<u8>>) {
    let (sender, receiver) = channel();
    (move |bytes: &[u8]| sender.send(bytes.to_vec()).unwrap(), receiver)
}

#[derive(Default)]
struct Triple {
    pipeline: Option<Arc<ComputePipeline>>,
    numbers: Option<BufferHandle>,
}

impl Pass<BufferHandle> for Triple {
    type Output = BufferHandle;

    fn name(&self) -> &str {
        "triple"
    }

    fn register(&mut self, pass: &mut PassBuilder<'_, '_>, numbers: BufferHandle) -> BufferHandle {
        *self.numbers.insert(pass.write(numbers, Access::ComputeWrite))
    }

    fn prepare(&mut self, gpu: &Gpu) -> Result {
        if self.pipeline.is_none() {
            self.pipeline = Some(gpu.compute_pipeline(include_bytes!("../../shaders/spv/test_multiply.comp.spv"))?);
        }
        Ok(())
    }

    fn execute(&mut self, commands: &mut Commands<'_>) -> Result {
        commands.bind_compute(self.pipeline.as_ref().unwrap())?;
        commands.bind(0, &[(0, self.numbers.unwrap().into())])?;
        commands.push(&3_u32);
        commands.dispatch([2, 1, 1])
    }
}

#[test]
fn a_lasting_buffer_carries_over_frames_and_readbacks_come_in_order() {
    with_graph(|gpu, graph| {
        let (buffer, mut triple, (deliver, received)) = (gpu.create_buffer(8)?, Triple::default(), inbox());
        graph.set_timing(true);
        for index in 0..4 {
            let mut frame = graph.begin()?;
            let mut numbers = frame.import_buffer("numbers", &buffer);
            if index == 0 {
                numbers = frame.upload_buffer(numbers, 0, &[1_u32, 2])?;
            }
            let numbers = frame.add(&mut triple, numbers);
            frame.read_back_buffer(numbers, 4..8, deliver.clone());
            frame.submit()?;
        }
        graph.finish()?;
        let values: Vec<_> = received.try_iter().map(|bytes| u32::from_ne_bytes(bytes.try_into().unwrap())).collect();
        assert_eq!(values, [6, 18, 54, 162]);
        let pass = &graph.report().passes[0];
        assert_eq!((pass.name.as_str(), pass.dispatches, pass.gpu_time.is_some()), ("triple", 1, true));
        Ok(())
    });
}

#[test]
fn a_culled_pass_is_not_even_prepared() {
    with_graph(|_, graph| {
        let mut triple = Triple::default();
        let mut frame = graph.begin()?;
        let numbers = frame.create_buffer("numbers", 8);
        frame.add(&mut triple, numbers);
        frame.submit()?;
        graph.finish()?;
        assert!(triple.pipeline.is_none());
        assert_eq!(graph.report().culled, ["triple"]);
        Ok(())
    });
}

#[test]
fn a_mipmapped_texture_is_drawn_multisampled_and_copied_into_a_layer() {
    with_graph(|gpu, graph| {
        let format = Format::R8G8B8A8_UNORM;
        let usage = ImageUsage::SAMPLED | ImageUsage::TRANSFER_SRC | ImageUsage::TRANSFER_DST;
        let texture = gpu.create_image(ImageDesc::new(format, [2, 1]).with_mips(u32::MAX), usage)?;
        let sampler = Sampler::new(gpu.device().clone(), Default::default())?;
        let group = BindGroup::new(&[(3, Binding::sampled(ImageView::new_default(texture.clone())?, &sampler))])?;
        let pipeline = gpu.graphics_pipeline(&GraphicsDesc {
            vertex: include_bytes!("../../shaders/spv/test_cover.vert.spv"),
            fragment: Some(include_bytes!("../../shaders/spv/test_cover.frag.spv")),
            colors: &[(format, Blend::Replace)],
            depth: Some(Depth::new(Format::D32_SFLOAT, CompareOp::Greater, true)),
            samples: 4,
            ..Default::default()
        })?;
        let (sender, received) = channel();

        let mut frame = graph.begin()?;
        frame.upload_texture(&texture, &[200, 0, 40, 255, 100, 0, 40, 255])?;
        let samples = frame.create_image("samples", ImageDesc::new(format, [4, 4]).with_samples(4));
        let depth = frame.create_image("depth", ImageDesc::new(Format::D32_SFLOAT, [4, 4]).with_samples(4));
        let layers = frame.create_image("layers", ImageDesc::new(format, [4, 4]).with_layers(2));
        let resolved = frame.create_image("resolved", ImageDesc::new(format, [4, 4]));
        let mut pass = frame.pass("cover");
        let _ = pass.color(samples, Load::DontCare);
        let resolved = pass.resolve(resolved);
        let _ = pass.depth(depth, Load::Clear(0.0.into()));
        pass.execute(|commands| {
            commands.bind_group(1, &group);
            commands.bind_graphics(&pipeline)?;
            commands.draw(0..3, 0..1)
        });
        let layers = frame.blit(resolved, layers.layer(1));
        frame.preview(layers.layer(1), move |preview| sender.send(preview).unwrap());
        frame.submit()?;
        graph.finish()?;
        assert_eq!(received.try_recv().unwrap().rgba, [150, 0, 40, 255].repeat(16));
        Ok(())
    });
}

#[test]
fn a_frame_keeps_what_it_uses_until_it_has_finished() {
    with_graph(|gpu, graph| {
        let buffer = gpu.create_buffer(16)?;
        let watch = Arc::downgrade(&buffer);
        let mut frame = graph.begin()?;
        let handle = frame.import_buffer("dropped", &buffer);
        frame.upload_buffer(handle, 0, &[7_u32])?;
        frame.submit()?;
        drop(buffer);
        assert!(watch.upgrade().is_some());
        graph.finish()?;
        assert!(watch.upgrade().is_none());
        Ok(())
    });
}

#[test]
fn an_undeclared_resource_fails_the_frame_by_name_and_the_next_frame_runs() {
    with_graph(|gpu, graph| {
        let (buffer, (deliver, received)) = (gpu.create_buffer(4)?, inbox());
        let mut frame = graph.begin()?;
        let handle = frame.import_buffer("counts", &buffer);
        let mut pass = frame.pass("clear");
        pass.keep();
        pass.execute(move |commands| commands.fill_buffer(handle, 0));
        assert_eq!(
            frame.submit().unwrap_err().to_string(),
            "in pass \"clear\": \"counts\" is used but was not declared"
        );

        let mut frame = graph.begin()?;
        let handle = frame.import_buffer("counts", &buffer);
        let mut pass = frame.pass("clear");
        let handle = pass.write(handle, Access::TransferWrite);
        pass.execute(move |commands| commands.fill_buffer(handle, 0x0505_0505));
        frame.read_back_buffer(handle, 0..4, deliver);
        frame.submit()?;
        graph.finish()?;
        assert_eq!(received.try_recv().unwrap(), [5; 4]);
        Ok(())
    });
}

#[test]
fn synchronisation_validation_catches_a_hazard_that_the_graph_was_not_told_of() {
    with_graph(|gpu, graph| {
        let buffer = gpu.create_buffer(4)?;
        let mut frame = graph.begin()?;
        let mut pass = frame.pass("racing fills");
        pass.keep();
        pass.execute(|commands| (0..2).try_for_each(|word| commands.fill_buffer(buffer.clone(), word)));
        frame.submit()?;
        assert!(gpu.take_validation_messages().iter().any(|message| message.contains("WRITE_AFTER_WRITE")));
        Ok(())
    });
}

#[test]
fn large_uploads_arrive_whole_while_their_staging_memory_is_reused() {
    with_graph(|_, graph| {
        let (deliver, received) = inbox();
        let uploads = [40, 3, 3, 5, 3, 3].into_iter().zip(1..).map(|(mebibytes, byte)| vec![byte; mebibytes << 20]);
        let uploads: Vec<Vec<u8>> = uploads.collect();
        for pair in uploads.chunks(2) {
            let mut frame = graph.begin()?;
            for bytes in pair {
                let buffer = frame.create_buffer("large", bytes.len() as u64);
                let buffer = frame.upload_buffer(buffer, 0, bytes)?;
                frame.read_back_buffer(buffer, 0..bytes.len() as u64, deliver.clone());
            }
            frame.submit()?;
        }
        graph.finish()?;
        assert!(received.try_iter().eq(uploads));
        Ok(())
    });
}
