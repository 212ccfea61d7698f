//! The threads that write entries, so that whoever made one can go on with the next.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread::{self, JoinHandle};

use crossbeam_channel::Sender;

use crate::Key;
use crate::folder::Folder;

/// Making a file is mostly waiting, and a large level makes tens of thousands.
const THREADS: usize = 4;
/// Bounds the memory that a slow disk can tie up.
const MOST_WAITING_BYTES: usize = 256 << 20;

#[derive(Debug)]
pub(crate) struct Writers {
    folder: Arc<Folder>,
    waiting_bytes: Arc<AtomicUsize>,
    /// Started by the first write, which most runs never make.
    crew: OnceLock<Crew>,
}

#[derive(Debug)]
struct Crew {
    orders: Sender<(Key, Vec<u8>)>,
    threads: Vec<JoinHandle<()>>,
}

impl Writers {
    pub fn new(folder: Arc<Folder>) -> Self {
        Self { folder, waiting_bytes: Arc::default(), crew: OnceLock::new() }
    }

    pub fn order(&self, key: Key, value: Vec<u8>) {
        if self.waiting_bytes.load(Ordering::Relaxed) > MOST_WAITING_BYTES {
            return;
        }
        self.waiting_bytes.fetch_add(value.len(), Ordering::Relaxed);
        let crew = self.crew.get_or_init(|| self.start());
        crew.orders.send((key, value)).expect("the threads outlive the sender");
    }

    fn start(&self) -> Crew {
        let (orders, inbox) = crossbeam_channel::unbounded::<(Key, Vec<u8>)>();
        let mut threads = Vec::new();
        for _ in 0..THREADS {
            let inbox = inbox.clone();
            let folder = Arc::clone(&self.folder);
            let waiting_bytes = Arc::clone(&self.waiting_bytes);
            threads.push(thread::spawn(move || {
                for (key, value) in inbox {
                    if let Err(error) = folder.write(key, &value) {
                        tracing::debug!(%error, "an entry was not cached");
                    }
                    waiting_bytes.fetch_sub(value.len(), Ordering::Relaxed);
                }
            }));
        }
        Crew { orders, threads }
    }
}

impl Drop for Writers {
    fn drop(&mut self) {
        let Some(Crew { orders, threads }) = self.crew.take() else { return };
        // The threads end when they have emptied the channel.
        drop(orders);
        for thread in threads {
            if thread.join().is_err() {
                tracing::debug!("a thread of the cache panicked");
            }
        }
    }
}
