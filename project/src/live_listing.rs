//! A listing that follows the disk. A thread sleeps until the system reports a change, and then walks again.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread;
use std::time::{Duration, Instant};

use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use crate::listing::{Listing, is_passed_over};

/// A checkout or an export changes several files, each in several steps.
const SHORTEST_PAUSE: Duration = Duration::from_millis(200);
/// A folder that never stops changing keeps the thread busy for one part in this many.
const PAUSE_PER_WALK: u32 = 10;
/// The system allows only so many, and the open scene's files need theirs.
const MOST_WATCHED_FOLDERS: usize = 4000;

enum WalkCue {
    Changed,
    LookNow,
    Stop,
}

/// The [`Listing`] of a folder, kept up to date on another thread.
#[derive(Debug)]
pub struct LiveListing {
    cues: Sender<WalkCue>,
    walks: Receiver<Arc<Listing>>,
    listing: Option<Arc<Listing>>,
}

impl LiveListing {
    /// Starts listing the `wanted` files below `root`. `wake` is called from the other thread whenever there is
    /// something to [`poll`](Self::poll).
    pub fn start(
        root: PathBuf,
        wanted: impl Fn(&Path) -> bool + Send + 'static,
        wake: impl Fn() + Send + 'static,
    ) -> Self {
        let (cues, inbox) = channel();
        let (outbox, walks) = channel();
        let events = cues.clone();
        thread::spawn(move || {
            let mut latest = Arc::new(Listing::default());
            loop {
                let start = Instant::now();
                let (listing, _watcher) = walk_and_watch(&root, &wanted, events.clone());
                // The same list is sent as the same `Arc`, so that the other side need not compare them.
                if *latest != listing {
                    latest = Arc::new(listing);
                }
                outbox.send(Arc::clone(&latest)).ok();
                wake();
                if !wait_for_change(&inbox, SHORTEST_PAUSE.max(start.elapsed() * PAUSE_PER_WALK)) {
                    return;
                }
            }
        });
        Self { cues, walks, listing: None }
    }

    /// Has the folder walked again. Most network shares report no changes, so call it when the window gains the focus.
    pub fn look_again(&self) {
        self.cues.send(WalkCue::LookNow).ok();
    }

    /// Takes in the latest walk, and says whether there has been one: any file may then have changed.
    pub fn poll(&mut self) -> bool {
        let Some(listing) = self.walks.try_iter().last() else { return false };
        self.listing = Some(listing);
        true
    }

    /// The listing as of the last [`poll`](Self::poll), once there is one. The `Arc` stays until a name comes or goes.
    pub fn listing(&self) -> Option<&Arc<Listing>> {
        self.listing.as_ref()
    }
}

impl Drop for LiveListing {
    fn drop(&mut self) {
        self.cues.send(WalkCue::Stop).ok();
    }
}

/// Each folder is watched before it is read, so that no change falls between the two.
fn walk_and_watch(
    root: &Path,
    wanted: &dyn Fn(&Path) -> bool,
    events: Sender<WalkCue>,
) -> (Listing, Option<RecommendedWatcher>) {
    let handler = move |event: notify::Result<Event>| {
        let is_listed = |path: &PathBuf| !path.file_name().is_some_and(is_passed_over);
        // An error may mean that events were lost.
        if event.ok().is_none_or(|event| event.need_rescan() || event.paths.iter().any(is_listed)) {
            events.send(WalkCue::Changed).ok();
        }
    };
    // Without the mask, our own reading of a file would be an event.
    let config = Config::default().with_event_kinds(EventKindMask::CORE);
    let watcher = RecommendedWatcher::new(handler, config);
    let mut watcher = watcher.inspect_err(|error| tracing::debug!(%error, "a folder can't be watched")).ok();
    let mut watched = 0;
    let listing = Listing::walk(root, wanted, &mut |folder| {
        if let Some(watcher) = watcher.as_mut().filter(|_| watched < MOST_WATCHED_FOLDERS) {
            watcher.watch(folder, RecursiveMode::NonRecursive).ok();
            watched += 1;
        }
    });
    (listing, watcher)
}

/// Sleeps until a change, and then lets the changes of one `pause` gather. False if it is told to stop.
fn wait_for_change(inbox: &Receiver<WalkCue>, pause: Duration) -> bool {
    let mut deadline: Option<Instant> = None;
    loop {
        let cue = match deadline {
            Some(deadline) => inbox.recv_timeout(deadline.saturating_duration_since(Instant::now())),
            None => inbox.recv().map_err(RecvTimeoutError::from),
        };
        match cue {
            Ok(WalkCue::Changed) => deadline = deadline.or(Some(Instant::now() + pause)),
            Ok(WalkCue::LookNow) => deadline = Some(Instant::now()),
            Err(RecvTimeoutError::Timeout) => return true,
            Ok(WalkCue::Stop) | Err(RecvTimeoutError::Disconnected) => return false,
        }
    }
}
