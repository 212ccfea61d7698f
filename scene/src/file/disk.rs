//! Replaces a file so that a crash or a full disk leaves either the old one or the new one, never a mixture.
//!
//! The bytes go to a temporary file in the same folder, which is synced and then renamed over the target.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use crate::{Uuid, system};

const TEMPORARY_PREFIX: &str = ".maquette-";
const TEMPORARY_SUFFIX: &str = ".tmp";

/// Identifies the contents of a file, so that touching it, or checking the same text out again, is not a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Fingerprint(Uuid);

impl Fingerprint {
    /// The fingerprint of a file that holds `bytes`.
    pub fn of(bytes: &[u8]) -> Self {
        Self(Uuid::from_u128(xxh3_128(bytes)))
    }

    /// The fingerprint of the file at `path`, or `None` if there is no such file.
    pub fn of_file(path: &Path) -> io::Result<Option<Self>> {
        let mut file = match File::open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            file => file?,
        };
        let (mut hasher, mut block) = (Fingerprinter::default(), vec![0; 1 << 16]);
        loop {
            match file.read(&mut block)? {
                0 => return Ok(Some(hasher.finish())),
                length => hasher.add(&block[..length]),
            }
        }
    }
}

/// Works out a [`Fingerprint`] a part at a time.
#[derive(Default)]
pub(super) struct Fingerprinter(Xxh3);

impl Fingerprinter {
    pub fn add(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    pub fn finish(&self) -> Fingerprint {
        Fingerprint(Uuid::from_u128(self.0.digest128()))
    }
}

/// Replaces the file at `path` with what `write` writes. If anything fails, the old file is left as it was.
///
/// A symbolic link is followed, and a read-only file is refused. The old file's permissions are kept, and so are its
/// owner and group where the system allows.
pub fn write_atomically(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    write_and_confirm(path, write, Ok)
}

/// Like [`write_atomically`]. Once only the rename is left, `confirm` is given what `write` returned, and may refuse.
pub(super) fn write_and_confirm<T>(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<T>,
    confirm: impl FnOnce(T) -> io::Result<T>,
) -> io::Result<T> {
    system::check_name(path)?;
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().ok_or(io::ErrorKind::IsADirectory)?;
    let old = match fs::metadata(&path) {
        Ok(old) if old.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
        Ok(old) if !old.is_file() => return Err(io::Error::other("it is not an ordinary file")),
        Ok(old) if old.permissions().readonly() => return Err(io::Error::other("the file is read-only")),
        old => old.ok(),
    };
    // Made by hand because tempfile's own files are private to the user, whatever the umask says.
    let mut temporary = tempfile::Builder::new()
        .prefix(TEMPORARY_PREFIX)
        .suffix(TEMPORARY_SUFFIX)
        .make_in(folder, |path| File::create_new(path))?;
    // Tells it from one that a crash left. Where there are no locks, none is ever taken for that.
    temporary.as_file().lock().ok();
    if let Some(old) = old {
        inherit_access(temporary.as_file(), &old);
    }
    let written = write(temporary.as_file_mut())?;
    system::sync(temporary.as_file())?;
    let written = confirm(written)?;
    system::rename(temporary.path(), &path)?;
    temporary.disable_cleanup(true);
    // On Windows its lock keeps every reader out.
    drop(temporary);
    // The rename itself is only durable once its folder is synced, which not every system allows.
    system::open_folder(folder).and_then(|folder| system::sync(&folder)).ok();
    Ok(written)
}

/// Gives `file` the owner, group and permissions of the one that it will replace. Some file systems have none to set.
fn inherit_access(file: &File, old: &fs::Metadata) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // One at a time: any member of a group may give a file to it, but only an administrator may give it away.
        fchown(file, None, Some(old.gid())).ok();
        fchown(file, Some(old.uid()), None).ok();
    }
    // Last, because a change of owner clears the set-id bits.
    file.set_permissions(old.permissions()).ok();
}

/// Deletes the temporary files of writers that were killed. A live writer locks its file before the first byte.
pub(super) fn remove_abandoned_files(folder: &Path) {
    let is_ours = |name: &str| name.starts_with(TEMPORARY_PREFIX) && name.ends_with(TEMPORARY_SUFFIX);
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    for entry in entries.filter(|entry| entry.file_name().to_str().is_some_and(is_ours)) {
        let is_begun = entry.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() > 0);
        if is_begun && File::open(entry.path()).is_ok_and(|file| file.try_lock_shared().is_ok()) {
            fs::remove_file(entry.path()).ok();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_that_fails_part_way_leaves_the_old_file_and_no_litter() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("level.scene.ron");
        fs::write(&path, "old").unwrap();
        let result = write_atomically(&path, |file| {
            file.write_all(&[b'x'; 4096])?;
            Err(io::ErrorKind::StorageFull.into())
        });
        assert_eq!(result.unwrap_err().kind(), io::ErrorKind::StorageFull);
        assert_eq!(Fingerprint::of_file(&path).unwrap(), Some(Fingerprint::of(b"old")));
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn what_a_killed_writer_left_is_removed_and_a_live_writers_file_is_not() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(".maquette-a1B2c3.tmp"), "half a scene").unwrap();
        fs::write(folder.path().join("notes.tmp"), "the user's").unwrap();
        write_atomically(&folder.path().join("level.scene.ron"), |file| {
            file.write_all(b"new")?;
            remove_abandoned_files(folder.path());
            Ok(())
        })
        .unwrap();
        let mut names: Vec<_> = fs::read_dir(folder.path()).unwrap().map(|entry| entry.unwrap().file_name()).collect();
        names.sort();
        assert_eq!(names, ["level.scene.ron", "notes.tmp"]);
    }

    #[cfg(unix)]
    #[test]
    fn saving_through_a_link_keeps_the_link_and_the_permissions() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = tempfile::tempdir().unwrap();
        let (real, link) = (folder.path().join("real"), folder.path().join("link"));
        fs::write(&real, "old").unwrap();
        fs::set_permissions(&real, fs::Permissions::from_mode(0o664)).unwrap();
        symlink(&real, &link).unwrap();
        write_atomically(&link, |file| file.write_all(b"new")).unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read_to_string(&real).unwrap(), "new");
        assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o664);
    }
}
