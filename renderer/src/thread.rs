//! The render thread's loop. It sleeps on the mailbox, and while frames are in flight also watches for their end, so
//! that readbacks arrive with no further snapshot. A window does not wait for meshes that are being prepared: the last
//! snapshot is drawn again as they arrive, and also if it never reached the window.
//!
//! A snapshot is acknowledged only if its updates reached the GPU; otherwise the next repeats them.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use crossbeam_channel::Receiver;
use maquette_mailbox::{Subscriber, Wait};
use maquette_render_graph::Gpu;
use maquette_snapshot::Quality;

use crate::event::EventSender;
use crate::handle::RenderRequest;
use crate::worker::RenderWorker;
use crate::{Event, Options, Packet, RenderError};

/// How long a new snapshot may wait while the thread is waiting for the GPU.
const POLL: Duration = Duration::from_millis(1);
/// How often a window looks for the meshes that its frame did not wait for, or tries again to show a frame.
const WINDOW_POLL: Duration = Duration::from_millis(30);

pub(crate) fn run<Ui>(
    gpu: &Arc<Gpu>,
    options: Options<Ui>,
    default_quality: Quality,
    packets: &mut Subscriber<Packet<Ui>>,
    requests: &Receiver<RenderRequest>,
    outbox: &EventSender,
) {
    let work = || serve(RenderWorker::new(gpu, options, default_quality, outbox)?, packets, requests, outbox);
    let outcome = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(RenderError::Thread(text.unwrap_or("it panicked").to_owned()))
    });
    outbox.forward_validation(gpu);
    if let Err(failure) = outcome {
        tracing::debug!("drawing has stopped: {failure}");
        outbox.send(Event::Stopped(failure));
    }
}

fn serve<Ui>(
    mut worker: RenderWorker<Ui>,
    packets: &mut Subscriber<Packet<Ui>>,
    requests: &Receiver<RenderRequest>,
    outbox: &EventSender,
) -> Result<(), RenderError> {
    // Queueing behind a software driver gains nothing, since both threads want the same cores.
    let most_in_flight = if worker.graph.gpu().is_software() { 1 } else { 2 };
    loop {
        let in_flight = worker.graph.frames_in_flight();
        let is_unfinished = worker.is_loading() || worker.is_window_stale();
        let timeout = if in_flight > 0 { Some(Duration::ZERO) } else { is_unfinished.then_some(WINDOW_POLL) };
        match packets.wait(timeout) {
            // Wait before taking, so that the snapshot is as fresh as can be.
            Wait::Ready if in_flight >= most_in_flight => worker.graph.wait(None)?,
            Wait::Ready => {
                packets.take();
                for request in requests.try_iter() {
                    worker.handle(request);
                }
                if worker.draw(packets.current())? {
                    packets.acknowledge();
                }
            }
            Wait::TimedOut if in_flight == 0 && (worker.can_load_more() || worker.is_window_stale()) => {
                worker.draw(packets.current())?;
            }
            Wait::TimedOut => worker.graph.wait(Some(POLL))?,
            Wait::Closed => return Ok(worker.graph.finish()?),
        }
        outbox.forward_validation(worker.graph.gpu());
    }
}
