//! Slow file work, done on other threads and taken in on the main one in the order in which it was asked for.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use maquette_scene::file::{FileError, Progress};

use crate::{EditorSession, Request, SessionError};

/// The part of a task that runs on the main thread once the slow part is done.
type Finish = Box<dyn FnOnce(&mut EditorSession) -> Result<(), SessionError> + Send>;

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
}

/// File work that is under way.
#[derive(Debug)]
pub struct Task {
    kind: TaskKind,
    label: String,
    progress: Arc<Progress>,
    thread: JoinHandle<Result<Finish, SessionError>>,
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
}

pub(crate) type Tasks = VecDeque<Task>;

impl EditorSession {
    /// The oldest task that is under way. While there is one, keep calling [`update`](Self::update).
    pub fn task(&self) -> Option<&Task> {
        self.tasks.front()
    }

    /// Waits for every task, and gives the first failure.
    pub fn finish_tasks(&mut self) -> Result<(), SessionError> {
        let mut outcome = Ok(());
        while let Some(task) = self.tasks.pop_front() {
            outcome = outcome.and(self.finish(task));
        }
        outcome
    }

    /// Runs `work` on another thread, and what it returns on this one.
    pub(crate) fn spawn<F>(
        &mut self,
        kind: TaskKind,
        (verb, path): (&str, &Path),
        work: impl FnOnce(&Progress) -> Result<F, SessionError> + Send + 'static,
    ) where
        F: FnOnce(&mut Self) -> Result<(), SessionError> + Send + 'static,
    {
        let label = format!("{verb} {}", file_name(path));
        let progress = Arc::new(Progress::new());
        let shared = Arc::clone(&progress);
        let thread = thread::spawn(move || Ok(Box::new(work(&shared)?) as Finish));
        self.tasks.push_back(Task { kind, label, progress, thread });
    }

    /// Takes in the tasks that have ended. They wait for an open transaction, so as not to pull the scene from under it.
    pub(crate) fn poll_tasks(&mut self) {
        while !self.history.in_transaction()
            && let Some(task) =
                self.tasks.pop_front_if(|task| task.thread.is_finished() || task.progress.is_cancelled())
        {
            let result = self.finish(task);
            self.report_task(result);
        }
    }

    /// Waits for every task, so that what comes next can't overtake one.
    pub(crate) fn drain_tasks(&mut self) {
        while let Some(task) = self.tasks.pop_front() {
            let result = self.finish(task);
            self.report_task(result);
        }
    }

    fn report_task(&mut self, result: Result<(), SessionError>) {
        match result {
            Err(SessionError::File(FileError::ChangedOnDisk { path, .. })) => {
                self.requests.push(Request::ConfirmOverwrite(path))
            }
            result => _ = self.report(result),
        }
    }

    fn finish(&mut self, Task { label, progress, thread, .. }: Task) -> Result<(), SessionError> {
        if progress.is_cancelled() {
            return Ok(());
        }
        thread.join().map_err(|_| SessionError::TaskPanicked(label))??(self)
    }
}

pub(crate) fn file_name(path: &Path) -> std::borrow::Cow<'_, str> {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy()
}
