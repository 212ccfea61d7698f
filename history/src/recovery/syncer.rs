//! Gets the log from the operating system's memory onto the disk, on a thread of its own.
//!
//! A write outlives the process at once, and a power cut only once it is synced. That takes milliseconds or much
//! more, which no edit should wait for. The thread sleeps while nothing is written.

use std::fs::File;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use maquette_scene::system;

/// How long a write waits for others to share its sync. The rest of a second is left for a slow disk.
const GATHERING: Duration = Duration::from_millis(250);

#[derive(Debug, Default)]
pub(super) struct Syncer {
    /// Started by the first request.
    worker: Option<(Sender<Arc<File>>, JoinHandle<()>)>,
    has_failed: Arc<AtomicBool>,
}

impl Syncer {
    /// Has all that was written to `file` synced soon.
    pub fn request(&mut self, file: &Arc<File>) {
        let (requests, _) = self.worker.get_or_insert_with(|| {
            let (sender, receiver) = mpsc::channel();
            let has_failed = Arc::clone(&self.has_failed);
            (sender, thread::spawn(move || serve(&receiver, &has_failed)))
        });
        requests.send(Arc::clone(file)).ok();
    }

    /// Whether a sync has failed since this was last asked. Some file systems only then say that they are full.
    pub fn take_failure(&self) -> bool {
        self.has_failed.swap(false, Ordering::Relaxed)
    }

    /// Syncs what has been requested now, and waits for that.
    pub fn finish(&mut self) {
        if let Some((requests, thread)) = self.worker.take() {
            drop(requests);
            thread.join().ok();
        }
    }
}

fn serve(requests: &Receiver<Arc<File>>, has_failed: &AtomicBool) {
    while let Ok(first) = requests.recv() {
        let deadline = Instant::now() + GATHERING;
        let mut files = vec![first];
        while let Some(left) = deadline.checked_duration_since(Instant::now())
            && let Ok(file) = requests.recv_timeout(left)
        {
            if !files.iter().any(|known| Arc::ptr_eq(known, &file)) {
                files.push(file);
            }
        }
        for file in files {
            // Not every system can sync a folder.
            if system::sync(&file).is_err() && !file.metadata().is_ok_and(|metadata| metadata.is_dir()) {
                has_failed.store(true, Ordering::Relaxed);
            }
        }
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::os::unix::fs::OpenOptionsExt;

    use super::*;

    #[test]
    fn a_request_is_served_with_no_further_call_and_its_failure_is_told_once() {
        let mut syncer = Syncer::default();
        syncer.request(&Arc::new(tempfile::tempfile().unwrap()));
        syncer.finish();
        assert!(!syncer.take_failure());

        // Syncing a file that is open for its path alone fails, which shows that it was tried.
        const O_PATH: i32 = 0o1000_0000;
        syncer.request(&Arc::new(File::options().read(true).custom_flags(O_PATH).open("/dev/null").unwrap()));
        let start = Instant::now();
        while !syncer.take_failure() {
            assert!(start.elapsed() < Duration::from_secs(300), "it was never synced");
            thread::sleep(Duration::from_millis(5));
        }
        assert!(!syncer.take_failure());
    }
}
