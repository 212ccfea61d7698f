//! Hears from the operating system when the scene's file, or one that it uses, may have changed.
//!
//! Folders are watched rather than files, since git and most programs replace a file and do not write into it. Every
//! folder above is watched too, because renaming any of them moves the file. The thread sleeps until there is an event.
//!
//! Windows lets nobody rename a folder that has a watched one inside it. macOS allows a program some twenty
//! watches. So on both each project is watched whole, from its top, which costs them no more than one folder does.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use foldhash::HashSet;
use maquette_scene::file::{project_root, real_path};
use maquette_scene::{Epoch, SceneRead};
use notify::{Config, ErrorKind, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use super::OpenDocument;
use crate::{EditorSession, Severity};

/// How long the files must have been left alone. A checkout or an export changes several, each in several steps.
const QUIET: Duration = Duration::from_millis(150);

enum WatchMessage {
    /// These files, in place of the last.
    Watch(Vec<PathBuf>),
    Event(notify::Result<Event>),
    Stop,
}

pub(crate) struct FileWatch {
    messages: Sender<WatchMessage>,
    /// One for each time that the files should be looked at, which says whether they are all being watched.
    news: Receiver<notify::Result<()>>,
    /// The scene, its file and the revision of its assets' files that the thread was last told about.
    told: Option<(Epoch, Option<PathBuf>, u64)>,
    has_warned: bool,
}

impl FileWatch {
    fn start(wake: impl Fn() + Send + 'static) -> Self {
        let (messages, inbox) = mpsc::channel();
        let (outbox, news) = mpsc::channel();
        let events = messages.clone();
        thread::spawn(move || {
            listen(&inbox, &events, |outcome| {
                outbox.send(outcome).ok();
                wake();
            })
        });
        Self { messages, news, told: None, has_warned: false }
    }
}

impl Drop for FileWatch {
    fn drop(&mut self) {
        self.messages.send(WatchMessage::Stop).ok();
    }
}

impl OpenDocument {
    /// Makes a reload due if there is news. Gives the first failure to watch, and no later one.
    fn take_watch_news(&mut self) -> Option<notify::Error> {
        let watch = self.watch.as_mut()?;
        let mut failure = None;
        for outcome in watch.news.try_iter() {
            self.is_reload_due = true;
            if let Err(error) = outcome
                && !watch.has_warned
            {
                watch.has_warned = true;
                failure = Some(error);
            }
        }
        failure
    }

    /// Sends the thread the files that matter, if they may differ from those that it has.
    fn tell_watch(&mut self) {
        let Some(mut watch) = self.watch.take() else { return };
        let scene = self.authored_scene();
        let origin = self.origin.version().map(|version| version.path.as_path());
        let state = (scene.epoch(), origin, self.watcher.revision());
        if watch.told.as_ref().is_none_or(|(epoch, path, revision)| (*epoch, path.as_deref(), *revision) != state) {
            let files = origin.into_iter().chain(self.watcher.files(scene.assets())).map(Path::to_owned).collect();
            watch.messages.send(WatchMessage::Watch(files)).ok();
            watch.told = Some((scene.epoch(), origin.map(Path::to_owned), self.watcher.revision()));
        }
        self.watch = Some(watch);
    }
}

impl EditorSession {
    /// [Reloads](Self::reload) the scene and its assets whenever their files change. `wake` is called from another
    /// thread when there is something to look at, and should bring about an [`update`](Self::update).
    ///
    /// Most network shares report no changes, so also call [`reload_changed_files`](Self::reload_changed_files) when
    /// the window gains the focus.
    pub fn watch_files(&mut self, wake: impl Fn() + Send + 'static) {
        self.document.watch = Some(FileWatch::start(wake));
    }

    /// Takes the watching thread's news, and keeps it up to date on which files matter.
    pub(crate) fn follow_watch(&mut self) {
        if let Some(error) = self.document.take_watch_news() {
            let text = format!("files can't be watched ({error}), so changes show when you come back to the window");
            self.notify(Severity::Warning, text);
        }
        // Listing the files costs all of them, so a queue of imports is followed by one listing.
        if self.tasks.is_empty() {
            self.document.tell_watch();
        }
    }
}

fn listen(inbox: &Receiver<WatchMessage>, events: &Sender<WatchMessage>, report: impl Fn(notify::Result<()>)) {
    let mut files = Vec::new();
    let mut paths = HashSet::default();
    // It is only held, since dropping it ends its watches.
    let mut _watcher = None;
    let mut deadline: Option<Instant> = None;
    loop {
        let message = match deadline {
            Some(deadline) => inbox.recv_timeout(deadline.saturating_duration_since(Instant::now())),
            None => inbox.recv().map_err(RecvTimeoutError::from),
        };
        match message {
            Ok(WatchMessage::Watch(wanted)) => {
                files = wanted;
                deadline = Some(Instant::now() + QUIET);
            }
            // An error may mean that events were lost.
            Ok(WatchMessage::Event(event)) => {
                if event.is_err() || event.is_ok_and(|event| concerns(&event, &paths)) {
                    deadline = Some(Instant::now() + QUIET);
                }
            }
            Ok(WatchMessage::Stop) | Err(RecvTimeoutError::Disconnected) => return,
            // Folders may have come and gone, so the watches are set afresh. That comes before the report, so that no
            // change falls between a look and the watch.
            Err(RecvTimeoutError::Timeout) => {
                deadline = None;
                paths = with_folders_above(&files);
                match watch_folders(&files, &paths, events.clone()) {
                    Ok(watcher) => {
                        _watcher = Some(watcher);
                        report(Ok(()));
                    }
                    Err(error) => report(Err(error)),
                }
            }
        }
    }
}

fn concerns(event: &Event, paths: &HashSet<PathBuf>) -> bool {
    event.need_rescan() || event.paths.iter().any(|path| paths.contains(path))
}

/// The files, what those that are links lead to, and every folder above any of them.
fn with_folders_above(files: &[PathBuf]) -> HashSet<PathBuf> {
    let mut paths = HashSet::default();
    for file in files {
        paths.extend(file.ancestors().chain(real_path(file).ancestors()).map(Path::to_owned));
    }
    paths
}

/// The fewest trees that hold the files: each one's project, or else its own folder.
fn enclosing_trees(files: &[PathBuf]) -> HashSet<PathBuf> {
    let folders: HashSet<PathBuf> =
        files.iter().filter_map(|file| Some(real_path(file).parent()?.to_owned())).collect();
    let tops: HashSet<&Path> = folders.iter().map(|folder| project_root(folder).unwrap_or(folder)).collect();
    let is_outermost = |top: &&Path| !top.ancestors().skip(1).any(|above| tops.contains(above));
    tops.iter().copied().filter(is_outermost).map(Path::to_owned).collect()
}

fn watch_folders(
    files: &[PathBuf],
    paths: &HashSet<PathBuf>,
    events: Sender<WatchMessage>,
) -> notify::Result<RecommendedWatcher> {
    let handler = move |event| {
        // It fails only once the listener has stopped, and then nobody needs to know.
        events.send(WatchMessage::Event(event)).ok();
    };
    // Without this, our own reading of a file would be an event.
    let mut watcher = RecommendedWatcher::new(handler, Config::default().with_event_kinds(EventKindMask::CORE))?;
    let (folders, mode) = if cfg!(any(windows, target_os = "macos")) {
        (enclosing_trees(files), RecursiveMode::Recursive)
    } else {
        (paths.iter().filter_map(|path| Some(path.parent()?.to_owned())).collect(), RecursiveMode::NonRecursive)
    };
    for folder in &folders {
        // A folder that is missing shows in its parent when it comes, and one that is closed to us has to do without.
        if let Err(error) = watcher.watch(folder, mode)
            && matches!(error.kind, ErrorKind::MaxFilesWatch)
        {
            return Err(error);
        }
    }
    Ok(watcher)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use maquette_scene::file::PROJECT_FILE;

    use super::*;

    #[test]
    fn no_tree_that_is_watched_lies_inside_another_or_below_the_top_of_a_project() {
        let folder = tempfile::tempdir().unwrap();
        let top = real_path(folder.path());
        fs::create_dir(top.join("game")).unwrap();
        fs::write(top.join("game").join(PROJECT_FILE), "{}").unwrap();
        let files = ["game/levels/a.scene.ron", "game/kit/walls/a.glb", "loose/b.gltf", "loose/images/b.png"];
        let trees = enclosing_trees(&files.map(|file| top.join(file)));
        assert_eq!(trees, HashSet::from_iter([top.join("game"), top.join("loose")]));
    }
}
