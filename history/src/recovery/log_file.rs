//! One log on disk.
//!
//! It is made under a draft's name and renamed when it is ready, so nobody finds half of one. It is locked for as long
//! as it is in use, and the lock ends with the process. That is how another editor tells a live log from one that a
//! crash left.

use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use maquette_scene::{Uuid, system};

use super::framing::{self, Next, Reader};
use super::opening::{DRAFT, LOG, Opening};
use super::record::Record;
use crate::relocate::{Moved, followed};

/// Makes a file that only its owner can read.
pub(super) fn create_private(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).write(true).create(true).truncate(true).open(path)
}

#[derive(Debug)]
pub(super) struct LogFile {
    /// Shared with the thread that syncs it.
    file: Arc<File>,
    path: PathBuf,
    /// Where the opening record ends.
    first_edit: u64,
    /// Where the sound records end.
    end: u64,
}

impl LogFile {
    /// A draft that holds the opening record.
    pub fn draft(opening: &Opening) -> io::Result<Self> {
        fs::create_dir_all(opening.folder())?;
        let path = opening.folder().join(format!("{}.{DRAFT}", Uuid::new_v4().simple()));
        let file = create_private(&path)?;
        // Without locks, as on some network drives, the log is still worth having.
        file.lock().ok();
        let mut draft = Self { file: Arc::new(file), path, first_edit: 0, end: 0 };
        draft.append(&opening.record())?;
        draft.first_edit = draft.end;
        Ok(draft)
    }

    pub fn handle(&self) -> &Arc<File> {
        &self.file
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn end(&self) -> u64 {
        self.end
    }

    /// The size of all but the opening record.
    pub fn edit_bytes(&self) -> u64 {
        self.end - self.first_edit
    }

    pub fn append(&mut self, record: &Record) -> io::Result<()> {
        self.append_with(|payload| Ok(serde_json::to_writer(payload, record)?))
    }

    /// Appends the edits that `source` has from `offset` on.
    pub fn copy_edits(&mut self, source: &Self, offset: u64) -> io::Result<()> {
        let mut reader = Reader::new(&*source.file, offset)?;
        while reader.offset() < source.end {
            let Next::Record(record) = reader.next()? else { return Err(io::ErrorKind::InvalidData.into()) };
            // The other records give offsets, which only hold in their own file.
            if record.starts_with(br#"{"Edit":"#) {
                self.append_with(|payload| io::Write::write_all(payload, record))?;
            }
        }
        Ok(())
    }

    /// Appends all the edits of `source`, with the paths that `moved` gives their files.
    pub fn copy_moved_edits(&mut self, source: &Self, moved: Moved<'_>) -> io::Result<()> {
        let mut reader = Reader::new(&*source.file, source.first_edit)?;
        while reader.offset() < source.end {
            let Next::Record(record) = reader.next()? else { return Err(io::ErrorKind::InvalidData.into()) };
            let record: Record = serde_json::from_slice(record)?;
            if let Record::Edit(mut edit) = record {
                edit.map_paths(|path| followed(path, moved));
                self.append(&Record::Edit(edit))?;
            }
        }
        Ok(())
    }

    /// Appends a whole record or, as on a full disk, none of it.
    fn append_with(
        &mut self,
        write: impl FnOnce(&mut framing::Payload<'_, &File>) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut file = &*self.file;
        file.seek(SeekFrom::Start(self.end))?;
        if let Err(error) = framing::append(&mut file, write) {
            file.set_len(self.end).ok();
            return Err(error);
        }
        self.end = file.stream_position()?;
        Ok(())
    }

    pub fn rename(&mut self, path: &Path) -> io::Result<()> {
        system::rename(&self.path, path)?;
        self.path = path.to_owned();
        Ok(())
    }

    /// Takes the name of a log that is open. If `old` has another name afterwards, it is for the caller to delete.
    pub fn replace(&mut self, old: &mut Self) -> io::Result<()> {
        let path = old.path.clone();
        if fs::rename(&self.path, &path).is_ok() {
            self.path = path;
            return Ok(());
        }
        // On Windows only NTFS replaces an open file. Any file system renames one, and a search finds it by this name too.
        old.rename(&path.with_extension(format!("{}.{LOG}", Uuid::new_v4().simple())))?;
        self.rename(&path).inspect_err(|_| _ = old.rename(&path))
    }
}

impl Drop for LogFile {
    fn drop(&mut self) {
        if self.path.extension().is_some_and(|extension| extension == DRAFT) {
            fs::remove_file(&self.path).ok();
        }
        // Closing would not do it while the syncing thread, or a process that is being started, has the file too.
        self.file.unlock().ok();
    }
}
