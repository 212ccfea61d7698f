//! Slow work that leaves the window free, shows its progress, and can be cancelled.
//!
//! File work is done on other threads, and taken in on the main one in the order in which it was asked for. A
//! *computation* waits for the tasks before it too, but no file work waits for one: saving need not sit out a settle.
//! It runs on another thread, or if it needs the scene, on the main one in slices between frames.

pub(crate) mod aside;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use maquette_scene::file::{FileError, Progress};
use maquette_scene::{Epoch, SceneRead};

use crate::{EditorSession, Request, SessionError, Severity};

/// How long a computation may keep the main thread in one update.
const SLICE: Duration = Duration::from_millis(15);

/// The part of a task that runs on the main thread once the slow part is done.
type Finish = Box<dyn FnOnce(&mut EditorSession) -> Result<(), SessionError> + Send>;

/// A computation that reads the open scene a piece at a time. The scene may be edited between two pieces.
pub(crate) trait Sliced: Send + Sync + 'static {
    /// Does one piece of the work, and gives the share of it that is done; `None` if none was left.
    fn advance(&mut self, session: &mut EditorSession) -> Option<f32>;

    /// Makes the edit that it has worked out.
    fn finish(self: Box<Self>, session: &mut EditorSession) -> Result<(), SessionError>;
}

/// What a task does to the open scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TaskKind {
    /// It will replace the scene, so editing should wait for it. It can be cancelled.
    Open,
    /// It will add to the scene or its assets. It can be cancelled.
    Load,
    /// It writes a copy of the scene.
    Write,
    /// It works out what a command asked for, and leaves alone whatever is edited meanwhile. It can be cancelled, and
    /// is if the scene is replaced, as by Play or Stop.
    Compute,
    /// It makes something that the editor derives from the scene, and changes nothing. It can be cancelled.
    Derive,
}

impl TaskKind {
    fn is_file_work(self) -> bool {
        !matches!(self, Self::Compute | Self::Derive)
    }
}

enum TaskWork {
    Thread(JoinHandle<Result<Finish, SessionError>>),
    Slices { job: Box<dyn Sliced>, is_done: bool },
}

/// Work that is under way.
pub struct Task {
    kind: TaskKind,
    label: String,
    progress: Arc<Progress>,
    /// Of the scene that was open when it began.
    epoch: Epoch,
    work: TaskWork,
}

impl Task {
    /// What it does to the open scene.
    pub fn kind(&self) -> TaskKind {
        self.kind
    }

    /// Such as `Opening crypt.scene.ron`.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// How much is done, from 0 to 1.
    pub fn fraction(&self) -> f32 {
        self.progress.fraction()
    }

    /// Stops it with no effect, unless it writes.
    pub fn cancel(&self) {
        if self.kind != TaskKind::Write {
            self.progress.cancel();
        }
    }

    /// Cancels work on a scene that is no longer open, and gives what the user should be told.
    fn cancel_if_outdated(&self, epoch: Epoch) -> Option<String> {
        if self.kind.is_file_work() || self.epoch == epoch || self.progress.is_cancelled() {
            return None;
        }
        self.cancel();
        (self.kind == TaskKind::Compute).then(|| format!("{} was cancelled, since the scene was replaced", self.label))
    }

    fn has_ended(&self) -> bool {
        let is_done = match &self.work {
            TaskWork::Thread(thread) => thread.is_finished(),
            TaskWork::Slices { is_done, .. } => *is_done,
        };
        is_done || self.progress.is_cancelled()
    }

    /// Gives a computation on the main thread its turn.
    fn take_slice(&mut self, session: &mut EditorSession) {
        let TaskWork::Slices { job, is_done } = &mut self.work else { return };
        let start = Instant::now();
        while !*is_done && start.elapsed() < SLICE {
            match job.advance(session) {
                Some(fraction) => self.progress.set_fraction(fraction),
                None => *is_done = true,
            }
        }
    }
}

impl std::fmt::Debug for Task {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Task").field("kind", &self.kind).field("label", &self.label).finish_non_exhaustive()
    }
}

#[derive(Default)]
pub(crate) struct Tasks {
    queue: VecDeque<Task>,
    /// Whether the host has asked that long commands return before they are done.
    takes_commands: bool,
}

impl Tasks {
    pub fn takes_commands(&self) -> bool {
        self.takes_commands
    }

    pub fn is_empty(&self) -> bool {
        self.queue.is_empty()
    }

    pub fn any(&self, wanted: impl Fn(&Task) -> bool) -> bool {
        self.queue.iter().any(wanted)
    }

    /// The oldest file work, or else the oldest of the rest.
    fn shown(&self) -> Option<&Task> {
        self.queue.iter().min_by_key(|task| (!task.kind.is_file_work(), task.kind == TaskKind::Derive))
    }

    /// Cancels those that are `wanted`, and says whether any of them was still running.
    fn cancel(&self, wanted: impl Fn(&Task) -> bool) -> bool {
        let mut found = false;
        for task in self.queue.iter().filter(|task| wanted(task)) {
            found |= !task.progress.is_cancelled();
            task.cancel();
        }
        found
    }

    fn cancel_outdated(&self, epoch: Epoch) -> Vec<String> {
        self.queue.iter().filter_map(|task| task.cancel_if_outdated(epoch)).collect()
    }

    fn spawn(
        &mut self,
        kind: TaskKind,
        label: String,
        epoch: Epoch,
        work: impl FnOnce(&Progress) -> Result<Finish, SessionError> + Send + 'static,
    ) {
        let progress = Arc::new(Progress::new());
        let shared = Arc::clone(&progress);
        let thread = thread::spawn(move || work(&shared));
        self.queue.push_back(Task { kind, label, progress, epoch, work: TaskWork::Thread(thread) });
    }

    /// Takes out the oldest file work, ended or not.
    fn take_file_work(&mut self) -> Option<Task> {
        let index = self.queue.iter().position(|task| task.kind.is_file_work())?;
        self.queue.remove(index)
    }

    pub fn has_file_work(&self) -> bool {
        self.any(|task| task.kind.is_file_work())
    }

    /// Whether a computation needs more updates to get on.
    pub fn needs_slices(&self) -> bool {
        self.next_to_slice().is_some()
    }

    fn next_to_slice(&self) -> Option<usize> {
        self.queue.iter().position(|task| matches!(task.work, TaskWork::Slices { .. }) && !task.has_ended())
    }

    /// Takes out a task that has ended and has nothing to wait for.
    fn take_ended(&mut self) -> Option<Task> {
        let mut follows_file_work = false;
        let mut follows_computation = false;
        for (index, task) in self.queue.iter().enumerate() {
            let must_wait = match task.kind {
                TaskKind::Derive => false,
                // A cancelled one will change nothing, so its turn does not matter.
                TaskKind::Compute => (follows_file_work || follows_computation) && !task.progress.is_cancelled(),
                TaskKind::Open | TaskKind::Load | TaskKind::Write => follows_file_work,
            };
            if task.has_ended() && !must_wait {
                return self.queue.remove(index);
            }
            follows_file_work |= task.kind.is_file_work();
            follows_computation |= task.kind == TaskKind::Compute;
        }
        None
    }
}

impl EditorSession {
    /// The task to show: the oldest file work, or else the oldest of the rest. While there is one, keep calling
    /// [`update`](Self::update).
    pub fn task(&self) -> Option<&Task> {
        self.tasks.shown()
    }

    /// For a host with a window: from now on the commands that can take long (Settle, Drop to Floor and Play) go on as
    /// [tasks](Self::task), and so does making the shapes of large colliders while editing. In a large scene Frame All
    /// does too.
    pub fn run_long_commands_as_tasks(&mut self) {
        self.tasks.takes_commands = true;
    }

    /// Waits for every task, and gives the first failure.
    pub fn finish_tasks(&mut self) -> Result<(), SessionError> {
        let mut outcome = Ok(());
        while let Some(task) = self.tasks.queue.pop_front() {
            outcome = outcome.and(self.finish(task));
        }
        outcome
    }

    /// Cancels every task that can be, as before quitting.
    #[doc(hidden)]
    pub fn cancel_tasks(&self) {
        self.tasks.cancel(|_| true);
    }

    /// Cancels the computations that commands began, and says whether there were any.
    pub(crate) fn cancel_computations(&self) -> bool {
        self.tasks.cancel(|task| task.kind == TaskKind::Compute)
    }

    /// Runs file `work` on another thread, and what it returns on this one.
    pub(crate) fn spawn<F>(
        &mut self,
        kind: TaskKind,
        (verb, path): (&str, &Path),
        work: impl FnOnce(&Progress) -> Result<F, SessionError> + Send + 'static,
    ) where
        F: FnOnce(&mut Self) -> Result<(), SessionError> + Send + 'static,
    {
        self.spawn_labeled(kind, format!("{verb} {}", file_name(path)), work);
    }

    /// Like [`spawn`](Self::spawn), for work that is about no file.
    pub(crate) fn spawn_labeled<F>(
        &mut self,
        kind: TaskKind,
        label: String,
        work: impl FnOnce(&Progress) -> Result<F, SessionError> + Send + 'static,
    ) where
        F: FnOnce(&mut Self) -> Result<(), SessionError> + Send + 'static,
    {
        self.tasks.spawn(kind, label, self.document.scene().epoch(), move |progress| Ok(Box::new(work(progress)?)));
    }

    /// Does a job now, or if the host wants that and one slice is not enough, goes on with it as a task.
    pub(crate) fn run_in_slices(&mut self, label: &str, job: impl Sliced) -> Result<(), SessionError> {
        let mut task = Task {
            kind: TaskKind::Compute,
            label: label.to_owned(),
            progress: Arc::default(),
            epoch: self.document.scene().epoch(),
            work: TaskWork::Slices { job: Box::new(job), is_done: false },
        };
        // Most jobs are done within one slice, and then no progress bar need flash up.
        task.take_slice(self);
        if task.has_ended() || !self.tasks.takes_commands() {
            return self.finish(task);
        }
        self.tasks.queue.push_back(task);
        Ok(())
    }

    /// Takes in the tasks that have ended. They wait for an open transaction, so as not to pull the scene from under it.
    pub(crate) fn poll_tasks(&mut self) {
        // A preview that only follows the pointer would keep them waiting for ever.
        if self.tasks.any(Task::has_ended) || self.tasks.needs_slices() {
            self.lift_tool_preview();
        }
        if self.document.in_transaction() {
            return;
        }
        self.warn_all(self.tasks.cancel_outdated(self.scene().epoch()));
        // It is out of the queue while it has the session.
        if let Some(index) = self.tasks.next_to_slice() {
            let mut task = self.tasks.queue.remove(index).expect("it was just found");
            task.take_slice(self);
            self.tasks.queue.insert(index, task);
        }
        // Taking one in may open a transaction, and the rest then wait for that.
        while !self.document.in_transaction()
            && let Some(task) = self.tasks.take_ended()
        {
            let result = self.finish(task);
            self.report_task(result);
        }
    }

    /// Waits for all file work, so that what comes next can't overtake any.
    pub(crate) fn drain_tasks(&mut self) {
        while let Some(task) = self.tasks.take_file_work() {
            let result = self.finish(task);
            self.report_task(result);
        }
    }

    fn report_task(&mut self, result: Result<(), SessionError>) {
        match result {
            // That is a question for the user, not a failure.
            Err(SessionError::File(FileError::ChangedOnDisk { path, .. })) => {
                self.request(Request::ConfirmOverwrite(path))
            }
            Err(error) => self.notify(Severity::Error, error),
            Ok(()) => {}
        }
    }

    fn finish(&mut self, task: Task) -> Result<(), SessionError> {
        self.warn_all(task.cancel_if_outdated(self.scene().epoch()));
        // Its thread is left to notice by itself, so that cancelling never waits.
        if task.progress.is_cancelled() {
            return Ok(());
        }
        match task.work {
            TaskWork::Thread(thread) => {
                let result = thread.join().map_err(|_| SessionError::TaskPanicked(task.label))?;
                let finish = result?;
                finish(self)
            }
            TaskWork::Slices { mut job, .. } => {
                while job.advance(self).is_some() {}
                job.finish(self)
            }
        }
    }
}

pub(crate) fn file_name(path: &Path) -> std::borrow::Cow<'_, str> {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy()
}
