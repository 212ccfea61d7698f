//! Appends to the recovery log.
//!
//! A record is handed to the operating system before its edit is reported done, so it outlives the
//! process. It is not synced: waiting for the disk would cost every edit a frame.
//!
//! The file is locked for as long as it is in use, and the lock ends with the process. That is how another editor
//! tells a live log from one that a crash left.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use maquette_scene::Scene;
use maquette_scene::file::Fingerprint;

use super::framing::{self, records};
use super::record::{Action, FORMAT, Record};
use super::scene_text::SceneText;
use super::{FileVersion, Recovery};
use crate::edit::Done;

/// The log of one open scene. It is shared with the thread that saves.
#[derive(Clone, Debug)]
pub(crate) struct Log(Arc<Mutex<Writer>>);

#[derive(Debug)]
pub(super) struct Writer {
    pub recovery: Recovery,
    pub path: PathBuf,
    /// The opening record, until the file is made.
    pub start: Option<Record<'static>>,
    pub file: Option<File>,
    /// How many edits there have been, written or not.
    pub edits: usize,
    /// An edit could not be written. Later ones would not apply without it, so none are.
    pub broken: bool,
}

/// A moment in a log.
#[derive(Debug)]
pub(crate) struct Mark {
    log: Log,
    offset: u64,
    edits: usize,
}

impl Writer {
    pub fn new(recovery: &Recovery, version: Option<&FileVersion>, scene: Option<SceneText>) -> Self {
        let start = Record::Start { format: FORMAT, fingerprint: version.map(|version| version.fingerprint), scene };
        let path = recovery.new_log_path(version);
        Self { recovery: recovery.clone(), path, start: Some(start), file: None, edits: 0, broken: false }
    }

    /// The file, which is made when it is first needed.
    pub fn file(&mut self) -> io::Result<&mut File> {
        if let Some(start) = &self.start {
            fs::create_dir_all(&self.recovery.folder)?;
            let mut options = File::options();
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
            let mut file = options.read(true).write(true).create(true).truncate(true).open(&self.path)?;
            // Without locks, as on some network drives, the log is still worth having.
            file.lock().ok();
            append(&mut file, start)?;
            (self.start, self.file) = (None, Some(file));
        }
        self.file.as_mut().ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn write(&mut self, record: &Record<'_>) -> io::Result<()> {
        append(self.file()?, record)
    }

    fn delete(&mut self) {
        // Still locked, so that nobody is offered it meanwhile.
        if let Some(_locked) = self.file.take() {
            fs::remove_file(&self.path).ok();
        }
    }

    /// Copies the edits from `offset` on to another log.
    fn copy_edits(&mut self, offset: u64, to: &mut Self) -> io::Result<()> {
        let (file, mut tail) = (self.file()?, Vec::new());
        file.seek(SeekFrom::Start(offset))?;
        file.read_to_end(&mut tail)?;
        for (payload, _) in records(&tail) {
            if let record @ Record::Edit { .. } = serde_json::from_slice(payload)? {
                to.write(&record)?;
            }
        }
        Ok(())
    }
}

fn append(file: &mut File, record: &Record<'_>) -> io::Result<()> {
    framing::append(file, |payload| Ok(serde_json::to_writer(payload, record)?))
}

impl Drop for Writer {
    fn drop(&mut self) {
        if self.edits == 0 {
            self.delete();
        }
    }
}

impl Log {
    pub(super) fn new(writer: Writer) -> Self {
        Self(Arc::new(Mutex::new(writer)))
    }

    fn writer(&self) -> MutexGuard<'_, Writer> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Records steps that have just run. The first failure gives a warning.
    pub fn append(&self, action: Action, done: &Done, scene: &Scene) -> Option<String> {
        let mut writer = self.writer();
        writer.edits += 1;
        if writer.broken {
            return None;
        }
        let record = Record::of(action, done, scene).map_err(io::Error::other);
        let error = record.and_then(|record| writer.write(&record)).err()?;
        writer.broken = true;
        let folder = writer.recovery.folder.display();
        Some(format!("can't write the recovery log in {folder}: {error}. Until you save, a crash would lose new edits"))
    }

    pub fn mark(&self) -> Mark {
        let mut writer = self.writer();
        let offset = writer.file.as_mut().and_then(|file| file.stream_position().ok()).unwrap_or(0);
        Mark { log: self.clone(), offset, edits: writer.edits }
    }

    /// Replaces the log by one for the file just saved, holding the edits made since `mark`.
    pub fn restart(&mut self, version: &FileVersion, mark: &Mark) {
        let mut old = self.writer();
        let mut new = Writer::new(&old.recovery, Some(version), None);
        new.edits = old.edits.saturating_sub(mark.edits);
        if new.edits > 0 && (old.broken || old.copy_edits(mark.offset, &mut new).is_err()) {
            // The old log names the new file too, so it can carry on.
            return new.delete();
        }
        old.delete();
        *old = new;
    }

    pub fn delete(&self) {
        let mut writer = self.writer();
        writer.delete();
        writer.broken = true;
    }
}

impl Mark {
    /// Says, before the file is replaced, which edits the new one holds. A crash between the replacement and
    /// [`Log::restart`] then loses none of those made while it was being written.
    pub fn announce(&self, fingerprint: Fingerprint) {
        self.note(&Record::Saving { fingerprint, offset: self.offset });
    }

    /// Says which edits the export that has replaced the file holds.
    pub fn announce_export(&self, fingerprint: Fingerprint) {
        self.note(&Record::Exported { fingerprint, offset: self.offset });
    }

    fn note(&self, record: &Record<'_>) {
        let mut writer = self.log.writer();
        if !writer.broken {
            // After a failure the next edit tries for itself, and warns.
            let end = writer.file().and_then(|file| file.stream_position());
            if let (Ok(end), Err(_)) = (end, writer.write(record)) {
                writer.file().and_then(|file| file.seek(SeekFrom::Start(end))).ok();
            }
        }
    }
}
