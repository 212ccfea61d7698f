//! Runs plans. Each frame is one command buffer and one submission, which signals the next value of a timeline
//! semaphore. All that the frame touches is kept until the timeline reaches that value; then its readbacks are
//! delivered and its timings read.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use ash::vk;
use vulkano::buffer::Subbuffer;
use vulkano::command_buffer::allocator::StandardCommandBufferAllocator;
use vulkano::command_buffer::{
    CommandBuffer, CommandBufferBeginInfo, CommandBufferLevel, CommandBufferUsage, RecordingCommandBuffer,
};
use vulkano::query::{QueryPool, QueryPoolCreateInfo, QueryResultFlags, QueryType};
use vulkano::sync::semaphore::{Semaphore, SemaphoreCreateInfo, SemaphoreType, SemaphoreWaitInfo};
use vulkano::sync::{PipelineStage, PipelineStages};
use vulkano::{Validated, VulkanError, VulkanObject};

use crate::commands::Retained;
use crate::plan::{FramePlan, Graph, ResourceShape, SlotState};
use crate::resources::ResourcePool;
use crate::staging::Staging;
use crate::{Commands, Frame, Gpu, ImageDesc, Result, SwapchainImage, scope};

/// One frame on the GPU while the next is recorded. More would only add latency.
const FRAMES_IN_FLIGHT: usize = 2;

pub(crate) type Deliver = Box<dyn FnOnce(&[u8]) + Send>;

pub(crate) struct Readback {
    pub(crate) host: Subbuffer<[u8]>,
    pub(crate) size: usize,
    pub(crate) deliver: Deliver,
}

/// What one finished frame did.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FrameReport {
    /// The passes that ran, in order.
    pub passes: Vec<PassReport>,
    /// The names of those that were culled.
    pub culled: Vec<String>,
    /// The images that they used.
    pub images: Vec<ImageReport>,
}

/// What one pass did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PassReport {
    /// Its name.
    pub name: String,
    /// Its time on the GPU, barriers included, while [`RenderGraph::set_timing`] is on.
    pub gpu_time: Option<Duration>,
    /// Its draw calls; an indirect one counts once.
    pub draws: u32,
    /// Its dispatches.
    pub dispatches: u32,
}

/// One image of a frame.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ImageReport {
    /// Its name, for [`Frame::find_image`].
    pub name: String,
    /// Its shape.
    pub desc: ImageDesc,
    /// Whether it outlives the frame.
    pub imported: bool,
}

struct InFlight {
    value: u64,
    readbacks: Vec<Readback>,
    report: FrameReport,
    timestamps: Option<Arc<QueryPool>>,
    _retained: Retained,
}

/// The executor. It belongs to the thread that draws.
pub struct RenderGraph {
    in_flight: VecDeque<InFlight>,
    pub(crate) staging: Staging,
    pool: ResourcePool,
    command_buffers: Arc<StandardCommandBufferAllocator>,
    timeline: Semaphore,
    submitted: u64,
    is_timing: bool,
    report: FrameReport,
    gpu: Arc<Gpu>,
}

impl RenderGraph {
    /// An executor with nothing in flight.
    pub fn new(gpu: Arc<Gpu>) -> Result<Self> {
        let timeline = SemaphoreCreateInfo { semaphore_type: SemaphoreType::Timeline, ..Default::default() };
        Ok(Self {
            in_flight: VecDeque::new(),
            staging: Staging::new(gpu.clone()),
            pool: ResourcePool::default(),
            command_buffers: Arc::new(StandardCommandBufferAllocator::new(gpu.device().clone(), Default::default())),
            timeline: Semaphore::new(gpu.device().clone(), timeline)?,
            submitted: 0,
            is_timing: false,
            report: FrameReport::default(),
            gpu,
        })
    }

    /// The device.
    pub fn gpu(&self) -> &Arc<Gpu> {
        &self.gpu
    }

    /// Starts a frame. It polls, and waits only if two frames are still on the GPU.
    pub fn begin(&mut self) -> Result<Frame<'_>> {
        self.poll()?;
        while self.in_flight.len() >= FRAMES_IN_FLIGHT {
            self.wait(None)?;
        }
        self.staging.begin_frame();
        let (graph, imports, work, readbacks) = Default::default();
        Ok(Frame { executor: self, graph, imports, work, readbacks, swapchain: None })
    }

    /// Delivers the readbacks of the frames that have finished and frees what they held. It never waits.
    pub fn poll(&mut self) -> Result {
        let reached = self.timeline.counter_value()?;
        while let Some(mut frame) = self.in_flight.pop_front_if(|frame| frame.value <= reached) {
            for Readback { host, size, deliver } in frame.readbacks {
                deliver(&host.read()?[..size]);
            }
            if let Some(timestamps) = &frame.timestamps {
                self.read_times(timestamps, &mut frame.report)?;
            }
            self.report = frame.report;
        }
        Ok(())
    }

    /// How many submitted frames have yet to be seen finished.
    pub fn frames_in_flight(&self) -> usize {
        self.in_flight.len()
    }

    /// Sleeps until the oldest frame in flight finishes or the timeout passes, then polls.
    pub fn wait(&mut self, timeout: Option<Duration>) -> Result {
        if let Some(oldest) = self.in_flight.front() {
            match self.timeline.wait(SemaphoreWaitInfo { value: oldest.value, ..Default::default() }, timeout) {
                Ok(()) | Err(Validated::Error(VulkanError::Timeout)) => {}
                Err(error) => return Err(error.into()),
            }
        }
        self.poll()
    }

    /// Waits for every frame in flight, and delivers its readbacks.
    pub fn finish(&mut self) -> Result {
        while !self.in_flight.is_empty() {
            self.wait(None)?;
        }
        Ok(())
    }

    /// Measures each pass of later frames, if the device can. That keeps passes from overlapping, so it is off at first.
    pub fn set_timing(&mut self, on: bool) {
        self.is_timing = on && self.gpu.device().physical_device().properties().timestamp_compute_and_graphics;
    }

    /// What the latest finished frame did.
    pub fn report(&self) -> &FrameReport {
        &self.report
    }

    pub(crate) fn run(frame: Frame<'_>) -> Result {
        let Frame { executor: this, graph, imports, mut work, readbacks, swapchain } = frame;
        let plan = graph.compile()?;
        let resolved = this.pool.resolve(&this.gpu, &graph, &plan, &imports)?;
        let slots = resolved.slots.iter().zip(&plan.slots);
        let mut states: Vec<_> = slots.map(|(memory, slot)| this.pool.state(memory, slot.shape)).collect();
        if let Some(slot) = swapchain.as_ref().and_then(|(image, _)| plan.slot(*image)) {
            // Its first barrier must chain to the wait for the acquire semaphore.
            states[slot] = SlotState::undefined(plan.slots[slot].shape, WINDOW_STAGES);
        }
        for pass in plan.passes() {
            if let Some(body) = &mut work[pass.0].body {
                body.prepare(&this.gpu).map_err(|error| error.in_pass(&graph.passes[pass.0].name))?;
            }
        }

        let mut retained = Retained::new();
        let mut report = describe(&graph, &plan);
        let mut raw = this.begin_recording()?;
        let timestamps = this.is_timing.then(|| this.begin_timing(&mut raw, plan.passes().len())).transpose()?;
        for (query, &pass) in (1..).zip(plan.passes()) {
            scope::place_barriers(&mut raw, &resolved, &graph.barriers(&plan, pass, &mut states))?;
            let mut commands = Commands {
                raw: &mut raw,
                gpu: &this.gpu,
                graph: &graph,
                pass,
                resolved: &resolved,
                staging: &this.staging,
                retained: &mut retained,
                state: Default::default(),
            };
            let name = graph.passes[pass.0].name.clone();
            commands.record(std::mem::take(&mut work[pass.0])).map_err(|error| error.in_pass(&name))?;
            let (draws, dispatches) = (commands.state.draws, commands.state.dispatches);
            report.passes.push(PassReport { name, gpu_time: None, draws, dispatches });
            if let Some(pool) = &timestamps {
                // SAFETY: `begin_timing` reset this query, and the pool stays with the frame.
                unsafe { raw.write_timestamp(pool, query, PipelineStage::BottomOfPipe) }?;
            }
        }
        if !readbacks.is_empty() {
            scope::show_copies_to_host(&mut raw)?;
        }
        // SAFETY: each pass has ended its rendering, and no query is active.
        let commands = unsafe { raw.end() }?;

        let window = swapchain.map(|(_, image)| image);
        this.submit(&commands, window.as_ref())?;
        this.pool.remember(&resolved, states);
        retained.push(Box::new((commands, resolved, window.as_ref().map(|image| image.acquired.clone()))));
        this.in_flight.push_back(InFlight {
            value: this.submitted,
            readbacks,
            report,
            timestamps,
            _retained: retained,
        });
        window.map_or(Ok(()), |image| image.present(&this.gpu))
    }

    fn begin_recording(&self) -> Result<RecordingCommandBuffer> {
        let info = CommandBufferBeginInfo { usage: CommandBufferUsage::OneTimeSubmit, ..Default::default() };
        let family = self.gpu.queue.queue_family_index();
        Ok(RecordingCommandBuffer::new(self.command_buffers.clone(), family, CommandBufferLevel::Primary, info)?)
    }

    fn begin_timing(&self, raw: &mut RecordingCommandBuffer, passes: usize) -> Result<Arc<QueryPool>> {
        let query_count = passes as u32 + 1;
        let info = QueryPoolCreateInfo { query_count, ..QueryPoolCreateInfo::query_type(QueryType::Timestamp) };
        let pool = QueryPool::new(self.gpu.device().clone(), info)?;
        // SAFETY: the pool is new, is reset before its first use, and stays with the frame.
        unsafe { raw.reset_query_pool(&pool, 0..query_count)?.write_timestamp(&pool, 0, PipelineStage::BottomOfPipe) }?;
        Ok(pool)
    }

    fn read_times(&self, pool: &QueryPool, report: &mut FrameReport) -> Result {
        let mut ticks = vec![0_u64; pool.query_count() as usize];
        if pool.get_results(0..pool.query_count(), &mut ticks, QueryResultFlags::empty())? {
            let nanoseconds = f64::from(self.gpu.device().physical_device().properties().timestamp_period);
            for (pass, span) in report.passes.iter_mut().zip(ticks.windows(2)) {
                pass.gpu_time =
                    Some(Duration::from_nanos((span[1].saturating_sub(span[0]) as f64 * nanoseconds) as u64));
            }
        }
        Ok(())
    }

    /// vulkano's own submission takes no raw command buffer, hence ash.
    fn submit(&mut self, commands: &CommandBuffer, window: Option<&SwapchainImage>) -> Result {
        let step = |semaphore: &Semaphore, value, stages: PipelineStages| {
            vk::SemaphoreSubmitInfo::default().semaphore(semaphore.handle()).value(value).stage_mask(stages.into())
        };
        let waits = Vec::from_iter(window.map(|image| step(&image.acquired, 0, WINDOW_STAGES)));
        let mut signals = vec![step(&self.timeline, self.submitted + 1, PipelineStages::ALL_COMMANDS)];
        signals.extend(window.map(|image| step(&image.drawn, 0, PipelineStages::ALL_COMMANDS)));
        let buffers = [vk::CommandBufferSubmitInfo::default().command_buffer(commands.handle())];
        let info = vk::SubmitInfo2::default()
            .wait_semaphore_infos(&waits)
            .command_buffer_infos(&buffers)
            .signal_semaphore_infos(&signals);
        let (queue, submit) = (&self.gpu.queue, self.gpu.device().fns().v1_3.queue_submit2);
        // SAFETY: `with` holds the queue's lock; the command buffer is ended and submitted once; the timeline's value
        // rises; and the caller keeps everything that the commands name until the timeline reaches it.
        let outcome = queue.with(|_lock| unsafe { submit(queue.handle(), 1, &info, vk::Fence::null()) });
        outcome.result().map_err(VulkanError::from)?;
        self.submitted += 1;
        Ok(())
    }
}

/// The stages that may be the first to touch a swapchain image.
const WINDOW_STAGES: PipelineStages = PipelineStages::COLOR_ATTACHMENT_OUTPUT.union(PipelineStages::ALL_TRANSFER);

impl Drop for RenderGraph {
    fn drop(&mut self) {
        // A failure means that the device is lost, and then nothing is in use.
        _ = self.gpu.queue.with(|mut queue| queue.wait_idle());
    }
}

fn describe(graph: &Graph, plan: &FramePlan) -> FrameReport {
    let mut ran = plan.passes().iter().peekable();
    let passes = graph.passes.iter().enumerate();
    let culled = passes.filter(|(index, _)| ran.next_if(|pass| pass.0 == *index).is_none());
    let used = graph.resources.iter().zip(&plan.slot_of).filter(|(_, slot)| slot.is_some());
    let images = used.filter_map(|(resource, _)| match resource.shape {
        ResourceShape::Image(desc) => {
            Some(ImageReport { name: resource.name.clone(), desc, imported: resource.imported })
        }
        ResourceShape::Buffer(_) => None,
    });
    FrameReport {
        passes: Vec::new(),
        culled: culled.map(|(_, pass)| pass.name.clone()).collect(),
        images: images.collect(),
    }
}
