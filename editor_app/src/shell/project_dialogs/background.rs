//! A search that a dialog waits for. It runs on a thread, and is cancelled when the dialog closes.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, TryRecvError, channel};
use std::time::Duration;

use egui::{Context, RichText, Ui};
use maquette_interchange::Progress;

use crate::theme;

pub(super) struct BackgroundSearch<T> {
    answer: Receiver<T>,
    progress: Arc<Progress>,
}

impl<T: Send + 'static> BackgroundSearch<T> {
    pub fn start(work: impl FnOnce(&Progress) -> T + Send + 'static) -> Self {
        let (sender, answer) = channel();
        let progress = Arc::new(Progress::new());
        let shared = Arc::clone(&progress);
        std::thread::spawn(move || {
            sender.send(work(&shared)).ok();
        });
        Self { answer, progress }
    }

    /// The answer, once. Until then it keeps the frames coming.
    pub fn take(&self, context: &Context) -> Option<T> {
        let answer = self.answer.try_recv();
        if matches!(answer, Err(TryRecvError::Empty)) {
            context.request_repaint_after(Duration::from_millis(50));
        }
        answer.ok()
    }
}

impl<T> Drop for BackgroundSearch<T> {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}

pub(super) fn weak_label(ui: &mut Ui, text: impl Into<String>) {
    ui.label(RichText::new(text).color(theme::TEXT_WEAK));
}
