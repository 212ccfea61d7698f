//! Gets what has been written onto the disk, as far as the file system is able to.

use std::fs::File;
use std::io;
use std::path::Path;

/// Waits until a file, or a [folder's](open_folder) list of names, is on the disk.
///
/// It is no failure that a file system has no way of doing that, or nothing could be saved there.
pub fn sync(file: &File) -> io::Result<()> {
    let outcome = file.sync_all();
    // On macOS that is a full sync, which also empties the drive's own cache. Network shares only know the plain one.
    #[cfg(target_os = "macos")]
    let outcome = match outcome {
        Err(error) if is_unsupported(&error) => rustix::fs::fsync(file).map_err(io::Error::from),
        outcome => outcome,
    };
    match outcome {
        Err(error) if is_unsupported(&error) => Ok(()),
        outcome => outcome,
    }
}

#[cfg(unix)]
fn is_unsupported(error: &io::Error) -> bool {
    use rustix::io::Errno;
    let refusals = [Errno::NOTSUP, Errno::OPNOTSUPP, Errno::NOTTY, Errno::NOSYS, Errno::INVAL];
    Errno::from_io_error(error).is_some_and(|errno| refusals.contains(&errno))
}

#[cfg(not(unix))]
fn is_unsupported(error: &io::Error) -> bool {
    const INVALID_FUNCTION: i32 = 1;
    const NOT_SUPPORTED: i32 = 50;
    matches!(error.raw_os_error(), Some(INVALID_FUNCTION | NOT_SUPPORTED))
}

/// Opens a folder so that it can be [synced](sync), which is what makes a new name in it last.
pub fn open_folder(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(windows)]
    {
        // Windows opens a folder only with this flag, and syncs only what is open for writing.
        const BACKUP_SEMANTICS: u32 = 0x0200_0000;
        std::os::windows::fs::OpenOptionsExt::custom_flags(options.write(true), BACKUP_SEMANTICS);
    }
    options.read(true).open(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_can_be_synced() {
        let folder = tempfile::tempdir().unwrap();
        sync(&open_folder(folder.path()).unwrap()).unwrap();
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_file_system_that_cannot_sync_is_no_failure_and_a_full_one_is() {
        let unable = File::open("/dev/null").unwrap();
        assert!(unable.sync_all().is_err() && sync(&unable).is_ok());
        assert!(!is_unsupported(&rustix::io::Errno::NOSPC.into()));
    }
}
