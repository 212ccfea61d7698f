//! The list of what was done, the transaction in progress, and whether the scene differs from its file.

use std::collections::VecDeque;
use std::sync::Arc;

use maquette_scene::file::Document;
use maquette_scene::{Scene, Warning};

use crate::digest::Digest;
use crate::drag::Drag;
use crate::edit::{Done, Edit};
use crate::prefab::run_keeping_root;
use crate::recovery::{Log, LogAction};
use crate::step::{Direction, Step};
use crate::{HistoryError, Operation, Outcome};

/// Room to undo the deletion of a million entities, with plenty to spare.
const DEFAULT_BUDGET: usize = 256 << 20;

#[derive(Debug)]
struct Entry {
    done: Done,
    bytes: usize,
}

#[derive(Debug, Default)]
struct Transaction {
    /// What previews start from.
    base: Done,
    preview: Done,
    /// Stands in for `preview` while that only sets transforms.
    drag: Option<Drag>,
}

impl Transaction {
    fn take_preview(&mut self) -> Done {
        self.drag.take().map_or_else(|| std::mem::take(&mut self.preview), Drag::end)
    }
}

/// The undo history of one scene. Every edit to that scene must go through it.
///
/// The scene that it starts with counts as saved.
#[derive(Debug)]
pub struct History {
    /// Oldest first. Those from `position` on are undone.
    entries: VecDeque<Entry>,
    position: usize,
    bytes: usize,
    budget: usize,
    revision: u64,
    transaction: Option<Transaction>,
    pub(crate) digest: Digest,
    pub(crate) saved_digest: Option<Digest>,
    pub(crate) saved: Option<Arc<Document>>,
    pub(crate) log: Option<Log>,
}

impl Default for History {
    fn default() -> Self {
        Self::new()
    }
}

impl History {
    /// An empty history with a budget of 256 MiB and no recovery log.
    pub fn new() -> Self {
        Self {
            entries: VecDeque::new(),
            position: 0,
            bytes: 0,
            budget: DEFAULT_BUDGET,
            revision: 0,
            transaction: None,
            digest: Digest::default(),
            saved_digest: Some(Digest::default()),
            saved: None,
            log: None,
        }
    }

    /// Like [`new`](Self::new), with a copy of `scene` as its [saved](Self::saved) state.
    pub fn starting_from(scene: &Scene) -> Self {
        Self { saved: Some(Arc::new(Document::of(scene))), ..Self::new() }
    }

    /// The scene as it was last saved, or else as it started if the history was given a copy. A change to its file
    /// is merged against this.
    pub fn saved(&self) -> Option<&Arc<Document>> {
        self.saved.as_ref()
    }

    /// Runs an operation as one entry. One that changes nothing records nothing, and leaves redo possible.
    pub fn apply(&mut self, scene: &mut Scene, operation: Operation) -> Result<Outcome, HistoryError> {
        self.require_idle()?;
        let done = Edit::run(scene, |edit| run_keeping_root(edit, operation))?;
        Ok(self.conclude(scene, done))
    }

    /// Opens a transaction: an interaction that lasts, such as a drag, and ends as one entry or none.
    pub fn begin(&mut self) -> Result<(), HistoryError> {
        self.require_idle()?;
        self.transaction = Some(Transaction::default());
        Ok(())
    }

    /// Whether a transaction is open. Until it ends, applying, undoing, redoing and saving are refused.
    pub fn in_transaction(&self) -> bool {
        self.transaction.is_some()
    }

    /// Takes back the last preview and shows this operation in its place, so that errors never add up. If the
    /// operation is refused, the last preview stays.
    pub fn preview(&mut self, scene: &mut Scene, mut operation: Operation) -> Result<Outcome, HistoryError> {
        let transaction = self.transaction.as_mut().ok_or(HistoryError::NoTransaction)?;
        if let (Operation::SetTransforms(transforms), Some(drag)) = (&mut operation, &mut transaction.drag)
            && drag.show(scene, transforms)
        {
            return Ok(drag.outcome());
        }
        let last = transaction.take_preview();
        last.steps.run_leniently(scene, Direction::Backward);
        if let Operation::SetTransforms(transforms) = &mut operation
            && let Some(drag) = Drag::begin(scene, transforms)
        {
            return Ok(transaction.drag.insert(drag).outcome());
        }
        match Edit::run(scene, |edit| run_keeping_root(edit, operation)) {
            Ok(done) => transaction.preview = done,
            Err(error) => {
                last.steps.run_leniently(scene, Direction::Forward);
                transaction.preview = last;
                return Err(error);
            }
        }
        Ok(transaction.preview.outcome.clone())
    }

    /// Makes the last preview part of what later previews start from, as when a drag begins by duplicating.
    pub fn keep_preview(&mut self) {
        if let Some(transaction) = &mut self.transaction {
            let preview = transaction.take_preview();
            transaction.base.append(preview);
        }
    }

    /// Ends the transaction, if one is open, and records what it shows.
    pub fn commit(&mut self, scene: &Scene) -> Outcome {
        self.keep_preview();
        self.transaction.take().map(|Transaction { base, .. }| self.conclude(scene, base)).unwrap_or_default()
    }

    /// Ends the transaction, if one is open, and restores the scene. Nothing is recorded.
    pub fn cancel(&mut self, scene: &mut Scene) -> Outcome {
        self.keep_preview();
        let Some(Transaction { base, .. }) = self.transaction.take() else { return Outcome::default() };
        base.steps.run_leniently(scene, Direction::Backward);
        Outcome { selection: base.selection_before, ..Outcome::default() }
    }

    /// Undoes the latest entry, if there is one.
    pub fn undo(&mut self, scene: &mut Scene) -> Result<Outcome, HistoryError> {
        self.jump_to(scene, self.position.saturating_sub(1))
    }

    /// Redoes the entry undone last, if there is one.
    pub fn redo(&mut self, scene: &mut Scene) -> Result<Outcome, HistoryError> {
        self.jump_to(scene, self.position + 1)
    }

    /// Undoes or redoes until the first `position` entries are done, or as near as there are entries.
    pub fn jump_to(&mut self, scene: &mut Scene, position: usize) -> Result<Outcome, HistoryError> {
        self.require_idle()?;
        let mut outcome = Outcome::default();
        while self.position != position.min(self.entries.len()) {
            let direction = if position < self.position { Direction::Backward } else { Direction::Forward };
            let done = &self.entries[direction.choose(self.position.saturating_sub(1), self.position)].done;
            outcome.warn(done.steps.rewrites(direction).warnings());
            done.steps.run(scene, direction)?;
            self.position = direction.choose(self.position.saturating_sub(1), self.position + 1);
            self.revision += 1;
            self.digest += direction.choose(-done.steps.drift, done.steps.drift);

            let action = direction.choose(LogAction::Undo, LogAction::Redo);
            outcome.warn(self.log.as_ref().and_then(|log| log.append(action, done, 1, scene)));
            outcome.selection =
                direction.choose(&done.selection_before, &done.outcome.selection).clone().or(outcome.selection);
            outcome.changed = true;
            outcome.relinked |= done.steps.relinks_anything();
        }
        if let Some(selection) = &mut outcome.selection {
            selection.retain(|&entity| scene.require(entity).is_ok());
        }
        Ok(outcome)
    }

    /// How many entries can be undone. They are the first of the [labels](Self::label).
    pub fn undo_depth(&self) -> usize {
        self.position
    }

    /// How many entries can be redone.
    pub fn redo_depth(&self) -> usize {
        self.entries.len() - self.position
    }

    /// What to call an entry in a list, counting from the oldest.
    pub fn label(&self, index: usize) -> Option<&str> {
        Some(&self.entries.get(index)?.done.label)
    }

    /// Whether what has been committed differs from the saved state, by whatever way it came to be.
    pub fn is_dirty(&self) -> bool {
        self.saved_digest != Some(self.digest)
    }

    /// Rises with each edit, undo and redo, so that work on a copy of the scene can tell that it is out of date.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// About how much memory the entries take, not counting the assets that they hold.
    pub fn size_in_bytes(&self) -> usize {
        self.bytes
    }

    /// Limits that memory. The oldest entries are forgotten first, and the latest is always kept.
    pub fn set_budget(&mut self, bytes: usize) {
        self.budget = bytes;
        self.trim();
    }

    pub(crate) fn require_idle(&self) -> Result<(), HistoryError> {
        if self.in_transaction() { Err(HistoryError::Busy) } else { Ok(()) }
    }

    /// The steps of every entry, done or undone.
    pub(crate) fn steps_mut(&mut self) -> impl Iterator<Item = &mut Step> {
        self.entries.iter_mut().flat_map(|entry| &mut entry.done.steps.list)
    }

    /// The entries that lead from the saved state to the present one; none if undoing does not lead back to it.
    pub(crate) fn unsaved_entries(&self) -> Vec<&Done> {
        let (mut digest, mut first) = (self.digest, self.position);
        while Some(digest) != self.saved_digest {
            if first == 0 {
                return Vec::new();
            }
            first -= 1;
            digest -= self.entries[first].done.steps.drift;
        }
        self.entries.range(first..self.position).map(|entry| &entry.done).collect()
    }

    pub(crate) fn conclude(&mut self, scene: &Scene, mut done: Done) -> Outcome {
        let selection = done.outcome.selection.clone();
        let mut outcome = std::mem::replace(&mut done.outcome, Outcome { selection, ..Outcome::default() });
        if outcome.changed {
            outcome.relinked = done.steps.relinks_anything();
            outcome.warn(self.enter(LogAction::Do, done, 1, scene));
        }
        outcome
    }

    /// Logs and enters steps that have just run forwards, and stand for `count` edits. Returns the log's warning.
    ///
    /// For an undo or a redo, as replayed from a log, they replace the entry that they stand for, which may be older
    /// than the log.
    pub(crate) fn enter(&mut self, action: LogAction, mut done: Done, count: usize, scene: &Scene) -> Option<Warning> {
        self.revision += 1;
        self.digest += done.steps.drift;
        if action == LogAction::Undo {
            done.steps.invert();
        }
        let warning = self.log.as_ref().and_then(|log| log.append(action, &done, count, scene));
        let replaced = match action {
            LogAction::Do => self.position..self.entries.len(),
            LogAction::Redo => self.position..self.entries.len().min(self.position + 1),
            LogAction::Undo => self.position.saturating_sub(1)..self.position,
        };
        let index = replaced.start;
        self.bytes -= self.entries.drain(replaced).map(|entry| entry.bytes).sum::<usize>();
        self.position = index + usize::from(action != LogAction::Undo);

        done.steps.list.shrink_to_fit();
        let selections = [&done.selection_before, &done.outcome.selection].into_iter().flatten();
        let selection_bytes: usize = selections.map(|selection| size_of_val(&**selection)).sum();
        let bytes = size_of::<Entry>() + done.label.len() + done.steps.size_in_bytes() + selection_bytes;
        self.bytes += bytes;
        self.entries.insert(index, Entry { done, bytes });
        self.trim();
        warning
    }

    fn trim(&mut self) {
        while self.bytes > self.budget && self.position > 1 {
            self.bytes -= self.entries.pop_front().map_or(0, |entry| entry.bytes);
            self.position -= 1;
        }
    }
}
