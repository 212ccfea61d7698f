//! Keeps one open scene's recovery log.
//!
//! A record is handed to the operating system before its edit is reported done, so it outlives the process.
//!
//! A log is *rewritten* as one edit that has the net effect of all so far. That is done on another thread when the log
//! outgrows its scene, while edits go on into the old file. It is also how a log catches up after a failed write.

use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};

use maquette_scene::file::{AssetTable, Document, Fingerprint};
use maquette_scene::{Scene, Warning, WarningKind, system};

use super::log_file::LogFile;
use super::opening::{Opening, delete_log};
use super::record::{LogAction, LoggedEdit, Record};
use super::syncer::Syncer;
use super::written_files::WrittenFiles;
use super::{Base, FileVersion};
use crate::difference;
use crate::edit::Done;
use crate::prefab::Rewrites;
use crate::relocate::{Moved, followed};

/// About what an entity takes in a scene file. A log is rewritten once it has that much for each.
const BYTES_PER_ENTITY: u64 = 200;
/// No smaller log is rewritten, so that a thousand or so small edits come back as separate undo steps.
const SMALLEST_LIMIT: u64 = 256 << 10;
/// A scene of this many entities is copied in a few milliseconds, so its first edit waits for the copy.
const COPIED_AT_ONCE: usize = 20_000;

/// The log of one open scene. It is shared with the thread that saves.
#[derive(Clone, Debug)]
pub(crate) struct Log(Arc<Mutex<Writer>>);

/// A moment in a log. While it exists the log is not rewritten, which would move that moment.
#[derive(Debug)]
pub(crate) struct Mark {
    log: Log,
    offset: u64,
    edits: usize,
    _pin: Arc<()>,
}

#[derive(Debug)]
struct Writer {
    opening: Opening,
    /// Made when it is first needed.
    file: Option<LogFile>,
    state: State,
    /// How many edits there have been, written or not.
    edits: usize,
    written_files: WrittenFiles,
    /// An edit could not be written. Later ones would not apply without it, so only a rewrite helps.
    is_behind: bool,
    base_copy: BaseCopy,
    rewrite: Option<Rewrite>,
    /// What the last rewrite's one edit took. Rewriting again gains little until the log is well past that.
    net_bytes: u64,
    pins: Arc<()>,
    syncer: Syncer,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum State {
    /// Its file stays a draft.
    OnTrial,
    Live,
    Deleted,
}

#[derive(Debug)]
enum BaseCopy {
    Wanted,
    Writing(JoinHandle<io::Result<()>>),
    Written,
}

/// A rewrite that is under way.
#[derive(Debug)]
struct Rewrite {
    draft: JoinHandle<io::Result<LogFile>>,
    /// Where the edits that it lacks begin in the old file.
    offset: u64,
}

impl Log {
    pub(super) fn on_trial(opening: Opening) -> Self {
        Self(Arc::new(Mutex::new(Writer::new(opening, State::OnTrial))))
    }

    fn writer(&self) -> MutexGuard<'_, Writer> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Ends the trial, and says whether all its edits can now be found.
    pub fn publish(&self) -> bool {
        let mut writer = self.writer();
        let is_published = writer.publish().is_ok();
        writer.is_behind |= !is_published && writer.edits > 0;
        !writer.is_behind
    }

    pub fn sync(&self) {
        let mut writer = self.writer();
        writer.finish_rewrite();
        writer.syncer.finish();
    }

    /// Records steps that have just run, and stand for `count` edits. The first failure in a row gives a warning.
    pub fn append(&self, action: LogAction, done: &Done, count: usize, scene: &Scene) -> Option<Warning> {
        let mut writer = self.writer();
        writer.edits += count;
        let (edit, is_saving) = (writer.edits, writer.is_pinned());
        writer.written_files.note(edit, done.steps.rewrites(action.direction()), is_saving);
        let was_behind = writer.is_behind;
        let written = if was_behind || writer.syncer.take_failure() {
            writer.catch_up(scene)
        } else {
            let edit = LoggedEdit::of(action, done, scene).map_err(io::Error::other);
            edit.and_then(|edit| writer.write(&Record::Edit(LoggedEdit { count, ..edit })))
        };
        writer.is_behind = written.is_err();
        let Err(error) = written else {
            writer.copy_base();
            writer.keep_small(scene);
            return None;
        };
        let folder = writer.opening.folder().display();
        (!was_behind).then(|| {
            let text = format!(
                "can't write the recovery log in {folder}: {error}. Each edit tries again, and until one succeeds or \
                 you save, a crash would lose the new ones"
            );
            Warning::new(WarningKind::Recovery, text)
        })
    }

    pub fn mark(&self) -> Mark {
        let mut writer = self.writer();
        writer.finish_rewrite();
        let offset = writer.file.as_ref().map_or(0, LogFile::end);
        Mark { log: self.clone(), offset, edits: writer.edits, _pin: Arc::clone(&writer.pins) }
    }

    /// Replaces the log by one for the file just saved, which holds `saved`, with the edits made since `mark`.
    pub fn restart(&self, version: &FileVersion, saved: Arc<Document>, mark: &Mark) {
        let mut old = self.writer();
        let opening = Opening::new(old.opening.folder(), Base::File(version), saved);
        let edits = old.edits.saturating_sub(mark.edits);
        old.written_files.drop_first(mark.edits);
        old.start_over(opening, edits, |draft, source| draft.copy_edits(source, mark.offset));
    }

    /// Replaces the log by one with the same edits, for after files have `moved`. `version` is the scene's own.
    pub fn follow_moved_files(&self, version: Option<&FileVersion>, moved: Moved<'_>) {
        let mut old = self.writer();
        old.finish_rewrite();
        let mut scene = Arc::clone(&old.opening.scene);
        if scene.assets.paths().any(|path| moved(path).is_some()) {
            Arc::make_mut(&mut scene).assets.map_paths(|path| followed(path, moved));
        }
        let base = match version {
            None => Base::Untitled,
            Some(version) if old.opening.is_inline => Base::Imported(version),
            Some(version) => Base::File(version),
        };
        let opening = Opening::new(old.opening.folder(), base, scene);
        let edits = old.edits;
        old.written_files.follow_moved_files(moved);
        old.start_over(opening, edits, |draft, source| draft.copy_moved_edits(source, moved));
    }

    pub fn delete(&self) {
        self.writer().delete();
    }
}

impl Writer {
    fn new(opening: Opening, state: State) -> Self {
        Self {
            base_copy: if opening.is_inline { BaseCopy::Written } else { BaseCopy::Wanted },
            opening,
            file: None,
            state,
            edits: 0,
            written_files: WrittenFiles::default(),
            is_behind: false,
            rewrite: None,
            net_bytes: 0,
            pins: Arc::default(),
            syncer: Syncer::default(),
        }
    }

    fn publish(&mut self) -> io::Result<()> {
        self.finish_rewrite();
        self.state = State::Live;
        match self.file.take() {
            Some(draft) => self.install(draft)?,
            // Now, so that the first edit does not pay for it.
            None if self.opening.is_inline && !self.opening.scene.entities.is_empty() => {
                self.install(LogFile::draft(&self.opening)?)?
            }
            None => {}
        }
        self.copy_base();
        Ok(())
    }

    fn write(&mut self, record: &Record) -> io::Result<()> {
        if self.file.is_none() {
            self.install(LogFile::draft(&self.opening)?)?;
        }
        let file = self.file.as_mut().expect("it has just been installed");
        file.append(record)?;
        self.syncer.request(file.handle());
        Ok(())
    }

    /// Makes `draft` the log, in place of any other file.
    fn install(&mut self, mut draft: LogFile) -> io::Result<()> {
        if self.state == State::Live {
            match &mut self.file {
                Some(old) if old.path() == self.opening.path => draft.replace(old)?,
                _ => draft.rename(&self.opening.path)?,
            }
        }
        if self.edits > 0 {
            self.syncer.request(draft.handle());
            // A new name lasts only once its folder is synced.
            if let Ok(folder) = system::open_folder(self.opening.folder()) {
                self.syncer.request(&Arc::new(folder));
            }
        }
        if let Some(old) = self.file.replace(draft)
            && old.path() != self.opening.path
        {
            delete_log(old.path());
        }
        Ok(())
    }

    /// Becomes a log with another opening and that many `edits`, which `copy` takes from the old file to the new.
    fn start_over(
        &mut self,
        opening: Opening,
        edits: usize,
        copy: impl FnOnce(&mut LogFile, &LogFile) -> io::Result<()>,
    ) {
        let mut new = Self::new(opening, self.state);
        new.edits = edits;
        new.written_files = std::mem::take(&mut self.written_files);
        if edits > 0 {
            new.is_behind = self.is_behind || new.inherit(self.file.as_ref(), copy).is_err();
        }
        if new.is_behind {
            // The old file can still be recovered from, so it is better than nothing until the log catches up.
            self.finish_base_copy();
            new.file = self.file.take();
        }
        self.delete();
        *self = new;
    }

    /// Starts with the edits that `copy` takes from another log's file.
    fn inherit(
        &mut self,
        source: Option<&LogFile>,
        copy: impl FnOnce(&mut LogFile, &LogFile) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut draft = LogFile::draft(&self.opening)?;
        copy(&mut draft, source.ok_or(io::ErrorKind::NotFound)?)?;
        self.install(draft)?;
        self.copy_base();
        Ok(())
    }

    /// Keeps a copy of the scene file, once there are edits that may have to be merged against it. Without one they
    /// are still recovered, so a failure is no reason to warn.
    fn copy_base(&mut self) {
        if self.state != State::Live || self.edits == 0 || !matches!(self.base_copy, BaseCopy::Wanted) {
            return;
        }
        if self.opening.scene.entities.len() > COPIED_AT_ONCE {
            let opening = self.opening.clone();
            self.base_copy = BaseCopy::Writing(thread::spawn(move || system::sync(&opening.write_base()?)));
            return;
        }
        if let Ok(copy) = self.opening.write_base() {
            self.syncer.request(&Arc::new(copy));
        }
        self.base_copy = BaseCopy::Written;
    }

    fn finish_base_copy(&mut self) {
        if let BaseCopy::Writing(thread) = std::mem::replace(&mut self.base_copy, BaseCopy::Written) {
            thread.join().ok();
        }
    }

    fn is_pinned(&self) -> bool {
        Arc::strong_count(&self.pins) > 1
    }

    /// Rewrites the log on this thread, so that it has the edits that it missed.
    fn catch_up(&mut self, scene: &Scene) -> io::Result<()> {
        if self.is_pinned() {
            return Err(io::Error::other("a save is under way"));
        }
        self.finish_rewrite();
        // First, since on a disk that is still full this fails before the scene is copied for nothing.
        let draft = LogFile::draft(&self.opening)?;
        let draft =
            add_net_edit(draft, &self.opening.scene, &self.copy_of(scene), self.written_files.all(), self.edits)?;
        self.net_bytes = draft.edit_bytes();
        self.install(draft)?;
        // The copy may have met the same full disk.
        self.finish_base_copy();
        if !self.opening.is_inline {
            self.base_copy = BaseCopy::Wanted;
        }
        Ok(())
    }

    /// Starts a rewrite once the log passes its limit. Edits that take it to twice that wait for the rewrite.
    fn keep_small(&mut self, scene: &Scene) {
        let entities = scene.len().max(self.opening.scene.entities.len()) as u64;
        let limit = (entities * BYTES_PER_ENTITY).max(self.net_bytes * 3 / 2).max(SMALLEST_LIMIT);
        let size = |writer: &Self| writer.file.as_ref().map_or(0, LogFile::edit_bytes);
        if self.rewrite.is_none() && size(self) > limit && !self.is_pinned() {
            let (opening, present, count) = (self.opening.clone(), self.copy_of(scene), self.edits);
            let files = self.written_files.all();
            let draft =
                thread::spawn(move || add_net_edit(LogFile::draft(&opening)?, &opening.scene, &present, files, count));
            self.rewrite = Some(Rewrite { draft, offset: self.file.as_ref().map_or(0, LogFile::end) });
        }
        if self.rewrite.as_ref().is_some_and(|rewrite| rewrite.draft.is_finished() || size(self) > 2 * limit) {
            self.finish_rewrite();
        }
    }

    fn copy_of(&self, scene: &Scene) -> Document {
        let mut present = Document::of(scene);
        // Replaying starts with the first scene's assets. Those that are unused now must have their present values
        // all the same, since a later undo may use them again.
        present.assets = AssetTable::of(scene.assets(), present.assets.ids().chain(self.opening.scene.assets.ids()));
        present
    }

    /// Waits for the rewrite, if there is one, and puts it in the log's place with the edits made meanwhile.
    fn finish_rewrite(&mut self) {
        let Some(Rewrite { draft, offset }) = self.rewrite.take() else { return };
        let draft = draft.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        let installed = draft.and_then(|mut draft| {
            self.net_bytes = draft.edit_bytes();
            draft.copy_edits(self.file.as_ref().ok_or(io::ErrorKind::NotFound)?, offset)?;
            self.install(draft)
        });
        if installed.is_err() {
            // The old file is still sound. Trying again at once would most likely fail again.
            self.net_bytes = self.file.as_ref().map_or(0, LogFile::edit_bytes);
        }
    }

    fn delete(&mut self) {
        self.state = State::Deleted;
        // Its draft goes when its thread ends.
        self.rewrite = None;
        self.finish_base_copy();
        // Still locked, so that nobody is offered it meanwhile.
        if let Some(file) = self.file.take() {
            delete_log(file.path());
        }
    }

    /// Writes a record that only helps, and whose failure the next edit finds out for itself.
    fn note(&mut self, record: &Record) {
        if self.state != State::Deleted {
            self.write(record).ok();
        }
    }
}

/// Appends to `draft` the edit that leads from `base` to `present`. It is synced, since it will replace a log that is.
fn add_net_edit(
    mut draft: LogFile,
    base: &Document,
    present: &Document,
    files: Rewrites,
    count: usize,
) -> io::Result<LogFile> {
    let net = difference::between(base, present, "Earlier edits").map_err(io::Error::other)?;
    draft.append(&Record::Edit(LoggedEdit { files, count, ..net }))?;
    system::sync(draft.handle())?;
    Ok(draft)
}

impl Drop for Writer {
    fn drop(&mut self) {
        if self.edits == 0 || self.state != State::Live {
            self.delete();
        } else {
            self.finish_rewrite();
            self.finish_base_copy();
            self.syncer.finish();
        }
    }
}

impl Mark {
    /// Says, before the file is replaced, which edits the new one holds. A crash between the replacement and
    /// [`Log::restart`] then loses none of those made while it was being written.
    pub fn announce(&self, fingerprint: Fingerprint) {
        self.log.writer().note(&Record::Saving { fingerprint, offset: self.offset });
    }

    /// Says which edits the export that has replaced the file holds.
    pub fn announce_export(&self, fingerprint: Fingerprint) {
        let mut writer = self.log.writer();
        writer.note(&Record::Exported { fingerprint, offset: self.offset });
        // For a rewrite, which drops that record.
        writer.opening.fingerprint = Some(fingerprint);
    }
}
