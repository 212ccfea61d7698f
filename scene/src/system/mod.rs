//! What Linux, Windows and macOS do differently with files and programs, so that the crates above need not know.

mod names;
mod syncing;

use std::ffi::OsStr;
use std::fs::{self, File, TryLockError};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{io, thread};

pub use self::names::{check_name, portable_name, without_verbatim_prefix};
pub use self::syncing::{open_folder, sync};

/// How often something that another process holds is tried again.
const POLL: Duration = Duration::from_millis(10);
/// How long a virus scanner or a search indexer may keep a file that it has only opened to look at.
const SCAN_TIME: Duration = Duration::from_secs(1);

/// Renames a file or a folder, in place of any file at `to`. Windows refuses that while some programs read either one.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    let deadline = Instant::now() + SCAN_TIME;
    loop {
        match fs::rename(from, to) {
            Err(error) if may_be_in_use(&error) && Instant::now() < deadline => thread::sleep(POLL),
            Err(error) if may_be_in_use(&error) => {
                return Err(io::Error::new(error.kind(), format!("{error}; another program may have it open")));
            }
            outcome => return outcome,
        }
    }
}

fn may_be_in_use(error: &io::Error) -> bool {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    cfg!(windows) && matches!(error.raw_os_error(), Some(ACCESS_DENIED | SHARING_VIOLATION))
}

/// Locks a file unless another process still holds it at `deadline`. Where there are no locks, none does.
///
/// A process that has been killed keeps its locks until the system has cleared it away, which takes a moment.
pub fn lock_by(file: &File, deadline: Instant) -> bool {
    while matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
        if Instant::now() >= deadline {
            return false;
        }
        thread::sleep(POLL);
    }
    true
}

/// A command whose output is for us. Windows would otherwise open a console for it, if this program has none.
pub fn background_command(program: impl AsRef<OsStr>) -> Command {
    #[cfg_attr(not(windows), expect(unused_mut))]
    let mut command = Command::new(program);
    #[cfg(windows)]
    {
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NO_WINDOW);
    }
    command
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_replaced_although_another_program_is_just_reading_it() {
        let folder = tempfile::tempdir().unwrap();
        let (old, new) = (folder.path().join("old"), folder.path().join("new"));
        fs::write(&old, "old").unwrap();
        fs::write(&new, "new").unwrap();
        let mut options = File::options();
        // As C's `fopen` does it, which lets nobody rename or delete the file.
        #[cfg(windows)]
        std::os::windows::fs::OpenOptionsExt::share_mode(&mut options, 3);
        let scanner = options.read(true).open(&old).unwrap();
        thread::spawn(move || {
            thread::sleep(POLL * 3);
            drop(scanner);
        });
        rename(&new, &old).unwrap();
        assert_eq!(fs::read_to_string(&old).unwrap(), "new");
    }

    #[test]
    fn a_lock_is_taken_if_its_holder_lets_go_in_time() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let holder = file.reopen().unwrap();
        holder.lock().unwrap();
        assert!(!lock_by(file.as_file(), Instant::now() + POLL));
        thread::spawn(move || {
            thread::sleep(POLL * 3);
            drop(holder);
        });
        assert!(lock_by(file.as_file(), Instant::now() + Duration::from_secs(300)));
    }
}
